//! The ops that name the patterns of the `vector` dialect.

use tessir_engine::Registry;

/// A registry of this module's extensions.
pub fn extensions() -> Registry {
    Registry::new()
}
