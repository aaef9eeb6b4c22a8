//! The ops that vectorize, and that hoist transfers.

use tessir_engine::Registry;

/// A registry of this module's extensions.
pub fn extensions() -> Registry {
    Registry::new()
}
