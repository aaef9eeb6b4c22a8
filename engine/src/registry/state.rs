//! The set that a view stands for, and the tables that follow from it.

use std::sync::Arc;

use super::error::Unkept;
use super::run::RunKey;
use super::shared_map::SharedMap;
use super::tables::Tables;
use super::{Changes, Fingerprint, Registry};

/// What is registered, loaded and committed. A clone shares nearly all of it.
#[derive(Clone)]
pub(super) struct State {
    pub tables: Tables,
    pub registry: Registry,
    /// The changes of each committed run, and `None` for each run that was rejected and is not tried again.
    pub runs: SharedMap<RunKey, Option<Arc<Changes>>>,
    /// Covers the loaded dialects and the runs.
    pub progress: Fingerprint,
}

impl State {
    pub fn new(registry: Registry) -> Self {
        Self { tables: Tables::default(), registry, runs: SharedMap::default(), progress: Fingerprint::default() }
    }

    pub fn fingerprint(&self) -> (Fingerprint, Fingerprint) {
        (self.registry.fingerprint(), self.progress)
    }

    /// Whether `other` has nothing to add to this state.
    pub fn includes(&self, other: &Self) -> bool {
        let covers = |(key, theirs): (&RunKey, &Option<Arc<Changes>>)| {
            self.runs.get(key).is_some_and(|ours| ours.is_some() || theirs.is_none())
        };
        self.tables.includes(&other.tables)
            && other.runs.len() <= self.runs.len()
            && other.registry.is_subset_of(&self.registry)
            && other.runs.iter().all(covers)
    }

    pub fn record_run(&mut self, key: RunKey, changes: Option<Arc<Changes>>) {
        self.progress.add((&key, changes.is_some()));
        self.runs.insert(key, changes);
    }

    /// The committed runs, in no particular order.
    pub fn committed(&self) -> impl Iterator<Item = (&RunKey, &Changes)> {
        self.runs.iter().filter_map(|(key, changes)| Some((key, changes.as_deref()?)))
    }

    /// Why the extension `id` has not attached what it was promised to.
    pub fn why_unkept(&self, id: &str) -> Unkept {
        if self.registry.excludes(id) {
            return Unkept::Excluded;
        }
        let Some(extension) = self.registry.find_extension(id) else { return Unkept::Missing };
        if let Some(dialect) = extension.needed_dialects().iter().find(|&&dialect| !self.tables.has(dialect.into())) {
            return Unkept::Waiting(dialect.name());
        }
        let failed = self.runs.iter().any(|(key, changes)| key.extension == *extension && changes.is_none());
        if failed { Unkept::Failed } else { Unkept::Forgotten }
    }
}
