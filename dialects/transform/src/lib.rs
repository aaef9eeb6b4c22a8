//! The dialects in which users write transformations: `transform`, `pdl`, `pdl_interp` and `irdl`.

pub mod irdl;
pub mod pdl;
pub mod pdl_interp;
pub mod transform;

/// The dialects of this crate.
pub static DIALECTS: &[&tessir_engine::DialectDef] =
    &[&irdl::DIALECT, &pdl::DIALECT, &pdl_interp::DIALECT, &transform::DIALECT];
