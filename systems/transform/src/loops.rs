//! The extension `transform-loop`: what applies to a loop of any dialect.

use tessir_engine::interfaces::Loop;
use tessir_tensor_systems::tensor::hoist_invariant_subsets;

use crate::prelude::*;

/// The extension `transform-loop`.
pub fn extension() -> Extension {
    crate::extension("transform-loop", &[OPS], &[&tessir_core_dialects::scf::DIALECT])
}

ops! { DIALECT = "transform";
    /// Makes loops carry the parts of tensors that they take out and put back.
    "loop.hoist_loop_invariant_subsets" HoistSubsetsOp(target: OP_HANDLE) "$target attr-dict `:` type($target)",
        effects = [Write], implements = [apply!(hoist)];
}

fn hoist(op: HoistSubsetsOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| {
        target.interface::<Loop>(b).ok_or("it is no loop")?;
        hoist_invariant_subsets(b.cx(), b, target).map_err(|error| error.to_string())
    })
}
