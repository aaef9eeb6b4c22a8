//! Arithmetic on integers and floats, and operations on bits.

use tessir_engine::interfaces::Precondition;
use tessir_engine::text::ops::{OpParser, ParsedOp, Printer};
use tessir_engine::{Op, Result, Scope, ops};

use super::constraints::*;
use super::{Case, DIALECT, element_at, element_count, fold, spec};

/// A division by zero is undefined, and so is that of the least integer by -1.
const POSITIVE_DIVISOR: Precondition =
    Precondition(|ir, op, _| op.operand(ir, 1).constant_i64(ir).is_some_and(|divisor| divisor > 0));

ops! { DIALECT = "spirv";
    shape IntBinary<T: INT_MATH>(operand1: T, operand2: T) -> (result: T)
        "$operand1 `,` $operand2 attr-dict `:` type($result)"
        : Pure;
    shape FloatBinary<T: FLOAT_MATH>(operand1: T, operand2: T) -> (result: T)
        "$operand1 `,` $operand2 attr-dict `:` type($result)"
        : Pure;
    shape Bitwise<T: INTS>(operand1: T, operand2: T) -> (result: T)
        "$operand1 `,` $operand2 attr-dict `:` type($result)"
        : Pure + Commutative;
    shape BitUnary<T: INTS>(operand: T) -> (result: T) "$operand `:` type($operand) attr-dict" : Pure;
    shape Extended<T: INTS>(operand1: T, operand2: T) -> (result: STRUCT) : Pure,
        parse = parse_extended, print = print_with_result_type, verify = verify_extended;
    shape Shift<T: INTS>(operand1: T, operand2: INTS) -> (result: T)
        "$operand1 `,` $operand2 attr-dict `:` type($operand1) `,` type($operand2)" : Pure + SameShape;
    shape Extract<T: INTS>(base: T, offset: INT, count: INT) -> (result: T)
        "$base `,` $offset `,` $count attr-dict `:` type($base) `,` type($offset) `,` type($count)" : Pure;
    shape IntDot<T: INTS>(vector1: T, vector2: T) {format?: Case<spec::PackedVectorFormat>} -> (result: INT)
        "$vector1 `,` $vector2 (`,` $format^)? attr-dict `:` type($vector1) `->` type($result)"
        : Pure, verify = verify_dot;
    shape IntDotSum<T: INTS, R: INT>(vector1: T, vector2: T, accumulator: R) {format?: Case<spec::PackedVectorFormat>}
        -> (result: R)
        "$vector1 `,` $vector2 `,` $accumulator (`,` $format^)? attr-dict `:` type($vector1) `->` type($result)"
        : Pure, verify = verify_dot;

    /// The sum of integers, which wraps around.
    "IAdd" IAddOp: IntBinary + Commutative, fold = fold::add;
    /// The difference of integers, which wraps around.
    "ISub" ISubOp: IntBinary, fold = fold::sub;
    /// The product of integers, which wraps around.
    "IMul" IMulOp: IntBinary + Commutative, fold = fold::mul;
    /// The signed quotient, rounded toward zero.
    "SDiv" SDivOp: IntBinary, fold = fold::div_signed, implements = [POSITIVE_DIVISOR];
    /// The unsigned quotient.
    "UDiv" UDivOp: IntBinary, fold = fold::div_unsigned, implements = [POSITIVE_DIVISOR];
    /// The remainder with the sign of the divisor.
    "SMod" SModOp: IntBinary, fold = fold::mod_signed, implements = [POSITIVE_DIVISOR];
    /// The remainder with the sign of the dividend.
    "SRem" SRemOp: IntBinary, fold = fold::rem_signed, implements = [POSITIVE_DIVISOR];
    /// The unsigned remainder.
    "UMod" UModOp: IntBinary, fold = fold::mod_unsigned, implements = [POSITIVE_DIVISOR];
    /// Zero minus an integer.
    "SNegate" SNegateOp<T: INT_MATH>(operand: T) -> (result: T)
        "$operand attr-dict `:` type($result)"
        : Pure + Involution, fold = fold::negate;
    /// A sum and its carry.
    "IAddCarry" IAddCarryOp: Extended + Commutative;
    /// A difference and its borrow.
    "ISubBorrow" ISubBorrowOp: Extended;
    /// The low and high halves of a signed product.
    "SMulExtended" SMulExtendedOp: Extended + Commutative;
    /// The low and high halves of an unsigned product.
    "UMulExtended" UMulExtendedOp: Extended + Commutative;

    /// The sum of floats.
    "FAdd" FAddOp: FloatBinary + Commutative;
    /// The difference of floats.
    "FSub" FSubOp: FloatBinary;
    /// The product of floats.
    "FMul" FMulOp: FloatBinary + Commutative;
    /// The quotient of floats.
    "FDiv" FDivOp: FloatBinary;
    /// The remainder of floats, with the sign of the divisor.
    "FMod" FModOp: FloatBinary;
    /// The remainder of floats, with the sign of the dividend.
    "FRem" FRemOp: FloatBinary;
    /// A float with its sign flipped.
    "FNegate" FNegateOp<T: FLOAT_MATH>(operand: T) -> (result: T) "$operand attr-dict `:` type($result)" : Pure;
    /// A vector with each component multiplied by a float.
    "VectorTimesScalar" VectorTimesScalarOp<T: FLOAT_VECTOR>(vector: T, scalar: component_of(T)) -> (result: T)
        "$vector `,` $scalar attr-dict `:` `(` type($vector) `,` type($scalar) `)` `->` type($result)" : Pure;
    /// The dot product of vectors of floats.
    "Dot" DotOp<T: FLOAT_VECTOR>(vector1: T, vector2: T) -> (result: component_of(T))
        "$vector1 `,` $vector2 attr-dict `:` type($vector1) `->` type($result)" : Pure;

    /// The dot product of signed vectors.
    "SDot" SDotOp: IntDot + Commutative;
    /// The dot product of unsigned vectors.
    "UDot" UDotOp: IntDot + Commutative;
    /// The dot product of a signed and an unsigned vector.
    "SUDot" SUDotOp: IntDot;
    /// `SDot` plus a number, saturating.
    "SDotAccSat" SDotAccSatOp: IntDotSum;
    /// `UDot` plus a number, saturating.
    "UDotAccSat" UDotAccSatOp: IntDotSum;
    /// `SUDot` plus a number, saturating.
    "SUDotAccSat" SUDotAccSatOp: IntDotSum;

    /// The bits that both have.
    "BitwiseAnd" BitwiseAndOp: Bitwise, fold = fold::and;
    /// The bits that either has.
    "BitwiseOr" BitwiseOrOp: Bitwise, fold = fold::or;
    /// The bits that only one has.
    "BitwiseXor" BitwiseXorOp: Bitwise, fold = fold::xor;
    /// All bits flipped.
    "Not" NotOp: BitUnary + Involution, fold = fold::not;
    /// The number of bits that are set.
    "BitCount" BitCountOp: BitUnary;
    /// The bits in the opposite order.
    "BitReverse" BitReverseOp: BitUnary;
    /// A shift to the left.
    "ShiftLeftLogical" ShiftLeftLogicalOp: Shift, fold = fold::shift_left;
    /// A shift to the right that brings in zeros.
    "ShiftRightLogical" ShiftRightLogicalOp: Shift, fold = fold::shift_right_unsigned;
    /// A shift to the right that repeats the sign.
    "ShiftRightArithmetic" ShiftRightArithmeticOp: Shift, fold = fold::shift_right_signed;
    /// A run of bits, extended with its sign.
    "BitFieldSExtract" BitFieldSExtractOp: Extract;
    /// A run of bits, extended with zeros.
    "BitFieldUExtract" BitFieldUExtractOp: Extract;
    /// An integer with a run of its bits replaced.
    "BitFieldInsert" BitFieldInsertOp<T: INTS>(base: T, insert: T, offset: INT, count: INT) -> (result: T)
        "$base `,` $insert `,` $offset `,` $count attr-dict `:` type($base) `,` type($offset) `,` type($count)" : Pure;
}

fn parse_extended(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    p.op_attrs(op)?;
    let operands = p.operand_list()?;
    p.op_attrs(op)?;
    let offset = p.offset();
    let ty = p.colon_type()?;
    let member = element_at(p, ty, 0).filter(|_| STRUCT.accepts(p, ty));
    let member = member.ok_or_else(|| p.error_at(offset, "expected the result's type, a struct of two members"))?;
    op.results.push(ty);
    p.add_operands(op, &operands, member)
}

fn print_with_result_type(op: Op, p: &mut Printer<'_>) {
    p.char(b' ');
    p.op_attrs(op, &[]);
    p.values(op.operands(p.ir()));
    p.str(" : ");
    let ir = p.ir();
    p.types(op.results(ir).types());
}

fn verify_extended(op: Op, ir: &Scope<'_>) -> Result {
    let operand = op.operand(ir, 0).ty(ir);
    let result = op.result_at(ir, 0).ty(ir);
    let is_pair =
        element_count(ir, result) == Some(2) && (0..2).all(|index| element_at(ir, result, index) == Some(operand));
    ensure!(op, ir, is_pair, "must give a struct of two '{}', but gives '{}'", operand.display(ir), result.display(ir));
    Ok(())
}

fn verify_dot(op: Op, ir: &Scope<'_>) -> Result {
    let factor = op.operand(ir, 0).ty(ir);
    let result = op.result_at(ir, 0).ty(ir);
    let has_format = op.prop(ir, 0).is_some();
    if factor.is_integer() {
        ensure!(
            op,
            ir,
            has_format && factor.width() == Some(32),
            "takes a scalar only if it has 32 bits, with <PackedVectorFormat4x8Bit>"
        );
    } else {
        ensure!(op, ir, !has_format, "takes a packed format only for scalar operands");
    }
    let width = component(ir, factor).width().unwrap_or(0) * length(ir, factor) as u32;
    ensure!(
        op,
        ir,
        result.width() >= Some(width),
        "needs a result of at least {width} bits, as wide as a whole operand"
    );
    Ok(())
}
