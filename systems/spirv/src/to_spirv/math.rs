//! The lowerings of `math`, to the extended instructions of GLSL for a shader and of OpenCL for a kernel.

use std::f64::consts;

use tessir_core_dialects::math;
use tessir_engine::{Op, OpKind, Type, Value};
use tessir_spirv_dialects::spirv::*;

use super::numbers::Upper;
use super::{Lowering, Table, exponentials, lowerings};

pub(super) const MATH: Table = lowerings! {
    math::AbsFOp => |op, c| exact::<GlFAbsOp, ClFAbsOp>(*op, c),
    math::CeilOp => |op, c| exact::<GlCeilOp, ClCeilOp>(*op, c),
    math::FloorOp => |op, c| exact::<GlFloorOp, ClFloorOp>(*op, c),
    math::RoundEvenOp => |op, c| exact::<GlRoundEvenOp, ClRintOp>(*op, c),
    math::SqrtOp => |op, c| exact::<GlSqrtOp, ClSqrtOp>(*op, c),
    math::RsqrtOp => |op, c| exact::<GlInverseSqrtOp, ClRsqrtOp>(*op, c),
    math::FmaOp => |op, c| exact::<GlFmaOp, ClFmaOp>(*op, c),
    math::RoundOp => |op, c| c.map_floats(*op, round),
    math::TruncOp => |op, c| {
        c.map_floats(*op, |c, x| {
            let size = abs(c, x[0]);
            let whole = floor(c, size);
            with_sign(c, whole, x[0])
        })
    },
    math::CopySignOp => |op, c| {
        c.map_floats(*op, |c, x| {
            let size = abs(c, x[0]);
            with_sign(c, size, x[1])
        })
    },
    math::ClampFOp => |op, c| {
        c.map_floats(*op, |c, x| {
            let is_low = c.test::<FOrdLessThanOp>(&[x[0], x[1]]);
            let is_high = c.test::<FOrdGreaterThanOp>(&[x[0], x[2]]);
            let raised = c.select(is_low, x[1], x[0]);
            c.select(is_high, x[2], raised)
        })
    },
    math::IsNaNOp => |op, c| c.map_floats(*op, |c, x| c.test::<IsNanOp>(x)),
    math::IsInfOp => |op, c| c.map_floats(*op, |c, x| c.test::<IsInfOp>(x)),
    math::IsFiniteOp => |op, c| c.map_floats(*op, |c, x| is_finite(c, x[0])),
    math::IsNormalOp => |op, c| {
        let least = match c.element(op.operand(c)) {
            Type::F16 => 2f64.powi(-14),
            Type::F64 => f64::MIN_POSITIVE,
            _ => f32::MIN_POSITIVE.into(),
        };
        c.map_floats(*op, |c, x| {
            let size = abs(c, x[0]);
            let tests = [c.test_float::<FOrdGreaterThanEqualOp>(size, least), is_finite(c, x[0])];
            c.same::<LogicalAndOp>(&tests)
        })
    },

    math::SinOp => |op, c| direct::<GlSinOp, ClSinOp>(*op, c),
    math::CosOp => |op, c| direct::<GlCosOp, ClCosOp>(*op, c),
    math::TanOp => |op, c| direct::<GlTanOp, ClTanOp>(*op, c),
    math::AsinOp => |op, c| direct::<GlAsinOp, ClAsinOp>(*op, c),
    math::AcosOp => |op, c| direct::<GlAcosOp, ClAcosOp>(*op, c),
    math::AtanOp => |op, c| direct::<GlAtanOp, ClAtanOp>(*op, c),
    math::Atan2Op => |op, c| direct::<GlAtan2Op, ClAtan2Op>(*op, c),
    math::SinhOp => |op, c| built_for_shaders::<ClSinhOp>(*op, c, exponentials::sinh),
    math::CoshOp => |op, c| built_for_shaders::<ClCoshOp>(*op, c, exponentials::cosh),
    math::TanhOp => |op, c| built_for_shaders::<ClTanhOp>(*op, c, exponentials::tanh),
    math::AsinhOp => |op, c| built_for_shaders::<ClAsinhOp>(*op, c, exponentials::asinh),
    math::AcoshOp => |op, c| built_for_shaders::<ClAcoshOp>(*op, c, exponentials::acosh),
    math::AtanhOp => |op, c| built_for_shaders::<ClAtanhOp>(*op, c, exponentials::atanh),
    math::ExpOp => |op, c| direct::<GlExpOp, ClExpOp>(*op, c),
    math::LogOp => |op, c| direct::<GlLogOp, ClLogOp>(*op, c),
    math::SincosOp => |op, c| {
        require_functions(*op, c)?;
        let source = op.operand(c).ty(c);
        let x = c.operands(*op);
        let results = [c.extended::<GlSinOp, ClSinOp>(&x), c.extended::<GlCosOp, ClCosOp>(&x)];
        let results = results.map(|result| c.round(result, source));
        c.replace(*op, &results);
        Some(())
    },
    math::Exp2Op => |op, c| {
        function(*op, c, |c, x| {
            let two = c.target.is_kernel().then(|| c.float_like(x[0], 2.0));
            if let Some(two) = two { c.same::<ClPowOp>(&[two, x[0]]) } else { c.same::<GlExp2Op>(x) }
        })
    },
    math::ExpM1Op => |op, c| function(*op, c, |c, x| exponentials::expm1(c, x[0])),
    math::Log1pOp => |op, c| function(*op, c, |c, x| exponentials::log1p(c, x[0])),
    math::Log2Op =>
        |op, c| {
            function(*op, c, |c, x| {
                if c.target.is_kernel() { scaled_log(c, x, consts::LOG2_E) } else { c.same::<GlLog2Op>(x) }
            })
        },
    math::Log10Op => |op, c| function(*op, c, |c, x| scaled_log(c, x, consts::LOG10_E)),
    math::PowFOp => |op, c| function(*op, c, |c, x| power(c, x[0], x[1], None)),
    math::FPowIOp => |op, c| {
        let source = op.rhs(c).ty(c);
        function(*op, c, |c, x| {
            let whole = c.extend(x[1], source, Upper::Sign);
            let exponent = c.convert::<ConvertSToFOp>(whole, c.element(x[0]));
            let is_odd = c.resize(whole, Type::I1, Upper::Any);
            power(c, x[0], exponent, Some(is_odd))
        })
    },
    math::CbrtOp => |op, c| {
        function(*op, c, |c, x| {
            let size = abs(c, x[0]);
            let third = c.float_like(x[0], 1.0 / 3.0);
            let root = power_of_size(c, size, third);
            with_sign(c, root, x[0])
        })
    },
    math::ErfOp =>
        |op, c| function(*op, c, |c, x| if c.target.is_kernel() { c.same::<ClErfOp>(x) } else { erf(c, x[0]) }),

    math::AbsIOp => |op, c| c.map_ints(*op, Upper::Sign, |c, x| c.extended::<GlSAbsOp, ClSAbsOp>(x)),
    math::CtPopOp => |op, c| c.map_ints(*op, Upper::Zero, |c, x| count_ones(c, x[0])),
    math::CountLeadingZerosOp => |op, c| {
        let width = c.bits(op.operand(c).ty(c));
        c.map_ints(*op, Upper::Zero, |c, x| leading_zeros(c, x[0], width))
    },
    math::CountTrailingZerosOp => |op, c| {
        let source = op.operand(c).ty(c);
        c.map_ints(*op, Upper::Any, |c, x| {
            let parts = [c.with_int::<ISubOp>(x[0], 1), c.same::<NotOp>(x)];
            let below = c.same::<BitwiseAndOp>(&parts);
            let below = c.extend(below, source, Upper::Zero);
            count_ones(c, below)
        })
    },
};

/// Lowers to an instruction that every float has.
fn exact<Gl: OpKind, Cl: OpKind>(op: Op, c: &mut Lowering<'_>) -> Option<()> {
    c.map_floats(op, |c, values| c.extended::<Gl, Cl>(values))
}

fn require_functions(op: Op, c: &mut Lowering<'_>) -> Option<()> {
    c.require_numbers(op)?;
    c.require(
        c.target.is_kernel() || c.element(op.operand(c, 0)) != Type::F64,
        "a shader has this function only up to f32",
    )
}

fn function(op: Op, c: &mut Lowering<'_>, build: impl FnOnce(&mut Lowering<'_>, &[Value]) -> Value) -> Option<()> {
    require_functions(op, c)?;
    c.map_floats(op, |c, values| build(c, values))
}

fn direct<Gl: OpKind, Cl: OpKind>(op: Op, c: &mut Lowering<'_>) -> Option<()> {
    function(op, c, |c, values| c.extended::<Gl, Cl>(values))
}

/// Lowers to `Cl` in a kernel. Vulkan lets its own function lose all digits or overflow, so a shader gets `build`.
fn built_for_shaders<Cl: OpKind>(
    op: Op,
    c: &mut Lowering<'_>,
    build: fn(&mut Lowering<'_>, Value) -> Value,
) -> Option<()> {
    function(op, c, |c, values| if c.target.is_kernel() { c.same::<Cl>(values) } else { build(c, values[0]) })
}

pub(super) fn abs(c: &mut Lowering<'_>, x: Value) -> Value {
    c.extended::<GlFAbsOp, ClFAbsOp>(&[x])
}

fn floor(c: &mut Lowering<'_>, x: Value) -> Value {
    c.extended::<GlFloorOp, ClFloorOp>(&[x])
}

fn negate_if(c: &mut Lowering<'_>, condition: Value, x: Value) -> Value {
    let negated = c.same::<FNegateOp>(&[x]);
    c.select(condition, negated, x)
}

/// `size`, which is not negative, with the sign of `other`.
pub(super) fn with_sign(c: &mut Lowering<'_>, size: Value, other: Value) -> Value {
    let has_sign = c.has_sign(other);
    negate_if(c, has_sign, size)
}

fn is_finite(c: &mut Lowering<'_>, x: Value) -> Value {
    if c.target.is_kernel() {
        return c.test::<IsFiniteOp>(&[x]);
    }
    let tests = [c.test::<IsNanOp>(&[x]), c.test::<IsInfOp>(&[x])];
    let either = c.same::<LogicalOrOp>(&tests);
    c.same::<LogicalNotOp>(&[either])
}

fn scaled_log(c: &mut Lowering<'_>, x: &[Value], factor: f64) -> Value {
    let natural = c.extended::<GlLogOp, ClLogOp>(x);
    c.with_float::<FMulOp>(natural, factor)
}

/// GLSL's `Round` may take a half either way.
fn round(c: &mut Lowering<'_>, x: &[Value]) -> Value {
    if c.target.is_kernel() {
        return c.same::<ClRoundOp>(x);
    }
    let size = abs(c, x[0]);
    let whole = floor(c, size);
    let rest = c.same::<FSubOp>(&[size, whole]);
    let goes_up = c.test_float::<FOrdGreaterThanEqualOp>(rest, 0.5);
    let next = c.with_float::<FAddOp>(whole, 1.0);
    let rounded = c.select(goes_up, next, whole);
    with_sign(c, rounded, x[0])
}

/// The power of a base that is not negative. GLSL's `Pow` may give a number for a NaN.
fn power_of_size(c: &mut Lowering<'_>, size: Value, exponent: Value) -> Value {
    let result = c.extended::<GlPowOp, ClPowOp>(&[size, exponent]);
    if c.target.is_kernel() {
        return result;
    }
    let tests = [size, exponent].map(|value| c.test::<IsNanOp>(&[value]));
    let has_nan = c.same::<LogicalOrOp>(&tests);
    let nan = c.float_like(size, f64::NAN);
    c.select(has_nan, nan, result)
}

/// GLSL's `Pow` is undefined for a negative base, and for a base of zero unless the exponent is positive.
fn power(c: &mut Lowering<'_>, base: Value, exponent: Value, is_odd: Option<Value>) -> Value {
    if c.target.is_kernel() && is_odd.is_none() {
        return c.same::<ClPowOp>(&[base, exponent]);
    }
    let size = abs(c, base);
    let mut result = power_of_size(c, size, exponent);
    let [one, infinity, nan] = [1.0, f64::INFINITY, f64::NAN].map(|value| c.float_like(base, value));
    let pole = [c.test_float::<FOrdEqualOp>(size, 0.0), c.test_float::<FOrdLessThanOp>(exponent, 0.0)];
    let is_pole = c.same::<LogicalAndOp>(&pole);
    result = c.select(is_pole, infinity, result);
    let unit = [c.test_float::<FOrdEqualOp>(exponent, 0.0), c.test::<FOrdEqualOp>(&[size, one])];
    let is_one = c.same::<LogicalOrOp>(&unit);
    result = c.select(is_one, one, result);
    let is_odd = is_odd.unwrap_or_else(|| {
        let whole = floor(c, exponent);
        let half = c.with_float::<FMulOp>(exponent, 0.5);
        let is_whole = c.test::<FOrdEqualOp>(&[whole, exponent]);
        let whole_half = floor(c, half);
        let negative = [c.test_float::<FOrdLessThanOp>(base, 0.0), c.test::<FOrdNotEqualOp>(&[size, infinity])];
        let complex = [c.same::<LogicalAndOp>(&negative), c.same::<LogicalNotOp>(&[is_whole])];
        let is_complex = c.same::<LogicalAndOp>(&complex);
        result = c.select(is_complex, nan, result);
        let has_rest = c.test::<FOrdNotEqualOp>(&[whole_half, half]);
        c.same::<LogicalAndOp>(&[is_whole, has_rest])
    });
    let has_sign = c.has_sign(base);
    let is_negative = c.same::<LogicalAndOp>(&[is_odd, has_sign]);
    negate_if(c, is_negative, result)
}

/// The polynomial in `x` with these coefficients, the highest first.
pub(super) fn polynomial(c: &mut Lowering<'_>, x: Value, coefficients: &[f64]) -> Value {
    let first = c.float_like(x, coefficients[0]);
    coefficients[1..].iter().fold(first, |sum, &coefficient| {
        let product = c.same::<FMulOp>(&[sum, x]);
        c.with_float::<FAddOp>(product, coefficient)
    })
}

/// Taylor's series below a half, and formula 7.1.26 of Abramowitz and Stegun above it.
fn erf(c: &mut Lowering<'_>, x: Value) -> Value {
    let size = abs(c, x);
    let square = c.same::<FMulOp>(&[x, x]);
    let terms = [-1320.0, 216.0, -42.0, 10.0, -3.0, 1.0].map(|divisor| consts::FRAC_2_SQRT_PI / divisor);
    let series = polynomial(c, square, &terms);
    let near = c.same::<FMulOp>(&[series, size]);
    let one = c.float_like(x, 1.0);
    let divisor = polynomial(c, size, &[0.327_591_1, 1.0]);
    let t = c.same::<FDivOp>(&[one, divisor]);
    let exponent = c.same::<FNegateOp>(&[square]);
    let factors = [
        polynomial(c, t, &[1.061_405_429, -1.453_152_027, 1.421_413_741, -0.284_496_736, 0.254_829_592, 0.0]),
        c.same::<GlExpOp>(&[exponent]),
    ];
    let tail = c.same::<FMulOp>(&factors);
    let far = c.same::<FSubOp>(&[one, tail]);
    let is_near = c.test_float::<FOrdLessThanOp>(size, 0.5);
    let result = c.select(is_near, near, far);
    with_sign(c, result, x)
}

/// Vulkan counts bits only in words of 32.
fn count_ones(c: &mut Lowering<'_>, x: Value) -> Value {
    let low = c.resize(x, Type::I32, Upper::Zero);
    let count = c.same::<BitCountOp>(&[low]);
    if c.bits(x.ty(c)) <= 32 {
        return count;
    }
    let high = c.with_int::<ShiftRightLogicalOp>(x, 32);
    let high = c.resize(high, Type::I32, Upper::Zero);
    let more = c.same::<BitCountOp>(&[high]);
    c.same::<IAddOp>(&[count, more])
}

fn leading_zeros(c: &mut Lowering<'_>, x: Value, width: u32) -> Value {
    let used = if width <= 32 && !c.target.is_kernel() {
        let word = c.resize(x, Type::I32, Upper::Zero);
        // The highest bit of zero is at -1.
        let highest = c.same::<GlFindUMsbOp>(&[word]);
        c.with_int::<IAddOp>(highest, 1)
    } else {
        let filled = (0..width.next_power_of_two().ilog2()).fold(x, |bits, step| {
            let moved = c.with_int::<ShiftRightLogicalOp>(bits, 1 << step);
            c.same::<BitwiseOrOp>(&[bits, moved])
        });
        count_ones(c, filled)
    };
    let width = c.int_like(used, width.into());
    c.same::<ISubOp>(&[width, used])
}
