//! The reductions whose result does not depend on how their terms are grouped: those of integers.

use tessir_core_dialects::arith::{self, ConstantOp};
use tessir_engine::*;

type Combine = fn(&mut Builder<'_>, Value, Value) -> Value;

/// A region of `scf.reduce` that is one associative op.
#[derive(Clone, Copy)]
pub(super) struct Reduction {
    pub(super) ty: Type,
    /// The number that changes nothing.
    neutral: i64,
    /// Builds the op without its promises about overflow, which held only for the original order.
    pub(super) combine: Combine,
}

impl Reduction {
    pub(super) fn of(ir: &Body, region: Region) -> Option<Self> {
        let block = region.entry(ir)?;
        let &[op, end] = &block.ops(ir).take(3).collect::<Vec<_>>()[..] else { return None };
        let ty = block.arg(ir, 0).ty(ir);
        let width = ty.constant_width().filter(|&width| ty.is_int_or_index() && (1..=64).contains(&width))?;
        let lowest = i64::MIN >> (64 - width);
        let kinds: [(&OpDef, i64, Combine); 9] = [
            (arith::AddIOp::DEF, 0, arith::AddIOp::emit),
            (arith::MulIOp::DEF, 1, arith::MulIOp::emit),
            (arith::AndIOp::DEF, -1, arith::AndIOp::emit),
            (arith::OrIOp::DEF, 0, arith::OrIOp::emit),
            (arith::XOrIOp::DEF, 0, arith::XOrIOp::emit),
            (arith::MaxSIOp::DEF, lowest, arith::MaxSIOp::emit),
            (arith::MinSIOp::DEF, !lowest, arith::MinSIOp::emit),
            (arith::MaxUIOp::DEF, 0, arith::MaxUIOp::emit),
            (arith::MinUIOp::DEF, -1, arith::MinUIOp::emit),
        ];
        let (_, neutral, combine) = kinds.into_iter().find(|kind| kind.0 == op.def(ir))?;
        let takes_both = block.args(ir).all(|argument| op.operands(ir).any(|operand| operand == argument));
        (takes_both && end.operand(ir, 0) == op.result_at(ir, 0)).then_some(Self { ty, neutral, combine })
    }

    pub(super) fn emit_neutral(self, b: &mut Builder<'_>) -> Value {
        ConstantOp::int(b, self.ty, self.neutral)
    }
}
