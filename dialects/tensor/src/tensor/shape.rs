//! What tensor types say about shapes, and what casts between them keep.

use tessir_core_dialects::memref::may_match;
use tessir_engine::def::TypeConstraint;
use tessir_engine::interned::{TensorType, TypeKind};
use tessir_engine::{Body, Context, DYNAMIC, Type, Value};

use super::CastOp;

/// Accepts a ranked or unranked tensor.
pub const ANY_TENSOR: TypeConstraint = TypeConstraint::new("a tensor", |cx, ty| ty.is_tensor(cx));

/// Accepts a ranked tensor.
pub const RANKED_TENSOR: TypeConstraint = TypeConstraint::new("a ranked tensor", |cx, ty| ty.as_tensor(cx).is_some());

/// The shape of a value.
///
/// # Panics
/// Unless it is a vector, or a ranked tensor or memref.
#[track_caller]
pub fn shape_of(ir: &Body, value: Value) -> &[i64] {
    value.ty(ir).shape(ir).expect("the op declares a ranked type")
}

/// A ranked tensor type with the elements of `like`, and its encoding if it has one.
pub fn with_shape(cx: &Context, like: Type, shape: &[i64]) -> Type {
    let encoding = like.as_tensor(cx).and_then(|tensor| tensor.encoding);
    Type::new(cx, TypeKind::Tensor(TensorType { shape, element: like.element_or_self(cx), encoding }))
}

/// Whether values of two shaped types can have one shape.
pub(crate) fn shapes_may_match(cx: &Context, a: Type, b: Type) -> bool {
    a.shape(cx).zip(b.shape(cx)).is_none_or(|(a, b)| may_match(a, b))
}

/// Whether both are ranked tensors with one rank, element type and encoding, and `to` knows no size that `from` does
/// not.
pub fn only_forgets(cx: &Context, from: Type, to: Type) -> bool {
    from.as_tensor(cx).zip(to.as_tensor(cx)).is_some_and(|(from, to)| {
        from.element == to.element
            && from.encoding == to.encoding
            && from.shape.len() == to.shape.len()
            && from.shape.iter().zip(to.shape).all(|(&from, &to)| from != DYNAMIC || to == DYNAMIC)
    })
}

/// What `value` was cast from, if the cast only forgot what was known.
pub fn sharper(ir: &Body, value: Value) -> Option<Value> {
    let source = value.defined_by::<CastOp>(ir)?.source(ir);
    (source != value && only_forgets(ir, source.ty(ir), value.ty(ir))).then_some(source)
}

impl CastOp {
    /// Whether the op can convert between two tensor types.
    pub fn is_valid(cx: &Context, from: Type, to: Type) -> bool {
        from.element(cx) == to.element(cx) && shapes_may_match(cx, from, to)
    }
}
