//! Canonicalization of arithmetic.

use tessir_engine::arena::OpState;
use tessir_engine::math::ApInt;
use tessir_engine::{Attr, Body, Builder, Op, Value};

use super::constant::{int_attr, is_int, pair};
use super::fold_cast::{is_in_order, same_before, width_of};
use super::fold_int::operands_of;
use super::{
    AddIOp, AddUIExtendedOp, CmpIOp, CmpIPredicate, ConstantOp, ExtSIOp, IntegerOverflowFlags, MulIOp, MulSIExtendedOp,
    NegFOp, SubIOp,
};

/// Replaces an op that has one result.
pub(super) fn replace(b: &mut Builder<'_>, op: impl Into<Op>, value: Value) -> Option<()> {
    b.replace_op(op.into(), &[value]);
    Some(())
}

/// Replaces an op by one of the same kind, properties and result type, with other operands.
pub(super) fn rebuild(b: &mut Builder<'_>, op: Op, operands: &[Value]) -> Option<()> {
    let props = smallvec::SmallVec::<[_; 2]>::from_slice(op.props(b));
    let def = op.def(b);
    let ty = op.result_at(b, 0).ty(b);
    let new = b.build(&OpState::new(def).operands(operands).results(&[ty]).props(&props));
    b.replace_op_with(op, new);
    Some(())
}

fn scalar_int(ir: &Body, value: Value) -> Option<ApInt> {
    Some(value.constant(ir)?.as_int(ir)?.value())
}

/// `variable + constant`, `variable - constant` or `constant - variable`.
struct Offset {
    variable: Value,
    constant: ApInt,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Plus,
    Minus,
    From,
}

impl Offset {
    /// The ways to read `op` as an offset.
    fn readings(ir: &Body, op: Op) -> impl Iterator<Item = Self> {
        let forms: &[Form] = match () {
            () if op.is::<AddIOp>(ir) => &[Form::Plus],
            () if op.is::<SubIOp>(ir) => &[Form::Minus, Form::From],
            () => &[],
        };
        forms.iter().filter_map(move |&form| {
            let [lhs, rhs] = pair(ir, op);
            let (variable, constant) = if form == Form::From { (rhs, lhs) } else { (lhs, rhs) };
            Some(Self { variable, constant: scalar_int(ir, constant)?, form })
        })
    }
}

type Overflowing = fn(&ApInt, &ApInt) -> (ApInt, bool);

/// An operation on constants, as signed and as unsigned numbers.
type Operation = [Overflowing; 2];

const ADD: Operation = [ApInt::overflowing_sadd, ApInt::overflowing_uadd];
const SUB: Operation = [ApInt::overflowing_ssub, ApInt::overflowing_usub];
const MUL: Operation = [ApInt::overflowing_smul, ApInt::overflowing_umul];

/// Builds the constant that stands for those of two ops, and gives the flags for the op that stands for both. A flag
/// survives only if the constant is exact, because a wrapped one can overflow where the two steps did not.
fn merge(
    b: &mut Builder<'_>,
    ops: [Op; 2],
    [signed, unsigned]: Operation,
    lhs: &ApInt,
    rhs: &ApInt,
) -> (Value, IntegerOverflowFlags) {
    let (value, signed_wrap) = signed(lhs, rhs);
    let (_, unsigned_wrap) = unsigned(lhs, rhs);
    let unless = |wraps: bool, flag| if wraps { IntegerOverflowFlags::NONE } else { flag };
    let exact = unless(signed_wrap, IntegerOverflowFlags::NSW) | unless(unsigned_wrap, IntegerOverflowFlags::NUW);
    let flags = IntegerOverflowFlags::of(b, ops[0]) & IntegerOverflowFlags::of(b, ops[1]) & exact;
    let attr = Attr::ap_int(b, ops[0].result_at(b, 0).ty(b), &value);
    (ConstantOp::emit(b, attr), flags)
}

/// Two additions or subtractions of constants become one.
pub(super) fn combine_offsets(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let (outer, inner_op, inner) = Offset::readings(b, op).find_map(|outer| {
        let inner_op = outer.variable.defining_op(b)?;
        let inner = Offset::readings(b, inner_op).next()?;
        is_in_order(b, inner_op).then_some((outer, inner_op, inner))
    })?;
    let first = &inner.constant;
    let second = &outer.constant;
    let (form, operation, lhs, rhs) = match (inner.form, outer.form) {
        (Form::Plus, Form::Plus) => (Form::Plus, ADD, first, second),
        (Form::Minus, Form::Plus) | (Form::From, Form::From) => (Form::Plus, SUB, second, first),
        (Form::From, Form::Plus) | (Form::Minus, Form::From) => (Form::From, ADD, first, second),
        (Form::Plus, Form::Minus) => (Form::Plus, SUB, first, second),
        (Form::Minus, Form::Minus) => (Form::Minus, ADD, first, second),
        (Form::From, Form::Minus) => (Form::From, SUB, first, second),
        (Form::Plus, Form::From) => (Form::From, SUB, second, first),
    };
    let (constant, flags) = merge(b, [op, inner_op], operation, lhs, rhs);
    let new = match form {
        Form::Plus => *AddIOp::build(b, inner.variable, constant).set_overflow_flags(b, flags),
        Form::Minus => *SubIOp::build(b, inner.variable, constant).set_overflow_flags(b, flags),
        Form::From => *SubIOp::build(b, constant, inner.variable).set_overflow_flags(b, flags),
    };
    b.replace_op_with(op, new);
    Some(())
}

/// `(x * c) * d` becomes `x * (c * d)`.
pub(super) fn combine_factors(op: MulIOp, b: &mut Builder<'_>) -> Option<()> {
    let inner = same_before(b, *op)?.cast::<MulIOp>(b)?;
    let variable = inner.lhs(b);
    let first = scalar_int(b, inner.rhs(b))?;
    let second = scalar_int(b, op.rhs(b))?;
    let (factor, flags) = merge(b, [*op, *inner], MUL, &first, &second);
    let product = MulIOp::build(b, variable, factor).set_overflow_flags(b, flags).result(b);
    replace(b, op, product)
}

/// `x + y * -1` becomes `x - y`.
pub(super) fn add_negated(op: AddIOp, b: &mut Builder<'_>) -> Option<()> {
    let negated = |value| operands_of::<MulIOp>(b, value).filter(|x| is_int(b, x[1], ApInt::is_all_ones)).map(|x| x[0]);
    let [lhs, rhs] = pair(b, *op);
    let (minuend, subtrahend) = negated(rhs).map(|y| (lhs, y)).or_else(|| Some((rhs, negated(lhs)?)))?;
    let difference = SubIOp::emit(b, minuend, subtrahend);
    replace(b, op, difference)
}

/// `(x - y) - x` becomes `0 - y`.
pub(super) fn subtract_minuend(op: SubIOp, b: &mut Builder<'_>) -> Option<()> {
    let inner = op.lhs(b).defined_by::<SubIOp>(b).filter(|inner| inner.lhs(b) == op.rhs(b))?;
    let subtrahend = inner.rhs(b);
    let flags = op.overflow_flags(b) & inner.overflow_flags(b);
    let zero = int_attr(b, subtrahend.ty(b), 0)?;
    let zero = ConstantOp::emit(b, zero);
    let negated = SubIOp::build(b, zero, subtrahend).set_overflow_flags(b, flags).result(b);
    replace(b, op, negated)
}

/// Replaces an op whose second result is unused by what `emit` builds of its operands.
fn drop_second(op: Op, b: &mut Builder<'_>, emit: fn(&mut Builder<'_>, Value, Value) -> Value) -> Option<()> {
    op.result_at(b, 1).is_unused(b).then(|| {
        let [lhs, rhs] = pair(b, op);
        let old = op.result_at(b, 0);
        let new = emit(b, lhs, rhs);
        b.replace_uses(old, new);
        b.erase(op);
    })
}

pub(super) fn drop_carry(op: AddUIExtendedOp, b: &mut Builder<'_>) -> Option<()> {
    drop_second(*op, b, AddIOp::emit)
}

pub(super) fn drop_high_half(op: Op, b: &mut Builder<'_>) -> Option<()> {
    drop_second(op, b, MulIOp::emit)
}

/// The high half of `x * 1` is the sign of `x`. In `i1` that constant is minus one, and `extsi` cannot give an index.
pub(super) fn widen_by_one(op: MulSIExtendedOp, b: &mut Builder<'_>) -> Option<()> {
    let [lhs, rhs] = pair(b, *op);
    let ty = lhs.ty(b);
    if !is_int(b, rhs, ApInt::is_one) || width_of(b, lhs) == 1 || ty.element_or_self(b).is_index() {
        return None;
    }
    let zero = ConstantOp::int(b, ty, 0);
    let is_negative = CmpIOp::emit(b, lhs, zero, CmpIPredicate::Slt);
    let high = ExtSIOp::emit(b, ty, is_negative);
    b.replace_op(*op, &[lhs, high]);
    Some(())
}

/// `-x * -y` becomes `x * y`, and so for a quotient.
pub(super) fn cancel_signs(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let [lhs, rhs] =
        pair(b, op).map(|value| Some(value.defined_by::<NegFOp>(b).filter(|neg| is_in_order(b, **neg))?.operand(b)));
    rebuild(b, op, &[lhs?, rhs?])
}
