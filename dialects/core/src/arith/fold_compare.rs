//! Folds of comparisons and of `select`.

use std::cmp::Ordering;

use tessir_engine::math::{ApInt, Float};
use tessir_engine::{Attr, Folded, Folder, Type};

use super::constant::{Number, fold_binary, has_poison, int_result, known, pair};
use super::fold_cast::{extension_of, width_of};
use super::{CmpFOp, CmpIOp, CmpIPredicate, SelectOp};
use crate::ub::PoisonAttr;

pub(super) fn compare_ints(op: CmpIOp, f: &mut Folder<'_>) -> Option<Folded> {
    let [lhs, rhs] = pair(f, *op);
    let predicate = op.predicate(f);
    if lhs == rhs {
        return int_result(f, *op, predicate.accepts(Ordering::Equal).into());
    }
    let bit = match known::<ApInt>(f, rhs) {
        Some(rhs) if predicate == CmpIPredicate::Ne && rhs.is_zero() => {
            Some(extension_of(f, lhs).map_or(lhs, |extension| extension.operand(f, 0)))
        }
        Some(rhs) if predicate == CmpIPredicate::Eq && rhs.is_one() => Some(lhs),
        _ => None,
    };
    if let Some(bit) = bit.filter(|&bit| width_of(f, bit) == 1) {
        return Some(bit.into());
    }
    if f.constant(lhs).is_some() && f.constant(rhs).is_none() {
        op.set_predicate(f, predicate.swapped());
        f.set_operands(*op, &[rhs, lhs]);
        return Some(Folded::InPlace);
    }
    fold_binary(*op, f, |a: &ApInt, b| Some(ApInt::from_bool(predicate.evaluate(a, b)))).filter(|_| !has_poison(*op, f))
}

pub(super) fn compare_floats(op: CmpFOp, f: &mut Folder<'_>) -> Option<Folded> {
    let [lhs, rhs] = pair(f, *op).map(|value| f.constant(value)?.as_float(f));
    let order = if [lhs, rhs].into_iter().flatten().any(Float::is_nan) { None } else { lhs?.compare(rhs?) };
    Some(Attr::bool(op.predicate(f).accepts(order)).into())
}

pub(super) fn select(op: SelectOp, f: &mut Folder<'_>) -> Option<Folded> {
    let condition = op.condition(f);
    let then = op.true_value(f);
    let otherwise = op.false_value(f);
    if then == otherwise {
        return Some(then.into());
    }
    if let Some(bit) = known::<ApInt>(f, condition) {
        return Some(if bit.is_zero() { otherwise } else { then }.into());
    }
    let arms = [f.constant(then), f.constant(otherwise)];
    if let Some(poisoned) = arms.iter().position(|arm| arm.is_some_and(|arm| PoisonAttr::is(f, arm))) {
        return Some([otherwise, then][poisoned].into());
    }
    let ty = then.ty(f);
    if ty == Type::I1 && arms == [Some(Attr::bool(true)), Some(Attr::bool(false))] {
        return Some(condition.into());
    }
    if let Some(comparison) = condition.defined_by::<CmpIOp>(f)
        && [[then, otherwise], [otherwise, then]].contains(&pair(f, *comparison))
    {
        match comparison.predicate(f) {
            CmpIPredicate::Eq => return Some(otherwise.into()),
            CmpIPredicate::Ne => return Some(then.into()),
            _ => {}
        }
    }
    let constants = [f.constant(condition)?, arms[0]?, arms[1]?];
    select_elements::<ApInt>(f, ty, constants).or_else(|| select_elements::<Float>(f, ty, constants)).map(Folded::from)
}

fn select_elements<N: Number>(f: &Folder<'_>, ty: Type, [mask, then, otherwise]: [Attr; 3]) -> Option<Attr> {
    let arms = N::elements(f, then.as_dense(f)?)?.zip(N::elements(f, otherwise.as_dense(f)?)?);
    let chosen = mask.as_dense(f)?.ints(f)?.zip(arms).map(|(bit, arms)| if bit.is_zero() { arms.1 } else { arms.0 });
    Some(N::dense_attr(f, ty, chosen.collect()))
}
