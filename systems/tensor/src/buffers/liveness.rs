//! `--optimize-allocation-liveness`: frees each buffer right after the last use of anything that may view it.

use tessir_core_dialects::memref::{DeallocOp, ExtractAlignedPointerAsIndexOp};
use tessir_engine::arena::SideTable;
use tessir_engine::*;

use super::aliases::Aliases;
use super::reach::Reach;

/// `--optimize-allocation-liveness`.
pub static OPTIMIZE_ALLOCATION_LIVENESS: PassDef =
    PassDef::per_body("optimize-allocation-liveness", "Free each buffer right after its last use", run);

fn run(pass: &mut BodyContext<'_>) -> Result {
    let ir = &mut *pass.ir;
    let is_movable = |end: &DeallocOp| {
        let buffer = end.memref(ir);
        let allocates = |maker: Op| {
            let mut allocates = false;
            let is_its =
                |effect: Effect| effect.kind == interfaces::EffectKind::Allocate && effect.value == Some(buffer);
            maker.own_effects(ir, &mut |effect| allocates |= is_its(effect));
            allocates && maker.block(ir) == end.block(ir)
        };
        buffer.defining_op(ir).is_some_and(allocates)
    };
    let ends: Vec<DeallocOp> = ir.walk().filter_map(|op| op.cast(ir)).filter(is_movable).collect();
    if ends.is_empty() {
        return Ok(());
    }
    // The number 0 stands for no use.
    let ops: Vec<Op> = ir.walk().collect();
    let mut numbers = SideTable::<Op, usize>::default();
    ops.iter().zip(1..).for_each(|(&op, number)| _ = numbers.insert(op, number));
    let mut is_end = SideTable::<Op, ()>::default();
    ends.iter().for_each(|&end| _ = is_end.insert(*end, ()));
    let number = |op: Op| numbers.get(op).copied().unwrap_or(0);
    let aliases = Aliases::new(ir)?;
    let last_uses = Reach::new(ir, &aliases, |Use { op, .. }, _| match op {
        _ if is_end.contains(op) => 0,
        // Once the buffer is freed, another may have its address.
        _ if op.is::<ExtractAlignedPointerAsIndexOp>(ir) => {
            op.result_at(ir, 0).users(ir).map(number).fold(number(op), usize::max)
        }
        _ => number(op),
    });
    for end in ends {
        let buffer = end.memref(ir);
        let last = last_uses.of(&aliases, buffer).max(buffer.defining_op(ir).map_or(0, number));
        let Some(&user) = ops.get(last - 1).filter(|_| last < number(*end)) else { continue };
        let anchor = std::iter::once(user).chain(user.ancestors(ir)).find(|op| op.block(ir) == end.block(ir));
        if let Some(anchor) = anchor {
            ir.move_op(*end, Position::after(ir, anchor));
        }
    }
    Ok(())
}
