//! Interfaces: behaviour that generic code asks of a dialect, op, type or attribute.
//!
//! An interface is a struct, usually of function pointers. A descriptor lists the ones that it implements itself;
//! extensions attach the others.

use std::any::Any;

use super::{AttrDef, DialectDef, OpDef, Slot, TypeDef};

/// A struct that can be attached to descriptors. Implement it with [`interface!`](crate::interface).
pub trait Interface: Any + Send + Sync {
    /// The interface's descriptor.
    const DEF: &'static InterfaceDef;
}

/// Makes a struct an [`Interface`].
#[macro_export]
macro_rules! interface {
    ($name:ident) => {
        const _: () = {
            static DEF: $crate::InterfaceDef = $crate::InterfaceDef::new(stringify!($name));
            impl $crate::Interface for $name {
                const DEF: &'static $crate::InterfaceDef = &DEF;
            }
        };
    };
}

/// The identity of an interface.
pub struct InterfaceDef {
    name: &'static str,
    pub(crate) slot: Slot,
}

impl InterfaceDef {
    #[doc(hidden)]
    pub const fn new(name: &'static str) -> Self {
        Self { name, slot: Slot::new() }
    }

    /// The name of the interface's struct.
    pub const fn name(&self) -> &'static str {
        self.name
    }
}

/// An interface's value for the descriptor that lists it.
#[derive(Clone, Copy)]
pub struct Implementation {
    pub(crate) interface: &'static InterfaceDef,
    pub(crate) value: &'static (dyn Any + Send + Sync),
}

impl Implementation {
    /// Wraps `value` for a descriptor's list.
    pub const fn of<I: Interface>(value: &'static I) -> Self {
        Self { interface: I::DEF, value }
    }
}

/// Something that can have interfaces.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Subject {
    /// A dialect.
    Dialect(&'static DialectDef),
    /// A kind of op.
    Op(&'static OpDef),
    /// A kind of type.
    Type(&'static TypeDef),
    /// A kind of attribute.
    Attr(&'static AttrDef),
}

macro_rules! subject_from {
    ($($variant:ident($def:ty)),*) => {$(
        impl From<&'static $def> for Subject {
            #[inline]
            fn from(def: &'static $def) -> Self {
                Self::$variant(def)
            }
        }
    )*};
}

subject_from!(Dialect(DialectDef), Op(OpDef), Type(TypeDef), Attr(AttrDef));

impl Subject {
    #[inline]
    pub(crate) fn slot(self) -> &'static Slot {
        match self {
            Self::Dialect(def) => &def.slot,
            Self::Op(def) => &def.slot,
            Self::Type(def) => &def.slot,
            Self::Attr(def) => &def.slot,
        }
    }

    pub(crate) fn own_interfaces(self) -> &'static [Implementation] {
        match self {
            Self::Dialect(def) => def.interfaces,
            Self::Op(def) => def.interfaces,
            Self::Type(def) => def.interfaces,
            Self::Attr(def) => def.interfaces,
        }
    }
}

/// A dialect's word that an extension attaches an interface.
#[derive(Clone, Copy, Debug)]
pub struct Promise {
    pub(crate) interface: &'static InterfaceDef,
    pub(crate) subject: Subject,
    pub(crate) extension: &'static str,
}

impl Promise {
    /// Promises that the extension with the ID `extension` attaches `I` to `subject`.
    pub const fn new<I: Interface>(subject: Subject, extension: &'static str) -> Self {
        Self { interface: I::DEF, subject, extension }
    }
}
