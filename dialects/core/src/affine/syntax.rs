//! The custom syntax of `affine` ops, and expressions that are written in terms of values.

use std::fmt::{self, Write};

use smallvec::{SmallVec, smallvec};
use tessir_engine::arena::Values;
use tessir_engine::math::{AffineExpr, AffineMap, AffineVar};
use tessir_engine::text::TokenKind::{self, LParen, LSquare, RParen, RSquare};
use tessir_engine::text::ops::{OpParser, Operand, OperandList, ParsedOp, Printer};
use tessir_engine::*;

use super::{ApplyOp, DelinearizeIndexOp, ForOp, Groups, IfOp, LinearizeIndexOp, ParallelOp, Reductions, Steps};
use crate::arith::AtomicRMWKind;
use crate::loop_syntax::*;
use crate::mixed;

type Name<'s> = (&'s [u8], u32);

/// A map from values' names that allocates nothing while it is small.
struct ByName<'s, T> {
    few: SmallVec<[(Name<'s>, T); 8]>,
    rest: HashMap<Name<'s>, T>,
}

impl<T> Default for ByName<'_, T> {
    fn default() -> Self {
        Self { few: SmallVec::new(), rest: HashMap::default() }
    }
}

impl<'s, T: Copy> ByName<'s, T> {
    fn get_or(&mut self, name: Name<'s>, make: impl FnOnce() -> T) -> T {
        match self.few.iter().find(|entry| entry.0 == name) {
            Some(entry) => entry.1,
            None if self.few.len() == self.few.inline_size() => *self.rest.entry(name).or_insert_with(make),
            None => {
                let value = make();
                self.few.push((name, value));
                value
            }
        }
    }
}

/// A map that is being read as expressions of values, such as `%i + symbol(%n), 0`.
#[derive(Default)]
struct MapText<'s> {
    results: SmallVec<[AffineExpr; 4]>,
    /// The dimensions and the symbols, each with their positions.
    inputs: [(OperandList, ByName<'s, u32>); 2],
    /// Whether a value is a symbol. Its first use in a list decides that for the whole list.
    is_symbol: ByName<'s, bool>,
}

impl<'s> MapText<'s> {
    fn read_expr(&mut self, p: &mut OpParser<'s>) -> Result {
        let expr = p.affine_expr(|operand, name, is_symbol| {
            let is_symbol = self.is_symbol.get_or(name, || is_symbol);
            let (operands, positions) = &mut self.inputs[usize::from(is_symbol)];
            let position = positions.get_or(name, || {
                operands.push(operand);
                operands.len() as u32 - 1
            });
            if is_symbol { AffineExpr::symbol(position) } else { AffineExpr::dim(position) }
        })?;
        self.results.push(expr);
        Ok(())
    }

    fn finish(self, cx: &Context) -> (Attr, OperandList) {
        let [(mut operands, _), (symbols, _)] = self.inputs;
        let map = AffineMap::new(operands.len() as u32, symbols.len() as u32, self.results);
        operands.extend(symbols);
        (Attr::affine_map(cx, &map), operands)
    }
}

/// An element of a memref, as it is written.
pub struct Element {
    pub memref: Operand,
    pub map: Attr,
    pub indices: OperandList,
}

impl Element {
    /// Reads `%memref[%i + 1, symbol(%n)]`.
    pub fn parse(p: &mut OpParser<'_>) -> Result<Self> {
        let memref = p.operand()?;
        let mut text = MapText::default();
        p.list(LSquare, RSquare, |p| text.read_expr(p))?;
        let (map, indices) = text.finish(p);
        Ok(Self { memref, map, indices })
    }

    /// Adds the memref, which has the type `ty`, and the map's inputs to `op`.
    pub fn add_to(&self, p: &mut OpParser<'_>, op: &mut ParsedOp, ty: Type) -> Result {
        p.add_operands(op, &[self.memref], ty)?;
        p.add_operands(op, &self.indices, Type::INDEX)
    }
}

struct ExprWriter<'p, 'a>(&'p mut Printer<'a>);

impl Write for ExprWriter<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.str(text);
        Ok(())
    }
}

/// Writes `results`, which are some of those of `map`, in terms of its `operands`.
pub fn print_exprs(p: &mut Printer<'_>, map: &AffineMap, results: &[AffineExpr], operands: &Values<'_>) {
    let mut name = |out: &mut ExprWriter<'_, '_>, var| {
        let (open, close) = if let AffineVar::Symbol(_) = var { ("symbol(", ")") } else { ("", "") };
        out.write_str(open)?;
        out.0.value(operands.at(map.input_position(var)));
        out.write_str(close)
    };
    for (index, result) in results.iter().enumerate() {
        p.str(if index == 0 { "" } else { ", " });
        // The writer cannot fail.
        _ = result.write_with(&mut ExprWriter(p), &mut name);
    }
}

/// Reads an attribute that must be a `P`.
fn parse_attr<'s, P: Property>(p: &mut OpParser<'s>, what: &str) -> Result<(Attr, P::Value<'s>)> {
    let offset = p.offset();
    let attr = p.attr()?;
    let value = P::get(p.cx(), attr).ok_or_else(|| p.error_at(offset, format!("expected {what}")))?;
    Ok((attr, value))
}

/// Reads `(dimensions)[symbols]`, adds them to `op`, and returns how many there are of each.
fn parse_inputs(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result<[usize; 2]> {
    let dims = p.operands_in(LParen, RParen)?;
    let symbols = if p.at(LSquare) { p.operands_in(LSquare, RSquare)? } else { OperandList::new() };
    p.add_operands(op, &dims, Type::INDEX)?;
    p.add_operands(op, &symbols, Type::INDEX)?;
    Ok([dims.len(), symbols.len()])
}

/// As [`parse_inputs`], for these numbers of dimensions and symbols.
fn parse_exact_inputs(p: &mut OpParser<'_>, op: &mut ParsedOp, dims: u32, symbols: u32) -> Result {
    let found = parse_inputs(p, op)?;
    check_count(op, "operands in parentheses, one for each dimension", dims as usize, found[0])?;
    check_count(op, "operands in brackets, one for each symbol", symbols as usize, found[1])
}

/// Writes `attr(dimensions)[symbols]`.
fn print_applied(p: &mut Printer<'_>, attr: Option<Attr>, dims: u32, operands: Values<'_>) {
    if let Some(attr) = attr {
        p.attr(attr);
    }
    print_in_parens(p, operands.slice(..dims as usize));
    if operands.len() > dims as usize {
        p.char(b'[');
        p.values(operands.slice(dims as usize..));
        p.char(b']');
    }
}

pub fn parse_apply(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let (attr, map) = parse_attr::<AffineMap>(p, "an affine map")?;
    op.set(ApplyOp::MAP, attr);
    parse_exact_inputs(p, op, map.num_dims(), map.num_symbols())?;
    op.results.push(Type::INDEX);
    p.op_attrs(op)
}

/// Unlike `affine.apply`, these ops take their operands in either kind of bracket.
pub fn parse_extremum(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    op.set(ApplyOp::MAP, parse_attr::<AffineMap>(p, "an affine map")?.0);
    parse_inputs(p, op)?;
    op.results.push(Type::INDEX);
    p.op_attrs(op)
}

pub fn print_apply(op: Op, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    print_applied(p, op.prop(ir, ApplyOp::MAP), super::fold::map_of(ir, op).num_dims(), op.operands(ir));
    p.op_attrs(op, &[ApplyOp::MAP]);
}

/// The slots of the bounds of `affine.for`, each with the word that chooses among several results.
const BOUNDS: [(usize, &str); 2] = [(ForOp::LOWER_BOUND_MAP, "max"), (ForOp::UPPER_BOUND_MAP, "min")];

/// Reads a value, an integer or an applied map, and returns the number of its operands.
fn parse_bound(p: &mut OpParser<'_>, op: &mut ParsedOp, (slot, chooser): (usize, &str)) -> Result<usize> {
    let cx = p.cx();
    let has_chooser = p.eat_keyword(chooser);
    let offset = p.offset();
    if p.at_operand() {
        let operand = p.operand()?;
        op.set(slot, Attr::affine_map(cx, &AffineMap::new(0, 1, [AffineExpr::symbol(0)])));
        return p.add_operands(op, &[operand], Type::INDEX).map(|()| 1);
    }
    let attr = p.attr_of_type(Type::INDEX)?;
    let Some(map) = attr.as_affine_map(cx) else {
        let constant = attr
            .as_i64(cx)
            .ok_or_else(|| p.error_at(offset, "expected a bound: a value, an integer or an affine map"))?;
        op.set(slot, Attr::affine_map(cx, &AffineMap::constant(constant)));
        return Ok(0);
    };
    if map.num_results() > 1 && !has_chooser {
        return Err(p.error_at(offset, format!("this bound has several results, so write `{chooser}` before it")));
    }
    op.set(slot, attr);
    parse_exact_inputs(p, op, map.num_dims(), map.num_symbols()).map(|()| map.num_inputs())
}

pub fn parse_for(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let mut args = smallvec![p.argument(Type::INDEX)?];
    p.expect(TokenKind::Equal)?;
    let lower = parse_bound(p, op, BOUNDS[0])?;
    p.expect_keyword("to")?;
    let upper = parse_bound(p, op, BOUNDS[1])?;
    let (offset, step) = if p.eat_keyword("step") { (p.offset(), p.integer()?) } else { (0, 1) };
    if step < 0 {
        return Err(p.error_at(offset, "the step of an affine loop cannot be negative"));
    }
    op.set(ForOp::STEP, Attr::int(p, Type::INDEX, step));
    let inits = parse_carried(p, op, "iter_args", &mut args)?;
    add_inits(p, op, &inits)?;
    op.set_segments(p, &[lower, upper, inits.len()]);
    p.region(op, &args)?;
    p.op_attrs(op)
}

pub fn print_for(op: ForOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    let args = op.body_region(p.ir()).args(p.ir());
    p.char(b' ');
    p.argument(args.at(0));
    for ((word, (slot, chooser)), (map, operands)) in [" = ", " to "].into_iter().zip(BOUNDS).zip(op.bounds(ir)) {
        p.str(word);
        match (map.results(), map.as_constant()) {
            (_, Some(constant)) if operands.is_empty() => p.int(constant),
            ([only], _) if operands.len() == 1 && only.as_var() == Some(AffineVar::Symbol(0)) => {
                p.value(operands.at(0))
            }
            (results, _) => {
                if results.len() > 1 {
                    p.str(chooser);
                    p.char(b' ');
                }
                print_applied(p, op.prop(ir, slot), map.num_dims(), operands);
            }
        }
    }
    if op.step(ir) != 1 {
        p.str(" step ");
        p.int(op.step(ir));
    }
    print_assignments(p, " iter_args", args.slice(1..), op.inits(ir));
    print_results(*op, p);
    print_body(*op, p, op.body_region(ir));
    p.op_attrs(*op, &[ForOp::LOWER_BOUND_MAP, ForOp::UPPER_BOUND_MAP, ForOp::STEP]);
}

pub fn parse_if(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let (attr, set) = parse_attr::<math::IntegerSet>(p, "an affine set")?;
    op.set(IfOp::CONDITION, attr);
    parse_exact_inputs(p, op, set.num_dims(), set.num_symbols())?;
    parse_branches(p, op)
}

pub fn print_if(op: IfOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    print_applied(p, op.prop(ir, IfOp::CONDITION), op.condition(ir).num_dims(), op.inputs(ir));
    p.optional_arrow_types(&op.results(ir).type_list());
    print_branches(*op, p);
    p.op_attrs(*op, &[IfOp::CONDITION]);
}

/// Reads `(bound, chooser(bound, bound), ...)` into the properties `map` and `groups`.
fn parse_bound_groups(p: &mut OpParser<'_>, op: &mut ParsedOp, chooser: &str, [map, groups]: [usize; 2]) -> Result {
    let mut text = MapText::default();
    let mut sizes = SmallVec::new();
    p.list(LParen, RParen, |p| {
        let before = text.results.len();
        text.is_symbol = ByName::default();
        if p.eat_keyword(chooser) {
            p.list(LParen, RParen, |p| text.read_expr(p))?
        } else {
            text.read_expr(p)?
        }
        sizes.push((text.results.len() - before) as i32);
        Ok(())
    })?;
    let (attr, operands) = text.finish(p);
    op.set(map, attr);
    op.set(groups, Groups::make(p, sizes));
    p.add_operands(op, &operands, Type::INDEX)
}

pub fn parse_parallel(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let counters = parse_counters(p)?;
    p.expect(TokenKind::Equal)?;
    parse_bound_groups(p, op, "max", [ParallelOp::LOWER_BOUNDS_MAP, ParallelOp::LOWER_BOUNDS_GROUPS])?;
    p.expect_keyword("to")?;
    parse_bound_groups(p, op, "min", [ParallelOp::UPPER_BOUNDS_MAP, ParallelOp::UPPER_BOUNDS_GROUPS])?;
    let mut steps = SmallVec::from_elem(1, counters.len());
    let mut reductions = SmallVec::new();
    if p.eat_keyword("step") {
        steps.clear();
        p.list(LParen, RParen, |p| {
            let offset = p.offset();
            let step = p.affine_expr(|_, _, _| AffineExpr::dim(0))?;
            steps.push(step.as_constant().ok_or_else(|| p.error_at(offset, "expected a constant step"))?);
            Ok(())
        })?;
    }
    if p.eat_keyword("reduce") {
        p.list(LParen, RParen, |p| {
            if !p.at(TokenKind::String) {
                return Err(p.expected("a reduction in quotes, such as \"addf\""));
            }
            AtomicRMWKind::parse(p).map(|kind| reductions.push(kind))
        })?;
    }
    op.set(ParallelOp::STEPS, Steps::make(p, steps));
    op.set(ParallelOp::REDUCTIONS, Reductions::make(p, reductions));
    op.results = p.optional_arrow_types()?;
    p.region(op, &counters)?;
    p.op_attrs(op)
}

pub fn print_parallel(op: ParallelOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    print_in_parens(p, op.body_region(ir).args(ir));
    let sides = [(" = (", "max(", op.lower_bounds_groups(ir)), (") to (", "min(", op.upper_bounds_groups(ir))];
    for ((opening, chooser, groups), (map, operands)) in sides.into_iter().zip(op.bounds(ir)) {
        p.str(opening);
        p.list(super::loops::grouped(map.results(), &groups), |p, group| {
            let (open, close) = if group.len() == 1 { ("", "") } else { (chooser, ")") };
            p.str(open);
            print_exprs(p, map, group, &operands);
            p.str(close);
        });
    }
    p.char(b')');
    let steps = op.steps(ir);
    if steps.iter().any(|&step| step != 1) {
        p.str(" step (");
        p.list(steps, |p, step| p.int(step));
        p.char(b')');
    }
    if !op.results(ir).is_empty() {
        p.str(" reduce (");
        p.list(op.reductions(ir), |p, kind| p.string(kind.keyword().as_bytes()));
        p.char(b')');
    }
    print_results(*op, p);
    print_body(*op, p, op.body_region(ir));
    p.op_attrs(*op, &std::array::from_fn::<_, { ParallelOp::STEPS + 1 }, _>(|slot| slot));
}

/// Reads `(4, %n) {attributes} : types`, and returns the number of operands in it.
fn parse_basis(p: &mut OpParser<'_>, op: &mut ParsedOp, slot: usize) -> Result<usize> {
    let (fixed, operands) = mixed::parse_list(p, LParen, RParen)?;
    op.set(slot, Attr::i64_array(p, &fixed));
    p.add_operands(op, &operands, Type::INDEX)?;
    p.op_attrs(op)?;
    p.expect(TokenKind::Colon)?;
    p.type_list(&mut op.results).map(|()| operands.len())
}

fn print_basis(op: Op, p: &mut Printer<'_>, fixed: &[i64], values: Values<'_>, elided: &[usize]) {
    print_mixed(p, fixed, values);
    p.op_attrs(op, elided);
    p.str(" : ");
    let types = op.results(p.ir()).types();
    p.types(types);
}

pub fn parse_delinearize(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let index = p.operand()?;
    p.add_operands(op, &[index], Type::INDEX)?;
    p.expect_keyword("into")?;
    parse_basis(p, op, DelinearizeIndexOp::STATIC_BASIS).map(drop)
}

pub fn print_delinearize(op: DelinearizeIndexOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    p.value(op.linear_index(ir));
    p.str(" into ");
    print_basis(*op, p, op.static_basis(ir), op.dynamic_basis(ir), &[DelinearizeIndexOp::STATIC_BASIS]);
}

pub fn parse_linearize(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    if p.eat_keyword("disjoint") {
        op.set(LinearizeIndexOp::DISJOINT, Attr::UNIT);
    }
    let digits = p.operands_in(LSquare, RSquare)?;
    p.add_operands(op, &digits, Type::INDEX)?;
    p.expect_keyword("by")?;
    let sizes = parse_basis(p, op, LinearizeIndexOp::STATIC_BASIS)?;
    op.set_segments(p, &[digits.len(), sizes]);
    Ok(())
}

pub fn print_linearize(op: LinearizeIndexOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.str(if op.disjoint(ir) { " disjoint [" } else { " [" });
    p.values(op.multi_index(ir));
    p.str("] by ");
    let elided = [LinearizeIndexOp::STATIC_BASIS, LinearizeIndexOp::DISJOINT];
    print_basis(*op, p, op.static_basis(ir), op.dynamic_basis(ir), &elided);
}
