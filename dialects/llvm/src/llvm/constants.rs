//! The check that an attribute can be a constant of a type.

use tessir_engine::interned::{AttrKind, element_count};
use tessir_engine::{Attr, Context, Type};

use super::{LlvmType, PoisonAttr, UndefAttr, ZeroAttr, is_float};

/// Whether `value` can be the value of an `llvm.mlir.constant` of type `ty`.
pub(super) fn fits(cx: &Context, value: Attr, ty: Type) -> bool {
    match (value.kind(cx), LlvmType::of(cx, ty)) {
        (AttrKind::Int(_), _) => ty.is_integer(),
        (AttrKind::Float(float), parts) => {
            !matches!(parts, Some(LlvmType::Struct(_) | LlvmType::Target(_)))
                && float_fits(cx, Type::float(float.kind()), innermost(cx, ty).0)
        }
        (AttrKind::String(text, _), Some(LlvmType::Array(len, Type::I8))) => text.bytes(cx).len() as u64 == len,
        (AttrKind::Array(items), Some(LlvmType::Struct(parts))) => parts.fields.is_some_and(|fields| {
            let is_field = |(item, field): (&Attr, Type)| {
                matches!(item.kind(cx), AttrKind::Int(_) | AttrKind::Float(_)) && item.ty(cx) == Some(field)
            };
            fields.iter().len() == items.len() && items.iter().zip(fields.iter()).all(is_field)
        }),
        (AttrKind::Array(items), Some(LlvmType::Array(len, element))) => {
            let is_blank = |item: Attr| {
                [ZeroAttr::ATTR, UndefAttr::ATTR, PoisonAttr::ATTR]
                    .into_iter()
                    .any(|def| item.params(cx, def).is_some())
            };
            let is_compound = matches!(LlvmType::of(cx, element), Some(LlvmType::Struct(_) | LlvmType::Array(..)));
            items.len() as u64 == len
                && is_compound
                && items.iter().all(|&item| is_blank(item) || tessir_engine::recurse(|| fits(cx, item, element)))
        }
        (AttrKind::Dense(_) | AttrKind::DenseResource(..) | AttrKind::Sparse { .. }, _) => {
            let (element, count, is_scalable) = innermost(cx, ty);
            let own = value.ty(cx).unwrap_or(Type::NONE);
            let own_element = own.element_or_self(cx);
            let has_count = match is_scalable {
                true => value.as_dense(cx).is_some_and(|dense| dense.is_splat(cx)),
                false => count == own.shape(cx).and_then(element_count),
            };
            let has_elements = if own_element.is_float() {
                float_fits(cx, own_element, element)
            } else {
                !own_element.is_integer() || element.is_integer()
            };
            element != ty && has_count && has_elements
        }
        (AttrKind::Opaque(..), _) => true,
        _ => false,
    }
}

/// A float may stand for itself or for the integer with its bits.
fn float_fits(cx: &Context, own: Type, ty: Type) -> bool {
    if ty.is_integer() { ty.width() == own.width() } else { ty == own || !ty.is_float() && is_float(cx, ty) }
}

/// What is inside nested arrays and a vector, how many of it there are, and whether that number scales.
fn innermost(cx: &Context, mut ty: Type) -> (Type, Option<i64>, bool) {
    let mut count = Some(1i64);
    while let Some(LlvmType::Array(len, element)) = LlvmType::of(cx, ty) {
        ty = element;
        count = count.and_then(|count| count.checked_mul(len as i64));
    }
    match ty.as_vector(cx) {
        Some(vector) => (
            vector.element,
            count.zip(element_count(vector.shape)).and_then(|(outer, inner)| outer.checked_mul(inner)),
            vector.scalable.contains(&true),
        ),
        None => (ty, count, false),
    }
}
