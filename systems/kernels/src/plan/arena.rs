//! Places buffers in one block of memory. Those that are never needed at the same time may overlap.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use tessir_engine::{HashMap, HashSet};

use super::{Launch, Program, Storage};
use crate::formula::{Buffer, Size};

/// Where a buffer starts.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    /// After this many bytes.
    Fixed(i64),
    /// In this one of the slots.
    Slot(usize),
}

/// A part of fixed size, and then slots whose sizes are known only at run time.
#[derive(Default)]
pub(crate) struct Arena {
    pub(crate) fixed_bytes: i64,
    pub(crate) slots: Vec<Size>,
    pub(crate) places: HashMap<Buffer, Place>,
    /// The length of each gap in the fixed part, by its start.
    gaps: BTreeMap<i64, i64>,
    free_slots: HashMap<Size, Vec<usize>>,
}

impl Arena {
    /// Each buffer starts at a multiple of this, which is a line of the cache.
    pub(crate) const ALIGNMENT: i64 = 64;

    /// Places the buffers of `launches` that `is_wanted` accepts. Each is kept to its last use, or else for good.
    pub(super) fn new(
        program: &Program,
        launches: &[Launch],
        is_wanted: impl Fn(Buffer) -> bool,
        is_kept: bool,
    ) -> Self {
        let mut last_uses = IndexMap::<Buffer, usize>::default();
        for (position, launch) in launches.iter().enumerate() {
            last_uses.extend(launch.buffers().filter(|&buffer| is_wanted(buffer)).map(|buffer| (buffer, position)));
        }
        let mut arena = Self::default();
        for (position, launch) in launches.iter().enumerate() {
            for buffer in launch.buffers().filter(|&buffer| is_wanted(buffer)) {
                if !arena.places.contains_key(&buffer) {
                    let place = arena.take(program.bytes(buffer));
                    arena.places.insert(buffer, place);
                }
            }
            for buffer in launch.buffers().filter(|_| !is_kept) {
                if last_uses.get(&buffer) == Some(&position) {
                    last_uses.swap_remove(&buffer);
                    arena.release(arena.places[&buffer], program.bytes(buffer));
                }
            }
        }
        arena
    }

    pub(super) fn rounded(bytes: i64) -> i64 {
        bytes.max(1).saturating_add(Self::ALIGNMENT - 1) / Self::ALIGNMENT * Self::ALIGNMENT
    }

    fn take(&mut self, bytes: &Size) -> Place {
        let Some(bytes) = bytes.known().map(Self::rounded) else {
            return Place::Slot(self.free_slots.get_mut(bytes).and_then(Vec::pop).unwrap_or_else(|| {
                self.slots.push(bytes.clone());
                self.slots.len() - 1
            }));
        };
        // A gap at the end can grow.
        let fits = |&(&start, &len): &(&i64, &i64)| len >= bytes || start + len == self.fixed_bytes;
        let start = self.gaps.iter().find(fits).map_or(self.fixed_bytes, |(&start, _)| start);
        if let Some(len) = self.gaps.remove(&start).filter(|&len| len > bytes) {
            self.gaps.insert(start + bytes, len - bytes);
        }
        self.fixed_bytes = self.fixed_bytes.max(start.saturating_add(bytes));
        Place::Fixed(start)
    }

    fn release(&mut self, place: Place, bytes: &Size) {
        match place {
            Place::Slot(slot) => self.free_slots.entry(bytes.clone()).or_default().push(slot),
            Place::Fixed(start) => {
                let end = start.saturating_add(Self::rounded(bytes.constant_part()));
                let end = end.saturating_add(self.gaps.remove(&end).unwrap_or(0));
                let before = self.gaps.range(..start).next_back().filter(|&(&earlier, &len)| earlier + len == start);
                let start = before.map_or(start, |(&earlier, _)| earlier);
                self.gaps.insert(start, end - start);
            }
        }
    }
}

impl Program {
    fn read_in_calls(&self) -> HashSet<Buffer> {
        self.steps.iter().flat_map(Launch::buffers).collect()
    }

    /// The arena of what is prepared for the calls.
    pub(crate) fn prepared_arena(&self) -> Arena {
        let read = self.read_in_calls();
        let is_wanted = |buffer| self.storage(buffer) == Storage::Prepared && read.contains(&buffer);
        Arena::new(self, &self.preparation, is_wanted, true)
    }

    /// The arena of what only the preparation needs.
    pub(crate) fn preparation_arena(&self) -> Arena {
        let read = self.read_in_calls();
        let is_wanted = |buffer| self.storage(buffer) == Storage::Prepared && !read.contains(&buffer);
        Arena::new(self, &self.preparation, is_wanted, false)
    }

    /// The arena of a call.
    pub(crate) fn call_arena(&self) -> Arena {
        Arena::new(self, &self.steps, |buffer| self.storage(buffer) == Storage::Temporary, false)
    }
}
