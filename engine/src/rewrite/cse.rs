//! Common subexpression elimination, in one walk down the dominator trees.
//!
//! The ops that dominate the current one form a stack, which a chained hash table indexes. Leaving a block pops them.

use std::hash::Hasher;

use ahash::AHasher;

use super::equivalence::{equivalent, hash_header};
use crate::{Block, Body, Dominance, EffectKind, Location, Op, Region, Traits, Value};

/// What [`eliminate_common_subexpressions`] erased.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Eliminated {
    /// The number of ops that an earlier one replaced.
    pub repeated: usize,
    /// The number of ops that were dead already.
    pub dead: usize,
}

/// Replaces each op without effects by an equivalent one that dominates it, and each op that only reads by an
/// equivalent one earlier in its block with no write in between. Dead ops are erased, but not those that this leaves dead.
pub fn eliminate_common_subexpressions(ir: &mut Body, dominance: &Dominance) -> Eliminated {
    let mut walk = Walk {
        dominance,
        hasher: AHasher::default(),
        heads: vec![0; ir.op_rows().next_power_of_two()],
        known: Vec::with_capacity(ir.op_rows().min(1024)),
        floor: 0,
        clock: 0,
        entered: vec![0; ir.block_rows()],
        erased: Vec::new(),
        repeated: 0,
    };
    for region in ir.roots().collect::<smallvec::SmallVec<[Region; 2]>>() {
        walk.region(ir, region);
    }
    walk.erased.iter().for_each(|&op| ir.erase(op));
    Eliminated { repeated: walk.repeated, dead: walk.erased.len() - walk.repeated }
}

struct Known {
    op: Op,
    hash: u32,
    /// For a read, the time at which its stretch without writes began; otherwise 0.
    stretch: u32,
    /// The previous entry of its bucket, counting from 1.
    next: u32,
}

struct Walk<'a> {
    dominance: &'a Dominance,
    hasher: AHasher,
    /// The last entry of each bucket, counting from 1.
    heads: Vec<u32>,
    known: Vec<Known>,
    /// The number of entries that are outside an op which may be isolated, and so cannot be used.
    floor: u32,
    clock: u32,
    /// When each block was entered, by its row.
    entered: Vec<u32>,
    /// Inner ops come before those that hold them.
    erased: Vec<Op>,
    repeated: usize,
}

/// Whether the op reads and does nothing else.
#[inline]
fn only_reads(ir: &Body, op: Op) -> bool {
    let (mut reads, mut others) = (false, false);
    let known = op.own_effects(ir, &mut |effect| match effect.kind {
        EffectKind::Read => reads = true,
        _ => others = true,
    });
    known && reads && !others && !op.has(ir, Traits::RECURSIVE_EFFECTS)
}

/// Hashes the operands that `select` accepts, without their order if the op is commutative.
#[inline]
fn hash_operands(ir: &Body, op: Op, state: &mut AHasher, select: impl Fn(&Value) -> bool) {
    let turn = if op.has(ir, Traits::COMMUTATIVE) { 0 } else { 23 };
    let mix = |value: Value| {
        let product = (value.row() as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        product ^ product >> 29
    };
    state.write_u64(
        op.operands(ir).filter(select).fold(0, |sum: u64, value| sum.rotate_left(turn).wrapping_add(mix(value))),
    );
}

impl Walk<'_> {
    fn tick(&mut self) -> u32 {
        self.clock += 1;
        self.clock
    }

    fn forget_since(&mut self, mark: usize) {
        let mask = self.heads.len() - 1;
        self.known.drain(mark..).rev().for_each(|entry| self.heads[entry.hash as usize & mask] = entry.next);
    }

    fn region(&mut self, ir: &mut Body, region: Region) {
        let outer = self.known.len();
        if let Some(block) = region.single_block(ir) {
            self.block(ir, block);
        } else {
            let mut open: Vec<(Block, usize)> = Vec::new();
            for block in self.dominance.pre_order(ir, region) {
                while let Some((_, mark)) = open.pop_if(|top| !self.dominance.block_dominates(top.0, block)) {
                    self.forget_since(mark);
                }
                open.push((block, self.known.len()));
                self.block(ir, block);
            }
        }
        self.forget_since(outer);
    }

    fn regions_of(&mut self, ir: &mut Body, op: Op) {
        let floor = self.floor;
        if !op.is_registered(ir) {
            self.floor = self.known.len() as u32;
        }
        for region in op.local_regions(ir).collect::<smallvec::SmallVec<[Region; 2]>>() {
            crate::recurse(|| self.region(ir, region));
        }
        self.floor = floor;
    }

    fn block(&mut self, ir: &mut Body, block: Block) {
        self.entered[block.row()] = self.tick();
        let (mut next, mut stretch) = (block.first(ir), None);
        while let Some(op) = next {
            next = op.next(ir);
            let (before, is_leaf) = (self.clock, op.is_leaf(ir));
            if !is_leaf {
                self.regions_of(ir, op);
            }
            if op.is_dead(ir) {
                self.erased.push(op);
                continue;
            }
            let may_merge = !op.def(ir).traits.intersects(Traits::TERMINATOR | Traits::ISOLATED | Traits::SYMBOL)
                && (is_leaf || op.local_regions(ir).all(|region| region.entry(ir) == region.last(ir)));
            if may_merge && op.has_no_effects(ir) {
                self.merge(ir, op, 0, before);
            } else if may_merge && only_reads(ir, op) {
                let stretch = *stretch.get_or_insert_with(|| self.tick());
                self.merge(ir, op, stretch, before);
            } else if stretch.is_some() && !op.all_effects(ir, |_, _, effect| effect.kind != EffectKind::Write) {
                stretch = None;
            }
        }
    }

    /// The blocks in `op` are those entered after `before`.
    #[inline]
    fn hash(&self, ir: &Body, op: Op, stretch: u32, before: u32) -> u32 {
        let mut state = self.hasher.clone();
        state.write_u32(stretch);
        hash_header(ir, op, &mut state);
        hash_operands(ir, op, &mut state, |_| true);
        if !op.is_leaf(ir) {
            let is_outer = |value: &Value| value.parent_block(ir).is_none_or(|home| self.entered[home.row()] <= before);
            for inner in op.walk(ir).skip(1) {
                hash_header(ir, inner, &mut state);
                hash_operands(ir, inner, &mut state, is_outer);
            }
        }
        state.finish() as u32
    }

    /// Replaces `op` by a known op, or else makes it known.
    #[inline]
    fn merge(&mut self, ir: &mut Body, op: Op, stretch: u32, before: u32) {
        let hash = self.hash(ir, op, stretch, before);
        let bucket = hash as usize & (self.heads.len() - 1);
        let mut at = self.heads[bucket];
        while at > self.floor {
            let entry = &self.known[at as usize - 1];
            if entry.hash == hash && entry.stretch == stretch && equivalent(ir, entry.op, op) {
                for index in 0..op.results(ir).len() {
                    ir.replace_uses(op.result_at(ir, index), entry.op.result_at(ir, index));
                }
                if entry.op.location(ir) == Location::UNKNOWN {
                    ir.set_location(entry.op, op.location(ir));
                }
                self.repeated += 1;
                return self.erased.push(op);
            }
            at = entry.next;
        }
        self.known.push(Known { op, hash, stretch, next: self.heads[bucket] });
        self.heads[bucket] = self.known.len() as u32;
    }
}
