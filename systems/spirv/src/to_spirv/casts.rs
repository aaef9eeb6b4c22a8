//! The lowerings of conversions between numbers.

use tessir_core_dialects::arith::{self, RoundingMode};
use tessir_engine::{Op, OpKind, Type, Value};
use tessir_spirv_dialects::spirv::spec::FPRoundingMode;
use tessir_spirv_dialects::spirv::*;

use super::Lowering;
use super::numbers::Upper;

/// The element types of the operand and the result of `op`, and the converted one of the result.
fn elements(op: Op, c: &mut Lowering<'_>) -> Option<[Type; 3]> {
    Some([c.element(op.operand(c, 0)), c.element(op.result_at(c, 0)), c.result_type(op)?.element_or_self(c)])
}

pub(super) fn resize(op: Op, c: &mut Lowering<'_>, upper: Upper) -> Option<()> {
    c.require_numbers(op)?;
    let [from, to, element] = elements(op, c)?;
    let mut value = c.operand(op, 0);
    if from == Type::I1 {
        value = c.bool_to_int(value, element, upper);
    } else if c.bits(to) > c.bits(from) {
        value = c.extend(value, from, upper);
    }
    let result = c.resize(value, element, upper);
    c.finish_with(op, result)
}

pub(super) fn to_float<T: OpKind>(op: Op, c: &mut Lowering<'_>, upper: Upper) -> Option<()> {
    let [from, _, element] = elements(op, c)?;
    c.map_floats(op, |c, values| {
        if from == Type::I1 {
            let ty = c.like(values[0], element);
            let [zero, one] =
                [0.0, if upper == Upper::Sign { -1.0 } else { 1.0 }].map(|value| ConstantOp::float(c, ty, value));
            return c.select(values[0], one, zero);
        }
        let value = c.extend(values[0], from, upper);
        c.convert::<T>(value, element)
    })
}

pub(super) fn to_int<T: OpKind>(op: Op, c: &mut Lowering<'_>) -> Option<()> {
    let [.., element] = elements(op, c)?;
    c.map_floats(op, |c, values| {
        let int = c.convert::<T>(values[0], if element == Type::I1 { Type::I32 } else { element });
        c.resize(int, element, Upper::Any)
    })
}

pub(super) fn extend_float(op: arith::ExtFOp, c: &mut Lowering<'_>) -> Option<()> {
    let [.., element] = elements(*op, c)?;
    c.map_floats(*op, |c, values| c.convert::<FConvertOp>(values[0], element))
}

pub(super) fn truncate_float(op: arith::TruncFOp, c: &mut Lowering<'_>) -> Option<()> {
    let [_, to, element] = elements(*op, c)?;
    let mode = match op.roundingmode(c) {
        None => None,
        Some(RoundingMode::ToNearestEven) => Some(FPRoundingMode::RTE),
        Some(RoundingMode::Downward) => Some(FPRoundingMode::RTN),
        Some(RoundingMode::Upward) => Some(FPRoundingMode::RTP),
        Some(RoundingMode::TowardZero) => Some(FPRoundingMode::RTZ),
        Some(_) => return c.refuse("SPIR-V cannot round ties away from zero"),
    };
    // A shader may name a mode only for a conversion whose result is stored in 16 bits.
    let decoration = mode.filter(|_| c.target.is_kernel() && to == element);
    let direction = mode.filter(|&mode| decoration.is_none() && mode != FPRoundingMode::RTE);
    if direction.is_some() {
        c.require_bits(to)?;
    }
    c.map_floats(*op, |c, values| {
        let result = c.convert::<FConvertOp>(values[0], element);
        if let Some((new, mode)) = result.defining_op(c).zip(decoration) {
            let mode = mode.attr(c);
            c.set_attr(new, ROUNDING_MODE, Some(mode));
        }
        direction.map_or(result, |direction| redirect(c, values[0], result, to, direction))
    })
}

/// `exact`, rounded in `direction` to the float type `to`. `near` has been rounded either way, so it is the answer or
/// its neighbour, whose bits differ by one.
fn redirect(c: &mut Lowering<'_>, exact: Value, near: Value, to: Type, direction: FPRoundingMode) -> Value {
    let bits = c.float_to_bits(near, to);
    let near = c.bits_to_float(bits, to, c.element(near));
    let back = c.convert::<FConvertOp>(near, c.element(exact));
    let sizes = [back, exact].map(|value| c.extended::<GlFAbsOp, ClFAbsOp>(&[value]));
    let is_too_large = c.test::<FOrdGreaterThanOp>(&sizes);
    let is_wrong = match direction {
        FPRoundingMode::RTP => c.test::<FOrdLessThanOp>(&[back, exact]),
        FPRoundingMode::RTN => c.test::<FOrdGreaterThanOp>(&[back, exact]),
        _ => is_too_large,
    };
    let [smaller, larger] = [-1, 1].map(|step| c.with_int::<IAddOp>(bits, step));
    let neighbour = c.select(is_too_large, smaller, larger);
    let neighbour = c.bits_to_float(neighbour, to, c.element(near));
    c.select(is_wrong, neighbour, near)
}

pub(super) fn bitcast(op: arith::BitcastOp, c: &mut Lowering<'_>) -> Option<()> {
    let [from, to, element] = elements(*op, c)?;
    let ty = op.input(c).ty(c);
    c.require(ty.is_number() || ty.as_vector(c).is_some(), "it must work on scalars or vectors")?;
    let is_native = c.ty(from) == Some(from) && element == to;
    if !is_native {
        c.require_bits(from).and(c.require_bits(to))?;
    }
    let mut value = c.adapt(op, arith::BitcastOp::input);
    if !is_native && c.element(value).is_float() {
        value = c.float_to_bits(value, from);
    }
    let result = match () {
        () if is_native => c.convert::<BitcastOp>(value, element),
        () if element.is_float() => c.bits_to_float(value, to, element),
        () => c.resize(value, element, Upper::Zero),
    };
    c.finish_with(*op, result)
}
