//! Order numbers, which grow along a block with gaps, so that comparing two ops' places is one comparison.

use super::Body;
use super::table::NONE;

/// The distance between the numbers of neighbours in a freshly numbered block.
pub(super) const ORDER_GAP: u32 = 1024;

impl Body {
    /// Numbers `op`, which has just been linked into `block`.
    #[inline]
    pub(super) fn number_new_op(&mut self, block: u32, op: u32) {
        let prev = self.ops[op].prev;
        let next = self.ops[op].next;
        let low = if prev == NONE { 0 } else { self.ops[prev].order.get() };
        let order = match next {
            NONE => low.checked_add(ORDER_GAP),
            // A small step leaves room for the ops that come next at the same position.
            _ if prev == NONE => self.ops[next].order.get().checked_sub(1).filter(|&order| order > 0),
            _ => low.checked_add(1).filter(|&order| order < self.ops[next].order.get()),
        };
        match order {
            Some(order) => self.ops[op].order.set(order),
            None if self.blocks[block].ordered.get() == 0 => {}
            None => self.spread(block, op, low),
        }
    }

    /// Makes room by numbering the ops from `first` on evenly, up to one that is far enough above `low`. The more ops
    /// that takes, the wider the gaps must be, so that few insertions cost much.
    #[cold]
    fn spread(&mut self, block: u32, first: u32, low: u32) {
        let mut end = self.ops[first].next;
        let mut count = 1u64;
        let gap = loop {
            let high = if end == NONE { u32::MAX } else { self.ops[end].order.get() };
            let gap = u64::from(high - low) / (count + 1);
            if gap > count.min(ORDER_GAP.into()) / 2 + 1 {
                break gap.min(ORDER_GAP.into()) as u32;
            }
            if end == NONE {
                return self.blocks[block].ordered.set(0);
            }
            end = self.ops[end].next;
            count += 1;
        };
        self.number_run(first, end, low, gap);
    }

    fn number_run(&self, mut op: u32, end: u32, mut order: u32, gap: u32) {
        while op != end {
            order += gap;
            self.ops[op].order.set(order);
            op = self.ops[op].next;
        }
    }

    /// Numbers the blocks that need it, so that parallel readers do not each do so.
    pub(crate) fn number_all_blocks(&self) {
        self.blocks.live().filter(|block| block.1.ordered.get() == 0).for_each(|block| self.renumber(block.0.index));
    }

    /// Numbers the ops of a block afresh. Readers that race here write the same numbers.
    #[cold]
    pub(super) fn renumber(&self, block: u32) {
        let gap = (u32::MAX / 2 / (self.ops.len() as u32 + 1)).clamp(1, ORDER_GAP);
        self.number_run(self.blocks[block].first, NONE, 0, gap);
        self.blocks[block].ordered.set(1);
    }
}
