//! Replaces an op by loops over its tiles, or by two parts.

use tessir_core_dialects::destination::tied_init;
use tessir_core_dialects::mixed;
use tessir_engine::arena::ValueList;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{IteratorType, LinalgOp};
use tessir_tensor_dialects::tensor::{EmptyOp, cast_to};

use super::index::{attempt, compute, least};
use super::nest::{build_nest, insert_tiles};
use super::structured::{check_order, writes_apart};
use super::{Division, Nest, Refusable, Tile, TileOptions, tileable};
use crate::tensor::result_sizes;

/// What has taken the place of an op.
#[derive(Clone, Debug)]
pub struct TiledNest {
    /// The op that computes one tile.
    pub op: Op,
    /// The loops around it, outermost first.
    pub loops: Vec<Op>,
}

/// Whether the iterations of the loop `dim` of `op` write apart, so that different threads can run them.
pub fn can_distribute(ir: &Body, op: Op, dim: usize) -> bool {
    match LinalgOp::of(ir, op) {
        Some(op) => dim >= op.num_loops(ir) || writes_apart(ir, op, dim),
        None => !tileable(ir, op).is_ok_and(|how| (how.iterators)(ir, op).get(dim) == Some(&IteratorType::Reduction)),
    }
}

/// For each result of `op`, its init or else a new empty tensor.
pub(super) fn destinations(b: &mut Builder<'_>, op: Op) -> Refusable<ValueList> {
    let results = op.results(b).to_list();
    let destination = |result: Value| {
        if let Some(init) = tied_init(b, result) {
            return Ok(init);
        }
        let sizes = result_sizes(b, result).map_err(|unkept| unkept.message().to_owned())?;
        let ty = result.ty(b);
        let empty = EmptyOp::with_sizes(b, &sizes.ok_or("the sizes of its results are unknown")?, ty);
        Ok(cast_to(b, empty, ty))
    };
    results.into_iter().map(destination).collect()
}

/// Replaces `op` by loops over its tiles. If no loop is cut, it stays.
///
/// # Errors
/// If the options do not fit it, if a tile would not compute its part of the whole, or if threads would write to the
/// same elements.
pub fn tile(b: &mut Builder<'_>, op: Op, options: &TileOptions) -> Refusable<TiledNest> {
    let how = tileable(b, op)?;
    let cuts = options.cuts(b, (how.iterators)(b, op).len())?;
    if cuts.is_empty() {
        return Ok(TiledNest { op, loops: Vec::new() });
    }
    let is_cut = |dim: &usize| cuts.iter().any(|cut| cut.dim == *dim);
    let built = attempt(b, |b| {
        let extents = (how.extents)(b, op);
        let has_one_tile = |dim: usize, amount: FoldResult| match options.division {
            Division::Threads => amount.as_i64(b) == Some(1),
            _ => amount == extents[dim] || amount.as_i64(b).zip(extents[dim].as_i64(b)).is_some_and(|it| it.0 >= it.1),
        };
        let shared = cuts.iter().find(|cut| !has_one_tile(cut.dim, cut.amount) && !can_distribute(b, op, cut.dim));
        if let (Nest::Forall(_), Some(cut)) = (&options.nest, shared) {
            return Err(format!(
                "threads along its loop {} would write the same elements; tile its reduction",
                cut.dim
            ));
        }
        check_order(b, op, |reductions| !reductions.iter().skip(1).any(is_cut))?;
        let dests = destinations(b, op)?;
        build_nest(b, options, &cuts, &extents, &dests, |b, visit| (how.tile)(b, op, visit.tile, visit.dests))
    })?;
    b.replace_op(op, &built.results);
    Ok(TiledNest { op: built.tiled.op, loops: built.loops })
}

/// Tiles each loop of `op` whose size is dynamic by 1.
///
/// # Errors
/// As [`tile`].
pub fn scalarize(b: &mut Builder<'_>, op: LinalgOp) -> Refusable<TiledNest> {
    let sizes: Vec<i64> = op.static_ranges(b).iter().map(|&range| i64::from(range == DYNAMIC)).collect();
    let options = TileOptions::sizes(b, &sizes);
    tile(b, *op, &options)
}

/// Replaces `op` by one op for the first `point` iterations of the loop `dim`, and one for the others. If there are
/// known to be no others, it stays as the first.
///
/// # Errors
/// If it has no such loop, or as [`tile`].
pub fn split(b: &mut Builder<'_>, op: Op, dim: usize, point: FoldResult) -> Refusable<(Op, Option<Op>)> {
    let how = tileable(b, op)?;
    if dim >= (how.iterators)(b, op).len() {
        return Err(format!("it has no loop {dim}"));
    }
    if point.as_i64(b).is_some_and(|point| point < 0) {
        return Err("it cannot be split at a negative point".into());
    }
    check_order(b, op, |reductions| !reductions.iter().skip(1).any(|&inner| inner == dim))?;
    attempt(b, |b| {
        let extents = (how.extents)(b, op);
        let extent = extents[dim];
        let head = least(b, [point, extent], |sizes| sizes);
        let tail = compute(b, [extent, head], |[extent, head]| extent - head);
        if tail.as_i64(b) == Some(0) {
            return Ok((op, None));
        }
        let mut tile = Tile::whole(b, extents);
        tile.may_be_empty = tail.as_i64(b).is_none();
        let mut dests = destinations(b, op)?;
        let mut parts = [op; 2];
        for (part, (offset, size)) in parts.iter_mut().zip([(mixed::index(b, 0), head), (head, tail)]) {
            tile.offsets[dim] = offset;
            tile.sizes[dim] = size;
            let tiled = (how.tile)(b, op, &tile, &dests)?;
            dests = insert_tiles(b, &tiled, &dests);
            *part = tiled.op;
        }
        b.replace_op(op, &dests);
        Ok((parts[0], Some(parts[1])))
    })
}
