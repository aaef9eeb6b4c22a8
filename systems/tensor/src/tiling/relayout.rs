//! Tiles of `linalg.pack`, whose loops are its outer dimensions, and of `linalg.unpack`, whose loops are its result's.

use tessir_core_dialects::mixed::{self, MixedList};
use tessir_core_systems::bounds::{self, Quantity};
use tessir_engine::arena::ValueList;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{IteratorType, IteratorTypes, PackOp, Relayout, UnPackOp};
use tessir_tensor_dialects::tensor::{self, EmptyOp, ExtractSliceOp, shape_of};

use super::index::{clamped, compute, known_divisor, least, take_part};
use super::interface::clone_onto;
use super::whole::spans;
use super::{Refusable, Tile, Tileable, Tiled};

pub(super) const PACK: Tileable = Tileable { iterators, extents, tile: tile_pack, iterations_for: outer_part };
pub(super) const UNPACK: Tileable =
    Tileable { iterators, extents, tile: tile_unpack, iterations_for: |_, _, _, part| Ok(part.clone()) };

fn rank(ir: &Body, op: Op) -> usize {
    shape_of(ir, Relayout::of(ir, op).expect("the op packs or unpacks").unpacked(ir)).len()
}

fn iterators(ir: &Body, op: Op) -> IteratorTypes {
    IteratorTypes::from_elem(IteratorType::Parallel, rank(ir, op))
}

fn extents(b: &mut Builder<'_>, op: Op) -> MixedList {
    let dest = op.operand(b, PackOp::DEST);
    (0..rank(b, op)).map(|dim| tensor::dim(b, dest, dim)).collect()
}

fn outer_part(b: &mut Builder<'_>, op: Op, _: usize, part: &Tile) -> Refusable<Tile> {
    let rank = rank(b, op);
    let pack = PackOp::wrap(op);
    let tiles = Relayout::Pack(pack).tiling(b).tiles;
    let is_whole = |dim: usize| {
        part.offsets[dim].as_i64(b) == Some(0) && mixed::is_same(b, part.sizes[dim], tiles[dim - rank])
            || spans(b, part, dim, pack.dest(b))
    };
    if !(rank..part.sizes.len()).all(is_whole) {
        return Err("the slice takes only a part of its inner tiles".into());
    }
    Ok(Tile { offsets: part.offsets[..rank].into(), sizes: part.sizes[..rank].into(), ..*part })
}

fn tile_pack(b: &mut Builder<'_>, op: Op, tile: &Tile, dests: &[Value]) -> Refusable<Tiled> {
    let op = PackOp::wrap(op);
    let tiling = Relayout::Pack(op).tiling(b);
    let source = op.source(b);
    let mut read = tile.clone();
    for outer in 0..tile.sizes.len() {
        let dim = tiling.unpacked_dim(outer);
        let mut offset = tile.offsets[outer];
        let mut size = tile.sizes[outer];
        if let Some(inner) = tiling.tile_of(dim).map(|position| tiling.tiles[position]) {
            offset = compute(b, [offset, inner], |[offset, inner]| offset * inner);
            size = compute(b, [size, inner], |[size, inner]| size * inner);
            if op.padding_value(b).is_some() {
                let whole = tensor::dim(b, source, dim);
                size = least(b, [size, whole, offset], |[size, whole, offset]| [size, whole - offset]);
                if tile.may_be_empty {
                    size = clamped(b, [size], |[size]| size);
                }
            }
        }
        read.offsets[dim] = offset;
        read.sizes[dim] = size;
    }
    let mut place = tile.clone();
    place.offsets.extend(tiling.tiles.iter().map(|_| mixed::index(b, 0)));
    place.sizes.extend(tiling.tiles);
    let slices = [&read, &place].map(|part| part.slice(b));
    let operands = [take_part(b, source, &slices[0])?, take_part(b, dests[0], &slices[1])?];
    let copy = clone_onto(b, *op, &operands);
    Ok(Tiled { op: copy, values: copy.results(b).to_list(), places: vec![place] })
}

/// A tile that starts inside an inner tile is cut out of a larger one that starts with it.
fn tile_unpack(b: &mut Builder<'_>, op: Op, tile: &Tile, dests: &[Value]) -> Refusable<Tiled> {
    let op = UnPackOp::wrap(op);
    let tiling = Relayout::UnPack(op).tiling(b);
    let mut read = tile.clone();
    let mut larger = tile.sizes.clone();
    let mut wanted = Tile::whole(b, tile.sizes.clone());
    let mut is_aligned = true;
    for outer in 0..tile.sizes.len() {
        let dim = tiling.unpacked_dim(outer);
        let mut offset = tile.offsets[dim];
        let mut size = tile.sizes[dim];
        if let Some(inner) = tiling.tile_of(dim).map(|position| tiling.tiles[position]) {
            let divisor = known_divisor(b, offset);
            if divisor == 0 || inner.as_i64(b).is_some_and(|inner| divisor.is_multiple_of(inner as u64)) {
                let is_one = !tile.may_be_empty
                    && divisor != 0
                    && bounds::is_at_most(b, Quantity::of(b, size), Quantity::of(b, inner));
                size = match is_one {
                    true => mixed::index(b, 1),
                    false => compute(b, [size, inner], |[size, inner]| size.ceil_div(inner)),
                };
            } else {
                is_aligned = false;
                wanted.offsets[dim] = compute(b, [offset, inner], |[offset, inner]| offset.modulo(inner));
                let stays_inside = inner
                    .as_i64(b)
                    .zip(size.as_i64(b))
                    .is_some_and(|(inner, size)| size > 0 && inner % size == 0 && divisor.is_multiple_of(size as u64));
                size = match stays_inside {
                    true => mixed::index(b, 1),
                    false => compute(b, [offset, size, inner], |[offset, size, inner]| {
                        (offset.modulo(&inner) + size).ceil_div(inner)
                    }),
                };
                larger[dim] = compute(b, [size, inner], |[count, inner]| count * inner);
            }
            offset = compute(b, [offset, inner], |[offset, inner]| offset.floor_div(inner));
        }
        read.offsets[outer] = offset;
        read.sizes[outer] = size;
    }
    if !is_aligned && tile.may_be_empty {
        return Err("some threads may have no work, and their tiles would start beyond its source".into());
    }
    read.offsets.extend(tiling.tiles.iter().map(|_| mixed::index(b, 0)));
    read.sizes.extend(tiling.tiles);
    let [read, place, wanted] = [&read, tile, &wanted].map(|part| part.slice(b));
    let source = op.source(b);
    let source = take_part(b, source, &read)?;
    let ty = dests[0].ty(b);
    let dest = if is_aligned { take_part(b, dests[0], &place)? } else { EmptyOp::with_sizes(b, &larger, ty) };
    let copy = clone_onto(b, *op, &[source, dest]);
    let result = copy.result_at(b, 0);
    let value = if is_aligned { result } else { ExtractSliceOp::take(b, result, &wanted, &[]) };
    Ok(Tiled { op: copy, values: ValueList::from_elem(value, 1), places: vec![tile.clone()] })
}
