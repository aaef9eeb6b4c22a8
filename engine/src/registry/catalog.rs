//! The registry: a value that names dialects and extensions and loads nothing.

use std::sync::Arc;

use super::record::Record;
use super::run::RunKey;
use super::shared_map::SharedMap;
use super::{Extension, ExtensionReport, Fingerprint, RegistryError};
use crate::DialectDef;
use crate::support::spelling::nearest;

/// The dialects and extensions that a context may load. Cloning it takes constant time.
///
/// Adding never fails. A contradiction, such as one ID with two lists of dialects, is kept and reported by
/// [`Registry::check`] and by whatever the registry is given to.
#[derive(Clone, Default)]
pub struct Registry(Arc<Contents>);

/// A registry only grows: leaving an extension out is one more entry.
#[derive(Clone, Copy, Hash)]
pub(super) enum Entry<'a> {
    Dialect(&'static DialectDef),
    Extension(&'a Extension),
    Excluded(&'a str),
}

/// No result may follow the order of these maps: equal views are shared, whichever order built them.
#[derive(Clone, Default)]
struct Contents {
    dialects: SharedMap<&'static [u8], &'static DialectDef>,
    extensions: SharedMap<Arc<str>, Extension>,
    excluded: SharedMap<Arc<str>, ()>,
    fingerprint: Fingerprint,
    clash: Option<RegistryError>,
}

impl Registry {
    /// An empty registry.
    pub fn new() -> Self {
        Self::default()
    }

    /// Registers a dialect and those that it depends on, without loading them.
    pub fn add_dialect(&mut self, dialect: &'static DialectDef) -> &mut Self {
        let mut pending = vec![dialect];
        while let Some(dialect) = pending.pop() {
            if self.insert(Entry::Dialect(dialect)) {
                pending.extend(dialect.dependencies);
            }
        }
        self
    }

    /// Registers an extension. Adding an ID again changes nothing, even with another body.
    pub fn add_extension(&mut self, extension: Extension) -> &mut Self {
        self.insert(Entry::Extension(&extension));
        self
    }

    /// Adds all that `other` names.
    pub fn append(&mut self, other: &Registry) -> &mut Self {
        if self.entries().next().is_none() {
            self.clone_from(other);
            return self;
        }
        if let Err(clash) = self.check_against(other) {
            Arc::make_mut(&mut self.0).clash.get_or_insert(clash);
        }
        for entry in other.entries() {
            self.insert(entry);
        }
        self
    }

    /// Keeps the extension `id` from running, also if a pass or another extension adds it later.
    ///
    /// Any ID is accepted. To catch a misspelt one, look it up with [`Registry::extension`] in a registry of all.
    pub fn without_extension(&mut self, id: &str) -> &mut Self {
        self.insert(Entry::Excluded(id));
        self
    }

    /// The first contradiction that was added, if any.
    pub fn check(&self) -> Result<(), RegistryError> {
        self.0.clash.clone().map_or(Ok(()), Err)
    }

    /// Whether appending this registry to `other` would change nothing. Extensions compare by ID and needed dialects.
    pub fn is_subset_of(&self, other: &Registry) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || self.0.extensions.len() <= other.0.extensions.len()
                && (self.0.clash.is_none() || other.0.clash.is_some())
                && self.entries().all(|entry| other.contains(entry))
    }

    /// The dialect called `name`, or an error that suggests the nearest name.
    pub fn dialect(&self, name: &str) -> Result<&'static DialectDef, RegistryError> {
        self.find_dialect(name.as_bytes())
            .ok_or_else(|| RegistryError::Unregistered { name: name.into(), nearest: self.nearest_dialect(name) })
    }

    /// The registered name that `name` is most likely a misspelling of.
    pub fn nearest_dialect(&self, name: &str) -> Option<&'static str> {
        nearest(name, self.0.dialects.values().map(|dialect| dialect.name()))
    }

    /// The registered dialects, sorted by name.
    pub fn dialects(&self) -> Vec<&'static DialectDef> {
        let mut dialects: Vec<_> = self.0.dialects.values().copied().collect();
        dialects.sort_by_key(|dialect| dialect.name());
        dialects
    }

    /// The extension `id`, even if it is left out, or an error that suggests the nearest ID.
    pub fn extension(&self, id: &str) -> Result<&Extension, RegistryError> {
        self.0.extensions.get(id).ok_or_else(|| RegistryError::UnknownExtension {
            id: id.into(),
            nearest: nearest(id, self.0.extensions.values().map(Extension::id)).map(Into::into),
        })
    }

    /// The extensions that are not left out, sorted by ID.
    pub fn extensions(&self) -> Vec<&Extension> {
        let mut extensions: Vec<_> = self.0.extensions.values().filter(|each| !self.excludes(each.id())).collect();
        extensions.sort_by_key(|extension| extension.id());
        extensions
    }

    /// What each extension needs and would do, sorted by ID. This runs every body, on no context.
    pub fn describe_extensions(&self) -> Vec<ExtensionReport> {
        let dialects = self.dialects();
        let mut record = Record::new();
        let mut reports = Vec::new();
        for extension in self.extensions() {
            let runs_for_each = extension.needed_dialects().is_empty();
            let targets = if runs_for_each { dialects.iter().copied().map(Some).collect() } else { vec![None] };
            let mut report = ExtensionReport::new(extension);
            report.generates = extension.generated_dialects().into();
            for dialect in targets {
                let key = RunKey { extension: extension.clone(), dialect };
                let outcome = key.execute();
                let run = record.add_run(key, outcome);
                report.errors.extend(record.outcome(run).err());
                record.parts(run).for_each(|part| report.include(part));
            }
            reports.push(report.sorted());
        }
        reports
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let dialects = self.0.dialects.values().map(|dialect| Entry::Dialect(dialect));
        let excluded = self.0.excluded.iter().map(|(id, ())| Entry::Excluded(id));
        dialects.chain(self.0.extensions.values().map(Entry::Extension)).chain(excluded)
    }

    pub(super) fn fingerprint(&self) -> Fingerprint {
        self.0.fingerprint
    }

    pub(crate) fn find_dialect(&self, name: &[u8]) -> Option<&'static DialectDef> {
        self.0.dialects.get(name).copied()
    }

    pub(super) fn find_extension(&self, id: &str) -> Option<&Extension> {
        self.0.extensions.get(id)
    }

    pub(super) fn excludes(&self, id: &str) -> bool {
        self.0.excluded.contains_key(id)
    }

    /// Every extension, also those left out, in no particular order.
    pub(super) fn all_extensions(&self) -> impl Iterator<Item = &Extension> {
        self.0.extensions.values()
    }

    /// The error of appending `other`. Of several it is the least, so that the order of entries does not show.
    pub(super) fn check_against(&self, other: &Registry) -> Result<(), RegistryError> {
        other.check()?;
        other.entries().filter_map(|entry| self.clash_with(entry)).min().map_or(Ok(()), Err)
    }

    /// Adds `entry`, and says whether it is new.
    pub(super) fn insert(&mut self, entry: Entry<'_>) -> bool {
        if self.contains(entry) {
            return false;
        }
        let clash = self.clash_with(entry);
        let contents = Arc::make_mut(&mut self.0);
        if let Some(clash) = clash {
            contents.clash.get_or_insert(clash);
            return false;
        }
        match entry {
            Entry::Dialect(dialect) => contents.dialects.insert(dialect.name().as_bytes(), dialect),
            Entry::Extension(extension) => contents.extensions.insert(extension.shared_id(), extension.clone()),
            Entry::Excluded(id) => contents.excluded.insert(id.into(), ()),
        }
        contents.fingerprint.add(entry);
        true
    }

    fn contains(&self, entry: Entry<'_>) -> bool {
        match entry {
            Entry::Dialect(dialect) => self.find_dialect(dialect.name().as_bytes()) == Some(dialect),
            Entry::Extension(extension) => self.find_extension(extension.id()) == Some(extension),
            Entry::Excluded(id) => self.excludes(id),
        }
    }

    fn clash_with(&self, entry: Entry<'_>) -> Option<RegistryError> {
        match entry {
            Entry::Dialect(dialect) => {
                let name = dialect.name();
                (self.find_dialect(name.as_bytes())? != dialect).then_some(RegistryError::DialectClash { name })
            }
            Entry::Extension(new) => {
                let old = self.find_extension(new.id()).filter(|&old| old != new)?;
                let [first, second] =
                    [old, new].map(|each| each.needed_dialects().iter().map(|dialect| dialect.name()).collect());
                Some(RegistryError::ExtensionClash { id: new.id().into(), first, second })
            }
            Entry::Excluded(_) => None,
        }
    }
}

impl From<Extension> for Registry {
    fn from(extension: Extension) -> Self {
        let mut registry = Self::new();
        registry.add_extension(extension);
        registry
    }
}

impl std::fmt::Debug for Registry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Registry").field("dialects", &self.dialects()).field("extensions", &self.extensions()).finish()
    }
}
