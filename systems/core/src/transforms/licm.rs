//! `--loop-invariant-code-motion`.

use tessir_engine::interfaces::Loop;
use tessir_engine::{Body, BodyContext, Op, PassDef, Position, Region, Result, Traits};

/// Moves the pure ops that use nothing from their [`Loop`] to just before it, if they are sure to run or are harmless.
pub static LOOP_INVARIANT_CODE_MOTION: PassDef =
    PassDef::per_body("loop-invariant-code-motion", "Move what a loop does not change to before it", run);

fn run(pass: &mut BodyContext<'_>) -> Result {
    let ir = &mut *pass.ir;
    let loops = ir.walk_post_order().filter(|op| op.interface::<Loop>(ir).is_some());
    for repeater in loops.collect::<Vec<_>>() {
        hoist_invariant_ops(ir, repeater);
    }
    Ok(())
}

/// Does the work of [`LOOP_INVARIANT_CODE_MOTION`] for the one loop `repeater`.
pub fn hoist_invariant_ops(ir: &mut Body, repeater: Op) {
    let mut ops = Vec::new();
    let regions: Vec<Region> = repeater.local_regions(ir).collect();
    for region in regions {
        let mut prefix = SurePrefix::default();
        ops.extend(region.ops(ir));
        for op in ops.drain(..) {
            if is_invariant(ir, op, region) && (is_harmless(ir, op, repeater) || prefix.reaches(ir, op, repeater)) {
                ir.move_op(op, Position::Before(repeater));
            }
        }
    }
}

/// Whether `op`, which is directly in `region`, gives the same in each iteration.
fn is_invariant(ir: &Body, op: Op, region: Region) -> bool {
    !op.has(ir, Traits::TERMINATOR)
        && op.walk(ir).flat_map(|inner| inner.operands(ir)).all(|value| value.parent_region(ir) != Some(region))
        && op.is_pure(ir)
}

/// Whether `op` may run before `repeater` even if that has no iteration.
fn is_harmless(ir: &Body, op: Op, repeater: Op) -> bool {
    op.is_speculatable_given(ir, &|value| {
        let bounds = repeater.interface::<Loop>(ir).map_or(0..0, |rules| (rules.bounds)(ir, repeater));
        repeater.operands(ir).slice(bounds).any(|bound| bound == value)
    })
}

/// The ops at the start of a loop's body that run whenever the loop is reached. It is asked about ops in their order.
#[derive(Default)]
struct SurePrefix {
    /// The last op that is known to lead on to the next.
    passed: Option<Op>,
    has_ended: bool,
}

impl SurePrefix {
    fn reaches(&mut self, ir: &Body, op: Op, repeater: Op) -> bool {
        let is_entered = repeater.interface::<Loop>(ir).is_some_and(|rules| (rules.is_entered)(ir, repeater));
        let Some(entry) = repeater.region(ir, 0).entry(ir).filter(|&entry| op.block(ir) == Some(entry)) else {
            return false;
        };
        self.has_ended |= !is_entered;
        while !self.has_ended {
            let next = self.passed.map_or(entry.first(ir), |passed| passed.next(ir));
            let Some(earlier) = next.filter(|&next| next != op) else { return true };
            self.has_ended = !earlier.always_continues(ir);
            self.passed = next;
        }
        false
    }
}
