//! Building and reading dense arrays and dense elements.

use tessir_math::{ApInt, Float};

use super::{Attr, AttrKind, DenseArray, DenseElements, Type, element_count};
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

    /// The number of elements, saturating. A splat can have far more than fit in memory.
    pub fn len(self, cx: &Context) -> usize {
        self.ty.shape(cx).and_then(element_count).map_or(usize::MAX, |count| count as usize)
    }

    /// Whether there are no elements.
    pub fn is_empty(self, cx: &Context) -> bool {
        self.len(cx) == 0
    }

    /// Every element in row-major order, if they are integers or of type `index`.
    pub fn ints(self, cx: &Context) -> Option<impl ExactSizeIterator<Item = ApInt> + Clone + use<'a>> {
        let element = self.ty.element(cx).filter(|element| element.is_int_or_index())?;
        let width = element.constant_width()?;
        Some(self.chunks(cx).map(move |bytes| ApInt::from_le_bytes(width, bytes)))
    }

    /// Every element in row-major order, if they are floats.
    pub fn floats(self, cx: &Context) -> Option<impl ExactSizeIterator<Item = Float> + Clone + use<'a>> {
        let kind = self.ty.element(cx)?.as_float()?;
        Some(self.chunks(cx).map(move |bytes| Float::from_bits(kind, low_bits(bytes))))
    }

    /// The element at a row-major position. A complex number is an array of its two parts.
    pub fn get(self, cx: &Context, index: usize) -> Option<Attr> {
        let element = self.ty.element(cx).filter(|_| index < self.len(cx))?;
        scalar(cx, element, self.chunk(Self::element_size(cx, element)?, index))
    }

    /// The value of all elements, if they are equal.
    pub fn splat_value(self, cx: &Context) -> Option<Attr> {
        scalar(cx, self.ty.element(cx).filter(|_| self.is_splat(cx))?, self.data)
    }

    fn chunks(self, cx: &Context) -> impl ExactSizeIterator<Item = &'a [u8]> + Clone + use<'a> {
        let size = Self::element_size(cx, self.ty.element_or_self(cx)).unwrap_or(0);
        (0..self.len(cx)).map(move |index| self.chunk(size, index))
    }

    fn chunk(self, size: usize, index: usize) -> &'a [u8] {
        if self.data.len() == size { self.data } else { &self.data[index * size..][..size] }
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
    /// `dense<scalar> : ty`. A complex number is an array of its two parts.
    ///
    /// # Panics
    /// If `scalar` is not a number of the element type of `ty`.
    pub fn splat(cx: &Context, ty: Type, scalar: Attr) -> Self {
        let element = ty.element(cx).expect("a splat has a shaped type");
        let (part_type, parts) = match (element.as_complex(cx), scalar.as_array(cx)) {
            (Some(part), Some(parts @ [_, _])) => (part, parts),
            _ => (element, std::slice::from_ref(&scalar)),
        };
        let mut data = Vec::new();
        for part in parts {
            match part.kind(cx) {
                AttrKind::Int(int) if int.ty() == part_type => int.value().write_le_bytes(&mut data),
                AttrKind::Float(value) if Type::float(value.kind()) == part_type => write_float(value, &mut data),
                _ => panic!("`{}` is not an element of `{}`", scalar.display(cx), ty.display(cx)),
            }
        }
        Self::new(cx, AttrKind::Dense(DenseElements { ty, data: &data }))
    }

    /// `dense<[values]> : ty`, from every element in row-major order, or from one for all.
    ///
    /// # Panics
    /// If the values' width or number does not suit `ty`.
    pub fn dense_ints(cx: &Context, ty: Type, values: impl IntoIterator<Item = ApInt>) -> Self {
        let width = ty.element(cx).filter(|element| element.is_int_or_index()).and_then(Type::constant_width);
        Self::dense_of(cx, ty, values, |value, data| {
            assert_eq!(Some(value.width()), width, "a dense integer must be as wide as the element type");
            value.write_le_bytes(data);
        })
    }

    /// `dense<[values]> : ty`, from every element in row-major order, or from one for all.
    ///
    /// # Panics
    /// If the values' format or number does not suit `ty`.
    pub fn dense_floats(cx: &Context, ty: Type, values: impl IntoIterator<Item = Float>) -> Self {
        let kind = ty.element(cx).and_then(Type::as_float);
        Self::dense_of(cx, ty, values, |value, data| {
            assert_eq!(Some(value.kind()), kind, "a dense float must have the format of the element type");
            write_float(value, data);
        })
    }

    fn dense_of<T>(
        cx: &Context,
        ty: Type,
        values: impl IntoIterator<Item = T>,
        write: impl Fn(T, &mut Vec<u8>),
    ) -> Self {
        let mut data = Vec::new();
        let count = values.into_iter().map(|value| write(value, &mut data)).count();
        let dense = DenseElements { ty, data: &data };
        assert!(count == 1 || count == dense.len(cx), "`{}` does not have {count} elements", ty.display(cx));
        Self::new(cx, AttrKind::Dense(dense))
    }

    /// The constant of `ty` with no bit set, if that is a number type, or a statically shaped type of numbers.
    pub fn zero(cx: &Context, ty: Type) -> Option<Self> {
        let element = ty.element_or_self(cx);
        let data = vec![0; DenseElements::element_size(cx, element)?];
        if element == ty {
            return scalar(cx, ty, &data).filter(|_| ty.is_number());
        }
        let is_static = !ty.shape(cx)?.contains(&super::DYNAMIC);
        is_static.then(|| Self::new(cx, AttrKind::Dense(DenseElements { ty, data: &data })))
    }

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
        match *self.compound(cx)? {
            AttrKind::Dense(dense) => Some(dense),
            AttrKind::LargeDense(ty, id) => Some(DenseElements { ty, data: cx.large_data(id) }),
            _ => None,
        }
    }
}

fn scalar(cx: &Context, ty: Type, bytes: &[u8]) -> Option<Attr> {
    if let Some(part) = ty.as_complex(cx) {
        let (real, imaginary) = bytes.split_at(bytes.len() / 2);
        return Some(Attr::array(cx, &[scalar(cx, part, real)?, scalar(cx, part, imaginary)?]));
    }
    Some(match ty.as_float() {
        Some(kind) => Attr::float(cx, Float::from_bits(kind, low_bits(bytes))),
        None => Attr::ap_int(cx, ty, &ApInt::from_le_bytes(ty.constant_width()?, bytes)),
    })
}

/// The low 128 bits of a little-endian number.
#[inline]
pub(crate) fn low_bits(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte))
}

/// Appends a float as dense data stores it.
#[inline]
pub(crate) fn write_float(value: Float, data: &mut Vec<u8>) {
    // A copy of fixed length needs no call.
    let end = data.len() + value.kind().width().div_ceil(8) as usize;
    data.extend_from_slice(&value.bits().to_le_bytes());
    data.truncate(end);
}
