//! Patterns that join slices, and that make slices of a concatenation.

use tessir_core_dialects::affine::composed_folded_apply;
use tessir_core_dialects::memref::Slice;
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_core_systems::bounds::{Quantity, are_equal};
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_tensor_dialects::tensor::{self, ConcatOp, EmptyOp, ExtractSliceOp, InsertSliceOp, SliceOp, cast_to};

/// `expr` of the symbols `operands`.
pub(super) fn apply(b: &mut Builder<'_>, expr: AffineExpr, operands: &[FoldResult]) -> FoldResult {
    composed_folded_apply(b, &AffineMap::new(0, operands.len() as u32, [expr]), operands)
}

pub(super) fn sum(b: &mut Builder<'_>, first: FoldResult, second: FoldResult) -> FoldResult {
    apply(b, AffineExpr::symbol(0) + AffineExpr::symbol(1), &[first, second])
}

/// `start + count * stride`.
pub(super) fn advance(b: &mut Builder<'_>, start: FoldResult, count: FoldResult, stride: FoldResult) -> FoldResult {
    apply(b, AffineExpr::symbol(0) * AffineExpr::symbol(1) + AffineExpr::symbol(2), &[count, stride, start])
}

/// Replaces a concatenation by insertions into an empty tensor.
pub fn decompose_concat(op: ConcatOp, b: &mut Builder<'_>) -> Option<()> {
    let cx = b.cx();
    let dim = op.dim(b) as usize;
    let inputs = op.inputs(b).to_list();
    let ty = op.result(b).ty(b);
    let mut slices = Vec::new();
    let mut end = mixed::index(cx, 0);
    for &input in &inputs {
        let mut slice = Slice::whole(cx, tensor::mixed_sizes(b, input));
        slice.offsets[dim] = end;
        end = sum(b, end, slice.sizes[dim]);
        slices.push(slice);
    }
    let mut sizes = slices[0].sizes.clone();
    sizes[dim] = end;
    // The type must have room for each input whose size is static.
    for (position, size) in sizes.iter_mut().enumerate().filter(|entry| entry.0 != dim) {
        *size = slices
            .iter()
            .map(|slice| slice.sizes[position])
            .find(|size| matches!(size, FoldResult::Attr(_)))
            .unwrap_or(*size);
    }
    let mut joined = EmptyOp::with_sizes(b, &sizes, ty);
    for (&input, slice) in inputs.iter().zip(&slices) {
        joined = InsertSliceOp::with_slice(b, input, joined, slice).result(b);
    }
    let joined = cast_to(b, joined, ty);
    b.replace_op(*op, &[joined]);
    Some(())
}

/// Adds the patterns that make one op of two extractions, or of two insertions, that follow one another.
pub fn add_merge_patterns(patterns: &mut Patterns) {
    patterns.add(join_extractions);
    super::fold_subsets::add_insertion_patterns(patterns);
}

fn join_extractions(op: ExtractSliceOp, b: &mut Builder<'_>) -> Option<()> {
    let outer = op.source(b).defined_by::<ExtractSliceOp>(b).filter(|outer| **outer != *op)?;
    let inner = op.slice(b);
    let mut slice = outer.slice(b);
    let zero = mixed::index(b, 0);
    let dropped = outer.dropped_dims(b);
    for (own, dim) in (0..dropped.len()).filter(|&dim| !dropped[dim]).enumerate() {
        slice.offsets[dim] = advance(b, slice.offsets[dim], inner.offsets[own], slice.strides[dim]);
        slice.sizes[dim] = inner.sizes[own];
        slice.strides[dim] = advance(b, zero, inner.strides[own], slice.strides[dim]);
    }
    let joined = ExtractSliceOp::with_slice(b, op.result(b).ty(b), outer.source(b), &slice);
    b.replace_op_with(*op, *joined);
    Some(())
}

/// Whether the part of `op` is all of its whole, apart from dimensions of size 1.
pub fn only_changes_rank(ir: &Body, op: SliceOp) -> bool {
    let whole = op.whole(ir);
    let slice = op.slice(ir);
    let is_full = |(dim, &size): (usize, &FoldResult)| are_equal(ir, Quantity::Dim(whole, dim), Quantity::of(ir, size));
    slice.has_unit_strides(ir) && slice.has_zero_offsets(ir) && slice.sizes.iter().enumerate().all(is_full)
}

/// Adds the patterns that do without an insertion which only adds dimensions of size 1, next to an extraction.
pub fn add_rank_expansion_patterns(patterns: &mut Patterns) {
    patterns.add(extract_before_expansion).add(extract_expanded);
}

fn without(list: &[FoldResult], dropped: &[bool]) -> MixedList {
    list.iter().zip(dropped).filter(|entry| !entry.1).map(|entry| *entry.0).collect()
}

fn extract_before_expansion(op: ExtractSliceOp, b: &mut Builder<'_>) -> Option<()> {
    let expansion = op.source(b).defined_by::<InsertSliceOp>(b)?;
    let added = expansion.dropped_dims(b);
    let is_dropped_again = added.iter().zip(op.dropped_dims(b)).all(|(&added, dropped)| !added || dropped);
    (is_dropped_again && op.source(b).single_use(b).is_some() && only_changes_rank(b, expansion.into()))
        .then_some(())?;
    let [offsets, sizes, strides] = op.slice(b).lists().map(|list| without(list, &added));
    let direct =
        ExtractSliceOp::with_slice(b, op.result(b).ty(b), expansion.source(b), &Slice { offsets, sizes, strides });
    b.replace_op_with(*op, *direct);
    Some(())
}

fn extract_expanded(op: InsertSliceOp, b: &mut Builder<'_>) -> Option<()> {
    let extraction = op.source(b).defined_by::<ExtractSliceOp>(b).filter(|_| op.source(b).single_use(b).is_some())?;
    let slice = extraction.slice(b);
    let ty = op.result(b).ty(b);
    // The new result must be the slice without some of its dimensions of size 1.
    let mut wanted = ty.shape(b)?.iter().peekable();
    let fits = mixed::statics(b, &slice.sizes).iter().all(|size| wanted.next_if_eq(&size).is_some() || *size == 1);
    (fits && wanted.next().is_none() && only_changes_rank(b, op.into())).then_some(())?;
    let direct = ExtractSliceOp::with_slice(b, ty, extraction.source(b), &slice);
    b.replace_op_with(*op, *direct);
    Some(())
}
