//! A map that only grows, and whose clones share their entries.
//!
//! It is a stack of flat tables, each at least twice the size of the one above. Adding to a clone starts a new table,
//! and tables of similar size merge, so a series of appends to a context does not copy everything each time. Unlike a
//! hash trie, it keeps entries together in memory and is walked without allocating.

use std::hash::Hash;
use std::sync::Arc;

use indexmap::{Equivalent, IndexMap};
use smallvec::SmallVec;

use super::Hashing;

#[derive(Clone)]
pub(super) struct SharedMap<K, V> {
    layers: SmallVec<[Arc<IndexMap<K, V, Hashing>>; 2]>,
}

impl<K, V> Default for SharedMap<K, V> {
    fn default() -> Self {
        Self { layers: SmallVec::new() }
    }
}

impl<K: Clone + Eq + Hash, V: Clone> SharedMap<K, V> {
    pub fn len(&self) -> usize {
        self.layers.iter().map(|layer| layer.len()).sum()
    }

    pub fn get(&self, key: &(impl Hash + Equivalent<K> + ?Sized)) -> Option<&V> {
        self.layers.iter().find_map(|layer| layer.get(key))
    }

    pub fn contains_key(&self, key: &(impl Hash + Equivalent<K> + ?Sized)) -> bool {
        self.get(key).is_some()
    }

    /// The entries, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.layers.iter().flat_map(|layer| layer.iter())
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.iter().map(|(_, value)| value)
    }

    /// Adds an entry whose key is not in the map.
    pub fn insert(&mut self, key: K, value: V) {
        match self.layers.last_mut().and_then(Arc::get_mut) {
            Some(top) => _ = top.insert(key, value),
            None => self.layers.push(Arc::new([(key, value)].into_iter().collect())),
        }
        while let [.., below, top] = &mut self.layers[..]
            && top.len() * 2 > below.len()
        {
            Arc::make_mut(below).extend(top.iter().map(|(key, value)| (key.clone(), value.clone())));
            self.layers.pop();
        }
    }
}
