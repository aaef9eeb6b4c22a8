//! The declarations of the ops.

use tessir_core_dialects::arith::FastMathFlags;
use tessir_core_dialects::memref::Alignment;
use tessir_core_dialects::mixed::{self, DYNAMIC_INDEX_LIST};
use tessir_engine::constraint::{ANY, MEMREF, VECTOR, element_of};
use tessir_engine::def::TypeConstraint;
use tessir_engine::def::prop::I64Array;
use tessir_engine::math::AffineMap;
use tessir_engine::text::ops::ValueNames;
use tessir_engine::{Context, Ident, Op, Type, ops};

use super::shapes::{is_scalable, rank_of};
use super::simplify::{
    accesses, casts, elements, extract, insert, masks, reductions, shuffle, slices, transfers, transpose,
};
use super::verify::{self, memory, reduce, shape};
use super::{Booleans, CombiningKind, DIALECT, IndexingMaps, Integers, IteratorTypes, PrintPunctuation};
use super::{contract, mask, syntax, transfer};

fn has_dims(cx: &Context, ty: Type) -> bool {
    ty.as_vector(cx).is_some_and(|vector| !vector.shape.is_empty())
}

fn holds(cx: &Context, ty: Type, accept: fn(Type) -> bool) -> bool {
    ty.as_vector(cx).is_some_and(|vector| accept(vector.element))
}

fn is_mask(cx: &Context, ty: Type) -> bool {
    holds(cx, ty, |element| element == Type::I1)
}

fn is_row(cx: &Context, ty: Type) -> bool {
    ty.as_vector(cx).is_some() && rank_of(cx, ty) == 1
}

const PRINTABLE: TypeConstraint =
    TypeConstraint::new("a number or a vector", |cx, ty| ty.is_number() || ty.as_vector(cx).is_some());
const WITH_DIMS: TypeConstraint = TypeConstraint::new("a vector of rank 1 or more", has_dims);
const FIXED: TypeConstraint =
    TypeConstraint::new("a vector of fixed size", |cx, ty| ty.as_vector(cx).is_some() && !is_scalable(cx, ty));
const FLOATS: TypeConstraint = TypeConstraint::new("a vector of floats", |cx, ty| holds(cx, ty, Type::is_float));
const ROW: TypeConstraint = TypeConstraint::new("a vector of rank 1", is_row);
const SCALABLE_ROW: TypeConstraint =
    TypeConstraint::new("a scalable vector of rank 1", |cx, ty| is_row(cx, ty) && is_scalable(cx, ty));
const INDEX_ROW: TypeConstraint =
    TypeConstraint::new("a vector of index of rank 1", |cx, ty| is_row(cx, ty) && holds(cx, ty, Type::is_index));
const OFFSETS: TypeConstraint = TypeConstraint::new("a vector of integers or indices of rank 1 or more", |cx, ty| {
    has_dims(cx, ty) && holds(cx, ty, Type::is_int_or_index)
});
const ANY_MASK: TypeConstraint = TypeConstraint::new("a vector of i1", is_mask);
const MASK: TypeConstraint =
    TypeConstraint::new("a vector of i1 of rank 1 or more", |cx, ty| has_dims(cx, ty) && is_mask(cx, ty));
const FIXED_MASK: TypeConstraint = TypeConstraint::new("a vector of i1 of fixed size and rank 1 or more", |cx, ty| {
    has_dims(cx, ty) && is_mask(cx, ty) && !is_scalable(cx, ty)
});
const TENSOR: TypeConstraint = TypeConstraint::new("a ranked tensor", |cx, ty| ty.as_tensor(cx).is_some());
const BASE: TypeConstraint =
    TypeConstraint::new("a ranked memref or tensor", |cx, ty| ty.as_memref(cx).is_some() || ty.as_tensor(cx).is_some());
const STATIC_MEMREF: TypeConstraint = TypeConstraint::new("a memref with a static shape", |cx, ty| {
    ty.as_memref(cx).is_some_and(|memref| mixed::count_dynamic(memref.shape) == 0)
});

fn name_vscale(op: VectorScaleOp, names: &mut ValueNames<'_>) {
    names.name(op.result(names.ir()), "vscale");
}

/// The hook that names an op's two results.
fn named(both: [&'static str; 2]) -> impl Fn(Op, &mut ValueNames<'_>) {
    move |op, names| op.results(names.ir()).zip(both).for_each(|(result, name)| names.name(result, name))
}

ops! { DIALECT = "vector";
    /// Prints a number, a vector, a string or punctuation to the standard output.
    "print" PrintOp(source?: PRINTABLE)
        {punctuation: PrintPunctuation = PrintPunctuation::NewLine, stringLiteral?: Ident}
        "($source^ `:` type($source))? oilist(`str` $stringLiteral | `punctuation` $punctuation) attr-dict",
        verify = verify::print, effects = [Write];

    /// The number by which the size of each scalable dimension is multiplied.
    "vscale" VectorScaleOp -> (result: Type::INDEX) "attr-dict" : Pure, names = name_vscale;

    /// The vector 0, 1, 2 and so on.
    "step" StepOp -> (result: INDEX_ROW) "attr-dict `:` type($result)" : Pure, canonicalize = [masks::compare_steps];

    /// Reads a vector of the elements that start at the indices.
    "load" LoadOp(base: MEMREF, indices: [Type::INDEX]) {nontemporal?: bool = false, alignment?: Alignment}
        -> (result: VECTOR)
        "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)",
        verify = memory::load, effects = [Read(base)], fold = accesses::fold;

    /// Writes a vector to the elements that start at the indices.
    "store" StoreOp(value_to_store: VECTOR, base: MEMREF, indices: [Type::INDEX])
        {nontemporal?: bool = false, alignment?: Alignment}
        "$value_to_store `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($value_to_store)",
        verify = memory::store, effects = [Write(base)], fold = accesses::fold;

    /// As `vector.load`, but a lane whose mask is off reads nothing and takes the element of `pass_thru`.
    "maskedload" MaskedLoadOp<V: WITH_DIMS>(base: MEMREF, indices: [Type::INDEX], mask: MASK, pass_thru: V)
        {alignment?: Alignment} -> (result: V)
        "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:` type($base) `,` type($mask) `,` \
         type($pass_thru) `into` type($result)",
        verify = memory::masked, effects = [Read(base)], fold = accesses::fold,
        canonicalize = [accesses::drop_empty_access, accesses::drop_full_access_mask];

    /// As `vector.store`, but a lane whose mask is off writes nothing.
    "maskedstore" MaskedStoreOp(base: MEMREF, indices: [Type::INDEX], mask: MASK, value_to_store: WITH_DIMS)
        {alignment?: Alignment}
        "$base `[` $indices `]` `,` $mask `,` $value_to_store attr-dict `:` type($base) `,` type($mask) `,` \
         type($value_to_store)",
        verify = memory::masked, effects = [Write(base)], fold = accesses::fold,
        canonicalize = [accesses::drop_empty_access, accesses::drop_full_access_mask];

    /// Reads consecutive elements into the lanes whose mask is on. The others take the elements of `pass_thru`.
    "expandload" ExpandLoadOp<V: WITH_DIMS>(base: MEMREF, indices: [Type::INDEX], mask: FIXED_MASK, pass_thru: V)
        {alignment?: Alignment} -> (result: V)
        "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:` type($base) `,` type($mask) `,` \
         type($pass_thru) `into` type($result)",
        verify = memory::masked, effects = [Read(base)],
        canonicalize = [accesses::drop_empty_access, accesses::drop_full_access_mask];

    /// Writes the lanes whose mask is on to consecutive elements.
    "compressstore" CompressStoreOp(base: MEMREF, indices: [Type::INDEX], mask: FIXED_MASK, value_to_store: WITH_DIMS)
        {alignment?: Alignment}
        "$base `[` $indices `]` `,` $mask `,` $value_to_store attr-dict `:` type($base) `,` type($mask) `,` \
         type($value_to_store)",
        verify = memory::masked, effects = [Write(base)],
        canonicalize = [accesses::drop_empty_access, accesses::drop_full_access_mask];

    /// Reads each lane whose mask is on from its own distance, in `indices`, after the element at `offsets`.
    "gather" GatherOp<V: WITH_DIMS>(base: BASE, offsets: [Type::INDEX], indices: OFFSETS, mask: MASK, pass_thru: V)
        {alignment?: Alignment} -> (result: V)
        "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:` type($base) `,` \
         type($indices) `,` type($mask) `,` type($pass_thru) `into` type($result)",
        verify = memory::gather, implements = [transfer::READS_FIRST],
        canonicalize = [accesses::drop_empty_access, accesses::gather_to_load];

    /// Writes each lane whose mask is on to its own distance, in `indices`, after the element at `offsets`.
    "scatter" ScatterOp(base: BASE, offsets: [Type::INDEX], indices: OFFSETS, mask: MASK, value_to_store: WITH_DIMS)
        {alignment?: Alignment} -> (result?: TENSOR)
        "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $value_to_store attr-dict `:` type($base) `,` \
         type($indices) `,` type($mask) `,` type($value_to_store) (`->` type($result)^)?",
        verify = memory::scatter, implements = [transfer::WRITES_FIRST, transfer::INTO_FIRST],
        canonicalize = [accesses::drop_empty_access, accesses::scatter_to_store];

    /// Reads a slice of a memref or tensor. Lanes that are outside it, or whose mask is off, get the padding.
    "transfer_read" TransferReadOp(base: BASE, indices: [Type::INDEX], padding: ANY, mask?: MASK)
        {permutation_map: AffineMap, in_bounds: Booleans} -> (vector: VECTOR)
        : ContextFreeSyntax, parse = syntax::parse_read, print = syntax::print_read, verify = transfer::verify_read,
        implements = [transfer::READS_FIRST, transfer::ON_TENSOR, transfer::STAYS_INSIDE], fold = transfers::fold_read,
        canonicalize = [transfers::forward_rearranged];

    /// Writes a slice of a memref or tensor, but for the lanes that are outside it or whose mask is off.
    "transfer_write" TransferWriteOp(value_to_store: VECTOR, base: BASE, indices: [Type::INDEX], mask?: MASK)
        {permutation_map: AffineMap, in_bounds: Booleans} -> (result?: TENSOR)
        : ContextFreeSyntax, parse = syntax::parse_write, print = syntax::print_write, verify = transfer::verify_write,
        implements = [transfer::WRITES_SECOND, transfer::INTO_SECOND, transfer::ON_TENSOR, transfer::STAYS_INSIDE],
        fold = transfers::fold_write, canonicalize = [transfers::skip_overwritten];

    /// Views a memref as one whose elements are vectors that take in its last dimensions.
    "type_cast" TypeCastOp(memref: STATIC_MEMREF) -> (result: MEMREF)
        "$memref attr-dict `:` type($memref) `to` type($result)" : Pure, verify = memory::type_cast;

    /// The element, or the vector of lower rank, at a position.
    "extract" ExtractOp(source: VECTOR, dynamic_position: [Type::INDEX]) {static_position: I64Array} -> (result: ANY)
        "$source `` custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict `:` type($result) `from` \
         type($source)"
        : Pure, verify = shape::extract, fold = extract::fold,
        canonicalize = [
            extract::narrow_broadcast, extract::narrow_mask, extract::extract_to_shape_cast, extract::narrow_elements,
        ];

    /// A copy of a vector with another element, or vector of lower rank, at a position.
    "insert" InsertOp<V: VECTOR>(value_to_store: ANY, dest: V, dynamic_position: [Type::INDEX])
        {static_position: I64Array} -> (result: V)
        "$value_to_store `,` $dest custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict `:` \
         type($value_to_store) `into` type($dest)"
        : Pure, verify = shape::insert, fold = insert::fold,
        canonicalize = [
            insert::fill_to_broadcast, insert::keep_splat, insert::fold_earlier_inserts, insert::chain_to_elements,
        ];

    /// A box of a vector's elements. The lists may leave out the last dimensions, which are taken whole.
    "extract_strided_slice" ExtractStridedSliceOp(source: WITH_DIMS)
        {offsets: Integers, sizes: Integers, strides: Integers} -> (result: WITH_DIMS)
        "$source attr-dict `:` type($source) `to` type($result)" : Pure, verify = shape::extract_slice,
        fold = slices::fold_extract,
        canonicalize = [slices::slice_mask, slices::slice_broadcast, slices::slice_to_extract];

    /// A copy of a vector with a box of its elements replaced.
    "insert_strided_slice" InsertStridedSliceOp<V: WITH_DIMS>(value_to_store: WITH_DIMS, dest: V)
        {offsets: Integers, strides: Integers} -> (result: V)
        "$value_to_store `,` $dest attr-dict `:` type($value_to_store) `into` type($dest)"
        : Pure, verify = shape::insert_slice, fold = slices::fold_insert,
        canonicalize = [slices::drop_needless_insert, slices::insert_constant_slice];

    /// The part of a scalable vector that starts at `pos`.
    "scalable.extract" ScalableExtractOp(source: SCALABLE_ROW) {pos: i64} -> (result: ROW)
        "$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)"
        : Pure, verify = shape::scalable_extract;

    /// A copy of a scalable vector with the part that starts at `pos` replaced.
    "scalable.insert" ScalableInsertOp<V: SCALABLE_ROW>(value_to_store: ROW, dest: V) {pos: i64} -> (result: V)
        "$value_to_store `,` $dest `[` $pos `]` attr-dict `:` type($value_to_store) `into` type($dest)"
        : Pure, verify = shape::scalable_insert;

    /// The elements of a vector, in row-major order.
    "to_elements" ToElementsOp(source: VECTOR) -> (elements: [ANY]) "$source attr-dict `:` type($source)"
        : Pure, infer = shape::infer_elements, fold = elements::fold_to,
        canonicalize = [elements::elements_of_broadcast];

    /// The vector of these elements, in row-major order.
    "from_elements" FromElementsOp<V: FIXED>(elements: [element_of(V)]) -> (dest: V)
        "$elements attr-dict `:` type($dest)" : Pure, verify = shape::from_elements, fold = elements::fold_from,
        canonicalize = [elements::equal_to_broadcast, elements::run_to_shape_cast];

    /// Repeats a number or a vector along new leading dimensions, and along those of size 1.
    "broadcast" BroadcastOp(source: ANY) -> (vector: VECTOR) "$source attr-dict `:` type($source) `to` type($vector)"
        : Pure, verify = shape::broadcast, fold = casts::fold_broadcast, canonicalize = [casts::join_broadcasts];

    /// Picks, for each entry of the mask, that index of the first dimension of `v1` followed by `v2`.
    "shuffle" ShuffleOp(v1: FIXED, v2: FIXED) {mask: I64Array} -> (vector: WITH_DIMS)
        "$v1 `,` $v2 $mask attr-dict `:` type($v1) `,` type($v2)" : Pure, infer = shape::infer_shuffle,
        fold = shuffle::fold, canonicalize = [shuffle::to_broadcast, shuffle::to_interleave];

    /// Takes elements from two vectors in turn, along the last dimension.
    "interleave" InterleaveOp<V: VECTOR>(lhs: V, rhs: V) -> (result: WITH_DIMS)
        "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)" : Pure, verify = shape::interleave;

    /// The elements at even and at odd indices of the last dimension.
    "deinterleave" DeinterleaveOp<V: WITH_DIMS>(source: WITH_DIMS) -> (res1: V, res2: V)
        "$source attr-dict `:` type($source) `->` type($res1)"
        : Pure, verify = shape::deinterleave, names = named(["res1", "res2"]);

    /// The same elements, in the same row-major order, in another shape.
    "shape_cast" ShapeCastOp(source: VECTOR) -> (result: VECTOR)
        "$source attr-dict `:` type($source) `to` type($result)" : Pure, verify = shape::shape_cast,
        fold = casts::fold_shape_cast,
        canonicalize = [casts::trim_mask, casts::reshape_broadcast];

    /// The bits of each row, read as elements of another type.
    "bitcast" BitCastOp(source: VECTOR) -> (result: VECTOR)
        "$source attr-dict `:` type($source) `to` type($result)" : Pure, verify = shape::bitcast,
        fold = casts::fold_bitcast;

    /// Reorders dimensions: dimension `i` of the result is dimension `permutation[i]` of the operand.
    "transpose" TransposeOp(vector: VECTOR) {permutation: I64Array} -> (result: VECTOR)
        "$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)" : Pure, verify = shape::transpose,
        fold = transpose::fold,
        canonicalize = [
            transpose::permute_bounds, transpose::join_shape_cast, transpose::join_transposes,
            transpose::permute_elements, transpose::permute_broadcast,
        ];

    /// The mask that is on where each index is below its size in the list.
    "constant_mask" ConstantMaskOp {mask_dim_sizes: I64Array} -> (result: ANY_MASK)
        "$mask_dim_sizes attr-dict `:` type($result)" : Pure, verify = mask::verify_constant,
        fold = masks::fold_constant;

    /// The mask that is on where each index is below its bound, which may be any signed number.
    "create_mask" CreateMaskOp(bounds: [Type::INDEX]) -> (result: ANY_MASK)
        "$bounds attr-dict `:` type($result)" : Pure, verify = mask::verify_create,
        canonicalize = [masks::create_to_constant];

    /// Runs the one op in its region only on the lanes whose mask is on.
    "mask" MaskOp(mask: MASK, passthru?: ANY) -> (outputs: [ANY]) regions(mask_region: OneBlock)
        : RecursiveEffects + NoRegionArgs + SingleBlock + Predicating,
        parse = syntax::parse_mask, print = syntax::print_mask, terminator = YieldOp, verify_regions = mask::verify,
        fold = masks::fold_empty, canonicalize = [masks::drop_full_mask, masks::empty_mask_to_select];

    /// Gives the results of the op that holds it.
    "yield" YieldOp(values: [ANY]) "attr-dict ($values^ `:` type($values))?" : Pure + Terminator + ReturnLike;

    /// `lhs * rhs + acc`, rounded once.
    "fma" FMAOp<V: FLOATS>(lhs: V, rhs: V, acc: V) -> (result: V) "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)"
        : Pure + Elementwise;

    /// Combines the elements of a vector of rank 0 or 1, and `acc`, into one.
    "reduction" ReductionOp<T: ANY>(vector: VECTOR, acc?: T)
        {kind: CombiningKind, fastmath: FastMathFlags = FastMathFlags::NONE} -> (dest: T)
        "$kind `,` $vector (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($vector) `into` type($dest)"
        : Pure, verify = reduce::reduction, canonicalize = [reductions::skip_single_element];

    /// Combines the elements along some dimensions, and `acc`.
    "multi_reduction" MultiDimReductionOp<T: ANY>(source: WITH_DIMS, acc: T)
        {kind: CombiningKind, reduction_dims: I64Array} -> (dest: T)
        "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($dest)"
        : Pure, verify = reduce::multi_reduction,
        canonicalize = [reductions::skip_unit_dims];

    /// The running combinations along a dimension, and the last of them. An exclusive scan starts at `initial_value`.
    "scan" ScanOp<V: WITH_DIMS, A: VECTOR>(source: V, initial_value: A)
        {kind: CombiningKind, reduction_dim: i64, inclusive: bool} -> (dest: V, accumulated_value: A)
        "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)"
        : Pure, verify = reduce::scan, names = named(["dest", "accumulated_value"]);

    /// The products of each element of `lhs` with each of `rhs`, or with a number, combined with `acc`.
    "outerproduct" OuterProductOp<V: WITH_DIMS>(lhs: ROW, rhs: ANY, acc?: V) {kind: CombiningKind = CombiningKind::Add}
        -> (result: V)
        : Pure + ContextFreeSyntax, parse = syntax::parse_outer_product, print = syntax::print_outer_product,
        verify = reduce::outer_product;

    /// Combines into `acc` the products of `lhs` and `rhs` over a space of loops, which the maps index all three by.
    "contract" ContractionOp<T: ANY>(lhs: WITH_DIMS, rhs: WITH_DIMS, acc: T)
        {indexing_maps: IndexingMaps, iterator_types: IteratorTypes, kind: CombiningKind = CombiningKind::Add}
        -> (result: T)
        : Pure + ContextFreeSyntax, parse = syntax::parse_contract, print = syntax::print_contract,
        verify = contract::verify, canonicalize = [reductions::absorb_addition];
}
