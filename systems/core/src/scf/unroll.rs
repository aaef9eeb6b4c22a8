//! Unrolling `scf.for`, alone or with the copies of its inner loops jammed into one.

use tessir_core_dialects::arith::{AddIOp, CeilDivUIOp, ConstantOp, MaxSIOp, MaxUIOp, MulIOp, RemUIOp, SubIOp};
use tessir_core_dialects::regions::{is_trivial, replace_by_block, with_results};
use tessir_core_dialects::scf::ForOp;
use tessir_engine::arena::ValueList;
use tessir_engine::*;

use super::accesses::{accesses, may_conflict_across};
use super::loop_forms::first_arguments;
use crate::affine::alias::Arguments;

/// How many ops one unrolling may build.
const MOST_OPS: usize = 1 << 20;

/// Replaces the loop by its body if it runs exactly once, and says whether it did.
pub fn promote_single_iteration(ir: &mut Body, op: ForOp) -> bool {
    let runs_once = op.trip_count(ir) == Some(1);
    if runs_once {
        replace_by_block(ir, *op, op.body_block(ir), &first_arguments(op, ir));
    }
    runs_once
}

pub(super) fn constant(b: &mut Builder<'_>, ty: Type, value: i64) -> Value {
    let value = Attr::int(b, ty, value);
    ConstantOp::emit(b, value)
}

/// Whether a counter of the type `ty` can be `value`, signed or not.
pub(super) fn fits(ty: Type, value: i128) -> bool {
    let half = 1i128 << (ty.constant_width().unwrap_or(64).clamp(1, 64) - 1);
    (-half..half).contains(&value)
}

/// The step for `factor` iterations at once, if the loop's step is a constant.
fn check_factor(ir: &Body, op: ForOp, factor: i64) -> Result<Option<i64>, &'static str> {
    if op.walk(ir).count().saturating_mul(usize::try_from(factor).unwrap_or(usize::MAX)) > MOST_OPS || factor < 1 {
        return Err("the factor must be positive, and the copies may have at most 2^20 ops");
    }
    let ty = op.step(ir).ty(ir);
    match op.step(ir).constant_i64(ir) {
        Some(step) if step > 0 && fits(ty, i128::from(step) * i128::from(factor)) => Ok(Some(step * factor)),
        None if ty.constant_width() >= Some(32) => Ok(None),
        _ => Err("its step could overflow"),
    }
}

/// Puts `factor` copies of the body in `op`, and runs the iterations that are left over in a loop after it. A loop that
/// is left with one iteration is replaced by its body.
///
/// # Errors
/// If the longer step could overflow, or the copies would be too many.
pub fn unroll(cx: &Context, ir: &mut Body, op: ForOp, factor: i64) -> Result<(), &'static str> {
    let long_step = check_factor(ir, op, factor)?;
    if is_trivial(ir, op.body_block(ir)) && op.results(ir).is_empty() || factor == 1 {
        promote_single_iteration(ir, op);
        return Ok(());
    }
    let b = &mut Builder::before(cx, ir, *op);
    let step = op.step(b);
    let ty = step.ty(b);
    if let Some(split) = split_point(b, op, factor) {
        let after = Position::after(b, *op);
        let rest = ForOp::wrap(b.clone_op(*op, after, &mut Mapping::default()));
        let results = op.results(b).to_list();
        for (index, &result) in results.iter().enumerate() {
            let last = rest.result_at(b, index);
            b.replace_uses(result, last);
        }
        b.set_operand_group(*rest, ForOp::INITS, &results);
        b.set_operand(*rest, ForOp::LOWER_BOUND, split);
        b.set_operand(*op, ForOp::UPPER_BOUND, split);
        promote_single_iteration(b, rest);
    }
    let long_step = match long_step {
        Some(long_step) => constant(b, ty, long_step),
        None => scaled(b, step, factor),
    };
    b.set_operand(*op, ForOp::STEP, long_step);
    repeat_body(b, op, step, factor);
    promote_single_iteration(b, op);
    Ok(())
}

fn scaled(b: &mut Builder<'_>, value: Value, factor: i64) -> Value {
    let factor = constant(b, value.ty(b), factor);
    MulIOp::emit(b, value, factor)
}

/// Builds the counter at which the last whole group of `factor` iterations ends, unless the loop is known to end there.
fn split_point(b: &mut Builder<'_>, op: ForOp, factor: i64) -> Option<Value> {
    let lower = op.lower_bound(b);
    let upper = op.upper_bound(b);
    let step = op.step(b);
    let ty = step.ty(b);
    let count = op.trip_count(b);
    if count.is_some_and(|count| count.is_multiple_of(factor as u64)) {
        return None;
    }
    if let (Some(count), Some(lower), Some(step)) = (count, lower.constant_i64(b), step.constant_i64(b)) {
        let whole = count - count % factor as u64;
        return Some(constant(b, ty, lower.wrapping_add((whole as i64).wrapping_mul(step))));
    }
    // The distance is exact as an unsigned number, and zero if the loop never runs.
    let end = if op.unsigned_cmp(b) { MaxUIOp::emit(b, upper, lower) } else { MaxSIOp::emit(b, upper, lower) };
    let distance = SubIOp::emit(b, end, lower);
    let count = CeilDivUIOp::emit(b, distance, step);
    let factor = constant(b, ty, factor);
    let left_over = RemUIOp::emit(b, count, factor);
    let whole = SubIOp::emit(b, count, left_over);
    let covered = MulIOp::emit(b, whole, step);
    Some(AddIOp::emit(b, lower, covered))
}

fn repeat_body(b: &mut Builder<'_>, op: ForOp, step: Value, factor: i64) {
    let counter = op.induction_var(b);
    let end = *op.yield_op(b);
    let uses_counter = !counter.is_unused(b);
    let original = Snapshot::of_ops(b, op.body_block(b).ops(b).filter(|&inner| inner != end));
    let yielded = end.operands(b).to_list();
    let mut carried = yielded.clone();
    let b = &mut b.at(Position::Before(end));
    for copy in 1..factor {
        let mut mapping = Mapping::default();
        op.iter_args(b).zip(carried).for_each(|(argument, value)| mapping.map(argument, value));
        if uses_counter {
            let offset = scaled(b, step, copy);
            mapping.map(counter, AddIOp::emit(b, counter, offset));
        }
        original.insert_at(b, Position::Before(end), &mut mapping);
        carried = yielded.iter().map(|&value| mapping.value(value)).collect();
    }
    b.set_operands(end, &carried);
}

/// Unrolls `op` by `factor`, and gives each `scf.for` of its nest the bodies of all copies in place of copying it.
///
/// # Errors
/// Unless the loop has no results and a constant number of iterations that the factor divides or exceeds, the inner
/// loops have the same bounds in each iteration, and no iteration can depend on another.
pub fn unroll_and_jam(
    cx: &Context,
    ir: &mut Body,
    op: ForOp,
    factor: i64,
    arguments: Arguments,
) -> Result<(), &'static str> {
    let count = op.trip_count(ir).ok_or("its number of iterations is not a constant")?;
    let factor = factor.min(count.try_into().unwrap_or(i64::MAX));
    if factor <= 1 {
        return Ok(());
    }
    let long_step = check_factor(ir, op, factor)?.ok_or("its step is not a constant")?;
    if !op.results(ir).is_empty() {
        return Err("it carries values from one iteration to the next");
    }
    if !count.is_multiple_of(factor as u64) {
        return Err("the factor does not divide its number of iterations");
    }
    let is_inside = |bound: Value| op.body_region(ir).contains(ir, bound.parent_region(ir).expect("it is placed"));
    let inner: Vec<Op> = op.walk(ir).skip(1).filter(|inner| inner.is::<ForOp>(ir)).collect();
    let is_nest = !inner.is_empty();
    if inner.iter().any(|inner| inner.operands(ir).take(ForOp::INITS).any(is_inside)) {
        return Err("the bounds of an inner loop are computed inside it");
    }
    let counter = op.induction_var(ir);
    let touched = accesses(ir, [*op]);
    if is_nest && may_conflict_across(ir, &touched, &touched, [counter; 2], arguments) {
        return Err("one of its iterations may touch memory that another writes");
    }

    let b = &mut Builder::before(cx, ir, *op);
    let step = op.step(b);
    let long_step = constant(b, step.ty(b), long_step);
    b.set_operand(*op, ForOp::STEP, long_step);
    let body = op.body_block(b);
    let original: Vec<Op> = body.ops(b).collect();
    let mut copies: Vec<Mapping> = (1..factor).map(|_| Mapping::default()).collect();
    if !counter.is_unused(b) {
        let b = &mut b.at(Position::Before(original[0]));
        for (copy, mapping) in (1..).zip(&mut copies) {
            let offset = scaled(b, step, copy);
            mapping.map(counter, AddIOp::emit(b, counter, offset));
        }
    }
    jam(b, &original, &mut copies);
    promote_single_iteration(b, op);
    Ok(())
}

/// Repeats each run of `ops`, which end in a terminator, for each of `copies`. The loops between are entered.
fn jam(b: &mut Builder<'_>, ops: &[Op], copies: &mut [Mapping]) {
    let mut start = 0;
    for (position, &op) in ops.iter().enumerate() {
        if !op.is::<ForOp>(b) && position + 1 < ops.len() {
            continue;
        }
        let run = Snapshot::of_ops(b, ops[start..position].iter().copied());
        copies.iter_mut().for_each(|mapping| run.insert_at(b, Position::Before(op), mapping));
        start = position + 1;
        if let Some(inner) = op.cast(b) {
            recurse(|| jam_loop(b, inner, copies));
        }
    }
}

fn jam_loop(b: &mut Builder<'_>, op: ForOp, copies: &mut [Mapping]) {
    let for_all = |values: ValueList, copies: &[Mapping]| -> ValueList {
        let mapped = copies.iter().flat_map(|mapping| values.iter().map(|&value| mapping.value(value)));
        values.iter().copied().chain(mapped).collect()
    };
    let body = op.body_block(b);
    let end = *op.yield_op(b);
    let arguments = op.iter_args(b).to_list();
    let inits = for_all(op.inits(b).to_list(), copies);
    for mapping in copies.iter_mut() {
        for &argument in &arguments {
            let ty = argument.ty(b);
            let location = argument.location(b);
            mapping.map(argument, b.add_arg(body, ty, location));
        }
    }
    let ops: Vec<Op> = body.ops(b).collect();
    jam(b, &ops, copies);
    if arguments.is_empty() {
        return;
    }
    let yielded = for_all(end.operands(b).to_list(), copies);
    b.set_operands(end, &yielded);
    b.set_operand_group(*op, ForOp::INITS, &inits);
    let types: Vec<Type> = inits.iter().map(|init| init.ty(b)).collect();
    let wider = with_results(&mut b.at(Position::Before(*op)), *op, &types);
    let results = wider.results(b).to_list();
    let (own, others) = results.split_at(arguments.len());
    for (mapping, theirs) in copies.iter_mut().zip(others.chunks(arguments.len())) {
        own.iter().zip(theirs).for_each(|(&old, &new)| mapping.map(old, new));
    }
    b.replace_op(*op, own);
}
