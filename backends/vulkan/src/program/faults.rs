//! What a kernel finds wrong only as it runs. It sets a bit in the slot that follows those of its arguments.

use tessir_core_dialects::arith::{self, CmpIPredicate, ConstantOp};
use tessir_core_dialects::{memref, scf};
use tessir_engine::{Body, Builder, Context, Type, Value};
use tessir_gpu_dialects::gpu::{self, ShuffleMode};

/// The slot as the host gives it: in the lower word a number that no compiler knows, and in the upper one no faults.
pub(super) const INITIAL_SLOT: i64 = 2;

#[derive(Clone, Copy)]
pub(super) enum KernelFault {
    LoopsCutShort = 1,
    WideShuffle = 2,
}

impl KernelFault {
    /// The fault that a kernel has left in its buffer of slots.
    pub(super) fn found_in(slots: &[u8]) -> Option<Self> {
        let bits = u32::from_ne_bytes(*slots.last_chunk()?);
        [Self::LoopsCutShort, Self::WideShuffle].into_iter().find(|&fault| bits & fault as u32 != 0)
    }

    pub(super) fn message(self) -> &'static str {
        match self {
            Self::LoopsCutShort => {
                "its loops take more than the 65,535 iterations in all that lavapipe gives a thread; \
                 spread the work over more threads"
            }
            Self::WideShuffle => {
                "a 'gpu.shuffle' is wider than this device's subgroups; take its width from `gpu.subgroup_size`"
            }
        }
    }
}

/// Where that slot is in a flattened kernel.
#[derive(Clone, Copy)]
pub(super) struct FaultSlot {
    pub(super) slots: Value,
    pub(super) position: usize,
}

impl FaultSlot {
    /// Builds a load of the lower word.
    pub(super) fn opaque_number(self, b: &mut Builder<'_>) -> Value {
        let word = ConstantOp::index(b, 2 * self.position as i64);
        memref::LoadOp::emit(b, self.slots, &[word])
    }

    /// Builds what reports `fault` if `condition` holds.
    pub(super) fn report(self, b: &mut Builder<'_>, condition: Value, fault: KernelFault) {
        scf::IfOp::with_then(b, condition, |b| {
            let word = ConstantOp::index(b, 2 * self.position as i64 + 1);
            let bit = ConstantOp::int(b, Type::I32, fault as i64);
            memref::AtomicRMWOp::emit(b, bit, self.slots, &[word], arith::AtomicRMWKind::OrI);
        });
    }
}

/// Checks each shuffle whose width is not a constant. The conversion to SPIR-V judges the others.
pub(super) fn check_shuffles(cx: &Context, ir: &mut Body, slot: FaultSlot, subgroup_size: i64) {
    let shuffles: Vec<gpu::ShuffleOp> = ir.walk().filter_map(|op| op.cast(ir)).collect();
    for shuffle in shuffles {
        let b = &mut Builder::before(cx, ir, *shuffle);
        let width = shuffle.width(b);
        if width.constant(b).is_some() {
            continue;
        }
        let size = ConstantOp::int(b, Type::I32, subgroup_size);
        let mut is_wrong = arith::CmpIOp::emit(b, width, size, CmpIPredicate::Ugt);
        if shuffle.mode(b) == ShuffleMode::Xor {
            let distance = shuffle.offset(b);
            let leaves = arith::CmpIOp::emit(b, distance, size, CmpIPredicate::Uge);
            is_wrong = arith::AndIOp::emit(b, is_wrong, leaves);
        }
        slot.report(b, is_wrong, KernelFault::WideShuffle);
    }
}
