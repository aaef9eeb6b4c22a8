//! Expressions as sums of terms with constant coefficients.
//!
//! A quotient or a product of variables is not linear, so it becomes a local variable that stands for it.

use std::collections::{BTreeMap, HashMap};

use super::AffineBinaryOp::{self, Add, FloorDiv, Mod, Mul};
use super::expr::gcd;
use super::{AffineExpr, AffineExprKind, AffineVar};

/// What a coefficient multiplies, in the order in which a sum is written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Term {
    Var(AffineVar),
    Local(usize),
    One,
}

/// The coefficients that are not zero.
pub(super) type Sum = BTreeMap<Term, i64>;

/// The local variables of one expression, numbered as they are met.
#[derive(Default)]
pub(super) struct Flattener {
    locals: Vec<AffineExpr>,
    numbers: HashMap<AffineExpr, usize>,
}

impl Flattener {
    /// `None` on overflow, and for a constant divisor that is not positive.
    pub fn flatten(&mut self, expr: &AffineExpr) -> Option<Sum> {
        let (op, lhs, rhs) = match expr.kind() {
            AffineExprKind::Constant(0) => return Some(Sum::new()),
            AffineExprKind::Constant(value) => return Some([(Term::One, value)].into()),
            AffineExprKind::Binary(op, lhs, rhs) => (op, lhs, rhs),
            _ => return Some([(Term::Var(expr.as_var()?), 1)].into()),
        };
        let (mut left, mut right) = expr.descend(|| Some((self.flatten(lhs)?, self.flatten(rhs)?)))?;
        match (op, rhs.as_constant()) {
            (Add, _) => {
                if left.len() < right.len() {
                    std::mem::swap(&mut left, &mut right);
                }
                right.into_iter().try_fold(left, |sum, (term, coefficient)| add_term(sum, term, coefficient))
            }
            (_, None) => {
                let local = AffineExpr::binary(op, self.rebuild(&left), self.rebuild(&right));
                Some([(self.local(local), 1)].into())
            }
            (Mul, Some(factor)) => {
                left.into_iter().try_fold(Sum::new(), |sum, (term, old)| add_term(sum, term, old.checked_mul(factor)?))
            }
            (_, Some(..=0)) => None,
            (Mod, Some(divisor)) if common_factor(&left, divisor) == divisor => Some(Sum::new()),
            (Mod, Some(divisor)) => {
                let (quotient, _) = self.quotient(FloorDiv, left.clone(), divisor).pop_first()?;
                add_term(left, quotient, -divisor)
            }
            (_, Some(divisor)) => Some(self.quotient(op, left, divisor)),
        }
    }

    /// The sum of `terms`, in their order.
    pub fn rebuild<'a>(&self, terms: impl IntoIterator<Item = (&'a Term, &'a i64)>) -> AffineExpr {
        terms.into_iter().fold(0.into(), |sum, (&term, &coefficient)| sum + self.expr(term) * coefficient)
    }

    pub fn expr(&self, term: Term) -> AffineExpr {
        match term {
            Term::Var(var) => var.into(),
            Term::Local(number) => self.locals[number].clone(),
            Term::One => 1.into(),
        }
    }

    /// Cancels the common factor. Unless that leaves nothing to divide by, the result is one local variable.
    fn quotient(&mut self, op: AffineBinaryOp, mut dividend: Sum, divisor: i64) -> Sum {
        let factor = common_factor(&dividend, divisor);
        dividend.values_mut().for_each(|coefficient| *coefficient /= factor);
        if factor == divisor {
            return dividend;
        }
        let local = AffineExpr::binary(op, self.rebuild(&dividend), (divisor / factor).into());
        [(self.local(local), 1)].into()
    }

    fn local(&mut self, expr: AffineExpr) -> Term {
        Term::Local(*self.numbers.entry(expr).or_insert_with_key(|expr| {
            self.locals.push(expr.clone());
            self.locals.len() - 1
        }))
    }
}

fn add_term(mut sum: Sum, term: Term, coefficient: i64) -> Option<Sum> {
    let total = sum.remove(&term).unwrap_or(0).checked_add(coefficient)?;
    if total != 0 {
        sum.insert(term, total);
    }
    Some(sum)
}

/// The largest number that divides the positive `divisor` and every coefficient.
fn common_factor(sum: &Sum, divisor: i64) -> i64 {
    sum.values().fold(divisor.unsigned_abs(), |factor, coefficient| gcd(factor, coefficient.unsigned_abs())) as i64
}
