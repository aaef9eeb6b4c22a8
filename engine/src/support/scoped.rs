//! A hash table whose entries leave in the reverse order of their coming, as the names of nested scopes do.
//!
//! The entries form a stack, and each bucket is a chain through it. So leaving a scope hashes nothing.

pub(crate) struct ScopedTable<T> {
    /// The last entry of each bucket, counting from 1. The length is a power of two.
    heads: Vec<u32>,
    entries: Vec<Entry<T>>,
}

struct Entry<T> {
    item: T,
    hash: u32,
    /// The entry before it in its bucket, counting from 1.
    next: u32,
}

/// Spreads the bits of `word` over the low ones.
#[inline]
pub(crate) fn mix(word: u64) -> u64 {
    let product = u128::from(word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

impl<T> Default for ScopedTable<T> {
    fn default() -> Self {
        Self { heads: Vec::new(), entries: Vec::new() }
    }
}

impl<T> ScopedTable<T> {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    fn bucket(&self, hash: u32) -> usize {
        hash as usize & self.heads.len().wrapping_sub(1)
    }

    /// The latest item with `hash` that `is_wanted` accepts, leaving out the first `floor` items.
    #[inline]
    pub(crate) fn find(&self, hash: u32, floor: usize, mut is_wanted: impl FnMut(&T) -> bool) -> Option<&T> {
        let mut at = *self.heads.get(self.bucket(hash))? as usize;
        while at > floor {
            let entry = &self.entries[at - 1];
            if entry.hash == hash && is_wanted(&entry.item) {
                return Some(&entry.item);
            }
            at = entry.next as usize;
        }
        None
    }

    #[inline]
    pub(crate) fn push(&mut self, hash: u32, item: T) {
        if 4 * self.entries.len() >= self.heads.len() {
            self.grow();
        }
        let bucket = self.bucket(hash);
        self.entries.push(Entry { item, hash, next: self.heads[bucket] });
        self.heads[bucket] = self.entries.len() as u32;
    }

    #[cold]
    fn grow(&mut self) {
        self.heads = vec![0; (4 * self.heads.len()).max(256)];
        for (entry, position) in self.entries.iter_mut().zip(1..) {
            let bucket = entry.hash as usize & (self.heads.len() - 1);
            entry.next = std::mem::replace(&mut self.heads[bucket], position);
        }
    }

    /// Keeps only the first `len` items.
    #[inline]
    pub(crate) fn truncate(&mut self, len: usize) {
        let mask = self.heads.len().wrapping_sub(1);
        self.entries.drain(len..).rev().for_each(|entry| self.heads[entry.hash as usize & mask] = entry.next);
    }

    /// The items, earliest first.
    pub(crate) fn items(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.entries.iter().map(|entry| &entry.item)
    }
}
