//! The fold and patterns of `affine.min` and `affine.max`.

use std::collections::BTreeMap;

use tessir_engine::math::AffineBinaryOp::{Add, Mul};
use tessir_engine::math::{AffineExpr, AffineExprKind, AffineMap, AffineVar};
use tessir_engine::*;

use super::compose::OpenMap;
use super::fold::{constants, index_attr, map_of, set_map};
use super::{ApplyOp, MinOp, ValueMap};

/// Merging stops at this many results, or a long chain of ops would grow quadratically.
const MAX_MERGED: usize = 32;

fn applied(ir: &Body, op: Op) -> ValueMap {
    ValueMap::new(map_of(ir, op), op.operands(ir))
}

/// The least or the greatest result, if all are constant.
pub fn extremum(map: &AffineMap, is_min: bool) -> Option<i64> {
    let choose = if is_min { i64::min } else { i64::max };
    map.results().iter().map(AffineExpr::as_constant).reduce(|best, next| Some(choose(best?, next?)))?
}

pub fn fold(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    let map = map_of(f, op);
    let folded = map.partial_fold(&constants(f, op.operands(f)));
    if folded.num_symbols() == 1 && folded.results() == [AffineExpr::symbol(0)] {
        return op.operands(f).next_back().map(Folded::from);
    }
    if let Some(value) = extremum(&folded, op.is::<MinOp>(f)) {
        return Some(index_attr(f, value).into());
    }
    (folded != *map).then(|| {
        ApplyOp::wrap(op).set_map(f, &folded);
        Folded::InPlace
    })
}

pub fn apply_single_result(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let ValueMap { map, operands } =
        Some(op).filter(|&op| map_of(b, op).num_results() == 1).map(|op| applied(b, op))?;
    let result = ApplyOp::emit(b, &operands, &map);
    b.replace_op(op, &[result]);
    Some(())
}

pub fn remove_duplicates(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let map = map_of(b, op);
    let mut seen = HashSet::default();
    let distinct = map.with_results(map.results().iter().filter(|&result| seen.insert(result)).cloned());
    let new = (distinct != *map).then(|| ValueMap::new(&distinct, op.operands(b)))?;
    set_map(b, op, &new);
    Some(())
}

/// Turns `min(min(a, b), c)` into `min(c, a, b)`.
pub fn merge_producers(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let map = map_of(b, op);
    let producer = |result: &AffineExpr| {
        let producer = op.operand(b, map.input_position(result.as_var()?)).defining_op(b)?;
        (producer != op && producer.def(b) == op.def(b) && map_of(b, producer).num_results() < MAX_MERGED)
            .then_some(producer)
    };
    map.results().iter().find_map(producer)?;
    let mut merged = OpenMap::default();
    merged.results = merged.absorb(&applied(b, op)).into_iter().filter(|result| producer(result).is_none()).collect();
    for producer in map.results().iter().filter_map(producer) {
        let results = merged.absorb(&applied(b, producer));
        merged.results.extend(results);
    }
    set_map(b, op, &merged.close());
    Some(())
}

/// The coefficients that are not zero, by the position of their input. The constant comes last.
type Linear = BTreeMap<usize, i64>;

/// Adds `expr` times `factor` to `sum`; `None` unless it is linear.
fn add_scaled(map: &AffineMap, expr: &AffineExpr, factor: i64, sum: &mut Linear) -> Option<()> {
    let (position, amount) = match expr.kind() {
        AffineExprKind::Binary(Add, lhs, rhs) => {
            return expr.descend(|| [lhs, rhs].into_iter().try_for_each(|term| add_scaled(map, term, factor, sum)));
        }
        AffineExprKind::Binary(Mul, lhs, rhs) => {
            return expr.descend(|| add_scaled(map, lhs, factor.checked_mul(rhs.as_constant()?)?, sum));
        }
        AffineExprKind::Constant(value) => (map.num_inputs(), value.checked_mul(factor)?),
        _ => (map.input_position(expr.as_var()?), factor),
    };
    let total = sum.remove(&position).unwrap_or(0).checked_add(amount)?;
    sum.extend((total != 0).then_some((position, total)));
    Some(())
}

/// Sorts linear results by their coefficients, so that equal ops look alike.
pub fn sort_results(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let map = map_of(b, op);
    let linear = |result: &AffineExpr| {
        let mut sum = Linear::new();
        add_scaled(map, result, 1, &mut sum).map(|()| sum)
    };
    let mut sums = map.results().iter().map(linear).collect::<Option<Vec<_>>>()?;
    let compare = |left: &Linear, right: &Linear| {
        let differences = left.keys().chain(right.keys()).filter(|position| left.get(position) != right.get(position));
        differences.min().map_or(std::cmp::Ordering::Equal, |first| {
            left.get(first).unwrap_or(&0).cmp(right.get(first).unwrap_or(&0))
        })
    };
    if sums.is_sorted_by(|left, right| compare(left, right).is_le()) {
        return None;
    }
    sums.sort_by(compare);
    let vars = (0..map.num_dims()).map(AffineVar::Dim).chain((0..map.num_symbols()).map(AffineVar::Symbol));
    let terms: Vec<AffineExpr> = vars.map(AffineExpr::from).chain([1.into()]).collect();
    let rebuild = |sum: Linear| {
        sum.into_iter().fold(AffineExpr::constant(0), |sum, (position, factor)| sum + &terms[position] * factor)
    };
    let new = ValueMap::new(&map.with_results(sums.into_iter().map(rebuild)), op.operands(b));
    set_map(b, op, &new);
    Some(())
}
