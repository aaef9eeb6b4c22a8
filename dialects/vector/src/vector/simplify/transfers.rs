//! Simplifying transfers.

use tessir_core_dialects::memref;
use tessir_core_dialects::mixed::StaticList;
use tessir_engine::{Body, Builder, Folded, Folder, Value};

use super::{MOST_STEPS, producer};
use crate::vector::shapes::{dims_of, inverse, permuted, vector_type};
use crate::vector::{MaskFormat, Transfer, TransferReadOp, TransferWriteOp, build};

/// Whether the two put the same lanes in the same places, masks aside.
fn is_same_slice(ir: &Body, first: Transfer, second: Transfer) -> bool {
    first.indices(ir).eq(second.indices(ir))
        && first.vector(ir).ty(ir) == second.vector(ir).ty(ir)
        && first.permutation_map(ir) == second.permutation_map(ir)
}

/// Promises what constants show. A broadcast is in bounds once all other dimensions are.
fn tighten_bounds(transfer: Transfer, f: &mut Folder<'_>) -> Option<Folded> {
    let old = Some(transfer.in_bounds(f)).filter(|old| old.contains(&false))?;
    let base_dims = transfer.base_dims(f);
    let mut new = old.clone();
    for (promised, along) in new.iter_mut().zip(&base_dims) {
        *promised |= along.is_some_and(|along| transfer.fits(f, along));
    }
    if new.iter().zip(&base_dims).all(|(&promised, along)| promised || along.is_none()) {
        new.fill(true);
    }
    (new != old).then(|| transfer.set_in_bounds(f, new))?;
    Some(Folded::InPlace)
}

fn fold_in_place(transfer: Transfer, f: &mut Folder<'_>) -> Option<Folded> {
    if transfer.mask(f).is_some_and(|mask| MaskFormat::of(f, mask) == MaskFormat::AllTrue) {
        transfer.set_mask(f, None);
        return Some(Folded::InPlace);
    }
    let is_base = |_: &Body, position: usize, _| position == transfer.base_position();
    tighten_bounds(transfer, f).or_else(|| memref::fold_casts_if(*transfer, f, is_base))
}

/// Whether `read` gets all of what `write` puts in the same slice. Its padding stands in for a splat of that value.
fn reads_back(ir: &Body, write: Transfer, read: TransferReadOp) -> bool {
    let splat = || write.vector(ir).constant(ir)?.as_dense(ir)?.splat_value(ir);
    let masks_agree = match (write.mask(ir), read.mask(ir)) {
        (None, None) => true,
        (written, mask) => {
            (written.is_none() || written == mask)
                && splat().is_some_and(|lane| read.padding(ir).constant(ir) == Some(lane))
        }
    };
    masks_agree && !write.may_leave_bounds(ir) && is_same_slice(ir, write, read.into())
}

/// The vector that an earlier write put where `op` reads.
fn forwarded(ir: &Body, op: TransferReadOp) -> Option<Value> {
    let mut tensor = op.base(ir);
    for _ in 0..MOST_STEPS {
        let write = Transfer::from(tensor.defined_by::<TransferWriteOp>(ir)?);
        if reads_back(ir, write, op) {
            return Some(write.vector(ir));
        }
        write.is_disjoint_from(ir, op.into()).then_some(())?;
        tensor = write.base(ir);
    }
    None
}

pub fn fold_read(op: TransferReadOp, f: &mut Folder<'_>) -> Option<Folded> {
    let transfer = Transfer::from(op);
    let written = forwarded(f, op).filter(|_| transfer.masking_op(f).is_none());
    written.map(Folded::from).or_else(|| fold_in_place(transfer, f))
}

/// The tensor that `op` makes again, by writing back what was read from it.
fn copied(ir: &Body, op: TransferWriteOp) -> Option<Value> {
    let write = Some(Transfer::from(op)).filter(|write| write.is_on_tensor(ir) && !write.is_masked(ir))?;
    let read = Transfer::from(op.value_to_store(ir).defined_by::<TransferReadOp>(ir)?);
    let source = Some(read.base(ir)).filter(|source| source.ty(ir) == op.base(ir).ty(ir) && !read.is_masked(ir))?;
    let is_whole = || {
        let covers = |transfer: Transfer| transfer.covers_base(ir) && !transfer.may_leave_bounds(ir);
        covers(read) && covers(write) && read.permutation_map(ir) == write.permutation_map(ir)
    };
    (source == op.base(ir) && is_same_slice(ir, read, write) || is_whole()).then_some(source)
}

pub fn fold_write(op: TransferWriteOp, f: &mut Folder<'_>) -> Option<Folded> {
    copied(f, op).map(Folded::from).or_else(|| fold_in_place(op.into(), f))
}

/// Reading just what was written, in another order or repeated, is a broadcast and a transpose of it.
pub fn forward_rearranged(op: TransferReadOp, b: &mut Builder<'_>) -> Option<()> {
    let read = Transfer::from(op);
    let write = Transfer::from(op.base(b).defined_by::<TransferWriteOp>(b)?);
    let is_plain = |transfer: Transfer| !transfer.is_masked(b) && !transfer.may_leave_bounds(b);
    (is_plain(read) && is_plain(write) && read.indices(b).eq(write.indices(b)) && read.chunk(b) == write.chunk(b))
        .then_some(())?;
    let element = op.base(b).ty(b).element(b)?;
    (read.vector_type(b).element == element && write.vector_type(b).element == element).then_some(())?;
    let written = write.base_dims(b);
    let wanted = Some(read.base_dims(b)).filter(|wanted| !wanted.is_empty())?;
    let added = wanted.len().checked_sub(written.len())?;
    // The dimensions of the broadcast that no dimension of the read runs along are new, or have size 1.
    let place = |along: &Option<usize>| Some(added + written.iter().position(|other| other == along)?);
    let mut free = (0..wanted.len()).filter(|&slot| wanted.iter().all(|along| place(along) != Some(slot)));
    let slots = wanted.iter().map(|along| Some(place(along).or_else(|| free.next())? as i64));
    let permutation: StaticList = slots.collect::<Option<_>>()?;
    let dims = permuted(&dims_of(b, op.vector(b).ty(b)), &inverse(&permutation));
    let repeated = build::broadcast(b, vector_type(b, &dims, element), write.vector(b));
    let ordered = build::transpose(b, repeated, &permutation);
    build::finish_with(b, op, ordered)
}

/// A write to a tensor that a later one overwrites is left out.
pub fn skip_overwritten(op: TransferWriteOp, b: &mut Builder<'_>) -> Option<()> {
    let last = Some(Transfer::from(op)).filter(|last| last.masking_op(b).is_none())?;
    let mut later = op;
    for _ in 0..MOST_STEPS {
        let earlier =
            producer::<TransferWriteOp>(b, op, later.base(b)).filter(|earlier| earlier.base(b) != later.base(b))?;
        if is_same_slice(b, earlier.into(), last) && earlier.mask(b) == op.mask(b) {
            let base = earlier.base(b);
            b.set_operand(*later, TransferWriteOp::BASE, base);
            return Some(());
        }
        later.base(b).single_use(b).filter(|_| last.is_disjoint_from(b, earlier.into()))?;
        later = earlier;
    }
    None
}
