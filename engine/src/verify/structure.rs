//! Checks blocks, branches and dominance, which hold for all ops, registered or not.

use crate::{Diagnostic, Dominance, Location, Op, Region, Result, Scope, Traits};

/// Checks the blocks of a region whose op has `traits`.
pub(super) fn check_region(scope: &Scope<'_>, region: Region, traits: Traits) -> Result {
    let ir = scope.body();
    let error = |message: &str| match scope.region_owner(region) {
        Some(owner) => owner.op.error(owner.ir, message),
        None => Diagnostic::error(Location::UNKNOWN, message),
    };
    let Some(entry) = region.entry(ir) else { return Ok(()) };
    if entry.uses(ir).next().is_some() {
        return Err(error("has a branch to the first block of a region; branch to a later block instead"));
    }
    let is_alone = entry.next(ir).is_none();
    if !is_alone && traits.intersects(Traits::GRAPH | Traits::SINGLE_BLOCK) {
        return Err(error("can have only one block in each region"));
    }
    if is_alone && traits.contains(Traits::NO_TERMINATOR) {
        return Ok(());
    }
    match region.blocks(ir).find(|block| block.terminator(ir).is_none()).map(|block| block.last(ir)) {
        Some(Some(last)) => Err(last.error(ir, "ends its block, but is not a terminator; add one after it")),
        Some(None) => Err(error("has an empty block; each block needs a terminator")),
        None => Ok(()),
    }
}

#[inline]
pub(super) fn check_op(scope: &Scope<'_>, op: Op, dominance: &Dominance, owner: Traits) -> Result {
    let ir = scope.body();
    if !op.is_leaf(ir) {
        check_control(scope, op)?;
    }
    let is_reachable = || op.block(ir).is_some_and(|block| dominance.is_reachable(ir, block));
    for (index, value) in op.operands(ir).enumerate() {
        if !dominance.value_dominates(ir, value, op, owner.contains(Traits::GRAPH)) {
            // In an unreachable block the order does not matter, but the value must still be in scope.
            let regions = value.parent_region(ir).zip(op.parent_region(ir));
            if is_reachable() || !regions.is_some_and(|(home, region)| home.contains(ir, region)) {
                let error = op.error(ir, format_args!("operand #{index} is not defined on every path to this use"));
                return Err(error.with_note(value.location(ir), "the operand is defined here"));
            }
        }
    }
    Ok(())
}

fn check_control(scope: &Scope<'_>, op: Op) -> Result {
    let ir = scope.body();
    if op.successors(ir).len() > 0 && op.next(ir).is_some() {
        return Err(op.error(ir, "has successors, so it must be the last op of its block"));
    }
    if op.successors(ir).any(|block| block.region(ir) != op.parent_region(ir)) {
        return Err(op.error(ir, "branches to a block of another region"));
    }
    let traits = if op.is_registered(ir) { op.def(ir).traits } else { Traits::NO_TERMINATOR };
    op.local_regions(ir).try_for_each(|region| check_region(scope, region, traits))
}
