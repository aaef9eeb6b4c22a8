//! The ops of `math`.

use tessir_engine::constraint::{FLOAT_LIKE, SIGNLESS_INT_OR_INDEX_LIKE, bool_like};
use tessir_engine::ops;
use tessir_engine::text::ops::ValueNames;

use super::{DIALECT, fold};
use crate::arith::FastMathFlags;

ops! { DIALECT = "math";
    shape Unary<T: FLOAT_LIKE>(operand: T) {fastmath: FastMathFlags = FastMathFlags::NONE} -> (result: T)
        "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)" : Pure + Elementwise;
    shape Binary<T: FLOAT_LIKE>(lhs: T, rhs: T) {fastmath: FastMathFlags = FastMathFlags::NONE} -> (result: T)
        "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)" : Pure + Elementwise;
    shape Class<T: FLOAT_LIKE>(operand: T) {fastmath: FastMathFlags = FastMathFlags::NONE} -> (result: bool_like(T))
        "$operand attr-dict `:` type($operand)" : Pure + Elementwise;
    shape IntUnary<T: SIGNLESS_INT_OR_INDEX_LIKE>(operand: T) -> (result: T)
        "$operand attr-dict `:` type($result)" : Pure + Elementwise;

    /// The absolute value of a float.
    "absf" AbsFOp: Unary, fold = fold::absf;
    /// The inverse cosine.
    "acos" AcosOp: Unary, fold = fold::acos;
    /// The inverse hyperbolic cosine.
    "acosh" AcoshOp: Unary, fold = fold::acosh;
    /// The inverse sine.
    "asin" AsinOp: Unary, fold = fold::asin;
    /// The inverse hyperbolic sine.
    "asinh" AsinhOp: Unary, fold = fold::asinh;
    /// The inverse tangent.
    "atan" AtanOp: Unary, fold = fold::atan;
    /// The inverse hyperbolic tangent.
    "atanh" AtanhOp: Unary, fold = fold::atanh;
    /// The cube root.
    "cbrt" CbrtOp: Unary;
    /// Rounds up to a whole number.
    "ceil" CeilOp: Unary, fold = fold::ceil;
    /// The cosine.
    "cos" CosOp: Unary, fold = fold::cos;
    /// The hyperbolic cosine.
    "cosh" CoshOp: Unary, fold = fold::cosh;
    /// The error function.
    "erf" ErfOp: Unary, fold = fold::erf;
    /// One minus the error function.
    "erfc" ErfcOp: Unary, fold = fold::erfc;
    /// A power of e.
    "exp" ExpOp: Unary, fold = fold::exp;
    /// A power of two.
    "exp2" Exp2Op: Unary, fold = fold::exp2;
    /// A power of e, minus one.
    "expm1" ExpM1Op: Unary, fold = fold::expm1;
    /// Rounds down to a whole number.
    "floor" FloorOp: Unary, fold = fold::floor;
    /// The natural logarithm.
    "log" LogOp: Unary, fold = fold::log;
    /// The logarithm to base ten.
    "log10" Log10Op: Unary, fold = fold::log10;
    /// The natural logarithm of one more than the operand.
    "log1p" Log1pOp: Unary, fold = fold::log1p;
    /// The logarithm to base two.
    "log2" Log2Op: Unary, fold = fold::log2;
    /// The nearest whole number, and the one further from zero on a tie.
    "round" RoundOp: Unary, fold = fold::round;
    /// The nearest whole number, and the even one on a tie.
    "roundeven" RoundEvenOp: Unary, fold = fold::roundeven;
    /// The reciprocal of the square root.
    "rsqrt" RsqrtOp: Unary;
    /// The sine.
    "sin" SinOp: Unary, fold = fold::sin;
    /// The hyperbolic sine.
    "sinh" SinhOp: Unary, fold = fold::sinh;
    /// The square root.
    "sqrt" SqrtOp: Unary, fold = fold::sqrt;
    /// The tangent.
    "tan" TanOp: Unary, fold = fold::tan;
    /// The hyperbolic tangent.
    "tanh" TanhOp: Unary, fold = fold::tanh;
    /// Rounds towards zero to a whole number.
    "trunc" TruncOp: Unary, fold = fold::trunc;

    /// The angle of the point whose y is `lhs` and whose x is `rhs`.
    "atan2" Atan2Op: Binary, fold = fold::atan2;
    /// The magnitude of `lhs` with the sign of `rhs`.
    "copysign" CopySignOp: Binary, fold = fold::copysign;
    /// A float to the power of a float.
    "powf" PowFOp: Binary, fold = fold::powf;
    /// A float to the power of a signed integer.
    "fpowi" FPowIOp<T: FLOAT_LIKE>(lhs: T, rhs: SIGNLESS_INT_OR_INDEX_LIKE)
        {fastmath: FastMathFlags = FastMathFlags::NONE} -> (result: T)
        "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs)"
        : Pure + Elementwise + SameShape;
    /// `a * b + c`, rounded once.
    "fma" FmaOp<T: FLOAT_LIKE>(a: T, b: T, c: T) {fastmath: FastMathFlags = FastMathFlags::NONE} -> (result: T)
        "$a `,` $b `,` $c (`fastmath` `` $fastmath^)? attr-dict `:` type($result)" : Pure + Elementwise;
    /// The value between `min` and `max` that is nearest to `value`.
    "clampf" ClampFOp<T: FLOAT_LIKE>(value: T, min: T, max: T) {fastmath: FastMathFlags = FastMathFlags::NONE}
        -> (result: T)
        "$value `to` ` ` `[` $min `,` $max `]` (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
        : Pure + Elementwise;
    /// The sine and the cosine.
    "sincos" SincosOp<T: FLOAT_LIKE>(operand: T) {fastmath: FastMathFlags = FastMathFlags::NONE} -> (sin: T, cos: T)
        "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($operand)" : Pure + Elementwise,
        names = name_sincos;

    /// Whether a float is neither infinite nor a NaN.
    "isfinite" IsFiniteOp: Class, fold = fold::isfinite;
    /// Whether a float is infinite.
    "isinf" IsInfOp: Class, fold = fold::isinf;
    /// Whether a float is a NaN.
    "isnan" IsNaNOp: Class, fold = fold::isnan;
    /// Whether a float is finite, and neither zero nor subnormal.
    "isnormal" IsNormalOp: Class, fold = fold::isnormal;

    /// The absolute value of an integer. The most negative one stays as it is.
    "absi" AbsIOp: IntUnary, fold = fold::absi;
    /// The number of zeros above the highest set bit.
    "ctlz" CountLeadingZerosOp: IntUnary, fold = fold::ctlz;
    /// The number of zeros below the lowest set bit.
    "cttz" CountTrailingZerosOp: IntUnary, fold = fold::cttz;
    /// The number of set bits.
    "ctpop" CtPopOp: IntUnary, fold = fold::ctpop;
    /// An integer to the power of a signed integer.
    "ipowi" IPowIOp<T: SIGNLESS_INT_OR_INDEX_LIKE>(lhs: T, rhs: T) -> (result: T)
        "$lhs `,` $rhs attr-dict `:` type($result)" : Pure + Elementwise, fold = fold::ipowi,
        implements = [NATURAL_POWER];
}

/// Zero to a negative power divides by zero.
const NATURAL_POWER: tessir_engine::interfaces::Precondition = tessir_engine::interfaces::Precondition(|ir, op, _| {
    op.operand(ir, 1).constant_i64(ir).is_some_and(|power| power >= 0)
});

fn name_sincos(op: SincosOp, names: &mut ValueNames<'_>) {
    names.name(op.sin(names.ir()), "sin");
    names.name(op.cos(names.ir()), "cos");
}
