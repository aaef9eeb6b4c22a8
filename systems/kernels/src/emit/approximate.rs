//! `exp`, `tanh` and `erf` of `f32` and narrower floats, without a call for each lane.
//!
//! The coefficients are fits of least relative error. `exp` is within 2 units in the last place, and the others within
//! 6. NaNs stay NaNs, infinities give the limits exactly, and the sign of a zero is kept.

use tessir_core_dialects::arith::{self, CmpFPredicate, ConstantOp};
use tessir_core_dialects::math;
use tessir_engine::{OpDef, OpKind, Type, Value};

use super::code::Code;

/// An odd function that is `x * numerator(x²) / denominator(x²)` up to `limit`, and rounds to 1 from there on.
struct Sigmoid {
    limit: f64,
    numerator: &'static [f64],
    denominator: &'static [f64],
}

const TANH: Sigmoid = Sigmoid {
    limit: 9.0,
    numerator: &[1.0, 0.13383982, 0.0034989978, 2.066129e-5, 1.3419857e-8],
    denominator: &[1.0, 0.46717304, 0.025890213, 0.0003291041, 7.8047447e-7],
};

const ERF: Sigmoid = Sigmoid {
    limit: 3.92,
    numerator: &[std::f64::consts::FRAC_2_SQRT_PI, 0.18987878, 0.05267922, 0.0037428096, 0.00028433898, 2.0538957e-6],
    denominator: &[1.0, 0.5016086, 0.11389108, 0.014923946, 0.0011569255, 3.810239e-5],
};

/// `exp` within half of `ln 2` from 0.
const EXP: &[f64] = &[1.0, 1.0, 0.49999994, 0.16666521, 0.04166839, 0.008368735, 0.0013814501];
/// Below the first, `exp` rounds to 0, and above the second to infinity.
const EXP_RANGE: [f64; 2] = [-104.0, 89.0];
/// The first 9 bits of `ln 2`, whose multiples are exact.
const LN_2_HIGH: f64 = 0.693359375;
/// Adding this leaves the nearest integer in the low bits.
const ROUNDER: f64 = 12_582_912.0;
const FRACTION_BITS: i64 = 23;
const EXPONENT_BIAS: i64 = 127;

/// Whether the function `def` of the float `ty` is one of these.
pub(crate) fn is_approximated(def: &'static OpDef, ty: Type) -> bool {
    [math::ExpOp::DEF, math::TanhOp::DEF, math::ErfOp::DEF].contains(&def) && ty != Type::F64
}

/// The function `def` of `operands`, if it is one of these.
pub(super) fn approximate(code: &mut Code<'_>, def: &'static OpDef, operands: &[Value]) -> Option<Value> {
    let [x] = *operands else { return None };
    let ty = x.ty(&code.b);
    if !is_approximated(def, ty.element_or_self(&code.b)) {
        return None;
    }
    let single = ty.with_element(&code.b, Type::F32);
    let x = if ty == single { x } else { arith::ExtFOp::emit(&mut code.b, single, x) };
    let mut floats = Floats { code, ty: single };
    let result = match def {
        _ if def == math::ExpOp::DEF => floats.exp(x),
        _ if def == math::TanhOp::DEF => floats.sigmoid(x, &TANH),
        _ => floats.sigmoid(x, &ERF),
    };
    Some(if ty == single { result } else { arith::TruncFOp::emit(&mut code.b, ty, result) })
}

struct Floats<'c, 'a> {
    code: &'c mut Code<'a>,
    ty: Type,
}

impl Floats<'_, '_> {
    fn constant(&mut self, number: f64) -> Value {
        let scalar = ConstantOp::float(&mut self.code.b, Type::F32, number);
        let lanes = self.ty.as_vector(&self.code.b).map_or(1, |vector| vector.shape[0]);
        self.code.spread(scalar, lanes)
    }

    /// `x * factor + addend`.
    fn scale_add(&mut self, x: Value, factor: f64, addend: Value) -> Value {
        let factor = self.constant(factor);
        self.code.multiply_add(x, factor, addend)
    }

    fn polynomial(&mut self, x: Value, coefficients: &[f64]) -> Value {
        let coefficients: Vec<Value> = coefficients.iter().rev().map(|&number| self.constant(number)).collect();
        coefficients.into_iter().reduce(|sum, next| self.code.multiply_add(sum, x, next)).expect("there are some")
    }

    /// `then` where `x` stands in the relation `predicate` to `bound`, which a NaN never does, and else `otherwise`.
    fn choose(&mut self, x: Value, predicate: CmpFPredicate, bound: f64, [then, otherwise]: [Value; 2]) -> Value {
        let bound = self.constant(bound);
        let holds = arith::CmpFOp::emit(&mut self.code.b, x, bound, predicate);
        arith::SelectOp::emit(&mut self.code.b, holds, then, otherwise)
    }

    fn at_most(&mut self, x: Value, bound: f64) -> Value {
        let limit = self.constant(bound);
        self.choose(x, CmpFPredicate::Ogt, bound, [limit, x])
    }

    fn sigmoid(&mut self, x: Value, function: &Sigmoid) -> Value {
        let magnitude = math::AbsFOp::emit(&mut self.code.b, x);
        let near = self.at_most(magnitude, function.limit);
        let square = arith::MulFOp::emit(&mut self.code.b, near, near);
        let numerator = self.polynomial(square, function.numerator);
        let numerator = arith::MulFOp::emit(&mut self.code.b, near, numerator);
        let denominator = self.polynomial(square, function.denominator);
        let ratio = arith::DivFOp::emit(&mut self.code.b, numerator, denominator);
        let ratio = self.at_most(ratio, 1.0);
        let one = self.constant(1.0);
        let value = self.choose(magnitude, CmpFPredicate::Oge, function.limit, [one, ratio]);
        math::CopySignOp::emit(&mut self.code.b, value, x)
    }

    fn exp(&mut self, x: Value) -> Value {
        let [lowest, highest] = EXP_RANGE;
        // What underflows is computed as `exp(0)` and dropped, since some processors are slow to underflow.
        let zero = self.constant(0.0);
        let near = self.choose(x, CmpFPredicate::Olt, lowest, [zero, x]);
        let near = self.at_most(near, highest);
        let rounder = self.constant(ROUNDER);
        let shifted = self.scale_add(near, std::f64::consts::LOG2_E, rounder);
        let doublings = arith::SubFOp::emit(&mut self.code.b, shifted, rounder);
        let rest = self.scale_add(doublings, -LN_2_HIGH, near);
        let rest = self.scale_add(doublings, LN_2_HIGH - std::f64::consts::LN_2, rest);
        let mut value = self.polynomial(rest, EXP);
        for factor in self.halves_of_power(shifted) {
            value = arith::MulFOp::emit(&mut self.code.b, value, factor);
        }
        self.choose(x, CmpFPredicate::Olt, lowest, [zero, value])
    }

    /// Two normal floats whose product is 2 to the integer in the low bits of `shifted`.
    fn halves_of_power(&mut self, shifted: Value) -> [Value; 2] {
        let b = &mut self.code.b;
        let ints = self.ty.with_element(b, Type::I32);
        let bits = arith::BitcastOp::emit(b, ints, shifted);
        // The sum of the two biased exponents.
        let offset = ConstantOp::int(b, ints, i64::from((ROUNDER as f32).to_bits()) - 2 * EXPONENT_BIAS);
        let sum = arith::SubIOp::emit(b, bits, offset);
        let one = ConstantOp::int(b, ints, 1);
        let first = arith::ShRUIOp::emit(b, sum, one);
        let second = arith::SubIOp::emit(b, sum, first);
        let place = ConstantOp::int(b, ints, FRACTION_BITS);
        [first, second].map(|exponent| {
            let bits = arith::ShLIOp::emit(b, exponent, place);
            arith::BitcastOp::emit(b, self.ty, bits)
        })
    }
}
