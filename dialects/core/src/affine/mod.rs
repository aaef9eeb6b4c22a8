//! The `affine` dialect: loops, conditions and memory accesses whose indices are affine functions of loop counters
//! (dimensions) and of values that do not change inside the loops (symbols).

mod access;
mod bounds;
mod compose;
mod expand;
mod fold;
mod index_ops;
mod inline;
mod loops;
mod min_max;
mod speculation;
mod syntax;
mod validity;
mod verify;

pub use access::Access;
pub use compose::{ValueMap, composed_folded_apply, composed_folded_max, composed_folded_min};
pub use expand::{expand_expr, expand_map};
pub use loops::{Groups, Reductions, Steps, grouped};
use tessir_engine::constraint::{ANY, MEMREF};
use tessir_engine::def::TypeConstraint;
use tessir_engine::def::prop::{I64Array, Index};
use tessir_engine::interfaces::{Loop, NeedsAffineScope};
use tessir_engine::math::{AffineMap, IntegerSet};
use tessir_engine::*;
pub use validity::is_valid_symbol;

use crate::promises::{Bufferizes, HasValueBounds, promise};
use crate::{arith, memref};

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("affine")
    .ops(&[OPS])
    .promises(&[
        promise::<HasValueBounds>(&DIALECT, "affine-value-bounds"),
        promise::<Bufferizes>(&DIALECT, "affine-bufferization"),
    ])
    .depends_on(&[&arith::DIALECT, &crate::ub::DIALECT])
    .implements(&[
        Implementation::of(&NeedsAffineScope),
        Implementation::of(&inline::RULES),
        Implementation::of(&arith::MATERIALIZE),
    ]);

/// For an op that gives a size of its first operand. That is a symbol if the operand is defined directly in the scope.
pub struct ReadsSize;

interface!(ReadsSize);

/// A flag that the generic form shows as `unit` if it is set, and as `false` if not.
pub enum ShownFlag {}

property!(ShownFlag => bool, "unit, true or false", |_, attr| attr.as_bool().or((attr == Attr::UNIT).then_some(true)),
    |_, is_set| if is_set { Attr::UNIT } else { Attr::bool(false) });

const VECTOR_WITH_RANK: TypeConstraint = TypeConstraint::new("a vector with at least one dimension", |cx, ty| {
    ty.as_vector(cx).is_some_and(|ty| !ty.shape.is_empty())
});

const COUNTED_LOOP: Loop = Loop {
    is_entered: |ir, op| ForOp::wrap(op).trip_count(ir).is_some_and(|count| count > 0),
    bounds: |ir, op| 0..op.operand_range(ir, ForOp::INITS).start,
    ..Loop::SEQUENTIAL
};

const FOR_FLOW: RegionFlow = RegionFlow::new(|ir, op, from, _, report| {
    let first_init = op.operand_range(ir, ForOp::INITS).start;
    let trip_count = ForOp::wrap(op).trip_count(ir);
    crate::regions::loop_edges(ir, op, from, first_init, trip_count, report);
});

const IF_FLOW: RegionFlow =
    RegionFlow::new(|ir, op, from, _, report| crate::regions::choice_edges(ir, op, from, None, report));

ops! { DIALECT = "affine";
    shape Extremum(inputs: [Type::INDEX]) {map: AffineMap} -> (result: Type::INDEX) : Pure + ContextFreeSyntax,
        parse = syntax::parse_extremum, print = syntax::print_apply, verify = verify::extremum, fold = min_max::fold,
        implements = [speculation::MAP],
        canonicalize = [
            min_max::apply_single_result, min_max::remove_duplicates, min_max::merge_producers, fold::simplify_map,
            min_max::sort_results,
        ];

    /// The one result of a map.
    "apply" ApplyOp(inputs: [Type::INDEX]) {map: AffineMap} -> (result: Type::INDEX) : Pure + ContextFreeSyntax,
        parse = syntax::parse_apply, print = syntax::print_apply, verify = verify::apply, fold = fold::apply,
        implements = [speculation::MAP], canonicalize = [fold::simplify_map];
    /// The least result of a map.
    "min" MinOp: Extremum;
    /// The greatest result of a map.
    "max" MaxOp: Extremum;

    /// Counts from the greatest result of one map to before the least of another. It may carry values along.
    "for" ForOp(lowerBoundOperands: [Type::INDEX], upperBoundOperands: [Type::INDEX], inits: [ANY])
        {lowerBoundMap: AffineMap, upperBoundMap: AffineMap, step: Index} -> (finals: [ANY])
        regions(body_region: OneBlock) : SingleBlock + RecursiveEffects + RecursivelySpeculatable + AllocationScope,
        terminator = YieldOp, parse = syntax::parse_for, print = syntax::print_for, verify = verify::for_loop,
        arguments = loops::for_arguments, fold = loops::fold_for,
        implements = [COUNTED_LOOP, speculation::HAS_UNIT_STEP, speculation::FOR, FOR_FLOW];

    /// A nest of loops whose iterations may run in any order, with reductions. The groups say how many results of a
    /// map bound each counter.
    "parallel" ParallelOp(inputs: [Type::INDEX]) {
        reductions: Reductions, lowerBoundsMap: AffineMap, lowerBoundsGroups: Groups, upperBoundsMap: AffineMap,
        upperBoundsGroups: Groups, steps: Steps,
    } -> (reduced: [ANY]) regions(body_region: OneBlock)
        : SingleBlock + RecursiveEffects + RecursivelySpeculatable + AllocationScope,
        terminator = YieldOp, parse = syntax::parse_parallel, print = syntax::print_parallel, verify = verify::parallel,
        fold = loops::fold_parallel, implements = [Loop::PARALLEL, speculation::PARALLEL];

    /// Runs its first region if its operands are a point of a set, and else its second.
    "if" IfOp(inputs: [ANY]) {condition: IntegerSet} -> (chosen: [ANY])
        regions(then_region: OneBlock, else_region: AtMostOneBlock)
        : SingleBlock + NoRegionArgs + RecursiveEffects + RecursivelySpeculatable,
        terminator = YieldOp, parse = syntax::parse_if, print = syntax::print_if, verify = verify::conditional,
        fold = loops::fold_if, canonicalize = [crate::regions::remove_empty_else, loops::inline_taken_branch],
        implements = [speculation::IF, IF_FLOW];

    /// Ends a region, and hands values to the op around it.
    "yield" YieldOp(values: [ANY]) "attr-dict ($values^ `:` type($values))?" : Terminator + ReturnLike + Pure,
        parent = [ForOp, IfOp, ParallelOp], verify = verify::yielded_values;

    /// Reads an element.
    "load" LoadOp(memref: MEMREF, indices: [Type::INDEX]) {map: AffineMap} -> (result: ANY) : ContextFreeSyntax,
        parse = access::parse, print = access::print, verify = access::verify, effects = [Read(memref)],
        fold = fold::load, canonicalize = [fold::simplify_map];
    /// Writes an element.
    "store" StoreOp(value: ANY, memref: MEMREF, indices: [Type::INDEX]) {map: AffineMap} : ContextFreeSyntax,
        parse = access::parse, print = access::print, verify = access::verify, effects = [Write(memref)],
        fold = memref::fold::store, canonicalize = [fold::simplify_map];
    /// Reads a vector that starts at an element.
    "vector_load" VectorLoadOp(memref: MEMREF, indices: [Type::INDEX]) {map: AffineMap} -> (result: VECTOR_WITH_RANK),
        parse = access::parse, print = access::print, verify = access::verify, effects = [Read(memref)],
        canonicalize = [fold::simplify_map];
    /// Writes a vector that starts at an element.
    "vector_store" VectorStoreOp(value: VECTOR_WITH_RANK, memref: MEMREF, indices: [Type::INDEX]) {map: AffineMap},
        parse = access::parse, print = access::print, verify = access::verify, effects = [Write(memref)],
        canonicalize = [fold::simplify_map];

    /// Hints that an element is about to be used. The locality goes from 0, used once, to 3, worth keeping.
    "prefetch" PrefetchOp(memref: MEMREF, indices: [Type::INDEX])
        {map: AffineMap, isWrite: bool, localityHint: i32, isDataCache: bool},
        parse = access::parse_prefetch, print = access::print_prefetch, verify = access::verify_prefetch,
        fold = memref::fold::fold_operand_casts, canonicalize = [fold::simplify_map];

    /// Starts a copy between memrefs. The operands are the source, the destination and the tag, each with the inputs
    /// of its map; the number of elements; and optionally a stride and the number of elements for each.
    "dma_start" DmaStartOp(values: [ANY]), parse = access::parse_dma, print = access::print_dma,
        verify = access::verify_dma, fold = memref::fold::fold_operand_casts;
    /// Waits for a copy. The operands are the tag, the inputs of its map, and the number of elements.
    "dma_wait" DmaWaitOp(values: [ANY]), parse = access::parse_dma, print = access::print_dma,
        verify = access::verify_dma, fold = memref::fold::fold_operand_casts;

    /// Splits an index into its digits in a mixed radix. The basis may leave out the size of the first digit.
    "delinearize_index" DelinearizeIndexOp(linear_index: Type::INDEX, dynamic_basis: [Type::INDEX])
        {static_basis: I64Array} -> (multi_index: [Type::INDEX]) : Pure,
        parse = syntax::parse_delinearize, print = syntax::print_delinearize, verify = verify::delinearize,
        fold = index_ops::fold_delinearize, implements = [speculation::BASIS],
        canonicalize = [index_ops::cancel_common_tail, index_ops::drop_unit_digits, index_ops::split_last_digit];
    /// Joins digits in a mixed radix into an index. With `disjoint`, each digit is less than its size and not negative.
    "linearize_index" LinearizeIndexOp(multi_index: [Type::INDEX], dynamic_basis: [Type::INDEX])
        {static_basis: I64Array, disjoint: ShownFlag = false} -> (linear_index: Type::INDEX) : Pure,
        parse = syntax::parse_linearize, print = syntax::print_linearize, verify = verify::linearize,
        fold = index_ops::fold_linearize, implements = [bytecode::PlainProperty::Flag(LinearizeIndexOp::DISJOINT)],
        canonicalize = [index_ops::cancel_split_digits, index_ops::drop_leading_zero, index_ops::drop_zero_digits];
}
