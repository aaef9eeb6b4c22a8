//! `--canonicalize`.

use tessir_engine::pass::{OptionValue, PassOption};
use tessir_engine::rewrite::Greedy;
use tessir_engine::{BodyContext, OpDef, PassDef, Result};

/// Folds ops, applies their canonicalization patterns and erases dead code, until nothing changes.
pub static CANONICALIZE: PassDef =
    PassDef::per_body("canonicalize", "Fold ops, apply their patterns and erase dead code", run).options(&[
        &DISABLE_PATTERNS,
        &ENABLE_PATTERNS,
        &MAX_ITERATIONS,
        &MAX_REWRITES,
        &REGION_SIMPLIFY,
        &TEST_CONVERGENCE,
        &TOP_DOWN,
    ]);

static DISABLE_PATTERNS: PassOption<Vec<String>> =
    PassOption::new("disable-patterns", "", "Leave out the patterns with these names, or of these ops or dialects");
static ENABLE_PATTERNS: PassOption<Vec<String>> =
    PassOption::new("enable-patterns", "", "Apply only the patterns with these names, or of these ops or dialects");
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

fn is_labelled(def: &OpDef, name: &str, label: &str) -> bool {
    [name, def.name(), def.dialect().name()].contains(&label)
}

fn run(pass: &mut BodyContext<'_>) -> Result {
    let limit = |option| usize::try_from(*pass.option(option)).unwrap_or(usize::MAX);
    let mut driver = Greedy::canonicalizer();
    driver.max_iterations = limit(&MAX_ITERATIONS);
    driver.max_rewrites = limit(&MAX_REWRITES);
    let disabled = pass.option(&DISABLE_PATTERNS);
    let enabled = pass.option(&ENABLE_PATTERNS);
    let filter = |def: &'static OpDef, name: &str| {
        let is_in = |labels: &[String]| labels.iter().any(|label| is_labelled(def, name, label));
        !is_in(disabled) && (enabled.is_empty() || is_in(enabled))
    };
    if !disabled.is_empty() || !enabled.is_empty() {
        driver.pattern_filter = Some(&filter);
    }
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
