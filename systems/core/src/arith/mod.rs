//! Passes over the `arith` dialect.

mod emulate_floats;
mod expand;
pub mod ranges;
mod small_floats;
mod wide;

pub use emulate_floats::ARITH_EMULATE_UNSUPPORTED_FLOATS;
pub use expand::ARITH_EXPAND;
pub use ranges::{ARITH_INT_RANGE_NARROWING, ARITH_UNSIGNED_WHEN_EQUIVALENT, INT_RANGE_OPTIMIZATIONS};
pub use wide::ARITH_EMULATE_WIDE_INT;
pub use wide::MEMREF_EMULATE_WIDE_INT;
