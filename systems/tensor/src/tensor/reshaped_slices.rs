//! Patterns for a slice next to a reshape.

use std::ops::Range;

use tessir_core_dialects::memref::Slice;
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_engine::*;
use tessir_tensor_dialects::tensor::{
    CollapseShapeOp, ExpandShapeOp, ExtractSliceOp, InsertSliceOp, ParallelInsertSliceOp, SliceOp, cast_to, shape_of,
    with_shape,
};

use super::slices::advance;

/// Adds the patterns that let a slice add or drop dimensions of size 1 in place of a reshape.
pub fn add_reshape_folding_patterns(patterns: &mut Patterns) {
    for def in [ExpandShapeOp::DEF, CollapseShapeOp::DEF] {
        patterns.add_for(def, 1, extract_reshaped);
    }
    for def in [InsertSliceOp::DEF, ParallelInsertSliceOp::DEF] {
        patterns.add_for(def, 1, insert_unreshaped);
    }
}

/// Whether `short` is `long` without some sizes that are 1.
fn drops_only_units(long: &[i64], short: &[i64]) -> bool {
    let mut short = short.iter().peekable();
    long.iter().all(|size| short.next_if_eq(&size).is_some() || *size == 1) && short.next().is_none()
}

/// Whether `reshape` only adds or drops sizes that are 1, and `other`, one of its two tensors, can be the part of `op`.
fn can_be_part(ir: &Body, op: SliceOp, reshape: Op, other: Value) -> bool {
    let [source, result] = [reshape.operand(ir, 0), reshape.result_at(ir, 0)].map(|tensor| shape_of(ir, tensor));
    (drops_only_units(source, result) || drops_only_units(result, source))
        && drops_only_units(op.statics(ir)[1], shape_of(ir, other))
}

fn extract_reshaped(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let source = op.operand(b, 0);
    let extraction = source.defined_by::<ExtractSliceOp>(b)?;
    let result = op.result_at(b, 0);
    let is_worthwhile = op.is::<ExpandShapeOp>(b) || source.single_use(b).is_some();
    (is_worthwhile && can_be_part(b, extraction.into(), op, result)).then_some(())?;
    let direct = ExtractSliceOp::with_slice(b, result.ty(b), extraction.source(b), &extraction.slice(b));
    b.replace_op_with(op, *direct);
    Some(())
}

fn insert_unreshaped(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let insertion = SliceOp::of(b, op)?;
    let reshape =
        insertion.part(b).defining_op(b).filter(|op| op.is::<ExpandShapeOp>(b) || op.is::<CollapseShapeOp>(b))?;
    let source = reshape.operand(b, 0);
    can_be_part(b, insertion, reshape, source).then(|| b.set_operand(op, InsertSliceOp::SOURCE, source))
}

/// Adds the patterns that slice the source of a reshape, and reshape only the slice.
pub fn add_bubble_up_patterns(patterns: &mut Patterns) {
    patterns.add(slice_before_expansion).add(slice_before_collapse);
}

/// The slice of `op`, if it keeps its rank and has no gaps.
fn dense_slice(ir: &Body, op: ExtractSliceOp) -> Option<Slice> {
    let slice = op.slice(ir);
    (slice.has_unit_strides(ir) && shape_of(ir, op.result(ir)).len() == slice.sizes.len()).then_some(slice)
}

fn slice_before_expansion(op: ExtractSliceOp, b: &mut Builder<'_>) -> Option<()> {
    let cx = b.cx();
    let expansion = op.source(b).defined_by::<ExpandShapeOp>(b)?;
    let slice = dense_slice(b, op)?;
    let groups = expansion.reassociation(b);
    let whole = expansion.mixed_output_shape(b);
    let is_full =
        |dim: usize| slice.offsets[dim].as_i64(b) == Some(0) && mixed::is_same(b, slice.sizes[dim], whole[dim]);
    let is_contiguous = |group: &Range<usize>| {
        group.clone().skip_while(|&dim| slice.sizes[dim].as_i64(b) == Some(1)).skip(1).all(is_full)
    };
    // Each dynamic size must leave its group dynamic.
    let is_known =
        |dim: usize| matches!(slice.sizes[dim], rewrite::FoldResult::Value(size) if size.constant(b).is_some());
    (groups.iter().all(is_contiguous) && !(0..whole.len()).any(is_known)).then_some(())?;

    let zero = mixed::index(cx, 0);
    let mut flat = Slice::whole(cx, groups.iter().map(|_| mixed::index(cx, 1)).collect());
    for (position, group) in groups.iter().enumerate() {
        for dim in group.clone() {
            flat.offsets[position] = advance(b, slice.offsets[dim], flat.offsets[position], whole[dim]);
            flat.sizes[position] = advance(b, zero, flat.sizes[position], slice.sizes[dim]);
        }
    }
    let ty = op.result(b).ty(b);
    let part = ExtractSliceOp::take(b, expansion.src(b), &flat, &[]);
    let part = cast_to(b, part, CollapseShapeOp::infer_type(cx, ty, &groups));
    let expanded = ExpandShapeOp::with_sizes(b, ty, part, groups, &slice.sizes);
    b.replace_op_with(*op, *expanded);
    Some(())
}

/// The offsets and sizes, innermost first, of `size` elements from `offset` in a group with the static sizes `shape`.
fn split_run(shape: &[i64], mut offset: i64, mut size: i64) -> Option<Vec<(i64, i64)>> {
    let mut parts = Vec::new();
    for &extent in shape.iter().rev() {
        (extent > 0 && offset >= 0 && size > 0).then_some(())?;
        let start = offset % extent;
        if size > extent {
            (start == 0 && size % extent == 0).then(|| parts.push((0, extent)))?;
            size /= extent;
        } else {
            (start + size <= extent).then(|| parts.push((start, size)))?;
            size = 1;
        }
        offset /= extent;
    }
    (size == 1 && offset == 0).then_some(parts)
}

fn slice_before_collapse(op: ExtractSliceOp, b: &mut Builder<'_>) -> Option<()> {
    let cx = b.cx();
    let collapse = op.source(b).defined_by::<CollapseShapeOp>(b)?;
    let slice = dense_slice(b, op)?;
    let source = collapse.src(b);
    let shape = source.ty(b).shape(cx)?;
    let groups = collapse.reassociation(b);
    let mut wide = Slice::whole(cx, shape.iter().map(|_| mixed::index(cx, 1)).collect::<MixedList>());
    for (position, group) in groups.iter().enumerate() {
        let offset = slice.offsets[position];
        let size = slice.sizes[position];
        let long: Vec<usize> = group.clone().filter(|&dim| shape[dim] != 1).collect();
        if long.len() <= 1 {
            let dim = long.first().copied().unwrap_or(group.start);
            wide.offsets[dim] = offset;
            wide.sizes[dim] = size;
            continue;
        }
        let parts = split_run(&shape[group.clone()], offset.as_i64(b)?, size.as_i64(b)?)?;
        for (dim, (offset, size)) in group.clone().rev().zip(parts) {
            wide.offsets[dim] = mixed::index(cx, offset);
            wide.sizes[dim] = mixed::index(cx, size);
        }
    }
    let part_type = with_shape(cx, source.ty(b), &mixed::statics(cx, &wide.sizes));
    let part = ExtractSliceOp::with_slice(b, part_type, source, &wide).result(b);
    let collapsed = CollapseShapeOp::with_groups(b, part, groups);
    let collapsed = cast_to(b, collapsed, op.result(b).ty(b));
    b.replace_op(*op, &[collapsed]);
    Some(())
}
