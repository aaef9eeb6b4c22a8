//! The syntax that formats cannot express, and lists of positions.

use tessir_engine::interned::{AttrKind, NamedAttr};
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{Directive, OpParser, ParsedOp, Part, Parts, Printer, RegionStyle, function};
use tessir_engine::{Attr, Body, Op, Result, Type};

use super::attributes::param_operand;
use super::{NamedSequenceOp, param_operand_index};

/// `%root, %extra : (types)`, or nothing.
pub(super) const SEQUENCE_OPERANDS: Directive = Directive::new(parse_sequence_operands, print_sequence_operands);

fn parse_sequence_operands(p: &mut OpParser<'_>, parts: &mut Parts<'_>, names: &[Part]) -> Result {
    if !p.at_operand() {
        return Ok(());
    }
    for (index, operand) in p.operand_list()?.into_iter().enumerate() {
        parts.add_operand(names[if index == 0 { 0 } else { 2 }], operand);
    }
    p.expect(TokenKind::Colon)?;
    let is_enclosed = p.eat(TokenKind::LParen);
    parts.add_type(names[1], p.ty()?);
    while p.eat(TokenKind::Comma) {
        parts.add_type(names[3], p.ty()?);
    }
    if is_enclosed { p.expect(TokenKind::RParen) } else { Ok(()) }
}

fn print_sequence_operands(op: Op, p: &mut Printer<'_>, _: &[Part]) {
    let operands = op.operands(p.ir());
    if operands.is_empty() {
        return;
    }
    p.values(operands.clone());
    p.str(if operands.len() > 1 { " : (" } else { " : " });
    p.list(operands.types(), |p, ty| p.ty(ty));
    p.str(if operands.len() > 1 { ")" } else { "" });
}

/// `@matcher -> @action, ...`.
pub(super) const MATCHER_PAIRS: Directive = Directive::new(parse_matcher_pairs, print_matcher_pairs);

fn parse_matcher_pairs(p: &mut OpParser<'_>, parts: &mut Parts<'_>, names: &[Part]) -> Result {
    let mut matchers = Vec::new();
    let mut actions = Vec::new();
    while matchers.is_empty() || p.eat(TokenKind::Comma) {
        matchers.push(Attr::symbol(p.symbol_name()?));
        p.expect(TokenKind::Arrow)?;
        actions.push(Attr::symbol(p.symbol_name()?));
    }
    parts.set(names[0], Attr::array(p, &matchers));
    parts.set(names[1], Attr::array(p, &actions));
    Ok(())
}

fn print_matcher_pairs(op: Op, p: &mut Printer<'_>, names: &[Part]) {
    let ir = p.ir();
    let list = |part: Part| part.prop(ir, op).and_then(|list| list.as_array(ir)).unwrap_or_default();
    let print_pair = |p: &mut Printer<'_>, (&matcher, &action)| {
        p.newline();
        p.attr(matcher);
        p.str(" -> ");
        p.attr(action);
    };
    p.indented(|p| p.indented(|p| p.list(list(names[0]).iter().zip(list(names[1])), print_pair)));
}

/// `{"name" = value, ...}`, where a value may be a parameter, or a list that has some.
pub(super) const PASS_OPTIONS: Directive = Directive::new(parse_pass_options, print_pass_options);

fn parse_pass_options(p: &mut OpParser<'_>, parts: &mut Parts<'_>, names: &[Part]) -> Result {
    let mut entries: Vec<NamedAttr> = Vec::new();
    p.list(TokenKind::LBrace, TokenKind::RBrace, |p| {
        let offset = p.offset();
        let name = if p.at(TokenKind::String) { p.string()? } else { tessir_engine::Ident::new(p.cx(), p.keyword()?) };
        if entries.iter().any(|entry| entry.name == name) {
            return Err(p.error_at(offset, "this option is given twice"));
        }
        p.expect(TokenKind::Equal)?;
        let mut items = Vec::new();
        let value = if p.at(TokenKind::LSquare) {
            p.list(TokenKind::LSquare, TokenKind::RSquare, |p| {
                parse_option_value(p, parts, names[1]).map(|item| items.push(item))
            })?;
            Attr::array(p, &items)
        } else {
            parse_option_value(p, parts, names[1])?
        };
        entries.push(NamedAttr { name, value });
        Ok(())
    })?;
    parts.set(names[0], Attr::dict(p, &entries));
    Ok(())
}

fn parse_option_value(p: &mut OpParser<'_>, parts: &mut Parts<'_>, dynamic: Part) -> Result<Attr> {
    if p.at_operand() {
        let index = parts.operands(dynamic).count();
        parts.add_operand(dynamic, p.operand()?);
        return Ok(param_operand(p, index));
    }
    let offset = p.offset();
    let value = p.attr()?;
    match param_operand_index(p, value) {
        Some(_) => Err(p.error_at(offset, "only the generic form has this attribute; write the parameter itself")),
        None => Ok(value),
    }
}

fn print_pass_options(op: Op, p: &mut Printer<'_>, names: &[Part]) {
    let ir = p.ir();
    p.char(b'{');
    p.list(names[0].prop(ir, op).and_then(|options| options.as_dict(ir)).unwrap_or_default(), |p, entry| {
        p.string(entry.name.bytes(ir));
        p.str(" = ");
        print_option_value(op, p, names[1], entry.value);
    });
    p.char(b'}');
}

fn print_option_value(op: Op, p: &mut Printer<'_>, dynamic: Part, value: Attr) {
    let ir = p.ir();
    if let Some(index) = param_operand_index(ir, value) {
        p.value(dynamic.values(ir, op).at(index as usize));
    } else if let AttrKind::Array(items) = value.kind(ir) {
        p.char(b'[');
        p.list(items, |p, &item| tessir_engine::recurse(|| print_option_value(op, p, dynamic, item)));
        p.char(b']');
    } else {
        p.attr(value);
    }
}

/// `all`, `0, -1` or `except(0, -1)`, for `custom<TransformMatchDims>($positions, $is_inverted, $is_all)`.
pub const TRANSFORM_MATCH_DIMS: Directive = Directive::new(parse_positions, print_positions).context_free();

fn parse_positions(p: &mut OpParser<'_>, parts: &mut Parts<'_>, names: &[Part]) -> Result {
    let mut positions = Vec::new();
    if p.eat_keyword("all") {
        parts.set(names[2], Attr::UNIT);
    } else if p.eat_keyword("except") {
        parts.set(names[1], Attr::UNIT);
        p.list(TokenKind::LParen, TokenKind::RParen, |p| p.integer().map(|position| positions.push(position)))?;
    } else {
        while positions.is_empty() || p.eat(TokenKind::Comma) {
            positions.push(p.integer()?);
        }
    }
    parts.set(names[0], Attr::i64_array(p, &positions));
    Ok(())
}

fn print_positions(op: Op, p: &mut Printer<'_>, names: &[Part]) {
    let ir = p.ir();
    if names[2].prop(ir, op).is_some() {
        return p.str("all");
    }
    let is_inverted = names[1].prop(ir, op).is_some();
    p.str(if is_inverted { "except(" } else { "" });
    let positions = names[0].prop(ir, op).and_then(|list| list.as_i64_array(ir)).unwrap_or_default();
    p.list(positions, |p, &position| p.int(position));
    p.str(if is_inverted { ")" } else { "" });
}

/// Verifies what [`TRANSFORM_MATCH_DIMS`] has read.
pub fn check_positions(ir: &Body, op: Op, positions: &[i64], is_inverted: bool, is_all: bool) -> Result {
    let fault = if is_all && (is_inverted || !positions.is_empty()) {
        "cannot both ask for `all` and list positions"
    } else if !is_all && positions.is_empty() {
        "must list positions, or ask for `all`"
    } else if positions.iter().collect::<tessir_engine::HashSet<_>>().len() < positions.len() {
        "lists a position twice"
    } else {
        return Ok(());
    };
    Err(op.error(ir, fault))
}

/// The positions among `count` that such a list names. A negative one counts from the end.
pub fn select_positions(listed: &[i64], is_inverted: bool, is_all: bool, count: usize) -> Result<Vec<usize>, String> {
    if is_all {
        return Ok((0..count).collect());
    }
    let mut is_listed = vec![false; count];
    let mut positions = Vec::new();
    for &raw in listed {
        let position = usize::try_from(if raw < 0 { raw + count as i64 } else { raw }).ok().filter(|&at| at < count);
        let position = position.ok_or_else(|| format!("there is no position {raw} among {count}"))?;
        if std::mem::replace(&mut is_listed[position], true) {
            return Err(format!("position {position} is listed twice"));
        }
        positions.push(position);
    }
    Ok(if is_inverted { (0..count).filter(|&position| !is_listed[position]).collect() } else { positions })
}

pub(super) fn parse_named_sequence(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    if let Some(visibility) = function::parse_visibility(p) {
        op.set(NamedSequenceOp::SYM_VISIBILITY, visibility);
    }
    op.set(NamedSequenceOp::SYM_NAME, p.symbol_name()?.into());
    let signature = function::parse_signature(p, false)?;
    op.set(NamedSequenceOp::FUNCTION_TYPE, Type::function(p, &signature.inputs, &signature.results).into());
    function::parse_attrs_and_body(p, op, &signature)
}

pub(super) fn print_named_sequence(op: NamedSequenceOp, p: &mut Printer<'_>) {
    type Sequence = NamedSequenceOp;
    let ir = p.ir();
    p.char(b' ');
    if let Some(visibility) = op.sym_visibility(ir) {
        p.bytes(visibility.bytes(ir));
        p.char(b' ');
    }
    p.symbol_name(op.sym_name(ir));
    let signature = op.function_type(ir);
    function::print_signature(*op, p, signature.inputs, signature.results, false);
    let shown = [
        Sequence::SYM_NAME,
        Sequence::FUNCTION_TYPE,
        Sequence::SYM_VISIBILITY,
        Sequence::ARG_ATTRS,
        Sequence::RES_ATTRS,
    ];
    p.op_attrs_with_keyword(*op, &shown);
    if !op.is_declaration(ir) {
        p.char(b' ');
        p.region(*op, op.body_region(ir), RegionStyle::NO_ARGUMENTS);
    }
}
