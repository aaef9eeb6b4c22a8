//! `--fold-tensor-subset-ops`: transfers and insertions go straight to the tensor that a slice is of.

use std::sync::LazyLock;

use tessir_core_dialects::affine::{self, composed_folded_apply};
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_engine::arena::ValueList;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::rewrite::{FoldResult, Greedy};
use tessir_engine::{Body, Builder, Op, OpKind, PassDef, Patterns, Position};
use tessir_tensor_dialects::tensor::{self, ExtractSliceOp, InsertSliceOp, ParallelInsertSliceOp, SliceOp, shape_of};
use tessir_vector_dialects::vector::{Transfer, TransferReadOp, TransferWriteOp};

/// `--fold-tensor-subset-ops`.
pub static FOLD_TENSOR_SUBSET_OPS: PassDef =
    PassDef::per_body("fold-tensor-subset-ops", "Read and write whole tensors in place of their slices", |pass| {
        Greedy::new(&PATTERNS).run(pass.cx(), pass.ir);
        Ok(())
    })
    .builds(&[&affine::DIALECT, &tensor::DIALECT]);

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let mut patterns = Patterns::new();
    add_subset_patterns(&mut patterns);
    patterns
});

/// Adds the patterns of [`FOLD_TENSOR_SUBSET_OPS`].
pub fn add_subset_patterns(patterns: &mut Patterns) {
    add_transfers_of_slices(patterns);
    add_insertion_patterns(patterns);
}

/// Adds those of its patterns that make a transfer go to the whole tensor.
pub fn add_transfers_of_slices(patterns: &mut Patterns) {
    patterns.add(read_whole).add(write_whole);
}

pub(super) fn add_insertion_patterns(patterns: &mut Patterns) {
    patterns.add_for(InsertSliceOp::DEF, 1, join_insertions).add_for(ParallelInsertSliceOp::DEF, 1, join_insertions);
}

/// The indices in the whole of `op`, whose strides are 1, for `indices` in its part.
fn whole_indices(b: &mut Builder<'_>, op: SliceOp, indices: impl IntoIterator<Item = FoldResult>) -> ValueList {
    let sum = AffineMap::new(0, 2, [AffineExpr::symbol(0) + AffineExpr::symbol(1)]);
    let zero = mixed::index(b, 0);
    let mut indices = indices.into_iter();
    let dims = op.slice(b).offsets.into_iter().zip(op.dropped_dims(b));
    let resolve = |(offset, dropped): (FoldResult, bool)| {
        let index = if dropped { None } else { indices.next() };
        let index = composed_folded_apply(b, &sum, &[offset, index.unwrap_or(zero)]);
        mixed::to_value(b, index)
    };
    dims.map(resolve).collect()
}

/// Whether `transfer` on the part of `op` can be one on its whole.
fn can_widen(ir: &Body, transfer: Transfer, op: SliceOp) -> bool {
    !transfer.may_leave_bounds(ir) && transfer.mask(ir).is_none() && op.slice(ir).has_unit_strides(ir)
}

/// The indices and the map of `transfer` on the whole of `op`.
fn widened(b: &mut Builder<'_>, transfer: Transfer, op: SliceOp) -> (ValueList, AffineMap) {
    let dropped = op.dropped_dims(b);
    let rank = dropped.len() as u32;
    let kept: Vec<AffineExpr> = (0..rank).filter(|&dim| !dropped[dim as usize]).map(AffineExpr::dim).collect();
    let map = transfer.permutation_map(b).substitute(&kept, &[], rank, 0);
    let indices: MixedList = transfer.indices(b).map(Into::into).collect();
    (whole_indices(b, op, indices), map)
}

fn read_whole(op: TransferReadOp, b: &mut Builder<'_>) -> Option<()> {
    let slice = SliceOp::from(op.base(b).defined_by::<ExtractSliceOp>(b)?);
    let transfer = Transfer::from(op);
    can_widen(b, transfer, slice).then_some(())?;
    let outside = transfer.masking_op(b).map_or(*op, |masking| *masking);
    let (indices, map) = widened(&mut b.at(Position::Before(outside)), transfer, slice);
    let whole = slice.whole(b);
    b.set_operand(*op, TransferReadOp::BASE, whole);
    b.set_operand_group(*op, TransferReadOp::INDICES, &indices);
    op.set_permutation_map(b, &map);
    Some(())
}

/// Only a write of all of the inserted tensor can go to the destination, or the rest would be lost.
fn write_whole(op: InsertSliceOp, b: &mut Builder<'_>) -> Option<()> {
    let write: TransferWriteOp = op.source(b).defined_by(b)?;
    let transfer = Transfer::from(write);
    let shape = shape_of(b, write.base(b));
    let fills = transfer.chunk(b).iter().zip(shape).all(|(dim, &size)| dim.size == size && !dim.scalable);
    (fills && can_widen(b, transfer, op.into())).then_some(())?;
    let (indices, map) = widened(b, transfer, op.into());
    let value = write.value_to_store(b);
    let dest = op.dest(b);
    let in_bounds = write.in_bounds(b);
    let new = TransferWriteOp::create(b, value, dest, &indices, None, &map, in_bounds);
    b.replace_op_with(*op, *new);
    Some(())
}

/// Inserts a tensor itself, and not one of the same size that it was inserted into.
fn join_insertions(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let outer = SliceOp::of(b, op)?;
    let inner = outer.part(b).defined_by::<InsertSliceOp>(b).filter(|inner| **inner != op)?;
    let mut slice = outer.slice(b);
    let filled = inner.slice(b);
    (slice.has_unit_strides(b) && filled.has_unit_strides(b) && outer.part_sizes(b) == filled.sizes).then_some(())?;
    let outside = if op.results(b).is_empty() { op.parent(b)? } else { op };
    let b = &mut b.at(Position::Before(outside));
    slice.offsets =
        whole_indices(b, outer, filled.offsets).into_iter().map(|offset| FoldResult::of(b, offset)).collect();
    outer.set_slice(b, &slice);
    let source = inner.source(b);
    b.set_operand(op, InsertSliceOp::SOURCE, source);
    Some(())
}
