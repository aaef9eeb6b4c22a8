//! The `gpu` dialect, which knows no vendor.

pub mod gpu;

/// The dialects of this crate.
pub static DIALECTS: &[&tessir_engine::DialectDef] = &[&gpu::DIALECT];
