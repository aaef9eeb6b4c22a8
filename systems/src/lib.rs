//! Tessir's passes, and the extensions that attach interfaces to dialects.

pub mod arith;
pub mod math;
pub mod transforms;

use tessir_engine::{PassDef, Registry, builtin};

/// Every pass.
#[rustfmt::skip]
pub static PASSES: &[&PassDef] = &[
    &arith::ARITH_EXPAND,
    &math::CONVERT_MATH_TO_FUNCS,
    &math::CONVERT_MATH_TO_LIBM,
    &math::MATH_EXPAND_OPS,
    &transforms::CANONICALIZE,
];

/// A registry of every extension but the translations to LLVM IR, and of no dialect.
pub fn all_extensions() -> Registry {
    let mut registry = Registry::new();
    registry.add_extension(builtin::casts_extension());
    registry
}
