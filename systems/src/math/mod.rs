//! Passes over the `math` dialect.

mod calls;
mod expand;
mod formulas;
mod term;
mod to_funcs;
mod to_libm;

pub use expand::MATH_EXPAND_OPS;
pub use to_funcs::CONVERT_MATH_TO_FUNCS;
pub use to_libm::CONVERT_MATH_TO_LIBM;
