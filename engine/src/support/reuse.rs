//! Working memory that a thread keeps from one body to the next, since most bodies are too small to pay for their own.

use std::cell::Cell;
use std::thread::LocalKey;

/// Where a thread keeps its `T`.
pub(crate) type Shelf<T> = Cell<Option<Box<T>>>;

/// Runs `work` with what is on the thread's shelf, or else with a new `T`. `size` is the number of rows that it will be
/// used for. What a huge body has needed is not kept.
#[inline]
pub(crate) fn with<T: Default, R>(
    shelf: &'static LocalKey<Shelf<T>>,
    size: usize,
    work: impl FnOnce(&mut T) -> R,
) -> R {
    const LARGEST_KEPT: usize = 1 << 14;
    let mut kept = shelf.take().unwrap_or_default();
    let result = work(&mut kept);
    shelf.set((size <= LARGEST_KEPT).then_some(kept));
    result
}

/// Makes `table` have `len` default items.
#[inline]
pub(crate) fn reset<T: Clone + Default>(table: &mut Vec<T>, len: usize) {
    table.clear();
    table.resize(len, T::default());
}
