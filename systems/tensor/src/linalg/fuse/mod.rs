//! `--linalg-fuse-elementwise-ops`: fusing generic ops, and clearing away what stands between them.

mod constants;
mod elementwise;
mod expand;
mod operands;
mod reshapes;

use std::sync::LazyLock;

pub use constants::fold_constant_transpose;
pub use elementwise::{Fusion, fuse_producers};
pub use expand::add_expansion_patterns;
pub use operands::{erase_unused_operands, release_inits};
use tessir_core_dialects::affine;
use tessir_engine::rewrite::Greedy;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{self, GenericOp, LinalgOp, structured_ops};
use tessir_tensor_dialects::tensor::{CollapseShapeOp, ExpandShapeOp};

/// `--linalg-fuse-elementwise-ops`.
pub static LINALG_FUSE_ELEMENTWISE_OPS: PassDef =
    PassDef::per_body("linalg-fuse-elementwise-ops", "Fuse elementwise generic ops into their one user", |pass| {
        let mut driver = Greedy::new(&PATTERNS);
        driver.top_down = true;
        driver.run(pass.cx(), pass.ir);
        Ok(())
    })
    .builds(&[&linalg::DIALECT]);

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    super::patterns_of(&[add_fusion_patterns, add_expansion_patterns, reshapes::add_patterns, add_cleanups])
});

/// Adds the patterns that fuse into a generic op the generic ops, fills and splats that it reads, and that drop the
/// operands which it no longer needs.
pub fn add_fusion_patterns(patterns: &mut Patterns) {
    patterns.add(fuse_producers).add(constants::read_filled_value).add(constants::inline_constant);
    patterns.add(release_inits).add(erase_unused_operands).add(operands::break_dead_cycle);
}

fn add_cleanups(patterns: &mut Patterns) {
    for def in [affine::ApplyOp::DEF, ExpandShapeOp::DEF, CollapseShapeOp::DEF] {
        patterns.add_canonicalizations(def);
    }
    super::foreign_patterns::add_cast_pattern(patterns);
    patterns.add_for(GenericOp::DEF, 1, linalg::patterns::forward_operands);
    for def in structured_ops() {
        patterns.add_for(def, 1, linalg::patterns::erase_empty).add_for(def, 1, linalg::patterns::share_static_sizes);
        patterns.add_for(def, 1, |op, b| fold_constant_transpose(LinalgOp::wrap(op), b));
    }
}

/// Whether `op` has just one use of all its results.
fn has_one_use(ir: &Body, op: Op) -> bool {
    let mut uses = op.results(ir).flat_map(|result| result.uses(ir));
    uses.next().is_some() && uses.next().is_none()
}
