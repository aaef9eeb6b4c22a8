//! The journal: what the edits of a body tell those who observe it.
//!
//! Each observer has a queue in each body that it observes, so workers record without a lock, and the order of events
//! does not depend on threads. A body that nobody observes pays one test for an edit.

use std::sync::{Arc, Weak};

use super::{Address, Block, Body, BodyKey, Op, Value};
use crate::support::reuse::Shelf;

/// An edit of a body. It is read later than it happened, so what it names may have been erased since.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Event {
    /// The op was in no block, because it is new or was detached, and has been put in one.
    Inserted(Op),
    /// The op has gone to another place in the body.
    Moved(Op),
    /// The op has been taken out of its block, and lives on.
    Detached(Op),
    /// The op has been erased. Each op that it held in this body gets the event too; a body that it owned gets none.
    Erased(Op),
    /// One op has taken the place of another, or defines all that stands for its results. [`Self::Erased`] follows.
    Replaced {
        /// The op that goes.
        old: Op,
        /// The op that stays.
        new: Op,
    },
    /// The op, which need not be inserted yet, has another kind, body, operands, attributes or successors.
    Changed(Op),
    /// The op has another location.
    LocationChanged(Op),
    /// All uses of a value, if it had any, have gone to another. Each user is [`Self::Changed`].
    ValueReplaced {
        /// The value that is unused now.
        old: Value,
        /// The value that has its uses.
        new: Value,
    },
    /// The value has lost a use.
    Released(Value),
    /// The value has another type.
    Retyped(Value),
    /// The block, new or not, has been put in a region.
    BlockPlaced(Block),
    /// The block has other arguments, or one of them has another location.
    BlockChanged(Block),
    /// The block has been erased, with its arguments.
    BlockErased(Block),
    /// The op has [gone to another body](Body::move_from), where it has this address. [`Self::Erased`] follows.
    Transferred(Op, Address),
    /// As [`Self::Transferred`], for a value.
    ValueTransferred(Value, Address<Value>),
    /// As [`Self::Transferred`], for a block.
    BlockTransferred(Block, Address<Block>),
}

/// Someone who hears of the edits of the bodies that they [observe](Body::observe). Any number can observe one body,
/// and each gets every [`Event`], also those of passes and drivers. Dropping it ends the recording.
///
/// ```
/// use tessir_engine::arena::{Event, Observer};
/// use tessir_engine::{Context, Module, Registry};
///
/// let cx = Context::new(&Registry::new());
/// let mut module = Module::parse(&cx, "module @first {}\nmodule @second {}")?;
/// let ir = module.body_mut();
/// let observer = Observer::new();
/// ir.observe(&observer);
///
/// let first = ir.walk().next().unwrap();
/// ir.erase(first);
/// assert_eq!(ir.take_events(&observer), [Event::Erased(first)]);
/// assert_eq!(ir.take_events(&observer), []);
/// # Ok::<(), tessir_engine::Diagnostic>(())
/// ```
#[derive(Default, Debug)]
pub struct Observer(Arc<()>);

impl Observer {
    /// An observer of nothing yet.
    pub fn new() -> Self {
        Self::default()
    }
}

/// How much an observer asks for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Interest {
    /// What may enable a rewrite: `Inserted`, `Moved`, `Changed` and `Released`. Other events may come too.
    Rewrites,
    Body,
    /// Also the bodies that are put inside this one later.
    Nested,
}

struct Queue {
    observer: Weak<()>,
    interest: Interest,
    events: Vec<Event>,
}

impl Queue {
    #[inline]
    fn is_for(&self, observer: &Weak<()>) -> bool {
        self.observer.ptr_eq(observer)
    }

    #[inline]
    fn is_of(&self, observer: &Observer) -> bool {
        self.observer.as_ptr() == Arc::as_ptr(&observer.0)
    }

    #[inline]
    fn is_abandoned(&self) -> bool {
        self.observer.strong_count() == 0
    }
}

/// The queues of one body's observers. It has at least one while a body holds it.
#[derive(Default)]
pub(super) struct Journal {
    queues: Vec<Queue>,
    /// Whether any observer asks for more than [`Interest::Rewrites`].
    is_detailed: bool,
    /// The memory of the last queue to end, for the next.
    spare: Vec<Event>,
}

thread_local! {
    static IDLE: Shelf<Journal> = const { Shelf::new(None) };
}

impl Body {
    /// Records each later edit of this body for `observer`. Isolated ops are not entered.
    pub fn observe(&mut self, observer: &Observer) {
        self.subscribe(observer, Interest::Body);
    }

    /// As [`Self::observe`], for this body and all those that are inside it, now or later.
    pub fn observe_nested(&mut self, observer: &Observer) {
        self.visit_bodies(&mut |body| body.subscribe(observer, Interest::Nested));
    }

    /// Ends the recording of this body for `observer`, and drops the events that it has not taken.
    pub fn unobserve(&mut self, observer: &Observer) {
        self.end_queues(|queue| queue.is_of(observer));
    }

    /// The edits of this body that `observer` has not taken yet, oldest first.
    pub fn take_events(&mut self, observer: &Observer) -> Vec<Event> {
        let mut events = Vec::new();
        self.swap_events(observer, &mut events);
        events
    }

    /// As [`Self::take_events`], for this body and then for those inside it in source order, without the ones that have
    /// no events. It walks each body that holds others.
    pub fn take_nested_events(&mut self, observer: &Observer) -> Vec<(BodyKey, Vec<Event>)> {
        let mut all = Vec::new();
        self.gather_events(observer, &mut all);
        all
    }

    fn gather_events(&mut self, observer: &Observer, all: &mut Vec<(BodyKey, Vec<Event>)>) {
        let events = self.take_events(observer);
        if !events.is_empty() {
            all.push((self.key(), events));
        }
        for owner in self.owners() {
            if let Some(child) = self.control_mut(owner).body.as_deref_mut() {
                crate::recurse(|| child.gather_events(observer, all));
            }
        }
    }

    pub(crate) fn subscribe(&mut self, observer: &Observer, interest: Interest) {
        self.add_queue(Arc::downgrade(&observer.0), interest);
    }

    fn add_queue(&mut self, observer: Weak<()>, interest: Interest) {
        self.end_queues(Queue::is_abandoned);
        let journal = self.journal.get_or_insert_with(|| IDLE.take().unwrap_or_default());
        journal.is_detailed |= interest > Interest::Rewrites;
        match journal.queues.iter_mut().find(|queue| queue.is_for(&observer)) {
            Some(queue) => queue.interest = queue.interest.max(interest),
            None => journal.queues.push(Queue { observer, interest, events: std::mem::take(&mut journal.spare) }),
        }
    }

    fn end_queues(&mut self, is_ended: impl Fn(&Queue) -> bool) {
        const LONGEST_KEPT: usize = 1 << 12;
        let Some(journal) = &mut self.journal else { return };
        for mut queue in journal.queues.extract_if(.., |queue| is_ended(queue)) {
            if queue.events.capacity() <= LONGEST_KEPT {
                queue.events.clear();
                journal.spare = queue.events;
            }
        }
        journal.is_detailed = journal.queues.iter().any(|queue| queue.interest > Interest::Rewrites);
        if journal.queues.is_empty() {
            IDLE.set(self.journal.take());
        }
    }

    /// As [`Self::take_events`], in exchange for the memory of `empty`.
    #[inline]
    pub(crate) fn swap_events(&mut self, observer: &Observer, empty: &mut Vec<Event>) {
        let Some(journal) = &mut self.journal else { return };
        if let Some(queue) = journal.queues.iter_mut().find(|queue| queue.is_of(observer)) {
            std::mem::swap(&mut queue.events, empty);
        }
    }

    /// Has those who observe all that is inside this body observe `child` too.
    pub(super) fn pass_observers_to(&self, child: &mut Body) {
        let Some(journal) = &self.journal else { return };
        for queue in journal.queues.iter().filter(|queue| queue.interest == Interest::Nested) {
            child.visit_bodies(&mut |body| body.add_queue(queue.observer.clone(), Interest::Nested));
        }
    }

    /// Whether anyone asks for more than [`Interest::Rewrites`].
    #[inline]
    pub(super) fn records_details(&self) -> bool {
        self.journal.as_ref().is_some_and(|journal| journal.is_detailed)
    }

    /// Records an event of [`Interest::Rewrites`], if anyone observes the body.
    #[inline]
    pub(crate) fn record(&mut self, event: impl FnOnce(&Self) -> Event) {
        if self.journal.is_some() {
            self.push_event(event(self));
        }
    }

    /// Records any other event, if anyone asks for those.
    #[inline]
    pub(super) fn record_detail(&mut self, event: Event) {
        if self.records_details() {
            self.push_event(event);
        }
    }

    fn push_event(&mut self, event: Event) {
        let Some(journal) = &mut self.journal else { return };
        let mut has_abandoned = false;
        for queue in &mut journal.queues {
            queue.events.push(event);
            has_abandoned |= queue.is_abandoned();
        }
        if has_abandoned {
            self.end_abandoned_queues();
        }
    }

    #[cold]
    fn end_abandoned_queues(&mut self) {
        self.end_queues(Queue::is_abandoned);
    }
}
