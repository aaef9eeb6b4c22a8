//! Computes the offset, sizes and strides of a view from those of its source.

use std::ops::Range;

use smallvec::smallvec;
use tessir_core_dialects::arith::{CmpIOp, CmpIPredicate, ConstantOp, SelectOp};
use tessir_core_dialects::memref::{CollapseShapeOp, ExpandShapeOp, ExtractStridedMetadataOp, Slice, SubViewOp};
use tessir_core_dialects::mixed::{self, MixedList, count_dynamic};
use tessir_engine::interned::element_count;
use tessir_engine::math::AffineExpr;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Builder, DYNAMIC, Op, Value};

use super::{apply, kept, symbol};

/// The base buffer of a `subview`, `expand_shape` or `collapse_shape`, and its layout in that buffer. For any other op
/// nothing is built.
pub(super) fn resolve(op: Op, b: &mut Builder<'_>) -> Option<(Value, Slice)> {
    if !(op.is::<SubViewOp>(b) || op.is::<ExpandShapeOp>(b) || op.is::<CollapseShapeOp>(b)) {
        return None;
    }
    let cx = b.cx();
    let source = op.operand(b, 0);
    let metadata = ExtractStridedMetadataOp::build(b, source);
    let outer = metadata.known_slice(b);
    let mut slice = if let Some(op) = op.cast(b) {
        subview(op, b, &outer)
    } else if let Some(op) = op.cast(b) {
        expand(op, b, &outer)
    } else {
        collapse(op.cast(b)?, b, &outer)
    };
    slice.adopt_static(cx, op.result_at(b, 0).ty(b));
    Some((metadata.base_buffer(b), slice))
}

/// The product of `factors`.
pub(super) fn product(b: &mut Builder<'_>, factors: &[FoldResult]) -> FoldResult {
    apply(b, (0..factors.len()).fold(AffineExpr::constant(1), |product, factor| product * symbol(factor)), factors)
}

fn subview(op: SubViewOp, b: &mut Builder<'_>, outer: &Slice) -> Slice {
    let inner = op.slice(b);
    let dropped = op.dropped_dims(b);
    let mut offset = symbol(0);
    let mut operands = outer.offsets.clone();
    let mut strides = MixedList::new();
    for (dim, &stride) in outer.strides.iter().enumerate() {
        strides.push(product(b, &[inner.strides[dim], stride]));
        offset = offset + symbol(operands.len()) * symbol(operands.len() + 1);
        operands.extend([inner.offsets[dim], stride]);
    }
    Slice {
        offsets: smallvec![apply(b, offset, &operands)],
        sizes: kept(&inner.sizes, &dropped),
        strides: kept(&strides, &dropped),
    }
}

fn expand(op: ExpandShapeOp, b: &mut Builder<'_>, outer: &Slice) -> Slice {
    let shape = op.result(b).ty(b).shape(b.cx()).unwrap_or_default();
    let mut slice = Slice {
        offsets: outer.offsets.clone(),
        sizes: op.mixed_output_shape(b),
        strides: smallvec![mixed::index(b, 1); shape.len()],
    };
    for (dim, group) in op.reassociation(b).into_iter().enumerate() {
        let sizes = &mut slice.sizes[group.clone()];
        let strides = &mut slice.strides[group.clone()];
        if split_by_division(b, &shape[group], (outer.sizes[dim], outer.strides[dim]), sizes, strides).is_none() {
            for (inner, stride) in strides.iter_mut().enumerate() {
                let factors: MixedList = sizes[inner + 1..].iter().copied().chain([outer.strides[dim]]).collect();
                *stride = product(b, &factors);
            }
        }
    }
    slice
}

/// Splits one size and stride into those of `shape`, if that has at most one dynamic size, which a division gives.
fn split_by_division(
    b: &mut Builder<'_>,
    shape: &[i64],
    (size, stride): (FoldResult, FoldResult),
    sizes: &mut [FoldResult],
    strides: &mut [FoldResult],
) -> Option<()> {
    let known: mixed::StaticList = shape.iter().map(|&size| if size == DYNAMIC { 1 } else { size }).collect();
    let divisor = element_count(&known).filter(|&divisor| divisor > 0 && count_dynamic(shape) < 2)?;
    let open = shape.iter().position(|&size| size == DYNAMIC);
    if let Some(open) = open {
        sizes[open] = apply(b, symbol(0).floor_div(divisor), &[size]);
    }
    let mut span = divisor;
    for (dim, &known) in known.iter().enumerate() {
        span /= known;
        strides[dim] = match open {
            Some(open) if dim < open => apply(b, (symbol(0) * span).floor_div(divisor) * symbol(1), &[size, stride]),
            _ => apply(b, symbol(0) * span, &[stride]),
        };
    }
    Some(())
}

fn collapse(op: CollapseShapeOp, b: &mut Builder<'_>, outer: &Slice) -> Slice {
    let has_layout = op.src(b).ty(b).as_memref(b).is_some_and(|memref| memref.layout.is_some());
    let mut slice = Slice { offsets: outer.offsets.clone(), ..Slice::default() };
    for group in op.reassociation(b) {
        slice.sizes.push(product(b, &outer.sizes[group.clone()]));
        slice.strides.push(group_stride(b, outer, group, has_layout));
    }
    slice
}

/// The stride of the last dimension of `group` whose size is not 1. With a layout, the stride of a dimension of size 1
/// can be anything, so a dynamic size is tested at run time.
fn group_stride(b: &mut Builder<'_>, outer: &Slice, group: Range<usize>, has_layout: bool) -> FoldResult {
    let mut stride = None;
    for dim in group.clone() {
        stride = match (outer.sizes[dim], stride) {
            (size, _) if size.as_i64(b) == Some(1) => stride,
            (FoldResult::Value(size), Some(earlier)) if has_layout => {
                let one = ConstantOp::index(b, 1);
                let earlier = mixed::to_value(b, earlier);
                let own = mixed::to_value(b, outer.strides[dim]);
                let is_unit = CmpIOp::emit(b, size, one, CmpIPredicate::Eq);
                Some(SelectOp::emit(b, is_unit, earlier, own).into())
            }
            _ => Some(outer.strides[dim]),
        };
    }
    stride.unwrap_or(outer.strides[group.start])
}
