//! The set that a view stands for, and the tables that follow from it.

use bevy_ecs::entity::Entity;

use super::error::Unkept;
use super::run::RunKey;
use super::shared_map::SharedMap;
use super::tables::Tables;
use super::{Fingerprint, Registry};

/// What is registered, loaded and committed. A clone shares nearly all of it.
#[derive(Clone)]
pub(super) struct State {
    pub tables: Tables,
    pub registry: Registry,
    /// The entity of each committed run, and `None` for each run that was rejected and is not tried again.
    pub runs: SharedMap<RunKey, Option<Entity>>,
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
        let covers = |(key, theirs): (&RunKey, &Option<Entity>)| {
            self.runs.get(key).is_some_and(|ours| ours.is_some() || theirs.is_none())
        };
        self.tables.includes(&other.tables)
            && other.runs.len() <= self.runs.len()
            && other.registry.is_subset_of(&self.registry)
            && other.runs.iter().all(covers)
    }

    pub fn record_run(&mut self, key: RunKey, committed: Option<Entity>) {
        self.progress.add((&key, committed.is_some()));
        self.runs.insert(key, committed);
    }

    /// The committed runs, in no particular order.
    pub fn committed(&self) -> impl Iterator<Item = (&RunKey, Entity)> {
        self.runs.iter().filter_map(|(key, &committed)| Some((key, committed?)))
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
        let failed = self.runs.iter().any(|(key, committed)| key.extension == *extension && committed.is_none());
        if failed { Unkept::Failed } else { Unkept::Forgotten }
    }
}
