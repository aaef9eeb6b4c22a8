//! The syntax that formats cannot express.

use tessir_core_dialects::mixed;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{Directive, OpParser, Part, Parts, Printer};

use crate::prelude::*;

/// `(operand) -> results`, or only the operand's type if there are no results.
pub(super) const SEMI_FUNCTION_TYPE: Directive =
    Directive::new(|p, parts, names| parse_semi_function(p, parts, names, true), print_semi_function);

/// `(operand) -> result`.
pub(super) const ONE_TO_ONE: Directive =
    Directive::new(|p, parts, names| parse_semi_function(p, parts, names, false), print_semi_function);

fn parse_semi_function(p: &mut OpParser<'_>, parts: &mut Parts<'_>, names: &[Part], may_be_bare: bool) -> Result {
    if may_be_bare && !p.at(TokenKind::LParen) {
        parts.add_type(names[0], p.ty()?);
        return Ok(());
    }
    p.expect(TokenKind::LParen)?;
    parts.add_type(names[0], p.ty()?);
    p.expect(TokenKind::RParen)?;
    if !p.at(TokenKind::Arrow) {
        return Err(p.expected("'->'"));
    }
    p.optional_arrow_types()?.into_iter().for_each(|ty| parts.add_type(names[1], ty));
    Ok(())
}

fn print_semi_function(op: Op, p: &mut Printer<'_>, _: &[Part]) {
    let ir = p.ir();
    let operand = op.operand(ir, 0).ty(ir);
    if op.results(ir).is_empty() {
        return p.ty(operand);
    }
    p.char(b'(');
    p.ty(operand);
    p.char(b')');
    p.optional_arrow_types(&op.results(ir).type_list());
}

/// `(operand) -> result`, where all results have that one type.
pub(super) const ONE_TO_SAME: Directive = Directive::new(parse_one_to_same, |op, p, _| {
    let ir = p.ir();
    p.char(b'(');
    p.ty(op.operand(ir, 0).ty(ir));
    p.str(") -> ");
    p.ty(op.result_at(ir, 0).ty(ir));
});

fn parse_one_to_same(p: &mut OpParser<'_>, parts: &mut Parts<'_>, names: &[Part]) -> Result {
    let offset = p.offset();
    let ty = p.ty()?;
    let Some((&[operand], &[result])) = ty.as_function(p.cx()).map(|ty| (ty.inputs, ty.results)) else {
        return Err(p.error_at(offset, "expected a function type with one input and one result"));
    };
    parts.add_type(names[0], operand);
    names[1..].iter().for_each(|&name| parts.add_type(name, result));
    Ok(())
}

/// `*(%packed)`, one handle for a whole list, or else `[%a, 4]`.
pub(super) const PACKED_OR_LIST: Directive = Directive::new(parse_packed_or_list, print_packed_or_list);

fn parse_packed_or_list(p: &mut OpParser<'_>, parts: &mut Parts<'_>, names: &[Part]) -> Result {
    if p.eat(TokenKind::Star) {
        p.expect(TokenKind::LParen)?;
        parts.add_operand(names[0], p.operand()?);
        parts.set(names[2], Attr::i64_array(p, &[]));
        return p.expect(TokenKind::RParen);
    }
    let (statics, operands) = mixed::parse_list(p, TokenKind::LSquare, TokenKind::RSquare)?;
    operands.into_iter().for_each(|operand| parts.add_operand(names[1], operand));
    parts.set(names[2], Attr::i64_array(p, &statics));
    Ok(())
}

fn print_packed_or_list(op: Op, p: &mut Printer<'_>, names: &[Part]) {
    let ir = p.ir();
    if let Some(packed) = names[0].values(ir, op).get(0) {
        p.str("*(");
        p.value(packed);
        return p.char(b')');
    }
    let statics = names[2].prop(ir, op).and_then(|statics| statics.as_i64_array(ir));
    p.char(b'[');
    mixed::print_list(p, statics.unwrap_or_default(), names[1].values(ir, op));
    p.char(b']');
}
