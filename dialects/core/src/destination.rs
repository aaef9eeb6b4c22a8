//! Ops in destination-passing style, which take the first value of each result as an operand.

use std::ops::Range;

use tessir_engine::{Body, Op, Value, interface};

/// For an op that writes into some of its operands, the *inits*. It has one result for each init that is a tensor, in
/// order and of the same shape. An init that is a memref is written in place.
pub struct DestinationStyle {
    /// The positions of the inits among the operands.
    pub inits: fn(&Body, Op) -> Range<usize>,
}

interface!(DestinationStyle);

/// The positions of the inits of `op`, if it is in destination-passing style.
pub fn inits(ir: &Body, op: Op) -> Option<Range<usize>> {
    op.interface::<DestinationStyle>(ir).map(|style| (style.inits)(ir, op))
}

/// The init that `result` starts from, if its op is in destination-passing style.
pub fn tied_init(ir: &Body, result: Value) -> Option<Value> {
    let op = result.defining_op(ir)?;
    let position = op.results(ir).position(|other| other == result)?;
    let inits = inits(ir, op)?.map(|position| op.operand(ir, position));
    inits.filter(|init| init.ty(ir).is_tensor(ir)).nth(position)
}
