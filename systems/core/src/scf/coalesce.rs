//! Turning a perfect nest of `scf.for` into one loop.

use tessir_core_dialects::affine::{DelinearizeIndexOp, composed_folded_apply, composed_folded_max};
use tessir_core_dialects::arith::{AddIOp, DivUIOp, MulIOp, RemUIOp};
use tessir_core_dialects::mixed;
use tessir_core_dialects::regions::replace_by_block;
use tessir_core_dialects::scf::ForOp;
use tessir_engine::arena::ValueList;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;

use super::unroll::{constant, fits};

/// Coalesces each run of loops, in the perfect nest that starts at `op`, whose bounds are computed outside the run and
/// which hand their carried values straight on. The outermost loop of a run stays, so `op` does.
///
/// # Errors
/// If there is no such run of two loops or more.
pub fn coalesce_nest(cx: &Context, ir: &mut Body, op: ForOp) -> Result<(), &'static str> {
    let only_loop = |outer: &ForOp| {
        let first = outer.body_block(ir).first(ir)?;
        first.cast::<ForOp>(ir).filter(|_| first.next(ir) == Some(*outer.yield_op(ir)))
    };
    let nest: Vec<ForOp> = std::iter::successors(Some(op), only_loop).collect();
    let mut runs: Vec<Vec<ForOp>> = Vec::new();
    for inner in nest {
        match runs.last_mut() {
            Some(run) if can_join(ir, run, inner) => run.push(inner),
            _ => runs.push(vec![inner]),
        }
    }
    runs.retain(|run| run.len() > 1);
    if runs.is_empty() {
        return Err("it starts no perfect nest whose bounds are fixed, and whose carried values pass straight through");
    }
    runs.iter().rev().for_each(|run| coalesce(&mut Builder::before(cx, ir, *run[0]), run));
    Ok(())
}

fn can_join(ir: &Body, run: &[ForOp], inner: ForOp) -> bool {
    let outer = run[run.len() - 1];
    let is_fixed =
        |bound: Value| bound.parent_region(ir).is_some_and(|home| !run[0].body_region(ir).contains(ir, home));
    let ty = inner.step(ir).ty(ir);
    let all = || run.iter().copied().chain([inner]);
    let total = all().try_fold(1u64, |total, level| total.checked_mul(level.trip_count(ir)?));
    let is_countable = match total {
        Some(total) => fits(ty, total.into()),
        None => ty.is_index() && all().any(|level| level.trip_count(ir).is_none()),
    };
    inner.operands(ir).take(ForOp::INITS).all(is_fixed)
        && ty == outer.step(ir).ty(ir)
        && is_countable
        && all().all(|level| !level.unsigned_cmp(ir) && level.trip_count(ir) != Some(0))
        && inner.inits(ir).eq(outer.iter_args(ir))
        && outer.iter_args(ir).all(|argument| argument.single_use(ir).is_some())
        && outer.yield_op(ir).values(ir).eq(inner.results(ir))
}

fn apply(b: &mut Builder<'_>, expr: AffineExpr, operands: &[FoldResult]) -> FoldResult {
    composed_folded_apply(b, &AffineMap::new(0, operands.len() as u32, [expr]), operands)
}

/// The number of iterations of `op`, which unless `is_clamped` may be negative where it has none.
fn count(b: &mut Builder<'_>, op: ForOp, is_clamped: bool) -> FoldResult {
    if let Some(count) = op.trip_count(b) {
        return mixed::index(b, count as i64);
    }
    let [lower, upper, step] = [0, 1, 2].map(AffineExpr::symbol);
    let bounds: Vec<FoldResult> = op.operands(b).take(ForOp::INITS).map(|bound| FoldResult::of(b, bound)).collect();
    let count = (upper - lower).ceil_div(step);
    if !is_clamped {
        return apply(b, count, &bounds);
    }
    composed_folded_max(b, &AffineMap::new(0, 3, [count, AffineExpr::from(0)]), &bounds)
}

fn coalesce(b: &mut Builder<'_>, run: &[ForOp]) {
    let outer = run[0];
    let ty = outer.step(b).ty(b);
    // Two loops that never run must not make a positive product, so only a lone unknown count may be negative.
    let is_clamped = run.iter().filter(|level| level.trip_count(b).is_none()).count() > 1;
    let counts: Vec<FoldResult> = run.iter().map(|&level| count(b, level, is_clamped)).collect();
    let product = (0..counts.len() as u32).map(AffineExpr::symbol).reduce(|product, count| product * count);
    let total = apply(b, product.expect("a run has loops"), &counts);
    let total = match total.as_i64(b) {
        Some(total) => constant(b, ty, total),
        None => mixed::to_value(b, total),
    };
    let bounds = [constant(b, ty, 0), total, constant(b, ty, 1)];

    let body = outer.body_block(b);
    let old_counter = outer.induction_var(b);
    let location = old_counter.location(b);
    let counter = b.insert_arg(body, 0, ty, location);
    let start = Position::start(b, body);
    let inside = &mut b.at(start);
    let numbers = split_counter(inside, counter, &counts);
    let counters: ValueList =
        run.iter().zip(numbers).map(|(&level, number)| counter_at(inside, level, number)).collect();
    b.replace_uses(old_counter, counters[0]);
    b.erase_args(body, |position| position == 1);
    for (&inner, &counter) in run.iter().zip(&counters).skip(1) {
        let arguments: ValueList = std::iter::once(counter).chain(inner.inits(b)).collect();
        let body = inner.body_block(b);
        replace_by_block(b, *inner, body, &arguments);
    }
    bounds.into_iter().enumerate().for_each(|(position, bound)| b.set_operand(*outer, position, bound));
}

/// For each of the loops with `counts` iterations, how many it has done when they have done `counter` together.
fn split_counter(b: &mut Builder<'_>, counter: Value, counts: &[FoldResult]) -> ValueList {
    let ty = counter.ty(b);
    if ty.is_index() {
        let (statics, values) = mixed::split(b, counts);
        let split = DelinearizeIndexOp::build(b, &vec![ty; counts.len()], counter, &values, &statics);
        return split.results(b).to_list();
    }
    let mut numbers = ValueList::new();
    let mut rest = counter;
    for count in counts[1..].iter().rev() {
        let count = count.as_i64(b).expect("loops over integers are joined only if their counts are known");
        let count = constant(b, ty, count);
        numbers.push(RemUIOp::emit(b, rest, count));
        rest = DivUIOp::emit(b, rest, count);
    }
    numbers.into_iter().chain([rest]).rev().collect()
}

fn counter_at(b: &mut Builder<'_>, op: ForOp, number: Value) -> Value {
    let lower = op.lower_bound(b);
    let step = op.step(b);
    if number.ty(b).is_index() {
        let operands = [number, step, lower].map(|value| FoldResult::of(b, value));
        let counter = apply(b, AffineExpr::symbol(0) * AffineExpr::symbol(1) + AffineExpr::symbol(2), &operands);
        return mixed::to_value(b, counter);
    }
    let offset = MulIOp::build(b, number, step);
    let offset = b.folded(offset);
    let counter = AddIOp::build(b, offset, lower);
    b.folded(counter)
}
