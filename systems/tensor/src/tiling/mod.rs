//! Tiling, and the transformations that are built on it: splitting, fusion and partial reductions.
//!
//! They know ops by the interface [`Tileable`]. Each takes a builder that is placed before the op. An `Err` says why
//! the transformation could change what the program computes, and then the IR is as it was.

mod cover;
mod fuse;
mod fuse_consumer;
mod index;
mod interface;
mod nest;
mod pad;
mod reduction;
mod relayout;
mod sizes;
mod structured;
mod threads;
mod tile;
mod whole;

pub use fuse::{fuse_into, fuse_slice, tile_and_fuse};
pub use fuse_consumer::fuse_consumer;
pub use index::is_permutation;
pub(crate) use index::{Rollback, attempt, clamped, compute, take_part};
pub use interface::{Refusable, Tile, Tileable, Tiled, tileable};
pub(crate) use interface::{clone_onto, linalg_extension, tensor_extension};
pub use nest::{Division, Nest, TileOptions};
pub use reduction::{PartialReduction, PartialTile, TiledReduction, tile_reduction};
pub use sizes::{ContinuousSizes, MultiSizes, continuous_sizes, multi_sizes, static_extent};
pub(crate) use structured::{check_order, is_monotonic};
pub use threads::copy_threads;
pub use tile::{TiledNest, can_distribute, scalarize, split, tile};
