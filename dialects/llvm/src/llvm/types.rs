//! Building and reading the dialect's types, and the constraints on them.

use smallvec::SmallVec;
use tessir_engine::def::TypeConstraint;
use tessir_engine::interned::TypeKind;
use tessir_engine::math::FloatKind;
use tessir_engine::{Attr, Context, Ident, Type};

use super::DIALECT;
use super::type_syntax::{ARRAY, FUNC, LABEL, METADATA, PPC_FP128, PTR, STRUCT, TARGET, TOKEN, VOID, X86_AMX};

/// What a type of the dialect is made of.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum LlvmType<'a> {
    /// `!llvm.void`.
    Void,
    /// `!llvm.ptr`, with its address space.
    Pointer(u32),
    /// `!llvm.array`, with its length and element type.
    Array(u64, Type),
    /// `!llvm.struct`.
    Struct(StructType<'a>),
    /// `!llvm.func`.
    Function(Signature<'a>),
    /// `!llvm.target`.
    Target(TargetType<'a>),
    /// `!llvm.token`.
    Token,
    /// `!llvm.label`.
    Label,
    /// `!llvm.metadata`.
    Metadata,
    /// `!llvm.x86_amx`.
    X86Amx,
    /// `!llvm.ppc_fp128`.
    PpcFp128,
}

/// The parts of a target's own type.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct TargetType<'a> {
    /// Its name.
    pub name: Ident,
    /// Its types, and then its integers.
    pub params: &'a [Option<Attr>],
}

impl TargetType<'_> {
    /// SPIR-V's types have a zero, and can be in globals.
    pub(super) fn is_spirv(self, cx: &Context) -> bool {
        self.name.bytes(cx).starts_with(b"spirv.")
    }
}

/// The fields of a struct or the parameters of a function.
#[derive(Clone, Copy)]
pub struct Types<'a>(&'a [Option<Attr>]);

/// The parts of a struct type.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct StructType<'a> {
    /// Its name, unless it is known by its fields.
    pub name: Option<Ident>,
    /// Whether its fields have no padding between them.
    pub packed: bool,
    /// Its fields; `None` if it is opaque.
    pub fields: Option<Types<'a>>,
}

/// The parts of a function type.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Signature<'a> {
    /// What it returns; `None` for `void`.
    pub result: Option<Type>,
    /// What it takes.
    pub params: Types<'a>,
    /// Whether it takes further arguments.
    pub variadic: bool,
}

impl<'a> Types<'a> {
    /// The types, in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Type> + Clone + 'a {
        self.0.iter().map(|ty| ty.and_then(Attr::as_type).unwrap_or(Type::NONE))
    }

    /// The type at `index`.
    pub fn get(self, index: usize) -> Option<Type> {
        (*self.0.get(index)?)?.as_type()
    }
}

impl<'a> LlvmType<'a> {
    /// The parts of `ty`, if it is a type of the dialect.
    #[inline]
    pub fn of(cx: &'a Context, ty: Type) -> Option<Self> {
        let TypeKind::Dialect(def, params) = ty.kind(cx) else { return None };
        let flag = |attr: &Option<Attr>| *attr == Some(Attr::bool(true));
        Some(match params {
            [Some(space)] if def == &PTR => Self::Pointer(space.as_i64(cx)? as u32),
            [Some(len), Some(element)] if def == &ARRAY => Self::Array(len.as_i64(cx)? as u64, element.as_type()?),
            [None, packed, fields @ ..] if def == &STRUCT => {
                Self::Struct(StructType { name: None, packed: flag(packed), fields: Some(Types(fields)) })
            }
            // A named struct's contents are the literal struct with the same fields.
            [Some(name)] if def == &STRUCT => match ty.body(cx).and_then(|body| Self::of(cx, body.as_type()?)) {
                Some(Self::Struct(literal)) => Self::Struct(StructType { name: name.as_string(cx), ..literal }),
                _ => Self::Struct(StructType { name: name.as_string(cx), packed: false, fields: None }),
            },
            [result, variadic, params @ ..] if def == &FUNC => Self::Function(Signature {
                result: result.and_then(Attr::as_type),
                params: Types(params),
                variadic: flag(variadic),
            }),
            _ if def == &VOID => Self::Void,
            [Some(name), params @ ..] if def == &TARGET => {
                Self::Target(TargetType { name: name.as_string(cx)?, params })
            }
            _ if def == &TOKEN => Self::Token,
            _ if def == &LABEL => Self::Label,
            _ if def == &METADATA => Self::Metadata,
            _ if def == &X86_AMX => Self::X86Amx,
            _ if def == &PPC_FP128 => Self::PpcFp128,
            _ => return None,
        })
    }
}

fn with_types(cx: &Context, def: &'static tessir_engine::TypeDef, head: [Option<Attr>; 2], types: &[Type]) -> Type {
    let params: SmallVec<[Option<Attr>; 12]> =
        head.into_iter().chain(types.iter().map(|&ty| Some(ty.into()))).collect();
    Type::dialect(cx, def, &params)
}

/// `!llvm.void`.
pub fn void(cx: &Context) -> Type {
    Type::dialect(cx, &VOID, &[])
}

/// `!llvm.token`.
pub fn token(cx: &Context) -> Type {
    Type::dialect(cx, &TOKEN, &[])
}

/// `!llvm.ptr<address_space>`.
pub fn pointer(cx: &Context, address_space: u32) -> Type {
    Type::dialect(cx, &PTR, &[Some(Attr::int(cx, Type::I64, address_space.into()))])
}

/// `!llvm.array<len x element>`.
pub fn array(cx: &Context, len: u64, element: Type) -> Type {
    Type::dialect(cx, &ARRAY, &[Some(Attr::int(cx, Type::I64, len as i64)), Some(element.into())])
}

/// `!llvm.struct<(fields)>`.
pub fn structure(cx: &Context, fields: &[Type]) -> Type {
    literal_struct(cx, fields, false)
}

pub(super) fn literal_struct(cx: &Context, fields: &[Type], packed: bool) -> Type {
    with_types(cx, &STRUCT, [None, Some(Attr::bool(packed))], fields)
}

/// `!llvm.func<result (params)>`, with no result for `void`.
pub fn function(cx: &Context, result: Option<Type>, params: &[Type], variadic: bool) -> Type {
    with_types(
        cx,
        &FUNC,
        [result.filter(|&ty| ty.params(cx, &VOID).is_none()).map(Attr::from), Some(Attr::bool(variadic))],
        params,
    )
}

/// The address space of a pointer type.
#[inline]
pub fn address_space(cx: &Context, ty: Type) -> Option<u32> {
    Some((*ty.params(cx, &PTR)?.first()?)?.as_i64(cx)? as u32)
}

/// The parts of a function type.
pub fn signature(cx: &Context, ty: Type) -> Option<Signature<'_>> {
    if let LlvmType::Function(signature) = LlvmType::of(cx, ty)? { Some(signature) } else { None }
}

/// The type at `position` inside nested structs and arrays.
#[inline]
pub fn element_at(cx: &Context, container: Type, position: &[i64]) -> Option<Type> {
    position.iter().try_fold(container, |ty, &index| match LlvmType::of(cx, ty)? {
        LlvmType::Array(len, element) => (u64::try_from(index).ok()? < len).then_some(element),
        LlvmType::Struct(parts) => parts.fields?.get(index.try_into().ok()?),
        _ => None,
    })
}

/// Whether LLVM has the float type `ty`.
#[inline]
pub fn is_float(cx: &Context, ty: Type) -> bool {
    use FloatKind::{BF16, F16, F32, F64, F80, F128};
    matches!(ty.as_float(), Some(F16 | BF16 | F32 | F64 | F80 | F128)) || ty.params(cx, &PPC_FP128).is_some()
}

/// The element type of a one-dimensional vector; any other type is its own.
#[inline]
pub fn scalar(cx: &Context, ty: Type) -> Type {
    ty.as_vector(cx).filter(|vector| vector.shape.len() == 1).map_or(ty, |vector| vector.element)
}

/// Whether LLVM has the type `ty`. The fields of a named struct are not looked into.
#[inline]
pub fn is_compatible(cx: &Context, ty: Type) -> bool {
    let ty = scalar(cx, ty);
    ty.is_signless_integer() || is_float(cx, ty) || !ty.is_number() && is_compatible_compound(cx, ty)
}

fn is_compatible_compound(cx: &Context, ty: Type) -> bool {
    let all = |types: Types<'_>| tessir_engine::recurse(|| types.iter().all(|part| is_compatible(cx, part)));
    match LlvmType::of(cx, ty) {
        Some(LlvmType::Array(_, element)) => tessir_engine::recurse(|| is_compatible(cx, element)),
        Some(LlvmType::Struct(StructType { name: None, fields: Some(fields), .. })) => all(fields),
        Some(LlvmType::Function(signature)) => {
            all(signature.params) && signature.result.is_none_or(|result| is_compatible(cx, result))
        }
        Some(_) => true,
        // An unregistered type may be one that can stand for a pointer.
        None => matches!(ty.kind(cx), TypeKind::Opaque(..)),
    }
}

/// Whether LLVM has types of the kind of `ty`, whatever its parts are.
#[inline]
fn is_compatible_outside(cx: &Context, ty: Type) -> bool {
    match ty.is_number() {
        true => is_compatible(cx, ty),
        false => match ty.kind(cx) {
            TypeKind::Dialect(def, _) => def.dialect() == &DIALECT,
            TypeKind::Vector(vector) => vector.shape.len() == 1,
            kind => matches!(kind, TypeKind::Opaque(..)),
        },
    }
}

fn is_loadable(cx: &Context, ty: Type) -> bool {
    match LlvmType::of(cx, ty) {
        Some(LlvmType::Void | LlvmType::Function(_) | LlvmType::Struct(StructType { fields: None, .. })) => false,
        Some(LlvmType::Target(target)) => target.is_spirv(cx) || target.name.is(cx, "aarch64.svcount"),
        _ => is_compatible_outside(cx, ty),
    }
}

/// Whether `ty` can be the type of a value in memory, or of a field.
pub(super) fn is_storable(cx: &Context, ty: Type) -> bool {
    !matches!(ty.kind(cx), TypeKind::Dialect(def, _) if [&VOID, &FUNC, &LABEL, &METADATA, &TOKEN].contains(&def))
}

fn is_aggregate(cx: &Context, ty: Type) -> bool {
    matches!(LlvmType::of(cx, ty), Some(LlvmType::Array(..) | LlvmType::Struct(_)))
}

pub(super) const VALUE: TypeConstraint = TypeConstraint::new("a type that LLVM has", is_compatible_outside);
pub(super) const TOKEN_TYPE: TypeConstraint =
    TypeConstraint::new("an !llvm.token", |cx, ty| ty.params(cx, &TOKEN).is_some());
pub(super) const INT: TypeConstraint =
    TypeConstraint::new("a signless integer, or a vector of them", |cx, ty| scalar(cx, ty).is_signless_integer());
pub(super) const FLOAT: TypeConstraint =
    TypeConstraint::new("a float that LLVM has, or a vector of them", |cx, ty| is_float(cx, scalar(cx, ty)));
pub(super) const BOOL: TypeConstraint =
    TypeConstraint::new("i1, or a vector of i1", |cx, ty| scalar(cx, ty) == Type::I1);
pub(super) const POINTER: TypeConstraint = TypeConstraint::new("an !llvm.ptr", |cx, ty| ty.params(cx, &PTR).is_some());
pub(super) const POINTERS: TypeConstraint =
    TypeConstraint::new("an !llvm.ptr, or a vector of them", |cx, ty| POINTER.accepts(cx, scalar(cx, ty)));
pub(super) const INT_OR_POINTERS: TypeConstraint =
    TypeConstraint::new("a signless integer or an !llvm.ptr, or a vector of them", |cx, ty| {
        INT.accepts(cx, ty) || POINTERS.accepts(cx, ty)
    });
pub(super) const VECTOR: TypeConstraint = TypeConstraint::new("a one-dimensional vector that LLVM has", |cx, ty| {
    scalar(cx, ty) != ty && is_compatible(cx, ty)
});
pub(super) const AGGREGATE: TypeConstraint = TypeConstraint::new("an !llvm.struct or an !llvm.array", is_aggregate);
pub(super) const NOT_AGGREGATE: TypeConstraint =
    TypeConstraint::new("a type that LLVM has, but no struct or array", |cx, ty| {
        is_compatible_outside(cx, ty) && !is_aggregate(cx, ty)
    });
pub(super) const LOADABLE: TypeConstraint = TypeConstraint::new("a type that LLVM can keep in memory", is_loadable);
