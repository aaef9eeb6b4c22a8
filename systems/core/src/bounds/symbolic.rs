//! Bounds in terms of other quantities, and building them as IR.

use tessir_core_dialects::affine::{composed_folded_apply, composed_folded_max, composed_folded_min};
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_presburger::{Linear, Var};

use super::{Facts, Quantity, Side};
use crate::affine::linear::Limit;

/// A bound of a quantity in terms of others.
#[derive(Clone, Debug)]
pub struct Bound {
    /// Which bound it is.
    pub side: Side,
    /// Each result is a bound, and there is at least one. The inputs are all symbols.
    pub map: AffineMap,
    /// What each symbol stands for.
    pub operands: Vec<Quantity>,
}

impl Bound {
    /// Builds the tightest of the bounds. `size` builds the size of a dimension, as `tensor::dim` does.
    pub fn build(
        &self,
        b: &mut Builder<'_>,
        mut size: impl FnMut(&mut Builder<'_>, Value, usize) -> FoldResult,
    ) -> FoldResult {
        let operand = |&operand: &Quantity| match operand {
            Quantity::Constant(constant) => mixed::index(b, constant),
            Quantity::Value(value) => value.into(),
            Quantity::Dim(shaped, dim) => size(b, shaped, dim),
        };
        let operands: MixedList = self.operands.iter().map(operand).collect();
        match self.side {
            _ if self.map.num_results() == 1 => composed_folded_apply(b, &self.map, &operands),
            Side::Lower => composed_folded_max(b, &self.map, &operands),
            Side::Upper | Side::Exact => composed_folded_min(b, &self.map, &operands),
        }
    }
}

impl Facts<'_> {
    /// A bound of `quantity` in terms of those at which these facts [stop](Self::until).
    pub fn bound(&mut self, side: Side, quantity: Quantity) -> Option<Bound> {
        let sum = self.of(quantity);
        self.bound_of_sum(side, &sum)
    }

    /// As [`Self::bound`], for a sum.
    pub fn bound_of_sum(&mut self, side: Side, sum: &Linear) -> Option<Bound> {
        self.gather();
        let accepted: HashMap<Var, Quantity> =
            self.vars.iter().filter(|entry| (self.stops)(*entry.0)).map(|(&quantity, &var)| (var, quantity)).collect();
        let mut system = self.system.clone();
        let mut limits = Limit::all(&system, sum, side != Side::Lower, |var| accepted.contains_key(&var))?;
        if side == Side::Exact {
            let is_reached = |limit: &Limit| {
                let limit = limit.value(&mut system);
                system.proves_at_most(limit, sum)
            };
            limits = vec![limits.into_iter().find(is_reached)?];
        }
        let mut operands = Vec::new();
        let mut symbol = |var: Var| {
            let quantity = accepted[&var];
            let position = operands.iter().position(|&known| known == quantity).unwrap_or_else(|| {
                operands.push(quantity);
                operands.len() - 1
            });
            Some(AffineExpr::symbol(position as u32))
        };
        let results: Vec<AffineExpr> = limits.iter().map(|limit| limit.expr(&mut symbol)).collect::<Option<_>>()?;
        (!results.is_empty()).then(|| Bound { side, map: AffineMap::new(0, operands.len() as u32, results), operands })
    }

    /// States that `quantity` is one of `choices`, which may be defined in regions of `op`.
    pub fn one_of(&mut self, op: Op, quantity: Quantity, choices: &[Quantity]) {
        let ir = self.ir;
        let own = self.of(quantity);
        let is_outside = |choice: Quantity| choice.is_outside(ir, op);
        for side in [Side::Lower, Side::Upper] {
            let sign = if side == Side::Lower { -1 } else { 1 };
            let bounds = choices.iter().map(|&choice| self.nested(&is_outside).bound(side, choice));
            let Some(bounds) = bounds.collect::<Option<Vec<Bound>>>() else { continue };
            let limit = |facts: &mut Facts<'_>, bound: &Bound| {
                facts.results(&bound.map, bound.operands.iter().copied()).swap_remove(0) * sign
            };
            let mut outer = self.nested(&|_| false);
            let limits: Vec<Linear> = bounds.iter().map(|bound| limit(&mut outer, bound)).collect();
            let widest = limits.iter().position(|wide| limits.iter().all(|other| outer.proves_at_most(other, wide)));
            if let Some(widest) = widest {
                let widest = limit(self, &bounds[widest]);
                self.at_most(&own * sign, widest);
            } else if let Some(most) =
                limits.iter().try_fold(i64::MIN, |most, limit| Some(most.max(outer.constant(Side::Upper, limit)?)))
            {
                self.at_most(&own * sign, most);
            }
        }
    }
}
