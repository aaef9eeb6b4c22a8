//! The context: interned values and the registry, shared by all the IR of one compilation or one service.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::ir::intern::Interner;
use crate::{Registry, View};

/// Owns types, attributes and loaded dialects. Cloning it gives another handle to the same context.
#[derive(Clone)]
pub struct Context(Arc<Shared>);

struct Shared {
    interner: Interner,
    registry: Registry,
    allow_unregistered: AtomicBool,
}

impl Context {
    /// A context that can load what `registry` names.
    pub fn new(registry: &Registry) -> Self {
        let allow_unregistered = AtomicBool::new(false);
        Self(Arc::new(Shared { interner: Interner::default(), registry: registry.clone(), allow_unregistered }))
    }

    /// Lets ops, types and attributes of unregistered dialects pass through in generic form.
    pub fn allow_unregistered_dialects(&self, allow: bool) {
        self.0.allow_unregistered.store(allow, Ordering::Relaxed);
    }

    /// Whether unregistered dialects are allowed.
    pub fn allows_unregistered_dialects(&self) -> bool {
        self.0.allow_unregistered.load(Ordering::Relaxed)
    }

    /// The view that a new module starts with.
    pub fn base_view(&self) -> View {
        View::default()
    }

    /// Whether two handles name one context.
    pub fn is_same(&self, other: &Context) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    #[inline]
    pub(crate) fn interner(&self) -> &Interner {
        &self.0.interner
    }

    pub(crate) fn registry(&self) -> &Registry {
        &self.0.registry
    }
}
