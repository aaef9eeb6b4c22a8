//! The types of handles in patterns.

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
