//! Patterns of the ops that take or replace a slice.

use tessir_core_dialects::memref::out_of_bounds;
use tessir_core_dialects::mixed;
use tessir_engine::{Body, Builder, DYNAMIC, Position, Value};

use super::retype;
use crate::tensor::{ExtractSliceOp, InsertSliceOp, Slice, SliceOp, cast_to, shape_of, sharper};

/// Whether `slice` of `whole` is not known to be out of bounds.
fn may_fit(ir: &Body, whole: Value, slice: &Slice) -> bool {
    let [offsets, sizes, strides] = slice.lists().map(|list| mixed::statics(ir, list));
    out_of_bounds(shape_of(ir, whole), [&offsets, &sizes, &strides]).is_none()
}

fn has_constant_entry(ir: &Body, op: SliceOp) -> bool {
    op.dynamics(ir).into_iter().flatten().any(|entry| entry.constant_i64(ir).is_some())
}

/// Makes constant operands static, one list at a time, so that one that is out of bounds stays as it is.
pub fn make_static(op: SliceOp, b: &mut Builder<'_>) -> Option<()> {
    has_constant_entry(b, op).then_some(())?;
    let mut slice = op.slice(b);
    let changed = mixed::fold_constants(b, &mut slice.offsets, |offset| offset >= 0)
        || mixed::fold_constants(b, &mut slice.sizes, |size| size >= 0)
        || mixed::fold_constants(b, &mut slice.strides, |stride| stride != 0);
    (changed && may_fit(b, op.whole(b), &slice)).then_some(())?;
    let part = op.part(b);
    let ty = ExtractSliceOp::infer_type(b, part.ty(b), &slice, &op.dropped_dims(b));
    // Only the ops that write shared outputs may stand in `scf.forall.in_parallel`.
    let outside = if op.results(b).is_empty() { op.parent(b)? } else { *op };
    let b = &mut b.at(Position::Before(outside));
    op.set_slice(b, &slice);
    if op.is_insertion() {
        let part = cast_to(b, part, ty);
        b.set_operand(*op, InsertSliceOp::SOURCE, part);
    } else {
        retype(*op, b, ty);
    }
    Some(())
}

/// Takes the slice from before a cast that forgets.
pub fn extract_before_cast(op: SliceOp, b: &mut Builder<'_>) -> Option<()> {
    let source = sharper(b, op.whole(b))?;
    (!has_constant_entry(b, op) && may_fit(b, source, &op.slice(b)))
        .then(|| b.set_operand(*op, ExtractSliceOp::SOURCE, source))
}

/// Takes the source and the destination from before casts that forget.
pub fn insert_before_casts(op: SliceOp, b: &mut Builder<'_>) -> Option<()> {
    let [source, dest] = [op.part(b), op.whole(b)].map(|tensor| sharper(b, tensor));
    source.or(dest).filter(|_| !has_constant_entry(b, op))?;
    let source = source.unwrap_or(op.part(b));
    let dest = dest.unwrap_or(op.whole(b));
    let mut slice = op.slice(b);
    let kept = slice.sizes.iter_mut().zip(op.dropped_dims(b)).filter(|entry| !entry.1);
    for ((size, _), &known) in kept.zip(shape_of(b, source)).filter(|entry| *entry.1 != DYNAMIC) {
        *size = mixed::index(b, known);
    }
    may_fit(b, dest, &slice).then_some(())?;
    op.set_slice(b, &slice);
    b.set_operand(*op, InsertSliceOp::SOURCE, source);
    b.set_operand(*op, InsertSliceOp::DEST, dest);
    if op.is::<InsertSliceOp>(b) {
        let ty = dest.ty(b);
        retype(*op, b, ty);
    }
    Some(())
}
