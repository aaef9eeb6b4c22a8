//! Building constants, and computing with them element by element.

use smallvec::SmallVec;
use tessir_engine::interned::{AttrKind, DenseElements};
use tessir_engine::math::{ApInt, Float};
use tessir_engine::{Attr, Body, Builder, Context, DYNAMIC, Folded, Folder, Op, Type, Value};

use super::ConstantOp;
use crate::ub::{self, PoisonAttr};

impl ConstantOp {
    /// Builds an `index` constant.
    pub fn index(b: &mut Builder<'_>, value: i64) -> Value {
        Self::int(b, Type::INDEX, value)
    }

    /// Builds an integer constant, wrapped to its width. For a vector or tensor, every element has that value.
    ///
    /// # Panics
    /// If `ty` is not an integer type, `index`, or a statically shaped type of those.
    pub fn int(b: &mut Builder<'_>, ty: Type, value: i64) -> Value {
        let attr = int_attr(b, ty, value).expect("a constant has a static shape");
        Self::emit(b, attr)
    }

    /// Builds the float constant nearest to `value`. For a vector or tensor, every element has that value.
    ///
    /// # Panics
    /// If `ty` is not a float type, or a statically shaped type of floats.
    pub fn float(b: &mut Builder<'_>, ty: Type, value: f64) -> Value {
        let kind = ty.element_or_self(b).as_float().expect("the type is a float, or holds floats");
        let attr = uniform(b, ty, Float::from_f64(kind, value)).expect("a constant has a static shape");
        Self::emit(b, attr)
    }
}

/// Builds an `arith.constant` or a `ub.poison` of type `ty`, if one can hold `attr`.
pub fn materialize(b: &mut Builder<'_>, attr: Attr, ty: Type) -> Option<Value> {
    let is_allowed = match attr.kind(b) {
        AttrKind::Int(_) => ty.is_signless_integer() || ty.is_index(),
        AttrKind::Float(_) | AttrKind::Dense(_) | AttrKind::DenseStrings(..) => true,
        AttrKind::DenseResource(..) | AttrKind::Sparse { .. } => true,
        _ => return ub::materialize(b, attr, ty),
    };
    (is_allowed && attr.ty(b) == Some(ty)).then(|| ConstantOp::emit(b, attr))
}

/// The width of a number type, or of the elements of a shaped one; 64 for `index`.
pub fn element_width(cx: &Context, ty: Type) -> u32 {
    ty.element_or_self(cx).constant_width().unwrap_or_default()
}

/// An integer or a float: what one element of a constant is.
pub trait Number: Clone {
    /// The value of a scalar constant.
    fn from_attr(cx: &Context, attr: Attr) -> Option<Self>;
    /// The elements of `dense`, if they are of this kind.
    fn elements<'a>(cx: &'a Context, dense: DenseElements<'a>) -> Option<impl Iterator<Item = Self>>;
    /// The constant of the scalar type `ty`.
    fn scalar_attr(self, cx: &Context, ty: Type) -> Attr;
    /// The constant of the shaped type `ty`.
    fn dense_attr(cx: &Context, ty: Type, elements: Vec<Self>) -> Attr;

    /// The value of a scalar constant, or of all elements of a splat.
    #[inline]
    fn uniform_in(cx: &Context, attr: Attr) -> Option<Self> {
        Self::from_attr(cx, attr)
            .or_else(|| Self::elements(cx, attr.as_dense(cx).filter(|dense| dense.is_splat(cx))?)?.next())
    }
}

impl Number for ApInt {
    #[inline]
    fn from_attr(cx: &Context, attr: Attr) -> Option<Self> {
        Some(attr.as_int(cx)?.value())
    }

    fn elements<'a>(cx: &'a Context, dense: DenseElements<'a>) -> Option<impl Iterator<Item = Self>> {
        dense.ints(cx)
    }

    #[inline]
    fn scalar_attr(self, cx: &Context, ty: Type) -> Attr {
        Attr::ap_int(cx, ty, &self)
    }

    fn dense_attr(cx: &Context, ty: Type, elements: Vec<Self>) -> Attr {
        Attr::dense_ints(cx, ty, elements)
    }
}

impl Number for Float {
    #[inline]
    fn from_attr(cx: &Context, attr: Attr) -> Option<Self> {
        attr.as_float(cx)
    }

    fn elements<'a>(cx: &'a Context, dense: DenseElements<'a>) -> Option<impl Iterator<Item = Self>> {
        dense.floats(cx)
    }

    #[inline]
    fn scalar_attr(self, cx: &Context, _: Type) -> Attr {
        Attr::float(cx, self)
    }

    fn dense_attr(cx: &Context, ty: Type, elements: Vec<Self>) -> Attr {
        Attr::dense_floats(cx, ty, elements)
    }
}

/// The constant of type `ty` that is `value` throughout; `None` if the shape is not static.
pub fn uniform<N: Number>(cx: &Context, ty: Type, value: N) -> Option<Attr> {
    if ty.is_number() {
        return Some(value.scalar_attr(cx, ty));
    }
    (!ty.shape(cx)?.contains(&DYNAMIC)).then(|| N::dense_attr(cx, ty, vec![value]))
}

/// As [`uniform`], for a small integer.
pub fn int_attr(cx: &Context, ty: Type, value: i64) -> Option<Attr> {
    uniform(cx, ty, ApInt::from_i64(element_width(cx, ty), value))
}

/// The fold of `op` to a small integer.
pub fn int_result(ir: &Body, op: Op, value: i64) -> Option<Folded> {
    int_attr(ir, op.result_at(ir, 0).ty(ir), value).map(Folded::from)
}

/// The number that the operand `value` is throughout.
#[inline]
pub fn known<N: Number>(f: &Folder<'_>, value: Value) -> Option<N> {
    N::uniform_in(f, f.constant(value)?)
}

/// Whether `value` is throughout an integer that passes `test`.
#[inline]
pub fn is_int(ir: &Body, value: Value, test: fn(&ApInt) -> bool) -> bool {
    value.constant(ir).and_then(|attr| ApInt::uniform_in(ir, attr)).is_some_and(|int| test(&int))
}

/// Computes a constant of type `ty` from constant operands, element by element. Poison in gives poison out.
pub fn map_constants<A: Number, R: Number, const N: usize>(
    f: &Folder<'_>,
    operands: [Value; N],
    ty: Type,
    compute: &dyn Fn(&[A]) -> Option<R>,
) -> Option<Attr> {
    let cx = f.cx();
    let attrs = operands.map(|operand| f.constant(operand));
    if let Some(&poison) = attrs.iter().flatten().find(|&&attr| PoisonAttr::is(cx, attr)) {
        return Some(poison);
    }
    if attrs.contains(&None) {
        return None;
    }
    let attrs = attrs.iter().flatten();
    if let Some(row) = attrs.clone().map(|&attr| A::uniform_in(cx, attr)).collect::<Option<SmallVec<[A; N]>>>() {
        return uniform(cx, ty, compute(&row)?);
    }
    let columns = attrs.map(|attr| attr.as_dense(cx).filter(|dense| dense.ty.shape(cx) == ty.shape(cx)));
    let mut columns = columns.map(|dense| A::elements(cx, dense?)).collect::<Option<SmallVec<[_; N]>>>()?;
    let rows = std::iter::from_fn(|| columns.iter_mut().map(Iterator::next).collect::<Option<SmallVec<[A; N]>>>());
    Some(R::dense_attr(cx, ty, rows.map(|row| compute(&row)).collect::<Option<_>>()?))
}

/// Folds an op whose one operand is constant.
#[inline]
pub fn fold_unary<A: Number, R: Number>(op: Op, f: &Folder<'_>, compute: impl Fn(&A) -> Option<R>) -> Option<Folded> {
    map_constants(f, [op.operand(f, 0)], op.result_at(f, 0).ty(f), &|row| compute(&row[0])).map(Folded::from)
}

/// Folds an op whose two operands are constant.
#[inline]
pub fn fold_binary<A: Number, R: Number>(
    op: Op,
    f: &Folder<'_>,
    compute: impl Fn(&A, &A) -> Option<R>,
) -> Option<Folded> {
    map_constants(f, pair(f, op), op.result_at(f, 0).ty(f), &|row| compute(&row[0], &row[1])).map(Folded::from)
}

/// Whether one of the first two operands is poison.
pub(super) fn has_poison(op: Op, f: &Folder<'_>) -> bool {
    pair(f, op).into_iter().any(|operand| f.constant(operand).is_some_and(|attr| PoisonAttr::is(f, attr)))
}

/// The first two operands.
#[inline]
pub fn pair(ir: &Body, op: Op) -> [Value; 2] {
    [op.operand(ir, 0), op.operand(ir, 1)]
}
