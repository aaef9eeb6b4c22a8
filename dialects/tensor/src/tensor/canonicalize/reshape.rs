//! Patterns of `tensor.expand_shape` and `tensor.collapse_shape`.

use tessir_core_dialects::memref::group_size;
use tessir_core_dialects::memref::regroup::{compose, factor, product, regroup_each};
use tessir_core_dialects::mixed::{self, MixedList, StaticList};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Body, Builder, DYNAMIC, Op, OpKind, Value};

use super::replace_as;
use crate::tensor::{
    CastOp, CollapseShapeOp, ExpandShapeOp, FromElementsOp, Groups, SplatOp, cast_to, shape_of, sharper, with_shape,
};

/// The reshape that makes the source of `op`, and its own source.
fn earlier<T: OpKind>(ir: &Body, op: Op) -> Option<(T, Value)> {
    let maker = op.operand(ir, 0).defining_op(ir).filter(|&maker| maker != op)?;
    Some((maker.cast(ir)?, maker.operand(ir, 0)))
}

fn replace_by_collapse(op: Op, b: &mut Builder<'_>, source: Value, groups: Groups) -> Option<()> {
    let old = op.result_at(b, 0).ty(b);
    let ty = with_shape(b, old, CollapseShapeOp::infer_type(b, source.ty(b), &groups).shape(b)?);
    replace_as(op, b, ty, |b| CollapseShapeOp::emit(b, ty, source, groups))
}

/// The shape that `groups` of `shape` collapse to.
fn collapsed(groups: &Groups, shape: &[i64]) -> StaticList {
    groups.iter().map(|group| group_size(&shape[group.clone()])).collect()
}

/// Replaces `op` by an expansion of `source`, which is cast if the result's type says more or less of its sizes.
fn replace_by_expand(
    op: Op,
    b: &mut Builder<'_>,
    source: Value,
    groups: Groups,
    sizes: impl FnOnce(&mut Builder<'_>) -> MixedList,
) -> Option<()> {
    let ty = op.result_at(b, 0).ty(b);
    let needed = with_shape(b, source.ty(b), &collapsed(&groups, ty.shape(b)?));
    CastOp::is_valid(b, source.ty(b), needed).then_some(())?;
    let sizes = sizes(b);
    let source = cast_to(b, source, needed);
    let new = ExpandShapeOp::with_sizes(b, ty, source, groups, &sizes);
    b.replace_op_with(op, *new);
    Some(())
}

/// Two expansions become one.
pub fn expand_expanded(op: ExpandShapeOp, b: &mut Builder<'_>) -> Option<()> {
    let (inner, source) = earlier::<ExpandShapeOp>(b, *op)?;
    let groups = compose(&inner.reassociation(b), &op.reassociation(b));
    replace_by_expand(*op, b, source, groups, |b| op.mixed_output_shape(b))
}

/// Two collapses become one.
pub fn collapse_collapsed(op: CollapseShapeOp, b: &mut Builder<'_>) -> Option<()> {
    let (inner, source) = earlier::<CollapseShapeOp>(b, *op)?;
    let groups = compose(&op.reassociation(b), &inner.reassociation(b));
    replace_by_collapse(*op, b, source, groups)
}

/// A collapse and an expansion become one of the two, where the sizes show how.
pub fn expand_collapsed(op: ExpandShapeOp, b: &mut Builder<'_>) -> Option<()> {
    let (inner, source) = earlier::<CollapseShapeOp>(b, *op)?;
    let from = (shape_of(b, source), inner.reassociation(b));
    let to = (shape_of(b, op.result(b)), op.reassociation(b));
    if from.0.len() > to.0.len() {
        let groups = regroup_each(from, to)?;
        return replace_by_collapse(*op, b, source, groups);
    }
    let groups = (from.0.len() < to.0.len()).then(|| regroup_each(to, from))??;
    replace_by_expand(*op, b, source, groups, |b| op.mixed_output_shape(b))
}

/// An expansion and a collapse become one of the two, where the groups of one are made of those of the other.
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
    replace_by_expand(*op, b, source, factor(&from, &to)?, |b| {
        let parts = inner.mixed_output_shape(b);
        to.iter().map(|group| product(b, &parts[group.clone()])).collect()
    })
}

/// Makes a splat or a list of elements in the new shape at once.
pub fn reshape_maker(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let source = op.operand(b, 0);
    let maker = source.defining_op(b).filter(|maker| maker.is::<SplatOp>(b) || maker.is::<FromElementsOp>(b))?;
    let result = op.result_at(b, 0);
    [source, result].iter().all(|&tensor| !shape_of(b, tensor).contains(&DYNAMIC)).then_some(())?;
    let ty = result.ty(b);
    let elements = maker.operands(b).to_list();
    let new = match maker.is::<SplatOp>(b) {
        true => SplatOp::emit(b, ty, elements[0], &[]),
        false => FromElementsOp::emit(b, ty, &elements),
    };
    b.replace_op(op, &[new]);
    Some(())
}

/// Moves a cast that forgets from the source to the result.
pub fn collapse_before_cast(op: CollapseShapeOp, b: &mut Builder<'_>) -> Option<()> {
    let source = sharper(b, op.src(b))?;
    let groups = op.reassociation(b);
    (!groups.is_empty() || shape_of(b, source).iter().all(|&size| size == 1 || size == DYNAMIC)).then_some(())?;
    replace_by_collapse(*op, b, source, groups)
}

/// Makes constant sizes static in the groups whose size a cast of the source forgot.
pub fn expand_before_cast(op: ExpandShapeOp, b: &mut Builder<'_>) -> Option<()> {
    let known = shape_of(b, sharper(b, op.src(b))?);
    let groups = op.reassociation(b);
    let mut sizes = op.mixed_output_shape(b);
    let mut shape = StaticList::from_slice(shape_of(b, op.result(b)));
    let mut changed = false;
    for dim in groups.iter().zip(known).filter(|entry| *entry.1 != DYNAMIC).flat_map(|entry| entry.0.clone()) {
        if let (FoldResult::Value(_), DYNAMIC, Some(size @ 0..)) = (sizes[dim], shape[dim], sizes[dim].as_i64(b)) {
            sizes[dim] = mixed::index(b, size);
            shape[dim] = size;
            changed = true;
        }
    }
    let needed = collapsed(&groups, &shape);
    (changed && tessir_core_dialects::memref::may_match(&needed, known)).then_some(())?;
    let source = op.src(b);
    let needed = with_shape(b, source.ty(b), &needed);
    let ty = with_shape(b, op.result(b).ty(b), &shape);
    replace_as(*op, b, ty, |b| {
        let source = cast_to(b, source, needed);
        ExpandShapeOp::with_sizes(b, ty, source, groups, &sizes).result(b)
    })
}
