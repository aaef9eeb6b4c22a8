//! Two ways in which Mesa's device on the CPU would give wrong results without a word.

use tessir_dialects::arith::{self, ConstantOp};
use tessir_dialects::spirv::spec::MemorySemantics;
use tessir_dialects::spirv::{self, Enumerant};
use tessir_dialects::{gpu, memref, scf};
use tessir_engine::{Body, Builder, Context, Op, Position, Type};

/// The slot that follows those of the arguments: the trip count of the probe, and above it a flag that it sets.
pub(super) const PROBE_SLOT: i64 = 2;

pub(super) const LOOPS_CUT_SHORT: &str = "its loops take more than the 65,535 iterations in all that lavapipe gives a thread; spread the work over more threads";

/// It takes an atomic that orders memory for a barrier of the whole block, and so loses threads that pass more of them
/// than others do. All its atomics are sequentially consistent anyway.
pub(super) fn relax_atomic(ir: &mut Body, op: Op) {
    let has_pointer = op.operands(ir).types().any(|ty| spirv::pointee(ir, ty).is_some());
    for slot in (0..op.props(ir).len()).filter(|_| has_pointer) {
        if op.prop(ir, slot).is_some_and(|attr| MemorySemantics::of(ir, attr).is_some()) {
            let relaxed = MemorySemantics::RELAXED.attr(ir);
            ir.set_prop(op, slot, Some(relaxed));
        }
    }
}

/// Once a thread has used up its iterations, each loop ends after one. So the flattened kernel in `ir` gets a last loop
/// that notices this. `slot` is where [`PROBE_SLOT`] goes.
pub(super) fn add_probe(cx: &Context, ir: &mut Body, slot: usize) {
    let Some(slots) = ir.entry().map(|entry| entry.arg(ir, 0)) else { return };
    for end in ir.walk().filter(|op| op.is::<gpu::ReturnOp>(ir)).collect::<Vec<_>>() {
        let b = &mut Builder::before(cx, ir, end);
        let [count, flag] = [2 * slot, 2 * slot + 1].map(|word| ConstantOp::index(b, word as i64));
        let [zero, one] = [0, 1].map(|number| ConstantOp::int(b, Type::I32, number));
        let count = memref::LoadOp::emit(b, slots, &[count]);
        let probe = scf::ForOp::with_body(b, zero, count, one, &[count]);
        let (left, block) = (probe.iter_args(b).at(0), probe.body_block(b));
        let inner = &mut b.at(Position::End(block));
        let left = arith::SubIOp::emit(inner, left, one);
        scf::YieldOp::build(inner, &[left]);
        let left = probe.result_at(b, 0);
        let is_cut = arith::CmpIOp::emit(b, left, zero, arith::CmpIPredicate::Ne);
        let report = scf::IfOp::build(b, &[], is_cut);
        let region = report.region(b, 0);
        b.position = Position::End(b.append_block(region, &[]));
        memref::AtomicRMWOp::emit(b, one, slots, &[flag], arith::AtomicRMWKind::OrI);
        scf::YieldOp::build(b, &[]);
    }
}

/// Whether the probe has set its flag in the buffer of slots.
pub(super) fn has_cut_loops(slots: &[u8]) -> bool {
    !slots.ends_with(&[0; 4])
}
