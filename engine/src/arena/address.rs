//! Addresses: one handle for an op, value or block anywhere in a module.
//!
//! A body is owned by its op, so that workers get disjoint ones with no lock. The context's `slotmap` gives a body its
//! key and says where it hangs. Both happen on demand: a body gets a key when it is first asked for one, and a tree of
//! bodies is entered when an address is first looked up in it, and kept up to date from then on.

use std::sync::atomic::Ordering;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use slotmap::{Key as _, KeyData, SlotMap};
use smallvec::SmallVec;

use super::handle::Handle;
use super::{Body, Op};
use crate::{Diagnostic, Location};

/// What a body's field holds until it has a key. No key is zero, since versions are odd.
pub(super) const NO_KEY: u64 = 0;

slotmap::new_key_type! {
    struct Slot;
}

/// Names one body for as long as it exists, wherever it moves. Keys depend on timing, so they have no order.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct BodyKey(Slot);

/// An op, or with `H` a value or a block, of any body: that body's key and a handle into it.
///
/// It is looked up from any body around it, in as many steps as there are bodies between. It holds while its body
/// moves. An op that [goes to another body](Body::move_from) gets a new address, which the journal tells.
///
/// ```
/// use tessir_engine::arena::AddressError;
/// use tessir_engine::{Context, Module, Registry};
///
/// let cx = Context::new(&Registry::new());
/// let mut module = Module::parse(&cx, "module { module @outer { module @inner {} } }")?;
/// let mut addresses = Vec::new();
/// module.body().walk_nested(&mut |ir, op| addresses.push(ir.address(op)));
/// let inner = addresses[1];
///
/// let (ir, op) = inner.get_mut(module.ir_mut())?;
/// assert!(op.symbol_name(ir).unwrap().is(ir, "inner"));
/// ir.erase(op);
/// assert_eq!(inner.get(module.ir()).err(), Some(AddressError::Erased));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Address<H = Op> {
    body: BodyKey,
    handle: H,
}

/// Why an [`Address`] or a [`BodyKey`] leads nowhere.
#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
pub enum AddressError {
    /// What it named has been erased, or has gone to another body.
    #[error("the IR at this address was erased")]
    Erased,
    /// Its body exists, but not inside the one that was searched: it is in another module, or a worker has it.
    #[error("the IR at this address is not inside the body that was searched")]
    Elsewhere,
}

impl AddressError {
    /// The error as a diagnostic, at the place that used the address.
    pub fn at(self, location: Location) -> Diagnostic {
        Diagnostic::error(location, self.to_string())
    }
}

impl<H: Handle> Address<H> {
    /// The key of its body.
    pub fn body(self) -> BodyKey {
        self.body
    }

    /// Its handle into that body, unchecked.
    pub fn handle(self) -> H {
        self.handle
    }

    /// Its body, which is `root` or inside it, and its handle, which is live.
    pub fn get(self, root: &Body) -> Result<(&Body, H), AddressError> {
        let ir = root.find(self.body)?;
        if self.handle.is_in(ir) { Ok((ir, self.handle)) } else { Err(AddressError::Erased) }
    }

    /// As [`Self::get`], to edit.
    pub fn get_mut(self, root: &mut Body) -> Result<(&mut Body, H), AddressError> {
        let ir = root.find_mut(self.body)?;
        if self.handle.is_in(ir) { Ok((ir, self.handle)) } else { Err(AddressError::Erased) }
    }
}

/// The op that owns each body with a key, where that has been entered.
type Owners = SlotMap<Slot, Option<Address>>;

/// The keys of one context. Its lock has cache lines of its own, and is never held while a body drops or rayon runs.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Directory(RwLock<Owners>);

impl Directory {
    fn read(&self) -> RwLockReadGuard<'_, Owners> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Owners> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Isolated ops, each in the body of the one before it.
type Path = SmallVec<[Op; 4]>;

impl Body {
    /// The body's key.
    #[inline]
    pub fn key(&self) -> BodyKey {
        self.existing_key().unwrap_or_else(|| self.key_from(&mut self.directory().write()))
    }

    /// The address of an op, value or block of this body.
    ///
    /// # Panics
    /// If it has been erased, or belongs to another body.
    #[track_caller]
    pub fn address<H: Handle>(&self, handle: H) -> Address<H> {
        handle.check(self);
        Address { body: self.key(), handle }
    }

    /// The body that has `key`: this one, or one inside it.
    pub fn find(&self, key: BodyKey) -> Result<&Body, AddressError> {
        Ok(self.follow(key)?.0)
    }

    /// As [`Self::find`], to edit.
    pub fn find_mut(&mut self, key: BodyKey) -> Result<&mut Body, AddressError> {
        let (_, path) = self.follow(key)?;
        Ok(path.into_iter().fold(self, |ir, owner| owner.body_mut(ir)))
    }

    /// The isolated op of this body that has the body with `key` inside it, at any depth. `None` for this body's key.
    pub fn op_around(&self, key: BodyKey) -> Result<Option<Op>, AddressError> {
        Ok(self.follow(key)?.1.first().copied())
    }

    fn follow(&self, key: BodyKey) -> Result<(&Body, Path), AddressError> {
        let path = self.path_to(key)?;
        let found = path.iter().try_fold(self, |ir, &owner| if owner.is_live(ir) { ir.child(owner) } else { None });
        match found {
            Some(body) if body.existing_key() == Some(key) => Ok((body, path)),
            _ => Err(AddressError::Elsewhere),
        }
    }

    /// The way from here to the body that has `key`, as the directory has it.
    fn path_to(&self, mut key: BodyKey) -> Result<Path, AddressError> {
        let own = self.key();
        let mut path = Path::new();
        if key == own {
            return Ok(path);
        }
        if !self.is_entered() {
            self.enter_nested(&mut self.directory().write());
        }
        let owners = self.directory().read();
        if !owners.contains_key(key.0) {
            return Err(AddressError::Erased);
        }
        while key != own {
            // The entries of bodies outside this one may be out of date, and so even form a cycle.
            let owner = owners.get(key.0).copied().flatten().filter(|_| path.len() < owners.len());
            let owner = owner.ok_or(AddressError::Elsewhere)?;
            path.push(owner.handle);
            key = owner.body;
        }
        path.reverse();
        Ok(path)
    }

    #[inline]
    pub(crate) fn existing_key(&self) -> Option<BodyKey> {
        let bits = self.key.load(Ordering::Acquire);
        (bits != NO_KEY).then(|| BodyKey(KeyData::from_ffi(bits).into()))
    }

    fn key_from(&self, owners: &mut Owners) -> BodyKey {
        self.existing_key().unwrap_or_else(|| {
            let slot = owners.insert(None);
            self.key.store(slot.data().as_ffi(), Ordering::Release);
            BodyKey(slot)
        })
    }

    #[inline]
    pub(super) fn release_key(&self) {
        if let Some(key) = self.existing_key() {
            self.directory().write().remove(key.0);
        }
    }

    /// Whether the directory follows the bodies inside this one.
    #[inline]
    pub(crate) fn is_entered(&self) -> bool {
        self.is_entered.load(Ordering::Acquire)
    }

    /// Enters all bodies inside this one. Readers take the lock, so they never see part of that.
    fn enter_nested(&self, owners: &mut Owners) {
        let mut pending = vec![self];
        while let Some(ir) = pending.pop() {
            if !ir.is_entered.swap(true, Ordering::AcqRel) && ir.has_nested_bodies() {
                pending.extend(ir.live_ops().filter_map(|op| ir.enter_child(op, owners)));
            }
        }
    }

    fn enter_child(&self, op: Op, owners: &mut Owners) -> Option<&Body> {
        let control = self.control(op)?;
        let child = control.body.as_deref()?;
        let owner = Address { body: self.key_from(owners), handle: op };
        let key = child.key_from(owners);
        owners[key.0] = Some(owner);
        control.is_entered.store(true, Ordering::Relaxed);
        Some(child)
    }

    /// Tells the directory of the body that `op` has just got, if it follows this one and does not know.
    #[inline]
    pub(super) fn keep_entered(&self, op: Op) {
        if self.is_entered() && self.control(op).is_some_and(|control| !control.is_entered.load(Ordering::Relaxed)) {
            let owners = &mut self.directory().write();
            if let Some(child) = self.enter_child(op, owners) {
                child.enter_nested(owners);
            }
        }
    }

    /// Notes that the body which `op` gets next may not be where the directory has it.
    pub(crate) fn doubt_entry_of(&self, op: Op) {
        if let Some(control) = self.control(op) {
            control.is_entered.store(false, Ordering::Relaxed);
        }
    }
}
