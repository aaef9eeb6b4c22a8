//! The translations of `nvvm`'s asynchronous copies and barriers in memory.

use inkwell::llvm_sys::LLVMOpcode;
use tessir_engine::*;
use tessir_llvm_dialects::llvm::address_space;
use tessir_llvm_dialects::nvvm::*;

use super::super::raw::{self, Val};
use super::super::{Table, Translator, translations};
use super::when;

const SHARED: u32 = MemorySpace::Shared as u32;
const REMOTE: u32 = MemorySpace::SharedCluster as u32;

pub(super) const ALL: Table = translations! {
    CpAsyncOp => |op, t| {
        let ir = t.ir;
        let arguments = t.get_all(op.operands(t.ir))?;
        let cache = op.modifier(ir).keyword();
        let size = op.size(ir);
        let is_padded = op.cp_size(ir).is_some();
        t.nvvm(*op, &format!("cp.async.{cache}.shared.global.{size}{}", when(is_padded, ".s")), &arguments)
    },
    CpAsyncArriveOp => |op, t| by_space(*op, t, &format!("cp.async.mbarrier.arrive{}", when(op.noinc(t.ir), ".noinc"))),
    CpAsyncBulkWaitOp =>
        |op, t| t.nvvm_plain(*op, &format!("cp.async.bulk.wait.group{}", when(op.read(t.ir), ".read"))),

    MbarrierInitOp => |op, t| match op.predicate(t.ir) {
        Some(_) => Err(t.needs_inline_ptx(*op)),
        None => by_space(*op, t, "mbarrier.init"),
    },
    MbarrierInvalOp => |op, t| by_space(*op, t, "mbarrier.inval"),
    MbarrierArriveNoCompleteOp => |op, t| by_space(*op, t, "mbarrier.arrive.noComplete"),
    MbarrierArriveDropNoCompleteOp => |op, t| by_space(*op, t, "mbarrier.arrive.drop.noComplete"),
    MbarrierArriveOp => |op, t| match (op.count(t.ir), op.scope(t.ir), op.relaxed(t.ir)) {
        // Chips before sm_90 have only this form.
        (None, MemoryScope::Cta, false) if space(t.ir, *op) != REMOTE => {
            let address = barrier_address(*op, t)?;
            t.device_call(*op, "llvm.nvvm.mbarrier.arrive.shared", &[address], raw::int_type(t.cx(), 64))
        }
        (_, scope, is_relaxed) => arrive(*op, t, "arrive", scope, is_relaxed),
    },
    MbarrierArriveDropOp => |op, t| arrive(*op, t, "arrive.drop", op.scope(t.ir), op.relaxed(t.ir)),
    MbarrierArriveExpectOp => |op, t| match op.predicate(t.ir) {
        Some(_) => Err(t.needs_inline_ptx(*op)),
        None => arrive(*op, t, "arrive.expect.tx", op.scope(t.ir), op.relaxed(t.ir)),
    },
    MbarrierExpectOp => |op, t| scoped(*op, t, "expect.tx", op.scope(t.ir), false),
    MbarrierCompleteOp => |op, t| scoped(*op, t, "complete.tx", op.scope(t.ir), false),
    MbarrierTestWaitOp =>
        |op, t| scoped(*op, t, &format!("test.wait{}", parity(t.ir, *op)), op.scope(t.ir), op.relaxed(t.ir)),
    MbarrierTryWaitOp => |op, t| {
        let action = format!("try.wait{}{}", parity(t.ir, *op), when(op.ticks(t.ir).is_some(), ".tl"));
        scoped(*op, t, &action, op.scope(t.ir), op.relaxed(t.ir))
    },
    MbarrierWaitParityOp => |op, t| Err(t.needs_inline_ptx(*op)),
};

/// The address space of the barrier, which is the first operand.
fn space(ir: &Body, op: Op) -> u32 {
    address_space(ir, op.operand(ir, 0).ty(ir)).unwrap_or(0)
}

fn parity(ir: &Body, op: Op) -> &'static str {
    when(op.operand(ir, 1).ty(ir) == Type::I32, ".parity")
}

/// Calls an intrinsic that has one form for generic addresses and one for shared ones.
fn by_space(op: Op, t: &mut Translator<'_, '_>, name: &str) -> Result<Val> {
    let arguments = t.get_all(op.operands(t.ir))?;
    t.nvvm(op, &format!("{name}{}", when(space(t.ir, op) == SHARED, ".shared")), &arguments)
}

/// The barrier's address, for an intrinsic that takes no generic one.
fn barrier_address(op: Op, t: &mut Translator<'_, '_>) -> Result<Val> {
    let [address] = t.operands(op)?;
    let shared = raw::pointer_type(t.cx(), SHARED);
    Ok(if space(t.ir, op) == 0 { raw::cast(t.b(), LLVMOpcode::LLVMAddrSpaceCast, address, shared) } else { address })
}

fn scoped_name(ir: &Body, op: Op, action: &str, scope: MemoryScope, is_relaxed: bool) -> String {
    let order = when(is_relaxed, ".relaxed");
    let space = if space(ir, op) == REMOTE { "cluster" } else { "cta" };
    format!("llvm.nvvm.mbarrier.{action}{order}.scope.{}.space.{space}", scope.keyword())
}

fn scoped(op: Op, t: &mut Translator<'_, '_>, action: &str, scope: MemoryScope, is_relaxed: bool) -> Result<Val> {
    let mut arguments = t.get_all(op.operands(t.ir))?;
    arguments[0] = barrier_address(op, t)?;
    t.device_op(op, &scoped_name(t.ir, op, action, scope, is_relaxed), &arguments)
}

/// A barrier of the thread's own block gives its state, whether or not the op takes it.
fn arrive(op: Op, t: &mut Translator<'_, '_>, action: &str, scope: MemoryScope, is_relaxed: bool) -> Result<Val> {
    let ir = t.ir;
    let cx = t.cx();
    let arguments = [barrier_address(op, t)?, t.word_or(op.operands(ir).get(1), 1)?];
    let state = if space(ir, op) == REMOTE { raw::void_type(cx) } else { raw::int_type(cx, 64) };
    t.device_call(op, &scoped_name(ir, op, action, scope, is_relaxed), &arguments, state)
}
