//! Passes over the `math` dialect.

mod expand;

pub use expand::MATH_EXPAND_OPS;
