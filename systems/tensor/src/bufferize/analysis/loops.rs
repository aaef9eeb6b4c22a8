//! The tensors that loops carry from one iteration to the next.
//!
//! Such an argument owns its buffer. The loop claims the first, as a write would. Each later one is the same buffer, or
//! one that the iteration has allocated and gives to no other argument; anything else is copied.
//!
//! If the first would have to be copied and the loop never updates it, the argument borrows instead. It is then
//! read-only, and can be any buffer that the loop does not write.

use std::collections::hash_map::Entry;

use tessir_engine::{Dominance, HashMap, Result};

use super::classes::ClassId;
use super::places::{Place, Twin};
use super::{Analysis, Reason};
use crate::bufferize::program::{AccessId, NEVER, TensorId};

/// What is known of an argument of a loop.
pub(super) struct Carried {
    /// Where its first value is.
    first: Place,
    /// How many back edges are yet to be seen.
    waiting: usize,
    pub(super) keeps_buffer: bool,
    pub(super) is_exact: bool,
    pub(super) gets_strided: bool,
}

impl Analysis<'_> {
    /// The place of the argument `id`, whose first value is in `first`.
    pub(super) fn start_carrying(&mut self, id: TensorId, first: Place) -> Place {
        let waiting = self.program.tensors[id].back_edges;
        self.carried.insert(id, Carried { first, waiting, keeps_buffer: true, is_exact: true, gets_strided: false });
        let place = Place { twin: Twin::Tensor(id), is_exact: true, birth: NEVER, carrier: Some(id), ..first };
        if self.borrowers.contains(&id) {
            return Place { read_only: first.read_only.or(Some(id)), window: None, is_undefined: false, ..place };
        }
        Place { is_undefined: false, ..place }
    }

    /// Lets the argument of a loop that `access` starts borrow its buffer, if it can.
    pub(super) fn borrow(&mut self, access: AccessId) -> bool {
        let program = self.program;
        let own = &program.accesses[access];
        let mut arguments =
            program.links_from(access).map(|link| link.target).filter(|&id| program.tensors[id].back_edges > 0);
        let can_borrow = !own.writes && own.op.successors(self.ir).len() == 0 && self.options.allows_loop_allocations;
        let argument = arguments.next().filter(|&id| can_borrow && !program.tensors[id].is_updated);
        self.borrowers.extend(argument);
        argument.is_some()
    }

    /// `place` in terms of what its carrier started with.
    pub(super) fn before_carrier(&self, place: Place) -> Place {
        let Some(carrier) = place.carrier else { return place };
        let first = self.carried[&carrier].first;
        Place { birth: place.birth.min(first.birth), carrier: first.carrier, ..place }
    }

    /// `place` with no mention of the arguments of loops that have ended.
    pub(super) fn leave_loops(&self, mut place: Place) -> Place {
        let ended = |id: TensorId| self.carried.get(&id).filter(|carried| carried.waiting == 0);
        while let Twin::Tensor(twin) = place.twin
            && let Some(carried) = ended(twin).filter(|carried| carried.keeps_buffer)
        {
            place.twin = carried.first.twin;
            place.is_exact &= carried.is_exact && carried.first.is_exact;
        }
        while place.carrier.and_then(ended).is_some() {
            place = self.before_carrier(place);
        }
        place
    }

    /// Why `access` cannot give its buffer to the next iteration as `argument`. `given` has the classes that its
    /// op hands on, each with whether it is only lent.
    pub(super) fn check_back_edge(
        &mut self,
        access: AccessId,
        argument: TensorId,
        given: &mut HashMap<ClassId, bool>,
    ) -> Option<Reason> {
        let mut place = self.leave_loops(self.place(self.program.accesses[access].tensor));
        if !self.is_natural(access, argument) {
            return Some(Reason::Carried);
        }
        if place.twin == Twin::Tensor(argument) {
            return None;
        }
        let start = self.program.tensors[argument].defined;
        let root = self.classes.find(place.class);
        let borrows = self.borrowers.contains(&argument);
        let is_from_owner = place.carrier.is_some_and(|carrier| {
            let [own, other] = [argument, carrier].map(|id| self.program.tensors[id].value.owner_block(self.ir));
            own == other && !self.borrowers.contains(&carrier)
        });
        while place.carrier.is_some_and(|carrier| carrier != argument) {
            place = self.before_carrier(place);
        }
        let is_suitable = if borrows {
            let loop_start = self.program.frames[self.program.accesses[access].frame].start;
            let is_untouched = self.classes.at(root).claimed.is_none_or(|claim| claim.0 < loop_start);
            !is_from_owner && (place.birth >= start || is_untouched)
        } else {
            place.read_only.is_none() && place.birth >= start
        };
        let is_free = |given: &mut HashMap<ClassId, bool>| match given.entry(root) {
            Entry::Occupied(earlier) => borrows && *earlier.get(),
            Entry::Vacant(slot) => {
                slot.insert(borrows);
                true
            }
        };
        (!is_suitable || place.birth != NEVER && !is_free(given)).then_some(Reason::Carried)
    }

    /// Whether the loop of a back edge has one way in.
    fn is_natural(&mut self, access: AccessId, argument: TensorId) -> bool {
        let ir = self.ir;
        let op = self.program.accesses[access].op;
        let blocks = self.program.tensors[argument].value.owner_block(ir).zip(op.block(ir));
        op.successors(ir).len() == 0
            || blocks.is_some_and(|(header, latch)| {
                self.dominance.get_or_insert_with(|| Dominance::new(ir)).block_dominates(header, latch)
            })
    }

    /// Records that `access` gives `place` to the next iteration as `argument`.
    ///
    /// # Errors
    /// If that is another buffer, and the options forbid it.
    pub(super) fn carry(&mut self, access: AccessId, argument: TensorId, place: Place) -> Result {
        let place = self.leave_loops(place);
        if self.borrowers.contains(&argument) {
            self.classes.join(self.place(argument).class, place.class);
        }
        let keeps_buffer = place.twin == Twin::Tensor(argument);
        let carried = self.carried.get_mut(&argument).expect("the argument has been defined");
        carried.waiting -= 1;
        carried.keeps_buffer &= keeps_buffer;
        carried.is_exact &= place.is_exact;
        carried.gets_strided |= place.is_strided;

        let access = &self.program.accesses[access];
        let is_allowed = self.options.allows_loop_allocations || self.options.copies_before_write;
        if keeps_buffer || is_allowed || access.op.successors(self.ir).len() > 0 {
            return Ok(());
        }
        let message = format!(
            "hands operand #{} to the next iteration in another buffer than the one that it got; update that tensor \
             in place, or give the option allow-return-allocs-from-loops",
            access.operand
        );
        Err(access.op.error(self.ir, message))
    }
}
