//! The `linalg` dialect.

use tessir_engine::DialectDef;

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("linalg").partial();
