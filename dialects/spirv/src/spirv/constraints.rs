//! The sets of types that ops accept, and checks of where an op may stand.

use tessir_engine::def::TypeConstraint;
use tessir_engine::interned::Signedness;
use tessir_engine::{Context, Function, Op, Result, Scope, Traits, Type};

use super::{SpirvType, element_at, is_spirv_type, pointee};

pub(super) fn is_int(ty: Type) -> bool {
    ty.is_integer() && matches!(ty.width(), Some(8 | 16 | 32 | 64))
}

fn is_unsigned(ty: Type) -> bool {
    is_int(ty) && ty.signedness() != Some(Signedness::Signed)
}

fn is_float(ty: Type) -> bool {
    ty.is_float() && matches!(ty.width(), Some(16 | 32 | 64))
}

pub(super) fn is_scalar(ty: Type) -> bool {
    ty == Type::I1 || is_int(ty) || is_float(ty)
}

/// The element type of a vector of a length that SPIR-V has; any other type is its own.
pub(super) fn component(cx: &Context, ty: Type) -> Type {
    let vector = ty
        .as_vector(cx)
        .filter(|vector| matches!(vector.shape, [2 | 3 | 4 | 8 | 16]) && !vector.scalable.contains(&true));
    vector.map_or(ty, |vector| vector.element)
}

/// The number of components of a vector, or 1.
pub(super) fn length(cx: &Context, ty: Type) -> i64 {
    ty.as_vector(cx).and_then(|vector| vector.shape.first().copied()).unwrap_or(1)
}

/// As [`component`], but also of a cooperative matrix.
pub(super) fn number(cx: &Context, ty: Type) -> Type {
    if let Some(SpirvType::CooperativeMatrix(element, ..)) = SpirvType::of(cx, ty) {
        element
    } else {
        component(cx, ty)
    }
}

/// For a derived type: the component of a vector, or the scalar itself.
pub(super) fn component_of(cx: &Context, ty: Type) -> Option<Type> {
    Some(component(cx, ty))
}

fn is_vector(cx: &Context, ty: Type, test: fn(Type) -> bool) -> bool {
    component(cx, ty) != ty && test(component(cx, ty))
}

macro_rules! constraints {
    ($($name:ident = $summary:literal, $accepts:expr;)*) => {
        $(pub(super) const $name: TypeConstraint = TypeConstraint::new($summary, $accepts);)*
    };
}

constraints! {
    VALUE = "a type that SPIR-V has", is_spirv_type;
    INT = "an integer of 8, 16, 32 or 64 bits", |_, ty| is_int(ty);
    UINT = "a signless or unsigned integer of 8, 16, 32 or 64 bits", |_, ty| is_unsigned(ty);
    UINT32 = "i32 or ui32", |_, ty| is_unsigned(ty) && ty.width() == Some(32);
    FLOAT = "a float of 16, 32 or 64 bits", |_, ty| is_float(ty);
    NUMBER = "an integer or a float", |_, ty| is_int(ty) || is_float(ty);
    BOOLS = "i1, or a vector of 2, 3, 4, 8 or 16 of them", |cx, ty| component(cx, ty) == Type::I1;
    INTS = "an integer of 8, 16, 32 or 64 bits, or a vector of 2, 3, 4, 8 or 16 of them", |cx, ty| is_int(
        component(cx, ty)
    );
    FLOATS = "a float of 16, 32 or 64 bits, or a vector of 2, 3, 4, 8 or 16 of them", |cx, ty| is_float(
        component(cx, ty)
    );
    SHORT_FLOATS = "a float of 16 or 32 bits, or a vector of them", |cx, ty| FLOATS.accepts(
        cx, ty,
    ) && component(cx, ty) != Type::F64;
    I16S = "i16, or a vector of them", |cx, ty| component(cx, ty) == Type::I16;
    INT32S = "a 32-bit integer, or a vector of them", |cx, ty| INTS.accepts(
        cx, ty,
    ) && component(cx, ty).width() == Some(32);
    F32S = "f32, or a vector of them", |cx, ty| component(cx, ty) == Type::F32;
    NUMBERS = "an integer or a float, or a vector of them", |cx, ty| NUMBER.accepts(cx, component(cx, ty));
    SCALARS = "a scalar, or a vector of 2, 3, 4, 8 or 16 of them", |cx, ty| is_scalar(component(cx, ty));
    INT_MATH = "an integer of 8, 16, 32 or 64 bits, or a vector or cooperative matrix of them", |cx, ty| is_int(
        number(cx, ty)
    );
    FLOAT_MATH = "a float of 16, 32 or 64 bits, or a vector or cooperative matrix of them", |cx, ty| is_float(
        number(cx, ty)
    );
    VECTOR = "a vector of 2, 3, 4, 8 or 16 scalars", |cx, ty| is_vector(cx, ty, is_scalar);
    BOOL_VECTOR = "a vector of i1", |cx, ty| is_vector(cx, ty, |element| element == Type::I1);
    FLOAT_VECTOR = "a vector of 2, 3, 4, 8 or 16 floats", |cx, ty| is_vector(cx, ty, is_float);
    F32X2 = "vector<2xf32>", |cx, ty| component(cx, ty) == Type::F32 && length(cx, ty) == 2;
    F32X4 = "vector<4xf32>", |cx, ty| component(cx, ty) == Type::F32 && length(cx, ty) == 4;
    TEXEL = "a vector of 4 integers or floats", |cx, ty| NUMBERS.accepts(cx, ty) && length(cx, ty) == 4;
    BALLOT = "a vector of 4 i32 or ui32", |cx, ty| UINT32.accepts(cx, component(cx, ty)) && length(cx, ty) == 4;
    POINTER = "an !spirv.ptr", |cx, ty| pointee(cx, ty).is_some();
    INT_POINTER = "a pointer to an integer", |cx, ty| pointee(cx, ty).is_some_and(is_int);
    FLOAT_POINTER = "a pointer to a float", |cx, ty| pointee(cx, ty).is_some_and(is_float);
    NUMBER_POINTER = "a pointer to an integer or a float", |cx, ty| pointee(cx, ty).is_some_and(
        |ty| NUMBER.accepts(cx, ty)
    );
    BITS = "a scalar, a vector or an !spirv.ptr", |cx, ty| SCALARS.accepts(cx, ty) || POINTER.accepts(cx, ty);
    STRUCT = "an !spirv.struct", |cx, ty| matches!(SpirvType::of(cx, ty), Some(SpirvType::Struct(_)));
    COMPOSITE = "a vector, array, struct or matrix that SPIR-V has",
        |cx, ty| STRUCT.accepts(cx, ty) || is_spirv_type(cx, ty) && element_at(cx, ty, 0).is_some();
    SELECTABLE = "a scalar, a pointer or a composite", |cx, ty| BITS.accepts(cx, ty) || COMPOSITE.accepts(cx, ty);
    MATRIX = "an !spirv.matrix", |cx, ty| matches!(SpirvType::of(cx, ty), Some(SpirvType::Matrix(..)));
    COOPERATIVE = "an !spirv.coopmatrix", |cx, ty| matches!(
        SpirvType::of(cx, ty), Some(SpirvType::CooperativeMatrix(..)),
    );
    ANY_MATRIX = "an !spirv.matrix or !spirv.coopmatrix", |cx, ty| MATRIX.accepts(
        cx, ty,
    ) || COOPERATIVE.accepts(cx, ty);
    IMAGE = "an !spirv.image", |cx, ty| matches!(SpirvType::of(cx, ty), Some(SpirvType::Image(_)));
    SAMPLED_IMAGE = "an !spirv.sampled_image", |cx, ty| matches!(
        SpirvType::of(cx, ty), Some(SpirvType::SampledImage(_)),
    );
}

pub(super) fn in_function(op: Op, ir: &Scope<'_>) -> Result {
    let mut around = ir.ancestors(op).take_while(|outer| !outer.op.has(outer.ir, Traits::SYMBOL_TABLE));
    ensure!(
        op,
        ir,
        around.any(|outer| outer.op.interface::<Function>(outer.ir).is_some()),
        "must be inside a function"
    );
    Ok(())
}

pub(super) fn in_module(op: Op, ir: &Scope<'_>) -> Result {
    let is_inside = ir.parent(op).is_some_and(|outer| outer.op.has(outer.ir, Traits::SYMBOL_TABLE));
    ensure!(op, ir, is_inside, "must be directly inside a module");
    Ok(())
}

/// Checks that what an error calls `what` has the type `expected`.
pub(super) fn expect_type(op: Op, ir: &Scope<'_>, what: &str, found: Type, expected: Type) -> Result {
    ensure!(
        op,
        ir,
        found == expected,
        "needs {what} to have the type '{}', but it has '{}'",
        expected.display(ir),
        found.display(ir)
    );
    Ok(())
}
