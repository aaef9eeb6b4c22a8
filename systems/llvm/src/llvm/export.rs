//! The passes that prepare a module for its export to LLVM IR and for callers in C.

use tessir_core_dialects::func::FuncOp;
use tessir_engine::*;
use tessir_llvm_dialects::llvm::{self, attr_names};

/// Asks for the C wrapper of each `func.func`.
pub static LLVM_REQUEST_C_WRAPPERS: PassDef =
    PassDef::new("llvm-request-c-wrappers", "Ask for a C wrapper for each function", |pass| {
        pass.ir.set_attr(pass.op, attr_names::EMIT_C_INTERFACE, Some(Attr::UNIT));
        Ok(())
    })
    .on(FuncOp::DEF)
    .builds(&[&llvm::DIALECT]);

/// Gives each further edge of a branch to one block with arguments a block of its own, as a `phi` needs.
pub static LLVM_LEGALIZE_FOR_EXPORT: PassDef =
    PassDef::per_body("llvm-legalize-for-export", "Make the successors of each branch distinct", separate_edges)
        .builds(&[&llvm::DIALECT]);

fn separate_edges(pass: &mut BodyContext<'_>) -> Result {
    let cx = pass.cx();
    let ir = &mut *pass.ir;
    for branch in ir.walk().filter(|op| op.successors(ir).len() > 1).collect::<Vec<_>>() {
        let Some(region) = branch.parent_region(ir) else { continue };
        let mut seen = HashSet::default();
        for (index, target) in branch.successors(ir).collect::<Vec<_>>().into_iter().enumerate() {
            let types = target.args(ir).type_list();
            if !seen.insert(target) && !types.is_empty() && types.iter().all(|&ty| llvm::is_compatible(cx, ty)) {
                let detour = ir.append_block(region, &types);
                let arguments = detour.args(ir).to_list();
                ir.set_successor(branch, index, detour);
                llvm::BrOp::build(&mut Builder::before(cx, ir, branch).at(Position::End(detour)), &arguments, target);
            }
        }
    }
    Ok(())
}
