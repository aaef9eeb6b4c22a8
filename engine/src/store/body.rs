//! The tables of one isolated op, and the bodies nested in it.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU8, Ordering};

use rayon::prelude::*;

use super::rows::{ArgRow, BlockRow, ControlRow, OpRow, RegionRow, UseRow, ValueRow};
use super::table::{FreeRuns, NONE, Pool, Run, Table, Vacant, fresh_stamp};
use super::{Block, Op, Region, Value};
use crate::analysis::Analyses;
use crate::rewrite::DroppedConstants;
use crate::{Attr, Context, View};

/// All the ops, blocks, regions and values inside one isolated op. It dereferences to its [`Context`].
pub struct Body {
    cx: Context,
    pub(crate) view: View,
    pub(super) ops: Table<OpRow>,
    pub(super) blocks: Table<BlockRow>,
    pub(super) regions: Table<RegionRow>,
    pub(super) values: Table<ValueRow>,
    pub(super) uses: Pool<UseRow>,
    pub(super) props: Pool<Option<Attr>>,
    pub(super) controls: Vec<ControlRow>,
    pub(super) args: Vec<ArgRow>,
    /// The first region of the op that owns the body.
    first_root: u32,
    pub(super) isolated_ops: u32,
    /// The sum of their bodies' weights, each as it was when the body was last put in place. It wraps.
    pub(super) nested_weight: u32,
    /// What new rows get.
    pub(super) stamp: NonZeroU32,
    pub(super) spare: Option<Box<Spare>>,
    pub(crate) journal: Option<Box<Journal>>,
    /// The [`Verdict`] of its own ops, which the verifier sets through a shared reference.
    verdict: AtomicU8,
    /// Counts edits, which tells when the analyses are out of date. It wraps.
    pub(crate) edits: u32,
    rare: Option<Box<Rare>>,
}

// A file may have as many bodies as ops, and allocators round a larger size up by a quarter.
const _: () = assert!(size_of::<Body>() <= 256);

/// What few bodies have.
#[derive(Default)]
struct Rare {
    /// All regions of the op that owns the body, if it has several.
    roots: Vec<u32>,
    analyses: Analyses,
    dropped_constants: DroppedConstants,
}

/// The erased rows of a body. It is apart because files have many small bodies.
#[derive(Clone, Default)]
pub(super) struct Spare {
    pub(super) ops: Vacant,
    pub(super) blocks: Vacant,
    pub(super) regions: Vacant,
    pub(super) values: Vacant,
    pub(super) uses: FreeRuns,
    pub(super) props: FreeRuns,
    pub(super) controls: Vec<u32>,
}

impl Spare {
    /// Where to list what is erased from a table of `rows` rows. For a short one, lists would cost more than they save.
    #[inline]
    pub(super) fn for_table(spare: &mut Option<Box<Self>>, rows: usize) -> Option<&mut Self> {
        const LONGEST_UNLISTED: usize = 64;
        if rows > LONGEST_UNLISTED { Some(spare.get_or_insert_default()) } else { spare.as_deref_mut() }
    }
}

bitflags::bitflags! {
    /// What the verifier has found of some ops since their last edit.
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Verdict: u8 {
        /// They are valid, apart from their references to symbols.
        const VERIFIED = 1;
        /// Nothing in them is printed through an alias or depends on the rest of the file.
        const PLAIN = 2;
        /// None has references to symbols to check.
        const NO_SYMBOL_USES = 4;
        /// The ops around them, which may look into their body, have been checked since.
        const SUITS_OWNER = 8;
    }
}

/// The edits that a rewrite driver has asked to hear of.
#[derive(Default)]
pub(crate) struct Journal(pub(crate) Vec<Event>);

/// An edit that may enable further rewrites.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Event {
    /// The op is new, has moved, or has other operands or attributes.
    Touched(Op),
    /// The value has lost a use.
    Released(Value),
}

impl std::ops::Deref for Body {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        &self.cx
    }
}

impl Drop for Body {
    /// Frees nested bodies from a list, so that their depth costs no stack.
    fn drop(&mut self) {
        if self.isolated_ops == 0 {
            return;
        }
        let mut pending = std::mem::take(&mut self.controls);
        while let Some(control) = pending.pop() {
            if let Some(mut body) = control.body.filter(|body| body.isolated_ops > 0) {
                pending.append(&mut body.controls);
            }
        }
    }
}

impl Body {
    /// A body with no regions.
    pub(crate) fn new(cx: &Context, view: View) -> Self {
        Self {
            cx: cx.clone(),
            view,
            ops: Table::new(),
            blocks: Table::new(),
            regions: Table::new(),
            values: Table::new(),
            uses: Pool::default(),
            props: Pool::default(),
            controls: Vec::new(),
            args: Vec::new(),
            first_root: NONE,
            isolated_ops: 0,
            nested_weight: 0,
            stamp: fresh_stamp(),
            spare: None,
            journal: None,
            verdict: AtomicU8::new(0),
            edits: 0,
            rare: None,
        }
    }

    /// A body that only holds one op, and the block for that op.
    pub(crate) fn holder(cx: &Context, view: View) -> (Self, Block) {
        let mut holder = Self::new(cx, view);
        let region = holder.add_root();
        let block = holder.append_block(region, &[]);
        (holder, block)
    }

    /// The context that the body's types and attributes belong to.
    #[inline]
    pub fn context(&self) -> &Context {
        &self.cx
    }

    /// The dialects and interfaces that work on this body sees.
    #[inline]
    pub fn view(&self) -> &View {
        &self.view
    }

    /// The regions of the op that owns the body.
    pub fn roots(&self) -> impl DoubleEndedIterator<Item = Region> + ExactSizeIterator {
        self.root_rows().iter().map(|&region| Region(self.regions.key(region)))
    }

    #[inline]
    pub(super) fn root_rows(&self) -> &[u32] {
        match &self.rare {
            Some(rare) if !rare.roots.is_empty() => &rare.roots,
            _ => &std::slice::from_ref(&self.first_root)[..usize::from(self.first_root != NONE)],
        }
    }

    pub(crate) fn analyses_mut(&mut self) -> &mut Analyses {
        &mut self.rare.get_or_insert_default().analyses
    }

    pub(crate) fn dropped_constants_mut(&mut self) -> &mut DroppedConstants {
        &mut self.rare.get_or_insert_default().dropped_constants
    }

    pub(crate) fn take_dropped_constants(&mut self) -> Option<DroppedConstants> {
        Some(std::mem::take(&mut self.rare.as_mut()?.dropped_constants))
    }

    /// The first block of the owner's first region.
    pub fn entry(&self) -> Option<Block> {
        self.roots().next()?.entry(self)
    }

    pub(crate) fn add_root(&mut self) -> Region {
        let region = self.create_region();
        self.push_root(region.0.index);
        region
    }

    fn push_root(&mut self, region: u32) {
        if self.first_root == NONE {
            return self.first_root = region;
        }
        let roots = &mut self.rare.get_or_insert_default().roots;
        roots.extend(roots.is_empty().then_some(self.first_root));
        roots.push(region);
    }

    /// Makes room for about `ops` more ops.
    pub(crate) fn reserve(&mut self, ops: usize) {
        self.ops.reserve(ops);
        self.values.reserve(ops);
        self.uses.items.reserve_exact(2 * ops);
        self.props.items.reserve_exact(ops);
    }

    /// Makes room for `ops` more isolated ops.
    pub(crate) fn reserve_isolated(&mut self, ops: usize) {
        self.reserve(ops);
        self.controls.reserve_exact(ops);
    }

    /// An upper bound on the rows of ops.
    pub(crate) fn op_rows(&self) -> usize {
        self.ops.len()
    }

    /// An upper bound on the rows of values.
    pub(crate) fn value_rows(&self) -> usize {
        self.values.len()
    }

    /// An upper bound on the rows of blocks.
    pub(crate) fn block_rows(&self) -> usize {
        self.blocks.len()
    }

    /// Every op, in the order of the table and not of the program. This is the fastest way to look for a kind of op.
    pub fn live_ops(&self) -> impl Iterator<Item = Op> {
        self.ops.live().map(|(key, _)| Op(key))
    }

    /// Every block, in no particular order.
    pub(crate) fn live_blocks(&self) -> impl Iterator<Item = Block> {
        self.blocks.live().map(|(key, _)| Block(key))
    }

    /// Every region, in no particular order.
    pub(crate) fn live_regions(&self) -> impl Iterator<Item = Region> {
        self.regions.live().map(|(key, _)| Region(key))
    }

    /// What is known of the body's own ops.
    #[inline]
    pub(crate) fn verdict(&self) -> Verdict {
        Verdict::from_bits_retain(self.verdict.load(Ordering::Relaxed))
    }

    pub(crate) fn set_verdict(&self, verdict: Verdict) {
        self.verdict.store(verdict.bits(), Ordering::Relaxed);
    }

    /// What is known of the ops of this body and of all those inside it.
    pub(crate) fn tree_verdict(&self) -> Verdict {
        let nested = self.holders().iter().filter(|control| control.is_isolated);
        nested.fold(self.verdict(), |all, control| {
            all & Verdict::from_bits_retain(control.verdict.load(Ordering::Relaxed))
        })
    }

    /// The [`Self::tree_verdict`] of the body of `op`, without reading that body. An edit through `op` clears it.
    #[inline]
    pub(crate) fn verdict_of(&self, op: Op) -> Verdict {
        Verdict::from_bits_retain(self.control(op).map_or(0, |control| control.verdict.load(Ordering::Relaxed)))
    }

    pub(crate) fn set_verdict_of(&self, op: Op, verdict: Verdict) {
        self.control(op).into_iter().for_each(|control| control.verdict.store(verdict.bits(), Ordering::Relaxed));
    }

    /// Whether the body has been edited since it was last verified.
    #[inline]
    pub(crate) fn is_changed(&self) -> bool {
        !self.verdict().contains(Verdict::VERIFIED)
    }

    #[inline]
    pub(super) fn mark_changed(&mut self) {
        self.edits = self.edits.wrapping_add(1);
        *self.verdict.get_mut() = 0;
    }

    /// As [`Self::touch`], for a change to what the ops inside `op` are verified against.
    #[inline]
    pub(super) fn touch_header(&mut self, op: Op) {
        self.touch(op.0.index);
        self.child_slot(op).and_then(Option::as_deref_mut).into_iter().for_each(Body::mark_changed);
    }

    /// About how many ops the body and those inside it have. It only guides how work is shared out.
    pub(crate) fn weight(&self) -> usize {
        self.ops.len() + self.nested_weight as usize
    }

    /// The [weight](Self::weight) of the body of `op`, without reading that body.
    #[inline]
    pub(crate) fn weight_of(&self, op: Op) -> usize {
        self.control(op).map_or(0, |control| control.weight as usize)
    }

    pub(super) fn set_weight_of(&mut self, op: Op, weight: usize) {
        let weight = weight.try_into().unwrap_or(u32::MAX);
        let old = std::mem::replace(&mut self.control_mut(op).weight, weight);
        self.nested_weight = self.nested_weight.wrapping_add(weight).wrapping_sub(old);
    }

    /// Every value, in no particular order.
    pub(crate) fn live_values(&self) -> impl Iterator<Item = Value> {
        self.values.live().map(|(key, _)| Value(key))
    }

    #[inline]
    pub(super) fn touch(&mut self, op: u32) {
        self.mark_changed();
        self.record(|ir| Event::Touched(Op(ir.ops.key(op))));
    }

    /// Adds an event to the journal, if one is kept.
    #[inline]
    pub(crate) fn record(&mut self, event: impl FnOnce(&Self) -> Event) {
        if self.journal.is_some() {
            let event = event(self);
            self.journal.iter_mut().for_each(|journal| journal.0.push(event));
        }
    }

    #[inline]
    pub(super) fn release_uses(&mut self, run: Run) {
        Spare::for_table(&mut self.spare, self.uses.items.len() / 4)
            .into_iter()
            .for_each(|spare| spare.uses.release(run));
    }

    #[inline]
    pub(super) fn release_props(&mut self, run: Run) {
        Spare::for_table(&mut self.spare, self.props.items.len() / 4)
            .into_iter()
            .for_each(|spare| spare.props.release(run));
    }

    /// A run of operands or successors of `op` that have no targets yet.
    #[inline]
    pub(super) fn allocate_uses(&mut self, op: u32, len: usize) -> Run {
        self.uses.allocate(len, UseRow::unlinked(op), self.spare.as_mut().map(|spare| &mut spare.uses))
    }

    #[inline]
    pub(super) fn control(&self, op: Op) -> Option<&ControlRow> {
        self.controls.get(self.ops.get(op.0).control as usize)
    }

    /// Whether any op here is isolated.
    #[inline]
    pub fn has_nested_bodies(&self) -> bool {
        self.isolated_ops > 0
    }

    /// The rows among which those of isolated ops are.
    #[inline]
    fn holders(&self) -> &[ControlRow] {
        if self.has_nested_bodies() { &self.controls } else { &[] }
    }

    /// The bodies directly inside this one, in no particular order.
    #[inline]
    pub(crate) fn children(&self) -> impl Iterator<Item = &Body> {
        self.holders().iter().filter_map(|control| control.body.as_deref())
    }

    pub(crate) fn children_mut(&mut self) -> impl Iterator<Item = &mut Body> {
        let len = self.holders().len();
        self.controls[..len].iter_mut().filter_map(|control| {
            *control.verdict.get_mut() = 0;
            control.body.as_deref_mut()
        })
    }

    /// Calls `visit` on this body and on all those inside it, in no particular order and on any thread.
    pub(crate) fn for_each_body(&mut self, visit: &(impl Fn(&mut Body) + Sync)) {
        const PARALLEL_BODIES: u32 = 512;
        visit(self);
        let nested = |child: &mut Body| crate::recurse(|| child.for_each_body(visit));
        match self.isolated_ops {
            0 => {}
            1..PARALLEL_BODIES => self.children_mut().for_each(nested),
            _ => self.children_mut().collect::<Vec<_>>().into_par_iter().with_min_len(64).for_each(nested),
        }
    }

    /// Makes this body and all those inside it see `view` and nothing else.
    pub(crate) fn set_view(&mut self, view: &View) {
        self.for_each_body(&|body| {
            if !body.view.is_same(view) {
                body.view = view.clone();
            }
        });
    }

    /// Makes this body and all those inside it see `view`, which has all that this body sees.
    pub(crate) fn widen_view(&mut self, view: &View) {
        let old = self.view.clone();
        self.for_each_body(&|body| {
            let cx = &body.cx;
            // A body that has loaded more by itself keeps that, unless it clashes with `view`.
            if !body.view.is_same(view) && (body.view.is_same(&old) || body.view.merge(cx, view).is_err()) {
                body.view = view.clone();
            }
        });
    }

    #[inline]
    pub(crate) fn child(&self, op: Op) -> Option<&Body> {
        self.control(op)?.body.as_deref()
    }

    #[inline]
    pub(super) fn child_slot(&mut self, op: Op) -> Option<&mut Option<Box<Body>>> {
        let control =
            self.controls.get_mut(self.ops.get(op.0).control as usize).filter(|control| control.is_isolated)?;
        *control.verdict.get_mut() = 0;
        Some(&mut control.body)
    }

    /// Takes the body of an isolated op, for a worker or for another op. The op has no regions until it gets one back.
    pub(crate) fn take_child(&mut self, op: Op) -> Option<Box<Body>> {
        self.child_slot(op)?.take()
    }

    /// Gives an isolated op its body.
    pub(crate) fn put_child(&mut self, op: Op, body: Box<Body>) {
        let weight = body.weight();
        self.put_weighed_child(op, body, weight);
    }

    /// As [`Self::put_child`], without reading the body, which may be in another core's cache.
    pub(crate) fn put_weighed_child(&mut self, op: Op, body: Box<Body>, weight: usize) {
        self.set_weight_of(op, weight);
        *self.child_slot(op).expect("only an isolated op owns a body") = Some(body);
    }

    /// Exchanges the contents of two isolated ops in constant time. Handles into them follow their contents.
    pub fn swap_bodies(&mut self, first: Op, second: Op) {
        let mut take = |op| self.take_child(op).expect("`swap_bodies` needs two different isolated ops");
        let (mut of_first, mut of_second) = (take(first), take(second));
        [&mut *of_first, &mut *of_second, &mut *self].into_iter().for_each(Body::mark_changed);
        self.put_child(first, of_second);
        self.put_child(second, of_first);
    }

    /// A copy that shares no handle with this body.
    pub(crate) fn duplicate(&self) -> Self {
        let stamp = fresh_stamp();
        let mut copy = Self::new(&self.cx, self.view.clone());
        (copy.ops, copy.values, copy.uses) = (self.ops.clone(), self.values.clone(), self.uses.clone());
        (copy.blocks, copy.regions) = (self.blocks.clone(), self.regions.clone());
        self.root_rows().iter().for_each(|&root| copy.push_root(root));
        (copy.props, copy.args) = (self.props.clone(), self.args.clone());
        (copy.controls, copy.spare, copy.stamp) = (self.controls.clone(), self.spare.clone(), stamp);
        (copy.isolated_ops, copy.nested_weight) = (self.isolated_ops, self.nested_weight);
        copy.ops.restamp(stamp);
        copy.blocks.restamp(stamp);
        copy.regions.restamp(stamp);
        copy.values.restamp(stamp);
        copy
    }
}
