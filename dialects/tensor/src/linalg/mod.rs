//! The `linalg` dialect: loop nests over tensors and memrefs, each given by its indexing maps and its body.
//!
//! [`LinalgOp`] views any such *structured* op. A *named* op is one whose maps and body follow from its kind, by its
//! [`Named`] interface.

mod canonicalize;
mod einsum;
mod enums;
mod fold;
mod named;
mod named_ops;
mod ops;
mod payload;
mod payload_syntax;
mod relayout;
mod structured;
mod syntax;
mod verify;
mod verify_contraction;
mod verify_whole;

use tessir_core_dialects::promises::{Bufferizes, HasResultShapes, HasSubsets, HasValueBounds, promise};
use tessir_core_dialects::{affine, arith, complex, math, memref};
use tessir_engine::interfaces::{MaterializeConstant, VerifyAttribute};
use tessir_engine::{DialectDef, Implementation, Inline, OpDef, OpKind, Promise, RuntimeChecks, Subject};

pub use einsum::Einsum;
pub use enums::*;
pub use named::{Indexing, Named, build_named};
pub use named_ops::*;
pub use ops::*;
pub use payload::{Payload, apply_function, convert_scalar};
pub use relayout::{Relayout, Tiling, inverse};
pub use structured::{IteratorTypes, LinalgOp, MapAttrs, Maps, Structured, identity_map, shape_of};
pub use verify::check_sizes;

/// The canonicalization patterns that passes also apply by themselves.
pub mod patterns {
    pub use super::canonicalize::casts::{erase_empty, share_static_sizes};
    pub use super::canonicalize::moves::{fill_directly, forward_operands, replace_by_fill, skip_overwritten_fill};
    pub use super::canonicalize::relayout::fill_packed;
}

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("linalg")
    .ops(&[ops::OPS, named_ops::OPS])
    .attrs(&[BinaryFn::ATTR, ElementwiseKind::ATTR, IteratorType::ATTR, TernaryFn::ATTR, TypeFn::ATTR, UnaryFn::ATTR])
    .depends_on(&[
        &affine::DIALECT,
        &arith::DIALECT,
        &complex::DIALECT,
        &math::DIALECT,
        &memref::DIALECT,
        &crate::tensor::DIALECT,
    ])
    .implements(&[
        Implementation::of(&INLINE),
        Implementation::of(&MaterializeConstant(arith::materialize)),
        Implementation::of(&VerifyAttribute(verify::attribute)),
    ])
    .promises(&PROMISES);

const UNNAMED: [&OpDef; 5] = [GenericOp::DEF, MapOp::DEF, ReduceOp::DEF, TransposeOp::DEF, BroadcastOp::DEF];

/// The kinds of op that are [`Structured`].
pub fn structured_ops() -> impl Iterator<Item = &'static OpDef> + Clone {
    UNNAMED.into_iter().chain(named_ops::OPS.iter().copied())
}

/// The promises for the dialect as a whole.
const DIALECT_PROMISES: &[Promise] = &[
    promise::<Bufferizes>(&DIALECT, "linalg-bufferization"),
    promise::<HasResultShapes>(&DIALECT, "linalg-result-shapes"),
    promise::<HasSubsets>(&DIALECT, "linalg-subsets"),
    promise::<crate::HasTiling>(&DIALECT, "linalg-tiling"),
    promise::<HasValueBounds>(&DIALECT, "linalg-value-bounds"),
];

/// Those, and then the promise of run-time checks for each structured op.
static PROMISES: [Promise; DIALECT_PROMISES.len() + UNNAMED.len() + named_ops::OPS.len()] = {
    let mut promises = [DIALECT_PROMISES[0]; _];
    let mut next = 0;
    while next < promises.len() {
        promises[next] = match next.checked_sub(DIALECT_PROMISES.len()) {
            None => DIALECT_PROMISES[next],
            Some(op) => {
                let def = if op < UNNAMED.len() { UNNAMED[op] } else { named_ops::OPS[op - UNNAMED.len()] };
                Promise::new::<RuntimeChecks>(Subject::Op(def), "linalg-runtime-verification")
            }
        };
        next += 1;
    }
    promises
};

/// The body of a structured op has one block.
const INLINE: Inline = Inline { accepts: |site| site.is_straight(), ..Inline::ALWAYS };
