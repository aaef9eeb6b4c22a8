//! Integers to and from text.

use std::fmt;

use num_bigint::BigUint;

use super::ApInt;

/// Why text is not an integer of the wanted width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum IntLiteralError {
    /// The text is neither decimal digits nor `0x` and hexadecimal digits.
    #[error("expected decimal digits, or `0x` and hexadecimal digits")]
    Malformed,
    /// The value needs more bits than the width has.
    #[error("the value does not fit the width")]
    OutOfRange,
}

impl ApInt {
    /// Reads an unsigned literal: decimal digits, or `0x` and hexadecimal digits.
    pub fn parse(width: u32, literal: &str) -> Result<Self, IntLiteralError> {
        let (radix, digits) = literal.strip_prefix("0x").map_or((10, literal), |digits| (16, digits));
        if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
            return Err(IntLiteralError::Malformed);
        }
        if let Ok(value) = u64::from_str_radix(digits, radix) {
            let fits = value.unbounded_shr(width) == 0;
            return fits.then(|| Self::from_u64(width, value)).ok_or(IntLiteralError::OutOfRange);
        }
        // Every digit after the first adds more than three bits, which refuses a huge literal without converting it.
        let digits = digits.trim_start_matches('0').as_bytes();
        if (digits.len() - 1) * 3 > width as usize {
            return Err(IntLiteralError::OutOfRange);
        }
        let value = if radix == 10 { parse_decimal(digits) } else { BigUint::parse_bytes(digits, radix) };
        let value = value.filter(|value| value.bits() <= u64::from(width)).ok_or(IntLiteralError::OutOfRange)?;
        Ok(Self::from_unsigned(width, &value))
    }

    /// The value in decimal, read as a signed or an unsigned number.
    pub fn display(&self, signed: bool) -> impl fmt::Display {
        fmt::from_fn(move |out| match (signed, self.to_i64(), self.to_u64()) {
            (true, Some(value), _) => fmt::Display::fmt(&value, out),
            (false, _, Some(value)) => fmt::Display::fmt(&value, out),
            (true, ..) => fmt::Display::fmt(&self.to_signed(), out),
            (false, ..) => fmt::Display::fmt(&self.to_unsigned(), out),
        })
    }
}

impl fmt::Debug for ApInt {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} : i{}", self.display(true), self.width)
    }
}

/// Splits long input in halves, because `num-bigint` reads decimal digits in quadratic time.
fn parse_decimal(digits: &[u8]) -> Option<BigUint> {
    if digits.len() <= 2048 {
        return BigUint::parse_bytes(digits, 10);
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    let scaled = (parse_decimal(high)? * BigUint::from(5u32).pow(low.len() as u32)) << low.len();
    Some(scaled + parse_decimal(low)?)
}
