//! Simplifying `vector.transpose`.

use tessir_core_dialects::mixed::StaticList;
use tessir_engine::arena::ValueList;
use tessir_engine::{Body, Builder, Folded, Folder, Type};

use super::masks::Bounds;
use super::{fold_uniform, producer};
use crate::vector::shapes::*;
use crate::vector::{BroadcastOp, FromElementsOp, ShapeCastOp, TransposeOp, build};

/// The type of the result, if it is scalable where the operand is, which the verifier does not ask for.
fn result_type(ir: &Body, op: TransposeOp) -> Option<Type> {
    let ty = op.result(ir).ty(ir);
    (permuted(&dims_of(ir, op.vector(ir).ty(ir)), op.permutation(ir)) == dims_of(ir, ty)).then_some(ty)
}

/// Whether it moves only dimensions of size 1, so that the elements stay in order.
pub(super) fn keeps_order(ir: &Body, op: TransposeOp) -> bool {
    let dims = dims_of(ir, op.vector(ir).ty(ir));
    result_type(ir, op).is_some()
        && op.permutation(ir).iter().filter(|&&dim| dims[dim as usize] != Dim::UNIT).is_sorted()
}

pub fn fold(op: TransposeOp, f: &mut Folder<'_>) -> Option<Folded> {
    let source = op.vector(f);
    let ty = op.result(f).ty(f);
    fold_uniform(f, source, ty).or_else(|| (source.ty(f) == ty && keeps_order(f, op)).then(|| source.into()))
}

/// A transposed mask is a mask of the permuted bounds.
pub fn permute_bounds(op: TransposeOp, b: &mut Builder<'_>) -> Option<()> {
    let bounds = Bounds::of(b, op.vector(b))?;
    let ty = result_type(b, op)?;
    let permutation: StaticList = Some(op.permutation(b)).filter(|permutation| !permutation.is_empty())?.into();
    let mask = bounds.build(b, ty, &permutation);
    build::finish_with(b, op, mask)
}

/// A transpose that keeps the order of elements joins the shape cast before it.
pub fn join_shape_cast(op: TransposeOp, b: &mut Builder<'_>) -> Option<()> {
    let input = op.vector(b).defined_by::<ShapeCastOp>(b).filter(|_| keeps_order(b, op))?.source(b);
    let ty = op.result(b).ty(b);
    let cast = ShapeCastOp::emit(b, ty, input);
    build::finish_with(b, op, cast)
}

/// Two transposes in a row are one.
pub fn join_transposes(op: TransposeOp, b: &mut Builder<'_>) -> Option<()> {
    let inner = producer::<TransposeOp>(b, op, op.vector(b))?;
    let permutation = permuted(inner.permutation(b), op.permutation(b));
    let input = inner.vector(b);
    let ty = op.result(b).ty(b);
    let both = TransposeOp::emit(b, ty, input, &permutation);
    build::finish_with(b, op, both)
}

/// Elements can be put in the new order at once.
pub fn permute_elements(op: TransposeOp, b: &mut Builder<'_>) -> Option<()> {
    let elements = op.vector(b).defined_by::<FromElementsOp>(b)?.elements(b);
    let ty = result_type(b, op)?;
    let from = vector_of(b, op.vector(b)).shape;
    let undo = inverse(op.permutation(b));
    let origin = |position: StaticList| elements.at(linearize(from, &permuted(&position, &undo)) as usize);
    let elements: ValueList = positions(ty.shape(b)?).map(origin).collect();
    let direct = FromElementsOp::emit(b, ty, &elements);
    build::finish_with(b, op, direct)
}

/// A transpose that only moves neighbouring dimensions along which a broadcast repeats joins that broadcast.
pub fn permute_broadcast(op: TransposeOp, b: &mut Builder<'_>) -> Option<()> {
    let input = op.vector(b).defined_by::<BroadcastOp>(b)?.source(b);
    let ty = op.result(b).ty(b);
    let permutation = op.permutation(b);
    let own = dims_of(b, input.ty(b));
    let mut kept = (permutation.len() - own.len()..).zip(&own).filter(|entry| *entry.1 != Dim::UNIT);
    let stays = |place: usize| permutation[..=place].iter().max() == Some(&permutation[place]);
    let is_apart = kept.all(|(place, _)| permutation[place] == place as i64 && stays(place));
    (is_apart && is_broadcastable(b, input.ty(b), ty)).then_some(())?;
    let direct = BroadcastOp::emit(b, ty, input);
    build::finish_with(b, op, direct)
}
