//! Pieces of syntax that the loops and conditionals of `scf` and `affine` share.

use tessir_engine::arena::Values;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{ArgumentList, OpParser, OperandList, ParsedOp, Printer, RegionStyle};
use tessir_engine::{Op, Region, Result, Type};

/// Reads `(%i, %j)`, the counters of a loop nest.
pub fn parse_counters(p: &mut OpParser<'_>) -> Result<ArgumentList> {
    let mut counters = ArgumentList::new();
    p.list(TokenKind::LParen, TokenKind::RParen, |p| p.argument(Type::INDEX).map(|counter| counters.push(counter)))?;
    Ok(counters)
}

/// Reads `keyword(%argument = %operand, ...) -> types`, if it is there. The types become the op's results, the
/// arguments join `args`, and the operands are returned.
pub fn parse_carried(
    p: &mut OpParser<'_>,
    op: &mut ParsedOp,
    keyword: &str,
    args: &mut ArgumentList,
) -> Result<OperandList> {
    if !p.eat_keyword(keyword) {
        return Ok(OperandList::new());
    }
    let (mut carried, inits) = p.assignments()?;
    p.expect(TokenKind::Arrow)?;
    p.result_types(&mut op.results)?;
    check_count(op, "result types, one for each carried value", carried.len(), op.results.len())?;
    carried.iter_mut().zip(&op.results).for_each(|(arg, &ty)| arg.ty = ty);
    args.extend(carried);
    Ok(inits)
}

/// Adds the operands that give the op's results their first values.
pub fn add_inits(p: &mut OpParser<'_>, op: &mut ParsedOp, inits: &OperandList) -> Result {
    let types = op.results.clone();
    p.add_typed_operands(op, inits, &types)
}

/// Checks that the text has as many of `what` as the rest of it calls for.
pub fn check_count(op: &ParsedOp, what: &str, expected: usize, found: usize) -> Result {
    if expected == found {
        return Ok(());
    }
    let message = format!("'{}' op needs {expected} {what}, but has {found}", op.def().name());
    Err(tessir_engine::Diagnostic::error(op.location(), message))
}

/// Reads `-> types { ... } else { ... } {attributes}`, of which only the first region is required.
pub fn parse_branches(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    op.results = p.optional_arrow_types()?;
    p.region(op, &[])?;
    if p.eat_keyword("else") {
        p.region(op, &[])?
    } else {
        p.empty_region(op)
    }
    p.op_attrs(op)
}

/// Writes `(values)`.
pub fn print_in_parens(p: &mut Printer<'_>, values: Values<'_>) {
    p.char(b'(');
    p.values(values);
    p.char(b')');
}

/// Writes `(4, %n)`.
pub fn print_mixed(p: &mut Printer<'_>, fixed: &[i64], values: Values<'_>) {
    p.char(b'(');
    crate::mixed::print_list(p, fixed, values);
    p.char(b')');
}

/// Writes `prefix(%argument = %operand, ...)`, unless there are none.
pub fn print_assignments(p: &mut Printer<'_>, prefix: &str, args: Values<'_>, inits: Values<'_>) {
    if !inits.is_empty() {
        p.str(prefix);
        p.char(b'(');
        p.list(args.zip(inits), |p, (arg, init)| {
            p.value(arg);
            p.str(" = ");
            p.value(init);
        });
        p.char(b')');
    }
}

/// Writes ` -> (types)` for the results of `op`, unless it has none.
pub fn print_results(op: Op, p: &mut Printer<'_>) {
    let results = op.results(p.ir());
    if !results.is_empty() {
        p.str(" -> (");
        p.types(results.types());
        p.char(b')');
    }
}

/// Writes ` { ... }` without the arguments, and with the terminator only if `op` has results.
pub fn print_body(op: Op, p: &mut Printer<'_>, region: Region) {
    p.char(b' ');
    p.region(op, region, RegionStyle::NO_ARGUMENTS.terminator(!op.results(p.ir()).is_empty()));
}

/// Writes ` { ... } else { ... }`, or only the first region if the second is empty.
pub fn print_branches(op: Op, p: &mut Printer<'_>) {
    let ir = p.ir();
    print_body(op, p, op.region(ir, 0));
    if !op.region(ir, 1).is_empty(ir) {
        p.str(" else");
        print_body(op, p, op.region(ir, 1));
    }
}
