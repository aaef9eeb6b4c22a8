//! The interface that builds the sizes of an op's results from its operands, for `tensor` and `bufferization`.

use tessir_core_dialects::affine::composed_folded_apply;
use tessir_core_dialects::mixed::{self, MixedList, count_dynamic};
use tessir_core_dialects::promises::HasResultShapes;
use tessir_engine::arena::Values;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Body, Builder, DYNAMIC, Extension, Op, OpKind, Result, Value, interface};
use tessir_tensor_dialects::bufferization::{self, AllocTensorOp, MaterializeInDestinationOp};
use tessir_tensor_dialects::tensor::{self, *};

/// For an op whose results' sizes follow from its operands. The function gets the op, the position of a ranked result,
/// and a dimension whose size that result's type lacks. It builds the size without using the op's results, or builds
/// nothing and returns `None`. A dialect promises it by [`HasResultShapes`].
pub struct ResultShapes(pub fn(&mut Builder<'_>, Op, usize, usize) -> Option<FoldResult>);

interface!(ResultShapes);

/// Builds the size of a dimension of `value` without using `value`, if its type has that or its op has
/// [`ResultShapes`]. The operands of that op must be available at the builder's position.
pub fn result_size(b: &mut Builder<'_>, value: Value, dim: usize) -> Option<FoldResult> {
    let size = *value.ty(b).shape(b)?.get(dim)?;
    if size != DYNAMIC {
        return Some(mixed::index(b, size));
    }
    let op = value.defining_op(b)?;
    let &ResultShapes(build) = op.interface(b)?;
    let position = value.position(b);
    build(b, op, position, dim)
}

/// [`result_size`] of each dimension, if all have one.
///
/// # Errors
/// If a size is dynamic, and the extension that the dialect of the value's op promises has not run.
pub fn result_sizes(b: &mut Builder<'_>, value: Value) -> Result<Option<MixedList>> {
    let Some(shape) = value.ty(b).shape(b.cx()) else { return Ok(None) };
    if let Some(op) = value.defining_op(b).filter(|_| shape.contains(&DYNAMIC)) {
        super::promised::<ResultShapes, HasResultShapes>(b, op)?;
    }
    Ok((0..shape.len()).map(|dim| result_size(b, value, dim)).collect())
}

pub(super) fn tensor_extension() -> Extension {
    Extension::new("tensor-result-shapes").needs(&[&tensor::DIALECT]).run(|changes| {
        changes.attach(&tensor::DIALECT, HasResultShapes);
        changes.attach_all([EmptyOp::DEF, GenerateOp::DEF], ResultShapes(listed::<0>));
        changes.attach(SplatOp::DEF, ResultShapes(listed::<{ SplatOp::DYNAMIC_SIZES }>));
        changes.attach_all([InsertOp::DEF, InsertSliceOp::DEF], ResultShapes(of_destination));
        changes.attach(CollapseShapeOp::DEF, ResultShapes(collapsed));
        changes.attach(ConcatOp::DEF, ResultShapes(joined));
        changes.attach(ExpandShapeOp::DEF, ResultShapes(expanded));
        changes.attach(ExtractSliceOp::DEF, ResultShapes(sliced));
        changes.attach(PadOp::DEF, ResultShapes(padded));
        Ok(())
    })
}

pub(super) fn bufferization_extension() -> Extension {
    Extension::new("bufferization-result-shapes").needs(&[&bufferization::DIALECT]).run(|changes| {
        changes.attach(&bufferization::DIALECT, HasResultShapes);
        changes.attach(AllocTensorOp::DEF, ResultShapes(allocated));
        changes.attach(MaterializeInDestinationOp::DEF, ResultShapes(of_destination));
        Ok(())
    })
}

/// The one of `sizes`, a value for each dynamic size of the result of `op`, that is for `dim`.
fn dynamic_size(ir: &Body, op: Op, sizes: Values<'_>, dim: usize) -> Option<FoldResult> {
    sizes.get(count_dynamic(&shape_of(ir, op.result_at(ir, 0))[..dim])).map(Into::into)
}

/// For an op whose operands in `GROUP` are the dynamic sizes.
fn listed<const GROUP: usize>(b: &mut Builder<'_>, op: Op, _: usize, dim: usize) -> Option<FoldResult> {
    dynamic_size(b, op, op.operand_group(b, GROUP), dim)
}

fn of_destination(b: &mut Builder<'_>, op: Op, _: usize, dim: usize) -> Option<FoldResult> {
    let dest = tessir_core_dialects::destination::tied_init(b, op.result_at(b, 0))?;
    Some(tensor::dim(b, dest, dim))
}

fn allocated(b: &mut Builder<'_>, op: Op, _: usize, dim: usize) -> Option<FoldResult> {
    let alloc = AllocTensorOp::wrap(op);
    match alloc.copy(b) {
        Some(copy) => Some(tensor::dim(b, copy, dim)),
        None => dynamic_size(b, op, alloc.dynamic_sizes(b), dim),
    }
}

fn sliced(b: &mut Builder<'_>, op: Op, _: usize, dim: usize) -> Option<FoldResult> {
    Some(SliceOp::of(b, op)?.part_sizes(b)[dim])
}

fn expanded(b: &mut Builder<'_>, op: Op, _: usize, dim: usize) -> Option<FoldResult> {
    Some(ExpandShapeOp::wrap(op).mixed_output_shape(b)[dim])
}

fn collapsed(b: &mut Builder<'_>, op: Op, _: usize, dim: usize) -> Option<FoldResult> {
    let op = CollapseShapeOp::wrap(op);
    let source = op.src(b);
    let sizes: MixedList = op.reassociation(b)[dim].clone().map(|dim| tensor::dim(b, source, dim)).collect();
    let count = sizes.len() as u32;
    let product = (0..count).map(AffineExpr::symbol).reduce(|product, size| product * size)?;
    Some(composed_folded_apply(b, &AffineMap::new(0, count, [product]), &sizes))
}

fn sum(b: &mut Builder<'_>, terms: &[FoldResult]) -> Option<FoldResult> {
    let count = terms.len() as u32;
    let sum = (0..count).map(AffineExpr::dim).reduce(|sum, term| sum + term)?;
    Some(composed_folded_apply(b, &AffineMap::new(count, 0, [sum]), terms))
}

fn padded(b: &mut Builder<'_>, op: Op, _: usize, dim: usize) -> Option<FoldResult> {
    let op = PadOp::wrap(op);
    let source = op.source(b);
    let terms = [tensor::dim(b, source, dim), op.mixed_low(b)[dim], op.mixed_high(b)[dim]];
    sum(b, &terms)
}

fn joined(b: &mut Builder<'_>, op: Op, _: usize, dim: usize) -> Option<FoldResult> {
    let op = ConcatOp::wrap(op);
    let inputs = op.inputs(b).to_list();
    if dim as i64 == op.dim(b) {
        let sizes: MixedList = inputs.into_iter().map(|input| tensor::dim(b, input, dim)).collect();
        return sum(b, &sizes);
    }
    let best = *inputs.iter().find(|&&input| shape_of(b, input)[dim] != DYNAMIC).or(inputs.first())?;
    Some(tensor::dim(b, best, dim))
}
