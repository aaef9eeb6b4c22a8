//! The erased rows and released runs of a body, which later ones reuse.

use super::Body;
use super::rows::UseRow;
use super::table::{FreeRuns, Run, Vacant};

/// The erased rows of a body. It is apart because files have many small bodies.
#[derive(Clone, Default)]
pub(super) struct Spare {
    pub(super) ops: Vacant,
    pub(super) blocks: Vacant,
    pub(super) regions: Vacant,
    pub(super) values: Vacant,
    pub(super) uses: FreeRuns,
    pub(super) props: FreeRuns,
    pub(super) controls: Vec<u32>,
}

impl Spare {
    /// Where to list what is erased from a table of `rows` rows. For a short one, lists would cost more than they save.
    #[inline]
    pub(super) fn for_table(spare: &mut Option<Box<Self>>, rows: usize) -> Option<&mut Self> {
        const LONGEST_UNLISTED: usize = 64;
        if rows > LONGEST_UNLISTED { Some(spare.get_or_insert_default()) } else { spare.as_deref_mut() }
    }
}

impl Body {
    #[inline]
    pub(super) fn release_uses(&mut self, run: Run) {
        if let Some(spare) = Spare::for_table(&mut self.spare, self.uses.items.len() / 4) {
            spare.uses.release(run);
        }
    }

    #[inline]
    pub(super) fn release_props(&mut self, run: Run) {
        if let Some(spare) = Spare::for_table(&mut self.spare, self.props.items.len() / 4) {
            spare.props.release(run);
        }
    }

    /// A run of operands or successors of `op` that have no targets yet.
    #[inline]
    pub(super) fn allocate_uses(&mut self, op: u32, len: usize) -> Run {
        self.uses.allocate(len, UseRow::unlinked(op), self.spare.as_mut().map(|spare| &mut spare.uses))
    }
}
