//! The verifiers of all but the slice ops.

use tessir_core_dialects::memref::{check_count, check_groups, check_same_element, may_equal, may_match};
use tessir_core_dialects::mixed::{self, StaticList, count_dynamic};
use tessir_core_dialects::regions::{only_block, terminator_of};
use tessir_engine::arena::TypeList;
use tessir_engine::interned::element_count;
use tessir_engine::{Body, DYNAMIC, Diagnostic, Op, Result, Scope, Type, Value};

use super::ops::*;
use super::{Groups, shape_of, with_shape};

fn result_shape(ir: &Body, op: Op) -> &[i64] {
    shape_of(ir, op.result_at(ir, 0))
}

/// The error for a `value` of `op` that should have had `shape`.
fn wrong_shape(ir: &Body, op: Op, role: &str, value: Value, shape: &[i64]) -> Diagnostic {
    let found = value.ty(ir);
    let expected = with_shape(ir, found, shape);
    op.error(ir, format_args!("needs the {role} type '{}', but has '{}'", expected.display(ir), found.display(ir)))
}

/// Checks that the operands are the dynamic sizes of the result.
pub(super) fn sizes(op: Op, ir: &Scope<'_>) -> Result {
    check_count(ir, op, "dynamic sizes", count_dynamic(result_shape(ir, op)), op.operands(ir).len())
}

pub(super) fn splat(op: SplatOp, ir: &Scope<'_>) -> Result {
    check_count(ir, *op, "dynamic sizes", count_dynamic(result_shape(ir, *op)), op.dynamic_sizes(ir).len())
}

pub(super) fn from_elements(op: FromElementsOp, ir: &Scope<'_>) -> Result {
    let count = element_count(result_shape(ir, *op)).map_or(usize::MAX, |count| count as usize);
    check_count(ir, *op, "elements", count, op.elements(ir).len())
}

pub(super) fn index_arguments(op: Op, ir: &Body, _: usize) -> TypeList {
    TypeList::from_elem(Type::INDEX, result_shape(ir, op).len())
}

pub(super) fn yielded_element(op: Op, ir: &Scope<'_>) -> Result {
    let end = terminator_of(ir, only_block(ir, op.region(ir, 0)));
    let found = end.operand(ir, 0).ty(ir);
    let expected = op.result_at(ir, 0).ty(ir).element_or_self(ir);
    if found == expected {
        return Ok(());
    }
    let error = op.error(ir, format_args!("must yield '{}', its element type", expected.display(ir)));
    Err(error.with_note(end.location(ir), format!("this yields '{}'", found.display(ir))))
}

pub(super) fn pad(op: PadOp, ir: &Scope<'_>) -> Result {
    let source = shape_of(ir, op.source(ir));
    mixed::verify(ir, *op, "low paddings", source.len(), op.static_low(ir), op.low(ir).len())?;
    mixed::verify(ir, *op, "high paddings", source.len(), op.static_high(ir), op.high(ir).len())?;
    check_same_element(ir, *op, op.source(ir), op.result(ir))?;
    let Some(expected) = PadOp::infer_shape(source, op.static_low(ir), op.static_high(ir)) else {
        return Err(op.error(ir, "pads a dimension to a size that is negative or too large"));
    };
    let found = result_shape(ir, *op);
    let agrees = |(&expected, &found): (&i64, &i64)| expected == found || expected == DYNAMIC;
    if expected.len() == found.len() && expected.iter().zip(found).all(agrees) {
        return Ok(());
    }
    Err(wrong_shape(ir, *op, "result", op.result(ir), &expected))
}

pub(super) fn concat(op: ConcatOp, ir: &Scope<'_>) -> Result {
    let found = result_shape(ir, *op);
    let rank = found.len();
    if op.inputs(ir).is_empty() {
        return Err(op.error(ir, "needs at least one operand"));
    }
    for input in op.inputs(ir) {
        check_same_element(ir, *op, input, op.result(ir))?;
        check_count(ir, *op, "dimensions in each operand, as in its result", rank, shape_of(ir, input).len())?;
    }
    let dim = op.dim(ir);
    if !(0..rank as i64).contains(&dim) {
        return Err(op.error(ir, format_args!("cannot join along dimension {dim} of tensors of rank {rank}")));
    }
    let shapes = op.inputs(ir).map(|input| shape_of(ir, input));
    let Some(expected) = ConcatOp::infer_shape(shapes, dim as usize) else {
        return Err(op.error(ir, format_args!("needs operands whose sizes agree in all dimensions but {dim}")));
    };
    if may_match(&expected, found) { Ok(()) } else { Err(wrong_shape(ir, *op, "result", op.result(ir), &expected)) }
}

pub(super) fn extract(op: ExtractOp, ir: &Scope<'_>) -> Result {
    check_count(ir, *op, "indices", shape_of(ir, op.tensor(ir)).len(), op.indices(ir).len())
}

pub(super) fn insert(op: InsertOp, ir: &Scope<'_>) -> Result {
    check_count(ir, *op, "indices", shape_of(ir, op.dest(ir)).len(), op.indices(ir).len())
}

/// Checks that `parts` holds what `indices` pick along `dims` of `whole`.
fn check_picked(ir: &Body, op: Op, whole: Value, indices: Value, dims: &[i64], (role, parts): (&str, Value)) -> Result {
    let shape = shape_of(ir, whole);
    let rank = shape.len();
    let is_in_range = dims.iter().all(|dim| (0..rank as i64).contains(dim));
    if dims.is_empty() || !is_in_range || !dims.is_sorted_by(|a, b| a < b) {
        return Err(op.error(ir, format_args!("needs at least one dimension, all increasing and below {rank}")));
    }
    let count = dims.len();
    let Some((_, batch)) = shape_of(ir, indices).split_last().filter(|(last, _)| **last == count as i64) else {
        return Err(op.error(ir, format_args!("needs indices whose last size is {count}, its number of dimensions")));
    };
    let picked = |unit: Option<i64>| -> StaticList {
        let size = |(dim, &size): (i64, &i64)| if dims.binary_search(&dim).is_ok() { unit } else { Some(size) };
        batch.iter().copied().chain((0..).zip(shape).filter_map(size)).collect()
    };
    check_same_element(ir, op, whole, parts)?;
    if [Some(1), None].into_iter().any(|unit| with_shape(ir, whole.ty(ir), &picked(unit)) == parts.ty(ir)) {
        return Ok(());
    }
    Err(wrong_shape(ir, op, role, parts, &picked(Some(1))))
}

pub(super) fn gather(op: GatherOp, ir: &Scope<'_>) -> Result {
    check_picked(ir, *op, op.source(ir), op.indices(ir), op.gather_dims(ir), ("result", op.result(ir)))
}

pub(super) fn scatter(op: ScatterOp, ir: &Scope<'_>) -> Result {
    if !op.unique(ir) {
        return Err(op.error(ir, "must be marked `unique`, since two writes to one place have no order"));
    }
    check_picked(ir, *op, op.dest(ir), op.indices(ir), op.scatter_dims(ir), ("source", op.source(ir)))
}

pub(super) fn reshape(op: ReshapeOp, ir: &Scope<'_>) -> Result {
    check_same_element(ir, *op, op.source(ir), op.result(ir))?;
    let Some(shape) = op.result(ir).ty(ir).shape(ir) else { return Ok(()) };
    let before = op.source(ir).ty(ir).shape(ir).and_then(element_count).unwrap_or(DYNAMIC);
    let after = element_count(shape).unwrap_or(DYNAMIC);
    if !may_equal(before, after) {
        return Err(op.error(ir, format_args!("cannot reshape {before} elements to {after}")));
    }
    let rank = shape.len();
    if shape_of(ir, op.shape(ir)) != [rank as i64] {
        return Err(op.error(ir, format_args!("needs a shape of the static length {rank}, the rank of its result")));
    }
    Ok(())
}

/// A dynamic size may be 1, so it can come from rank 0 or go there.
fn check_reshape(ir: &Body, op: Op, groups: &Groups, collapsed: &[i64], expanded: &[i64]) -> Result {
    if groups.is_empty() && collapsed.is_empty() && expanded.iter().all(|&size| may_equal(size, 1)) {
        return Ok(());
    }
    check_groups(ir, op, groups, collapsed, expanded)
}

pub(super) fn expand(op: ExpandShapeOp, ir: &Scope<'_>) -> Result {
    let shape = result_shape(ir, *op);
    mixed::verify(ir, *op, "output sizes", shape.len(), op.static_output_shape(ir), op.output_shape(ir).len())?;
    check_reshape(ir, *op, &op.reassociation(ir), shape_of(ir, op.src(ir)), shape)?;
    check_same_element(ir, *op, op.src(ir), op.result(ir))
}

pub(super) fn collapse(op: CollapseShapeOp, ir: &Scope<'_>) -> Result {
    check_reshape(ir, *op, &op.reassociation(ir), result_shape(ir, *op), shape_of(ir, op.src(ir)))?;
    check_same_element(ir, *op, op.src(ir), op.result(ir))
}
