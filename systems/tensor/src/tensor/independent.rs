//! Making the size of a tensor the same in each iteration of a loop, so that its buffer can be allocated once.

use tessir_core_dialects::memref::Slice;
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_core_systems::bounds::Bound;
use tessir_core_systems::memref::resize::fixed_bounds;
use tessir_engine::math::AffineExpr;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_tensor_dialects::tensor::{self, EmptyOp, ExtractSliceOp, PadOp};

use super::slices::apply;

/// Replaces a `tensor.empty` or a `tensor.pad` by a slice of one whose sizes, or amounts, stay the same while
/// `repeater` runs. Returns the slice's op, or `op` if they do already.
///
/// # Errors
/// If `op` is neither, a size has no such bound, or the padding is not one value.
pub fn make_loop_independent(b: &mut Builder<'_>, op: Op, repeater: Op) -> Result<Op, &'static str> {
    let sizes = match (op.cast::<EmptyOp>(b), op.cast::<PadOp>(b)) {
        (Some(empty), _) => empty.mixed_sizes(b),
        (_, Some(pad)) => pad.mixed_low(b).into_iter().chain(pad.mixed_high(b)).collect(),
        _ => return Err("it is neither a 'tensor.empty' nor a 'tensor.pad'"),
    };
    let bounds = fixed_bounds(b, &sizes, repeater)?;
    if bounds.iter().all(Option::is_none) {
        return Ok(op);
    }
    if op.cast::<PadOp>(b).is_some_and(|pad| pad.constant_padding(b).is_none()) {
        return Err("it does not pad with one value");
    }
    let widen = |(bound, &size): (Option<Bound>, &FoldResult)| {
        let wider = bound.map_or(size, |bound| bound.build(b, tensor::dim));
        // A bound may be negative where the loop never runs.
        if wider.as_i64(b).is_some_and(|size| size < 0) { size } else { wider }
    };
    let wider: MixedList = bounds.into_iter().zip(&sizes).map(widen).collect();
    let ty = op.result_at(b, 0).ty(b);
    let (whole, slice) = match op.cast(b) {
        Some(pad) => pad_further(b, pad, &wider),
        None => (EmptyOp::with_sizes(b, &wider, ty), Slice::whole(b, sizes)),
    };
    let part_type = ExtractSliceOp::infer_type(b, whole.ty(b), &slice, &[]);
    let part = ExtractSliceOp::with_slice(b, part_type, whole, &slice);
    let value = tensor::cast_to(b, part.result(b), ty);
    b.replace_op(op, &[value]);
    Ok(*part)
}

/// Pads the source of `op` by `amounts`, the low ones and then the high ones, and says where the old result is in that.
fn pad_further(b: &mut Builder<'_>, op: PadOp, amounts: &[FoldResult]) -> (Value, Slice) {
    let source = op.source(b);
    let (low, high) = amounts.split_at(amounts.len() / 2);
    let value = op.constant_padding(b).expect("the caller has checked it");
    if let Some(inside) = value.defining_op(b).filter(|&definer| op.contains(b, definer)) {
        b.move_op(inside, Position::Before(*op));
    }
    let whole = PadOp::with_value(b, None, source, low, high, value);
    let nofold = op.prop(b, PadOp::NOFOLD);
    b.set_prop(*whole, PadOp::NOFOLD, nofold);
    let mut slice = Slice::whole(b, low.iter().map(|_| mixed::index(b, 0)).collect());
    let [first, second, third] = [0, 1, 2].map(AffineExpr::symbol);
    for (dim, (before, after)) in op.mixed_low(b).into_iter().zip(op.mixed_high(b)).enumerate() {
        let size = tensor::dim(b, source, dim);
        slice.sizes[dim] = apply(b, &first + &second + &third, &[size, before, after]);
        slice.offsets[dim] = apply(b, &first - &second, &[low[dim], before]);
    }
    (whole.result(b), slice)
}
