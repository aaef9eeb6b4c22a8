//! The records of a body's tables. Links between them are bare indices, with [`NONE`] for no link.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, Ordering};

use smallvec::SmallVec;

use super::Body;
use super::spare::Spare;
use super::table::{NONE, Pool, Row, Run, Vacant};
use crate::{Attr, Location, OpDef, Type};

/// A number that readers may recompute through a shared reference.
#[derive(Default)]
pub(super) struct Cached(AtomicU32);

impl Cached {
    #[inline]
    pub(super) fn get(&self) -> u32 {
        self.0.load(Ordering::Acquire)
    }

    #[inline]
    pub(super) fn set(&self, value: u32) {
        self.0.store(value, Ordering::Release);
    }
}

impl Clone for Cached {
    fn clone(&self) -> Self {
        Self(AtomicU32::new(self.get()))
    }
}

#[derive(Clone)]
pub(super) struct OpRow {
    pub(super) def: &'static OpDef,
    pub(super) location: Location,
    pub(super) stamp: Option<NonZeroU32>,
    pub(super) block: u32,
    pub(super) prev: u32,
    pub(super) next: u32,
    /// Grows along the block, with gaps, while the block's `ordered` is set.
    pub(super) order: Cached,
    pub(super) operands: Run,
    pub(super) results: Run,
    /// The start of one slot for each property of `def`.
    pub(super) props: u32,
    pub(super) attrs: Option<Attr>,
    /// The op's [`ControlRow`], if it has regions or successors.
    pub(super) control: u32,
}

const _: () = assert!(size_of::<OpRow>() == 64 && size_of::<ValueRow>() == 16 && size_of::<UseRow>() == 16);

impl OpRow {
    #[inline]
    pub(super) fn prop_run(&self) -> Run {
        Run { start: self.props, len: self.def.props.len() as u32 }
    }
}

#[derive(Default)]
pub(super) struct ControlRow {
    /// Empty for an isolated op, whose regions are the roots of its body.
    pub(super) regions: SmallVec<[u32; 4]>,
    pub(super) successors: Run,
    pub(super) is_isolated: bool,
    /// The body of an isolated op, unless a worker has it.
    pub(super) body: Option<Box<Body>>,
    /// The weight of that body when it was last put in place.
    pub(super) weight: u32,
    /// What is known of all the ops in that body.
    pub(super) verdict: AtomicU8,
    /// Whether the context's directory has this op as the owner of that body.
    pub(super) is_entered: AtomicBool,
}

impl Clone for ControlRow {
    fn clone(&self) -> Self {
        let body = self.body.as_ref().map(|body| crate::recurse(|| Box::new(body.duplicate())));
        Self {
            regions: self.regions.clone(),
            body,
            verdict: AtomicU8::new(0),
            is_entered: AtomicBool::new(false),
            ..*self
        }
    }
}

#[derive(Clone)]
pub(super) struct BlockRow {
    pub(super) stamp: Option<NonZeroU32>,
    pub(super) region: u32,
    pub(super) prev: u32,
    pub(super) next: u32,
    pub(super) first: u32,
    pub(super) last: u32,
    pub(super) first_use: u32,
    /// 1 while the ops' `order` numbers are right.
    pub(super) ordered: Cached,
    pub(super) args: SmallVec<[u32; 4]>,
}

#[derive(Clone)]
pub(super) struct RegionRow {
    pub(super) stamp: Option<NonZeroU32>,
    pub(super) op: u32,
    /// Its place among the regions of `op`.
    pub(super) position: u32,
    pub(super) first: u32,
    pub(super) last: u32,
}

/// Marks a value's owner as an index into the body's [`ArgRow`]s.
pub(super) const ARG: u32 = 1 << 31;

#[derive(Clone)]
pub(super) struct ValueRow {
    pub(super) stamp: Option<NonZeroU32>,
    pub(super) ty: Type,
    pub(super) first_use: u32,
    /// An op, an argument with [`ARG`] set, or [`NONE`] for the parser's stand-in for a value defined later.
    pub(super) owner: u32,
}

#[derive(Clone, Copy)]
pub(super) struct ArgRow {
    pub(super) location: Location,
    pub(super) block: u32,
    pub(super) position: u32,
}

/// An operand or a successor: a node of its target's doubly linked list of uses.
#[derive(Clone, Copy)]
pub(super) struct UseRow {
    pub(super) target: u32,
    pub(super) op: u32,
    pub(super) prev: u32,
    pub(super) next: u32,
}

impl UseRow {
    pub(super) fn unlinked(op: u32) -> Self {
        Self { target: NONE, op, prev: NONE, next: NONE }
    }
}

impl Pool<UseRow> {
    /// Puts the use `index` at the front of the list of `target`, which starts at `head`.
    #[inline]
    pub(super) fn link(&mut self, index: u32, target: u32, head: &mut u32) {
        let next = std::mem::replace(head, index);
        let row = &mut self.items[index as usize];
        row.target = target;
        row.prev = NONE;
        row.next = next;
        if let Some(next) = self.items.get_mut(next as usize) {
            next.prev = index;
        }
    }

    /// Adds a use by `op` at the end of the pool, and at the front of the list of `target`.
    #[inline]
    pub(super) fn push_linked(&mut self, op: u32, target: u32, head: &mut u32) {
        let index = self.items.len() as u32;
        let next = std::mem::replace(head, index);
        self.items.push(UseRow { target, op, prev: NONE, next });
        // The first use of a value writes to itself, which spares a branch that cannot be predicted.
        self.items[next.min(index) as usize].prev = if next == NONE { NONE } else { index };
    }

    /// Takes the use `index` out of the list that starts at `head`.
    #[inline]
    pub(super) fn unlink(&mut self, index: u32, head: &mut u32) {
        let UseRow { prev, next, .. } = self.items[index as usize];
        match self.items.get_mut(prev as usize) {
            Some(prev) => prev.next = next,
            None => *head = next,
        }
        if let Some(next) = self.items.get_mut(next as usize) {
            next.prev = prev;
        }
        self.items[index as usize].target = NONE;
    }

    /// The uses in the list that starts at `head`.
    #[inline]
    pub(super) fn list(&self, head: u32) -> impl Iterator<Item = (u32, &UseRow)> + Clone {
        let at = |index: u32| Some((index, self.items.get(index as usize)?));
        std::iter::successors(at(head), move |(_, row)| at(row.next))
    }
}

macro_rules! rows {
    ($($row:ty: $name:literal in $vacant:ident),*) => {$(
        impl Row for $row {
            const NAME: &'static str = $name;

            #[inline]
            fn stamp(&self) -> Option<NonZeroU32> {
                self.stamp
            }

            #[inline]
            fn set_stamp(&mut self, stamp: Option<NonZeroU32>) {
                self.stamp = stamp;
            }

            #[inline]
            fn vacant(spare: &mut Spare) -> &mut Vacant {
                &mut spare.$vacant
            }
        }
    )*};
}

rows!(OpRow: "op" in ops, BlockRow: "block" in blocks, RegionRow: "region" in regions, ValueRow: "value" in values);
