//! Growing a state: registering, loading, and committing the extensions that become ready.
//!
//! A draft is private to its thread, so others see all of a commit or none. An extension that fails or conflicts is
//! rejected alone: the rest of the draft stands, and the first error is reported with it.

use bevy_ecs::entity::Entity;

use super::catalog::Entry;
use super::error::Described;
use super::record::Record;
use super::run::{RunKey, Runs};
use super::state::State;
use super::sync::Mutex;
use super::tables::Part;
use super::{Extension, LoadReason, Registry, RegistryError};
use crate::DialectDef;

pub(super) struct Draft<'a> {
    pub state: State,
    record: &'a Mutex<Record>,
    ready: Vec<RunKey>,
    build_only: bool,
}

impl<'a> Draft<'a> {
    pub fn new(state: State, record: &'a Mutex<Record>, build_only: bool) -> Self {
        Self { state, record, ready: Vec::new(), build_only }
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
        for (key, committed) in other.runs.iter() {
            match committed {
                _ if self.state.runs.contains_key(key) => {}
                Some(_) => self.ready.push(key.clone()),
                None => self.state.record_run(key.clone(), None),
            }
        }
        for dialect in other.tables.dialects.values() {
            self.load_alone(dialect, None);
        }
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
            let entities = runs.entities(&keys, self.record);
            for (key, run) in keys.into_iter().zip(entities) {
                let verdict = self.commit(&key.extension, run);
                self.record.lock().judge(run, &verdict);
                self.state.record_run(key, verdict.is_ok().then_some(run));
                result = result.and(verdict);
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
            if self.load_alone(dialect, Some(reason)) {
                pending.extend(dialect.dependencies.iter().map(|&each| (each, LoadReason::Dependency(dialect.name()))));
            }
        }
    }

    /// Loads just `dialect`, and says whether it is new.
    fn load_alone(&mut self, dialect: &'static DialectDef, reason: Option<LoadReason>) -> bool {
        if self.state.tables.has(dialect.into()) {
            return false;
        }
        let mut record = self.record.lock();
        let entity = record.load(dialect, reason);
        record.fill(&mut self.state.tables, entity);
        drop(record);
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

    /// Applies all that `run` asks for, or on an error none of it.
    fn commit(&mut self, extension: &Extension, run: Entity) -> Result<(), RegistryError> {
        let mut additions = self.record.lock().outcome(run)?;
        self.check_conflicts(extension, run)?;
        for &dialect in extension.generated_dialects().iter().filter(|_| !self.build_only) {
            if self.state.registry.find_dialect(dialect.name().as_bytes()) != Some(dialect) {
                additions.registry.get_or_insert_default().add_dialect(dialect);
            }
        }
        if let Some(registry) = &additions.registry {
            self.append(registry)?;
        }
        for dialect in additions.loads {
            self.load(dialect, LoadReason::Extension(extension.shared_id()));
        }
        self.record.lock().fill(&mut self.state.tables, run);
        Ok(())
    }

    fn check_conflicts(&self, extension: &Extension, run: Entity) -> Result<(), RegistryError> {
        let record = self.record.lock();
        let Some(part) = record.parts(run).find(|&part| self.state.tables.conflicts_with(part)) else { return Ok(()) };
        let rivals = self.state.committed().filter(|&(_, run)| record.parts(run).any(|other| other.rivals(part)));
        let earlier = rivals.map(|(key, _)| key.extension.id());
        // The two IDs are sorted, so that the message is the same whichever came first.
        let mut ids = [earlier.min().unwrap_or_default(), extension.id()];
        ids.sort_unstable();
        let [first, second] = ids.map(String::from);
        Err(match part {
            Part::Attachment(attachment) => {
                let subject = Described(attachment.subject).to_string();
                RegistryError::AttachedTwice { first, second, interface: attachment.interface().name(), subject }
            }
            Part::Pattern(attached) => {
                let root = Described(attached.root.into());
                let subject = format!("the pattern `{}` of {root}", attached.pattern.name());
                RegistryError::DefinedTwice { first, second, subject }
            }
            Part::Definition(subject) => {
                RegistryError::DefinedTwice { first, second, subject: Described(subject).to_string() }
            }
            Part::Promise(_) => unreachable!("promises do not conflict"),
        })
    }
}

/// The run of `extension`, unless it is left out or still waits for a dialect.
fn ready_run(state: &State, extension: &Extension, dialect: Option<&'static DialectDef>) -> Option<RunKey> {
    let loaded = extension.needed_dialects().iter().all(|&needed| state.tables.has(needed.into()));
    (loaded && !state.registry.excludes(extension.id())).then(|| RunKey { extension: extension.clone(), dialect })
}
