//! Sums of multiples of variables.

use std::ops;

use smallvec::SmallVec;

use crate::Int;

/// The number of a variable.
pub type Var = u32;

/// A constant plus multiples of variables.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Linear {
    /// In the order of the variables, and with no factor of zero.
    pub(crate) terms: SmallVec<[(Var, Int); 3]>,
    pub(crate) constant: Int,
}

impl Linear {
    /// One variable.
    pub fn var(var: Var) -> Self {
        Self { terms: smallvec::smallvec![(var, Int::ONE)], constant: Int::ZERO }
    }

    /// The variables in order, each with its factor, which is not zero.
    pub fn terms(&self) -> &[(Var, Int)] {
        &self.terms
    }

    /// The value where all variables are zero.
    pub fn constant(&self) -> &Int {
        &self.constant
    }

    /// The value, if there is no variable and it fits.
    pub fn as_i64(&self) -> Option<i64> {
        self.constant.to_i64().filter(|_| self.terms.is_empty())
    }

    /// The factor of `var`, unless that is zero.
    pub fn factor(&self, var: Var) -> Option<&Int> {
        self.terms.iter().find(|term| term.0 == var).map(|term| &term.1)
    }

    /// `self + other * scale`.
    pub fn plus_scaled(&self, other: &Self, scale: &Int) -> Self {
        let mut terms = SmallVec::new();
        let mut own = self.terms.iter().peekable();
        for (var, factor) in &other.terms {
            while let Some(term) = own.next_if(|term| term.0 < *var) {
                terms.push(term.clone());
            }
            let scaled = factor * scale;
            let sum = match own.next_if(|term| term.0 == *var) {
                Some(term) => &term.1 + &scaled,
                None => scaled,
            };
            if !sum.is_zero() {
                terms.push((*var, sum));
            }
        }
        terms.extend(own.cloned());
        Self { terms, constant: &self.constant + &(&other.constant * scale) }
    }

    /// `self * scale`.
    pub fn scaled(&self, scale: &Int) -> Self {
        Self::default().plus_scaled(self, scale)
    }

    /// The sum without the term of `var`.
    pub fn without(&self, var: Var) -> Self {
        let terms = self.terms.iter().filter(|term| term.0 != var).cloned().collect();
        Self { terms, constant: self.constant.clone() }
    }

    /// The sum with another in place of each variable.
    pub fn substitute(&self, mut replacement: impl FnMut(Var) -> Self) -> Self {
        let start = Self::from(self.constant.clone());
        self.terms.iter().fold(start, |sum, (var, factor)| sum.plus_scaled(&replacement(*var), factor))
    }

    /// The greatest common divisor of the factors.
    pub(crate) fn content(&self) -> Int {
        if self.terms.iter().any(|term| term.1.is_unit()) {
            return Int::ONE;
        }
        self.terms.iter().fold(Int::ZERO, |divisor, term| divisor.gcd(&term.1))
    }

    /// Divides each number, rounding down.
    pub(crate) fn divide(&mut self, divisor: &Int) {
        self.terms.iter_mut().for_each(|term| term.1 = term.1.floor_div(divisor));
        self.terms.retain(|term| !term.1.is_zero());
        self.constant = self.constant.floor_div(divisor);
    }

    pub(crate) fn words(&self) -> usize {
        self.terms.iter().map(|term| term.1.words()).sum::<usize>() + self.constant.words()
    }
}

impl From<Int> for Linear {
    fn from(constant: Int) -> Self {
        Self { terms: SmallVec::new(), constant }
    }
}

impl From<i64> for Linear {
    fn from(constant: i64) -> Self {
        Int::from(constant).into()
    }
}

impl From<&Linear> for Linear {
    fn from(sum: &Linear) -> Self {
        sum.clone()
    }
}

macro_rules! arithmetic {
    ($($operand:ty),*) => {$(
        impl<R: Into<Linear>> ops::Add<R> for $operand {
            type Output = Linear;
            fn add(self, rhs: R) -> Linear {
                self.plus_scaled(&rhs.into(), &Int::ONE)
            }
        }

        impl<R: Into<Linear>> ops::Sub<R> for $operand {
            type Output = Linear;
            fn sub(self, rhs: R) -> Linear {
                self.plus_scaled(&rhs.into(), &Int::from(-1))
            }
        }

        impl ops::Mul<i64> for $operand {
            type Output = Linear;
            fn mul(self, rhs: i64) -> Linear {
                self.scaled(&rhs.into())
            }
        }

        impl ops::Neg for $operand {
            type Output = Linear;
            fn neg(self) -> Linear {
                self.scaled(&Int::from(-1))
            }
        }
    )*};
}

arithmetic!(Linear, &Linear);
