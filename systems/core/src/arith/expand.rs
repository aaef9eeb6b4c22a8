//! `--arith-expand`.

use tessir_core_dialects::arith::{self, *};
use tessir_engine::math::FloatKind;
use tessir_engine::pass::PassOption;
use tessir_engine::{Body, BodyContext, Builder, DYNAMIC, Op, OpKind, PassDef, Result, Type, Value};

use super::small_floats;

/// Replaces the `arith` ops that LLVM has no instruction for by simpler ones.
pub static ARITH_EXPAND: PassDef =
    PassDef::per_body("arith-expand", "Expand rounding divisions, minima, maxima and scaling casts", run)
        .builds(&[&arith::DIALECT])
        .options(&[&BF16, &F4E2M1, &F8E8M0]);

static BF16: PassOption<bool> = PassOption::new("include-bf16", "false", "Expand casts between bf16 and f32 too");
static F4E2M1: PassOption<bool> = PassOption::new("include-f4e2m1", "false", "Expand casts of f4E2M1FN too");
static F8E8M0: PassOption<bool> = PassOption::new("include-f8e8m0", "false", "Expand casts of f8E8M0FNU too");

/// Builds what replaces an op.
type Expansion = fn(Op, &mut Builder<'_>) -> Result<Value>;

fn run(pass: &mut BodyContext<'_>) -> Result {
    let formats = [(&BF16, FloatKind::BF16), (&F4E2M1, FloatKind::F4E2M1FN), (&F8E8M0, FloatKind::F8E8M0FNU)];
    let formats = formats.map(|(option, kind)| pass.option(option).then_some(kind));
    let find = |ir: &Body, op: Op| expansion(ir, op, &formats);
    let cx = pass.cx();
    let ir = &mut *pass.ir;
    let mut pending: Vec<Op> = ir.walk().filter(|&op| find(ir, op).is_some()).collect();
    pending.reverse();
    while let Some(op) = pending.pop() {
        let mut b = Builder::before(cx, ir, op);
        if let Some(values) = b.try_fold(op) {
            b.replace_op(op, &values);
        } else if let Some(expand) = find(&b, op) {
            let before = op.prev(&b);

            let value = expand(op, &mut b)?;
            let built = std::iter::successors(op.prev(&b), |op| op.prev(&b)).take_while(|&op| Some(op) != before);
            pending.extend(built.filter(|&op| find(&b, op).is_some()));
            b.replace_op(op, &[value]);
        }
    }
    Ok(())
}

fn expansion(ir: &Body, op: Op, formats: &[Option<FloatKind>]) -> Option<Expansion> {
    static ALWAYS: &[(&tessir_engine::OpDef, Expansion)] = &[
        (CeilDivSIOp::DEF, ceil_div_signed),
        (CeilDivUIOp::DEF, ceil_div_unsigned),
        (FloorDivSIOp::DEF, floor_div_signed),
        (MaxSIOp::DEF, |op, b| Ok(choose_int(op, b, CmpIPredicate::Sgt))),
        (MaxUIOp::DEF, |op, b| Ok(choose_int(op, b, CmpIPredicate::Ugt))),
        (MinSIOp::DEF, |op, b| Ok(choose_int(op, b, CmpIPredicate::Slt))),
        (MinUIOp::DEF, |op, b| Ok(choose_int(op, b, CmpIPredicate::Ult))),
        (MaximumFOp::DEF, |op, b| Ok(choose_or_nan(op, b, CmpFPredicate::Ugt))),
        (MinimumFOp::DEF, |op, b| Ok(choose_or_nan(op, b, CmpFPredicate::Ult))),
        (MaxNumFOp::DEF, |op, b| Ok(choose_float(op, b, CmpFPredicate::Ugt, 0))),
        (MinNumFOp::DEF, |op, b| Ok(choose_float(op, b, CmpFPredicate::Ult, 0))),
        (ScalingExtFOp::DEF, small_floats::scale_up),
        (ScalingTruncFOp::DEF, small_floats::scale_down),
    ];
    let def = op.def(ir);
    if !std::ptr::eq(def.dialect(), &arith::DIALECT) {
        return None;
    }
    let extends = def == ExtFOp::DEF;
    if !extends && def != TruncFOp::DEF {
        return ALWAYS.iter().find(|entry| entry.0 == def).map(|entry| entry.1);
    }
    let [from, to] = [op.operand(ir, 0), op.result_at(ir, 0)].map(|value| value.ty(ir).element_or_self(ir).as_float());
    let (narrow, wide) = if extends { (from, to) } else { (to, from) };
    let [extend, truncate]: [Expansion; 2] = match narrow.filter(|_| formats.contains(&narrow))? {
        FloatKind::BF16 if wide == Some(FloatKind::F32) => [small_floats::from_bf16, small_floats::to_bf16],
        FloatKind::F4E2M1FN => [small_floats::from_f4e2m1, small_floats::to_f4e2m1],
        FloatKind::F8E8M0FNU => [small_floats::from_f8e8m0, small_floats::to_f8e8m0],
        _ => return None,
    };
    Some(if extends { extend } else { truncate })
}

/// The first operand of `op` and its type, in whose shape the expansion will need constants.
pub(super) fn static_operand(op: Op, ir: &Body) -> Result<(Value, Type)> {
    let value = op.operand(ir, 0);
    let ty = op.operand(ir, 0).ty(ir);
    if ty.is_number() || ty.shape(ir).is_some_and(|shape| !shape.contains(&DYNAMIC)) {
        return Ok((value, ty));
    }
    let ty = ty.display(ir);
    Err(op.error(ir, format_args!("needs constants to be expanded, and {ty} has none; lower it to scalars first")))
}

/// The quotient rounded towards zero, and whether that lost a remainder.
fn divide(b: &mut Builder<'_>, lhs: Value, rhs: Value) -> (Value, Value) {
    let quotient = DivSIOp::emit(b, lhs, rhs);
    let product = MulIOp::emit(b, quotient, rhs);
    (quotient, CmpIOp::emit(b, lhs, product, CmpIPredicate::Ne))
}

/// Whether `is_inexact` holds and the operands' signs stand in the relation `signs`.
fn needs_step(op: Op, b: &mut Builder<'_>, is_inexact: Value, zero: Value, signs: CmpIPredicate) -> Value {
    let [lhs, rhs] = [op.operand(b, 0), op.operand(b, 1)].map(|x| CmpIOp::emit(b, x, zero, CmpIPredicate::Slt));
    let related = CmpIOp::emit(b, lhs, rhs, signs);
    AndIOp::emit(b, is_inexact, related)
}

/// Negates nothing, so it holds for the most negative dividend too.
fn ceil_div_signed(op: Op, b: &mut Builder<'_>) -> Result<Value> {
    let (lhs, ty) = static_operand(op, b)?;
    let rhs = op.operand(b, 1);
    let [zero, one] = [0, 1].map(|value| ConstantOp::int(b, ty, value));
    let (quotient, is_inexact) = divide(b, lhs, rhs);
    let is_low = needs_step(op, b, is_inexact, zero, CmpIPredicate::Eq);
    let next = AddIOp::emit(b, quotient, one);
    Ok(SelectOp::emit(b, is_low, next, quotient))
}

fn floor_div_signed(op: Op, b: &mut Builder<'_>) -> Result<Value> {
    let (lhs, ty) = static_operand(op, b)?;
    let rhs = op.operand(b, 1);
    let (quotient, is_inexact) = divide(b, lhs, rhs);
    let zero = ConstantOp::int(b, ty, 0);
    let is_high = needs_step(op, b, is_inexact, zero, CmpIPredicate::Ne);
    let minus_one = ConstantOp::int(b, ty, -1);
    let previous = AddIOp::emit(b, quotient, minus_one);
    Ok(SelectOp::emit(b, is_high, previous, quotient))
}

fn ceil_div_unsigned(op: Op, b: &mut Builder<'_>) -> Result<Value> {
    let (lhs, ty) = static_operand(op, b)?;
    let rhs = op.operand(b, 1);
    let zero = ConstantOp::int(b, ty, 0);
    let is_zero = CmpIOp::emit(b, lhs, zero, CmpIPredicate::Eq);
    let one = ConstantOp::int(b, ty, 1);
    let less = SubIOp::emit(b, lhs, one);
    let quotient = DivUIOp::emit(b, less, rhs);
    let next = AddIOp::emit(b, quotient, one);
    Ok(SelectOp::emit(b, is_zero, zero, next))
}

fn choose_int(op: Op, b: &mut Builder<'_>, keeps_lhs: CmpIPredicate) -> Value {
    let lhs = op.operand(b, 0);
    let rhs = op.operand(b, 1);
    let condition = CmpIOp::emit(b, lhs, rhs, keeps_lhs);
    SelectOp::emit(b, condition, lhs, rhs)
}

/// The left operand if `keeps_lhs` holds, unless the operand at `tested` is a NaN; otherwise the right one.
fn choose_float(op: Op, b: &mut Builder<'_>, keeps_lhs: CmpFPredicate, tested: usize) -> Value {
    let lhs = op.operand(b, 0);
    let rhs = op.operand(b, 1);
    let tested = op.operand(b, tested);
    let condition = CmpFOp::emit(b, lhs, rhs, keeps_lhs);
    let chosen = SelectOp::emit(b, condition, lhs, rhs);
    let is_nan = CmpFOp::emit(b, tested, tested, CmpFPredicate::Uno);
    SelectOp::emit(b, is_nan, rhs, chosen)
}

/// `maximumf` and `minimumf`. Zeros compare equal, so where both signs can meet, their bits decide.
fn choose_or_nan(op: Op, b: &mut Builder<'_>, keeps_lhs: CmpFPredicate) -> Value {
    let lhs = op.operand(b, 0);
    let rhs = op.operand(b, 1);
    let is_maximum = keeps_lhs == CmpFPredicate::Ugt;
    let chosen = choose_float(op, b, keeps_lhs, 1);
    // A tie gives the right operand, which is wrong only if that is the losing zero and the left one the winning zero.
    let may_be_zero = |value: Value, negative: bool| {
        let constant = value.constant(b).and_then(|attr| attr.as_dense(b).map_or(Some(attr), |x| x.splat_value(b)));
        constant.and_then(|attr| attr.as_float(b)).is_none_or(|x| x.is_zero() && x.is_negative() == negative)
    };
    let can_err = may_be_zero(rhs, is_maximum) && may_be_zero(lhs, !is_maximum);
    if !can_err || FastMathFlags::of(b, op).contains(FastMathFlags::NSZ) {
        return chosen;
    }
    let ty = lhs.ty(b);
    let [lhs_bits, rhs_bits] = [lhs, rhs].map(|value| small_floats::bits_of(b, value));
    let bits = if is_maximum { AndIOp::emit(b, lhs_bits, rhs_bits) } else { OrIOp::emit(b, lhs_bits, rhs_bits) };
    let merged = BitcastOp::emit(b, ty, bits);
    let is_tie = CmpFOp::emit(b, lhs, rhs, CmpFPredicate::Oeq);
    SelectOp::emit(b, is_tie, merged, chosen)
}
