//! Simplifying regions: erasing unreachable blocks, and code that only other dead code uses.

use crate::arena::SideTable;
use crate::rewrite::BranchEdits;
use crate::{Block, Body, Branch, Op, Region, Value};

/// Erases the blocks that the entries of their regions do not reach, and says whether there were any.
pub fn erase_unreachable_blocks(ir: &mut Body) -> bool {
    let branching: Vec<Region> =
        ir.live_regions().filter(|region| region.entry(ir).is_some_and(|entry| entry.next(ir).is_some())).collect();
    let mut reached = SideTable::default();
    let mut changed = false;
    for region in branching {
        if !region.is_live(ir) {
            continue;
        }
        let mut pending: Vec<Block> = region.entry(ir).into_iter().collect();
        while let Some(block) = pending.pop() {
            if reached.insert(block, ()).is_none() {
                pending.extend(block.successors(ir));
            }
        }
        let unreachable: Vec<Block> = region.blocks(ir).filter(|&block| !reached.contains(block)).collect();
        if !unreachable.is_empty() {
            ir.erase_blocks(&unreachable);
            changed = true;
        }
    }
    changed
}

/// Whether all that branch to `block` can drop what they pass to it.
fn can_drop_args(ir: &Body, block: Block) -> bool {
    let passes_all = |branch: crate::Use| {
        branch
            .op
            .interface::<Branch>(ir)
            .is_some_and(|interface| (interface.operands)(ir, branch.op, branch.index).len() == block.args(ir).len())
    };
    !block.is_entry(ir) && block.uses(ir).all(passes_all)
}

struct Liveness<'a> {
    ir: &'a Body,
    ops: Vec<bool>,
    values: Vec<bool>,
    /// The blocks whose arguments are live only if they are used.
    droppable: Vec<bool>,
    pending: Vec<Value>,
}

impl Liveness<'_> {
    #[inline]
    fn mark_value(&mut self, value: Value) {
        if !std::mem::replace(&mut self.values[value.row()], true) {
            self.pending.push(value);
        }
    }

    fn mark_op(&mut self, op: Op) {
        let ir = self.ir;
        if std::mem::replace(&mut self.ops[op.row()], true) {
            return;
        }
        let Some(branch) = op.interface::<Branch>(ir).filter(|_| !op.is_leaf(ir)) else {
            return op.operands(ir).for_each(|value| self.mark_value(value));
        };
        let mut needed = vec![true; op.operands(ir).len()];
        for (index, _) in op.successors(ir).enumerate().filter(|(_, block)| self.droppable[block.row()]) {
            needed[(branch.operands)(ir, op, index)].fill(false);
        }
        op.operands(ir).zip(needed).filter(|pair| pair.1).for_each(|pair| self.mark_value(pair.0));
    }

    fn propagate(&mut self) {
        let ir = self.ir;
        while let Some(value) = self.pending.pop() {
            if let Some(op) = value.defining_op(ir) {
                self.mark_op(op);
            }
            for from in value
                .owner_block(ir)
                .filter(|block| self.droppable[block.row()])
                .iter()
                .flat_map(|block| block.uses(ir))
                .collect::<smallvec::SmallVec<[_; 4]>>()
            {
                let passed = from.op.interface::<Branch>(ir).map(|branch| (branch.operands)(ir, from.op, from.index));
                if let Some(passed) = passed {
                    self.mark_value(from.op.operand(ir, passed.start + value.position(ir)));
                }
            }
        }
    }
}

/// Erases the removable ops and the block arguments on which no other op depends, even if they use one another in a
/// cycle. Says whether there were any.
pub fn erase_dead_code(ir: &mut Body) -> bool {
    let droppable: Vec<Block> =
        ir.live_blocks().filter(|&block| !block.args(ir).is_empty() && can_drop_args(ir, block)).collect();
    let mut live = Liveness {
        ir,
        ops: vec![false; ir.op_rows()],
        values: vec![false; ir.value_rows()],
        droppable: vec![false; ir.block_rows()],
        pending: Vec::new(),
    };
    droppable.iter().for_each(|block| live.droppable[block.row()] = true);
    ir.live_ops().filter(|op| !op.is_removable(ir)).for_each(|op| live.mark_op(op));
    live.propagate();
    let Liveness { ops, values, .. } = live;

    let is_dead = |op: Op| !ops[op.row()];
    let dead: Vec<Op> = ir.live_ops().filter(|&op| is_dead(op) && !op.ancestors(ir).any(is_dead)).collect();
    let trimmed: Vec<(Block, Vec<bool>)> = droppable
        .into_iter()
        .filter(|block| block.args(ir).any(|arg| !values[arg.row()]))
        .map(|block| (block, block.args(ir).map(|arg| values[arg.row()]).collect()))
        .collect();
    let mut edits = BranchEdits::default();
    trimmed.iter().for_each(|(block, kept)| edits.keep(ir, *block, kept));
    edits.finish(ir);
    ir.erase_ops(&dead);
    for (block, kept) in &trimmed {
        if block.is_live(ir) {
            ir.erase_args(*block, |position| !kept[position]);
        }
    }
    !dead.is_empty() || !trimmed.is_empty()
}
