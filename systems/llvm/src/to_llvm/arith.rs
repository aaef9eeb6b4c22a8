//! The lowerings of `arith` and `index`.

use tessir_core_dialects::arith::{self, FastMathFlags, IntegerOverflowFlags};
use tessir_core_dialects::index;
use tessir_engine::arena::ValueList;
use tessir_engine::*;
use tessir_llvm_dialects::llvm::{self, ICmpPredicate};

use super::real::Real;
use super::{Lowering, Table, lowerings, small_floats};

pub(super) const ARITH: Table = lowerings! {
    arith::ConstantOp => |op, c| constant(*op, c),
    arith::AddIOp => |op, c| wrapping(*op, c, llvm::AddOp::DEF, op.overflow_flags(c)),
    arith::SubIOp => |op, c| wrapping(*op, c, llvm::SubOp::DEF, op.overflow_flags(c)),
    arith::MulIOp => |op, c| wrapping(*op, c, llvm::MulOp::DEF, op.overflow_flags(c)),
    arith::ShLIOp => |op, c| wrapping(*op, c, llvm::ShlOp::DEF, op.overflow_flags(c)),
    arith::TruncIOp => |op, c| wrapping(*op, c, llvm::TruncOp::DEF, op.overflow_flags(c)),
    arith::DivUIOp => exact::<_, llvm::UDivOp>,
    arith::DivSIOp => exact::<_, llvm::SDivOp>,
    arith::ShRUIOp => exact::<_, llvm::LShrOp>,
    arith::ShRSIOp => exact::<_, llvm::AShrOp>,
    arith::RemUIOp => plain::<_, llvm::URemOp>,
    arith::RemSIOp => plain::<_, llvm::SRemOp>,
    arith::AndIOp => plain::<_, llvm::AndOp>,
    arith::OrIOp => plain::<_, llvm::OrOp>,
    arith::XOrIOp => plain::<_, llvm::XOrOp>,
    arith::MaxSIOp => plain::<_, llvm::SMaxOp>,
    arith::MaxUIOp => plain::<_, llvm::UMaxOp>,
    arith::MinSIOp => plain::<_, llvm::SMinOp>,
    arith::MinUIOp => plain::<_, llvm::UMinOp>,
    arith::ExtSIOp => plain::<_, llvm::SExtOp>,
    arith::ExtUIOp => plain::<_, llvm::ZExtOp>,
    arith::CeilDivSIOp => |op, c| c.map(*op, &|c, values, ty| rounded_division(c, values, ty, true)),
    arith::FloorDivSIOp => |op, c| c.map(*op, &|c, values, ty| rounded_division(c, values, ty, false)),
    arith::CeilDivUIOp => |op, c| c.map(*op, &ceil_div_unsigned),
    arith::AddUIExtendedOp => |op, c| c.elementwise(*op, &add_with_carry),
    arith::MulSIExtendedOp => |op, c| wide_product(*op, c, llvm::SExtOp::DEF),
    arith::MulUIExtendedOp => |op, c| wide_product(*op, c, llvm::ZExtOp::DEF),
    arith::IndexCastOp => |op, c| resize(*op, c, llvm::SExtOp::DEF),
    arith::IndexCastUIOp => |op, c| resize(*op, c, llvm::ZExtOp::DEF),
    arith::CmpIOp => |op, c| c.one_to_one(*op, llvm::ICmpOp::DEF, &[op.prop(c, arith::CmpIOp::PREDICATE)]),
    arith::SelectOp => select,
    arith::BitcastOp => bitcast,
    arith::NegFOp => float::<_, llvm::FNegOp>,
    arith::AddFOp => float::<_, llvm::FAddOp>,
    arith::SubFOp => float::<_, llvm::FSubOp>,
    arith::MulFOp => float::<_, llvm::FMulOp>,
    arith::DivFOp => float::<_, llvm::FDivOp>,
    arith::RemFOp => float::<_, llvm::FRemOp>,
    arith::MaximumFOp => |op, c| extremum::<llvm::MaximumOp>(*op, c, |x, y| x.maximum(y)),
    arith::MinimumFOp => |op, c| extremum::<llvm::MinimumOp>(*op, c, |x, y| -(-x).maximum(-y)),
    arith::MaxNumFOp => float::<_, llvm::MaxNumOp>,
    arith::MinNumFOp => float::<_, llvm::MinNumOp>,
    arith::ExtFOp => small_floats::extend,
    arith::TruncFOp => small_floats::truncate,
    arith::SIToFPOp => |op, c| small_floats::from_integer(*op, c, llvm::SIToFPOp::DEF),
    arith::UIToFPOp => |op, c| small_floats::from_integer(*op, c, llvm::UIToFPOp::DEF),
    arith::FPToSIOp => plain::<_, llvm::FPToSIOp>,
    arith::FPToUIOp => plain::<_, llvm::FPToUIOp>,
    arith::CmpFOp => |op, c| {
        on_any_floats(*op, c, llvm::FCmpOp::DEF, &[op.prop(c, arith::CmpFOp::PREDICATE), fast_math(c, *op)])
    },
};

pub(super) const INDEX: Table = lowerings! {
    index::ConstantOp => |op, c| index_constant(*op, c, op.value(c)),
    index::SizeOfOp => |op, c| index_constant(*op, c, c.index_type().width()?.into()),
    index::BoolConstantOp => |op, c| constant(*op, c),
    index::AddOp => plain::<_, llvm::AddOp>,
    index::SubOp => plain::<_, llvm::SubOp>,
    index::MulOp => plain::<_, llvm::MulOp>,
    index::DivSOp => plain::<_, llvm::SDivOp>,
    index::DivUOp => plain::<_, llvm::UDivOp>,
    index::RemSOp => plain::<_, llvm::SRemOp>,
    index::RemUOp => plain::<_, llvm::URemOp>,
    index::MaxSOp => plain::<_, llvm::SMaxOp>,
    index::MaxUOp => plain::<_, llvm::UMaxOp>,
    index::MinSOp => plain::<_, llvm::SMinOp>,
    index::MinUOp => plain::<_, llvm::UMinOp>,
    index::ShlOp => plain::<_, llvm::ShlOp>,
    index::ShrSOp => plain::<_, llvm::AShrOp>,
    index::ShrUOp => plain::<_, llvm::LShrOp>,
    index::AndOp => plain::<_, llvm::AndOp>,
    index::OrOp => plain::<_, llvm::OrOp>,
    index::XOrOp => plain::<_, llvm::XOrOp>,
    index::CeilDivSOp => |op, c| c.map(*op, &|c, values, ty| rounded_division(c, values, ty, true)),
    index::FloorDivSOp => |op, c| c.map(*op, &|c, values, ty| rounded_division(c, values, ty, false)),
    index::CeilDivUOp => |op, c| c.map(*op, &ceil_div_unsigned),
    index::CastSOp => |op, c| resize(*op, c, llvm::SExtOp::DEF),
    index::CastUOp => |op, c| resize(*op, c, llvm::ZExtOp::DEF),
    index::CmpOp =>
        |op, c| c.one_to_one(*op, llvm::ICmpOp::DEF, &[Some(ICmpPredicate::from_bits(op.pred(c).bits())?.attr(c))]),
};

/// The op's fast-math flags as a property of an `llvm` op.
pub(super) fn fast_math(ir: &Body, op: Op) -> Option<Attr> {
    use llvm::FastMath as To;
    let flags = FastMathFlags::of(ir, op);
    let pairs = [
        (FastMathFlags::NNAN, To::NNAN),
        (FastMathFlags::NINF, To::NINF),
        (FastMathFlags::NSZ, To::NSZ),
        (FastMathFlags::ARCP, To::ARCP),
        (FastMathFlags::CONTRACT, To::CONTRACT),
        (FastMathFlags::AFN, To::AFN),
        (FastMathFlags::REASSOC, To::REASSOC),
    ];
    (flags != FastMathFlags::NONE).then(|| {
        pairs.into_iter().filter(|pair| flags.contains(pair.0)).fold(To::NONE, |all, pair| all | pair.1).attr(ir)
    })
}

/// Lowers to `To` with no properties.
pub(super) fn plain<From: Into<Op>, To: OpKind>(op: From, c: &mut Lowering<'_>) -> Option<()> {
    on_any_floats(op.into(), c, To::DEF, &[])
}

/// Lowers to `To`, whose one property is its fast-math flags.
pub(super) fn float<From: Into<Op>, To: OpKind>(op: From, c: &mut Lowering<'_>) -> Option<()> {
    let op = op.into();
    on_any_floats(op, c, To::DEF, &[fast_math(c, op)])
}

/// Lowers to `def` with the same operands, which are widened if they are floats that LLVM lacks.
#[inline]
pub(super) fn on_any_floats(op: Op, c: &mut Lowering<'_>, def: &'static OpDef, props: &[Option<Attr>]) -> Option<()> {
    match c.native_floats(op) {
        Some(()) => c.one_to_one(op, def, props),
        None => small_floats::through_f32(op, c, def, props),
    }
}

/// Lowers to `To`, or for floats of more than 64 bits, for which LLVM can make no code of that, to `formula`.
fn extremum<To: OpKind>(
    op: Op,
    c: &mut Lowering<'_>,
    formula: for<'a> fn(Real<'a>, Real<'a>) -> Real<'a>,
) -> Option<()> {
    if op.operand(c, 0).ty(c).element_or_self(c).width()? <= 64 {
        return float::<_, To>(op, c);
    }
    c.map(op, &|c, values, _| c.calculate(|sheet| formula(sheet.real(values[0]), sheet.real(values[1])).value))
}

/// Lowers to `To`, where the one property of both is the flag `exact`.
fn exact<From: Into<Op>, To: OpKind>(op: From, c: &mut Lowering<'_>) -> Option<()> {
    let op = op.into();
    c.one_to_one(op, To::DEF, &[op.prop(c, 0)])
}

fn wrapping(op: Op, c: &mut Lowering<'_>, def: &'static OpDef, flags: IntegerOverflowFlags) -> Option<()> {
    let flags = llvm::Overflow::from_bits(flags.bits()).filter(|&flags| flags != llvm::Overflow::NONE);
    c.one_to_one(op, def, &[flags.map(|flags| flags.attr(c))])
}

fn constant(op: Op, c: &mut Lowering<'_>) -> Option<()> {
    let value =
        op.prop(c, 0).filter(|value| value.ty(c).is_some_and(|ty| ty.is_number() || ty.as_vector(c).is_some()))?;
    c.morph(op, llvm::ConstantOp::DEF, &[Some(value)]);
    Some(())
}

fn index_constant(op: Op, c: &mut Lowering<'_>, value: i64) -> Option<()> {
    let value = Attr::int(c, c.index_type(), value);
    c.morph(op, llvm::ConstantOp::DEF, &[Some(value)]);
    Some(())
}

fn select(op: arith::SelectOp, c: &mut Lowering<'_>) -> Option<()> {
    if op.condition(c).ty(c) == Type::I1 {
        c.morph(*op, llvm::SelectOp::DEF, &[]);
        return Some(());
    }
    c.one_to_one(*op, llvm::SelectOp::DEF, &[])
}

fn bitcast(op: arith::BitcastOp, c: &mut Lowering<'_>) -> Option<()> {
    let from = op.input(c).ty(c);
    if c.ty(from) == c.result_type(*op, 0) {
        let value = c.adapt(op, arith::BitcastOp::input);
        return c.finish_with(*op, value);
    }
    c.one_to_one(*op, llvm::BitcastOp::DEF, &[])
}

fn resize(op: Op, c: &mut Lowering<'_>, extend: &'static OpDef) -> Option<()> {
    let from = op.operand(c, 0).ty(c);
    let to = op.result_at(c, 0).ty(c);
    if c.ty(from.element_or_self(c.cx())) == c.ty(to.element_or_self(c.cx())) {
        let value = c.operand(op, 0);
        return c.finish_with(op, value);
    }
    (!from.is_memref(c)).then(|| c.map(op, &|c, values, ty| c.resize(values[0], ty, extend)))?
}

/// The truncated quotient, moved by one if it is inexact and on the wrong side. Nothing in it can overflow.
fn rounded_division(c: &mut Lowering<'_>, values: &[Value], ty: Type, up: bool) -> Value {
    let lhs = values[0];
    let rhs = values[1];
    let zero = c.int(ty, 0);
    let step = c.int(ty, if up { 1 } else { -1 });
    let quotient = llvm::SDivOp::emit(c, lhs, rhs);
    let product = llvm::MulOp::emit(c, quotient, rhs);
    let is_inexact = llvm::ICmpOp::emit(c, lhs, product, ICmpPredicate::Ne);
    let [lhs_sign, rhs_sign] = [lhs, rhs].map(|value| llvm::ICmpOp::emit(c, value, zero, ICmpPredicate::Slt));
    let is_wrong_side =
        llvm::ICmpOp::emit(c, lhs_sign, rhs_sign, if up { ICmpPredicate::Eq } else { ICmpPredicate::Ne });
    let moves = llvm::AndOp::emit(c, is_inexact, is_wrong_side);
    let moved = llvm::AddOp::emit(c, quotient, step);
    llvm::SelectOp::emit(c, moves, moved, quotient)
}

/// `lhs == 0 ? 0 : (lhs - 1) / rhs + 1`.
fn ceil_div_unsigned(c: &mut Lowering<'_>, values: &[Value], ty: Type) -> Value {
    let lhs = values[0];
    let zero = c.int(ty, 0);
    let one = c.int(ty, 1);
    let less = llvm::SubOp::emit(c, lhs, one);
    let quotient = llvm::UDivOp::emit(c, less, values[1]);
    let rounded = llvm::AddOp::emit(c, quotient, one);
    let is_zero = llvm::ICmpOp::emit(c, lhs, zero, ICmpPredicate::Eq);
    llvm::SelectOp::emit(c, is_zero, zero, rounded)
}

fn add_with_carry(c: &mut Lowering<'_>, values: &[Value], types: &[Type]) -> ValueList {
    let ty = llvm::structure(c, types);
    let both = llvm::UAddWithOverflowOp::emit(c, ty, values[0], values[1]);
    (0..2).map(|field| llvm::ExtractValueOp::emit(c, both, &[field])).collect()
}

fn wide_product(op: Op, c: &mut Lowering<'_>, extend: &'static OpDef) -> Option<()> {
    let element = op.operand(c, 0).ty(c).element_or_self(c);
    let width = c.ty(element)?.width().filter(|width| (1..=Type::MAX_INT_WIDTH / 2).contains(width))?;
    c.elementwise(op, &|c, values, types| {
        let wide = types[0].with_element(c, Type::int(2 * width));
        let [lhs, rhs] = [values[0], values[1]].map(|value| c.emit(extend, wide, &[value], &[]));
        let product = llvm::MulOp::emit(c, lhs, rhs);
        let low = llvm::TruncOp::emit(c, types[0], product);
        let shift = c.int(wide, width.into());
        let shifted = llvm::LShrOp::emit(c, product, shift);
        ValueList::from_slice(&[low, llvm::TruncOp::emit(c, types[0], shifted)])
    })
}
