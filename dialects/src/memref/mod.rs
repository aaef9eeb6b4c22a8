//! The `memref` dialect: allocating buffers, reading and writing them, and viewing them in other shapes.

mod canonicalize;
mod dma;
pub(crate) mod fold;
mod layout;
mod metadata;
mod ops;
mod reassociation;
mod syntax;
mod verify;
mod view;

use tessir_engine::{DialectDef, Implementation, Inline, MaterializeConstant};

pub(crate) use fold::fold_casts_if;
pub use ops::*;
pub use reassociation::{Groups, Reassociation};
pub use verify::Alignment;
pub(crate) use verify::check_indices;
pub use view::Slice;

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("memref")
    .ops(&[ops::OPS])
    .depends_on(&[&crate::arith::DIALECT])
    .implements(&[Implementation::of(&INLINE), Implementation::of(&MaterializeConstant(crate::arith::materialize))])
    .promises(&[crate::llvm::promise_lowering(&DIALECT, "memref-to-llvm")]);

const INLINE: Inline = Inline {
    // An `alloca_scope` has one block, so control flow inside it could not be lowered.
    accepts: |site| {
        let ir = site.callee_body();
        ir.live_ops().all(|op| op.regions(ir).len() == 0)
    },
    allocates_stack: |ir, op| op.is::<AllocaOp>(ir),
    ..Inline::ALWAYS
};
