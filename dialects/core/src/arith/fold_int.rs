//! Folds of integer arithmetic. What would be undefined, such as a division by zero, is left as it is.

use tessir_engine::interfaces::Speculation;
use tessir_engine::math::ApInt;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Body, Folded, Folder, Op, OpKind, Value};

use super::constant::{Number, fold_binary, has_poison, int_attr, int_result, is_int, known, map_constants, pair};
use super::{AddIOp, AndIOp, CmpIPredicate, IntegerOverflowFlags, MulIOp, SubIOp, XOrIOp};

/// An unsigned division cannot trap if no element of the divisor is zero.
pub(super) const UNSIGNED_DIVISION: Speculation = Speculation(|ir, op| !may_divide_by(ir, op, ApInt::is_zero));

/// A signed division also traps on the most negative value divided by minus one.
pub(super) const SIGNED_DIVISION: Speculation =
    Speculation(|ir, op| !may_divide_by(ir, op, |divisor| divisor.is_zero() || divisor.is_all_ones()));

fn may_divide_by(ir: &Body, op: Op, is_bad: fn(&ApInt) -> bool) -> bool {
    let Some(divisor) = op.operand(ir, 1).constant(ir) else { return true };
    if let Some(divisor) = ApInt::uniform_in(ir, divisor) {
        return is_bad(&divisor);
    }
    divisor.as_dense(ir).and_then(|dense| dense.ints(ir)).is_none_or(|mut ints| ints.any(|int| is_bad(&int)))
}

#[inline]
fn rhs_is(op: Op, f: &Folder<'_>, test: fn(&ApInt) -> bool) -> bool {
    known(f, op.operand(f, 1)).is_some_and(|rhs| test(&rhs))
}

/// The left operand, if the right one passes `test`.
#[inline]
fn lhs_if(op: Op, f: &Folder<'_>, test: fn(&ApInt) -> bool) -> Option<Folded> {
    rhs_is(op, f, test).then(|| op.operand(f, 0).into())
}

/// The right operand, if it passes `test`.
#[inline]
fn rhs_if(op: Op, f: &Folder<'_>, test: fn(&ApInt) -> bool) -> Option<Folded> {
    rhs_is(op, f, test).then(|| op.operand(f, 1).into())
}

/// The operands of the op of kind `T` that defines `value`.
#[inline]
pub(super) fn operands_of<T: OpKind>(ir: &Body, value: Value) -> Option<[Value; 2]> {
    value.defining_op(ir).filter(|op| op.is::<T>(ir)).map(|op| pair(ir, op))
}

/// The other operand, if `whole` is the result of a `T` that has `part` as one operand.
#[inline]
fn other_operand<T: OpKind>(ir: &Body, whole: Value, part: Value) -> Option<Value> {
    let [lhs, rhs] = operands_of::<T>(ir, whole)?;
    if rhs == part { Some(lhs) } else { (lhs == part).then_some(rhs) }
}

/// Tries `rule` on the operands in both orders.
#[inline]
fn either_way(op: Op, ir: &Body, rule: impl Fn(Value, Value) -> Option<Value>) -> Option<Value> {
    let [lhs, rhs] = pair(ir, op);
    rule(lhs, rhs).or_else(|| rule(rhs, lhs))
}

/// The all-ones constant, if one operand is the other with all bits flipped by it.
fn complement_mask(op: Op, ir: &Body) -> Option<Value> {
    either_way(op, ir, |value, flipped| {
        let [inner, mask] = operands_of::<XOrIOp>(ir, flipped)?;
        (inner == value && is_int(ir, mask, ApInt::is_all_ones)).then_some(mask)
    })
}

pub(super) fn add(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    let restore = |difference, added| operands_of::<SubIOp>(f, difference).filter(|x| x[1] == added).map(|x| x[0]);
    lhs_if(op, f, ApInt::is_zero)
        .or_else(|| either_way(op, f, restore).map(Folded::from))
        .or_else(|| fold_binary(op, f, |a: &ApInt, b| Some(a.wrapping_add(b))))
}

pub(super) fn sub(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    let [lhs, rhs] = pair(f, op);
    if lhs == rhs {
        return int_result(f, op, 0);
    }
    lhs_if(op, f, ApInt::is_zero)
        .or_else(|| other_operand::<AddIOp>(f, lhs, rhs).map(Folded::from))
        .or_else(|| fold_binary(op, f, |a: &ApInt, b| Some(a.wrapping_sub(b))))
}

pub(super) fn mul(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    rhs_if(op, f, ApInt::is_zero)
        .or_else(|| lhs_if(op, f, ApInt::is_one))
        .or_else(|| fold_binary(op, f, |a: &ApInt, b| Some(a.wrapping_mul(b))))
}

fn fold_two_results(op: Op, f: &Folder<'_>, compute: fn(&ApInt, &ApInt) -> (ApInt, ApInt)) -> Option<Folded> {
    let operands = pair(f, op);
    let ty = |index| op.result_at(f, index).ty(f);
    let first = map_constants(f, operands, ty(0), &|row| Some(compute(&row[0], &row[1]).0))?;
    let second = map_constants(f, operands, ty(1), &|row| Some(compute(&row[0], &row[1]).1))?;
    Some([first, second].into_iter().collect())
}

fn lhs_and_zero(op: Op, ir: &Body) -> Option<Folded> {
    let zero = int_attr(ir, op.result_at(ir, 1).ty(ir), 0)?;
    Some([FoldResult::Value(op.operand(ir, 0)), zero.into()].into_iter().collect())
}

pub(super) fn add_extended(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    if rhs_is(op, f, ApInt::is_zero) {
        return lhs_and_zero(op, f);
    }
    fold_two_results(op, f, |a, b| {
        let (sum, carry) = a.overflowing_uadd(b);
        (sum, ApInt::from_bool(carry))
    })
}

fn mul_extended(op: Op, f: &Folder<'_>, multiply: fn(&ApInt, &ApInt) -> (ApInt, ApInt)) -> Option<Folded> {
    if rhs_is(op, f, ApInt::is_zero) {
        return Some([f.constant(op.operand(f, 1))?; 2].into_iter().collect());
    }
    fold_two_results(op, f, multiply)
}

pub(super) fn mul_signed_extended(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    mul_extended(op, f, ApInt::widening_smul)
}

pub(super) fn mul_unsigned_extended(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    if rhs_is(op, f, ApInt::is_one) { lhs_and_zero(op, f) } else { mul_extended(op, f, ApInt::widening_umul) }
}

fn divide(op: Op, f: &Folder<'_>, quotient: fn(&ApInt, &ApInt) -> Option<ApInt>) -> Option<Folded> {
    lhs_if(op, f, ApInt::is_one).or_else(|| fold_binary(op, f, quotient))
}

/// `(a * b) / b` is `a` if the product cannot wrap.
fn undo_product(op: Op, ir: &Body, no_wrap: IntegerOverflowFlags) -> Option<Folded> {
    let [lhs, rhs] = pair(ir, op);
    lhs.defined_by::<MulIOp>(ir).filter(|product| product.overflow_flags(ir).contains(no_wrap))?;
    other_operand::<MulIOp>(ir, lhs, rhs).map(Folded::from)
}

pub(super) fn div_unsigned(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    divide(op, f, ApInt::udiv).or_else(|| undo_product(op, f, IntegerOverflowFlags::NUW))
}

pub(super) fn div_signed(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    divide(op, f, ApInt::sdiv).or_else(|| undo_product(op, f, IntegerOverflowFlags::NSW))
}

pub(super) fn ceil_div_unsigned(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    divide(op, f, ApInt::ceil_udiv)
}

pub(super) fn ceil_div_signed(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    divide(op, f, ApInt::ceil_sdiv)
}

pub(super) fn floor_div_signed(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    divide(op, f, ApInt::floor_sdiv)
}

pub(super) fn rem_unsigned(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    if rhs_is(op, f, ApInt::is_one) { int_result(f, op, 0) } else { fold_binary(op, f, ApInt::urem) }
}

pub(super) fn rem_signed(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    if rhs_is(op, f, ApInt::is_one) { int_result(f, op, 0) } else { fold_binary(op, f, ApInt::srem) }
}

pub(super) fn and(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    let absorb = |whole, part| other_operand::<AndIOp>(f, whole, part).map(|_| whole);
    rhs_if(op, f, ApInt::is_zero)
        .or_else(|| lhs_if(op, f, ApInt::is_all_ones))
        .or_else(|| complement_mask(op, f).and_then(|_| int_result(f, op, 0)))
        .or_else(|| either_way(op, f, absorb).map(Folded::from))
        .or_else(|| fold_binary(op, f, |a: &ApInt, b| Some(a.and(b))))
}

pub(super) fn or(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    if rhs_is(op, f, ApInt::is_all_ones) {
        return int_result(f, op, -1);
    }
    lhs_if(op, f, ApInt::is_zero)
        .or_else(|| complement_mask(op, f).map(Folded::from))
        .or_else(|| fold_binary(op, f, |a: &ApInt, b| Some(a.or(b))))
}

pub(super) fn xor(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    lhs_if(op, f, ApInt::is_zero)
        .or_else(|| (op.operand(f, 0) == op.operand(f, 1)).then(|| int_result(f, op, 0))?)
        .or_else(|| either_way(op, f, |whole, part| other_operand::<XOrIOp>(f, whole, part)).map(Folded::from))
        .or_else(|| fold_binary(op, f, |a: &ApInt, b| Some(a.xor(b))))
}

fn shift(op: Op, f: &Folder<'_>, shift: fn(&ApInt, u32) -> ApInt) -> Option<Folded> {
    let compute = |a: &ApInt, b: &ApInt| Some(shift(a, b.to_shift_amount()?));
    lhs_if(op, f, ApInt::is_zero).or_else(|| fold_binary(op, f, compute).filter(|_| !has_poison(op, f)))
}

pub(super) fn shift_left(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    shift(op, f, ApInt::shl)
}

pub(super) fn shift_right_unsigned(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    shift(op, f, ApInt::lshr)
}

pub(super) fn shift_right_signed(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    shift(op, f, ApInt::ashr)
}

/// Folds a minimum or maximum, which keeps its left operand when `keeps_lhs` holds.
fn extreme(
    op: Op,
    f: &Folder<'_>,
    keeps_lhs: CmpIPredicate,
    always_wins: fn(&ApInt) -> bool,
    never_wins: fn(&ApInt) -> bool,
) -> Option<Folded> {
    let [lhs, rhs] = pair(f, op);
    if lhs == rhs {
        return Some(rhs.into());
    }
    rhs_if(op, f, always_wins)
        .or_else(|| lhs_if(op, f, never_wins))
        .or_else(|| fold_binary(op, f, |a: &ApInt, b| Some(if keeps_lhs.evaluate(a, b) { a } else { b }.clone())))
}

pub(super) fn max_signed(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    extreme(op, f, CmpIPredicate::Sgt, ApInt::is_signed_max, ApInt::is_signed_min)
}

pub(super) fn max_unsigned(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    extreme(op, f, CmpIPredicate::Ugt, ApInt::is_all_ones, ApInt::is_zero)
}

pub(super) fn min_signed(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    extreme(op, f, CmpIPredicate::Slt, ApInt::is_signed_min, ApInt::is_signed_max)
}

pub(super) fn min_unsigned(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    extreme(op, f, CmpIPredicate::Ult, ApInt::is_zero, ApInt::is_all_ones)
}
