//! Asynchronous copies, and barriers that live in shared memory.

use tessir_engine::def::TypeConstraint;
use tessir_engine::def::prop::Flag;
use tessir_engine::*;

use super::{CacheModifier, Chips, DIALECT, MemoryScope};
use crate::intrinsic::{Bit, global_pointer, shared_pointer};
use crate::llvm::address_space;
use tessir_gpu_dialects::gpu::require;

const NEAR: TypeConstraint =
    TypeConstraint::new("a generic or shared pointer", |cx, ty| matches!(address_space(cx, ty), Some(0 | 3)));
const ANY_SHARED: TypeConstraint = TypeConstraint::new("a generic, shared or cluster-shared pointer", |cx, ty| {
    matches!(address_space(cx, ty), Some(0 | 3 | 7))
});
const SHARED: TypeConstraint =
    TypeConstraint::new("a shared or cluster-shared pointer", |cx, ty| matches!(address_space(cx, ty), Some(3 | 7)));
const STATE: TypeConstraint =
    TypeConstraint::new("an i64 state or an i32 phase", |_, ty| ty == Type::I32 || ty == Type::I64);

ops! { DIALECT = "nvvm";
    shape Arrive(addr: ANY_SHARED, count?: Type::I32) {scope: MemoryScope = MemoryScope::Cta, relaxed: bool = false}
        -> (res?: Type::I64)
        "$addr (`,` $count^)? attr-dict `:` type($addr) (`->` type($res)^)?",
        verify = verify_barrier;
    shape NoComplete(addr: NEAR, count: Type::I32) -> (res: Type::I64)
        "$addr `,` $count attr-dict `:` type(operands) `->` type($res)";
    shape Transfer(addr: SHARED, txcount: Type::I32) {scope: MemoryScope = MemoryScope::Cta}
        "$addr `,` $txcount attr-dict `:` type(operands)",
        verify = verify_barrier;

    /// Starts to copy 4, 8 or 16 bytes from global to shared memory. Those past `cpSize` are zero.
    "cp.async.shared.global" CpAsyncOp(dst: shared_pointer(), src: global_pointer(), cpSize?: Type::I32)
        {size: i32, modifier: CacheModifier}
        "$dst `,` $src `,` $size `,` `cache` `=` $modifier (`,` $cpSize^)? attr-dict `:` type(operands)",
        verify = verify_copy;
    /// Closes a group of asynchronous copies.
    "cp.async.commit.group" CpAsyncCommitOp "attr-dict";
    /// Waits until at most `n` groups of copies are pending.
    "cp.async.wait.group" CpAsyncWaitOp {n: i32} "$n attr-dict";
    /// Makes a barrier track the thread's earlier copies.
    "cp.async.mbarrier.arrive" CpAsyncArriveOp(addr: NEAR) {noinc: Bit = false} "$addr attr-dict `:` type(operands)";
    /// Closes a group of bulk copies.
    "cp.async.bulk.commit.group" CpAsyncBulkCommitOp "attr-dict";
    /// Waits until at most some groups of bulk copies are pending.
    "cp.async.bulk.wait_group" CpAsyncBulkWaitOp {group: i32, read: Flag}
        "$group attr-dict",
        verify = verify_wait, implements = [Chips::From(90)];

    /// Sets up a barrier that expects `count` arrivals.
    "mbarrier.init" MbarrierInitOp(addr: NEAR, count: Type::I32, predicate?: Type::I1)
        "$addr `,` $count (`,` `predicate` `=` $predicate^)? attr-dict `:` type(operands)";
    /// Ends the use of memory as a barrier.
    "mbarrier.inval" MbarrierInvalOp(addr: NEAR) "$addr attr-dict `:` type(operands)";
    /// Arrives at a barrier, and gives its state.
    "mbarrier.arrive" MbarrierArriveOp: Arrive;
    /// Arrives at a barrier for the last time.
    "mbarrier.arrive_drop" MbarrierArriveDropOp: Arrive;
    /// Arrives at a barrier that this does not complete.
    "mbarrier.arrive.nocomplete" MbarrierArriveNoCompleteOp: NoComplete;
    /// Arrives for the last time at a barrier that this does not complete.
    "mbarrier.arrive_drop.nocomplete" MbarrierArriveDropNoCompleteOp: NoComplete;
    /// Arrives at a barrier, and makes it expect some bytes.
    "mbarrier.arrive.expect_tx" MbarrierArriveExpectOp(addr: ANY_SHARED, txcount: Type::I32, predicate?: Type::I1)
        {scope: MemoryScope = MemoryScope::Cta, relaxed: bool = false} -> (res?: Type::I64)
        "$addr `,` $txcount (`,` `predicate` `=` $predicate^)? attr-dict `:` type(operands) (`->` type($res)^)?",
        verify = verify_expect;
    /// Makes a barrier expect some bytes.
    "mbarrier.expect_tx" MbarrierExpectOp: Transfer;
    /// Tells a barrier that some bytes have come.
    "mbarrier.complete_tx" MbarrierCompleteOp: Transfer;
    /// Whether a phase of a barrier is over.
    "mbarrier.test.wait" MbarrierTestWaitOp(addr: NEAR, stateOrPhase: STATE)
        {scope: MemoryScope = MemoryScope::Cta, relaxed: bool = false} -> (res: Type::I1)
        "$addr `,` $stateOrPhase attr-dict `:` type(operands) `->` type($res)",
        verify = verify_barrier;
    /// Waits for a while, and says whether a phase of a barrier is over.
    "mbarrier.try_wait" MbarrierTryWaitOp(addr: NEAR, stateOrPhase: STATE, ticks?: Type::I32)
        {scope: MemoryScope = MemoryScope::Cta, relaxed: bool = false} -> (res: Type::I1)
        "$addr `,` $stateOrPhase (`,` $ticks^)? attr-dict `:` type(operands) `->` type($res)", verify = verify_barrier;
    /// Waits until a phase of a barrier is over.
    "mbarrier.try_wait.parity" MbarrierWaitParityOp(addr: NEAR, phase: Type::I32, ticks: Type::I32)
        "$addr `,` $phase `,` $ticks attr-dict `:` type(operands)";
}

fn verify_copy(op: CpAsyncOp, ir: &Scope<'_>) -> Result {
    let fits = matches!((op.modifier(ir), op.size(ir)), (CacheModifier::Ca, 4 | 8 | 16) | (CacheModifier::Cg, 16));
    require(ir, *op, fits, "copies 4, 8 or 16 bytes with `cache = ca`, or 16 with `cache = cg`")
}

fn verify_wait(op: CpAsyncBulkWaitOp, ir: &Scope<'_>) -> Result {
    require(ir, *op, op.group(ir) >= 0, "needs a number of groups that is not negative")
}

/// The scope is the first property of each of these ops.
fn verify_barrier(op: Op, ir: &Scope<'_>) -> Result {
    let scope = op.prop(ir, 0).and_then(|scope| MemoryScope::get(ir, scope));
    require(
        ir,
        op,
        matches!(scope, None | Some(MemoryScope::Cta | MemoryScope::Cluster)),
        "needs the scope `cta` or `cluster`",
    )?;
    let is_remote = address_space(ir, op.operand(ir, 0).ty(ir)) == Some(7);
    require(ir, op, !is_remote || op.results(ir).is_empty(), "cannot give the state of a barrier in another block")
}

fn verify_expect(op: MbarrierArriveExpectOp, ir: &Scope<'_>) -> Result {
    let is_plain = op.scope(ir) == MemoryScope::Cta
        && !op.relaxed(ir)
        && op.res(ir).is_none()
        && address_space(ir, op.addr(ir).ty(ir)) != Some(7);
    require(
        ir,
        *op,
        is_plain || op.predicate(ir).is_none(),
        "has a predicate, so it must be in the block's own scope, not relaxed, with no result",
    )?;
    verify_barrier(*op, ir)
}
