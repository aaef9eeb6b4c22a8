//! What the builtin types and attributes may be made of. Text and bytecode are held to the same rules.
//!
//! Nothing is known about a type or attribute of an unregistered dialect, so it may stand in any place.

use std::borrow::Cow;

use super::{Attr, AttrKind, DenseElements, Type, TypeKind, element_count};
use crate::Context;

/// A type or attribute that has elements.
#[derive(Clone, Copy)]
pub(crate) enum Holder {
    Array,
    Complex,
    MemRef,
    Tensor,
    Vector,
}

impl Holder {
    /// `element`, or why it cannot be one of this holder.
    pub(crate) fn admit(self, cx: &Context, element: Type) -> Result<Type, String> {
        use TypeKind::{Complex, Dialect, MemRef, Opaque, UnrankedMemRef, Vector};
        let is_allowed = match (self, element.kind(cx)) {
            (Self::Array, _) => element.width().is_some_and(|width| width == 1 || width % 8 == 0),
            (Self::Complex, _) => element.is_integer() || element.is_float(),
            (Self::Vector, Dialect(def, _)) => def.in_vectors,
            (Self::MemRef, Dialect(def, _)) => def.in_memrefs,
            (_, Dialect(..) | Opaque(..))
            | (Self::Tensor | Self::MemRef, Complex(_) | Vector(_))
            | (Self::MemRef, MemRef(_) | UnrankedMemRef(..)) => true,
            _ => element.is_number(),
        };
        let holder = match self {
            _ if is_allowed => return Ok(element),
            Self::Array => "an `array`, whose elements are 1 bit or whole bytes wide,",
            Self::Complex => "a complex number",
            Self::MemRef => "a memref",
            Self::Tensor => "a tensor",
            Self::Vector => "a vector",
        };
        Err(format!("{holder} cannot have elements of type `{}`", element.display(cx)))
    }
}

/// The rank of the memrefs that `attr` can be the layout of.
pub(crate) fn layout_rank(cx: &Context, attr: Attr) -> Option<usize> {
    match attr.kind(cx) {
        AttrKind::AffineMap(map) => Some(map.num_dims() as usize),
        AttrKind::Strided { strides, .. } => Some(strides.len()),
        _ => None,
    }
}

pub(crate) fn is_memory_space(cx: &Context, attr: Attr) -> bool {
    use AttrKind::{Dialect, Dict, Int, Opaque, String};
    matches!(attr.kind(cx), Int(_) | String(..) | Dict(_) | Dialect(..) | Opaque(..))
}

/// Why the dense `i64` data `indices` are not `count` positions in `shape`, if they are not.
pub(crate) fn check_sparse_indices(indices: &[u8], count: usize, shape: &[i64]) -> Result<(), String> {
    let coordinates = indices.as_chunks().0.iter().map(|&bytes| i64::from_le_bytes(bytes));
    // One number alone stands for every coordinate.
    let stored = if count == 0 { 0 } else { coordinates.len().max(shape.len()) };
    let mut pairs = coordinates.cycle().zip(shape.iter().cycle()).take(stored);
    match pairs.find(|&(index, &size)| !(0..size).contains(&index)) {
        Some((index, size)) => Err(format!("the index {index} is outside a dimension of size {size}")),
        None => Ok(()),
    }
}

/// The stored elements of the type `ty` for their raw bytes in a file, if those are of one element or of all.
pub(crate) fn unpack<'a>(cx: &Context, ty: Type, mut raw: Cow<'a, [u8]>) -> Option<Cow<'a, [u8]>> {
    let element = ty.element(cx)?;
    let count = element_count(ty.shape(cx)?).map(|count| count as usize);
    let size = DenseElements::element_size(cx, element)?;
    let width = element.as_complex(cx).unwrap_or(element).constant_width()?;
    if element.width() == Some(1) {
        return match (&*raw, count) {
            (&[all @ (0 | 0xff)], _) => Some(vec![all & 1].into()),
            (bytes, Some(count)) if bytes.len() == count.div_ceil(8) => {
                Some((0..count).map(|index| bytes[index / 8] >> (index % 8) & 1).collect())
            }
            _ => None,
        };
    }
    if !width.is_multiple_of(8) {
        let bytes = width.div_ceil(8) as usize;
        raw.to_mut().iter_mut().skip(bytes - 1).step_by(bytes).for_each(|top| *top &= (1 << (width % 8)) - 1);
    }
    (raw.len() == size || count.and_then(|count| count.checked_mul(size)) == Some(raw.len())).then_some(raw)
}

/// The raw bytes of `dense` in a file, where a byte holds eight booleans.
pub(crate) fn pack<'a>(cx: &Context, dense: DenseElements<'a>) -> Cow<'a, [u8]> {
    match dense.data {
        data if dense.ty.element_or_self(cx).width() != Some(1) => data.into(),
        [all] => vec![all.wrapping_neg()].into(),
        data => data.chunks(8).map(|bits| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit & 1)).collect(),
    }
}
