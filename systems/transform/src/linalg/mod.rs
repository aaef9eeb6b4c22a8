//! The ops that match and transform `linalg` ops.

use tessir_engine::Registry;

/// A registry of this module's extensions.
pub fn extensions() -> Registry {
    Registry::new()
}
