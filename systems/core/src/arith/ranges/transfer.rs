//! The range of an op's result, given those of its operands.

use std::sync::LazyLock;

use tessir_core_dialects::arith::{self, CmpIPredicate, IntegerOverflowFlags};
use tessir_core_dialects::{affine, index};
use tessir_engine::*;
use tessir_vector_dialects::vector;

use super::range::{Interval, Range, corners, hull};
use crate::bounds::{Facts, Quantity, Side, ValueBounds};

/// What an op computes. A flag says whether it reads its operands with a sign.
#[derive(Clone, Copy)]
enum Rule {
    Add,
    Sub,
    Mul,
    ShiftLeft,
    ShiftRight(bool),
    Divide(bool, fn(i128, i128) -> i128),
    Remainder(bool),
    Min(bool),
    Max(bool),
    And,
    Or,
    Xor,
    Resize(bool),
    Compare,
    Select,
    /// Each lane is one of an operand of the result's element type.
    Move,
}

fn floor_div(lhs: i128, rhs: i128) -> i128 {
    (lhs * rhs.signum()).div_euclid(rhs.abs())
}

static RULES: LazyLock<HashMap<&'static OpDef, Rule>> = LazyLock::new(|| {
    let truncating = |lhs: i128, rhs: i128| lhs / rhs;
    let ceiling = |lhs: i128, rhs: i128| -floor_div(-lhs, rhs);
    let rules: &[(&[&'static OpDef], Rule)] = &[
        (&[arith::AddIOp::DEF, index::AddOp::DEF], Rule::Add),
        (&[arith::SubIOp::DEF, index::SubOp::DEF], Rule::Sub),
        (&[arith::MulIOp::DEF, index::MulOp::DEF], Rule::Mul),
        (&[arith::ShLIOp::DEF, index::ShlOp::DEF], Rule::ShiftLeft),
        (&[arith::ShRSIOp::DEF, index::ShrSOp::DEF], Rule::ShiftRight(true)),
        (&[arith::ShRUIOp::DEF, index::ShrUOp::DEF], Rule::ShiftRight(false)),
        (&[arith::DivSIOp::DEF, index::DivSOp::DEF], Rule::Divide(true, truncating)),
        (&[arith::DivUIOp::DEF, index::DivUOp::DEF], Rule::Divide(false, truncating)),
        (&[arith::CeilDivSIOp::DEF, index::CeilDivSOp::DEF], Rule::Divide(true, ceiling)),
        (&[arith::CeilDivUIOp::DEF, index::CeilDivUOp::DEF], Rule::Divide(false, ceiling)),
        (&[arith::FloorDivSIOp::DEF, index::FloorDivSOp::DEF], Rule::Divide(true, floor_div)),
        (&[arith::RemSIOp::DEF, index::RemSOp::DEF], Rule::Remainder(true)),
        (&[arith::RemUIOp::DEF, index::RemUOp::DEF], Rule::Remainder(false)),
        (&[arith::MinSIOp::DEF, index::MinSOp::DEF], Rule::Min(true)),
        (&[arith::MinUIOp::DEF, index::MinUOp::DEF], Rule::Min(false)),
        (&[arith::MaxSIOp::DEF, index::MaxSOp::DEF], Rule::Max(true)),
        (&[arith::MaxUIOp::DEF, index::MaxUOp::DEF], Rule::Max(false)),
        (&[arith::AndIOp::DEF, index::AndOp::DEF], Rule::And),
        (&[arith::OrIOp::DEF, index::OrOp::DEF], Rule::Or),
        (&[arith::XOrIOp::DEF, index::XOrOp::DEF], Rule::Xor),
        (&[arith::ExtSIOp::DEF, arith::IndexCastOp::DEF, index::CastSOp::DEF], Rule::Resize(true)),
        (&[arith::ExtUIOp::DEF, arith::IndexCastUIOp::DEF, index::CastUOp::DEF], Rule::Resize(false)),
        (&[arith::TruncIOp::DEF], Rule::Resize(true)),
        (&[arith::CmpIOp::DEF, index::CmpOp::DEF], Rule::Compare),
        (&[arith::SelectOp::DEF], Rule::Select),
        (&[vector::BroadcastOp::DEF, vector::ExtractOp::DEF, vector::InsertOp::DEF], Rule::Move),
        (&[vector::ShapeCastOp::DEF, vector::TransposeOp::DEF, vector::FromElementsOp::DEF], Rule::Move),
    ];
    rules.iter().flat_map(|(ops, rule)| ops.iter().map(|&op| (op, *rule))).collect()
});

/// The width of a signless integer or `index` type, or of the lanes of a vector of one, if it has ranges.
pub fn width(cx: &Context, ty: Type) -> Option<u32> {
    let element = ty.as_vector(cx).map_or(ty, |vector| vector.element);
    element
        .constant_width()
        .filter(|width| (1..=64).contains(width) && (element.is_signless_integer() || element.is_index()))
}

/// The range of `result`, a result of `op`. `range_of` gives that of an operand.
pub fn result_range(ir: &Body, op: Op, result: Value, range_of: &dyn Fn(Value) -> Option<Range>) -> Option<Range> {
    let width = width(ir, result.ty(ir))?;
    let wrapping = |exact: Option<Interval>| Range::wrapping(width, exact);
    if let Some(attr) = result.constant(ir) {
        return Some(wrapping(constant_interval(ir, attr)));
    }
    let Some(&rule) = RULES.get(op.def(ir)) else { return from_value_bounds(ir, op, result, range_of) };
    let operand = |index: usize| range_of(op.operand(ir, index));
    match rule {
        Rule::Resize(is_signed) => {
            let input = operand(0)?;
            Some(
                wrapping(Some(input.read(is_signed)))
                    .meet(wrapping(Some(input.unsigned).filter(|_| width <= input.width))),
            )
        }
        Rule::Compare => {
            let outcome = compare(predicate(ir, op)?, operand(0)?, operand(1)?)?;
            Some(wrapping(Some([outcome.into(); 2])))
        }
        Rule::Select => match operand(0)?.constant() {
            Some(condition) => operand(if condition != 0 { 1 } else { 2 }),
            None => Some(operand(1)?.join(operand(2)?, false)),
        },
        Rule::Move => {
            let moved = if op.is::<vector::FromElementsOp>(ir) { op.operands(ir).len() } else { 1 };
            let count = moved + usize::from(op.is::<vector::InsertOp>(ir));
            (1..count).try_fold(operand(0)?, |all, index| Some(all.join(operand(index)?, false)))
        }
        _ => Some(binary(rule, operand(0)?, operand(1)?, overflow_flags(ir, op))),
    }
}

fn constant_interval(cx: &Context, attr: Attr) -> Option<Interval> {
    let number = |value: math::ApInt| value.to_i64().map(i128::from);
    match attr.as_dense(cx) {
        Some(dense) if dense.is_empty(cx) => None,
        Some(dense) => hull(dense.ints(cx)?.take(if dense.is_splat(cx) { 1 } else { usize::MAX }).map(number)),
        None => hull([number(attr.as_int(cx)?.value())]),
    }
}

fn overflow_flags(ir: &Body, op: Op) -> IntegerOverflowFlags {
    let has_flags =
        [arith::AddIOp::DEF, arith::SubIOp::DEF, arith::MulIOp::DEF, arith::ShLIOp::DEF].contains(&op.def(ir));
    let attr = has_flags.then(|| op.prop(ir, arith::AddIOp::OVERFLOW_FLAGS)).flatten();
    attr.and_then(|attr| <IntegerOverflowFlags as Property>::get(ir, attr)).unwrap_or(IntegerOverflowFlags::NONE)
}

fn binary(rule: Rule, lhs: Range, rhs: Range, flags: IntegerOverflowFlags) -> Range {
    let width = lhs.width;
    let full = Range::full(width);
    let read = |is_signed: bool, function: &dyn Fn(i128, i128) -> Option<i128>| {
        Range::wrapping(width, corners(lhs.read(is_signed), rhs.read(is_signed), function))
    };
    let distances = [rhs.unsigned[0], rhs.unsigned[1]].map(|distance| distance.min((width - 1).into()));
    // These give the same bits however their operands are read. A flag makes it poison to leave the range.
    let modular = |operand: &dyn Fn(bool) -> Interval, function: &dyn Fn(i128, i128) -> Option<i128>| {
        let [signed, unsigned] =
            [(true, IntegerOverflowFlags::NSW), (false, IntegerOverflowFlags::NUW)].map(|(sign, flag)| {
                let [least, most] = full.read(sign);
                let clamp = |exact: Interval| {
                    if flags.contains(flag) { exact.map(|end| end.clamp(least, most)) } else { exact }
                };
                Range::wrapping(width, corners(lhs.read(sign), operand(sign), function).map(clamp))
            });
        signed.meet(unsigned)
    };
    let ones = |most: i128| (1 << (128 - most.leading_zeros())) - 1;
    let [left, right] = [lhs.unsigned, rhs.unsigned];
    let exactly = |function: fn(i128, i128) -> i128| {
        (left[0] == left[1] && right[0] == right[1]).then(|| [function(left[0], right[0]); 2])
    };
    let unsigned = |interval: Interval| Range::wrapping(width, Some(interval));
    match rule {
        Rule::Add => modular(&|sign| rhs.read(sign), &i128::checked_add),
        Rule::Sub => modular(&|sign| rhs.read(sign), &i128::checked_sub),
        Rule::Mul => modular(&|sign| rhs.read(sign), &i128::checked_mul),
        Rule::ShiftLeft => modular(&|_| distances, &|value, distance| value.checked_mul(1 << distance)),
        Rule::ShiftRight(sign) => {
            Range::wrapping(width, corners(lhs.read(sign), distances, |value, by| Some(value >> by)))
        }
        Rule::Divide(sign, divide) => {
            // Division by zero is undefined.
            let [least, most] = rhs.read(sign);
            let sides = [[least, most.min(-1)], [least.max(1), most]].into_iter().filter(|side| side[0] <= side[1]);
            let quotients = sides.filter_map(|side| corners(lhs.read(sign), side, |lhs, rhs| Some(divide(lhs, rhs))));
            quotients.map(unsigned).reduce(|all, one| all.join(one, false)).unwrap_or(full)
        }
        Rule::Remainder(sign) => Range::wrapping(width, remainder(lhs.read(sign), rhs.read(sign))),
        Rule::Min(sign) => read(sign, &|lhs, rhs| Some(lhs.min(rhs))).meet(lhs.join(rhs, false)),
        Rule::Max(sign) => read(sign, &|lhs, rhs| Some(lhs.max(rhs))).meet(lhs.join(rhs, false)),
        Rule::And => unsigned(exactly(|lhs, rhs| lhs & rhs).unwrap_or([0, left[1].min(right[1])])),
        Rule::Or => {
            unsigned(exactly(|lhs, rhs| lhs | rhs).unwrap_or([left[0].max(right[0]), ones(left[1] | right[1])]))
        }
        Rule::Xor => unsigned(exactly(|lhs, rhs| lhs ^ rhs).unwrap_or([0, ones(left[1] | right[1])])),
        _ => full,
    }
}

fn remainder([least, most]: Interval, divisors: Interval) -> Option<Interval> {
    let largest = Some(divisors[0].abs().max(divisors[1].abs())).filter(|&largest| largest > 0)?;
    if divisors[0] == divisors[1] && least / largest == most / largest {
        return Some([least % largest, most % largest]);
    }
    Some([least.clamp(1 - largest, 0), most.clamp(0, largest - 1)])
}

/// The two dialects number their predicates alike.
fn predicate(ir: &Body, op: Op) -> Option<CmpIPredicate> {
    match op.cast::<index::CmpOp>(ir) {
        Some(op) => CmpIPredicate::from_bits(op.pred(ir).bits()),
        None => Some(op.cast::<arith::CmpIOp>(ir)?.predicate(ir)),
    }
}

fn compare(predicate: CmpIPredicate, lhs: Range, rhs: Range) -> Option<bool> {
    use CmpIPredicate::*;
    let less = |lhs: Interval, rhs: Interval| (lhs[1] < rhs[0] || lhs[0] >= rhs[1]).then_some(lhs[1] < rhs[0]);
    let is_signed = matches!(predicate, Slt | Sle | Sgt | Sge);
    let [left, right] = [lhs.read(is_signed), rhs.read(is_signed)];
    match predicate {
        Slt | Ult => less(left, right),
        Sgt | Ugt => less(right, left),
        Sge | Uge => less(left, right).map(|is_less| !is_less),
        Sle | Ule => less(right, left).map(|is_less| !is_less),
        _ => {
            let are_apart = [Slt, Sgt, Ult, Ugt].iter().any(|&order| compare(order, lhs, rhs) == Some(true));
            let are_equal = lhs.constant().is_some() && lhs.constant() == rhs.constant();
            (are_apart || are_equal).then_some(are_equal == (predicate == Eq))
        }
    }
}

/// What an op's value bounds say of its result. Those ignore overflow, so for `affine` both ends must fit.
fn from_value_bounds(ir: &Body, op: Op, result: Value, range_of: &dyn Fn(Value) -> Option<Range>) -> Option<Range> {
    (result.ty(ir).is_index() && op.interface::<ValueBounds>(ir).is_some()).then_some(())?;
    let stops = |quantity| quantity != Quantity::Value(result);
    let mut facts = Facts::until(ir, &stops);
    for operand in op.operands(ir).filter(|operand| operand.ty(ir).is_index()) {
        let [least, most] = range_of(operand)?.signed;
        let sum = facts.of(operand);
        facts.at_most(least as i64, &sum);
        facts.at_most(sum, most as i64);
    }
    let is_min = op.is::<affine::MinOp>(ir);
    if is_min || op.is::<affine::MaxOp>(ir) {
        let choices = facts.results(op.prop(ir, affine::MinOp::MAP)?.as_affine_map(ir)?, op.operands(ir));
        let [least, most] = [Side::Lower, Side::Upper].map(|side| {
            let ends: Vec<i64> = choices.iter().map(|choice| facts.constant(side, choice)).collect::<Option<_>>()?;
            if is_min { ends.into_iter().min() } else { ends.into_iter().max() }
        });
        return Some(Range::wrapping(64, Some([least?.into(), most?.into()])));
    }
    let sum = facts.of(result);
    let may_overflow = std::ptr::eq(op.def(ir).dialect(), &affine::DIALECT);
    let most = facts.constant(Side::Upper, &sum).or((!may_overflow).then_some(i64::MAX))?;
    Some(Range::wrapping(64, Some([facts.constant(Side::Lower, &sum)?.into(), most.into()])))
}
