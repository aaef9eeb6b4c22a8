//! Finds what each load of a slot reads, and the blocks at which different values meet.
//!
//! The work for a slot follows its accesses and their iterated dominance frontier, and never the blocks in between.

use tessir_engine::arena::{Column, Component};
use tessir_engine::interfaces::SlotUse;
use tessir_engine::*;

/// Where the content of a slot comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Undefined,
    /// This operand of a store.
    Stored(Use),
    /// The new argument of the merge at this position.
    Merge(usize),
}

/// A block that needs an argument for the slot.
pub struct Merge {
    pub block: Block,
    /// What each branch to it passes.
    pub incoming: Vec<(Use, Source)>,
}

/// How one slot goes away.
pub struct Plan {
    pub allocation: Op,
    pub home: Block,
    pub content: Type,
    pub undefined: fn(&mut Builder<'_>, Type) -> Value,
    /// Each comes after those that dominate it.
    pub loads: Vec<(Op, Source)>,
    pub stores: Vec<Use>,
    pub markers: Vec<Op>,
    pub merges: Vec<Merge>,
}

/// One load or store, with the position of its block in the dominator tree's pre-order.
struct Access {
    rank: usize,
    op: Op,
    stored: Option<Use>,
}

/// Where a reachable block is in the dominator tree, once its region has been asked about.
pub struct Standing {
    /// Its position in a walk of the tree.
    rank: usize,
    frontier: Vec<Block>,
}

impl Component for Standing {
    type On = Block;
    const IS_SCRATCH: bool = true;
}

/// Plans promotions in one body.
pub struct Planner<'a> {
    pub dominance: &'a Dominance,
    pub standings: &'a mut Column<Standing>,
}

impl Planner<'_> {
    fn rank(&self, block: Block) -> Option<usize> {
        self.standings.get(block).map(|standing| standing.rank)
    }

    fn survey(&mut self, ir: &Body, region: Region) {
        if region.entry(ir).is_none_or(|entry| self.standings.contains(entry)) {
            return;
        }
        let blocks = self.dominance.pre_order(ir, region);
        for (rank, &block) in blocks.iter().enumerate() {
            self.standings.insert(ir, block, Standing { rank, frontier: Vec::new() });
        }
        for &block in &blocks {
            let dominator = self.dominance.immediate_dominator(block);
            for from in block.predecessors(ir) {
                let upwards = std::iter::successors(Some(from), |&below| self.dominance.immediate_dominator(below));
                for above in upwards.take_while(|&above| Some(above) != dominator) {
                    match self.standings.get_mut(above).map(|standing| &mut standing.frontier) {
                        Some(frontier) if frontier.last() != Some(&block) => frontier.push(block),
                        _ => break,
                    }
                }
            }
        }
    }

    /// `None` if the slot of `allocation` has to stay.
    pub fn plan(&mut self, ir: &Body, allocation: Op) -> Option<Plan> {
        let &PromotableSlot { slot, undefined } = allocation.interface(ir)?;
        let slot = slot(ir, allocation)?;
        let home = allocation.block(ir)?;
        let region = home.region(ir)?;
        self.survey(ir, region);
        let loads = Vec::new();
        let stores = Vec::new();
        let markers = Vec::new();
        let merges = Vec::new();
        let mut plan = Plan { allocation, home, content: slot.content, undefined, loads, stores, markers, merges };
        let mut accesses = Vec::new();
        for op in slot.pointer.users(ir) {
            let block = op.block(ir).filter(|block| block.region(ir) == Some(region))?;
            let stored = match op.interface::<SlotAccess>(ir)?.0(ir, op, slot)? {
                SlotUse::Marker => {
                    plan.markers.push(op);
                    continue;
                }
                SlotUse::Load => None,
                SlotUse::Store(index) => Some(Use { op, index }),
                _ => return None,
            };
            plan.stores.extend(stored);
            match self.rank(block) {
                Some(rank) => accesses.push(Access { rank, op, stored }),
                None if stored.is_none() => plan.loads.push((op, Source::Undefined)),
                None => {}
            }
        }
        accesses.sort_unstable_by(|first, second| {
            let in_block = || second.op.is_before(ir, first.op).cmp(&first.op.is_before(ir, second.op));
            first.rank.cmp(&second.rank).then_with(in_block)
        });
        // The order of an unregistered op's region may carry no meaning, and then a load could feed its own store.
        let is_ordered = |store: &Use| {
            let defining = store.op.operand(ir, store.index).defining_op(ir);
            defining.is_none_or(|op| op.block(ir) != store.op.block(ir) || op.is_before(ir, store.op))
        };
        plan.stores.iter().all(is_ordered).then_some(())?;
        plan.merges = self.meeting_points(ir, home, &accesses);
        self.trace(ir, &accesses, &mut plan);
        drop_unread_merges(&mut plan);
        let takes_operands = |edge: &(Use, Source)| edge.0.op.interface::<Branch>(ir).is_some();
        plan.merges.iter().flat_map(|merge| &merge.incoming).all(takes_operands).then_some(plan)
    }

    /// The iterated frontier of the stores, below the allocation.
    fn meeting_points(&self, ir: &Body, home: Block, accesses: &[Access]) -> Vec<Merge> {
        let stores = accesses.iter().filter(|access| access.stored.is_some());
        let mut pending: Vec<Block> = stores.filter_map(|access| access.op.block(ir)).collect();
        pending.dedup();
        let mut seen = HashSet::default();
        let mut merges = Vec::new();
        while let Some(block) = pending.pop() {
            for &block in self.standings.get(block).into_iter().flat_map(|standing| &standing.frontier) {
                if block != home && self.dominance.block_dominates(home, block) && seen.insert(block) {
                    pending.push(block);
                    merges.push(Merge { block, incoming: Vec::new() });
                }
            }
        }
        merges
    }

    /// Goes down the dominator tree, stopping only at the blocks that matter, and notes each load's and edge's source.
    fn trace(&self, ir: &Body, mut accesses: &[Access], plan: &mut Plan) {
        let merge_at: HashMap<Block, usize> =
            plan.merges.iter().enumerate().map(|(index, merge)| (merge.block, index)).collect();
        let around_merges = plan.merges.iter().flat_map(|merge| merge.block.predecessors(ir).chain([merge.block]));
        let stops = accesses.iter().filter_map(|access| access.op.block(ir)).chain(around_merges);
        let mut stops: Vec<(usize, Block)> = stops.filter_map(|block| Some((self.rank(block)?, block))).collect();
        stops.sort_unstable_by_key(|stop| stop.0);
        stops.dedup();
        let mut above = Vec::<(Block, Source)>::new();
        let mut at_end = HashMap::default();
        for (rank, block) in stops {
            while above.pop_if(|top| !self.dominance.block_dominates(top.0, block)).is_some() {}
            let inherited = above.last().map_or(Source::Undefined, |top| top.1);
            let mut source = merge_at.get(&block).map_or(inherited, |&index| Source::Merge(index));
            let own = accesses.split_off(..accesses.partition_point(|access| access.rank == rank));
            for access in own.unwrap_or_default() {
                match access.stored {
                    Some(stored) => source = Source::Stored(stored),
                    None => plan.loads.push((access.op, source)),
                }
            }
            above.push((block, source));
            if !merge_at.is_empty() {
                at_end.insert(block, source);
            }
        }
        for merge in &mut plan.merges {
            let source = |edge: Use| edge.op.block(ir).and_then(|from| at_end.get(&from).copied());
            merge.incoming =
                merge.block.uses(ir).map(|edge| (edge, source(edge).unwrap_or(Source::Undefined))).collect();
        }
    }
}

/// Keeps only the merges whose value reaches a load.
fn drop_unread_merges(plan: &mut Plan) {
    let mut is_read = vec![false; plan.merges.len()];
    let mut pending: Vec<Source> = plan.loads.iter().map(|load| load.1).collect();
    while let Some(source) = pending.pop() {
        if let Source::Merge(index) = source
            && !std::mem::replace(&mut is_read[index], true)
        {
            pending.extend(plan.merges[index].incoming.iter().map(|edge| edge.1));
        }
    }
    let renumbered: Vec<usize> =
        is_read.iter().scan(0, |kept, &is_read| Some(std::mem::replace(kept, *kept + usize::from(is_read)))).collect();
    let mut is_read = is_read.into_iter();
    plan.merges.retain(|_| is_read.next() == Some(true));
    let incoming = plan.merges.iter_mut().flat_map(|merge| &mut merge.incoming).map(|edge| &mut edge.1);
    for source in plan.loads.iter_mut().map(|load| &mut load.1).chain(incoming) {
        if let Source::Merge(index) = source {
            *index = renumbered[*index];
        }
    }
}
