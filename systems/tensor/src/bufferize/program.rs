//! A body as bufferization sees it: a list of steps in which each definition comes before its uses.
//!
//! Every step has a *time*. What runs later has a later time, apart from the repetitions and the choices that
//! [`Frame`]s record.

use std::ops::Range;

use tessir_engine::arena::SideTable;
use tessir_engine::{Block, Op, Value};

use super::Bufferizable;

pub(super) type Time = u32;

/// After everything.
pub(super) const NEVER: Time = Time::MAX;

/// Positions in the lists of a [`Program`].
pub(super) type TensorId = usize;
pub(super) type AccessId = usize;
pub(super) type FrameId = usize;

#[derive(Default)]
pub(super) struct Program {
    pub(super) steps: Vec<Step>,
    pub(super) tensors: Vec<Tensor>,
    pub(super) accesses: Vec<Access>,
    pub(super) links: Vec<Link>,
    /// The first is the whole body.
    pub(super) frames: Vec<Frame>,
    /// The time at which each block of a region with several ends.
    pub(super) block_ends: SideTable<Block, Time>,
    /// The ops that stay on tensors.
    pub(super) kept: SideTable<Op, ()>,
    pub(super) has_kept_ops: bool,
    pub(super) ids: SideTable<Value, TensorId>,
}

pub(super) enum Step {
    /// An op gets its operands. With no model, it stays on tensors.
    Start {
        op: Op,
        model: Option<Bufferizable>,
        accesses: Range<AccessId>,
    },
    /// An op and its regions are done.
    Finish {
        op: Op,
        model: Bufferizable,
    },
    Define(TensorId),
}

pub(super) struct Tensor {
    pub(super) value: Value,
    /// [`NEVER`] until its step.
    pub(super) defined: Time,
    pub(super) origin: Origin,
    /// An earlier result of its op that may be in the same buffer.
    pub(super) shares: Option<TensorId>,
    /// The latest of the links to it, and of the accesses of it.
    pub(super) last_link: Option<usize>,
    pub(super) last_access: Option<AccessId>,
    /// How many ops hand it a value for the next iteration.
    pub(super) back_edges: usize,
    /// The last access that needs its elements.
    pub(super) final_read: Option<AccessId>,
    /// Until when its elements are needed, in it or in a view.
    pub(super) needed_until: Time,
    /// The start of the innermost loop to whose next iteration its buffer may go.
    pub(super) carried_from: Time,
    /// Whether an op changes some of its elements and keeps the rest, before the iteration ends.
    pub(super) is_updated: bool,
    /// Whether the function may return its buffer, or give it away.
    pub(super) leaves: bool,
}

/// What a tensor's buffer is, or may be besides what its links bring.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    New,
    Undefined,
    Borrowed {
        is_writable: bool,
    },
    /// A result of a call, which may be a constant or a view.
    Returned {
        is_writable: bool,
        is_strided: bool,
    },
}

/// An operand that is a tensor.
pub(super) struct Access {
    pub(super) op: Op,
    pub(super) operand: usize,
    pub(super) tensor: TensorId,
    pub(super) frame: FrameId,
    /// When the op starts.
    pub(super) start: Time,
    /// When the op is done with the operand's elements.
    pub(super) end: Time,
    pub(super) reads: bool,
    pub(super) writes: bool,
    pub(super) role: Role,
    /// Whether the op reads the elements, or hands them to something that does.
    pub(super) needs_elements: bool,
    /// The latest of its links, and the access of the same tensor before it.
    pub(super) last_link: Option<usize>,
    pub(super) previous: Option<AccessId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Plain,
    /// It is an error if the op cannot write this very buffer.
    Fixed,
    /// The op writes its part of a tensor that the runs of a parallel loop share.
    Commits,
    /// The buffer goes where it cannot be followed, so nothing may write it afterwards.
    Escapes,
    /// The function returns it.
    Returned,
}

/// The buffer of an operand may become that of another tensor.
pub(super) struct Link {
    pub(super) access: AccessId,
    pub(super) target: TensorId,
    pub(super) relation: Relation,
    /// Whether the target is defined earlier, so that this is for the next iteration.
    pub(super) is_back: bool,
    previous_of_access: Option<usize>,
    previous_of_target: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    /// The same view of the buffer.
    Same,
    /// As `Same`, but a change of layout may put a copy in its place.
    Alike,
    /// As `Same`, and the target changes its type rather than being replaced.
    Passed,
    /// As `Passed`, to all runs of a parallel loop, each of which writes its own part.
    Shared,
    View,
    Slice,
}

/// A span of time that control treats as a unit.
pub(super) struct Frame {
    pub(super) parent: Option<FrameId>,
    pub(super) start: Time,
    pub(super) end: Time,
    /// What comes after `end` and up to this is an alternative to the frame, and does not follow it directly.
    pub(super) alternatives_end: Time,
    pub(super) kind: FrameKind,
    /// The start of the innermost parallel frame among it and those around it.
    pub(super) parallel_start: Option<Time>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FrameKind {
    Once,
    Repeated,
    Parallel,
    /// One of several blocks of a region.
    Block(Block),
}

impl Program {
    pub(super) fn tensor_of(&mut self, value: Value) -> TensorId {
        if let Some(&known) = self.ids.get(value) {
            return known;
        }
        self.ids.insert(value, self.tensors.len());
        self.tensors.push(Tensor {
            value,
            defined: NEVER,
            origin: Origin::New,
            shares: None,
            last_link: None,
            last_access: None,
            back_edges: 0,
            final_read: None,
            needed_until: 0,
            carried_from: 0,
            is_updated: false,
            leaves: false,
        });
        self.tensors.len() - 1
    }

    /// The access of an operand of the latest op, whose accesses start at `first`.
    pub(super) fn access_of(&self, first: AccessId, operand: usize) -> Option<AccessId> {
        let found = self.accesses[first..].binary_search_by_key(&operand, |access| access.operand);
        found.ok().map(|position| first + position)
    }

    pub(super) fn link(&mut self, access: AccessId, target: Value, relation: Relation) {
        let target = self.tensor_of(target);
        let link = Some(self.links.len());
        let tensor = &mut self.tensors[target];
        let is_back = tensor.defined != NEVER;
        tensor.back_edges += usize::from(is_back);
        self.links.push(Link {
            access,
            target,
            relation,
            is_back,
            previous_of_access: std::mem::replace(&mut self.accesses[access].last_link, link),
            previous_of_target: std::mem::replace(&mut tensor.last_link, link),
        });
    }

    pub(super) fn links_from(&self, access: AccessId) -> impl Iterator<Item = &Link> {
        let at = |link: Option<usize>| link.map(|link| &self.links[link]);
        std::iter::successors(at(self.accesses[access].last_link), move |link| at(link.previous_of_access))
    }

    pub(super) fn links_to(&self, tensor: TensorId) -> impl Iterator<Item = &Link> {
        let at = |link: Option<usize>| link.map(|link| &self.links[link]);
        std::iter::successors(at(self.tensors[tensor].last_link), move |link| at(link.previous_of_target))
    }

    pub(super) fn accesses_of(&self, tensor: TensorId) -> impl Iterator<Item = AccessId> {
        std::iter::successors(self.tensors[tensor].last_access, |&access| self.accesses[access].previous)
    }

    /// `frame` and those around it, from the inside out.
    pub(super) fn frames_from(&self, frame: FrameId) -> impl Iterator<Item = &Frame> {
        std::iter::successors(Some(&self.frames[frame]), |frame| frame.parent.map(|parent| &self.frames[parent]))
    }

    /// The frames that hold `access` and not the definition of its tensor.
    pub(super) fn frames_between(&self, access: AccessId) -> impl Iterator<Item = &Frame> {
        let access = &self.accesses[access];
        let defined = self.tensors[access.tensor].defined;
        self.frames_from(access.frame).take_while(move |frame| frame.start > defined)
    }

    /// When `access` happens for the last time.
    pub(super) fn last_time(&self, access: AccessId) -> Time {
        let repeats = |frame: &&Frame| matches!(frame.kind, FrameKind::Repeated | FrameKind::Parallel);
        self.frames_between(access).filter(repeats).last().map_or(self.accesses[access].end, |frame| frame.end)
    }

    /// Whether the op takes the operand's buffer for itself: to write it, or for a loop to start with.
    pub(super) fn claims(&self, access: AccessId) -> bool {
        let starts_loop = |link: &Link| !link.is_back && self.tensors[link.target].back_edges > 0;
        self.accesses[access].writes || self.links_from(access).any(starts_loop)
    }

    /// Works out whose elements are needed and until when, from the last access to the first.
    pub(super) fn find_needs(&mut self) {
        for id in (0..self.accesses.len()).rev() {
            let access = &self.accesses[id];
            let mut is_needed = access.reads;
            let mut until = 0;
            let mut carried_from = 0;
            let ends_iteration = self.links_from(id).any(|link| link.is_back);
            let mut is_updated = access.reads && access.writes;
            let mut leaves = ends_iteration || access.role != Role::Plain;
            for link in self.links_from(id) {
                let target = &self.tensors[link.target];
                is_updated |= target.is_updated && !access.writes && !ends_iteration;
                leaves |= target.leaves;
                is_needed |= link.is_back || !access.writes && target.final_read.is_some();
                carried_from = carried_from.max(if link.is_back { target.defined } else { target.carried_from });
                if !access.writes && !link.is_back {
                    until = until.max(target.needed_until);
                }
            }
            let until = until.max(self.last_time(id));
            let tensor = &mut self.tensors[access.tensor];
            tensor.carried_from = tensor.carried_from.max(carried_from);
            tensor.is_updated |= is_updated;
            tensor.leaves |= leaves;
            if is_needed {
                tensor.final_read.get_or_insert(id);
                tensor.needed_until = tensor.needed_until.max(until);
            }
            self.accesses[id].needs_elements = is_needed;
        }
    }
}
