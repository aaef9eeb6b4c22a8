//! The `memref` dialect: allocating buffers, reading and writing them, and viewing them in other shapes.

mod canonicalize;
mod dma;
pub(crate) mod fold;
mod layout;
mod metadata;
mod ops;
mod reassociation;
pub mod regroup;
mod syntax;
mod verify;
mod view;

use tessir_engine::interfaces::MaterializeConstant;
use tessir_engine::*;

use crate::promises::{HasAllocation, HasValueBounds, HasViewFlow, promise};

pub use fold::fold_casts_if;
pub use layout::{may_equal, may_match, plus, times};
pub use ops::*;
pub use reassociation::{Groups, Reassociation, check_groups, group_size};
pub use verify::{Alignment, check_count, check_indices, check_result, check_same_element};
pub use view::{Dropped, Slice, check_in_bounds, out_of_bounds};

/// The dialect's descriptor.
pub static DIALECT: DialectDef = DialectDef::new("memref")
    .ops(&[ops::OPS])
    .depends_on(&[&crate::arith::DIALECT])
    .implements(&[Implementation::of(&INLINE), Implementation::of(&MaterializeConstant(crate::arith::materialize))])
    .promises(&[
        promise::<HasValueBounds>(&DIALECT, "memref-value-bounds"),
        crate::lowering::promise_lowering(&DIALECT, "memref-to-llvm"),
        promise::<HasAllocation>(&DIALECT, "memref-allocation"),
        promise::<HasViewFlow>(&DIALECT, "memref-view-flow"),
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
    allocates_stack: takes_stack,
    stack_bytes,
    ..Inline::ALWAYS
};

/// Whether `op` allocates on the stack: a buffer, or the descriptor of a new unranked memref.
fn takes_stack(ir: &Body, op: Op) -> bool {
    let is_ranked = |value: Value| value.ty(ir).as_memref(ir).is_some();
    let makes_new = op.is::<MemorySpaceCastOp>(ir)
        || op.is::<ReshapeOp>(ir)
        || op.cast::<CastOp>(ir).is_some_and(|cast| is_ranked(cast.source(ir)));
    op.is::<AllocaOp>(ir) || makes_new && !is_ranked(op.result_at(ir, 0))
}

fn stack_bytes(ir: &Body, op: Op) -> Option<u64> {
    /// Stands for a descriptor, and for an element whose size only a lowering knows.
    const NOMINAL: u64 = 64;
    let Some(buffer) = op.result_at(ir, 0).ty(ir).as_memref(ir) else { return Some(NOMINAL) };
    let scalar = buffer.element.element_or_self(ir).constant_width().map(|bits| bits.div_ceil(8).next_power_of_two());
    let lanes = buffer.element.shape(ir).map_or(Some(1), tessir_engine::interned::element_count);
    let element = scalar.zip(lanes).map_or(NOMINAL, |(bytes, lanes)| u64::from(bytes).saturating_mul(lanes as u64));
    buffer.shape.iter().try_fold(element, |bytes, &size| Some(bytes.saturating_mul(size.try_into().ok()?)))
}
