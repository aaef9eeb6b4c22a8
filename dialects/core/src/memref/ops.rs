//! The declarations of the ops.

use tessir_engine::constraint::{ANY, ANY_MEMREF, MEMREF, element_of};
use tessir_engine::def::TypeConstraint;
use tessir_engine::def::prop::{Flag, I64Array, Symbol, SymbolName};
use tessir_engine::interfaces::{Cast, ConstantResults, Precondition, Speculation};
use tessir_engine::math::AffineMap;
use tessir_engine::text::ops::ValueNames;
use tessir_engine::{Attr, Context, Ident, Op, OpKind, Type, ops};

use super::canonicalize::{access, alloc, reshape, view as views};
use super::syntax::{self, GLOBAL_TYPE_AND_VALUE};
use super::{Alignment, DIALECT, Reassociation, dma, fold, layout, reassociation, verify, view};
use crate::arith::AtomicRMWKind;
use crate::mixed::DYNAMIC_INDEX_LIST;

const STRIDED: TypeConstraint = TypeConstraint::new("a memref with a strided layout", |cx, ty| {
    ty.as_memref(cx).is_some_and(|memref| memref.layout.is_none() || memref.strides_and_offset(cx).is_some())
});
const STATIC: TypeConstraint = TypeConstraint::new("a memref with a static shape", |cx, ty| {
    ty.as_memref(cx).is_some_and(|memref| crate::mixed::count_dynamic(memref.shape) == 0)
});
const WITH_DIMS: TypeConstraint = TypeConstraint::new("a memref that is unranked or has a dimension", |cx, ty| {
    ty.is_memref(cx) && ty.shape(cx).is_none_or(|shape| !shape.is_empty())
});
const FLAT: TypeConstraint = TypeConstraint::new("a memref of rank 1", |cx, ty| flat_element(cx, ty).is_some());
const BYTES: TypeConstraint =
    TypeConstraint::new("a memref of i8 of rank 1", |cx, ty| flat_element(cx, ty) == Some(Type::I8));
const SHAPE: TypeConstraint = TypeConstraint::new("a memref of signless integers or indices of rank 1", |cx, ty| {
    flat_element(cx, ty).is_some_and(|element| element.is_signless_integer() || element.is_index())
});
const ATOMIC: TypeConstraint = TypeConstraint::new("a ranked memref of signless integers or floats", |cx, ty| {
    ty.as_memref(cx).is_some_and(|memref| memref.element.is_signless_integer() || memref.element.is_float())
});

fn flat_element(cx: &Context, ty: Type) -> Option<Type> {
    ty.as_memref(cx).filter(|memref| memref.shape.len() == 1).map(|memref| memref.element)
}

/// The hook that names an op's first result.
fn named(name: &'static str) -> impl Fn(Op, &mut ValueNames<'_>) {
    move |op, names| names.name(op.result_at(names.ir(), 0), name)
}

fn name_metadata(op: ExtractStridedMetadataOp, names: &mut ValueNames<'_>) {
    let ir = names.ir();
    names.name(op.base_buffer(ir), "base_buffer");
    names.name(op.offset(ir), "offset");
    if let Some((size, stride)) = op.sizes(ir).get(0).zip(op.strides(ir).get(0)) {
        names.name(size, "sizes");
        names.name(stride, "strides");
    }
}

const CAST: Cast = Cast(|cx, from, to| matches!((from, to), (&[from], &[to]) if layout::can_cast(cx, from, to)));

const SPACE_CAST: Cast = Cast(|cx, from, to| {
    let parts = |ty: Type| (ty.shape(cx), ty.element(cx), ty.as_memref(cx).map(|memref| memref.layout));
    matches!((from, to), (&[from], &[to]) if parts(from) == parts(to))
});

const DIM_IN_RANGE: Speculation = Speculation(|ir, op| {
    let known = op.operand(ir, 1).constant_i64(ir).zip(op.operand(ir, 0).ty(ir).shape(ir));
    known.is_some_and(|(index, shape)| (0..shape.len() as i64).contains(&index))
});

/// A cast of an unranked memref reads its descriptor, which may be shorter than the result's.
const HAS_RANK: Precondition = Precondition(|ir, op, _| op.operand(ir, 0).ty(ir).as_memref(ir).is_some());

const KNOWN_METADATA: ConstantResults = ConstantResults(|ir, op, report| {
    for (result, known) in ExtractStridedMetadataOp::wrap(op).needless_results(ir) {
        report(result.position(ir), Attr::int(ir, Type::INDEX, known));
    }
});

ops! { DIALECT = "memref";
    shape Allocation(dynamic_sizes: [Type::INDEX], symbol_operands: [Type::INDEX]) {alignment?: Alignment}
        -> (memref: MEMREF)
        "`(` $dynamic_sizes `)` (`` `[` $symbol_operands^ `]`)? attr-dict `:` type($memref)",
        effects = [Allocate(memref)], canonicalize = [alloc::fold_sizes, alloc::erase_unread];

    /// Allocates a buffer on the heap.
    "alloc" AllocOp: Allocation, verify = verify::allocation, names = named("alloc");

    /// Allocates a buffer that lives until control leaves the closest allocation scope.
    "alloca" AllocaOp: Allocation, verify = verify::alloca, names = named("alloca");

    /// Changes the size of a buffer, keeping what fits of its contents.
    "realloc" ReallocOp(source: FLAT, dynamic_result_size?: Type::INDEX) {alignment?: Alignment} -> (result: FLAT)
        "$source (`(` $dynamic_result_size^ `)`)? attr-dict `:` type($source) `to` type($result)",
        verify = verify::realloc, effects = [Read(source), Free(source), Allocate(result)],
        canonicalize = [alloc::erase_unread];

    /// Frees a buffer.
    "dealloc" DeallocOp(memref: ANY_MEMREF) "$memref attr-dict `:` type($memref)",
        effects = [Free(memref)], fold = fold::fold_operand_casts;

    /// Runs its region, and then frees what that allocated on the stack.
    "alloca_scope" AllocaScopeOp -> (outputs: [ANY]) regions(body_region: OneBlock)
        : AllocationScope + SingleBlock + RecursiveEffects + NoRegionArgs,
        parse = syntax::parse_scope, print = syntax::print_scope, terminator = AllocaScopeReturnOp,
        canonicalize = [alloc::inline_scope, alloc::hoist_from_scope],
        implements = [crate::regions::ONCE];

    /// Gives the results of a `memref.alloca_scope`.
    "alloca_scope.return" AllocaScopeReturnOp(values: [ANY]) "attr-dict ($values^ `:` type($values))?"
        : Pure + Terminator + ReturnLike, parent = AllocaScopeOp, verify = verify::yielded;

    /// Defines or declares a buffer that lives as long as the program.
    "global" GlobalOp {
        sym_name: SymbolName, sym_visibility?: Ident, ty "type": Type, initial_value?: Attr, constant: Flag,
        alignment?: Alignment,
    }
        "($sym_visibility^)? (`constant` $constant^)? $sym_name `:` custom<GlobalTypeAndValue>($ty, $initial_value) \
         attr-dict"
        : Symbol, verify = verify::global;

    /// Gives the buffer of a `memref.global`.
    "get_global" GetGlobalOp {global "name": Symbol} -> (result: STATIC) "$global `:` type($result) attr-dict" : Pure,
        verify_symbols = verify::get_global;

    /// Reads an element.
    "load" LoadOp<M: MEMREF>(memref: M, indices: [Type::INDEX]) {nontemporal?: bool = false, alignment?: Alignment}
        -> (result: element_of(M)) "$memref `[` $indices `]` attr-dict `:` type($memref)",
        verify = verify::load, effects = [Read(memref)], fold = fold::fold_operand_casts;

    /// Writes an element.
    "store" StoreOp<M: MEMREF>(value: element_of(M), memref: M, indices: [Type::INDEX])
        {nontemporal?: bool = false, alignment?: Alignment}
        "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)",
        verify = verify::store, effects = [Write(memref)], fold = fold::store;

    /// Copies all elements to a buffer of the same shape.
    "copy" CopyOp(source: ANY_MEMREF, target: ANY_MEMREF)
        "$source `,` $target attr-dict `:` type($source) `to` type($target)",
        verify = verify::copy, effects = [Read(source), Write(target)], fold = fold::copy,
        canonicalize = [access::erase_idle_copy];

    /// Hints that an element will be needed soon.
    "prefetch" PrefetchOp(memref: MEMREF, indices: [Type::INDEX]) {isWrite: bool, localityHint: i32, isDataCache: bool},
        parse = syntax::parse_prefetch, print = syntax::print_prefetch, verify = verify::prefetch,
        effects = [Write(memref)], fold = fold::fold_operand_casts;

    /// Combines an element with a value atomically, and gives what the element was.
    "atomic_rmw" AtomicRMWOp<M: ATOMIC>(value: element_of(M), memref: M, indices: [Type::INDEX]) {kind: AtomicRMWKind}
        -> (result: element_of(M))
        "$kind $value `,` $memref `[` $indices `]` attr-dict `:` `(` type($value) `,` type($memref) `)` `->` \
         type($result)",
        verify = verify::atomic, effects = [Read(memref), Write(memref)], fold = fold::fold_operand_casts;

    /// Replaces an element atomically by what its region computes from it.
    "generic_atomic_rmw" GenericAtomicRMWOp<M: ATOMIC>(memref: M, indices: [Type::INDEX]) -> (result: element_of(M))
        regions(atomic_body: OneBlock) : SingleBlock,
        parse = syntax::parse_atomic, print = syntax::print_atomic, verify_regions = verify::generic_atomic,
        terminator = AtomicYieldOp, arguments = verify::atomic_arguments, effects = [Read(memref), Write(memref)];

    /// Gives the new element of a `memref.generic_atomic_rmw`.
    "atomic_yield" AtomicYieldOp(result: ANY) "$result attr-dict `:` type($result)" : Pure + Terminator + ReturnLike,
        parent = GenericAtomicRMWOp, verify = verify::yielded;

    /// Starts a transfer between two buffers. Its operands are the source, the target, the number of elements and
    /// the tag, each buffer with its indices, and then optionally a stride and the number of elements in each.
    "dma_start" DmaStartOp(inputs: [ANY]),
        parse = dma::parse, print = dma::print, verify = dma::verify, fold = fold::fold_operand_casts;

    /// Waits for the transfer with a tag to end.
    "dma_wait" DmaWaitOp(tag_memref: MEMREF, tag_indices: [Type::INDEX], num_elements: Type::INDEX)
        "$tag_memref `[` $tag_indices `]` `,` $num_elements attr-dict `:` type($tag_memref)",
        verify = dma::verify_wait, fold = fold::fold_operand_casts;

    /// The size of a dimension.
    "dim" DimOp(source: WITH_DIMS, index: Type::INDEX) -> (result: Type::INDEX)
        "attr-dict $source `,` $index `:` type($source)"
        : NoEffects, names = named("dim"), implements = [DIM_IN_RANGE], fold = fold::dim,
        canonicalize = [access::load_reshaped_dim];

    /// The number of dimensions.
    "rank" RankOp(memref: ANY_MEMREF) -> (result: Type::INDEX)
        "$memref attr-dict `:` type($memref)"
        : Pure, fold = fold::rank;

    /// The address that a buffer's offset counts from.
    "extract_aligned_pointer_as_index" ExtractAlignedPointerAsIndexOp(source: ANY_MEMREF)
        -> (aligned_pointer: Type::INDEX)
        "$source `:` type($source) `->` type($aligned_pointer) attr-dict"
        : Pure, names = named("intptr");

    /// The buffer that a memref views, and its offset, sizes and strides.
    "extract_strided_metadata" ExtractStridedMetadataOp(source: STRIDED)
        -> (base_buffer: STRIDED, offset: Type::INDEX, sizes: [Type::INDEX], strides: [Type::INDEX])
        "$source `:` type($source) `->` type(results) attr-dict" : Pure + SameVariadicSize,
        infer = view::infer_metadata, names = name_metadata, implements = [KNOWN_METADATA],
        fold = fold::metadata, canonicalize = [ExtractStridedMetadataOp::use_known_results];

    /// The same memref, which the program promises to be aligned to a number of bytes.
    "assume_alignment" AssumeAlignmentOp<M: MEMREF>(memref: M) {alignment: i32} -> (result: M)
        "$memref `,` $alignment attr-dict `:` type($memref)" : Pure,
        verify = verify::assume_alignment, names = named("assume_align"), fold = fold::assume_alignment,
        implements = [Precondition::UNPROVEN];

    /// The same memrefs, which the program promises not to overlap.
    "distinct_objects" DistinctObjectsOp(inputs: [MEMREF]) -> (outputs: [MEMREF])
        "$inputs attr-dict `:` type($inputs)" : Pure, infer = verify::infer_distinct,
        implements = [Precondition::UNPROVEN];

    shape Conversion(source: ANY_MEMREF) -> (dest: ANY_MEMREF)
        "$source attr-dict `:` type($source) `to` type($dest)"
        : Pure;

    /// The same memref, with a type that says more or less about it.
    "cast" CastOp: Conversion, implements = [CAST, HAS_RANK], names = named("cast"), fold = fold::cast;

    /// The same memref, as seen from another memory space.
    "memory_space_cast" MemorySpaceCastOp: Conversion, implements = [SPACE_CAST, HAS_RANK],
        names = named("memspacecast"), fold = fold::space_cast;

    /// Views the buffer under a memref with a new offset, sizes and strides.
    "reinterpret_cast" ReinterpretCastOp(
        source: ANY_MEMREF, offsets: [Type::INDEX], sizes: [Type::INDEX], strides: [Type::INDEX],
    ) {static_offsets: I64Array, static_sizes: I64Array, static_strides: I64Array} -> (result: STRIDED)
        "$source `to` `offset` `` `:` custom<DynamicIndexList>($offsets, $static_offsets)
         `` `,` `sizes` `` \
         `:` custom<DynamicIndexList>($sizes, $static_sizes)
         `` `,` `strides` `` `:` \
         custom<DynamicIndexList>($strides, $static_strides)
         attr-dict `:` type($source) `to` type($result)"
        : Pure, verify = view::verify_reinterpret, names = named("reinterpret_cast"), fold = fold::reinterpret,
        canonicalize = [views::reinterpret_own_metadata, views::fold_reinterpret_constants];

    /// Views a regular part of a memref, and may drop dimensions of size 1.
    "subview" SubViewOp(source: STRIDED, offsets: [Type::INDEX], sizes: [Type::INDEX], strides: [Type::INDEX])
        {static_offsets: I64Array, static_sizes: I64Array, static_strides: I64Array} -> (result: STRIDED)
        "$source `` custom<DynamicIndexList>($offsets, $static_offsets) custom<DynamicIndexList>($sizes, $static_sizes)
         custom<DynamicIndexList>($strides, $static_strides) attr-dict `:` type($source) `to` type($result)" : Pure,
        verify = view::verify_subview, names = named("subview"), fold = fold::subview,
        canonicalize = [views::fold_subview_constants, views::subview_before_cast, views::drop_whole_subview];

    /// Views bytes, from an offset, as elements of another type.
    "view" ViewOp(source: BYTES, byte_shift: Type::INDEX, sizes: [Type::INDEX]) -> (result: MEMREF)
        "$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)" : Pure,
        verify = view::verify_view, names = named("view"), fold = fold::view,
        canonicalize = [views::fold_view_sizes, views::view_before_cast];

    /// Views a memref with its dimensions in another order.
    "transpose" TransposeOp(source: STRIDED) {permutation: AffineMap} -> (result: STRIDED) : Pure,
        parse = syntax::parse_transpose, print = syntax::print_transpose, verify = view::verify_transpose,
        names = named("transpose"), fold = fold::transpose;

    /// Views a contiguous memref with the shape that another memref holds.
    "reshape" ReshapeOp(source: ANY_MEMREF, shape: SHAPE) -> (result: ANY_MEMREF)
        "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
        verify = view::verify_reshape, names = named("reshape"), effects = [Read(shape)];

    /// Views each dimension as a group of dimensions.
    "expand_shape" ExpandShapeOp(src: STRIDED, output_shape: [Type::INDEX])
        {reassociation: Reassociation, static_output_shape: I64Array} -> (result: STRIDED)
        "$src $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape)
         attr-dict `:` type($src) `into` type($result)" : Pure,
        verify = reassociation::verify_expand, names = named("expand_shape"), fold = fold::expand,
        canonicalize = [reshape::expand_expanded, reshape::expand_collapsed, reshape::expand_before_cast];

    /// Views each group of dimensions as one.
    "collapse_shape" CollapseShapeOp(src: STRIDED) {reassociation: Reassociation} -> (result: STRIDED)
        "$src $reassociation attr-dict `:` type($src) `into` type($result)" : Pure,
        verify = reassociation::verify_collapse, names = named("collapse_shape"), fold = fold::collapse,
        canonicalize = [reshape::collapse_collapsed, reshape::collapse_expanded, reshape::collapse_before_cast];
}
