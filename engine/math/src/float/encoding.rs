//! Takes bit patterns apart, and rounds exact values into them. One routine serves every format.

use super::kind::Specials;
use super::{Conversion, Float, FloatKind, Rounding};

/// The absolute value of a float.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Magnitude {
    Zero,
    Finite(Scaled),
    Infinite,
    /// The fraction bits, moved up so that the quiet bit is the highest.
    Nan(u128),
}

/// `significand` times two to the `exponent`. The significand is not zero.
///
/// A value that was cut short has its lowest bit set, and at least two bits more than the format it is rounded to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Scaled {
    pub significand: u128,
    pub exponent: i32,
}

pub(super) const QUIET: u128 = 1 << 127;

impl Scaled {
    /// The exponent of the highest set bit.
    pub fn top(self) -> i32 {
        self.exponent + self.significand.ilog2() as i32
    }

    /// The nearest count of units of two to the `unit`, and whether it is exact. The count must fit.
    pub fn round_to_unit(self, unit: i32, negative: bool, rounding: Rounding) -> (u128, bool) {
        let shift = unit.abs_diff(self.exponent);
        if unit <= self.exponent {
            return (self.significand << shift, true);
        }
        let count = self.significand.unbounded_shr(shift);
        let half = self.significand.unbounded_shr(shift - 1) & 1 == 1;
        let rest = self.significand & low_mask(shift - 1) != 0;
        let up = match rounding {
            Rounding::NearestEven => half && (rest || count & 1 == 1),
            Rounding::NearestAway => half,
            _ => (half || rest) && !rounding.truncates(negative),
        };
        (count + u128::from(up), !half && !rest)
    }
}

impl Rounding {
    fn truncates(self, negative: bool) -> bool {
        self == Self::TowardZero || self == if negative { Self::Up } else { Self::Down }
    }
}

impl FloatKind {
    pub(super) fn sign_bit(self) -> u128 {
        u128::from(self.has_sign()) << (self.width() - 1)
    }

    /// The pattern of the largest finite value, with an implicit leading bit.
    fn largest(self) -> u128 {
        let fraction_bits = self.precision() - 1;
        let ones = low_mask(self.width() - u32::from(self.has_sign()) - u32::from(self == Self::F80));
        match self.format().specials {
            Specials::Ieee => ones - (1 << fraction_bits),
            Specials::NanAllOnes => ones - 1,
            Specials::NanNegativeZero | Specials::FiniteOnly => ones,
        }
    }
}

impl Float {
    /// The finite value of the largest magnitude.
    pub fn largest(kind: FloatKind, negative: bool) -> Self {
        Self::assemble(kind, negative, kind.largest())
    }

    pub(super) fn magnitude(self) -> Magnitude {
        let format = self.kind.format();
        let fraction_bits = format.precision - 1;
        let mut pattern = self.bits() & !self.kind.sign_bit();
        if self.kind == FloatKind::F80 {
            // The leading bit is stored. Where it contradicts the exponent, the processor reads a NaN, or for a zero
            // exponent the smallest normal one.
            let biased = pattern >> 64;
            let leading = pattern >> 63 & 1;
            if biased != 0 && leading == 0 {
                return Magnitude::Nan(pattern << 65);
            }
            pattern = biased.max(leading) << 63 | pattern & low_mask(63);
        }
        let biased = (pattern >> fraction_bits) as i32;
        let fraction = pattern & low_mask(fraction_bits);
        if pattern > self.kind.largest() {
            return match format.specials {
                Specials::Ieee if fraction == 0 => Magnitude::Infinite,
                Specials::Ieee => Magnitude::Nan(fraction << (128 - fraction_bits)),
                _ => Magnitude::Nan(QUIET),
            };
        }
        let exponent = biased - format.bias - fraction_bits as i32;
        if biased != 0 || !self.kind.has_sign() {
            Magnitude::Finite(Scaled { significand: fraction | 1 << fraction_bits, exponent })
        } else if fraction != 0 {
            Magnitude::Finite(Scaled { significand: fraction, exponent: exponent + 1 })
        } else if format.specials == Specials::NanNegativeZero && self.is_negative() {
            Magnitude::Nan(QUIET)
        } else {
            Magnitude::Zero
        }
    }

    /// Rounds a value into `kind`. What the format cannot hold becomes NaN, or failing that the nearest number.
    pub(super) fn encode(
        kind: FloatKind,
        negative: bool,
        magnitude: Magnitude,
        rounding: Rounding,
    ) -> Conversion<Self> {
        let (value, exact) = match (magnitude, kind.format().specials) {
            (Magnitude::Zero, _) => (Self::assemble(kind, negative, 0), kind.has_sign()),
            (Magnitude::Finite(_), _) if negative && !kind.has_sign() => (Self::nan(kind), false),
            (Magnitude::Finite(scaled), _) => Self::encode_finite(kind, negative, scaled, rounding),
            (Magnitude::Infinite, Specials::Ieee) => (Self::assemble(kind, negative, kind.largest() + 1), true),
            (Magnitude::Infinite, Specials::FiniteOnly) => (Self::largest(kind, negative), false),
            (Magnitude::Nan(_), Specials::FiniteOnly) => (Self::from_bits(kind, 0), false),
            (Magnitude::Nan(payload), Specials::Ieee) => {
                let fraction = (payload | QUIET) >> (129 - kind.precision());
                let exact = payload << (kind.precision() - 1) == 0;
                (Self::assemble(kind, negative, (kind.largest() + 1) | fraction), exact)
            }
            (_, Specials::NanAllOnes) => {
                (Self::assemble(kind, negative, kind.largest() + 1), magnitude == Magnitude::Nan(QUIET))
            }
            (_, Specials::NanNegativeZero) => {
                (Self::from_bits(kind, kind.sign_bit()), magnitude == Magnitude::Nan(QUIET))
            }
        };
        let lost_sign = magnitude == Magnitude::Zero && negative != value.is_negative();
        Conversion { value, exact: exact && !lost_sign }
    }

    fn encode_finite(kind: FloatKind, negative: bool, scaled: Scaled, rounding: Rounding) -> (Self, bool) {
        let format = kind.format();
        let fraction_bits = format.precision - 1;
        // The unsigned format has no subnormals, so its lowest exponent field is an ordinary one.
        let lowest_field = i32::from(kind.has_sign());
        let top = scaled.top().max(lowest_field - format.bias);
        let (count, exact) = scaled.round_to_unit(top - fraction_bits as i32, negative, rounding);
        // The count includes the leading bit, which carries into the exponent field.
        let field = ((top + format.bias) as u128).min((kind.largest() >> fraction_bits) + 1);
        let pattern = ((field << fraction_bits) + count).saturating_sub(1 << fraction_bits);
        if pattern <= kind.largest() {
            (Self::assemble(kind, negative, pattern), exact)
        } else if rounding.truncates(negative) {
            (Self::largest(kind, negative), false)
        } else {
            (Self::infinity(kind, negative), false)
        }
    }

    /// Adds the sign, and the stored leading bit of `f80`, to a pattern.
    fn assemble(kind: FloatKind, negative: bool, mut pattern: u128) -> Self {
        if kind == FloatKind::F80 {
            let biased = pattern >> 63;
            pattern = biased << 64 | u128::from(biased != 0) << 63 | pattern & low_mask(63);
        }
        let signed = negative && (pattern != 0 || kind.format().specials != Specials::NanNegativeZero);
        Self::from_bits(kind, if signed { pattern | kind.sign_bit() } else { pattern })
    }
}

#[inline]
pub(super) fn low_mask(bits: u32) -> u128 {
    !u128::MAX.unbounded_shl(bits)
}
