//! Passes over the `affine` dialect.

pub(crate) mod access;
pub mod alias;
mod copies;
mod data_copy;
pub mod dependence;
mod element;
mod footprint;
mod fusion;
mod index_ops;
pub(crate) mod linear;
pub mod loops;
mod lower;
mod normalize;
mod parallelize;
mod pipeline;
pub(crate) mod raise;
mod reduction;
mod simplify;
mod tile;
mod tile_sizes;
pub mod touch;
mod unroll;

pub use data_copy::AFFINE_DATA_COPY_GENERATE;
pub use fusion::AFFINE_LOOP_FUSION;
pub use index_ops::AFFINE_EXPAND_INDEX_OPS;
pub use lower::LOWER_AFFINE;
pub use normalize::AFFINE_LOOP_NORMALIZE;
pub use parallelize::AFFINE_PARALLELIZE;
pub use pipeline::AFFINE_PIPELINE_DATA_TRANSFER;
pub use raise::AFFINE_RAISE_FROM_MEMREF;
pub use simplify::AFFINE_SIMPLIFY_MIN_MAX;
pub use simplify::AFFINE_SIMPLIFY_STRUCTURES;
pub use tile::AFFINE_LOOP_TILE;
pub use unroll::AFFINE_LOOP_UNROLL;
