//! Functions in terms of more basic ones, arranged so that no step overflows or cancels unless the result does.
//! The floats have at least 32 bits.

use tessir_core_dialects::arith::CmpFPredicate::{Oeq, Ogt, Olt, Uno};
use tessir_core_dialects::arith::{AddIOp, BitcastOp, ConstantOp, FPToSIOp, ShLIOp};
use tessir_engine::Type;
use tessir_engine::math::{Float, FloatKind};

use super::term::Term;

fn ln_2(like: Term<'_>) -> Term<'_> {
    let digits = "0.6931471805599453094172321214581765680755";
    like.exactly(Float::parse(like.kind, digits).expect("it is a decimal number"))
}

/// `exp(x) / 2` and `exp(-x) / 2`, for `x` that is not negative.
fn half_powers(x: Term<'_>) -> [Term<'_>; 2] {
    let half = x.constant(0.5);
    let root = (x * half).exp();
    [half * root * root, half / root / root]
}

pub(super) fn cosh([x]: [Term<'_>; 1]) -> Term<'_> {
    let [rising, falling] = half_powers(x.abs());
    rising + falling
}

pub(super) fn sinh([x]: [Term<'_>; 1]) -> Term<'_> {
    let [half, one] = [0.5, 1.0].map(|number| x.constant(number));
    let size = x.abs();
    let excess = size.expm1();
    let near = half * (excess + excess / (excess + one));
    let [rising, falling] = half_powers(size);
    size.choose(Olt, one, near, rising - falling).copysign(x)
}

pub(super) fn tanh([x]: [Term<'_>; 1]) -> Term<'_> {
    let excess = (x.abs() * x.constant(-2.0)).expm1();
    (excess / (excess + x.constant(2.0))).copysign(x)
}

/// `log(2 x)` where one is nothing beside the square of `x`, and `near` elsewhere.
fn log_of_twice_or<'a>(x: Term<'a>, near: Term<'a>) -> Term<'a> {
    let large = x.exactly(Float::power_of_two(x.kind, x.kind.precision() as i32 / 2 + 1));
    x.choose(Ogt, large, x.log() + ln_2(x), near)
}

pub(super) fn asinh([x]: [Term<'_>; 1]) -> Term<'_> {
    let one = x.constant(1.0);
    let size = x.abs();
    let square = size * size;
    let near = (size + square / (one + (one + square).sqrt())).log1p();
    log_of_twice_or(size, near).copysign(x)
}

pub(super) fn acosh([x]: [Term<'_>; 1]) -> Term<'_> {
    let one = x.constant(1.0);
    let excess = x - one;
    log_of_twice_or(x, (excess + excess.sqrt() * (x + one).sqrt()).log1p())
}

pub(super) fn atanh([x]: [Term<'_>; 1]) -> Term<'_> {
    let size = x.abs();
    (x.constant(0.5) * ((size + size) / (x.constant(1.0) - size)).log1p()).copysign(x)
}

/// Two to the power `whole`, which is the exponent of a normal number.
fn power_of_two(whole: Term<'_>) -> Term<'_> {
    let one = whole.constant(1.0);
    let kind = whole.kind;
    whole.then(&|b| {
        let ty = whole.value.ty(b);
        let bits = ty.with_element(b, Type::int(kind.width()));
        let exponent = FPToSIOp::emit(b, bits, whole.value);
        // Only `f80` stores its leading bit.
        let place = ConstantOp::int(b, bits, i64::from(kind.precision() - u32::from(kind != FloatKind::F80)));
        let step = ShLIOp::emit(b, exponent, place);
        let start = BitcastOp::emit(b, bits, one.value);
        let sum = AddIOp::emit(b, start, step);
        BitcastOp::emit(b, ty, sum)
    })
}

/// Only the fraction of `x` goes through `exp`, so whole powers are exact.
pub(super) fn exp2([x]: [Term<'_>; 1]) -> Term<'_> {
    // Past this the result is zero or infinite. A NaN is clamped too, and comes back in the fraction.
    let limit = x.constant(f64::from(x.kind.bias() / 2 * 3));
    let clamped = x.abs().choose(Olt, limit, x, limit.copysign(x));
    let whole = clamped.round_even();
    let first = (whole * x.constant(0.5)).round_even();
    ((x - whole) * ln_2(x)).exp() * power_of_two(first) * power_of_two(whole - first)
}

/// `x` as a sum of two numbers with half as many digits.
fn halves(x: Term<'_>) -> [Term<'_>; 2] {
    let spread = x * x.constant(f64::from(x.kind.precision().div_ceil(2)).exp2() + 1.0);
    let high = spread - (spread - x);
    [high, x - high]
}

/// Adds what rounding the product and the sum loses, which Dekker's and Knuth's methods give exactly.
pub(super) fn fma<'a>([a, b, c]: [Term<'a>; 3]) -> Term<'a> {
    let [zero, one, down, up, infinity] = [0.0, 1.0, 0.25, 4.0, f64::INFINITY].map(|number| a.constant(number));
    // The sum can bring a product that overflows back in range.
    let size = (a * b).abs();
    let is_scaled = |yes, no| size.choose(Oeq, infinity, a.abs().choose(Ogt, one, yes, no), no);
    let [factor, addend] = [a, c].map(|term| term * is_scaled(down, one));
    let product = factor * b;
    let [a_high, a_low] = halves(factor);
    let [b_high, b_low] = halves(b);
    let product_error = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low;
    let sum = product + addend;
    let added = sum - product;
    let error = (product - (sum - added)) + (addend - added) + product_error;
    let is_mended = |yes, no| error.abs().choose(Ogt, zero, error.abs().choose(Olt, infinity, yes, no), no);
    let result = is_mended(sum + error, sum) * is_scaled(up, one);
    // A product that underflows keeps its sign when zero is added.
    let if_not_zero = |term: Term<'a>, yes| term.choose(Oeq, zero, result, yes);
    let result = c.choose(Oeq, zero, if_not_zero(a, if_not_zero(b, a * b)), result);
    // An infinite addend outweighs the product of any finite factors.
    let finite_part = (a * zero) * (b * zero);
    result.choose(Uno, result, c.abs().choose(Oeq, infinity, c + finite_part, result), result)
}

/// `x` to the power one half, which unlike the square root is positive for every zero and infinity.
pub(super) fn half_power([x]: [Term<'_>; 1]) -> Term<'_> {
    x.choose(Oeq, x.constant(f64::NEG_INFINITY), x, x.sqrt()).abs()
}
