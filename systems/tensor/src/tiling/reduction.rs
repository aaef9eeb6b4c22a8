//! Tiles a reduction into partial results, which start from the neutral element and are merged after the loops.

use tessir_core_dialects::arith::ConstantOp;
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_engine::arena::ValueList;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{FillOp, IteratorType, LinalgOp, ReduceOp, YieldOp, shape_of};
use tessir_tensor_dialects::tensor::{self, EmptyOp, ExtractSliceOp};

use super::index::{attempt, compute};
use super::nest::build_nest;
use super::structured::{input_parts, operand_tile, pick, shifted_copy};
use super::{Division, Nest, Refusable, Tile, TileOptions, Tiled, tileable};
use crate::linalg::{Reducer, generalize};

/// For a [`Tileable`](super::Tileable) op whose reductions can be taken apart. A partial result has the dimensions of
/// its result, and then one for each loop that is taken apart.
#[derive(Clone, Copy)]
pub struct PartialReduction {
    /// Builds the first value of each partial result. It gets the extents of the loops, and the added sizes.
    pub start: fn(&mut Builder<'_>, Op, &[FoldResult], &[FoldResult]) -> Refusable<ValueList>,
    /// Builds a tile that adds to the partial results. It gets the loops that are taken apart, and either the one
    /// position along each that the tile reduces into, or none if each iteration has its own.
    pub tile: PartialTile,
    /// Builds an op for each result, which merges its partial result into its init.
    pub merge: fn(&mut Builder<'_>, Op, &[Value]) -> Refusable<Vec<Op>>,
}

interface!(PartialReduction);

/// The function [`PartialReduction::tile`].
pub type PartialTile = fn(&mut Builder<'_>, Op, &Tile, &[Value], &[usize], Option<&[Value]>) -> Refusable<Tiled>;

/// What has taken the place of a reduction.
#[derive(Clone, Debug)]
pub struct TiledReduction {
    /// For each result, the op that gives the first value of its partial result.
    pub fills: Vec<Op>,
    /// The op that computes one tile.
    pub op: Op,
    /// For each result, the op that gives it.
    pub merges: Vec<Op>,
    /// The loops, outermost first.
    pub loops: Vec<Op>,
}

/// Replaces `op` by loops over partial results along the loops `dims`, or along all reductions if there are none.
///
/// With `scf.for`, a partial result has an element for each iteration of a tile. With `scf.forall`, it has one for
/// each tile. Sums and products of floats are rounded in another order.
///
/// # Errors
/// Unless the op works on tensors, only reductions are cut, and each is a sum, a product, an extremum or a bitwise op.
pub fn tile_reduction(b: &mut Builder<'_>, op: Op, dims: &[i64], options: &TileOptions) -> Refusable<TiledReduction> {
    let how = tileable(b, op)?;
    let partial = *op.interface::<PartialReduction>(b).ok_or("it has no reduction that can be taken apart")?;
    let kinds = (how.iterators)(b, op);
    let reduces = |dim: i64| kinds.get(dim as usize) == Some(&IteratorType::Reduction);
    let cuts = options.cuts(b, kinds.len())?;
    if let Some(dim) = cuts.iter().map(|cut| cut.dim as i64).chain(dims.iter().copied()).find(|&dim| !reduces(dim)) {
        return Err(format!("its loop {dim} is no reduction"));
    }
    let is_parallel = options.nest != Nest::For;
    let apart: Vec<_> = cuts.iter().filter(|cut| dims.is_empty() || dims.contains(&(cut.dim as i64))).collect();
    if apart.is_empty() || op.results(b).is_empty() {
        return Err("it needs to work on tensors, and a size for a reduction".into());
    }
    if is_parallel && (apart.len() < cuts.len() || options.division == Division::Steps) {
        return Err("each thread needs a partial result of its own along every loop that is cut".into());
    }
    let loops: Vec<usize> = apart.iter().map(|cut| cut.dim).collect();
    attempt(b, |b| {
        let extents = (how.extents)(b, op);
        let mut added = MixedList::new();
        for cut in &apart {
            added.push(match is_parallel == (options.division == Division::Threads) {
                true => cut.amount,
                false => compute(b, [extents[cut.dim], cut.amount], |[extent, amount]| extent.ceil_div(amount)),
            });
        }
        let starts = (partial.start)(b, op, &extents, &added)?;
        let built = build_nest(b, options, &cuts, &extents, &starts, |b, visit| {
            (partial.tile)(b, op, visit.tile, visit.dests, &loops, is_parallel.then_some(visit.counters))
        })?;
        let merges = (partial.merge)(b, op, &built.results)?;
        let results: ValueList = merges.iter().map(|merge| merge.result_at(b, 0)).collect();
        b.replace_op(op, &results);
        let fills = starts.iter().filter_map(|start| start.defining_op(b)).collect();
        Ok(TiledReduction { fills, op: built.tiled.op, merges, loops: built.loops })
    })
}

pub(super) const STRUCTURED: PartialReduction = PartialReduction { start, tile, merge };

fn start(b: &mut Builder<'_>, op: Op, extents: &[FoldResult], added: &[FoldResult]) -> Refusable<ValueList> {
    let op = LinalgOp::wrap(op);
    let maps = op.maps_in(b.cx(), b);
    let mut starts = ValueList::new();
    for position in op.init_range(b) {
        let neutral = Reducer::of(b, op, position)?.neutral;
        let init = op.operand(b, position);
        let size = |(dim, index): (usize, &AffineExpr)| match index.as_dim() {
            Some(counter) if shape_of(b, init)[dim] == DYNAMIC => extents[counter as usize],
            _ => tensor::dim(b, init, dim),
        };
        let mut sizes: MixedList = maps[position].results().iter().enumerate().map(size).collect();
        // The merge needs the very shape of the init.
        for (size, _) in sizes.iter_mut().zip(shape_of(b, init).to_vec()).filter(|entry| entry.1 == DYNAMIC) {
            *size = mixed::to_value(b, *size).into();
        }
        sizes.extend(added.iter().copied());
        let element = init.ty(b).element_or_self(b);
        let empty = EmptyOp::with_sizes(b, &sizes, element);
        let neutral = ConstantOp::emit(b, neutral);
        starts.push(FillOp::with_body(b, neutral, empty).result_at(b, 0));
    }
    Ok(starts)
}

fn tile(
    b: &mut Builder<'_>,
    op: Op,
    tile: &Tile,
    partials: &[Value],
    loops: &[usize],
    positions: Option<&[Value]>,
) -> Refusable<Tiled> {
    let op = LinalgOp::wrap(op);
    let mut maps: Vec<AffineMap> = op.maps(b).into_iter().cloned().collect();
    let mut operands = input_parts(b, op, tile)?;
    let mut places = Vec::new();
    for (map, &partial) in maps[operands.len()..].iter_mut().zip(partials) {
        let mut place = operand_tile(b, partial, map, tile)?;
        let mut dropped = vec![false; place.sizes.len()];
        dropped.extend(loops.iter().map(|_| positions.is_some()));
        if let Some(positions) = positions {
            place.offsets.extend(positions.iter().map(|&position| position.into()));
            place.sizes.extend(loops.iter().map(|_| mixed::index(b, 1)));
        } else {
            place.offsets.extend(loops.iter().map(|_| mixed::index(b, 0)));
            place.sizes.extend(pick(&tile.sizes, loops));
            let added = loops.iter().map(|&dim| AffineExpr::dim(dim as u32));
            *map = map.with_results(map.results().iter().cloned().chain(added));
        }
        let slice = place.slice(b);
        operands.push(ExtractSliceOp::take(b, partial, &slice, &dropped));
        places.push(place);
    }
    let mut kinds = op.iterator_types(b);
    let copy = shifted_copy(b, op, &operands, &tile.offsets);
    if positions.is_none() {
        loops.iter().for_each(|&dim| kinds[dim] = IteratorType::Parallel);
        let maps: Vec<Attr> = maps.iter().map(|map| Attr::affine_map(b, map)).collect();
        generalize(b, copy).set_indexing_maps(b, &maps).set_iterator_types(b, kinds);
    }
    Ok(Tiled { op: *copy, values: copy.results(b).to_list(), places })
}

fn merge(b: &mut Builder<'_>, op: Op, partials: &[Value]) -> Refusable<Vec<Op>> {
    let op = LinalgOp::wrap(op);
    let mut merges = Vec::new();
    for (position, &partial) in op.init_range(b).zip(partials) {
        let reducer = Reducer::of(b, op, position)?;
        let init = op.operand(b, position);
        let dims: Vec<i64> = (shape_of(b, init).len()..shape_of(b, partial).len()).map(|dim| dim as i64).collect();
        let ty = init.ty(b);
        let merge = ReduceOp::build(b, &[ty], &[partial], &[init], &dims);
        merge.build_body_region(b, |b, elements| {
            let combined = reducer.combine(b, elements[0], elements[1]);
            YieldOp::build(b, &[combined]);
        });
        merges.push(*merge);
    }
    Ok(merges)
}
