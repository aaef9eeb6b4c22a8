//! The canonicalization patterns of `tensor` ops whose operands come from `linalg`, most of them from a fill.

use tessir_core_dialects::affine::composed_folded_apply;
use tessir_core_dialects::regions::with_results;
use tessir_engine::arena::ValueList;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::*;
use tessir_tensor_dialects::linalg::patterns::replace_by_fill;
use tessir_tensor_dialects::linalg::{self, FillOp, LinalgOp};
use tessir_tensor_dialects::tensor::{self, *};

use crate::tensor::result_sizes;

/// How many insertions a pattern looks through.
const FARTHEST: usize = 256;

pub(super) fn extension() -> Extension {
    Extension::new("tensor-linalg-patterns").needs(&[&linalg::DIALECT]).run(|changes| {
        changes.attach_pattern(CastOp::DEF, "sharpen_structured", sharpen_structured);
        changes.attach_pattern(CollapseShapeOp::DEF, "fill_reshaped", fill_reshaped);
        changes.attach_pattern(ConcatOp::DEF, "fill_joined", fill_joined);
        changes.attach_pattern(ExpandShapeOp::DEF, "fill_reshaped", fill_reshaped);
        changes.attach_pattern(ExtractOp::DEF, "extract_filled", extract_filled);
        changes.attach_pattern(InsertSliceOp::DEF, "insert_unpadded", insert_unpadded);
        changes.attach_pattern(PadOp::DEF, "fill_padded", fill_padded);
        Ok(())
    })
}

/// Adds the pattern that moves a cast above a structured op.
pub(super) fn add_cast_pattern(patterns: &mut Patterns) {
    patterns.add_for(CastOp::DEF, 1, sharpen_structured);
}

/// Adds all patterns that take a fill through the `tensor` op that uses it.
pub(super) fn add_fill_patterns(patterns: &mut Patterns) {
    patterns.add_for(CollapseShapeOp::DEF, 1, fill_reshaped).add_for(ExpandShapeOp::DEF, 1, fill_reshaped);
    patterns.add_for(ConcatOp::DEF, 1, fill_joined).add_for(ExtractOp::DEF, 1, extract_filled);
    patterns.add_for(InsertSliceOp::DEF, 1, insert_unpadded).add_for(PadOp::DEF, 1, fill_padded);
}

/// Has a structured op give the type that a cast in the same block claims of its result.
fn sharpen_structured(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let source = op.operand(b, CastOp::SOURCE);
    let ty = op.result_at(b, 0).ty(b);
    let maker = LinalgOp::defining(b, source).filter(|maker| maker.block(b) == op.block(b))?;
    (ty != source.ty(b) && only_forgets(b, ty, source.ty(b))).then_some(())?;
    let result = source.position(b);
    let init = maker.num_inputs(b) + result;
    let mut types = maker.operands(b).type_list();
    types[init] = ty;
    maker.accepts_types(b, types.iter().copied()).then_some(())?;
    b.position = Position::Before(*maker);
    let sharp = maker.retype(b, &types).result_at(b, result);
    b.replace_op(op, &[sharp]);
    Some(())
}

fn fill_reshaped(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let fill: FillOp = op.operand(b, 0).defined_by(b)?;
    let types = op.results(b).type_list();
    let reshape = with_results(b, op, &types);
    let init = fill.output(b);
    b.set_operand(reshape, 0, init);
    let reshaped = reshape.result_at(b, 0);
    replace_by_fill(b, op, fill, reshaped)
}

fn fill_joined(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let first: FillOp = op.operands(b).get(0)?.defined_by(b)?;
    let init = |input: Value| {
        input.defined_by::<FillOp>(b).filter(|fill| fill.fills_with(b, first.value(b))).map(|fill| fill.output(b))
    };
    let inits: ValueList = op.operands(b).map(init).collect::<Option<_>>()?;
    let ty = op.result_at(b, 0).ty(b);
    let dim = ConcatOp::wrap(op).dim(b);
    let joined = ConcatOp::emit(b, ty, &inits, dim);
    replace_by_fill(b, op, first, joined)
}

fn extract_filled(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let value = op.operand(b, ExtractOp::TENSOR).defined_by::<FillOp>(b)?.value(b);
    b.replace_op(op, &[value]);
    Some(())
}

/// Whether `pad` pads with the value of `fill`.
fn pads_like(ir: &Body, pad: PadOp, fill: FillOp) -> bool {
    pad.constant_padding(ir).is_some_and(|padding| fill.fills_with(ir, padding))
}

fn fill_padded(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let pad = PadOp::wrap(op);
    let fill = pad.source(b).defined_by(b).filter(|&fill| pads_like(b, pad, fill))?;
    let padded = pad.result(b);
    let sizes = result_sizes(b, padded).ok()??;
    let ty = padded.ty(b);
    let empty = EmptyOp::with_sizes(b, &sizes, ty);
    let value = fill.value(b);
    let filled = FillOp::with_body(b, value, empty).result_at(b, 0);
    let cast = cast_to(b, filled, ty);
    b.replace_op(op, &[cast]);
    Some(())
}

/// Whether the static parts of two insertions show that they write different elements.
fn are_disjoint(ir: &Body, first: SliceOp, second: SliceOp) -> bool {
    let range = |op: SliceOp, dim: usize| {
        let [offset, size, stride] = op.statics(ir).map(|list| list[dim]);
        (offset != DYNAMIC && size != DYNAMIC && stride > 0).then_some(())?;
        Some((offset, offset.checked_add((size - 1).checked_mul(stride)?)?))
    };
    let mut ranges = (0..first.statics(ir)[0].len()).filter_map(|dim| range(first, dim).zip(range(second, dim)));
    ranges.any(|(first, second)| first.1 < second.0 || second.1 < first.0)
}

/// Inserts a tensor without its padding, where the destination holds that value already.
fn insert_unpadded(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let insertion = SliceOp::of(b, op)?;
    let pad: PadOp = insertion.part(b).defined_by(b)?;
    let dest = insertion.whole(b);
    (shape_of(b, pad.result(b)).len() == shape_of(b, dest).len()).then_some(())?;
    let earlier = |tensor: &Value| {
        let other = SliceOp::of(b, *tensor.defined_by::<InsertSliceOp>(b)?)?;
        are_disjoint(b, other, insertion).then(|| other.whole(b))
    };
    let start = std::iter::successors(Some(dest), earlier).take(FARTHEST).last()?;
    start.defined_by(b).filter(|&fill| pads_like(b, pad, fill))?;
    let mut slice = insertion.slice(b);
    let [low, stride, offset] = [0, 1, 2].map(AffineExpr::symbol);
    let moved = AffineMap::new(0, 3, [low * stride + offset]);
    for (dim, low) in pad.mixed_low(b).into_iter().enumerate() {
        slice.offsets[dim] = composed_folded_apply(b, &moved, &[low, slice.strides[dim], slice.offsets[dim]]);
    }
    let source = pad.source(b);
    slice.sizes = tensor::mixed_sizes(b, source);
    let new = InsertSliceOp::with_slice(b, source, dest, &slice);
    b.replace_op_with(op, *new);
    Some(())
}
