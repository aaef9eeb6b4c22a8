//! The canonicalization patterns, most of which serve several kinds of branch.

use tessir_engine::arena::{ValueList, Values};
use tessir_engine::math::ApInt;
use tessir_engine::rewrite::BranchEdits;
use tessir_engine::{Attr, Block, Body, Branch, Builder, HashSet, Op, Position, Type, Use, Value};

use super::{AssertOp, BranchOp, CondBranchOp, SwitchOp};
use crate::arith::{ConstantOp, SelectOp};
use crate::ub::UnreachableOp;

/// The operands that `op` passes to its successor at `index`.
fn passed(ir: &Body, op: Op, index: usize) -> Option<Values<'_>> {
    Some(op.operands(ir).slice((op.interface::<Branch>(ir)?.operands)(ir, op, index)))
}

fn replace_by_branch(op: Op, b: &mut Builder<'_>, block: Block, operands: &[Value]) -> Option<()> {
    BranchOp::build(b, operands, block);
    b.erase(op);
    Some(())
}

/// Replaces `op` by a branch to its successor at `index`.
fn take_edge(op: Op, b: &mut Builder<'_>, index: usize) -> Option<()> {
    let block = op.successor(b, index);
    let operands = passed(b, op, index)?.to_list();
    replace_by_branch(op, b, block, &operands)
}

/// The only op of `block`.
fn only_op(ir: &Body, block: Block) -> Option<Op> {
    block.first(ir).filter(|first| first.next(ir).is_none())
}

/// The branch that is the only way into the block of `op`, if it decides on the same value as `op`.
fn earlier_decision(ir: &Body, op: Op) -> Option<Use> {
    let edge = op.block(ir)?.single_use(ir)?;
    (edge.op != op && edge.op.def(ir) == op.def(ir) && edge.op.operand(ir, 0) == op.operand(ir, 0)).then_some(edge)
}

pub(super) fn drop_true_assert(op: AssertOp, b: &mut Builder<'_>) -> Option<()> {
    op.arg(b).constant(b)?.as_bool()?.then(|| b.erase(*op))
}

/// Joins a block to its only predecessor.
pub(super) fn merge_successor(op: BranchOp, b: &mut Builder<'_>) -> Option<()> {
    let block = op.block(b)?;
    let dest = op.dest(b);
    let operands = op.dest_operands(b);
    // In unreachable code, a block can be passed its own arguments.
    if dest == block
        || dest.single_use(b).is_none()
        || operands.clone().any(|operand| operand.parent_block(b) == Some(dest))
    {
        return None;
    }
    let operands = operands.to_list();
    b.erase(*op);
    b.inline_block(dest, Position::End(block), &operands);
    Some(())
}

/// The branch of a block that does nothing else, and whose arguments nothing else uses.
fn forwarder(ir: &Body, block: Block) -> Option<BranchOp> {
    let branch = only_op(ir, block)?.cast::<BranchOp>(ir)?;
    block.args(ir).all(|arg| arg.users(ir).all(|user| user == *branch)).then_some(branch)
}

/// Where the edge of `op` at `index` ends after at least one forwarder, and with which operands, if it ends.
fn follow_edge(ir: &Body, op: Op, index: usize) -> Option<(Block, ValueList)> {
    let mut block = op.successor(ir, index);
    forwarder(ir, block)?;
    let mut operands = passed(ir, op, index)?.to_list();
    let mut marked = block;
    let mut steps = 0usize;
    while let Some(branch) = forwarder(ir, block) {
        let forward =
            |value: Value| if value.owner_block(ir) == Some(block) { operands[value.position(ir)] } else { value };
        operands = branch.dest_operands(ir).map(forward).collect();
        block = branch.dest(ir);
        steps += 1;
        // The mark moves at ever longer intervals, so a cycle comes back to it.
        if block == marked {
            return None;
        } else if steps.is_power_of_two() {
            marked = block;
        }
    }
    Some((block, operands))
}

/// Points the forwarders from `start` to `end` straight at `end`, so that no other edge walks a long chain again. Those
/// that take no arguments all pass the same `operands`.
fn shorten_chain(ir: &mut Body, start: Block, end: Block, operands: &[Value]) {
    const LONG_CHAIN: usize = 16;
    let links = |ir| std::iter::successors(forwarder(ir, start), move |link: &BranchOp| forwarder(ir, link.dest(ir)));
    if links(ir).nth(LONG_CHAIN).is_none() {
        return;
    }
    let takes_nothing = |link: &BranchOp| link.block(ir).is_some_and(|block| block.args(ir).is_empty());
    for link in links(ir).filter(takes_nothing).collect::<Vec<_>>() {
        ir.set_successor(*link, 0, end);
        ir.set_operands(*link, operands);
    }
}

/// Goes straight to where successors that only branch would go.
pub(super) fn skip_forwarders(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let mut edits = BranchEdits::default();
    let mut changed = None;
    let count = op.successors(b).len();
    for index in 0..count {
        if let Some((dest, operands)) = follow_edge(b, op, index) {
            let start = op.successor(b, index);
            shorten_chain(b, start, dest, &operands);
            b.set_successor(op, index, dest);
            edits.set(b, Use { op, index }, operands);
            changed = Some(());
        }
    }
    edits.finish(b);
    changed
}

pub(super) fn take_constant_edge(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let ir: &Body = b;
    let index = (op.interface::<Branch>(ir)?.taken)(ir, op, &|value| value.constant(ir))?;
    take_edge(op, b, index)
}

/// Two edges to one block become one, with selects for the operands that differ if the block has no other way in.
pub(super) fn join_same_successors(op: CondBranchOp, b: &mut Builder<'_>) -> Option<()> {
    let dest = Some(op.true_dest(b)).filter(|&dest| dest == op.false_dest(b))?;
    let condition = op.condition(b);
    let mut operands = op.true_dest_operands(b).to_list();
    let others = op.false_dest_operands(b).to_list();
    if operands != others && dest.uses(b).any(|edge| edge.op != *op) {
        return None;
    }
    for (operand, other) in operands.iter_mut().zip(others).filter(|(operand, other)| **operand != *other) {
        *operand = SelectOp::emit(b, condition, *operand, other);
    }
    replace_by_branch(*op, b, dest, &operands)
}

pub(super) fn repeat_decision(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let edge = earlier_decision(b, op)?;
    take_edge(op, b, edge.index)
}

/// In a block that only one edge of the branch leads to, the condition is a constant.
pub(super) fn propagate_condition(op: CondBranchOp, b: &mut Builder<'_>) -> Option<()> {
    let condition = op.condition(b);
    let mut changed = None;
    for (block, truth) in [(op.true_dest(b), true), (op.false_dest(b), false)] {
        if block.single_use(b).is_none() || op.block(b) == Some(block) {
            continue;
        }
        // Either list may be long, so the search ends with the shorter.
        let is_inside = |ir: &Body, user: Op| user.block(ir) == Some(block);
        let mut both = condition.users(b).zip(block.ops(b));
        if both.any(|(user, inner)| is_inside(b, user) || inner.operands(b).any(|operand| operand == condition)) {
            drop(both);
            let constant = ConstantOp::emit(b, Attr::int(b, Type::I1, truth.into()));
            b.replace_uses_if(condition, constant, |ir, edge| is_inside(ir, edge.op));
            changed = Some(());
        }
    }
    changed
}

pub(super) fn avoid_unreachable(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let dead = op.successors(b).position(|block| only_op(b, block).is_some_and(|only| only.is::<UnreachableOp>(b)))?;
    take_edge(op, b, 1 - dead)
}

/// Rebuilds a switch without the cases that `is_needless` is true of, if there are any.
fn drop_cases(
    op: SwitchOp,
    b: &mut Builder<'_>,
    mut is_needless: impl FnMut(&ApInt, Block, &Values<'_>) -> bool,
) -> Option<()> {
    let kept = op.cases(b).filter(|(value, block, operands)| !is_needless(value, *block, operands));
    let kept: Vec<_> = kept.map(|(value, block, operands)| (value, block, operands.to_list())).collect();
    if kept.len() == op.case_destinations(b).len() {
        return None;
    }
    let flag = op.flag(b);
    let default = op.default_destination(b);
    let operands = op.default_operands(b).to_list();
    SwitchOp::with_cases(b, flag, (default, &operands), &kept);
    b.erase(*op);
    Some(())
}

/// Drops the cases that do what the default does. A later case with the same value never ran, and goes too.
pub(super) fn drop_default_cases(op: SwitchOp, b: &mut Builder<'_>) -> Option<()> {
    let default =
        Some(op.default_destination(b)).filter(|&default| op.case_destinations(b).any(|block| block == default))?;
    let defaults = op.default_operands(b).to_list();
    let mut dropped = HashSet::default();
    drop_cases(op, b, |value, block, operands| {
        if block == default && operands.clone().eq(defaults.iter().copied()) {
            dropped.insert(value.clone());
        }
        dropped.contains(value)
    })
}

/// After a case of a switch on the same value, that value is known; after its default, its cases are ruled out.
pub(super) fn repeat_switch(op: SwitchOp, b: &mut Builder<'_>) -> Option<()> {
    let edge = earlier_decision(b, *op)?;
    let mut values = edge.op.cast::<SwitchOp>(b)?.cases(b).map(|case| case.0);
    if let Some(case) = edge.index.checked_sub(1) {
        let index = op.successor_for(b, &values.nth(case)?);
        drop(values);
        return take_edge(*op, b, index);
    }
    let ruled_out: HashSet<ApInt> = values.collect();
    drop_cases(op, b, |value, _, _| ruled_out.contains(value))
}
