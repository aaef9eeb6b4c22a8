//! `vector.mask` around an op that can take a mask as an operand.

use tessir_core_dialects::arith;
use tessir_engine::{Builder, Patterns, Position, Type, Value};
use tessir_vector_dialects::vector::{GatherOp, MaskOp, Transfer, build};

use super::transfer_maps::in_vector_order;

/// Adds the pattern for masked transfers and gathers, and for masks around nothing.
pub fn add(patterns: &mut Patterns) {
    patterns.add(lower);
}

fn both(b: &mut Builder<'_>, outer: Value, own: Option<Value>) -> Value {
    own.map_or(outer, |own| {
        let both = arith::AndIOp::build(b, outer, own);
        b.folded(both)
    })
}

fn lower(op: MaskOp, b: &mut Builder<'_>) -> Option<()> {
    let mask = op.mask(b);
    let passthru = op.passthru(b);
    let mut lanes = mask;
    let mut results = op.yield_op(b).operands(b).to_list();
    if let Some(masked) = op.masked_op(b) {
        if let Some(transfer) = Transfer::of(b, masked) {
            let ty = transfer.vector(b).ty(b);
            transfer.base(b).ty(b).element(b).filter(|element| element.as_vector(b).is_none())?;
            let combined = both(b, mask, transfer.mask(b));
            transfer.set_mask(b, Some(combined));
            if passthru.is_some() {
                let shape = ty.with_element(b, Type::I1);
                lanes = in_vector_order(b, mask, &transfer.base_dims(b), shape);
            }
        } else {
            let gather = masked.cast::<GatherOp>(b)?;
            let combined = both(b, mask, Some(gather.mask(b)));
            b.set_operand_group(masked, GatherOp::MASK, &[combined]);
        }
        b.move_op(masked, Position::Before(*op));
    } else if let Some(passthru) = passthru {
        let fits =
            |result: &Value| result.ty(b) == passthru.ty(b) && result.ty(b).with_element(b, Type::I1) == mask.ty(b);
        (results.len() == 1 && fits(&results[0])).then_some(())?;
    }
    if let Some(passthru) = passthru {
        results[0] = build::select(b, Some(lanes), results[0], passthru);
    }
    b.replace_op(*op, &results);
    Some(())
}
