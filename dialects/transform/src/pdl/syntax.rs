//! The kinds of property and the syntax that `pdl` and `pdl_interp` share.

use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{Directive, OpParser, Part, Parts, Printer};
use tessir_engine::{Attr, Context, Op, Result, Type, property};

use super::{element_or_self, range, value_range};

/// A property that is an `i16` and not negative.
pub enum Benefit {}
/// A property that is an `i32` and not negative.
pub enum Count {}
/// A property that is an array of types.
pub enum TypeArray {}

fn natural(cx: &Context, attr: Attr, ty: Type) -> Option<usize> {
    attr.as_int(cx).filter(|int| int.ty() == ty)?.to_i64()?.try_into().ok()
}

property!(Benefit => usize, "an i16 that is not negative", |cx, attr| natural(cx, attr, Type::I16),
    |cx, value| Attr::int(cx, Type::I16, value as i64),
    syntax(|p| p.at(TokenKind::Integer), |p| p.attr_of_type(Type::I16), |p, attr| p.attr_without_type(attr)));
property!(Count => usize, "an i32 that is not negative", |cx, attr| natural(cx, attr, Type::I32),
    |cx, value| Attr::int(cx, Type::I32, value as i64),
    syntax(|p| p.at(TokenKind::Integer), |p| p.attr_of_type(Type::I32), |p, attr| p.attr_without_type(attr)));
property!(TypeArray => &'a [Attr], "an array of types",
    |cx, attr| attr.as_array(cx).filter(|items| items.iter().all(|item| item.as_type().is_some())), Attr::array);

/// `{"name" = %attribute, ...}`, or nothing.
pub(crate) const NAMED_OPERANDS: Directive = Directive::new(parse_named_operands, print_named_operands);

pub(crate) fn parse_named_operands(p: &mut OpParser<'_>, parts: &mut Parts<'_>, names: &[Part]) -> Result {
    let mut keys = Vec::new();
    if p.at(TokenKind::LBrace) && (p.next_is(TokenKind::String) || p.next_is(TokenKind::RBrace)) {
        p.list(TokenKind::LBrace, TokenKind::RBrace, |p| {
            keys.push(p.string()?.into());
            p.expect(TokenKind::Equal)?;
            parts.add_operand(names[0], p.operand()?);
            Ok(())
        })?;
    }
    parts.set(names[1], Attr::array(p, &keys));
    Ok(())
}

fn print_named_operands(op: Op, p: &mut Printer<'_>, names: &[Part]) {
    let ir = p.ir();
    let keys = names[1].prop(ir, op).and_then(|keys| keys.as_array(ir)).unwrap_or_default();
    if keys.is_empty() {
        return;
    }
    p.str(" {");
    p.list(keys.iter().zip(names[0].values(ir, op)), |p, (&key, value)| {
        p.attr(key);
        p.str(" = ");
        p.value(value);
    });
    p.char(b'}');
}

/// The type of a new range: that of its first operand, or else `: type`.
pub(crate) const RANGE_TYPE: Directive = Directive::new(parse_range_type, print_range_type);

fn parse_range_type(p: &mut OpParser<'_>, parts: &mut Parts<'_>, names: &[Part]) -> Result {
    let first = parts.types(names[0]).next();
    let ty = first.map(|first| range(p, element_or_self(p, first)));
    parts.add_type(names[1], ty.map_or_else(|| p.colon_type(), Ok)?);
    Ok(())
}

fn print_range_type(op: Op, p: &mut Printer<'_>, _: &[Part]) {
    let ir = p.ir();
    if op.operands(ir).is_empty() {
        p.str(": ");
        p.ty(op.result_at(ir, 0).ty(ir));
    }
}

/// `-> type` after an index. With no index the result is all values.
pub(super) const RESULTS_TYPE: Directive = Directive::new(parse_results_type, print_results_type);

fn parse_results_type(p: &mut OpParser<'_>, parts: &mut Parts<'_>, names: &[Part]) -> Result {
    let ty = match parts.get(names[0]) {
        Some(_) => p.expect(TokenKind::Arrow).and_then(|()| p.ty())?,
        None => value_range(p),
    };
    parts.add_type(names[1], ty);
    Ok(())
}

fn print_results_type(op: Op, p: &mut Printer<'_>, names: &[Part]) {
    let ir = p.ir();
    if names[0].prop(ir, op).is_some() {
        p.str(" -> ");
        p.ty(op.result_at(ir, 0).ty(ir));
    }
}
