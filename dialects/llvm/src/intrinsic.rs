//! What the dialects of GPU intrinsics share.

use tessir_engine::arena::TypeList;
use tessir_engine::def::TypeConstraint;
use tessir_engine::interfaces::Precondition;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::Directive;
use tessir_engine::*;

use crate::llvm;

/// Lists of ops that differ from a pattern only in name: `/// Doc. NAME: Pattern = "a" "b";`. It also defines
/// `FAMILIES`. Such ops share one descriptor's parts and have no typed view, so they cost nothing to compile.
macro_rules! families {
    ($prefix:literal; $($(#[$doc:meta])* $list:ident: $pattern:ident = $($name:literal)+;)*) => {
        $($(#[$doc])* pub static $list: &[&tessir_engine::OpDef] = &[$({
            static DEF: tessir_engine::OpDef =
                <patterns::$pattern as tessir_engine::OpKind>::DEF.renamed(concat!($prefix, $name));
            &DEF
        }),+];)*

        pub(super) const FAMILIES: &[&[&tessir_engine::OpDef]] = &[$($list),*];
    };
}

pub(crate) use families;

/// The lists of ops of `groups`, as one array of `N` lists.
pub(crate) const fn join<const N: usize>(groups: &[&[&'static [&'static OpDef]]]) -> [&'static [&'static OpDef]; N] {
    let (mut all, mut group, mut next): ([&[&OpDef]; N], _, _) = ([&[]; N], 0, 0);
    while group < groups.len() {
        let mut list = 0;
        while list < groups[group].len() {
            all[next] = groups[group][list];
            list = list + 1;
            next = next + 1;
        }
        group += 1;
    }
    all
}

pub(crate) const VALUE: TypeConstraint = TypeConstraint::new("a type that LLVM has", llvm::is_compatible);
pub(crate) const POINTER: TypeConstraint =
    TypeConstraint::new("an !llvm.ptr", |cx, ty| llvm::address_space(cx, ty).is_some());
pub(crate) const STRUCT: TypeConstraint = TypeConstraint::new("an !llvm.struct", |cx, ty| fields(cx, ty).is_some());

pub(crate) fn global_pointer(cx: &Context) -> Type {
    llvm::pointer(cx, 1)
}

pub(crate) fn shared_pointer(cx: &Context) -> Type {
    llvm::pointer(cx, 3)
}

/// The fields of a struct.
pub(crate) fn fields(cx: &Context, ty: Type) -> Option<TypeList> {
    let Some(llvm::LlvmType::Struct(parts)) = llvm::LlvmType::of(cx, ty) else { return None };
    Some(parts.fields?.iter().collect())
}

/// An `i1` that a format may write as a number.
pub enum Bit {}

/// An `i16`.
pub enum Short {}

property!(Bit => bool, "an i1", |_, attr| attr.as_bool(), |_, value| Attr::bool(value),
    syntax(|p| p.at_attr(), |p| p.attr_of_type(Type::I1), |p, attr| p.attr_without_type(attr)));
property!(Short => i16, "an i16",
    |cx, attr| Some(attr.as_int(cx).filter(|int| int.ty() == Type::I16)?.to_i64()? as i16),
    |cx, value| Attr::int(cx, Type::I16, value.into()),
    syntax(|p| p.at_attr(), |p| p.attr_of_type(Type::I16), |p, attr| p.attr_without_type(attr)));

macro_rules! short_types {
    ($($(#[$doc:meta])* $name:ident $def:ident;)*) => {$(
        $(#[$doc])*
        pub(crate) const $name: Directive = Directive::new(
            |p, parts, which| p.stripped_type(&llvm::type_syntax::$def).map(|ty| parts.add_type(which[0], ty)),
            |op, p, which| which[0].values(p.ir(), op).types().for_each(|ty| p.stripped_type(ty)),
        );
    )*};
}

short_types! {
    /// A pointer type that may be written as just `<3>`.
    SHORT_POINTER PTR;
    /// A struct type that may be written as just `<(i32, i32)>`.
    SHORT_STRUCT STRUCT;
}

/// Checks that the attribute `name`, which marks a kernel, is on a function that LLVM can have.
pub(crate) fn check_kernel(ir: &Body, op: Op, name: &str) -> Result {
    tessir_gpu_dialects::gpu::require(
        ir,
        op,
        op.is::<llvm::FuncOp>(ir),
        format_args!("has '{name}', which belongs on an 'llvm.func'"),
    )
}

/// A `#llvm.constant_range`, which a format writes as `<i32, 0, 1024>`.
pub enum Range {}

property!(Range => Attr, "a #llvm.constant_range", |cx, attr| attr.params(cx, llvm::ConstantRange::ATTR).map(|_| attr),
    |_, attr| attr,
    syntax(|p| p.at(TokenKind::Less) || p.at(TokenKind::HashIdent), |p| p.stripped_attr(llvm::ConstantRange::ATTR),
        |p, attr| p.stripped_attr(attr)));

/// For an op whose first property is an optional [`Range`], which is a promise.
pub(crate) const HAS_NO_RANGE: Precondition = Precondition(|ir, op, _| op.prop(ir, 0).is_none());
