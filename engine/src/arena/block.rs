//! Reading blocks and regions.

use super::table::NONE;
use super::{Block, Body, Op, Region, Use, Value, Values};
use crate::Traits;

impl Block {
    /// Whether the block is still in `ir`.
    pub fn is_live(self, ir: &Body) -> bool {
        ir.blocks.contains(self.0)
    }

    /// The region that holds the block, unless the block is detached.
    #[inline]
    pub fn region(self, ir: &Body) -> Option<Region> {
        ir.regions.link(ir.blocks.get(self.0).region).map(Region)
    }

    /// The op that holds the block, if it is in the same body.
    #[inline]
    pub fn parent(self, ir: &Body) -> Option<Op> {
        self.region(ir)?.op(ir)
    }

    /// Whether the block is the first of its region.
    #[inline]
    pub fn is_entry(self, ir: &Body) -> bool {
        ir.blocks.get(self.0).prev == NONE
    }

    /// The next block of the region.
    #[inline]
    pub fn next(self, ir: &Body) -> Option<Block> {
        ir.blocks.link(ir.blocks.get(self.0).next).map(Block)
    }

    /// The previous block of the region.
    pub fn prev(self, ir: &Body) -> Option<Block> {
        ir.blocks.link(ir.blocks.get(self.0).prev).map(Block)
    }

    /// The block's arguments.
    #[inline]
    pub fn args(self, ir: &Body) -> Values<'_> {
        Values::args(ir, &ir.blocks.get(self.0).args)
    }

    /// The argument at `index`.
    #[inline]
    #[track_caller]
    pub fn arg(self, ir: &Body, index: usize) -> Value {
        self.args(ir).at(index)
    }

    /// The first op.
    #[inline]
    pub fn first(self, ir: &Body) -> Option<Op> {
        ir.ops.link(ir.blocks.get(self.0).first).map(Op)
    }

    /// The last op.
    #[inline]
    pub fn last(self, ir: &Body) -> Option<Op> {
        ir.ops.link(ir.blocks.get(self.0).last).map(Op)
    }

    /// The last op, if it is a terminator or is unregistered and so may be one.
    #[inline]
    pub fn terminator(self, ir: &Body) -> Option<Op> {
        self.last(ir).filter(|last| last.has(ir, Traits::TERMINATOR) || !last.is_registered(ir))
    }

    /// The ops, in order.
    #[inline]
    pub fn ops(self, ir: &Body) -> impl Iterator<Item = Op> + Clone {
        std::iter::successors(self.first(ir), |op| op.next(ir))
    }

    /// The branches to the block. A use's index counts successors.
    pub fn uses(self, ir: &Body) -> impl Iterator<Item = Use> + Clone {
        ir.uses.list(ir.blocks.get(self.0).first_use).map(|(index, row)| {
            let first = ir.controls[ir.ops[row.op].control as usize].successors.start;
            Use { op: Op(ir.ops.key(row.op)), index: (index - first) as usize }
        })
    }

    /// The blocks that branch to this one, once for each branch.
    pub fn predecessors(self, ir: &Body) -> impl Iterator<Item = Block> + Clone {
        self.uses(ir).filter_map(|branch| branch.op.block(ir))
    }

    /// The only branch to the block, if there is exactly one.
    pub fn single_use(self, ir: &Body) -> Option<Use> {
        let mut uses = self.uses(ir);
        uses.next().filter(|_| uses.next().is_none())
    }

    /// The blocks that the last op may branch to.
    pub fn successors(self, ir: &Body) -> impl DoubleEndedIterator<Item = Block> + Clone {
        self.last(ir).into_iter().flat_map(|last| last.successors(ir))
    }
}

impl Region {
    /// Whether the region is still in `ir`.
    pub fn is_live(self, ir: &Body) -> bool {
        ir.regions.contains(self.0)
    }

    /// The op that holds the region, if it is in the same body.
    #[inline]
    pub fn op(self, ir: &Body) -> Option<Op> {
        ir.ops.link(ir.regions.get(self.0).op).map(Op)
    }

    /// The region that holds this one's op, if it is in the same body.
    #[inline]
    pub fn parent(self, ir: &Body) -> Option<Region> {
        self.op(ir)?.parent_region(ir)
    }

    /// Whether `other` is this region or inside it.
    pub fn contains(self, ir: &Body, other: Region) -> bool {
        std::iter::successors(Some(other), |region| region.parent(ir)).any(|region| region == self)
    }

    /// The first block.
    #[inline]
    pub fn entry(self, ir: &Body) -> Option<Block> {
        ir.blocks.link(ir.regions.get(self.0).first).map(Block)
    }

    /// The last block.
    #[inline]
    pub fn last(self, ir: &Body) -> Option<Block> {
        ir.blocks.link(ir.regions.get(self.0).last).map(Block)
    }

    /// The only block, if there is exactly one.
    #[inline]
    pub fn single_block(self, ir: &Body) -> Option<Block> {
        self.entry(ir).filter(|entry| entry.next(ir).is_none())
    }

    /// Whether the region has no blocks.
    #[inline]
    pub fn is_empty(self, ir: &Body) -> bool {
        self.entry(ir).is_none()
    }

    /// The blocks, in order.
    #[inline]
    pub fn blocks(self, ir: &Body) -> impl Iterator<Item = Block> + Clone {
        std::iter::successors(self.entry(ir), |block| block.next(ir))
    }

    /// The ops of all blocks, in order, without those nested in them.
    pub fn ops(self, ir: &Body) -> impl Iterator<Item = Op> + Clone {
        self.blocks(ir).flat_map(|block| block.ops(ir))
    }

    /// The arguments of the first block; none if the region is empty.
    pub fn args(self, ir: &Body) -> Values<'_> {
        self.entry(ir).map_or(Values::args(ir, &[]), |entry| entry.args(ir))
    }
}
