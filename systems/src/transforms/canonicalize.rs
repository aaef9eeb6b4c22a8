//! `--canonicalize`.

use tessir_engine::{BodyContext, Greedy, OptionValue, PassDef, PassOption, Result};

/// Folds ops, applies their canonicalization patterns and erases dead code, until nothing changes.
pub static CANONICALIZE: PassDef =
    PassDef::per_body("canonicalize", "Fold ops, apply their patterns and erase dead code", run).options(&[
        &MAX_ITERATIONS,
        &MAX_REWRITES,
        &REGION_SIMPLIFY,
        &TEST_CONVERGENCE,
        &TOP_DOWN,
    ]);

static TOP_DOWN: PassOption<bool> = PassOption::new("top-down", "true", "Visit ops from the top at first");
static REGION_SIMPLIFY: PassOption<Simplify> = PassOption::new(
    "region-simplify",
    "normal",
    "disabled; normal erases dead blocks and arguments; aggressive also merges blocks",
);
static MAX_ITERATIONS: PassOption<i64> =
    PassOption::new("max-iterations", "10", "The most visits of a body; -1 for any number");
static MAX_REWRITES: PassOption<i64> =
    PassOption::new("max-num-rewrites", "-1", "The most rewrites in one visit; -1 for any number");
static TEST_CONVERGENCE: PassOption<bool> =
    PassOption::new("test-convergence", "false", "Fail if the limits stop the pass");

#[derive(PartialEq)]
enum Simplify {
    Disabled,
    Normal,
    Aggressive,
}

impl OptionValue for Simplify {
    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "disabled" => Ok(Self::Disabled),
            "normal" => Ok(Self::Normal),
            "aggressive" => Ok(Self::Aggressive),
            _ => Err("disabled, normal or aggressive".into()),
        }
    }
}

fn run(pass: &mut BodyContext<'_>) -> Result {
    let limit = |option| usize::try_from(*pass.option(option)).unwrap_or(usize::MAX);
    let mut driver = Greedy::canonicalizer();
    (driver.max_iterations, driver.max_rewrites) = (limit(&MAX_ITERATIONS), limit(&MAX_REWRITES));
    driver.outside = Some(pass.outside());
    driver.top_down = *pass.option(&TOP_DOWN);
    driver.simplify_regions = *pass.option(&REGION_SIMPLIFY) != Simplify::Disabled;
    driver.merge_blocks = *pass.option(&REGION_SIMPLIFY) == Simplify::Aggressive;
    if driver.run(pass.cx(), pass.ir).converged || !pass.option(&TEST_CONVERGENCE) {
        return Ok(());
    }
    let owner = pass.owner();
    Err(owner.op.error(owner.ir, "was still changing at the last iteration; raise `max-iterations`"))
}
