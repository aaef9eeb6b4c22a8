//! `--linalg-morph-ops`: between named ops, `linalg.elementwise` and `linalg.generic`.

use tessir_engine::pass::PassOption;
use tessir_engine::rewrite::Greedy;
use tessir_engine::*;
use tessir_tensor_dialects::linalg;

use super::{add_generalization, specialize, to_elementwise};

/// `--linalg-morph-ops`.
pub static LINALG_MORPH_OPS: PassDef =
    PassDef::per_body("linalg-morph-ops", "Convert between named, elementwise and generic linalg ops", run)
        .options(&[&CATEGORY_TO_GENERIC, &GENERIC_TO_NAMED, &NAMED_TO_CATEGORY, &NAMED_TO_GENERIC])
        .builds(&[&linalg::DIALECT]);

static NAMED_TO_CATEGORY: PassOption<bool> =
    PassOption::new("named-to-category", "false", "Turn ops such as linalg.add into linalg.elementwise");
static CATEGORY_TO_GENERIC: PassOption<bool> =
    PassOption::new("category-to-generic", "false", "Turn structured ops into linalg.generic");
static NAMED_TO_GENERIC: PassOption<bool> =
    PassOption::new("named-to-generic", "false", "The same as category-to-generic");
static GENERIC_TO_NAMED: PassOption<bool> =
    PassOption::new("generic-to-named", "false", "Turn generic ops into the named ops that they equal");

fn run(pass: &mut BodyContext<'_>) -> Result {
    let generalizes = *pass.option(&NAMED_TO_GENERIC) || *pass.option(&CATEGORY_TO_GENERIC);
    let specializes = *pass.option(&GENERIC_TO_NAMED);
    if generalizes && specializes {
        let owner = pass.owner();
        return Err(owner.op.error(owner.ir, "cannot have its ops morphed both to and from generic ones; ask for one"));
    }
    let mut patterns = Patterns::new();
    if *pass.option(&NAMED_TO_CATEGORY) {
        patterns.add_for_any(1, |op, b| to_elementwise(b, op).map(drop));
    }
    if generalizes {
        add_generalization(&mut patterns);
    }
    if specializes {
        patterns.add(specialize);
    }
    Greedy::new(&patterns).run(pass.cx(), pass.ir);
    Ok(())
}
