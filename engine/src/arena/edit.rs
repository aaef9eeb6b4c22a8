//! Editing: order, operands, attributes and types. Every edit keeps the use lists and the order numbers right.

use smallvec::SmallVec;

use super::rows::ARG;
use super::table::{NONE, Run};
use super::{Block, Body, Event, Op, Region, Use, Value, Verdict};
use crate::interned::NamedAttr;
use crate::{Attr, Location, OpDef, Traits, Type};

/// A place for ops in a block.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Position {
    /// Just before this op.
    Before(Op),
    /// After all ops of this block.
    End(Block),
}

impl Position {
    /// Just after `op`.
    pub fn after(ir: &Body, op: Op) -> Self {
        op.next(ir).map_or_else(|| Self::End(op.block(ir).expect("a detached op has no place after it")), Self::Before)
    }

    /// Before all ops of `block`.
    pub fn start(ir: &Body, block: Block) -> Self {
        block.first(ir).map_or(Self::End(block), Self::Before)
    }

    /// The block that the position is in.
    #[inline]
    pub fn block(self, ir: &Body) -> Block {
        match self {
            Self::Before(op) => op.block(ir).expect("a detached op has no place before it"),
            Self::End(block) => block,
        }
    }
}

impl Body {
    /// Puts `op` at `position`, taking it from where it was.
    #[inline]
    pub fn move_op(&mut self, op: Op, position: Position) {
        if position == Position::Before(op) {
            return;
        }
        let was_placed = self.unlink_op(op);
        let block = self.blocks.check(position.block(self).0);
        let (prev, next) = match position {
            Position::Before(next) => (self.ops[next.0.index].prev, next.0.index),
            Position::End(_) => (self.blocks[block].last, NONE),
        };
        let index = op.0.index;
        let row = &mut self.ops[index];
        row.block = block;
        row.prev = prev;
        row.next = next;
        *(if prev == NONE { &mut self.blocks[block].first } else { &mut self.ops[prev].next }) = index;
        *(if next == NONE { &mut self.blocks[block].last } else { &mut self.ops[next].prev }) = index;
        self.number_new_op(block, index);
        self.mark_changed();
        self.record(|_| if was_placed { Event::Moved(op) } else { Event::Inserted(op) });
    }

    /// Takes `op` out of its block. It keeps its operands and its uses.
    #[inline]
    pub fn detach(&mut self, op: Op) {
        if self.unlink_op(op) {
            self.record_detail(Event::Detached(op));
        }
    }

    /// Takes `op` out of its block, and says whether it was in one.
    #[inline]
    pub(super) fn unlink_op(&mut self, op: Op) -> bool {
        let row = self.ops.get_mut(op.0);
        let block = row.block;
        let prev = row.prev;
        let next = row.next;
        if block != NONE {
            row.block = NONE;
            row.prev = NONE;
            row.next = NONE;
            *(if prev == NONE { &mut self.blocks[block].first } else { &mut self.ops[prev].next }) = next;
            *(if next == NONE { &mut self.blocks[block].last } else { &mut self.ops[next].prev }) = prev;
            self.mark_changed();
        }
        block != NONE
    }

    /// Moves `first` and all ops after it to `position`, in another block.
    fn move_tail(&mut self, first: Option<Op>, position: Position) {
        let mut next = first;
        while let Some(op) = next {
            next = op.next(self);
            self.move_op(op, position);
        }
    }

    /// Moves `op` and the ops after it to a new block, which follows theirs. The cost is the number of ops moved.
    pub fn split_block(&mut self, position: Position) -> Block {
        let head = position.block(self);
        let tail = self.create_block();
        self.move_block_after(tail, head);
        if let Position::Before(op) = position {
            self.move_tail(Some(op), Position::End(tail));
        }
        tail
    }

    /// Moves the ops of `block` to `position`, replaces its arguments by `args`, and erases it.
    pub fn inline_block(&mut self, block: Block, position: Position, args: &[Value]) {
        assert!(position.block(self) != block, "a block cannot be inlined into itself");
        assert_eq!(block.args(self).len(), args.len(), "`inline_block` needs one value for each argument");
        for (index, &value) in args.iter().enumerate() {
            self.replace_uses(block.arg(self, index), value);
        }
        self.move_tail(block.first(self), position);
        self.erase_blocks(&[block]);
    }

    pub(super) fn detach_block(&mut self, block: Block) {
        let row = self.blocks.get_mut(block.0);
        let region = row.region;
        let prev = row.prev;
        let next = row.next;
        if region != NONE {
            row.region = NONE;
            row.prev = NONE;
            row.next = NONE;
            *(if prev == NONE { &mut self.regions[region].first } else { &mut self.blocks[prev].next }) = next;
            *(if next == NONE { &mut self.regions[region].last } else { &mut self.blocks[next].prev }) = prev;
        }
        self.mark_changed();
    }

    fn link_block(&mut self, block: Block, region: u32, prev: u32, next: u32) {
        assert!(region != NONE, "a block cannot go beside a detached one");
        let index = block.0.index;
        let row = &mut self.blocks[index];
        row.region = region;
        row.prev = prev;
        row.next = next;
        *(if prev == NONE { &mut self.regions[region].first } else { &mut self.blocks[prev].next }) = index;
        *(if next == NONE { &mut self.regions[region].last } else { &mut self.blocks[next].prev }) = index;
        self.record_detail(Event::BlockPlaced(block));
    }

    /// Puts `block` at the end of `region`.
    pub fn move_block_to_end(&mut self, block: Block, region: Region) {
        self.detach_block(block);
        self.link_block(block, region.0.index, self.regions.get(region.0).last, NONE);
    }

    /// Puts `block` just before `next`.
    pub fn move_block_before(&mut self, block: Block, next: Block) {
        self.detach_block(block);
        let row = self.blocks.get(next.0);
        self.link_block(block, row.region, row.prev, next.0.index);
    }

    /// Puts `block` just after `prev`.
    pub fn move_block_after(&mut self, block: Block, prev: Block) {
        self.detach_block(block);
        let row = self.blocks.get(prev.0);
        self.link_block(block, row.region, prev.0.index, row.next);
    }

    /// Moves all blocks of `from` to just before `next`, in another region.
    pub fn inline_region_before(&mut self, from: Region, next: Block) {
        assert!(next.region(self) != Some(from), "a region cannot be inlined into itself");
        while let Some(block) = from.entry(self) {
            self.move_block_before(block, next);
        }
    }

    /// Moves all blocks of `from` to the end of `to`.
    pub fn move_blocks(&mut self, from: Region, to: Region) {
        while let Some(block) = from.entry(self).filter(|_| from != to) {
            self.move_block_to_end(block, to);
        }
    }

    #[inline]
    pub(super) fn unlink_operand(&mut self, index: u32) {
        let value = self.uses.items[index as usize].target;
        if value != NONE {
            self.uses.unlink(index, &mut self.values[value].first_use);
            self.record(|ir| Event::Released(Value(ir.values.key(value))));
        }
    }

    #[inline]
    pub(super) fn relink_operand(&mut self, index: u32, value: Value) {
        self.values.check(value.0);
        self.unlink_operand(index);
        self.uses.link(index, value.0.index, &mut self.values[value.0.index].first_use);
    }

    /// Sets the operand of `op` at `index`.
    #[inline]
    pub fn set_operand(&mut self, op: Op, index: usize, value: Value) {
        let run = self.ops.get(op.0).operands;
        assert!(index < run.len as usize, "the op has no operand at this index");
        self.relink_operand(run.start + index as u32, value);
        self.touch(op.0.index);
    }

    /// Sets all operands of `op`. [`Self::set_operand_group`] also keeps segment sizes right.
    pub fn set_operands(&mut self, op: Op, values: &[Value]) {
        let mut run = self.ops.get(op.0).operands;
        if run.len as usize != values.len() {
            run.indices().for_each(|index| self.unlink_operand(index));
            self.release_uses(run);
            run = self.allocate_uses(op.0.index, values.len());
            self.ops[op.0.index].operands = run;
        }
        run.indices().zip(values).for_each(|(index, &value)| self.relink_operand(index, value));
        self.touch(op.0.index);
    }

    /// Sets the operands that the declaration of `op` lists at `group`.
    pub fn set_operand_group(&mut self, op: Op, group: usize, values: &[Value]) {
        let old = op.operands(self);
        let range = op.operand_range(self, group);
        let before = old.slice(..range.start);
        let after = old.slice(range.end..);
        let all: SmallVec<[Value; 8]> = before.chain(values.iter().copied()).chain(after).collect();
        self.set_operands(op, &all);
        if let Some(slot) = op.def(self).operands.segment_slot() {
            let old = op.prop(self, slot).and_then(|sizes| sizes.as_i32_array(self));
            let mut sizes = SmallVec::<[i32; 8]>::from_slice(old.expect("the op has segment sizes"));
            sizes[group] = values.len() as i32;
            self.set_prop(op, slot, Some(Attr::i32_array(self, &sizes)));
        }
    }

    /// Makes every use of `old` use `new`.
    #[inline]
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        if old == new {
            return;
        }
        self.record_detail(Event::ValueReplaced { old, new });
        while self.values.get(old.0).first_use != NONE {
            let index = self.values[old.0.index].first_use;
            self.relink_operand(index, new);
            self.touch(self.uses.items[index as usize].op);
        }
    }

    /// Makes the uses of `old` that `select` accepts use `new`.
    pub fn replace_uses_if(&mut self, old: Value, new: Value, mut select: impl FnMut(&Body, Use) -> bool) {
        let uses: SmallVec<[Use; 8]> = old.uses(self).filter(|&operand| select(self, operand)).collect();
        for operand in uses {
            self.set_operand(operand.op, operand.index, new);
        }
    }

    /// Replaces the results of `op` by `values`, and erases it.
    pub fn replace_op(&mut self, op: Op, values: &[Value]) {
        let heir = if self.records_details() { self.only_definer(values) } else { None };
        self.replace_op_by(op, values, heir);
    }

    /// The op that defines all of `values`, if there is one.
    fn only_definer(&self, values: &[Value]) -> Option<Op> {
        let first = values.first()?.defining_op(self)?;
        values.iter().all(|value| value.defining_op(self) == Some(first)).then_some(first)
    }

    fn replace_op_by(&mut self, op: Op, values: &[Value], heir: Option<Op>) {
        assert_eq!(op.results(self).len(), values.len(), "`replace_op` needs one value for each result");
        for (index, &value) in values.iter().enumerate() {
            let value = if value.defining_op(self) == Some(op) { self.break_cycle(op, value, values) } else { value };
            self.replace_uses(op.result_at(self, index), value);
        }
        if let Some(new) = heir.filter(|&new| new != op) {
            self.record_detail(Event::Replaced { old: op, new });
        }
        self.erase(op);
    }

    /// In a graph region, a result of `op` can be among the `values` that replace them. Returns what that `result`
    /// comes to or, if it is only ever itself, a cast from nothing.
    #[cold]
    fn break_cycle(&mut self, op: Op, result: Value, values: &[Value]) -> Value {
        let chain = std::iter::successors(Some(result), |value| values.get(value.position(self)).copied());
        if let Some(outside) = chain.take(values.len() + 1).find(|value| value.defining_op(self) != Some(op)) {
            return outside;
        }
        let def = <crate::builtin::UnrealizedConversionCastOp as crate::OpKind>::DEF;
        let types = [result.ty(self)];
        let cast = self.create(&super::OpState::new(def).results(&types), op.location(self));
        self.move_op(cast, Position::Before(op));
        cast.result_at(self, 0)
    }

    /// Replaces the results of `op` by those of `new`, and erases it.
    pub fn replace_op_with(&mut self, op: Op, new: Op) {
        self.replace_op_by(op, &new.results(self).to_list(), Some(new));
    }

    pub(super) fn unlink_successors(&mut self, run: Run) {
        for index in run.indices() {
            let block = self.uses.items[index as usize].target;
            self.uses.unlink(index, &mut self.blocks[block].first_use);
        }
    }

    /// Sets all successors of `op`.
    pub fn set_successors(&mut self, op: Op, blocks: &[Block]) {
        let run = self.allocate_uses(op.0.index, blocks.len());
        let old = std::mem::replace(&mut self.control_mut(op).successors, run);
        self.unlink_successors(old);
        self.release_uses(old);
        for (index, block) in run.indices().zip(blocks) {
            self.uses.link(index, block.0.index, &mut self.blocks.get_mut(block.0).first_use);
        }
        self.touch(op.0.index);
    }

    /// Sets the successor of `op` at `index`.
    pub fn set_successor(&mut self, op: Op, index: usize, block: Block) {
        let run = self.control_mut(op).successors;
        assert!(index < run.len as usize, "the op has no successor at this index");
        let start = run.start + index as u32;
        self.unlink_successors(Run { start, len: 1 });
        self.uses.link(start, block.0.index, &mut self.blocks.get_mut(block.0).first_use);
        self.touch(op.0.index);
    }

    /// Turns `op` into an op of another kind, in place. It keeps its operands, results, regions and other attributes.
    #[inline]
    pub fn morph(&mut self, op: Op, def: &'static OpDef, props: &[Option<Attr>]) {
        let isolated = def.traits.contains(Traits::ISOLATED);
        assert!(op.has(self, Traits::ISOLATED) == isolated, "`morph` cannot change whether an op is isolated");
        self.load_dialect_of(def);
        self.release_props(self.ops[op.0.index].prop_run());
        let props = self.allocate_props(def, props);
        let row = &mut self.ops[op.0.index];
        row.def = def;
        row.props = props;
        self.touch_header(op);
    }

    /// Sets or clears the property of `op` in `slot`.
    #[inline]
    pub fn set_prop(&mut self, op: Op, slot: usize, value: Option<Attr>) {
        let row = self.ops.get(op.0);
        let run = row.prop_run();
        let value = row.def.props[slot].stored(self, value);
        self.props.get_mut(run)[slot] = value;
        self.hold_constants(&[value]);
        self.touch_header(op);
    }

    /// Sets the dictionary of the attributes of `op` that are not properties.
    pub fn set_attr_dict(&mut self, op: Op, dict: Option<Attr>) {
        let dict = dict.filter(|dict| dict.as_dict(self).is_some_and(|entries| !entries.is_empty()));
        self.ops.get_mut(op.0).attrs = dict;
        self.hold_constants(&[dict]);
        self.touch_header(op);
    }

    /// Sets or removes the property or other attribute of `op` called `name`.
    pub fn set_attr(&mut self, op: Op, name: &str, value: Option<Attr>) {
        if let Some(slot) = op.def(self).prop_slot(name.as_bytes()) {
            return self.set_prop(op, slot, value);
        }
        let kept = op.attrs(self).iter().copied().filter(|entry| !entry.name.is(self, name));
        let entries: SmallVec<[NamedAttr; 8]> =
            kept.chain(value.map(|value| NamedAttr::new(self, name, value))).collect();
        self.set_attr_dict(op, Some(Attr::dict(self, &entries)));
    }

    /// Sets where `op` came from.
    pub fn set_location(&mut self, op: Op, location: Location) {
        self.ops.get_mut(op.0).location = location;
        self.set_verdict(Verdict::empty());
        self.record_detail(Event::LocationChanged(op));
    }

    /// Gives every op and block argument of the body the one location. Only for the unknown one, which is how debug
    /// info is stripped, does the body count as verified still.
    pub fn set_all_locations(&mut self, location: Location) {
        self.ops.rows_mut().iter_mut().for_each(|op| op.location = location);
        self.args.iter_mut().for_each(|arg| arg.location = location);
        if self.records_details() {
            let ops = self.live_ops().map(Event::LocationChanged);
            let events: Vec<Event> = ops.chain(self.live_blocks().map(Event::BlockChanged)).collect();
            for event in events {
                self.record_detail(event);
            }
        }
        if location != Location::UNKNOWN {
            self.set_verdict(Verdict::empty());
        }
    }

    /// Sets where the block argument `arg` came from.
    pub fn set_arg_location(&mut self, arg: Value, location: Location) {
        assert!(arg.arg_row(self).is_some(), "only a block argument has a location of its own");
        self.args[(self.values[arg.0.index].owner ^ ARG) as usize].location = location;
        if let Some(block) = arg.owner_block(self) {
            self.record_detail(Event::BlockChanged(block));
        }
        self.set_verdict(Verdict::empty());
    }

    /// Changes the type of `value`, for all its uses.
    #[inline]
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.values.get_mut(value.0).ty = ty;
        self.record_detail(Event::Retyped(value));
        self.mark_changed();
    }
}
