//! Common subexpression elimination, in one walk down the dominator trees.
//!
//! The ops that dominate the current one form a stack, which a chained hash table indexes. Leaving a block pops them.

use std::hash::Hasher;

use ahash::AHasher;

use super::equivalence::{equivalent, hash_header};
use crate::interfaces::EffectKind;
use crate::support::reuse::{self, Shelf};
use crate::support::scoped::ScopedTable;
use crate::{Block, Body, Dominance, Location, Op, Region, Traits, Value};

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
/// equivalent one earlier in its block with no write in between. Dead ops are erased, but not those that this leaves
/// dead.
pub fn eliminate_common_subexpressions(ir: &mut Body, dominance: &Dominance) -> Eliminated {
    reuse::with(&TABLES, ir.op_rows(), |Tables { known, entered, erased }| {
        reuse::reset(entered, ir.block_rows());
        let mut walk =
            Walk { dominance, hasher: AHasher::default(), known, floor: 0, clock: 0, entered, erased, repeated: 0 };
        for region in ir.roots().collect::<smallvec::SmallVec<[Region; 2]>>() {
            walk.region(ir, region);
        }
        let eliminated = Eliminated { repeated: walk.repeated, dead: walk.erased.len() - walk.repeated };
        walk.erased.drain(..).for_each(|op| ir.erase(op));
        eliminated
    })
}

struct Known {
    op: Op,
    /// For a read, the time at which its stretch without writes began; for a convergent op, its block; otherwise 0.
    stretch: u32,
}

#[derive(Default)]
struct Tables {
    known: ScopedTable<Known>,
    entered: Vec<u32>,
    erased: Vec<Op>,
}

thread_local! {
    static TABLES: Shelf<Tables> = const { Shelf::new(None) };
}

struct Walk<'a> {
    dominance: &'a Dominance,
    hasher: AHasher,
    known: &'a mut ScopedTable<Known>,
    /// The number of entries that are outside an op which may be isolated, and so cannot be used.
    floor: usize,
    clock: u32,
    /// When each block was entered, by its row.
    entered: &'a mut [u32],
    /// Inner ops come before those that hold them.
    erased: &'a mut Vec<Op>,
    repeated: usize,
}

/// Whether the op reads and does nothing else.
#[inline]
fn only_reads(ir: &Body, op: Op) -> bool {
    let mut reads = false;
    let mut others = false;
    let known = op.own_effects(ir, &mut |effect| match effect.kind {
        EffectKind::Read => reads = true,
        _ => others = true,
    });
    known && reads && !others && !op.has(ir, Traits::RECURSIVE_EFFECTS)
}

#[inline]
fn is_convergent(ir: &Body, op: Op) -> bool {
    if op.is_leaf(ir) {
        return op.has(ir, Traits::CONVERGENT);
    }
    op.walk(ir).any(|inner| inner.has(ir, Traits::CONVERGENT))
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

    fn region(&mut self, ir: &mut Body, region: Region) {
        let outer = self.known.len();
        if let Some(block) = region.single_block(ir) {
            self.block(ir, block);
        } else {
            let mut open: Vec<(Block, usize)> = Vec::new();
            for block in self.dominance.pre_order(ir, region) {
                while let Some((_, mark)) = open.pop_if(|top| !self.dominance.block_dominates(top.0, block)) {
                    self.known.truncate(mark);
                }
                open.push((block, self.known.len()));
                self.block(ir, block);
            }
        }
        self.known.truncate(outer);
    }

    fn regions_of(&mut self, ir: &mut Body, op: Op) {
        let floor = self.floor;
        if !op.is_registered(ir) || op.has(ir, Traits::PREDICATING) {
            self.floor = self.known.len();
        }
        for region in op.local_regions(ir).collect::<smallvec::SmallVec<[Region; 2]>>() {
            crate::recurse(|| self.region(ir, region));
        }
        self.floor = floor;
    }

    fn block(&mut self, ir: &mut Body, block: Block) {
        self.entered[block.row()] = self.tick();
        let mut next = block.first(ir);
        let mut stretch = None;
        while let Some(op) = next {
            next = op.next(ir);
            let before = self.clock;
            let is_leaf = op.is_leaf(ir);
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
                // In another block, other threads may take part.
                let stretch = if is_convergent(ir, op) { self.entered[block.row()] } else { 0 };
                self.merge(ir, op, stretch, before);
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
        let is_same = |known: &Known| known.stretch == stretch && equivalent(ir, known.op, op);
        let Some(&Known { op: earlier, .. }) = self.known.find(hash, self.floor, is_same) else {
            return self.known.push(hash, Known { op, stretch });
        };
        for index in 0..op.results(ir).len() {
            ir.replace_uses(op.result_at(ir, index), earlier.result_at(ir, index));
        }
        if earlier.location(ir) == Location::UNKNOWN {
            ir.set_location(earlier, op.location(ir));
        }
        self.repeated += 1;
        self.erased.push(op);
    }
}
