//! Transfers of at most one row, as loads and stores.

use tessir_core_dialects::arith;
use tessir_engine::{Body, Builder, OpKind, Patterns, Type, Value};
use tessir_vector_dialects::vector::shapes::{Dim, Dims, dims_of, has_dense_rows, vector_type};
use tessir_vector_dialects::vector::{self, Transfer, TransferReadOp, TransferWriteOp, build};

use super::transfer_parts::base_size;

/// Adds the patterns for transfers on memrefs that are one access of memory.
pub fn add(patterns: &mut Patterns) {
    patterns.add(|op: TransferReadOp, b| lower(op.into(), b)).add(|op: TransferWriteOp, b| lower(op.into(), b));
}

/// As [`add`], for transfers of at most `rank` dimensions. They must be in bounds, and one of several rows
/// must have no mask.
pub fn add_up_to_rank(patterns: &mut Patterns, rank: usize) {
    for def in [TransferReadOp::DEF, TransferWriteOp::DEF] {
        patterns.add_for(def, 1, move |op, b| {
            let transfer = Transfer::of(b, op).filter(|transfer| transfer.vector_type(b).shape.len() <= rank)?;
            (!transfer.may_leave_bounds(b)).then_some(())?;
            match is_plain_block(b, transfer) {
                true if transfer.base_dims(b).contains(&None) => load_and_repeat(transfer, b),
                true => to_access(transfer, b),
                false => lower(transfer, b),
            }
        });
    }
}

fn load_and_repeat(read: Transfer, b: &mut Builder<'_>) -> Option<()> {
    let ty = read.vector(b).ty(b);
    let sizes = read.base_dims(b).into_iter().zip(dims_of(b, ty));
    let narrow: Dims = sizes.map(|(along, dim)| if along.is_some() { dim } else { Dim::UNIT }).collect();
    let narrow = vector_type(b, &narrow, ty.element_or_self(b));
    let indices = read.indices(b).to_list();
    let loaded = vector::LoadOp::emit(b, narrow, read.base(b), &indices);
    let repeated = build::broadcast(b, ty, loaded);
    build::finish_with(b, *read, repeated)
}

/// Whether the transfer is of the last dimensions of a memref with dense rows, in bounds and with no mask. A read may
/// repeat one element in place of running along a dimension.
fn is_plain_block(ir: &Body, transfer: Transfer) -> bool {
    let Some(memref) = transfer.base(ir).ty(ir).as_memref(ir) else { return false };
    let along = transfer.base_dims(ir);
    let mut pairs = along.iter().rev().zip((0..memref.shape.len()).rev());
    let is_last = pairs.all(|(&along, dim)| along.is_none_or(|along| along == dim));
    let holds_lanes = along.len() <= memref.shape.len() && transfer.vector_type(ir).element == memref.element;
    is_last && holds_lanes && has_dense_rows(ir, memref) && !transfer.may_leave_bounds(ir) && !transfer.is_masked(ir)
}

/// Whether the transfer is of one element of a memref, or of a row of elements that are next to one another.
pub(super) fn is_one_access(ir: &Body, transfer: Transfer) -> bool {
    let Some(memref) = transfer.base(ir).ty(ir).as_memref(ir) else { return false };
    let ty = transfer.vector(ir).ty(ir);
    let holds_lanes = ty.element(ir) == Some(memref.element);
    match transfer.base_dims(ir)[..] {
        [] => holds_lanes || ty == memref.element,
        [Some(_)] if *dims_of(ir, ty) == [Dim::UNIT] => holds_lanes,
        [Some(along)] => holds_lanes && along + 1 == memref.shape.len() && has_dense_rows(ir, memref),
        _ => false,
    }
}

/// The lanes that are on and inside the base, unless all are.
fn lanes(b: &mut Builder<'_>, transfer: Transfer) -> Option<Value> {
    let mask = transfer.mask(b);
    let Some(&Some(along)) = transfer.base_dims(b).first().filter(|_| transfer.may_leave_bounds(b)) else {
        return mask;
    };
    let size = base_size(b, transfer.base(b), along);
    let left = arith::SubIOp::emit(b, size, transfer.indices(b).at(along));
    let ty = transfer.vector(b).ty(b).with_element(b, Type::I1);
    let inside = vector::CreateMaskOp::emit(b, ty, &[left]);
    Some(mask.map_or(inside, |mask| arith::AndIOp::emit(b, inside, mask)))
}

fn lower(transfer: Transfer, b: &mut Builder<'_>) -> Option<()> {
    (is_one_access(b, transfer) && transfer.masking_op(b).is_none()).then_some(())?;
    to_access(transfer, b)
}

fn to_access(transfer: Transfer, b: &mut Builder<'_>) -> Option<()> {
    let base = transfer.base(b);
    let indices = transfer.indices(b).to_list();
    let mut value = transfer.vector(b);
    let ty = value.ty(b);
    let mask = lanes(b, transfer);
    // A vector of rank 0 has a mask of one lane, and a masked access needs the two in one shape.
    let row = mask.map_or(ty, |mask| mask.ty(b).with_element(b, ty.element_or_self(b)));
    let Some(padding) = transfer.padding(b) else {
        value = build::shape_cast(b, row, value);
        match mask {
            Some(mask) => _ = vector::MaskedStoreOp::build(b, base, &indices, mask, value),
            None => _ = vector::StoreOp::build(b, value, base, &indices),
        }
        b.erase(*transfer);
        return Some(());
    };
    let loaded = match mask {
        Some(mask) => {
            let padding = build::broadcast(b, row, padding);
            vector::MaskedLoadOp::emit(b, base, &indices, mask, padding)
        }
        None => vector::LoadOp::emit(b, ty, base, &indices),
    };
    let loaded = build::shape_cast(b, ty, loaded);
    build::finish_with(b, *transfer, loaded)
}
