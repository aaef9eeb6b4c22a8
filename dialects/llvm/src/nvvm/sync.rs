//! Barriers, fences, what the lanes of a warp do together, and other single instructions.

use tessir_engine::constraint::ANY;
use tessir_engine::def::TypeConstraint;
use tessir_engine::def::prop::Flag;
use tessir_engine::*;

use super::{
    BarrierReduction, Chips, DIALECT, DotSign, GridDependency, MatchKind, MemoryScope, PermuteMode, ReduxKind,
    RegisterAction, ShflKind, VoteKind,
};
use crate::intrinsic::{Short, VALUE, fields};
use tessir_gpu_dialects::gpu::require;

const WORD: TypeConstraint = TypeConstraint::new("i32 or f32", |_, ty| ty == Type::I32 || ty == Type::F32);
const INT: TypeConstraint = TypeConstraint::new("i32 or i64", |_, ty| ty == Type::I32 || ty == Type::I64);
const HOPPER: Chips = Chips::From(90);

fn four_bytes(cx: &Context) -> Type {
    Type::vector(cx, &[4], Type::I8)
}

fn two_halves(cx: &Context) -> Type {
    Type::vector(cx, &[2], Type::I16)
}

ops! { DIALECT = "nvvm";
    shape Bare "attr-dict";
    shape Cluster {aligned: Flag} "attr-dict";

    /// Waits for all threads of the block.
    "barrier0" Barrier0Op: Bare;
    /// Waits at a numbered barrier, and may combine a predicate from each thread.
    "barrier" BarrierOp(barrierId?: Type::I32, numberOfThreads?: Type::I32, reductionPredicate?: Type::I32)
        {reductionOp?: BarrierReduction} -> (res?: Type::I32)
        "(`id` `=` $barrierId^)? (`number_of_threads` `=` $numberOfThreads^)? (custom<Reduction>($reductionOp)^ \
         $reductionPredicate)? (`->` type($res)^)? attr-dict",
        verify = verify_barrier;
    /// Arrives at a numbered barrier without waiting.
    "barrier.arrive" BarrierArriveOp(barrierId?: Type::I32, numberOfThreads: Type::I32)
        "(`id` `=` $barrierId^)? `number_of_threads` `=` $numberOfThreads attr-dict";
    /// Waits for the lanes in a mask.
    "bar.warp.sync" SyncWarpOp(mask: Type::I32) "$mask attr-dict `:` type($mask)";
    /// Arrives at the cluster's barrier.
    "cluster.arrive" ClusterArriveOp: Cluster;
    /// Arrives at the cluster's barrier, and orders no memory.
    "cluster.arrive.relaxed" ClusterArriveRelaxedOp: Cluster, implements = [HOPPER];
    /// Waits at the cluster's barrier.
    "cluster.wait" ClusterWaitOp: Cluster, implements = [HOPPER];
    /// Orders the thread's accesses of memory for others.
    "memory.barrier" MemoryBarrierOp {scope: MemoryScope} "$scope attr-dict";
    /// A sequentially consistent fence for the cluster.
    "fence.sc.cluster" FenceScClusterOp: Bare;
    /// Makes earlier `nvvm.mbarrier.init`s visible to the cluster.
    "fence.mbarrier.init" FenceMbarrierInitOp: Bare;
    /// Orders registers between products of a warp group and other ops.
    "wgmma.fence.aligned" WgmmaFenceOp: Bare, implements = [Chips::Only(90)];
    /// Closes a group of products of a warp group.
    "wgmma.commit.group.sync.aligned" WgmmaCommitOp: Bare, implements = [Chips::Only(90)];
    /// Waits until at most some groups of products are pending.
    "wgmma.wait.group.sync.aligned" WgmmaWaitOp {group: i64} "attr-dict $group", implements = [Chips::Only(90)];

    /// Reads a value of another lane, and may say whether that lane was in range.
    "shfl.sync" ShflOp(thread_mask: Type::I32, val: WORD, offset: Type::I32, mask_and_clamp: Type::I32)
        {kind: ShflKind, return_value_and_is_valid: Flag} -> (res: VALUE)
        "$kind $thread_mask `,` $val `,` $offset `,` $mask_and_clamp attr-dict `:` type($val) `->` type($res)",
        verify = verify_shuffle, implements = [Chips::From(30)];
    /// Combines a predicate from each lane.
    "vote.sync" VoteOp(mask: Type::I32, pred: Type::I1) {kind: VoteKind} -> (res: VALUE)
        "$kind $mask `,` $pred attr-dict `->` type($res)",
        verify = verify_vote;
    /// The lanes that have the same value.
    "match.sync" MatchOp(thread_mask: Type::I32, val: INT) {kind: MatchKind} -> (res: VALUE)
        "$kind $thread_mask `,` $val attr-dict `:` type($val) `->` type($res)", verify = verify_match;
    /// Combines a value from each lane.
    "redux.sync" ReduxOp<T: WORD>(val: T, mask_and_clamp: Type::I32)
        {kind: ReduxKind, abs: bool = false, nan: bool = false} -> (res: T)
        "$kind $val `,` $mask_and_clamp attr-dict `:` type($val) `->` type($res)",
        verify = verify_redux, implements = [Chips::From(80)];
    /// Is true in one lane.
    "elect.sync" ElectOp(membermask?: Type::I32) -> (pred: Type::I1) "($membermask^)? attr-dict `->` type(results)";

    /// A fast reciprocal that flushes denormal numbers.
    "rcp.approx.ftz.f" RcpApproxOp(arg: Type::F32) -> (res: Type::F32) "$arg attr-dict `:` type($res)" : Pure;
    /// Picks four bytes of one or two words.
    "prmt" PermuteOp(lo: Type::I32, hi?: Type::I32, selector: Type::I32) {mode: PermuteMode} -> (res: Type::I32)
        "$mode $selector `,` $lo (`,` $hi^)? attr-dict `:` type($res)" : Pure, verify = verify_permute;
    /// Adds the dot product of four bytes to a word.
    "dot.accumulate.4way" Dot4Op(a: four_bytes(), b: four_bytes(), c: Type::I32) {a_type: DotSign, b_type: DotSign}
        -> (res: Type::I32)
        "$a $a_type `,` $b $b_type `,` $c attr-dict `:` type($a) `,` type($b)";
    /// Adds the dot product of two half words and two bytes to a word.
    "dot.accumulate.2way" Dot2Op(a: two_halves(), b: four_bytes(), c: Type::I32)
        {a_type: DotSign, b_type: DotSign, b_hi: bool} -> (res: Type::I32)
        "$a $a_type `,` $b $b_type `,` $c attr-dict `:` type($a) `,` type($b)";

    /// Ends the thread.
    "exit" ExitOp: Bare;
    /// Stops in a debugger.
    "breakpoint" BreakpointOp: Bare;
    /// Sleeps for about some nanoseconds.
    "nanosleep" NanosleepOp(duration: Type::I32) "attr-dict $duration";
    /// Counts an event for the profiler, or several by a mask.
    "pmevent" EventOp {maskedEventId?: Short, eventId?: i32}
        "attr-dict (`id` `=` $eventId^)? (`mask` `=` $maskedEventId^)?",
        verify = verify_event;
    /// Waits for the kernel before, or lets the next start.
    "griddepcontrol" GridDependencyOp {kind: GridDependency} "$kind attr-dict";
    /// Changes the number of registers that each thread of the warp has.
    "setmaxregister" SetMaxRegisterOp {regCount: i32, action: RegisterAction}
        "$action $regCount attr-dict",
        verify = verify_registers;

    /// PTX in a string, in which `{$r0}`, `{$w0}` and `{$rw0}` stand for the operands and results.
    "inline_ptx" InlinePtxOp(readOnlyArgs: [ANY], readWriteArgs: [ANY], predicate?: Type::I1) {ptxCode: Ident}
        -> (writeOnlyArgs: [ANY])
        "$ptxCode (`ro` `(` $readOnlyArgs^ `:` type($readOnlyArgs) `)`)? (`rw` `(` $readWriteArgs^ `:` \
         type($readWriteArgs) `)`)? (`,` `predicate` `=` $predicate^)? attr-dict (`->` type($writeOnlyArgs)^)?";
}

const REDUCTION: text::ops::Directive = text::ops::Directive::new(
    |p, parts, which| p.attr().map(|kind| parts.set(which[0], kind)),
    |op, p, which| {
        if let Some(kind) = which[0].prop(p.ir(), op) {
            p.attr(kind);
        }
    },
);

fn verify_barrier(op: BarrierOp, ir: &Scope<'_>) -> Result {
    let has_id = op.barrier_id(ir).is_some();
    let reduces = op.reduction_op(ir).is_some();
    require(
        ir,
        *op,
        has_id || op.number_of_threads(ir).is_none(),
        "has a number of threads, so it needs an `id` from 0 to 15",
    )?;
    require(ir, *op, !(has_id && reduces), "can combine predicates only at barrier 0; leave out the `id`")?;
    require(
        ir,
        *op,
        reduces == op.reduction_predicate(ir).is_some(),
        "needs both a kind of reduction and a predicate, or neither",
    )
}

/// Checks that the result of `op` is `ty`, or with `flagged` a struct of that and an `i1`.
fn check_result(ir: &Body, op: Op, ty: Type, flagged: bool) -> Result {
    let own = op.result_at(ir, 0).ty(ir);
    let fits = if flagged { fields(ir, own).is_some_and(|fields| fields[..] == [ty, Type::I1]) } else { own == ty };
    let needed = if flagged { crate::llvm::structure(ir, &[ty, Type::I1]) } else { ty };
    require(ir, op, fits, format_args!("must give {}, but gives {}", needed.display(ir), own.display(ir)))
}

fn verify_shuffle(op: ShflOp, ir: &Scope<'_>) -> Result {
    check_result(ir, *op, op.val(ir).ty(ir), op.return_value_and_is_valid(ir))
}

fn verify_vote(op: VoteOp, ir: &Scope<'_>) -> Result {
    check_result(ir, *op, if op.kind(ir) == VoteKind::Ballot { Type::I32 } else { Type::I1 }, false)
}

fn verify_match(op: MatchOp, ir: &Scope<'_>) -> Result {
    check_result(ir, *op, Type::I32, op.kind(ir) == MatchKind::All)
}

fn verify_redux(op: ReduxOp, ir: &Scope<'_>) -> Result {
    let is_float = op.val(ir).ty(ir).is_float();
    let kind = op.kind(ir);
    require(ir, *op, is_float || !(op.abs(ir) || op.nan(ir)), "can have `abs` and `nan` only for f32")?;
    let message =
        format_args!("cannot combine values of type {} with `{}`", op.val(ir).ty(ir).display(ir), kind.keyword());
    require(ir, *op, is_float == matches!(kind, ReduxKind::FMin | ReduxKind::FMax), message)
}

fn verify_permute(op: PermuteOp, ir: &Scope<'_>) -> Result {
    let needs_two = matches!(op.mode(ir), PermuteMode::Default | PermuteMode::F4e | PermuteMode::B4e);
    let message = format_args!(
        "needs {} in the mode `{}`",
        if needs_two { "two words" } else { "one word" },
        op.mode(ir).keyword()
    );
    require(ir, *op, needs_two == op.hi(ir).is_some(), message)
}

fn verify_event(op: EventOp, ir: &Scope<'_>) -> Result {
    let id = op.event_id(ir);
    require(
        ir,
        *op,
        id.is_some() != op.masked_event_id(ir).is_some() && (0..16).contains(&id.unwrap_or(0)),
        "needs either an `id` from 0 to 15 or a `mask`",
    )
}

fn verify_registers(op: SetMaxRegisterOp, ir: &Scope<'_>) -> Result {
    let count = op.reg_count(ir);
    require(
        ir,
        *op,
        count % 8 == 0 && (24..=256).contains(&count),
        "needs a number of registers that is a multiple of 8 from 24 to 256",
    )
}
