//! LLVM's intrinsics for arithmetic.

use tessir_engine::constraint::SIGNLESS_INT;
use tessir_engine::interfaces::{EffectKind, MemoryEffects, Speculation};
use tessir_engine::*;

use super::types::{AGGREGATE, FLOAT, INT, VALUE};
use super::{DIALECT, ExceptionBehavior, FastMath, RoundingMode};

ops! { DIALECT = "llvm";
    shape Float1<T: FLOAT>(a: T) {fastmathFlags: FastMath = FastMath::NONE} -> (res: T)
        "`(` operands `)` attr-dict `:` functional-type(operands, results)" : Pure;
    shape Float2<T: FLOAT>(a: T, b: T) {fastmathFlags: FastMath = FastMath::NONE} -> (res: T)
        "`(` operands `)` attr-dict `:` functional-type(operands, results)" : Pure;
    shape Float3<T: FLOAT>(a: T, b: T, c: T) {fastmathFlags: FastMath = FastMath::NONE} -> (res: T)
        "`(` operands `)` attr-dict `:` functional-type(operands, results)" : Pure;
    shape Int1<T: INT>(a: T) -> (res: T) "`(` operands `)` attr-dict `:` functional-type(operands, results)" : Pure;
    shape Int2<T: INT>(a: T, b: T) -> (res: T)
        "`(` operands `)` attr-dict `:` functional-type(operands, results)"
        : Pure;
    shape Int3<T: INT>(a: T, b: T, c: T) -> (res: T)
        "`(` operands `)` attr-dict `:` functional-type(operands, results)"
        : Pure;
    shape Compare<T: INT>(a: T, b: T) -> (res: INT)
        "`(` operands `)` attr-dict `:` functional-type(operands, results)"
        : Pure;
    shape ToInt(val: FLOAT) -> (res: VALUE) "`(` operands `)` attr-dict `:` functional-type(operands, results)" : Pure;
    shape Rounded(arg: VALUE) {roundingmode: RoundingMode, fpExceptionBehavior: ExceptionBehavior} -> (res: VALUE)
        "$arg $roundingmode $fpExceptionBehavior attr-dict `:` type($arg) `to` type($res)",
        implements = [ROUNDS, IGNORES_EXCEPTIONS];
    shape Count<T: INT>(a: T) {is_zero_poison: bool} -> (res: T) : Pure;
    shape Checked<T: INT>(a: T, b: T) -> (res: VALUE) : Pure;

    /// Absolute value of a float.
    "intr.fabs" FAbsOp: Float1;
    /// Rounds up.
    "intr.ceil" CeilOp: Float1;
    /// Rounds down.
    "intr.floor" FloorOp: Float1;
    /// Rounds toward zero.
    "intr.trunc" FTruncOp: Float1;
    /// Rounds to the nearest, and halves away from zero.
    "intr.round" RoundOp: Float1;
    /// Rounds to the nearest, and halves to even.
    "intr.roundeven" RoundEvenOp: Float1;
    /// Rounds as the current mode says.
    "intr.rint" RintOp: Float1;
    /// Rounds as the current mode says, and raises no exception.
    "intr.nearbyint" NearbyIntOp: Float1;
    /// Rounds to a `long`, and halves away from zero.
    "intr.lround" LRoundOp: ToInt;
    /// Rounds to a `long long`, and halves away from zero.
    "intr.llround" LlRoundOp: ToInt;
    /// Rounds to a `long` as the current mode says.
    "intr.lrint" LRintOp: ToInt;
    /// Rounds to a `long long` as the current mode says.
    "intr.llrint" LlRintOp: ToInt;
    /// Square root.
    "intr.sqrt" SqrtOp: Float1;
    /// `e` to a power.
    "intr.exp" ExpOp: Float1;
    /// 2 to a power.
    "intr.exp2" Exp2Op: Float1;
    /// 10 to a power.
    "intr.exp10" Exp10Op: Float1;
    /// Natural logarithm.
    "intr.log" LogOp: Float1;
    /// Logarithm to the base 2.
    "intr.log2" Log2Op: Float1;
    /// Logarithm to the base 10.
    "intr.log10" Log10Op: Float1;
    /// Sine.
    "intr.sin" SinOp: Float1;
    /// Cosine.
    "intr.cos" CosOp: Float1;
    /// Tangent.
    "intr.tan" TanOp: Float1;
    /// Inverse sine.
    "intr.asin" ASinOp: Float1;
    /// Inverse cosine.
    "intr.acos" ACosOp: Float1;
    /// Inverse tangent.
    "intr.atan" ATanOp: Float1;
    /// Hyperbolic sine.
    "intr.sinh" SinhOp: Float1;
    /// Hyperbolic cosine.
    "intr.cosh" CoshOp: Float1;
    /// Hyperbolic tangent.
    "intr.tanh" TanhOp: Float1;
    /// The angle of the point (`b`, `a`).
    "intr.atan2" ATan2Op: Float2;
    /// `a` with the sign of `b`.
    "intr.copysign" CopySignOp: Float2;
    /// `a` to the power `b`.
    "intr.pow" PowOp: Float2;
    /// The larger float; the other one if one is NaN.
    "intr.maxnum" MaxNumOp: Float2;
    /// The smaller float; the other one if one is NaN.
    "intr.minnum" MinNumOp: Float2;
    /// The larger float; NaN if one is.
    "intr.maximum" MaximumOp: Float2;
    /// The smaller float; NaN if one is.
    "intr.minimum" MinimumOp: Float2;
    /// `a * b + c`, rounded once.
    "intr.fma" FmaOp: Float3;
    /// `a * b + c`, rounded once or twice.
    "intr.fmuladd" FMulAddOp: Float3;
    /// A float to an integer power.
    "intr.powi" PowIOp<T: FLOAT>(val: T, power: SIGNLESS_INT) {fastmathFlags: FastMath = FastMath::NONE} -> (res: T)
        "`(` operands `)` attr-dict `:` functional-type(operands, results)" : Pure;
    /// A float times a power of 2.
    "intr.ldexp" LdExpOp(val: FLOAT, power: SIGNLESS_INT) {fastmathFlags: FastMath = FastMath::NONE} -> (res: VALUE)
        "`(` operands `)` attr-dict `:` functional-type(operands, results)" : Pure;
    /// The fraction and the exponent of a float, in a struct.
    "intr.frexp" FrExpOp(val: FLOAT) {fastmathFlags: FastMath = FastMath::NONE} -> (res: VALUE)
        "`(` operands `)` attr-dict `:` functional-type(operands, results)" : Pure;
    /// Narrows a float under the given rules.
    "intr.experimental.constrained.fptrunc" ConstrainedFPTruncOp: Rounded;
    /// Converts a signed integer to a float under the given rules.
    "intr.experimental.constrained.sitofp" ConstrainedSIToFPOp: Rounded;
    /// Converts an unsigned integer to a float under the given rules.
    "intr.experimental.constrained.uitofp" ConstrainedUIToFPOp: Rounded;
    /// Widens a float under the given rule.
    "intr.experimental.constrained.fpext" ConstrainedFPExtOp(arg: VALUE) {fpExceptionBehavior: ExceptionBehavior}
        -> (res: VALUE)
        "$arg $fpExceptionBehavior attr-dict `:` type($arg) `to` type($res)",
        implements = [RAISES, IGNORES_EXCEPTIONS];
    /// Sine and cosine, in a struct.
    "intr.sincos" SincosOp(val: FLOAT) {fastmathFlags: FastMath = FastMath::NONE} -> (res: AGGREGATE)
        "`(` operands `)` attr-dict `:` functional-type(operands, results)" : Pure, verify = verify_sincos;
    /// Whether a float is in one of the classes that `bit` has.
    "intr.is.fpclass" IsFpClassOp(val: FLOAT) {bit: i32} -> (res: VALUE) : Pure;

    /// The number of bits that are set.
    "intr.ctpop" CtPopOp: Int1;
    /// The larger signed integer.
    "intr.smax" SMaxOp: Int2;
    /// The smaller signed integer.
    "intr.smin" SMinOp: Int2;
    /// The larger unsigned integer.
    "intr.umax" UMaxOp: Int2;
    /// The smaller unsigned integer.
    "intr.umin" UMinOp: Int2;
    /// The number of leading zeros.
    "intr.ctlz" CountLeadingZerosOp: Count;
    /// The number of trailing zeros.
    "intr.cttz" CountTrailingZerosOp: Count;
    /// Absolute value of an integer.
    "intr.abs" AbsOp<T: INT>(a: T) {is_int_min_poison: bool} -> (res: T) : Pure;
    /// The unsigned sum and its carry, in a struct.
    "intr.uadd.with.overflow" UAddWithOverflowOp: Checked;
    /// The signed sum and whether it overflowed, in a struct.
    "intr.sadd.with.overflow" SAddWithOverflowOp: Checked;
    /// The unsigned difference and whether it overflowed, in a struct.
    "intr.usub.with.overflow" USubWithOverflowOp: Checked;
    /// The signed difference and whether it overflowed, in a struct.
    "intr.ssub.with.overflow" SSubWithOverflowOp: Checked;
    /// The unsigned product and whether it overflowed, in a struct.
    "intr.umul.with.overflow" UMulWithOverflowOp: Checked;
    /// The signed product and whether it overflowed, in a struct.
    "intr.smul.with.overflow" SMulWithOverflowOp: Checked;
    /// The unsigned sum, clamped to the type's range.
    "intr.uadd.sat" UAddSatOp: Int2;
    /// The signed sum, clamped to the type's range.
    "intr.sadd.sat" SAddSatOp: Int2;
    /// The unsigned difference, clamped to the type's range.
    "intr.usub.sat" USubSatOp: Int2;
    /// The signed difference, clamped to the type's range.
    "intr.ssub.sat" SSubSatOp: Int2;
    /// The unsigned shift to the left, clamped to the type's range.
    "intr.ushl.sat" UShlSatOp: Int2;
    /// The signed shift to the left, clamped to the type's range.
    "intr.sshl.sat" SShlSatOp: Int2;
    /// The bits in reverse order.
    "intr.bitreverse" BitReverseOp: Int1;
    /// The bytes in reverse order.
    "intr.bswap" ByteSwapOp: Int1;
    /// The upper half of `a` and `b` joined and shifted left by `c`.
    "intr.fshl" FshlOp: Int3;
    /// The lower half of `a` and `b` joined and shifted right by `c`.
    "intr.fshr" FshrOp: Int3;
    /// -1, 0 or 1 as signed integers compare.
    "intr.scmp" SCmpOp: Compare;
    /// -1, 0 or 1 as unsigned integers compare.
    "intr.ucmp" UCmpOp: Compare;
}

fn exception_behavior(ir: &Body, op: Op) -> ExceptionBehavior {
    match op.cast::<ConstrainedFPExtOp>(ir) {
        Some(op) => op.fp_exception_behavior(ir),
        None => ConstrainedFPTruncOp::wrap(op).fp_exception_behavior(ir),
    }
}

const IGNORES_EXCEPTIONS: Speculation = Speculation(|ir, op| exception_behavior(ir, op) == ExceptionBehavior::Ignore);

/// The program may look at the exceptions that a strict op raises.
const RAISES: MemoryEffects = MemoryEffects(|ir, op, report| {
    if exception_behavior(ir, op) == ExceptionBehavior::Strict {
        report(Effect { kind: EffectKind::Write, value: None });
    }
});

/// A dynamic rounding mode is what the last call has left.
const ROUNDS: MemoryEffects = MemoryEffects(|ir, op, report| {
    RAISES.0(ir, op, report);
    if ConstrainedFPTruncOp::wrap(op).roundingmode(ir) == RoundingMode::Dynamic {
        report(Effect { kind: EffectKind::Read, value: None });
    }
});

fn verify_sincos(op: SincosOp, ir: &Scope<'_>) -> Result {
    let ty = op.val(ir).ty(ir);
    let result = op.res(ir).ty(ir);
    let is_struct = matches!(super::LlvmType::of(ir, result), Some(super::LlvmType::Struct(_)));
    if is_struct && [0, 1, 2].map(|field| super::element_at(ir, result, &[field])) == [Some(ty), Some(ty), None] {
        return Ok(());
    }
    Err(op.error(ir, format_args!("needs a result that is a struct of two '{}'", ty.display(ir))))
}
