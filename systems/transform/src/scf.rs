//! The extension `transform-scf`: transformations of loops and conditionals.

use tessir_core_dialects::regions::replace_by_block;
use tessir_core_dialects::scf::{ForOp, ForallOp, IfOp, ParallelOp};
use tessir_core_dialects::{affine, arith, cf, func, scf};
use tessir_core_systems::affine as affine_loops;
use tessir_core_systems::scf::{coalesce, loop_forms, outline, peel, pipeline, siblings, unroll};
use tessir_tensor_systems::tensor::{add_loop_size_patterns, run_once};
use tessir_transform_dialects::transform::ConversionPart;
use tessir_vector_dialects::vector::TransferReadOp;

use crate::conversion::ConversionSource;
use crate::names::Names;
use crate::prelude::*;

/// The extension `transform-scf`.
pub fn extension() -> Extension {
    let generated = [&affine::DIALECT, &arith::DIALECT, &cf::DIALECT, &func::DIALECT, &scf::DIALECT];
    crate::extension("transform-scf", &[OPS], &generated)
}

const FOR_LOOP: tessir_engine::def::TypeConstraint = handle_to!("scf.for");

ops! { DIALECT = "transform";
    shape ToLoops(target: OP_HANDLE) -> (transformed: [OP_HANDLE])
        "$target attr-dict `:` functional-type(operands, results)", effects = [Free(target), Write];
    shape ByFactor(target: OP_HANDLE) {factor: i64} "$target attr-dict `:` type($target)",
        verify = verify_factor, effects = [Free(target), Write];

    /// Simplifies sizes, minima and maxima by the loops around them.
    "apply_patterns.scf.for_loop_canonicalization" LoopPatternsOp "attr-dict",
        implements = [patterns!(add_loop_size_patterns)];

    /// Lets the ops of `scf` stay while the types around them are converted. Casts connect them.
    "apply_conversion_patterns.scf.structural_conversions" StructuralConversionsOp "attr-dict",
        implements = [ConversionPart::Patterns, ConversionSource(|_, _, _| Ok(()))];

    /// The conversions of the `scf` dialect to branches.
    "apply_conversion_patterns.scf.scf_to_control_flow" ToControlFlowOp "attr-dict",
        implements = [ConversionPart::Patterns, TO_BRANCHES];

    /// Turns an `scf.forall` into a nest of `scf.for`.
    "loop.forall_to_for" ForallToForOp: ToLoops, implements = [apply!(forall_to_for)];
    /// Turns an `scf.forall` into an `scf.parallel`.
    "loop.forall_to_parallel" ForallToParallelOp: ToLoops, implements = [apply!(forall_to_parallel)];
    /// Turns an `scf.parallel` into a nest of `scf.for`.
    "loop.parallel_for_to_nested_fors" ParallelToForOp: ToLoops, implements = [apply!(parallel_to_for)];

    /// Moves each op into a function of its own.
    "loop.outline" OutlineOp(target: OP_HANDLE) {func_name: Ident} -> (function: OP_HANDLE, call: OP_HANDLE)
        "$target attr-dict `:` functional-type(operands, results)",
        effects = [Free(target), Write], names = declared_names, implements = [ReachesOut, apply!(outline)];

    /// Gives the partial last iteration of a loop, or its first, a loop of its own.
    "loop.peel" PeelOp(target: FOR_LOOP) {peel_front: bool = false, fail_if_already_divisible: bool = false}
        -> (peeled_loop: OP_HANDLE, remainder_loop: OP_HANDLE)
        "$target attr-dict `:` functional-type(operands, results)",
        effects = [Free(target), Write], names = declared_names, implements = [apply!(peel)];

    /// Overlaps the iterations of a loop, so that reads start early.
    "loop.pipeline" PipelineOp(target: FOR_LOOP) {iteration_interval: i64 = 1, read_latency: i64 = 10}
        -> (transformed: OP_HANDLE) "$target attr-dict `:` functional-type(operands, results)",
        effects = [Free(target), Write], implements = [apply!(pipeline)];

    /// Replaces each loop that runs exactly once by its body.
    "loop.promote_if_one_iteration" PromoteOp(target: OP_HANDLE) "$target attr-dict `:` type($target)",
        effects = [Free(target), Write], implements = [apply!(promote)];

    /// Unrolls loops.
    "loop.unroll" UnrollOp: ByFactor, implements = [apply!(unroll)];
    /// Unrolls loops, and fuses the copies of the loops inside them.
    "loop.unroll_and_jam" UnrollAndJamOp: ByFactor, implements = [apply!(unroll_and_jam)];

    /// Turns perfect nests into single loops.
    "loop.coalesce" CoalesceOp(target: OP_HANDLE) -> (transformed: OP_HANDLE)
        "$target attr-dict `:` functional-type($target, $transformed)",
        effects = [Free(target), Write], implements = [apply!(coalesce)];

    /// Replaces each `scf.if` by one branch. The script vouches that this is always taken.
    "scf.take_assumed_branch" TakeAssumedBranchOp(target: OP_HANDLE) {take_else_branch: Flag}
        "$target (`take_else_branch` $take_else_branch^)? attr-dict `:` functional-type(operands, results)",
        effects = [Write], implements = [apply!(take_branch)];

    /// Moves the body of one loop into another with the same bounds.
    "loop.fuse_sibling" FuseSiblingOp(target: OP_HANDLE, source: OP_HANDLE) -> (fused_loop: OP_HANDLE)
        "$target `into` $source attr-dict ` ` `:` functional-type(operands, results)",
        effects = [Free(target), Free(source), Write], implements = [apply!(fuse)];
}

#[cfg(feature = "llvm")]
const TO_BRANCHES: ConversionSource = ConversionSource(|_, _, conversions| {
    conversions.add_pass(&tessir_llvm_systems::CONVERT_SCF_TO_CF);
    Ok(())
});

#[cfg(not(feature = "llvm"))]
const TO_BRANCHES: ConversionSource = ConversionSource(|_, _, _| Err("needs the feature `llvm-dialects`".into()));

const NO_LOOP: &str = "it is neither an 'scf.for' nor an 'affine.for'";

fn verify_factor(op: Op, ir: &Scope<'_>) -> Result {
    let factor = op.prop(ir, UnrollOp::FACTOR).and_then(|factor| factor.as_i64(ir));
    if factor > Some(0) { Ok(()) } else { Err(op.error(ir, "needs a positive factor")) }
}

/// Replaces `op` by a nest of `scf.for`, and returns its loops from the outside in.
fn serialize(b: &mut Builder<'_>, op: ParallelOp) -> Vec<Op> {
    let rank = op.steps(b).len();
    let next = op.next(b);
    let block = op.block(b).expect("the op is placed");
    loop_forms::parallel_to_for(op, b);
    let outermost = next.map_or(block.last(b), |next| next.prev(b));
    std::iter::successors(outermost, |&outer| outer.cast::<ForOp>(b)?.body_block(b).first(b)).take(rank).collect()
}

fn check_result_count(op: Op, script: &Body, wanted: usize) -> Result<(), String> {
    let count = op.results(script).len();
    if count == wanted { Ok(()) } else { Err(format!("it gives {wanted} loops, but there are {count} results")) }
}

fn to_parallel(b: &mut Builder<'_>, op: ForallOp) -> Result<Option<ParallelOp>, String> {
    loop_forms::forall_to_parallel(op, b).map_err(|_| "it has shared outputs; bufferize it first".into())
}

fn forall_to_for(op: ForallToForOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each_of(op.target(script), op.results(script), |target: ForallOp, b| {
        check_result_count(*op, script, target.rank(b))?;
        Ok(to_parallel(b, target)?.map(|parallel| serialize(b, parallel)).unwrap_or_default())
    })
}

fn forall_to_parallel(op: ForallToParallelOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each_of(op.target(script), op.results(script), |target: ForallOp, b| {
        check_result_count(*op, script, 1)?;
        Ok(to_parallel(b, target)?.map(|parallel| *parallel))
    })
}

fn parallel_to_for(op: ParallelToForOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each_of(op.target(script), op.results(script), |target: ParallelOp, b| {
        check_result_count(*op, script, 1)?;
        Ok(serialize(b, target).first().copied())
    })
}

fn outline(op: OutlineOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let cx = t.cx();
    let stem = op.func_name(script).text(script);
    let mut names = Names::new(&stem);
    t.each_address(op.target(script), |t, target| {
        let function = t.top_level_op(target)?;
        let name = names.next(t.get(function)?.0);
        let (ir, found) = t.get_mut(target)?;
        let outlined = outline::outline(cx, ir, found, name).map(|outlined| (ir.address(*outlined.call), outlined));
        let (call, outlined) = outlined.map_err(|reason| t.refuse_at(target, format_args!("fails: {reason}")))?;
        // An op that was directly in the module has gone, and the one that holds the call stands there.
        let neighbour = t.top_level_op(call)?;
        let (mut b, _) = t.builder(neighbour)?;
        let defined = *outlined.define(&mut b);
        let defined = b.address(defined);
        t.push(op.function(script), defined);
        t.push(op.call(script), call);
        Ok(())
    })
}

fn peel(op: PeelOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each_of(op.target(script), op.results(script), |target: ForOp, b| {
        let peel = if op.peel_front(script) { peel::peel_first } else { peel::peel_last };
        Ok([*target, *peel(b.cx(), b, target)?])
    })
}

fn pipeline(op: PipelineOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let arguments = t.arguments();
    t.each_of(op.target(script), op.results(script), |target: ForOp, b| {
        let latency = |inner: Op| if inner.is::<TransferReadOp>(b) { op.read_latency(script) } else { 1 };
        let order = pipeline::schedule(b, target, op.iteration_interval(script), latency);
        Ok(*pipeline::pipeline(b.cx(), b, target, &order, arguments)?)
    })
}

fn promote(op: PromoteOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| {
        target.interface::<tessir_engine::interfaces::Loop>(b).ok_or("it is no loop")?;
        if let Some(target) = target.cast(b) {
            unroll::promote_single_iteration(b, target);
        } else if let Some(target) = target.cast(b) {
            affine_loops::loops::promote_single_iteration(target, b.cx(), b);
        } else if let Some(target) = target.cast(b) {
            run_once(target, b);
        }
        Ok(())
    })
}

fn unroll(op: UnrollOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let factor = op.factor(script);
    t.each(op.target(script), op.results(script), |target, b| match target.cast(b) {
        Some(target) => Ok(unroll::unroll(b.cx(), b, target, factor)?),
        None => {
            let target = target.cast(b).ok_or(NO_LOOP)?;
            Ok(affine_loops::unroll_by(b.cx(), b, target, factor)?)
        }
    })
}

fn unroll_and_jam(op: UnrollAndJamOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let arguments = t.arguments();
    let factor = op.factor(script);
    t.each(op.target(script), op.results(script), |target, b| match target.cast(b) {
        Some(target) => Ok(unroll::unroll_and_jam(b.cx(), b, target, factor, arguments)?),
        None => {
            let target = target.cast(b).ok_or(NO_LOOP)?;
            let factor = factor.try_into().map_err(|_| "the factor is too large")?;
            affine_loops::unroll_and_jam(b.cx(), b, target, factor, &affine_loops::touch::Aliasing::new(arguments))
        }
    })
}

fn coalesce(op: CoalesceOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| {
        if let Some(nest) = target.cast(b) {
            coalesce::coalesce_nest(b.cx(), b, nest)?;
        } else {
            let nest = target.cast(b).ok_or(NO_LOOP)?;
            affine_loops::coalesce(b.cx(), b, nest)?;
        }
        Ok(target)
    })
}

fn take_branch(op: TakeAssumedBranchOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each_of(op.target(script), op.results(script), |target: IfOp, b| {
        let branch = if op.take_else_branch(script) { target.else_block(b) } else { Some(target.then_block(b)) };
        replace_by_block(b, *target, branch.ok_or("it has no `else`")?, &[]);
        Ok(())
    })
}

fn fuse(op: FuseSiblingOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let arguments = t.arguments();
    t.single_op(op.target(script))?;
    let source = t.single_op(op.source(script))?;
    t.each(op.target(script), op.results(script), |target, b| {
        (source.body() == b.key()).then_some(()).ok_or("the loops are in different functions")?;
        Ok(siblings::fuse_siblings(b.cx(), b, target, source.handle(), arguments)?)
    })
}
