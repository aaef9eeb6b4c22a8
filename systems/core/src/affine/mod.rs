//! Passes over the `affine` dialect.

pub mod alias;
mod dependence;
mod index_ops;
pub(crate) mod linear;
pub mod loops;
mod lower;
mod normalize;
mod reduction;
mod tile;
mod tile_sizes;
mod unroll;

pub use index_ops::AFFINE_EXPAND_INDEX_OPS;
pub use lower::LOWER_AFFINE;
pub use normalize::AFFINE_LOOP_NORMALIZE;
pub use tile::AFFINE_LOOP_TILE;
pub use unroll::AFFINE_LOOP_UNROLL;
