//! Tessir's passes, and the extensions that attach interfaces to dialects.

pub mod transforms;

use tessir_engine::{PassDef, Registry, builtin};

/// Every pass.
#[rustfmt::skip]
pub static PASSES: &[&PassDef] = &[
    &transforms::CANONICALIZE,
];

/// A registry of every extension but the translations to LLVM IR, and of no dialect.
pub fn all_extensions() -> Registry {
    let mut registry = Registry::new();
    registry.add_extension(builtin::casts_extension());
    registry
}
