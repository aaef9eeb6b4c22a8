//! Passes over the `tensor` dialect.

use tessir_engine::{PassDef, Registry};

/// The passes of this module.
pub static PASSES: &[&PassDef] = &[];

pub(crate) fn extensions() -> Registry {
    Registry::new()
}
