//! Floats as MLIR prints them.
//!
//! The first form that works is used: six digits in scientific notation, if they read back as the same value; enough
//! digits for the format, if that text has a decimal point; the bit pattern in hexadecimal.

use std::fmt;
use std::io::Write as _;

use num_bigint::BigUint;

use super::Float;
use super::encoding::{Magnitude, Scaled};

const SHORT_DIGITS: u32 = 6;
/// The most zeros that stand between the point and the digits outside scientific notation.
const MAX_PADDING: i32 = 3;

impl Float {
    /// Appends the text of this value, and says whether it is decimal. Hexadecimal text needs a type to be read back.
    pub fn write_literal(self, out: &mut Vec<u8>) -> bool {
        let start = out.len();
        if self.write_decimal(out) {
            return true;
        }
        out.truncate(start);
        write!(out, "0x{:X}", self.bits()).expect("a vector accepts every write");
        false
    }

    fn write_decimal(self, out: &mut Vec<u8>) -> bool {
        let start = out.len();
        if self.is_negative() {
            out.push(b'-');
        }
        let scaled = match self.magnitude() {
            Magnitude::Zero => {
                out.extend_from_slice(b"0.000000e+00");
                return true;
            }
            Magnitude::Finite(scaled) => scaled,
            Magnitude::Infinite | Magnitude::Nan(_) => return false,
        };
        let after_sign = out.len();
        Decimal::new(scaled, SHORT_DIGITS).write_short(out);
        if str::from_utf8(&out[start..]).is_ok_and(|text| Self::parse(self.kind, text) == Some(self)) {
            return true;
        }
        out.truncate(after_sign);
        let precision = 2 + self.kind.precision() * 59 / 196;
        Decimal::new(scaled, precision).write_long(precision, out)
    }
}

impl fmt::Display for Float {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        self.write_literal(&mut text);
        out.pad(&String::from_utf8_lossy(&text))
    }
}

/// `value` times ten to the `exponent`.
struct Decimal {
    buffer: itoa::Buffer,
    value: u128,
    exponent: i32,
}

impl Decimal {
    /// At most `precision` digits of `scaled`.
    ///
    /// LLVM first cuts the exact digits to a count that it estimates from their bit length, and rounds only if more
    /// than `precision` remain. That is why `0.7 : f32` prints as `0.699999988`, and matching it needs the same two
    /// steps.
    fn new(scaled: Scaled, precision: u32) -> Self {
        let zeros = scaled.significand.trailing_zeros();
        let odd = Scaled { significand: scaled.significand >> zeros, exponent: scaled.exponent + zeros as i32 };
        let (mut value, mut exponent) = cut_in_registers(odd, precision).unwrap_or_else(|| cut_exactly(odd, precision));
        let excess = (value.ilog10() + 1).saturating_sub(precision);
        if excess > 0 {
            let unit = 10u128.pow(excess);
            value = (value + unit / 2) / unit;
            exponent += excess as i32;
        }
        Self { buffer: itoa::Buffer::new(), value, exponent }
    }

    /// The digits without trailing zeros, and the power of ten of the first one.
    fn digits(&mut self) -> (&[u8], i32) {
        let text = match u64::try_from(self.value) {
            Ok(value) => self.buffer.format(value),
            Err(_) => self.buffer.format(self.value),
        };
        (text.trim_end_matches('0').as_bytes(), self.exponent + text.len() as i32 - 1)
    }

    fn write_short(mut self, out: &mut Vec<u8>) {
        let (digits, power) = self.digits();
        write_mantissa(digits, SHORT_DIGITS as usize, out);
        write_exponent(b'e', power, 2, out);
    }

    /// Writes nothing and returns false for a whole number that would have no decimal point.
    fn write_long(mut self, precision: u32, out: &mut Vec<u8>) -> bool {
        let (digits, power) = self.digits();
        let trailing_zeros = power + 1 - digits.len() as i32;
        if power < -MAX_PADDING || trailing_zeros > MAX_PADDING || power >= precision as i32 {
            write_mantissa(digits, 1, out);
            write_exponent(b'E', power, 1, out);
        } else if trailing_zeros >= 0 {
            return false;
        } else if power >= 0 {
            let (whole, fraction) = digits.split_at(power as usize + 1);
            out.extend_from_slice(whole);
            out.push(b'.');
            out.extend_from_slice(fraction);
        } else {
            out.extend_from_slice(&b"0.00"[..(1 - power) as usize]);
            out.extend_from_slice(digits);
        }
        true
    }
}

fn write_mantissa(digits: &[u8], min_fraction: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(&[digits[0], b'.']);
    out.extend_from_slice(&digits[1..]);
    out.resize(out.len() + min_fraction.saturating_sub(digits.len() - 1), b'0');
}

fn write_exponent(letter: u8, power: i32, min_digits: usize, out: &mut Vec<u8>) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(power.unsigned_abs());
    out.extend_from_slice(&[letter, if power < 0 { b'-' } else { b'+' }]);
    out.resize(out.len() + min_digits.saturating_sub(digits.len()), b'0');
    out.extend_from_slice(digits.as_bytes());
}

/// How many decimal digits to cut from a number of `bits` bits; 196/59 is a little more than log2(10).
fn digits_to_cut(bits: u32, precision: u32) -> u32 {
    bits.saturating_sub((precision * 196).div_ceil(59)) * 59 / 196
}

/// The leading digits of `odd` and the power of ten of the last one.
fn cut_exactly(odd: Scaled, precision: u32) -> (u128, i32) {
    let places = odd.exponent.min(0).unsigned_abs();
    let digits = (BigUint::from(odd.significand) << odd.exponent.max(0)) * BigUint::from(5u32).pow(places);
    let cut = digits_to_cut(digits.bits() as u32, precision);
    let mut kept = digits / BigUint::from(10u32).pow(cut);
    let mut exponent = cut as i32 - places as i32;
    // The estimate leaves spare digits, of which only the first takes part in rounding.
    while kept.bits() > 126 {
        kept /= 10u32;
        exponent += 1;
    }
    (u128::try_from(kept).expect("at most 126 bits remain"), exponent)
}

/// The same as [`cut_exactly`], for the values of ordinary size where 128 bits suffice.
fn cut_in_registers(odd: Scaled, precision: u32) -> Option<(u128, i32)> {
    let significand = u64::try_from(odd.significand).ok()?;
    let places = odd.exponent.min(0).unsigned_abs();
    let bits = if places == 0 {
        odd.top() as u32 + 1
    } else {
        let logarithm = (significand as f64).log2() + f64::from(places) * (std::f64::consts::LOG2_10 - 1.0);
        let whole = logarithm as u32;
        // Too close to a power of two to trust the estimate.
        (1e-9..1.0 - 1e-9).contains(&(logarithm - f64::from(whole))).then_some(whole + 1)?
    };
    let exponent = digits_to_cut(bits, precision) as i32 - places as i32;
    let fives = 5u128.checked_pow(exponent.unsigned_abs())?;
    let scaled = if exponent < 0 { odd.significand.checked_mul(fives)? } else { odd.significand };
    let twos = odd.exponent - exponent;
    let shifted = if twos < 0 {
        scaled.unbounded_shr(twos.unsigned_abs())
    } else {
        (scaled.leading_zeros() > twos as u32).then(|| scaled << twos)?
    };
    Some((if exponent > 0 { shifted / fives } else { shifted }, exponent))
}
