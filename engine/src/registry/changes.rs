//! What the body of an extension asks for.

use super::Registry;
use super::columns::Attached;
use super::error::Described;
use super::extension::{Dialects, Extension};
use super::world::{AttachedPattern, Attachment};
use crate::rewrite::NamedPattern;
use crate::{AttrDef, Builder, DialectDef, HashMap, HashSet, Interface, Op, OpDef, Subject, TypeDef};

/// What an extension asks for. All of it takes effect after the body returns, or none of it does.
pub struct Changes {
    dialects: Dialects,
    pub(super) attachments: Vec<Attachment>,
    pub(super) patterns: Vec<AttachedPattern>,
    pub(super) definitions: Vec<Subject>,
    pub(super) loads: Vec<&'static DialectDef>,
    pub(super) registry: Option<Registry>,
}

impl Changes {
    pub(super) fn new(dialects: Dialects) -> Self {
        Self {
            dialects,
            attachments: Vec::new(),
            patterns: Vec::new(),
            definitions: Vec::new(),
            loads: Vec::new(),
            registry: None,
        }
    }

    /// The dialects that the extension runs for: those it needs, sorted by name, or else the one that has loaded.
    pub fn dialects(&self) -> &[&'static DialectDef] {
        &self.dialects
    }

    /// Attaches `interface` to a dialect, op, type or attribute.
    pub fn attach<I: Interface>(&mut self, subject: impl Into<Subject>, interface: I) -> &mut Self {
        self.attachments.push(Attachment { subject: subject.into(), value: Attached::new(interface) });
        self
    }

    /// Attaches one value of an interface to each of `subjects`.
    pub fn attach_all<I: Interface>(
        &mut self,
        subjects: impl IntoIterator<Item: Into<Subject>>,
        interface: I,
    ) -> &mut Self {
        let shared = Attached::new(interface);
        let attachment = |subject: Subject| Attachment { subject, value: shared.clone() };
        self.attachments.extend(subjects.into_iter().map(Into::into).map(attachment));
        self
    }

    /// Gives the ops of the kind `root` a further canonicalization pattern. It is tried after the op's own, and
    /// `--canonicalize` can turn it off by `name`.
    pub fn attach_pattern(
        &mut self,
        root: &'static OpDef,
        name: &str,
        rewrite: impl Fn(Op, &mut Builder<'_>) -> Option<()> + Send + Sync + 'static,
    ) -> &mut Self {
        self.patterns.push(AttachedPattern { root, pattern: NamedPattern::new(name, rewrite) });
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

    fn define(&mut self, definition: Subject) -> &mut Self {
        self.definitions.push(definition);
        self.load(definition.dialect())
    }

    /// Refuses what would be wrong in every view.
    pub(super) fn check(&self) -> Result<(), String> {
        self.check_attachments()?;
        self.check_patterns()?;
        self.check_definitions()
    }

    fn check_attachments(&self) -> Result<(), String> {
        let mut seen = HashSet::default();
        for attachment in &self.attachments {
            let interface = attachment.interface();
            let name = interface.name();
            let described = Described(attachment.subject);
            if attachment.subject.own_interfaces().iter().any(|own| own.interface == interface) {
                return Err(format!("it attaches `{name}` to {described}, which implements that itself"));
            }
            if self.attachments.len() > 1 && !seen.insert((interface, attachment.subject)) {
                return Err(format!("it attaches `{name}` to {described} twice"));
            }
        }
        Ok(())
    }

    fn check_patterns(&self) -> Result<(), String> {
        let mut seen = HashSet::default();
        for AttachedPattern { root, pattern } in &self.patterns {
            let name = pattern.name();
            if root.canonicalize.iter().any(|own| own.name == name) || !seen.insert((*root, name)) {
                return Err(format!("it gives {} a second pattern called `{name}`", Described((*root).into())));
            }
        }
        Ok(())
    }

    fn check_definitions(&self) -> Result<(), String> {
        if self.definitions.is_empty() {
            return Ok(());
        }
        let declared = self.loads.iter().flat_map(|dialect| dialect.definitions());
        let mut names: HashMap<_, _> = declared.map(|def| ((def.noun(), def.name()), def)).collect();
        for &def in &self.definitions {
            let dialect = def.dialect().name();
            let described = Described(def);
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
