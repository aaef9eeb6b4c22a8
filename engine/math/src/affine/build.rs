//! The operators, and the local simplifications that each applies.

use std::ops;

use super::AffineBinaryOp::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use super::AffineExpr;

impl AffineBinaryOp {
    /// The result for two numbers; `None` on overflow, for a zero divisor, and for `mod` by a negative one.
    pub fn apply(self, lhs: i64, rhs: i64) -> Option<i64> {
        let same_sign = (lhs < 0) == (rhs < 0);
        match self {
            Add => lhs.checked_add(rhs),
            Mul => lhs.checked_mul(rhs),
            Mod => (rhs > 0).then(|| lhs.rem_euclid(rhs)),
            FloorDiv => Some(lhs.checked_div(rhs)? - i64::from(lhs % rhs != 0 && !same_sign)),
            CeilDiv => Some(lhs.checked_div(rhs)? + i64::from(lhs % rhs != 0 && same_sign)),
        }
    }
}

impl AffineExpr {
    /// `lhs op rhs`, simplified.
    pub fn binary(op: AffineBinaryOp, lhs: Self, rhs: Self) -> Self {
        simplified(op, &lhs, &rhs).unwrap_or_else(|| match (op, lhs.as_var(), rhs.as_var()) {
            (Add | Mul, Some(left), Some(right)) if right < left => Self::verbatim(op, rhs, lhs),
            _ => Self::verbatim(op, lhs, rhs),
        })
    }

    /// The quotient, rounded down.
    pub fn floor_div(&self, divisor: impl Into<Self>) -> Self {
        Self::binary(FloorDiv, self.clone(), divisor.into())
    }

    /// The quotient, rounded up.
    pub fn ceil_div(&self, divisor: impl Into<Self>) -> Self {
        Self::binary(CeilDiv, self.clone(), divisor.into())
    }

    /// The remainder of the division that rounds down.
    pub fn modulo(&self, divisor: impl Into<Self>) -> Self {
        Self::binary(Mod, self.clone(), divisor.into())
    }

    /// This expression as a base times a constant, which may be one.
    pub(super) fn as_scaled(&self) -> (&Self, i64) {
        self.as_binary_with_constant(Mul).unwrap_or((self, 1))
    }
}

macro_rules! operators {
    ($($operand:ty),*) => {$(
        impl<R: Into<AffineExpr>> ops::Add<R> for $operand {
            type Output = AffineExpr;

            fn add(self, rhs: R) -> AffineExpr {
                AffineExpr::binary(Add, self.into(), rhs.into())
            }
        }

        impl<R: Into<AffineExpr>> ops::Sub<R> for $operand {
            type Output = AffineExpr;

            fn sub(self, rhs: R) -> AffineExpr {
                AffineExpr::binary(Add, self.into(), -rhs.into())
            }
        }

        impl<R: Into<AffineExpr>> ops::Mul<R> for $operand {
            type Output = AffineExpr;

            fn mul(self, rhs: R) -> AffineExpr {
                AffineExpr::binary(Mul, self.into(), rhs.into())
            }
        }

        impl ops::Neg for $operand {
            type Output = AffineExpr;

            fn neg(self) -> AffineExpr {
                self * -1
            }
        }
    )*};
}

operators!(AffineExpr, &AffineExpr);

fn simplified(op: AffineBinaryOp, lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    if let (Some(left), Some(right)) = (lhs.as_constant(), rhs.as_constant()) {
        return op.apply(left, right).map(AffineExpr::constant);
    }
    // Dimensions go left of symbols, and constants go right.
    let backwards = lhs.as_constant().is_some() || lhs.is_symbolic_or_constant() && !rhs.is_symbolic_or_constant();
    if matches!(op, Add | Mul) && backwards {
        return Some(AffineExpr::binary(op, rhs.clone(), lhs.clone()));
    }
    lhs.descend(|| match op {
        Add => sum(lhs, rhs),
        Mul => product(lhs, rhs),
        Mod => remainder(lhs, rhs.as_constant().filter(|&divisor| divisor > 0)?),
        FloorDiv | CeilDiv => quotient(op, lhs, rhs.as_constant().filter(|&divisor| divisor != 0)?),
    })
}

fn sum(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    if rhs.as_constant() == Some(0) {
        return Some(lhs.clone());
    }
    let (left, left_factor) = lhs.as_scaled();
    let (right, right_factor) = rhs.as_scaled();
    if left == right {
        return Some(left * left_factor.checked_add(right_factor)?);
    }
    if lhs.as_binary_with_constant(Add).is_some() {
        return keep_constant_last(Add, lhs, rhs);
    }
    // `x - (x floordiv q) * q` is `x mod q`, for a symbolic or a positive `q`.
    let (multiplied, factor) = rhs.as_binary(Mul)?;
    if let (Some((quotient, divisor)), Some(-1)) = (multiplied.as_binary(Mul), factor.as_constant()) {
        return (quotient.as_binary(FloorDiv)? == (lhs, divisor)).then(|| lhs.modulo(divisor));
    }
    let (dividend, divisor) = multiplied.as_binary(FloorDiv)?;
    if let Some(divisor @ 1..) = divisor.as_constant()
        && dividend == lhs
        && factor.as_constant() == Some(-divisor)
    {
        return Some(lhs.modulo(divisor));
    }
    // The `x` may be the last term of a longer sum.
    let (earlier, last) = lhs.as_binary(Add)?;
    Some(earlier + simplified(Add, last, rhs)?)
}

fn product(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match rhs.as_constant() {
        Some(0) => Some(rhs.clone()),
        Some(1) => Some(lhs.clone()),
        _ if rhs.is_symbolic_or_constant() => keep_constant_last(Mul, lhs, rhs),
        _ => None,
    }
}

/// Turns `(x op c) op rhs` into `(x op rhs) op c`, or merges the two constants.
fn keep_constant_last(op: AffineBinaryOp, lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    let (inner, constant) = lhs.as_binary_with_constant(op)?;
    // Constants that could not merge stay where they are; moving each past every new operand takes quadratic time.
    if inner.as_binary_with_constant(op).is_some() && rhs.as_constant().is_none() {
        return None;
    }
    Some(match rhs.as_constant() {
        Some(other) => AffineExpr::binary(op, inner.clone(), op.apply(constant, other)?.into()),
        None => AffineExpr::binary(op, AffineExpr::binary(op, inner.clone(), rhs.clone()), constant.into()),
    })
}

fn quotient(op: AffineBinaryOp, lhs: &AffineExpr, divisor: i64) -> Option<AffineExpr> {
    if divisor == 1 {
        return Some(lhs.clone());
    }
    if let Some((base, factor)) = lhs.as_binary_with_constant(Mul) {
        return (factor.checked_rem(divisor)? == 0).then(|| base * (factor / divisor));
    }
    let (left, right) = lhs.as_binary(Add)?;
    let splits = op == FloorDiv && (left.is_multiple_of(divisor) || right.is_multiple_of(divisor));
    splits.then(|| left.floor_div(divisor) + right.floor_div(divisor))
}

fn remainder(lhs: &AffineExpr, divisor: i64) -> Option<AffineExpr> {
    if lhs.is_multiple_of(divisor) {
        return Some(0.into());
    }
    if let Some((inner, first_divisor @ 1..)) = lhs.as_binary_with_constant(Mod) {
        return (first_divisor % divisor == 0).then(|| inner.modulo(divisor));
    }
    match lhs.as_binary(Add)? {
        (multiple, rest) | (rest, multiple) if multiple.is_multiple_of(divisor) => Some(rest.modulo(divisor)),
        _ => None,
    }
}
