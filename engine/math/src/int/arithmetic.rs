//! Arithmetic. Overflow wraps or is reported, and a division with no defined result gives `None`.

use super::{ApInt, Words};

impl ApInt {
    /// The sum, modulo two to the width.
    #[inline]
    pub fn wrapping_add(&self, rhs: &Self) -> Self {
        let mut carry = false;
        Self::from_fn(self.width, |index| {
            let sum;
            (sum, carry) = self.word(index).carrying_add(rhs.word(index), carry);
            sum
        })
    }

    /// The difference, modulo two to the width.
    #[inline]
    pub fn wrapping_sub(&self, rhs: &Self) -> Self {
        let mut borrow = false;
        Self::from_fn(self.width, |index| {
            let difference;
            (difference, borrow) = self.word(index).borrowing_sub(rhs.word(index), borrow);
            difference
        })
    }

    /// The product, modulo two to the width.
    #[inline]
    pub fn wrapping_mul(&self, rhs: &Self) -> Self {
        match self.words {
            Words::One(word) => Self::narrow(self.width, word.wrapping_mul(rhs.word(0))),
            // Signed magnitudes keep small negative numbers small.
            Words::Many(_) => Self::from_signed(self.width, &(self.to_signed() * rhs.to_signed())),
        }
    }

    /// The negation. The most negative value stays as it is.
    #[inline]
    pub fn wrapping_neg(&self) -> Self {
        Self::zero(self.width).wrapping_sub(self)
    }

    /// The absolute value. The most negative value stays as it is.
    pub fn wrapping_abs(&self) -> Self {
        if self.is_negative() { self.wrapping_neg() } else { self.clone() }
    }

    /// This value to the power of the unsigned `exponent`, modulo two to the width.
    pub fn wrapping_pow(&self, exponent: &Self) -> Self {
        let mut result = Self::one(self.width);
        let mut square = self.clone();
        for index in 0..exponent.active_bits() {
            if square.is_zero() {
                return square;
            }
            if square.is_one() {
                break;
            }
            if exponent.bit(index) {
                result = result.wrapping_mul(&square);
            }
            square = square.wrapping_mul(&square);
        }
        result
    }

    /// The wrapped sum, and whether it overflowed as a signed number.
    pub fn overflowing_sadd(&self, rhs: &Self) -> (Self, bool) {
        let sum = self.wrapping_add(rhs);
        let overflow = self.is_negative() == rhs.is_negative() && sum.is_negative() != self.is_negative();
        (sum, overflow)
    }

    /// The wrapped sum, and whether it overflowed as an unsigned number.
    pub fn overflowing_uadd(&self, rhs: &Self) -> (Self, bool) {
        let sum = self.wrapping_add(rhs);
        let overflow = sum.cmp_unsigned(self).is_lt();
        (sum, overflow)
    }

    /// The wrapped difference, and whether it overflowed as a signed number.
    pub fn overflowing_ssub(&self, rhs: &Self) -> (Self, bool) {
        let difference = self.wrapping_sub(rhs);
        let overflow = self.is_negative() != rhs.is_negative() && difference.is_negative() != self.is_negative();
        (difference, overflow)
    }

    /// The wrapped difference, and whether it overflowed as an unsigned number.
    pub fn overflowing_usub(&self, rhs: &Self) -> (Self, bool) {
        (self.wrapping_sub(rhs), self.cmp_unsigned(rhs).is_lt())
    }

    /// The wrapped product, and whether it overflowed as a signed number.
    pub fn overflowing_smul(&self, rhs: &Self) -> (Self, bool) {
        let (low, high) = self.widening_smul(rhs);
        let overflow = high != low.ashr(self.width);
        (low, overflow)
    }

    /// The wrapped product, and whether it overflowed as an unsigned number.
    pub fn overflowing_umul(&self, rhs: &Self) -> (Self, bool) {
        let (low, high) = self.widening_umul(rhs);
        (low, !high.is_zero())
    }

    /// The low and the high half of the signed product.
    pub fn widening_smul(&self, rhs: &Self) -> (Self, Self) {
        match (self.to_i64(), rhs.to_i64()) {
            (Some(left), Some(right)) if self.width <= 64 => {
                self.narrow_halves((i128::from(left) * i128::from(right)) as u128)
            }
            _ => self.halves(&Self::from_signed(self.width * 2, &(self.to_signed() * rhs.to_signed()))),
        }
    }

    /// The low and the high half of the unsigned product.
    pub fn widening_umul(&self, rhs: &Self) -> (Self, Self) {
        match self.words {
            Words::One(word) => self.narrow_halves(u128::from(word) * u128::from(rhs.word(0))),
            Words::Many(_) => {
                self.halves(&Self::from_unsigned(self.width * 2, &(self.to_unsigned() * rhs.to_unsigned())))
            }
        }
    }

    /// The unsigned quotient; `None` for a zero divisor.
    pub fn udiv(&self, rhs: &Self) -> Option<Self> {
        match (self.to_u64(), rhs.to_u64()) {
            (_, Some(0)) => None,
            (Some(left), Some(right)) => Some(Self::from_u64(self.width, left / right)),
            _ => Some(Self::from_unsigned(self.width, &(self.to_unsigned() / rhs.to_unsigned()))),
        }
    }

    /// The unsigned remainder; `None` for a zero divisor.
    pub fn urem(&self, rhs: &Self) -> Option<Self> {
        Some(self.wrapping_sub(&self.udiv(rhs)?.wrapping_mul(rhs)))
    }

    /// The unsigned quotient, rounded up; `None` for a zero divisor.
    pub fn ceil_udiv(&self, rhs: &Self) -> Option<Self> {
        let quotient = self.udiv(rhs)?;
        Some(self.step_if_inexact(rhs, quotient, 1))
    }

    /// The signed quotient, rounded towards zero; `None` for a zero divisor and on overflow.
    pub fn sdiv(&self, rhs: &Self) -> Option<Self> {
        if self.is_signed_min() && rhs.is_all_ones() {
            return None;
        }
        let magnitude = self.wrapping_abs().udiv(&rhs.wrapping_abs())?;
        Some(if self.is_negative() == rhs.is_negative() { magnitude } else { magnitude.wrapping_neg() })
    }

    /// The signed remainder, which has the sign of the dividend; `None` for a zero divisor.
    pub fn srem(&self, rhs: &Self) -> Option<Self> {
        let magnitude = self.wrapping_abs().urem(&rhs.wrapping_abs())?;
        Some(if self.is_negative() { magnitude.wrapping_neg() } else { magnitude })
    }

    /// The signed quotient, rounded up; `None` for a zero divisor and on overflow.
    pub fn ceil_sdiv(&self, rhs: &Self) -> Option<Self> {
        let quotient = self.sdiv(rhs)?;
        Some(if self.is_negative() == rhs.is_negative() { self.step_if_inexact(rhs, quotient, 1) } else { quotient })
    }

    /// The signed quotient, rounded down; `None` for a zero divisor and on overflow.
    pub fn floor_sdiv(&self, rhs: &Self) -> Option<Self> {
        let quotient = self.sdiv(rhs)?;
        Some(if self.is_negative() == rhs.is_negative() { quotient } else { self.step_if_inexact(rhs, quotient, -1) })
    }

    fn step_if_inexact(&self, divisor: &Self, quotient: Self, step: i64) -> Self {
        let exact = quotient.wrapping_mul(divisor) == *self;
        if exact { quotient } else { quotient.wrapping_add(&Self::from_i64(self.width, step)) }
    }

    fn narrow_halves(&self, product: u128) -> (Self, Self) {
        (Self::narrow(self.width, product as u64), Self::narrow(self.width, (product >> self.width) as u64))
    }

    fn halves(&self, product: &Self) -> (Self, Self) {
        (product.trunc(self.width), product.extract(self.width, self.width))
    }
}
