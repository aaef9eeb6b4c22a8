//! Passes over the `arith` dialect.

mod expand;
mod small_floats;

pub use expand::ARITH_EXPAND;
