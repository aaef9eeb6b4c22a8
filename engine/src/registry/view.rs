//! Views: what one worker sees as loaded.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use super::loader::Grown;
use super::memo::{Answer, Change, Memo};
use super::state::State;
use super::{LoadReason, Registry, RegistryError, UnkeptPromise};
use crate::def::InterfaceDef;
use crate::rewrite::NamedPattern;
use crate::{AttrDef, Context, DialectDef, Interface, OpDef, Subject, TypeDef};

/// The loaded dialects and their interfaces, as one worker sees them. Cloning it takes constant time.
///
/// A change replaces this handle's tables and no others, so what a view holds never depends on what other threads do.
/// If an extension fails, the change reports it and still takes effect, without that extension.
#[derive(Clone)]
pub struct View(Arc<Published>);

/// Every body counts a reference, so the alignment keeps that count off the cache lines that lookups read.
#[repr(align(128))]
pub(super) struct Published {
    id: u64,
    state: State,
    owner: Arc<()>,
    memo: Memo,
}

impl View {
    /// Whether two views are known to be the same, in constant time.
    #[inline]
    pub fn is_same(&self, other: &View) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// A number that no other view of the process has, for caches. It depends on timing.
    #[inline]
    pub(crate) fn id(&self) -> u64 {
        self.0.id
    }

    /// Whether `other` can load exactly what this view can.
    pub(crate) fn has_registry_of(&self, other: &View) -> bool {
        self.is_same(other) || self.registry().fingerprint() == other.registry().fingerprint()
    }

    /// Whether `dialect` is loaded.
    #[inline]
    pub fn has(&self, dialect: &'static DialectDef) -> bool {
        self.defines(dialect)
    }

    /// Whether a dialect, op, type or attribute is loaded. One that an extension adds is, once that has run.
    #[inline]
    pub fn defines(&self, subject: impl Into<Subject>) -> bool {
        self.0.state.tables.has(subject.into())
    }

    /// What this view may load.
    pub fn registry(&self) -> &Registry {
        &self.0.state.registry
    }

    /// The loaded dialect called `name`.
    pub fn dialect(&self, name: &[u8]) -> Option<&'static DialectDef> {
        self.0.state.tables.dialects.get(name).copied()
    }

    /// The loaded dialects, sorted by name.
    pub fn dialects(&self) -> Vec<&'static DialectDef> {
        let mut dialects: Vec<_> = self.0.state.tables.dialects.values().copied().collect();
        dialects.sort_by_key(|dialect| dialect.name());
        dialects
    }

    /// The loaded op with the full name `name`.
    #[inline]
    pub fn op(&self, name: &[u8]) -> Option<&'static OpDef> {
        self.0.state.tables.ops.get(name).copied()
    }

    /// Every loaded op, in no particular order.
    pub fn ops(&self) -> impl Iterator<Item = &'static OpDef> {
        self.0.state.tables.ops.values().copied()
    }

    /// The loaded type with the full name `name`.
    pub fn type_def(&self, name: &[u8]) -> Option<&'static TypeDef> {
        self.0.state.tables.types.get(name).copied()
    }

    /// The loaded attribute with the full name `name`.
    pub fn attr_def(&self, name: &[u8]) -> Option<&'static AttrDef> {
        self.0.state.tables.attrs.get(name).copied()
    }

    /// The interface `I` of `subject`, its own or attached. Where doing without is wrong, use
    /// [`View::promised_interface`].
    #[inline]
    pub fn interface<I: Interface>(&self, subject: impl Into<Subject>) -> Option<&I> {
        self.0.state.tables.interfaces.get(subject.into())
    }

    /// The interface `I` of `subject`; `None` if it is neither implemented nor promised, and an error if only promised.
    #[inline]
    pub fn promised_interface<I: Interface>(&self, subject: impl Into<Subject>) -> Result<Option<&I>, UnkeptPromise> {
        let subject = subject.into();
        match self.interface(subject) {
            None => self.check_no_promise(InterfaceDef::of::<I>(), subject).map(|()| None),
            found => Ok(found),
        }
    }

    /// Whether `subject` has the interface `I` or is promised to get it.
    #[inline]
    pub fn promises_or_implements<I: Interface>(&self, subject: impl Into<Subject>) -> bool {
        let subject = subject.into();
        self.interface::<I>(subject).is_some() || self.promise(InterfaceDef::of::<I>(), subject).is_some()
    }

    /// The canonicalization patterns that extensions have attached to `root`, sorted by name.
    #[inline]
    pub fn attached_patterns(&self, root: &'static OpDef) -> &[NamedPattern] {
        self.0.state.tables.patterns(root)
    }

    /// Loads the registered dialect called `name`, and returns it; `None` if there is no such dialect.
    pub fn load(
        &mut self,
        cx: &Context,
        name: &[u8],
        reason: LoadReason,
    ) -> Result<Option<&'static DialectDef>, RegistryError> {
        let Some(dialect) = self.registry().find_dialect(name) else { return Ok(None) };
        self.require(cx, dialect, reason).map(|()| Some(dialect))
    }

    /// Registers and loads `dialect`, as a pass does for those that it declares.
    pub fn require(
        &mut self,
        cx: &Context,
        dialect: &'static DialectDef,
        reason: LoadReason,
    ) -> Result<(), RegistryError> {
        if self.has(dialect) {
            return Ok(());
        }
        let known = |change: &Change| matches!(change, Change::Load(def, why) if *def == dialect && *why == reason);
        self.step(cx, known, |view| {
            let grown = cx.loader().grow(view, &|draft| draft.require(dialect, reason.clone()));
            (Change::Load(dialect, reason.clone()), grown)
        })
    }

    /// Loads the dialects that are [generated](crate::Extension::generates) by the extensions that have run, as an
    /// interpreter of their ops does before it starts. In a build-only context it does nothing.
    pub fn load_generated(&mut self, cx: &Context) -> Result<(), RegistryError> {
        while !cx.is_build_only() {
            let generated = self.state().committed().flat_map(|(key, _)| {
                key.extension.generated_dialects().iter().map(move |&dialect| (&key.extension, dialect))
            });
            let missing = generated.filter(|(_, dialect)| !self.has(dialect));
            let Some((extension, dialect)) = missing.min_by_key(|(by, dialect)| (by.id(), dialect.name())) else {
                break;
            };
            self.require(cx, dialect, LoadReason::Extension(extension.shared_id()))?;
        }
        Ok(())
    }

    /// Adds all that `registry` names to this view and to no other. It runs the extensions whose dialects are loaded.
    pub fn append(&mut self, cx: &Context, registry: &Registry) -> Result<(), RegistryError> {
        if registry.is_subset_of(self.registry()) {
            return Ok(());
        }
        registry.check()?;
        let known = |change: &Change| {
            matches!(change, Change::Append(known) if known.fingerprint() == registry.fingerprint()
                && known.is_subset_of(registry) && registry.is_subset_of(known))
        };
        self.step(cx, known, |view| {
            (Change::Append(registry.clone()), cx.loader().grow(view, &|draft| draft.append(registry)))
        })
    }

    /// Adds all that `other` has, as at the join of parallel work. Merge in source order, so that errors are in it too.
    #[inline]
    pub fn merge(&mut self, cx: &Context, other: &View) -> Result<(), RegistryError> {
        if self.is_same(other) { Ok(()) } else { self.merge_different(cx, other) }
    }

    /// Takes up what has been appended to the context, or loaded into it, since this view was made.
    pub fn refresh(&mut self, cx: &Context) -> Result<(), RegistryError> {
        self.merge(cx, &cx.base_view())
    }

    fn merge_different(&mut self, cx: &Context, other: &View) -> Result<(), RegistryError> {
        cx.loader().admit(other)?;
        let known = |change: &Change| matches!(change, Change::Merge(view) if view.as_ptr() == Arc::as_ptr(&other.0));
        self.step(cx, known, |view| {
            let grown = match (view, other) {
                (larger, smaller) | (smaller, larger) if larger.state().includes(smaller.state()) => {
                    Grown { view: larger.clone(), result: Ok(()) }
                }
                _ => cx.loader().grow(view, &|draft| draft.merge(other.state())),
            };
            (Change::Merge(other.downgrade()), grown)
        })
    }

    /// Follows the remembered change that is `known`, or else makes and remembers it.
    fn step(
        &mut self,
        cx: &Context,
        known: impl Fn(&Change) -> bool,
        make: impl FnOnce(&View) -> (Change, Grown),
    ) -> Result<(), RegistryError> {
        cx.loader().admit(self)?;
        let Answer { view, result } = self.0.memo.answer(known, || {
            let (change, Grown { view, result }) = make(self);
            (change, Answer { view: (!view.is_same(self)).then_some(view), result })
        });
        if let Some(view) = view {
            *self = view;
        }
        result
    }

    fn promise(&self, interface: &'static InterfaceDef, subject: Subject) -> Option<&'static str> {
        self.state().tables.promises.get(&(interface, subject)).copied()
    }

    fn check_no_promise(&self, interface: &'static InterfaceDef, subject: Subject) -> Result<(), UnkeptPromise> {
        let Some(extension) = self.promise(interface, subject) else { return Ok(()) };
        Err(UnkeptPromise { interface, subject, extension, cause: self.state().why_unkept(extension) })
    }

    pub(super) fn new(state: State, owner: Arc<()>) -> Self {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        Self(Arc::new(Published { id: LAST_ID.fetch_add(1, Ordering::Relaxed) + 1, state, owner, memo: Memo::new() }))
    }

    pub(super) fn state(&self) -> &State {
        &self.0.state
    }

    #[cfg(all(test, tessir_loom))]
    pub(super) fn memo(&self) -> &Memo {
        &self.0.memo
    }

    pub(super) fn is_owned_by(&self, owner: &Arc<()>) -> bool {
        Arc::ptr_eq(&self.0.owner, owner)
    }

    pub(super) fn downgrade(&self) -> Weak<Published> {
        Arc::downgrade(&self.0)
    }

    pub(super) fn upgrade(weak: &Weak<Published>) -> Option<Self> {
        weak.upgrade().map(Self)
    }
}

impl std::fmt::Debug for View {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("View").field(&self.dialects()).finish()
    }
}
