//! Growing a state: registering, loading, and committing the extensions that become ready.
//!
//! A draft is private to its thread, so others see all of a commit or none. An extension that fails or conflicts is
//! rejected alone: the rest of the draft stands, and the first error is reported with it.

use std::sync::Arc;

use super::catalog::Entry;
use super::error::Described;
use super::ledger::Event;
use super::run::{Outcome, RunKey, Runs};
use super::state::State;
use super::{Changes, Extension, LoadReason, Registry, RegistryError};
use crate::DialectDef;

pub(super) struct Draft {
    pub state: State,
    pub events: Vec<Event>,
    ready: Vec<RunKey>,
    build_only: bool,
}

impl Draft {
    pub fn new(state: State, build_only: bool) -> Self {
        Self { state, events: Vec::new(), ready: Vec::new(), build_only }
    }

    /// Adds all of `registry`, or on an error none of it.
    pub fn append(&mut self, registry: &Registry) -> Result<(), RegistryError> {
        self.state.registry.check_against(registry)?;
        self.add_entries(registry);
        Ok(())
    }

    /// Registers and loads `dialect`.
    pub fn require(&mut self, dialect: &'static DialectDef, reason: LoadReason) -> Result<(), RegistryError> {
        if self.state.registry.find_dialect(dialect.name().as_bytes()) != Some(dialect) {
            self.append(Registry::new().add_dialect(dialect))?;
        }
        self.load(dialect, reason);
        Ok(())
    }

    /// Adds all that `other` has. What was rejected there has been reported, and stays rejected.
    pub fn merge(&mut self, other: &State) -> Result<(), RegistryError> {
        self.append(&other.registry)?;
        for (key, changes) in other.runs.iter() {
            match changes {
                _ if self.state.runs.contains_key(key) => {}
                Some(_) => self.ready.push(key.clone()),
                None => self.state.record_run(key.clone(), None),
            }
        }
        other.tables.dialects.values().for_each(|dialect| _ = self.load_alone(dialect));
        Ok(())
    }

    /// Runs and commits ready extensions until none is left, and returns the first error.
    pub fn settle(&mut self, runs: &Runs) -> Result<(), RegistryError> {
        let mut result = Ok(());
        while !self.ready.is_empty() {
            let mut keys = std::mem::take(&mut self.ready);
            keys.retain(|key| !self.state.runs.contains_key(key));
            keys.sort_by(|left, right| left.order().cmp(&right.order()));
            keys.dedup();
            let outcomes = runs.outcomes(&keys);
            for (key, outcome) in keys.into_iter().zip(outcomes) {
                let outcome = outcome.and_then(|changes| self.commit(&key.extension, changes));
                self.state.record_run(key.clone(), outcome.as_ref().ok().cloned());
                if let (Ok(()), Err(error)) = (&result, &outcome) {
                    result = Err(error.clone());
                }
                self.events.push(Event::Ran(key, outcome));
            }
        }
        result
    }

    fn add_entries(&mut self, registry: &Registry) {
        let added: Vec<_> = registry.entries().filter(|&entry| self.state.registry.insert(entry)).collect();
        for entry in added {
            match entry {
                Entry::Extension(extension) if extension.needed_dialects().is_empty() => {
                    let dialects = self.state.tables.dialects.values();
                    self.ready.extend(dialects.filter_map(|dialect| ready_run(&self.state, extension, Some(dialect))));
                }
                Entry::Extension(extension) => self.ready.extend(ready_run(&self.state, extension, None)),
                Entry::Dialect(_) | Entry::Excluded(_) => {}
            }
        }
    }

    /// Loads a registered dialect and its dependencies.
    fn load(&mut self, dialect: &'static DialectDef, reason: LoadReason) {
        // Breadth first, so that a dependency is credited to the nearest dialect that names it.
        let mut pending = std::collections::VecDeque::from([(dialect, reason)]);
        while let Some((dialect, reason)) = pending.pop_front() {
            if self.load_alone(dialect) {
                self.events.push(Event::Loaded(dialect, reason));
                pending.extend(dialect.dependencies.iter().map(|&each| (each, LoadReason::Dependency(dialect.name()))));
            }
        }
    }

    /// Loads just `dialect`, and says whether it is new.
    fn load_alone(&mut self, dialect: &'static DialectDef) -> bool {
        if self.state.tables.has(dialect.into()) {
            return false;
        }
        self.state.tables.load(dialect);
        self.state.progress.add(dialect);
        for extension in self.state.registry.all_extensions() {
            match extension.needed_dialects() {
                [] => self.ready.extend(ready_run(&self.state, extension, Some(dialect))),
                needs if needs.contains(&dialect) => self.ready.extend(ready_run(&self.state, extension, None)),
                _ => {}
            }
        }
        true
    }

    /// Applies all of `changes`, or on an error none.
    fn commit(&mut self, extension: &Extension, changes: Arc<Changes>) -> Outcome {
        self.check_conflicts(extension, &changes)?;
        let mut registry = changes.registry.clone();
        for &dialect in extension.generated_dialects().iter().filter(|_| !self.build_only) {
            if self.state.registry.find_dialect(dialect.name().as_bytes()) != Some(dialect) {
                registry.get_or_insert_default().add_dialect(dialect);
            }
        }
        if let Some(registry) = &registry {
            self.append(registry)?;
        }
        for dialect in &changes.loads {
            self.load(dialect, LoadReason::Extension(extension.shared_id()));
        }
        let tables = &mut self.state.tables;
        changes.definitions.iter().for_each(|&definition| tables.define(definition));
        changes.attached.iter().for_each(|(subject, attached)| tables.interfaces.insert_attached(*subject, attached));
        Ok(changes)
    }

    fn check_conflicts(&self, extension: &Extension, changes: &Changes) -> Result<(), RegistryError> {
        let tables = &self.state.tables;
        // The two IDs are sorted, so that the message is the same whichever came first.
        let rivals = |did_it: &dyn Fn(&Changes) -> bool| {
            let earlier = self.state.committed().filter(|(_, changes)| did_it(changes));
            let mut ids = [earlier.map(|(key, _)| key.extension.id()).min().unwrap_or_default(), extension.id()];
            ids.sort_unstable();
            ids.map(String::from)
        };
        for (subject, attached) in &changes.attached {
            let interface = attached.interface();
            if tables.interfaces.contains(interface, *subject) {
                let [first, second] = rivals(&|earlier| earlier.attaches(interface, *subject));
                let (interface, subject) = (interface.name(), Described(*subject).to_string());
                return Err(RegistryError::AttachedTwice { first, second, interface, subject });
            }
        }
        if let Some(&new) = changes.definitions.iter().find(|&&new| tables.name_is_taken(new)) {
            let [first, second] = rivals(&|earlier| {
                earlier.definitions.iter().any(|old| (old.noun(), old.name()) == (new.noun(), new.name()))
            });
            return Err(RegistryError::DefinedTwice { first, second, subject: Described(new).to_string() });
        }
        Ok(())
    }
}

/// The run of `extension`, unless it is left out or still waits for a dialect.
fn ready_run(state: &State, extension: &Extension, dialect: Option<&'static DialectDef>) -> Option<RunKey> {
    let loaded = extension.needed_dialects().iter().all(|&needed| state.tables.has(needed.into()));
    (loaded && !state.registry.excludes(extension.id())).then(|| RunKey { extension: extension.clone(), dialect })
}
