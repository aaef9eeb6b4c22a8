//! Constraints on the types of operands and results, and the common ones.

use crate::interned::TypeKind;
use crate::{Context, Type};

/// A set of types, with the words that an error uses for it.
pub struct TypeConstraint {
    pub(crate) summary: &'static str,
    pub(crate) accepts: fn(&Context, Type) -> bool,
}

impl TypeConstraint {
    /// The types that `accepts` is true of. `summary` follows "must be" in an error.
    pub const fn new(summary: &'static str, accepts: fn(&Context, Type) -> bool) -> Self {
        Self { summary, accepts }
    }

    /// Whether `ty` is in the set.
    #[inline]
    pub fn accepts(&self, cx: &Context, ty: Type) -> bool {
        (self.accepts)(cx, ty)
    }
}

/// The element type of a vector or tensor; any other type is its own.
#[inline]
pub fn scalar_of(cx: &Context, ty: Type) -> Type {
    if ty.is_number() || ty.is_memref(cx) { ty } else { ty.element_or_self(cx) }
}

/// For a derived type: `i1`, in the shape of `ty`.
pub fn bool_like(cx: &Context, ty: Type) -> Option<Type> {
    Some(ty.with_element(cx, Type::I1))
}

/// For a derived type: the element type of `ty`.
pub fn element_of(cx: &Context, ty: Type) -> Option<Type> {
    ty.element(cx)
}

macro_rules! constraints {
    ($($name:ident = $summary:literal, $accepts:expr;)*) => {$(
        #[doc = concat!("Accepts ", $summary, ".")]
        pub const $name: TypeConstraint = TypeConstraint::new($summary, $accepts);
    )*};
}

constraints! {
    ANY = "any type", |_, _| true;
    INTEGER = "an integer", |_, ty| ty.is_integer();
    SIGNLESS_INT = "a signless integer", |_, ty| ty.is_signless_integer();
    SIGNLESS_INT_OR_INDEX = "a signless integer or an index", |_, ty| ty.is_signless_integer() || ty.is_index();
    FLOAT = "a float", |_, ty| ty.is_float();
    BOOL_LIKE = "i1, or a vector or tensor of i1", |cx, ty| scalar_of(cx, ty) == Type::I1;
    FLOAT_LIKE = "a float, or a vector or tensor of floats", |cx, ty| scalar_of(cx, ty).is_float();
    SIGNLESS_INT_LIKE = "a signless integer, or a vector or tensor of them", |cx, ty| scalar_of(
        cx, ty,
    ).is_signless_integer();
    SIGNLESS_INT_OR_INDEX_LIKE = "a signless integer or an index, or a vector or tensor of them", |cx, ty| {
        let scalar = scalar_of(cx, ty);
        scalar.is_signless_integer() || scalar.is_index()
    };
    VECTOR = "a vector", |cx, ty| ty.as_vector(cx).is_some();
    MEMREF = "a ranked memref", |cx, ty| ty.as_memref(cx).is_some();
    ANY_MEMREF = "a ranked or unranked memref", |cx, ty| ty.is_memref(cx);
    FUNCTION = "a function type", |cx, ty| matches!(ty.kind(cx), TypeKind::Function(_));
}
