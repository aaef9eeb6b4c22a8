//! LLVM's intrinsic functions.

use tessir_engine::constraint::SIGNLESS_INT;
use tessir_engine::prop::{Array, DictArray, I32Array};
use tessir_engine::*;

use super::types::{AGGREGATE, BOOL, FLOAT, INT, POINTER, VALUE};
use super::{DIALECT, FastMath};

ops! { DIALECT = "llvm";
    shape Float1<T: FLOAT>(a: T) {fastmathFlags: FastMath = FastMath::NONE} -> (res: T)
        "`(` operands `)` attr-dict `:` functional-type(operands, results)" : Pure;
    shape Float2<T: FLOAT>(a: T, b: T) {fastmathFlags: FastMath = FastMath::NONE} -> (res: T)
        "`(` operands `)` attr-dict `:` functional-type(operands, results)" : Pure;
    shape Float3<T: FLOAT>(a: T, b: T, c: T) {fastmathFlags: FastMath = FastMath::NONE} -> (res: T)
        "`(` operands `)` attr-dict `:` functional-type(operands, results)" : Pure;
    shape Int1<T: INT>(a: T) -> (res: T) "`(` operands `)` attr-dict `:` functional-type(operands, results)" : Pure;
    shape Int2<T: INT>(a: T, b: T) -> (res: T) "`(` operands `)` attr-dict `:` functional-type(operands, results)" : Pure;
    shape Count<T: INT>(a: T) {is_zero_poison: bool} -> (res: T) : Pure;
    shape Checked<T: INT>(a: T, b: T) -> (res: AGGREGATE) : Pure;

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
    /// Square root.
    "intr.sqrt" SqrtOp: Float1;
    /// `e` to a power.
    "intr.exp" ExpOp: Float1;
    /// 2 to a power.
    "intr.exp2" Exp2Op: Float1;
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
    /// Sine and cosine, in a struct.
    "intr.sincos" SincosOp(val: FLOAT) {fastmathFlags: FastMath = FastMath::NONE} -> (res: AGGREGATE)
        "`(` operands `)` attr-dict `:` functional-type(operands, results)" : Pure;
    /// Whether a float is in one of the classes that `bit` has.
    "intr.is.fpclass" IsFpClassOp(val: FLOAT) {bit: i32} -> (res: BOOL) : Pure;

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

    /// Copies bytes between ranges that do not overlap.
    "intr.memcpy" MemcpyOp(dst: POINTER, src: POINTER, len: SIGNLESS_INT) {
        isVolatile: bool, access_groups?: Array, alias_scopes?: Array, noalias_scopes?: Array, tbaa?: Array,
        arg_attrs?: DictArray, res_attrs?: DictArray,
    }, effects = [Write(dst), Read(src)];
    /// Asks for memory to be brought into a cache.
    "intr.prefetch" PrefetchOp(addr: POINTER) {rw: i32, hint: i32, cache: i32};
    /// The state of the stack.
    "intr.stacksave" StackSaveOp -> (res: VALUE) "attr-dict `:` type($res)";
    /// Frees what has been allocated on the stack since a state was saved.
    "intr.stackrestore" StackRestoreOp(ptr: POINTER) "$ptr attr-dict `:` type($ptr)";
    /// Tells the optimiser that a condition, and what its operand bundles say, is true.
    "intr.assume" AssumeOp(cond: Type::I1, op_bundle_operands: [VALUE]) {op_bundle_sizes: I32Array, op_bundle_tags?: Array},
        parse = super::control::parse_assume, print = super::control::print_assume, verify = super::control::verify_assume;
}
