//! A model of one body that holds its journal, its components and its addresses against what the IR itself shows.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use tessir::arena::{Address, AddressError, BodyKey, Component, Event, Observer, ValueList};
use tessir::{Attr, Block, Body, Op, OpDef, Type, Value};

use crate::store::{blocks, values};

/// A component that knows what it was set on, and counts as one reference while it lives.
struct Tag<H> {
    on: H,
    _life: Arc<()>,
}

impl<H: tessir::arena::Carrier> Component for Tag<H> {
    type On = H;
}

/// All that [`Event::Changed`] covers.
#[derive(PartialEq)]
struct Contents {
    def: &'static OpDef,
    operands: ValueList,
    props: Vec<Option<Attr>>,
    attrs: Option<Attr>,
    successors: Vec<Block>,
}

/// A body as it was at one time.
#[derive(Default)]
struct Picture {
    ops: HashMap<Op, (Option<Block>, Contents)>,
    values: HashMap<Value, (Type, usize)>,
    blocks: HashMap<Block, ValueList>,
}

impl Picture {
    fn of(ir: &Body) -> Self {
        let contents = |op: Op| Contents {
            def: op.def(ir),
            operands: op.operands(ir).to_list(),
            props: op.props(ir).to_vec(),
            attrs: op.attr_dict(ir),
            successors: op.successors(ir).collect(),
        };
        Self {
            ops: ir.walk().map(|op| (op, (op.block(ir), contents(op)))).collect(),
            values: values(ir).into_iter().map(|value| (value, (value.ty(ir), value.uses(ir).count()))).collect(),
            blocks: blocks(ir).into_iter().map(|block| (block, block.args(ir).to_list())).collect(),
        }
    }

    /// Asserts that `events` tell each difference between this picture and the `later` one.
    fn assert_told(&self, later: &Self, events: &[Event]) {
        let told = |event: Event| assert!(events.contains(&event), "{event:?} is not among {events:?}");
        for &op in later.ops.keys().filter(|op| !self.ops.contains_key(op)) {
            told(Event::Inserted(op));
        }
        for (&op, (block, contents)) in &self.ops {
            assert_eq!(events.contains(&Event::Erased(op)), !later.ops.contains_key(&op));
            let Some((later_block, later_contents)) = later.ops.get(&op) else { continue };
            if later_contents != contents {
                told(Event::Changed(op));
            }
            if later_block != block && !events.contains(&Event::Inserted(op)) {
                told(Event::Moved(op));
            }
        }
        for (&value, &(ty, uses)) in &self.values {
            let Some(&(later_ty, later_uses)) = later.values.get(&value) else { continue };
            if later_ty != ty {
                told(Event::Retyped(value));
            }
            if later_uses < uses {
                told(Event::Released(value));
            }
        }
        for &block in later.blocks.keys().filter(|block| !self.blocks.contains_key(block)) {
            told(Event::BlockPlaced(block));
        }
        for (&block, args) in &self.blocks {
            match later.blocks.get(&block) {
                None => told(Event::BlockErased(block)),
                Some(later_args) if later_args != args => told(Event::BlockChanged(block)),
                Some(_) => {}
            }
        }
    }
}

/// Follows a body that has no isolated ops.
pub struct Follower {
    body: BodyKey,
    observer: Observer,
    picture: Picture,
    life: Arc<()>,
    /// Of every op that has been seen.
    addresses: HashSet<Address>,
}

impl Follower {
    /// Starts to follow `ir`.
    pub fn new(ir: &mut Body) -> Self {
        let mut follower = Self {
            body: ir.key(),
            observer: Observer::new(),
            picture: Picture::default(),
            life: Arc::default(),
            addresses: HashSet::new(),
        };
        ir.observe(&follower.observer);
        follower.adopt(ir, Picture::of(ir));
        follower
    }

    /// Checks what has happened to the body, which is inside `root`, since the last call. Returns those events.
    pub fn check(&mut self, root: &mut Body) -> Vec<Event> {
        let ir = root.find_mut(self.body).expect("the body is still there");
        let events = ir.take_events(&self.observer);
        let picture = Picture::of(ir);
        self.picture.assert_told(&picture, &events);
        self.adopt(ir, picture);
        for address in &self.addresses {
            let op = address.handle();
            let expected = if self.picture.ops.contains_key(&op) { Ok(op) } else { Err(AddressError::Erased) };
            assert_eq!(address.get(root).map(|(_, op)| op), expected);
        }
        events
    }

    fn adopt(&mut self, ir: &mut Body, picture: Picture) {
        self.tag(ir, &self.picture.ops, &picture.ops);
        self.tag(ir, &self.picture.values, &picture.values);
        self.tag(ir, &self.picture.blocks, &picture.blocks);
        let rows = picture.ops.len() + picture.values.len() + picture.blocks.len();
        assert_eq!(Arc::strong_count(&self.life) - 1, rows, "a component has outlived its row");
        self.addresses.extend(picture.ops.keys().map(|&op| ir.address(op)));
        self.picture = picture;
    }

    /// Tags the new rows. The old ones must still have their own tags.
    fn tag<H, T>(&self, ir: &mut Body, before: &HashMap<H, T>, now: &HashMap<H, T>)
    where
        H: tessir::arena::Carrier + Eq + std::hash::Hash + std::fmt::Debug,
    {
        for &on in now.keys() {
            let old = ir.set_component(on, Tag { on, _life: Arc::clone(&self.life) });
            assert_eq!(old.map(|tag| tag.on), before.contains_key(&on).then_some(on));
        }
    }
}
