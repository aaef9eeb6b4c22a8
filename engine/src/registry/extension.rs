//! Extensions: read-only systems, each with an ID.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use bevy_ecs::system::{InMut, IntoSystem, ReadOnlySystem, System};
use smallvec::SmallVec;

use super::{Changes, Fingerprint, world};
use crate::DialectDef;

/// What the body of an extension may fail with. Strings and errors convert to it with `into` or `?`.
pub type ExtensionError = Box<dyn std::error::Error + Send + Sync>;

type Body = dyn Fn(&mut Changes) -> Result<(), ExtensionError> + Send + Sync;
pub(super) type Dialects = SmallVec<[&'static DialectDef; 2]>;

/// Code that adds to dialects that it does not own. It runs once per context, when the dialects it needs have loaded.
///
/// Two extensions are equal if they have the same ID and need the same dialects, whatever their bodies.
#[derive(Clone)]
pub struct Extension(Arc<Parts>);

#[derive(Clone)]
struct Parts {
    id: Arc<str>,
    hash: Fingerprint,
    needs: Dialects,
    generates: Dialects,
    body: Option<Arc<Body>>,
}

impl Extension {
    /// An extension that does nothing yet. Until it [needs](Self::needs) a dialect, it runs for each one that loads.
    pub fn new(id: impl Into<Arc<str>>) -> Self {
        let id = id.into();
        let mut hash = Fingerprint::default();
        hash.add(&id);
        Self(Arc::new(Parts { id, hash, needs: Dialects::new(), generates: Dialects::new(), body: None }))
    }

    /// Makes it wait until all of `dialects` have loaded. This neither registers nor loads them.
    #[must_use]
    pub fn needs(mut self, dialects: &[&'static DialectDef]) -> Self {
        extend_sorted(&mut Arc::make_mut(&mut self.0).needs, dialects);
        self
    }

    /// Declares the dialects whose ops its interfaces or ops create.
    ///
    /// Running the extension registers them. They load when one of their ops is built, or with
    /// [`View::load_generated`](crate::View::load_generated). A build-only context ignores them.
    #[must_use]
    pub fn generates(mut self, dialects: &[&'static DialectDef]) -> Self {
        extend_sorted(&mut Arc::make_mut(&mut self.0).generates, dialects);
        self
    }

    /// Sets the body to a read-only system of `bevy_ecs`. It gets the [`Changes`] as its input, and its queries see the
    /// [entities](world) that the dialects it runs for declare. It may run on any thread, and must neither call rayon
    /// nor use the context.
    ///
    /// ```
    /// use tessir_engine::registry::world::{DefinedOp, InMut, Query};
    /// use tessir_engine::registry::ExtensionError;
    /// use tessir_engine::{Changes, Extension, Traits, interface};
    ///
    /// struct Cheap;
    /// interface!(Cheap);
    ///
    /// fn mark(InMut(changes): InMut<Changes>, ops: Query<&DefinedOp>) -> Result<(), ExtensionError> {
    ///     let cheap = ops.iter().filter(|op| op.0.has(Traits::PURE) && op.0.result_count() == Some(1));
    ///     changes.attach_all(cheap.map(|op| op.0), Cheap);
    ///     Ok(())
    /// }
    ///
    /// let extension = Extension::new("cheap-ops").system(mark);
    /// ```
    #[must_use]
    pub fn system<S, Marker>(self, system: S) -> Self
    where
        S: IntoSystem<InMut<'static, Changes>, Result<(), ExtensionError>, Marker> + Clone + Send + Sync + 'static,
        S::System: ReadOnlySystem,
    {
        self.run(move |changes| {
            let mut world = world::of_dialects(changes.dialects());
            let mut system = IntoSystem::into_system(system.clone());
            system.initialize(&mut world);
            system.run_readonly(changes, &world).map_err(|error| error.to_string())?
        })
    }

    /// Sets the body to the simplest system: one that takes no queries, and so needs no world to run on.
    #[must_use]
    pub fn run(mut self, body: impl Fn(&mut Changes) -> Result<(), ExtensionError> + Send + Sync + 'static) -> Self {
        Arc::make_mut(&mut self.0).body = Some(Arc::new(body));
        self
    }

    /// The ID.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// The dialects that it waits for, sorted by name.
    pub fn needed_dialects(&self) -> &[&'static DialectDef] {
        &self.0.needs
    }

    /// The dialects that it generates, sorted by name.
    pub fn generated_dialects(&self) -> &[&'static DialectDef] {
        &self.0.generates
    }

    pub(super) fn shared_id(&self) -> Arc<str> {
        self.0.id.clone()
    }

    /// Runs the body, for `dialect` if the extension needs none.
    pub(super) fn changes(&self, dialect: Option<&'static DialectDef>) -> Result<Changes, ExtensionError> {
        let dialects = dialect.map_or_else(|| self.0.needs.clone(), |dialect| Dialects::from_slice(&[dialect]));
        let mut changes = Changes::new(dialects);
        if let Some(body) = &self.0.body {
            body(&mut changes)?;
        }
        changes.check()?;
        Ok(changes)
    }
}

fn extend_sorted(list: &mut Dialects, dialects: &[&'static DialectDef]) {
    list.extend_from_slice(dialects);
    list.sort_by_key(|dialect| dialect.name());
    list.dedup();
}

impl PartialEq for Extension {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.id == other.0.id && self.0.needs == other.0.needs
    }
}

impl Eq for Extension {}

impl Hash for Extension {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash.hash(state);
    }
}

impl std::fmt::Debug for Extension {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Extension").field("id", &self.id()).field("needs", &self.0.needs).finish_non_exhaustive()
    }
}
