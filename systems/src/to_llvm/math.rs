//! The lowerings of `math`. Ops for which LLVM has no intrinsic stay, for `--convert-math-to-libm`.

use tessir_dialects::{llvm, math};
use tessir_engine::math::Float;
use tessir_engine::{Attr, Op, OpKind, Type, Value};

use super::arith::{fast_math, float, plain};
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
    math::FPowIOp => |op, c| op.rhs(c).ty(c).is_number().then(|| float::<_, llvm::PowIOp>(op, c))?,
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
    math::CountTrailingZerosOp => |op, c| c.one_to_one(*op, llvm::CountTrailingZerosOp::DEF, &[Some(Attr::bool(false))]),
    math::IsNaNOp => |op, c| is_in_class(*op, c, NAN),
    math::IsInfOp => |op, c| is_in_class(*op, c, INFINITE),
    math::IsNormalOp => |op, c| is_in_class(*op, c, NORMAL),
    math::IsFiniteOp => |op, c| is_in_class(*op, c, FINITE),
    math::ExpM1Op => |op, c| with_one(*op, c, |c, x, one, ty, flags| {
        let power = c.emit(llvm::ExpOp::DEF, ty, &[x], flags);
        c.emit(llvm::FSubOp::DEF, ty, &[power, one], flags)
    }),
    math::Log1pOp => |op, c| c.options.approximate_log1p.then(|| with_one(*op, c, |c, x, one, ty, flags| {
        let sum = c.emit(llvm::FAddOp::DEF, ty, &[one, x], flags);
        c.emit(llvm::LogOp::DEF, ty, &[sum], flags)
    }))?,
    math::RsqrtOp => |op, c| with_one(*op, c, |c, x, one, ty, flags| {
        let root = c.emit(llvm::SqrtOp::DEF, ty, &[x], flags);
        c.emit(llvm::FDivOp::DEF, ty, &[one, root], flags)
    }),
    math::SincosOp => |op, c| {
        let flags = c.native_floats(*op).map(|()| fast_math(c, *op))?;
        c.elementwise(*op, &|c, values, types| {
            let both = c.emit(llvm::SincosOp::DEF, llvm::structure(c.cx(), types), values, &[flags]);
            (0..2).map(|field| llvm::ExtractValueOp::part(c, both, &[field])).collect()
        })
    },
};

fn is_in_class(op: Op, c: &mut Lowering<'_>, mask: i32) -> Option<()> {
    c.native_floats(op)?;
    c.one_to_one(op, llvm::IsFpClassOp::DEF, &[Some(Attr::int(c, Type::I32, mask.into()))])
}

/// Lowers to a formula of the operand, the constant 1, their type and the fast-math flags.
fn with_one(
    op: Op,
    c: &mut Lowering<'_>,
    formula: fn(&mut Lowering<'_>, Value, Value, Type, &[Option<Attr>]) -> Value,
) -> Option<()> {
    c.native_floats(op)?;
    let (flags, kind) = (fast_math(c, op), op.operand(c, 0).ty(c).element_or_self(c).as_float()?);
    c.map(op, &|c, values, ty| {
        let one = c.splat(ty, Attr::float(c, Float::from_f64(kind, 1.0)));
        formula(c, values[0], one, ty, &[flags])
    })
}
