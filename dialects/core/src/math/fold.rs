//! Folds of `math` ops on constants. Functions that need the C library fold only in `f32` and `f64`.

use tessir_engine::math::{ApInt, Float, FloatKind, Rounding};
use tessir_engine::{Folded, Folder, Op};

use super::libm::{self, Unary};
use crate::arith::constant::{fold_binary, fold_unary, int_result, known};

fn is_native(value: Float) -> bool {
    matches!(value.kind(), FloatKind::F32 | FloatKind::F64)
}

fn call(op: Op, f: &Folder<'_>, function: &Unary, in_domain: fn(Float) -> bool) -> Option<Folded> {
    fold_unary(op, f, |&x: &Float| match x.kind() {
        FloatKind::F32 if in_domain(x) => Some(Float::from(function.0(x.to_f32()))),
        FloatKind::F64 if in_domain(x) => Some(Float::from(function.1(x.to_f64()))),
        _ => None,
    })
}

fn call_binary(op: Op, f: &Folder<'_>, single: fn(f32, f32) -> f32, double: fn(f64, f64) -> f64) -> Option<Folded> {
    fold_binary(op, f, |&x: &Float, &y| match x.kind() {
        FloatKind::F32 => Some(Float::from(single(x.to_f32(), y.to_f32()))),
        FloatKind::F64 => Some(Float::from(double(x.to_f64(), y.to_f64()))),
        _ => None,
    })
}

fn round_native(op: Op, f: &Folder<'_>, rounding: Rounding) -> Option<Folded> {
    fold_unary(op, f, |&x: &Float| is_native(x).then(|| x.round_to_integral(rounding)))
}

fn classify(op: Op, f: &Folder<'_>, test: fn(Float) -> bool) -> Option<Folded> {
    int_result(f, op, test(known(f, op.operand(f, 0))?).into())
}

fn count(op: Op, f: &Folder<'_>, bits: fn(&ApInt) -> u32) -> Option<Folded> {
    fold_unary(op, f, |x: &ApInt| Some(ApInt::from_u64(x.width(), bits(x).into())))
}

/// Defines each fold as a helper with its further arguments.
macro_rules! folds {
    ($($name:ident = $helper:ident($($argument:expr),*);)*) => {$(
        pub(super) fn $name(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
            $helper(op, f, $($argument),*)
        }
    )*};
}

const EVERYWHERE: fn(Float) -> bool = |_| true;
const UNSIGNED: fn(Float) -> bool = |x| !x.is_negative();

folds! {
    acos = call(&libm::ACOS, EVERYWHERE);
    acosh = call(&libm::ACOSH, EVERYWHERE);
    asin = call(&libm::ASIN, EVERYWHERE);
    asinh = call(&libm::ASINH, EVERYWHERE);
    atan = call(&libm::ATAN, EVERYWHERE);
    atanh = call(&libm::ATANH, EVERYWHERE);
    cos = call(&libm::COS, EVERYWHERE);
    cosh = call(&libm::COSH, EVERYWHERE);
    erf = call(&libm::ERF, EVERYWHERE);
    erfc = call(&libm::ERFC, EVERYWHERE);
    exp = call(&libm::EXP, EVERYWHERE);
    exp2 = call(&libm::EXP2, EVERYWHERE);
    expm1 = call(&libm::EXPM1, EVERYWHERE);
    log = call(&libm::LOG, UNSIGNED);
    log10 = call(&libm::LOG10, UNSIGNED);
    log1p = call(&libm::LOG1P, |x| !(Float::one(x.kind()) + x).is_negative());
    log2 = call(&libm::LOG2, UNSIGNED);
    sin = call(&libm::SIN, EVERYWHERE);
    sinh = call(&libm::SINH, EVERYWHERE);
    sqrt = call(&libm::SQRT, UNSIGNED);
    tan = call(&libm::TAN, EVERYWHERE);
    tanh = call(&libm::TANH, EVERYWHERE);
    atan2 = call_binary(f32::atan2, f64::atan2);
    powf = call_binary(f32::powf, f64::powf);

    absf = fold_unary(|x: &Float| Some(x.abs()));
    copysign = fold_binary(|x: &Float, &sign| Some(x.copy_sign(sign)));
    ceil = fold_unary(|x: &Float| Some(x.round_to_integral(Rounding::Up)));
    floor = fold_unary(|x: &Float| Some(x.round_to_integral(Rounding::Down)));
    round = round_native(Rounding::NearestAway);
    roundeven = fold_unary(|x: &Float| Some(x.round_to_integral(Rounding::NearestEven)));
    trunc = round_native(Rounding::TowardZero);
    isfinite = classify(Float::is_finite);
    isinf = classify(Float::is_infinite);
    isnan = classify(Float::is_nan);
    isnormal = classify(Float::is_normal);

    absi = fold_unary(|x: &ApInt| Some(x.wrapping_abs()));
    ctlz = count(ApInt::leading_zeros);
    cttz = count(ApInt::trailing_zeros);
    ctpop = count(ApInt::count_ones);
    ipowi = fold_binary(power);
}

/// The widest integer whose powers are folded: the time grows with the cube of the width.
const WIDEST_POWER: u32 = 4096;

/// A negative exponent gives the reciprocal, rounded towards zero.
fn power(base: &ApInt, exponent: &ApInt) -> Option<ApInt> {
    let width = base.width();
    if !exponent.is_negative() {
        return (width <= WIDEST_POWER).then(|| base.wrapping_pow(exponent));
    }
    if base.is_one() || base.is_all_ones() {
        return Some(if exponent.bit(0) { base.clone() } else { ApInt::one(width) });
    }
    (!base.is_zero()).then(|| ApInt::zero(width))
}
