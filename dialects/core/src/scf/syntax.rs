//! The custom syntax of `scf` ops.

use smallvec::{SmallVec, smallvec};
use tessir_engine::text::TokenKind::{self, LParen, RParen};
use tessir_engine::text::ops::{OpParser, OperandList, ParsedOp, Printer, RegionStyle};
use tessir_engine::*;

use super::{ExecuteRegionOp, ForOp, ForallOp, IfOp, InParallelOp, IndexSwitchOp, ParallelOp, WhileOp};
use crate::loop_syntax::*;
use crate::mixed;

pub fn parse_for(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    if p.eat_keyword("unsigned") {
        op.set(ForOp::UNSIGNED_CMP, Attr::UNIT);
    }
    let mut args = smallvec![p.argument(Type::INDEX)?];
    p.expect(TokenKind::Equal)?;
    let lower = p.operand()?;
    p.expect_keyword("to")?;
    let upper = p.operand()?;
    p.expect_keyword("step")?;
    let step = p.operand()?;
    let inits = parse_carried(p, op, "iter_args", &mut args)?;
    if p.eat(TokenKind::Colon) {
        args[0].ty = p.ty()?;
    }
    p.region(op, &args)?;
    p.add_operands(op, &[lower, upper, step], args[0].ty)?;
    add_inits(p, op, &inits)?;
    p.op_attrs(op)
}

pub fn print_for(op: ForOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.str(if op.unsigned_cmp(ir) { " unsigned " } else { " " });
    p.value(op.induction_var(ir));
    for (text, value) in [" = ", " to ", " step "].into_iter().zip(op.operands(ir)) {
        p.str(text);
        p.value(value);
    }
    print_assignments(p, " iter_args", op.iter_args(ir), op.inits(ir));
    print_results(*op, p);
    let ty = op.step(ir).ty(ir);
    if !ty.is_index() {
        p.str("  : ");
        p.ty(ty);
    }
    print_body(*op, p, op.body_region(ir));
    p.op_attrs(*op, &[ForOp::UNSIGNED_CMP]);
}

pub fn parse_if(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let condition = p.operand()?;
    p.add_operands(op, &[condition], Type::I1)?;
    parse_branches(p, op)
}

pub fn print_if(op: IfOp, p: &mut Printer<'_>) {
    p.char(b' ');
    p.value(op.condition(p.ir()));
    print_results(*op, p);
    print_branches(*op, p);
    p.op_attrs(*op, &[]);
}

pub fn parse_while(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let (mut args, inits) = if p.at(LParen) { p.assignments()? } else { Default::default() };
    p.expect(TokenKind::Colon)?;
    let cx = p.cx();
    let offset = p.offset();
    let signature = p.ty()?.as_function(cx).ok_or_else(|| p.error_at(offset, "expected a function type"))?;
    p.add_typed_operands(op, &inits, signature.inputs)?;
    op.results.extend_from_slice(signature.results);
    args.iter_mut().zip(signature.inputs).for_each(|(arg, &ty)| arg.ty = ty);
    p.bare_region(op, &args)?;
    p.expect_keyword("do")?;
    p.bare_region(op, &[])?;
    p.op_attrs_with_keyword(op)
}

pub fn print_while(op: WhileOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    print_assignments(p, " ", op.before(ir).args(ir), op.inits(ir));
    p.str(" : ");
    p.function_type(&op.inits(ir).type_list(), &op.results(ir).type_list());
    p.char(b' ');
    p.region(*op, op.before(ir), RegionStyle::NO_ARGUMENTS);
    p.str(" do ");
    p.region(*op, op.after(ir), RegionStyle::FULL);
    p.op_attrs_with_keyword(*op, &[]);
}

pub fn parse_switch(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let arg = p.operand()?;
    p.add_operands(op, &[arg], Type::INDEX)?;
    p.op_attrs(op)?;
    if p.eat(TokenKind::Arrow) {
        p.type_list(&mut op.results)?;
    }
    let mut cases = SmallVec::<[i64; 8]>::new();
    while p.eat_keyword("case") {
        cases.push(p.integer()?);
        p.bare_region(op, &[])?;
    }
    op.set(IndexSwitchOp::CASES, Attr::i64_array(p, &cases));
    p.expect_keyword("default")?;
    p.region(op, &[])?;
    op.move_last_region_first();
    Ok(())
}

pub fn print_switch(op: IndexSwitchOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    let has_results = !op.results(p.ir()).is_empty();
    p.char(b' ');
    p.value(op.arg(ir));
    p.op_attrs(*op, &[IndexSwitchOp::CASES]);
    if has_results {
        p.str(" -> ");
        p.types(op.results(ir).types());
    }
    p.char(b' ');
    for (&case, region) in op.cases(ir).iter().zip(op.case_regions(ir)) {
        p.newline();
        p.str("case ");
        p.int(case);
        p.char(b' ');
        p.region(*op, region, RegionStyle::NO_ARGUMENTS);
    }
    p.newline();
    p.str("default ");
    let default = op.default_region(ir);
    let has_attrs = default.entry(ir).and_then(|block| block.last(ir)?.attr_dict(ir)).is_some();
    p.region(*op, default, RegionStyle::FULL.terminator(has_results || has_attrs));
}

pub fn parse_execute(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    op.results = p.optional_arrow_types()?;
    if p.eat_keyword("no_inline") {
        op.set(ExecuteRegionOp::NO_INLINE, Attr::UNIT);
    }
    p.bare_region(op, &[])?;
    p.op_attrs(op)
}

pub fn print_execute(op: ExecuteRegionOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.optional_arrow_types(&op.results(ir).type_list());
    p.str(if op.no_inline(ir) { " no_inline " } else { " " });
    p.region(*op, op.body_region(ir), RegionStyle::NO_ARGUMENTS);
    p.op_attrs(*op, &[ExecuteRegionOp::NO_INLINE]);
}

/// The words before the lower bounds, the upper bounds and the steps of a loop nest.
const BOUND_WORDS: [&str; 3] = [" = ", " to ", " step "];

fn expect_bound_word(p: &mut OpParser<'_>, word: &str) -> Result {
    if word == BOUND_WORDS[0] { p.expect(TokenKind::Equal) } else { p.expect_keyword(word.trim()) }
}

pub fn parse_parallel(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let counters = parse_counters(p)?;
    let rank = counters.len();
    for word in BOUND_WORDS {
        expect_bound_word(p, word)?;
        let bounds = p.operands_in(LParen, RParen)?;
        check_count(op, "values in each list, one for each counter", rank, bounds.len())?;
        p.add_operands(op, &bounds, Type::INDEX)?;
    }
    let inits = if p.eat_keyword("init") { p.operands_in(LParen, RParen)? } else { OperandList::new() };
    op.results = p.optional_arrow_types()?;
    p.region(op, &counters)?;
    op.set_segments(p, &[rank, rank, rank, inits.len()]);
    p.op_attrs(op)?;
    add_inits(p, op, &inits)
}

pub fn print_parallel(op: ParallelOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    print_in_parens(p, op.body_region(ir).args(ir));
    for (group, word) in BOUND_WORDS.into_iter().enumerate() {
        p.str(word);
        print_in_parens(p, op.operand_group(ir, group));
    }
    if !op.inits(ir).is_empty() {
        p.str(" init ");
        print_in_parens(p, op.inits(ir));
    }
    p.optional_arrow_types(&op.results(ir).type_list());
    p.char(b' ');
    p.region(*op, op.body_region(ir), RegionStyle::NO_ARGUMENTS);
    p.op_attrs(*op, &[]);
}

const STATIC_BOUNDS: [usize; 3] = [ForallOp::STATIC_LOWER_BOUND, ForallOp::STATIC_UPPER_BOUND, ForallOp::STATIC_STEP];

pub fn parse_forall(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let mut args = parse_counters(p)?;
    let is_normalized = p.eat_keyword("in");
    let mut sizes = [0; 4];
    for (group, implied) in [Some(0), None, Some(1)].into_iter().enumerate() {
        if let Some(implied) = implied.filter(|_| is_normalized) {
            op.set(STATIC_BOUNDS[group], Attr::i64_array(p, &SmallVec::<[i64; 4]>::from_elem(implied, args.len())));
            continue;
        }
        if !is_normalized {
            expect_bound_word(p, BOUND_WORDS[group])?;
        }
        let (fixed, operands) = mixed::parse_list(p, LParen, RParen)?;
        op.set(STATIC_BOUNDS[group], Attr::i64_array(p, &fixed));
        p.add_operands(op, &operands, Type::INDEX)?;
        sizes[group] = operands.len();
    }
    let outputs = parse_carried(p, op, "shared_outs", &mut args)?;
    add_inits(p, op, &outputs)?;
    sizes[ForallOp::OUTPUTS] = outputs.len();
    op.set_segments(p, &sizes);
    p.bare_region(op, &args)?;
    if let Some(region) = p.last_region(op) {
        end_forall(p.cx(), p.ir_mut(), region, op.location());
    }
    p.op_attrs(op)
}

/// Adds the terminator that the text may leave out. Unlike other implied ones, it has a region.
fn end_forall(cx: &Context, ir: &mut Body, region: Region, location: Location) {
    let body = region.last(ir).unwrap_or_else(|| ir.append_block(region, &[]));
    if !body.last(ir).is_some_and(|last| last.has(ir, Traits::TERMINATOR)) {
        let end = InParallelOp::build(&mut Builder::new(cx, ir, Position::End(body), location));
        ir.append_block(end.body_region(ir), &[]);
    }
}

pub fn print_forall(op: ForallOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    let rank = op.rank(p.ir());
    let args = op.body_region(ir).args(ir);
    let bounds = op.stored_bounds(ir);
    p.char(b' ');
    print_in_parens(p, args.slice(..rank));
    let all_are = |group: usize, value: i64| {
        let (fixed, values) = &bounds[group];
        fixed.iter().all(|&own| own == value || own == DYNAMIC)
            && values.clone().all(|own| own.constant_i64(ir) == Some(value))
    };
    let is_normalized = all_are(0, 0) && all_are(2, 1);
    let words = if is_normalized { [None, Some(" in "), None] } else { BOUND_WORDS.map(Some) };
    for (word, (fixed, values)) in words.into_iter().zip(bounds) {
        if let Some(word) = word {
            p.str(word);
            print_mixed(p, fixed, values);
        }
    }
    print_assignments(p, " shared_outs", args.slice(rank..), op.outputs(ir));
    print_results(*op, p);
    print_body(*op, p, op.body_region(ir));
    p.op_attrs(*op, &STATIC_BOUNDS);
}
