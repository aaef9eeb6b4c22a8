//! Decimal literals, rounded once in their own format.

use num_bigint::BigUint;

use super::encoding::{Magnitude, Scaled};
use super::{Float, FloatKind};

/// More digits than any midpoint of two `f128` values has. Later ones only break ties.
const MAX_DIGITS: usize = 12_000;
/// A power of ten beyond the range of every format, in both directions.
const MAX_POWER: i64 = 5_000;

impl Float {
    /// The value nearest to a literal of the form `-12.5e-3`, where only the first digits are required.
    ///
    /// A literal that is too large gives [`Float::infinity`]; text of another form gives `None`.
    pub fn parse(kind: FloatKind, literal: &str) -> Option<Self> {
        let (negative, unsigned) = literal.strip_prefix('-').map_or((false, literal), |rest| (true, rest));
        if !unsigned.as_bytes().first()?.is_ascii_digit() {
            return None;
        }
        if kind == FloatKind::F32 {
            return literal.parse::<f32>().ok().map(Self::from);
        }
        let double: f64 = literal.parse().ok()?;
        if kind == FloatKind::F64 {
            return Some(double.into());
        }
        if kind.width() < 64 {
            // The true value lies between the neighbours of the `f64`, so their agreement settles it.
            let outer = Self::from_f64(kind, double.abs().next_up().copysign(double));
            if outer == Self::from_f64(kind, double.abs().next_down().copysign(double)) && double != 0.0 {
                return Some(outer);
            }
        }
        Some(Self::nearest(kind, negative, exact_magnitude(unsigned)))
    }
}

/// The leading bits of a well-formed literal without a sign.
fn exact_magnitude(literal: &str) -> Magnitude {
    let (mantissa, exponent) = literal.split_once(['e', 'E']).unwrap_or((literal, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut digits: Vec<u8> =
        whole.bytes().chain(fraction.bytes()).map(|digit| digit - b'0').skip_while(|&digit| digit == 0).collect();
    let exponent = exponent.parse().unwrap_or(if exponent.starts_with('-') { i64::MIN } else { i64::MAX });
    let leading_power = exponent.saturating_add(digits.len() as i64 - fraction.len() as i64);
    if digits.len() > MAX_DIGITS {
        let rest = digits.drain(MAX_DIGITS..).any(|digit| digit != 0);
        digits.push(rest.into());
    }
    let Some(mut numerator) = BigUint::from_radix_be(&digits, 10).filter(|value| value.bits() > 0) else {
        return Magnitude::Zero;
    };
    let power = leading_power.clamp(-MAX_POWER, MAX_POWER) - digits.len() as i64;
    let mut denominator = BigUint::from(1u32);
    *(if power < 0 { &mut denominator } else { &mut numerator }) *=
        BigUint::from(5u32).pow(power.unsigned_abs() as u32);
    // Scale so that the quotient has 120 or 121 bits.
    let shift = 120 + denominator.bits() as i64 - numerator.bits() as i64;
    *(if shift < 0 { &mut denominator } else { &mut numerator }) <<= shift.unsigned_abs();
    let quotient = &numerator / &denominator;
    let cut_short = &quotient * denominator != numerator;
    let significand = u128::try_from(quotient).expect("the quotient has at most 121 bits") | u128::from(cut_short);
    Magnitude::Finite(Scaled { significand, exponent: (power - shift) as i32 })
}
