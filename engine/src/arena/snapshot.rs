//! Cloning IR, inside one body or between two.
//!
//! A [`Snapshot`] borrows nothing, so one mechanism serves both cases, and an unrolled loop reads its source once.

use std::ops::Range;

use super::columns::{Recorded, Rows};
use super::handle::{Key, RowKind};
use super::{Block, Body, Op, OpState, Position, Region, Value};
use crate::{Attr, HashMap, Location, OpDef, Type};

/// What stands for each old value, block and op in a copy.
#[derive(Clone, Default, Debug)]
pub struct Mapping {
    values: HashMap<Value, Value>,
    blocks: HashMap<Block, Block>,
    ops: HashMap<Op, Op>,
}

impl Mapping {
    /// Makes later copies use `new` where the source uses `old`.
    pub fn map(&mut self, old: Value, new: Value) {
        self.values.insert(old, new);
    }

    /// Makes later copies branch to `new` where the source branches to `old`.
    pub fn map_block(&mut self, old: Block, new: Block) {
        self.blocks.insert(old, new);
    }

    /// What stands for `value`: itself, if nothing does.
    pub fn value(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    /// What stands for `block`: itself, if nothing does.
    pub fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }

    /// The copy of `op`.
    pub fn op(&self, op: Op) -> Option<Op> {
        self.ops.get(&op).copied()
    }

    /// The copy of a row that has been copied.
    pub(super) fn counterpart(&self, kind: RowKind, row: Key) -> Key {
        match kind {
            RowKind::Op => self.ops[&Op(row)].0,
            RowKind::Value => self.values[&Value(row)].0,
            RowKind::Block => self.blocks[&Block(row)].0,
        }
    }
}

/// A record of some IR, from which any number of copies can be made in any body of the context.
#[derive(Default)]
pub struct Snapshot {
    /// Each op comes after the block that holds it, and each block after its op.
    items: Vec<Item>,
    values: Vec<Value>,
    types: Vec<Type>,
    arg_locations: Vec<Location>,
    operands: Vec<Value>,
    successors: Vec<Block>,
    props: Vec<Option<Attr>>,
    components: Vec<Box<dyn Recorded>>,
    /// Keeps the source's large constants alive.
    _source: Option<crate::Context>,
}

enum Item {
    Op(OpItem),
    /// A block, its op and the index of its region unless it is at the top, its arguments and their first location.
    Block(Block, Option<(Op, usize)>, Range<usize>, usize),
}

struct OpItem {
    op: Op,
    /// `None` at the top.
    block: Option<Block>,
    def: &'static OpDef,
    location: Location,
    attrs: Option<Attr>,
    results: Range<usize>,
    operands: Range<usize>,
    successors: Range<usize>,
    props: Range<usize>,
    regions: usize,
    body: Option<Box<Body>>,
}

fn extend<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) -> Range<usize> {
    let start = list.len();
    list.extend(items);
    start..list.len()
}

impl Snapshot {
    /// Records `ops` and all that they hold.
    pub fn of_ops(ir: &Body, ops: impl IntoIterator<Item = Op>) -> Self {
        Self::without_components(ir, ops).with_components(ir)
    }

    pub(super) fn without_components(ir: &Body, ops: impl IntoIterator<Item = Op>) -> Self {
        let mut snapshot = Self::empty(ir);
        for op in ops {
            snapshot.add_tree(ir, op, None);
        }
        snapshot
    }

    /// Records the blocks of `region` and all that they hold.
    pub fn of_region(ir: &Body, region: Region) -> Self {
        let mut snapshot = Self::empty(ir);
        region.blocks(ir).for_each(|block| snapshot.add_block(ir, block, None));
        region.ops(ir).for_each(|op| snapshot.add_tree(ir, op, op.block(ir)));
        snapshot.with_components(ir)
    }

    fn empty(source: &Body) -> Self {
        Self { _source: source.has_large_constants().then(|| source.context().clone()), ..Self::default() }
    }

    fn with_components(mut self, ir: &Body) -> Self {
        if ir.has_columns {
            self.components = ir.record_components(&self.rows());
        }
        self
    }

    /// The rows of the source that have been recorded.
    pub(super) fn rows(&self) -> Rows {
        let mut rows = Rows { values: self.values.iter().map(|value| value.0).collect(), ..Rows::default() };
        for item in &self.items {
            match item {
                Item::Op(item) => rows.ops.push(item.op.0),
                Item::Block(block, ..) => rows.blocks.push(block.0),
            }
        }
        rows
    }

    fn add_tree(&mut self, ir: &Body, root: Op, root_block: Option<Block>) {
        for op in root.walk(ir) {
            self.types.extend(op.results(ir).types());
            self.items.push(Item::Op(OpItem {
                op,
                block: if op == root { root_block } else { op.block(ir) },
                def: op.def(ir),
                location: op.location(ir),
                attrs: op.attr_dict(ir),
                results: extend(&mut self.values, op.results(ir)),
                operands: extend(&mut self.operands, op.operands(ir)),
                successors: extend(&mut self.successors, op.successors(ir)),
                props: extend(&mut self.props, op.props(ir).iter().copied()),
                regions: op.local_regions(ir).len(),
                body: ir.child(op).map(|body| Box::new(body.duplicate())),
            }));
            for (index, region) in op.local_regions(ir).enumerate() {
                region.blocks(ir).for_each(|block| self.add_block(ir, block, Some((op, index))));
            }
        }
    }

    fn add_block(&mut self, ir: &Body, block: Block, parent: Option<(Op, usize)>) {
        self.types.extend(block.args(ir).types());
        let locations = extend(&mut self.arg_locations, block.args(ir).map(|arg| arg.location(ir)));
        self.items.push(Item::Block(block, parent, extend(&mut self.values, block.args(ir)), locations.start));
    }

    /// Makes a copy of the ops of [`Self::of_ops`] at `position`, and adds it to `mapping`.
    ///
    /// # Panics
    /// If the source uses a value from outside it that is neither in `mapping` nor in `ir`.
    pub fn insert_at(&self, ir: &mut Body, position: Position, mapping: &mut Mapping) {
        self.instantiate(ir, mapping, &mut |ir, op| ir.move_op(op, position), &mut |_, _| {
            panic!("a snapshot of a region is copied with `append_to`")
        });
    }

    /// Makes a copy of the blocks of [`Self::of_region`] at the end of `region`, and adds it to `mapping`.
    ///
    /// # Panics
    /// If the source uses a value from outside it that is neither in `mapping` nor in `ir`.
    pub fn append_to(&self, ir: &mut Body, region: Region, mapping: &mut Mapping) {
        self.instantiate(
            ir,
            mapping,
            &mut |_, _| panic!("a snapshot of ops is copied with `insert_at`"),
            &mut |ir, block| {
                ir.move_block_to_end(block, region);
            },
        );
    }

    fn instantiate(
        &self,
        ir: &mut Body,
        mapping: &mut Mapping,
        place_op: &mut dyn FnMut(&mut Body, Op),
        place_block: &mut dyn FnMut(&mut Body, Block),
    ) {
        for item in &self.items {
            match item {
                Item::Op(item) => {
                    let op = self.create_op(ir, item, mapping);
                    match item.block {
                        Some(block) => ir.move_op(op, Position::End(mapping.block(block))),
                        None => place_op(ir, op),
                    }
                }
                Item::Block(old, parent, args, first_location) => {
                    let block = ir.create_block();
                    match parent {
                        Some((op, index)) => ir.move_block_to_end(block, mapping.ops[op].region(ir, *index)),
                        None => place_block(ir, block),
                    }
                    for (arg, &location) in args.clone().zip(&self.arg_locations[*first_location..]) {
                        mapping.map(self.values[arg], ir.add_arg(block, self.types[arg], location));
                    }
                    mapping.map_block(*old, block);
                }
            }
        }
        for recorded in &self.components {
            recorded.copy_to(ir, &|kind, row| mapping.counterpart(kind, row));
        }
        // Uses are linked last, because an op may use what a later one defines.
        for item in &self.items {
            let Item::Op(item) = item else { continue };
            let op = mapping.ops[&item.op];
            for (index, &operand) in ir.ops[op.0.index].operands.indices().zip(&self.operands[item.operands.clone()]) {
                ir.relink_operand(index, mapping.value(operand));
            }
            if !item.successors.is_empty() {
                let blocks = self.successors[item.successors.clone()].iter().map(|&block| mapping.block(block));
                ir.set_successors(op, &blocks.collect::<smallvec::SmallVec<[Block; 2]>>());
            }
        }
    }

    fn create_op(&self, ir: &mut Body, item: &OpItem, mapping: &mut Mapping) -> Op {
        let state = OpState::new(item.def).results(&self.types[item.results.clone()]);
        let state = state.props(&self.props[item.props.clone()]).attrs(item.attrs);
        ir.load_dialect_of(item.def);
        let op = ir.create_unlinked(&state, item.operands.len(), item.location);
        for _ in 0..item.regions {
            let region = ir.create_region();
            ir.attach_region(op, region);
        }
        if let Some(body) = &item.body {
            ir.attach_body(op, Some(Box::new(body.duplicate())));
        }
        mapping.values.extend(self.values[item.results.clone()].iter().copied().zip(op.results(ir)));
        mapping.ops.insert(item.op, op);
        op
    }
}

impl Body {
    /// Copies `op` to `position`, using and extending `mapping`.
    pub fn clone_op(&mut self, op: Op, position: Position, mapping: &mut Mapping) -> Op {
        Snapshot::of_ops(self, [op]).insert_at(self, position, mapping);
        mapping.ops[&op]
    }
}
