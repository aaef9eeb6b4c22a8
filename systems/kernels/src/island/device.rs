//! Which ops a GPU can compute. The others stay on the host.

use tessir_core_dialects::math;
use tessir_engine::{Body, Op, OpDef, OpKind, Type};

use crate::plan::Device;

/// The ops of `math` that need no more than a device's arithmetic.
const EXACT: &[&OpDef] = &[
    math::AbsFOp::DEF,
    math::CeilOp::DEF,
    math::ClampFOp::DEF,
    math::CopySignOp::DEF,
    math::FloorOp::DEF,
    math::FmaOp::DEF,
    math::IsFiniteOp::DEF,
    math::IsInfOp::DEF,
    math::IsNaNOp::DEF,
    math::IsNormalOp::DEF,
    math::RoundEvenOp::DEF,
    math::RoundOp::DEF,
    math::RsqrtOp::DEF,
    math::SqrtOp::DEF,
    math::TruncOp::DEF,
];

impl Device<'_> {
    /// Whether it has `op`, the ops of its body, and their floats.
    pub(super) fn can_run(self, ir: &Body, op: Op) -> bool {
        op.walk(ir).all(|op| {
            let def = op.def(ir);
            let is_function = def.dialect() == &math::DIALECT && !EXACT.contains(&def);
            let has = |ty: Type| self.floats.contains(&ty) && (!is_function || self.functions.contains(&ty));
            let types = op.operands(ir).types().chain(op.results(ir).types());
            let is_refused = self.host_ops.iter().any(|name| name == def.name());
            !is_refused && types.map(|ty| ty.element_or_self(ir)).filter(|ty| ty.is_float()).all(has)
        })
    }
}
