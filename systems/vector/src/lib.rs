//! The passes that rewrite `vector` ops into simpler ones, and the patterns that they are made of.

mod bounds;
pub mod hoist;
pub mod lower;
mod passes;
pub mod simplify;

pub use bounds::value_bounds_extension;
pub use passes::*;
use tessir_engine::PassDef;

/// The passes of this crate.
pub static PASSES: &[&PassDef] = &[
    &CONVERT_VECTOR_TO_SCF,
    &LOWER_VECTOR,
    &LOWER_VECTOR_MASK,
    &LOWER_VECTOR_MULTI_REDUCTION,
    &LOWER_VECTOR_TO_FROM_ELEMENTS_TO_SHUFFLE_TREE,
];
