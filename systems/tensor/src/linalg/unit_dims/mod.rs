//! `--linalg-fold-unit-extent-dims`: drops the loops of one iteration from generic ops, and dimensions of size 1 from
//! their operands.

mod cleanup;
mod drop;

use std::sync::LazyLock;

pub use cleanup::{add_empty_patterns, make_empty, move_inits_to_inputs};
pub use drop::{RankReduction, drop_pad_unit_dims, drop_unit_dims};
use tessir_engine::pass::PassOption;
use tessir_engine::rewrite::Greedy;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{self, GenericOp};
use tessir_tensor_dialects::tensor::PadOp;

/// `--linalg-fold-unit-extent-dims`.
pub static LINALG_FOLD_UNIT_EXTENT_DIMS: PassDef =
    PassDef::per_body("linalg-fold-unit-extent-dims", "Drop dimensions of size 1 from generic ops and pads", run)
        .options(&[&USE_SLICES])
        .builds(&[&linalg::DIALECT]);

static USE_SLICES: PassOption<bool> =
    PassOption::new("use-rank-reducing-slices", "false", "Drop dimensions with slices, and not with reshapes");

fn run(pass: &mut BodyContext<'_>) -> Result {
    static CLEANUPS: LazyLock<[Patterns; 2]> =
        LazyLock::new(|| [RankReduction::Reshape, RankReduction::Slice].map(cleanup::patterns));
    let how = if *pass.option(&USE_SLICES) { RankReduction::Slice } else { RankReduction::Reshape };
    let cx = pass.cx();
    let ir = &mut *pass.ir;
    let ops: Vec<Op> = ir.walk_post_order().filter(|op| op.is::<GenericOp>(ir) || op.is::<PadOp>(ir)).collect();
    for op in ops {
        let b = &mut Builder::before(cx, ir, op);
        _ = match op.cast(b) {
            Some(generic) => drop_unit_dims(b, generic, how),
            None => drop_pad_unit_dims(b, PadOp::wrap(op), how),
        };
    }
    crate::tensor::resolve_shared_dims(cx, ir);
    Greedy::new(&CLEANUPS[how as usize]).run(cx, ir);
    Ok(())
}

/// Adds the patterns that drop dimensions of size 1 from generic ops and pads, and that clean up after them.
pub fn add_unit_dim_patterns(patterns: &mut Patterns, how: RankReduction) {
    patterns.add(move |op: GenericOp, b: &mut Builder<'_>| drop_unit_dims(b, op, how));
    patterns.add(move |op: PadOp, b: &mut Builder<'_>| drop_pad_unit_dims(b, op, how));
    cleanup::add_cleanups(patterns, how);
}
