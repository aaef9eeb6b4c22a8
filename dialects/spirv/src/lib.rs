//! The `spirv` dialect.

pub mod spirv;

/// The dialects of this crate.
pub static DIALECTS: &[&tessir_engine::DialectDef] = &[&spirv::DIALECT];
