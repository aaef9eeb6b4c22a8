//! The passes that rewrite `vector` ops into simpler ones.

use tessir_engine::PassDef;

/// The passes of this crate.
pub static PASSES: &[&PassDef] = &[];
