//! The tensors that loops carry from one iteration to the next.
//!
//! Such an argument owns its buffer. The loop claims the first, as a write would. Each later one is the same buffer, or
//! one that the iteration has allocated and gives to no other argument; anything else is copied.

use tessir_engine::{Dominance, Result};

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
        Place { twin: Twin::Tensor(id), is_exact: true, birth: NEVER, carrier: Some(id), is_undefined: false, ..first }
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

    /// Why `access` cannot give its buffer to the next iteration as `argument`. `given` has the classes of the new
    /// buffers that its op hands on.
    pub(super) fn check_back_edge(
        &mut self,
        access: AccessId,
        argument: TensorId,
        given: &mut tessir_engine::HashSet<ClassId>,
    ) -> Option<Reason> {
        let mut place = self.leave_loops(self.place(self.program.accesses[access].tensor));
        if !self.is_natural(access, argument) {
            return Some(Reason::Carried);
        }
        if place.twin == Twin::Tensor(argument) {
            return None;
        }
        while place.carrier.is_some_and(|carrier| carrier != argument) {
            place = self.before_carrier(place);
        }
        let is_own = place.read_only.is_none() && place.birth >= self.program.tensors[argument].defined;
        let is_free = is_own && (place.birth == NEVER || given.insert(self.classes.find(place.class)));
        (!is_free).then_some(Reason::Carried)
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
