//! The declarations of the ops.

use tessir_core_dialects::affine::ReadsSize;
use tessir_core_dialects::destination::DestinationStyle;
use tessir_core_dialects::memref::Reassociation;
use tessir_core_dialects::mixed::DYNAMIC_INDEX_LIST;
use tessir_core_dialects::scf::ParallelCombining;
use tessir_engine::constraint::{ANY, element_of};
use tessir_engine::def::TypeConstraint;
use tessir_engine::def::prop::{Flag, I64Array};
use tessir_engine::interfaces::{Cast, Precondition, Speculation};
use tessir_engine::text::ops::ValueNames;
use tessir_engine::{Body, Context, DYNAMIC, Op, Type, ops};

use super::canonicalize::{cast, concat, dim, elements, pad, reshape, slice as slices};
use super::shape::shapes_may_match;
use super::{ANY_TENSOR, DIALECT, RANKED_TENSOR, fold, shape_of, slice, verify};

const STATIC: TypeConstraint = TypeConstraint::new("a tensor with a static shape", |cx, ty| {
    ty.as_tensor(cx).is_some_and(|tensor| !tensor.shape.contains(&DYNAMIC))
});
const WITH_DIMS: TypeConstraint = TypeConstraint::new("a tensor that is unranked or has a dimension", |cx, ty| {
    ty.is_tensor(cx) && ty.shape(cx).is_none_or(|shape| !shape.is_empty())
});
const BITS: TypeConstraint = TypeConstraint::new("a tensor of integers or floats", |cx, ty| {
    ty.is_tensor(cx) && ty.element(cx).is_some_and(|element| element.is_integer() || element.is_float())
});
const INDICES: TypeConstraint =
    TypeConstraint::new("a ranked tensor of signless integers or indices", |cx, ty| index_rank(cx, ty).is_some());
const SHAPE: TypeConstraint =
    TypeConstraint::new("a tensor of signless integers or indices of rank 1", |cx, ty| index_rank(cx, ty) == Some(1));

fn index_rank(cx: &Context, ty: Type) -> Option<usize> {
    let tensor = ty.as_tensor(cx)?;
    (tensor.element.is_signless_integer() || tensor.element.is_index()).then_some(tensor.shape.len())
}

/// The hook that names an op's first result.
fn named(name: &'static str) -> impl Fn(Op, &mut ValueNames<'_>) {
    move |op, names| names.name(op.result_at(names.ir(), 0), name)
}

const CAST: Cast = Cast(|cx, from, to| matches!((from, to), (&[from], &[to]) if CastOp::is_valid(cx, from, to)));

const BITCAST: Cast = Cast(|cx, from, to| {
    let width = |ty: Type| ty.element_or_self(cx).width();
    matches!((from, to), (&[from], &[to]) if width(from) == width(to) && shapes_may_match(cx, from, to))
});

const DIM_IN_RANGE: Speculation = Speculation(|ir, op| {
    let known = op.operand(ir, 1).constant_i64(ir).zip(op.operand(ir, 0).ty(ir).shape(ir));
    known.is_some_and(|(index, shape)| (0..shape.len() as i64).contains(&index))
});

/// Whether the operands after the tensor at `position` are constants within its static shape.
fn indices_in_bounds(ir: &Body, op: Op, position: usize) -> bool {
    let mut indices = op.operands(ir).skip(position + 1).zip(shape_of(ir, op.operand(ir, position)));
    indices.all(|(index, &size)| index.constant_i64(ir).is_some_and(|index| (0..size).contains(&index)))
}

// These ops touch memory once they are bufferized, so an index out of bounds may crash.
const READS_IN_BOUNDS: Precondition = Precondition(|ir, op, _| indices_in_bounds(ir, op, ExtractOp::TENSOR));
const WRITES_IN_BOUNDS: Precondition = Precondition(|ir, op, _| indices_in_bounds(ir, op, InsertOp::DEST));
const SLICE_IN_BOUNDS: Precondition = Precondition(|ir, op, _| slice::is_in_bounds(ir, op));

const INTO_SECOND: DestinationStyle = DestinationStyle { inits: |_, _| 1..2 };
const COMBINES_INTO_DEST: ParallelCombining = ParallelCombining(|ir, op| op.operand(ir, ParallelInsertSliceOp::DEST));

ops! { DIALECT = "tensor";
    /// A tensor whose elements are undefined. It serves as a destination, or stands for a shape.
    "empty" EmptyOp(dynamic_sizes: [Type::INDEX]) -> (result: RANKED_TENSOR)
        "`(` $dynamic_sizes `)` attr-dict `:` type($result)" : Pure, verify = verify::sizes,
        canonicalize = [elements::make_sizes_static];

    /// A tensor whose elements are all one value.
    "splat" SplatOp<T: RANKED_TENSOR>(input: element_of(T), dynamic_sizes: [Type::INDEX]) -> (aggregate: T)
        "$input (`[` $dynamic_sizes^ `]`)? attr-dict `:` type($aggregate)" : Pure,
        verify = verify::splat, names = named("splat"), fold = fold::splat;

    /// A tensor of its operands, in row-major order.
    "from_elements" FromElementsOp<T: STATIC>(elements: [element_of(T)]) -> (result: T)
        "$elements attr-dict `:` type($result)" : Pure, verify = verify::from_elements, names = named("from_elements"),
        fold = fold::from_elements;

    /// A tensor whose region computes each element from its indices.
    "generate" GenerateOp(dynamic_extents: [Type::INDEX]) -> (result: RANKED_TENSOR) regions(body_region: OneBlock)
        "$dynamic_extents $body_region attr-dict `:` type($result)" : SingleBlock + RecursiveEffects,
        terminator = YieldOp, arguments = verify::index_arguments, verify = verify::sizes,
        verify_regions = verify::yielded_element, names = named("generated"),
        canonicalize = [elements::make_sizes_static];

    /// A tensor with more elements before and after each dimension, which its region computes from their indices.
    "pad" PadOp(source: RANKED_TENSOR, low: [Type::INDEX], high: [Type::INDEX])
        {static_low: I64Array, static_high: I64Array, nofold: Flag} -> (result: RANKED_TENSOR)
        regions(body_region: OneBlock)
        "$source (`nofold` $nofold^)? `low` `` custom<DynamicIndexList>($low, $static_low)
         `high` `` custom<DynamicIndexList>($high, $static_high)
         $body_region attr-dict `:` type($source) `to` type($result)" : Pure + SingleBlock,
        terminator = YieldOp, arguments = verify::index_arguments, verify = verify::pad,
        verify_regions = verify::yielded_element, names = named("padded"), fold = fold::pad,
        canonicalize = [
            pad::remove_zero_padding, pad::pad_before_cast, pad::take_cast_type, pad::join_orthogonal,
            pad::make_padding_static, pad::join_consecutive,
        ];

    /// Gives an element of a `tensor.generate` or a `tensor.pad`.
    "yield" YieldOp(value: ANY) "$value attr-dict `:` type($value)" : Pure + Terminator + ReturnLike,
        parent = [GenerateOp, PadOp];

    /// Its operands, one after another along a dimension.
    "concat" ConcatOp(inputs: [RANKED_TENSOR]) {dim: i64} -> (result: RANKED_TENSOR)
        "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)" : Pure,
        verify = verify::concat, names = named("concat"),
        canonicalize = [concat::remove_single, concat::sharpen_inputs, concat::sharpen_result];

    /// The size of a dimension.
    "dim" DimOp(source: WITH_DIMS, index: Type::INDEX) -> (result: Type::INDEX)
        "attr-dict $source `,` $index `:` type($source)" : NoEffects,
        names = named("dim"), implements = [DIM_IN_RANGE, ReadsSize], fold = fold::dim,
        canonicalize = [dim::of_cast, dim::of_destination, dim::of_reshape, dim::of_allocation, dim::of_buffer];

    /// The number of dimensions.
    "rank" RankOp(tensor: ANY_TENSOR) -> (result: Type::INDEX) "$tensor attr-dict `:` type($tensor)" : Pure,
        names = named("rank"), fold = fold::rank;

    /// One element.
    "extract" ExtractOp<T: RANKED_TENSOR>(tensor: T, indices: [Type::INDEX]) -> (result: element_of(T))
        "$tensor `[` $indices `]` attr-dict `:` type($tensor)" : Pure,
        verify = verify::extract, names = named("extracted"), implements = [READS_IN_BOUNDS], fold = fold::extract,
        canonicalize = [
            elements::extract_before_cast, elements::extract_generated, elements::extract_before_index_cast,
        ];

    /// A tensor with one element replaced.
    "insert" InsertOp<T: RANKED_TENSOR>(scalar: element_of(T), dest: T, indices: [Type::INDEX]) -> (result: T)
        "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)" : Pure,
        verify = verify::insert, names = named("inserted"), implements = [INTO_SECOND, WRITES_IN_BOUNDS],
        fold = fold::insert, canonicalize = [cast::absorb_casts];

    /// A regular part of a tensor, which may lack dimensions of size 1.
    "extract_slice" ExtractSliceOp(
        source: RANKED_TENSOR, offsets: [Type::INDEX], sizes: [Type::INDEX], strides: [Type::INDEX],
    ) {static_offsets: I64Array, static_sizes: I64Array, static_strides: I64Array} -> (result: RANKED_TENSOR)
        "$source `` custom<DynamicIndexList>($offsets, $static_offsets) custom<DynamicIndexList>($sizes, $static_sizes)
         custom<DynamicIndexList>($strides, $static_strides) attr-dict `:` type($source) `to` type($result)" : Pure,
        verify = slice::verify, names = named("extracted_slice"), implements = [SLICE_IN_BOUNDS],
        fold = fold::extract_slice, canonicalize = [slices::make_static, slices::extract_before_cast];

    /// A tensor with a regular part replaced by another tensor, which may lack dimensions of size 1.
    "insert_slice" InsertSliceOp<T: RANKED_TENSOR>(
        source: RANKED_TENSOR, dest: T, offsets: [Type::INDEX], sizes: [Type::INDEX], strides: [Type::INDEX],
    ) {static_offsets: I64Array, static_sizes: I64Array, static_strides: I64Array} -> (result: T)
        "$source `into` $dest `` custom<DynamicIndexList>($offsets, $static_offsets)
         custom<DynamicIndexList>($sizes, $static_sizes) custom<DynamicIndexList>($strides, $static_strides)
         attr-dict `:` type($source) `into` type($dest)" : Pure,
        verify = slice::verify, names = named("inserted_slice"), implements = [INTO_SECOND, SLICE_IN_BOUNDS],
        fold = fold::insert_slice, canonicalize = [slices::make_static, slices::insert_before_casts];

    /// Writes one iteration's part of a shared output of `scf.forall`.
    "parallel_insert_slice" ParallelInsertSliceOp(
        source: RANKED_TENSOR, dest: RANKED_TENSOR, offsets: [Type::INDEX], sizes: [Type::INDEX],
        strides: [Type::INDEX],
    ) {static_offsets: I64Array, static_sizes: I64Array, static_strides: I64Array}
        "$source `into` $dest `` custom<DynamicIndexList>($offsets, $static_offsets)
         custom<DynamicIndexList>($sizes, $static_sizes) custom<DynamicIndexList>($strides, $static_strides)
         attr-dict `:` type($source) `into` type($dest)",
        parent = tessir_core_dialects::scf::InParallelOp, verify = slice::verify, implements = [COMBINES_INTO_DEST],
        canonicalize = [slices::make_static, slices::insert_before_casts];

    /// The parts of a tensor at the coordinates that the last dimension of `indices` holds.
    "gather" GatherOp(source: RANKED_TENSOR, indices: INDICES) {gather_dims: I64Array, unique: Flag}
        -> (result: RANKED_TENSOR)
        "$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)? attr-dict `:`
         functional-type(operands, results)" : Pure,
        verify = verify::gather, names = named("gather"), implements = [Precondition::UNPROVEN],
        fold = fold::reshaped_splat;

    /// A tensor with the parts replaced whose coordinates the last dimension of `indices` holds.
    "scatter" ScatterOp(source: RANKED_TENSOR, dest: RANKED_TENSOR, indices: INDICES)
        {scatter_dims: I64Array, unique: Flag} -> (result: RANKED_TENSOR)
        "$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` (`unique` $unique^)? attr-dict `:`
         functional-type(operands, results)" : Pure,
        verify = verify::scatter, names = named("scatter"), implements = [Precondition::UNPROVEN];

    /// The same tensor, with a type that says more or less about its shape.
    "cast" CastOp(source: ANY_TENSOR) -> (dest: ANY_TENSOR) "$source attr-dict `:` type($source) `to` type($dest)"
        : Pure, implements = [CAST], names = named("cast"),
        canonicalize = [cast::join_casts, cast::sharpen_slice, cast::sharpen_empty];

    /// The same bits, as elements of another type.
    "bitcast" BitcastOp(source: BITS) -> (dest: BITS) "$source attr-dict `:` type($source) `to` type($dest)"
        : Pure, implements = [BITCAST], canonicalize = [cast::join_bitcasts];

    /// The same elements in row-major order, with the shape that another tensor holds.
    "reshape" ReshapeOp(source: ANY_TENSOR, shape: SHAPE) -> (result: ANY_TENSOR)
        "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)" : Pure,
        verify = verify::reshape, names = named("reshape"), fold = fold::reshape;

    /// The same elements, with a group of dimensions for each dimension.
    "expand_shape" ExpandShapeOp(src: RANKED_TENSOR, output_shape: [Type::INDEX])
        {reassociation: Reassociation, static_output_shape: I64Array} -> (result: RANKED_TENSOR)
        "$src $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape)
         attr-dict `:` type($src) `into` type($result)" : Pure, verify = verify::expand, names = named("expanded"),
        fold = fold::expand,
        canonicalize = [
            reshape::expand_expanded, reshape::expand_collapsed, reshape::expand_before_cast, reshape::reshape_maker,
        ];

    /// The same elements, with one dimension for each group of dimensions.
    "collapse_shape" CollapseShapeOp(src: RANKED_TENSOR) {reassociation: Reassociation} -> (result: RANKED_TENSOR)
        "$src $reassociation attr-dict `:` type($src) `into` type($result)" : Pure,
        verify = verify::collapse, names = named("collapsed"), fold = fold::collapse,
        canonicalize = [
            reshape::collapse_collapsed, reshape::collapse_expanded, reshape::reshape_maker,
            reshape::collapse_before_cast,
        ];
}
