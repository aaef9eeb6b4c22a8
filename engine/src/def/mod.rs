//! Static descriptors of dialects and of their ops, types and attributes. A descriptor's address is its identity.

pub mod constraint;
mod declare;
mod dialect;
mod element;
mod enums;
#[doc(hidden)]
pub mod hooks;
mod inference;
mod interface;
mod op;
mod parameters;
mod property;
mod run_time;
mod traits;

pub use constraint::TypeConstraint;
pub use dialect::DialectDef;
pub use element::{AttrDef, TypeDef};
pub use enums::Keywords;
pub use inference::OpInputs;
pub use interface::{Implementation, Interface, InterfaceDef, InterfaceKey, Promise, Subject};
pub use op::{
    Arity, DeclaredPattern, EffectTarget, OpDef, OpKind, OpParts, RegionDef, SuccessorDef, Syntax, TypeRule, ValueDef,
    ValueGroups, segment_sizes,
};
pub(crate) use op::{Common, MAX_TYPE_VARS, UNREGISTERED};
pub use parameters::TypeParams;
pub use property::{Presence, PropDef, PropKind, Property, prop};
pub use run_time::DefinitionData;
pub use traits::Traits;

use std::sync::atomic::{AtomicU32, Ordering};

/// A descriptor's position in dispatch tables, given on first use.
///
/// The numbers are dense and shared by the process, but carry no meaning: what is at a position is each context's own.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Slot(AtomicU32);

impl Slot {
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    /// The position, or 0 if none has been given. No table has an entry at 0.
    #[inline]
    pub(crate) fn peek(&self) -> usize {
        self.0.load(Ordering::Relaxed) as usize
    }

    /// The position, taken from `last` if none has been given.
    pub(crate) fn assign(&self, last: &AtomicU32) -> usize {
        if self.peek() == 0 {
            let fresh = last.fetch_add(1, Ordering::Relaxed) + 1;
            _ = self.0.compare_exchange(0, fresh, Ordering::Relaxed, Ordering::Relaxed);
        }
        self.peek()
    }
}

/// Makes descriptors compare and hash by address, and show their names.
macro_rules! identity_by_address {
    ($($def:ty),*) => {$(
        impl PartialEq for $def {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }

        impl Eq for $def {}

        impl std::hash::Hash for $def {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self, state);
            }
        }

        impl std::fmt::Debug for $def {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }
    )*};
}

identity_by_address!(DialectDef, OpDef, TypeDef, AttrDef, InterfaceDef);
