//! Conversions between formats, and to and from integers.

use super::encoding::{Magnitude, Scaled};
use super::{Conversion, Float, FloatKind, Rounding};
use crate::ApInt;

impl Float {
    /// The nearest value of `kind`.
    #[inline]
    pub fn from_f64(kind: FloatKind, value: f64) -> Self {
        Self::from(value).convert(kind, Rounding::NearestEven).value
    }

    /// The value of `kind` that is nearest to two to the `exponent`.
    pub fn power_of_two(kind: FloatKind, exponent: i32) -> Self {
        Self::encode(kind, false, Magnitude::Finite(Scaled { significand: 1, exponent }), Rounding::NearestEven).value
    }

    /// The nearest `f64`, which is exact for every format but `f80` and `f128`.
    #[inline]
    pub fn to_f64(self) -> f64 {
        f64::from_bits(self.convert(FloatKind::F64, Rounding::NearestEven).value.bits() as u64)
    }

    /// The nearest `f32`.
    #[inline]
    pub fn to_f32(self) -> f32 {
        f32::from_bits(self.convert(FloatKind::F32, Rounding::NearestEven).value.bits() as u32)
    }

    /// This value in another format.
    #[inline]
    pub fn convert(self, kind: FloatKind, rounding: Rounding) -> Conversion<Self> {
        if kind == self.kind {
            return Conversion { value: self, exact: true };
        }
        let magnitude = self.magnitude();
        // Where NaN takes the place of negative zero, its sign bit is no sign.
        let unsigned_nan = self.bits() == self.kind.sign_bit() && magnitude != Magnitude::Zero;
        Self::encode(kind, self.is_negative() && !unsigned_nan, magnitude, rounding)
    }

    /// The value of an integer, read as a signed or an unsigned number.
    pub fn from_int(kind: FloatKind, value: &ApInt, signed: bool, rounding: Rounding) -> Conversion<Self> {
        let negative = signed && value.is_negative();
        let absolute = if negative { value.wrapping_neg() } else { value.clone() };
        let dropped = absolute.active_bits().saturating_sub(128);
        let kept = if dropped == 0 { absolute.to_u128() } else { absolute.extract(dropped, 128).to_u128() };
        let magnitude = match kept {
            Some(0) | None => Magnitude::Zero,
            Some(kept) => Magnitude::Finite(Scaled {
                significand: kept | u128::from(absolute.trailing_zeros() < dropped),
                exponent: dropped as i32,
            }),
        };
        Self::encode(kind, negative, magnitude, rounding)
    }

    /// This value as an integer of `width` bits; `None` if it is not finite or is out of range after rounding.
    pub fn to_int(self, width: u32, signed: bool, rounding: Rounding) -> Option<Conversion<ApInt>> {
        let negative = self.is_negative();
        let scaled = match self.magnitude() {
            Magnitude::Zero => return Some(Conversion { value: ApInt::zero(width), exact: true }),
            Magnitude::Finite(scaled) => scaled,
            Magnitude::Infinite | Magnitude::Nan(_) => return None,
        };
        let unit = scaled.exponent.max(0);
        let (count, exact) = scaled.round_to_unit(unit, negative, rounding);
        if 128 - count.leading_zeros() + unit as u32 > width {
            return None;
        }
        let absolute = ApInt::from_u128(width, count).shl(unit as u32);
        let value = if negative { absolute.wrapping_neg() } else { absolute };
        let fits = count == 0 || if signed { value.is_negative() == negative } else { !negative };
        fits.then_some(Conversion { value, exact })
    }

    /// Rounds to a whole number of the same format.
    pub fn round_to_integral(self, rounding: Rounding) -> Self {
        let negative = self.is_negative();
        let magnitude = match self.magnitude() {
            Magnitude::Finite(scaled) if scaled.exponent < 0 => match scaled.round_to_unit(0, negative, rounding).0 {
                0 => Magnitude::Zero,
                significand => Magnitude::Finite(Scaled { significand, exponent: 0 }),
            },
            magnitude => magnitude,
        };
        Self::nearest(self.kind, negative, magnitude)
    }
}

impl From<f64> for Float {
    #[inline]
    fn from(value: f64) -> Self {
        Self::from_bits(FloatKind::F64, value.to_bits().into())
    }
}

impl From<f32> for Float {
    #[inline]
    fn from(value: f32) -> Self {
        Self::from_bits(FloatKind::F32, value.to_bits().into())
    }
}
