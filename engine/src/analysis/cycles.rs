//! The cycles of a graph, and the blocks that lie on one.

use super::Analysis;
use crate::arena::SideTable;
use crate::{Block, Body};

/// The strongly connected components of the graph with the nodes `0..count`, by Tarjan's algorithm. Each comes after
/// those that it reaches.
///
/// `petgraph`'s version recurses, so a long chain of blocks or calls would overflow the stack.
pub(super) fn components<I: Iterator<Item = usize>>(count: usize, edges: impl Fn(usize) -> I) -> Vec<Vec<usize>> {
    const UNSEEN: usize = 0;
    const DONE: usize = usize::MAX;
    // For a node on `open`, the lowest height on that stack which it is known to reach.
    let mut low = vec![UNSEEN; count];
    let mut found = Vec::new();
    let mut open = Vec::new();
    let mut path = Vec::new();
    for root in 0..count {
        let mut entering = Some(root).filter(|&root| low[root] == UNSEEN);
        loop {
            if let Some(node) = entering.take() {
                open.push(node);
                low[node] = open.len();
                path.push((node, open.len(), edges(node)));
            }
            let Some(&mut (node, height, ref mut rest)) = path.last_mut() else { break };
            match rest.next() {
                Some(next) if low[next] == UNSEEN => entering = Some(next),
                Some(next) => low[node] = low[node].min(low[next]),
                None => {
                    path.pop();
                    if low[node] == height {
                        open[height - 1..].iter().for_each(|&member| low[member] = DONE);
                        found.push(open.drain(height - 1..).collect());
                    } else if let Some(&(parent, ..)) = path.last() {
                        low[parent] = low[parent].min(low[node]);
                    }
                }
            }
        }
    }
    found
}

/// The blocks that branches can lead back to.
pub struct Cycles(SideTable<Block, ()>);

impl Analysis for Cycles {
    fn compute(ir: &Body) -> Self {
        let mut blocks = vec![None; ir.block_rows()];
        ir.live_blocks().for_each(|block| blocks[block.row()] = Some(block));
        let edges = |row: usize| blocks[row].into_iter().flat_map(|block| block.successors(ir)).map(Block::row);
        let mut cyclic = SideTable::default();
        for members in components(blocks.len(), edges) {
            if members.len() > 1 || edges(members[0]).any(|next| next == members[0]) {
                for block in members.into_iter().filter_map(|row| blocks[row]) {
                    cyclic.insert(block, ());
                }
            }
        }
        Self(cyclic)
    }
}

impl Cycles {
    /// Whether `block` can run more than once in one run of its region.
    pub fn contains(&self, block: Block) -> bool {
        self.0.contains(block)
    }
}
