//! The text of the dialect's types. Inside one of them, the others are written without `!llvm.`.

use tessir_engine::arena::TypeList;
use tessir_engine::interned::{AttrKind, TypeKind};
use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::{Attr, Result, Type, TypeDef};

use super::types::{is_storable, literal_struct};
use super::{DIALECT, LlvmType, StructType};

macro_rules! plain_types {
    ($($name:ident = $text:literal $(.$option:ident())?;)*) => {$(
        #[doc = concat!("`!", $text, "`.")]
        pub(super) static $name: TypeDef = TypeDef::new(&DIALECT, $text, |p| Ok(Type::dialect(p, &$name, &[])),
            |_, _| {})$(.$option())?;
    )*};
}

plain_types! {
    VOID = "llvm.void";
    TOKEN = "llvm.token";
    LABEL = "llvm.label";
    METADATA = "llvm.metadata";
    X86_AMX = "llvm.x86_amx";
    PPC_FP128 = "llvm.ppc_fp128".vector_element();
}

pub(crate) static PTR: TypeDef = TypeDef::new(&DIALECT, "llvm.ptr", parse_pointer, print_type).vector_element();
pub(super) static ARRAY: TypeDef = TypeDef::new(&DIALECT, "llvm.array", parse_array, print_type);
pub(crate) static STRUCT: TypeDef = TypeDef::new(&DIALECT, "llvm.struct", parse_struct, print_type);
pub(super) static FUNC: TypeDef = TypeDef::new(&DIALECT, "llvm.func", parse_function, print_type);
pub(super) static TARGET: TypeDef = TypeDef::new(&DIALECT, "llvm.target", parse_target, print_target).vector_element();

pub(super) static TYPES: &[&TypeDef] =
    &[&VOID, &TOKEN, &LABEL, &METADATA, &X86_AMX, &PPC_FP128, &PTR, &ARRAY, &STRUCT, &FUNC, &TARGET];

fn parse_part(p: &mut Parser<'_>) -> Result<Type> {
    match TYPES.iter().find(|def| p.at_keyword(def.mnemonic())) {
        Some(def) => {
            p.advance();
            p.nested(def.parse)
        }
        None => p.ty(),
    }
}

fn parse_field(p: &mut Parser<'_>) -> Result<Type> {
    let offset = p.offset();
    let ty = parse_part(p)?;
    if is_storable(p, ty) {
        Ok(ty)
    } else {
        Err(p.error_at(offset, format!("'{}' cannot be part of an array or struct", ty.display(p))))
    }
}

fn print_part(p: &mut AttrPrinter<'_>, ty: Type) {
    match ty.kind(p.cx()) {
        TypeKind::Dialect(def, _) if def.dialect() == &DIALECT => {
            p.str(def.mnemonic());
            tessir_engine::recurse(|| (def.print)(p, ty));
        }
        _ => p.ty(ty),
    }
}

fn parse_pointer(p: &mut Parser<'_>) -> Result<Type> {
    let mut space = 0;
    if p.eat(TokenKind::Less) {
        let offset = p.offset();
        space = u32::try_from(p.integer()?)
            .map_err(|_| p.error_at(offset, "an address space is a number from 0 to 4294967295"))?;
        p.expect(TokenKind::Greater)?;
    }
    Ok(super::pointer(p, space))
}

fn parse_array(p: &mut Parser<'_>) -> Result<Type> {
    p.expect(TokenKind::Less)?;
    let offset = p.offset();
    let [len] = p.dimension_list(false)?[..] else {
        return Err(p.error_at(offset, "expected one length, as in `4 x i32`"));
    };
    let element = parse_field(p)?;
    p.expect(TokenKind::Greater)?;
    Ok(super::array(p, len as u64, element))
}

fn parse_function(p: &mut Parser<'_>) -> Result<Type> {
    p.expect(TokenKind::Less)?;
    let offset = p.offset();
    let result = parse_part(p)?;
    let mut params = TypeList::new();
    let mut variadic = false;
    check_result(p, offset, result)?;
    p.list(TokenKind::LParen, TokenKind::RParen, |p| {
        if variadic {
            return Err(p.error("`...` must come last among the parameters"));
        }
        variadic = p.eat(TokenKind::Ellipsis);
        if !variadic {
            let offset = p.offset();
            let ty = parse_part(p)?;
            if matches!(LlvmType::of(p, ty), Some(LlvmType::Void | LlvmType::Function(_))) {
                return Err(p.error_at(offset, format!("a parameter cannot have the type '{}'", ty.display(p))));
            }
            params.push(ty);
        }
        Ok(())
    })?;
    p.expect(TokenKind::Greater)?;
    Ok(super::function(p, Some(result), &params, variadic))
}

pub(super) fn check_result(p: &Parser<'_>, offset: usize, ty: Type) -> Result {
    match ty.kind(p) {
        TypeKind::Dialect(def, _) if [&FUNC, &LABEL, &METADATA].contains(&def) => {
            Err(p.error_at(offset, format!("a function cannot return a '{}'", ty.display(p))))
        }
        _ => Ok(()),
    }
}

fn parse_fields(p: &mut Parser<'_>) -> Result<Type> {
    let packed = p.eat_keyword("packed");
    let mut fields = TypeList::new();
    p.list(TokenKind::LParen, TokenKind::RParen, |p| parse_field(p).map(|field| fields.push(field)))?;
    Ok(literal_struct(p, &fields, packed))
}

fn parse_struct(p: &mut Parser<'_>) -> Result<Type> {
    p.expect(TokenKind::Less)?;
    let ty = if p.at(TokenKind::String) { parse_named_struct(p)? } else { parse_fields(p)? };
    p.expect(TokenKind::Greater)?;
    Ok(ty)
}

fn parse_named_struct(p: &mut Parser<'_>) -> Result<Type> {
    let offset = p.offset();
    let name = p.string()?;
    let ty = Type::dialect(p, &STRUCT, &[Some(name.into())]);
    if !p.enter_cycle(ty) {
        return Ok(ty);
    }
    let body = p
        .expect(TokenKind::Comma)
        .and_then(|()| if p.eat_keyword("opaque") { Ok(Attr::UNIT) } else { parse_fields(p).map(Attr::from) });
    p.leave_cycle();
    p.set_type_body(ty, body?).then_some(()).ok_or_else(|| {
        p.error_at(offset, format!("the struct \"{}\" has other fields elsewhere; rename one of the two", name.text(p)))
    })?;
    Ok(ty)
}

fn print_type(p: &mut AttrPrinter<'_>, ty: Type) {
    let parts = LlvmType::of(p.cx(), ty);
    if matches!(parts, Some(LlvmType::Pointer(0))) {
        return;
    }
    p.char(b'<');
    match parts {
        Some(LlvmType::Pointer(space)) => p.uint(space.into()),
        Some(LlvmType::Array(len, element)) => {
            p.uint(len);
            p.str(" x ");
            print_part(p, element);
        }
        Some(LlvmType::Function(signature)) => {
            match signature.result {
                Some(result) => print_part(p, result),
                None => p.str("void"),
            }
            p.str(" (");
            p.separated(signature.params.iter(), ", ", print_part);
            p.str(match (signature.variadic, signature.params.iter().len()) {
                (false, _) => ")",
                (true, 0) => "...)",
                (true, _) => ", ...)",
            });
        }
        Some(LlvmType::Struct(parts @ StructType { name: Some(name), .. })) => {
            p.string(name.bytes(p.cx()));
            if p.enter_cycle(ty) {
                p.str(", ");
                print_fields(p, parts);
                p.leave_cycle();
            }
        }
        Some(LlvmType::Struct(parts)) => print_fields(p, parts),
        _ => {}
    }
    p.char(b'>');
}

fn print_fields(p: &mut AttrPrinter<'_>, parts: StructType<'_>) {
    let Some(fields) = parts.fields else { return p.str("opaque") };
    p.str(if parts.packed { "packed (" } else { "(" });
    p.separated(fields.iter(), ", ", print_part);
    p.char(b')');
}

fn parse_target(p: &mut Parser<'_>) -> Result<Type> {
    p.expect(TokenKind::Less)?;
    let mut params = vec![Some(Attr::from(p.string()?))];
    while p.eat(TokenKind::Comma) {
        let has_numbers = params.last().copied().flatten().is_some_and(|last| last.as_int(p).is_some());
        params.push(Some(match p.optional_integer()? {
            Some(number) => Attr::int(p, Type::I64, number),
            None if has_numbers => return Err(p.expected("an integer, because types come before integers")),
            None => parse_part(p)?.into(),
        }));
    }
    p.expect(TokenKind::Greater)?;
    Ok(Type::dialect(p, &TARGET, &params))
}

fn print_target(p: &mut AttrPrinter<'_>, ty: Type) {
    let cx = p.cx();
    p.char(b'<');
    p.separated(ty.params(cx, &TARGET).unwrap_or_default().iter().flatten(), ", ", |p, &param| match param.kind(cx) {
        AttrKind::Int(_) => p.attr_without_type(param),
        _ => p.attr(param),
    });
    p.char(b'>');
}
