//! The `scf` dialect: loops and conditionals that keep their structure.

mod build;
mod canonicalize;
mod region_flow;
mod syntax;
mod trip_count;
mod verify;

use tessir_engine::constraint::{ANY, SIGNLESS_INT_OR_INDEX};
use tessir_engine::def::TypeConstraint;
use tessir_engine::def::prop::{Array, Flag, I64Array};
use tessir_engine::interfaces::{Loop, Precondition, Speculation};
use tessir_engine::*;

use self::canonicalize::{conditional, flow, loops, parallel, while_loop};
use crate::promises::{Bufferizes, Deallocates, HasValueBounds, promise};

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("scf")
    .ops(&[OPS])
    .promises(&[
        promise::<HasValueBounds>(&DIALECT, "scf-value-bounds"),
        promise::<Bufferizes>(&DIALECT, "scf-bufferization"),
        promise::<Deallocates>(&DIALECT, "scf-deallocation"),
    ])
    .depends_on(&[&crate::arith::DIALECT, &crate::cf::DIALECT])
    .implements(&[Implementation::of(&INLINE)]);

/// A region of `scf.reduce` has one block.
const INLINE: Inline =
    Inline { accepts: |site| site.is_straight() || !site.parent.op.is::<ReduceOp>(site.parent.ir), ..Inline::ALWAYS };

/// For an op that may stand in `scf.forall.in_parallel`: the shared output that it writes a part of.
pub struct ParallelCombining(pub fn(&Body, Op) -> Value);

/// For an attribute that may stand in the `mapping` of `scf.forall`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum DeviceMapping {
    /// It names what runs the iterations along one counter.
    Processor,
    /// It says which processors take part.
    Mask,
}

interface!(ParallelCombining);
interface!(DeviceMapping);

const RANKED_TENSOR: TypeConstraint = TypeConstraint::new("a ranked tensor", |cx, ty| ty.as_tensor(cx).is_some());

/// With another step, the loop may never end.
const HAS_UNIT_STEP: Speculation = Speculation(|ir, op| ForOp::wrap(op).step(ir).constant_i64(ir) == Some(1));

// A branch on poison is undefined.
const DEFINED_BOUNDS: Precondition = Precondition(|ir, op, defined| op.operands(ir).slice(BOUNDS).all(defined));
const DEFINED_CONDITION: Precondition = Precondition(|ir, op, defined| defined(IfOp::wrap(op).condition(ir)));

const BOUNDS: std::ops::Range<usize> = ForOp::LOWER_BOUND..ForOp::STEP;

const COUNTED_LOOP: Loop = Loop {
    is_entered: |ir, op| ForOp::wrap(op).trip_count(ir).is_some_and(|count| count > 0),
    bounds: |_, _| BOUNDS,
    ..Loop::SEQUENTIAL
};

const WHILE_LOOP: Loop = Loop { is_entered: |_, _| true, ..Loop::SEQUENTIAL };

ops! { DIALECT = "scf";
    /// A counted loop, which may carry values from one iteration to the next.
    "for" ForOp<T: SIGNLESS_INT_OR_INDEX>(lowerBound: T, upperBound: T, step: T, inits: [ANY]) {unsignedCmp: Flag}
        -> (finals: [ANY]) regions(body_region: OneBlock)
        : SingleBlock + RecursiveEffects + RecursivelySpeculatable + AllocationScope, terminator = YieldOp,
        parse = syntax::parse_for, print = syntax::print_for, verify = verify::for_loop,
        arguments = build::for_arguments, implements = [COUNTED_LOOP, HAS_UNIT_STEP, DEFINED_BOUNDS, region_flow::FOR],
        canonicalize = [
            loops::remove_trivial_for, flow::forward_invariants, flow::merge_duplicates, flow::remove_unused,
        ];

    /// Runs one of two regions. [`IfOp::with_then`] and [`IfOp::with_branches`] build it with its blocks.
    "if" IfOp(condition: Type::I1) -> (chosen: [ANY]) regions(then_region: OneBlock, else_region: AtMostOneBlock)
        : SingleBlock + NoRegionArgs + RecursiveEffects + RecursivelySpeculatable,
        terminator = YieldOp, parse = syntax::parse_if, print = syntax::print_if, verify = verify::conditional,
        fold = conditional::fold_negation,
        canonicalize = [
            conditional::combine_adjacent, conditional::combine_nested, conditional::propagate_condition,
            conditional::select_outer_values, crate::regions::remove_empty_else, conditional::inline_taken_branch,
            conditional::forward_known_results, flow::forward_invariants, flow::merge_duplicates, flow::remove_unused,
        ],
        implements = [DEFINED_CONDITION, region_flow::IF];

    /// A loop whose first region decides whether the second runs and the loop goes on.
    "while" WhileOp(inits: [ANY]) -> (finals: [ANY]) regions(before: OneBlock, after: OneBlock)
        : SingleBlock + RecursiveEffects,
        parse = syntax::parse_while, print = syntax::print_while, verify = verify::while_loop,
        arguments = build::while_arguments,
        implements = [WHILE_LOOP, region_flow::WHILE],
        canonicalize = [
            while_loop::assume_condition, while_loop::assume_comparison, while_loop::align_arguments,
            while_loop::sink_conditional, flow::forward_invariants, flow::merge_duplicates, flow::remove_unused,
        ];

    /// Ends the first region of `scf.while`. Its arguments go to the second region, or become the results.
    "condition" ConditionOp(condition: Type::I1, args: [ANY]) "`(` $condition `)` attr-dict ($args^ `:` type($args))?"
        : Terminator + Pure, parent = WhileOp;

    /// Runs the region of the case that equals an index, or else the default one.
    "index_switch" IndexSwitchOp(arg: Type::INDEX) {cases: I64Array} -> (chosen: [ANY])
        regions(default_region: OneBlock, case_regions: [OneBlock]) : SingleBlock + RecursiveEffects,
        terminator = YieldOp, parse = syntax::parse_switch, print = syntax::print_switch, verify = verify::switch,
        canonicalize = [
            conditional::inline_taken_case, flow::forward_invariants, flow::merge_duplicates, flow::remove_unused,
        ], implements = [region_flow::INDEX_SWITCH];

    /// Runs a region once. The region may have several blocks where its surroundings may not.
    "execute_region" ExecuteRegionOp {no_inline: Flag} -> (yielded: [ANY]) regions(body_region: NotEmpty)
        : NoRegionArgs + RecursiveEffects, parse = syntax::parse_execute, print = syntax::print_execute,
        verify = verify::execute_region,
        canonicalize = [
            conditional::inline_execute_region, flow::forward_invariants, flow::merge_duplicates, flow::remove_unused,
        ], implements = [crate::regions::ONCE];

    /// Ends a region, and hands values to the op around it.
    "yield" YieldOp(values: [ANY]) "attr-dict ($values^ `:` type($values))?" : Terminator + ReturnLike + Pure,
        parent = [ExecuteRegionOp, ForOp, IfOp, IndexSwitchOp, WhileOp];

    /// A nest of loops whose iterations may run in any order, with reductions.
    "parallel" ParallelOp(lowerBounds: [Type::INDEX], upperBounds: [Type::INDEX], steps: [Type::INDEX], inits: [ANY])
        -> (reduced: [ANY]) regions(body_region: OneBlock) : SingleBlock + RecursiveEffects + AllocationScope,
        terminator = ReduceOp, parse = syntax::parse_parallel, print = syntax::print_parallel,
        verify = verify::parallel, arguments = build::parallel_arguments,
        implements = [Loop::PARALLEL, region_flow::PARALLEL],
        canonicalize = [parallel::remove_trivial_dimensions, parallel::merge_nested];

    /// Ends the body of `scf.parallel`. Each value has a region that combines two of its kind.
    "reduce" ReduceOp(values: [ANY]) regions(reductions: [OneBlock])
        "(`(` $values^ `:` type($values) `)`)? $reductions attr-dict" : Terminator + RecursiveEffects,
        parent = ParallelOp, verify = verify::reduce, arguments = build::reduce_arguments;

    /// Gives the combined value of a region of `scf.reduce`.
    "reduce.return" ReduceReturnOp(value: ANY) "$value attr-dict `:` type($value)" : Terminator + Pure,
        parent = ReduceOp, verify = verify::reduce_return;

    /// Runs its body once for each point of a grid, in parallel. The runs write parts of shared tensors.
    "forall" ForallOp(
        dynamicLowerBound: [Type::INDEX], dynamicUpperBound: [Type::INDEX], dynamicStep: [Type::INDEX],
        outputs: [RANKED_TENSOR],
    ) {staticLowerBound: I64Array, staticUpperBound: I64Array, staticStep: I64Array, mapping?: Array}
        -> (combined: [ANY]) regions(body_region: OneBlock) : SingleBlock + RecursiveEffects + AllocationScope,
        terminator = InParallelOp, parse = syntax::parse_forall, print = syntax::print_forall, verify = verify::forall,
        implements = [Loop::PARALLEL, region_flow::PARALLEL],
        canonicalize = [
            parallel::make_bounds_static, parallel::remove_unused_outputs, parallel::remove_trivial_forall_dimensions,
            parallel::fix_induction_vars,
        ];

    /// Ends the body of `scf.forall`, and holds the ops that write its shared outputs.
    "forall.in_parallel" InParallelOp regions(body_region: OneBlock) "$body_region attr-dict"
        : Terminator + Pure + NoTerminator + SingleBlock + Graph, parent = ForallOp, verify = verify::in_parallel;
}
