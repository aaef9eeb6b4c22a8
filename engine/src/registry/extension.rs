//! Extensions, and the changes that they ask for.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smallvec::SmallVec;

use super::columns::Attached;
use super::error::Described;
use super::{Fingerprint, Registry};
use crate::{AttrDef, DialectDef, HashMap, HashSet, Interface, InterfaceDef, OpDef, Subject, TypeDef};

/// What the body of an extension may fail with. Strings and errors convert to it with `into` or `?`.
pub type ExtensionError = Box<dyn std::error::Error + Send + Sync>;

type Body = dyn Fn(&mut Changes) -> Result<(), ExtensionError> + Send + Sync;
type Dialects = SmallVec<[&'static DialectDef; 2]>;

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

    /// Sets the body. It may run on any thread, and must neither call rayon nor use the context.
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
        let mut changes = Changes {
            dialects: dialect.map_or_else(|| self.0.needs.clone(), |dialect| Dialects::from_slice(&[dialect])),
            attached: Vec::new(),
            definitions: Vec::new(),
            loads: Vec::new(),
            registry: None,
        };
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

/// What an extension asks for. All of it takes effect after the body returns, or none of it does.
pub struct Changes {
    dialects: Dialects,
    pub(super) attached: Vec<(Subject, Attached)>,
    pub(super) definitions: Vec<Subject>,
    pub(super) loads: Vec<&'static DialectDef>,
    pub(super) registry: Option<Registry>,
}

impl Changes {
    /// The dialects that the extension runs for: those it needs, sorted by name, or else the one that has loaded.
    pub fn dialects(&self) -> &[&'static DialectDef] {
        &self.dialects
    }

    /// Attaches `interface` to a dialect, op, type or attribute.
    pub fn attach<I: Interface>(&mut self, subject: impl Into<Subject>, interface: I) -> &mut Self {
        self.attached.push((subject.into(), Attached::new(interface)));
        self
    }

    /// Attaches one value of an interface to each of `subjects`.
    pub fn attach_all<I: Interface>(
        &mut self,
        subjects: impl IntoIterator<Item: Into<Subject>>,
        interface: I,
    ) -> &mut Self {
        let shared = Attached::new(interface);
        self.attached.extend(subjects.into_iter().map(|subject| (subject.into(), shared.clone())));
        self
    }

    /// Adds ops, such as the `OPS` of an `ops!` block, to the dialects that they name.
    pub fn add_ops(&mut self, ops: &[&'static OpDef]) -> &mut Self {
        ops.iter().fold(self, |changes, &op| changes.define(op.into()))
    }

    /// Adds a type to the dialect that it names.
    pub fn add_type(&mut self, def: &'static TypeDef) -> &mut Self {
        self.define(def.into())
    }

    /// Adds an attribute to the dialect that it names.
    pub fn add_attr(&mut self, def: &'static AttrDef) -> &mut Self {
        self.define(def.into())
    }

    /// Registers and loads `dialect`.
    pub fn load(&mut self, dialect: &'static DialectDef) -> &mut Self {
        if !self.loads.contains(&dialect) {
            self.loads.push(dialect);
            self.registry.get_or_insert_default().add_dialect(dialect);
        }
        self
    }

    /// Adds a further extension.
    pub fn add_extension(&mut self, extension: Extension) -> &mut Self {
        self.registry.get_or_insert_default().add_extension(extension);
        self
    }

    /// Adds all that `registry` names.
    pub fn append(&mut self, registry: &Registry) -> &mut Self {
        self.registry.get_or_insert_default().append(registry);
        self
    }

    pub(super) fn attaches(&self, interface: &'static InterfaceDef, subject: Subject) -> bool {
        self.attached.iter().any(|(to, attached)| *to == subject && attached.interface() == interface)
    }

    fn define(&mut self, definition: Subject) -> &mut Self {
        self.definitions.push(definition);
        self.load(definition.dialect())
    }

    /// Refuses what would be wrong in every view.
    fn check(&self) -> Result<(), String> {
        let mut seen = HashSet::default();
        for (subject, attached) in &self.attached {
            let interface = attached.interface();
            let (name, described) = (interface.name(), Described(*subject));
            if subject.own_interfaces().iter().any(|own| own.interface == interface) {
                return Err(format!("it attaches `{name}` to {described}, which implements that itself"));
            }
            if self.attached.len() > 1 && !seen.insert((interface, *subject)) {
                return Err(format!("it attaches `{name}` to {described} twice"));
            }
        }
        if self.definitions.is_empty() {
            return Ok(());
        }
        let declared = self.loads.iter().flat_map(|dialect| dialect.definitions());
        let mut names: HashMap<_, _> = declared.map(|def| ((def.noun(), def.name()), def)).collect();
        for &def in &self.definitions {
            let (dialect, described) = (def.dialect().name(), Described(def));
            if !def.name().strip_prefix(dialect).is_some_and(|rest| rest.starts_with('.')) {
                return Err(format!("it adds {described}, whose name must start with `{dialect}.`"));
            }
            if *names.entry((def.noun(), def.name())).or_insert(def) != def {
                return Err(format!("it adds {described}, which the dialect already has"));
            }
        }
        Ok(())
    }
}
