//! Casts of `bf16`, `f8E8M0FNU` and `f4E2M1FN` as integer arithmetic, and the scaling casts as plain ones.

use std::cmp::Ordering;

use tessir_core_dialects::arith::*;
use tessir_engine::math::{ApInt, Float, FloatKind};
use tessir_engine::{Attr, Body, Builder, Op, Result, Type, Value};

use super::expand::static_operand;

const F8E8M0: Type = Type::float(FloatKind::F8E8M0FNU);
const F32_FRACTION_BITS: i64 = 23;

fn width(ir: &Body, ty: Type) -> u32 {
    ty.element_or_self(ir).width().unwrap_or_default()
}

/// The bits of a float, as an integer.
pub(super) fn bits_of(b: &mut Builder<'_>, value: Value) -> Value {
    let ty = value.ty(b).with_element(b, Type::int(width(b, value.ty(b))));
    BitcastOp::emit(b, ty, value)
}

/// Bits as the result of `op`.
fn from_bits(op: Op, b: &mut Builder<'_>, bits: Value) -> Value {
    let ty = op.result_at(b, 0).ty(b);
    BitcastOp::emit(b, ty, bits)
}

/// Builds `emit(value, constant)`.
fn with(b: &mut Builder<'_>, emit: fn(&mut Builder<'_>, Value, Value) -> Value, value: Value, constant: i64) -> Value {
    let ty = value.ty(b);
    let constant = ConstantOp::int(b, ty, constant);
    emit(b, value, constant)
}

/// Extends an integer with zeros, or truncates it, to another width.
fn resize(b: &mut Builder<'_>, value: Value, to: u32) -> Value {
    let ty = value.ty(b).with_element(b, Type::int(to));
    if to > width(b, value.ty(b)) { ExtUIOp::emit(b, ty, value) } else { TruncIOp::emit(b, ty, value) }
}

/// Converts a float to a format of another width, with the flags of `op`.
fn convert(op: Op, b: &mut Builder<'_>, value: Value, element: Type) -> Value {
    let from = value.ty(b);
    let ty = value.ty(b).with_element(b, element);
    let flags = Some(FastMathFlags::of(b, op)).filter(|&flags| flags != FastMathFlags::NONE);
    match width(b, ty).cmp(&width(b, from)) {
        Ordering::Equal => value,
        Ordering::Greater => ExtFOp::build(b, ty, value).set_fastmath(b, flags).out(b),
        Ordering::Less => TruncFOp::build(b, ty, value).set_fastmath(b, flags).out(b),
    }
}

/// The bits of an `f32` as the result of `op`.
fn from_f32_bits(op: Op, b: &mut Builder<'_>, bits: Value) -> Value {
    let single = bits.ty(b).with_element(b, Type::F32);
    let element = op.result_at(b, 0).ty(b).element_or_self(b);
    let value = BitcastOp::emit(b, single, bits);
    convert(op, b, value, element)
}

/// The operand and type of a `truncf` that asks for no rounding mode but `supported`.
fn truncated_operand(op: Op, ir: &Body, supported: RoundingMode) -> Result<(Value, Type)> {
    match op.cast::<TruncFOp>(ir).and_then(|op| op.roundingmode(ir)) {
        Some(mode) if mode != supported => {
            let found = mode.keyword();
            let supported = supported.keyword();
            Err(op.error(ir, format_args!("rounds {found}, but its expansion can only round {supported}")))
        }
        _ => static_operand(op, ir),
    }
}

pub(super) fn from_bf16(op: Op, b: &mut Builder<'_>) -> Result<Value> {
    let (value, _) = static_operand(op, b)?;
    let bits = bits_of(b, value);
    let wide = resize(b, bits, 32);
    let high = with(b, ShLIOp::emit, wide, 16);
    Ok(from_bits(op, b, high))
}

/// Adds just under half a unit, or half a unit if the kept part is odd, so that ties go to even. A carry moves on into
/// the exponent, as far as infinity.
pub(super) fn to_bf16(op: Op, b: &mut Builder<'_>) -> Result<Value> {
    let (value, ty) = truncated_operand(op, b, RoundingMode::ToNearestEven)?;
    let is_nan = CmpFOp::emit(b, value, value, CmpFPredicate::Une);
    let constants = [(Type::I32, 0x7fff), (Type::I16, 0x7fc0), (Type::I32, 16), (Type::I32, 1)];
    let [almost_half, nan, sixteen, one] = constants.map(|(element, value)| {
        let ty = ty.with_element(b, element);
        ConstantOp::int(b, ty, value)
    });
    let bits = bits_of(b, value);
    let kept = ShRUIOp::emit(b, bits, sixteen);
    let odd = AndIOp::emit(b, kept, one);
    let bias = AddIOp::emit(b, odd, almost_half);
    let biased = AddIOp::emit(b, bits, bias);
    let rounded = ShRUIOp::emit(b, biased, sixteen);
    let narrow = resize(b, rounded, 16);
    let result = SelectOp::emit(b, is_nan, nan, narrow);
    Ok(from_bits(op, b, result))
}

/// The byte is the exponent of an `f32`. The top fraction bit makes all ones a NaN, and zero the subnormal 2^-127.
pub(super) fn from_f8e8m0(op: Op, b: &mut Builder<'_>) -> Result<Value> {
    let (value, _) = static_operand(op, b)?;
    let byte = bits_of(b, value);
    let next = with(b, AddIOp::emit, byte, 1);
    let is_end = with(b, |b, lhs, rhs| CmpIOp::emit(b, lhs, rhs, CmpIPredicate::Ule), next, 1);
    let wide = resize(b, byte, 32);
    let power = with(b, ShLIOp::emit, wide, F32_FRACTION_BITS);
    let marked = with(b, OrIOp::emit, power, 1 << (F32_FRACTION_BITS - 1));
    let bits = SelectOp::emit(b, is_end, marked, power);
    Ok(from_f32_bits(op, b, bits))
}

/// Keeps the exponent alone, as the scales of block formats do.
pub(super) fn to_f8e8m0(op: Op, b: &mut Builder<'_>) -> Result<Value> {
    let (value, _) = truncated_operand(op, b, RoundingMode::TowardZero)?;
    let single = convert(op, b, value, Type::F32);
    let bits = bits_of(b, single);
    let exponent = with(b, ShRUIOp::emit, bits, F32_FRACTION_BITS);
    let byte = resize(b, exponent, 8);
    Ok(from_bits(op, b, byte))
}

/// From 1.0 on, consecutive magnitudes are consecutive values of the exponent and top fraction bit of an `f32`.
pub(super) fn from_f4e2m1(op: Op, b: &mut Builder<'_>) -> Result<Value> {
    const HALF: i64 = 252;
    let (value, _) = static_operand(op, b)?;
    let nibble = bits_of(b, value);
    let wide = resize(b, nibble, 32);
    let magnitude = with(b, AndIOp::emit, wide, 7);
    let is_subnormal = with(b, |b, lhs, rhs| CmpIOp::emit(b, lhs, rhs, CmpIPredicate::Ule), magnitude, 1);
    let subnormal = with(b, MulIOp::emit, magnitude, HALF);
    let normal = with(b, AddIOp::emit, magnitude, HALF);
    let top = SelectOp::emit(b, is_subnormal, subnormal, normal);
    let unsigned = with(b, ShLIOp::emit, top, F32_FRACTION_BITS - 1);
    let sign = with(b, AndIOp::emit, wide, 8);
    let sign = with(b, ShLIOp::emit, sign, 28);
    let bits = OrIOp::emit(b, unsigned, sign);
    Ok(from_f32_bits(op, b, bits))
}

/// Counts the midpoints between magnitudes that the value has passed. Infinities and NaNs pass them all.
pub(super) fn to_f4e2m1(op: Op, b: &mut Builder<'_>) -> Result<Value> {
    const MIDPOINTS: [f64; 7] = [0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5.0];
    let (value, ty) = truncated_operand(op, b, RoundingMode::ToNearestEven)?;
    let kind = ty.element_or_self(b).as_float().filter(|kind| kind.width() > 32).unwrap_or(FloatKind::F32);
    let value = convert(op, b, value, Type::float(kind));
    let bits = bits_of(b, value);
    let sign = with(b, ShRUIOp::emit, bits, (kind.width() - 1).into());
    let sign = resize(b, sign, 4);
    let mut result = with(b, ShLIOp::emit, sign, 3);
    // Without their signs, floats are in the order of their bits.
    let unsigned = with(b, ShLIOp::emit, bits, 1);
    for (below, midpoint) in MIDPOINTS.into_iter().enumerate() {
        let limit = ApInt::from_u128(kind.width(), Float::from_f64(kind, midpoint).bits() << 1);
        let limit =
            if ty.is_number() { Attr::ap_int(b, bits.ty(b), &limit) } else { Attr::dense_ints(b, bits.ty(b), [limit]) };
        let limit = ConstantOp::emit(b, limit);
        // A tie goes to the even magnitude.
        let passed =
            CmpIOp::emit(b, unsigned, limit, if below % 2 == 0 { CmpIPredicate::Ugt } else { CmpIPredicate::Uge });
        let step = resize(b, passed, 4);
        result = AddIOp::emit(b, result, step);
    }
    Ok(from_bits(op, b, result))
}

/// The power of two that the scale of `op` holds, as a value of the type `wide`.
fn scale_factor(op: Op, b: &mut Builder<'_>, wide: Type) -> Result<Value> {
    let scale = op.operand(b, 1);
    let element = wide.element_or_self(b);
    let ty = scale.ty(b);
    if ty.element_or_self(b) != F8E8M0 && width(b, ty) < 16 {
        let ty = ty.display(b);
        return Err(
            op.error(b, format_args!("can be expanded with a scale of f8E8M0FNU or of 16 bits or more, but has {ty}"))
        );
    }
    if ty.with_element(b, element) != wide || width(b, wide) <= 8 {
        let ty = ty.display(b);
        let wide = wide.display(b);
        return Err(
            op.error(b, format_args!("cannot be expanded, because its scale of {ty} does not extend to {wide}"))
        );
    }
    let power = convert(op, b, scale, F8E8M0);
    Ok(convert(op, b, power, element))
}

pub(super) fn scale_up(op: Op, b: &mut Builder<'_>) -> Result<Value> {
    let input = op.operand(b, 0);
    let ty = op.result_at(b, 0).ty(b);
    let flags = FastMathFlags::of(b, op);
    let factor = scale_factor(op, b, ty)?;
    let element = ty.element_or_self(b);
    let wide = convert(op, b, input, element);
    Ok(MulFOp::build(b, wide, factor).set_fastmath(b, flags).result(b))
}

pub(super) fn scale_down(op: Op, b: &mut Builder<'_>) -> Result<Value> {
    let cast = <ScalingTruncFOp as tessir_engine::OpKind>::wrap(op);
    let input = cast.input(b);
    let ty = cast.out(b).ty(b);
    let flags = cast.fastmath(b);
    let mode = cast.roundingmode(b);
    let wide = input.ty(b);
    let factor = scale_factor(op, b, wide)?;
    let scaled = DivFOp::build(b, input, factor).set_fastmath(b, flags.unwrap_or_default()).result(b);
    Ok(TruncFOp::build(b, ty, scaled).set_roundingmode(b, mode).set_fastmath(b, flags).out(b))
}
