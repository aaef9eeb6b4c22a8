//! Running the bodies of extensions: once each, in parallel, and with their panics caught.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bevy_ecs::entity::Entity;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::record::Record;
use super::sync::{MAY_USE_RAYON, Mutex, thread_local};
use super::{Changes, Extension, Hashing, RegistryError};
use crate::DialectDef;

/// How long a thread outside a pool runs bodies itself. Most take microseconds, which is less than waking a pool.
const TIME_BEFORE_WAKING_POOL: Duration = Duration::from_micros(500);
/// Each finished body extends that time, because sharing out bodies this quick costs more than it saves.
const TIME_OF_QUICK_BODY: Duration = Duration::from_micros(5);

thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "loom's macro has no const form")]
    static INSIDE_BODY: Cell<bool> = Cell::new(false);
}

/// An extension and, if it needs none, the dialect that it runs for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct RunKey {
    pub extension: Extension,
    pub dialect: Option<&'static DialectDef>,
}

impl RunKey {
    /// The position in a commit.
    pub fn order(&self) -> (&str, Option<&str>) {
        (self.extension.id(), self.dialect.map(DialectDef::name))
    }

    /// Runs the body now.
    pub fn execute(&self) -> Result<Changes, RegistryError> {
        let was_inside = INSIDE_BODY.with(|inside| inside.replace(true));
        // A failed body's changes are dropped, so nothing that it left half done is seen.
        let result = catch_unwind(AssertUnwindSafe(|| self.extension.changes(self.dialect)));
        INSIDE_BODY.with(|inside| inside.set(was_inside));
        let message = match result {
            Ok(Ok(changes)) => return Ok(changes),
            Ok(Err(error)) => error.to_string(),
            Err(panic) => match panic.downcast_ref::<&str>().copied().or(panic.downcast_ref().map(String::as_str)) {
                Some(message) => format!("it panicked: {message}"),
                None => "it panicked".into(),
            },
        };
        Err(RegistryError::ExtensionFailed { id: self.extension.id().into(), message })
    }
}

/// The entity of a run, once its body has ended. The thread that runs the body holds the lock meanwhile.
type RunCell = Arc<Mutex<Option<Entity>>>;

/// Has each body of a context run once, whichever threads ask for it.
pub(super) struct Runs(Mutex<IndexMap<RunKey, RunCell, Hashing>>);

impl Runs {
    pub fn new() -> Self {
        Self(Mutex::new(IndexMap::default()))
    }

    /// The entity for each key, running the bodies that no thread has run.
    pub fn entities(&self, keys: &[RunKey], record: &Mutex<Record>) -> Vec<Entity> {
        let cells: Vec<_> = {
            let mut cells = self.0.lock();
            cells.reserve(keys.len());
            keys.iter()
                .map(|key| cells.entry(key.clone()).or_insert_with(|| Arc::new(Mutex::new(None))).clone())
                .collect()
        };
        // A body never waits for rayon or for another cell, so waiting for its cell cannot deadlock.
        let entity = |index: usize| {
            *cells[index].lock().get_or_insert_with(|| {
                let outcome = keys[index].execute();
                record.lock().add_run(keys[index].clone(), outcome)
            })
        };
        let mut entities = Vec::with_capacity(keys.len());
        let start = Instant::now();
        let is_in_pool = rayon::current_thread_index().is_some();
        while entities.len() < keys.len() {
            let rest = entities.len()..keys.len();
            let patience = TIME_BEFORE_WAKING_POOL + TIME_OF_QUICK_BODY * rest.start as u32;
            if MAY_USE_RAYON && rest.len() > 1 && (is_in_pool || start.elapsed() > patience) {
                entities.par_extend(rest.into_par_iter().map(entity));
            } else {
                entities.push(entity(rest.start));
            }
        }
        entities
    }
}

/// Refuses a change that a body asks of a context, which could wait for that same body.
pub(super) fn check_outside_body() -> Result<(), RegistryError> {
    if INSIDE_BODY.with(Cell::get) { Err(RegistryError::InsideExtension) } else { Ok(()) }
}
