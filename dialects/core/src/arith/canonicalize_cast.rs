//! Canonicalization of casts, and of ops on their results.

use tessir_engine::arena::OpState;
use tessir_engine::math::Float;
use tessir_engine::{Body, Builder, Op, OpKind, Type, Value};

use super::canonicalize::{rebuild, replace};
use super::constant::{Number, pair};
use super::fold_cast::{extension_of, format_of, same_before, width_of};
use super::{ExtSIOp, ExtUIOp, FastMathFlags, SIToFPOp, ShRSIOp, ShRUIOp, TruncFOp, TruncIOp, UIToFPOp};

/// Builds an op of the kind of `model`, with default properties.
fn emit_like(b: &mut Builder<'_>, model: Op, ty: Type, operands: &[Value]) -> Value {
    let def = model.def(b);
    b.build(&OpState::new(def).operands(operands).results(&[ty])).result_at(b, 0)
}

/// Replaces `op` by a cast like `inner`, straight from the operand of that.
fn cast_directly(b: &mut Builder<'_>, op: Op, inner: Op) -> Option<()> {
    let ty = op.result_at(b, 0).ty(b);
    let source = inner.operand(b, 0);
    let cast = emit_like(b, inner, ty, &[source]);
    replace(b, op, cast)
}

/// If both operands of `op` are extended in one way from one type: one of the extensions, and both sources.
pub(super) fn extended_operands(ir: &Body, op: Op) -> Option<(Op, [Value; 2])> {
    let [lhs, rhs] = pair(ir, op);
    let lhs = extension_of(ir, lhs)?;
    let rhs = extension_of(ir, rhs)?;
    let sources = [lhs.operand(ir, 0), rhs.operand(ir, 0)];
    (lhs.def(ir) == rhs.def(ir) && sources[0].ty(ir) == sources[1].ty(ir)).then_some((lhs, sources))
}

/// A bitwise op on extended values becomes the extension of that op.
pub(super) fn narrow_bitwise(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let (extension, sources) = extended_operands(b, op)?;
    let narrow_type = sources[0].ty(b);
    let wide_type = op.result_at(b, 0).ty(b);
    let narrow = emit_like(b, op, narrow_type, &sources);
    let wide = emit_like(b, extension, wide_type, &[narrow]);
    replace(b, op, wide)
}

/// The sign of a value that was extended with zeros is zero.
pub(super) fn extend_zeros(op: ExtSIOp, b: &mut Builder<'_>) -> Option<()> {
    let inner = op.input(b).defined_by::<ExtUIOp>(b)?;
    cast_directly(b, *op, *inner)
}

/// A truncation that keeps part of an extension becomes a shorter extension.
pub(super) fn extend_less(op: TruncIOp, b: &mut Builder<'_>) -> Option<()> {
    let inner =
        extension_of(b, op.input(b)).filter(|inner| width_of(b, inner.operand(b, 0)) < width_of(b, op.out(b)))?;
    cast_directly(b, *op, inner)
}

/// A shift need not fill with the sign if the truncation drops just the bits that it fills.
pub(super) fn shift_without_sign(op: TruncIOp, b: &mut Builder<'_>) -> Option<()> {
    let shift = op.input(b).defined_by::<ShRSIOp>(b)?;
    let [value, amount] = pair(b, *shift);
    let is_exact = shift.is_exact(b);
    let ty = op.out(b).ty(b);
    let dropped = width_of(b, value) - width_of(b, op.out(b));
    let bits = tessir_engine::math::ApInt::uniform_in(b, amount.constant(b)?)?.to_u64()?;
    if bits != u64::from(dropped) {
        return None;
    }
    let shifted = ShRUIOp::build(b, value, amount).set_is_exact(b, is_exact).result(b);
    // The truncation's flags spoke of the bits that have changed.
    let truncated = TruncIOp::emit(b, ty, shifted);
    replace(b, op, truncated)
}

/// An integer that is converted exactly and then rounded can be rounded at once. Rounding twice is not the same.
pub(super) fn convert_directly(op: TruncFOp, b: &mut Builder<'_>) -> Option<()> {
    let inner = op.input(b).defining_op(b).filter(|inner| inner.is::<SIToFPOp>(b) || inner.is::<UIToFPOp>(b))?;
    let kind = format_of(b, op.input(b))?;
    let bits = width_of(b, inner.operand(b, 0));
    let magnitude_bits = bits.saturating_sub(inner.is::<SIToFPOp>(b).into());
    let is_exact = magnitude_bits <= kind.precision()
        && kind.has_sign()
        && Float::largest(kind, false).to_f64() >= f64::from(magnitude_bits).exp2();
    // Nor does the first rounding matter if all that it changes is too large for the result anyway.
    let narrow = format_of(b, op.out(b))?;
    let overflows = kind.has_infinity()
        && narrow.has_infinity()
        && 2.0 * Float::largest(narrow, false).to_f64() <= f64::from(kind.precision()).exp2();
    let is_harmless = is_exact || overflows || FastMathFlags::of(b, *op).contains(FastMathFlags::CONTRACT);
    if is_harmless && op.roundingmode(b).is_none() { cast_directly(b, *op, inner) } else { None }
}

/// A cast there and back gives the original value, unless the type in between is narrower.
pub(super) fn cancel_index_casts(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let source = same_before(b, op)?.operand(b, 0);
    let between = op.operand(b, 0);
    let cancels = source.ty(b) == op.result_at(b, 0).ty(b) && width_of(b, between) >= width_of(b, source);
    if cancels && source != op.result_at(b, 0) { replace(b, op, source) } else { None }
}

/// A cast to `index` does the work of an extension `E` before it.
pub(super) fn skip_extension<E: OpKind>(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let source = op.operand(b, 0).defining_op(b).filter(|inner| inner.is::<E>(b))?.operand(b, 0);
    rebuild(b, op, &[source])
}

pub(super) fn merge_bitcasts(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let inner = same_before(b, op)?;
    cast_directly(b, op, inner)
}
