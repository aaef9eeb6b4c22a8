//! Erasing. All that goes first lets go of what it uses; a use that remains after that is the caller's fault.

use super::spare::Spare;
use super::table::NONE;
use super::{Block, Body, Event, Op, Region, Value};

impl Body {
    /// Erases `op` and all that it holds.
    ///
    /// # Panics
    /// If something outside it uses one of its results.
    #[inline]
    #[track_caller]
    pub fn erase(&mut self, op: Op) {
        if !op.is_leaf(self) {
            return self.erase_all(&[op], &[]);
        }
        self.unlink_op(op);
        self.drop_uses(op);
        self.retire_op(op);
    }

    /// Erases ops that may use one another, and all that they hold. None may hold another.
    #[track_caller]
    pub fn erase_ops(&mut self, ops: &[Op]) {
        self.erase_all(ops, &[]);
    }

    /// Erases blocks that may use one another, and all that they hold. None may hold another.
    #[track_caller]
    pub fn erase_blocks(&mut self, blocks: &[Block]) {
        self.erase_all(&[], blocks);
    }

    /// Erases all blocks of `region`.
    #[track_caller]
    pub fn clear_region(&mut self, region: Region) {
        let blocks: Vec<Block> = region.blocks(self).collect();
        self.erase_blocks(&blocks);
    }

    /// Erases the arguments of `block` that `select` picks by position. They must be unused.
    #[track_caller]
    pub fn erase_args(&mut self, block: Block, mut select: impl FnMut(usize) -> bool) {
        let args = std::mem::take(&mut self.blocks.get_mut(block.0).args);
        for (position, value) in args.into_iter().enumerate() {
            if select(position) { self.retire_value(value) } else { self.blocks[block.0.index].args.push(value) }
        }
        self.renumber_args(block, 0);
    }

    pub(crate) fn erase_stand_in(&mut self, value: Value) {
        self.retire_value(self.values.check(value.0));
    }

    #[track_caller]
    fn erase_all(&mut self, top_ops: &[Op], top_blocks: &[Block]) {
        for &op in top_ops.iter() {
            self.unlink_op(op);
        }
        top_blocks.iter().for_each(|&block| self.detach_block(block));
        let mut ops = smallvec::SmallVec::<[Op; 16]>::from_slice(top_ops);
        let mut blocks = smallvec::SmallVec::<[Block; 8]>::from_slice(top_blocks);
        let mut seen_ops = 0;
        let mut seen_blocks = 0;
        while seen_ops < ops.len() || seen_blocks < blocks.len() {
            blocks.extend(
                ops[seen_ops..].iter().flat_map(|op| op.local_regions(self)).flat_map(|region| region.blocks(self)),
            );
            seen_ops = ops.len();
            ops.extend(blocks[seen_blocks..].iter().flat_map(|block| block.ops(self)));
            seen_blocks = blocks.len();
        }
        ops.iter().for_each(|&op| self.drop_uses(op));
        ops.iter().for_each(|&op| self.retire_op(op));
        for block in blocks {
            assert!(self.blocks.get(block.0).first_use == NONE, "a block was erased while an op still branches to it");
            for value in std::mem::take(&mut self.blocks[block.0.index].args) {
                self.retire_value(value);
            }
            if self.has_columns {
                self.forget_components(block);
            }
            self.record_detail(Event::BlockErased(block));
            self.blocks.retire(block.0.index, &mut self.spare);
        }
    }

    #[inline]
    fn drop_uses(&mut self, op: Op) {
        self.ops.get(op.0).operands.indices().for_each(|index| self.unlink_operand(index));
        if let Some(control) = self.control(op) {
            self.unlink_successors(control.successors);
        }
    }

    #[inline]
    #[track_caller]
    fn retire_op(&mut self, op: Op) {
        let row = self.ops.get(op.0);
        let operands = row.operands;
        let results = row.results;
        let props = row.prop_run();
        let control = row.control;
        assert!(op.is_unused(self), "'{}' was erased while its result is still used", op.name(self));
        if self.has_columns {
            self.forget_components_of(op);
        }
        self.record_detail(Event::Erased(op));
        results.indices().for_each(|value| self.values.retire(value, &mut self.spare));
        self.release_uses(operands);
        self.release_props(props);
        if control != NONE {
            self.retire_control(control);
        }
        self.ops.retire(op.0.index, &mut self.spare);
    }

    /// Frees the regions, the successors and the body of an op.
    fn retire_control(&mut self, index: u32) {
        let control = std::mem::take(&mut self.controls[index as usize]);
        if let Some(spare) = Spare::for_table(&mut self.spare, self.controls.len()) {
            spare.controls.push(index);
        }
        self.release_uses(control.successors);
        for &region in &control.regions {
            self.regions.retire(region, &mut self.spare);
        }
        if control.is_isolated {
            self.discount(&control);
        }
    }

    #[inline(never)]
    fn forget_components_of(&mut self, op: Op) {
        self.forget_components(op);
        for result in op.results(self).to_list() {
            self.forget_components(result);
        }
    }

    #[track_caller]
    fn retire_value(&mut self, value: u32) {
        assert!(self.values[value].first_use == NONE, "a block argument was erased while it is still used");
        if self.has_columns {
            self.forget_components(Value(self.values.key(value)));
        }
        self.values.retire(value, &mut self.spare);
    }
}
