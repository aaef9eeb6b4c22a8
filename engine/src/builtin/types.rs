//! A descriptor for each kind of builtin type, so that extensions can attach interfaces to it.

use super::DIALECT;
use crate::interned::TypeKind;
use crate::text::Parser;
use crate::{Body, Context, Interface, Result, Type, TypeDef};

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident = $text:literal for $kind:pat,)*) => {
        $($(#[$doc])* pub static $name: TypeDef = TypeDef::new(&DIALECT, $text, refuse, |_, _| {});)*

        pub(super) static ALL: &[&TypeDef] = &[$(&$name),*];

        impl Type {
            /// The descriptor of the type's kind: its dialect's, or one of [`builtin::types`](crate::builtin::types).
            pub fn def(self, cx: &Context) -> &'static TypeDef {
                match self.kind(cx) {
                    $($kind => &$name,)*
                    TypeKind::Dialect(def, _) => def,
                }
            }
        }
    };
}

kinds! {
    /// Integers of any width and signedness.
    INTEGER = "builtin.integer" for TypeKind::Integer(..),
    /// `index`.
    INDEX = "builtin.index" for TypeKind::Index,
    /// Floats of any format.
    FLOAT = "builtin.float" for TypeKind::Float(_),
    /// `none`.
    NONE = "builtin.none" for TypeKind::None,
    /// Complex numbers.
    COMPLEX = "builtin.complex" for TypeKind::Complex(_),
    /// Function types.
    FUNCTION = "builtin.function" for TypeKind::Function(_),
    /// Tuples.
    TUPLE = "builtin.tuple" for TypeKind::Tuple(_),
    /// Vectors.
    VECTOR = "builtin.vector" for TypeKind::Vector(_),
    /// Ranked tensors.
    TENSOR = "builtin.tensor" for TypeKind::Tensor(_),
    /// Unranked tensors.
    UNRANKED_TENSOR = "builtin.unranked_tensor" for TypeKind::UnrankedTensor(_),
    /// Ranked memrefs.
    MEMREF = "builtin.memref" for TypeKind::MemRef(_),
    /// Unranked memrefs.
    UNRANKED_MEMREF = "builtin.unranked_memref" for TypeKind::UnrankedMemRef(..),
    /// The types of unregistered dialects.
    OPAQUE = "builtin.opaque" for TypeKind::Opaque(..),
}

impl Type {
    /// The interface `I` of the type's kind, its own or attached, as `ir` sees it.
    pub fn interface<I: Interface>(self, ir: &Body) -> Option<&I> {
        ir.view().interface(self.def(ir))
    }
}

fn refuse(p: &mut Parser<'_>) -> Result<Type> {
    Err(p.error("a builtin type is written without `!builtin.`, as in `i32` or `memref<4xf32>`"))
}
