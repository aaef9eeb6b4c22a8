//! Two ways in which Mesa's device on the CPU would give wrong results without a word.

use tessir_core_dialects::arith::{self, ConstantOp};
use tessir_core_dialects::scf;
use tessir_engine::{Body, Builder, Context, Op, Position, Type};
use tessir_gpu_dialects::gpu;
use tessir_spirv_dialects::spirv::spec::MemorySemantics;
use tessir_spirv_dialects::spirv::{self, Enumerant};

use super::faults::{FaultSlot, KernelFault};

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
/// that notices this.
pub(super) fn add_probe(cx: &Context, ir: &mut Body, slot: FaultSlot) {
    for end in ir.walk().filter(|op| op.is::<gpu::ReturnOp>(ir)).collect::<Vec<_>>() {
        let b = &mut Builder::before(cx, ir, end);
        let [zero, one] = [0, 1].map(|number| ConstantOp::int(b, Type::I32, number));
        let count = slot.opaque_number(b);
        let probe = scf::ForOp::with_body(b, zero, count, one, &[count]);
        let left = probe.iter_args(b).at(0);
        let block = probe.body_block(b);
        let inner = &mut b.at(Position::End(block));
        let left = arith::SubIOp::emit(inner, left, one);
        scf::YieldOp::build(inner, &[left]);
        let left = probe.result_at(b, 0);
        let is_cut = arith::CmpIOp::emit(b, left, zero, arith::CmpIPredicate::Ne);
        slot.report(b, is_cut, KernelFault::LoopsCutShort);
    }
}
