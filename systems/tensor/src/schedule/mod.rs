//! The transformations of structured ops that a schedule asks for, other than [tiling](crate::tiling).
//!
//! Each takes a builder that is placed before the op. An `Err` says why the transformation could change what the
//! program computes, and then the IR is as it was.

mod allocate;
mod classify;
mod convolution;
mod destination;
mod hoist_pad;
mod layout_folds;
mod lower_pack;
mod neutral;
mod pack;
mod pad;
mod patterns;
mod promote;
mod reshape;
mod split_reduction;
mod winograd;

pub use allocate::{Allocated, Allocation, Copying, allocate_destination, promote_tensor};
pub use classify::{ContractionLoops, ConvolutionLoops, contraction_loops, convolution_loops, has_combiner};
pub use convolution::{drop_unit_window, transpose_filter, transpose_matmul};
pub use destination::{copy_to_memref, insertion_to_copy, reuse_unread_init, to_destination_style};
pub use hoist_pad::{build_packing_loops, hoist_pad};
pub use layout_folds::add_layout_folds;
pub use lower_pack::{lower_pack, lower_unpack};
pub use pack::{MatmulPacking, PackTranspose, pack, pack_matmul, transpose_pack};
pub use pad::{CopyBack, PadTarget, Padded, Padding, pad};
pub use patterns::{
    add_empty_relayout_folds, add_relayout_decomposition, add_sum_folding, add_tiling_canonicalization,
};
pub use promote::{Promotion, promote};
pub use reshape::{flatten, image_to_columns};
pub use split_reduction::{ReductionSplit, SplitStyle, split_reduction};
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{IndexOp, LinalgOp, TransposeOp};
use tessir_tensor_dialects::tensor::{self, EmptyOp};
pub use winograd::to_winograd;

use crate::tiling::Refusable;

fn require(holds: bool, otherwise: &str) -> Refusable {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

fn require_tensors(ir: &Body, op: LinalgOp) -> Refusable {
    require(op.is_on_tensors(ir) && !op.is_on_buffers(ir), "it does not work on tensors")
}

/// The entries of `list` at the positions `order`.
fn permuted<T: Clone, L: FromIterator<T>>(list: &[T], order: &[i64]) -> L {
    order.iter().map(|&position| list[position as usize].clone()).collect()
}

/// Builds `source` with its dimension `order[i]` as the dimension `i`, in a new tensor.
fn transposed(b: &mut Builder<'_>, source: Value, order: &[i64]) -> Value {
    let sizes: MixedList = permuted(&tensor::mixed_sizes(b, source), order);
    let ty = source.ty(b);
    let empty = EmptyOp::with_sizes(b, &sizes, ty);
    TransposeOp::with_body(b, source, empty, order).result_at(b, 0)
}

/// Replaces each counter that the body of `op` reads by what `build` makes of its loop's position.
fn replace_counters(b: &mut Builder<'_>, op: LinalgOp, mut build: impl FnMut(&mut Builder<'_>, usize) -> FoldResult) {
    for index in op.index_ops(b).collect::<Vec<IndexOp>>() {
        let b = &mut b.at(Position::Before(*index));
        let dim = index.dim(b) as usize;
        let value = build(b, dim);
        let value = mixed::to_value(b, value);
        b.replace_op(*index, &[value]);
    }
}

fn counter(b: &mut Builder<'_>, dim: usize) -> FoldResult {
    IndexOp::emit(b, dim as i64).into()
}
