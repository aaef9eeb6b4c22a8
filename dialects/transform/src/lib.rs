//! The dialects in which users write transformations: `transform`, `pdl`, `pdl_interp` and `irdl`.

pub mod pdl;
pub mod transform;

/// The dialects of this crate.
pub static DIALECTS: &[&tessir_engine::DialectDef] = &[&pdl::DIALECT, &transform::DIALECT];
