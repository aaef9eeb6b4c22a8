//! Handles to the rows of a body, and side tables keyed by them.

use std::num::NonZeroU32;

use super::Body;

/// A row's index and the stamp that the row had when the handle was made.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Key {
    pub(super) index: u32,
    pub(super) stamp: NonZeroU32,
}

impl std::hash::Hash for Key {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(u64::from(self.stamp.get()) << 32 | u64::from(self.index));
    }
}

/// The tables whose rows can have components.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RowKind {
    Op,
    Value,
    Block,
}

/// What keys a [`SideTable`], and has an address.
pub trait Handle: Copy + Send + Sync + 'static {
    #[doc(hidden)]
    fn key(self) -> Key;
    #[doc(hidden)]
    fn from_key(key: Key) -> Self;
    /// Whether it is live in `ir`.
    fn is_in(self, ir: &Body) -> bool;
    /// Panics unless it is in `ir`.
    #[track_caller]
    fn check(self, ir: &Body);
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident in $table:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub struct $name(pub(super) Key);

        impl Handle for $name {
            #[inline]
            fn key(self) -> Key {
                self.0
            }

            #[inline]
            fn from_key(key: Key) -> Self {
                Self(key)
            }

            #[inline]
            fn is_in(self, ir: &Body) -> bool {
                ir.$table.contains(self.0)
            }

            #[inline]
            fn check(self, ir: &Body) {
                ir.$table.check(self.0);
            }
        }

        impl $name {
            /// The row's position, for dense tables that are not kept across edits.
            #[inline]
            #[allow(dead_code, reason = "not every kind of handle has such a table")]
            pub(crate) fn row(self) -> usize {
                self.0.index as usize
            }
        }
    )*};
}

handles! {
    /// An operation.
    Op in ops,
    /// A list of ops with arguments.
    Block in blocks,
    /// A list of blocks that belongs to an op.
    Region in regions,
    /// An op's result or a block's argument.
    Value in values
}

/// A dense map from the handles of one body to `T`. An erased row's entry is not seen by the row's next occupant.
///
/// It is for data that is kept apart from the body, such as an analysis.
/// A [`Component`](super::Component) is kept in it.
#[derive(Clone, Debug)]
pub struct SideTable<H, T> {
    rows: Vec<Option<(NonZeroU32, T)>>,
    handle: std::marker::PhantomData<H>,
}

impl<H, T> Default for SideTable<H, T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<H, T> SideTable<H, T> {
    pub(super) const fn new() -> Self {
        Self { rows: Vec::new(), handle: std::marker::PhantomData }
    }
}

impl<H: Handle, T> SideTable<H, T> {
    pub(super) fn iter(&self) -> impl Iterator<Item = (H, &T)> {
        self.rows.iter().zip(0..).filter_map(|(row, index)| {
            let (stamp, value) = row.as_ref()?;
            Some((H::from_key(Key { index, stamp: *stamp }), value))
        })
    }

    /// Takes out all entries, and keeps the memory.
    pub fn clear(&mut self) {
        self.rows.clear();
    }

    /// The entry for `handle`.
    #[inline]
    pub fn get(&self, handle: H) -> Option<&T> {
        let key = handle.key();
        self.rows.get(key.index as usize)?.as_ref().filter(|row| row.0 == key.stamp).map(|row| &row.1)
    }

    /// The entry for `handle`, to change.
    #[inline]
    pub fn get_mut(&mut self, handle: H) -> Option<&mut T> {
        let key = handle.key();
        self.rows.get_mut(key.index as usize)?.as_mut().filter(|row| row.0 == key.stamp).map(|row| &mut row.1)
    }

    /// Whether `handle` has an entry.
    #[inline]
    pub fn contains(&self, handle: H) -> bool {
        self.get(handle).is_some()
    }

    /// Sets the entry for `handle`, and returns the old one.
    #[inline]
    pub fn insert(&mut self, handle: H, value: T) -> Option<T> {
        let key = handle.key();
        if key.index as usize >= self.rows.len() {
            self.rows.resize_with((key.index as usize + 1).next_multiple_of(32), || None);
        }
        self.rows[key.index as usize].replace((key.stamp, value)).filter(|row| row.0 == key.stamp).map(|row| row.1)
    }

    /// Takes out the entry for `handle`.
    #[inline]
    pub fn remove(&mut self, handle: H) -> Option<T> {
        let key = handle.key();
        self.rows.get_mut(key.index as usize)?.take_if(|row| row.0 == key.stamp).map(|row| row.1)
    }
}
