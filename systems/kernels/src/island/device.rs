//! Which ops a GPU can compute. The others stay on the host.

use tessir_core_dialects::math;
use tessir_engine::{Body, Op, OpDef, OpKind, Type};

use super::payload::small_power;
use crate::emit::is_approximated;
use crate::plan::Device;

/// The ops of `math` that need no more than a device's arithmetic. `roundeven` is none: lavapipe's is wrong for `f64`.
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
    math::RoundOp::DEF,
    math::RsqrtOp::DEF,
    math::SqrtOp::DEF,
    math::TruncOp::DEF,
];

/// Whether `op` on the float `ty` needs a function of the device.
fn is_function(ir: &Body, op: Op, ty: Type) -> bool {
    let def = op.def(ir);
    let is_multiplied_out = def == math::FPowIOp::DEF && small_power(ir, op).is_some();
    def.dialect() == &math::DIALECT && !EXACT.contains(&def) && !is_approximated(def, ty) && !is_multiplied_out
}

impl Device<'_> {
    /// Whether it has `op`, the ops of its body, and their floats.
    pub(super) fn can_run(self, ir: &Body, op: Op) -> bool {
        op.walk(ir).all(|op| {
            let def = op.def(ir);
            let has =
                |ty: Type| self.floats.contains(&ty) && (self.functions.contains(&ty) || !is_function(ir, op, ty));
            let types = op.operands(ir).types().chain(op.results(ir).types());
            let is_refused = self.host_ops.iter().any(|name| name == def.name());
            !is_refused && types.map(|ty| ty.element_or_self(ir)).filter(|ty| ty.is_float()).all(has)
        })
    }
}
