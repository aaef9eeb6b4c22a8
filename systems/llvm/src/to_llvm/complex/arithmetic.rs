//! Complex products, quotients, lengths and roots, in terms of real ones.
//!
//! No step overflows or underflows unless the result does. Infinities, zeros and NaNs follow annex G of the C standard,
//! for which a number with one infinite part is infinite whatever the other is. The parts have at least 32 bits.

use crate::to_llvm::real::{Condition, Real};

/// The real and the imaginary part.
pub(super) type Complex<'a> = [Real<'a>; 2];

pub(super) fn pick<'a>(condition: Condition<'a>, yes: Complex<'a>, no: Complex<'a>) -> Complex<'a> {
    [0, 1].map(|part| condition.pick(yes[part], no[part]))
}

fn is_zero([a, b]: Complex<'_>) -> Condition<'_> {
    a.is_zero() & b.is_zero()
}

fn is_finite([a, b]: Complex<'_>) -> Condition<'_> {
    a.is_finite() & b.is_finite()
}

fn is_infinite([a, b]: Complex<'_>) -> Condition<'_> {
    a.is_infinite() | b.is_infinite()
}

fn is_all_nan([a, b]: Complex<'_>) -> Condition<'_> {
    a.is_nan() & b.is_nan()
}

/// The larger magnitude of the two parts.
pub(super) fn extent([a, b]: Complex<'_>) -> Real<'_> {
    a.abs().max(b.abs())
}

fn scaled<'a>(z: Complex<'a>, factor: Real<'a>) -> Complex<'a> {
    z.map(|part| part * factor)
}

/// Where an infinite number points: one for an infinite part and zero for another, with their signs.
fn direction(z: Complex<'_>) -> Complex<'_> {
    z.map(|part| part.is_infinite().pick(part.constant(1.0), part.constant(0.0)).copysign(part))
}

/// `part / largest`, where two infinities count as equal.
pub(super) fn share<'a>(part: Real<'a>, largest: Real<'a>) -> Real<'a> {
    part.is_infinite().pick(part.constant(1.0).copysign(part), part / largest)
}

/// The textbook product.
pub(super) fn mul_directly<'a>([a, b]: Complex<'a>, [c, d]: Complex<'a>) -> Complex<'a> {
    [c * a - d * b, b * c + a * d]
}

pub(super) fn mul<'a>(x: Complex<'a>, y: Complex<'a>) -> Complex<'a> {
    let product = mul_directly(x, y);
    (product[0] + product[1]).is_finite().pick_usual(product, || {
        // A term has overflowed, which the sum of two need not.
        let exponent = x[0].kind().bias() / 2 + 2;
        let [down, up] = [-exponent, exponent].map(|exponent| x[0].power_of_two(exponent));
        let again = scaled(scaled(mul_directly(scaled(x, down), scaled(y, down)), up), up);
        let are_finite = is_finite(x) & is_finite(y);
        let product = [0, 1].map(|part| (are_finite & !product[part].is_finite()).pick(again[part], product[part]));

        let without_nan = |z: Complex<'a>| z.map(|part| part.is_nan().pick(part.constant(0.0), part));
        let [from, to] = [x, y].map(|z| pick(is_infinite(z), direction(z), without_nan(z)));
        let infinite = scaled(mul_directly(from, to), x[0].constant(f64::INFINITY));
        pick(is_all_nan(product) & (is_infinite(x) | is_infinite(y)), infinite, product)
    })
}

/// The product of `x` and the conjugate of `y`.
fn mul_conjugate<'a>([a, b]: Complex<'a>, [c, d]: Complex<'a>) -> Complex<'a> {
    [a * c + b * d, b * c - a * d]
}

pub(super) fn norm([a, b]: Complex<'_>) -> Real<'_> {
    a * a + b * b
}

/// The textbook quotient, which overflows where the square of the divisor does.
pub(super) fn div_directly<'a>(x: Complex<'a>, y: Complex<'a>) -> Complex<'a> {
    let norm = norm(y);
    mul_conjugate(x, y).map(|part| part / norm)
}

/// The least magnitude of a sum beside which an underflow of one of its terms does not matter.
fn least_safe(like: Real<'_>) -> Real<'_> {
    like.power_of_two(like.kind().precision() as i32 + 1 - like.kind().bias())
}

pub(super) fn div<'a>(x: Complex<'a>, y: Complex<'a>) -> Complex<'a> {
    let norm = norm(y);
    let dividend = mul_conjugate(x, y);
    let least = least_safe(norm);
    let [real, imaginary] = dividend.map(Real::abs);
    let is_safe =
        least.is_below(norm) & least.is_below(real) & least.is_below(imaginary) & (norm + real + imaginary).is_finite();
    is_safe.pick_usual(dividend.map(|part| part / norm), || div_special(x, y, div_scaled(x, y)))
}

/// A power of two that moves `z` away from either end of the range.
fn margin(z: Complex<'_>) -> Real<'_> {
    let size = extent(z);
    let kind = size.kind();
    let is_huge = size.power_of_two(kind.bias() - 1).is_below(size);
    let up = size.power_of_two(2 * kind.precision() as i32);
    is_huge.pick(size.constant(0.25), size.is_below(least_safe(size)).pick(up, size.constant(1.0)))
}

/// Smith's method, which divides by the larger part of the divisor.
fn div_scaled<'a>(x: Complex<'a>, y: Complex<'a>) -> Complex<'a> {
    let [x_margin, y_margin] = [x, y].map(margin);
    let [a, b] = scaled(x, x_margin);
    let [c, d] = scaled(y, y_margin);
    // Multiplying both numbers by -i makes the real part of the divisor the larger one.
    let is_steep = c.abs().is_below(d.abs());
    let [a, b] = pick(is_steep, [b, -a], [a, b]);
    let [c, d] = pick(is_steep, [d, -c], [c, d]);
    let ratio = d / c;
    let divisor = c + ratio * d;

    // Where the ratio or its product with a part underflows, another order of the factors keeps their digits.
    let half_range = a.kind().bias() / 2;
    let least_normal = a.power_of_two(-2 * half_range);
    let shrink = a.power_of_two(-half_range);
    let is_flat = ratio.abs().is_below(least_normal);
    let raised_ratio = d / least_normal / c;
    let quotient = |first: Real<'a>, second: Real<'a>| {
        let term = second * ratio;
        let small = is_flat.pick(second * raised_ratio * shrink / divisor * shrink, second / divisor * ratio);
        let has_underflow = (is_flat | term.abs().is_below(least_normal)) & !d.is_zero();
        has_underflow.pick(first / divisor + small, (first + term) / divisor)
    };
    scaled([quotient(a, b), quotient(b, -a)], y_margin / x_margin)
}

/// `quotient`, or the infinity or zero that is due where that is two NaNs.
fn div_special<'a>(x: Complex<'a>, y: Complex<'a>, quotient: Complex<'a>) -> Complex<'a> {
    let [zero, half, infinity] = [0.0, 0.5, f64::INFINITY].map(|number| x[0].constant(number));
    let vanishing = scaled(mul_conjugate(scaled(x, half), direction(y)), zero);
    let mended = pick(is_finite(x) & is_infinite(y), vanishing, quotient);
    let mended = pick(is_infinite(x) & is_finite(y), scaled(mul_conjugate(direction(x), y), infinity), mended);
    let mended = pick(is_zero(y), scaled(x, infinity.copysign(y[0])), mended);
    pick(is_all_nan(quotient), mended, quotient)
}

/// An even power of two by which `z` can be multiplied, so that its square neither overflows nor underflows.
pub(super) fn squaring_scale(z: Complex<'_>) -> Real<'_> {
    let size = extent(z);
    let eighth = (size.kind().bias() + 1) / 8;
    let [low, high, down, up] = [-3, 3, -6, 6].map(|eighths| size.power_of_two(eighths * eighth));
    high.is_below(size).pick(down, size.is_below(low).pick(up, size.constant(1.0)))
}

/// The distance of `z` from zero, times `scale`.
pub(super) fn scaled_abs<'a>(z: Complex<'a>, scale: Real<'a>) -> Real<'a> {
    is_infinite(z).pick(scale.constant(f64::INFINITY), norm(scaled(z, scale)).sqrt())
}

pub(super) fn abs(z: Complex<'_>) -> Real<'_> {
    let scale = squaring_scale(z);
    scaled_abs(z, scale) / scale
}

pub(super) fn sign(z: Complex<'_>) -> Complex<'_> {
    let largest = extent(z);
    let shares = z.map(|part| share(part, largest));
    let size = norm(shares).sqrt();
    pick(is_zero(z), z, shares.map(|part| part / size))
}

pub(super) fn sqrt(z: Complex<'_>) -> Complex<'_> {
    let [a, b] = z;
    let [zero, half, infinity] = [0.0, 0.5, f64::INFINITY].map(|number| a.constant(number));
    let scale = squaring_scale(z);
    let large = ((a.abs() * scale + scaled_abs(z, scale)) * half).sqrt() / scale.sqrt();
    let small = b / (large + large);
    let root = pick(a.is_below(zero), [small.abs(), large.copysign(b)], [large, small]);
    pick(is_zero(z), [zero, b], pick(b.is_infinite(), [infinity, b], root))
}

pub(super) fn rsqrt(z: Complex<'_>) -> Complex<'_> {
    let root = sqrt(z);
    let size = abs(root);
    let [zero, infinity, nan] = [0.0, f64::INFINITY, f64::NAN].map(|number| size.constant(number));
    // The smaller part of the root can underflow where that of the result does not, so it is worked out again.
    let larger = extent(root);
    let large = larger / size / size;
    let lift = z[1]
        .abs()
        .is_below(least_safe(size))
        .pick(size.power_of_two(size.kind().precision() as i32), size.constant(1.0));
    let small = -z[1] * lift / size / size / (larger + larger) / lift;
    let general = pick(z[0].is_below(zero), [small.abs(), -large.copysign(z[1])], [large, small]);
    pick(is_zero(z), [infinity, nan], pick(is_infinite(z), [zero, -zero.copysign(z[1])], general))
}
