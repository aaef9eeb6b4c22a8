//! Arithmetic on sizes and strides that may be dynamic, and what it says about memref types.

use tessir_engine::interned::{AttrKind, MemRefType};
use tessir_engine::{Attr, Body, Context, DYNAMIC, Type, Value};

use crate::mixed::StaticList;

/// A product that is dynamic if it overflows or a factor is, unless the other is zero.
pub fn times(a: i64, b: i64) -> i64 {
    match (a, b) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => a.checked_mul(b).unwrap_or(DYNAMIC),
    }
}

/// A sum that is dynamic if it overflows or a term is.
pub fn plus(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.checked_add(b).unwrap_or(DYNAMIC) }
}

/// Whether two numbers can be equal at run time.
pub fn may_equal(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

/// Whether two shapes can be equal at run time.
pub fn may_match(a: &[i64], b: &[i64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| may_equal(a, b))
}

/// The type of a value that its op's declaration makes a ranked memref.
#[track_caller]
pub(super) fn ranked(ir: &Body, value: Value) -> MemRefType<'_> {
    value.ty(ir).as_memref(ir).expect("the op declares a ranked memref")
}

/// The strides and the offset of a type that its op's declaration makes strided.
#[track_caller]
pub(super) fn strides_of(cx: &Context, memref: MemRefType<'_>) -> (StaticList, i64) {
    memref.strides_and_offset(cx).expect("the op declares a strided memref")
}

/// A type with the elements and the memory space of `like`, and a strided layout.
pub(super) fn strided(cx: &Context, like: MemRefType<'_>, shape: &[i64], strides: &[i64], offset: i64) -> Type {
    Type::memref(cx, shape, like.element, Some(Attr::new(cx, AttrKind::Strided { strides, offset })), like.memory_space)
}

/// The same type with another shape.
pub(super) fn reshaped(cx: &Context, like: MemRefType<'_>, shape: &[i64]) -> Type {
    Type::memref(cx, shape, like.element, like.layout, like.memory_space)
}

impl super::CastOp {
    /// Whether the op can convert between two memref types.
    pub fn is_valid(cx: &Context, from: Type, to: Type) -> bool {
        can_cast(cx, from, to)
    }

    /// Whether the op can convert between two types, and holds for every memref: `to` claims no new stride or offset.
    pub fn keeps_layout(cx: &Context, from: Type, to: Type) -> bool {
        let claims_nothing = |(from, to): (MemRefType<'_>, MemRefType<'_>)| {
            let layouts = from.strides_and_offset(cx).zip(to.strides_and_offset(cx));
            from.has_identity_layout(cx) && to.has_identity_layout(cx)
                || layouts.is_some_and(|((from_strides, from_offset), (strides, offset))| {
                    let mut numbers = from_strides.iter().zip(&strides).chain([(&from_offset, &offset)]);
                    numbers.all(|(&from, &to)| from != DYNAMIC || to == DYNAMIC)
                        && !(to.has_identity_layout(cx) && strides.contains(&DYNAMIC))
                })
        };
        let is_ranked = |ty: Type| ty.as_memref(cx).is_some();
        from == to
            || can_cast(cx, from, to)
                && (!is_ranked(to) || from.as_memref(cx).zip(to.as_memref(cx)).is_some_and(claims_nothing))
    }
}

/// Whether `memref.cast` can convert between two types.
pub(super) fn can_cast(cx: &Context, from: Type, to: Type) -> bool {
    if from.element(cx) != to.element(cx) || from.memory_space(cx) != to.memory_space(cx) {
        return false;
    }
    let (from, to) = match (from.as_memref(cx), to.as_memref(cx)) {
        (Some(from), Some(to)) => (from, to),
        (from, to) => return from.is_some() || to.is_some(),
    };
    let layouts_agree = |(a, b): ((StaticList, i64), (StaticList, i64))| may_equal(a.1, b.1) && may_match(&a.0, &b.0);
    may_match(from.shape, to.shape)
        && (from.layout == to.layout
            || from.strides_and_offset(cx).zip(to.strides_and_offset(cx)).is_some_and(layouts_agree))
}

/// Whether both types are strided, and `to` knows no size, stride or offset that `from` does not.
pub(super) fn only_forgets(cx: &Context, from: Type, to: Type) -> bool {
    let numbers = |ty: Type| {
        let memref = ty.as_memref(cx)?;
        let (strides, offset) = memref.strides_and_offset(cx)?;
        Some(memref.shape.iter().copied().chain(strides).chain([offset]))
    };
    numbers(from)
        .zip(numbers(to))
        .is_some_and(|(from, to)| from.zip(to).all(|(from, to)| from != DYNAMIC || to == DYNAMIC))
}
