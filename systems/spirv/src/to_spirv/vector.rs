//! The lowerings of `vector`, for vectors of one dimension.

use tessir_engine::arena::ValueList;
use tessir_engine::{OpKind, Value};
use tessir_spirv_dialects::spirv::*;
use tessir_vector_dialects::vector;

use super::access::Place;
use super::{Lowering, Table, lowerings};

pub(super) const VECTOR: Table = lowerings! {
    vector::ExtractOp => |op, c| {
        let whole = c.adapt(op, vector::ExtractOp::source);
        let ty = c.result_type(*op)?;
        let part = match (op.dynamic_position(c).next(), lane(op.static_position(c))) {
            _ if whole.ty(c) == ty => whole,
            (Some(index), _) => {
                let index = c.value(index);
                VectorExtractDynamicOp::emit(c, whole, index)
            }
            (None, Some(lane)) => CompositeExtractOp::emit(c, ty, whole, vec![lane]),
            (None, None) => UndefOp::emit(c, ty),
        };
        c.finish_with(*op, part)
    },
    vector::InsertOp => |op, c| {
        let values = c.operands(*op);
        let ty = c.result_type(*op)?;
        let whole = match (values.get(2), lane(op.static_position(c))) {
            _ if values[0].ty(c) == ty => values[0],
            (Some(&index), _) => VectorInsertDynamicOp::emit(c, values[1], values[0], index),
            (None, Some(lane)) => CompositeInsertOp::emit(c, values[0], values[1], vec![lane]),
            (None, None) => UndefOp::emit(c, ty),
        };
        c.finish_with(*op, whole)
    },
    vector::LoadOp => |op, c| {
        let ty = c.result_type(*op)?;
        let places = places(c, op.base(c), op.indices(c).to_list(), op.result(c))?;
        let read = |&place: &Place| {
            let cell = LoadOp::emit(c, place.pointer);
            c.unpack(place, cell)
        };
        let parts: ValueList = places.iter().map(read).collect();
        let whole = if let [only] = parts[..] { only } else { c.emit(CompositeConstructOp::DEF, ty, &parts, &[]) };
        c.finish_with(*op, whole)
    },
    vector::StoreOp => |op, c| {
        let places = places(c, op.base(c), op.indices(c).to_list(), op.value_to_store(c))?;
        let whole = c.adapt(op, vector::StoreOp::value_to_store);
        for (lane, &place) in (0..).zip(&places) {
            let part = if places.len() == 1 { whole } else { CompositeExtractOp::part(c, whole, &[lane])? };
            c.write(place, part);
        }
        c.erase(*op);
        Some(())
    },
};

/// The lane at a constant position, unless that is poison.
fn lane(position: &[i64]) -> Option<i32> {
    i32::try_from(*position.first()?).ok().filter(|&lane| lane >= 0)
}

/// Where the parts of `vector` are in `memref`.
fn places(c: &mut Lowering<'_>, memref: Value, indices: ValueList, vector: Value) -> Option<Vec<Place>> {
    let is_element = memref.ty(c).element(c) == Some(vector.ty(c));
    let ty = vector.ty(c);
    let count = if is_element { 1 } else { element_count(c.cx(), c.ty(ty)?).unwrap_or(1) };
    (0..count).map(|lane| c.place_after(memref, &indices, lane)).collect()
}
