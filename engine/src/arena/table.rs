//! The two kinds of table in a body: stamped rows, which handles name, and pools of short runs.
//!
//! A stamp is unique to one body and one epoch of it. An erased row is reused only in a later epoch, so a single
//! comparison catches both a stale handle and another body's, and a handle stays 8 bytes.

use std::cell::Cell;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut, Range};
use std::sync::atomic::{AtomicU32, Ordering};

use super::handle::Key;
use super::spare::Spare;

/// The absent link.
pub(super) const NONE: u32 = u32::MAX;

/// How many erased rows make a new epoch worth its stamp.
const EPOCH_ROWS: usize = 32;

pub(super) fn fresh_stamp() -> NonZeroU32 {
    /// Threads take stamps in blocks, so that they seldom meet at the counter.
    const BLOCK: u32 = 256;
    static NEXT_BLOCK: AtomicU32 = AtomicU32::new(0);
    thread_local! {
        static NEXT: Cell<u32> = const { Cell::new(0) };
    }
    loop {
        let own = NEXT.get();
        let stamp = if own.is_multiple_of(BLOCK) { NEXT_BLOCK.fetch_add(BLOCK, Ordering::Relaxed) } else { own };
        NEXT.set(stamp.wrapping_add(1));
        if let Some(stamp) = NonZeroU32::new(stamp) {
            return stamp;
        }
    }
}

pub(super) trait Row {
    const NAME: &'static str;
    /// `None` once the row is erased.
    fn stamp(&self) -> Option<NonZeroU32>;
    fn set_stamp(&mut self, stamp: Option<NonZeroU32>);
    fn vacant(spare: &mut Spare) -> &mut Vacant;
}

/// The erased rows of one table.
#[derive(Clone, Default)]
pub(super) struct Vacant {
    /// Erased in this epoch.
    retired: Vec<u32>,
    free: Vec<u32>,
}

impl Vacant {
    /// A row to reuse. That may start a new epoch, with another `stamp`.
    #[inline]
    fn take(&mut self, stamp: &mut NonZeroU32) -> Option<u32> {
        if self.free.is_empty() && self.retired.len() >= EPOCH_ROWS {
            std::mem::swap(&mut self.free, &mut self.retired);
            *stamp = fresh_stamp();
        }
        self.free.pop()
    }
}

pub(super) struct Table<T> {
    rows: Vec<T>,
}

impl<T: Row> Table<T> {
    pub(super) fn new() -> Self {
        Self { rows: Vec::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn reserve(&mut self, rows: usize) {
        self.rows.reserve_exact(rows);
    }

    pub(super) fn rows_mut(&mut self) -> &mut Vec<T> {
        &mut self.rows
    }

    /// Adds a row, in a vacant place if there is one.
    #[inline]
    pub(super) fn insert(&mut self, mut row: T, stamp: &mut NonZeroU32, spare: &mut Option<Box<Spare>>) -> Key {
        let Some(index) = spare.as_mut().and_then(|spare| T::vacant(spare).take(stamp)) else {
            return self.push(row, *stamp);
        };
        row.set_stamp(Some(*stamp));
        self.rows[index as usize] = row;
        Key { index, stamp: *stamp }
    }

    /// Adds a row at the end, so that consecutive calls make a run.
    #[inline]
    pub(super) fn push(&mut self, mut row: T, stamp: NonZeroU32) -> Key {
        let index = self.rows.len() as u32;
        assert!(index < 1 << 31, "a body holds fewer than 2^31 rows of each kind");
        row.set_stamp(Some(stamp));
        self.rows.push(row);
        Key { index, stamp }
    }

    #[inline]
    pub(super) fn retire(&mut self, index: u32, spare: &mut Option<Box<Spare>>) {
        self.rows[index as usize].set_stamp(None);
        if let Some(spare) = Spare::for_table(spare, self.rows.len()) {
            T::vacant(spare).retired.push(index);
        }
    }

    /// A copy that refuses this table's handles.
    pub(super) fn restamped(&self, stamp: NonZeroU32) -> Self
    where
        T: Clone,
    {
        let mut rows = self.rows.clone();
        rows.iter_mut().filter(|row| row.stamp().is_some()).for_each(|row| row.set_stamp(Some(stamp)));
        Self { rows }
    }

    #[inline]
    pub(super) fn contains(&self, key: Key) -> bool {
        self.rows.get(key.index as usize).is_some_and(|row| row.stamp() == Some(key.stamp))
    }

    #[inline]
    #[track_caller]
    pub(super) fn get(&self, key: Key) -> &T {
        match self.rows.get(key.index as usize) {
            Some(row) if row.stamp() == Some(key.stamp) => row,
            _ => stale(T::NAME),
        }
    }

    #[inline]
    #[track_caller]
    pub(super) fn get_mut(&mut self, key: Key) -> &mut T {
        match self.rows.get_mut(key.index as usize) {
            Some(row) if row.stamp() == Some(key.stamp) => row,
            _ => stale(T::NAME),
        }
    }

    /// The index of a handle that has been checked.
    #[inline]
    #[track_caller]
    pub(super) fn check(&self, key: Key) -> u32 {
        self.get(key);
        key.index
    }

    /// The handle for a link, which may be [`NONE`].
    #[inline]
    pub(super) fn link(&self, index: u32) -> Option<Key> {
        Some(Key { index, stamp: self.rows.get(index as usize)?.stamp()? })
    }

    /// The handle for a link to a live row.
    #[inline]
    pub(super) fn key(&self, index: u32) -> Key {
        self.link(index).expect("links lead to live rows")
    }

    pub(super) fn live(&self) -> impl Iterator<Item = (Key, &T)> {
        self.rows.iter().zip(0..).filter_map(|(row, index)| Some((Key { index, stamp: row.stamp()? }, row)))
    }
}

#[cold]
#[track_caller]
fn stale(what: &str) -> ! {
    panic!(
        "this {what} was erased, or belongs to another body; reach the contents of an isolated op with `op.body(ir)`"
    )
}

impl<T> Index<u32> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        &self.rows[index as usize]
    }
}

impl<T> IndexMut<u32> for Table<T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.rows[index as usize]
    }
}

/// Consecutive items of a [`Pool`] or rows of a [`Table`].
#[derive(Clone, Copy, Default, Debug)]
pub(super) struct Run {
    pub(super) start: u32,
    pub(super) len: u32,
}

impl Run {
    #[inline]
    pub(super) fn indices(self) -> Range<u32> {
        self.start..self.start + self.len
    }
}

/// Runs up to this length are reused when freed; longer ones stay until the body drops.
const REUSED_LENGTHS: usize = 8;

#[derive(Clone)]
pub(super) struct Pool<T> {
    pub(super) items: Vec<T>,
}

/// The starts of the released runs of one pool, by length.
#[derive(Clone, Default)]
pub(super) struct FreeRuns([Vec<u32>; REUSED_LENGTHS]);

impl FreeRuns {
    #[inline]
    pub(super) fn release(&mut self, run: Run) {
        if let Some(starts) = self.0.get_mut((run.len as usize).wrapping_sub(1)) {
            starts.push(run.start);
        }
    }
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { items: Vec::new() }
    }
}

impl<T: Copy> Pool<T> {
    /// A run of `len` items, each `fill`.
    #[inline]
    pub(super) fn allocate(&mut self, len: usize, fill: T, free: Option<&mut FreeRuns>) -> Run {
        let reused = free.and_then(|free| free.0.get_mut(len.wrapping_sub(1))?.pop());
        if let Some(start) = reused {
            self.items[start as usize..][..len].fill(fill);
            return Run { start, len: len as u32 };
        }
        let start = self.items.len();
        assert!(start + len < NONE as usize, "a body holds fewer than 2^32 operands");
        self.items.resize(start + len, fill);
        Run { start: start as u32, len: len as u32 }
    }

    #[inline]
    pub(super) fn get(&self, run: Run) -> &[T] {
        &self.items[run.start as usize..][..run.len as usize]
    }

    #[inline]
    pub(super) fn get_mut(&mut self, run: Run) -> &mut [T] {
        &mut self.items[run.start as usize..][..run.len as usize]
    }
}
