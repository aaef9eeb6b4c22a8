//! The tables of one isolated op.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64};

use super::address::NO_KEY;
use super::columns::{Rows, Shelved};
use super::handle::{Handle, Key};
use super::journal::Journal;
use super::nested::Nested;
use super::rows::{ArgRow, BlockRow, ControlRow, OpRow, RegionRow, UseRow, ValueRow};
use super::spare::Spare;
use super::table::{NONE, Pool, Table, fresh_stamp};
use super::{Block, Op, Region, Value};
use crate::analysis::Analyses;
use crate::rewrite::DroppedConstants;
use crate::{Attr, Context, View};

/// All the ops, blocks, regions and values inside one isolated op. It dereferences to its [`Context`].
pub struct Body {
    pub(super) cx: Context,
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
    /// What new rows get.
    pub(super) stamp: NonZeroU32,
    pub(super) spare: Option<Box<Spare>>,
    pub(super) journal: Option<Box<Journal>>,
    /// The [verdict](super::Verdict) on its own ops, which the verifier sets through a shared reference.
    pub(super) verdict: AtomicU8,
    /// Counts edits, which tells when the analyses are out of date. It wraps.
    pub(crate) edits: u32,
    /// The bits of its [key](Self::key), which is made on demand through a shared reference.
    pub(super) key: AtomicU64,
    pub(super) is_entered: AtomicBool,
    /// Whether it has a column of components, so that erasing need not read `rare`.
    pub(super) has_columns: bool,
    pub(super) rare: Option<Box<Rare>>,
}

// A file may have as many bodies as ops, and allocators round a larger size up by a quarter.
const _: () = assert!(size_of::<Body>() <= 256);

/// What few bodies have.
#[derive(Default)]
pub(super) struct Rare {
    /// All regions of the op that owns the body, if it has several.
    roots: Vec<u32>,
    pub(super) nested: Nested,
    pub(super) columns: Vec<Shelved>,
    analyses: Analyses,
    dropped_constants: DroppedConstants,
}

impl std::ops::Deref for Body {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        &self.cx
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        self.release_key();
        if self.has_nested_bodies() {
            self.drop_nested();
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
            stamp: fresh_stamp(),
            spare: None,
            journal: None,
            verdict: AtomicU8::new(0),
            edits: 0,
            key: AtomicU64::new(NO_KEY),
            is_entered: AtomicBool::new(false),
            has_columns: false,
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

    #[inline]
    pub(super) fn rare_mut(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    pub(crate) fn analyses_mut(&mut self) -> &mut Analyses {
        &mut self.rare_mut().analyses
    }

    pub(crate) fn dropped_constants_mut(&mut self) -> &mut DroppedConstants {
        &mut self.rare_mut().dropped_constants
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

    /// Every value, in no particular order.
    pub(crate) fn live_values(&self) -> impl Iterator<Item = Value> {
        self.values.live().map(|(key, _)| Value(key))
    }

    #[inline]
    pub(super) fn control(&self, op: Op) -> Option<&ControlRow> {
        self.controls.get(self.ops.get(op.0).control as usize)
    }

    /// A copy that shares no handle, key or observer with this body.
    pub(crate) fn duplicate(&self) -> Self {
        let mut copy = Self::new(&self.cx, self.view.clone());
        copy.ops = self.ops.restamped(copy.stamp);
        copy.blocks = self.blocks.restamped(copy.stamp);
        copy.regions = self.regions.restamped(copy.stamp);
        copy.values = self.values.restamped(copy.stamp);
        copy.uses = self.uses.clone();
        copy.props = self.props.clone();
        copy.controls = self.controls.clone();
        copy.args = self.args.clone();
        copy.spare = self.spare.clone();
        for &root in self.root_rows() {
            copy.push_root(root);
        }
        if self.has_nested_bodies() {
            copy.rare_mut().nested = self.nested();
        }
        if self.has_columns {
            let rows = Rows {
                ops: self.live_ops().map(Op::key).collect(),
                values: self.live_values().map(Value::key).collect(),
                blocks: self.live_blocks().map(Block::key).collect(),
            };
            let stamp = copy.stamp;
            for recorded in self.record_components(&rows) {
                recorded.copy_to(&mut copy, &|_, row| Key { stamp, ..row });
            }
        }
        copy
    }
}
