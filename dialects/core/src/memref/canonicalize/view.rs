//! Patterns for `subview`, `reinterpret_cast` and `view`.

use tessir_engine::{Builder, Value};

use super::{replace_as, with_constant_sizes};
use crate::memref::fold::sharper;
use crate::memref::layout::ranked;
use crate::memref::{CastOp, ExtractStridedMetadataOp, ReinterpretCastOp, Slice, SubViewOp, ViewOp};
use crate::mixed;

/// A cast of a base buffer views the memref that it came from, or is that memref.
pub fn reinterpret_own_metadata(op: ReinterpretCastOp, b: &mut Builder<'_>) -> Option<()> {
    let metadata = op.source(b).defined_by::<ExtractStridedMetadataOp>(b)?;
    let source = metadata.source(b);
    if op.known_slice(b) != metadata.known_slice(b) || replace_as(*op, b, source.ty(b), |_| source).is_none() {
        b.set_operand(*op, 0, source);
    }
    Some(())
}

/// Makes constant operands static.
pub fn fold_reinterpret_constants(op: ReinterpretCastOp, b: &mut Builder<'_>) -> Option<()> {
    op.operands(b).skip(1).find_map(|operand| operand.constant(b))?;
    let source = op.source(b);
    let slice = Some(op.known_slice(b)).filter(|known| *known != op.slice(b))?;
    let ty = ReinterpretCastOp::infer_type(b, source.ty(b), &slice);
    replace_as(*op, b, ty, |b| ReinterpretCastOp::with_slice(b, ty, source, &slice).result(b))
}

fn replace_subview(op: SubViewOp, b: &mut Builder<'_>, source: Value, slice: &Slice) -> Option<()> {
    let ty = SubViewOp::infer_type(b, ranked(b, source), slice, &op.dropped_dims(b))?;
    replace_as(*op, b, ty, |b| SubViewOp::with_slice(b, ty, source, slice).result(b))
}

/// Makes constant operands static, one list at a time, so that one that is out of bounds stays as it is.
pub fn fold_subview_constants(op: SubViewOp, b: &mut Builder<'_>) -> Option<()> {
    op.operands(b).skip(1).find_map(|operand| operand.constant(b))?;
    let source = op.source(b);
    let mut slice = op.slice(b);
    let changed = mixed::fold_constants(b, &mut slice.offsets, |offset| offset >= 0)
        || mixed::fold_constants(b, &mut slice.sizes, |size| size >= 0)
        || mixed::fold_constants(b, &mut slice.strides, |stride| stride != 0);
    if changed { replace_subview(op, b, source, &slice) } else { None }
}

/// Moves a cast that forgets from the source to the result.
pub fn subview_before_cast(op: SubViewOp, b: &mut Builder<'_>) -> Option<()> {
    let source =
        sharper(b, op.source(b)).filter(|_| op.operands(b).all(|operand| operand.constant_i64(b).is_none()))?;
    let slice = op.slice(b);
    replace_subview(op, b, source, &slice)
}

/// A view of all of a memref is that memref.
pub fn drop_whole_subview(op: SubViewOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.source(b);
    let [offsets, sizes, strides] = op.statics(b);
    let is_whole = op.operands(b).len() == 1
        && offsets.iter().all(|&offset| offset == 0)
        && strides.iter().all(|&stride| stride == 1)
        && sizes == ranked(b, source).shape;
    if is_whole { replace_as(*op, b, source.ty(b), |_| source) } else { None }
}

/// Moves constant sizes into the type.
pub fn fold_view_sizes(op: ViewOp, b: &mut Builder<'_>) -> Option<()> {
    let (ty, sizes) = with_constant_sizes(b, op.result(b), op.sizes(b))?;
    let source = op.source(b);
    let shift = op.byte_shift(b);
    replace_as(*op, b, ty, |b| ViewOp::emit(b, ty, source, shift, &sizes))
}

/// Views a memref itself rather than a cast of it.
pub fn view_before_cast(op: ViewOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.source(b).defined_by::<CastOp>(b)?.source(b);
    source.ty(b).as_memref(b).filter(|memref| memref.has_identity_layout(b))?;
    b.set_operand(*op, 0, source);
    Some(())
}
