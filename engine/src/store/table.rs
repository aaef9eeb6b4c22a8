//! The two kinds of table in a body: stamped rows, which handles name, and pools of short runs.
//!
//! A stamp is unique to one body and one epoch of it. An erased row is reused only in a later epoch, so a single
//! comparison catches both a stale handle and another body's, and a handle stays 8 bytes.

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut, Range};
use std::sync::atomic::{AtomicU32, Ordering};

use super::handle::Key;

/// The absent link.
pub(super) const NONE: u32 = u32::MAX;

/// How many erased rows make a new epoch worth its stamp.
const EPOCH_ROWS: usize = 32;

pub(super) fn fresh_stamp() -> NonZeroU32 {
    static LAST: AtomicU32 = AtomicU32::new(0);
    loop {
        if let Some(stamp) = NonZeroU32::new(LAST.fetch_add(1, Ordering::Relaxed)) {
            return stamp;
        }
    }
}

pub(super) trait Row {
    const NAME: &'static str;
    /// `None` once the row is erased.
    fn stamp(&self) -> Option<NonZeroU32>;
    fn set_stamp(&mut self, stamp: Option<NonZeroU32>);
}

#[derive(Clone, Default)]
struct Vacant {
    /// Erased in this epoch.
    retired: Vec<u32>,
    free: Vec<u32>,
}

#[derive(Clone)]
pub(super) struct Table<T> {
    rows: Vec<T>,
    stamp: NonZeroU32,
    vacant: Option<Box<Vacant>>,
}

impl<T: Row> Table<T> {
    pub(super) fn new(stamp: NonZeroU32) -> Self {
        Self { rows: Vec::new(), stamp, vacant: None }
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
    pub(super) fn insert(&mut self, mut row: T) -> Key {
        let Some(index) = self.take_vacant() else { return self.push(row) };
        row.set_stamp(Some(self.stamp));
        self.rows[index as usize] = row;
        Key { index, stamp: self.stamp }
    }

    /// Adds a row at the end, so that consecutive calls make a run.
    #[inline]
    pub(super) fn push(&mut self, mut row: T) -> Key {
        let index = self.rows.len() as u32;
        assert!(index < 1 << 31, "a body holds fewer than 2^31 rows of each kind");
        row.set_stamp(Some(self.stamp));
        self.rows.push(row);
        Key { index, stamp: self.stamp }
    }

    #[inline]
    fn take_vacant(&mut self) -> Option<u32> {
        let vacant = self.vacant.as_mut()?;
        if vacant.free.is_empty() && vacant.retired.len() >= EPOCH_ROWS {
            std::mem::swap(&mut vacant.free, &mut vacant.retired);
            self.stamp = fresh_stamp();
        }
        vacant.free.pop()
    }

    pub(super) fn retire(&mut self, index: u32) {
        self.rows[index as usize].set_stamp(None);
        self.vacant.get_or_insert_default().retired.push(index);
    }

    /// Makes the table of a copied body refuse the original's handles.
    pub(super) fn restamp(&mut self, stamp: NonZeroU32) {
        self.stamp = stamp;
        self.rows.iter_mut().filter(|row| row.stamp().is_some()).for_each(|row| row.set_stamp(Some(stamp)));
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
    free: Option<Box<[Vec<u32>; REUSED_LENGTHS]>>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { items: Vec::new(), free: None }
    }
}

impl<T: Copy> Pool<T> {
    /// A run of `len` items, each `fill`.
    #[inline]
    pub(super) fn allocate(&mut self, len: usize, fill: T) -> Run {
        let reused = self.free.as_mut().and_then(|free| free.get_mut(len.wrapping_sub(1))?.pop());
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
    pub(super) fn release(&mut self, run: Run) {
        if (1..=REUSED_LENGTHS).contains(&(run.len as usize)) {
            self.free.get_or_insert_default()[run.len as usize - 1].push(run.start);
        }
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
