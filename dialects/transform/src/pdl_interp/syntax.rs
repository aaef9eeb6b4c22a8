//! The syntax that formats cannot express.

use tessir_engine::arena::TypeList;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{Directive, OpParser, ParsedOp, Part, Parts, Printer, RegionStyle, function};
use tessir_engine::{Attr, Op, Result, Type};

use super::{ForEachOp, FuncOp};
use crate::pdl;

/// `-> (%type : !pdl.type)`, `-> <inferred>`, or nothing.
pub(super) const RESULT_TYPES: Directive = Directive::new(parse_result_types, print_result_types);

fn parse_result_types(p: &mut OpParser<'_>, parts: &mut Parts<'_>, names: &[Part]) -> Result {
    if !p.eat(TokenKind::Arrow) {
        return Ok(());
    }
    if p.eat(TokenKind::Less) {
        p.expect_keyword("inferred")?;
        parts.set(names[2], Attr::UNIT);
        return p.expect(TokenKind::Greater);
    }
    p.expect(TokenKind::LParen)?;
    p.operand_list()?.into_iter().for_each(|operand| parts.add_operand(names[0], operand));
    p.expect(TokenKind::Colon)?;
    let mut types = TypeList::new();
    p.type_list(&mut types)?;
    types.into_iter().for_each(|ty| parts.add_type(names[1], ty));
    p.expect(TokenKind::RParen)
}

fn print_result_types(op: Op, p: &mut Printer<'_>, names: &[Part]) {
    let ir = p.ir();
    let types = names[0].values(ir, op);
    if names[2].prop(ir, op).is_some() {
        p.str(" -> <inferred>");
    } else if !types.is_empty() {
        p.str(" -> (");
        p.values(types.clone());
        p.str(" : ");
        p.list(types.types(), |p, ty| p.ty(ty));
        p.char(b')');
    }
}

/// The block for no case. It is the first successor, but comes last in text.
pub(super) const DEFAULT_CASE: Directive = Directive::new(
    |p, parts, _| p.successor_with_operands(parts.op).map(|_| parts.op.successors.rotate_right(1)),
    |op, p, _| p.successor(op.successor(p.ir(), 0)),
);

pub(super) fn parse_func(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    op.set(FuncOp::SYM_NAME, p.symbol_name()?.into());
    let signature = function::parse_signature(p, false)?;
    op.set(FuncOp::FUNCTION_TYPE, Type::function(p, &signature.inputs, &signature.results).into());
    function::parse_attrs_and_body(p, op, &signature)
}

pub(super) fn print_func(op: FuncOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    p.symbol_name(op.sym_name(ir));
    let signature = op.function_type(ir);
    function::print_signature(*op, p, signature.inputs, signature.results, false);
    p.op_attrs_with_keyword(*op, &[FuncOp::SYM_NAME, FuncOp::FUNCTION_TYPE, FuncOp::ARG_ATTRS, FuncOp::RES_ATTRS]);
    p.char(b' ');
    p.region(*op, op.body_region(ir), RegionStyle::NO_ARGUMENTS);
}

pub(super) fn parse_foreach(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let element = p.typed_argument(false)?;
    p.expect_keyword("in")?;
    let values = p.operand()?;
    let ty = pdl::range(p, element.ty);
    p.add_operands(op, &[values], ty)?;
    p.region(op, &[element])?;
    p.op_attrs(op)?;
    p.expect(TokenKind::Arrow)?;
    p.successor_with_operands(op).map(drop)
}

pub(super) fn print_foreach(op: ForEachOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    let element = op.body_region(ir).args(ir).at(0);
    p.char(b' ');
    p.value(element);
    p.str(" : ");
    p.ty(element.ty(ir));
    p.str(" in ");
    p.value(op.values(ir));
    p.char(b' ');
    p.region(*op, op.body_region(ir), RegionStyle::NO_ARGUMENTS);
    p.op_attrs(*op, &[]);
    p.str(" -> ");
    p.successor(op.successor(ir, 0));
}
