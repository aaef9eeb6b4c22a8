//! A context's [world](super::world): the one record of all that any of its views has loaded and run.
//!
//! Entities are only ever added. Their IDs and the order of a query depend on timing, so every answer that leaves this
//! module is sorted or is a set. The facts do not: each view's history is fixed, and the world is the union of those.

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::prelude::{Component, Entity, QueryState, World};

use super::run::RunKey;
use super::tables::{Part, Tables};
use super::world::{self, AttachedPattern, Attachment, Brings, DefinedDialect, Definition, Promised};
use super::{Changes, Explanation, ExtensionReport, LoadReason, LoadedDialect, Registry, RegistryError};
use crate::{DialectDef, HashMap};

/// On a dialect: why views have loaded it.
#[derive(Component, Default)]
struct Reasons(BTreeSet<LoadReason>);

/// On the run of an extension's body.
#[derive(Component)]
struct Run {
    key: RunKey,
    /// What it adds besides entities, unless it failed.
    outcome: Result<Additions, RegistryError>,
}

/// The dialects and extensions that a run brings.
#[derive(Clone)]
pub(super) struct Additions {
    pub registry: Option<Registry>,
    pub loads: Vec<&'static DialectDef>,
}

/// On a run: what views have made of it. It can commit in one and conflict in another.
#[derive(Component, Default)]
struct Verdicts {
    is_committed: bool,
    errors: BTreeSet<RegistryError>,
}

type AnyPart = (
    Option<&'static Definition>,
    Option<&'static Attachment>,
    Option<&'static AttachedPattern>,
    Option<&'static Promised>,
);

pub(super) struct Record {
    world: World,
    /// An index of the world's dialects.
    dialects: HashMap<&'static DialectDef, Entity>,
    parts: QueryState<AnyPart>,
}

impl Record {
    pub fn new() -> Self {
        let mut world = World::new();
        Self { parts: world.query(), world, dialects: HashMap::default() }
    }

    /// The entity of `dialect`, which a view is loading. A merge gives no reason, since the other view had one.
    pub fn load(&mut self, dialect: &'static DialectDef, reason: Option<LoadReason>) -> Entity {
        let entity = *self.dialects.entry(dialect).or_insert_with(|| {
            let entity = world::spawn_dialect(&mut self.world, dialect);
            self.world.entity_mut(entity).insert(Reasons::default());
            self.parts.update_archetypes(&self.world);
            entity
        });
        self.world.get_mut::<Reasons>(entity).expect("a dialect has reasons").0.extend(reason);
        entity
    }

    /// Spawns the run `key`, with all that it has asked for.
    pub fn add_run(&mut self, key: RunKey, outcome: Result<Changes, RegistryError>) -> Entity {
        let mut brought = Vec::new();
        let outcome = outcome.map(|changes| {
            let world = &mut self.world;
            world::spawn_definitions(world, changes.definitions.into_iter(), &mut brought);
            brought.extend(changes.attachments.into_iter().map(|attachment| world.spawn(attachment).id()));
            brought.extend(changes.patterns.into_iter().map(|pattern| world.spawn(pattern).id()));
            Additions { registry: changes.registry, loads: changes.loads }
        });
        self.parts.update_archetypes(&self.world);
        self.world.spawn((Run { key, outcome }, Brings(brought.into()), Verdicts::default())).id()
    }

    /// What the body of `run` gave.
    pub fn outcome(&self, run: Entity) -> Result<Additions, RegistryError> {
        self.world.get::<Run>(run).expect("it is a run").outcome.clone()
    }

    /// Notes what a view has made of `run`.
    pub fn judge(&mut self, run: Entity, verdict: &Result<(), RegistryError>) {
        let mut verdicts = self.world.get_mut::<Verdicts>(run).expect("it is a run");
        match verdict {
            Ok(()) => verdicts.is_committed = true,
            Err(error) => _ = verdicts.errors.insert(error.clone()),
        }
    }

    /// Queries what the dialect or run `source` brings.
    pub fn parts(&self, source: Entity) -> impl Iterator<Item = Part<'_>> {
        let brought = &self.world.get::<Brings>(source).expect("it is a dialect or a run").0;
        self.parts.iter_many_manual(&self.world, brought.iter()).filter_map(|found| {
            let (definition, attachment, pattern, promised) = found.ok()?;
            let part = definition.map(|definition| Part::Definition(definition.0));
            part.or(attachment.map(Part::Attachment))
                .or(pattern.map(Part::Pattern))
                .or(promised.map(|promised| Part::Promise(promised.0)))
        })
    }

    /// Adds what `source` brings to `tables`.
    pub fn fill(&self, tables: &mut Tables, source: Entity) {
        for part in self.parts(source) {
            tables.add(part);
        }
    }

    pub fn explain(&mut self) -> Explanation {
        Explanation { dialects: self.loaded_dialects(), extensions: self.reports() }
    }

    fn loaded_dialects(&mut self) -> Vec<LoadedDialect> {
        let mut query = self.world.query::<(&DefinedDialect, &Reasons)>();
        let loaded = |(dialect, reasons): (&DefinedDialect, &Reasons)| LoadedDialect {
            dialect: dialect.0,
            reasons: reasons.0.iter().cloned().collect(),
        };
        let mut dialects: Vec<_> = query.iter(&self.world).map(loaded).collect();
        dialects.sort_by_key(|loaded| (loaded.dialect.name(), loaded.reasons.clone()));
        dialects
    }

    /// A report on each extension that a view has committed or rejected, sorted by ID.
    fn reports(&mut self) -> Vec<ExtensionReport> {
        let mut query = self.world.query::<(Entity, &Run, &Verdicts)>();
        let mut reports = BTreeMap::new();
        for (entity, Run { key: RunKey { extension, .. }, .. }, verdicts) in query.iter(&self.world) {
            if !verdicts.is_committed && verdicts.errors.is_empty() {
                continue;
            }
            let needs: Vec<_> = extension.needed_dialects().iter().map(|dialect| dialect.name()).collect();
            let report = reports.entry((extension.id(), needs)).or_insert_with(|| ExtensionReport::new(extension));
            report.errors.extend(verdicts.errors.iter().cloned());
            if verdicts.is_committed {
                self.parts(entity).for_each(|part| report.include(part));
            }
        }
        reports.into_values().map(ExtensionReport::sorted).collect()
    }
}
