//! The dialect's folds and patterns. What would be undefined, such as a division by zero, is left as it is.

use std::cmp::Ordering;

use tessir_engine::arena::{OpState, ValueList};
use tessir_engine::math::ApInt;
use tessir_engine::{Builder, Folded, Folder, Op, OpKind};

use super::{
    AccessChainOp, BitcastOp, CompositeConstructOp, CompositeExtractOp, CompositeInsertOp, IEqualOp, INotEqualOp,
    LogicalEqualOp, LogicalNotEqualOp, LogicalNotOp, SelectOp, SpecConstantOperationOp, element_count,
};
use tessir_core_dialects::arith::constant::{fold_binary, fold_unary, int_result, known, pair};

/// Folds an op of two integers: by `shortcut`, which sees the right one if it is the same throughout, or else by
/// computing.
fn binary(
    op: Op,
    f: &Folder<'_>,
    shortcut: impl Fn(Option<ApInt>) -> Option<Folded>,
    compute: impl Fn(&ApInt, &ApInt) -> Option<ApInt>,
) -> Option<Folded> {
    if is_enclosed(op, f) {
        return None;
    }
    shortcut(known(f, op.operand(f, 1))).or_else(|| fold_binary(op, f, compute))
}

/// Whether `op` is all that a `spirv.SpecConstantOperation` holds, which must not lose it.
fn is_enclosed(op: Op, f: &tessir_engine::Body) -> bool {
    op.parent(f).is_some_and(|parent| parent.is::<SpecConstantOperationOp>(f))
}

fn operand_if(op: Op, f: &Folder<'_>, index: usize, holds: bool) -> Option<Folded> {
    holds.then(|| op.operand(f, index).into())
}

fn constant_if(op: Op, f: &Folder<'_>, value: i64, holds: bool) -> Option<Folded> {
    // A cooperative matrix has no constant that could stand for the result.
    let ty = op.result_at(f, 0).ty(f);
    (holds && (ty.is_number() || ty.as_vector(f).is_some())).then(|| int_result(f, op, value))?
}

fn has_one_operand(op: Op, f: &Folder<'_>) -> bool {
    op.operand(f, 0) == op.operand(f, 1)
}

pub(super) fn add(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    binary(op, f, |rhs| operand_if(op, f, 0, rhs?.is_zero()), |a, b| Some(a.wrapping_add(b)))
}

pub(super) fn sub(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    binary(op, f, |_| constant_if(op, f, 0, has_one_operand(op, f)), |a, b| Some(a.wrapping_sub(b)))
}

/// The right operand if it absorbs the left one, and the left one if the right is neutral.
fn absorb(
    op: Op,
    f: &Folder<'_>,
    rhs: Option<ApInt>,
    absorbs: fn(&ApInt) -> bool,
    is_neutral: fn(&ApInt) -> bool,
) -> Option<Folded> {
    let rhs = rhs?;
    operand_if(op, f, 1, absorbs(&rhs)).or_else(|| operand_if(op, f, 0, is_neutral(&rhs)))
}

pub(super) fn mul(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    binary(op, f, |rhs| absorb(op, f, rhs, ApInt::is_zero, ApInt::is_one), |a, b| Some(a.wrapping_mul(b)))
}

fn overflows(a: &ApInt, b: &ApInt) -> bool {
    a.is_signed_min() && b.is_all_ones()
}

pub(super) fn div_signed(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    binary(op, f, |rhs| operand_if(op, f, 0, rhs?.is_one()), |a, b| a.sdiv(b).filter(|_| !overflows(a, b)))
}

pub(super) fn div_unsigned(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    binary(op, f, |rhs| operand_if(op, f, 0, rhs?.is_one()), ApInt::udiv)
}

fn remainder(op: Op, f: &Folder<'_>, compute: fn(&ApInt, &ApInt) -> Option<ApInt>) -> Option<Folded> {
    binary(op, f, |rhs| constant_if(op, f, 0, rhs?.is_one()), compute)
}

pub(super) fn rem_signed(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    remainder(op, f, |a, b| a.srem(b).filter(|_| !overflows(a, b)))
}

pub(super) fn mod_signed(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    remainder(op, f, |a, b| {
        let rest = a.srem(b).filter(|_| !overflows(a, b))?;
        Some(if rest.is_zero() || rest.is_negative() == b.is_negative() { rest } else { rest.wrapping_add(b) })
    })
}

pub(super) fn mod_unsigned(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    remainder(op, f, ApInt::urem)
}

pub(super) fn negate(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    fold_unary(op, f, |a: &ApInt| Some(a.wrapping_neg())).filter(|_| !is_enclosed(op, f))
}

pub(super) fn not(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    fold_unary(op, f, |a: &ApInt| Some(a.not())).filter(|_| !is_enclosed(op, f))
}

pub(super) fn and(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    let shortcut = |rhs| {
        operand_if(op, f, 0, has_one_operand(op, f)).or_else(|| absorb(op, f, rhs, ApInt::is_zero, ApInt::is_all_ones))
    };
    binary(op, f, shortcut, |a, b| Some(a.and(b)))
}

pub(super) fn or(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    let shortcut = |rhs| {
        operand_if(op, f, 0, has_one_operand(op, f)).or_else(|| absorb(op, f, rhs, ApInt::is_all_ones, ApInt::is_zero))
    };
    binary(op, f, shortcut, |a, b| Some(a.or(b)))
}

pub(super) fn xor(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    let shortcut = |rhs: Option<ApInt>| {
        constant_if(op, f, 0, has_one_operand(op, f)).or_else(|| operand_if(op, f, 0, rhs?.is_zero()))
    };
    binary(op, f, shortcut, |a, b| Some(a.xor(b)))
}

fn shift(op: Op, f: &Folder<'_>, shift: fn(&ApInt, u32) -> ApInt) -> Option<Folded> {
    let amount = |a: &ApInt, b: &ApInt| b.to_u64().filter(|&amount| amount < a.width().into());
    binary(op, f, |rhs| operand_if(op, f, 0, rhs?.is_zero()), |a, b| Some(shift(a, amount(a, b)? as u32)))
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

fn compare(op: Op, f: &Folder<'_>, signed: bool, holds: fn(Ordering) -> bool) -> Option<Folded> {
    let order = if signed { ApInt::cmp_signed } else { ApInt::cmp_unsigned };
    let shortcut = |_| constant_if(op, f, holds(Ordering::Equal).into(), has_one_operand(op, f));
    binary(op, f, shortcut, |a, b| Some(ApInt::from_bool(holds(order(a, b)))))
}

pub(super) fn equal(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    compare(op, f, false, Ordering::is_eq)
}

pub(super) fn not_equal(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    compare(op, f, false, Ordering::is_ne)
}

pub(super) fn less<const SIGNED: bool, const OR_EQUAL: bool>(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    compare(op, f, SIGNED, if OR_EQUAL { Ordering::is_le } else { Ordering::is_lt })
}

pub(super) fn greater<const SIGNED: bool, const OR_EQUAL: bool>(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    compare(op, f, SIGNED, if OR_EQUAL { Ordering::is_ge } else { Ordering::is_gt })
}

pub(super) fn select(op: SelectOp, f: &mut Folder<'_>) -> Option<Folded> {
    let yes = op.true_value(f);
    let no = op.false_value(f);
    let chosen = if yes == no || known::<ApInt>(f, op.condition(f))?.is_one() { yes } else { no };
    (!is_enclosed(*op, f)).then(|| chosen.into())
}

pub(super) fn bitcast(op: BitcastOp, f: &mut Folder<'_>) -> Option<Folded> {
    let source = Op::operand(*op, f, 0).defined_by::<BitcastOp>(f)?.operand(f);
    if source.ty(f) == op.result(f).ty(f) {
        return Some(source.into());
    }
    f.set_operand(*op, 0, source);
    Some(Folded::InPlace)
}

pub(super) fn extract(op: CompositeExtractOp, f: &mut Folder<'_>) -> Option<Folded> {
    /// How many insertions are looked through, so that a long chain of them does not take quadratic time.
    const LONGEST_CHAIN: usize = 64;
    if is_enclosed(*op, f) {
        return None;
    }
    let indices = op.indices(f);
    let mut composite = op.composite(f);
    for _ in 0..LONGEST_CHAIN {
        let Some(insert) = composite.defined_by::<CompositeInsertOp>(f) else { break };
        let written = insert.indices(f);
        if written == indices {
            return Some(insert.object(f).into());
        }
        if written.starts_with(&indices) || indices.starts_with(&written) {
            return None;
        }
        composite = insert.composite(f);
    }
    if let (Some(construct), &[index]) = (composite.defined_by::<CompositeConstructOp>(f), &indices[..]) {
        let parts = construct.constituents(f);
        return parts
            .get(index as usize)
            .filter(|_| element_count(f, composite.ty(f)) == Some(parts.len() as u32))
            .map(Folded::from);
    }
    let part = |attr: tessir_engine::Attr, &index: &i32| match attr.as_array(f) {
        Some(items) => items.get(index as usize).copied(),
        None => attr.as_dense(f).filter(|dense| dense.ty.as_vector(f).is_some())?.get(f, index as usize),
    };
    indices
        .iter()
        .try_fold(f.constant(composite)?, part)
        .filter(|attr| attr.ty(f) == Some(op.component(f).ty(f)))
        .map(Folded::from)
}

/// Turns the negation of `==` into `!=`, and the other way round.
pub(super) fn invert_comparison(op: LogicalNotOp, b: &mut Builder<'_>) -> Option<()> {
    let comparison = op.operand(b).defining_op(b).filter(|_| !is_enclosed(*op, b))?;
    let opposites = [[IEqualOp::DEF, INotEqualOp::DEF], [LogicalEqualOp::DEF, LogicalNotEqualOp::DEF]];
    let (_, opposite) =
        opposites.into_iter().flat_map(|[x, y]| [(x, y), (y, x)]).find(|pair| pair.0 == comparison.def(b))?;
    let operands = pair(b, comparison);
    let ty = op.result(b).ty(b);
    let inverted = b.build(&OpState::new(opposite).operands(&operands).results(&[ty]));
    b.replace_op_with(*op, inverted);
    Some(())
}

/// Makes one access chain of a chain on another.
pub(super) fn join_chains(op: AccessChainOp, b: &mut Builder<'_>) -> Option<()> {
    let first: AccessChainOp = op.base_ptr(b).defined_by(b)?;
    let operands: ValueList = first.operands(b).chain(op.indices(b)).collect();
    b.set_operands(*op, &operands);
    Some(())
}
