//! The registry: a value that names dialects and extensions and loads nothing.

use std::sync::Arc;

use rpds::ListSync;

use super::error::nearest;
use super::{Extension, ExtensionReport, Fingerprint, RegistryError, SharedMap, run, shared_map};
use crate::DialectDef;

/// The dialects and extensions that a context may load. Cloning it takes constant time.
///
/// Adding never fails. A contradiction, such as one ID with two lists of dialects, is kept and reported by
/// [`Registry::check`] and by whatever the registry is given to.
#[derive(Clone, Default)]
pub struct Registry(Arc<Contents>);

/// A registry only grows: leaving an extension out is one more entry.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) enum Entry {
    Dialect(&'static DialectDef),
    Extension(Extension),
    Excluded(Arc<str>),
}

#[derive(Clone)]
struct Contents {
    /// Walking this list does not allocate, as walking a map does. No result may follow its order.
    entries: ListSync<Entry>,
    fingerprint: Fingerprint,
    dialects: SharedMap<&'static [u8], &'static DialectDef>,
    extensions: SharedMap<Arc<str>, Extension>,
    excluded: SharedMap<Arc<str>, ()>,
    /// The extensions that need each dialect, and under `None` those that run for all.
    waiting: SharedMap<Option<&'static DialectDef>, ListSync<Extension>>,
    clash: Option<RegistryError>,
}

impl Default for Contents {
    fn default() -> Self {
        Self {
            entries: ListSync::new_sync(),
            fingerprint: Fingerprint::default(),
            dialects: shared_map(),
            extensions: shared_map(),
            excluded: shared_map(),
            waiting: shared_map(),
            clash: None,
        }
    }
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
            if self.insert(&Entry::Dialect(dialect)) {
                pending.extend(dialect.dependencies);
            }
        }
        self
    }

    /// Registers an extension. Adding an ID again changes nothing, even with another body.
    pub fn add_extension(&mut self, extension: Extension) -> &mut Self {
        self.insert(&Entry::Extension(extension));
        self
    }

    /// Adds all that `other` names.
    pub fn append(&mut self, other: &Registry) -> &mut Self {
        if self.0.entries.is_empty() {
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
        self.insert(&Entry::Excluded(id.into()));
        self
    }

    /// The first contradiction that was added, if any.
    pub fn check(&self) -> Result<(), RegistryError> {
        self.0.clash.clone().map_or(Ok(()), Err)
    }

    /// Whether appending this registry to `other` would change nothing. Extensions compare by ID and needed dialects.
    pub fn is_subset_of(&self, other: &Registry) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || self.0.entries.len() <= other.0.entries.len()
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
        let describe = |extension: &Extension| {
            let mut report = ExtensionReport::new(extension);
            if !extension.needed_dialects().is_empty() {
                report.include(&run::execute(extension, None));
            } else {
                dialects.iter().for_each(|dialect| report.include(&run::execute(extension, Some(dialect))));
            }
            report.sorted()
        };
        self.extensions().into_iter().map(describe).collect()
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.0.entries.iter()
    }

    pub(super) fn fingerprint(&self) -> Fingerprint {
        self.0.fingerprint
    }

    pub(super) fn find_dialect(&self, name: &[u8]) -> Option<&'static DialectDef> {
        self.0.dialects.get(name).copied()
    }

    pub(super) fn find_extension(&self, id: &str) -> Option<&Extension> {
        self.0.extensions.get(id)
    }

    pub(super) fn excludes(&self, id: &str) -> bool {
        !self.0.excluded.is_empty() && self.0.excluded.contains_key(id)
    }

    /// The extensions that need `dialect`, or for `None` those that need none.
    pub(super) fn waiting_for(&self, dialect: Option<&'static DialectDef>) -> impl Iterator<Item = &Extension> {
        self.0.waiting.get(&dialect).into_iter().flatten()
    }

    /// The error of appending `other`. Of several it is the least, so that the order of entries does not show.
    pub(super) fn check_against(&self, other: &Registry) -> Result<(), RegistryError> {
        other.check()?;
        other.entries().filter_map(|entry| self.clash_with(entry)).min().map_or(Ok(()), Err)
    }

    /// Adds `entry`, and says whether it is new.
    pub(super) fn insert(&mut self, entry: &Entry) -> bool {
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
            Entry::Dialect(dialect) => contents.dialects.insert_mut(dialect.name().as_bytes(), dialect),
            Entry::Extension(extension) => contents.index(extension),
            Entry::Excluded(id) => contents.excluded.insert_mut(id.clone(), ()),
        }
        contents.fingerprint.add(entry);
        contents.entries.push_front_mut(entry.clone());
        true
    }

    fn contains(&self, entry: &Entry) -> bool {
        match entry {
            Entry::Dialect(dialect) => self.find_dialect(dialect.name().as_bytes()) == Some(dialect),
            Entry::Extension(extension) => self.find_extension(extension.id()) == Some(extension),
            Entry::Excluded(id) => self.excludes(id),
        }
    }

    fn clash_with(&self, entry: &Entry) -> Option<RegistryError> {
        match entry {
            Entry::Dialect(dialect) => {
                let name = dialect.name();
                (self.find_dialect(name.as_bytes())? != *dialect).then_some(RegistryError::DialectClash { name })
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

impl Contents {
    fn index(&mut self, extension: &Extension) {
        self.extensions.insert_mut(extension.shared_id(), extension.clone());
        let needs = extension.needed_dialects();
        for key in needs.iter().copied().map(Some).chain(needs.is_empty().then_some(None)) {
            match self.waiting.get_mut(&key) {
                Some(waiting) => waiting.push_front_mut(extension.clone()),
                None => self.waiting.insert_mut(key, ListSync::new_sync().push_front(extension.clone())),
            }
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
