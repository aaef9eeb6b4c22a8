//! Patterns of `scf.parallel` and `scf.forall`.

use smallvec::SmallVec;
use tessir_engine::arena::ValueList;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;

use crate::mixed;
use crate::regions::{terminator_of, with_results};
use crate::scf::trip_count::trip_count;
use crate::scf::{ForallOp, ParallelCombining, ParallelOp};

type Bounds = [mixed::MixedList; 3];

/// The number of iterations in each dimension, where it is known.
fn trip_counts(ir: &Body, [lower, upper, steps]: &Bounds) -> SmallVec<[Option<u64>; 4]> {
    (0..steps.len()).map(|index| trip_count(ir, [lower[index], upper[index], steps[index]], true)).collect()
}

/// Replaces each counter that takes one value by that value, and returns whether one was in use.
fn fix_counters(b: &mut Builder<'_>, body: Block, lower: &[FoldResult], counts: &[Option<u64>]) -> bool {
    let mut changed = false;
    for (index, counter) in body.args(b).to_list().into_iter().enumerate().take(counts.len()) {
        if counts[index] == Some(1) && !counter.is_unused(b) {
            let value = mixed::to_value(b, lower[index]);
            b.replace_uses(counter, value);
            changed = true;
        }
    }
    changed
}

/// The items of the dimensions that do not run exactly once.
fn remaining<'a, T>(
    items: impl IntoIterator<Item = T> + 'a,
    counts: &'a [Option<u64>],
) -> impl Iterator<Item = T> + 'a {
    items.into_iter().zip(counts).filter(|(_, count)| **count != Some(1)).map(|(item, _)| item)
}

const BOUND_GROUPS: [usize; 3] = [ParallelOp::LOWER_BOUNDS, ParallelOp::UPPER_BOUNDS, ParallelOp::STEPS];

/// Removes a loop that never runs, and the dimensions that run once.
pub fn remove_trivial_dimensions(op: ParallelOp, b: &mut Builder<'_>) -> Option<()> {
    let bounds: Bounds = BOUND_GROUPS.map(|group| op.operand_group(b, group).map(FoldResult::Value).collect());
    let counts = trip_counts(b, &bounds);
    let body = op.body_block(b);
    let inits = op.inits(b).to_list();
    if counts.contains(&Some(0)) {
        b.replace_op(*op, &inits);
    } else if counts.iter().all(|&count| count == Some(1)) {
        let reduce = op.reduce_op(b);
        let lower = op.lower_bounds(b).slice(..counts.len()).to_list();
        b.inline_block(body, Position::Before(*op), &lower);
        let results = reduce.inline_into(b, &inits);
        b.replace_op(*op, &results);
    } else {
        counts.contains(&Some(1)).then_some(())?;
        fix_counters(b, body, &bounds[0], &counts);
        b.erase_args(body, |index| counts[index] == Some(1));
        for group in BOUND_GROUPS {
            let kept: ValueList = remaining(op.operand_group(b, group), &counts).collect();
            b.set_operand_group(*op, group, &kept);
        }
        b.set_attr_dict(*op, None);
    }
    Some(())
}

/// Merges a loop with the one that is all of its body, if that does not depend on it and neither reduces.
pub fn merge_nested(outer: ParallelOp, b: &mut Builder<'_>) -> Option<()> {
    let body = outer.body_block(b);
    let inner: ParallelOp = body.first(b).filter(|first| first.next(b) == body.last(b))?.cast(b)?;
    let is_dependent = inner.operands(b).any(|value| value.owner_block(b) == Some(body));
    if is_dependent || !outer.results(b).is_empty() || !inner.results(b).is_empty() {
        return None;
    }
    let rank = outer.steps(b).len();
    for group in BOUND_GROUPS {
        let merged: ValueList = outer.operand_group(b, group).take(rank).chain(inner.operand_group(b, group)).collect();
        b.set_operand_group(*outer, group, &merged);
    }
    let inner_body = inner.body_block(b);
    let end = terminator_of(b, body);
    let locations: SmallVec<[Location; 4]> = inner_body.args(b).map(|counter| counter.location(b)).collect();
    let counters: ValueList = locations.into_iter().map(|location| b.add_arg(body, Type::INDEX, location)).collect();
    b.inline_block(inner_body, Position::End(body), &counters);
    b.erase_ops(&[*inner, end]);
    b.set_attr_dict(*outer, None);
    Some(())
}

pub fn make_bounds_static(op: ForallOp, b: &mut Builder<'_>) -> Option<()> {
    let mut bounds = op.bounds(b);
    let changed = bounds.each_mut().map(|list| mixed::fold_constants(b, list, |_| true));
    changed.contains(&true).then(|| op.set_bounds(b, &bounds))
}

/// Removes the shared outputs that nothing writes, or whose results are unused.
pub fn remove_unused_outputs(op: ForallOp, b: &mut Builder<'_>) -> Option<()> {
    op.results(b).get(0)?;
    let body = op.body_block(b);
    let rank = op.rank(b);
    let outputs = op.outputs(b).to_list();
    let output_of =
        |writer: Op| Some((writer, writer.interface::<ParallelCombining>(b)?.0(b, writer).position(b) - rank));
    let writers = op.combining_ops(b).map(output_of).collect::<Option<Vec<_>>>()?;
    let mut stays = vec![false; outputs.len()];
    writers.iter().for_each(|&(_, index)| stays[index] = !op.result_at(b, index).is_unused(b));
    stays.contains(&false).then_some(())?;
    writers.into_iter().filter(|&(_, index)| !stays[index]).for_each(|(writer, _)| b.erase(writer));
    for index in (0..outputs.len()).filter(|&index| !stays[index]) {
        let arg = body.arg(b, rank + index);
        b.replace_uses(arg, outputs[index]);
    }
    b.erase_args(body, |index| index >= rank && !stays[index - rank]);
    let kept: ValueList = outputs.iter().zip(&stays).filter(|pair| *pair.1).map(|pair| *pair.0).collect();
    b.set_operand_group(*op, ForallOp::OUTPUTS, &kept);
    let types = op.outputs(b).type_list();
    let mut written = with_results(b, *op, &types).results(b);
    let results: ValueList = outputs
        .into_iter()
        .zip(stays)
        .filter_map(|(output, stays)| if stays { written.next() } else { Some(output) })
        .collect();
    b.replace_op(*op, &results);
    Some(())
}

/// Removes a loop that never runs, and the dimensions that run once, unless they are mapped to processors.
pub fn remove_trivial_forall_dimensions(op: ForallOp, b: &mut Builder<'_>) -> Option<()> {
    op.mapping(b).is_none_or(<[Attr]>::is_empty).then_some(())?;
    let bounds = op.bounds(b);
    let counts = trip_counts(b, &bounds);
    let body = op.body_block(b);
    let outputs = op.outputs(b).to_list();
    if counts.contains(&Some(0)) {
        b.replace_op(*op, &outputs);
    } else if counts.iter().all(|&count| count == Some(1)) {
        op.combining_ops(b).next().is_none().then_some(())?;
        let mut args: ValueList = bounds[0].iter().map(|&lower| mixed::to_value(b, lower)).collect();
        args.extend_from_slice(&outputs);
        crate::regions::inline_yielding(b, body, Position::Before(*op), &args);
        b.replace_op(*op, &outputs);
    } else {
        counts.contains(&Some(1)).then_some(())?;
        fix_counters(b, body, &bounds[0], &counts);
        b.erase_args(body, |index| counts.get(index) == Some(&Some(1)));
        op.set_bounds(b, &bounds.map(|list| remaining(list, &counts).collect()));
    }
    Some(())
}

/// Replaces the counters that take one value, also where their dimensions must stay.
pub fn fix_induction_vars(op: ForallOp, b: &mut Builder<'_>) -> Option<()> {
    let bounds = op.bounds(b);
    let body = op.body_block(b);
    let counts = trip_counts(b, &bounds);
    fix_counters(b, body, &bounds[0], &counts).then_some(())
}
