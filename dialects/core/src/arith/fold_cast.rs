//! Folds of casts. A float constant changes format only if that loses nothing.

use tessir_engine::interned::{AttrKind, DenseElements};
use tessir_engine::math::{ApInt, Float, FloatKind, Rounding};
use tessir_engine::{Attr, Body, Folded, Folder, Op, Value};

use super::constant::{element_width, fold_unary};
use super::{BitcastOp, ExtFOp, ExtSIOp, ExtUIOp, FPToSIOp, FastMathFlags, SIToFPOp, TruncFOp, TruncIOp};

/// The width of the elements of `value`.
pub(super) fn width_of(ir: &Body, value: Value) -> u32 {
    element_width(ir, value.ty(ir))
}

/// The format of the elements of `value`.
pub(super) fn format_of(ir: &Body, value: Value) -> Option<FloatKind> {
    value.ty(ir).element_or_self(ir).as_float()
}

/// The `extsi` or `extui` that defines `value`.
pub(super) fn extension_of(ir: &Body, value: Value) -> Option<Op> {
    value.defining_op(ir).filter(|op| op.is::<ExtSIOp>(ir) || op.is::<ExtUIOp>(ir))
}

/// Whether the operands of `op` come before it. In a graph region they need not, and a rewrite that looks through such
/// an op could go round a cycle for ever.
pub(super) fn is_in_order(ir: &Body, op: Op) -> bool {
    let mut sources = op.operands(ir).filter_map(|operand| operand.defining_op(ir));
    sources.all(|source| source.block(ir) != op.block(ir) || source.is_before(ir, op))
}

/// The op that defines the first operand of `op`, if it is of the same kind.
pub(crate) fn same_before(ir: &Body, op: Op) -> Option<Op> {
    op.operand(ir, 0).defining_op(ir).filter(|inner| inner.def(ir) == op.def(ir) && is_in_order(ir, *inner))
}

/// Makes `op` cast the operand of `inner`.
fn bypass(op: Op, inner: Op, ir: &mut Body) -> Option<Folded> {
    let source = inner.operand(ir, 0);
    ir.set_operand(op, 0, source);
    Some(Folded::InPlace)
}

pub(super) fn resize_signed(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    fold_unary(op, f, |value: &ApInt| Some(value.sext(width_of(f, op.result_at(f, 0)))))
}

pub(super) fn resize_unsigned(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    fold_unary(op, f, |value: &ApInt| Some(value.zext(width_of(f, op.result_at(f, 0)))))
}

pub(super) fn extend_signed(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    resize_signed(op, f).or_else(|| bypass(op, same_before(f, op)?, f))
}

pub(super) fn extend_unsigned(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    resize_unsigned(op, f).or_else(|| bypass(op, same_before(f, op)?, f))
}

pub(super) fn truncate(op: TruncIOp, f: &mut Folder<'_>) -> Option<Folded> {
    let input = op.input(f);
    let out = op.out(f);
    if let Some(extension) = extension_of(f, input) {
        let source = extension.operand(f, 0);
        if source.ty(f) == out.ty(f) {
            return Some(source.into());
        }
        if width_of(f, source) > width_of(f, out) {
            return bypass(*op, extension, f);
        }
    }
    if let Some(inner) = input.defined_by::<TruncIOp>(f) {
        // The outer flags say nothing of the bits that the inner truncation drops.
        let flags = op.overflow_flags(f) & inner.overflow_flags(f);
        op.set_overflow_flags(f, flags);
        return bypass(*op, *inner, f);
    }
    resize_unsigned(*op, f)
}

fn convert_exactly(op: Op, f: &Folder<'_>) -> Option<Folded> {
    let kind = format_of(f, op.result_at(f, 0))?;
    fold_unary(op, f, |value: &Float| {
        let converted = value.convert(kind, Rounding::NearestEven);
        converted.exact.then_some(converted.value)
    })
}

/// Whether every value of the format `narrow` is one of `wide`.
fn holds_all(wide: FloatKind, narrow: FloatKind) -> bool {
    let extremes = [Float::largest(narrow, false), Float::largest(narrow, true), Float::zero(narrow, true)];
    let specials = [Float::from_bits(narrow, 1), Float::infinity(narrow, false), Float::nan(narrow)];
    wide.precision() >= narrow.precision()
        && extremes.iter().chain(&specials).all(|value| value.convert(wide, Rounding::NearestEven).exact)
}

pub(super) fn extend_float(op: ExtFOp, f: &mut Folder<'_>) -> Option<Folded> {
    let contracts = |op: Op| FastMathFlags::of(f, op).contains(FastMathFlags::CONTRACT);
    match op.input(f).defined_by::<TruncFOp>(f) {
        Some(inner) if inner.input(f).ty(f) == op.out(f).ty(f) && contracts(*op) && contracts(*inner) => {
            Some(inner.input(f).into())
        }
        _ => convert_exactly(*op, f),
    }
}

pub(super) fn truncate_float(op: TruncFOp, f: &mut Folder<'_>) -> Option<Folded> {
    let input = op.input(f);
    let out = op.out(f);
    if let Some(extension) = input.defined_by::<ExtFOp>(f) {
        let source = extension.input(f);
        if holds_all(format_of(f, input)?, format_of(f, source)?) {
            if source.ty(f) == out.ty(f) {
                return Some(source.into());
            }
            if width_of(f, source) > width_of(f, out) {
                return bypass(*op, *extension, f);
            }
        }
    }
    convert_exactly(*op, f)
}

pub(super) fn int_to_float(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    let kind = format_of(f, op.result_at(f, 0))?;
    let signed = op.is::<SIToFPOp>(f);
    fold_unary(op, f, |value: &ApInt| Some(Float::from_int(kind, value, signed, Rounding::NearestEven).value))
}

pub(super) fn float_to_int(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    let width = width_of(f, op.result_at(f, 0));
    let signed = op.is::<FPToSIOp>(f);
    fold_unary(op, f, |value: &Float| Some(value.to_int(width, signed, Rounding::TowardZero)?.value))
}

pub(super) fn bitcast(op: BitcastOp, f: &mut Folder<'_>) -> Option<Folded> {
    let input = op.input(f);
    let ty = op.out(f).ty(f);
    if input.ty(f) == ty {
        return Some(f.constant(input).map_or(input.into(), Folded::from));
    }
    let constant = f.constant(input)?;
    let bits = match constant.kind(f) {
        AttrKind::Dense(dense) if !ty.is_memref(f) => {
            return Some(Attr::new(f, AttrKind::Dense(DenseElements { ty, ..dense })).into());
        }
        AttrKind::Int(int) => int.value().to_u128()?,
        AttrKind::Float(value) => value.bits(),
        _ => return crate::ub::PoisonAttr::is(f, constant).then(|| constant.into()),
    };
    Some(Folded::from(match ty.as_float() {
        Some(kind) => Attr::float(f, Float::from_bits(kind, bits)),
        None => Attr::ap_int(f, ty, &ApInt::from_u128(ty.width()?, bits)),
    }))
}
