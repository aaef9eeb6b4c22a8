//! The dialect's attributes, and the syntax that formats cannot express.

use tessir_engine::text::ops::{Directive, OpParser, ParsedOp, Part, Parts, Printer, RegionStyle};
use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::*;

use super::{DIALECT, DialectOp};

enumeration! {
    /// How many values a named operand or result stands for.
    pub enum Variadicity as DIALECT::bare["irdl.variadicity"] {
        Single = 0 "single", Optional = 1 "optional", Variadic = 2 "variadic",
    }
}

pub(super) static VARIADICITIES: AttrDef =
    AttrDef::new(&DIALECT, "irdl.variadicity_array", parse_variadicities, print_variadicities);

/// A property that is a `#irdl<variadicity_array[...]>`.
pub enum Variadicities {}

property!(Variadicities => Vec<Variadicity>, "an array of variadicities",
    |cx, attr| attr.params(cx, &VARIADICITIES)?.iter().map(|&item| Variadicity::get(cx, item?)).collect(),
    |cx, items| Attr::dialect(cx, &VARIADICITIES, &items.iter().map(|item| Some(item.attr(cx))).collect::<Vec<_>>()));

fn parse_variadicities(p: &mut Parser<'_>) -> Result<Attr> {
    let mut items = Vec::new();
    p.list(TokenKind::LSquare, TokenKind::RSquare, |p| Variadicity::parse(p).map(|item| items.push(item)))?;
    Ok(Variadicities::make(p, items))
}

fn print_variadicities(p: &mut AttrPrinter<'_>, attr: Attr) {
    p.char(b'[');
    p.separated(Variadicities::get(p.cx(), attr).unwrap_or_default(), ", ", |p, item| {
        p.char(b' ');
        item.print(p);
    });
    p.char(b']');
}

/// `(name: %constraint, ...)`. With a third part, `optional` or `variadic` may come before each constraint.
pub(super) const NAMED_LIST: Directive = Directive::new(parse_named_list, print_named_list);

fn parse_named_list(p: &mut OpParser<'_>, parts: &mut Parts<'_>, names: &[Part]) -> Result {
    let mut keys = Vec::new();
    let mut variadicities = Vec::new();
    p.list(TokenKind::LParen, TokenKind::RParen, |p| {
        keys.push(Attr::string(p.cx(), p.keyword()?));
        p.expect(TokenKind::Colon)?;
        let is_marked = names.len() > 2 && !p.at_operand();
        variadicities.push(if is_marked { Variadicity::parse(p)? } else { Variadicity::Single });
        parts.add_operand(names[0], p.operand()?);
        Ok(())
    })?;
    parts.set(names[1], Attr::array(p, &keys));
    if let Some(&part) = names.get(2) {
        parts.set(part, Variadicities::make(p, variadicities));
    }
    Ok(())
}

fn keys(ir: &Body, op: Op, part: Part) -> impl Iterator<Item = Ident> {
    part.prop(ir, op).and_then(|keys| keys.as_array(ir)).unwrap_or_default().iter().filter_map(|key| key.as_string(ir))
}

fn print_named_list(op: Op, p: &mut Printer<'_>, names: &[Part]) {
    let ir = p.ir();
    let variadicities = names.get(2).and_then(|part| Variadicities::get(ir, part.prop(ir, op)?)).unwrap_or_default();
    p.char(b'(');
    p.list(keys(ir, op, names[1]).zip(op.operands(ir)).enumerate(), |p, (position, (key, constraint))| {
        p.bytes(key.bytes(ir));
        p.str(": ");
        if let Some(variadicity) = variadicities.get(position).filter(|&&it| it != Variadicity::Single) {
            p.str(variadicity.keyword());
            p.char(b' ');
        }
        p.value(constraint);
    });
    p.char(b')');
}

/// `{"name" = %constraint, ...}`, or nothing.
pub(super) const ATTRIBUTE_LIST: Directive = Directive::new(crate::pdl::syntax::parse_named_operands, print_attributes);

fn print_attributes(op: Op, p: &mut Printer<'_>, names: &[Part]) {
    let ir = p.ir();
    if op.operands(ir).is_empty() {
        return;
    }
    p.char(b'{');
    p.list(keys(ir, op, names[1]).zip(op.operands(ir)), |p, (key, constraint)| {
        p.string(key.bytes(ir));
        p.str(" = ");
        p.value(constraint);
    });
    p.char(b'}');
}

/// A definition with nothing in it may leave its braces out.
pub(super) fn parse_definition(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    op.set(DialectOp::SYM_NAME, p.symbol_name()?.into());
    p.op_attrs_with_keyword(op)?;
    if p.at(TokenKind::LBrace) {
        return p.region(op, &[]);
    }
    p.empty_block(op);
    Ok(())
}

pub(super) fn print_definition(op: Op, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    p.symbol_name(op.symbol_name(ir).expect("the op declares a name"));
    p.op_attrs_with_keyword(op, &[DialectOp::SYM_NAME]);
    p.char(b' ');
    let region = op.region(ir, 0);
    if region.ops(op.body(ir)).next().is_some() {
        p.region(op, region, RegionStyle::FULL);
    }
}
