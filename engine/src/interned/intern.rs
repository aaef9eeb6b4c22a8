//! Interning tables: equal values get the same id, from any thread.
//!
//! A lookup tries a per-thread cache, then one of [`SHARDS`] locked hash tables. Reading a value by id takes no lock.
//! Ids depend on timing, so no output may depend on their order.
#![allow(unsafe_code)]

use std::any::Any;
use std::cell::Cell;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use bumpalo::Bump;
use hashbrown::HashTable;

use super::elements::Summary;

const SHARDS: usize = 32;
const CACHE_SLOTS: usize = 4096;

thread_local! {
    /// Ids by hash. All tables share it: an id is only a guess until its value has been compared.
    static RECENT: [Cell<u32>; CACHE_SLOTS] = const { [const { Cell::new(u32::MAX) }; CACHE_SLOTS] };
}

/// A family of borrowed values that a [`Table`] can own.
pub(crate) trait Internable: 'static {
    /// The value, borrowing its lists for `'a`. It must be covariant in `'a`.
    type Value<'a>: Copy + Eq + Hash + Send + Sync;
    /// The number of ids that the family's handle can hold.
    const CAPACITY: usize;

    /// Copies everything that `value` borrows into `arena`.
    fn own<'a>(value: Self::Value<'_>, arena: &'a Arena) -> Self::Value<'a>;

    /// Shortens the borrow, which proves covariance.
    fn shorten<'a, 'b: 'a>(value: &'a Self::Value<'b>) -> &'a Self::Value<'a>;
}

/// Memory that lives, and stays in place, as long as its table.
#[derive(Default)]
pub(crate) struct Arena {
    bump: Bump,
    boxes: Cell<Vec<std::sync::Arc<dyn Any + Send + Sync>>>,
}

impl Arena {
    pub(crate) fn slice<T: Copy>(&self, items: &[T]) -> &[T] {
        self.bump.alloc_slice_copy(items)
    }

    /// Copies bytes to an 8-byte boundary, so that they can be viewed as wider integers.
    pub(crate) fn aligned_bytes(&self, bytes: &[u8]) -> &[u8] {
        let words = self.bump.alloc_slice_fill_copy(bytes.len().div_ceil(8), 0u64);
        let copy = &mut bytemuck::cast_slice_mut(words)[..bytes.len()];
        copy.copy_from_slice(bytes);
        copy
    }

    /// Keeps a value that has a destructor.
    pub(crate) fn keep<T: Any + Send + Sync>(&self, value: T) -> &T {
        let shared = std::sync::Arc::new(value);
        let pointer = std::sync::Arc::as_ptr(&shared);
        let mut boxes = self.boxes.take();
        boxes.push(shared);
        self.boxes.set(boxes);
        // SAFETY: the allocation is never moved or written, and `boxes` holds it until the arena drops.
        unsafe { &*pointer }
    }
}

#[derive(Default)]
#[repr(align(64))]
struct Shard {
    /// The low half of each value's hash, and its id.
    ids: HashTable<(u32, u32)>,
    arena: Arena,
}

/// The interned values of one family.
pub(crate) struct Table<F: Internable> {
    rows: boxcar::Vec<(F::Value<'static>, Summary)>,
    shards: std::sync::OnceLock<Box<[Mutex<Shard>]>>,
    hasher: ahash::RandomState,
}

impl<F: Internable> Default for Table<F> {
    fn default() -> Self {
        let hasher = ahash::RandomState::with_seeds(0x243f_6a88, 0x85a3_08d3, 0x1319_8a2e, 0x0370_7344);
        Self { rows: boxcar::Vec::new(), shards: std::sync::OnceLock::new(), hasher }
    }
}

impl<F: Internable> Table<F> {
    #[inline]
    pub(crate) fn get(&self, id: u32) -> &F::Value<'_> {
        F::shorten(&self.row(id).0)
    }

    #[inline]
    pub(crate) fn summary(&self, id: u32) -> Summary {
        self.row(id).1
    }

    #[inline]
    fn row(&self, id: u32) -> &(F::Value<'static>, Summary) {
        self.rows.get(id as usize).expect("this type, attribute, string or location belongs to another context")
    }

    /// Returns the id of `value`. `summarize` runs only for a new value, and must not intern.
    #[inline]
    pub(crate) fn intern<'a>(&'a self, value: &'a F::Value<'a>, summarize: impl FnOnce() -> Summary) -> u32 {
        let hash = self.hasher.hash_one(value);
        let slot = (hash >> 40) as usize % CACHE_SLOTS;
        let guess = RECENT.with(|recent| recent[slot].get());
        if self.rows.get(guess as usize).is_some_and(|row| F::shorten(&row.0) == value) {
            return guess;
        }
        let id = self.intern_locked(value, hash, summarize);
        RECENT.with(|recent| recent[slot].set(id));
        id
    }

    fn intern_locked<'a>(&'a self, value: &'a F::Value<'a>, hash: u64, summarize: impl FnOnce() -> Summary) -> u32 {
        let widen = |short: u32| u64::from(short).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let short = hash as u32;
        let shards = self.shards.get_or_init(|| (0..SHARDS).map(|_| Mutex::default()).collect());
        let mut shard = shards[(hash >> 32) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&(_, id)) = shard.ids.find(widen(short), |&(other, id)| other == short && self.get(id) == value) {
            return id;
        }
        let summary = summarize();
        let owned = F::own(*value, &shard.arena);
        // SAFETY: the types differ only in lifetime. `owned` borrows from the shard's arena, which frees and moves
        // nothing before the table drops, and `get` shortens the lifetime to a borrow of the table.
        let owned = unsafe { std::mem::transmute_copy::<F::Value<'_>, F::Value<'static>>(&owned) };
        let id = self.rows.push((owned, summary));
        assert!(id < F::CAPACITY, "a context holds at most {} distinct values of one kind", F::CAPACITY);
        shard.ids.insert_unique(widen(short), (short, id as u32), |&(other, _)| widen(other));
        id as u32
    }
}

/// All that a context interns.
#[derive(Default)]
pub(crate) struct Interner {
    pub(crate) idents: Table<super::Ident>,
    pub(crate) types: Table<super::Type>,
    pub(crate) attrs: Table<super::Attr>,
    pub(crate) locations: Table<super::Location>,
    pub(crate) large: super::large::LargeData,
    /// The contents of types that are known by name, and so may be recursive, each with how often it has been given.
    pub(crate) type_bodies: std::sync::RwLock<crate::HashMap<super::Type, (super::Attr, usize)>>,
    /// Whether any type or attribute has parameters that its descriptor refuses.
    pub(crate) has_malformed: std::sync::atomic::AtomicBool,
    pub(crate) next_distinct: std::sync::atomic::AtomicU64,
}
