//! Passes over the `linalg` dialect. Each is a front on the functions and the patterns here.

mod decompose;
mod foreign_patterns;
mod from_elementwise;
mod generalize;
mod interfaces;
mod loops;
mod winograd;

pub use decompose::{LINALG_DECOMPOSE_OPS, decompose, decompose_pack, decompose_softmax, decompose_unpack};
pub use from_elementwise::{CONVERT_ELEMENTWISE_TO_LINALG, elementwise_to_generic, is_elementwise_on_tensors};
pub use generalize::{LINALG_GENERALIZE_NAMED_OPS, add_generalization, generalize, to_elementwise};
pub use loops::{
    CONVERT_LINALG_TO_AFFINE_LOOPS, CONVERT_LINALG_TO_LOOPS, CONVERT_LINALG_TO_PARALLEL_LOOPS, LoopKind, lower_to_loops,
};
use tessir_engine::{PassDef, Patterns, Registry};

/// The passes of this module.
pub static PASSES: &[&PassDef] = &[
    &CONVERT_ELEMENTWISE_TO_LINALG,
    &CONVERT_LINALG_TO_AFFINE_LOOPS,
    &CONVERT_LINALG_TO_LOOPS,
    &CONVERT_LINALG_TO_PARALLEL_LOOPS,
    &LINALG_DECOMPOSE_OPS,
    &LINALG_GENERALIZE_NAMED_OPS,
];

pub(crate) fn extensions() -> Registry {
    let mut registry = Registry::new();
    registry.add_extension(foreign_patterns::extension());
    registry.add_extension(interfaces::checks_extension());
    registry.add_extension(interfaces::shapes_extension());
    registry.add_extension(interfaces::subsets_extension());
    registry
}

/// The patterns that `groups` add, in that order.
fn patterns_of(groups: &[fn(&mut Patterns)]) -> Patterns {
    let mut patterns = Patterns::new();
    groups.iter().for_each(|add| add(&mut patterns));
    patterns
}
