//! Making ops, blocks, regions and arguments.

use smallvec::SmallVec;

use super::rows::{ARG, ArgRow, BlockRow, Cached, ControlRow, OpRow, RegionRow, ValueRow};
use super::table::{NONE, Run};
use super::{Block, Body, Event, Op, Region, Value};
use crate::registry::LoadReason;
use crate::{Attr, Location, OpDef, Traits, Type};

/// All that makes an op, for code that has no typed builder for it.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct OpState<'a> {
    pub(crate) def: &'static OpDef,
    pub(crate) operands: &'a [Value],
    pub(crate) result_types: &'a [Type],
    pub(crate) props: &'a [Option<Attr>],
    pub(crate) attrs: Option<Attr>,
    pub(crate) successors: &'a [Block],
    pub(crate) regions: usize,
}

impl<'a> OpState<'a> {
    /// An op of the kind `def`, with the empty regions that its declaration requires and nothing else.
    #[inline]
    pub fn new(def: &'static OpDef) -> Self {
        let regions = def.regions.iter().filter(|region| !region.variadic).count();
        Self { def, operands: &[], result_types: &[], props: &[], attrs: None, successors: &[], regions }
    }

    /// An op with no successors or regions.
    #[inline]
    pub(crate) fn plain(
        def: &'static OpDef,
        operands: &'a [Value],
        result_types: &'a [Type],
        props: &'a [Option<Attr>],
        attrs: Option<Attr>,
    ) -> Self {
        Self { def, operands, result_types, props, attrs, successors: &[], regions: 0 }
    }

    /// Its operands.
    pub fn operands(self, operands: &'a [Value]) -> Self {
        Self { operands, ..self }
    }

    /// Its results' types.
    pub fn results(self, result_types: &'a [Type]) -> Self {
        Self { result_types, ..self }
    }

    /// Its properties, in the order of its declaration. Those left out are absent.
    pub fn props(self, props: &'a [Option<Attr>]) -> Self {
        Self { props, ..self }
    }

    /// The dictionary of its other attributes.
    pub fn attrs(self, attrs: Option<Attr>) -> Self {
        Self { attrs, ..self }
    }

    /// Its successors.
    pub fn successors(self, successors: &'a [Block]) -> Self {
        Self { successors, ..self }
    }

    /// The number of its regions, which start empty.
    pub fn regions(self, regions: usize) -> Self {
        Self { regions, ..self }
    }
}

impl Body {
    /// Makes a detached op, loading its dialect if that is registered. The verifier reports one that is not.
    pub fn create(&mut self, state: &OpState<'_>, location: Location) -> Op {
        self.load_dialect_of(state.def);
        let op = self.create_without_regions(state, location);
        if state.def.traits.contains(Traits::ISOLATED) {
            let mut body = Box::new(Body::new(self, self.view.clone()));
            for _ in 0..state.regions {
                body.add_root();
            }
            self.attach_body(op, Some(body));
        } else {
            for _ in 0..state.regions {
                let region = self.create_region();
                self.attach_region(op, region);
            }
        }
        op
    }

    #[inline]
    pub(super) fn load_dialect_of(&mut self, def: &'static OpDef) {
        if !self.view.has(def.dialect()) {
            let cx = self.context().clone();
            _ = self.view.load(&cx, def.dialect().name().as_bytes(), LoadReason::Built);
        }
    }

    #[inline]
    pub(crate) fn create_without_regions(&mut self, state: &OpState<'_>, location: Location) -> Op {
        let op = self.create_unlinked(state, state.operands.len(), location);
        for (index, operand) in self.ops[op.0.index].operands.indices().zip(state.operands) {
            self.uses.link(index, operand.0.index, &mut self.values.get_mut(operand.0).first_use);
        }
        if !state.successors.is_empty() {
            self.set_successors(op, state.successors);
        }
        op
    }

    /// Makes an op with no regions at the end of `block`, in a body that is being read. Unlike [`Self::create`], it
    /// takes all properties, as they are stored, and reuses no erased row.
    #[inline(always)]
    pub(crate) fn append_op(&mut self, block: Block, state: &OpState<'_>, location: Location) -> Op {
        debug_assert_eq!(state.props.len(), state.def.props.len());
        let index = self.ops.len() as u32;
        let stamp = self.stamp;
        let operands = Run { start: self.uses.items.len() as u32, len: state.operands.len() as u32 };
        assert!(self.uses.items.len() + state.operands.len() < NONE as usize, "a body holds fewer than 2^32 operands");
        for operand in state.operands {
            self.uses.push_linked(index, operand.0.index, &mut self.values.get_mut(operand.0).first_use);
        }
        let results = Run { start: self.values.len() as u32, len: state.result_types.len() as u32 };
        for &ty in state.result_types {
            self.values.push(ValueRow { stamp: None, ty, first_use: NONE, owner: index }, stamp);
        }
        let props = self.props.items.len() as u32;
        state.props.iter().for_each(|&prop| self.props.items.push(prop));
        let prev = std::mem::replace(&mut self.blocks.get_mut(block.0).last, index);
        *(if prev == NONE { &mut self.blocks[block.0.index].first } else { &mut self.ops[prev].next }) = index;
        let def = state.def;
        let attrs = state.attrs;
        let block = block.0.index;
        let order = Cached::default();
        let row = OpRow {
            def,
            location,
            stamp: None,
            block,
            prev,
            next: NONE,
            order,
            operands,
            results,
            props,
            attrs,
            control: NONE,
        };
        let op = Op(self.ops.push(row, stamp));
        self.number_new_op(block, index);
        if !state.successors.is_empty() {
            self.set_successors(op, state.successors);
        }
        op
    }

    /// Makes an op with `operands` operands that have no values yet, and with no successors or regions.
    #[inline]
    pub(super) fn create_unlinked(&mut self, state: &OpState<'_>, operands: usize, location: Location) -> Op {
        let props = self.allocate_props(state.def, state.props);
        self.hold_constants(&[state.attrs]);
        let key = self.ops.insert(
            OpRow {
                def: state.def,
                location,
                stamp: None,
                block: NONE,
                prev: NONE,
                next: NONE,
                order: Cached::default(),
                operands: Run::default(),
                results: Run::default(),
                props,
                attrs: state.attrs,
                control: NONE,
            },
            &mut self.stamp,
            &mut self.spare,
        );
        let result = |ty| ValueRow { stamp: None, ty, first_use: NONE, owner: key.index };
        let results = match state.result_types {
            [only] => Run { start: self.values.insert(result(*only), &mut self.stamp, &mut self.spare).index, len: 1 },
            types => {
                let start = self.values.len() as u32;
                for &ty in types.iter() {
                    self.values.push(result(ty), self.stamp);
                }
                Run { start, len: types.len() as u32 }
            }
        };
        let operands = self.allocate_uses(key.index, operands);
        let row = &mut self.ops[key.index];
        row.operands = operands;
        row.results = results;
        Op(key)
    }

    #[inline]
    pub(super) fn allocate_props(&mut self, def: &'static OpDef, props: &[Option<Attr>]) -> u32 {
        self.hold_constants(props);
        let run = self.props.allocate(def.props.len(), None, self.spare.as_mut().map(|spare| &mut spare.props));
        for (slot, &prop) in props.iter().enumerate() {
            self.props.get_mut(run)[slot] = def.props[slot].stored(self, prop);
        }
        run.start
    }

    pub(super) fn control_mut(&mut self, op: Op) -> &mut ControlRow {
        let row = self.ops.get_mut(op.0);
        if row.control == NONE {
            row.control = self.spare.as_mut().and_then(|spare| spare.controls.pop()).unwrap_or_else(|| {
                self.controls.push(ControlRow::default());
                self.controls.len() as u32 - 1
            });
        }
        &mut self.controls[row.control as usize]
    }

    /// Makes a region that no op holds yet.
    pub(crate) fn create_region(&mut self) -> Region {
        Region(self.regions.insert(
            RegionRow { stamp: None, op: NONE, position: 0, first: NONE, last: NONE },
            &mut self.stamp,
            &mut self.spare,
        ))
    }

    pub(crate) fn attach_region(&mut self, op: Op, region: Region) {
        let regions = &mut self.control_mut(op).regions;
        let position = regions.len() as u32;
        regions.push(region.0.index);
        let row = self.regions.get_mut(region.0);
        row.op = op.0.index;
        row.position = position;
    }

    /// Makes a block that no region holds yet.
    pub fn create_block(&mut self) -> Block {
        let ordered = Cached::default();
        ordered.set(1);
        Block(self.blocks.insert(
            BlockRow {
                stamp: None,
                region: NONE,
                prev: NONE,
                next: NONE,
                first: NONE,
                last: NONE,
                first_use: NONE,
                ordered,
                args: SmallVec::new(),
            },
            &mut self.stamp,
            &mut self.spare,
        ))
    }

    /// Makes a block at the end of `region`. Its arguments get the location of the region's op.
    pub fn append_block(&mut self, region: Region, arg_types: &[Type]) -> Block {
        let block = self.create_block();
        self.move_block_to_end(block, region);
        self.add_args(block, arg_types);
        block
    }

    /// Makes a block just before `next`. Its arguments get the location of the region's op.
    pub fn insert_block_before(&mut self, next: Block, arg_types: &[Type]) -> Block {
        let block = self.create_block();
        self.move_block_before(block, next);
        self.add_args(block, arg_types);
        block
    }

    fn add_args(&mut self, block: Block, types: &[Type]) {
        let location = block.parent(self).map_or(Location::UNKNOWN, |op| op.location(self));
        for &ty in types.iter() {
            self.add_arg(block, ty, location);
        }
    }

    /// Adds an argument after the others.
    pub fn add_arg(&mut self, block: Block, ty: Type, location: Location) -> Value {
        self.insert_arg(block, self.blocks.get(block.0).args.len(), ty, location)
    }

    /// Adds an argument at `position`.
    pub fn insert_arg(&mut self, block: Block, position: usize, ty: Type, location: Location) -> Value {
        let owner = self.args.len() as u32 | ARG;
        self.args.push(ArgRow { location, block: self.blocks.check(block.0), position: position as u32 });
        let key =
            self.values.insert(ValueRow { stamp: None, ty, first_use: NONE, owner }, &mut self.stamp, &mut self.spare);
        self.blocks[block.0.index].args.insert(position, key.index);
        self.renumber_args(block, position + 1);
        Value(key)
    }

    pub(super) fn renumber_args(&mut self, block: Block, from: usize) {
        self.mark_changed();
        self.record_detail(Event::BlockChanged(block));
        for (position, &value) in self.blocks[block.0.index].args.iter().enumerate().skip(from) {
            self.args[(self.values[value].owner ^ ARG) as usize].position = position as u32;
        }
    }

    /// A value that nothing defines, to stand for one that the parser has yet to meet.
    pub(crate) fn create_stand_in(&mut self, ty: Type) -> Value {
        Value(self.values.insert(
            ValueRow { stamp: None, ty, first_use: NONE, owner: NONE },
            &mut self.stamp,
            &mut self.spare,
        ))
    }
}
