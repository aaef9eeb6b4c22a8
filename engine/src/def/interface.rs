//! Interfaces: behaviour that generic code asks of a dialect, op, type or attribute.
//!
//! An interface is a struct, usually of function pointers. A descriptor lists the ones that it implements itself;
//! extensions attach the others.

use std::any::Any;
use std::marker::PhantomData;

use super::{AttrDef, DialectDef, OpDef, Slot, TypeDef};

/// A struct that can be attached to descriptors. Implement it with [`interface!`](crate::interface).
pub trait Interface: Any + Send + Sync + Sized {
    #[doc(hidden)]
    const KEY: &'static InterfaceKey<Self>;
}

/// Makes a struct an [`Interface`].
#[macro_export]
macro_rules! interface {
    ($name:ident) => {
        const _: () = {
            static KEY: $crate::def::InterfaceKey<$name> = $crate::def::InterfaceKey::new(stringify!($name));
            impl $crate::Interface for $name {
                const KEY: &'static $crate::def::InterfaceKey<Self> = &KEY;
            }
        };
    };
}

/// The identity of an interface.
pub struct InterfaceDef {
    name: &'static str,
    pub(crate) slot: Slot,
}

/// A descriptor that no other type can claim, which lets dispatch tables hold values without their type.
#[doc(hidden)]
pub struct InterfaceKey<I>(InterfaceDef, PhantomData<fn(I) -> I>);

impl<I> InterfaceKey<I> {
    pub const fn new(name: &'static str) -> Self {
        Self(InterfaceDef { name, slot: Slot::new() }, PhantomData)
    }
}

impl InterfaceDef {
    /// The descriptor of `I`.
    #[inline]
    pub const fn of<I: Interface>() -> &'static Self {
        &I::KEY.0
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
        Self { interface: InterfaceDef::of::<I>(), value }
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
    /// Its full name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dialect(def) => def.name(),
            Self::Op(def) => def.name(),
            Self::Type(def) => def.name(),
            Self::Attr(def) => def.name(),
        }
    }

    /// The dialect that it is or belongs to.
    pub fn dialect(self) -> &'static DialectDef {
        match self {
            Self::Dialect(def) => def,
            Self::Op(def) => def.dialect(),
            Self::Type(def) => def.dialect(),
            Self::Attr(def) => def.dialect(),
        }
    }

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Dialect(_) => "dialect",
            Self::Op(_) => "op",
            Self::Type(_) => "type",
            Self::Attr(_) => "attribute",
        }
    }

    #[inline]
    pub(crate) fn slot(self) -> &'static Slot {
        match self {
            Self::Dialect(def) => &def.slot,
            Self::Op(def) => &def.slot,
            Self::Type(def) => &def.slot,
            Self::Attr(def) => &def.slot,
        }
    }

    /// The interface `I`, if its descriptor lists one. No view is needed for that.
    pub(crate) fn own_interface<I: Interface>(self) -> Option<&'static I> {
        self.own_interfaces().iter().find_map(|own| (own.value as &dyn Any).downcast_ref())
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
        Self { interface: InterfaceDef::of::<I>(), subject, extension }
    }

    /// The promised interface.
    pub const fn interface(&self) -> &'static InterfaceDef {
        self.interface
    }

    /// What it is promised for.
    pub const fn subject(&self) -> Subject {
        self.subject
    }

    /// The ID of the extension that attaches it.
    pub const fn extension(&self) -> &'static str {
        self.extension
    }
}
