//! The tables of one isolated op, and the bodies nested in it.

use slotmap::SlotMap;
use smallvec::SmallVec;

use super::rows::{ArgRow, BlockRow, BodyKey, ControlRow, OpRow, RegionRow, UseRow, ValueRow};
use super::table::{Pool, Table, fresh_stamp};
use super::{Block, Op, Region, Value};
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
    pub(super) free_controls: Vec<u32>,
    pub(super) args: Vec<ArgRow>,
    /// The regions of the op that owns the body.
    pub(super) roots: SmallVec<[u32; 4]>,
    /// The bodies of isolated ops. An entry is `None` while a worker has it.
    pub(super) children: Option<SlotMap<BodyKey, Option<Box<Body>>>>,
    /// Edits that a rewrite driver has asked to hear of.
    pub(crate) journal: Option<Vec<Event>>,
    /// Whether the body has been edited since it was last verified.
    pub(crate) changed: bool,
}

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
        let nested = |body: &mut Body| body.children.take().into_iter().flatten().filter_map(|child| child.1);
        let mut pending: Vec<Box<Body>> = nested(self).collect();
        while let Some(mut body) = pending.pop() {
            pending.extend(nested(&mut body));
        }
    }
}

impl Body {
    /// A body with no regions.
    pub(crate) fn new(cx: &Context, view: View) -> Self {
        let stamp = fresh_stamp();
        Self {
            cx: cx.clone(),
            view,
            ops: Table::new(stamp),
            blocks: Table::new(stamp),
            regions: Table::new(stamp),
            values: Table::new(stamp),
            uses: Pool::default(),
            props: Pool::default(),
            controls: Vec::new(),
            free_controls: Vec::new(),
            args: Vec::new(),
            roots: SmallVec::new(),
            children: None,
            journal: None,
            changed: true,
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
        self.roots.iter().map(|&region| Region(self.regions.key(region)))
    }

    /// The first block of the owner's first region.
    pub fn entry(&self) -> Option<Block> {
        self.roots().next()?.entry(self)
    }

    pub(crate) fn add_root(&mut self) -> Region {
        let region = self.create_region();
        self.roots.push(region.0.index);
        region
    }

    /// Makes room for about `ops` more ops.
    pub(crate) fn reserve(&mut self, ops: usize) {
        self.ops.reserve(ops);
        self.values.reserve(ops);
        self.uses.items.reserve_exact(2 * ops);
        self.props.items.reserve_exact(ops);
    }

    /// Gives back spare room.
    pub(crate) fn shrink(&mut self) {
        self.ops.shrink();
        self.values.shrink();
        self.blocks.shrink();
        self.regions.shrink();
        self.uses.items.shrink_to_fit();
        self.props.items.shrink_to_fit();
        self.controls.shrink_to_fit();
        self.args.shrink_to_fit();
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

    /// Whether this body or one inside it has been edited since it was last verified.
    pub(crate) fn has_changes(&self) -> bool {
        self.changed || self.children().any(|child| crate::recurse(|| child.has_changes()))
    }

    /// Every value, in no particular order.
    pub(crate) fn live_values(&self) -> impl Iterator<Item = Value> {
        self.values.live().map(|(key, _)| Value(key))
    }

    #[inline]
    pub(super) fn touch(&mut self, op: u32) {
        self.changed = true;
        if let Some(journal) = &mut self.journal {
            journal.push(Event::Touched(Op(self.ops.key(op))));
        }
    }

    #[inline]
    pub(super) fn control(&self, op: Op) -> Option<&ControlRow> {
        self.controls.get(self.ops.get(op.0).control as usize)
    }

    /// Whether any op here is isolated.
    pub fn has_nested_bodies(&self) -> bool {
        self.children.as_ref().is_some_and(|children| !children.is_empty())
    }

    /// The bodies directly inside this one, in no particular order.
    pub(crate) fn children(&self) -> impl Iterator<Item = &Body> {
        self.children.iter().flat_map(SlotMap::values).filter_map(Option::as_deref)
    }

    pub(crate) fn children_mut(&mut self) -> impl Iterator<Item = &mut Body> {
        self.children.iter_mut().flat_map(SlotMap::values_mut).filter_map(Option::as_deref_mut)
    }

    /// Calls `visit` on this body and on all those inside it, in no particular order.
    pub(crate) fn for_each_body(&mut self, mut visit: impl FnMut(&mut Body)) {
        let mut pending = Vec::new();
        let mut next = Some(self);
        while let Some(body) = next {
            visit(body);
            pending.extend(body.children_mut());
            next = pending.pop();
        }
    }

    /// Gives `view` to this body and to all those inside it.
    pub(crate) fn set_view(&mut self, view: &View) {
        self.for_each_body(|body| {
            if !body.view.is_same(view) {
                body.view = view.clone();
            }
        });
    }

    #[inline]
    pub(crate) fn child(&self, op: Op) -> Option<&Body> {
        self.children.as_ref()?[self.control(op)?.body?].as_deref()
    }

    pub(super) fn child_slot(&mut self, op: Op) -> Option<&mut Option<Box<Body>>> {
        let key = self.control(op)?.body?;
        Some(&mut self.children.as_mut()?[key])
    }

    /// Takes the body of an isolated op, for a worker or for another op. The op has no regions until it gets one back.
    pub(crate) fn take_child(&mut self, op: Op) -> Option<Box<Body>> {
        self.child_slot(op)?.take()
    }

    /// Gives an isolated op its body.
    pub(crate) fn put_child(&mut self, op: Op, body: Box<Body>) {
        *self.child_slot(op).expect("only an isolated op owns a body") = Some(body);
    }

    /// Exchanges the contents of two isolated ops in constant time. Handles into them follow their contents.
    pub fn swap_bodies(&mut self, first: Op, second: Op) {
        let mut take = |op| self.take_child(op).expect("`swap_bodies` needs two different isolated ops");
        let (mut of_first, mut of_second) = (take(first), take(second));
        (of_first.changed, of_second.changed, self.changed) = (true, true, true);
        self.put_child(first, of_second);
        self.put_child(second, of_first);
    }

    /// A copy that shares no handle with this body.
    pub(crate) fn duplicate(&self) -> Self {
        let stamp = fresh_stamp();
        let mut copy = Self::new(&self.cx, self.view.clone());
        (copy.ops, copy.values, copy.uses) = (self.ops.clone(), self.values.clone(), self.uses.clone());
        (copy.blocks, copy.regions, copy.roots) = (self.blocks.clone(), self.regions.clone(), self.roots.clone());
        (copy.props, copy.args) = (self.props.clone(), self.args.clone());
        (copy.controls, copy.free_controls) = (self.controls.clone(), self.free_controls.clone());
        copy.ops.restamp(stamp);
        copy.blocks.restamp(stamp);
        copy.regions.restamp(stamp);
        copy.values.restamp(stamp);
        if let Some(children) = &self.children {
            let copies = copy.children.insert(SlotMap::with_key());
            for key in copy.controls.iter_mut().filter_map(|control| control.body.as_mut()) {
                *key =
                    copies.insert(children[*key].as_ref().map(|child| crate::recurse(|| Box::new(child.duplicate()))));
            }
        }
        copy
    }
}
