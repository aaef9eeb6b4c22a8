//! Whether two ops compute the same.

use std::hash::{Hash, Hasher};

use crate::arena::ValueList;
use crate::{Block, Body, HashMap, Op, Traits, Value};

/// Hashes what [`same_header`] compares.
#[inline]
pub(super) fn hash_header(ir: &Body, op: Op, state: &mut impl Hasher) {
    (op.def(ir), op.attr_dict(ir)).hash(state);
    op.props(ir).iter().flatten().for_each(|prop| prop.hash(state));
    op.results(ir).types().for_each(|ty| ty.hash(state));
}

/// Whether two ops have the same kind, attributes, result types and number of operands.
#[inline]
pub(super) fn same_header(ir: &Body, first: Op, second: Op) -> bool {
    first.def(ir) == second.def(ir)
        && first.attr_dict(ir) == second.attr_dict(ir)
        && first.props(ir) == second.props(ir)
        && first.operands(ir).len() == second.operands(ir).len()
        && first.results(ir).types().eq(second.results(ir).types())
}

/// Whether `second` has the operands of `first` after `rename`, in any order if it is commutative.
#[inline]
fn same_operands(ir: &Body, first: Op, second: Op, rename: impl Fn(Value) -> Value + Copy) -> bool {
    let sorted = |mut values: ValueList| {
        values.sort_unstable_by_key(|value| value.row());
        values
    };
    first.operands(ir).map(rename).eq(second.operands(ir))
        || first.has(ir, Traits::COMMUTATIVE)
            && sorted(first.operands(ir).map(rename).collect()) == sorted(second.operands(ir).collect())
}

/// Whether the ops differ only in their locations and in the values and blocks that they define. Isolated ops are never
/// equivalent.
#[inline]
pub(super) fn equivalent(ir: &Body, first: Op, second: Op) -> bool {
    if first.is_leaf(ir) && second.is_leaf(ir) {
        return same_header(ir, first, second) && same_operands(ir, first, second, |value| value);
    }
    equivalent_trees(ir, first, second)
}

fn equivalent_trees(ir: &Body, first: Op, second: Op) -> bool {
    let mut values = HashMap::<Value, Value>::default();
    let mut blocks = HashMap::<Block, Block>::default();
    let pairs = || first.walk(ir).zip(second.walk(ir));
    // Blocks of equal lengths keep the two walks in step.
    let same_shape = pairs().all(|(own, other)| {
        values.extend(own.results(ir).zip(other.results(ir)));
        same_header(ir, own, other)
            && !own.has(ir, Traits::ISOLATED)
            && own.regions(ir).len() == other.regions(ir).len()
            && own.regions(ir).zip(other.regions(ir)).all(|(own, other)| {
                own.blocks(ir).count() == other.blocks(ir).count()
                    && own.blocks(ir).zip(other.blocks(ir)).all(|(own, other)| {
                        blocks.insert(own, other);
                        values.extend(own.args(ir).zip(other.args(ir)));
                        own.args(ir).types().eq(other.args(ir).types()) && own.ops(ir).count() == other.ops(ir).count()
                    })
            })
    });
    same_shape
        && pairs().all(|(own, other)| {
            same_operands(ir, own, other, |value| values.get(&value).copied().unwrap_or(value))
                && own.successors(ir).map(|block| blocks.get(&block).copied().unwrap_or(block)).eq(other.successors(ir))
        })
}
