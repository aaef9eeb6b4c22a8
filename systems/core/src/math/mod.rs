//! Passes over the `math` dialect.

pub mod calls;
mod expand;
mod formulas;
mod term;
mod to_libm;

pub use expand::{MATH_EXPAND_OPS, count_leading_zeros};
pub use to_libm::CONVERT_MATH_TO_LIBM;
