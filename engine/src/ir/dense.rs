//! Building and reading dense arrays and dense elements.

use super::{Attr, AttrKind, DenseArray, DenseElements, Type};
use crate::Context;

impl<'a> DenseElements<'a> {
    /// The bytes that one element of type `element` takes, if dense data can hold that type.
    pub fn element_size(cx: &Context, element: Type) -> Option<usize> {
        match element.as_complex(cx) {
            Some(part) => Some(2 * part.constant_width()?.div_ceil(8) as usize),
            None => Some(element.constant_width()?.div_ceil(8) as usize),
        }
    }

    /// Whether one stored element stands for all.
    pub fn is_splat(self, cx: &Context) -> bool {
        Self::element_size(cx, self.ty.element_or_self(cx)) == Some(self.data.len())
    }

    pub(super) fn collapsed(self, cx: &Context) -> DenseElements<'a> {
        match Self::element_size(cx, self.ty.element_or_self(cx)) {
            Some(size) if size < self.data.len() && self.data[size..] == self.data[..self.data.len() - size] => {
                DenseElements { data: &self.data[..size], ..self }
            }
            _ => self,
        }
    }
}

impl Attr {
    /// `array<i64: ...>`.
    pub fn i64_array(cx: &Context, values: &[i64]) -> Self {
        Self::dense_array(cx, Type::I64, values)
    }

    /// `array<i32: ...>`.
    pub fn i32_array(cx: &Context, values: &[i32]) -> Self {
        Self::dense_array(cx, Type::I32, values)
    }

    fn dense_array<T: bytemuck::Pod>(cx: &Context, element: Type, values: &[T]) -> Self {
        Self::new(
            cx,
            AttrKind::DenseArray(DenseArray { element, len: values.len(), data: bytemuck::cast_slice(values) }),
        )
    }

    /// The values of an `array<i64: ...>`.
    #[inline]
    pub fn as_i64_array(self, cx: &Context) -> Option<&[i64]> {
        self.as_dense_array(cx, Type::I64)
    }

    /// The values of an `array<i32: ...>`.
    #[inline]
    pub fn as_i32_array(self, cx: &Context) -> Option<&[i32]> {
        self.as_dense_array(cx, Type::I32)
    }

    fn as_dense_array<T: bytemuck::Pod>(self, cx: &Context, element: Type) -> Option<&[T]> {
        match self.compound(cx)? {
            AttrKind::DenseArray(array) if array.element == element => bytemuck::try_cast_slice(array.data).ok(),
            _ => None,
        }
    }

    /// The numbers of a `dense<...>`.
    pub fn as_dense(self, cx: &Context) -> Option<DenseElements<'_>> {
        if let AttrKind::Dense(dense) = self.compound(cx)? { Some(*dense) } else { None }
    }
}
