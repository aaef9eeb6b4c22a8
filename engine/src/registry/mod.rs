//! What is registered, what is loaded, and the dispatch tables that follow. `docs/registry.md` states the guarantees.
//!
//! A [`Registry`] only names things. A [`View`] is an immutable set of loaded dialects and committed extensions with its
//! tables; changing one drafts a larger set and publishes that. The context's `Loader` makes each extension run once,
//! whichever view asks, and shares the views that have the same set.
//!
//! No lock is held across a call to rayon, and none while another is taken: a waiting worker steals jobs, which may want
//! the same lock.

mod catalog;
mod columns;
mod draft;
mod error;
mod explain;
mod extension;
mod ledger;
mod loader;
mod run;
mod shared_map;
mod state;
mod sync;
mod tables;
#[cfg(test)]
mod tests;
mod view;

pub use catalog::Registry;
pub use error::{RegistryError, UnkeptPromise};
pub use explain::{Explanation, ExtensionReport, LoadReason, LoadedDialect};
pub use extension::{Changes, Extension, ExtensionError};
pub(crate) use loader::Loader;
pub use view::View;

use std::hash::{BuildHasher, BuildHasherDefault, Hash};

/// Runs the example in the guide.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/registry.md")]
struct Guide;

type Hashing = BuildHasherDefault<ahash::AHasher>;

/// The sum of the hashes of a set's members, which does not depend on their order. It finds candidates for equality.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Fingerprint(u64);

impl Fingerprint {
    fn add(&mut self, member: impl Hash) {
        self.0 = self.0.wrapping_add(Hashing::default().hash_one(member));
    }
}
