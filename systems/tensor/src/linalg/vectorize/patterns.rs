//! Vectorization as patterns, for all ops whose sizes are static.

use tessir_core_dialects::memref::CopyOp;
use tessir_engine::{Builder, OpKind, Patterns};
use tessir_tensor_dialects::tensor::PadOp;
use tessir_vector_dialects::vector::{Flags, Transfer, TransferReadOp};

use super::{Vectorization, moves, vectorize};
use crate::linalg::decompose_pad;

/// Adds the patterns that vectorize what they can but pads, and `memref.copy` too.
pub fn add_vectorization(patterns: &mut Patterns, how: Vectorization) {
    patterns.add_for_any(1, move |op, b| super::is_candidate(b, op).then(|| vectorize(b, op, &how).ok())?);
    patterns.add(|op: CopyOp, b| moves::copy(b, op).ok());
}

/// Adds the patterns after which transfers do the padding. What is left of a pad becomes a fill and an insertion.
pub fn add_pad_vectorization(patterns: &mut Patterns) {
    patterns.add_for(PadOp::DEF, 2, |op, b| read_unpadded(op.cast(b)?, b));
    patterns.add_for(PadOp::DEF, 0, |op, b| {
        decompose_pad(b, op.cast(b)?);
        Some(())
    });
}

/// A read inside a tensor that is padded at its ends can read the source, and pad where it leaves that.
fn read_unpadded(pad: PadOp, b: &mut Builder<'_>) -> Option<()> {
    let value = pad.constant_padding(b)?;
    pad.mixed_low(b).iter().all(|low| low.as_i64(b) == Some(0)).then_some(())?;
    // Only the dimensions that the vector runs along are checked, so no other may be padded.
    let padded: Vec<bool> = pad.mixed_high(b).iter().map(|high| high.as_i64(b) != Some(0)).collect();
    let can_pad = |read: &TransferReadOp| {
        let transfer = Transfer::from(*read);
        let along = transfer.base_dims(b);
        let checks_all = (0..padded.len()).all(|dim| !padded[dim] || along.contains(&Some(dim)));
        checks_all && !transfer.may_leave_bounds(b) && !transfer.is_masked(b)
    };
    let reads: Vec<TransferReadOp> = pad.result(b).users(b).filter_map(|user| user.cast(b)).filter(can_pad).collect();
    reads.first()?;
    moves::hoist_padding(b, pad, value);
    let source = pad.source(b);
    for read in reads {
        let transfer = Transfer::from(read);
        let in_bounds: Flags = transfer.base_dims(b).iter().map(|dim| dim.is_none_or(|dim| !padded[dim])).collect();
        transfer.set_in_bounds(b, in_bounds);
        b.set_operand_group(*read, TransferReadOp::BASE, &[source]);
        b.set_operand_group(*read, TransferReadOp::PADDING, &[value]);
    }
    Some(())
}
