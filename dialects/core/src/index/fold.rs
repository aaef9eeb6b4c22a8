//! Folds and canonicalization of `index` ops. A constant has 64 bits, of which a 32-bit target takes the low half, so
//! an op folds only if both targets get the same answer.

use std::cmp::Ordering;

use tessir_engine::arena::OpState;
use tessir_engine::math::ApInt;
use tessir_engine::{Attr, Builder, Folded, Folder, Op, Type, Value};

use super::{CmpOp, ConstantOp, MaxSOp, MaxUOp, MinSOp, MinUOp, SubOp};
use crate::arith::constant::{known, pair};
use crate::arith::{CmpIPredicate, same_before};

const NARROW: u32 = 32;
const WIDTHS: [u32; 2] = [NARROW, 64];

fn on_both_targets(op: Op, f: &Folder<'_>, compute: fn(&ApInt, &ApInt) -> Option<ApInt>) -> Option<Folded> {
    let (lhs, rhs): (ApInt, ApInt) = (known(f, op.operand(f, 0))?, known(f, op.operand(f, 1))?);
    let wide = compute(&lhs, &rhs)?;
    (compute(&lhs.trunc(NARROW), &rhs.trunc(NARROW))? == wide.trunc(NARROW))
        .then(|| Attr::ap_int(f, Type::INDEX, &wide).into())
}

fn lhs(op: Op, f: &Folder<'_>) -> Folded {
    op.operand(f, 0).into()
}

fn zero(_: Op, f: &Folder<'_>) -> Folded {
    Attr::int(f, Type::INDEX, 0).into()
}

/// Defines each fold from what it computes, and from the constant right operands that decide its result.
macro_rules! folds {
    ($($name:ident = $compute:expr $(, $rhs:literal => $result:ident)*;)*) => {$(
        pub(super) fn $name(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
            on_both_targets(op, f, $compute)
                $(.or_else(|| (f.constant_i64(op.operand(f, 1))? == $rhs).then(|| $result(op, f))))*
        }
    )*};
}

folds! {
    add = |a, b| Some(a.wrapping_add(b)), 0 => lhs;
    sub = |a, b| Some(a.wrapping_sub(b)), 0 => lhs;
    mul = |a, b| Some(a.wrapping_mul(b)), 1 => lhs, 0 => zero;
    divs = ApInt::sdiv;
    divu = ApInt::udiv;
    ceildivs = ApInt::ceil_sdiv;
    ceildivu = ApInt::ceil_udiv;
    floordivs = ApInt::floor_sdiv;
    rems = ApInt::srem;
    remu = ApInt::urem;
    maxs = |a, b| Some(std::cmp::max_by(a, b, |a, b| a.cmp_signed(b)).clone());
    maxu = |a, b| Some(std::cmp::max_by(a, b, |a, b| a.cmp_unsigned(b)).clone());
    mins = |a, b| Some(std::cmp::min_by(a, b, |a, b| a.cmp_signed(b)).clone());
    minu = |a, b| Some(std::cmp::min_by(a, b, |a, b| a.cmp_unsigned(b)).clone());
    shl = |a, b| Some(a.shl(b.to_shift_amount()?));
    shrs = |a, b| Some(a.ashr(b.to_shift_amount()?));
    shru = |a, b| Some(a.lshr(b.to_shift_amount()?));
    and = |a, b| Some(a.and(b));
    or = |a, b| Some(a.or(b));
    xor = |a, b| Some(a.xor(b));
}

fn cast(op: Op, f: &Folder<'_>, resize: fn(&ApInt, u32) -> ApInt) -> Option<Folded> {
    let value = known::<ApInt>(f, op.operand(f, 0))?;
    let ty = op.result_at(f, 0).ty(f);
    let width = ty.constant_width()?;
    let result = resize(&value, width);
    (ty.is_index() || resize(&value.trunc(NARROW), width) == result).then(|| Attr::ap_int(f, ty, &result).into())
}

pub(super) fn casts(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    cast(op, f, ApInt::sext)
}

pub(super) fn castu(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    cast(op, f, ApInt::zext)
}

/// The least and the greatest value of `value` on a target, in the order that `signed` names, if it is a constant or a
/// minimum or maximum with one.
fn bounds(f: &Folder<'_>, value: Value, width: u32, signed: bool) -> Option<[ApInt; 2]> {
    if let Some(constant) = known::<ApInt>(f, value) {
        return Some([constant.trunc(width), constant.trunc(width)]);
    }
    let op = value.defining_op(f)?;
    let (is_max, is_signed) = match () {
        () if op.is::<MaxSOp>(f) => (true, true),
        () if op.is::<MaxUOp>(f) => (true, false),
        () if op.is::<MinSOp>(f) => (false, true),
        () if op.is::<MinUOp>(f) => (false, false),
        () => return None,
    };
    let limit = op.operand(f, 1).constant(f)?.as_int(f)?.value().trunc(width);
    let all = |signed| match signed {
        true => [ApInt::signed_min(width), ApInt::signed_max(width)],
        false => [ApInt::zero(width), ApInt::all_ones(width)],
    };
    let mut range = all(is_signed);
    range[usize::from(!is_max)] = limit;
    // Both orders agree among numbers of one sign.
    Some(if is_signed == signed || range[0].is_negative() == range[1].is_negative() { range } else { all(signed) })
}

/// Whether `predicate` holds of everything between the bounds and `rhs`, or of nothing there.
fn decide(predicate: CmpIPredicate, signed: bool, bounds: &[ApInt; 2], rhs: &ApInt) -> Option<bool> {
    let [low, high] = bounds.each_ref().map(|end| if signed { end.cmp_signed(rhs) } else { end.cmp_unsigned(rhs) });
    let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
    let mut answers = orders.filter(|order| (low..=high).contains(order)).map(|order| predicate.accepts(order));
    let first = answers.next()?;
    answers.all(|answer| answer == first).then_some(first)
}

pub(super) fn cmp(op: CmpOp, f: &mut Folder<'_>) -> Option<Folded> {
    let [lhs, rhs] = pair(f, *op);
    let predicate = op.pred(f);
    if lhs == rhs {
        return Some(Attr::bool(predicate.accepts(Ordering::Equal)).into());
    }
    let rhs: ApInt = known(f, rhs)?;
    let [narrow, wide] = WIDTHS.map(|width| {
        let in_order = |signed| decide(predicate, signed, &bounds(f, lhs, width, signed)?, &rhs.trunc(width));
        match predicate {
            CmpIPredicate::Eq | CmpIPredicate::Ne => in_order(true).or_else(|| in_order(false)),
            _ => in_order(predicate.is_signed()),
        }
    });
    narrow.filter(|_| narrow == wide).map(|answer| Attr::bool(answer).into())
}

/// `op(op(x, c), d)` becomes `op(x, e)`, if `op(c, d)` folds to `e`.
pub(super) fn group_constants(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let def = op.def(b);
    let second = op.operand(b, 1);
    let [variable, first] = pair(b, same_before(b, op)?);
    let inner = op.operand(b, 0);
    let first = second.constant(b).and(first.constant(b))?;
    let in_place_of_inner = |value| (value == inner).then_some(first);
    let Folded::Results(results) = Folder::new(b.cx(), b).assuming(&in_place_of_inner).fold(op)? else { return None };
    let constant = results[0].as_i64(b).filter(|_| first.as_int(b).is_some())?;
    let constant = ConstantOp::emit(b, constant);
    let new = b.build(&OpState::new(def).operands(&[variable, constant]).results(&[Type::INDEX]));
    b.replace_op_with(op, new);
    Some(())
}

/// `x - y == 0` becomes `x == y`. The other comparisons differ from that when the difference wraps.
pub(super) fn compare_terms(op: CmpOp, b: &mut Builder<'_>) -> Option<()> {
    let predicate = Some(op.pred(b)).filter(|predicate| matches!(predicate, CmpIPredicate::Eq | CmpIPredicate::Ne))?;
    let terms = |difference: Value, zero: Value| {
        Some(pair(b, *difference.defined_by::<SubOp>(b).filter(|_| zero.constant_i64(b) == Some(0))?))
    };
    let [lhs, rhs] = pair(b, *op);
    let [x, y] = terms(lhs, rhs).or_else(|| terms(rhs, lhs).map(|[x, y]| [y, x]))?;
    let new = CmpOp::build(b, x, y, predicate);
    b.replace_op_with(*op, *new);
    Some(())
}
