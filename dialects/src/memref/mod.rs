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

use tessir_engine::*;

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
    .promises(&[
        crate::llvm::promise_lowering(&DIALECT, "memref-to-llvm"),
        promise_slots::<PromotableSlot>(AllocaOp::DEF),
        promise_slots::<SplittableSlot>(AllocaOp::DEF),
        promise_slots::<SlotAccess>(LoadOp::DEF),
        promise_slots::<SlotAccess>(StoreOp::DEF),
        promise_slots::<PartAccess>(LoadOp::DEF),
        promise_slots::<PartAccess>(StoreOp::DEF),
        promise_checks(AssumeAlignmentOp::DEF),
        promise_checks(AtomicRMWOp::DEF),
        promise_checks(CastOp::DEF),
        promise_checks(CopyOp::DEF),
        promise_checks(DimOp::DEF),
        promise_checks(ExpandShapeOp::DEF),
        promise_checks(GenericAtomicRMWOp::DEF),
        promise_checks(LoadOp::DEF),
        promise_checks(StoreOp::DEF),
        promise_checks(SubViewOp::DEF),
    ]);

const fn promise_slots<I: Interface>(op: &'static OpDef) -> Promise {
    Promise::new::<I>(Subject::Op(op), "memref-memory-slot")
}

const fn promise_checks(op: &'static OpDef) -> Promise {
    Promise::new::<RuntimeChecks>(Subject::Op(op), "memref-runtime-verification")
}

const INLINE: Inline = Inline {
    // An `alloca_scope` has one block, so control flow inside it could not be lowered.
    accepts: |site| {
        let ir = site.callee_body();
        ir.live_ops().all(|op| op.regions(ir).len() == 0)
    },
    allocates_stack: |ir, op| op.is::<AllocaOp>(ir),
    ..Inline::ALWAYS
};
