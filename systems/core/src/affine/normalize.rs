//! `--affine-loop-normalize`.

use tessir_core_dialects::affine::{self, ApplyOp, ForOp, ParallelOp, ValueMap};
use tessir_core_dialects::regions::only_block;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::pass::PassOption;
use tessir_engine::*;

use super::loops::{Trips, bounds, counter, has_headroom, is_on_code, promote_single_iteration, shifted, simplified};

/// Makes `affine.for` and `affine.parallel` count from zero in steps of one.
pub static AFFINE_LOOP_NORMALIZE: PassDef =
    PassDef::per_body("affine-loop-normalize", "Make affine loops count from 0 in steps of 1", run)
        .options(&[&PROMOTE])
        .builds(&[&affine::DIALECT]);

static PROMOTE: PassOption<bool> =
    PassOption::new("promote-single-iter", "false", "Replace a loop that runs once by its body");

fn run(pass: &mut BodyContext<'_>) -> Result {
    if !is_on_code(pass) {
        return Ok(());
    }
    let promotes = *pass.option(&PROMOTE);
    let cx = pass.cx();
    let ir = &*pass.ir;
    let loops: Vec<Op> = ir.walk_post_order().filter(|op| op.is::<ForOp>(ir) || op.is::<ParallelOp>(ir)).collect();
    for op in loops {
        let ir = &mut *pass.ir;
        let outcome = match op.cast(ir) {
            Some(op) if promotes && promote_single_iteration(op, cx, ir) => Ok(()),
            Some(op) => normalize_for(op, &mut Builder::before(cx, ir, *op)),
            None => normalize_parallel(ParallelOp::wrap(op), &mut Builder::before(cx, ir, op)),
        };
        if let Err(reason) = outcome {
            let remark = op.remark(pass.ir, format_args!("is not normalized: {reason}"));
            pass.report(remark);
        }
    }
    Ok(())
}

/// `start + counter * step`, where `start` has one result.
fn old_counter(start: &ValueMap, counter: Value, step: i64) -> ValueMap {
    let both = start.concat(&shifted(counter, 0));
    both.with_results([&both.map.results()[0] + &both.map.results()[1] * step])
}

/// Gives the users of `counter` the result of `old` instead.
fn redirect(b: &mut Builder<'_>, counter: Value, old: &ValueMap) {
    let apply = ApplyOp::build(b, &old.operands, &old.map);
    let value = apply.result(b);
    b.replace_uses_if(counter, value, |_, operand| operand.op != *apply);
}

fn normalize_for(op: ForOp, b: &mut Builder<'_>) -> Result<(), &'static str> {
    let step = op.step(b);
    let body = op.body_block(b);
    let counter = counter(op, b);
    if op.constant_bounds(b)[0] == Some(0) && step == 1 {
        return Ok(());
    }
    let Trips(trips) = Trips::of(op, b).ok_or(Trips::UNKNOWN)?;
    let [lower, _] = bounds(op, b);
    let old = old_counter(&lower, counter, step).simplified(b, body);
    op.set_bound(b, false, &ValueMap::new(&AffineMap::constant(0), []));
    op.set_bound(b, true, &trips);
    op.set_step(b, 1);
    b.position = Position::start(b, body);
    redirect(b, counter, &old);
    Ok(())
}

fn normalize_parallel(op: ParallelOp, b: &mut Builder<'_>) -> Result<(), &'static str> {
    let steps = op.steps(b);
    let body = only_block(b, op.body_region(b));
    let [lower, upper] = op.bounds(b).map(|(map, operands)| ValueMap::new(map, operands));
    let is_plain = op.lower_bounds_groups(b).into_iter().chain(op.upper_bounds_groups(b)).all(|size| size == 1);
    let is_normal = lower.map.results().iter().zip(&steps).all(|(start, &step)| *start == 0.into() && step == 1);
    let both = upper.concat(&lower);
    if is_normal && lower.map.num_results() == steps.len() {
        return Ok(());
    }
    if !is_plain {
        return Err("a counter has several lower or upper bounds");
    }
    if steps.iter().any(|&step| step <= 0) || !has_headroom(&simplified(&both, b, *op).map) {
        return Err("its number of iterations could overflow");
    }
    let (ends, starts) = both.map.results().split_at(steps.len());
    let spans = simplified(&both.with_results(ends.iter().zip(starts).map(|(end, start)| end - start)), b, *op);
    b.position = Position::start(b, body);
    for (index, (start, &step)) in lower.map.results().iter().zip(&steps).enumerate() {
        let counter = body.arg(b, index);
        redirect(b, counter, &old_counter(&lower.with_results([start.clone()]), counter, step));
    }
    let trips = spans.map.with_results(spans.map.results().iter().zip(&steps).map(|(span, &step)| span.ceil_div(step)));
    b.set_operands(*op, &spans.operands);
    op.set_lower_bounds_map(b, &AffineMap::new(0, 0, steps.iter().map(|_| AffineExpr::constant(0))))
        .set_upper_bounds_map(b, &trips)
        .set_steps(b, steps.iter().map(|_| 1).collect());
    Ok(())
}
