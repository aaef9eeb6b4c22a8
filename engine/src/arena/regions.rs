//! Building an op's regions as its declaration describes them.

use super::{Block, Builder, Op, OpState, Position, Value};
use crate::Traits;

impl Builder<'_> {
    /// Gives the empty region of `op` at `index` a block with no ops. Its arguments are those of the option `arguments`
    /// of [`ops!`](crate::ops), or else none.
    ///
    /// # Panics
    /// If the region has a block.
    #[track_caller]
    pub fn add_entry_block(&mut self, op: Op, index: usize) -> Block {
        let region = op.region(self, index);
        assert!(region.is_empty(op.body(self)), "the region has a block already");
        let types = op.def(self).arguments.map(|arguments| arguments(op, self, index)).unwrap_or_default();
        op.body_mut(self).append_block(region, &types)
    }

    /// As [`Self::add_entry_block`], and then `fill` gets a builder for the block and the block's arguments. If that
    /// builds no terminator, the block ends with the op's implicit one.
    #[track_caller]
    pub fn build_region<R>(&mut self, op: Op, index: usize, fill: impl FnOnce(&mut Builder<'_>, &[Value]) -> R) -> R {
        let block = self.add_entry_block(op, index);
        let inside = &mut self.inside(op, block);
        let args = block.args(inside).to_list();
        let filled = fill(inside, &args);
        self.end_implicitly(op, block);
        filled
    }

    /// As [`Self::build_region`] with no ops but the implicit terminator. Returns the position before that.
    #[track_caller]
    pub fn open_region(&mut self, op: Op, index: usize) -> Position {
        let block = self.add_entry_block(op, index);
        self.end_implicitly(op, block);
        block.last(op.body(self)).map_or(Position::End(block), Position::Before)
    }

    fn end_implicitly(&mut self, op: Op, block: Block) {
        let Some(def) = op.def(self).implicit_terminator else { return };
        let inside = &mut self.inside(op, block);
        if block.last(inside).is_some_and(|last| last.has(inside, Traits::TERMINATOR)) {
            return;
        }
        let terminator = inside.build(&OpState::new(def));
        for (index, region) in def.regions.iter().enumerate() {
            if !region.variadic && !region.blocks.contains(&0) {
                inside.open_region(terminator, index);
            }
        }
    }
}
