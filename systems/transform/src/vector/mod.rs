//! The extension `transform-vector`: ops that name the patterns of the `vector` dialect.

use tessir_core_dialects::{affine, arith, memref, scf, ub};
use tessir_engine::enumeration;
use tessir_tensor_dialects::tensor;
use tessir_transform_dialects::transform::ConversionPart;
use tessir_vector_dialects::vector;
use tessir_vector_systems::lower::transfer_loops::LoopOptions;
use tessir_vector_systems::lower::*;
use tessir_vector_systems::simplify::unit_dims::{self, Which};
use tessir_vector_systems::simplify::{bounds, contractions, narrow, sink};

use crate::conversion::ConversionSource;
use crate::prelude::*;

/// A registry of this module's extension.
pub fn extensions() -> Registry {
    let generated = [
        &affine::DIALECT,
        &arith::DIALECT,
        &memref::DIALECT,
        &scf::DIALECT,
        &tensor::DIALECT,
        &ub::DIALECT,
        &vector::DIALECT,
    ];
    let mut registry = Registry::new();
    registry.add_extension(extension("transform-vector", &[OPS], &generated));
    registry
}

enumeration! {
    /// How a contraction is computed.
    pub enum ContractionLowering as Type::I32 {
        Dot = 0 "dot", Intrinsic = 1 "llvmintr", OuterProduct = 2 "outerproduct", ParallelArith = 3 "parallelarith",
    }
}

enumeration! {
    /// How a transpose is computed.
    pub enum TransposeLowering as Type::I32 {
        Elementwise = 0 "eltwise", Intrinsic = 1 "llvmintr", Shuffle = 2 "shuffle_1d", Blocks = 3 "shuffle_16x16",
    }
}

enumeration! {
    /// Which dimensions of a reduction become the lanes.
    pub enum ReductionLowering as Type::I32 { InnerParallel = 0 "innerparallel", InnerReduction = 1 "innerreduction" }
}

enumeration! {
    /// What becomes of a transfer that may leave its base.
    pub enum TransferSplit as Type::I32 {
        None = 0 "none", Transfer = 1 "vector-transfer", Copy = 2 "linalg-copy", InBounds = 3 "force-in-bounds",
    }
}

ops! { DIALECT = "transform";
    shape Plain "attr-dict";

    /// The conversions of the `vector` dialect to the `llvm` dialect. The attributes only allow, and none is used.
    "apply_conversion_patterns.vector.vector_to_llvm" ToLlvmOp {
        reassociate_fp_reductions: bool = false, force_32bit_vector_indices: bool = true,
        use_vector_alignment: bool = false,
    } "attr-dict", implements = [ConversionPart::Patterns, TO_LLVM];

    /// Drops leading dimensions of size 1.
    "apply_patterns.vector.cast_away_vector_leading_one_dim" LeadingUnitDimsOp: Plain,
        implements = [patterns!(drop_leading_unit_dims)];
    /// Makes transfers access views without the dimensions of size 1.
    "apply_patterns.vector.rank_reducing_subview_patterns" RankReducingSubviewsOp: Plain,
        implements = [patterns!(|patterns| unit_dims::add_subviews(patterns, Which::All))];
    /// Drops the dimensions of size 1 from arithmetic.
    "apply_patterns.vector.drop_unit_dims_with_shape_cast" UnitDimsOp: Plain,
        implements = [patterns!(|patterns| unit_dims::add_arithmetic(patterns, Which::All))];
    /// Drops the last dimensions of size 1 from transfers.
    "apply_patterns.vector.drop_inner_most_unit_dims_from_xfer_ops" TrailingUnitDimsOp: Plain,
        implements = [patterns!(|patterns| unit_dims::add_subviews(patterns, Which::Trailing))];
    /// Takes broadcasts and transposes out of transfers.
    "apply_patterns.vector.transfer_permutation_patterns" TransferMapsOp: Plain,
        implements = [patterns!(transfer_maps::add_broadcasting_first)];
    /// Unrolls `vector.bitcast` to rows.
    "apply_patterns.vector.lower_bitcast" LowerBitCastOp: Plain,
        implements = [patterns!(|patterns| unroll_to_rows(patterns, &[vector::BitCastOp::DEF]))];
    /// Lowers `vector.broadcast`.
    "apply_patterns.vector.lower_broadcast" LowerBroadcastOp: Plain, implements = [patterns!(broadcast::add)];
    /// Lowers `vector.contract`.
    "apply_patterns.vector.lower_contraction" LowerContractionOp
        {lowering_strategy: ContractionLowering = ContractionLowering::OuterProduct}
        "(`lowering_strategy` `=` $lowering_strategy^)? attr-dict", implements = [patterns!(with lower_contractions)];
    /// Lowers the ops that make masks to those for rows.
    "apply_patterns.vector.lower_create_mask" LowerCreateMaskOp: Plain, implements = [patterns!(masks::add)];
    /// The same.
    "apply_patterns.vector.lower_masks" LowerMasksOp: Plain, implements = [patterns!(masks::add)];
    /// Gives transfers and gathers the mask of the `vector.mask` around them.
    "apply_patterns.vector.lower_masked_transfers" LowerMaskedOp: Plain, implements = [patterns!(masked::add)];
    /// Turns the masks of rows, and the bounds of transfers, into comparisons.
    "apply_patterns.vector.materialize_masks" MaterializeMasksOp: Plain, implements = [patterns!(bounds::add_masks)];
    /// Lowers `vector.multi_reduction`.
    "apply_patterns.vector.lower_multi_reduction" LowerMultiReductionOp
        {lowering_strategy: ReductionLowering = ReductionLowering::InnerParallel}
        "(`lowering_strategy` `=` $lowering_strategy^)? attr-dict", implements = [patterns!(with lower_reductions)];
    /// Lowers `vector.outerproduct`.
    "apply_patterns.vector.lower_outerproduct" LowerOuterProductOp: Plain, implements = [patterns!(products::add)];
    /// Unrolls `vector.gather` to rows.
    "apply_patterns.vector.lower_gather" LowerGatherOp: Plain, implements = [patterns!(lanes::add_gathers)];
    /// Unrolls `vector.from_elements` to rows.
    "apply_patterns.vector.unroll_from_elements" UnrollFromElementsOp: Plain,
        implements = [patterns!(lanes::add_from_elements)];
    /// Unrolls `vector.to_elements` to rows.
    "apply_patterns.vector.unroll_to_elements" UnrollToElementsOp: Plain,
        implements = [patterns!(lanes::add_to_elements)];
    /// Lowers `vector.scan`.
    "apply_patterns.vector.lower_scan" LowerScanOp: Plain, implements = [patterns!(scan::add)];
    /// Lowers `vector.shape_cast`.
    "apply_patterns.vector.lower_shape_cast" LowerShapeCastOp: Plain, implements = [patterns!(shape_cast::add)];
    /// Turns transfers of at most that rank into loads and stores.
    "apply_patterns.vector.lower_transfer" LowerTransferOp {max_transfer_rank: i64 = 1}
        "(`max_transfer_rank` `=` $max_transfer_rank^)? attr-dict", implements = [patterns!(with lower_transfers)];
    /// Lowers `vector.transpose`. LLVM finds the instructions of AVX2 for the shuffles.
    "apply_patterns.vector.lower_transpose" LowerTransposeOp
        {lowering_strategy: TransposeLowering = TransposeLowering::Elementwise, avx2_lowering_strategy: bool = false}
        "oilist(`lowering_strategy` `=` $lowering_strategy | `avx2_lowering_strategy` `=` $avx2_lowering_strategy) \
         attr-dict",
        implements = [patterns!(with lower_transposes)];
    /// Unrolls `vector.interleave` and `vector.deinterleave` to rows.
    "apply_patterns.vector.lower_interleave" LowerInterleaveOp: Plain, implements = [patterns!(lower_interleaves)];
    /// Turns `vector.interleave` of rows into a shuffle.
    "apply_patterns.vector.interleave_to_shuffle" InterleaveToShuffleOp: Plain,
        implements = [patterns!(lanes::add_interleave_to_shuffle)];
    /// Converts and transposes integers of 2 or 4 bits by way of bytes.
    "apply_patterns.vector.rewrite_narrow_types" NarrowTypesOp: Plain, implements = [patterns!(narrow::add)];
    /// Gives a transfer that may leave its base a fast path for when it does not.
    "apply_patterns.vector.split_transfer_full_partial" SplitTransferOp
        {split_transfer_strategy: TransferSplit = TransferSplit::Copy}
        "(`split_transfer_strategy` `=` $split_transfer_strategy^)? attr-dict",
        implements = [patterns!(with split_transfers)];
    /// Takes transfers above that rank apart, by loops or by unrolling.
    "apply_patterns.vector.transfer_to_scf" TransferToScfOp {max_transfer_rank: i64 = 1, full_unroll: bool = false}
        "oilist(`max_transfer_rank` `=` $max_transfer_rank | `full_unroll` `=` $full_unroll) attr-dict",
        implements = [patterns!(with transfers_to_loops)];
    /// Lets contractions widen their operands themselves.
    "apply_patterns.vector.fold_arith_extension" FoldExtensionsOp: Plain,
        implements = [patterns!(contractions::add_extensions)];
    /// Turns products of broadcasts into `vector.outerproduct`.
    "apply_patterns.vector.elementwise_to_vector" OuterProductsOp: Plain,
        implements = [patterns!(contractions::add_outer_products)];
    /// Turns sums of products into `vector.contract`.
    "apply_patterns.vector.reduction_to_contract" ContractionsOp: Plain, implements = [patterns!(find_contractions)];
    /// Moves broadcasts and transposes after arithmetic, and extractions before it.
    "apply_patterns.vector.sink_ops" SinkOp: Plain, implements = [patterns!(sink::add)];
    /// Loads only the part of a vector that is extracted, and stores only what is broadcast.
    "apply_patterns.vector.sink_mem_ops" SinkAccessesOp: Plain, implements = [patterns!(sink::add_accesses)];
}

const TO_LLVM: ConversionSource = ConversionSource(|_, _, conversions| {
    conversions.to_llvm.push(&vector::DIALECT);
    Ok(())
});

fn rank(written: i64) -> usize {
    usize::try_from(written).unwrap_or(0)
}

fn drop_leading_unit_dims(patterns: &mut Patterns) {
    unit_dims::add_arithmetic(patterns, Which::Leading);
    unit_dims::add_transfers(patterns, Which::Leading);
}

fn unroll_to_rows(patterns: &mut Patterns, defs: &[&'static tessir_engine::OpDef]) {
    for def in defs {
        patterns.add_for(def, 1, rows::unroll);
    }
}

fn lower_interleaves(patterns: &mut Patterns) {
    unroll_to_rows(patterns, &[vector::InterleaveOp::DEF, vector::DeinterleaveOp::DEF]);
}

fn find_contractions(patterns: &mut Patterns) {
    contractions::add(patterns);
    sink::add(patterns);
}

fn lower_contractions(op: LowerContractionOp, script: &Body, patterns: &mut Patterns) {
    let strategy = match op.lowering_strategy(script) {
        ContractionLowering::Dot => contract::Strategy::Dot,
        ContractionLowering::Intrinsic => contract::Strategy::Intrinsic,
        ContractionLowering::OuterProduct => contract::Strategy::OuterProduct,
        ContractionLowering::ParallelArith => contract::Strategy::ParallelArith,
    };
    contract::add(patterns, strategy);
}

fn lower_reductions(op: LowerMultiReductionOp, script: &Body, patterns: &mut Patterns) {
    let strategy = match op.lowering_strategy(script) {
        ReductionLowering::InnerParallel => multi_reduction::Strategy::InnerParallel,
        ReductionLowering::InnerReduction => multi_reduction::Strategy::InnerReduction,
    };
    multi_reduction::add(patterns, strategy);
}

fn lower_transposes(op: LowerTransposeOp, script: &Body, patterns: &mut Patterns) {
    let strategy = match op.lowering_strategy(script) {
        _ if op.avx2_lowering_strategy(script) => transpose::Strategy::Shuffle,
        TransposeLowering::Elementwise => transpose::Strategy::Elementwise,
        TransposeLowering::Intrinsic => transpose::Strategy::Intrinsic,
        TransposeLowering::Shuffle | TransposeLowering::Blocks => transpose::Strategy::Shuffle,
    };
    match op.lowering_strategy(script) {
        TransposeLowering::Blocks => transpose::add_blocks(patterns),
        TransposeLowering::Elementwise if strategy != transpose::Strategy::Shuffle => transpose::add_moves(patterns),
        _ => {}
    }
    transpose::add(patterns, strategy);
}

fn lower_transfers(op: LowerTransferOp, script: &Body, patterns: &mut Patterns) {
    transfer_rows::add_up_to_rank(patterns, rank(op.max_transfer_rank(script)));
}

fn split_transfers(op: SplitTransferOp, script: &Body, patterns: &mut Patterns) {
    match op.split_transfer_strategy(script) {
        TransferSplit::None => {}
        TransferSplit::Transfer | TransferSplit::Copy => bounds::add_split(patterns),
        TransferSplit::InBounds => bounds::add_assumption(patterns),
    }
}

fn transfers_to_loops(op: TransferToScfOp, script: &Body, patterns: &mut Patterns) {
    let target_rank = rank(op.max_transfer_rank(script));
    let options = LoopOptions { full_unroll: op.full_unroll(script), target_rank, ..LoopOptions::default() };
    transfer_loops::add(patterns, options);
    print::add(patterns);
}
