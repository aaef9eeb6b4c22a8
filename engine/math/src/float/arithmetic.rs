//! IEEE 754 arithmetic, rounded to nearest with ties to even.
//!
//! `f32` and `f64` use the host unless the result is a NaN, whose bits differ between processors. Other formats are
//! computed in `f128`, which holds all of them. That result is truncated and marked if inexact, so that rounding it to
//! the narrower format gives the same as rounding the exact value.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float as _, Round, Status, StatusAnd};

use super::encoding::Magnitude;
use super::{Float, FloatKind, Rounding};

impl Float {
    /// Compares as numbers; `None` if either is a NaN.
    pub fn compare(self, rhs: Self) -> Option<Ordering> {
        if self.kind.width() <= 64 && rhs.kind.width() <= 64 {
            return self.to_f64().partial_cmp(&rhs.to_f64());
        }
        self.to_quad().partial_cmp(&rhs.to_quad())
    }

    /// The absolute value.
    pub fn abs(self) -> Self {
        if self.is_negative() { -self } else { self }
    }

    /// This magnitude with the sign of `sign`.
    pub fn copy_sign(self, sign: Self) -> Self {
        if self.is_negative() == sign.is_negative() { self } else { -self }
    }

    /// `self * factor + addend`, rounded once.
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        self.through_quad(|quad, round| quad.mul_add_r(factor.to_quad(), addend.to_quad(), round))
    }

    /// The smaller value, with -0 below +0. A NaN operand gives NaN.
    pub fn minimum(self, rhs: Self) -> Self {
        self.select(rhs, Ordering::Less, true)
    }

    /// The larger value, with +0 above -0. A NaN operand gives NaN.
    pub fn maximum(self, rhs: Self) -> Self {
        self.select(rhs, Ordering::Greater, true)
    }

    /// The smaller value, with -0 below +0. A NaN operand gives the other one.
    pub fn min_num(self, rhs: Self) -> Self {
        self.select(rhs, Ordering::Less, false)
    }

    /// The larger value, with +0 above -0. A NaN operand gives the other one.
    pub fn max_num(self, rhs: Self) -> Self {
        self.select(rhs, Ordering::Greater, false)
    }

    fn select(self, rhs: Self, wanted: Ordering, nan_wins: bool) -> Self {
        match self.compare(rhs) {
            Some(order) if order.then(rhs.is_negative().cmp(&self.is_negative())) == wanted => self,
            Some(_) => rhs,
            None => {
                let chosen = if self.is_nan() == nan_wins { self } else { rhs };
                // Encoding again makes a signalling NaN quiet.
                Self::nearest(chosen.kind, chosen.is_negative(), chosen.magnitude())
            }
        }
    }

    fn to_quad(self) -> Quad {
        Quad::from_bits(self.convert(FloatKind::F128, Rounding::NearestEven).value.bits())
    }

    fn through_quad(self, operation: impl FnOnce(Quad, Round) -> StatusAnd<Quad>) -> Self {
        let narrower = self.kind != FloatKind::F128;
        let result = operation(self.to_quad(), if narrower { Round::TowardZero } else { Round::NearestTiesToEven });
        let cut_short = narrower && result.status.contains(Status::INEXACT);
        let quad = Self::from_bits(FloatKind::F128, result.value.to_bits() | u128::from(cut_short));
        quad.convert(self.kind, Rounding::NearestEven).value
    }
}

macro_rules! binary_operators {
    ($($operator:ident $method:ident $in_quad:expr;)*) => {$(
        impl $operator for Float {
            type Output = Self;

            fn $method(self, rhs: Self) -> Self {
                let on_host = match self.kind {
                    FloatKind::F32 => Some(Self::from(self.to_f32().$method(rhs.to_f32()))),
                    FloatKind::F64 => Some(Self::from(self.to_f64().$method(rhs.to_f64()))),
                    _ => None,
                };
                on_host
                    .filter(|result| !result.is_nan())
                    .unwrap_or_else(|| self.through_quad(|quad, round| $in_quad(quad, rhs.to_quad(), round)))
            }
        }
    )*};
}

// The remainder is C's `fmod`: it is exact and has the sign of the dividend.
binary_operators! {
    Add add Quad::add_r;
    Sub sub subtract;
    Mul mul Quad::mul_r;
    Div div Quad::div_r;
    Rem rem |lhs: Quad, rhs, _| lhs.c_fmod(rhs);
}

/// Subtracts without flipping the sign of a NaN on the right.
fn subtract(lhs: Quad, rhs: Quad, round: Round) -> StatusAnd<Quad> {
    lhs.add_r(if rhs.is_nan() { rhs } else { -rhs }, round)
}

impl Neg for Float {
    type Output = Self;

    fn neg(self) -> Self {
        let flipped = Self::from_bits(self.kind, self.bits() ^ self.kind.sign_bit());
        match self.magnitude() {
            Magnitude::Finite(_) if !self.kind.has_sign() => Self::nan(self.kind),
            // A format without negative zero uses that pattern for NaN.
            _ if flipped.is_nan() != self.is_nan() => self,
            _ => flipped,
        }
    }
}
