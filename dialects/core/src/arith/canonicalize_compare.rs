//! Canonicalization of comparisons and of `select`.

use std::cmp::Ordering;

use tessir_engine::math::{ApInt, Float, Rounding};
use tessir_engine::{Attr, Builder, Type};

use super::canonicalize::{rebuild, replace};
use super::canonicalize_cast::extended_operands;
use super::constant::{is_int, pair};
use super::fold_cast::is_in_order;
use super::{CmpFOp, CmpIOp, CmpIPredicate, ConstantOp, ExtUIOp, SIToFPOp, SelectOp, UIToFPOp, XOrIOp};

/// The complement of a comparison becomes the opposite comparison.
pub(super) fn invert_comparison(op: XOrIOp, b: &mut Builder<'_>) -> Option<()> {
    let inner = op.lhs(b).defined_by::<CmpIOp>(b).filter(|_| op.rhs(b).constant(b) == Some(Attr::bool(true)))?;
    let [lhs, rhs] = pair(b, *inner);
    let predicate = inner.predicate(b).inverted();
    let opposite = CmpIOp::emit(b, lhs, rhs, predicate);
    replace(b, op, opposite)
}

/// Extended values are equal if their sources are.
pub(super) fn narrow_equality(op: CmpIOp, b: &mut Builder<'_>) -> Option<()> {
    let (_, sources) = extended_operands(b, *op)?;
    if matches!(op.predicate(b), CmpIPredicate::Eq | CmpIPredicate::Ne) { rebuild(b, *op, &sources) } else { None }
}

/// Whether converting integers below `2^bits` keeps their order relative to `bound`.
fn conversion_keeps_order(bits: u32, bound: Float) -> bool {
    let kind = bound.kind();
    // The exponent of a finite float; -1 stands for any below zero.
    let exponent = |value: Float| {
        let whole = value.abs().to_int(1 << 15, false, Rounding::TowardZero);
        whole.map_or(i64::MAX, |whole| i64::from(whole.value.active_bits()) - 1)
    };
    if bound.is_infinite() {
        return exponent(Float::largest(kind, false)) >= bits.into();
    }
    // Without infinities, an integer that is too large becomes a NaN or the largest value.
    kind.has_infinity() && !bound.is_nan() && !(i64::from(kind.precision())..=bits.into()).contains(&exponent(bound))
}

/// A comparison of a converted integer with a constant becomes a comparison of integers, or its answer.
pub(super) fn compare_as_ints(op: CmpFOp, b: &mut Builder<'_>) -> Option<()> {
    use CmpIPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    let bound = op.rhs(b).constant(b)?.as_float(b)?;
    let cast = op.lhs(b).defining_op(b).filter(|cast| cast.is::<SIToFPOp>(b) || cast.is::<UIToFPOp>(b))?;
    let source = cast.operand(b, 0);
    let signed = cast.is::<SIToFPOp>(b);
    let ty = source.ty(b);
    let predicate = op.predicate(b);
    let width = ty.width().filter(|&width| width > 0)?;
    if !conversion_keeps_order(width - u32::from(signed), bound) {
        return None;
    }
    let holds = |order| predicate.accepts(Some(order));
    // The order of an integer and a bound that is further from zero.
    let nearer = if bound.is_negative() { Ordering::Greater } else { Ordering::Less };
    let whole = bound.to_int(width, signed, Rounding::TowardZero);
    let outward = if bound.is_negative() { Rounding::Down } else { Rounding::Up };
    let whole = whole.filter(|_| bound.to_int(width, signed, outward).is_some());
    let outcomes = match &whole {
        Some(whole) => {
            [Ordering::Less, if whole.exact { Ordering::Equal } else { nearer }, Ordering::Greater].map(holds)
        }
        None => [holds(nearer); 3],
    };
    let candidates = if signed { [Eq, Ne, Slt, Sle, Sgt, Sge] } else { [Eq, Ne, Ult, Ule, Ugt, Uge] };
    let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
    let same = candidates.into_iter().find(|candidate| orders.map(|order| candidate.accepts(order)) == outcomes);
    let result = match same.zip(whole) {
        Some((predicate, whole)) => {
            let whole = Attr::ap_int(b, ty, &whole.value);
            let whole = ConstantOp::emit(b, whole);
            CmpIOp::emit(b, source, whole, predicate)
        }
        None => ConstantOp::emit(b, Attr::bool(outcomes[0])),
    };
    replace(b, op, result)
}

/// An arm that selects on the same condition is skipped, and a complemented condition exchanges the arms.
pub(super) fn simplify_condition(op: SelectOp, b: &mut Builder<'_>) -> Option<()> {
    let condition = op.condition(b);
    let then = op.true_value(b);
    let otherwise = op.false_value(b);
    let nested = |arm: tessir_engine::Value| {
        arm.defined_by::<SelectOp>(b).filter(|inner| inner.condition(b) == condition && is_in_order(b, **inner))
    };
    let operands = if let Some(inner) = nested(otherwise) {
        [condition, then, inner.false_value(b)]
    } else if let Some(inner) = nested(then) {
        [condition, inner.true_value(b), otherwise]
    } else {
        let not = condition
            .defined_by::<XOrIOp>(b)
            .filter(|not| is_int(b, not.rhs(b), ApInt::is_all_ones) && is_in_order(b, **not))?;
        [not.lhs(b), otherwise, then]
    };
    rebuild(b, *op, &operands)
}

/// A choice between the integers one and zero becomes the condition, or its complement, extended.
pub(super) fn select_bit(op: SelectOp, b: &mut Builder<'_>) -> Option<()> {
    let condition = op.condition(b);
    let then = op.true_value(b);
    let otherwise = op.false_value(b);
    let ty = Some(then.ty(b)).filter(|ty| ty.is_signless_integer())?;
    let is_bit = |one, zero| is_int(b, one, ApInt::is_one) && is_int(b, zero, ApInt::is_zero);
    let bit = if is_bit(then, otherwise) {
        condition
    } else if is_bit(otherwise, then) {
        let one = ConstantOp::emit(b, Attr::bool(true));
        XOrIOp::emit(b, condition, one)
    } else {
        return None;
    };
    let result = if ty == Type::I1 { bit } else { ExtUIOp::emit(b, ty, bit) };
    replace(b, op, result)
}
