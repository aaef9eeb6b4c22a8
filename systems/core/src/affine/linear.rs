//! Between affine expressions and the sums of integer sets.

use tessir_engine::math::AffineBinaryOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use tessir_engine::math::{AffineExpr, AffineExprKind, AffineMap};
use tessir_presburger::{Linear, System, Var};

/// The sum for `expr`, a result of `map`, given one for each input. A part that is not linear becomes a new variable.
pub fn flatten(system: &mut System, map: &AffineMap, expr: &AffineExpr, inputs: &[Linear]) -> Linear {
    if let Some(var) = expr.as_var() {
        return inputs[map.input_position(var)].clone();
    }
    let AffineExprKind::Binary(op, lhs, rhs) = expr.kind() else { return expr.as_constant().unwrap_or(0).into() };
    let [lhs, rhs] = expr.descend(|| [lhs, rhs].map(|side| flatten(system, map, side, inputs)));
    match (op, lhs.as_i64(), rhs.as_i64()) {
        (Add, _, _) => lhs + rhs,
        (Mul, _, Some(factor)) => lhs * factor,
        (Mul, Some(factor), _) => rhs * factor,
        (FloorDiv, _, Some(divisor @ 1..)) => system.floor_div(&lhs, divisor),
        (CeilDiv, _, Some(divisor @ 1..)) => system.floor_div(&(lhs + (divisor - 1)), divisor),
        (Mod, _, Some(divisor @ 1..)) => &lhs - system.floor_div(&lhs, divisor) * divisor,
        (Mod, _, None) => {
            let remainder = system.fresh();
            system.at_most(0, &remainder);
            system.less(&remainder, rhs);
            remainder
        }
        _ => system.fresh(),
    }
}

/// The expression for `sum`, given one for each variable. `None` if a number does not fit.
pub fn to_expr(sum: &Linear, var: &mut dyn FnMut(Var) -> Option<AffineExpr>) -> Option<AffineExpr> {
    let mut expr = AffineExpr::constant(0);
    for (term, factor) in sum.terms() {
        expr = expr + var(*term)? * factor.to_i64()?;
    }
    Some(expr + sum.constant().to_i64()?)
}

/// A bound that may be reached: a quotient that is rounded down if it is an upper bound, and else up.
#[derive(Clone, PartialEq, Eq)]
pub struct Limit {
    /// The dividend.
    pub sum: Linear,
    /// The divisor, which is positive.
    pub divisor: i64,
    /// Whether it is an upper bound.
    pub is_upper: bool,
}

/// Limits are compared in pairs only if there are no more than this.
const MAX_COMPARED: usize = 12;

impl Limit {
    /// The bounds of `sum` on one side in terms of the variables that `keeps` is true of, but for those that another
    /// makes needless.
    pub fn all(system: &System, sum: &Linear, is_upper: bool, keeps: impl Fn(Var) -> bool) -> Option<Vec<Self>> {
        if sum.terms().iter().all(|term| keeps(term.0)) {
            return Some(vec![Self { sum: sum.clone(), divisor: 1, is_upper }]);
        }
        let mut system = system.clone();
        let target = system.vars();
        let own = system.fresh();
        system.equal(own, sum);
        let shadow = system.shadow(|var| var == target || keeps(var))?;
        let halves = shadow.equalities().iter().flat_map(|row| [row.clone(), -row]);
        let limit = |row: Linear| {
            let divisor = row.factor(target).filter(|factor| factor.is_negative() == is_upper)?.abs().to_i64()?;
            Some(Self { sum: row.without(target) * if is_upper { 1 } else { -1 }, divisor, is_upper })
        };
        let mut limits: Vec<Self> = halves.chain(shadow.inequalities().iter().cloned()).filter_map(limit).collect();
        if (2..=MAX_COMPARED).contains(&limits.len()) {
            let sign = if is_upper { 1 } else { -1 };
            let mut values: Vec<Linear> = limits.iter().map(|limit| limit.value(&mut system) * sign).collect();
            for index in (0..limits.len()).rev() {
                if (0..values.len())
                    .any(|other| other != index && system.proves_at_most(&values[other], &values[index]))
                {
                    limits.remove(index);
                    values.remove(index);
                }
            }
        }
        Some(limits)
    }

    /// The rounded quotient, as a sum of `system`.
    pub fn value(&self, system: &mut System) -> Linear {
        system.floor_div(&(&self.sum + if self.is_upper { 0 } else { self.divisor - 1 }), self.divisor)
    }

    /// The rounded quotient, given an expression for each variable.
    pub fn expr(&self, var: &mut dyn FnMut(Var) -> Option<AffineExpr>) -> Option<AffineExpr> {
        let rounding = if self.is_upper { 0 } else { self.divisor - 1 };
        Some(to_expr(&(&self.sum + rounding), var)?.floor_div(self.divisor))
    }
}
