//! Checks of the store from outside.

use std::collections::HashMap;

use tessir::{Block, Body, Use, Value};

/// The blocks of `ir`, which has no isolated ops.
pub fn blocks(ir: &Body) -> Vec<Block> {
    ir.roots().chain(ir.walk().flat_map(|op| op.regions(ir))).flat_map(|region| region.blocks(ir)).collect()
}

/// The values of `ir`, which has no isolated ops.
pub fn values(ir: &Body) -> Vec<Value> {
    blocks(ir).into_iter().flat_map(|block| block.args(ir)).chain(ir.walk().flat_map(|op| op.results(ir))).collect()
}

/// Holds the use lists, the order numbers and both walks against what the operands and links say.
pub fn assert_consistent(ir: &Body) {
    let mut expected = HashMap::<Value, Vec<Use>>::new();
    for op in ir.walk() {
        op.operands(ir)
            .enumerate()
            .for_each(|(index, value)| expected.entry(value).or_default().push(Use { op, index }));
        assert!(
            op.next(ir)
                .is_none_or(|next| op.is_before(ir, next) && !next.is_before(ir, op) && next.prev(ir) == Some(op))
        );
    }
    for value in values(ir) {
        let uses = value.uses(ir).collect::<Vec<_>>();
        let expected = expected.remove(&value).unwrap_or_default();
        assert!(uses.len() == expected.len() && expected.iter().all(|one| uses.contains(one)));
    }
    assert!(expected.is_empty(), "an operand is a value that is not in the body");
    assert_eq!(ir.walk().count(), ir.live_ops().count());
    assert_eq!(ir.walk().count(), ir.walk_post_order().count());
}
