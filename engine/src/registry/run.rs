//! Running the bodies of extensions: once each, in parallel, and with their panics caught.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use rayon::prelude::*;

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
}

/// What a body gave.
pub(super) type Outcome = Result<Arc<Changes>, RegistryError>;

type OutcomeCell = Arc<Mutex<Option<Outcome>>>;

/// The outcome of every run in a context.
pub(super) struct Runs(Mutex<IndexMap<RunKey, OutcomeCell, Hashing>>);

impl Runs {
    pub fn new() -> Self {
        Self(Mutex::new(IndexMap::default()))
    }

    /// The outcome for each key, running the bodies that no thread has run.
    pub fn outcomes(&self, keys: &[RunKey]) -> Vec<Outcome> {
        let cells: Vec<_> = {
            let mut cells = self.0.lock();
            cells.reserve(keys.len());
            keys.iter()
                .map(|key| cells.entry(key.clone()).or_insert_with(|| Arc::new(Mutex::new(None))).clone())
                .collect()
        };
        // A body never waits for rayon or for another cell, so waiting for its cell cannot deadlock.
        let outcome = |index: usize| {
            let RunKey { extension, dialect } = &keys[index];
            cells[index].lock().get_or_insert_with(|| execute(extension, *dialect)).clone()
        };
        let mut outcomes = Vec::with_capacity(keys.len());
        let (start, in_pool) = (Instant::now(), rayon::current_thread_index().is_some());
        while outcomes.len() < keys.len() {
            let rest = outcomes.len()..keys.len();
            let patience = TIME_BEFORE_WAKING_POOL + TIME_OF_QUICK_BODY * rest.start as u32;
            if MAY_USE_RAYON && rest.len() > 1 && (in_pool || start.elapsed() > patience) {
                outcomes.par_extend(rest.into_par_iter().map(outcome));
            } else {
                outcomes.push(outcome(rest.start));
            }
        }
        outcomes
    }
}

/// Refuses a change that a body asks of a context, which could wait for that same body.
pub(super) fn check_outside_body() -> Result<(), RegistryError> {
    if INSIDE_BODY.with(Cell::get) { Err(RegistryError::InsideExtension) } else { Ok(()) }
}

/// Runs a body now.
pub(super) fn execute(extension: &Extension, dialect: Option<&'static DialectDef>) -> Outcome {
    let was_inside = INSIDE_BODY.with(|inside| inside.replace(true));
    // A failed body's changes are dropped, so nothing that it left half done is seen.
    let result = catch_unwind(AssertUnwindSafe(|| extension.changes(dialect).map_err(|error| error.to_string())));
    INSIDE_BODY.with(|inside| inside.set(was_inside));
    let message = match result {
        Ok(Ok(changes)) => return Ok(Arc::new(changes)),
        Ok(Err(message)) => message,
        Err(panic) => match panic.downcast_ref::<&str>().copied().or(panic.downcast_ref().map(String::as_str)) {
            Some(message) => format!("it panicked: {message}"),
            None => "it panicked".into(),
        },
    };
    Err(RegistryError::ExtensionFailed { id: extension.id().into(), message })
}
