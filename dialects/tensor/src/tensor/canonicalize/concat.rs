//! Patterns of `tensor.concat`.

use tessir_core_dialects::mixed::StaticList;
use tessir_engine::{Body, Builder, DYNAMIC};

use super::{replace_as, retype};
use crate::tensor::{CastOp, ConcatOp, shape_of, with_shape};

/// One input is the result.
pub fn remove_single(op: ConcatOp, b: &mut Builder<'_>) -> Option<()> {
    let input = op.inputs(b).get(0).filter(|_| op.inputs(b).len() == 1)?;
    replace_as(*op, b, input.ty(b), |_| input)
}

/// What the inputs say about the result's shape.
fn joined_shape(ir: &Body, op: ConcatOp) -> Option<StaticList> {
    ConcatOp::infer_shape(op.inputs(ir).map(|input| shape_of(ir, input)), op.dim(ir) as usize)
}

/// Casts each input to the sizes that it must share with the others.
pub fn sharpen_inputs(op: ConcatOp, b: &mut Builder<'_>) -> Option<()> {
    let mut shape = joined_shape(b, op)?;
    let dim = op.dim(b) as usize;
    let mut changed = None;
    for (position, input) in op.inputs(b).to_list().into_iter().enumerate() {
        shape[dim] = shape_of(b, input)[dim];
        if shape[..] != *shape_of(b, input) {
            let ty = with_shape(b, input.ty(b), &shape);
            let sharp = CastOp::emit(b, ty, input);
            b.set_operand(*op, position, sharp);
            changed = Some(());
        }
    }
    changed
}

/// Gives the result the sizes that follow from the inputs.
pub fn sharpen_result(op: ConcatOp, b: &mut Builder<'_>) -> Option<()> {
    let old = shape_of(b, op.result(b));
    let known = |(joined, &old): (i64, &i64)| if old == DYNAMIC { joined } else { old };
    let shape: StaticList = joined_shape(b, op)?.into_iter().zip(old).map(known).collect();
    let ty = (shape[..] != *old).then(|| with_shape(b, op.result(b).ty(b), &shape))?;
    retype(*op, b, ty);
    Some(())
}
