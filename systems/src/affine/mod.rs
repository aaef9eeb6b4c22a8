//! Passes over the `affine` dialect.

mod index_ops;
mod lower;

pub use index_ops::AFFINE_EXPAND_INDEX_OPS;
pub use lower::LOWER_AFFINE;
