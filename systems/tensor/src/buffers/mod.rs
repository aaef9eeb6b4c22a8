//! Passes that place and free buffers.

use tessir_engine::{PassDef, Registry};

/// The passes of this module.
pub static PASSES: &[&PassDef] = &[];

pub(crate) fn extensions() -> Registry {
    Registry::new()
}
