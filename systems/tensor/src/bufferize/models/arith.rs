//! Constants become globals, and a choice of tensors one of buffers.

use tessir_core_dialects::arith::{ConstantOp, SelectOp};
use tessir_core_dialects::memref::GetGlobalOp;
use tessir_engine::{Ident, Op, OpKind, Result};

use super::Models;
use crate::bufferize::options::Layout;
use crate::bufferize::{Behaviour, Bufferizable, Rewriter, layout};

pub(super) static MODELS: Models = &[
    (ConstantOp::DEF, Bufferizable::new(|op, does| does.borrows(op.result_at(does, 0), false), rewrite_constant)),
    (SelectOp::DEF, Bufferizable::new(describe_select, check_select)),
];

fn rewrite_constant(op: Op, r: &mut Rewriter<'_>) -> Result {
    let ty = op.result_at(r, 0).ty(r);
    let value = op.prop(r, ConstantOp::VALUE).expect("a constant has a value");
    let space = layout::default_space(r, ty, r.options, r.location)?;
    let ty = layout::buffer_type(r, ty, Layout::Identity, space);
    let unnamed = Ident::new(r, "__constant");
    let global = GetGlobalOp::build(r, ty, unnamed);
    r.constants.push((*global, value));
    r.replace(op, &[global.result(r)]);
    Ok(())
}

fn describe_select(op: Op, does: &mut Behaviour<'_>) {
    let result = op.result_at(does, 0);
    does.passes(SelectOp::TRUE_VALUE, result);
    does.passes(SelectOp::FALSE_VALUE, result);
}

fn check_select(op: Op, r: &mut Rewriter<'_>) -> Result {
    if SelectOp::wrap(op).condition(r).ty(r).is_memref(r) {
        let advice = "run --convert-elementwise-to-linalg first";
        return Err(op.error(r, format_args!("cannot be bufferized with a condition for each element; {advice}")));
    }
    Ok(())
}
