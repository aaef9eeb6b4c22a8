//! What the passes that add a target to GPU modules share.

use regex_lite::Regex;
use tessir_engine::pass::{OptionValue, PassOption};
use tessir_engine::*;
use tessir_gpu_dialects::gpu;

/// A regular expression for the names of modules.
pub struct Matcher(Regex);

impl OptionValue for Matcher {
    fn parse(text: &str) -> Result<Self, String> {
        Regex::new(text).map(Self).map_err(|error| format!("a regular expression ({error})"))
    }
}

/// The option `module`, which a pass that calls [`attach`] must list.
pub static MODULE: PassOption<Matcher> =
    PassOption::new("module", "", "A regular expression for the names of the modules that get the target");

/// Adds `target` to the GPU modules directly in the pass's op that the option [`MODULE`] chooses.
pub fn attach(pass: &mut PassContext<'_>, target: Attr) -> Result {
    let matcher = &pass.option(&MODULE).0;
    let regions = pass.op.regions(pass.ir).collect::<Vec<_>>();
    let ir = pass.body_mut();
    let modules = regions.iter().flat_map(|region| region.ops(ir)).filter_map(|op| op.cast::<gpu::ModuleOp>(ir));
    for module in modules.filter(|module| matcher.is_match(&module.sym_name(ir).text(ir))).collect::<Vec<_>>() {
        let mut targets = [module.targets(ir).unwrap_or_default(), &[target]].concat();
        targets.dedup();
        module.set_targets(ir, Some(&targets));
    }
    Ok(())
}
