//! Conversions that LLVM lacks, as integer arithmetic: those of floats of at most 8 bits, which it holds as integers,
//! truncations that do not round to the nearest even value, and casts of wide integers to `bf16`.

use tessir_core_dialects::arith::{self, RoundingMode};
use tessir_engine::arena::ValueList;
use tessir_engine::math::{ApInt, Float, FloatKind};
use tessir_engine::{Attr, Op, OpDef, OpKind, Type, Value};
use tessir_llvm_dialects::llvm::{self, ICmpPredicate};

use super::Lowering;
use super::arith::on_any_floats;

/// Whether LLVM has no type for `kind`, and `f32` holds all its values.
pub(super) fn is_small(kind: FloatKind) -> bool {
    kind.width() <= 8
}

/// Builds ops on unsigned integers of one scalar or vector type.
struct Words<'c, 'a> {
    c: &'c mut Lowering<'a>,
    ty: Type,
}

impl Words<'_, '_> {
    fn constant(&mut self, number: u128) -> Value {
        let element = self.ty.element_or_self(self.c);
        let attr = Attr::ap_int(self.c, element, &ApInt::from_u128(element.width().unwrap_or_default(), number));
        self.c.splat(self.ty, attr)
    }

    fn apply<T: OpKind>(&mut self, lhs: Value, rhs: Value) -> Value {
        self.c.emit(T::DEF, self.ty, &[lhs, rhs], &[])
    }

    fn with<T: OpKind>(&mut self, lhs: Value, rhs: u128) -> Value {
        let rhs = self.constant(rhs);
        self.apply::<T>(lhs, rhs)
    }

    fn is(&mut self, lhs: Value, predicate: ICmpPredicate, rhs: u128) -> Value {
        let rhs = self.constant(rhs);
        llvm::ICmpOp::emit(self.c, lhs, rhs, predicate)
    }

    fn pick(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        llvm::SelectOp::emit(self.c, condition, yes, no)
    }

    /// `number` where `condition` holds, and `value` elsewhere.
    fn put(&mut self, condition: Value, number: u128, value: Value) -> Value {
        let number = self.constant(number);
        self.pick(condition, number, value)
    }
}

fn fraction_bits(kind: FloatKind) -> u128 {
    u128::from(kind.precision() - 1)
}

/// The sign bit of `kind`; zero if it has none.
fn sign_bit(kind: FloatKind) -> u128 {
    u128::from(kind.has_sign()) << (kind.width() - 1)
}

/// Whether the pattern of negative zero is the format's NaN.
fn has_one_zero(kind: FloatKind) -> bool {
    kind.has_sign() && Float::from_bits(kind, sign_bit(kind)).is_nan()
}

impl Lowering<'_> {
    /// Converts `value` to the same shape of `element` with the op `def`.
    fn cast_elements(&mut self, def: &'static OpDef, value: Value, element: Type) -> Value {
        let ty = value.ty(self).with_element(self, element);
        self.emit(def, ty, &[value], &[])
    }

    /// The `f32` that equals `value`, which holds the bits of a small float of the format `kind`.
    pub(super) fn widen_small(&mut self, value: Value, kind: FloatKind) -> Value {
        let single = FloatKind::F32;
        let bits = self.cast_elements(llvm::ZExtOp::DEF, value, Type::I32);
        let w = &mut Words { ty: bits.ty(self), c: self };
        let magnitude = w.with::<llvm::AndOp>(bits, u128::from(u8::MAX) & !sign_bit(kind));
        let aligned = w.with::<llvm::ShlOp>(magnitude, fraction_bits(single) - fraction_bits(kind));
        let normal = w.with::<llvm::AddOp>(aligned, ((single.bias() - kind.bias()) as u128) << fraction_bits(single));

        let least = Float::from_bits(kind, kind.has_sign().into()).to_f32();
        let subnormal = if kind.has_sign() {
            let count = w.c.cast_elements(llvm::UIToFPOp::DEF, magnitude, Type::F32);
            let unit = Attr::float(w.c, Float::from(least));
            let unit = w.c.splat(count.ty(w.c), unit);
            let number = llvm::FMulOp::emit(w.c, count, unit);
            w.c.cast_elements(llvm::BitcastOp::DEF, number, Type::I32)
        } else {
            w.constant(least.to_bits().into())
        };
        let is_subnormal = w.is(magnitude, ICmpPredicate::Ult, 1 << fraction_bits(kind));
        let mut result = w.pick(is_subnormal, subnormal, normal);

        let largest = Float::largest(kind, false).bits();
        if kind.has_nan() {
            let is_nan = match has_one_zero(kind) {
                true => w.is(bits, ICmpPredicate::Eq, sign_bit(kind)),
                false => w.is(magnitude, ICmpPredicate::Ugt, largest),
            };
            result = w.put(is_nan, Float::nan(single).bits(), result);
        }
        if kind.has_infinity() {
            let is_infinite = w.is(magnitude, ICmpPredicate::Eq, largest + 1);
            result = w.put(is_infinite, Float::infinity(single, false).bits(), result);
        }
        let sign = w.with::<llvm::AndOp>(bits, sign_bit(kind));
        let sign = w.with::<llvm::ShlOp>(sign, (single.width() - kind.width()).into());
        let result = w.apply::<llvm::OrOp>(result, sign);
        self.cast_elements(llvm::BitcastOp::DEF, result, Type::F32)
    }

    /// Rounds the float `value` to the narrower format `to`, which is not `f80`. As in [`Float::convert`], what that
    /// cannot hold becomes infinite, or else NaN, or else its largest number.
    fn narrow(&mut self, mut value: Value, to: FloatKind, mode: RoundingMode) -> Value {
        let own = value.ty(self).element_or_self(self).as_float().expect("the value is a float");
        // The source needs an implicit leading bit, and a range that covers the target's.
        let from = match own {
            FloatKind::F80 | FloatKind::F128 => FloatKind::F128,
            _ if own == FloatKind::F64 || !to.has_sign() => FloatKind::F64,
            _ => FloatKind::F32,
        };
        if own != from {
            value = self.cast_elements(llvm::FPExtOp::DEF, value, Type::float(from));
        }
        let bits = self.cast_elements(llvm::BitcastOp::DEF, value, Type::int(from.width()));
        let w = &mut Words { ty: bits.ty(self), c: self };
        let magnitude = w.with::<llvm::AndOp>(bits, sign_bit(from) - 1);
        let is_negative = w.is(bits, ICmpPredicate::Uge, sign_bit(from));
        let mut pattern = round_magnitude(w, magnitude, is_negative, [from, to], mode);

        let largest = Float::largest(to, false).bits();
        let beyond = largest + u128::from(to.has_nan());
        let infinity = Float::infinity(from, false).bits();
        let limit = match mode {
            RoundingMode::TowardZero => w.constant(largest),
            RoundingMode::Upward | RoundingMode::Downward => {
                let [towards_zero, away] = [largest, beyond].map(|limit| w.constant(limit));
                match mode == RoundingMode::Upward {
                    true => w.pick(is_negative, towards_zero, away),
                    false => w.pick(is_negative, away, towards_zero),
                }
            }
            _ => w.constant(beyond),
        };
        pattern = w.apply::<llvm::UMinOp>(pattern, limit);
        let is_special = w.is(magnitude, ICmpPredicate::Uge, infinity);
        pattern = w.put(is_special, beyond, pattern);
        if to.has_infinity() {
            let is_nan = w.is(magnitude, ICmpPredicate::Ugt, infinity);
            pattern = w.put(is_nan, Float::nan(to).bits(), pattern);
        }

        let negated = if !to.has_sign() {
            let is_zero = w.is(magnitude, ICmpPredicate::Eq, 0);
            let nan = w.constant(Float::nan(to).bits());
            w.pick(is_zero, pattern, nan)
        } else if has_one_zero(to) {
            let is_zero = w.is(pattern, ICmpPredicate::Eq, 0);
            let signed = w.with::<llvm::OrOp>(pattern, sign_bit(to));
            w.pick(is_zero, pattern, signed)
        } else {
            w.with::<llvm::OrOp>(pattern, sign_bit(to))
        };
        pattern = w.pick(is_negative, negated, pattern);
        let result = self.cast_elements(llvm::TruncOp::DEF, pattern, Type::int(to.width()));
        if is_small(to) { result } else { self.cast_elements(llvm::BitcastOp::DEF, result, Type::float(to)) }
    }

    /// Converts `value` between any two formats but from `f128` to `f80` with a directed rounding.
    fn convert_float(&mut self, mut value: Value, [mut from, to]: [FloatKind; 2], mode: RoundingMode) -> Value {
        if is_small(from) {
            value = self.widen_small(value, from);
            from = FloatKind::F32;
        }
        if from == to {
            value
        } else if from.width() < to.width() {
            self.cast_elements(llvm::FPExtOp::DEF, value, Type::float(to))
        } else if is_small(to) || mode != RoundingMode::ToNearestEven {
            self.narrow(value, to, mode)
        } else {
            self.cast_elements(llvm::FPTruncOp::DEF, value, Type::float(to))
        }
    }

    fn format_of(&self, value: Value) -> Option<FloatKind> {
        value.ty(self).element_or_self(self).as_float()
    }
}

/// The pattern of the format `to` for the bits `magnitude` of the format `from`, as if `to` had no largest number.
fn round_magnitude(
    w: &mut Words<'_, '_>,
    magnitude: Value,
    is_negative: Value,
    [from, to]: [FloatKind; 2],
    mode: RoundingMode,
) -> Value {
    let field = w.with::<llvm::LShrOp>(magnitude, fraction_bits(from));
    let field = w.with::<llvm::UMaxOp>(field, 1);
    let above_lowest = w.with::<llvm::SubOp>(field, 1);
    let exponent_bits = w.with::<llvm::ShlOp>(above_lowest, fraction_bits(from));
    let significand = w.apply::<llvm::SubOp>(magnitude, exponent_bits);

    // Below the target's least normal number, each step of the exponent drops another bit.
    let least_normal = (from.bias() - to.bias()) as u128 + u128::from(to.has_sign());
    let kept_field = w.with::<llvm::UMaxOp>(field, least_normal);
    let deficit = w.apply::<llvm::SubOp>(kept_field, field);
    let dropped = w.with::<llvm::AddOp>(deficit, fraction_bits(from) - fraction_bits(to));
    let dropped = w.with::<llvm::UMinOp>(dropped, fraction_bits(from) + 2);

    let [zero, one] = [0, 1].map(|number| w.constant(number));
    let unit = w.apply::<llvm::ShlOp>(one, dropped);
    let almost_unit = w.apply::<llvm::SubOp>(unit, one);
    let increment = match mode {
        RoundingMode::TowardZero => zero,
        RoundingMode::Upward => w.pick(is_negative, zero, almost_unit),
        RoundingMode::Downward => w.pick(is_negative, almost_unit, zero),
        RoundingMode::ToNearestAway => w.apply::<llvm::LShrOp>(unit, one),
        _ => {
            let almost_half = w.apply::<llvm::LShrOp>(almost_unit, one);
            let kept = w.apply::<llvm::LShrOp>(significand, dropped);
            let parity = w.apply::<llvm::AndOp>(kept, one);
            w.apply::<llvm::AddOp>(almost_half, parity)
        }
    };
    let raised = w.apply::<llvm::AddOp>(significand, increment);
    let count = w.apply::<llvm::LShrOp>(raised, dropped);

    // The count includes the leading bit, which carries into the exponent.
    let exponent = w.with::<llvm::SubOp>(kept_field, least_normal);
    let exponent = w.with::<llvm::ShlOp>(exponent, fraction_bits(to));
    let pattern = w.apply::<llvm::AddOp>(exponent, count);
    // The unsigned format has no zero, so its patterns start one step later.
    if to.has_sign() { pattern } else { w.apply::<llvm::USubSatOp>(pattern, one) }
}

pub(super) fn extend(op: arith::ExtFOp, c: &mut Lowering<'_>) -> Option<()> {
    let formats = [c.format_of(op.input(c))?, c.format_of(op.out(c))?];
    if !is_small(formats[0]) {
        return c.one_to_one(*op, llvm::FPExtOp::DEF, &[]);
    }
    c.map(*op, &|c, values, _| c.convert_float(values[0], formats, RoundingMode::ToNearestEven))
}

pub(super) fn truncate(op: arith::TruncFOp, c: &mut Lowering<'_>) -> Option<()> {
    let formats = [c.format_of(op.input(c))?, c.format_of(op.out(c))?];
    let mode = op.roundingmode(c);
    if !is_small(formats[1]) && mode.is_none_or(|mode| mode == RoundingMode::ToNearestEven) {
        return c.one_to_one(*op, llvm::FPTruncOp::DEF, &[]);
    }
    (formats[1] != FloatKind::F80).then_some(())?;
    c.map(*op, &|c, values, _| match mode {
        // A scale keeps the exponent alone, as it does in `--arith-expand`.
        None if !formats[1].has_sign() => {
            let magnitude = c.emit(llvm::FAbsOp::DEF, values[0].ty(c), values, &[]);
            c.convert_float(magnitude, formats, RoundingMode::TowardZero)
        }
        _ => c.convert_float(values[0], formats, mode.unwrap_or(RoundingMode::ToNearestEven)),
    })
}

/// Lowers a cast from an integer to `def`. LLVM goes through `f32`, which for a format of that range rounds twice.
pub(super) fn from_integer(op: Op, c: &mut Lowering<'_>, def: &'static OpDef) -> Option<()> {
    let to = c.format_of(op.result_at(c, 0))?;
    let width = op.operand(c, 0).ty(c).element_or_self(c).width()?;
    if !matches!(to, FloatKind::BF16 | FloatKind::F8E8M0FNU) || width <= FloatKind::F32.precision() {
        return on_any_floats(op, c, def, &[]);
    }
    c.map(op, &|c, values, _| {
        let double = to_f64_keeping_ties(c, values[0], width, def);
        c.convert_float(double, [FloatKind::F64, to], RoundingMode::ToNearestEven)
    })
}

/// An `f64` that rounds to at most 8 digits as the integer `value` does. Low bits that `f64` would drop are first
/// gathered in one that it keeps.
fn to_f64_keeping_ties(c: &mut Lowering<'_>, value: Value, width: u32, def: &'static OpDef) -> Value {
    const STEP: u32 = 40;
    let mut result = c.cast_elements(def, value, Type::F64);
    let magnitude = c.emit(llvm::FAbsOp::DEF, result.ty(c), &[result], &[]);
    // Past 128 bits the result is infinite.
    for exact_bits in (FloatKind::F64.precision()..width.min(129)).step_by(STEP as usize) {
        let low_mask = (1 << (exact_bits - FloatKind::F64.precision() + STEP + 1)) - 1;
        let w = &mut Words { ty: value.ty(c), c };
        let low = w.with::<llvm::AndOp>(value, low_mask);
        let carry = w.with::<llvm::AddOp>(low, low_mask);
        let marked = w.apply::<llvm::OrOp>(value, carry);
        let marked_low = w.with::<llvm::AndOp>(marked, low_mask);
        let gathered = w.apply::<llvm::XOrOp>(marked, marked_low);
        let gathered = c.cast_elements(def, gathered, Type::F64);
        let limit = Attr::float(c, Float::power_of_two(FloatKind::F64, exact_bits as i32));
        let limit = c.splat(result.ty(c), limit);
        let is_inexact = llvm::FCmpOp::emit(c, magnitude, limit, llvm::FCmpPredicate::Oge);
        result = llvm::SelectOp::emit(c, is_inexact, gathered, result);
    }
    result
}

/// Lowers an op on small floats to `def` on `f32`, and rounds a result that is one of them.
pub(super) fn through_f32(op: Op, c: &mut Lowering<'_>, def: &'static OpDef, props: &[Option<Attr>]) -> Option<()> {
    let small = |value: Value| c.format_of(value).filter(|&kind| is_small(kind));
    let inputs: Vec<Option<FloatKind>> = op.operands(c).map(small).collect();
    let output = small(op.result_at(c, 0));
    c.map(op, &|c, values, ty| {
        let widen =
            |(&value, kind): (&Value, &Option<FloatKind>)| kind.map_or(value, |kind| c.widen_small(value, kind));
        let operands: ValueList = values.iter().zip(&inputs).map(widen).collect();
        let Some(kind) = output else { return c.emit(def, ty, &operands, props) };
        let result = c.emit(def, ty.with_element(c, Type::F32), &operands, props);
        c.narrow(result, kind, RoundingMode::ToNearestEven)
    })
}
