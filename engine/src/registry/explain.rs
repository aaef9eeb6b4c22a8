//! The registry's account of itself, as data and as text.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use super::tables::Part;
use super::{Extension, RegistryError};
use crate::def::InterfaceDef;
use crate::{DialectDef, OpDef, Subject};

/// Why a dialect loads.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[non_exhaustive]
pub enum LoadReason {
    /// Every context has it.
    Builtin,
    /// The program asked for it.
    Requested,
    /// The parser met it.
    Parsed,
    /// One of its ops was built.
    Built,
    /// The pass of this name declares it.
    Pass(&'static str),
    /// The dialect of this name depends on it.
    Dependency(&'static str),
    /// The extension with this ID loads or generates it.
    Extension(Arc<str>),
}

/// Each dialect that has loaded in a context and each extension that has run. It displays as `--explain-registry`
/// prints.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// Sorted by name.
    pub dialects: Vec<LoadedDialect>,
    /// Sorted by ID.
    pub extensions: Vec<ExtensionReport>,
}

/// A dialect and why it loaded.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct LoadedDialect {
    /// The dialect.
    pub dialect: &'static DialectDef,
    /// Sorted. There are several if separate views loaded it for different reasons.
    pub reasons: Vec<LoadReason>,
}

/// What an extension needs and does. It displays as lines of `--list-extensions`. Every list is sorted.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct ExtensionReport {
    /// Its ID.
    pub id: String,
    /// The dialects that it needs; none if it runs for each.
    pub needs: Vec<&'static DialectDef>,
    /// The dialects that it generates. An [`Explanation`] names only what has loaded, and so leaves these out.
    pub generates: Vec<&'static DialectDef>,
    /// The interfaces that it attaches, and to what.
    pub attaches: Vec<(&'static InterfaceDef, Subject)>,
    /// The ops, types and attributes that it adds.
    pub defines: Vec<Subject>,
    /// The canonicalization patterns that it attaches: the op and the name of each.
    pub patterns: Vec<(&'static OpDef, String)>,
    /// Why it was rejected, if it was.
    pub errors: Vec<RegistryError>,
}

impl ExtensionReport {
    pub(super) fn new(extension: &Extension) -> Self {
        Self {
            id: extension.id().into(),
            needs: extension.needed_dialects().into(),
            generates: Vec::new(),
            attaches: Vec::new(),
            defines: Vec::new(),
            patterns: Vec::new(),
            errors: Vec::new(),
        }
    }

    pub(super) fn include(&mut self, part: Part<'_>) {
        match part {
            Part::Definition(subject) => self.defines.push(subject),
            Part::Attachment(attachment) if attachment.value.is_own() => {}
            Part::Attachment(attachment) => self.attaches.push((attachment.interface(), attachment.subject)),
            Part::Pattern(attached) => self.patterns.push((attached.root, attached.pattern.name().into())),
            Part::Promise(_) => {}
        }
    }

    pub(super) fn sorted(mut self) -> Self {
        self.attaches.sort_by_key(|(interface, subject)| (interface.name(), subject.noun(), subject.name()));
        self.defines.sort_by_key(|subject| (subject.noun(), subject.name()));
        self.defines.dedup();
        self.patterns.sort_by(|left, right| (left.0.name(), &left.1).cmp(&(right.0.name(), &right.1)));
        self.errors.sort();
        self.errors.dedup();
        self
    }
}

impl Display for LoadReason {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Builtin => f.write_str("always loaded"),
            Self::Requested => f.write_str("requested by the program"),
            Self::Parsed => f.write_str("met by the parser"),
            Self::Built => f.write_str("one of its ops was built"),
            Self::Pass(name) => write!(f, "declared by the pass {name}"),
            Self::Dependency(name) => write!(f, "a dependency of {name}"),
            Self::Extension(id) => write!(f, "loaded by the extension {id}"),
        }
    }
}

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for LoadedDialect { dialect, reasons } in &self.dialects {
            writeln!(f, "dialect {}: {}", dialect.name(), joined(reasons))?;
        }
        self.extensions.iter().try_for_each(|report| report.fmt(f))
    }
}

impl Display for ExtensionReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let names = |dialects: &[&DialectDef]| joined(dialects.iter().map(|dialect| dialect.name()));
        match self.needs[..] {
            [] => writeln!(f, "extension {}: runs for each dialect", self.id)?,
            _ => writeln!(f, "extension {}: needs {}", self.id, names(&self.needs))?,
        }
        if !self.generates.is_empty() {
            writeln!(f, "  generates {}", names(&self.generates))?;
        }
        for group in self.attaches.chunk_by(|left, right| left.0 == right.0 && left.1.noun() == right.1.noun()) {
            let (interface, first) = group[0];
            let subjects = joined(group.iter().map(|(_, subject)| subject.name()));
            writeln!(f, "  attaches {} to {} {subjects}", interface.name(), counted(first, group.len()))?;
        }
        for group in self.defines.chunk_by(|left, right| left.noun() == right.noun()) {
            writeln!(f, "  adds {} {}", counted(group[0], group.len()), joined(group.iter().map(|each| each.name())))?;
        }
        for (root, name) in &self.patterns {
            writeln!(f, "  attaches the pattern {name} to op {}", root.name())?;
        }
        self.errors.iter().try_for_each(|error| writeln!(f, "  rejected: {error}"))
    }
}

fn joined(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn counted(subject: Subject, count: usize) -> String {
    format!("{}{}", subject.noun(), if count == 1 { "" } else { "s" })
}
