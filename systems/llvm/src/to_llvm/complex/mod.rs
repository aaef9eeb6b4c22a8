//! The lowerings of `complex`. A number is a struct of its two parts.

mod arithmetic;
mod functions;

use tessir_core_dialects::arith::FastMathFlags;
use tessir_core_dialects::complex;
use tessir_engine::math::FloatKind::{self, F32, F64};
use tessir_engine::pass::OptionValue;
use tessir_engine::{Attr, Op, OpKind, Type, Value};
use tessir_llvm_dialects::llvm;
use tessir_llvm_dialects::llvm::FCmpPredicate::{Oeq, Une};

use self::arithmetic::Complex;
use super::arith::fast_math;
use super::real::Real;
use super::{Lowering, Table, lowerings};

/// How `complex.mul` and `complex.div` treat very large and very small numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Range {
    /// The textbook formulas.
    Basic,
    /// Scaled, and right about infinities.
    Improved,
}

impl OptionValue for Range {
    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "basic" | "none" => Ok(Self::Basic),
            "improved" => Ok(Self::Improved),
            _ => Err("basic, improved or none".into()),
        }
    }
}

pub(super) const COMPLEX: Table = lowerings! {
    complex::ConstantOp => constant,
    complex::CreateOp => |op, c| {
        let ty = c.result_type(*op, 0)?;
        let parts = c.operands(*op);
        let whole = c.pack(ty, &parts);
        c.finish_with(*op, whole)
    },
    complex::BitcastOp => bitcast,
    complex::ReOp => |op, c| part(*op, c, 0),
    complex::ImOp => |op, c| part(*op, c, 1),
    complex::AbsOp => |op, c| real(*op, c, arithmetic::abs),
    complex::AngleOp => |op, c| real(*op, c, |[a, b]| b.atan2(a)),
    complex::EqualOp => |op, c| compute(*op, c, &|[[a, b], [c, d]]| (a.is(Oeq, c) & b.is(Oeq, d)).value),
    complex::NotEqualOp => |op, c| compute(*op, c, &|[[a, b], [c, d]]| (a.is(Une, c) | b.is(Une, d)).value),
    complex::AddOp => |op, c| direct(*op, c, &|[[a, b], [c, d]]| [a + c, b + d]),
    complex::SubOp => |op, c| direct(*op, c, &|[[a, b], [c, d]]| [a - c, b - d]),
    complex::NegOp => |op, c| direct(*op, c, &|[[a, b]]| [-a, -b]),
    complex::ConjOp => |op, c| direct(*op, c, &|[[a, b]]| [a, -b]),
    complex::MulOp[may_split_block] => mul,
    complex::DivOp[may_split_block] => |op, c| match c.options.complex_range {
        Range::Basic => direct(*op, c, &|[x, y]| arithmetic::div_directly(x, y)),
        Range::Improved => careful(*op, c, F64, &|[x, y]| arithmetic::div(x, y)),
    },
    complex::SignOp => |op, c| careful(*op, c, F32, &|[z]| arithmetic::sign(z)),
    complex::SqrtOp => |op, c| careful(*op, c, F32, &|[z]| arithmetic::sqrt(z)),
    complex::RsqrtOp => |op, c| careful(*op, c, F32, &|[z]| arithmetic::rsqrt(z)),
    complex::ExpOp => |op, c| careful(*op, c, F32, &|[z]| functions::exp(z)),
    complex::Expm1Op => |op, c| careful(*op, c, F32, &|[z]| functions::expm1(z)),
    complex::LogOp => |op, c| careful(*op, c, F32, &|[z]| functions::log(z)),
    complex::Log1pOp => |op, c| careful(*op, c, F32, &|[z]| functions::log1p(z)),
    complex::SinOp => |op, c| careful(*op, c, F32, &|[z]| functions::sin(z)),
    complex::CosOp => |op, c| careful(*op, c, F32, &|[z]| functions::cos(z)),
    complex::TanOp => |op, c| careful(*op, c, F32, &|[z]| functions::tan(z)),
    complex::TanhOp => |op, c| careful(*op, c, F32, &|[z]| functions::tanh(z)),
    complex::Atan2Op => |op, c| careful(*op, c, F64, &|[y, x]| functions::atan2(y, x)),
    complex::PowOp => |op, c| careful(*op, c, F64, &|[x, y]| functions::pow(x, y)),
    complex::PowiOp => |op, c| {
        let exponent = op.rhs(c);
        careful(*op, c, F64, &|[z]| {
            let exponent = z[0].then(|c| c.step(llvm::SIToFPOp::DEF, z[0].value.ty(c), &[exponent], None));
            functions::pow(z, [exponent, exponent.constant(0.0)])
        })
    },
};

/// A function of `N` complex numbers.
type Formula<'f, const N: usize> = dyn Fn([Complex<'_>; N]) -> Complex<'_> + 'f;

fn mul(op: complex::MulOp, c: &mut Lowering<'_>) -> Option<()> {
    let is_all_finite = op.fastmath(c).contains(FastMathFlags::NNAN | FastMathFlags::NINF);
    if is_all_finite || c.options.complex_range == Range::Basic {
        return direct(*op, c, &|[x, y]| arithmetic::mul_directly(x, y));
    }
    careful(*op, c, F32, &|[x, y]| arithmetic::mul(x, y))
}

/// Replaces `op` by what `build` makes of the parts of its first `N` operands, if LLVM can compute with them.
fn compute<const N: usize>(op: Op, c: &mut Lowering<'_>, build: &dyn Fn([Complex<'_>; N]) -> Value) -> Option<()> {
    op.operand(c, 0).ty(c).as_complex(c).filter(|&part| llvm::is_float(c, part))?;
    let operands = c.operands(op);
    let parts: [_; N] = std::array::from_fn(|index| match c.options.stays_standard {
        true => [complex::ReOp::emit(c, operands[index]), complex::ImOp::emit(c, operands[index])],
        false => [0, 1].map(|part| c.field(operands[index], &[part])),
    });
    let result = c.calculate(|sheet| build(parts.map(|parts| parts.map(|value| sheet.real(value)))));
    c.finish_with(op, result)
}

/// Lowers an op whose result is real.
fn real(op: Op, c: &mut Lowering<'_>, formula: fn(Complex<'_>) -> Real<'_>) -> Option<()> {
    compute(op, c, &|[z]| formula(z.map(|part| part.at_least(F32))).converted(z[0].kind()).value)
}

/// Lowers an op whose result is complex.
fn whole<const N: usize>(op: Op, c: &mut Lowering<'_>, formula: &Formula<'_, N>) -> Option<()> {
    let ty = c.result_type(op, 0)?;
    compute(op, c, &|operands: [Complex<'_>; N]| {
        let sheet = operands[0][0].sheet;
        if sheet.build(|c| c.options.stays_standard) {
            let [real, imaginary] = formula(operands);
            return sheet.build(|c| complex::CreateOp::emit(c, ty, real.value, imaginary.value));
        }
        let empty = sheet.build(|c| llvm::PoisonOp::emit(c, ty));
        let [real, imaginary] = formula(operands);
        sheet.build(|c| {
            let half = llvm::InsertValueOp::emit(c, empty, real.value, &[0]);
            llvm::InsertValueOp::emit(c, half, imaginary.value, &[1])
        })
    })
}

/// Computes `formula` in the op's own format, with its fast-math flags.
fn direct<const N: usize>(op: Op, c: &mut Lowering<'_>, formula: &Formula<'_, N>) -> Option<()> {
    let flags = if c.options.stays_standard { Some(FastMathFlags::of(c, op).attr(c)) } else { fast_math(c, op) };
    whole::<N>(op, c, &|operands| formula(operands.map(|z| z.map(|part| Real { flags, ..part }))))
}

/// Computes `formula` in a format no narrower than `least`. Fast-math flags would let LLVM undo its precautions.
fn careful<const N: usize>(op: Op, c: &mut Lowering<'_>, least: FloatKind, formula: &Formula<'_, N>) -> Option<()> {
    whole::<N>(op, c, &|operands| {
        let kind = operands[0][0].kind();
        formula(operands.map(|z| z.map(|part| part.at_least(least)))).map(|part| part.converted(kind))
    })
}

fn part(op: Op, c: &mut Lowering<'_>, index: i64) -> Option<()> {
    let whole = c.operand(op, 0);
    let part = c.field(whole, &[index]);
    c.finish_with(op, part)
}

fn constant(op: complex::ConstantOp, c: &mut Lowering<'_>) -> Option<()> {
    let ty = c.result_type(*op, 0)?;
    let part = op.complex(c).ty(c).as_complex(c)?;
    let stored = c.ty(part)?;
    let convert = |&number: &Attr| match number.as_float(c) {
        _ if stored == part => Some(number),
        Some(float) => Some(Attr::int(c, stored, float.bits() as i64)),
        None => Some(Attr::ap_int(c, stored, &number.as_int(c)?.value())),
    };
    let parts = Attr::array(c, &op.value(c).iter().map(convert).collect::<Option<Vec<_>>>()?);
    let value = llvm::ConstantOp::emit(c, ty, parts);
    c.finish_with(*op, value)
}

/// A vector of the two parts has the bits that the number has in memory.
fn bitcast(op: complex::BitcastOp, c: &mut Lowering<'_>) -> Option<()> {
    let from = op.input(c).ty(c);
    let to = op.result(c).ty(c);
    let ty = c.result_type(*op, 0)?;
    let part = from.as_complex(c).or(to.as_complex(c)).and_then(|part| c.ty(part))?;
    let pair = Type::vector(c, &[2], part);
    let input = c.adapt(op, complex::BitcastOp::input);
    let result = if from.as_complex(c).is_some() {
        let vector = (0..2).fold(llvm::PoisonOp::emit(c, pair), |vector, index| {
            let part = c.field(input, &[index]);
            let index = c.int(Type::I32, index);
            c.emit(llvm::InsertElementOp::DEF, pair, &[vector, part, index], &[])
        });
        llvm::BitcastOp::emit(c, ty, vector)
    } else {
        let vector = llvm::BitcastOp::emit(c, pair, input);
        let parts = [0, 1].map(|index| {
            let index = c.int(Type::I32, index);
            c.emit(llvm::ExtractElementOp::DEF, part, &[vector, index], &[])
        });
        c.pack(ty, &parts)
    };
    c.finish_with(*op, result)
}
