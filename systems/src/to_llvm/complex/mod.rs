//! The lowerings of `complex`. A number is a struct of its two parts.

mod formulas;
mod real;

use std::cell::RefCell;

use tessir_dialects::llvm::FCmpPredicate::{Oeq, Une};
use tessir_dialects::{complex, llvm};
use tessir_engine::{Attr, Op, OpKind, OptionValue, Type, Value};

use self::formulas::Complex;
use self::real::Real;
use super::arith::fast_math;
use super::{Lowering, Table, lowerings};

/// How `complex.div` treats very large and very small numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Range {
    /// The textbook formula.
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
        let (ty, parts) = (c.result_type(*op, 0)?, c.operands(*op));
        let whole = c.pack(ty, &parts);
        c.finish_with(*op, whole)
    },
    complex::BitcastOp => bitcast,
    complex::ReOp => |op, c| part(*op, c, 0),
    complex::ImOp => |op, c| part(*op, c, 1),
    complex::AbsOp => |op, c| scalar(*op, c, |&[[a, b]]| (a * a + b * b).sqrt().value),
    complex::AngleOp => |op, c| scalar(*op, c, |&[[a, b]]| b.atan2(a).value),
    complex::EqualOp => |op, c| scalar(*op, c, |&[[a, b], [c, d]]| (a.is(Oeq, c) & b.is(Oeq, d)).value),
    complex::NotEqualOp => |op, c| scalar(*op, c, |&[[a, b], [c, d]]| (a.is(Une, c) | b.is(Une, d)).value),
    complex::AddOp => |op, c| whole(*op, c, &|[[a, b], [c, d]]| [a + c, b + d]),
    complex::SubOp => |op, c| whole(*op, c, &|[[a, b], [c, d]]| [a - c, b - d]),
    complex::MulOp => |op, c| whole(*op, c, &|[x, y]| formulas::mul(x, y)),
    complex::DivOp => |op, c| match c.options.complex_range {
        Range::Basic => whole(*op, c, &|[x, y]| formulas::div_directly(x, y)),
        Range::Improved => whole(*op, c, &|[x, y]| formulas::div_carefully(x, y)),
    },
    complex::PowOp => |op, c| whole(*op, c, &|[x, y]| formulas::pow(x, y)),
    complex::PowiOp => |op, c| {
        let exponent = op.rhs(c);
        whole(*op, c, &|[z]| {
            let exponent = z[0].then(&|c| c.emit(llvm::SIToFPOp::DEF, z[0].value.ty(c), &[exponent], &[]));
            formulas::pow(z, [exponent, exponent.constant(0.0)])
        })
    },
    complex::Atan2Op => |op, c| whole(*op, c, &|[y, x]| formulas::atan2(y, x)),
    complex::NegOp => |op, c| whole(*op, c, &|[[a, b]]| [-a, -b]),
    complex::ConjOp => |op, c| whole(*op, c, &|[[a, b]]| [a, -b]),
    complex::SignOp => |op, c| whole(*op, c, &|[z]| formulas::sign(z)),
    complex::ExpOp => |op, c| whole(*op, c, &|[z]| formulas::exp(z)),
    complex::Expm1Op => |op, c| whole(*op, c, &|[z]| formulas::expm1(z)),
    complex::LogOp => |op, c| whole(*op, c, &|[z]| formulas::log(z)),
    complex::Log1pOp => |op, c| whole(*op, c, &|[z]| formulas::log1p(z)),
    complex::SqrtOp => |op, c| whole(*op, c, &|[z]| formulas::sqrt(z)),
    complex::RsqrtOp => |op, c| whole(*op, c, &|[z]| formulas::rsqrt(z)),
    complex::SinOp => |op, c| whole(*op, c, &|[z]| formulas::sin(z)),
    complex::CosOp => |op, c| whole(*op, c, &|[z]| formulas::cos(z)),
    complex::TanOp => |op, c| whole(*op, c, &|[z]| formulas::tan(z)),
    complex::TanhOp => |op, c| whole(*op, c, &|[z]| formulas::tanh(z)),
};

/// Replaces `op` by what `build` makes of the parts of its first `N` operands, if LLVM can compute with them.
fn compute<const N: usize>(op: Op, c: &mut Lowering<'_>, build: &dyn Fn([Complex<'_>; N]) -> Value) -> Option<()> {
    op.operand(c, 0).ty(c).as_complex(c).filter(|&part| llvm::is_float(c, part))?;
    let (flags, operands) = (fast_math(c, op), c.operands(op));
    let parts: [_; N] = std::array::from_fn(|index| [0, 1].map(|part| c.field(operands[index], &[part])));
    let shared = RefCell::new(&mut *c);
    let lend = |step: &dyn Fn(&mut Lowering<'_>) -> Value| step(&mut shared.borrow_mut());
    let result = build(parts.map(|parts| parts.map(|value| Real { value, flags, lend: &lend })));
    c.finish_with(op, result)
}

fn scalar<const N: usize>(op: Op, c: &mut Lowering<'_>, formula: fn(&[Complex<'_>; N]) -> Value) -> Option<()> {
    compute(op, c, &|operands| formula(&operands))
}

fn whole<const N: usize>(
    op: Op,
    c: &mut Lowering<'_>,
    formula: &dyn Fn([Complex<'_>; N]) -> Complex<'_>,
) -> Option<()> {
    let ty = c.result_type(op, 0)?;
    compute(op, c, &|operands: [Complex<'_>; N]| {
        let lend = operands[0][0].lend;
        let empty = lend(&|c| llvm::PoisonOp::emit(c, ty));
        let parts = formula(operands).map(|part| part.value);
        lend(&|c| {
            parts.into_iter().zip(0..).fold(empty, |all, (part, at)| llvm::InsertValueOp::emit(c, all, part, &[at]))
        })
    })
}

fn part(op: Op, c: &mut Lowering<'_>, index: i64) -> Option<()> {
    let whole = c.operand(op, 0);
    let part = c.field(whole, &[index]);
    c.finish_with(op, part)
}

fn constant(op: complex::ConstantOp, c: &mut Lowering<'_>) -> Option<()> {
    let (ty, part) = (c.result_type(*op, 0)?, op.complex(c).ty(c).as_complex(c)?);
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
    let (from, to, ty) = (op.input(c).ty(c), op.result(c).ty(c), c.result_type(*op, 0)?);
    let part = from.as_complex(c).or(to.as_complex(c)).and_then(|part| c.ty(part))?;
    let (pair, input) = (Type::vector(c, &[2], part), c.operand(*op, 0));
    let result = if from.as_complex(c).is_some() {
        let vector = (0..2).fold(llvm::PoisonOp::emit(c, pair), |vector, index| {
            let (part, index) = (c.field(input, &[index]), c.int(Type::I32, index));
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
