//! The lowerings of `vector`, for vectors of one dimension. A vector of one element becomes that element.

use tessir_core_dialects::arith::AtomicRMWKind;
use tessir_engine::arena::ValueList;
use tessir_engine::{Op, OpKind, Type, Value};
use tessir_spirv_dialects::spirv::*;
use tessir_vector_dialects::vector::shapes::{fixed_count, rank_of};
use tessir_vector_dialects::vector::{self, CombiningKind, POISON_INDEX};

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
        let whole = join(c, ty, &parts);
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
    vector::BroadcastOp => |op, c| {
        let ty = c.result_type(*op)?;
        let source = c.adapt(op, vector::BroadcastOp::source);
        let count = if source.ty(c) == ty { 1 } else { len(c, ty) };
        let whole = join(c, ty, &ValueList::from_elem(source, count as usize));
        c.finish_with(*op, whole)
    },
    vector::FromElementsOp => |op, c| {
        let ty = c.result_type(*op)?;
        let elements = c.operands(*op);
        let whole = join(c, ty, &elements);
        c.finish_with(*op, whole)
    },
    vector::ToElementsOp => |op, c| {
        let whole = c.adapt(op, vector::ToElementsOp::source);
        for (lane, result) in (0..).zip(op.elements(c).to_list()) {
            if !result.is_unused(c) {
                let element = element_at(c, whole, lane);
                c.replace_value(result, element);
            }
        }
        c.erase(*op);
        Some(())
    },
    vector::StepOp => |op, c| {
        let ty = c.result_type(*op)?;
        let numbers: ValueList = (0..len(c, ty)).map(|lane| c.int(c.index_type(), lane)).collect();
        let whole = join(c, ty, &numbers);
        c.finish_with(*op, whole)
    },
    vector::ShapeCastOp => |op, c| {
        let source = op.source(c).ty(c);
        (c.ty(source) == c.result_type(*op)).then_some(())?;
        let source = c.adapt(op, vector::ShapeCastOp::source);
        c.finish_with(*op, source)
    },
    vector::BitCastOp => |op, c| {
        let ty = c.result_type(*op)?;
        for old in [op.source(c), op.result(c)].map(|value| value.ty(c)) {
            let element = old.element_or_self(c);
            let is_native = element != Type::I1 && c.ty(old)?.element_or_self(c).width() == element.width();
            c.require(is_native, "the device holds its elements in a type of another width")?;
        }
        let source = c.adapt(op, vector::BitCastOp::source);
        let cast = if source.ty(c) == ty { source } else { c.emit(BitcastOp::DEF, ty, &[source], &[]) };
        c.finish_with(*op, cast)
    },
    vector::ShuffleOp => |op, c| {
        let mask = op.mask(c).to_vec();
        finish_picking(*op, c, [0, 1], &mask)
    },
    vector::InterleaveOp => |op, c| {
        let half = fixed_count(c, op.lhs(c).ty(c))?;
        finish_picking(*op, c, [0, 1], &Vec::from_iter((0..2 * half).map(|lane| lane / 2 + lane % 2 * half)))
    },
    vector::DeinterleaveOp => |op, c| {
        let ty = c.result_type(*op).filter(|_| rank_of(c, op.source(c).ty(c)) == 1)?;
        let source = c.adapt(op, vector::DeinterleaveOp::source);
        let lanes = 0..len(c, ty);
        let halves = [0, 1].map(|half| Vec::from_iter(lanes.clone().map(|lane| 2 * lane + half)));
        let halves = halves.map(|mask| pick(c, ty, [source, source], &mask));
        c.replace(*op, &halves);
        Some(())
    },
    vector::ExtractStridedSliceOp => |op, c| {
        let start = op.offsets(c).first().copied().unwrap_or(0);
        let count = fixed_count(c, op.result(c).ty(c))?;
        finish_picking(*op, c, [0, 0], &Vec::from_iter(start..start + count))
    },
    vector::InsertStridedSliceOp => |op, c| {
        let start = op.offsets(c)[0];
        let replaced = start..start + fixed_count(c, op.value_to_store(c).ty(c))?;
        let count = fixed_count(c, op.dest(c).ty(c))?;
        let mask = (0..count).map(|lane| if replaced.contains(&lane) { count + lane - start } else { lane });
        finish_picking(*op, c, [1, 0], &Vec::from_iter(mask))
    },
    vector::FMAOp => |op, c| c.map_floats(*op, |c, operands| c.extended::<GlFmaOp, ClFmaOp>(operands)),
    vector::ReductionOp => reduce,
};

/// The number of lanes of a converted type.
fn len(c: &Lowering<'_>, ty: Type) -> i64 {
    fixed_count(c, ty).unwrap_or(1)
}

fn element_at(c: &mut Lowering<'_>, whole: Value, lane: i64) -> Value {
    let element = c.element(whole);
    if whole.ty(c) == element { whole } else { CompositeExtractOp::emit(c, element, whole, vec![lane as i32]) }
}

/// The value of the converted type `ty` that is made of `parts`.
fn join(c: &mut Lowering<'_>, ty: Type, parts: &[Value]) -> Value {
    if let [only] = *parts { only } else { c.emit(CompositeConstructOp::DEF, ty, parts, &[]) }
}

/// The value of the converted type `ty` that has the lanes which `mask` names among those of both `sources`.
fn pick(c: &mut Lowering<'_>, ty: Type, sources: [Value; 2], mask: &[i64]) -> Value {
    if !ty.is_number() && sources.iter().all(|source| !source.ty(c).is_number()) {
        return VectorShuffleOp::emit(c, ty, sources[0], sources[1], mask.iter().map(|&lane| lane as i32).collect());
    }
    let first_len = len(c, sources[0].ty(c));
    let element = |&lane: &i64| match lane {
        POISON_INDEX => element_at(c, sources[0], 0),
        _ if lane < first_len => element_at(c, sources[0], lane),
        _ => element_at(c, sources[1], lane - first_len),
    };
    let elements: ValueList = mask.iter().map(element).collect();
    join(c, ty, &elements)
}

/// Replaces `op` by lanes of its operands at the positions `operands`.
fn finish_picking(op: Op, c: &mut Lowering<'_>, operands: [usize; 2], mask: &[i64]) -> Option<()> {
    let has_one_dimension = op.operands(c).types().all(|ty| rank_of(c, ty) <= 1);
    c.require(has_one_dimension, "a vector has one dimension")?;
    let ty = c.result_type(op)?;
    let sources = operands.map(|position| c.operand(op, position));
    let picked = pick(c, ty, sources, mask);
    c.finish_with(op, picked)
}

fn combiner(kind: CombiningKind, is_float: bool) -> Option<AtomicRMWKind> {
    Some(match kind {
        CombiningKind::Add if is_float => AtomicRMWKind::AddF,
        CombiningKind::Mul if is_float => AtomicRMWKind::MulF,
        CombiningKind::Add => AtomicRMWKind::AddI,
        CombiningKind::Mul => AtomicRMWKind::MulI,
        CombiningKind::MinUI => AtomicRMWKind::MinU,
        CombiningKind::MinSI => AtomicRMWKind::MinS,
        CombiningKind::MaxUI => AtomicRMWKind::MaxU,
        CombiningKind::MaxSI => AtomicRMWKind::MaxS,
        CombiningKind::And => AtomicRMWKind::AndI,
        CombiningKind::Or => AtomicRMWKind::OrI,
        CombiningKind::Xor => AtomicRMWKind::XOrI,
        CombiningKind::MinNumF => AtomicRMWKind::MinNumF,
        CombiningKind::MaxNumF => AtomicRMWKind::MaxNumF,
        CombiningKind::MinimumF => AtomicRMWKind::MinimumF,
        CombiningKind::MaximumF => AtomicRMWKind::MaximumF,
        _ => return None,
    })
}

/// Combines the accumulator and then the lanes in order, as a processor does.
fn reduce(op: vector::ReductionOp, c: &mut Lowering<'_>) -> Option<()> {
    let is_masked = vector::mask_around(c, *op).is_some();
    c.require(!is_masked, "it is masked")?;
    c.require_numbers(*op)?;
    let source = op.dest(c).ty(c);
    let kind = combiner(op.kind(c), source.is_float())?;
    let flags = op.fastmath(c);
    let whole = c.adapt(op, vector::ReductionOp::vector);
    let mut values: ValueList = c.adapt(op, vector::ReductionOp::acc).into_iter().collect();
    values.extend((0..len(c, whole.ty(c))).map(|lane| element_at(c, whole, lane)));
    let result = values.into_iter().reduce(|sum, lane| c.combine(kind, source, [sum, lane], flags))?;
    c.finish_with(*op, result)
}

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
