//! The custom syntax of `map`, `reduce`, `transpose` and `broadcast`, whose results follow from their inits.
//!
//! A body of one op has a short form, such as `{ arith.addf }`.

use tessir_core_dialects::arith::FastMathFlags;
use tessir_engine::arena::{OpState, ValueList};
use tessir_engine::interned::NamedAttr;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{ArgumentList, OpParser, ParsedOp, Printer, RegionStyle};
use tessir_engine::*;

use super::syntax::{Entries, Operands, error, open_region, parse_operands, print_operands};
use super::{MapOp, YieldOp, named};

/// The slot of `dimensions` or `permutation`.
const LIST_SLOT: usize = 0;

/// The one op of a body in short form.
struct ShortForm {
    def: &'static OpDef,
    attrs: Vec<NamedAttr>,
}

fn parse_short_form(p: &mut OpParser<'_>) -> Result<Option<ShortForm>> {
    if !p.eat(TokenKind::LBrace) {
        return Ok(None);
    }
    let mut short = ShortForm { def: p.custom_name()?, attrs: Vec::new() };
    if p.at(TokenKind::LBrace) {
        p.attr_dict(&mut short.attrs)?;
    }
    p.expect(TokenKind::RBrace)?;
    Ok(Some(short))
}

/// Reads the operands, `keyword = [...]` if there is a keyword, and the attributes.
fn parse_head(p: &mut OpParser<'_>, op: &mut ParsedOp, keyword: Option<&str>) -> Result<Operands> {
    let operands = parse_operands(p, op)?;
    if operands.outputs().is_empty() {
        return Err(p.expected("`outs`"));
    }
    op.results.extend(operands.outputs().iter().copied().filter(|ty| ty.is_tensor(p)));
    if let Some(keyword) = keyword {
        p.expect_keyword(keyword)?;
        p.expect(TokenKind::Equal)?;
        let mut numbers = tessir_core_dialects::mixed::StaticList::new();
        p.list(TokenKind::LSquare, TokenKind::RSquare, |p| p.integer().map(|number| numbers.push(number)))?;
        op.set(LIST_SLOT, Attr::i64_array(p, &numbers));
    }
    p.op_attrs(op)?;
    Ok(operands)
}

fn print_head(op: Op, p: &mut Printer<'_>, keyword: &str) {
    let ir = p.ir();
    print_operands(op, p);
    p.char(b' ');
    p.str(keyword);
    p.str(" = [");
    let numbers = op.prop(ir, LIST_SLOT).and_then(|list| list.as_i64_array(ir));
    p.list(numbers.unwrap_or_default(), |p, &number| p.int(number));
    p.str("] ");
    p.op_attrs(op, &[LIST_SLOT]);
}

/// What the op of a short form takes, of the arguments of the block: those of the inputs, after the last in a
/// reduction.
fn short_operands(def: &'static OpDef, args: &[Value]) -> ValueList {
    let Some((&last, others)) = args.split_last() else { return ValueList::new() };
    (def != MapOp::DEF).then_some(last).into_iter().chain(others.iter().copied()).collect()
}

fn parse_body(p: &mut OpParser<'_>, op: &mut ParsedOp, short: Option<ShortForm>, operands: &Operands) -> Result {
    let Some(short) = short else {
        let mut args = ArgumentList::new();
        p.list(TokenKind::LParen, TokenKind::RParen, |p| p.typed_argument(true).map(|arg| args.push(arg)))?;
        return p.bare_region(op, &args);
    };
    let b = &mut open_region(p, op);
    let args = named::add_elements(b, &operands.types);
    let ty = args[args.len() - 1].ty(b);
    let payload = b.build(&OpState::new(short.def).operands(&short_operands(op.def(), &args)).results(&[ty]));
    let cx = b.cx();
    for entry in short.attrs {
        b.set_attr(payload, &entry.name.text(cx), Some(entry.value));
    }
    let result = payload.result_at(b, 0);
    YieldOp::build(b, &[result]);
    Ok(())
}

/// The one op of the body of `op`, if the short form says all of it.
fn short_payload(ir: &Body, op: Op) -> Option<Op> {
    let block = op.region(ir, 0).single_block(ir)?;
    let payload = block.first(ir).filter(|payload| payload.is_registered(ir) && payload.regions(ir).len() == 0)?;
    let terminator = payload.next(ir)?.cast::<YieldOp>(ir)?;
    let expected = short_operands(op.def(ir), &block.args(ir).to_list());
    let is_short = !expected.is_empty()
        && payload.operands(ir).eq(expected)
        && payload.results(ir).len() == 1
        && terminator.values(ir).eq(payload.results(ir));
    is_short.then_some(payload)
}

fn print_short_form(payload: Op, p: &mut Printer<'_>) {
    let ir = p.ir();
    let def = payload.def(ir);
    let no_flags = FastMathFlags::make(ir, FastMathFlags::NONE);
    let props = def.props.iter().filter_map(|prop| Some((prop.name.as_bytes(), payload.attr(ir, prop.name)?)));
    let others = payload.attrs(ir).iter().map(|entry| (entry.name.bytes(ir), entry.value));
    let mut entries: Entries<'_> = props.filter(|entry| entry.1 != no_flags).chain(others).collect();
    entries.sort_unstable_by_key(|entry| entry.0);
    p.str(" { ");
    p.str(def.name());
    p.entries(" {", &entries);
    p.str(" }");
}

/// Writes the op with `head` for what lies between the short form and the long one.
fn print_with_body(op: Op, p: &mut Printer<'_>, head: impl FnOnce(&mut Printer<'_>)) {
    let ir = p.ir();
    if let Some(payload) = short_payload(ir, op) {
        print_short_form(payload, p);
        return head(p);
    }
    head(p);
    let region = op.region(ir, 0);
    p.indented(|p| {
        p.newline();
        p.char(b'(');
        p.list(region.args(ir), |p, arg| p.typed_argument(arg, None));
        p.str(") ");
        p.region(op, region, RegionStyle::NO_ARGUMENTS);
    });
}

pub fn parse_map(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let short = parse_short_form(p)?;
    let operands = parse_head(p, op, None)?;
    if operands.outputs().len() != 1 {
        return Err(error(op, format_args!("needs 1 output, but has {}", operands.outputs().len())));
    }
    parse_body(p, op, short, &operands)
}

pub fn print_map(op: Op, p: &mut Printer<'_>) {
    print_with_body(op, p, |p| {
        print_operands(op, p);
        p.op_attrs(op, &[]);
    });
}

pub fn parse_reduce(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let short = parse_short_form(p)?;
    let operands = parse_head(p, op, Some("dimensions"))?;
    if operands.outputs().len() != operands.num_inputs {
        let [inputs, outputs] = [operands.num_inputs, operands.outputs().len()];
        return Err(error(op, format_args!("needs an output for each of its {inputs} inputs, but has {outputs}")));
    }
    parse_body(p, op, short, &operands)
}

pub fn print_reduce(op: Op, p: &mut Printer<'_>) {
    print_with_body(op, p, |p| print_head(op, p, "dimensions"));
}

/// Reads an op whose body yields its input.
fn parse_move(p: &mut OpParser<'_>, op: &mut ParsedOp, keyword: &str) -> Result {
    let operands = parse_head(p, op, Some(keyword))?;
    super::verify::arity(1, operands.num_inputs, operands.outputs().len()).map_err(|fault| error(op, fault))?;
    let b = &mut open_region(p, op);
    let args = named::add_elements(b, &operands.types);
    YieldOp::build(b, &args[..1]);
    Ok(())
}

pub fn parse_transpose(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    parse_move(p, op, "permutation")
}

pub fn print_transpose(op: Op, p: &mut Printer<'_>) {
    print_head(op, p, "permutation");
}

pub fn parse_broadcast(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    parse_move(p, op, "dimensions")
}

pub fn print_broadcast(op: Op, p: &mut Printer<'_>) {
    print_head(op, p, "dimensions");
}
