//! The record of all that any view of a context has loaded and committed, as entities of a `bevy_ecs` world.
//!
//! Passes never query it. Entity IDs and query order depend on timing, so every answer is sorted. The facts themselves
//! do not: each view's history is fixed, and the record is the union of those histories.

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::prelude::{Component, Entity, World};
use indexmap::IndexSet;

use super::run::{Outcome, RunKey};
use super::{Explanation, ExtensionReport, Hashing, LoadReason, LoadedDialect};
use crate::{DialectDef, HashMap};

/// Something that happened in a draft.
pub(super) enum Event {
    Loaded(&'static DialectDef, LoadReason),
    Ran(RunKey, Outcome),
}

#[derive(Component)]
struct Dialect(&'static DialectDef);

#[derive(Component)]
struct Reasons(BTreeSet<LoadReason>);

#[derive(Component)]
struct Run(RunKey, Outcome);

#[derive(Default)]
pub(super) struct Ledger {
    world: World,
    dialects: HashMap<&'static DialectDef, Entity>,
    runs: IndexSet<(RunKey, Option<String>), Hashing>,
}

impl Ledger {
    /// Records the events that are new.
    pub fn record(&mut self, events: Vec<Event>) {
        for event in events {
            match event {
                Event::Loaded(dialect, reason) => {
                    let spawn = || self.world.spawn((Dialect(dialect), Reasons(BTreeSet::new()))).id();
                    let entity = *self.dialects.entry(dialect).or_insert_with(spawn);
                    if let Some(mut reasons) = self.world.get_mut::<Reasons>(entity) {
                        reasons.0.insert(reason);
                    }
                }
                Event::Ran(key, outcome) => {
                    // One run can commit in one view and conflict in another.
                    if self.runs.insert((key.clone(), outcome.as_ref().err().map(ToString::to_string))) {
                        self.world.spawn(Run(key, outcome));
                    }
                }
            }
        }
    }

    pub fn explain(&mut self) -> Explanation {
        let mut dialects: Vec<_> = (self.world.query::<(&Dialect, &Reasons)>().iter(&self.world))
            .map(|(dialect, reasons)| LoadedDialect {
                dialect: dialect.0,
                reasons: reasons.0.iter().cloned().collect(),
            })
            .collect();
        dialects.sort_by_key(|loaded| (loaded.dialect.name(), loaded.reasons.clone()));
        let mut reports = BTreeMap::new();
        for Run(RunKey { extension, .. }, outcome) in self.world.query::<&Run>().iter(&self.world) {
            let needs: Vec<_> = extension.needed_dialects().iter().map(|dialect| dialect.name()).collect();
            reports.entry((extension.id(), needs)).or_insert_with(|| ExtensionReport::new(extension)).include(outcome);
        }
        // What an extension merely generates has not loaded, and an explanation names nothing that has not.
        let reports = reports.into_values().map(|report| ExtensionReport { generates: Vec::new(), ..report.sorted() });
        Explanation { dialects, extensions: reports.collect() }
    }
}
