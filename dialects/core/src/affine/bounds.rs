//! Simplifications that follow from the constant bounds and steps of the loops whose counters a map uses.

use tessir_engine::Body;
use tessir_engine::math::AffineBinaryOp::{self, Add, FloorDiv, Mod, Mul};
use tessir_engine::math::{AffineExpr, AffineExprKind, AffineMap};

use super::validity::counted_loop;
use super::{ForOp, ValueMap};

/// The least and the greatest value, where known.
type Range = [Option<i64>; 2];

const UNKNOWN: Range = [None, None];

struct Facts<'a> {
    ir: &'a Body,
    applied: &'a ValueMap,
}

/// Whether `value` is a multiple of `divisor`, which is not zero.
fn divides(divisor: u64, value: u64) -> bool {
    divisor != 0 && value.is_multiple_of(divisor)
}

fn gcd(left: u64, right: u64) -> u64 {
    if right == 0 { left } else { gcd(right, left % right) }
}

impl Facts<'_> {
    fn loop_of(&self, expr: &AffineExpr) -> Option<ForOp> {
        let counter = self.applied.operands[self.applied.map.input_position(expr.as_var()?)];
        counted_loop(self.ir, counter).filter(|op| op.step(self.ir) > 0)
    }

    /// The range of a sum of multiples of counters.
    fn linear_range(&self, expr: &AffineExpr) -> Option<Range> {
        Some(match expr.kind() {
            AffineExprKind::Constant(value) => [Some(value); 2],
            AffineExprKind::Binary(Add, lhs, rhs) => {
                let (left, right) = expr.descend(|| self.linear_range(lhs).zip(self.linear_range(rhs)))?;
                [0, 1].map(|end| left[end]?.checked_add(right[end]?))
            }
            AffineExprKind::Binary(Mul, lhs, rhs) => {
                let factor = rhs.as_constant()?;
                let [least, greatest] = expr.descend(|| self.linear_range(lhs))?;
                (if factor < 0 { [greatest, least] } else { [least, greatest] }).map(|end| end?.checked_mul(factor))
            }
            AffineExprKind::Binary(..) => return None,
            _ => {
                let op = self.loop_of(expr)?;
                let [lower, upper] = op.constant_bounds(self.ir);
                let last = upper.and_then(|upper| upper.checked_sub(1));
                let stepped = || last?.checked_sub(last?.checked_sub(lower?)? % op.step(self.ir));
                [lower, stepped().or(last)]
            }
        })
    }

    fn range(&self, expr: &AffineExpr) -> Range {
        match expr.kind() {
            AffineExprKind::Binary(op, lhs, rhs) if op != Add && op != Mul => match rhs.as_constant() {
                Some(divisor @ 1..) => divided_range(op, expr.descend(|| self.range(lhs)), divisor),
                _ => UNKNOWN,
            },
            _ => self.linear_range(expr).unwrap_or(UNKNOWN),
        }
    }

    /// A number that divides every value of `expr`.
    fn divisor(&self, expr: &AffineExpr) -> u64 {
        let Some(op) = expr.as_dim().and_then(|_| self.loop_of(expr)) else { return expr.largest_known_divisor() };
        let starts = op.lower_bound_map(self.ir).results().iter().map(AffineExpr::largest_known_divisor);
        starts.fold(op.step(self.ir).unsigned_abs(), gcd)
    }

    /// Whether `expr` is a constant or a counter, from 0 to before `limit`.
    fn is_below(&self, expr: &AffineExpr, limit: u64) -> bool {
        let bounds = match expr.as_constant() {
            Some(value) => [Some(value), value.checked_add(1)],
            None => expr.as_dim().and_then(|_| self.loop_of(expr)).map_or(UNKNOWN, |op| op.constant_bounds(self.ir)),
        };
        matches!(bounds, [Some(0..), Some(end)] if i128::from(end) <= i128::from(limit))
    }

    /// A division comes with its range, or each link of a chain of them would walk all earlier ones.
    fn simplify(&self, expr: &AffineExpr) -> (AffineExpr, Option<Range>) {
        let AffineExprKind::Binary(op, lhs, rhs) = expr.kind() else { return (expr.clone(), None) };
        let ((left, left_range), (right, _)) = expr.descend(|| (self.simplify(lhs), self.simplify(rhs)));
        let expr = AffineExpr::binary(op, left.clone(), right);
        let AffineExprKind::Binary(op, lhs, rhs) = expr.kind() else { return (expr, None) };
        let Some(divisor @ 1..) = rhs.as_constant().filter(|_| op != Add && op != Mul) else { return (expr, None) };
        let range = left_range.filter(|_| *lhs == left).unwrap_or_else(|| self.range(lhs));
        match self.divide(op, lhs, range, divisor) {
            Some(simpler) => (simpler, None),
            None => (expr, Some(divided_range(op, range, divisor))),
        }
    }

    /// A simpler form of `lhs op divisor`, where `lhs` has `range`.
    fn divide(&self, op: AffineBinaryOp, lhs: &AffineExpr, range: Range, divisor: i64) -> Option<AffineExpr> {
        if let [Some(least), Some(greatest)] = range {
            match op {
                Mod if (0..divisor).contains(&least) && greatest < divisor => return Some(lhs.clone()),
                Mod => {}
                _ if op.apply(least, divisor) == op.apply(greatest, divisor) => {
                    return op.apply(least, divisor).map(Into::into);
                }
                _ => {}
            }
        }
        let size = divisor.unsigned_abs();
        // In `multiple + rest`, a rest below the multiple's divisor never carries.
        let mut splits = lhs.as_binary(Add).into_iter().flat_map(|(left, right)| [(right, left), (left, right)]);
        match (op, splits.find(|(multiple, rest)| self.is_below(rest, self.divisor(multiple)))) {
            (FloorDiv, Some((multiple, _))) => {
                divides(self.divisor(multiple), size).then(|| multiple.floor_div(divisor))
            }
            (Mod, Some((multiple, rest))) => divides(size, self.divisor(multiple)).then(|| rest.modulo(divisor)),
            (FloorDiv, None) => self.is_below(lhs, size).then(|| 0.into()),
            (Mod, None) => divides(size, self.divisor(lhs)).then(|| 0.into()),
            _ => None,
        }
    }
}

fn divided_range(op: AffineBinaryOp, dividend: Range, divisor: i64) -> Range {
    let [least, greatest] = dividend.map(|end| FloorDiv.apply(end?, divisor));
    if op == Mod && (least.is_none() || least != greatest) {
        return [Some(0), Some(divisor - 1)];
    }
    dividend.map(|end| op.apply(end?, divisor))
}

impl ValueMap {
    /// The least and the greatest value of each result, where constant loop bounds decide them.
    pub fn ranges<'a>(&'a self, ir: &'a Body) -> impl Iterator<Item = [Option<i64>; 2]> {
        self.map.results().iter().map(move |result| Facts { ir, applied: self }.range(result))
    }

    /// The map without the divisions whose outcome the loops decide.
    pub(super) fn within_loops(&self, ir: &Body) -> AffineMap {
        let facts = Facts { ir, applied: self };
        self.map.with_results(self.map.results().iter().map(|result| facts.simplify(result).0))
    }

    /// The map without the results that another one always reaches: from above if `is_max`, and else from below.
    pub(super) fn without_dominated(&self, ir: &Body, is_max: bool) -> AffineMap {
        if self.operands.is_empty() {
            return self.map.clone();
        }
        let facts = Facts { ir, applied: self };
        let ranges: Vec<Range> = self.map.results().iter().map(|result| facts.range(result)).collect();
        // Each range becomes the worst and the best that its result may be, with better being greater.
        let merit = |[least, greatest]: Range| match is_max {
            true => [least, greatest].map(|end| end.map(i128::from)),
            false => [greatest, least].map(|end| end.map(|end| -i128::from(end))),
        };
        let rank = |&index: &usize| {
            let [worst, best] = merit(ranges[index]);
            (worst, worst != best, std::cmp::Reverse(index))
        };
        let Some(leader) = (0..ranges.len()).max_by_key(rank) else { return self.map.clone() };
        let assured = merit(ranges[leader])[0];
        let matters = |index: usize| {
            index == leader || merit(ranges[index])[1].zip(assured).is_none_or(|(best, assured)| best > assured)
        };
        let kept = self.map.results().iter().enumerate().filter(|&(index, _)| matters(index));
        self.map.with_results(kept.map(|(index, result)| match ranges[index] {
            [Some(least), Some(greatest)] if least == greatest => least.into(),
            _ => result.clone(),
        }))
    }
}
