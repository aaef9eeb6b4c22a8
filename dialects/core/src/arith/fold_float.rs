//! Folds of float arithmetic. An identity is used only if it holds for zeros of both signs, infinities and NaNs.

use tessir_engine::math::Float;
use tessir_engine::{Folded, Folder, Op};

use super::constant::{fold_binary, fold_unary, known, pair};
use super::{FastMathFlags, MulFOp, NegFOp};

/// Folds constants, and a right operand that `is_neutral`.
fn binary(op: Op, f: &Folder<'_>, is_neutral: fn(Float) -> bool, compute: fn(Float, Float) -> Float) -> Option<Folded> {
    let [lhs, rhs] = pair(f, op);
    if known(f, rhs).is_some_and(is_neutral) {
        return Some(lhs.into());
    }
    fold_binary(op, f, |&a: &Float, &b| Some(compute(a, b)))
}

fn extreme(op: Op, f: &Folder<'_>, never_wins: fn(Float) -> bool, choose: fn(Float, Float) -> Float) -> Option<Folded> {
    let [lhs, rhs] = pair(f, op);
    if lhs == rhs { Some(rhs.into()) } else { binary(op, f, never_wins, choose) }
}

pub(super) fn neg(op: NegFOp, f: &mut Folder<'_>) -> Option<Folded> {
    match op.operand(f).defined_by::<NegFOp>(f) {
        Some(inner) => Some(inner.operand(f).into()),
        None => fold_unary(*op, f, |&value: &Float| Some(-value)),
    }
}

pub(super) fn add(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    binary(op, f, |rhs| rhs.is_zero() && rhs.is_negative(), |a, b| a + b)
}

pub(super) fn sub(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    binary(op, f, |rhs| rhs.is_zero() && !rhs.is_negative(), |a, b| a - b)
}

pub(super) fn mul(op: MulFOp, f: &mut Folder<'_>) -> Option<Folded> {
    let rhs = op.rhs(f);
    if known(f, rhs).is_some_and(Float::is_zero) && op.fastmath(f).contains(FastMathFlags::NNAN | FastMathFlags::NSZ) {
        return Some(rhs.into());
    }
    binary(*op, f, Float::is_one, |a, b| a * b)
}

pub(super) fn div(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    binary(op, f, Float::is_one, |a, b| a / b)
}

pub(super) fn rem(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    fold_binary(op, f, |&a: &Float, &b| Some(a % b))
}

pub(super) fn maximum(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    extreme(op, f, |rhs| rhs.is_infinite() && rhs.is_negative(), Float::maximum)
}

pub(super) fn minimum(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    extreme(op, f, |rhs| rhs.is_infinite() && !rhs.is_negative(), Float::minimum)
}

pub(super) fn max_num(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    extreme(op, f, Float::is_nan, Float::max_num)
}

pub(super) fn min_num(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    extreme(op, f, Float::is_nan, Float::min_num)
}
