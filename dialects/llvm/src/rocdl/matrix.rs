//! Products of matrices that a wavefront holds. A name gives the sum's type, the sizes and the factors' types.

use crate::intrinsic::families;

#[allow(dead_code)]
mod patterns {
    use tessir_engine::constraint::scalar_of;
    use tessir_engine::def::TypeConstraint;
    use tessir_engine::*;

    use super::super::DIALECT;
    use crate::intrinsic::{Bit, VALUE};

    const INTS: TypeConstraint =
        TypeConstraint::new("an integer, or a vector of them", |cx, ty| scalar_of(cx, ty).is_integer());
    const HALVES: TypeConstraint =
        TypeConstraint::new("f16, or a vector of it", |cx, ty| scalar_of(cx, ty) == Type::F16);
    const SINGLES: TypeConstraint =
        TypeConstraint::new("f32, or a vector of it", |cx, ty| scalar_of(cx, ty) == Type::F32);

    ops! { DIALECT = "rocdl";
        "any" Any(args: [VALUE]) -> (res: VALUE) "$args attr-dict `:` functional-type($args, $res)";
        "halves_to_singles" HalvesToSingles(a: HALVES, b: HALVES, c: SINGLES) -> (res: SINGLES)
            "$a `,` $b `,` $c attr-dict `:` functional-type(operands, $res)";
        "bits_to_singles" BitsToSingles(a: INTS, b: INTS, c: SINGLES) -> (res: SINGLES)
            "$a `,` $b `,` $c attr-dict `:` functional-type(operands, $res)";
        "halves" Halves(a: HALVES, b: HALVES, c: HALVES) {opsel: Bit = false} -> (res: HALVES)
            "$a `,` $b `,` $c attr-dict `:` functional-type(operands, $res)";
        "bits" Bits(a: INTS, b: INTS, c: INTS) {opsel: Bit = false} -> (res: INTS)
            "$a `,` $b `,` $c attr-dict `:` functional-type(operands, $res)";
        "ints" Ints(a: INTS, b: INTS, c: INTS) {signA: Bit = false, signB: Bit = false, clamp: Bit = false}
            -> (res: INTS)
            "$a `,` $b `,` $c attr-dict `:` functional-type(operands, $res)";
    }
}

families! { "rocdl.";
    /// Dense products on CDNA chips.
    MFMA: Any = "mfma.f32.4x4x1f32" "mfma.f32.16x16x1f32" "mfma.f32.16x16x4f32" "mfma.f32.32x32x1f32"
        "mfma.f32.32x32x2f32"
        "mfma.f32.16x16x8.xf32" "mfma.f32.32x32x4.xf32" "mfma.f64.4x4x4f64" "mfma.f64.16x16x4f64"
        "mfma.f32.4x4x4f16" "mfma.f32.16x16x4f16" "mfma.f32.16x16x16f16" "mfma.f32.16x16x32.f16"
        "mfma.f32.32x32x4f16" "mfma.f32.32x32x8f16" "mfma.f32.32x32x16.f16"
        "mfma.f32.4x4x2bf16" "mfma.f32.16x16x2bf16" "mfma.f32.16x16x8bf16" "mfma.f32.16x16x32.bf16"
        "mfma.f32.32x32x2bf16" "mfma.f32.32x32x4bf16" "mfma.f32.32x32x16.bf16"
        "mfma.f32.4x4x4bf16.1k" "mfma.f32.16x16x4bf16.1k" "mfma.f32.16x16x16bf16.1k" "mfma.f32.32x32x4bf16.1k"
            "mfma.f32.32x32x8bf16.1k"
        "mfma.f32.16x16x32.bf8.bf8" "mfma.f32.16x16x32.bf8.fp8" "mfma.f32.16x16x32.fp8.bf8" "mfma.f32.16x16x32.fp8.fp8"
        "mfma.f32.32x32x16.bf8.bf8" "mfma.f32.32x32x16.bf8.fp8" "mfma.f32.32x32x16.fp8.bf8" "mfma.f32.32x32x16.fp8.fp8"
        "mfma.i32.4x4x4i8" "mfma.i32.16x16x4i8" "mfma.i32.16x16x16i8" "mfma.i32.16x16x32.i8" "mfma.i32.16x16x64.i8"
        "mfma.i32.32x32x4i8" "mfma.i32.32x32x8i8" "mfma.i32.32x32x16.i8" "mfma.i32.32x32x32.i8";
    /// Products of small floats with scales.
    SCALED_MFMA: Any = "mfma.scale.f32.16x16x128.f8f6f4" "mfma.scale.f32.32x32x64.f8f6f4";
    /// Products whose left factor is sparse.
    SMFMAC: Any = "smfmac.f32.16x16x32.f16" "smfmac.f32.16x16x64.f16" "smfmac.f32.32x32x16.f16"
        "smfmac.f32.32x32x32.f16"
        "smfmac.f32.16x16x32.bf16" "smfmac.f32.16x16x64.bf16" "smfmac.f32.32x32x16.bf16" "smfmac.f32.32x32x32.bf16"
        "smfmac.f32.16x16x64.bf8.bf8" "smfmac.f32.16x16x64.bf8.fp8" "smfmac.f32.16x16x64.fp8.bf8"
            "smfmac.f32.16x16x64.fp8.fp8"
        "smfmac.f32.16x16x128.bf8.bf8" "smfmac.f32.16x16x128.bf8.fp8" "smfmac.f32.16x16x128.fp8.bf8"
            "smfmac.f32.16x16x128.fp8.fp8"
        "smfmac.f32.32x32x32.bf8.bf8" "smfmac.f32.32x32x32.bf8.fp8" "smfmac.f32.32x32x32.fp8.bf8"
            "smfmac.f32.32x32x32.fp8.fp8"
        "smfmac.f32.32x32x64.bf8.bf8" "smfmac.f32.32x32x64.bf8.fp8" "smfmac.f32.32x32x64.fp8.bf8"
            "smfmac.f32.32x32x64.fp8.fp8"
        "smfmac.i32.16x16x64.i8" "smfmac.i32.16x16x128.i8" "smfmac.i32.32x32x32.i8" "smfmac.i32.32x32x64.i8";
    /// On RDNA chips, products of `f16` summed in `f32`.
    WMMA_F32_F16: HalvesToSingles = "wmma.f32.16x16x16.f16";
    /// On RDNA chips, products of floats that are held as integers, summed in `f32`.
    WMMA_F32: BitsToSingles = "wmma.f32.16x16x16.bf16" "wmma.f32.16x16x16.bf8_bf8" "wmma.f32.16x16x16.bf8_fp8"
        "wmma.f32.16x16x16.fp8_bf8"
        "wmma.f32.16x16x16.fp8_fp8";
    /// On RDNA chips, products of `f16`.
    WMMA_F16: Halves = "wmma.f16.16x16x16.f16";
    /// On RDNA chips, products of `bf16` that are held as integers.
    WMMA_BF16: Bits = "wmma.bf16.16x16x16.bf16";
    /// On RDNA chips, products of integers.
    WMMA_I32: Ints = "wmma.i32.16x16x16.iu4" "wmma.i32.16x16x16.iu8" "wmma.i32.16x16x32.iu4";
}
