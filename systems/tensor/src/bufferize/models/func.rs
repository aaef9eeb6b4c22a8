//! Calls and returns. The pass itself changes the signatures.

use tessir_core_dialects::func::{CallOp, ReturnOp};
use tessir_engine::{Op, OpKind, Result};

use super::Models;
use crate::bufferize::options::Layout;
use crate::bufferize::program::{Origin, Relation, Role};
use crate::bufferize::{Behaviour, Bufferizable, Rewriter, layout};

pub(super) static MODELS: Models = &[
    (CallOp::DEF, Bufferizable::new(describe_call, rewrite_call)),
    (ReturnOp::DEF, Bufferizable::new(describe_return, rewrite_return)),
];

fn describe_call(op: Op, does: &mut Behaviour<'_>) {
    let ir = does.ir;
    let Some(callee) = does.callees.get(&CallOp::wrap(op).callee(ir)) else { return };
    for (position, &[reads, writes]) in callee.effects.arguments.iter().enumerate() {
        does.accesses(position, reads, writes);
    }
    for (position, behind) in callee.effects.results.iter().enumerate() {
        let result = op.result_at(ir, position);
        if !result.ty(ir).is_tensor(ir) {
            continue;
        }
        let ty = callee.results[position];
        if let Some(argument) = behind.same_as {
            let takes_any = |ty| layout::with_layout(ir, ty, Layout::Dynamic) == ty;
            let is_exact = behind.is_exact && takes_any(callee.inputs[argument]) && takes_any(ty);
            does.link(argument, result, if is_exact { Relation::Same } else { Relation::Alike });
        } else {
            behind.arguments.iter().for_each(|&argument| does.link(argument, result, Relation::View));
        }
        if let Some(earlier) = behind.earlier_result {
            does.shares(result, op.result_at(ir, earlier));
        }
        let is_strided = !layout::is_identity(ir, ty);
        does.set_origin(result, Origin::Returned { is_writable: !behind.is_read_only, is_strided });
    }
}

fn rewrite_call(op: Op, r: &mut Rewriter<'_>) -> Result {
    let Some(callee) = r.callees.get(&CallOp::wrap(op).callee(r)) else {
        return Err(op.error(r, "cannot be bufferized here, apart from the function that it calls"));
    };
    for (position, &ty) in callee.inputs.iter().enumerate() {
        let argument = r.convert(op.operand(r, position), ty)?;
        r.set_operand(op, position, argument);
    }
    for (position, &ty) in callee.results.iter().enumerate() {
        r.retype(op.result_at(r, position), ty);
    }
    Ok(())
}

fn describe_return(op: Op, does: &mut Behaviour<'_>) {
    (0..op.operands(does).len()).for_each(|position| does.set_role(position, Role::Returned));
}

/// Its operands get their types when all returns are known.
fn rewrite_return(op: Op, r: &mut Rewriter<'_>) -> Result {
    r.returns.push(op);
    Ok(())
}
