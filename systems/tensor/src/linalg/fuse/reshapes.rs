//! Moves expansions up and collapses down, past pads and past each other.

use std::ops::Range;

use tessir_core_dialects::mixed::{self, MixedList, count_dynamic};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_tensor_dialects::tensor::{self, CollapseShapeOp, ExpandShapeOp, Groups, PadOp, shape_of};

use crate::linalg::pad::{amounts, padding_before};

pub fn add_patterns(patterns: &mut Patterns) {
    patterns.add(pad_before_collapse).add(expand_before_pad).add(expand_before_collapse);
}

/// The low and the high padding of `pad` for dimensions expanded by `groups`, unless one that it pads is split.
fn expanded_padding(ir: &Body, pad: PadOp, groups: &[Range<usize>]) -> Option<[MixedList; 2]> {
    pad.constant_padding(ir).filter(|_| !groups.is_empty())?;
    let expand = |list: MixedList| {
        let mut expanded = MixedList::new();
        for (amount, group) in list.into_iter().zip(groups) {
            (group.len() == 1 || amount.as_i64(ir) == Some(0)).then_some(())?;
            expanded.extend(std::iter::repeat_n(amount, group.len()));
        }
        Some(expanded)
    };
    let [low, high] = amounts(ir, pad);
    Some([expand(low)?, expand(high)?])
}

/// Builds `source` padded as by `like`.
fn pad_like(b: &mut Builder<'_>, like: PadOp, ty: Type, source: Value, [low, high]: &[MixedList; 2]) -> Option<Value> {
    let value = padding_before(b, like)?;
    let nofold = like.nofold(b);
    Some(PadOp::with_value(b, Some(ty), source, low, high, value).set_nofold(b, nofold).result(b))
}

fn pad_before_collapse(pad: PadOp, b: &mut Builder<'_>) -> Option<()> {
    let collapse: CollapseShapeOp = pad.source(b).defined_by(b)?;
    pad.source(b).single_use(b)?;
    let groups = collapse.reassociation(b);
    let padding = expanded_padding(b, pad, &groups)?;
    let source = collapse.src(b);
    let old = pad.result(b).ty(b);
    let mut shape = mixed::StaticList::from_slice(shape_of(b, source));
    for (group, &size) in groups.iter().zip(old.shape(b)?).filter(|entry| entry.0.len() == 1) {
        shape[group.start] = size;
    }
    let ty = tensor::with_shape(b, old, &shape);
    (CollapseShapeOp::infer_type(b, ty, &groups) == old).then_some(())?;
    let padded = pad_like(b, pad, ty, source, &padding)?;
    let collapsed = CollapseShapeOp::emit(b, old, padded, groups);
    b.replace_op(*pad, &[collapsed]);
    Some(())
}

fn expand_before_pad(expand: ExpandShapeOp, b: &mut Builder<'_>) -> Option<()> {
    let pad: PadOp = expand.src(b).defined_by(b)?;
    expand.src(b).single_use(b)?;
    let groups = expand.reassociation(b);
    let padding = expanded_padding(b, pad, &groups)?;
    let source = pad.source(b);
    let old = expand.result(b).ty(b);
    let mut shape = mixed::StaticList::from_slice(old.shape(b)?);
    let unsplit = || groups.iter().enumerate().filter(|entry| entry.1.len() == 1);
    unsplit().for_each(|(dim, group)| shape[group.start] = shape_of(b, source)[dim]);
    let ty = tensor::with_shape(b, old, &shape);
    let [low, high] = padding.each_ref().map(|list| mixed::statics(b, list));
    let inferred = PadOp::infer_shape(&shape, &low, &high)?;
    let fits = inferred.iter().zip(old.shape(b)?).all(|(&inferred, &size)| inferred == DYNAMIC || inferred == size);
    (fits && CollapseShapeOp::infer_type(b, ty, &groups) == source.ty(b)).then_some(())?;
    let mut sizes = expand.mixed_output_shape(b);
    unsplit().for_each(|(dim, group)| sizes[group.start] = tensor::dim(b, source, dim));
    let expanded = ExpandShapeOp::with_sizes(b, ty, source, groups, &sizes).result(b);
    let padded = pad_like(b, pad, old, expanded, &padding)?;
    b.replace_op(*expand, &[padded]);
    Some(())
}

/// Swaps a collapse and an expansion that regroup different dimensions.
fn expand_before_collapse(expand: ExpandShapeOp, b: &mut Builder<'_>) -> Option<()> {
    let collapse: CollapseShapeOp = expand.src(b).defined_by(b)?;
    let source = collapse.src(b);
    let old = expand.result(b).ty(b);
    let [from, to] = [source.ty(b), old].map(|ty| ty.shape(b.cx()).unwrap_or_default());
    let pairs: Vec<_> = collapse.reassociation(b).into_iter().zip(expand.reassociation(b)).collect();
    let is_same = |joined: &Range<usize>, split: &Range<usize>| {
        from[joined.clone()] == to[split.clone()] && count_dynamic(&from[joined.clone()]) < 2
    };
    let are_apart = |(joined, split): &(_, _)| is_same(joined, split) || (joined.len() == 1) != (split.len() == 1);
    (!pairs.is_empty() && pairs.iter().all(are_apart)).then_some(())?;
    let listed = expand.mixed_output_shape(b);
    let mut sizes = MixedList::new();
    let mut shape = mixed::StaticList::new();
    let mut expanding = Groups::new();
    let mut collapsing = Groups::new();
    for (joined, split) in pairs {
        let start = sizes.len();
        if split.len() >= joined.len() {
            sizes.extend_from_slice(&listed[split.clone()]);
            shape.extend_from_slice(&to[split.clone()]);
        } else {
            sizes.extend(joined.clone().map(|dim| -> FoldResult { tensor::dim(b, source, dim) }));
            shape.extend_from_slice(&from[joined.clone()]);
        }
        let all = start..sizes.len();
        for (groups, count) in [(&mut expanding, joined.len()), (&mut collapsing, split.len())] {
            match count {
                1 => groups.push(all.clone()),
                _ => groups.extend(all.clone().map(|dim| dim..dim + 1)),
            }
        }
    }
    let mut value = source;
    if expanding.len() < sizes.len() {
        let ty = tensor::with_shape(b, old, &shape);
        value = ExpandShapeOp::with_sizes(b, ty, value, expanding, &sizes).result(b);
    }
    if collapsing.len() < sizes.len() {
        value = CollapseShapeOp::emit(b, old, value, collapsing);
    }
    let value = tensor::cast_to(b, value, old);
    b.replace_op(*expand, &[value]);
    Some(())
}
