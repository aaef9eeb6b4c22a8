//! Reading an op.

use std::borrow::Cow;
use std::ops::Range;

use super::table::NONE;
use super::{Block, Body, Op, Region, Value, Values};
use crate::def::{Common, UNREGISTERED};
use crate::interned::NamedAttr;
use crate::{Attr, Diagnostic, Ident, Interface, Location, OpDef, OpKind, Traits};

impl Op {
    /// Whether the op is still in `ir`.
    #[inline]
    pub fn is_live(self, ir: &Body) -> bool {
        ir.ops.contains(self.0)
    }

    /// The op's kind. All unregistered ops share one.
    #[inline]
    #[track_caller]
    pub fn def(self, ir: &Body) -> &'static OpDef {
        ir.ops.get(self.0).def
    }

    /// Whether a loaded dialect defines the op.
    #[inline]
    pub fn is_registered(self, ir: &Body) -> bool {
        self.def(ir) != &UNREGISTERED
    }

    /// The op's full name, such as `arith.addi`.
    pub fn name(self, ir: &Body) -> Cow<'_, str> {
        String::from_utf8_lossy(self.name_bytes(ir))
    }

    pub(crate) fn name_bytes(self, ir: &Body) -> &[u8] {
        let unregistered =
            if self.is_registered(ir) { None } else { self.prop(ir, 0).and_then(|name| name.as_string(ir)) };
        unregistered.map_or(self.def(ir).name().as_bytes(), |name| name.bytes(ir))
    }

    /// Whether the op is a `T`.
    #[inline]
    pub fn is<T: OpKind>(self, ir: &Body) -> bool {
        self.def(ir) == T::DEF
    }

    /// The op as a `T`, if it is one.
    #[inline]
    pub fn cast<T: OpKind>(self, ir: &Body) -> Option<T> {
        self.is::<T>(ir).then(|| T::wrap(self))
    }

    /// Whether the op has all of `traits`.
    #[inline]
    pub fn has(self, ir: &Body, traits: Traits) -> bool {
        self.def(ir).traits.contains(traits)
    }

    /// The op's interface `I`, its own or attached.
    #[inline]
    pub fn interface<I: Interface>(self, ir: &Body) -> Option<&I> {
        ir.view.interface(self.def(ir))
    }

    /// Where the op came from.
    #[inline]
    pub fn location(self, ir: &Body) -> Location {
        ir.ops.get(self.0).location
    }

    /// An error at the op, whose message follows the op's name.
    #[cold]
    pub fn error(self, ir: &Body, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(self.location(ir), format!("'{}' op {message}", self.name(ir))).with_places(ir)
    }

    /// A remark at the op, such as why a pass left it alone. The message follows the op's name.
    #[cold]
    pub fn remark(self, ir: &Body, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(crate::Severity::Remark, self.location(ir), format!("'{}' op {message}", self.name(ir)))
    }

    /// The block that holds the op, unless the op is detached.
    #[inline]
    pub fn block(self, ir: &Body) -> Option<Block> {
        ir.blocks.link(ir.ops.get(self.0).block).map(Block)
    }

    /// The region that holds the op.
    #[inline]
    pub fn parent_region(self, ir: &Body) -> Option<Region> {
        self.block(ir)?.region(ir)
    }

    /// The op that holds this one, if it is in the same body. [`Scope`](super::Scope) looks further up.
    #[inline]
    pub fn parent(self, ir: &Body) -> Option<Op> {
        self.parent_region(ir)?.op(ir)
    }

    /// The ops that hold this one in the same body, innermost first.
    pub fn ancestors(self, ir: &Body) -> impl Iterator<Item = Op> {
        std::iter::successors(self.parent(ir), |op| op.parent(ir))
    }

    /// Whether `other` is this op or inside it.
    pub fn contains(self, ir: &Body, other: Op) -> bool {
        self == other || other.ancestors(ir).any(|ancestor| ancestor == self)
    }

    /// The next op of the block.
    #[inline]
    pub fn next(self, ir: &Body) -> Option<Op> {
        ir.ops.link(ir.ops.get(self.0).next).map(Op)
    }

    /// The previous op of the block.
    #[inline]
    pub fn prev(self, ir: &Body) -> Option<Op> {
        ir.ops.link(ir.ops.get(self.0).prev).map(Op)
    }

    /// Whether the op comes before `other`, which is in the same block.
    #[inline]
    pub fn is_before(self, ir: &Body, other: Op) -> bool {
        let own = ir.ops.get(self.0);
        let other = ir.ops.get(other.0);
        assert!(own.block == other.block && own.block != NONE, "`is_before` needs two ops of one block");
        if ir.blocks[own.block].ordered.get() == 0 {
            ir.renumber(own.block);
        }
        own.order.get() < other.order.get()
    }

    /// All operands.
    #[inline]
    pub fn operands(self, ir: &Body) -> Values<'_> {
        Values::operands(ir, ir.ops.get(self.0).operands)
    }

    /// The operand at `index`.
    #[inline]
    #[track_caller]
    pub fn operand(self, ir: &Body, index: usize) -> Value {
        Value(ir.values.key(ir.uses.get(ir.ops.get(self.0).operands)[index].target))
    }

    /// The positions of the operands that the op's declaration lists at `group`.
    pub fn operand_range(self, ir: &Body, group: usize) -> Range<usize> {
        let row = ir.ops.get(self.0);
        row.def.operands.range(group, row.operands.len as usize, |slot| self.prop(ir, slot)?.as_i32_array(ir))
    }

    /// The operands that the op's declaration lists at `group`.
    pub fn operand_group(self, ir: &Body, group: usize) -> Values<'_> {
        self.operands(ir).slice(self.operand_range(ir, group))
    }

    /// All results.
    #[inline]
    pub fn results(self, ir: &Body) -> Values<'_> {
        Values::results(ir, ir.ops.get(self.0).results)
    }

    /// The result at `index`.
    #[inline]
    #[track_caller]
    pub fn result_at(self, ir: &Body, index: usize) -> Value {
        self.results(ir).at(index)
    }

    /// The results that the op's declaration lists at `group`.
    pub fn result_group(self, ir: &Body, group: usize) -> Values<'_> {
        let row = ir.ops.get(self.0);
        let range =
            row.def.results.range(group, row.results.len as usize, |slot| self.prop(ir, slot)?.as_i32_array(ir));
        self.results(ir).slice(range)
    }

    /// Whether no result is used.
    #[inline]
    pub fn is_unused(self, ir: &Body) -> bool {
        ir.ops.get(self.0).results.indices().all(|value| ir.values[value].first_use == NONE)
    }

    /// The blocks that the op may branch to.
    #[inline]
    pub fn successors(self, ir: &Body) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone {
        let run = ir.control(self).map(|control| control.successors).unwrap_or_default();
        ir.uses.get(run).iter().map(|successor| Block(ir.blocks.key(successor.target)))
    }

    /// The successor at `index`.
    #[track_caller]
    pub fn successor(self, ir: &Body, index: usize) -> Block {
        let run = ir.control(self).map(|control| control.successors).unwrap_or_default();
        let successor = ir.uses.get(run).get(index).expect("the op has no successor at this index");
        Block(ir.blocks.key(successor.target))
    }

    /// Whether the op has neither regions nor successors.
    #[inline]
    pub(crate) fn is_leaf(self, ir: &Body) -> bool {
        ir.ops.get(self.0).control == NONE
    }

    /// The body that holds the op's regions: its own if the op is isolated, and otherwise `ir`.
    #[inline]
    pub fn body(self, ir: &Body) -> &Body {
        ir.child(self).unwrap_or(ir)
    }

    /// The body that holds the op's regions, to edit.
    pub fn body_mut(self, ir: &mut Body) -> &mut Body {
        if ir.child(self).is_none() {
            return ir;
        }
        ir.child_slot(self).and_then(Option::as_deref_mut).expect("the op has a body")
    }

    /// The op's regions. They are handles into [`Self::body`].
    #[inline]
    pub fn regions(self, ir: &Body) -> impl DoubleEndedIterator<Item = Region> + ExactSizeIterator + Clone {
        let (body, regions) = self.region_rows(ir);
        regions.iter().map(|&region| Region(body.regions.key(region)))
    }

    #[inline]
    fn region_rows(self, ir: &Body) -> (&Body, &[u32]) {
        match (ir.control(self), ir.child(self)) {
            (_, Some(child)) => (child, child.root_rows()),
            (Some(control), None) => (ir, control.regions.as_slice()),
            (None, None) => (ir, &[]),
        }
    }

    /// The op's regions that are in `ir`: all of them, or none if the op is isolated.
    #[inline]
    pub fn local_regions(self, ir: &Body) -> impl DoubleEndedIterator<Item = Region> + ExactSizeIterator + Clone {
        let regions = ir.control(self).map_or(&[][..], |control| &control.regions);
        regions.iter().map(|&region| Region(ir.regions.key(region)))
    }

    /// The region at `index`, a handle into [`Self::body`].
    #[track_caller]
    pub fn region(self, ir: &Body, index: usize) -> Region {
        let (body, regions) = self.region_rows(ir);
        Region(body.regions.key(*regions.get(index).expect("the op has no region at this index")))
    }

    /// The op's properties, one slot for each that its declaration lists. A default value is stored as `None`.
    #[inline]
    pub fn props(self, ir: &Body) -> &[Option<Attr>] {
        ir.props.get(ir.ops.get(self.0).prop_run())
    }

    /// For each property of `def`, the op's own property of that name.
    pub fn props_for(self, ir: &Body, def: &'static OpDef) -> impl Iterator<Item = Option<Attr>> {
        def.props.iter().map(move |prop| self.prop(ir, self.def(ir).prop_slot(prop.name.as_bytes())?))
    }

    /// The property in `slot`.
    #[inline]
    pub fn prop(self, ir: &Body, slot: usize) -> Option<Attr> {
        self.props(ir)[slot]
    }

    /// The attributes that are not properties, as a dictionary, if there are any.
    #[inline]
    pub fn attr_dict(self, ir: &Body) -> Option<Attr> {
        ir.ops.get(self.0).attrs
    }

    /// The attributes that are not properties, sorted by name.
    #[inline]
    pub fn attrs(self, ir: &Body) -> &[NamedAttr] {
        self.attr_dict(ir).and_then(|dict| dict.as_dict(ir)).unwrap_or_default()
    }

    /// The property or other attribute called `name`.
    pub fn attr(self, ir: &Body, name: &str) -> Option<Attr> {
        self.attr_in(ir, self.def(ir).prop_slot(name.as_bytes()), name)
    }

    /// As [`Self::attr`], with no search among the properties.
    #[inline]
    pub(crate) fn common_attr(self, ir: &Body, common: Common) -> Option<Attr> {
        let unknown_props = (!self.is_registered(ir)).then(|| self.prop(ir, 1)).flatten();
        let inherent = unknown_props.and_then(|props| props.get(ir, common.name()));
        inherent.or_else(|| self.attr_in(ir, self.def(ir).common_slot(common), common.name()))
    }

    #[inline]
    fn attr_in(self, ir: &Body, slot: Option<usize>, name: &str) -> Option<Attr> {
        match slot {
            Some(slot) => self.prop(ir, slot).or_else(|| self.def(ir).props[slot].default_attr(ir)),
            None => self.attr_dict(ir)?.get(ir, name),
        }
    }

    /// The name under which the op is in its parent's symbol table.
    pub fn symbol_name(self, ir: &Body) -> Option<Ident> {
        self.common_attr(ir, Common::SymbolName)?.as_string(ir)
    }
}
