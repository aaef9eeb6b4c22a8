//! The descriptors of a dialect's types and attributes.

use super::{DialectDef, Implementation, Slot};

/// A kind of type that a dialect defines. Declare it as a `static`.
pub struct TypeDef {
    dialect: &'static DialectDef,
    name: &'static str,
    pub(crate) interfaces: &'static [Implementation],
    pub(crate) slot: Slot,
}

/// A kind of attribute that a dialect defines. Declare it as a `static`.
pub struct AttrDef {
    dialect: &'static DialectDef,
    name: &'static str,
    pub(crate) interfaces: &'static [Implementation],
    pub(crate) slot: Slot,
}

macro_rules! shared_methods {
    ($($def:ty),*) => {$(
        impl $def {
            /// A descriptor with the full name `name`, such as `llvm.ptr`.
            pub const fn new(dialect: &'static DialectDef, name: &'static str) -> Self {
                Self { dialect, name, interfaces: &[], slot: Slot::new() }
            }

            /// The interfaces that it implements itself.
            pub const fn implements(self, interfaces: &'static [Implementation]) -> Self {
                Self { interfaces, ..self }
            }

            /// Its full name.
            pub const fn name(&self) -> &'static str {
                self.name
            }

            /// Its dialect.
            pub const fn dialect(&self) -> &'static DialectDef {
                self.dialect
            }

            pub(crate) fn has_alias(&self) -> bool {
                false
            }
        }
    )*};
}

shared_methods!(TypeDef, AttrDef);
