//! Functions that are built from `exp` and `log`, without the cancellation near zero and the early overflow of their
//! defining formulas.
//!
//! Vulkan's `Log` has only an absolute error near 1, so no correction can recover the digits there. Small arguments
//! take a series instead, as long as the type needs.

use std::f64::consts::LN_2;

use tessir_engine::{Type, Value};
use tessir_spirv_dialects::spirv::*;

use super::Lowering;
use super::math::{abs, polynomial, with_sign};

/// From here on, `x * x + 1` is `x * x` in an `f32`.
const LARGE: f64 = 4096.0;

/// `x`, as an `f32` if it is narrower.
fn widen(c: &mut Lowering<'_>, x: Value) -> Value {
    if c.element(x) == Type::F64 { x } else { c.convert::<FConvertOp>(x, Type::F32) }
}

/// What `build` gives for `x`, worked out in at least 32 bits.
fn widened(c: &mut Lowering<'_>, x: Value, build: impl FnOnce(&mut Lowering<'_>, Value) -> Value) -> Value {
    let wide = widen(c, x);
    let result = build(c, wide);
    c.convert::<FConvertOp>(result, c.element(x))
}

fn exp(c: &mut Lowering<'_>, x: Value) -> Value {
    c.extended::<GlExpOp, ClExpOp>(&[x])
}

fn log(c: &mut Lowering<'_>, x: Value) -> Value {
    c.extended::<GlLogOp, ClLogOp>(&[x])
}

/// `near` where the size of `x` is below `bound`, and `far` elsewhere.
fn below(c: &mut Lowering<'_>, x: Value, bound: f64, near: Value, far: Value) -> Value {
    let size = abs(c, x);
    let is_near = c.test_float::<FOrdLessThanOp>(size, bound);
    c.select(is_near, near, far)
}

/// `x + x²/2! + x³/3! + ...` below a half.
pub(super) fn expm1(c: &mut Lowering<'_>, x: Value) -> Value {
    widened(c, x, |c, x| {
        let terms = if c.element(x) == Type::F64 { 15 } else { 8 };
        let factorial = |n: u32| (1..=n).map(f64::from).product::<f64>();
        let coefficients: Vec<f64> = (1..=terms).rev().map(|n| 1.0 / factorial(n)).collect();
        let series = polynomial(c, x, &coefficients);
        let near = c.same::<FMulOp>(&[series, x]);
        let power = exp(c, x);
        let far = c.with_float::<FSubOp>(power, 1.0);
        below(c, x, 0.5, near, far)
    })
}

/// `2 (s + s³/3 + s⁵/5 + ...)` with `s = x / (2 + x)` below a half.
pub(super) fn log1p(c: &mut Lowering<'_>, x: Value) -> Value {
    widened(c, x, |c, x| {
        let terms = if c.element(x) == Type::F64 { 17 } else { 8 };
        let coefficients: Vec<f64> = (0..terms).rev().map(|n| 1.0 / f64::from(2 * n + 1)).collect();
        let half = c.with_float::<FMulOp>(x, 0.5);
        let divisor = c.with_float::<FAddOp>(half, 1.0);
        let twice_s = c.same::<FDivOp>(&[x, divisor]);
        let s = c.with_float::<FMulOp>(twice_s, 0.5);
        let square = c.same::<FMulOp>(&[s, s]);
        let series = polynomial(c, square, &coefficients);
        let near = c.same::<FMulOp>(&[series, twice_s]);
        let sum = c.with_float::<FAddOp>(x, 1.0);
        let far = log(c, sum);
        below(c, x, 0.5, near, far)
    })
}

/// `exp(size) / 2` and `exp(-size) / 2`. The first is finite wherever it can be.
fn half_powers(c: &mut Lowering<'_>, size: Value) -> [Value; 2] {
    let half = c.with_float::<FMulOp>(size, 0.5);
    let root = exp(c, half);
    let half_root = c.with_float::<FMulOp>(root, 0.5);
    let rising = c.same::<FMulOp>(&[half_root, root]);
    let negated = c.same::<FNegateOp>(&[size]);
    let falling = exp(c, negated);
    [rising, c.with_float::<FMulOp>(falling, 0.5)]
}

pub(super) fn cosh(c: &mut Lowering<'_>, x: Value) -> Value {
    widened(c, x, |c, x| {
        let size = abs(c, x);
        let halves = half_powers(c, size);
        c.same::<FAddOp>(&halves)
    })
}

/// `(t + t / (t + 1)) / 2` with `t = expm1(|x|)` below 1.
pub(super) fn sinh(c: &mut Lowering<'_>, x: Value) -> Value {
    widened(c, x, |c, x| {
        let size = abs(c, x);
        let t = expm1(c, size);
        let power = c.with_float::<FAddOp>(t, 1.0);
        let ratio = c.same::<FDivOp>(&[t, power]);
        let sum = c.same::<FAddOp>(&[t, ratio]);
        let near = c.with_float::<FMulOp>(sum, 0.5);
        let halves = half_powers(c, size);
        let far = c.same::<FSubOp>(&halves);
        let result = below(c, x, 1.0, near, far);
        with_sign(c, result, x)
    })
}

/// `-t / (t + 2)` with `t = expm1(-2 |x|)`, which lies between -1 and 0.
pub(super) fn tanh(c: &mut Lowering<'_>, x: Value) -> Value {
    widened(c, x, |c, x| {
        let size = abs(c, x);
        let exponent = c.with_float::<FMulOp>(size, -2.0);
        let t = expm1(c, exponent);
        let dividend = abs(c, t);
        let divisor = c.with_float::<FAddOp>(t, 2.0);
        let result = c.same::<FDivOp>(&[dividend, divisor]);
        with_sign(c, result, x)
    })
}

/// `log1p(excess)`, or `log(2 size)` where `size` is too large to square.
fn area(c: &mut Lowering<'_>, size: Value, excess: Value) -> Value {
    let near = log1p(c, excess);
    let logarithm = log(c, size);
    let far = c.with_float::<FAddOp>(logarithm, LN_2);
    below(c, size, LARGE, near, far)
}

/// `log1p(|x| + x² / (1 + sqrt(1 + x²)))`.
pub(super) fn asinh(c: &mut Lowering<'_>, x: Value) -> Value {
    widened(c, x, |c, x| {
        let size = abs(c, x);
        let square = c.same::<FMulOp>(&[x, x]);
        let radicand = c.with_float::<FAddOp>(square, 1.0);
        let root = c.same::<GlSqrtOp>(&[radicand]);
        let divisor = c.with_float::<FAddOp>(root, 1.0);
        let ratio = c.same::<FDivOp>(&[square, divisor]);
        let excess = c.same::<FAddOp>(&[size, ratio]);
        let result = area(c, size, excess);
        with_sign(c, result, x)
    })
}

/// `log1p(t + sqrt(t (t + 2)))` with `t = x - 1`.
pub(super) fn acosh(c: &mut Lowering<'_>, x: Value) -> Value {
    widened(c, x, |c, x| {
        let t = c.with_float::<FSubOp>(x, 1.0);
        let sum = c.with_float::<FAddOp>(x, 1.0);
        let radicand = c.same::<FMulOp>(&[t, sum]);
        let root = c.same::<GlSqrtOp>(&[radicand]);
        let excess = c.same::<FAddOp>(&[t, root]);
        let result = area(c, x, excess);
        let is_outside = c.test_float::<FOrdLessThanOp>(x, 1.0);
        let nan = c.float_like(x, f64::NAN);
        c.select(is_outside, nan, result)
    })
}

/// `log1p(2 |x| / (1 - |x|)) / 2`.
pub(super) fn atanh(c: &mut Lowering<'_>, x: Value) -> Value {
    widened(c, x, |c, x| {
        let size = abs(c, x);
        let one = c.float_like(x, 1.0);
        let rest = c.same::<FSubOp>(&[one, size]);
        let twice = c.same::<FAddOp>(&[size, size]);
        let ratio = c.same::<FDivOp>(&[twice, rest]);
        let logarithm = log1p(c, ratio);
        let result = c.with_float::<FMulOp>(logarithm, 0.5);
        with_sign(c, result, x)
    })
}
