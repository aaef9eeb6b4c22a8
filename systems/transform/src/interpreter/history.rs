//! What has happened to the payload, by which handles are checked and brought up to date.

use tessir_core_dialects::promises::HasPayloadReplacement;
use tessir_engine::arena::{Address, BodyKey, Event};
use tessir_engine::interfaces::Cast;
use tessir_engine::{Body, Diagnostic, HashMap, Location, Op, OpDef, Traits, Value, interface};

use super::{Binding, Failure, Item, Step};

/// For an op that may stand between a replaced op's users and the op that really takes its place, as a reshape does:
/// the value to look at next. A handle follows that, as it does the operand of a [`Cast`].
pub struct PayloadReplacement(pub fn(&Body, Op) -> Option<Value>);
interface!(PayloadReplacement);

#[derive(Clone, Copy)]
struct Consumption {
    time: u64,
    consumer: Location,
    /// The payload op that the consumed handle listed.
    listed: Location,
}

#[derive(Clone, Copy)]
enum Heir<H> {
    /// It is in the same body.
    Local(H),
    Elsewhere(Address<H>),
}

#[derive(Clone, Copy)]
struct Succession<H> {
    heir: Heir<H>,
    time: u64,
    step: Step,
}

/// Ops and values are known by their handles alone, since no two bodies have one in common.
#[derive(Default)]
pub(super) struct History {
    time: u64,
    consumed_ops: HashMap<Op, Consumption>,
    consumed_values: HashMap<Value, Consumption>,
    op_heirs: HashMap<Op, Succession<Op>>,
    value_heirs: HashMap<Value, Succession<Value>>,
}

/// Why a handle cannot be used.
pub(super) enum Stale {
    Consumed {
        consumer: Location,
        listed: Option<Location>,
    },
    Lost {
        step: Step,
        old: &'static OpDef,
        new: Location,
    },
    /// The extension that could look through the replacement has not run.
    Unkept(String),
}

impl Stale {
    pub(super) fn explain(self, error: impl Fn(&str) -> Diagnostic) -> Failure {
        match self {
            Self::Consumed { consumer, listed: None } => {
                Failure::Definite(error("that has been consumed").with_note(consumer, "this op consumed it"))
            }
            Self::Consumed { consumer, listed: Some(listed) } => Failure::Definite(
                error("whose payload has been consumed")
                    .with_note(consumer, "this op consumed a handle to that payload, or to an op around it")
                    .with_note(listed, "the consumed handle listed this"),
            ),
            Self::Unkept(promise) => Failure::Definite(error(&format!("that cannot follow its op: {promise}"))),
            Self::Lost { step, old, new } => Failure::Silenceable(
                error(&format!("whose '{}' has been replaced by another kind of op", old.name()))
                    .with_note(step.location, "this op replaced it; match the payload again afterwards")
                    .with_note(new, "the replacement is here"),
            ),
        }
    }
}

impl History {
    pub(super) fn now(&self) -> u64 {
        self.time
    }

    /// Notes that the op at `consumer` has consumed a handle to `item`, and with that to all that it holds.
    pub(super) fn consume(&mut self, root: &Body, item: Item, consumer: Location) {
        self.time += 1;
        match item {
            Item::Op(address) => {
                let Ok((ir, op)) = address.get(root) else { return };
                self.consume_op(ir, op, Consumption { time: self.time, consumer, listed: op.location(ir) });
            }
            Item::Value(address) => {
                let Ok((ir, value)) = address.get(root) else { return };
                let consumption = Consumption { time: self.time, consumer, listed: value.location(ir) };
                self.consumed_values.insert(value, consumption);
                let in_block = value.owner_block(ir).into_iter().flat_map(|block| block.ops(ir));
                in_block.chain(value.defining_op(ir)).for_each(|op| self.consume_op(ir, op, consumption));
            }
            Item::Param(_) => {}
        }
    }

    fn consume_op(&mut self, ir: &Body, op: Op, consumption: Consumption) {
        self.consumed_ops.insert(op, consumption);
        self.consumed_values.extend(op.results(ir).map(|result| (result, consumption)));
        let body = op.body(ir);
        for block in op.regions(ir).flat_map(|region| region.blocks(body)) {
            self.consumed_values.extend(block.args(body).map(|argument| (argument, consumption)));
            block.ops(body).for_each(|inner| tessir_engine::recurse(|| self.consume_op(body, inner, consumption)));
        }
    }

    pub(super) fn note_edits(&mut self, events: &[Event], step: Step) {
        self.time += 1;
        let time = self.time;
        for &event in events {
            match event {
                Event::Replaced { old, new } => {
                    self.op_heirs.insert(old, Succession { heir: Heir::Local(new), time, step });
                }
                Event::Transferred(old, new) => {
                    self.op_heirs.insert(old, Succession { heir: Heir::Elsewhere(new), time, step });
                }
                Event::ValueReplaced { old, new } => {
                    self.value_heirs.insert(old, Succession { heir: Heir::Local(new), time, step });
                }
                Event::ValueTransferred(old, new) => {
                    self.value_heirs.insert(old, Succession { heir: Heir::Elsewhere(new), time, step });
                }
                _ => {}
            }
        }
    }

    /// Makes what has happened to a worker's `stand_in` count for the `original`.
    pub(super) fn rename(&mut self, stand_in: Op, original: Op) {
        if let Some(consumption) = self.consumed_ops.remove(&stand_in) {
            self.consumed_ops.insert(original, consumption);
        }
    }

    /// Takes over what a worker has noted, as if it had all happened now.
    pub(super) fn merge(&mut self, other: History) {
        let start = self.time;
        let delay = |consumption: Consumption| Consumption { time: start + consumption.time, ..consumption };
        self.consumed_ops.extend(other.consumed_ops.into_iter().map(|(op, it)| (op, delay(it))));
        self.consumed_values.extend(other.consumed_values.into_iter().map(|(value, it)| (value, delay(it))));
        self.op_heirs
            .extend(other.op_heirs.into_iter().map(|(op, it)| (op, Succession { time: start + it.time, ..it })));
        let values = other.value_heirs.into_iter();
        self.value_heirs.extend(values.map(|(value, it)| (value, Succession { time: start + it.time, ..it })));
        self.time += other.time;
    }

    /// Makes `binding` list what now stands for its entries, without those that have been erased.
    pub(super) fn refresh(&self, root: &Body, binding: &mut Binding) -> Result<(), Stale> {
        if let Some(consumer) = binding.consumer {
            return Err(Stale::Consumed { consumer, listed: None });
        }
        if binding.time == self.time {
            return Ok(());
        }
        let mut items = Vec::with_capacity(binding.items.len());
        let mut kinds = Vec::with_capacity(binding.kinds.len());
        for (position, &item) in binding.items.iter().enumerate() {
            match item {
                Item::Op(address) => {
                    if let Some((ir, op)) = self.follow_op(root, address, binding.kinds[position], binding.time)? {
                        items.push(Item::Op(ir.address(op)));
                        kinds.push(op.def(ir));
                    }
                }
                Item::Value(address) => {
                    let found = follow(root, address, binding.time, &self.consumed_values, &self.value_heirs)?;
                    items.extend(found.map(|(ir, value, _)| Item::Value(ir.address(value))));
                }
                Item::Param(_) => items.push(item),
            }
        }
        *binding = Binding { items, kinds, time: self.time, consumer: None };
        Ok(())
    }

    fn follow_op<'a>(
        &self,
        root: &'a Body,
        address: Address,
        kind: &'static OpDef,
        since: u64,
    ) -> Result<Option<(&'a Body, Op)>, Stale> {
        let Some((ir, heir, step)) = follow(root, address, since, &self.consumed_ops, &self.op_heirs)? else {
            return Ok(None);
        };
        let Some(step) = step else { return Ok(Some((ir, heir))) };
        let look_through = |&op: &Op| match op.interface::<PayloadReplacement>(ir) {
            Some(replacement) => replacement.0(ir, op)?.defining_op(ir),
            None => op.interface::<Cast>(ir).and(op.operands(ir).get(0))?.defining_op(ir),
        };
        // In a graph region, casts may form a cycle.
        let mut candidates = std::iter::successors(Some(heir), look_through).take(tessir_engine::MAX_NESTING);
        match candidates.find(|op| op.def(ir) == kind || op.has(ir, Traits::CONSTANT)) {
            Some(op) => Ok(Some((ir, op))),
            None if step.silences_tracking => Ok(None),
            None => match ir.view().promised_interface::<HasPayloadReplacement>(heir.def(ir).dialect()) {
                Err(promise) => Err(Stale::Unkept(promise.to_string())),
                Ok(_) => Err(Stale::Lost { step, old: kind, new: heir.location(ir) }),
            },
        }
    }
}

/// An op or a value with its body, and the step that has put it in the place of another, if one has.
type Followed<'a, H> = (&'a Body, H, Option<Step>);

/// What stands for `address`, which was right at the time `since`.
fn follow<'a, H: tessir_engine::arena::Handle + Eq + std::hash::Hash>(
    root: &'a Body,
    address: Address<H>,
    mut since: u64,
    consumed: &HashMap<H, Consumption>,
    heirs: &HashMap<H, Succession<H>>,
) -> Result<Option<Followed<'a, H>>, Stale> {
    let mut body: BodyKey = address.body();
    let mut handle = address.handle();
    let mut step = None;
    // Values may replace one another in turn, and all be erased.
    for _ in 0..=heirs.len() {
        if let Some(consumption) = consumed.get(&handle).filter(|consumption| consumption.time > since) {
            return Err(Stale::Consumed { consumer: consumption.consumer, listed: Some(consumption.listed) });
        }
        if let Some(ir) = root.find(body).ok().filter(|ir| handle.is_in(ir)) {
            return Ok(Some((ir, handle, step)));
        }
        let Some(succession) = heirs.get(&handle) else { break };
        since = succession.time;
        step = Some(succession.step);
        match succession.heir {
            Heir::Local(heir) => handle = heir,
            Heir::Elsewhere(heir) => {
                body = heir.body();
                handle = heir.handle();
            }
        }
    }
    Ok(None)
}
