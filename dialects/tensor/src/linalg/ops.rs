//! The ops of `linalg` other than the named ones.

use smallvec::{SmallVec, smallvec};
use tessir_core_dialects::destination::DestinationStyle;
use tessir_core_dialects::mixed::DYNAMIC_INDEX_LIST;
use tessir_engine::arena::TypeList;
use tessir_engine::constraint::ANY;
use tessir_engine::def::TypeConstraint;
use tessir_engine::def::prop::I64Array;
use tessir_engine::interfaces::{ArgumentNames, EffectKind, MemoryEffects};
use tessir_engine::math::AffineMap;
use tessir_engine::text::ops::ValueNames;
use tessir_engine::*;

use super::canonicalize::{casts, moves, relayout as tiles};
use super::structured::{DESTINATION, EFFECTS, ON_TENSORS, SIZES_AGREE, element_type, memoized};
use super::{
    DIALECT, IteratorType, IteratorTypes, LinalgOp, MapAttrs, Structured, WinogradFmr, fold, identity_map,
    payload_syntax, relayout, shape_of, syntax, verify, verify_whole,
};
use crate::tensor::RANKED_TENSOR;

pub(super) const SHAPED: TypeConstraint =
    TypeConstraint::new("a tensor, a memref or a vector", |cx, ty| ty.element(cx).is_some());
const RANKED: TypeConstraint =
    TypeConstraint::new("a ranked tensor or memref", |cx, ty| ty.as_tensor(cx).is_some() || ty.as_memref(cx).is_some());
const RANK_4: TypeConstraint = TypeConstraint::new("a tensor of rank 4", has_rank::<4>);
const RANK_6: TypeConstraint = TypeConstraint::new("a tensor of rank 6", has_rank::<6>);

fn has_rank<const RANK: usize>(cx: &Context, ty: Type) -> bool {
    ty.as_tensor(cx).is_some_and(|tensor| tensor.shape.len() == RANK)
}

/// The property `[affine_map<...>, ...]`. It is read as the attributes of the maps.
pub enum MapArray {}

property!(MapArray => &'a [Attr], "an array of affine maps",
    |cx, attr| attr.as_array(cx).filter(|maps| maps.iter().all(|map| map.as_affine_map(cx).is_some())), Attr::array);

/// The property `[#linalg.iterator_type<parallel>, ...]`.
pub enum IteratorArray {}

property!(IteratorArray => IteratorTypes, "an array of iterator types",
    |cx, attr| attr.as_array(cx)?.iter().map(|&kind| IteratorType::get(cx, kind)).collect(),
    |cx, kinds| Attr::array(cx, &kinds.iter().map(|&kind| IteratorType::make(cx, kind)).collect::<MapAttrs>()));

ops! { DIALECT = "linalg";
    /// Any nest of loops. [`GenericOp::with_body`] builds it whole.
    "generic" GenericOp(inputs: [ANY], outputs: [SHAPED])
        {indexing_maps: MapArray, iterator_types: IteratorArray, doc?: Ident, library_call?: Ident}
        -> (result_tensors: [RANKED_TENSOR])
        regions(body_region: OneBlock) : SingleBlock + RecursiveEffects + RecursivelySpeculatable,
        terminator = YieldOp, arguments = elements, verify_regions = verify::structured,
        parse = syntax::parse_generic, print = syntax::print_generic, fold = fold::memref_casts,
        implements = [GENERIC, DESTINATION, EFFECTS, ON_TENSORS, SIZES_AGREE, IN_AND_OUT],
        canonicalize = [casts::erase_empty, casts::share_static_sizes, casts::absorb_casts, moves::forward_operands];

    /// Applies its body to the elements at each position of operands of one shape.
    "map" MapOp(inputs: [RANKED], init: RANKED) -> (mapped: [RANKED_TENSOR])
        regions(body_region: OneBlock) : SingleBlock + RecursiveEffects + RecursivelySpeculatable,
        terminator = YieldOp, arguments = elements, verify_regions = verify::structured,
        parse = payload_syntax::parse_map, print = payload_syntax::print_map, verify = verify::map,
        names = name_mapped, implements = [MAP, DESTINATION, EFFECTS, ON_TENSORS, SIZES_AGREE, IN_AND_INIT],
        canonicalize = [casts::erase_empty, casts::share_static_sizes, casts::absorb_casts];

    /// Combines the elements along some dimensions of its inputs into its inits.
    "reduce" ReduceOp(inputs: [RANKED], inits: [RANKED]) {dimensions: I64Array} -> (reduced: [RANKED_TENSOR])
        regions(body_region: OneBlock) : SingleBlock + RecursiveEffects + RecursivelySpeculatable + SameVariadicSize,
        terminator = YieldOp, arguments = elements, verify_regions = verify::structured,
        parse = payload_syntax::parse_reduce, print = payload_syntax::print_reduce, verify = verify::reduce,
        names = name_reduced, implements = [REDUCE, DESTINATION, EFFECTS, ON_TENSORS, SIZES_AGREE, IN_AND_INIT],
        canonicalize = [casts::erase_empty, casts::share_static_sizes, casts::absorb_casts];

    /// Dimension `i` of the result is dimension `permutation[i]` of the input. [`TransposeOp::with_body`] builds it.
    "transpose" TransposeOp(input: RANKED, init: RANKED) {permutation: I64Array} -> (transposed: [RANKED_TENSOR])
        regions(body_region: OneBlock) : SingleBlock + RecursiveEffects + RecursivelySpeculatable,
        terminator = YieldOp, arguments = elements, verify_regions = verify::structured,
        parse = payload_syntax::parse_transpose, print = payload_syntax::print_transpose, verify = verify::transpose,
        names = name_transposed, implements = [TRANSPOSE, DESTINATION, EFFECTS, ON_TENSORS, SIZES_AGREE],
        fold = fold::transpose,
        canonicalize = [
            casts::erase_empty, casts::share_static_sizes, casts::absorb_casts, moves::fill_directly,
            moves::join_transposes, moves::transpose_before_broadcast,
        ];

    /// Repeats its input along the `dimensions` that the init has besides. [`BroadcastOp::with_body`] builds it.
    "broadcast" BroadcastOp(input: RANKED, init: RANKED) {dimensions: I64Array} -> (broadcasted: [RANKED_TENSOR])
        regions(body_region: OneBlock) : SingleBlock + RecursiveEffects + RecursivelySpeculatable,
        terminator = YieldOp, arguments = elements, verify_regions = verify::structured,
        parse = payload_syntax::parse_broadcast, print = payload_syntax::print_broadcast, verify = verify::broadcast,
        names = name_broadcasted, implements = [BROADCAST, DESTINATION, EFFECTS, ON_TENSORS, SIZES_AGREE],
        canonicalize = [
            casts::erase_empty, casts::share_static_sizes, casts::absorb_casts, moves::forward_operands,
            moves::join_broadcasts,
        ];

    /// Ends the body of a structured op with the new element of each init.
    "yield" YieldOp(values: [ANY]) : Terminator + ReturnLike + Pure + ContextFreeSyntax,
        parse = syntax::parse_yield, print = syntax::print_yield, verify = verify::yield_op;

    /// The counter of a loop of the structured op around it.
    "index" IndexOp {dim: i64} -> (result: Type::INDEX) "$dim attr-dict `:` type($result)" : Pure,
        verify = verify::index, fold = fold::index;

    /// `exp(x - max(x)) / sum(exp(x - max(x)))` along one dimension.
    "softmax" SoftmaxOp(input: SHAPED, output: SHAPED) {dimension: i64} -> (result_tensors: [RANKED_TENSOR])
        "attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)` \
         `outs` `(` $output `:` type($output) `)` (`->` type($result_tensors)^)?",
        verify = verify_whole::softmax, fold = fold::softmax_casts, implements = [SECOND_IS_INIT, SOFTMAX_EFFECTS],
        canonicalize = [casts::absorb_softmax_casts];

    /// Takes a filter, FxHxWxC, into Winograd's domain, HxWxCxF.
    "winograd_filter_transform" WinogradFilterTransformOp(filter: RANK_4, output: RANK_4) {fmr: WinogradFmr}
        -> (result: RANK_4)
        "attr-dict `fmr` `(` $fmr `)` `ins` `(` $filter `:` type($filter) `)` \
         `outs` `(` $output `:` type($output) `)` `->` type($result)",
        verify = verify_whole::winograd_filter, implements = [SECOND_IS_INIT];

    /// Takes each tile of an input, NxHxWxC, into Winograd's domain, HxWxTHxTWxNxC.
    "winograd_input_transform" WinogradInputTransformOp(input: RANK_4, output: RANK_6) {fmr: WinogradFmr}
        -> (result: RANK_6)
        "attr-dict `fmr` `(` $fmr `)` `ins` `(` $input `:` type($input) `)` \
         `outs` `(` $output `:` type($output) `)` `->` type($result)",
        verify = verify_whole::winograd_input, implements = [SECOND_IS_INIT];

    /// Takes each tile out of Winograd's domain, HxWxTHxTWxNxF, and adds it to an output, NxHxWxF.
    "winograd_output_transform" WinogradOutputTransformOp(value: RANK_6, output: RANK_4) {fmr: WinogradFmr}
        -> (result: RANK_4)
        "attr-dict `fmr` `(` $fmr `)` `ins` `(` $value `:` type($value) `)` \
         `outs` `(` $output `:` type($output) `)` `->` type($result)",
        verify = verify_whole::winograd_output, implements = [SECOND_IS_INIT];

    /// Cuts some dimensions into tiles, which become the innermost dimensions. [`Relayout`](super::Relayout) views it.
    "pack" PackOp<T: RANKED_TENSOR>(source: RANKED_TENSOR, dest: T, padding_value?: ANY, inner_tiles: [Type::INDEX])
        {outer_dims_perm?: I64Array = &[][..], inner_dims_pos: I64Array, static_inner_tiles: I64Array} -> (result: T)
        "$source (`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)? \
         (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos \
         `inner_tiles` `=` custom<DYNAMIC_INDEX_LIST>($inner_tiles, $static_inner_tiles) \
         `into` $dest attr-dict `:` type($source) `->` type($dest)" : NoEffects,
        verify = relayout::verify, names = name_pack, implements = [SECOND_IS_INIT, relayout::SPECULATION],
        fold = fold::relayout,
        canonicalize = [
            tiles::absorb_casts, tiles::fill_packed, tiles::cancel_inverse, tiles::drop_padding,
            tiles::share_static_sizes,
        ];

    /// The reverse of `linalg.pack`, which drops any padding.
    "unpack" UnPackOp<T: RANKED_TENSOR>(source: RANKED_TENSOR, dest: T, inner_tiles: [Type::INDEX])
        {outer_dims_perm?: I64Array = &[][..], inner_dims_pos: I64Array, static_inner_tiles: I64Array} -> (result: T)
        "$source (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos \
         `inner_tiles` `=` custom<DYNAMIC_INDEX_LIST>($inner_tiles, $static_inner_tiles) \
         `into` $dest attr-dict `:` type($source) `->` type($dest)" : NoEffects,
        verify = relayout::verify, names = name_unpack, implements = [SECOND_IS_INIT, relayout::SPECULATION],
        fold = fold::relayout,
        canonicalize = [
            tiles::absorb_casts, tiles::cancel_inverse, tiles::skip_overwritten, tiles::unpack_slice,
            tiles::share_static_sizes,
        ];
}

const SECOND_IS_INIT: DestinationStyle = DestinationStyle { inits: |_, _| 1..2 };

const SOFTMAX_EFFECTS: MemoryEffects = MemoryEffects(|ir, op, report| {
    for (position, kind) in [(0, EffectKind::Read), (1, EffectKind::Read), (1, EffectKind::Write)] {
        let operand = op.operand(ir, position);
        if operand.ty(ir).is_memref(ir) {
            report(Effect { kind, value: Some(operand) });
        }
    }
});

const IN_AND_OUT: ArgumentNames =
    ArgumentNames(|ir, op, position| if position < LinalgOp::wrap(op).num_inputs(ir) { "in" } else { "out" });
const IN_AND_INIT: ArgumentNames =
    ArgumentNames(|ir, op, position| if position < LinalgOp::wrap(op).num_inputs(ir) { "in" } else { "init" });

macro_rules! result_names {
    ($($function:ident = $name:literal),*) => {$(
        fn $function(op: Op, names: &mut ValueNames<'_>) {
            names.name_from_parts(op.result_at(names.ir(), 0), [$name]);
        }
    )*};
}

result_names!(name_mapped = "mapped", name_reduced = "reduced", name_transposed = "transposed");
result_names!(name_broadcasted = "broadcasted", name_pack = "pack", name_unpack = "unpack");

fn elements(op: Op, ir: &Body, _: usize) -> TypeList {
    op.operands(ir).types().map(|ty| element_type(ir, ty)).collect()
}

fn rank(ir: &Body, op: Op, operand: usize) -> usize {
    op.operands(ir).get(operand).map_or(0, |operand| shape_of(ir, operand).len())
}

fn parallel_like_init(ir: &Body, op: Op) -> IteratorTypes {
    smallvec![IteratorType::Parallel; rank(ir, op, op.operands(ir).len() - 1)]
}

/// The map from `rank` loops to all of them but those in the one property of `op`.
fn map_without_dimensions(ir: &Body, op: Op, rank: usize) -> Attr {
    let dimensions = op.prop(ir, 0);
    memoized(ir, &[dimensions, Some(Attr::int(ir, Type::I64, rank as i64))], || {
        let is_left_out = marked(rank, dimensions.and_then(|dims| dims.as_i64_array(ir)).unwrap_or_default());
        let kept = (0..rank as u32).filter(|&dim| !is_left_out[dim as usize]);
        Attr::affine_map(ir, &AffineMap::projection(rank as u32, kept))
    })
}

/// For each of `rank` dimensions, whether it is in `dims`.
pub(super) fn marked(rank: usize, dims: &[i64]) -> SmallVec<[bool; 16]> {
    let mut marks = smallvec![false; rank];
    for &dim in dims.iter().filter(|&&dim| (0..rank as i64).contains(&dim)) {
        marks[dim as usize] = true;
    }
    marks
}

const GENERIC: Structured = Structured {
    num_inputs: |ir, op| op.operand_range(ir, GenericOp::INPUTS).len(),
    maps: |ir, op| {
        MapAttrs::from_slice(
            op.prop(ir, GenericOp::INDEXING_MAPS).and_then(|maps| maps.as_array(ir)).unwrap_or_default(),
        )
    },
    iterator_types: |ir, op| GenericOp::wrap(op).iterator_types(ir),
};

const MAP: Structured = Structured {
    num_inputs: |ir, op| op.operands(ir).len().saturating_sub(1),
    maps: |ir, op| smallvec![identity_map(ir, rank(ir, op, 0)); op.operands(ir).len()],
    iterator_types: parallel_like_init,
};

const REDUCE: Structured = Structured {
    num_inputs: |ir, op| op.operands(ir).len() / 2,
    maps: |ir, op| {
        let rank = rank(ir, op, 0);
        let maps = [identity_map(ir, rank), map_without_dimensions(ir, op, rank)];
        maps.into_iter().flat_map(|map| std::iter::repeat_n(map, op.operands(ir).len() / 2)).collect()
    },
    iterator_types: |ir, op| {
        let kind = |&reduced: &bool| if reduced { IteratorType::Reduction } else { IteratorType::Parallel };
        marked(rank(ir, op, 0), ReduceOp::wrap(op).dimensions(ir)).iter().map(kind).collect()
    },
};

const TRANSPOSE: Structured = Structured {
    num_inputs: |_, _| 1,
    maps: |ir, op| {
        let permutation = TransposeOp::wrap(op).permutation(ir);
        let input = memoized(ir, &[op.prop(ir, TransposeOp::PERMUTATION)], || {
            let loops = relayout::inverse(permutation).into_iter().map(|position| position as u32);
            Attr::affine_map(ir, &AffineMap::projection(permutation.len() as u32, loops))
        });
        smallvec![input, identity_map(ir, permutation.len())]
    },
    iterator_types: parallel_like_init,
};

const BROADCAST: Structured = Structured {
    num_inputs: |_, _| 1,
    maps: |ir, op| {
        let rank = rank(ir, op, 1);
        smallvec![map_without_dimensions(ir, op, rank), identity_map(ir, rank)]
    },
    iterator_types: parallel_like_init,
};

/// The types of the results of an op with these inits.
fn result_types(ir: &Body, inits: &[Value]) -> TypeList {
    inits.iter().map(|init| init.ty(ir)).filter(|ty| ty.is_tensor(ir)).collect()
}

impl GenericOp {
    /// Builds the op with an empty region, and a result for each output that is a tensor.
    pub fn with_maps(
        b: &mut Builder<'_>,
        inputs: &[Value],
        outputs: &[Value],
        maps: &[AffineMap],
        iterator_types: &[IteratorType],
    ) -> Self {
        let maps: MapAttrs = maps.iter().map(|map| Attr::affine_map(b, map)).collect();
        Self::build(b, &result_types(b, outputs), inputs, outputs, &maps, iterator_types.into())
    }

    /// As [`Self::with_maps`], with a body that yields what `body` builds from an element of each operand.
    pub fn with_body<V: AsRef<[Value]>>(
        b: &mut Builder<'_>,
        inputs: &[Value],
        outputs: &[Value],
        maps: &[AffineMap],
        iterator_types: &[IteratorType],
        body: impl FnOnce(&mut Builder<'_>, &[Value]) -> V,
    ) -> Self {
        let op = Self::with_maps(b, inputs, outputs, maps, iterator_types);
        op.build_body_region(b, |b, elements| {
            let yielded = body(b, elements);
            YieldOp::build(b, yielded.as_ref());
        });
        op
    }
}

impl TransposeOp {
    /// Builds the op whole.
    pub fn with_body(b: &mut Builder<'_>, input: Value, init: Value, permutation: &[i64]) -> Self {
        let op = Self::build(b, &result_types(b, &[init]), input, init, permutation);
        op.build_body_region(b, |b, elements| YieldOp::build(b, &elements[..1]));
        op
    }
}

impl BroadcastOp {
    /// Builds the op whole.
    pub fn with_body(b: &mut Builder<'_>, input: Value, init: Value, dimensions: &[i64]) -> Self {
        let op = Self::build(b, &result_types(b, &[init]), input, init, dimensions);
        op.build_body_region(b, |b, elements| YieldOp::build(b, &elements[..1]));
        op
    }
}
