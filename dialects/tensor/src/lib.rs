//! The dialects of tensor programs: `tensor`, `linalg` and `bufferization`.

pub mod bufferization;
pub mod linalg;
pub mod tensor;

/// The dialects of this crate.
pub static DIALECTS: &[&tessir_engine::DialectDef] = &[&bufferization::DIALECT, &linalg::DIALECT, &tensor::DIALECT];

/// For a dialect: its ops have the interface that computes them a tile at a time.
pub struct HasTiling;

tessir_engine::interface!(HasTiling);
