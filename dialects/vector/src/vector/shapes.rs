//! Working with the shapes of vectors, whose dimensions may be scalable.

use smallvec::SmallVec;
use tessir_core_dialects::mixed::StaticList;
use tessir_engine::interned::{MemRefType, TypeKind, VectorType, element_count};
use tessir_engine::{Context, Type, Value};

use super::Flags;

/// One dimension of a vector.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Dim {
    /// Its size, or the least one if it is scalable.
    pub size: i64,
    /// Whether the size is multiplied by `vector.vscale`.
    pub scalable: bool,
}

/// The dimensions of a vector.
pub type Dims = SmallVec<[Dim; 4]>;

impl Dim {
    /// A fixed dimension of size 1.
    pub const UNIT: Self = Self::fixed(1);

    /// A dimension that is not scalable.
    pub const fn fixed(size: i64) -> Self {
        Self { size, scalable: false }
    }
}

/// The dimensions of a vector type; none for any other type.
pub fn dims_of(cx: &Context, ty: Type) -> Dims {
    let Some(vector) = ty.as_vector(cx) else { return Dims::new() };
    vector.shape.iter().zip(vector.scalable).map(|(&size, &scalable)| Dim { size, scalable }).collect()
}

/// The vector type with these dimensions.
pub fn vector_type(cx: &Context, dims: &[Dim], element: Type) -> Type {
    let shape: StaticList = dims.iter().map(|dim| dim.size).collect();
    let scalable: Flags = dims.iter().map(|dim| dim.scalable).collect();
    Type::new(cx, TypeKind::Vector(VectorType { shape: &shape, scalable: &scalable, element }))
}

/// As [`vector_type`], but `element` itself if there are no dimensions.
pub fn vector_or_scalar(cx: &Context, dims: &[Dim], element: Type) -> Type {
    if dims.is_empty() { element } else { vector_type(cx, dims, element) }
}

/// The type of what `depth` indices select in the vector type `whole`.
pub fn part_type(cx: &Context, whole: Type, depth: usize) -> Type {
    vector_or_scalar(cx, &dims_of(cx, whole)[depth..], whole.element_or_self(cx))
}

/// The type of a value that is known to be a vector.
///
/// # Panics
/// If it is none.
#[track_caller]
pub fn vector_of(ir: &tessir_engine::Body, value: Value) -> VectorType<'_> {
    value.ty(ir).as_vector(ir).expect("the op declares a vector")
}

/// The number of dimensions of a vector, tensor or memref; 0 for any other type.
pub fn rank_of(cx: &Context, ty: Type) -> usize {
    ty.shape(cx).map_or(0, <[i64]>::len)
}

/// Whether `ty` is a vector with a scalable dimension.
pub fn is_scalable(cx: &Context, ty: Type) -> bool {
    ty.as_vector(cx).is_some_and(|vector| vector.scalable.contains(&true))
}

/// The number of elements of a vector of fixed size, if it fits.
pub fn fixed_count(cx: &Context, ty: Type) -> Option<i64> {
    element_count(ty.as_vector(cx).filter(|vector| !vector.scalable.contains(&true))?.shape)
}

/// Whether the last stride is known to be 1.
pub fn has_dense_rows(cx: &Context, buffer: MemRefType<'_>) -> bool {
    buffer.layout.is_none()
        || buffer.strides_and_offset(cx).is_some_and(|(strides, _)| strides.last().is_none_or(|&stride| stride == 1))
}

/// Whether `vector.broadcast` can make a `to` of a `from`.
pub fn is_broadcastable(cx: &Context, from: Type, to: Type) -> bool {
    let Some(target) = to.as_vector(cx) else { return false };
    let Some(source) = from.as_vector(cx) else { return from == target.element };
    let stretches = |(from, to): (&Dim, &Dim)| from == to || *from == Dim::UNIT;
    source.element == target.element
        && source.shape.len() <= target.shape.len()
        && dims_of(cx, from).iter().rev().zip(dims_of(cx, to).iter().rev()).all(stretches)
}

/// The position in `shape` of the element with the row-major number `number`.
pub fn delinearize(shape: &[i64], mut number: i64) -> StaticList {
    let mut position: StaticList = shape.into();
    for index in position.iter_mut().rev() {
        let size = std::mem::replace(index, number % *index);
        number /= size;
    }
    position
}

/// The row-major number of the first element at `position`, which may leave out the last dimensions of `shape`.
pub fn linearize(shape: &[i64], position: &[i64]) -> i64 {
    let indices = position.iter().chain(std::iter::repeat(&0));
    shape.iter().zip(indices).fold(0, |number, (size, index)| number * size + index)
}

/// Every position in `shape`, in row-major order. There are none if their number overflows.
pub fn positions(shape: &[i64]) -> impl Iterator<Item = StaticList> + use<> {
    let shape: StaticList = shape.into();
    (0..element_count(&shape).unwrap_or(0)).map(move |number| delinearize(&shape, number))
}

/// `items` in the order that `permutation` gives their positions.
pub fn permuted<T: Copy>(items: &[T], permutation: &[i64]) -> SmallVec<[T; 4]> {
    permutation.iter().map(|&position| items[position as usize]).collect()
}

/// The permutation that undoes `permutation`.
pub fn inverse(permutation: &[i64]) -> StaticList {
    let mut inverse: StaticList = permutation.into();
    for (position, &from) in permutation.iter().enumerate() {
        inverse[from as usize] = position as i64;
    }
    inverse
}

/// The positions of `keys`, in the order that sorts them.
pub fn sorting_order<T: Ord>(keys: &[T]) -> StaticList {
    let mut order: StaticList = (0..keys.len() as i64).collect();
    order.sort_by_key(|&position| &keys[position as usize]);
    order
}
