//! Whether an op may write the buffer of an operand.

use tessir_engine::Op;

use super::places::{Place, Twin, Window};
use super::{Analysis, Reason};
use crate::bufferize::Bufferizable;
use crate::bufferize::program::{AccessId, Role};
use crate::tensor::{Extent, SubsetExtraction, SubsetInsertion};

/// How many harmless reads, nested slices or sibling ops one check looks at before it settles for a copy.
const MOST_STEPS: usize = 256;

/// An op that claims a buffer.
pub(super) struct Write {
    pub(super) access: AccessId,
    pub(super) model: Bufferizable,
    /// The access of the part that the op inserts.
    pub(super) source: Option<AccessId>,
}

impl Analysis<'_> {
    /// Why `write` needs a buffer of its own.
    pub(super) fn check_write(&mut self, write: &Write) -> Option<Reason> {
        let program = self.program;
        let access = &program.accesses[write.access];
        let place = self.place(access.tensor);
        if access.role == Role::Commits {
            return None;
        }
        if let Some(origin) = place.read_only {
            return Some(Reason::ReadOnly(origin));
        }
        let made = place.carrier.map_or(place.birth, |carrier| program.tensors[carrier].defined.min(place.birth));
        let is_shared =
            program.frames[access.frame].parallel_start.is_some_and(|start| made.max(place.lent_new) < start);
        let root = self.classes.find(place.class);
        if let Some(read) = self.later_read(write, place, root) {
            return Some(Reason::Read(read));
        }
        if let Some((_, other)) = self.classes.at(root).claimed.filter(|claim| claim.0 == access.start) {
            return Some(Reason::Read(other));
        }
        if is_shared && self.options.checks_parallel_regions {
            return Some(Reason::Shared);
        }
        if access.needs_elements && !place.is_undefined || access.role != Role::Plain || place.carrier.is_some() {
            return None;
        }
        // A new buffer costs no copy here. It saves one at the end of the iteration, or in each caller that still needs
        // an argument which would only be scratch memory.
        let results = || program.links_from(write.access).map(|link| &program.tensors[link.target]);
        let is_carried = results().any(|result| made < result.carried_from && result.carried_from <= access.start);
        let is_scratch = self.classes.at(root).is_argument && !results().any(|result| result.leaves);
        (is_carried || is_scratch && self.is_called && !self.classes.at(root).is_written).then_some(Reason::Carried)
    }

    /// A read of the class `root` that would see what `write` does to `place`.
    fn later_read(&self, write: &Write, place: Place, root: usize) -> Option<AccessId> {
        let access = &self.program.accesses[write.access];
        let reads = &self.classes.at(root).reads;
        let mut frames = self.program.frames_from(access.frame).peekable();
        let mut later = reads.range((access.start, 0)..);
        let mut steps = 0;
        'reads: while let Some(&(time, read)) = later.next() {
            while let Some(frame) = frames.next_if(|frame| frame.end < time) {
                if time <= frame.alternatives_end {
                    later = reads.range((frame.alternatives_end + 1, 0)..);
                    continue 'reads;
                }
            }
            steps += 1;
            let is_repeated = time != self.program.accesses[read].end;
            if is_repeated || steps > MOST_STEPS || !self.is_harmless(write, place, read) {
                return Some(read);
            }
        }
        None
    }

    fn is_harmless(&self, write: &Write, place: Place, read: AccessId) -> bool {
        let own = &self.program.accesses[write.access];
        let other = &self.program.accesses[read];
        if own.op != other.op {
            return self.skips_window(read, place);
        }
        let is_copied_first = self.copies[read].is_some();
        let is_elementwise = || {
            !other.writes
                && self.place(other.tensor).twin == place.twin
                && (write.model.is_elementwise)(self.ir, own.op, other.operand, own.operand)
        };
        read == write.access || Some(read) == write.source || is_copied_first || is_elementwise()
    }

    /// The slices that hold `place`, from the inside out.
    fn windows_around(&self, place: Place) -> impl Iterator<Item = &Window> {
        let at = |window: Option<usize>| window.map(|window| &self.windows[window]);
        std::iter::successors(at(place.window), move |window| at(window.source.window)).take(MOST_STEPS)
    }

    fn extent_of(&self, window: &Window) -> Extent {
        let extraction = window.extraction.interface::<SubsetExtraction>(self.ir);
        extraction.map_or(Extent::Unknown, |extraction| (extraction.extent)(self.ir, window.extraction))
    }

    /// The part of the operand of `access` that its op replaces, if that is the destination of an insertion.
    fn inserted_extent(&self, access: AccessId) -> Option<Extent> {
        let access = &self.program.accesses[access];
        let insertion = access.op.interface::<SubsetInsertion>(self.ir)?;
        ((insertion.dest)(self.ir, access.op) == access.operand).then(|| (insertion.extent)(self.ir, access.op))
    }

    /// Whether `read` is of a destination, of which a part that holds `place` is about to be replaced.
    fn skips_window(&self, read: AccessId, place: Place) -> bool {
        let program = self.program;
        let dest = program.accesses[read].tensor;
        let twin = self.place(dest).twin;
        let Some(window) = self.windows_around(place).find(|window| window.source.twin == twin) else { return false };
        let extent = self.extent_of(window);
        let replaces = |access| self.inserted_extent(access).is_some_and(|own| own.is_same(self.ir, &extent));
        let commits = |&access: &AccessId| program.accesses[access].role == Role::Commits;
        replaces(read) || commits(&read) && program.accesses_of(dest).take_while(commits).take(MOST_STEPS).any(replaces)
    }

    /// The access of the tensor that `op` inserts, if `dest` is that of its destination.
    pub(super) fn inserted_part(
        &self,
        op: Op,
        dest: AccessId,
        accesses: std::ops::Range<AccessId>,
    ) -> Option<AccessId> {
        let insertion = op.interface::<SubsetInsertion>(self.ir)?;
        let operand = |access: AccessId| self.program.accesses[access].operand;
        let source = (insertion.source)(self.ir, op);
        accesses.filter(|_| operand(dest) == (insertion.dest)(self.ir, op)).find(|&access| operand(access) == source)
    }

    /// Where the part that an op inserts is, seen from its destination.
    pub(super) fn locate_part(&mut self, source: AccessId, dest: AccessId) -> Part {
        let [part, whole] = [source, dest].map(|access| self.place(self.program.accesses[access].tensor));
        if self.classes.find(part.class) != self.classes.find(whole.class) {
            return Part::Apart;
        }
        let is_exact = part.is_exact && whole.is_exact;
        if part.twin == whole.twin && !self.program.accesses[dest].reads {
            return Part::InPlace { is_exact };
        }
        let window = self.windows_around(part).find(|window| window.source.twin == whole.twin);
        let Some((window, inserted)) = window.zip(self.inserted_extent(dest)) else { return Part::Overlapping };
        let extent = self.extent_of(window);
        if part.twin == Twin::Tensor(window.result) && extent.is_same(self.ir, &inserted) {
            Part::InPlace { is_exact: is_exact && window.source.is_exact }
        } else if extent.is_disjoint(self.ir, &inserted) {
            Part::Apart
        } else {
            Part::Overlapping
        }
    }

    /// The op that will update the tensor which `access` slices, if only that slice would make it copy all of it.
    pub(super) fn blocked_by_slice(&mut self, access: AccessId, slice: usize) -> Option<AccessId> {
        let program = self.program;
        let own = &program.accesses[access];
        let place = self.place(own.tensor);
        let update = program.tensors[own.tensor].final_read?;
        let later = &program.accesses[update];
        let is_candidate = program.claims(update)
            && later.frame == own.frame
            && later.role == Role::Plain
            && (own.start..program.tensors[slice].needed_until).contains(&later.end)
            && place.read_only.is_none()
            && !place.is_undefined;
        let is_last = |read: &(u32, AccessId)| read.0 == later.end;
        if !is_candidate || !self.classes.get_mut(place.class).reads.last().is_some_and(is_last) {
            return None;
        }
        let extraction = own.op.interface::<SubsetExtraction>(self.ir)?;
        let extent = (extraction.extent)(self.ir, own.op);
        let puts_back = self.inserted_extent(update).is_some_and(|inserted| inserted.is_same(self.ir, &extent));
        (!puts_back).then_some(update)
    }
}

/// Where the part that an op inserts is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    /// Where it is to go, unless it is not `is_exact` and a change of layout has moved it.
    InPlace {
        is_exact: bool,
    },
    Apart,
    Overlapping,
}
