//! `f16` and `bf16`, and the conversions that LLVM calls where the processor has no instruction for them.
//!
//! The conversions pass a 16-bit float in the low bits of a floating-point register. Stable Rust has no such type,
//! so an `f32` carries the bits.

use crate::Symbol;

pub(crate) const SYMBOLS: &[Symbol] = symbols! {
    "__extendhfsf2" => extend::<f32, 10>,
    "__extendhfdf2" => extend::<f64, 10>,
    "__extendbfsf2" => extend::<f32, 7>,
    "__truncsfhf2" => truncate::<f32, 10>,
    "__truncdfhf2" => truncate::<f64, 10>,
    "__truncsfbf2" => truncate::<f32, 7>,
    "__truncdfbf2" => truncate::<f64, 7>,
};

pub(crate) type F16 = SmallFloat<10>;
pub(crate) type BF16 = SmallFloat<7>;

/// A 16-bit binary float with this many fraction bits. Equality compares bits.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub(crate) struct SmallFloat<const FRACTION: u32>(u16);

impl<const FRACTION: u32> SmallFloat<FRACTION> {
    const SIGN: u16 = 1 << 15;
    const INFINITY: u16 = Self::SIGN - (1 << FRACTION);
    /// The exponent of the smallest normal number.
    const MIN_EXPONENT: i32 = 2 - (1 << (14 - FRACTION));

    /// Converts exactly.
    pub(crate) fn widen(self) -> f32 {
        let bits = self.0 & !Self::SIGN;
        let fraction = bits % (1 << FRACTION);
        let magnitude = if bits >= Self::INFINITY {
            f32::from_bits(f32::INFINITY.to_bits() | (u32::from(fraction) << (23 - FRACTION)))
        } else {
            let above_minimum = (bits >> FRACTION).saturating_sub(1);
            let units = bits - (above_minimum << FRACTION);
            (f64::from(units) * power_of_two(Self::MIN_EXPONENT + i32::from(above_minimum) - FRACTION as i32)) as f32
        };
        if self.0 & Self::SIGN == 0 { magnitude } else { -magnitude }
    }

    /// Rounds once, to the nearest value, with ties to even.
    fn narrow(value: f64) -> Self {
        let magnitude = if value.is_nan() {
            let payload = (value.to_bits() >> (52 - FRACTION)) as u16 % (1 << FRACTION);
            Self::INFINITY | (1 << (FRACTION - 1)) | payload
        } else {
            let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).max(Self::MIN_EXPONENT);
            // Counting units in the last place includes the leading one, so a carry moves into the exponent by itself.
            let units = (value.abs() * power_of_two(FRACTION as i32 - exponent)).round_ties_even() as u32;
            let bits = units.saturating_add(((exponent - Self::MIN_EXPONENT) as u32) << FRACTION);
            bits.min(Self::INFINITY.into()) as u16
        };
        Self(if value.is_sign_negative() { magnitude | Self::SIGN } else { magnitude })
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

extern "C" fn extend<T: From<f32>, const FRACTION: u32>(carrier: f32) -> T {
    SmallFloat::<FRACTION>(carrier.to_bits() as u16).widen().into()
}

extern "C" fn truncate<T: Into<f64>, const FRACTION: u32>(value: T) -> f32 {
    f32::from_bits(SmallFloat::<FRACTION>::narrow(value.into()).0.into())
}

#[cfg(test)]
mod tests {
    use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
    use rustc_apfloat::{Float, FloatConvert};

    use super::*;

    fn agrees_with_software_floats<const FRACTION: u32, Exact>()
    where
        Exact: Float + FloatConvert<Single>,
        Double: FloatConvert<Exact>,
    {
        let check_narrow = |value: f64| {
            let exact: Exact = Double::from_bits(value.to_bits().into()).convert(&mut false).value;
            assert_eq!(u128::from(SmallFloat::<FRACTION>::narrow(value).0), exact.to_bits(), "{value:e}");
        };
        for bits in 0..u16::MAX {
            let wide = SmallFloat::<FRACTION>(bits).widen();
            let exact: Single = Exact::from_bits(bits.into()).convert(&mut false).value;
            assert_eq!(wide.is_nan(), exact.is_nan());
            assert!(wide.is_nan() || u128::from(wide.to_bits()) == exact.to_bits(), "{bits:#x}");
            let tie = f64::from(wide).midpoint(SmallFloat::<FRACTION>(bits + 1).widen().into());
            for value in [wide.into(), tie, tie.next_down(), tie.next_up()] {
                check_narrow(value);
            }
        }
        let mut random = fastrand::Rng::with_seed(1);
        (0..20_000).for_each(|_| check_narrow(f64::from_bits(random.u64(..))));
    }

    #[test]
    fn f16_converts_exactly() {
        agrees_with_software_floats::<10, Half>();
    }

    #[test]
    fn bf16_converts_exactly() {
        agrees_with_software_floats::<7, BFloat>();
    }
}
