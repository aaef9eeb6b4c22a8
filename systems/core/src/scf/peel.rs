//! Moving the first or the last iteration of an `scf.for` into a loop of its own.

use tessir_core_dialects::affine::{
    self, MaxOp, MinOp, ValueMap, composed_folded_apply, composed_folded_max, composed_folded_min,
};
use tessir_core_dialects::arith::*;
use tessir_core_dialects::mixed;
use tessir_core_dialects::scf::{self, ForOp};
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::pass::PassOption;
use tessir_engine::rewrite::Greedy;
use tessir_engine::*;

use crate::affine::loops::may_be_dimension;
use crate::bounds::{self, Facts, simplify_extremum};

/// Peels each `scf.for` whose step may not divide its range.
pub static SCF_FOR_LOOP_PEELING: PassDef =
    PassDef::per_body("scf-for-loop-peeling", "Give the partial last iteration of scf.for a loop of its own", run)
        .options(&[&FRONT, &SKIP_PARTIAL])
        .builds(&[&affine::DIALECT, &scf::DIALECT])
        .brings(bounds::extensions);

static FRONT: PassOption<bool> = PassOption::new("peel-front", "false", "Peel the first iteration instead");
static SKIP_PARTIAL: PassOption<bool> =
    PassOption::new("skip-partial", "true", "Do not peel the loops inside a partial iteration");

/// Peeling copies a loop, so a body may grow by this many ops, and by [`GROWTH_PER_OP`] for each that it has.
const GROWTH: usize = 1 << 16;
const GROWTH_PER_OP: usize = 16;

fn run(pass: &mut BodyContext<'_>) -> Result {
    let cx = pass.cx();
    let peel = if *pass.option(&FRONT) { peel_first } else { peel_last };
    let skips_partial = *pass.option(&SKIP_PARTIAL) && !*pass.option(&FRONT);
    let mut budget = GROWTH + GROWTH_PER_OP * pass.ir.live_ops().count();
    let mut pending: Vec<ForOp> = pass.ir.walk().filter_map(|op| op.cast(pass.ir)).collect();
    // From the outside in, the copies hold unpeeled loops. From the inside out, they hold peeled ones.
    if skips_partial {
        pending.reverse();
    }
    while let Some(op) = pending.pop() {
        let Some(left) = budget.checked_sub(op.walk(pass.ir).count()) else {
            let remark = op.remark(pass.ir, "is not peeled: its function would grow past the limit");
            pass.report(remark);
            break;
        };
        if peel(cx, pass.ir, op).is_ok() {
            budget = left;
        }
    }
    Greedy::new(&Patterns::new()).run(cx, pass.ir);
    Ok(())
}

/// Ends `op` after its last full step, and runs what is left in a copy after it, which is returned. Each `affine.min`
/// and `affine.max` that this decides is simplified.
///
/// # Errors
/// If the step is known to divide the range. Nothing has then changed.
pub fn peel_last(cx: &Context, ir: &mut Body, op: ForOp) -> Result<ForOp, &'static str> {
    let [lower, upper, step] = [op.lower_bound(ir), op.upper_bound(ir), op.step(ir)];
    if step.constant_i64(ir).is_some_and(|step| step <= 1) || is_whole(ir, op) {
        return Err("its step divides its range, so there is no partial iteration");
    }
    let b = &mut Builder::before(cx, ir, *op);
    let split = if is_affine(b, op) {
        let [start, end, stride] = [0, 1, 2].map(AffineExpr::symbol);
        let split = &end - (&end - &start).modulo(stride);
        let operands = [lower, upper, step].map(Into::into);
        // With an upper bound below the lower one, the split would lie below both, and the copy would run.
        let split = match bounds::is_at_most(b, lower, upper) {
            true => composed_folded_apply(b, &AffineMap::new(0, 3, [split]), &operands),
            false => composed_folded_max(b, &AffineMap::new(0, 3, [split, start]), &operands),
        };
        mixed::to_value(b, split)
    } else {
        let (end, span) = clamped_span(b, op);
        let rest = RemUIOp::emit(b, span, step);
        SubIOp::emit(b, end, rest)
    };
    let partial = ForOp::wrap(ir.clone_op(*op, Position::after(ir, *op), &mut Mapping::default()));
    let results = op.results(ir).to_list();
    for (index, &result) in results.iter().enumerate() {
        ir.replace_uses(result, partial.result_at(ir, index));
    }
    ir.set_operand_group(*partial, ForOp::INITS, &results);
    ir.set_operand(*partial, ForOp::LOWER_BOUND, split);
    ir.set_operand(*op, ForOp::UPPER_BOUND, split);
    if is_affine(ir, op) {
        for (part, is_full) in [(op, true), (partial, false)] {
            let counter = part.induction_var(ir);
            let extrema: Vec<Op> = part.walk(ir).filter(|op| op.is::<MinOp>(ir) || op.is::<MaxOp>(ir)).collect();
            for extremum in extrema {
                let assume = |facts: &mut Facts<'_>| {
                    let left = facts.of(upper) - facts.of(counter);
                    let step = facts.of(step);
                    if is_full { facts.at_most(step, left) } else { facts.at_most(left + 1, step) }
                };
                // Without value bounds the op stays, which is as right.
                simplify_extremum(cx, ir, extremum, assume).ok();
            }
        }
    }
    Ok(partial)
}

/// Runs the first iteration of `op` in a copy before it, which is returned.
///
/// # Errors
/// If the loop is known to run at most once. Nothing has then changed.
pub fn peel_first(cx: &Context, ir: &mut Body, op: ForOp) -> Result<ForOp, &'static str> {
    let [lower, upper, step] = [op.lower_bound(ir), op.upper_bound(ir), op.step(ir)];
    if op.trip_count(ir).is_some_and(|count| count <= 1) {
        return Err("it runs at most once");
    }
    let b = &mut Builder::before(cx, ir, *op);
    // The copy must not run if the loop does not.
    let split = if is_affine(b, op) {
        let [start, end, stride] = [0, 1, 2].map(AffineExpr::symbol);
        let map = AffineMap::new(0, 3, [start + stride, end]);
        let split = composed_folded_min(b, &map, &[lower, upper, step].map(Into::into));
        mixed::to_value(b, split)
    } else {
        let (_, span) = clamped_span(b, op);
        let first = MinUIOp::emit(b, span, step);
        AddIOp::emit(b, lower, first)
    };
    let first = ForOp::wrap(ir.clone_op(*op, Position::Before(*op), &mut Mapping::default()));
    let results = first.results(ir).to_list();
    ir.set_operand(*first, ForOp::UPPER_BOUND, split);
    ir.set_operand_group(*op, ForOp::INITS, &results);
    ir.set_operand(*op, ForOp::LOWER_BOUND, split);
    Ok(first)
}

/// Whether affine maps can compute with the bounds.
fn is_affine(ir: &Body, op: ForOp) -> bool {
    let bounds = [op.lower_bound(ir), op.upper_bound(ir), op.step(ir)];
    let is_huge = |bound: &Value| bound.constant_i64(ir).is_some_and(|bound| bound.unsigned_abs() >= 1 << 62);
    op.step(ir).ty(ir).is_index()
        && !op.unsigned_cmp(ir)
        && !may_be_dimension(ir, *op, op.step(ir))
        && !bounds.iter().any(is_huge)
}

/// Builds the greater of the two bounds, and its unsigned distance from the lower one.
fn clamped_span(b: &mut Builder<'_>, op: ForOp) -> (Value, Value) {
    let [lower, upper] = [op.lower_bound(b), op.upper_bound(b)];
    let greater = if op.unsigned_cmp(b) { MaxUIOp::emit } else { MaxSIOp::emit };
    let end = greater(b, lower, upper);
    (end, SubIOp::emit(b, end, lower))
}

fn is_whole(ir: &Body, op: ForOp) -> bool {
    if let Some(block) = op.block(ir).filter(|_| is_affine(ir, op)) {
        let [start, end, step] = [0, 1, 2].map(AffineExpr::symbol);
        let rest = ValueMap::new(&AffineMap::new(0, 3, [(end - start).modulo(step)]), op.operands(ir).take(3));
        if rest.simplified(ir, block).map.as_constant() == Some(0) {
            return true;
        }
    }
    let mut facts = Facts::new(ir);
    let span = facts.of(op.upper_bound(ir)) - facts.of(op.lower_bound(ir));
    let step = facts.of(op.step(ir));
    let whole = facts.floor_div(&span, &step).and_then(|steps| Facts::product(&steps, &step));
    !op.unsigned_cmp(ir) && whole.is_some_and(|whole| facts.proves_at_most(span, whole))
}
