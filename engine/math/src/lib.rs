//! Exact integers, floats and affine expressions for Tessir.
//!
//! Nothing here knows about the IR, and no value, however large or deep, makes a function panic.

mod affine;
mod float;
mod int;

pub use affine::{AffineBinaryOp, AffineExpr, AffineExprKind, AffineMap, AffineVar, Constraint, IntegerSet, Strides};
pub use float::{Conversion, Float, FloatKind, Rounding};
pub use int::{ApInt, IntLiteralError};
