//! Fuses producers into loops: a slice of a result becomes a tile of the op that gives it.

use std::collections::VecDeque;

use tessir_core_dialects::destination::tied_init;
use tessir_core_dialects::scf::{ForallOp, InParallelOp};
use tessir_engine::*;
use tessir_tensor_dialects::linalg::LinalgOp;
use tessir_tensor_dialects::tensor::{self, ExtractSliceOp, Slice, cast_to};

use super::cover::{Update, carried, carrier};
use super::index::{Rollback, attempt, compute};
use super::tile::destinations;
use super::{Refusable, Tile, TileOptions, TiledNest, can_distribute, tile, tileable};

/// A producer is tiled once for each path from it, and those can double with each op. Fusion stops at this many.
const MOST_FUSED: usize = 1 << 12;

/// Replaces `slice` by a tile of the op that gives `result`, and returns that tile. With `dest`, the tile starts from
/// that in place of the result's init. The builder must be before `slice`.
fn replace_slice(b: &mut Builder<'_>, slice: ExtractSliceOp, result: Value, dest: Option<Value>) -> Refusable<Op> {
    let producer = result.defining_op(b).ok_or("no op gives the source of the slice")?;
    let how = tileable(b, producer)?;
    if !producer.has_no_effects(b) {
        return Err("it has effects on memory".into());
    }
    let part = Tile::of_slice(b, slice.slice(b)).ok_or("the slice has strides other than 1")?;
    let position = result.position(b);
    let (op, value) = attempt(b, |b| {
        let iterations = (how.iterations_for)(b, producer, position, &part)?;
        let unused = Rollback::at(b);
        let mut dests = destinations(b, producer)?;
        let unused = unused.built(b);
        dests[position] = dest.unwrap_or(dests[position]);
        let tiled = (how.tile)(b, producer, &iterations, &dests)?;
        for op in unused {
            if op.is_dead(b) {
                b.erase(op);
            }
        }
        Ok((tiled.op, tiled.values[position]))
    })?;
    let dropped = slice.dropped_dims(b);
    let mut value = value;
    if dropped.contains(&true) {
        let all = Slice::whole(b, part.sizes);
        value = ExtractSliceOp::take(b, value, &all, &dropped);
    }
    let ty = slice.result(b).ty(b);
    let value = cast_to(b, value, ty);
    b.replace_op(*slice, &[value]);
    Ok(op)
}

/// Replaces `slice` by a tile of the op that gives its source, and returns that tile. The producer stays.
///
/// # Errors
/// If that op cannot compute just this part, or has effects.
pub fn fuse_slice(cx: &Context, ir: &mut Body, slice: ExtractSliceOp) -> Refusable<Op> {
    let source = slice.source(ir);
    replace_slice(&mut Builder::before(cx, ir, *slice), slice, source, None)
}

/// Has the loop at `used` start from the init of the op that gives that operand, and compute the op where it takes
/// `slice`. The loops must take each element exactly once.
fn fuse_destination(cx: &Context, ir: &mut Body, slice: ExtractSliceOp, used: Use) -> Refusable<Op> {
    let result = used.op.operand(ir, used.index);
    let init = tied_init(ir, result).ok_or("it has no init for the loop to start from")?;
    let carried = slice.source(ir);
    let fused = replace_slice(&mut Builder::before(cx, ir, *slice), slice, result, Some(carried))?;
    ir.set_operand(used.op, used.index, init);
    Ok(fused)
}

/// Takes `slice` straight from the source of a slice that it is taken from.
fn skip_outer_slices(cx: &Context, ir: &mut Body, mut slice: ExtractSliceOp) -> ExtractSliceOp {
    while let Some(outer) = slice.source(ir).defined_by::<ExtractSliceOp>(ir)
        && outer.slice(ir).has_unit_strides(ir)
        && !outer.dropped_dims(ir).contains(&true)
    {
        let b = &mut Builder::before(cx, ir, *slice);
        let mut merged = slice.slice(b);
        for (offset, start) in merged.offsets.iter_mut().zip(outer.slice(b).offsets) {
            *offset = compute(b, [*offset, start], |[offset, start]| offset + start);
        }
        let ty = slice.result(b).ty(b);
        let source = outer.source(b);
        let new = ExtractSliceOp::with_slice(b, ty, source, &merged);
        b.replace_op_with(*slice, *new);
        if outer.is_unused(b) {
            b.erase(*outer);
        }
        slice = new;
    }
    slice
}

fn operand_slices(ir: &Body, op: Op) -> impl Iterator<Item = ExtractSliceOp> {
    op.operands(ir).filter_map(|operand| operand.defined_by(ir))
}

/// [Tiles](tile) `op`, and fuses into the loops each producer that can be, and theirs in turn. With `merges_slices`,
/// it finds producers behind slices too.
///
/// # Errors
/// As [`tile`].
pub fn tile_and_fuse(b: &mut Builder<'_>, op: Op, options: &TileOptions, merges_slices: bool) -> Refusable<TiledNest> {
    let cx = b.cx();
    let is_whole =
        |(dim, amount): (usize, &rewrite::FoldResult)| amount.as_i64(b) == Some(0) || can_distribute(b, op, dim);
    let writes_plainly =
        |op: LinalgOp| op.maps(b)[op.init_range(b)].iter().all(|it| it.is_projected_permutation(false));
    // Where a later tile goes on from an earlier one, the init's producer has to stay before the loops.
    let writes_once =
        options.amounts.iter().enumerate().all(is_whole) && LinalgOp::of(b, op).is_none_or(writes_plainly);
    let nest = tile(b, op, options)?;
    let Some(&outermost) = nest.loops.first() else { return Ok(nest) };
    let mut pending: VecDeque<ExtractSliceOp> = operand_slices(b, nest.op).collect();
    let mut producers = Vec::new();
    while let Some(mut slice) = pending.pop_front().filter(|_| producers.len() < MOST_FUSED) {
        if !slice.is_live(b) {
            continue;
        }
        if merges_slices {
            slice = skip_outer_slices(cx, b, slice);
        }
        let source = slice.source(b);
        let outward = std::iter::successors(carried(b, source), |used| carried(b, used.op.operand(b, used.index)));
        let start = outward.take(nest.loops.len()).find(|used| used.op == outermost);
        let producer = start.map_or(source, |used| used.op.operand(b, used.index)).defining_op(b);
        let fused = match start {
            Some(used) if writes_once => fuse_destination(cx, b, slice, used),
            _ => fuse_slice(cx, b, slice),
        };
        if let Ok(fused) = fused {
            pending.extend(operand_slices(b, fused));
            producers.extend(producer);
        }
    }
    for producer in producers {
        if producer.is_live(b) && producer.is_unused(b) {
            b.erase(producer);
        }
    }
    Ok(nest)
}

/// Computes `producer` at the use `used` inside or by `container`, and returns the op that does.
fn fuse_use(cx: &Context, ir: &mut Body, producer: Op, container: Op, used: Use) -> Refusable<Op> {
    let result = used.op.operand(ir, used.index);
    if let Some(Ok(fused)) = used.op.cast(ir).map(|slice| fuse_slice(cx, ir, slice)) {
        return Ok(fused);
    }
    if used.op != container {
        if used.op.parent(ir).is_some_and(|parent| parent.is::<InParallelOp>(ir)) || !producer.has_no_effects(ir) {
            return Err("it cannot be computed where it is used".into());
        }
        let copy = ir.clone_op(producer, Position::Before(used.op), &mut Mapping::default());
        ir.set_operand(used.op, used.index, copy.result_at(ir, result.position(ir)));
        return Ok(copy);
    }
    if let Some(update) = Update::of(ir, used).filter(|update| update.covers(ir, result))
        && let Some(slice) = update.extraction
    {
        return fuse_destination(cx, ir, slice, used);
    }
    // A thread sees the first value in its part. The elements of no thread still need the producer before the loop.
    let shared = carrier(ir, used).filter(|_| container.is::<ForallOp>(ir));
    let slice = shared.and_then(|shared| shared.users(ir).find_map(|user| user.cast::<ExtractSliceOp>(ir)));
    let slice = slice.ok_or("the loop carries its result, and is not known to take each element of that once")?;
    replace_slice(&mut Builder::before(cx, ir, *slice), slice, result, None)
}

/// Computes each of `producers` where `container` uses it: a tile for a slice, and else a copy. It erases those that
/// nothing else uses, and returns the new ops.
///
/// # Errors
/// If one of them cannot be fused at any use. Others may have been.
pub fn fuse_into(cx: &Context, ir: &mut Body, producers: &[Op], container: Op) -> Refusable<Vec<Op>> {
    if producers.iter().any(|&producer| producer == container || producer.contains(ir, container)) {
        return Err("a producer holds the op that it should be fused into".into());
    }
    let uses = |ir: &Body, producer: Op| -> Vec<Use> {
        let all = producer.results(ir).flat_map(|result| result.uses(ir));
        all.filter(|used| used.op == container || container.contains(ir, used.op)).collect()
    };
    // A consumer comes before its producers, as fusing it gives them their uses.
    let mut order = Vec::new();
    let mut waiting: HashMap<Op, usize> = producers.iter().map(|&producer| (producer, 0)).collect();
    let sources = |op: Op| op.operands(ir).filter_map(|operand| operand.defining_op(ir));
    for source in producers.iter().flat_map(|&producer| sources(producer)) {
        waiting.entry(source).and_modify(|count| *count += 1);
    }
    let mut ready: VecDeque<Op> = producers.iter().copied().filter(|producer| waiting[producer] == 0).collect();
    while let Some(producer) = ready.pop_front() {
        order.push(producer);
        for source in sources(producer) {
            if let Some(count) = waiting.get_mut(&source) {
                *count -= 1;
                ready.extend((*count == 0).then_some(source));
            }
        }
    }
    let mut fused = Vec::new();
    for producer in order {
        let mut outcome = Err(format!("it does not use the '{}'", producer.name(ir)));
        for used in uses(ir, producer) {
            if fused.len() >= MOST_FUSED {
                return Err(format!("it would get more than {MOST_FUSED} copies of producers"));
            }
            if used.op.is_live(ir) && !used.op.is::<tensor::DimOp>(ir) {
                let step = fuse_use(cx, ir, producer, container, used).map(|op| fused.push(op));
                outcome = outcome.or(step.map_err(|why| format!("the '{}' stays, as {why}", producer.name(ir))));
            }
        }
        outcome?;
        if producer.is_unused(ir) {
            ir.erase(producer);
        }
    }
    Ok(fused)
}
