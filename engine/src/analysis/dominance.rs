//! Dominance between the blocks of a region, and between the ops and values of a body.

use crate::arena::SideTable;
use crate::{Block, Body, Op, Region, Traits, Value};

const UNSEEN: u32 = u32::MAX;

/// A reachable block's place in its region's dominator tree.
#[derive(Clone, Copy)]
struct Node {
    parent: Option<Block>,
    /// Its subtree is the blocks whose `first` lies in `first..end`.
    first: u32,
    end: u32,
}

/// The dominator trees of a body's regions. It holds until a block or a branch changes.
#[derive(Default)]
pub struct Dominance {
    /// Only for regions with several blocks.
    nodes: SideTable<Block, Node>,
}

/// The blocks that the entry reaches, in depth-first order, with the position of the one that each was reached from.
fn depth_first(ir: &Body, entry: Block, numbers: &mut SideTable<Block, u32>) -> (Vec<Block>, Vec<u32>) {
    let mut blocks = Vec::new();
    let mut parents = Vec::new();
    let mut pending = vec![(entry, 0)];
    while let Some((block, parent)) = pending.pop() {
        if !numbers.contains(block) && block.region(ir) == entry.region(ir) {
            numbers.insert(block, blocks.len() as u32);
            pending.extend(block.successors(ir).rev().map(|next| (next, blocks.len() as u32)));
            blocks.push(block);
            parents.push(parent);
        }
    }
    (blocks, parents)
}

/// Each block's immediate dominator, by the semi-NCA algorithm.
fn immediate_dominators(ir: &Body, blocks: &[Block], parents: Vec<u32>, numbers: &SideTable<Block, u32>) -> Vec<u32> {
    let mut semi: Vec<u32> = (0..blocks.len() as u32).collect();
    let mut best = semi.clone();
    let mut ancestor = vec![UNSEEN; blocks.len()];
    let mut path = Vec::new();
    for block in (1..blocks.len()).rev() {
        for &from in blocks[block].predecessors(ir).filter_map(|from| numbers.get(from)) {
            let mut top = from as usize;
            while ancestor[top] != UNSEEN && ancestor[ancestor[top] as usize] != UNSEEN {
                path.push(top);
                top = ancestor[top] as usize;
            }
            while let Some(below) = path.pop() {
                best[below] = best[below].min(best[top]);
                ancestor[below] = ancestor[top];
                top = below;
            }
            semi[block] = semi[block].min(best[from as usize]);
        }
        (best[block], ancestor[block]) = (semi[block], parents[block]);
    }
    let mut dominators = parents;
    for block in 1..blocks.len() {
        while dominators[block] > semi[block] {
            dominators[block] = dominators[dominators[block] as usize];
        }
    }
    dominators
}

impl Dominance {
    /// Computes the trees of all regions of `ir`.
    pub fn new(ir: &Body) -> Self {
        Self::of_regions(ir, ir.live_regions())
    }

    /// Computes the trees of `regions`. Other regions are taken to have one block.
    pub fn of_regions(ir: &Body, regions: impl IntoIterator<Item = Region>) -> Self {
        let mut nodes = SideTable::default();
        let mut numbers = SideTable::default();
        for entry in regions.into_iter().filter_map(|region| region.entry(ir)).filter(|entry| entry.next(ir).is_some())
        {
            let (blocks, parents) = depth_first(ir, entry, &mut numbers);
            let dominators = immediate_dominators(ir, &blocks, parents, &numbers);
            let mut sizes = vec![1u32; blocks.len()];
            (1..blocks.len()).rev().for_each(|block| sizes[dominators[block] as usize] += sizes[block]);
            nodes.insert(entry, Node { parent: None, first: 0, end: sizes[0] });
            let mut next_child = vec![1; blocks.len()];
            for block in 1..blocks.len() {
                let parent = dominators[block] as usize;
                let size = sizes[block];
                let first = next_child[parent];
                next_child[parent] = first + size;
                next_child[block] = first + 1;
                nodes.insert(blocks[block], Node { parent: Some(blocks[parent]), first, end: first + size });
            }
        }
        Self { nodes }
    }

    /// Whether the entry of its region reaches `block`.
    #[inline]
    pub fn is_reachable(&self, ir: &Body, block: Block) -> bool {
        block.is_entry(ir) || self.nodes.contains(block)
    }

    /// The nearest other block that dominates `block`.
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.nodes.get(block)?.parent
    }

    /// The reachable blocks of `region` in a pre-order of its tree: each is followed by those that it dominates.
    pub fn pre_order(&self, ir: &Body, region: Region) -> Vec<Block> {
        let mut blocks: Vec<Block> = region.blocks(ir).filter(|&block| self.is_reachable(ir, block)).collect();
        blocks.sort_unstable_by_key(|&block| self.nodes.get(block).map(|node| node.first));
        blocks
    }

    /// Whether every path to `later` passes `earlier`, a block of the same region. This is true if they are the same.
    #[inline]
    pub fn block_dominates(&self, earlier: Block, later: Block) -> bool {
        earlier == later
            || self.nodes.get(later).is_none_or(|later| {
                self.nodes.get(earlier).is_some_and(|own| (own.first..own.end).contains(&later.first))
            })
    }

    /// Whether `user` may use `value`. `root_is_graph` says whether the op that owns the body has graph regions.
    #[inline]
    pub fn value_dominates(&self, ir: &Body, value: Value, user: Op, root_is_graph: bool) -> bool {
        let Some(home) = value.parent_block(ir) else { return false };
        let mut user = user;
        loop {
            let Some(block) = user.block(ir) else { return false };
            if block == home {
                return value
                    .defining_op(ir)
                    .is_none_or(|op| op.is_before(ir, user) || is_graph(ir, home, root_is_graph));
            }
            let region = block.region(ir);
            if region == home.region(ir) {
                return self.block_dominates(home, block);
            }
            let Some(parent) = region.and_then(|region| region.op(ir)) else { return false };
            user = parent;
        }
    }
}

/// Whether the order of the ops in `block` carries no meaning. Nothing is known of an unregistered op's regions.
pub(crate) fn is_graph(ir: &Body, block: Block, root_is_graph: bool) -> bool {
    let is_alone = block.is_entry(ir) && block.next(ir).is_none();
    is_alone && block.parent(ir).map_or(root_is_graph, |op| op.has(ir, Traits::GRAPH) || !op.is_registered(ir))
}
