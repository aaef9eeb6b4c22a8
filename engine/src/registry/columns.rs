//! The interfaces of a view: a column per interface, indexed by the subject's slot.
//!
//! Entries are thin pointers without a type, so that a lookup is two indexed loads and no check. That is sound because
//! an [`InterfaceDef`] stands for exactly one Rust type, and each value is stored under the descriptor of its own type.

#![allow(unsafe_code)]

use std::any::Any;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use super::shared_map::SharedMap;
use crate::def::InterfaceDef;
use crate::{Implementation, Interface, Subject};

static LAST_INTERFACE_SLOT: AtomicU32 = AtomicU32::new(0);
static LAST_SUBJECT_SLOT: AtomicU32 = AtomicU32::new(0);

/// The position of `subject` in every table.
pub(super) fn assign_slot(subject: Subject) -> usize {
    subject.slot().assign(&LAST_SUBJECT_SLOT)
}

/// An interface's value, without its type.
#[derive(Clone)]
pub(super) struct Attached {
    interface: &'static InterfaceDef,
    value: Held,
}

#[derive(Clone)]
enum Held {
    Own(&'static (dyn Any + Send + Sync)),
    Shared(Arc<dyn Any + Send + Sync>),
}

impl Attached {
    /// A value that an extension has made.
    pub fn new<I: Interface>(value: I) -> Self {
        Self { interface: InterfaceDef::of::<I>(), value: Held::Shared(Arc::new(value)) }
    }

    /// A value that a descriptor lists.
    pub fn own(own: Implementation) -> Self {
        Self { interface: own.interface, value: Held::Own(own.value) }
    }

    pub fn interface(&self) -> &'static InterfaceDef {
        self.interface
    }

    pub fn is_own(&self) -> bool {
        matches!(self.value, Held::Own(_))
    }

    pub fn downcast<I: Interface>(&self) -> Option<&I> {
        self.as_any().downcast_ref()
    }

    fn as_any(&self) -> &(dyn Any + Send + Sync) {
        match &self.value {
            Held::Own(value) => *value,
            Held::Shared(value) => &**value,
        }
    }
}

/// Clones share each column until one of them changes it.
#[derive(Clone, Default)]
pub(super) struct Columns {
    columns: Vec<Arc<[Option<Entry>]>>,
    /// Keeps alive every value that is not static, by its address.
    owners: SharedMap<usize, Attached>,
}

#[derive(Clone, Copy)]
struct Entry(NonNull<()>);

// SAFETY: an entry is a shared reference to a value that is `Sync`.
unsafe impl Send for Entry {}
// SAFETY: as above.
unsafe impl Sync for Entry {}

impl Columns {
    #[inline]
    pub fn get<I: Interface>(&self, subject: Subject) -> Option<&I> {
        let entry = self.entry(InterfaceDef::of::<I>(), subject)?;
        // SAFETY: the column of `I` holds only values of `I`, each static or owned by `self.owners`, which never
        // shrinks.
        Some(unsafe { entry.0.cast::<I>().as_ref() })
    }

    pub fn contains(&self, interface: &InterfaceDef, subject: Subject) -> bool {
        self.entry(interface, subject).is_some()
    }

    /// Gives `subject` the value `attached`, in place of any that it has.
    pub fn insert(&mut self, subject: Subject, attached: &Attached) {
        let value = NonNull::from(attached.as_any()).cast();
        if !attached.is_own() && !self.owners.contains_key(&value.addr().get()) {
            self.owners.insert(value.addr().get(), attached.clone());
        }
        self.set(attached.interface, subject, Entry(value));
    }

    #[inline]
    fn entry(&self, interface: &InterfaceDef, subject: Subject) -> Option<Entry> {
        *self.columns.get(interface.slot.peek())?.get(subject.slot().peek())?
    }

    fn set(&mut self, interface: &InterfaceDef, subject: Subject, entry: Entry) {
        let position = interface.slot.assign(&LAST_INTERFACE_SLOT);
        let row = assign_slot(subject);
        if self.columns.len() <= position {
            self.columns.resize_with(position + 1, Arc::default);
        }
        let column = &mut self.columns[position];
        if column.len() <= row {
            let added = (row + 1).next_power_of_two() - column.len();
            *column = column.iter().copied().chain(std::iter::repeat_n(None, added)).collect();
        }
        Arc::make_mut(column)[row] = Some(entry);
    }
}
