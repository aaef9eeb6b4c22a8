//! The descriptors of a dialect's types and attributes.

use super::run_time::Data;
use super::{DialectDef, Implementation, Slot};
use crate::text::{AttrPrinter, Parser};
use crate::{Attr, Context, Result, Type};

/// What follows the first dot of `name`, or all of it. Parsers compare it for each type, so descriptors keep it.
const fn mnemonic_of(name: &str) -> &str {
    let mut at = 0;
    while at < name.len() {
        if name.as_bytes()[at] == b'.' {
            return name.split_at(at + 1).1;
        }
        at += 1;
    }
    name
}

macro_rules! descriptor {
    ($(#[$doc:meta])* $def:ident of $element:ty { $($field:ident: $kind:ty = $default:expr),* }) => {
        $(#[$doc])*
        pub struct $def {
            dialect: &'static DialectDef,
            name: &'static str,
            mnemonic: &'static str,
            /// Reads what follows the mnemonic.
            pub parse: fn(&mut Parser<'_>) -> Result<$element>,
            /// Writes what follows the mnemonic.
            pub print: fn(&mut AttrPrinter<'_>, $element),
            pub(crate) alias: Option<fn(&Context, $element) -> Option<String>>,
            pub(crate) interfaces: &'static [Implementation],
            pub(crate) slot: Slot,
            pub(super) data: Data,
            check: Option<CheckParams>,
            $(pub(crate) $field: $kind,)*
        }

        impl $def {
            /// A descriptor with the full name `name`, such as `llvm.ptr`.
            ///
            /// `parse` and `print` handle what follows the mnemonic: the `<1>` of `!llvm.ptr<1>`, or the ` x`, with its
            /// space, of `#gpu<dim x>`. Their results are reused for equal text and equal values, unless `parse`
            /// has asked for a location.
            pub const fn new(
                dialect: &'static DialectDef,
                name: &'static str,
                parse: fn(&mut Parser<'_>) -> Result<$element>,
                print: fn(&mut AttrPrinter<'_>, $element),
            ) -> Self {
                let slot = Slot::new();
                Self {
                    dialect, name, mnemonic: mnemonic_of(name), parse, print,
                    alias: None, interfaces: &[], slot, data: None, check: None,
                    $($field: $default),*
                }
            }

            /// Another descriptor with the same hooks.
            pub(super) fn copy_as(&self, dialect: &'static DialectDef, name: &'static str, data: Data) -> Self {
                Self { dialect, name, mnemonic: mnemonic_of(name), slot: Slot::new(), data, ..*self }
            }

            /// The interfaces that it implements itself.
            pub const fn implements(self, interfaces: &'static [Implementation]) -> Self {
                Self { interfaces, ..self }
            }

            /// Prints the values that `name` has a name for as aliases. The printer numbers names that repeat.
            pub const fn alias(self, name: fn(&Context, $element) -> Option<String>) -> Self {
                Self { alias: Some(name), ..self }
            }

            /// Has the verifier refuse IR in which one of this kind has parameters that `check` refuses.
            pub const fn checked(self, check: CheckParams) -> Self {
                Self { check: Some(check), ..self }
            }

            pub(crate) fn check_params(&self, cx: &Context, params: &[Option<Attr>]) -> Result<(), String> {
                self.check.map_or(Ok(()), |check| check(cx, params))
            }

            /// Its full name.
            pub const fn name(&self) -> &'static str {
                self.name
            }

            /// Its name without that of its dialect.
            pub const fn mnemonic(&self) -> &'static str {
                self.mnemonic
            }

            /// Its dialect.
            pub const fn dialect(&self) -> &'static DialectDef {
                self.dialect
            }

            pub(crate) fn has_alias(&self) -> bool {
                self.alias.is_some()
            }
        }
    };
}

descriptor! {
    /// A kind of type that a dialect defines. [`types!`](crate::types) writes one, or declare it as a `static`.
    TypeDef of Type { in_vectors: bool = false, in_memrefs: bool = false }
}

descriptor! {
    /// A kind of attribute that a dialect defines. Declare it as a `static`.
    AttrDef of Attr {}
}

/// Says what is wrong with the parameters of a type or an attribute.
type CheckParams = fn(&Context, &[Option<Attr>]) -> Result<(), String>;

impl TypeDef {
    /// Lets vectors have elements of this type. Tensors may have those of any dialect's type.
    pub const fn vector_element(self) -> Self {
        Self { in_vectors: true, ..self }
    }

    /// Lets memrefs have elements of this type.
    pub const fn memref_element(self) -> Self {
        Self { in_memrefs: true, ..self }
    }
}
