//! The groups of patterns on structured ops that `transform.apply_patterns` can hold.

use tessir_tensor_dialects::tensor::PadOp;
use tessir_tensor_systems::linalg::{self, RankReduction};
use tessir_tensor_systems::schedule;

use crate::prelude::*;

ops! { DIALECT = "transform";
    /// Drops the unused and the repeated operands of generic ops.
    "apply_patterns.linalg.erase_unnecessary_inputs" EraseInputsOp "attr-dict", implements = [patterns!(erase_inputs)];

    /// Decomposes packs and unpacks of one tile.
    "apply_patterns.linalg.decompose_pack_unpack" DecomposeRelayoutsOp "attr-dict",
        implements = [patterns!(schedule::add_relayout_decomposition)];

    /// Rewrites pads as fills and insertions.
    "apply_patterns.linalg.decompose_pad" DecomposePadOp "attr-dict", implements = [patterns!(decompose_pads)];

    /// Drops dimensions of size 1, with reshapes.
    "apply_patterns.linalg.fold_unit_extent_dims_via_reshapes" UnitReshapesOp "attr-dict",
        implements = [patterns!(reshape_units)];

    /// Drops dimensions of size 1, with slices.
    "apply_patterns.linalg.fold_unit_extent_dims_via_slices" UnitSlicesOp "attr-dict",
        implements = [patterns!(slice_units)];

    /// Canonicalizes the ops that tiling builds.
    "apply_patterns.linalg.tiling_canonicalization" TilingCanonicalizationOp "attr-dict",
        implements = [patterns!(schedule::add_tiling_canonicalization)];

    /// Starts a sum from what `linalg.add` adds to it.
    "apply_patterns.linalg.fold_add_into_dest" FoldAddOp "attr-dict",
        implements = [patterns!(schedule::add_sum_folding)];

    /// Folds pads, slices and transposes into packs and unpacks.
    "apply_patterns.tensor.fold_into_pack_and_unpack" FoldIntoRelayoutsOp "attr-dict",
        implements = [patterns!(schedule::add_layout_folds)];

    /// Replaces packs and unpacks of empty tensors by their destinations.
    "apply_patterns.linalg.fold_pack_unpack_into_empty" FoldIntoEmptyOp {fold_single_use_only: bool = false}
        "attr-dict", implements = [patterns!(with fold_into_empty)];
}

fn erase_inputs(patterns: &mut Patterns) {
    patterns.add(linalg::erase_unused_operands);
}

fn decompose_pads(patterns: &mut Patterns) {
    patterns.add(|pad: PadOp, b: &mut Builder<'_>| {
        linalg::decompose_pad(b, pad);
        Some(())
    });
}

fn reshape_units(patterns: &mut Patterns) {
    linalg::add_unit_dim_patterns(patterns, RankReduction::Reshape);
}

fn slice_units(patterns: &mut Patterns) {
    linalg::add_unit_dim_patterns(patterns, RankReduction::Slice);
}

fn fold_into_empty(op: FoldIntoEmptyOp, script: &Body, patterns: &mut Patterns) {
    schedule::add_empty_relayout_folds(patterns, op.fold_single_use_only(script));
}
