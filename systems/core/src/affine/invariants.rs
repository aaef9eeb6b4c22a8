//! `--affine-loop-invariant-code-motion`.

use tessir_core_dialects::affine::{self, ForOp};
use tessir_engine::*;

use super::alias::Arguments;
use super::loops::{constant_trips, is_on_code};
use super::parallelize::MAX_DEPTH;
use super::touch::{Aliasing, Touch, touches};
use crate::bounds::Quantity;

/// Hoists out of each `affine.for` the ops that do the same in every iteration, loads and stores included.
pub static AFFINE_LOOP_INVARIANT_CODE_MOTION: PassDef = PassDef::per_body(
    "affine-loop-invariant-code-motion",
    "Hoist invariant ops, loads and stores out of affine loops",
    run,
);

/// Only ops without effects leave a loop with more touches.
const MAX_TOUCHES: usize = 1 << 10;

fn run(pass: &mut BodyContext<'_>) -> Result {
    if !is_on_code(pass) {
        return Ok(());
    }
    let aliasing = Aliasing::new(Arguments::of(pass));
    let ir = &mut *pass.ir;
    let loops = ir.walk_post_order().filter_map(|op| op.cast::<ForOp>(ir));
    for op in loops.filter(|op| op.ancestors(ir).nth(MAX_DEPTH).is_none()).collect::<Vec<_>>() {
        let all = touches(ir, *op);
        let mut is_sure_to_run = constant_trips(op, ir) > Some(0);
        for inner in op.body_block(ir).ops(ir).filter(|inner| inner.next(ir).is_some()).collect::<Vec<_>>() {
            let is_fixed = |value: Value| {
                Quantity::Value(value).is_outside(ir, *op) || !Quantity::Value(value).is_outside(ir, inner)
            };
            let is_invariant = inner.walk(ir).flat_map(|user| user.operands(ir)).all(is_fixed);
            let is_convergent = inner.walk(ir).any(|op| op.has(ir, Traits::CONVERGENT));
            let is_free = inner.has_no_effects(ir) && inner.is_speculatable(ir) && !is_convergent;
            if is_invariant && (is_free || is_sure_to_run && repeats_itself(ir, inner, &all, &aliasing)) {
                ir.move_op(inner, Position::Before(*op));
            } else {
                is_sure_to_run &= inner.always_continues(ir);
            }
        }
    }
    Ok(())
}

/// Whether a second run of `op` gives and leaves what the first did, whatever else the loop does.
fn repeats_itself(ir: &Body, op: Op, all: &[Touch], aliasing: &Aliasing) -> bool {
    let is_understood = |inner: Op| {
        let is_affine = std::ptr::eq(inner.def(ir).dialect(), &affine::DIALECT);
        is_affine || inner.has_no_effects(ir)
    };
    if all.len() > MAX_TOUCHES || !op.walk(ir).all(is_understood) {
        return false;
    }
    let own = touches(ir, op);
    let clashes = |own: &Touch| {
        let is_own_write = |other: &Touch| own.writes && other.writes && op.contains(ir, other.op);
        all.iter().any(|other| !is_own_write(other) && aliasing.conflict(ir, own, other))
    };
    let is_local = |touch: &Touch| touch.is_unknown || !all.iter().any(|other| other.op == touch.op);
    !own.iter().any(|own| is_local(own) || clashes(own))
}
