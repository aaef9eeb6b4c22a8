//! The extension `transform-tensor`, and the one that lets handles look through the `tensor` ops that only reshape.

use tessir_core_dialects::promises::HasPayloadReplacement;
use tessir_core_dialects::{affine, arith};
use tessir_core_systems::memref::resize::enclosing_loop;
use tessir_tensor_dialects::tensor::{
    self, CastOp, CollapseShapeOp, ConcatOp, ExpandShapeOp, ExtractSliceOp, InsertSliceOp, ReshapeOp, SliceOp,
};
use tessir_tensor_systems::linalg::make_empty;
use tessir_tensor_systems::tensor::{
    add_subset_patterns, add_transfers_of_slices, constants, independent, reshaped_slices, slices,
};

use crate::PayloadReplacement;
use crate::conversion::CastSource;
use crate::prelude::*;

/// The extension `transform-tensor`.
pub fn extension() -> Extension {
    crate::extension("transform-tensor", &[OPS], &[&affine::DIALECT, &arith::DIALECT, &tensor::DIALECT])
}

/// The extension `tensor-payload-replacement`.
pub fn replacement_extension() -> Extension {
    Extension::new("tensor-payload-replacement").needs(&[&tensor::DIALECT]).run(|changes| {
        changes.attach(&tensor::DIALECT, HasPayloadReplacement);
        let reshapes = [CollapseShapeOp::DEF, ExpandShapeOp::DEF, ReshapeOp::DEF];
        changes.attach_all(reshapes, PayloadReplacement(|ir, op| Some(op.operand(ir, 0))));
        let source_if_whole =
            |ir: &Body, op| slices::only_changes_rank(ir, SliceOp::of(ir, op)?).then(|| op.operand(ir, 0));
        changes.attach_all([ExtractSliceOp::DEF, InsertSliceOp::DEF], PayloadReplacement(source_if_whole));
        Ok(())
    })
}

ops! { DIALECT = "transform";
    /// Replaces concatenations by insertions.
    "apply_patterns.tensor.decompose_concat" DecomposeConcatOp "attr-dict",
        implements = [patterns!(|patterns: &mut Patterns| _ = patterns.add(slices::decompose_concat))];
    /// Does without the insertions that only add dimensions of size 1, next to an extraction.
    "apply_patterns.tensor.drop_redundant_insert_slice_rank_expansion" DropRankExpansionOp "attr-dict",
        implements = [patterns!(slices::add_rank_expansion_patterns)];
    /// Replaces slices, reshapes and concatenations of empty tensors by empty tensors.
    "apply_patterns.tensor.fold_tensor_empty" FoldEmptyOp {fold_single_use_only: bool = false} "attr-dict",
        implements = [patterns!(with add_empty_patterns)];
    /// Makes transfers and insertions go to the tensor that a slice is of.
    "apply_patterns.tensor.fold_tensor_subset_ops" FoldSubsetsOp "attr-dict",
        implements = [patterns!(add_subset_patterns)];
    /// Makes transfers go to the tensor that a slice is of.
    "apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers" FoldIntoTransfersOp "attr-dict",
        implements = [patterns!(add_transfers_of_slices)];
    /// Makes one op of two extractions, or of two insertions.
    "apply_patterns.tensor.merge_consecutive_insert_extract_slice" MergeSlicesOp "attr-dict",
        implements = [patterns!(slices::add_merge_patterns)];
    /// Lets slices add and drop dimensions of size 1 in place of reshapes.
    "apply_patterns.tensor.reassociative_reshape_folding" FoldReshapesOp "attr-dict",
        implements = [patterns!(reshaped_slices::add_reshape_folding_patterns)];
    /// Takes slices before reshapes.
    "apply_patterns.tensor.bubble_up_extract_slice" BubbleUpSlicesOp "attr-dict",
        implements = [patterns!(reshaped_slices::add_bubble_up_patterns)];
    /// Computes generated and padded constants.
    "apply_patterns.tensor.rewrite_as_constant" RewriteAsConstantOp {aggressive: Flag}
        "(`aggressive` $aggressive^)? attr-dict", implements = [patterns!(with add_constant_patterns)];

    /// Makes the sizes of empty and padded tensors the same in each iteration of the loops around them.
    "tensor.make_loop_independent" MakeLoopIndependentOp(target: OP_HANDLE) {num_loops: i64} -> (transformed: OP_HANDLE)
        "$target attr-dict `:` functional-type($target, $transformed)",
        effects = [Free(target), Write], implements = [apply!(make_independent)];

    /// Converts tensors by `tensor.cast`: to types that know less, or with the flag to any that may fit.
    "type_conversion.tensor.cast_shape_dynamic_dims" CastShapeOp {ignore_dynamic_info: Flag}
        "(`ignore_dynamic_info` $ignore_dynamic_info^)? attr-dict", implements = [CastSource(cast)];
}

fn add_empty_patterns(op: FoldEmptyOp, script: &Body, patterns: &mut Patterns) {
    let needs_single_use = op.fold_single_use_only(script);
    for def in [ExtractSliceOp::DEF, ExpandShapeOp::DEF, CollapseShapeOp::DEF] {
        patterns.add_for(def, 1, move |op, b| {
            (!needs_single_use || op.operand(b, 0).single_use(b).is_some()).then(|| make_empty(op, b))?
        });
    }
    patterns.add_for(ConcatOp::DEF, 1, make_empty);
}

fn add_constant_patterns(op: RewriteAsConstantOp, script: &Body, patterns: &mut Patterns) {
    constants::add_constant_patterns(patterns, op.aggressive(script));
}

fn make_independent(op: MakeLoopIndependentOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| {
        let repeater = enclosing_loop(b, target, op.num_loops(script))?;
        Ok(independent::make_loop_independent(b, target, repeater)?)
    })
}

/// The result of a call gets back the type of the value that it replaces, so that cast may claim sizes.
fn cast(op: Op, script: &Body, b: &mut Builder<'_>, value: Value, ty: Type) -> Option<Value> {
    let from = value.ty(b);
    let is_result = value.defining_op(b).is_some_and(|call| call.parent_region(b).is_none());
    let may_claim = CastShapeOp::wrap(op).ignore_dynamic_info(script) || is_result;
    let is_possible = from.is_tensor(b) && ty.is_tensor(b) && CastOp::is_valid(b, from, ty);
    (is_possible && (may_claim || tensor::only_forgets(b, from, ty))).then(|| tensor::cast_to(b, value, ty))
}
