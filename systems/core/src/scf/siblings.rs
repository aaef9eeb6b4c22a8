//! Fusing two loops of one block that do not depend on each other.

use tessir_core_dialects::mixed;
use tessir_core_dialects::regions::{only_block, terminator_of, with_results};
use tessir_core_dialects::scf::{ForOp, ForallOp};
use tessir_engine::arena::ValueList;
use tessir_engine::*;

use super::accesses::{accesses, may_conflict, may_conflict_across};
use crate::affine::alias::Arguments;

/// How many counters two loops have, and the group of their initial values, if they run through the same values.
fn common_shape(ir: &Body, target: Op, source: Op) -> Option<(usize, usize)> {
    if let (Some(target), Some(source)) = (target.cast::<ForOp>(ir), source.cast::<ForOp>(ir)) {
        let mut bounds = target.operands(ir).zip(source.operands(ir)).take(ForOp::INITS);
        let are_same =
            bounds.all(|(one, other)| one.ty(ir) == other.ty(ir) && mixed::is_same(ir, one.into(), other.into()));
        return (are_same && target.unsigned_cmp(ir) == source.unsigned_cmp(ir)).then_some((1, ForOp::INITS));
    }
    let target = target.cast::<ForallOp>(ir)?;
    let source = source.cast::<ForallOp>(ir)?;
    let are_same = target.bounds(ir).iter().zip(&source.bounds(ir)).all(|(one, other)| mixed::are_same(ir, one, other));
    (are_same && target.mapping(ir) == source.mapping(ir)).then(|| (target.rank(ir), ForallOp::OUTPUTS))
}

/// Checks that `target` can run in the place of `source`.
fn check_movable(ir: &Body, target: Op, source: Op, rank: usize, arguments: Arguments) -> Result<(), &'static str> {
    let (first, last) = if target.is_before(ir, source) { (target, source) } else { (source, target) };
    let span: Vec<Op> = std::iter::successors(Some(first), |&op| op.next(ir).filter(|_| op != last)).collect();
    let passed: HashSet<Op> = span.iter().filter(|&&op| op != target).flat_map(|op| op.walk(ir)).collect();
    if target.results(ir).flat_map(|result| result.users(ir)).any(|user| passed.contains(&user)) {
        return Err("a result of the target is used by the other loop or before it");
    }
    let mut definers = target.walk(ir).flat_map(|op| op.operands(ir)).filter_map(|value| value.defining_op(ir));
    if definers.any(|definer| passed.contains(&definer)) {
        return Err("the target uses a value that is computed by the other loop or after it");
    }
    let moved = accesses(ir, [target]);
    if may_conflict(ir, &moved, &accesses(ir, span[1..span.len() - 1].iter().copied()), arguments) {
        return Err("the target may touch the same memory as an op between the loops");
    }
    let others = accesses(ir, [source]);
    let counters = |dim| [target, source].map(|op| op.region(ir, 0).args(ir).at(dim));
    if (0..rank).any(|dim| may_conflict_across(ir, &moved, &others, counters(dim), arguments)) {
        return Err("one loop may touch memory that another iteration of the other writes");
    }
    Ok(())
}

/// Moves the body of `target` into `source`. They are two `scf.for` or two `scf.forall`. Returns the loop that takes
/// the place of `source`, and has the results of `target` and then those of `source`.
///
/// # Errors
/// Unless they are in one block, have the same bounds, and can run in step.
pub fn fuse_siblings(
    cx: &Context,
    ir: &mut Body,
    target: Op,
    source: Op,
    arguments: Arguments,
) -> Result<Op, &'static str> {
    if target == source || target.block(ir) != source.block(ir) {
        return Err("the loops must be two different ops of one block");
    }
    let (rank, inits) = common_shape(ir, target, source)
        .ok_or("the loops must both be 'scf.for' or both 'scf.forall', with the same bounds, steps and mapping")?;
    check_movable(ir, target, source, rank, arguments)?;

    let b = &mut Builder::before(cx, ir, source);
    let [moved, body] = [target, source].map(|op| only_block(b, op.region(b, 0)));
    let [moved_end, end] = [moved, body].map(|block| terminator_of(b, block));
    let mut values = body.args(b).slice(..rank).to_list();
    for (position, argument) in moved.args(b).to_list().into_iter().enumerate().skip(rank) {
        let ty = argument.ty(b);
        let location = argument.location(b);
        values.push(b.insert_arg(body, position, ty, location));
    }
    let goes_first = target.is_before(b, source) || target.has_no_effects(b);
    let position = if goes_first { Position::start(b, body) } else { Position::Before(end) };
    b.inline_block(moved, position, &values);
    if end.regions(b).len() == 0 {
        let yielded: ValueList = moved_end.operands(b).chain(end.operands(b)).collect();
        b.set_operands(end, &yielded);
    } else {
        let [moved_writes, writes] = [moved_end, end].map(|op| only_block(b, op.region(b, 0)));
        let start = Position::start(b, writes);
        b.inline_block(moved_writes, start, &[]);
    }
    b.erase(moved_end);

    let all_inits: ValueList = target.operand_group(b, inits).chain(source.operand_group(b, inits)).collect();
    b.set_operand_group(source, inits, &all_inits);
    let types: Vec<Type> = all_inits.iter().map(|init| init.ty(b)).collect();
    let fused = with_results(b, source, &types);
    let results = fused.results(b).to_list();
    let (of_target, of_source) = results.split_at(target.results(b).len());
    b.replace_op(target, of_target);
    b.replace_op(source, of_source);
    Ok(fused)
}
