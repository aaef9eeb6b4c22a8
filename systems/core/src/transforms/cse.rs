//! `--cse`.

use tessir_engine::rewrite::eliminate_common_subexpressions;
use tessir_engine::{BodyContext, Dominance, PassDef, Result};

/// Replaces ops by equivalent earlier ones where memory effects allow it, and erases dead ops.
pub static CSE: PassDef = PassDef::per_body("cse", "Replace ops by equivalent earlier ones", run);

fn run(pass: &mut BodyContext<'_>) -> Result {
    let dominance = Dominance::new(pass.ir);
    let erased = eliminate_common_subexpressions(pass.ir, &dominance);
    for (statistic, amount) in [("num-cse'd", erased.repeated), ("num-dce'd", erased.dead)] {
        if amount > 0 {
            pass.count(statistic, amount);
        }
    }
    Ok(())
}
