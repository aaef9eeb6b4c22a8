//! Substitution and evaluation.

use super::{AffineExpr, AffineExprKind, AffineVar};

impl AffineExpr {
    /// Replaces the outermost subexpressions for which `replacement` has an answer, and simplifies what changes.
    pub fn replace(&self, replacement: &mut dyn FnMut(&Self) -> Option<Self>) -> Self {
        self.replaced(replacement).unwrap_or_else(|| self.clone())
    }

    /// Replaces each dimension and symbol.
    pub fn map_vars(&self, mut replacement: impl FnMut(AffineVar) -> Self) -> Self {
        self.replace(&mut |expr| expr.as_var().map(&mut replacement))
    }

    /// Replaces dimensions and symbols by position. Those beyond the end of their list stay.
    pub fn substitute(&self, dims: &[Self], symbols: &[Self]) -> Self {
        self.replace(&mut |expr| match expr.as_var()? {
            AffineVar::Dim(position) => dims.get(position as usize).cloned(),
            AffineVar::Symbol(position) => symbols.get(position as usize).cloned(),
        })
    }

    /// Raises the position of every dimension by `dims`, and of every symbol by `symbols`.
    pub fn shift(&self, dims: u32, symbols: u32) -> Self {
        self.map_vars(|var| match var {
            AffineVar::Dim(position) => Self::dim(position.saturating_add(dims)),
            AffineVar::Symbol(position) => Self::symbol(position.saturating_add(symbols)),
        })
    }

    /// The value, given those of the variables; `None` if one is unknown or an operator has no result.
    pub fn evaluate(&self, value_of: &dyn Fn(AffineVar) -> Option<i64>) -> Option<i64> {
        match self.kind() {
            AffineExprKind::Dim(position) => value_of(AffineVar::Dim(position)),
            AffineExprKind::Symbol(position) => value_of(AffineVar::Symbol(position)),
            AffineExprKind::Constant(value) => Some(value),
            AffineExprKind::Binary(op, lhs, rhs) => {
                self.descend(|| op.apply(lhs.evaluate(value_of)?, rhs.evaluate(value_of)?))
            }
        }
    }

    /// `None` if nothing changes.
    fn replaced(&self, replacement: &mut dyn FnMut(&Self) -> Option<Self>) -> Option<Self> {
        if let Some(new) = replacement(self) {
            return (new != *self).then_some(new);
        }
        let AffineExprKind::Binary(op, lhs, rhs) = self.kind() else { return None };
        match self.descend(|| (lhs.replaced(replacement), rhs.replaced(replacement))) {
            (None, None) => None,
            (left, right) => {
                Some(Self::binary(op, left.unwrap_or_else(|| lhs.clone()), right.unwrap_or_else(|| rhs.clone())))
            }
        }
    }
}
