//! Ownership in a region of several blocks.
//!
//! What the first block owns and later ones may view stays with it, until control leaves the region. Any other block
//! passes a flag for each memref argument of its successor, and for each base that is live there.

use tessir_core_dialects::promises::Deallocates;
use tessir_engine::arena::{SideTable, ValueList};
use tessir_engine::interfaces::SetAllPassed;
use tessir_engine::*;

use super::Planner;
use super::release::Owned;
use crate::buffers::Deallocation;
use crate::buffers::aliases::Node;
use crate::tensor::promised;

/// For each block, the bases from other blocks that it or a later one views.
type LiveIn = SideTable<Block, Vec<Node>>;

fn live(live_in: &LiveIn, block: Block) -> &[Node] {
    live_in.get(block).map_or(&[], Vec::as_slice)
}

impl Planner {
    /// Where the bases that all but the first block define are live, and the bases of the first that others view.
    fn liveness(&self, ir: &Body, region: Region) -> (LiveIn, Vec<Node>) {
        let mut uses: Vec<(Node, Block)> = Vec::new();
        for block in region.blocks(ir).skip(1) {
            let operands = block.ops(ir).flat_map(|op| op.walk(ir)).flat_map(|op| op.operands(ir));
            uses.extend(operands.filter_map(|operand| self.aliases.base_of(operand)).map(|base| (base, block)));
        }
        uses.sort_by_key(|used| used.0);
        let mut live_in = LiveIn::default();
        let mut from_entry = Vec::new();
        for uses in uses.chunk_by(|a, b| a.0 == b.0) {
            let base = uses[0].0;
            let home = self.aliases.value(base).parent_block(ir);
            let Some(home) = home.filter(|home| home.region(ir) == Some(region)) else { continue };
            if home.is_entry(ir) {
                from_entry.push(base);
                continue;
            }
            let mut pending: Vec<Block> = uses.iter().map(|used| used.1).collect();
            while let Some(block) = pending.pop() {
                if !live_in.contains(block) {
                    live_in.insert(block, Vec::new());
                }
                let list = live_in.get_mut(block).filter(|list| block != home && list.last() != Some(&base));
                if let Some(list) = list {
                    list.push(base);
                    pending.extend(block.predecessors(ir));
                }
            }
        }
        (live_in, from_entry)
    }

    /// Frees the buffers of `region`, all of whose blocks can be reached.
    pub(super) fn branching_region(&mut self, b: &mut Builder<'_>, region: Region) -> Result {
        let blocks = Dominance::of_regions(b, [region]).pre_order(b, region);
        let (live_in, mut from_entry) = self.liveness(b, region);
        let mut incoming = SideTable::<Block, Vec<(Node, Value)>>::default();
        for &block in &blocks[1..] {
            self.flags.extend_args(b, block);
            let location = b.location;
            let flags = live(&live_in, block).iter().map(|&base| (base, b.add_arg(block, Type::I1, location)));
            incoming.insert(block, flags.collect());
        }
        let entry = blocks[0];
        let mut lasting = self.owned_in(b, entry, Vec::new())?;
        for block in blocks {
            let floor = self.aliases.floor(block);
            let mut owned = match incoming.remove(block) {
                Some(flagged) => self.owned_in(b, block, flagged)?,
                None => Owned::default(),
            };
            let Some(end) = block.last(b).filter(|last| last.successors(b).len() > 0) else {
                self.leave(b, block, &[(&owned, floor), (&lasting, self.aliases.floor(entry))])?;
                continue;
            };
            let b = &mut b.at(Position::Before(end));
            b.location = end.location(b);
            let mut viewed: Vec<Node> = end.operands(b).filter_map(|operand| self.aliases.base_of(operand)).collect();
            viewed.extend(end.successors(b).flat_map(|successor| live(&live_in, successor)));
            viewed.append(&mut from_entry);
            let holder = if block == entry { &mut lasting } else { &mut owned };
            let unviewed = holder.split_off_unviewed(&self.aliases, viewed.into_iter(), floor);
            self.release_all(b, &[(&unviewed, floor)], &[]);
            self.branch(b, end, (&owned, floor), &live_in)?;
        }
        Ok(())
    }

    /// Frees on the way to each successor of `end` what that does not view, and passes it the flags of the rest.
    fn branch(&self, b: &mut Builder<'_>, end: Op, holding: (&Owned, Node), live_in: &LiveIn) -> Result {
        let lacks =
            |ir: &Body, name| end.error(ir, format_args!("passes buffers on, but lacks the interface `{name}`"));
        let successors: Vec<Block> = end.successors(b).collect();
        let rules = promised::<Deallocation, Deallocates>(b, end)?.copied();
        let Some(&Branch { operands, set_operands, .. }) = end.interface(b) else {
            let takes_flags = |&next: &Block| !live(live_in, next).is_empty() || !self.memrefs(next.args(b)).is_empty();
            return if successors.iter().any(takes_flags) { Err(lacks(b, "Branch")) } else { Ok(()) };
        };
        let mut all_passed = Vec::new();
        for (index, &successor) in successors.iter().enumerate() {
            let mut passed = end.operands(b).slice(operands(b, end, index)).to_list();
            let mut retained = self.memrefs(passed.iter().copied());
            retained.extend(live(live_in, successor).iter().map(|&base| self.aliases.value(base)));
            if successors.len() == 1 || holding.0.is_empty() {
                passed.extend(self.release_all(b, &[holding], &retained));
                all_passed.push(passed);
                continue;
            }
            let Some(Deallocation::Branch(jump)) = rules else { return Err(lacks(b, "Deallocation")) };
            let edge = b.insert_block_before(successor, &[]);
            let on_edge = &mut b.at(Position::End(edge));
            passed.extend(self.release_all(on_edge, &[holding], &retained));
            jump(on_edge, &passed, successor);
            b.set_successor(end, index, edge);
            all_passed.push(ValueList::new());
        }
        match end.interface(b) {
            Some(&SetAllPassed(set_all)) => set_all(b, end, &all_passed),
            None => all_passed.iter().enumerate().for_each(|(index, passed)| set_operands(b, end, index, passed)),
        }
        Ok(())
    }
}
