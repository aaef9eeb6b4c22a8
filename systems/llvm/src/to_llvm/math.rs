//! The lowerings of `math`. Ops for which LLVM has no intrinsic stay, for `--convert-math-to-libm`.

use tessir_core_dialects::arith::FastMathFlags;
use tessir_core_dialects::math;
use tessir_engine::math::FloatKind;
use tessir_engine::{Attr, Op, OpKind, Type};
use tessir_llvm_dialects::llvm;

use super::arith::{fast_math, float, on_any_floats, plain};
use super::real::Real;
use super::{Lowering, Table, lowerings};

// The classes of floats that `llvm.is.fpclass` tests, as masks.
const NAN: i32 = 0x3;
const INFINITE: i32 = 0x204;
const NORMAL: i32 = 0x108;
const FINITE: i32 = 0x1f8;

pub(super) const MATH: Table = lowerings! {
    math::AbsFOp => float::<_, llvm::FAbsOp>,
    math::AcosOp => float::<_, llvm::ACosOp>,
    math::AsinOp => float::<_, llvm::ASinOp>,
    math::AtanOp => float::<_, llvm::ATanOp>,
    math::Atan2Op => float::<_, llvm::ATan2Op>,
    math::CeilOp => float::<_, llvm::CeilOp>,
    math::CopySignOp => float::<_, llvm::CopySignOp>,
    math::CosOp => float::<_, llvm::CosOp>,
    math::CoshOp => float::<_, llvm::CoshOp>,
    math::ExpOp => float::<_, llvm::ExpOp>,
    math::Exp2Op => float::<_, llvm::Exp2Op>,
    math::FloorOp => float::<_, llvm::FloorOp>,
    math::FmaOp => float::<_, llvm::FmaOp>,
    math::FPowIOp => integer_power,
    math::LogOp => float::<_, llvm::LogOp>,
    math::Log2Op => float::<_, llvm::Log2Op>,
    math::Log10Op => float::<_, llvm::Log10Op>,
    math::PowFOp => float::<_, llvm::PowOp>,
    math::RoundOp => float::<_, llvm::RoundOp>,
    math::RoundEvenOp => float::<_, llvm::RoundEvenOp>,
    math::SinOp => float::<_, llvm::SinOp>,
    math::SinhOp => float::<_, llvm::SinhOp>,
    math::SqrtOp => float::<_, llvm::SqrtOp>,
    math::TanOp => float::<_, llvm::TanOp>,
    math::TanhOp => float::<_, llvm::TanhOp>,
    math::TruncOp => float::<_, llvm::FTruncOp>,
    math::CtPopOp => plain::<_, llvm::CtPopOp>,
    math::AbsIOp => |op, c| c.one_to_one(*op, llvm::AbsOp::DEF, &[Some(Attr::bool(false))]),
    math::CountLeadingZerosOp => |op, c| c.one_to_one(*op, llvm::CountLeadingZerosOp::DEF, &[Some(Attr::bool(false))]),
    math::CountTrailingZerosOp =>
        |op, c| c.one_to_one(*op, llvm::CountTrailingZerosOp::DEF, &[Some(Attr::bool(false))]),
    math::IsNaNOp => |op, c| is_in_class(*op, c, NAN),
    math::IsInfOp => |op, c| is_in_class(*op, c, INFINITE),
    math::IsNormalOp => |op, c| is_in_class(*op, c, NORMAL),
    math::IsFiniteOp => |op, c| is_in_class(*op, c, FINITE),
    math::ExpM1Op => |op, c| formula(*op, c, |x| x.expm1()),
    math::Log1pOp => |op, c| c.options.approximate_log1p.then(|| formula(*op, c, |x| x.log1p()))?,
    math::RsqrtOp => rsqrt,
    math::SincosOp => |op, c| {
        let flags = c.native_floats(*op).map(|()| fast_math(c, *op))?;
        c.elementwise(*op, &|c, values, types| {
            let both = c.emit(llvm::SincosOp::DEF, llvm::structure(c.cx(), types), values, &[flags]);
            (0..2).map(|field| llvm::ExtractValueOp::emit(c, both, &[field])).collect()
        })
    },
};

fn is_in_class(op: Op, c: &mut Lowering<'_>, mask: i32) -> Option<()> {
    // Widening keeps every class but that of the subnormal numbers.
    if mask == NORMAL {
        c.native_floats(op)?;
    }
    on_any_floats(op, c, llvm::IsFpClassOp::DEF, &[Some(Attr::int(c, Type::I32, mask.into()))])
}

/// Lowers to a formula of the operand, in at least 32 bits. Fast-math flags would let LLVM undo its precautions.
fn formula(op: Op, c: &mut Lowering<'_>, formula: fn(Real<'_>) -> Real<'_>) -> Option<()> {
    c.native_floats(op)?;
    c.map(op, &|c, values, _| {
        c.calculate(|sheet| {
            let x = sheet.real(values[0]);
            formula(x.at_least(FloatKind::F32)).converted(x.kind()).value
        })
    })
}

fn rsqrt(op: math::RsqrtOp, c: &mut Lowering<'_>) -> Option<()> {
    c.native_floats(*op)?;
    let flags = fast_math(c, *op);
    c.map(*op, &|c, values, _| {
        c.calculate(|sheet| {
            let x = Real { flags, ..sheet.real(values[0]) };
            (x.constant(1.0) / x.sqrt()).value
        })
    })
}

/// LLVM's `powi` takes only an `i32`, loses digits as that grows, and overflows on the way to a tiny result. So unless
/// the exponent is known to be small or the op allows approximations, this is `pow` of the magnitude.
fn integer_power(op: math::FPowIOp, c: &mut Lowering<'_>) -> Option<()> {
    c.native_floats(*op)?;
    let exponent = c.adapt(op, math::FPowIOp::rhs);
    let is_small = exponent.constant_i64(c).is_some_and(|known| (-1..=8).contains(&known));
    if exponent.ty(c) == Type::I32 && (is_small || op.fastmath(c).contains(FastMathFlags::AFN)) {
        return float::<_, llvm::PowIOp>(op, c);
    }
    let shapes = [op.lhs(c), op.rhs(c)].map(|value| value.ty(c).with_element(c, Type::I1));
    (shapes[0] == shapes[1]).then_some(())?;
    c.map(*op, &|c, values, ty| {
        let is_odd = c.resize(values[1], ty.with_element(c, Type::I1), llvm::ZExtOp::DEF);
        c.calculate(|sheet| {
            let x = sheet.real(values[0]);
            let base = x.abs().at_least(FloatKind::F64);
            let exponent = base.then(|c| c.emit(llvm::SIToFPOp::DEF, base.value.ty(c), &[values[1]], &[]));
            let magnitude = base.pow(exponent).converted(x.kind());
            let signed = magnitude.copysign(x);
            sheet.build(|c| llvm::SelectOp::emit(c, is_odd, signed.value, magnitude.value))
        })
    })
}
