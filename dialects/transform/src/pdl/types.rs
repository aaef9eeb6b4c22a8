//! The types of handles in patterns.

use tessir_engine::def::TypeConstraint;
use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::{Context, Result, Type, TypeDef};

use super::DIALECT;

pub(super) static ATTRIBUTE: TypeDef = TypeDef::new(&DIALECT, "pdl.attribute", |p| Ok(attribute(p)), |_, _| {});
pub(super) static OPERATION: TypeDef = TypeDef::new(&DIALECT, "pdl.operation", |p| Ok(operation(p)), |_, _| {});
pub(super) static TYPE: TypeDef = TypeDef::new(&DIALECT, "pdl.type", |p| Ok(ty(p)), |_, _| {});
pub(super) static VALUE: TypeDef = TypeDef::new(&DIALECT, "pdl.value", |p| Ok(value(p)), |_, _| {});
pub(super) static RANGE: TypeDef = TypeDef::new(&DIALECT, "pdl.range", parse_range, print_range);

static ELEMENTS: [&TypeDef; 4] = [&ATTRIBUTE, &OPERATION, &TYPE, &VALUE];

/// `!pdl.attribute`.
pub fn attribute(cx: &Context) -> Type {
    Type::dialect(cx, &ATTRIBUTE, &[])
}

/// `!pdl.operation`.
pub fn operation(cx: &Context) -> Type {
    Type::dialect(cx, &OPERATION, &[])
}

/// `!pdl.type`.
pub fn ty(cx: &Context) -> Type {
    Type::dialect(cx, &TYPE, &[])
}

/// `!pdl.value`.
pub fn value(cx: &Context) -> Type {
    Type::dialect(cx, &VALUE, &[])
}

/// `!pdl.range<element>`.
pub fn range(cx: &Context, element: Type) -> Type {
    Type::dialect(cx, &RANGE, &[Some(element.into())])
}

/// The element type of a `!pdl.range`.
pub fn range_element(cx: &Context, ty: Type) -> Option<Type> {
    (*ty.params(cx, &RANGE)?.first()?)?.as_type()
}

/// Whether `ty` is `!pdl.operation`.
pub fn is_operation(cx: &Context, ty: Type) -> bool {
    ty.params(cx, &OPERATION).is_some()
}

/// Whether `ty` is a type of this dialect.
pub fn is_handle(cx: &Context, ty: Type) -> bool {
    ELEMENTS.iter().chain([&&RANGE]).any(|def| ty.params(cx, def).is_some())
}

fn parse_range(p: &mut Parser<'_>) -> Result<Type> {
    p.expect(TokenKind::Less)?;
    let Some(def) = ELEMENTS.iter().find(|def| p.eat_keyword(def.mnemonic())) else {
        return Err(p.expected("attribute, operation, type or value"));
    };
    p.expect(TokenKind::Greater)?;
    Ok(range(p, Type::dialect(p, def, &[])))
}

fn print_range(p: &mut AttrPrinter<'_>, ty: Type) {
    let cx = p.cx();
    let element = range_element(cx, ty);
    let def = ELEMENTS.iter().find(|def| element.is_some_and(|element| element.params(cx, def).is_some()));
    p.char(b'<');
    p.str(def.map_or("", |def| def.mnemonic()));
    p.char(b'>');
}

/// `!pdl.range<type>`.
pub fn type_range(cx: &Context) -> Type {
    range(cx, ty(cx))
}

/// `!pdl.range<value>`.
pub fn value_range(cx: &Context) -> Type {
    range(cx, value(cx))
}

/// `!pdl.range<operation>`.
pub fn operation_range(cx: &Context) -> Type {
    range(cx, operation(cx))
}

/// The element type of a range; any other type is its own.
pub fn element_or_self(cx: &Context, ty: Type) -> Type {
    range_element(cx, ty).unwrap_or(ty)
}

/// Accepts any type of this dialect.
pub const HANDLE: TypeConstraint = TypeConstraint::new("a type of the pdl dialect", is_handle);
/// Accepts a value or a range of them.
pub const VALUES: TypeConstraint =
    TypeConstraint::new("`!pdl.value` or a range of them", |cx, found| element_or_self(cx, found) == value(cx));
/// Accepts a type or a range of them.
pub const TYPES: TypeConstraint =
    TypeConstraint::new("`!pdl.type` or a range of them", |cx, found| element_or_self(cx, found) == ty(cx));
/// Accepts any range.
pub const ANY_RANGE: TypeConstraint = TypeConstraint::new("a `!pdl.range`", |cx, ty| range_element(cx, ty).is_some());
/// Accepts a range of types or of values.
pub const BUILT_RANGE: TypeConstraint =
    TypeConstraint::new("a range of types or values", |cx, ty| ty == type_range(cx) || ty == value_range(cx));
