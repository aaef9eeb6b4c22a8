//! Tiles of `tensor.pad`: a smaller pad of a slice, or only padding where the tile misses the source.

use tessir_core_dialects::arith::{self, CmpIPredicate, ConstantOp};
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_core_dialects::scf::IfOp;
use tessir_engine::arena::ValueList;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{IteratorType, IteratorTypes};
use tessir_tensor_dialects::tensor::{self, ExtractSliceOp, GenerateOp, PadOp, YieldOp, cast_to, shape_of};

use super::index::{clamped, compute, least};
use super::{Refusable, Tile, Tileable, Tiled};

pub(super) const TILEABLE: Tileable = Tileable {
    iterators: |ir, op| IteratorTypes::from_elem(IteratorType::Parallel, shape_of(ir, op.operand(ir, 0)).len()),
    extents,
    tile,
    iterations_for: |_, _, _, part| Ok(part.clone()),
};

fn extents(b: &mut Builder<'_>, op: Op) -> MixedList {
    let op = PadOp::wrap(op);
    let source = op.source(b);
    let shape = op.result(b).ty(b).shape(b.cx()).unwrap_or_default();
    let amounts = op.mixed_low(b).into_iter().zip(op.mixed_high(b));
    let extent = |(dim, (low, high))| match shape[dim] {
        DYNAMIC => {
            let size = tensor::dim(b, source, dim);
            compute(b, [size, low, high], |[size, low, high]| size + low + high)
        }
        size => mixed::index(b, size),
    };
    amounts.enumerate().map(extent).collect()
}

fn tile(b: &mut Builder<'_>, op: Op, tile: &Tile, _: &[Value]) -> Refusable<Tiled> {
    let op = PadOp::wrap(op);
    let mut value = op.constant_padding(b).ok_or("its padding depends on the position")?;
    if let Some(constant) = value.defining_op(b).filter(|constant| constant.parent(b) == Some(*op)) {
        let position = b.position;
        value = b.clone_op(constant, position, &mut Mapping::default()).result_at(b, 0);
    }
    let source = op.source(b);
    let zero = mixed::index(b, 0);
    let mut inside = tile.clone();
    let mut lows = MixedList::from_elem(zero, tile.sizes.len());
    let mut highs = lows.clone();
    let mut misses_always = false;
    let mut misses = None;
    for (dim, (low, high)) in op.mixed_low(b).into_iter().zip(op.mixed_high(b)).enumerate() {
        let [has_low, has_high] = [low, high].map(|amount| amount.as_i64(b) != Some(0));
        if !has_low && !has_high {
            continue;
        }
        let size = tensor::dim(b, source, dim);
        let mut start = tile.offsets[dim];
        if has_low {
            lows[dim] = clamped(b, [low, start], |[low, start]| low - start);
            start = clamped(b, [low, start], |[low, start]| start - low);
        }
        start = least(b, [start, size], |both| both);
        let operands = [size, start, tile.sizes[dim], lows[dim]];
        let mut length = least(b, operands, |[size, start, room, low]| [size - start, room - low]);
        if has_low {
            length = clamped(b, [length], |[length]| length);
        }
        match length.as_i64(b) {
            Some(length) => misses_always |= length == 0,
            None => {
                let length = mixed::to_value(b, length);
                let zero = ConstantOp::index(b, 0);
                let is_empty = arith::CmpIOp::emit(b, length, zero, CmpIPredicate::Eq);
                misses = Some(misses.map_or(is_empty, |others| arith::OrIOp::emit(b, is_empty, others)));
            }
        }
        if has_high {
            highs[dim] = compute(b, [tile.sizes[dim], length, lows[dim]], |[room, length, low]| room - length - low);
        }
        inside.offsets[dim] = start;
        inside.sizes[dim] = length;
    }
    let (shape, dynamic_sizes) = mixed::split(b, &tile.sizes);
    let ty = tensor::with_shape(b, op.result(b).ty(b), &shape);
    let only_padding = |b: &mut Builder<'_>| {
        let generate = GenerateOp::build(b, ty, &dynamic_sizes);
        generate.build_body_region(b, |b, _| YieldOp::build(b, value));
        [generate.result(b)]
    };
    let mut smaller = None;
    let mut padded_slice = |b: &mut Builder<'_>| {
        let slice = inside.slice(b);
        let part = ExtractSliceOp::take(b, source, &slice, &[]);
        let [low, high] = [&lows, &highs].map(|amounts| mixed::statics(b, amounts));
        let inferred = PadOp::infer_shape(shape_of(b, part), &low, &high).unwrap_or_else(|| shape.clone());
        let sharpest: mixed::StaticList = inferred.iter().zip(&shape).map(|(&own, &asked)| own.max(asked)).collect();
        let own_type = tensor::with_shape(b, ty, &sharpest);
        let pad = PadOp::with_value(b, Some(own_type), part, &lows, &highs, value);
        let nofold = op.prop(b, PadOp::NOFOLD);
        b.set_prop(*pad, PadOp::NOFOLD, nofold);
        smaller = Some(*pad);
        let result = pad.result(b);
        [cast_to(b, result, ty)]
    };
    let [result] = match misses {
        _ if misses_always => only_padding(b),
        Some(misses) => [IfOp::with_branches(b, &[ty], misses, only_padding, padded_slice).result_at(b, 0)],
        None => padded_slice(b),
    };
    let op = smaller.or(result.defining_op(b)).expect("an op gives the tile");
    Ok(Tiled { op, values: ValueList::from_elem(result, 1), places: vec![tile.clone()] })
}
