//! The `linalg` dialect: loop nests over tensors and memrefs, each given by its indexing maps and its body.
//!
//! [`LinalgOp`] views any such *structured* op. A *named* op is one whose maps and body follow from its kind, by its
//! [`Named`] interface.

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

use tessir_core_dialects::promises::{Bufferizes, promise};
use tessir_core_dialects::{affine, arith, complex, math, memref};
use tessir_engine::interfaces::{MaterializeConstant, VerifyAttribute};
use tessir_engine::{DialectDef, Implementation, Inline};

pub use einsum::Einsum;
pub use enums::*;
pub use named::{Indexing, Named, build_named};
pub use named_ops::*;
pub use ops::*;
pub use payload::{Payload, apply_function, convert_scalar};
pub use relayout::{Relayout, Tiling};
pub use structured::{IteratorTypes, LinalgOp, MapAttrs, Maps, Structured, identity_map, shape_of};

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
    .promises(&[promise::<Bufferizes>(&DIALECT, "linalg-bufferization")])
    .implements(&[
        Implementation::of(&INLINE),
        Implementation::of(&MaterializeConstant(arith::materialize)),
        Implementation::of(&VerifyAttribute(verify::attribute)),
    ]);

/// The body of a structured op has one block.
const INLINE: Inline = Inline { accepts: |site| site.is_straight(), ..Inline::ALWAYS };
