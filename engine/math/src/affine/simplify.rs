//! Simplification of whole expressions: like terms are gathered and common factors cancel.

use super::AffineBinaryOp::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use super::flatten::{Flattener, Term};
use super::{AffineExpr, AffineExprKind, AffineMap, AffineVar, IntegerSet};

impl AffineExpr {
    /// The form that MLIR's `simplifyAffineExpr` gives. Symbolic divisors are taken to be positive.
    pub fn simplify(&self) -> Self {
        if self.is_ordered_sum() { self.clone() } else { self.gather_terms() }
    }

    /// Whether this is a sum of multiples of different variables in their order, and then a constant. That is the
    /// commonest form which [`Self::simplify`] leaves as it is.
    pub fn is_ordered_sum(&self) -> bool {
        let var_of = |term: &Self| match term.as_binary_with_constant(Mul) {
            Some((_, 0 | 1)) => None,
            scaled => scaled.map_or(term, |(base, _)| base).as_var(),
        };
        let mut rest = match self.as_binary_with_constant(Add) {
            Some((_, 0)) => return false,
            Some((rest, _)) => rest,
            None if self.depth() == 0 => return true,
            None => self,
        };
        let mut later = None;
        loop {
            let (earlier, term) = rest.as_binary(Add).map_or((None, rest), |(earlier, term)| (Some(earlier), term));
            let Some(var) = var_of(term).filter(|&var| later.is_none_or(|later| var < later)) else { return false };
            let Some(earlier) = earlier else { return true };
            rest = earlier;
            later = Some(var);
        }
    }

    fn gather_terms(&self) -> Self {
        let expr = self.cancel_symbols();
        let mut flattener = Flattener::default();
        let Some(sum) = flattener.flatten(&expr) else { return expr };
        let in_flat_order = flattener.rebuild(&sum);
        if expr.is_pure_affine() || expr == in_flat_order {
            return in_flat_order;
        }
        let mut terms: Vec<_> = sum.iter().collect();
        terms.sort_by_key(|&(&term, _)| semi_affine_order(term, &flattener.expr(term)));
        flattener.rebuild(terms)
    }

    /// Carries out each division by a symbol that divides its dividend.
    fn cancel_symbols(&self) -> Self {
        let AffineExprKind::Binary(op, written, rhs) = self.kind() else { return self.clone() };
        if self.is_pure_affine() {
            return self.clone();
        }
        let (lhs, rhs) = self.descend(|| (written.cancel_symbols(), rhs.cancel_symbols()));
        let by_symbol = matches!(rhs.kind(), AffineExprKind::Symbol(_));
        let cancelled = match op {
            Mod if lhs.is_rounded_down_to(&rhs) || by_symbol && written.divide(&rhs, None).is_some() => Some(0.into()),
            FloorDiv | CeilDiv if by_symbol => written.divide(&rhs, Some(op)).and_then(|_| lhs.divide(&rhs, Some(op))),
            _ => None,
        };
        cancelled.unwrap_or_else(|| Self::binary(op, lhs, rhs))
    }

    /// Whether this is `x - x mod divisor`.
    fn is_rounded_down_to(&self, divisor: &Self) -> bool {
        let cancels = |whole: &Self, other: &Self| match other.as_scaled() {
            (remainder, -1) => remainder.as_binary(Mod) == Some((whole, divisor)),
            _ => false,
        };
        self.as_binary(Add).is_some_and(|(lhs, rhs)| cancels(lhs, rhs) || cancels(rhs, lhs))
    }

    /// The quotient by `symbol` with no division by it left. It is exact unless a `rounding` division is given.
    fn divide(&self, symbol: &Self, rounding: Option<AffineBinaryOp>) -> Option<Self> {
        let (op, lhs, rhs) = match self.kind() {
            AffineExprKind::Binary(op, lhs, rhs) => (op, lhs, rhs),
            AffineExprKind::Constant(0) => return Some(0.into()),
            _ => return (self == symbol).then(|| 1.into()),
        };
        self.descend(|| match op {
            // Rounding passes into a sum only if the rest of it divides exactly.
            Add => match rhs.divide(symbol, None) {
                Some(right) => Some(lhs.divide(symbol, rounding)? + right),
                None => {
                    let right = rhs.divide(symbol, Some(rounding?))?;
                    Some(lhs.divide(symbol, None)? + right)
                }
            },
            Mul => lhs.divide(symbol, None).map(|left| left * rhs).or_else(|| Some(lhs * rhs.divide(symbol, None)?)),
            Mod => Some(lhs.divide(symbol, None)?.modulo(rhs.divide(symbol, None)?)),
            // Two divisions that round the same way commute.
            FloorDiv | CeilDiv if rounding == Some(op) && rhs.as_constant().is_none_or(|divisor| divisor > 0) => {
                Some(Self::binary(op, lhs.divide(symbol, rounding)?, rhs.clone()))
            }
            FloorDiv | CeilDiv => None,
        })
    }
}

/// Where a term stands in a semi-affine sum. Those of the form `variable` or `variable op leaf` come first, by the
/// position of that variable. The sort is stable, so the others keep their order.
fn semi_affine_order(term: Term, expr: &AffineExpr) -> (u32, u8, i64) {
    let (leader, other) = match (term, expr.kind()) {
        (Term::Var(var), _) => (Some(var), None),
        (_, AffineExprKind::Binary(_, lhs, rhs)) if expr.depth() == 1 => (lhs.as_var(), rhs.as_var()),
        _ => (None, None),
    };
    match (leader, other, term) {
        (Some(AffineVar::Dim(position)), None, Term::Local(number)) => (position, 1, -(number as i64)),
        (Some(AffineVar::Dim(position)), None, _) => (position, 0, 0),
        (Some(AffineVar::Dim(position)), Some(AffineVar::Dim(other) | AffineVar::Symbol(other)), _) => {
            (position, 2, other.into())
        }
        (Some(AffineVar::Symbol(position)), ..) => (position, 3, 0),
        (None, ..) => (u32::MAX, 4, 0),
    }
}

impl AffineMap {
    /// This map with each result [simplified](AffineExpr::simplify).
    pub fn simplify(&self) -> Self {
        self.with_results(self.results().iter().map(AffineExpr::simplify))
    }
}

impl IntegerSet {
    /// This set with each expression [simplified](AffineExpr::simplify), or the empty set if one becomes a constant
    /// that breaks its constraint.
    pub fn simplify(&self) -> Self {
        let simplified = self.with_map(&self.to_map().simplify());
        if simplified.contains(&[]) == Some(false) {
            Self::empty(self.num_dims(), self.num_symbols())
        } else {
            simplified
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gathering_the_terms_of_an_ordered_sum_changes_nothing() {
        let leaves = [AffineExpr::dim(0), AffineExpr::dim(1), AffineExpr::symbol(0), 0.into(), 1.into(), (-1).into()];
        let join = |first: &[AffineExpr], op, second: &[AffineExpr]| {
            let pairs = first.iter().flat_map(|lhs| second.iter().map(move |rhs| (lhs.clone(), rhs.clone())));
            pairs.map(|(lhs, rhs)| AffineExpr::verbatim(op, lhs, rhs)).chain(first.to_vec()).collect::<Vec<_>>()
        };
        let terms = join(&leaves, Mul, &leaves);
        let mut sums = join(&join(&terms, Add, &terms), Add, &terms);
        sums.retain(AffineExpr::is_ordered_sum);
        assert!(sums.contains(&(AffineExpr::dim(0) - AffineExpr::symbol(0) + 1)));
        sums.iter().for_each(|sum| assert_eq!(*sum, sum.gather_terms()));
    }
}
