//! How a structured op combines terms into an init.

use tessir_engine::*;
use tessir_tensor_dialects::linalg::LinalgOp;
use tessir_vector_dialects::vector::CombiningKind;

use crate::tiling::Refusable;

/// The op that combines an init's element with a term, in a body that does nothing else with that element.
#[derive(Clone, Copy)]
pub(crate) struct Reducer {
    op: Op,
    pub kind: CombiningKind,
    /// The term that changes nothing.
    pub neutral: Attr,
    /// What is combined with the element.
    pub term: Value,
}

impl Reducer {
    /// That of the init at `position` among the operands.
    pub fn of(ir: &Body, op: LinalgOp, position: usize) -> Refusable<Self> {
        let found = || {
            let element = op.element(ir, position);
            let used = element.single_use(ir)?;
            let kind = CombiningKind::of_op(used.op.def(ir))?;
            let end = Use { op: *op.yield_op(ir), index: position - op.num_inputs(ir) };
            let neutral = kind.neutral(ir, element.ty(ir))?;
            let term = used.op.operand(ir, 1 - used.index);
            (used.op.result_at(ir, 0).single_use(ir) == Some(end)).then_some(Self { op: used.op, kind, neutral, term })
        };
        found().ok_or_else(|| "its reduction is not one sum, product, extremum or bitwise op".into())
    }

    /// Builds a copy of the op on two other values.
    pub fn combine(self, b: &mut Builder<'_>, lhs: Value, rhs: Value) -> Value {
        let position = b.position;
        let copy = b.clone_op(self.op, position, &mut Mapping::default());
        b.set_operands(copy, &[lhs, rhs]);
        copy.result_at(b, 0)
    }
}
