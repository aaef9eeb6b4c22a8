//! The value bounds of `vector` ops.

use tessir_core_dialects::promises::HasValueBounds;
use tessir_core_systems::bounds::ValueBounds;
use tessir_engine::{Extension, OpKind};
use tessir_vector_dialects::vector::{self, VectorScaleOp};

/// The extension `vector-value-bounds`.
pub fn value_bounds_extension() -> Extension {
    Extension::new("vector-value-bounds").needs(&[&vector::DIALECT]).run(|changes| {
        changes.attach(&vector::DIALECT, HasValueBounds);
        changes.attach(VectorScaleOp::DEF, SCALE);
        Ok(())
    })
}

const SCALE: ValueBounds = ValueBounds::of_values(|facts, _, result| {
    let scale = facts.of(result);
    facts.at_most(1, scale);
});
