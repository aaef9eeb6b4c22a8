//! Complex functions in terms of real ones.

use tessir_dialects::llvm::FCmpPredicate::{Oeq, Olt, One, Ord, Uno};

use super::real::{Condition, Real};

/// The real and the imaginary part.
pub(super) type Complex<'a> = [Real<'a>; 2];

fn pick<'a>(condition: Condition<'a>, yes: Complex<'a>, no: Complex<'a>) -> Complex<'a> {
    [0, 1].map(|part| condition.pick(yes[part], no[part]))
}

fn is_zero([a, b]: Complex<'_>) -> Condition<'_> {
    let zero = a.constant(0.0);
    a.is(Oeq, zero) & b.is(Oeq, zero)
}

pub(super) fn mul<'a>([a, b]: Complex<'a>, [c, d]: Complex<'a>) -> Complex<'a> {
    [c * a - d * b, b * c + a * d]
}

/// Overflows where the square of the divisor does.
pub(super) fn div_directly<'a>([a, b]: Complex<'a>, [c, d]: Complex<'a>) -> Complex<'a> {
    let norm = c * c + d * d;
    [a * c + b * d, b * c - a * d].map(|part| part / norm)
}

/// Smith's method, which scales by the larger part of the divisor.
fn div_scaled<'a>([a, b]: Complex<'a>, [c, d]: Complex<'a>) -> Complex<'a> {
    let is_steep = c.abs().is(Olt, d.abs());
    // Multiplying both numbers by -i makes the real part of the divisor the larger one.
    let ([a, b], [c, d]) = (pick(is_steep, [b, -a], [a, b]), pick(is_steep, [d, -c], [c, d]));
    let ratio = d / c;
    let norm = c + ratio * d;
    [a + b * ratio, b - a * ratio].map(|part| part / norm)
}

/// [`div_scaled`], with the infinities and zeros that annex G of the C standard asks for where that gives two NaNs.
pub(super) fn div_carefully<'a>(x: Complex<'a>, y: Complex<'a>) -> Complex<'a> {
    let quotient = div_scaled(x, y);
    let [zero, one, infinity] = [0.0, 1.0, f64::INFINITY].map(|number| x[0].constant(number));
    let is_finite = |[a, b]: Complex<'a>| a.abs().is(One, infinity) & b.abs().is(One, infinity);
    let is_infinite = |[a, b]: Complex<'a>| a.abs().is(Oeq, infinity) | b.abs().is(Oeq, infinity);
    let direction = |z: Complex<'a>| z.map(|part| part.abs().is(Oeq, infinity).pick(one, zero).copysign(part));
    let towards =
        |size: Real<'a>, [a, b]: Complex<'a>, [c, d]: Complex<'a>| [size * (a * c + b * d), size * (b * c - a * d)];
    let mended = pick(is_finite(x) & is_infinite(y), towards(zero, x, direction(y)), quotient);
    let mended = pick(is_infinite(x) & is_finite(y), towards(infinity, direction(x), y), mended);
    let pole = infinity.copysign(y[0]);
    let mended = pick(is_zero(y) & (x[0].is(Ord, zero) | x[1].is(Ord, zero)), x.map(|part| pole * part), mended);
    pick(quotient[0].is(Uno, zero) & quotient[1].is(Uno, zero), mended, quotient)
}

/// The distance from zero, with no overflow or underflow on the way.
fn hypot([a, b]: Complex<'_>) -> Real<'_> {
    let (a, b, one) = (a.abs(), b.abs(), a.constant(1.0));
    let [large, small] = pick(a.is(Olt, b), [b, a], [a, b]);
    // Two zeros or two infinities have no ratio.
    let ratio = a.is(Oeq, b).pick(one, small / large);
    large * (one + ratio * ratio).sqrt()
}

pub(super) fn sign(z: Complex<'_>) -> Complex<'_> {
    let size = hypot(z);
    pick(is_zero(z), z, z.map(|part| part / size))
}

/// `size * sin(angle)`, which is zero on the real axis even if `size` has overflowed.
fn height<'a>(size: Real<'a>, angle: Real<'a>) -> Real<'a> {
    angle.is(Oeq, angle.constant(0.0)).pick(angle, size * angle.sin())
}

pub(super) fn exp([a, b]: Complex<'_>) -> Complex<'_> {
    let size = a.exp();
    [size * b.cos(), height(size, b)]
}

/// Near zero this subtracts nothing from one: `e^a - 1` is `tanh(a/2) (e^a + 1)`, and `cos b - 1` is `-2 sin^2(b/2)`.
pub(super) fn expm1([a, b]: Complex<'_>) -> Complex<'_> {
    let (size, half) = (a.exp(), a.constant(0.5));
    let sine = (b * half).sin();
    [(a * half).tanh() * (size + a.constant(1.0)) * b.cos() - (sine + sine) * sine, height(size, b)]
}

pub(super) fn log([a, b]: Complex<'_>) -> Complex<'_> {
    [hypot([a, b]).log(), b.atan2(a)]
}

pub(super) fn log1p([a, b]: Complex<'_>) -> Complex<'_> {
    let (one, half) = (a.constant(1.0), a.constant(0.5));
    let [far, angle] = log([a + one, b]);
    // The squared distance is 1 + excess. The quotient makes up for the rounding of that sum.
    let excess = a * a + b * b + (a + a);
    let sum = one + excess;
    let near = half * sum.is(Oeq, one).pick(excess, sum.log() * (excess / (sum - one)));
    [(a.abs().is(Olt, half) & b.abs().is(Olt, half)).pick(near, far), angle]
}

pub(super) fn sqrt([a, b]: Complex<'_>) -> Complex<'_> {
    let [zero, half, infinity] = [0.0, 0.5, f64::INFINITY].map(|number| a.constant(number));
    let large = (a.abs() * half + hypot([a * half, b * half])).sqrt();
    let small = b * half / large;
    let root = pick(a.is(Olt, zero), [small.abs(), large.copysign(b)], [large, small]);
    pick(large.is(Oeq, zero), [zero, b], pick(b.abs().is(Oeq, infinity), [infinity, b], root))
}

pub(super) fn rsqrt(z: Complex<'_>) -> Complex<'_> {
    div_carefully([z[0].constant(1.0), z[0].constant(0.0)], sqrt(z))
}

pub(super) fn sin([a, b]: Complex<'_>) -> Complex<'_> {
    [height(b.cosh(), a), a.cos() * b.sinh()]
}

pub(super) fn cos([a, b]: Complex<'_>) -> Complex<'_> {
    [a.cos() * b.cosh(), -height(b.sinh(), a)]
}

/// The addition theorem, which unlike `sinh / cosh` does not overflow.
pub(super) fn tanh([a, b]: Complex<'_>) -> Complex<'_> {
    let (t, u, one, cosh) = (a.tanh(), b.tan(), a.constant(1.0), a.cosh());
    let norm = one + (t * u) * (t * u);
    [t * (one + u * u) / norm, u / cosh / cosh / norm]
}

pub(super) fn tan([a, b]: Complex<'_>) -> Complex<'_> {
    let [real, imaginary] = tanh([-b, a]);
    [imaginary, -real]
}

pub(super) fn pow<'a>(base: Complex<'a>, exponent: Complex<'a>) -> Complex<'a> {
    let (zero, one) = (base[0].constant(0.0), base[0].constant(1.0));
    let power = pick(is_zero(base) & zero.is(Olt, exponent[0]), [zero, zero], exp(mul(exponent, log(base))));
    pick(is_zero(exponent), [one, zero], power)
}

pub(super) fn atan2<'a>(y: Complex<'a>, x: Complex<'a>) -> Complex<'a> {
    let ([a, b], [c, d]) = (mul(x, x), mul(y, y));
    let [real, imaginary] = log(div_scaled([x[0] - y[1], x[1] + y[0]], sqrt([a + c, b + d])));
    [imaginary, -real]
}
