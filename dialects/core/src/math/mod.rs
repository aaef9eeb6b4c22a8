//! The `math` dialect: elementary functions, rounding and bit counts, on scalars and on each element of vectors and
//! tensors.

mod fold;
mod libm;
mod ops;

pub use ops::*;
use tessir_engine::{DialectDef, Implementation, Inline};

use crate::arith;

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("math")
    .ops(&[OPS])
    .depends_on(&[&arith::DIALECT, &crate::ub::DIALECT])
    .implements(&[Implementation::of(&Inline::ALWAYS), Implementation::of(&arith::MATERIALIZE)])
    .promises(&[crate::lowering::promise_lowering(&DIALECT, "math-to-llvm")]);
