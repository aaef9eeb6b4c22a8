//! The context: interned values and the registry, shared by all the IR of one compilation or one service.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::arena::Directory;
use crate::interned::intern::Interner;
use crate::interned::large::Holdings;
use crate::registry::{Explanation, LoadReason, Loader};
use crate::{DialectDef, Registry, RegistryError, View, builtin};

/// Owns types, attributes and loaded dialects. Cloning it gives another handle to the same context.
#[derive(Clone)]
pub struct Context(Arc<Handle>);

/// Every body counts a reference, so the alignment keeps that count off the cache lines that workers read.
#[repr(align(128))]
struct Handle {
    shared: Arc<Shared>,
    holdings: Holdings,
}

#[repr(align(128))]
struct Shared {
    interner: Interner,
    loader: Loader,
    allow_unregistered: AtomicBool,
    uses_caches: AtomicBool,
    has_dropped_constants: AtomicBool,
    has_had_scratch: AtomicBool,
    directory: Directory,
}

impl Context {
    /// A context that can load what `registry` names. Only `builtin` is loaded.
    ///
    /// # Panics
    ///
    /// Where [`Context::try_new`] gives an error. Use that for a registry that holds other people's extensions.
    #[track_caller]
    pub fn new(registry: &Registry) -> Self {
        match Self::try_new(registry) {
            Ok(cx) => cx,
            Err(error) => panic!("cannot make a context: {error}"),
        }
    }

    /// A new context, or an error if `registry` contradicts itself or an extension that runs for `builtin` fails.
    pub fn try_new(registry: &Registry) -> Result<Self, RegistryError> {
        Self::with_mode(registry, false)
    }

    /// A context for building IR and not transforming it, which ignores the dialects that extensions only generate.
    pub fn build_only(registry: &Registry) -> Result<Self, RegistryError> {
        Self::with_mode(registry, true)
    }

    /// Whether this context comes from [`Context::build_only`].
    pub fn is_build_only(&self) -> bool {
        self.loader().is_build_only()
    }

    /// Lets ops, types and attributes of unregistered dialects pass through in generic form.
    pub fn allow_unregistered_dialects(&self, allow: bool) {
        self.0.shared.allow_unregistered.store(allow, Ordering::Relaxed);
    }

    /// Whether unregistered dialects are allowed.
    pub fn allows_unregistered_dialects(&self) -> bool {
        self.0.shared.allow_unregistered.load(Ordering::Relaxed)
    }

    /// Has all text read, and all ops verified and printed, afresh from now on. That is slower and gives the same
    /// results, so it tests a claim such as [`Traits::CONTEXT_FREE_SYNTAX`](crate::Traits::CONTEXT_FREE_SYNTAX).
    pub fn disable_caches(&self) {
        self.0.shared.uses_caches.store(false, Ordering::Relaxed);
    }

    /// Whether results may be put into caches.
    #[inline]
    pub(crate) fn uses_caches(&self) -> bool {
        self.0.shared.uses_caches.load(Ordering::Relaxed)
    }

    /// Set once any fold has given a constant that could not be built. Until then no body need be asked.
    pub(crate) fn has_dropped_constants(&self) -> &AtomicBool {
        &self.0.shared.has_dropped_constants
    }

    /// Set once any body has had a scratch component. Until then no pass need look for one.
    #[inline]
    pub(crate) fn has_had_scratch(&self) -> &AtomicBool {
        &self.0.shared.has_had_scratch
    }

    pub(crate) fn directory(&self) -> &Directory {
        &self.0.shared.directory
    }

    /// The view that a new module starts with.
    pub fn base_view(&self) -> View {
        self.loader().base()
    }

    /// Adds all that `registry` names to the base view, from any thread at any time.
    ///
    /// Views that already exist see it after [`View::refresh`]. Appending a subset takes no write lock and allocates
    /// nothing. A contradiction changes nothing; an extension that fails is left out, and the rest takes effect.
    pub fn append(&self, registry: &Registry) -> Result<(), RegistryError> {
        self.loader().append(registry)
    }

    /// Registers `dialect` and loads it into the base view.
    pub fn load(&self, dialect: &'static DialectDef) -> Result<(), RegistryError> {
        self.loader().load(dialect, LoadReason::Requested)
    }

    /// Each dialect that has loaded in any view and why, and each extension that has run and what it attached.
    pub fn explain(&self) -> Explanation {
        self.loader().explain()
    }

    /// Whether two handles name one context.
    pub fn is_same(&self, other: &Context) -> bool {
        Arc::ptr_eq(&self.0.shared, &other.0.shared)
    }

    #[inline]
    pub(crate) fn interner(&self) -> &Interner {
        &self.0.shared.interner
    }

    pub(crate) fn loader(&self) -> &Loader {
        &self.0.shared.loader
    }

    /// Another handle to the context, for a new module, with which the large constants that it holds are freed.
    pub(crate) fn for_module(&self) -> Self {
        Self::handle(self.0.shared.clone())
    }

    pub(crate) fn holdings(&self) -> &Holdings {
        &self.0.holdings
    }

    fn handle(shared: Arc<Shared>) -> Self {
        Self(Arc::new(Handle { shared, holdings: Holdings::default() }))
    }

    fn with_mode(registry: &Registry, build_only: bool) -> Result<Self, RegistryError> {
        let loader = Loader::new(registry, &builtin::DIALECT, build_only)?;
        Ok(Self::handle(Arc::new(Shared {
            interner: Interner::default(),
            loader,
            allow_unregistered: AtomicBool::new(false),
            uses_caches: AtomicBool::new(true),
            has_dropped_constants: AtomicBool::new(false),
            has_had_scratch: AtomicBool::new(false),
            directory: Directory::default(),
        })))
    }
}
