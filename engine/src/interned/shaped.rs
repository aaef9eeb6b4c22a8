//! Building and querying vectors, tensors and memrefs.

use smallvec::{SmallVec, smallvec};

use super::{Attr, DYNAMIC, MemRefType, TensorType, Type, TypeKind, VectorType};
use crate::Context;

/// The number of elements of a shape, if it is static and the count fits.
pub fn element_count(shape: &[i64]) -> Option<i64> {
    if shape.contains(&0) && !shape.contains(&DYNAMIC) {
        return Some(0);
    }
    shape.iter().try_fold(1i64, |count, &size| if size == DYNAMIC { None } else { count.checked_mul(size) })
}

impl Type {
    /// A vector type with no scalable dimension.
    pub fn vector(cx: &Context, shape: &[i64], element: Type) -> Self {
        let scalable: SmallVec<[bool; 16]> = smallvec![false; shape.len()];
        Self::new(cx, TypeKind::Vector(VectorType { shape, scalable: &scalable, element }))
    }

    /// A ranked tensor type with no encoding.
    pub fn tensor(cx: &Context, shape: &[i64], element: Type) -> Self {
        Self::new(cx, TypeKind::Tensor(TensorType { shape, element, encoding: None }))
    }

    /// A ranked memref type.
    pub fn memref(
        cx: &Context,
        shape: &[i64],
        element: Type,
        layout: Option<Attr>,
        memory_space: Option<Attr>,
    ) -> Self {
        Self::new(cx, TypeKind::MemRef(MemRefType { shape, element, layout, memory_space }))
    }

    /// The parts of a vector type.
    #[inline]
    pub fn as_vector(self, cx: &Context) -> Option<VectorType<'_>> {
        if let TypeKind::Vector(vector) = self.compound(cx)? { Some(*vector) } else { None }
    }

    /// The parts of a ranked tensor type.
    #[inline]
    pub fn as_tensor(self, cx: &Context) -> Option<TensorType<'_>> {
        if let TypeKind::Tensor(tensor) = self.compound(cx)? { Some(*tensor) } else { None }
    }

    /// The parts of a ranked memref type.
    #[inline]
    pub fn as_memref(self, cx: &Context) -> Option<MemRefType<'_>> {
        if let TypeKind::MemRef(memref) = self.compound(cx)? { Some(*memref) } else { None }
    }

    /// Whether this is a tensor type, ranked or not.
    pub fn is_tensor(self, cx: &Context) -> bool {
        matches!(self.compound(cx), Some(TypeKind::Tensor(_) | TypeKind::UnrankedTensor(_)))
    }

    /// Whether this is a memref type, ranked or not.
    pub fn is_memref(self, cx: &Context) -> bool {
        matches!(self.compound(cx), Some(TypeKind::MemRef(_) | TypeKind::UnrankedMemRef(..)))
    }

    /// The shape of a vector, or of a ranked tensor or memref.
    #[inline]
    pub fn shape(self, cx: &Context) -> Option<&[i64]> {
        match self.compound(cx)? {
            TypeKind::Vector(VectorType { shape, .. })
            | TypeKind::Tensor(TensorType { shape, .. })
            | TypeKind::MemRef(MemRefType { shape, .. }) => Some(shape),
            _ => None,
        }
    }

    /// The element type of a vector, tensor or memref.
    #[inline]
    pub fn element(self, cx: &Context) -> Option<Type> {
        match *self.compound(cx)? {
            TypeKind::Vector(VectorType { element, .. })
            | TypeKind::Tensor(TensorType { element, .. })
            | TypeKind::MemRef(MemRefType { element, .. })
            | TypeKind::UnrankedTensor(element)
            | TypeKind::UnrankedMemRef(element, _) => Some(element),
            _ => None,
        }
    }

    /// The element type of a vector, tensor or memref; any other type is its own.
    #[inline]
    pub fn element_or_self(self, cx: &Context) -> Type {
        self.element(cx).unwrap_or(self)
    }

    /// The memory space of a memref, if it is not the default.
    pub fn memory_space(self, cx: &Context) -> Option<Attr> {
        match *self.compound(cx)? {
            TypeKind::MemRef(MemRefType { memory_space, .. }) | TypeKind::UnrankedMemRef(_, memory_space) => {
                memory_space
            }
            _ => None,
        }
    }

    /// The same vector, tensor or memref with other elements; for any other type, `element` itself.
    pub fn with_element(self, cx: &Context, element: Type) -> Type {
        let kind = match self.compound(cx) {
            Some(&TypeKind::Vector(vector)) => TypeKind::Vector(VectorType { element, ..vector }),
            Some(&TypeKind::Tensor(tensor)) => TypeKind::Tensor(TensorType { element, ..tensor }),
            Some(&TypeKind::MemRef(memref)) => TypeKind::MemRef(MemRefType { element, ..memref }),
            Some(TypeKind::UnrankedTensor(_)) => TypeKind::UnrankedTensor(element),
            Some(&TypeKind::UnrankedMemRef(_, space)) => TypeKind::UnrankedMemRef(element, space),
            _ => return element,
        };
        Self::new(cx, kind)
    }
}
