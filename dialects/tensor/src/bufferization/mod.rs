//! The `bufferization` dialect: the ops that stand between tensors and the buffers that hold them.

mod attributes;
mod canonicalize;
mod copy;
mod dealloc;
mod ops;

use tessir_core_dialects::promises::{Bufferizes, HasAllocation, HasResultShapes, HasSubsets, promise};
use tessir_core_dialects::{affine, arith, memref};
use tessir_engine::interfaces::VerifyAttribute;
use tessir_engine::{DialectDef, Implementation, Inline};

pub use attributes::{ACCESS, Access, BUFFER_LAYOUT, MANUAL_DEALLOCATION, WRITABLE};
pub use copy::{cast_or_copy, copy_buffer};
pub use ops::*;

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("bufferization")
    .ops(&[OPS])
    .depends_on(&[&affine::DIALECT, &arith::DIALECT, &memref::DIALECT, &crate::tensor::DIALECT])
    .implements(&[Implementation::of(&Inline::ALWAYS), Implementation::of(&VerifyAttribute(attributes::verify))])
    .promises(&[
        promise::<Bufferizes>(&DIALECT, "bufferization-bufferization"),
        promise::<HasAllocation>(&DIALECT, "bufferization-allocation"),
        promise::<HasResultShapes>(&DIALECT, "bufferization-result-shapes"),
        promise::<HasSubsets>(&DIALECT, "bufferization-subsets"),
    ]);
