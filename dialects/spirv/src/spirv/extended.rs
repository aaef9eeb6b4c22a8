//! The extended instruction sets `GLSL.std.450` and `OpenCL.std`.

use tessir_engine::{Result, Scope, ops};

use super::constraints::*;
use super::{DIALECT, element_at, element_count};

ops! { DIALECT = "spirv";
    shape Float1<T: FLOATS>(operand: T) -> (result: T) "$operand `:` type($operand) attr-dict" : Pure;
    shape Short1<T: SHORT_FLOATS>(operand: T) -> (result: T) "$operand `:` type($operand) attr-dict" : Pure;
    shape Int1<T: INTS>(operand: T) -> (result: T) "$operand `:` type($operand) attr-dict" : Pure;
    shape Word1<T: INT32S>(operand: T) -> (result: T) "$operand `:` type($operand) attr-dict" : Pure;
    shape Float2<T: FLOATS>(lhs: T, rhs: T) -> (result: T) "$lhs `,` $rhs attr-dict `:` type($result)" : Pure;
    shape Short2<T: SHORT_FLOATS>(lhs: T, rhs: T) -> (result: T) "$lhs `,` $rhs attr-dict `:` type($result)" : Pure;
    shape Int2<T: INTS>(lhs: T, rhs: T) -> (result: T) "$lhs `,` $rhs attr-dict `:` type($result)" : Pure;
    shape Float3<T: FLOATS>(x: T, y: T, z: T) -> (result: T) "$x `,` $y `,` $z attr-dict `:` type($result)" : Pure;
    shape Int3<T: INTS>(x: T, y: T, z: T) -> (result: T) "$x `,` $y `,` $z attr-dict `:` type($result)" : Pure;
    shape Pack2(operand: F32X2) -> (result: Type::I32)
        "attr-dict $operand `:` type($operand) `->` type($result)"
        : Pure;
    shape Pack4(operand: F32X4) -> (result: Type::I32)
        "attr-dict $operand `:` type($operand) `->` type($result)"
        : Pure;
    shape Unpack2(operand: Type::I32) -> (result: F32X2)
        "attr-dict $operand `:` type($operand) `->` type($result)"
        : Pure;
    shape Unpack4(operand: Type::I32) -> (result: F32X4)
        "attr-dict $operand `:` type($operand) `->` type($result)"
        : Pure;
    shape Split(operand: FLOATS) -> (result: STRUCT)
        "attr-dict $operand `:` type($operand) `->` type($result)"
        : Pure, verify = verify_split;

    /// The arc cosine.
    "GL.Acos" GlAcosOp: Short1;
    /// The inverse hyperbolic cosine.
    "GL.Acosh" GlAcoshOp: Short1;
    /// The arc sine.
    "GL.Asin" GlAsinOp: Short1;
    /// The inverse hyperbolic sine.
    "GL.Asinh" GlAsinhOp: Short1;
    /// The arc tangent.
    "GL.Atan" GlAtanOp: Short1;
    /// The inverse hyperbolic tangent.
    "GL.Atanh" GlAtanhOp: Short1;
    /// The angle of the point whose y and x are given. MLIR has no such op.
    "GL.Atan2" GlAtan2Op: Short2;
    /// The cosine.
    "GL.Cos" GlCosOp: Short1;
    /// The hyperbolic cosine.
    "GL.Cosh" GlCoshOp: Short1;
    /// The sine.
    "GL.Sin" GlSinOp: Short1;
    /// The hyperbolic sine.
    "GL.Sinh" GlSinhOp: Short1;
    /// The tangent.
    "GL.Tan" GlTanOp: Short1;
    /// The hyperbolic tangent.
    "GL.Tanh" GlTanhOp: Short1;
    /// The natural exponential.
    "GL.Exp" GlExpOp: Short1;
    /// Two to a power.
    "GL.Exp2" GlExp2Op: Short1;
    /// The natural logarithm.
    "GL.Log" GlLogOp: Short1;
    /// The logarithm to base two.
    "GL.Log2" GlLog2Op: Short1;
    /// A number to a power.
    "GL.Pow" GlPowOp: Short2;
    /// The square root.
    "GL.Sqrt" GlSqrtOp: Float1;
    /// One over the square root.
    "GL.InverseSqrt" GlInverseSqrtOp: Float1;
    /// Rounds up.
    "GL.Ceil" GlCeilOp: Float1;
    /// Rounds down.
    "GL.Floor" GlFloorOp: Float1;
    /// Rounds to a nearest whole number.
    "GL.Round" GlRoundOp: Float1;
    /// Rounds to the nearest whole number, and ties to the even one.
    "GL.RoundEven" GlRoundEvenOp: Float1;
    /// Rounds toward zero. MLIR has no such op.
    "GL.Trunc" GlTruncOp: Float1;
    /// What a number has over its floor.
    "GL.Fract" GlFractOp: Float1;
    /// The magnitude of a float.
    "GL.FAbs" GlFAbsOp: Float1;
    /// The magnitude of a signed integer.
    "GL.SAbs" GlSAbsOp: Int1;
    /// The sign of a float, as -1, 0 or 1.
    "GL.FSign" GlFSignOp: Float1;
    /// The sign of an integer, as -1, 0 or 1.
    "GL.SSign" GlSSignOp: Int1;
    /// The lesser float.
    "GL.FMin" GlFMinOp: Float2;
    /// The greater float.
    "GL.FMax" GlFMaxOp: Float2;
    /// The lesser signed integer.
    "GL.SMin" GlSMinOp: Int2;
    /// The greater signed integer.
    "GL.SMax" GlSMaxOp: Int2;
    /// The lesser unsigned integer.
    "GL.UMin" GlUMinOp: Int2;
    /// The greater unsigned integer.
    "GL.UMax" GlUMaxOp: Int2;
    /// The lesser float, passing over a NaN. MLIR has no such op.
    "GL.NMin" GlNMinOp: Float2;
    /// The greater float, passing over a NaN. MLIR has no such op.
    "GL.NMax" GlNMaxOp: Float2;
    /// A float held between two bounds.
    "GL.FClamp" GlFClampOp: Float3;
    /// A signed integer held between two bounds.
    "GL.SClamp" GlSClampOp: Int3;
    /// An unsigned integer held between two bounds.
    "GL.UClamp" GlUClampOp: Int3;
    /// A float held between two bounds, passing over a NaN. MLIR has no such op.
    "GL.NClamp" GlNClampOp: Float3;
    /// `x * y + z`.
    "GL.Fma" GlFmaOp: Float3;
    /// 0 below an edge, and 1 from it on. MLIR has no such op.
    "GL.Step" GlStepOp: Float2;
    /// A cubic rise from 0 to 1 between two edges. MLIR has no such op.
    "GL.SmoothStep" GlSmoothStepOp: Float3;
    /// Degrees as radians. MLIR has no such op.
    "GL.Radians" GlRadiansOp: Short1;
    /// Radians as degrees. MLIR has no such op.
    "GL.Degrees" GlDegreesOp: Short1;
    /// A vector scaled to length one.
    "GL.Normalize" GlNormalizeOp: Float1;
    /// The cross product.
    "GL.Cross" GlCrossOp: Float2;
    /// A direction mirrored at a surface.
    "GL.Reflect" GlReflectOp: Float2;
    /// A normal turned against a direction. MLIR has no such op.
    "GL.FaceForward" GlFaceForwardOp: Float3;
    /// The position of the lowest set bit, or -1.
    "GL.FindILsb" GlFindILsbOp: Int1;
    /// The position of the highest bit that is not the sign, or -1.
    "GL.FindSMsb" GlFindSMsbOp: Word1;
    /// The position of the highest set bit, or -1.
    "GL.FindUMsb" GlFindUMsbOp: Word1;
    /// Two floats as two `f16` in a word.
    "GL.PackHalf2x16" GlPackHalf2x16Op: Pack2;
    /// The two `f16` in a word.
    "GL.UnpackHalf2x16" GlUnpackHalf2x16Op: Unpack2;
    /// Four floats from -1 to 1 as the bytes of a word.
    "GL.PackSnorm4x8" GlPackSnorm4x8Op: Pack4;
    /// A word's bytes as floats from -1 to 1.
    "GL.UnpackSnorm4x8" GlUnpackSnorm4x8Op: Unpack4;
    /// Four floats from 0 to 1 as the bytes of a word. MLIR has no such op.
    "GL.PackUnorm4x8" GlPackUnorm4x8Op: Pack4;
    /// A word's bytes as floats from 0 to 1. MLIR has no such op.
    "GL.UnpackUnorm4x8" GlUnpackUnorm4x8Op: Unpack4;
    /// Two floats from -1 to 1 as the halves of a word. MLIR has no such op.
    "GL.PackSnorm2x16" GlPackSnorm2x16Op: Pack2;
    /// A word's halves as floats from -1 to 1. MLIR has no such op.
    "GL.UnpackSnorm2x16" GlUnpackSnorm2x16Op: Unpack2;
    /// Two floats from 0 to 1 as the halves of a word. MLIR has no such op.
    "GL.PackUnorm2x16" GlPackUnorm2x16Op: Pack2;
    /// A word's halves as floats from 0 to 1. MLIR has no such op.
    "GL.UnpackUnorm2x16" GlUnpackUnorm2x16Op: Unpack2;
    /// A float's significand and exponent.
    "GL.FrexpStruct" GlFrexpStructOp: Split;
    /// A float's fraction and whole part. MLIR has no such op.
    "GL.ModfStruct" GlModfStructOp: Split;
    /// `x * (1 - a) + y * a`.
    "GL.FMix" GlFMixOp<T: FLOATS>(x: T, y: T, a: T) -> (result: T)
        "attr-dict $x `:` type($x) `,` $y `:` type($y) `,` $a `:` type($a) `->` type($result)" : Pure;
    /// A float times two to a power.
    "GL.Ldexp" GlLdexpOp<T: FLOATS>(x: T, exp: INTS) -> (y: T)
        "attr-dict $x `:` type($x) `,` $exp `:` type($exp) `->` type($y)"
        : Pure + SameShape;
    /// The length of a vector.
    "GL.Length" GlLengthOp<T: FLOATS>(operand: T) -> (result: component_of(T))
        "$operand attr-dict `:` type($operand) `->` type($result)"
        : Pure;
    /// The distance between two points.
    "GL.Distance" GlDistanceOp<T: FLOATS>(p0: T, p1: T) -> (result: component_of(T))
        "$p0 `,` $p1 attr-dict `:` type($p0) `,` type($p1) `->` type($result)" : Pure;
    /// A direction bent at a surface. MLIR has no such op.
    "GL.Refract" GlRefractOp<T: FLOATS>(incident: T, normal: T, ratio: FLOAT) -> (result: T)
        "$incident `,` $normal `,` $ratio attr-dict `:` type($result) `,` type($ratio)" : Pure;
    /// The determinant. MLIR has no such op.
    "GL.Determinant" GlDeterminantOp(matrix: MATRIX) -> (result: FLOAT)
        "$matrix attr-dict `:` type($matrix) `->` type($result)"
        : Pure;
    /// The inverse of a matrix. MLIR has no such op.
    "GL.MatrixInverse" GlMatrixInverseOp<T: MATRIX>(matrix: T) -> (result: T)
        "$matrix attr-dict `:` type($result)"
        : Pure;

    /// The arc cosine.
    "CL.acos" ClAcosOp: Float1;
    /// The inverse hyperbolic cosine.
    "CL.acosh" ClAcoshOp: Float1;
    /// The arc sine.
    "CL.asin" ClAsinOp: Float1;
    /// The inverse hyperbolic sine.
    "CL.asinh" ClAsinhOp: Float1;
    /// The arc tangent.
    "CL.atan" ClAtanOp: Float1;
    /// The inverse hyperbolic tangent.
    "CL.atanh" ClAtanhOp: Float1;
    /// The angle of the point whose y and x are given.
    "CL.atan2" ClAtan2Op: Float2;
    /// The cosine.
    "CL.cos" ClCosOp: Float1;
    /// The hyperbolic cosine.
    "CL.cosh" ClCoshOp: Float1;
    /// The sine.
    "CL.sin" ClSinOp: Float1;
    /// The hyperbolic sine.
    "CL.sinh" ClSinhOp: Float1;
    /// The tangent.
    "CL.tan" ClTanOp: Float1;
    /// The hyperbolic tangent.
    "CL.tanh" ClTanhOp: Float1;
    /// The natural exponential.
    "CL.exp" ClExpOp: Float1;
    /// The natural logarithm.
    "CL.log" ClLogOp: Float1;
    /// A number to a power.
    "CL.pow" ClPowOp: Float2;
    /// The square root.
    "CL.sqrt" ClSqrtOp: Float1;
    /// One over the square root.
    "CL.rsqrt" ClRsqrtOp: Float1;
    /// The error function.
    "CL.erf" ClErfOp: Float1;
    /// Rounds up.
    "CL.ceil" ClCeilOp: Float1;
    /// Rounds down.
    "CL.floor" ClFloorOp: Float1;
    /// Rounds to a nearest whole number.
    "CL.round" ClRoundOp: Float1;
    /// Rounds to the nearest whole number, and ties to the even one.
    "CL.rint" ClRintOp: Float1;
    /// The magnitude of a float.
    "CL.fabs" ClFAbsOp: Float1;
    /// The magnitude of a signed integer.
    "CL.s_abs" ClSAbsOp: Int1;
    /// The lesser float.
    "CL.fmin" ClFMinOp: Float2;
    /// The greater float.
    "CL.fmax" ClFMaxOp: Float2;
    /// The lesser signed integer.
    "CL.s_min" ClSMinOp: Int2;
    /// The greater signed integer.
    "CL.s_max" ClSMaxOp: Int2;
    /// The lesser unsigned integer.
    "CL.u_min" ClUMinOp: Int2;
    /// The greater unsigned integer.
    "CL.u_max" ClUMaxOp: Int2;
    /// `x * y + z`.
    "CL.fma" ClFmaOp: Float3;
    /// `x + (y - x) * z`.
    "CL.mix" ClMixOp: Float3;
    /// Prints values as a format says.
    "CL.printf" ClPrintfOp(format: POINTER, arguments: [VALUE]) -> (result: INT)
        "$format ($arguments^)? attr-dict `:` type($format) (`,` type($arguments)^)? `->` type($result)";
}

fn verify_split(op: tessir_engine::Op, ir: &Scope<'_>) -> Result {
    let operand = op.operand(ir, 0).ty(ir);
    let result = op.result_at(ir, 0).ty(ir);
    let (Some(2), Some(first), Some(second)) =
        (element_count(ir, result), element_at(ir, result, 0), element_at(ir, result, 1))
    else {
        return Err(op.error(ir, "must give a struct of two members"));
    };
    expect_type(op, ir, "the first member of its result", first, operand)?;
    if op.is::<GlModfStructOp>(ir) {
        return expect_type(op, ir, "the second member of its result", second, operand);
    }
    let is_exponent = INT32S.accepts(ir, second) && length(ir, second) == length(ir, operand);
    ensure!(op, ir, is_exponent, "needs the second member of its result to have a 32-bit integer for each float");
    Ok(())
}
