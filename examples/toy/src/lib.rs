//! A small language of whole numbers, built with the crate `tessir` alone.

mod dialect;
mod passes;

pub use dialect::*;
pub use passes::{COST, LOWER, inliner};
