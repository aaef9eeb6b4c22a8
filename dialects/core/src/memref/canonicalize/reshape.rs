//! Patterns for `expand_shape` and `collapse_shape`. Two in a row become one where no layout is involved.

use std::ops::Range;

use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Body, Builder, DYNAMIC, Op, Value};

use super::replace_as;
use crate::arith::{ConstantOp, MulIOp};
use crate::memref::fold::sharper;
use crate::memref::layout::{ranked, times};
use crate::memref::reassociation::group_size;
use crate::memref::{CollapseShapeOp, ExpandShapeOp, Groups};
use crate::mixed::{self, MixedList, count_dynamic};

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

/// The groups that result from grouping the groups `fine` by `coarse`.
fn compose(coarse: &[Range<usize>], fine: &[Range<usize>]) -> Groups {
    coarse.iter().map(|group| fine[group.start].start..fine[group.end - 1].end).collect()
}

/// The inverse of [`compose`]: which of the groups `fine` make each of `whole`, if none is cut.
fn factor(whole: &[Range<usize>], fine: &[Range<usize>]) -> Option<Groups> {
    let mut end = 0;
    let take = |group: &Range<usize>| {
        let start = end;
        end += fine[start..].iter().position(|part| part.end == group.end)? + 1;
        Some(start..end)
    };
    whole.iter().map(take).collect()
}

/// Groups of the sizes `many` that multiply to the sizes `few`, if the number of elements alone decides that they do.
fn regroup(many: &[i64], few: &[i64]) -> Option<Groups> {
    // The shortest run at the start of `sizes` that multiplies to `target`.
    let run = |sizes: &mut dyn Iterator<Item = &i64>, target: i64| {
        let mut product = 1;
        let mut products = sizes.take_while(|&&size| size != DYNAMIC).map(|&size| {
            product = times(product, size);
            product
        });
        products.position(|product| product == target).map(|last| last + 1)
    };
    // The static sizes before the open group are matched from the front, and those after it from the back.
    let open = few.iter().position(|&size| size == DYNAMIC).unwrap_or(few.len().checked_sub(1)?);
    let mut groups = Groups::from_elem(0..0, few.len());
    let mut rest = 0..many.len();
    for dim in 0..open {
        groups[dim] = rest.start..rest.start + run(&mut many[rest.clone()].iter(), few[dim])?;
        rest.start = groups[dim].end;
    }
    for dim in (open + 1..few.len()).rev() {
        groups[dim] = rest.end - run(&mut many[rest.clone()].iter().rev(), few[dim])?..rest.end;
        rest.end = groups[dim].start;
    }
    groups[open] = rest.clone();
    (count_dynamic(few) < 2 && !rest.is_empty() && group_size(&many[rest]) == few[open]).then_some(groups)
}

/// [`regroup`] for two shapes whose groups are known to have equal products.
fn regroup_each(many: (&[i64], Groups), few: (&[i64], Groups)) -> Option<Groups> {
    if many.1.is_empty() {
        return if few.0.is_empty() { Some(Groups::new()) } else { regroup(many.0, few.0) };
    }
    let mut groups = Groups::new();
    for (from, to) in many.1.into_iter().zip(few.1) {
        let inner = regroup(&many.0[from.clone()], &few.0[to])?;
        groups.extend(inner.into_iter().map(|group| from.start + group.start..from.start + group.end));
    }
    Some(groups)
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

fn product(b: &mut Builder<'_>, sizes: &[FoldResult]) -> FoldResult {
    let mut constant = 1i64;
    let mut dynamic = None;
    for &size in sizes {
        match (size.as_i64(b), size) {
            (None, FoldResult::Value(size)) => {
                dynamic = Some(dynamic.map_or(size, |so_far| MulIOp::emit(b, so_far, size)))
            }
            (known, _) => constant = constant.wrapping_mul(known.unwrap_or(1)),
        }
    }
    match dynamic {
        None => mixed::index(b, constant),
        Some(dynamic) if constant == 1 => dynamic.into(),
        Some(dynamic) => {
            let constant = ConstantOp::index(b, constant);
            MulIOp::emit(b, dynamic, constant).into()
        }
    }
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
