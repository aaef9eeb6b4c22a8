//! Folds and patterns. One that would change rounding, a branch or the sign of a zero needs a fast-math flag.

use tessir_engine::math::Float;
use tessir_engine::{Body, Builder, Folded, Folder, Op, OpKind, Value};

use super::{AddOp, BitcastOp, CreateOp, ImOp, NegOp, ReOp, SubOp};
use crate::arith::{self, FastMathFlags};

fn known(f: &Folder<'_>, value: Value) -> Option<[Float; 2]> {
    let &[real, imaginary] = f.constant(value)?.as_array(f)? else { return None };
    Some([real.as_float(f)?, imaginary.as_float(f)?])
}

pub(super) fn create(op: CreateOp, f: &mut Folder<'_>) -> Option<Folded> {
    let whole = op.real(f).defined_by::<ReOp>(f)?.complex(f);
    (op.imaginary(f).defined_by::<ImOp>(f)?.complex(f) == whole).then(|| whole.into())
}

pub(super) fn part<const INDEX: usize>(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    let whole = op.operand(f, 0);
    match f.constant(whole).and_then(|parts| parts.as_array(f)?.get(INDEX).copied()) {
        Some(part) => Some(part.into()),
        None => Some(whole.defined_by::<CreateOp>(f)?.operand(f, INDEX).into()),
    }
}

pub(super) fn negate_part<const INDEX: usize>(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let whole = op.operand(b, 0).defined_by::<NegOp>(b)?.complex(b);
    let part = whole.defined_by::<CreateOp>(b)?.operand(b, INDEX);
    let negated = arith::NegFOp::emit(b, part);
    b.replace_op(op, &[negated]);
    Some(())
}

fn may_reassociate(ir: &Body, op: Op) -> bool {
    FastMathFlags::of(ir, op).contains(FastMathFlags::REASSOC)
}

/// The left operand of `op`, if the right one is zero with the sign that changes nothing.
fn without_zero(op: Op, f: &Folder<'_>, is_negative: bool) -> Option<Value> {
    let any_sign = FastMathFlags::of(f, op).contains(FastMathFlags::NSZ);
    let is_neutral = |part: &Float| part.is_zero() && (any_sign || part.is_negative() == is_negative);
    known(f, op.operand(f, 1))?.iter().all(is_neutral).then(|| op.operand(f, 0))
}

/// `a`, if `value` is `a Inner b` and the op `outer` may undo that.
fn undone<Inner: OpKind + Into<Op>>(ir: &Body, outer: Op, value: Value, b: Value) -> Option<Value> {
    let inner: Op = value.defined_by::<Inner>(ir)?.into();
    (inner.operand(ir, 1) == b && may_reassociate(ir, outer)).then(|| inner.operand(ir, 0))
}

pub(super) fn add(op: AddOp, f: &mut Folder<'_>) -> Option<Folded> {
    let lhs = op.lhs(f);
    let rhs = op.rhs(f);
    let cancelled = undone::<SubOp>(f, *op, lhs, rhs).or_else(|| undone::<SubOp>(f, *op, rhs, lhs));
    cancelled.or_else(|| without_zero(*op, f, true)).map(Folded::from)
}

pub(super) fn sub(op: SubOp, f: &mut Folder<'_>) -> Option<Folded> {
    undone::<AddOp>(f, *op, op.lhs(f), op.rhs(f)).or_else(|| without_zero(*op, f, false)).map(Folded::from)
}

pub(super) fn by_one(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    let [real, imaginary] = known(f, op.operand(f, 1))?;
    (real.is_one() && imaginary.is_zero()).then(|| op.operand(f, 0).into())
}

pub(super) fn involution(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    let inner = op.operand(f, 0).defining_op(f)?;
    (inner.def(f) == op.def(f)).then(|| inner.operand(f, 0).into())
}

pub(super) fn inverse_of<Inner: OpKind>(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    let inner = op.operand(f, 0).defining_op(f)?;
    (inner.is::<Inner>(f) && may_reassociate(f, op)).then(|| inner.operand(f, 0).into())
}

pub(super) fn bitcast(op: BitcastOp, f: &mut Folder<'_>) -> Option<Folded> {
    (op.input(f).ty(f) == op.result(f).ty(f)).then(|| op.input(f).into())
}

/// Replaces the cast `op` by one cast of `source`, if there is an op for that.
fn cast_directly(op: Op, source: Value, b: &mut Builder<'_>) -> Option<()> {
    let from = source.ty(b);
    let to = op.result_at(b, 0).ty(b);
    let is_plain = [from, to].iter().all(|ty| ty.is_float() || ty.is_signless_integer());
    let value = match from.as_complex(b).is_some() != to.as_complex(b).is_some() {
        _ if from == to => source,
        true => BitcastOp::emit(b, to, source),
        false => is_plain.then(|| arith::BitcastOp::emit(b, to, source))?,
    };
    b.replace_op(op, &[value]);
    Some(())
}

pub(super) fn merge_with_earlier_cast(op: BitcastOp, b: &mut Builder<'_>) -> Option<()> {
    let earlier = op.input(b).defining_op(b).filter(|op| op.is::<BitcastOp>(b) || op.is::<arith::BitcastOp>(b))?;
    cast_directly(*op, earlier.operand(b, 0), b)
}

/// `arith` does not know this dialect, so the pattern for its cast starts here.
pub(super) fn merge_with_later_cast(op: BitcastOp, b: &mut Builder<'_>) -> Option<()> {
    let source = Some(op.input(b)).filter(|source| source.ty(b).as_complex(b).is_some())?;
    let later: Vec<Op> = op.result(b).users(b).filter(|user| user.is::<arith::BitcastOp>(b)).collect();
    let merged =
        later.into_iter().filter_map(|user| cast_directly(user, source, &mut Builder::before(b.cx(), b, user)));
    (merged.count() > 0).then_some(())
}
