//! Integers without a limit, which allocate only where 64 bits overflow.

use std::cmp::Ordering;
use std::{fmt, ops};

use num_bigint::BigInt;

/// An integer of any size.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int(Repr);

/// A number that fits is always `Small`.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Small(i64),
    Big(Box<BigInt>),
}

impl Int {
    /// Zero.
    pub const ZERO: Self = Self(Repr::Small(0));
    /// One.
    pub const ONE: Self = Self(Repr::Small(1));

    /// The number, if it fits.
    pub fn to_i64(&self) -> Option<i64> {
        if let Repr::Small(value) = self.0 { Some(value) } else { None }
    }

    /// Whether this is zero.
    pub fn is_zero(&self) -> bool {
        matches!(self.0, Repr::Small(0))
    }

    /// Whether this is less than zero.
    pub fn is_negative(&self) -> bool {
        *self < Self::ZERO
    }

    /// Whether this is 1 or -1.
    pub fn is_unit(&self) -> bool {
        matches!(self.0, Repr::Small(1 | -1))
    }

    /// The magnitude.
    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// The quotient, rounded down.
    ///
    /// # Panics
    /// If the divisor is zero.
    pub fn floor_div(&self, divisor: &Self) -> Self {
        let truncated = self.combine(divisor, i64::checked_div, |lhs, rhs| lhs / rhs);
        let is_too_high = self.is_negative() != divisor.is_negative() && !self.remainder(divisor).is_zero();
        if is_too_high { &truncated - &Self::ONE } else { truncated }
    }

    /// The greatest common divisor, which is not negative.
    pub fn gcd(&self, other: &Self) -> Self {
        let mut pair = [self.abs(), other.abs()];
        while !pair[1].is_zero() {
            pair = [pair[1].clone(), pair[0].remainder(&pair[1])];
        }
        pair[0].clone()
    }

    pub(crate) fn remainder(&self, divisor: &Self) -> Self {
        self.combine(divisor, i64::checked_rem, |lhs, rhs| lhs % rhs)
    }

    pub(crate) fn words(&self) -> usize {
        if let Repr::Big(value) = &self.0 { value.bits() as usize / 64 + 1 } else { 1 }
    }

    fn big(&self) -> BigInt {
        match &self.0 {
            Repr::Small(value) => (*value).into(),
            Repr::Big(value) => (**value).clone(),
        }
    }

    #[inline]
    fn combine(&self, rhs: &Self, small: fn(i64, i64) -> Option<i64>, big: fn(BigInt, BigInt) -> BigInt) -> Self {
        if let (Repr::Small(lhs), Repr::Small(rhs)) = (&self.0, &rhs.0)
            && let Some(result) = small(*lhs, *rhs)
        {
            return result.into();
        }
        let result = big(self.big(), rhs.big());
        Self(i64::try_from(&result).map_or_else(|_| Repr::Big(Box::new(result)), Repr::Small))
    }
}

impl Default for Int {
    fn default() -> Self {
        Self::ZERO
    }
}

impl From<i64> for Int {
    fn from(value: i64) -> Self {
        Self(Repr::Small(value))
    }
}

impl Ord for Int {
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Small(lhs), Repr::Small(rhs)) => lhs.cmp(rhs),
            _ => self.big().cmp(&other.big()),
        }
    }
}

impl PartialOrd for Int {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl ops::Add for &Int {
    type Output = Int;
    fn add(self, rhs: Self) -> Int {
        self.combine(rhs, i64::checked_add, |lhs, rhs| lhs + rhs)
    }
}

impl ops::Sub for &Int {
    type Output = Int;
    fn sub(self, rhs: Self) -> Int {
        self.combine(rhs, i64::checked_sub, |lhs, rhs| lhs - rhs)
    }
}

impl ops::Mul for &Int {
    type Output = Int;
    fn mul(self, rhs: Self) -> Int {
        self.combine(rhs, i64::checked_mul, |lhs, rhs| lhs * rhs)
    }
}

impl ops::Neg for &Int {
    type Output = Int;
    fn neg(self) -> Int {
        &Int::ZERO - self
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.big())
    }
}
