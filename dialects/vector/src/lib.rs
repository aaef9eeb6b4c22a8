//! The `vector` dialect.

pub mod vector;

/// The dialects of this crate.
pub static DIALECTS: &[&tessir_engine::DialectDef] = &[&vector::DIALECT];
