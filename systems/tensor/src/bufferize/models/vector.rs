//! Transfers, gathers and scatters, and the masks around them.

use tessir_core_dialects::regions::{with_results, yielded};
use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::{Op, OpKind, Result};
use tessir_vector_dialects::vector::*;

use super::{Models, READS};
use crate::bufferize::{Behaviour, Bufferizable, Rewriter};

pub(super) static MODELS: Models = &[
    (GatherOp::DEF, READS),
    (TransferReadOp::DEF, READS),
    (ScatterOp::DEF, Bufferizable::DESTINATION_STYLE),
    (TransferWriteOp::DEF, Bufferizable { describe: describe_write, ..Bufferizable::DESTINATION_STYLE }),
    (MaskOp::DEF, Bufferizable { is_wrapper: true, ..Bufferizable::new(|_, _| {}, rewrite_mask) }),
    (YieldOp::DEF, Bufferizable::new(describe_yield, check_yield)),
];

fn describe_write(op: Op, does: &mut Behaviour<'_>) {
    let write = Transfer::from(TransferWriteOp::wrap(op));
    let result = op.result_at(does, 0);
    if write.covers_base(does) && !write.is_masked(does) {
        does.overwrites(write.base_position(), result);
    } else {
        does.updates(write.base_position(), result);
    }
}

fn describe_yield(op: Op, does: &mut Behaviour<'_>) {
    let ir = does.ir;
    for (position, result) in op.parent(ir).into_iter().flat_map(|mask| mask.results(ir)).enumerate() {
        does.forwards(position, result);
    }
}

fn check_yield(op: Op, r: &mut Rewriter<'_>) -> Result {
    if op.parent(r).is_some_and(|parent| parent.is::<MaskOp>(r)) {
        return Ok(());
    }
    Err(op.error(r, "can be bufferized only inside a 'vector.mask'"))
}

/// The masked op now writes a buffer from outside, so the mask need not hand it out.
fn rewrite_mask(op: Op, r: &mut Rewriter<'_>) -> Result {
    let block = op.region(r, 0).entry(r).expect("a mask has a block");
    let mut values = yielded(r, block).to_list();
    let remaining: ValueList = values.iter().copied().filter(|value| !value.ty(r).is_memref(r)).collect();
    let types: TypeList = remaining.iter().map(|value| value.ty(r)).collect();
    let end = block.last(r).expect("a mask has a terminator");
    r.set_operands(end, &remaining);
    let new = with_results(r, op, &types);
    let mut results = new.results(r);
    for value in values.iter_mut().filter(|value| !value.ty(r).is_memref(r)) {
        *value = results.next().expect("there is a result for each value that remains");
    }
    r.replace(op, &values);
    Ok(())
}
