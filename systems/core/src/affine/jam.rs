//! `--affine-loop-unroll-jam`.

use tessir_core_dialects::affine::{self, ApplyOp, ForOp, ValueMap};
use tessir_core_dialects::regions::{terminator_of, with_results};
use tessir_engine::pass::PassOption;
use tessir_engine::*;

use super::alias::Arguments;
use super::dependence::{check_parallel, check_permutable};
use super::loops::{Trips, counter, decline, is_on_code, perfect_nest, promote_single_iteration, shifted};
use super::parallelize::MAX_DEPTH;
use super::touch::Aliasing;
use super::unroll::split_off_remainder;
use crate::bounds::Quantity;

/// Unrolls the outermost `affine.for` loops, and merges the copies of each loop inside them.
pub static AFFINE_LOOP_UNROLL_JAM: PassDef =
    PassDef::per_body("affine-loop-unroll-jam", "Unroll outer affine loops and merge the copies of inner ones", run)
        .options(&[&FACTOR])
        .builds(&[&affine::DIALECT])
        .brings(crate::bounds::extensions);

static FACTOR: PassOption<u32> = PassOption::new("unroll-jam-factor", "4", "The number of copies of a loop's body");

/// The copies of one loop may have this many ops.
const MAX_OPS: usize = 1 << 18;

fn run(pass: &mut BodyContext<'_>) -> Result {
    if !is_on_code(pass) {
        return Ok(());
    }
    let aliasing = Aliasing::new(Arguments::of(pass));
    let factor = *pass.option(&FACTOR);
    let ir = &*pass.ir;
    let roots: Vec<ForOp> = ir.roots().flat_map(|region| region.ops(ir)).filter_map(|op| op.cast(ir)).collect();
    for op in roots {
        if let Err(reason) = unroll_and_jam(pass.cx(), pass.ir, op, factor, &aliasing) {
            decline(pass, *op, format_args!("is not unrolled and jammed: {reason}"));
        }
    }
    Ok(())
}

/// Makes each iteration of `op` do the work of `factor`, with one run of each `affine.for` inside it.
///
/// # Errors
/// If that could change the result, or the copies would be too many. Nothing has then changed.
pub fn unroll_and_jam(cx: &Context, ir: &mut Body, op: ForOp, factor: u32, aliasing: &Aliasing) -> Result<(), String> {
    let trips = Trips::of(op, ir).ok_or(Trips::UNKNOWN)?;
    let factor = i64::from(factor).min(trips.constant().unwrap_or(i64::MAX));
    if factor <= 1 {
        return Ok(());
    }
    let step = op.step(ir);
    let long_step = step.checked_mul(factor).ok_or("its step would overflow")?;
    if op.walk(ir).nth(MAX_OPS / factor as usize).is_some() {
        return Err("its function would grow past the limit".into());
    }
    if !trips.is_multiple_of(factor) && trips.0.map.num_results() != 1 {
        return Err("it has several upper bounds, and the factor may leave iterations over".into());
    }
    check(ir, op, aliasing)?;
    if !trips.is_multiple_of(factor) {
        split_off_remainder(cx, ir, op, &trips, factor);
    }
    op.set_step(ir, long_step);
    let body = op.body_block(ir);
    let work: Vec<Op> = body.ops(ir).collect();
    let counter = counter(op, ir);
    let b = &mut Builder::before(cx, ir, work[0]);
    let copy = |copy: i64| {
        let mut mapping = Mapping::default();
        if !counter.is_unused(b) {
            let ValueMap { map, operands } = shifted(counter, copy * step);
            mapping.map(counter, ApplyOp::emit(b, &operands, &map));
        }
        mapping
    };
    let mut copies: Vec<Mapping> = (1..factor).map(copy).collect();
    jam(b, &work, &mut copies);
    promote_single_iteration(op, cx, ir);
    Ok(())
}

fn check(ir: &Body, op: ForOp, aliasing: &Aliasing) -> Result<(), String> {
    let inner: Vec<ForOp> = op.body_region(ir).walk(ir).filter_map(|inner| inner.cast(ir)).collect();
    let is_fixed = |inner: &ForOp| {
        let mut bounds = inner.lower_bound_operands(ir).chain(inner.upper_bound_operands(ir));
        bounds.all(|bound| Quantity::Value(bound).is_outside(ir, *op)) && inner.ancestors(ir).nth(MAX_DEPTH).is_none()
    };
    if !op.inits(ir).is_empty() {
        return Err("it carries values".into());
    }
    if !inner.iter().all(is_fixed) {
        return Err("a loop inside it has bounds that change, or is nested too deeply".into());
    }
    let nest: Vec<ForOp> = perfect_nest(ir, op).collect();
    let is_permutable = || nest.len() == inner.len() + 1 && check_permutable(ir, &nest, aliasing).is_ok();
    match check_parallel(ir, *op, counter(op, ir), aliasing) {
        Err(obstacle) if !is_permutable() => Err(obstacle.to_string()),
        _ => Ok(()),
    }
}

/// Repeats each run of ops between the loops of a block for each of `copies`. `work` ends with the terminator.
fn jam(b: &mut Builder<'_>, work: &[Op], copies: &mut [Mapping]) {
    let mut start = 0;
    for (index, &op) in work.iter().enumerate() {
        if !op.is::<ForOp>(b) && index + 1 < work.len() {
            continue;
        }
        let run = Snapshot::of_ops(b, work[start..index].iter().copied());
        copies.iter_mut().for_each(|mapping| run.insert_at(b, Position::Before(op), mapping));
        start = index + 1;
        if let Some(inner) = op.cast(b) {
            jam_loop(b, inner, copies);
        }
    }
}

/// Makes `op` carry its values once more for each of `copies`.
fn jam_loop(b: &mut Builder<'_>, op: ForOp, copies: &mut [Mapping]) {
    let body = op.body_block(b);
    let work: Vec<Op> = body.ops(b).collect();
    let count = op.inits(b).len();
    let repeated = |own: &[Value], copies: &[Mapping]| -> Vec<Value> {
        let further = copies.iter().flat_map(|mapping| own.iter().map(|&value| mapping.value(value)));
        own.iter().copied().chain(further).collect()
    };
    let inits = repeated(&op.inits(b).to_list(), copies);
    for mapping in copies.iter_mut() {
        for argument in body.args(b).slice(1..=count).to_list() {
            let ty = argument.ty(b);
            let location = argument.location(b);
            mapping.map(argument, b.add_arg(body, ty, location));
        }
    }
    jam(b, &work, copies);
    if count == 0 {
        return;
    }
    let end = terminator_of(b, body);
    let yielded = repeated(&end.operands(b).to_list(), copies);
    b.set_operands(end, &yielded);
    b.set_operand_group(*op, ForOp::INITS, &inits);
    let types: Vec<Type> = inits.iter().map(|init| init.ty(b)).collect();
    let results = with_results(b, *op, &types).results(b).to_list();
    for (mapping, own) in copies.iter_mut().zip(results[count..].chunks(count)) {
        results.iter().zip(own).for_each(|(&original, &copy)| mapping.map(original, copy));
    }
    b.replace_op(*op, &results[..count]);
}
