//! Affine expressions, maps and integer sets.
//!
//! Expressions simplify as they are built, to the same forms as in MLIR, so that printed maps match. Arithmetic on
//! constants never wraps: what would overflow is left as it is written.

mod build;
mod expr;
mod flatten;
mod map;
mod print;
mod set;
mod simplify;
mod strides;
mod substitute;

pub use expr::{AffineBinaryOp, AffineExpr, AffineExprKind, AffineVar};
pub use map::AffineMap;
pub use set::{Constraint, IntegerSet};
pub use strides::Strides;
