//! Fuses a consumer into the loops that compute its input tile by tile.

use tessir_core_dialects::regions::with_results;
use tessir_core_dialects::scf::{ForOp, ForallOp};
use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::*;
use tessir_tensor_dialects::linalg::LinalgOp;
use tessir_tensor_dialects::tensor::{SliceOp, cast_to};

use super::cover::Update;
use super::index::attempt;
use super::nest::{combine, insert_tiles};
use super::structured::{TILEABLE, iterations_at};
use super::whole::spans;
use super::{Refusable, Tile, TiledNest, can_distribute};

/// Replaces `consumer` by a tile of it in the loops that give its input at `position`, which also give its results
/// from then on.
///
/// # Errors
/// Unless those loops are known to write each element of that input once, its tiles are independent, and all else
/// that it uses is there before the loops.
pub fn fuse_consumer(cx: &Context, ir: &mut Body, consumer: LinalgOp, position: usize) -> Refusable<TiledNest> {
    let input = consumer.inputs(ir).get(position).ok_or("it has no such input")?;
    let outer = input.defining_op(ir).filter(|outer| outer.block(ir) == consumer.block(ir));
    let outer = outer.ok_or("no loop in its block gives that input")?;
    let index = (outer.operands(ir).len() + input.position(ir)).checked_sub(outer.results(ir).len());
    let update = index.and_then(|index| {
        Update::of(ir, Use { op: outer, index }).filter(|update| update.covers(ir, outer.operand(ir, index)))
    });
    let Update { mut loops, insertion, .. } = update.ok_or("its input is not known to be written once in tiles")?;
    let part = Tile::of_slice(ir, insertion.slice(ir)).ok_or("its input is written with strides")?;
    let is_early = |value: Value| {
        value.defining_op(ir).is_none_or(|op| op.block(ir) != outer.block(ir) || op.is_before(ir, outer))
    };
    let others_are_early = consumer.walk(ir).all(|op| {
        op.operands(ir).enumerate().all(|(index, value)| (op, index) == (*consumer, position) || is_early(value))
    });
    if !others_are_early || !consumer.has_no_effects(ir) || insertion.dropped_dims(ir).contains(&true) {
        return Err("it cannot move into the loops, or their tiles lack dimensions".into());
    }
    let first_value = outer.operand(ir, index.unwrap_or_default());
    let maps = consumer.maps_in(cx, ir);
    let is_free = |(dim, index): (usize, &math::AffineExpr)| {
        spans(ir, &part, dim, first_value)
            || index.as_dim().is_some_and(|it| can_distribute(ir, *consumer, it as usize))
    };
    if !maps[position].results().iter().enumerate().all(is_free) {
        return Err("the loops cut one of its reductions".into());
    }
    let innermost = *loops.last().expect("an update has a loop");
    let end = innermost.region(ir, 0).entry(ir).and_then(|block| block.last(ir)).expect("a loop has a terminator");
    let inits = consumer.inits(ir).to_list();
    let b = &mut Builder::before(cx, ir, end);
    // Until the tile is built, the loop's first value stands for the input, and the inits for what will carry them.
    b.set_operand(*consumer, position, first_value);
    let tiled = attempt(b, |b| {
        let iterations = iterations_at(b, consumer, position, &part)?;
        (TILEABLE.tile)(b, *consumer, &iterations, &inits)
    });
    b.set_operand(*consumer, position, input);
    let tiled = tiled?;
    let stand_in = tiled.op.operand(b, position);
    let written = insertion.part(b);
    let ty = stand_in.ty(b);
    let written = cast_to(&mut b.at(Position::Before(tiled.op)), written, ty);
    b.set_operand(tiled.op, position, written);
    if let Some(slice) = stand_in.defining_op(b).filter(|&op| op.is_unused(b) && SliceOp::of(b, op).is_some()) {
        b.erase(slice);
    }
    let mut dests = inits.clone();
    for op in &mut loops {
        (*op, dests) = carry_more(b, *op, &dests);
    }
    for (slice, &dest) in LinalgOp::wrap(tiled.op).inits(b).to_list().into_iter().zip(&dests) {
        let slice = slice.defining_op(b).expect("a tile writes to slices");
        b.set_operand(slice, 0, dest);
    }
    let mut results = ValueList::new();
    match loops.last().and_then(|last| last.cast::<ForallOp>(b)) {
        Some(forall) => combine(b, forall, &tiled, &dests),
        None => results = insert_tiles(b, &tiled, &dests),
    }
    for &op in loops.iter().rev() {
        if let Some(end) = op.cast::<ForOp>(b).map(|op| op.yield_op(b)) {
            let yielded: ValueList = end.operands(b).chain(results).collect();
            b.set_operands(*end, &yielded);
        }
        results = op.results(b).skip(op.results(b).len() - inits.len()).collect();
    }
    b.replace_op(*consumer, &results);
    Ok(TiledNest { op: tiled.op, loops })
}

/// Replaces the loop `op` by one that also carries `more`. Returns it, and the arguments for those.
fn carry_more(b: &mut Builder<'_>, op: Op, more: &[Value]) -> (Op, ValueList) {
    let count = op.results(b).len();
    let types: TypeList = op.results(b).chain(more.iter().copied()).map(|value| value.ty(b)).collect();
    let new = with_results(b, op, &types);
    let group = if new.is::<ForOp>(b) { ForOp::INITS } else { ForallOp::OUTPUTS };
    let carried: ValueList = new.operand_group(b, group).chain(more.iter().copied()).collect();
    b.set_operand_group(new, group, &carried);
    let block = new.region(b, 0).entry(b).expect("a loop has a body");
    let location = new.location(b);
    let arguments = types[count..].iter().map(|&ty| b.add_arg(block, ty, location)).collect();
    let results = new.results(b).slice(..count).to_list();
    b.replace_op(op, &results);
    (new, arguments)
}
