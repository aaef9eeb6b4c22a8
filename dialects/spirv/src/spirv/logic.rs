//! Comparisons, and operations on truth values.

use tessir_engine::constraint::bool_like;
use tessir_engine::{Result, Scope, ops};

use super::constraints::*;
use super::{DIALECT, fold};

ops! { DIALECT = "spirv";
    shape IntCompare<T: INTS>(operand1: T, operand2: T) -> (result: bool_like(T))
        "$operand1 `,` $operand2 `:` type($operand1) attr-dict"
        : Pure;
    shape FloatCompare<T: FLOATS>(operand1: T, operand2: T) -> (result: bool_like(T))
        "$operand1 `,` $operand2 `:` type($operand1) attr-dict"
        : Pure;
    shape Logical<T: BOOLS>(operand1: T, operand2: T) -> (result: T)
        "$operand1 `,` $operand2 `:` type($operand1) attr-dict"
        : Pure + Commutative;
    shape Classify<T: FLOATS>(operand: T) -> (result: bool_like(T)) "$operand `:` type($operand) attr-dict" : Pure;
    shape Reduce(vector: BOOL_VECTOR) -> (result: Type::I1) "$vector attr-dict `:` type($vector)" : Pure;

    /// `==` of integers.
    "IEqual" IEqualOp: IntCompare + Commutative, fold = fold::equal;
    /// `!=` of integers.
    "INotEqual" INotEqualOp: IntCompare + Commutative, fold = fold::not_equal;
    /// Signed `<`.
    "SLessThan" SLessThanOp: IntCompare, fold = fold::less::<true, false>;
    /// Signed `<=`.
    "SLessThanEqual" SLessThanEqualOp: IntCompare, fold = fold::less::<true, true>;
    /// Signed `>`.
    "SGreaterThan" SGreaterThanOp: IntCompare, fold = fold::greater::<true, false>;
    /// Signed `>=`.
    "SGreaterThanEqual" SGreaterThanEqualOp: IntCompare, fold = fold::greater::<true, true>;
    /// Unsigned `<`.
    "ULessThan" ULessThanOp: IntCompare, fold = fold::less::<false, false>;
    /// Unsigned `<=`.
    "ULessThanEqual" ULessThanEqualOp: IntCompare, fold = fold::less::<false, true>;
    /// Unsigned `>`.
    "UGreaterThan" UGreaterThanOp: IntCompare, fold = fold::greater::<false, false>;
    /// Unsigned `>=`.
    "UGreaterThanEqual" UGreaterThanEqualOp: IntCompare, fold = fold::greater::<false, true>;

    /// `==`, false for a NaN.
    "FOrdEqual" FOrdEqualOp: FloatCompare + Commutative;
    /// `!=`, false for a NaN.
    "FOrdNotEqual" FOrdNotEqualOp: FloatCompare + Commutative;
    /// `<`, false for a NaN.
    "FOrdLessThan" FOrdLessThanOp: FloatCompare;
    /// `<=`, false for a NaN.
    "FOrdLessThanEqual" FOrdLessThanEqualOp: FloatCompare;
    /// `>`, false for a NaN.
    "FOrdGreaterThan" FOrdGreaterThanOp: FloatCompare;
    /// `>=`, false for a NaN.
    "FOrdGreaterThanEqual" FOrdGreaterThanEqualOp: FloatCompare;
    /// `==`, true for a NaN.
    "FUnordEqual" FUnordEqualOp: FloatCompare + Commutative;
    /// `!=`, true for a NaN.
    "FUnordNotEqual" FUnordNotEqualOp: FloatCompare + Commutative;
    /// `<`, true for a NaN.
    "FUnordLessThan" FUnordLessThanOp: FloatCompare;
    /// `<=`, true for a NaN.
    "FUnordLessThanEqual" FUnordLessThanEqualOp: FloatCompare;
    /// `>`, true for a NaN.
    "FUnordGreaterThan" FUnordGreaterThanOp: FloatCompare;
    /// `>=`, true for a NaN.
    "FUnordGreaterThanEqual" FUnordGreaterThanEqualOp: FloatCompare;
    /// Whether neither is a NaN.
    "Ordered" OrderedOp: FloatCompare + Commutative;
    /// Whether either is a NaN.
    "Unordered" UnorderedOp: FloatCompare + Commutative;
    /// Whether a float is neither infinite nor a NaN.
    "IsFinite" IsFiniteOp: Classify;
    /// Whether a float is infinite.
    "IsInf" IsInfOp: Classify;
    /// Whether a float is a NaN.
    "IsNan" IsNanOp: Classify;

    /// Whether both are true.
    "LogicalAnd" LogicalAndOp: Logical, fold = fold::and;
    /// Whether either is true.
    "LogicalOr" LogicalOrOp: Logical, fold = fold::or;
    /// Whether two truth values agree.
    "LogicalEqual" LogicalEqualOp: Logical, fold = fold::equal;
    /// Whether two truth values differ.
    "LogicalNotEqual" LogicalNotEqualOp: Logical, fold = fold::xor;
    /// The opposite truth value.
    "LogicalNot" LogicalNotOp<T: BOOLS>(operand: T) -> (result: T)
        "$operand `:` type($operand) attr-dict"
        : Pure + Involution, fold = fold::not, canonicalize = [fold::invert_comparison];
    /// Whether some component is true. MLIR has no such op.
    "Any" AnyOp: Reduce;
    /// Whether every component is true. MLIR has no such op.
    "All" AllOp: Reduce;
    /// One of two values; with a vector for a condition, component by component.
    "Select" SelectOp<T: SELECTABLE>(condition: BOOLS, true_value: T, false_value: T) -> (result: T)
        "$condition `,` $true_value `,` $false_value attr-dict `:` type($condition) `,` type($result)" : Pure,
        verify = verify_select, fold = fold::select;
    /// Promises that its operand is true.
    "KHR.AssumeTrue" KhrAssumeTrueOp(condition: Type::I1) "$condition attr-dict";
}

fn verify_select(op: SelectOp, ir: &Scope<'_>) -> Result {
    let count = length(ir, op.condition(ir).ty(ir));
    ensure!(
        op,
        ir,
        count == 1 || count == length(ir, op.result(ir).ty(ir)),
        "has {count} conditions, so it must choose between vectors of {count}"
    );
    Ok(())
}
