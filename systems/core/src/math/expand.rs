//! `--math-expand-ops`. Rounding, counting and clamping stay exact. The other expansions keep the range and the special
//! values of the functions that they replace, and all but their last few digits.

use std::sync::LazyLock;

use tessir_core_dialects::arith::{self, *};
use tessir_core_dialects::math::{self, *};
use tessir_engine::math::FloatKind::{self, F32, F64};
use tessir_engine::math::{ApInt, Float};
use tessir_engine::pass::{OptionValue, PassOption};
use tessir_engine::rewrite::Greedy;
use tessir_engine::{
    Attr, Body, BodyContext, Builder, DYNAMIC, Op, OpDef, OpKind, PassDef, Patterns, Result, Type, Value,
};

use super::formulas;
use super::term::{evaluate, widened};

/// Replaces `math` ops by more basic ones.
pub static MATH_EXPAND_OPS: PassDef = PassDef::per_body("math-expand-ops", "Expand math ops into more basic ones", run)
    .builds(&[&arith::DIALECT, &math::DIALECT])
    .options(&[&SELECTION]);

static SELECTION: PassOption<Selection> =
    PassOption::new("ops", "", "The ops to expand, such as sinh,tan; all if empty");

/// Builds what replaces an op, from the op and its first operand. One that returns `None` has built nothing.
type Expansion = fn(Op, &mut Builder<'_>, Value) -> Option<Value>;

static EXPANSIONS: &[(&OpDef, Expansion)] = &[
    (AcoshOp::DEF, |_, b, x| evaluate(b, [x], F32, formulas::acosh)),
    (AsinhOp::DEF, |_, b, x| evaluate(b, [x], F32, formulas::asinh)),
    (AtanhOp::DEF, |_, b, x| evaluate(b, [x], F32, formulas::atanh)),
    (CeilOp::DEF, ceil),
    (ClampFOp::DEF, clamp),
    (CoshOp::DEF, |_, b, x| evaluate(b, [x], F32, formulas::cosh)),
    (CountLeadingZerosOp::DEF, |_, b, x| count_leading_zeros(b, x)),
    (Exp2Op::DEF, |_, b, x| evaluate(b, [x], F32, formulas::exp2)),
    (FmaOp::DEF, fma),
    (FPowIOp::DEF, integer_power),
    (PowFOp::DEF, power),
    (RoundOp::DEF, round),
    (RoundEvenOp::DEF, round_even),
    (RsqrtOp::DEF, rsqrt),
    (SinhOp::DEF, |_, b, x| evaluate(b, [x], F32, formulas::sinh)),
    (TanOp::DEF, tan),
    (TanhOp::DEF, |_, b, x| evaluate(b, [x], F32, formulas::tanh)),
];

/// The patterns for the ops that the option names.
struct Selection(Patterns);

impl OptionValue for Selection {
    fn parse(text: &str) -> Result<Self, String> {
        static NAMES: LazyLock<Vec<&str>> =
            LazyLock::new(|| EXPANSIONS.iter().map(|entry| entry.0.name().trim_start_matches("math.")).collect());
        let chosen = Vec::<String>::parse(text)?;
        let chosen: Vec<&str> = chosen.iter().map(|name| name.trim_start_matches("math.")).collect();
        if chosen.iter().any(|name| !NAMES.contains(name)) {
            return Err(format!("a list of some of {}", NAMES.join(", ")));
        }
        let mut patterns = Patterns::new();
        for (&(def, expand), name) in EXPANSIONS.iter().zip(&*NAMES) {
            if chosen.is_empty() || chosen.contains(name) {
                patterns.add_for(def, 1, move |op, b| {
                    let first = op.operand(b, 0);
                    let value = expand(op, b, first)?;
                    b.replace_op(op, &[value]);
                    Some(())
                });
            }
        }
        Ok(Self(patterns))
    }
}

fn run(pass: &mut BodyContext<'_>) -> Result {
    Greedy::new(&pass.option(&SELECTION).0).run(pass.cx(), pass.ir);
    Ok(())
}

/// The type of `x`, if it has constants.
pub(super) fn static_type(ir: &Body, x: Value) -> Option<Type> {
    Some(x.ty(ir)).filter(|ty| ty.is_number() || ty.shape(ir).is_some_and(|shape| !shape.contains(&DYNAMIC)))
}

/// Builds constants of the type of `x`, if it has any.
fn constants<const N: usize>(b: &mut Builder<'_>, x: Value, values: [f64; N]) -> Option<[Value; N]> {
    let ty = static_type(b, x)?;
    Some(values.map(|value| ConstantOp::float(b, ty, value)))
}

/// The constant that `x` is in every element.
fn uniform(ir: &Body, x: Value) -> Option<Attr> {
    let attr = x.constant(ir)?;
    attr.as_dense(ir).map_or(Some(attr), |dense| dense.splat_value(ir))
}

fn tan(_: Op, b: &mut Builder<'_>, x: Value) -> Option<Value> {
    let sin = SinOp::emit(b, x);
    let cos = CosOp::emit(b, x);
    Some(DivFOp::emit(b, sin, cos))
}

fn rsqrt(_: Op, b: &mut Builder<'_>, x: Value) -> Option<Value> {
    let [one] = constants(b, x, [1.0])?;
    let root = SqrtOp::emit(b, x);
    Some(DivFOp::emit(b, one, root))
}

fn fma(op: Op, b: &mut Builder<'_>, x: Value) -> Option<Value> {
    let factor = op.operand(b, 1);
    let addend = op.operand(b, 2);
    if FastMathFlags::of(b, op).contains(FastMathFlags::AFN) {
        let product = MulFOp::emit(b, x, factor);
        return Some(AddFOp::emit(b, product, addend));
    }
    // The product of two narrower floats is exact in `f64`.
    if x.ty(b).element_or_self(b).width()? < F64.width() {
        return evaluate(b, [x, factor, addend], F64, |[x, factor, addend]| x * factor + addend);
    }
    evaluate(b, [x, factor, addend], F64, formulas::fma)
}

fn clamp(op: Op, b: &mut Builder<'_>, x: Value) -> Option<Value> {
    let low = op.operand(b, 1);
    let high = op.operand(b, 2);
    let flags = FastMathFlags::of(b, op);
    let capped = MinimumFOp::build(b, x, high).set_fastmath(b, flags).result(b);
    Some(MaximumFOp::build(b, capped, low).set_fastmath(b, flags).result(b))
}

/// `|x|`, and the whole number nearest to it with ties to even. From `2^(precision - 1)` on every float is whole, so
/// adding that much drops the fraction.
fn nearest_magnitude(b: &mut Builder<'_>, x: Value) -> Option<(Value, Value)> {
    let kind: FloatKind = x.ty(b).element_or_self(b).as_float()?;
    let limit = f64::from(kind.precision() - 1).exp2();
    if !kind.has_sign() || Float::largest(kind, false).to_f64() < 2.0 * limit {
        return None;
    }
    let [limit] = constants(b, x, [limit])?;
    let magnitude = AbsFOp::emit(b, x);
    let raised = AddFOp::emit(b, magnitude, limit);
    let whole = SubFOp::emit(b, raised, limit);
    let is_small = CmpFOp::emit(b, magnitude, limit, CmpFPredicate::Olt);
    Some((magnitude, SelectOp::emit(b, is_small, whole, magnitude)))
}

/// `whole`, plus one if `condition` holds, with the sign of `x`.
fn step_up(b: &mut Builder<'_>, condition: Value, whole: Value, x: Value) -> Option<Value> {
    let [one] = constants(b, x, [1.0])?;
    let next = AddFOp::emit(b, whole, one);
    let chosen = SelectOp::emit(b, condition, next, whole);
    Some(CopySignOp::emit(b, chosen, x))
}

fn round_even(_: Op, b: &mut Builder<'_>, x: Value) -> Option<Value> {
    let (_, whole) = nearest_magnitude(b, x)?;
    Some(CopySignOp::emit(b, whole, x))
}

fn round(_: Op, b: &mut Builder<'_>, x: Value) -> Option<Value> {
    let (magnitude, whole) = nearest_magnitude(b, x)?;
    let [half] = constants(b, x, [0.5])?;
    let dropped = SubFOp::emit(b, magnitude, whole);
    let tie_went_down = CmpFOp::emit(b, dropped, half, CmpFPredicate::Oeq);
    step_up(b, tie_went_down, whole, x)
}

fn ceil(op: Op, b: &mut Builder<'_>, x: Value) -> Option<Value> {
    let whole = round_even(op, b, x)?;
    let went_down = CmpFOp::emit(b, whole, x, CmpFPredicate::Olt);
    step_up(b, went_down, whole, x)
}

/// `x` to a constant power, by squaring.
fn repeated_product(b: &mut Builder<'_>, x: Value, exponent: i64) -> Option<Value> {
    let [one] = constants(b, x, [1.0])?;
    let mut product = None;
    let mut square = x;
    let mut rest = exponent.unsigned_abs();
    while rest != 0 {
        if rest & 1 == 1 {
            product = Some(product.map_or(square, |product| MulFOp::emit(b, square, product)));
        }
        rest >>= 1;
        square = if rest == 0 { square } else { MulFOp::emit(b, square, square) };
    }
    let product = product.unwrap_or(one);
    Some(if exponent < 0 { DivFOp::emit(b, one, product) } else { product })
}

fn exp_of_log(b: &mut Builder<'_>, base: Value, exponent: Value) -> Value {
    let log = LogOp::emit(b, base);
    let scaled = MulFOp::emit(b, exponent, log);
    ExpOp::emit(b, scaled)
}

/// `x` to a whole power. The logarithm needs `|x|`, and cannot give the powers that are one whatever the other operand.
fn signed_power(b: &mut Builder<'_>, x: Value, exponent: Value, is_odd: Value) -> Option<Value> {
    let [zero, one] = constants(b, x, [0.0, 1.0])?;
    let base = AbsFOp::emit(b, x);
    let general = exp_of_log(b, base, exponent);
    let is_first = CmpFOp::emit(b, exponent, one, CmpFPredicate::Oeq);
    let general = SelectOp::emit(b, is_first, base, general);
    let is_zeroth = CmpFOp::emit(b, exponent, zero, CmpFPredicate::Oeq);
    let is_unit = CmpFOp::emit(b, base, one, CmpFPredicate::Oeq);
    let is_one = OrIOp::emit(b, is_zeroth, is_unit);
    let magnitude = SelectOp::emit(b, is_one, one, general);
    let signed = CopySignOp::emit(b, magnitude, x);
    Some(SelectOp::emit(b, is_odd, signed, magnitude))
}

/// The exponents for which repeated products lose no more than a few digits.
const SMALL_EXPONENTS: std::ops::RangeInclusive<i64> = -1..=8;

fn integer_power(op: Op, b: &mut Builder<'_>, x: Value) -> Option<Value> {
    let ty = static_type(b, x)?;
    let mut exponent = op.operand(b, 1);
    if let Some(known) = uniform(b, exponent).and_then(|attr| attr.as_int(b)?.value().to_i64()) {
        return constant_power(b, x, known);
    }
    let mut int_type = static_type(b, exponent).filter(|own| own.with_element(b, ty.element_or_self(b)) == ty)?;
    if int_type.element_or_self(b).is_index() {
        int_type = int_type.with_element(b, Type::I64);
        exponent = IndexCastOp::emit(b, int_type, exponent);
    }
    let one = ConstantOp::int(b, int_type, 1);
    let parity = AndIOp::emit(b, exponent, one);
    let is_odd = CmpIOp::emit(b, parity, one, CmpIPredicate::Eq);
    widened(b, &[x], F64, &|b, base| {
        let ty = base[0].ty(b);
        let exponent = SIToFPOp::emit(b, ty, exponent);
        signed_power(b, base[0], exponent, is_odd)
    })
}

fn constant_power(b: &mut Builder<'_>, x: Value, exponent: i64) -> Option<Value> {
    if SMALL_EXPONENTS.contains(&exponent) {
        return repeated_product(b, x, exponent);
    }
    widened(b, &[x], F64, &|b, base| {
        // The reciprocal comes first, as a product could overflow on the way to a tiny result.
        let factor = repeated_product(b, base[0], exponent.signum())?;
        let most = repeated_product(b, factor, exponent.saturating_abs())?;
        Some(if exponent == i64::MIN { MulFOp::emit(b, most, factor) } else { most })
    })
}

fn power(op: Op, b: &mut Builder<'_>, x: Value) -> Option<Value> {
    let exponent = op.operand(b, 1);
    let [known_base, known_exponent] = [x, exponent].map(|value| {
        uniform(b, value)?
            .as_float(b)
            .filter(|&own| Float::from_f64(own.kind(), own.to_f64()) == own)
            .map(Float::to_f64)
    });
    // The logarithm's error grows with the exponent, so narrow formats borrow digits from `f64`.
    match known_exponent {
        Some(0.5) => evaluate(b, [x], F32, formulas::half_power),
        Some(-0.5) => evaluate(b, [x], F32, |[x]| x.constant(1.0) / formulas::half_power([x])),
        Some(whole @ (-2.0 | -1.0 | 0.0 | 1.0 | 2.0 | 3.0)) => constant_power(b, x, whole as i64),
        _ if known_base.is_some_and(|base| base.is_finite() && base > 0.0 && base != 1.0) => {
            widened(b, &[x, exponent], F64, &|b, wide| Some(exp_of_log(b, wide[0], wide[1])))
        }
        _ => widened(b, &[x, exponent], F64, &|b, wide| general_power(b, wide[0], wide[1])),
    }
}

fn general_power(b: &mut Builder<'_>, x: Value, exponent: Value) -> Option<Value> {
    let [zero, half, lowest, nan] = constants(b, x, [0.0, 0.5, f64::NEG_INFINITY, f64::NAN])?;
    let halved = MulFOp::emit(b, exponent, half);
    let [is_whole, is_even] = [exponent, halved].map(|value| {
        let floor = FloorOp::emit(b, value);
        CmpFOp::emit(b, floor, value, CmpFPredicate::Oeq)
    });
    let is_odd = CmpIOp::emit(b, is_whole, is_even, CmpIPredicate::Ugt);
    let result = signed_power(b, x, exponent, is_odd)?;
    // A finite negative number has only whole powers.
    let is_unsigned = CmpFOp::emit(b, x, zero, CmpFPredicate::Uge);
    let is_lowest = CmpFOp::emit(b, x, lowest, CmpFPredicate::Oeq);
    let has_all = OrIOp::emit(b, is_unsigned, is_lowest);
    let is_defined = OrIOp::emit(b, has_all, is_whole);
    Some(SelectOp::emit(b, is_defined, result, nan))
}

/// A binary search: each step shifts out the top bits if they are all zero.
pub fn count_leading_zeros(b: &mut Builder<'_>, x: Value) -> Option<Value> {
    let ty = static_type(b, x)?;
    let width = ty.element_or_self(b).width().filter(|&width| width > 0)?;
    let mut rest = x;
    let mut count = ConstantOp::int(b, ty, 0);
    for step in (0..width.next_power_of_two().ilog2()).rev().map(|power| 1_u32 << power) {
        let shift = ConstantOp::int(b, ty, step.into());
        let low = ApInt::all_ones(width).lshr(step);
        let low = if ty.is_number() { Attr::ap_int(b, ty, &low) } else { Attr::dense_ints(b, ty, [low]) };
        let low = ConstantOp::emit(b, low);
        let is_low = CmpIOp::emit(b, rest, low, CmpIPredicate::Ule);
        let more = AddIOp::emit(b, count, shift);
        let shifted = ShLIOp::emit(b, rest, shift);
        rest = SelectOp::emit(b, is_low, shifted, rest);
        count = SelectOp::emit(b, is_low, more, count);
    }
    let zero = ConstantOp::int(b, ty, 0);
    let is_zero = CmpIOp::emit(b, x, zero, CmpIPredicate::Eq);
    let all = ConstantOp::int(b, ty, width.into());
    Some(SelectOp::emit(b, is_zero, all, count))
}
