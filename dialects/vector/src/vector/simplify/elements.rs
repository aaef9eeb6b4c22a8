//! Simplifying `vector.to_elements` and `vector.from_elements`.

use tessir_core_dialects::mixed::StaticList;
use tessir_engine::arena::ValueList;
use tessir_engine::math::ApInt;
use tessir_engine::{Attr, Builder, Context, Folded, Folder, Type, Value};

use super::{constant_of, elements_at, is_static, producer, set_source, splat_source};
use crate::vector::shapes::{fixed_count, linearize, positions, rank_of, vector_of};
use crate::vector::{BroadcastOp, ExtractOp, FromElementsOp, ShapeCastOp, ToElementsOp, build};

pub fn fold_to(op: ToElementsOp, f: &mut Folder<'_>) -> Option<Folded> {
    let source = op.source(f);
    if let Some(whole) = source.defined_by::<FromElementsOp>(f) {
        return Some(whole.elements(f).collect());
    }
    if let Some(cast) = source.defined_by::<ShapeCastOp>(f) {
        return set_source(f, op, cast.source(f));
    }
    Some(std::iter::repeat_n(splat_source(f, source)?, op.elements(f).len()).collect())
}

/// The elements of a broadcast are those of its operand, repeated.
pub fn elements_of_broadcast(op: ToElementsOp, b: &mut Builder<'_>) -> Option<()> {
    let input = producer::<BroadcastOp>(b, op, op.source(b))?.source(b);
    fixed_count(b, op.source(b).ty(b))?;
    let from = input.ty(b).as_vector(b.cx())?.shape;
    let to = op.source(b).ty(b).shape(b.cx())?;
    let parts = ToElementsOp::build(b, input);
    let origin = |position: StaticList| {
        let indices = position[to.len() - from.len()..].iter().zip(from);
        let position: StaticList = indices.map(|(index, size)| index % size).collect();
        parts.result_at(b, linearize(from, &position) as usize)
    };
    let elements: ValueList = positions(to).map(origin).collect();
    b.replace_op(*op, &elements);
    Some(())
}

pub fn fold_from(op: FromElementsOp, f: &mut Folder<'_>) -> Option<Folded> {
    let ty = op.dest(f).ty(f);
    let elements = op.elements(f);
    if let Some(parts) = elements.at(0).defined_by::<ToElementsOp>(f) {
        return (parts.source(f).ty(f) == ty && parts.elements(f).eq(elements)).then(|| parts.source(f).into());
    }
    let element = ty.element(f).filter(|element| element.is_number())?;
    constant_of(f, ty, elements.map(|value| as_element(f, f.constant(value)?, element))).map(Folded::from)
}

/// A constant as one of type `element`. Another dialect's may be written in a type that it is not held in.
fn as_element(cx: &Context, constant: Attr, element: Type) -> Option<Attr> {
    if constant.ty(cx)? == element {
        return Some(constant);
    }
    let width = element.width().filter(|_| element.is_integer())?;
    let bits = match constant.as_float(cx) {
        Some(float) => Some(float.bits()).filter(|_| float.kind().width() == width)?,
        None => Some(constant.as_int(cx)?.value()).filter(|int| !int.is_negative())?.to_u128()?,
    };
    Some(Attr::ap_int(cx, element, &ApInt::from_u128(width, bits)))
}

/// Equal elements are a broadcast.
pub fn equal_to_broadcast(op: FromElementsOp, b: &mut Builder<'_>) -> Option<()> {
    let first = op.elements(b).at(0);
    op.elements(b).all(|element| element == first).then_some(())?;
    let ty = op.dest(b).ty(b);
    let splat = BroadcastOp::emit(b, ty, first);
    build::finish_with(b, op, splat)
}

/// The elements of one part of a vector, in order, are that part in another shape.
pub fn run_to_shape_cast(op: FromElementsOp, b: &mut Builder<'_>) -> Option<()> {
    let count = op.elements(b).len();
    let first = op.elements(b).at(0).defined_by::<ExtractOp>(b).filter(|_| count > 1)?;
    let source = first.source(b);
    let start = Some(first.static_position(b)).filter(|start| is_static(start))?;
    let range = |depth: usize| elements_at(b, source, &start[..depth]);
    let depth = (0..start.len()).find(|&depth| range(depth).is_some_and(|range| range.len() == count))?;
    let is_next = |(element, number): (Value, usize)| {
        element.defined_by::<ExtractOp>(b).is_some_and(|extract| {
            let position = extract.static_position(b);
            extract.source(b) == source
                && position.len() == rank_of(b, source.ty(b))
                && is_static(position)
                && linearize(vector_of(b, source).shape, position) == number as i64
        })
    };
    op.elements(b).zip(range(depth)?).all(is_next).then_some(())?;
    let position: StaticList = start[..depth].into();
    let ty = op.dest(b).ty(b);
    let part = build::extract(b, source, &position);
    let cast = build::shape_cast(b, ty, part);
    build::finish_with(b, op, cast)
}
