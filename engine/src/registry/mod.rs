//! What is registered, what is loaded, and the dispatch tables that follow.

use std::sync::Arc;

use crate::{AttrDef, Context, DialectDef, HashMap, Interface, OpDef, Subject, TypeDef};

/// The dialects and extensions that a context may load.
#[derive(Clone, Default)]
pub struct Registry {
    dialects: Vec<&'static DialectDef>,
}

impl Registry {
    /// An empty registry.
    pub fn new() -> Self {
        Self::default()
    }

    /// Registers a dialect, without loading it.
    pub fn add_dialect(&mut self, dialect: &'static DialectDef) -> &mut Self {
        self.dialects.push(dialect);
        self
    }
}

/// Why a dialect loads.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum LoadReason {
    /// The parser met it.
    Parsed,
    /// One of its ops was built.
    Built,
    /// The pass of this name declares it.
    Pass(&'static str),
    /// The program asked for it.
    Requested,
}

/// Why a load or an append failed.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RegistryError {
    /// No dialect of this name is registered.
    #[error("the dialect `{0}` is not registered")]
    Unregistered(String),
}

#[derive(Clone, Default)]
struct Tables {
    dialects: HashMap<&'static [u8], &'static DialectDef>,
    ops: HashMap<&'static [u8], &'static OpDef>,
    types: HashMap<&'static [u8], &'static TypeDef>,
    attrs: HashMap<&'static [u8], &'static AttrDef>,
}

/// The loaded dialects and their interfaces, as one worker sees them.
#[derive(Clone, Default)]
pub struct View(Arc<Tables>);

impl View {
    /// Whether two views are known to be the same, in constant time.
    #[inline]
    pub fn is_same(&self, other: &View) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether `dialect` is loaded.
    #[inline]
    pub fn has(&self, dialect: &'static DialectDef) -> bool {
        self.0.dialects.contains_key(dialect.name().as_bytes())
    }

    /// The loaded dialect called `name`.
    pub fn dialect(&self, name: &[u8]) -> Option<&'static DialectDef> {
        self.0.dialects.get(name).copied()
    }

    /// The loaded op with the full name `name`.
    pub fn op(&self, name: &[u8]) -> Option<&'static OpDef> {
        self.0.ops.get(name).copied()
    }

    /// Every loaded op, in no particular order.
    pub fn ops(&self) -> impl Iterator<Item = &'static OpDef> {
        self.0.ops.values().copied()
    }

    /// The loaded type with the full name `name`.
    pub fn type_def(&self, name: &[u8]) -> Option<&'static TypeDef> {
        self.0.types.get(name).copied()
    }

    /// The loaded attribute with the full name `name`.
    pub fn attr_def(&self, name: &[u8]) -> Option<&'static AttrDef> {
        self.0.attrs.get(name).copied()
    }

    /// The interface `I` of `subject`, its own or attached.
    #[inline]
    pub fn interface<I: Interface>(&self, subject: impl Into<Subject>) -> Option<&I> {
        subject.into().own_interfaces().iter().find(|own| own.interface == I::DEF)?.value.downcast_ref()
    }

    /// Loads the registered dialect called `name`, and returns it; `None` if there is no such dialect.
    pub fn load(
        &mut self,
        cx: &Context,
        name: &[u8],
        _reason: LoadReason,
    ) -> Result<Option<&'static DialectDef>, RegistryError> {
        let found = cx.registry().dialects.iter().copied().find(|dialect| dialect.name().as_bytes() == name);
        found.inspect(|dialect| self.insert(dialect));
        Ok(found)
    }

    fn insert(&mut self, dialect: &'static DialectDef) {
        if self.has(dialect) {
            return;
        }
        let tables = Arc::make_mut(&mut self.0);
        tables.dialects.insert(dialect.name().as_bytes(), dialect);
        tables.ops.extend(dialect.ops.iter().copied().flatten().map(|&def| (def.name().as_bytes(), def)));
        tables.types.extend(dialect.types.iter().map(|&def| (def.name().as_bytes(), def)));
        tables.attrs.extend(dialect.attrs.iter().map(|&def| (def.name().as_bytes(), def)));
        dialect.dependencies.iter().for_each(|dependency| self.insert(dependency));
    }

    /// Registers and loads `dialect`, as a pass does for those that it declares.
    pub fn require(
        &mut self,
        _cx: &Context,
        dialect: &'static DialectDef,
        _reason: LoadReason,
    ) -> Result<(), RegistryError> {
        self.insert(dialect);
        Ok(())
    }

    /// Adds all that `registry` names to this view and to no other.
    pub fn append(&mut self, _cx: &Context, registry: &Registry) -> Result<(), RegistryError> {
        registry.dialects.iter().for_each(|dialect| self.insert(dialect));
        Ok(())
    }

    /// Adds all that `other` has, as at the join of parallel work.
    pub fn merge(&mut self, _cx: &Context, other: &View) -> Result<(), RegistryError> {
        other.0.dialects.values().for_each(|dialect| self.insert(dialect));
        Ok(())
    }
}
