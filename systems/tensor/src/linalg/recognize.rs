//! Tells whether the body of a generic op is that of a named op.
//!
//! A match is exact but for the order of commuting operands and for flags that only allow more, such as `fastmath`.

use tessir_core_dialects::{arith, complex, math};
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{ElementwiseKind, LinalgOp, Payload, TypeFn};

/// The body of an op with one init.
pub(super) struct Recognizer<'a> {
    ir: &'a Body,
    op: LinalgOp,
    /// How it reads the integers that it converts.
    cast: TypeFn,
}

impl<'a> Recognizer<'a> {
    /// Whether the body of `op` is `payload`, for a named op that converts by `cast`. A function may take the inputs
    /// in any order.
    pub fn matches(ir: &'a Body, op: LinalgOp, payload: Payload, cast: TypeFn) -> bool {
        let is_plain = |inner: Op| inner.has_no_effects(ir) && inner.regions(ir).len() == 0;
        op.inits(ir).len() == 1 && Self { ir, op, cast }.is(payload).is_some() && op.payload(ir).ops(ir).all(is_plain)
    }

    fn is(&self, payload: Payload) -> Option<()> {
        use ElementwiseKind::{Add, Mul, Sub};
        let num_inputs = self.op.num_inputs(self.ir);
        let out = self.op.element(self.ir, num_inputs);
        let yielded = self.op.yield_op(self.ir).operand(self.ir, 0);
        let update = |kind| match self.arguments(yielded, kind)? {
            [first, other] | [other, first] if first == out => Some(other),
            _ => None,
        };
        let either_order = |[first, second]: [Value; 2], is: &dyn Fn(Value, usize) -> bool| {
            is(first, 0) && is(second, 1) || is(first, 1) && is(second, 0)
        };
        let is_match = match payload {
            Payload::Function(kind) => {
                let applied = self.applied(yielded, kind)?;
                let takes = |input: usize| applied.operands(self.ir).any(|own| own == self.op.element(self.ir, input));
                num_inputs == kind.arity() && (0..num_inputs).all(takes)
            }
            Payload::Pool(kind) => num_inputs == 2 && self.is_input(update(kind)?, 0),
            Payload::MulAdd => {
                num_inputs == 2
                    && either_order(self.arguments(update(Add)?, Mul)?, &|factor, input| self.is_input(factor, input))
            }
            Payload::QuantizedMulAdd => {
                let is_centred = |factor: Value, input: usize| {
                    let terms = self.arguments(factor, Sub);
                    terms.is_some_and(|[value, zero]| self.is_input(value, input) && self.is_input(zero, input + 2))
                };
                num_inputs == 4 && either_order(self.arguments(update(Add)?, Mul)?, &is_centred)
            }
            _ => false,
        };
        is_match.then_some(())
    }

    /// Whether `value` is the element of `input`, converted as the named op would.
    fn is_input(&self, value: Value, input: usize) -> bool {
        let element = self.op.element(self.ir, input);
        let conversions: &[&OpDef] = match self.cast {
            TypeFn::CastUnsigned => &[arith::ExtUIOp::DEF, arith::UIToFPOp::DEF, arith::FPToUIOp::DEF],
            _ => &[arith::ExtSIOp::DEF, arith::SIToFPOp::DEF, arith::FPToSIOp::DEF],
        };
        let converts = |op: Op| {
            let def = op.def(self.ir);
            let rounds_to_nearest =
                op.cast::<arith::TruncFOp>(self.ir).is_some_and(|op| op.roundingmode(self.ir).is_none());
            (conversions.contains(&def)
                || [arith::ExtFOp::DEF, arith::TruncIOp::DEF].contains(&def)
                || rounds_to_nearest)
                && op.operand(self.ir, 0) == element
        };
        value == element || value.defining_op(self.ir).is_some_and(converts)
    }

    fn arguments(&self, value: Value, kind: ElementwiseKind) -> Option<[Value; 2]> {
        let op = self.applied(value, kind)?;
        Some([op.operand(self.ir, 0), op.operand(self.ir, 1)])
    }

    /// The op that gives `value`, if it is the one by which a named op computes `kind`.
    fn applied(&self, value: Value, kind: ElementwiseKind) -> Option<Op> {
        use ElementwiseKind::*;
        let ty = value.ty(self.ir);
        let defs: &[&OpDef] = match kind {
            _ if ty.is_index() || ty.shape(self.ir).is_some() => &[],
            Add if ty == Type::I1 => &[arith::OrIOp::DEF],
            Mul if ty == Type::I1 => &[arith::AndIOp::DEF],
            _ if ty == Type::I1 => &[],
            Exp => &[math::ExpOp::DEF],
            Add => &[arith::AddFOp::DEF, arith::AddIOp::DEF, complex::AddOp::DEF],
            Sub => &[arith::SubFOp::DEF, arith::SubIOp::DEF, complex::SubOp::DEF],
            Mul => &[arith::MulFOp::DEF, arith::MulIOp::DEF, complex::MulOp::DEF],
            Div => &[arith::DivFOp::DEF, arith::DivSIOp::DEF, complex::DivOp::DEF],
            MaxSigned => &[arith::MaximumFOp::DEF, arith::MaxSIOp::DEF],
            MinSigned => &[arith::MinimumFOp::DEF, arith::MinSIOp::DEF],
            MaxUnsigned => &[arith::MaxUIOp::DEF],
            MinUnsigned => &[arith::MinUIOp::DEF],
            _ => &[],
        };
        value.defining_op(self.ir).filter(|op| defs.contains(&op.def(self.ir)))
    }
}

/// How a body that is `out + lhs * rhs` converts its inputs, if it is that.
pub(super) fn product_cast(ir: &Body, op: LinalgOp) -> Option<TypeFn> {
    [TypeFn::CastSigned, TypeFn::CastUnsigned]
        .into_iter()
        .find(|&cast| Recognizer::matches(ir, op, Payload::MulAdd, cast))
}
