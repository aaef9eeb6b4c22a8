//! A context's part of the registry: its world, the base view, and the views that exist.

use std::sync::{Arc, Weak};

use super::draft::Draft;
use super::record::Record;
use super::run::{Runs, check_outside_body};
use super::state::State;
use super::sync::{Mutex, RwLock};
use super::view::Published;
use super::{Explanation, Fingerprint, LoadReason, Registry, RegistryError, View};
use crate::{DialectDef, HashMap};

pub(crate) struct Loader {
    base: RwLock<View>,
    runs: Runs,
    record: Mutex<Record>,
    /// Finds the view for a set, so that loading in another order does not make another view.
    views: Mutex<HashMap<(Fingerprint, Fingerprint), Weak<Published>>>,
    /// Its address tells this context's views from those of others.
    owner: Arc<()>,
    build_only: bool,
}

/// A view after a change, and the first error of that change. Some errors leave a view that has grown.
#[derive(Clone)]
pub(super) struct Grown {
    pub view: View,
    pub result: Result<(), RegistryError>,
}

impl Loader {
    pub fn new(registry: &Registry, builtin: &'static DialectDef, build_only: bool) -> Result<Self, RegistryError> {
        registry.check()?;
        let owner = Arc::new(());
        let loader = Self {
            base: RwLock::new(View::new(State::new(registry.clone()), owner.clone())),
            runs: Runs::new(),
            record: Mutex::new(Record::new()),
            views: Mutex::new(HashMap::default()),
            owner,
            build_only,
        };
        loader.load(builtin, LoadReason::Builtin)?;
        Ok(loader)
    }

    pub fn base(&self) -> View {
        self.base.read().clone()
    }

    pub fn is_build_only(&self) -> bool {
        self.build_only
    }

    pub fn append(&self, registry: &Registry) -> Result<(), RegistryError> {
        self.change_base(|base| registry.is_subset_of(base.registry()), &|draft| draft.append(registry))
    }

    pub fn load(&self, dialect: &'static DialectDef, reason: LoadReason) -> Result<(), RegistryError> {
        self.change_base(|base| base.has(dialect), &|draft| draft.require(dialect, reason.clone()))
    }

    pub fn explain(&self) -> Explanation {
        self.record.lock().explain()
    }

    /// Refuses a change that this context must not make to `view` now.
    pub(super) fn admit(&self, view: &View) -> Result<(), RegistryError> {
        if view.is_owned_by(&self.owner) { check_outside_body() } else { Err(RegistryError::ForeignView) }
    }

    /// The view that `change` makes of `view`, with every extension that this makes ready.
    pub(super) fn grow(&self, view: &View, change: &dyn Fn(&mut Draft<'_>) -> Result<(), RegistryError>) -> Grown {
        let mut draft = Draft::new(view.state().clone(), &self.record, self.build_only);
        if let Err(error) = change(&mut draft) {
            return Grown { view: view.clone(), result: Err(error) };
        }
        let result = draft.settle(&self.runs);
        Grown { view: self.publish(draft.state), result }
    }

    /// Grows the base with no lock held, and starts again if another thread has replaced it meanwhile.
    fn change_base(
        &self,
        is_done: impl Fn(&View) -> bool,
        change: &dyn Fn(&mut Draft<'_>) -> Result<(), RegistryError>,
    ) -> Result<(), RegistryError> {
        loop {
            let old = match &*self.base.read() {
                base if is_done(base) => return Ok(()),
                base => base.clone(),
            };
            check_outside_body()?;
            let Grown { view, result } = self.grow(&old, change);
            let mut base = self.base.write();
            if base.is_same(&old) {
                *base = view;
                return result;
            }
        }
    }

    fn publish(&self, state: State) -> View {
        let new = View::new(state, self.owner.clone());
        let known = {
            let mut views = self.views.lock();
            if views.len() == views.capacity() {
                views.retain(|_, view| view.strong_count() > 0);
                let live = views.len();
                views.reserve(live);
            }
            let entry = views.entry(new.state().fingerprint()).or_default();
            let known = View::upgrade(entry);
            if known.is_none() {
                *entry = new.downgrade();
            }
            known
        };
        known.filter(|known| known.state().includes(new.state()) && new.state().includes(known.state())).unwrap_or(new)
    }
}
