//! Aggressive region simplification: merging blocks that do the same, and dropping arguments that always get one value.
//!
//! Both expect that no block is unreachable.

use std::hash::{Hash, Hasher};

use indexmap::IndexMap;

use super::branches::{BranchEdits, MOST_EDITED_SINGLY, passed};
use super::equivalence::{hash_header, same_header};
use crate::arena::SideTable;
use crate::{Block, Body, Op, Region, Traits, Value};

fn branching_regions(ir: &Body) -> Vec<Region> {
    ir.live_regions().filter(|region| region.entry(ir) != region.last(ir)).collect()
}

/// Replaces the block arguments to which all branches pass one value, and says whether there were any.
pub(super) fn drop_redundant_args(ir: &mut Body) -> bool {
    let blocks: Vec<Block> = branching_regions(ir).into_iter().flat_map(|region| region.blocks(ir).skip(1)).collect();
    let mut trimmed: Vec<(Block, Vec<bool>)> = Vec::new();
    for block in blocks {
        let count = block.args(ir).len();
        let lists = block.uses(ir).map(|from| passed(ir, from).filter(|values| values.len() == count));
        let Some(lists) = lists.collect::<Option<Vec<_>>>().filter(|lists| !lists.is_empty()) else { continue };
        let is_redundant = |index: usize| {
            let value = lists[0].at(index);
            lists.iter().all(|list| list.at(index) == value)
                && value.parent_block(ir) != Some(block)
                && value.ty(ir) == block.arg(ir, index).ty(ir)
        };
        let redundant: Vec<bool> = (0..count).map(is_redundant).collect();
        if !redundant.contains(&true) {
            continue;
        }
        for (index, value) in lists[0].to_list().into_iter().enumerate().filter(|pair| redundant[pair.0]) {
            ir.replace_uses(block.arg(ir, index), value);
        }
        trimmed.push((block, redundant.into_iter().map(|is_redundant| !is_redundant).collect()));
    }
    let mut edits = BranchEdits::default();
    trimmed.iter().for_each(|(block, kept)| edits.keep(ir, *block, kept));
    edits.finish(ir);
    trimmed.iter().for_each(|(block, kept)| ir.erase_args(*block, |index| !kept[index]));
    !trimmed.is_empty()
}

/// Merges the blocks that differ only in the values that they use from outside, which become arguments. Says whether
/// there were any.
pub(super) fn merge_identical_blocks(ir: &mut Body) -> bool {
    let mut merger = Merger::default();
    let mut changed = false;
    for region in branching_regions(ir) {
        let mut candidates: Vec<Block> = region.blocks(ir).skip(1).collect();
        for (place, &block) in candidates.iter().enumerate() {
            merger.places.insert(block, place as u32);
        }
        // Only the predecessors of a merged block can have become alike.
        while candidates.len() > 1 {
            let merged = merger.round(ir, &candidates);
            changed |= !merged.is_empty();
            let merged = merged.into_iter().filter(|block| block.is_live(ir));
            candidates = merged.flat_map(|block| block.predecessors(ir)).filter(|block| !block.is_entry(ir)).collect();
            candidates.sort_unstable_by_key(|&block| merger.places.get(block));
            candidates.dedup();
        }
    }
    changed
}

#[derive(Default)]
struct Merger {
    /// Each block's position in its region.
    places: SideTable<Block, u32>,
    /// Each value's position among those of its block.
    numbers: SideTable<Value, u32>,
}

impl Merger {
    /// Merges what is alike among `candidates`, and returns the blocks that others were merged into.
    fn round(&mut self, ir: &mut Body, candidates: &[Block]) -> Vec<Block> {
        let mut groups: IndexMap<u64, smallvec::SmallVec<[Block; 2]>> = IndexMap::new();
        for &block in candidates {
            if let Some(hash) = self.fingerprint(ir, block) {
                groups.entry(hash).or_default().push(block);
            }
        }
        let mut merged = Vec::new();
        let mut edits = BranchEdits::default();
        for mut group in groups.into_values() {
            while let [leader, _, ..] = group[..] {
                let alike;
                (alike, group) = group.into_iter().partition(|&block| block == leader || self.alike(ir, leader, block));
                merged.extend((alike.len() > 1 && merge(ir, &alike, &mut edits)).then_some(leader));
            }
        }
        edits.finish(ir);
        merged
    }

    /// The number of `value` if `block` defines it.
    fn local_number(&self, ir: &Body, block: Block, value: Value) -> Option<u32> {
        self.numbers.get(value).copied().filter(|_| value.parent_block(ir) == Some(block))
    }

    /// A hash that blocks which are alike share. A block has none if others use its values, or if it holds regions, a
    /// convergent op, or a branch so wide that edits of it wait for the end of the round.
    fn fingerprint(&mut self, ir: &Body, block: Block) -> Option<u64> {
        let mut state = ahash::AHasher::default();
        for (number, value) in block.args(ir).chain(block.ops(ir).flat_map(|op| op.results(ir))).enumerate() {
            if value.users(ir).any(|user| user.block(ir) != Some(block)) {
                return None;
            }
            value.ty(ir).hash(&mut state);
            self.numbers.insert(value, number as u32);
        }
        for op in block.ops(ir) {
            if op.regions(ir).any(|region| !region.is_empty(op.body(ir)))
                || op.has(ir, Traits::CONVERGENT)
                || op.successors(ir).len() > MOST_EDITED_SINGLY
            {
                return None;
            }
            hash_header(ir, op, &mut state);
            op.operands(ir).for_each(|value| (value.ty(ir), self.local_number(ir, block, value)).hash(&mut state));
            op.successors(ir).for_each(|next| next.hash(&mut state));
        }
        Some(state.finish())
    }

    fn alike(&self, ir: &Body, first: Block, second: Block) -> bool {
        let use_of = |block: Block| move |value: Value| (value.ty(ir), self.local_number(ir, block, value));
        first.args(ir).types().eq(second.args(ir).types())
            && first.ops(ir).count() == second.ops(ir).count()
            && first.ops(ir).zip(second.ops(ir)).all(|(own, other)| {
                same_header(ir, own, other)
                    && own.regions(ir).len() == other.regions(ir).len()
                    && own.successors(ir).eq(other.successors(ir))
                    && own.operands(ir).map(use_of(first)).eq(other.operands(ir).map(use_of(second)))
            })
    }
}

/// Merges `blocks`, which are alike, into the first, unless a branch cannot pass the values in which they differ.
fn merge(ir: &mut Body, blocks: &[Block], edits: &mut BranchEdits) -> bool {
    let leader = blocks[0];
    let operands: Vec<Vec<Value>> =
        blocks.iter().map(|block| block.ops(ir).flat_map(|op| op.operands(ir)).collect()).collect();
    let places = leader.ops(ir).flat_map(|op| (0..op.operands(ir).len()).map(move |index| (op, index)));
    // For each new argument: its value in each block, and the operands of the leader that it stands for.
    let mut args: IndexMap<Vec<Value>, Vec<(Op, usize)>> = IndexMap::new();
    for (at, place) in places.enumerate() {
        let own = operands[0][at];
        if own.parent_block(ir) != Some(leader) && operands.iter().any(|other| other[at] != own) {
            args.entry(operands.iter().map(|list| list[at]).collect()).or_default().push(place);
        }
    }
    let is_branch_result = |value: &Value| value.defining_op(ir).is_some_and(|op| op.successors(ir).len() > 0);
    let can_pass = || blocks.iter().flat_map(|block| block.uses(ir)).all(|from| passed(ir, from).is_some());
    if !args.is_empty() && (args.keys().flatten().any(is_branch_result) || !can_pass()) {
        return false;
    }
    for (values, places) in &args {
        let ty = values[0].ty(ir);
        let location = values[0].location(ir);
        let arg = ir.add_arg(leader, ty, location);
        places.iter().for_each(|&(op, index)| ir.set_operand(op, index, arg));
    }
    for (index, &block) in blocks.iter().enumerate().filter(|_| !args.is_empty()) {
        edits.edit_all(ir, block, |values| values.extend(args.keys().map(|arg| arg[index])));
    }
    for from in blocks[1..].iter().flat_map(|block| block.uses(ir)).collect::<Vec<_>>() {
        ir.set_successor(from.op, from.index, leader);
    }
    ir.erase_blocks(&blocks[1..]);
    true
}
