//! The `arith` dialect: integer and float arithmetic, comparisons and casts, on scalars and on each element of vectors
//! and tensors. Folds take `index` to be 64 bits wide.

mod canonicalize;
mod canonicalize_cast;
mod canonicalize_compare;
pub mod constant;
mod enums;
mod fold_cast;
mod fold_compare;
mod fold_float;
mod fold_int;
mod ops;
mod syntax;
mod verify;

use crate::promises::{Bufferizes, Deallocates, HasValueBounds, HasViewFlow, promise};
pub use constant::materialize;
pub use enums::{AtomicRMWKind, CmpFPredicate, CmpIPredicate, FastMathFlags, IntegerOverflowFlags, RoundingMode};
pub(crate) use fold_cast::same_before;
pub use ops::*;
use tessir_engine::interfaces::MaterializeConstant;
use tessir_engine::{DialectDef, Implementation, Inline};

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("arith")
    .ops(&[OPS])
    .attrs(&[FastMathFlags::ATTR, IntegerOverflowFlags::ATTR])
    .depends_on(&[&crate::ub::DIALECT])
    .implements(&[Implementation::of(&Inline::ALWAYS), Implementation::of(&MATERIALIZE)])
    .promises(&[
        promise::<HasValueBounds>(&DIALECT, "arith-value-bounds"),
        promise::<Bufferizes>(&DIALECT, "arith-bufferization"),
        promise::<Deallocates>(&DIALECT, "arith-deallocation"),
        promise::<HasViewFlow>(&DIALECT, "arith-view-flow"),
        crate::lowering::promise_lowering(&DIALECT, "arith-to-llvm"),
    ]);

pub(crate) const MATERIALIZE: MaterializeConstant = MaterializeConstant(materialize);
