//! The memref types that tensors get.

use tessir_core_dialects::memref::CastOp;
use tessir_engine::interned::{AttrKind, TypeKind};
use tessir_engine::{Attr, Context, DYNAMIC, Diagnostic, Location, Result, Type};

use super::options::{DefaultSpace, Layout, Options};

/// The memory space of a buffer for the tensor type `ty`, where nothing else tells.
///
/// # Errors
/// If the options allow no default.
pub(super) fn default_space(cx: &Context, ty: Type, options: &Options<'_>, at: Location) -> Result<Option<Attr>> {
    match options.default_space {
        DefaultSpace::Plain => Ok(None),
        DefaultSpace::Encoding => Ok(ty.as_tensor(cx).and_then(|tensor| tensor.encoding)),
        DefaultSpace::Refused => {
            let advice = "make it with a 'bufferization.alloc_tensor' that has one, or drop must-infer-memory-space";
            Err(Diagnostic::error(at, format!("cannot infer the memory space of a '{}'; {advice}", ty.display(cx))))
        }
    }
}

/// The memref with the shape and the elements of `shaped`.
pub(super) fn buffer_type(cx: &Context, shaped: Type, layout: Layout, space: Option<Attr>) -> Type {
    let element = shaped.element_or_self(cx);
    let Some(shape) = shaped.shape(cx) else { return Type::new(cx, TypeKind::UnrankedMemRef(element, space)) };
    let dynamic = || Attr::new(cx, AttrKind::Strided { strides: &vec![DYNAMIC; shape.len()], offset: DYNAMIC });
    Type::memref(cx, shape, element, (layout != Layout::Identity).then(dynamic), space)
}

/// The memref type `ty` with another layout.
pub(super) fn with_layout(cx: &Context, ty: Type, layout: Layout) -> Type {
    buffer_type(cx, ty, layout, ty.memory_space(cx))
}

pub(super) fn is_identity(cx: &Context, ty: Type) -> bool {
    ty.as_memref(cx).is_some_and(|memref| memref.has_identity_layout(cx))
}

/// Whether each memref of type `from` also has the layout of `to`, which has the same shape.
pub(super) fn always_fits(cx: &Context, from: Type, to: Type) -> bool {
    if !CastOp::is_valid(cx, from, to) {
        return false;
    }
    let Some((from, to)) = from.as_memref(cx).zip(to.as_memref(cx)) else { return to.as_memref(cx).is_none() };
    // Dynamic strides of the identity layout still follow from the sizes.
    if to.has_identity_layout(cx) && to.shape.iter().skip(1).any(|&size| size == DYNAMIC) {
        return from.has_identity_layout(cx);
    }
    let Some((from, to)) = from.strides_and_offset(cx).zip(to.strides_and_offset(cx)) else {
        return from.layout == to.layout;
    };
    let fits = |from: i64, to: i64| to == DYNAMIC || from == to;
    fits(from.1, to.1) && from.0.iter().zip(&to.0).all(|(&from, &to)| fits(from, to))
}

/// A type for memrefs of both types, which have one shape. `None` if their memory spaces differ.
pub(super) fn join(cx: &Context, a: Type, b: Type) -> Option<Type> {
    let common = || if a == b { a } else { with_layout(cx, a, Layout::Dynamic) };
    (a.memory_space(cx) == b.memory_space(cx)).then(common)
}
