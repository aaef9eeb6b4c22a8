//! What is registered, what is loaded, and the dispatch tables that follow. `docs/registry.md` states the guarantees.
//!
//! A [`Registry`] only names things. All that a context has loaded and run is in its [`world`]. A [`View`] is an
//! immutable set of loaded dialects and committed extensions, with tables that a query of the world has filled;
//! changing one drafts a larger set and publishes that. The context's `Loader` makes each extension run once, whichever
//! view asks, and shares the views that have the same set.
//!
//! No lock is held across a call to rayon: a waiting worker steals jobs, which may want the same lock. The only one
//! that is held while another is taken is the cell of a run, while the world records what its body gave.

mod catalog;
mod changes;
mod columns;
mod draft;
mod error;
mod explain;
mod extension;
mod loader;
mod memo;
mod record;
mod run;
mod shared_map;
mod state;
mod sync;
mod tables;
#[cfg(test)]
mod tests;
mod view;
pub mod world;

pub use catalog::Registry;
pub use changes::Changes;
pub use error::{RegistryError, UnkeptPromise};
pub use explain::{Explanation, ExtensionReport, LoadReason, LoadedDialect};
pub use extension::{Extension, ExtensionError};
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
