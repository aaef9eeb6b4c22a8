//! The types of handles, and the constraints that ops put on them.

use tessir_engine::def::TypeConstraint;
use tessir_engine::{Context, Ident, Type, types};

use super::DIALECT;

types! { DIALECT = "transform";
    /// A handle to any ops.
    "any_op" AnyOpType;
    /// A handle to ops of one name.
    "op" OperationType {op_name: Ident};
    /// A handle to any values.
    "any_value" AnyValueType;
    /// Any attributes.
    "any_param" AnyParamType;
    /// Integers of one type.
    "param" ParamType {element: Type}, verify = verify_param;
    /// Affine maps.
    "affine_map" AffineMapParamType;
    /// Types.
    "type" TypeParamType;
}

fn verify_param(ty: ParamType, cx: &Context) -> Result<(), String> {
    match ty.element(cx).width() {
        Some(..=64) if ty.element(cx).is_integer() => Ok(()),
        _ => Err("it must hold integers of at most 64 bits".into()),
    }
}

/// What a handle lists.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum HandleKind {
    /// Ops of the payload.
    Op,
    /// Values of the payload.
    Value,
    /// Attributes.
    Param,
}

impl HandleKind {
    /// What a handle of the type `ty` lists, if that is the type of a handle.
    pub fn of(cx: &Context, ty: Type) -> Option<Self> {
        let is = |constraint: TypeConstraint| constraint.accepts(cx, ty);
        if is(AnyOpType::ANY) || is(OperationType::ANY) || crate::pdl::is_operation(cx, ty) {
            Some(Self::Op)
        } else if is(AnyValueType::ANY) {
            Some(Self::Value)
        } else {
            let params = [AnyParamType::ANY, ParamType::ANY, AffineMapParamType::ANY, TypeParamType::ANY];
            params.into_iter().any(is).then_some(Self::Param)
        }
    }
}

/// Whether `ty` is `!transform.op<"name">`.
pub fn is_handle_to(cx: &Context, ty: Type, name: &str) -> bool {
    OperationType::of(cx, ty).is_some_and(|ty| ty.op_name(cx).is(cx, name))
}

/// Accepts a handle to ops.
pub const OP_HANDLE: TypeConstraint =
    TypeConstraint::new("a handle to ops", |cx, ty| HandleKind::of(cx, ty) == Some(HandleKind::Op));
/// Accepts a handle to values.
pub const VALUE_HANDLE: TypeConstraint =
    TypeConstraint::new("a handle to values", |cx, ty| HandleKind::of(cx, ty) == Some(HandleKind::Value));
/// Accepts a parameter.
pub const PARAM: TypeConstraint =
    TypeConstraint::new("a parameter", |cx, ty| HandleKind::of(cx, ty) == Some(HandleKind::Param));
/// Accepts a handle to ops or to values.
pub const OP_OR_VALUE_HANDLE: TypeConstraint = TypeConstraint::new("a handle to ops or values", |cx, ty| {
    matches!(HandleKind::of(cx, ty), Some(HandleKind::Op | HandleKind::Value))
});
/// Accepts a handle to ops, or a parameter.
pub const OP_HANDLE_OR_PARAM: TypeConstraint = TypeConstraint::new("a handle to ops, or a parameter", |cx, ty| {
    matches!(HandleKind::of(cx, ty), Some(HandleKind::Op | HandleKind::Param))
});
/// Accepts any handle or parameter.
pub const ANY_HANDLE: TypeConstraint =
    TypeConstraint::new("a handle or a parameter", |cx, ty| HandleKind::of(cx, ty).is_some());

/// The constraint that accepts only `!transform.op<"name">`: `handle_to!("scf.for")`.
#[macro_export]
macro_rules! handle_to {
    ($name:literal) => {
        $crate::transform::Constraint::new(concat!("a `!transform.op<\"", $name, "\">`"), |cx, ty| {
            $crate::transform::is_handle_to(cx, ty, $name)
        })
    };
}

#[doc(hidden)]
pub use tessir_engine::def::TypeConstraint as Constraint;
