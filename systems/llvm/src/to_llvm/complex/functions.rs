//! The transcendental functions of complex numbers, in terms of real ones. They keep the promises of `arithmetic`.

use std::f64::consts::LN_2;

use tessir_engine::math::Float;

use super::arithmetic::{Complex, abs, extent, mul_directly, norm, pick, scaled_abs, share, squaring_scale};
use crate::to_llvm::real::{Condition, Real};

/// Whether `exp(x)` overflows, or nearly does.
fn is_too_steep(x: Real<'_>) -> Condition<'_> {
    x.constant(f64::from(x.kind().bias()) * LN_2).is_below(x)
}

/// `first * rest^3`: a factor that may be out of range although its product with a sine is not.
#[derive(Clone, Copy)]
struct Growth<'a> {
    first: Real<'a>,
    rest: Real<'a>,
}

impl<'a> Growth<'a> {
    fn exp(x: Real<'a>) -> Self {
        let is_split = is_too_steep(x);
        let first = is_split.pick(x * x.constant(0.25), x).exp();
        Self { first, rest: is_split.pick(first, x.constant(1.0)) }
    }

    fn sinh_and_cosh(x: Real<'a>) -> [Self; 2] {
        let is_split = is_too_steep(x.abs());
        let root = (x.abs() * x.constant(0.25)).exp();
        let half = root * x.constant(0.5);
        let rest = is_split.pick(root, x.constant(1.0));
        [is_split.pick(half.copysign(x), x.sinh()), is_split.pick(half, x.cosh())].map(|first| Self { first, rest })
    }

    fn times(self, factor: Real<'a>) -> Real<'a> {
        factor * self.first * self.rest * self.rest * self.rest
    }
}

/// Whether `z` is infinitely far to the left or right, at an angle that is not known.
fn has_lost_angle([a, b]: Complex<'_>) -> Condition<'_> {
    a.is_infinite() & !b.is_finite()
}

pub(super) fn exp([a, b]: Complex<'_>) -> Complex<'_> {
    let size = Growth::exp(a);
    let general = [size.times(b.cos()), b.is_zero().pick(b, size.times(b.sin()))];
    let zero = a.constant(0.0);
    let limit = pick(a.is_below(zero), [zero, zero.copysign(b)], [a, general[1]]);
    pick(has_lost_angle([a, b]), limit, general)
}

/// Near zero this subtracts nothing from one, because `cos b - 1` is `-2 sin^2(b/2)`.
pub(super) fn expm1([a, b]: Complex<'_>) -> Complex<'_> {
    let one = a.constant(1.0);
    let [real, imaginary] = exp([a, b]);
    let sine = (b * b.constant(0.5)).sin();
    let near = a.expm1() * b.cos() - (sine + sine) * sine;
    [a.abs().is_below(one).pick(near, real - one), imaginary]
}

/// `start + a^2 + b^2`, as if computed with twice the precision: it keeps what each step rounds off.
fn add_norm<'a>(start: Real<'a>, z: Complex<'a>) -> Real<'a> {
    let squares = z.map(|part| part * part);
    let rounded_off = [0, 1].map(|part| z[part].mul_add(z[part], -squares[part]));
    let mut sum = start;
    let mut lost = start.constant(0.0);
    for term in squares.into_iter().chain(rounded_off) {
        let next = sum + term;
        let added = next - sum;
        lost = lost + ((sum - (next - added)) + (term - added));
        sum = next;
    }
    sum + lost
}

/// The logarithm of `z`, whose squared distance from zero is `1 + excess`. Near the unit circle only that has the
/// digits.
fn log_with_excess<'a>(z: Complex<'a>, excess: Real<'a>) -> Complex<'a> {
    let half = excess.constant(0.5);
    let scale = squaring_scale(z);
    let far = scaled_abs(z, scale).log() - scale.log();
    [excess.abs().is_below(half).pick(half * excess.log1p(), far), z[1].atan2(z[0])]
}

pub(super) fn log(z: Complex<'_>) -> Complex<'_> {
    log_with_excess(z, add_norm(z[0].constant(-1.0), z))
}

pub(super) fn log1p([a, b]: Complex<'_>) -> Complex<'_> {
    log_with_excess([a + a.constant(1.0), b], add_norm(a + a, [a, b]))
}

/// `-i sinh(iz)`.
pub(super) fn sin([a, b]: Complex<'_>) -> Complex<'_> {
    let [sinh, cosh] = Growth::sinh_and_cosh(b);
    let is_undecided = has_lost_angle([b, a]) | b.is_zero() & !a.is_finite();
    [a.is_zero().pick(a, cosh.times(a.sin())), is_undecided.pick(b, sinh.times(a.cos()))]
}

/// `cosh(iz)`.
pub(super) fn cos([a, b]: Complex<'_>) -> Complex<'_> {
    let [sinh, cosh] = Growth::sinh_and_cosh(b);
    let [zero, one] = [0.0, 1.0].map(|number| a.constant(number));
    let sine = a.sin();
    let on_axis = zero.copysign(sine) * one.copysign(b);
    let imaginary = -(a.is_zero() | b.is_zero()).pick(on_axis, sinh.times(sine));
    [has_lost_angle([b, a]).pick(b.abs(), cosh.times(a.cos())), imaginary]
}

/// The addition theorem, which unlike `sinh / cosh` does not overflow.
pub(super) fn tanh([a, b]: Complex<'_>) -> Complex<'_> {
    let [zero, one] = [0.0, 1.0].map(|number| a.constant(number));
    let [t, u, cosh] = [a.tanh(), b.tan(), a.cosh()];
    let divisor = one + (t * u) * (t * u);
    let real = a.is_zero().pick(a, t * (one + u * u) / divisor);
    let imaginary = b.is_zero().pick(b, u / divisor / cosh / cosh);
    pick(has_lost_angle([a, b]), [t, zero.copysign(b)], [real, imaginary])
}

pub(super) fn tan([a, b]: Complex<'_>) -> Complex<'_> {
    let [real, imaginary] = tanh([-b, a]);
    [imaginary, -real]
}

/// `exp(exponent * log(base))`, where a factor of zero outweighs any other, so that `0^0` and `1^NaN` are one.
pub(super) fn pow<'a>(base: Complex<'a>, [c, d]: Complex<'a>) -> Complex<'a> {
    let [a, b] = log(base);
    let times = |x: Real<'a>, y: Real<'a>| {
        let product = x * y;
        (product.is_nan() & (x.is_zero() | y.is_zero())).pick(x.constant(0.0), product)
    };
    exp([times(a, c) - times(b, d), times(b, c) + times(a, d)])
}

/// `-i log(u / sqrt(u v))` with `u = x + iy` and `v = x - iy`, which is half of `-i log(u / v)` but for a half turn.
pub(super) fn atan2<'a>(y: Complex<'a>, x: Complex<'a>) -> Complex<'a> {
    let [zero, quarter, half, four] = [0.0, 0.25, 0.5, 4.0].map(|number| x[0].constant(number));
    let pi = Float::parse(zero.kind(), "3.141592653589793238462643383279502884197").expect("it is a decimal number");
    let largest = extent(x).max(extent(y));
    let [a, b] = x.map(|part| share(part, largest));
    let [c, d] = y.map(|part| share(part, largest));
    let u = [a - d, b + c];
    let v = [a + d, b - c];

    let angle = half * (a * c + b * d).atan2(half * ((a - c) * (a + c) + (b - d) * (b + d)));
    // The sign of this picks the side of the root's branch cut, so it must survive an underflow.
    let height = a * b + c * d;
    let height = height.is_zero().pick(zero.copysign(x[0] * x[1] + y[0] * y[1]), height);
    let rough_angle = u[1].atan2(u[0]) - half * height.atan2(half * mul_directly(u, v)[0]);
    let half_turn = zero.exactly(pi).copysign(angle.is_zero().pick(c, -angle));
    let real = (rough_angle - angle).cos().is_below(zero).pick(angle + half_turn, angle);

    let far = half * (abs(v).log() - abs(u).log());
    let near = quarter * (four * (a * d - b * c) / norm(u)).log1p();
    let imaginary = far.abs().is_below(quarter).pick(near, far);
    pick(x[1].is_zero() & y[1].is_zero(), [y[0].atan2(x[0]), zero], [real, imaginary])
}
