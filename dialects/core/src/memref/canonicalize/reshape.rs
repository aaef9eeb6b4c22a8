//! Patterns for `expand_shape` and `collapse_shape`. Two in a row become one where no layout is involved.

use std::ops::Range;

use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Body, Builder, DYNAMIC, Op, Value};

use super::replace_as;
use crate::memref::fold::sharper;
use crate::memref::layout::ranked;
use crate::memref::reassociation::group_size;
use crate::memref::regroup::{compose, factor, product, regroup_each};
use crate::memref::{CollapseShapeOp, ExpandShapeOp, Groups};
use crate::mixed::{self, MixedList};

/// The reshape that makes the source of `op`, and its own source, if that has no layout.
fn earlier<T: tessir_engine::OpKind>(ir: &Body, op: Op) -> Option<(T, Value)> {
    let maker = op.operand(ir, 0).defining_op(ir).filter(|&maker| maker != op)?;
    let inner = maker.cast(ir)?;
    let source = maker.operand(ir, 0);
    ranked(ir, source).has_identity_layout(ir).then_some((inner, source))
}

fn replace_by_collapse(op: Op, b: &mut Builder<'_>, source: Value, groups: Groups) -> Option<()> {
    let ty = CollapseShapeOp::infer_type(b, ranked(b, source), &groups)?;
    replace_as(op, b, ty, |b| CollapseShapeOp::emit(b, ty, source, groups))
}

fn replace_by_expand(op: Op, b: &mut Builder<'_>, source: Value, groups: Groups, sizes: &[FoldResult]) -> Option<()> {
    let ty = op.result_at(b, 0).ty(b);
    replace_as(op, b, ty, |b| ExpandShapeOp::with_sizes(b, ty, source, groups, sizes).result(b))
}

pub fn expand_expanded(op: ExpandShapeOp, b: &mut Builder<'_>) -> Option<()> {
    let (inner, source) = earlier::<ExpandShapeOp>(b, *op)?;
    let groups = compose(&inner.reassociation(b), &op.reassociation(b));
    let sizes = op.mixed_output_shape(b);
    replace_by_expand(*op, b, source, groups, &sizes)
}

pub fn collapse_collapsed(op: CollapseShapeOp, b: &mut Builder<'_>) -> Option<()> {
    let (inner, source) = earlier::<CollapseShapeOp>(b, *op)?;
    let groups = compose(&op.reassociation(b), &inner.reassociation(b));
    replace_by_collapse(*op, b, source, groups)
}

pub fn expand_collapsed(op: ExpandShapeOp, b: &mut Builder<'_>) -> Option<()> {
    let (inner, source) = earlier::<CollapseShapeOp>(b, *op)?;
    let from = (ranked(b, source).shape, inner.reassociation(b));
    let to = (ranked(b, op.result(b)).shape, op.reassociation(b));
    if from.0.len() > to.0.len() {
        let groups = regroup_each(from, to)?;
        return replace_by_collapse(*op, b, source, groups);
    }
    let groups = (from.0.len() < to.0.len()).then(|| regroup_each(to, from))??;
    let sizes = op.mixed_output_shape(b);
    replace_by_expand(*op, b, source, groups, &sizes)
}

pub fn collapse_expanded(op: CollapseShapeOp, b: &mut Builder<'_>) -> Option<()> {
    let (inner, source) = earlier::<ExpandShapeOp>(b, *op)?;
    let from = inner.reassociation(b);
    let to = op.reassociation(b);
    if from == to {
        return replace_as(*op, b, source.ty(b), |_| source);
    }
    if from.len() >= to.len() {
        return replace_by_collapse(*op, b, source, factor(&to, &from)?);
    }
    let groups = factor(&from, &to)?;
    let parts = inner.mixed_output_shape(b);
    let sizes: MixedList = to.into_iter().map(|group| product(b, &parts[group])).collect();
    replace_by_expand(*op, b, source, groups, &sizes)
}

/// Moves a cast that forgets from the source to the result.
pub fn collapse_before_cast(op: CollapseShapeOp, b: &mut Builder<'_>) -> Option<()> {
    let source = sharper(b, op.src(b))?;
    let groups = op.reassociation(b);
    replace_by_collapse(*op, b, source, groups)
}

/// Moves a cast that forgets from the source to the result, if the sizes that it forgot are constants there too.
pub fn expand_before_cast(op: ExpandShapeOp, b: &mut Builder<'_>) -> Option<()> {
    let source = sharper(b, op.src(b))?;
    let groups = op.reassociation(b);
    let mut sizes = op.mixed_output_shape(b);
    mixed::fold_constants(b, &mut sizes, |size| size >= 0);
    let memref = ranked(b, source);
    let shape = mixed::statics(b, &sizes);
    let fits = |(group, &size): (&Range<usize>, &i64)| {
        group_size(&shape[group.clone()]) == size && (size != DYNAMIC || shape[group.clone()].contains(&DYNAMIC))
    };
    if !groups.iter().zip(memref.shape).all(fits) || shape.iter().any(|&size| size < 0 && size != DYNAMIC) {
        return None;
    }
    let ty = ExpandShapeOp::infer_type(b, memref, &groups, &shape);
    replace_as(*op, b, ty, |b| ExpandShapeOp::with_sizes(b, ty, source, groups, &sizes).result(b))
}
