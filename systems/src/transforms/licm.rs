//! `--loop-invariant-code-motion`.

use tessir_engine::{Body, BodyContext, Loop, Op, PassDef, Position, Region, Result, Traits};

/// Moves the speculatable ops without effects that use nothing from their [`Loop`] to just before it.
pub static LOOP_INVARIANT_CODE_MOTION: PassDef =
    PassDef::per_body("loop-invariant-code-motion", "Move what a loop does not change to before it", run);

/// Whether `op`, which is directly in `region`, gives the same in each iteration and is harmless if there is none.
fn is_invariant(ir: &Body, op: Op, region: Region) -> bool {
    !op.has(ir, Traits::TERMINATOR)
        && op.walk(ir).flat_map(|inner| inner.operands(ir)).all(|value| value.parent_region(ir) != Some(region))
        && op.has_no_effects(ir)
        && op.is_speculatable(ir)
}

fn run(pass: &mut BodyContext<'_>) -> Result {
    let ir = &mut *pass.ir;
    let loops = ir.walk_post_order().filter(|op| op.interface::<Loop>(ir).is_some());
    let regions: Vec<(Op, Region)> =
        loops.flat_map(|op| op.local_regions(ir).map(move |region| (op, region))).collect();
    let mut ops = Vec::new();
    for (repeater, region) in regions {
        ops.extend(region.ops(ir));
        for op in ops.drain(..) {
            if is_invariant(ir, op, region) {
                ir.move_op(op, Position::Before(repeater));
            }
        }
    }
    Ok(())
}
