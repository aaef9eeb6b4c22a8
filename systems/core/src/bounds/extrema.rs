//! Dropping the results of `affine.min` and `affine.max` that never decide.

use tessir_core_dialects::affine::{ApplyOp, MaxOp, MinOp, ValueMap};
use tessir_engine::*;

use super::Facts;

/// The results are compared in pairs, so an op with more is left alone.
const MAX_RESULTS: usize = 32;

/// Drops each result of an `affine.min` or `affine.max` that another always matches or beats, given the value bounds
/// and the facts that `assume` adds. An op with one result left is replaced. Says whether anything changed.
///
/// # Errors
/// If an extension that was promised to give value bounds has not run.
pub fn simplify_extremum(cx: &Context, ir: &mut Body, op: Op, assume: impl FnOnce(&mut Facts<'_>)) -> Result<bool> {
    let (map, sign) = match (op.cast::<MinOp>(ir), op.cast::<MaxOp>(ir)) {
        (Some(min), _) => (min.map(ir), 1),
        (_, Some(max)) => (max.map(ir), -1),
        _ => return Ok(false),
    };
    let Some(block) = op.block(ir).filter(|_| map.num_results() <= MAX_RESULTS) else { return Ok(false) };
    let mut facts = Facts::new(ir);
    assume(&mut facts);
    let results = facts.results(map, op.operands(ir));
    facts.check_promises()?;
    let mut kept: Vec<usize> = (0..results.len()).collect();
    for index in (0..results.len()).rev() {
        let beats =
            |&other: &usize| other != index && facts.proves_at_most(&results[other] * sign, &results[index] * sign);
        if kept.iter().any(beats) {
            kept.retain(|&other| other != index);
        }
    }
    if kept.len() == results.len() && kept.len() != 1 {
        return Ok(false);
    }
    let map = map.with_results(kept.iter().map(|&index| map.results()[index].clone()));
    let ValueMap { map, operands } = ValueMap::new(&map, op.operands(ir)).simplified(ir, block);
    if kept.len() == 1 {
        let b = &mut Builder::before(cx, ir, op);
        let apply = ApplyOp::build(b, &operands, &map);
        let value = b.folded(apply);
        b.replace_op(op, &[value]);
    } else {
        ir.set_operands(op, &operands);
        ir.set_prop(op, MinOp::MAP, Some(Attr::affine_map(cx, &map)));
    }
    Ok(true)
}
