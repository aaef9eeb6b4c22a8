//! Branches and returns.

use std::ops::Range;

use tessir_engine::constraint::{ANY, SIGNLESS_INT};
use tessir_engine::def::prop::I32Array;
use tessir_engine::interfaces::SetAllPassed;
use tessir_engine::math::ApInt;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{OpParser, ParsedOp, Printer};
use tessir_engine::*;

use super::types::{POINTER, VALUE};
use super::{BlockAddress, BlockTag, DIALECT, FuncOp, LoopAnnotation};

ops! { DIALECT = "llvm";
    /// Branches to a block.
    "br" BrOp(dest_operands: [VALUE]) {loop_annotation?: LoopAnnotation} successors(dest)
        "$dest (`(` $dest_operands^ `:` type($dest_operands) `)`)? attr-dict" : Terminator + Pure, implements = [BR];

    /// Branches to one of two blocks.
    "cond_br" CondBrOp(condition: Type::I1, true_operands: [VALUE], false_operands: [VALUE])
        {branch_weights?: I32Array, loop_annotation?: LoopAnnotation} successors(true_dest, false_dest)
        "$condition (`weights` `(` $branch_weights^ `)`)? `,` $true_dest (`(` $true_operands^ `:` type($true_operands) \
         `)`)? `,` $false_dest (`(` $false_operands^ `:` type($false_operands) `)`)? attr-dict"
        : Terminator + Pure, verify = verify_cond_br, implements = [COND_BR];

    /// Branches to the block of the case that equals a value.
    "switch" SwitchOp(value: SIGNLESS_INT, default_operands: [ANY], case_operands: [ANY])
        {case_values?: Attr, case_operand_segments: I32Array, branch_weights?: I32Array}
        successors(default_dest, case_dests: [Any]) : Terminator + Pure, parse = parse_switch, print = print_switch,
        verify = verify_switch, implements = [SWITCH, SET_CASES];

    /// Returns from the function.
    "return" ReturnOp(arg?: VALUE)
        "attr-dict ($arg^ `:` type($arg))?"
        : Terminator + ReturnLike + Pure, verify = verify_return;

    /// Says that control never gets here.
    "unreachable" UnreachableOp "attr-dict" : Terminator;

    /// Branches to the block that an address names, which is one of its successors.
    "indirectbr" IndirectBrOp(addr: POINTER, dest_operands: [ANY]) {indbr_operand_segments: I32Array}
        successors(dests: [Any]) : Terminator + Pure, parse = parse_indirect, print = print_indirect,
        verify = verify_indirect, implements = [INDIRECT, SET_DESTS];

    /// Names its block, so that its address can be taken.
    "blocktag" BlockTagOp {tag: BlockTag} "$tag attr-dict";

    /// The address of a block.
    "blockaddress" BlockAddressOp {block_addr: BlockAddress} -> (res: POINTER)
        "$block_addr attr-dict `:` type($res)"
        : Pure, verify_symbols = verify_block_address;
}

const BR: Branch = Branch {
    operands: |ir, op, _| 0..op.operands(ir).len(),
    set_operands: |ir, op, _, values| ir.set_operands(op, values),
    taken: |_, _, _| Some(0),
};

const COND_BR: Branch = Branch {
    operands: |ir, op, successor| op.operand_range(ir, 1 + successor),
    set_operands: |ir, op, successor, values| ir.set_operand_group(op, 1 + successor, values),
    taken: |ir, op, constants| Some(usize::from(constants(op.operand(ir, 0))?.as_i64(ir)? == 0)),
};

const SWITCH: Branch = Branch {
    operands: |ir, op, successor| SwitchOp::wrap(op).operands_for(ir, successor),
    set_operands: |ir, op, successor, values| {
        let Some(case) = successor.checked_sub(1) else {
            return ir.set_operand_group(op, SwitchOp::DEFAULT_OPERANDS, values);
        };
        set_run(ir, op, SwitchOp::CASE_OPERANDS, SwitchOp::CASE_OPERAND_SEGMENTS, case, values);
    },
    taken: |_, _, _| None,
};

const SET_CASES: SetAllPassed = SetAllPassed(|ir, op, lists| {
    ir.set_operand_group(op, SwitchOp::DEFAULT_OPERANDS, &lists[0]);
    tessir_core_dialects::segments::set_runs(
        ir,
        op,
        SwitchOp::CASE_OPERANDS,
        SwitchOp::CASE_OPERAND_SEGMENTS,
        &lists[1..],
    );
});

const SET_DESTS: SetAllPassed = SetAllPassed(|ir, op, lists| {
    tessir_core_dialects::segments::set_runs(
        ir,
        op,
        IndirectBrOp::DEST_OPERANDS,
        IndirectBrOp::INDBR_OPERAND_SEGMENTS,
        lists,
    );
});

const INDIRECT: Branch = Branch {
    operands: |ir, op, successor| {
        run(ir, op, IndirectBrOp::DEST_OPERANDS, IndirectBrOp::INDBR_OPERAND_SEGMENTS, successor)
    },
    set_operands: |ir, op, successor, values| {
        set_run(ir, op, IndirectBrOp::DEST_OPERANDS, IndirectBrOp::INDBR_OPERAND_SEGMENTS, successor, values)
    },
    taken: |_, _, _| None,
};

/// The positions of the run at `index` in a group of operands, which the property in `slot` cuts into runs.
fn run(ir: &Body, op: Op, group: usize, slot: usize, index: usize) -> Range<usize> {
    let all = op.operand_range(ir, group);
    let sizes =
        op.prop(ir, slot).and_then(|sizes| sizes.as_i32_array(ir)).filter(|_| !all.is_empty()).unwrap_or_default();
    let start = all.start
        + if all.is_empty() { 0 } else { tessir_core_dialects::segments::start(ir, op.prop(ir, slot), index) };
    start.min(all.end)..(start + sizes.get(index).map_or(0, |&size| size.max(0) as usize)).min(all.end)
}

fn set_run(ir: &mut Body, op: Op, group: usize, slot: usize, index: usize, values: &[Value]) {
    let start = op.operand_range(ir, group).start;
    let range = run(ir, op, group, slot, index);
    let mut all: Vec<_> = op.operand_group(ir, group).collect();
    let mut sizes = op.prop(ir, slot).and_then(|sizes| sizes.as_i32_array(ir)).unwrap_or_default().to_vec();
    all.splice(range.start - start..range.end - start, values.iter().copied());
    sizes[index] = values.len() as i32;
    ir.set_operand_group(op, group, &all);
    ir.set_prop(op, slot, Some(Attr::i32_array(ir, &sizes)));
}

impl SwitchOp {
    /// The positions of the operands for a successor; the default is successor 0.
    pub fn operands_for(self, ir: &Body, successor: usize) -> Range<usize> {
        let Some(case) = successor.checked_sub(1) else { return self.operand_range(ir, Self::DEFAULT_OPERANDS) };
        run(ir, *self, Self::CASE_OPERANDS, Self::CASE_OPERAND_SEGMENTS, case)
    }

    /// The value of each case.
    pub fn cases(self, ir: &Body) -> impl Iterator<Item = ApInt> {
        self.case_values(ir).and_then(|values| values.as_dense(ir)?.ints(ir)).into_iter().flatten()
    }
}

/// Checks that `sizes` has `groups` numbers that add up to `total`.
pub(super) fn check_sizes(op: Op, ir: &Body, name: &str, sizes: &[i32], groups: usize, total: usize) -> Result {
    if sizes.len() == groups
        && sizes.iter().all(|&size| size >= 0)
        && sizes.iter().map(|&size| size as usize).sum::<usize>() == total
    {
        return Ok(());
    }
    Err(op.error(ir, format_args!("needs {groups} sizes in '{name}' that add up to {total}")))
}

fn verify_switch(op: SwitchOp, ir: &Scope<'_>) -> Result {
    let cases = op.case_dests(ir).len();
    check_sizes(*op, ir, "case_operand_segments", op.case_operand_segments(ir), cases, op.case_operands(ir).len())?;
    let element = op.case_values(ir).and_then(|values| values.ty(ir)?.element(ir));
    if op.cases(ir).take(cases + 1).count() != cases || cases > 0 && element != Some(op.value(ir).ty(ir)) {
        return Err(op.error(ir, format_args!("needs {cases} case values, of the type of its operand")));
    }
    check_weights(*op, ir, op.branch_weights(ir))
}

fn parse_switch(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let value = p.operand()?;
    let ty = p.colon_type()?;
    if !ty.is_signless_integer() {
        return Err(p.error_at(value.offset(), "expected a signless integer to switch on"));
    }
    p.add_operands(op, &[value], ty)?;
    p.expect(TokenKind::Comma)?;
    let defaults = p.successor_with_operands(op)?;
    let mut values = Vec::new();
    let mut sizes = Vec::new();
    p.list(TokenKind::LSquare, TokenKind::RSquare, |p| {
        values.push(p.attr_of_type(ty)?.as_int(p).ok_or_else(|| p.expected("an integer"))?.value());
        p.expect(TokenKind::Colon)?;
        p.successor_with_operands(op).map(|count| sizes.push(count as i32))
    })?;
    if !values.is_empty() {
        op.set(SwitchOp::CASE_VALUES, Attr::dense_ints(p, Type::vector(p, &[values.len() as i64], ty), values));
    }
    op.set(SwitchOp::CASE_OPERAND_SEGMENTS, Attr::i32_array(p, &sizes));
    op.set_segments(p, &[1, defaults, op.operands.len() - 1 - defaults]);
    p.op_attrs(op)
}

fn print_switch(op: SwitchOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    p.value(op.value(ir));
    p.str(" : ");
    p.ty(op.value(ir).ty(ir));
    p.str(", ");
    p.successor_with_operands(op.default_dest(ir), op.default_operands(ir));
    p.str(" [");
    p.newline();
    let mut operands = op.case_operands(ir);
    for (index, ((value, block), &size)) in
        op.cases(ir).zip(op.case_dests(ir)).zip(op.case_operand_segments(ir)).enumerate()
    {
        p.str("  ");
        p.attr_without_type(Attr::ap_int(ir, Type::int(value.width().max(2)), &value.sext(value.width().max(2))));
        p.str(": ");
        p.successor_with_operands(block, operands.slice(..size as usize));
        operands = operands.slice(size as usize..);
        p.str(if index + 1 < op.case_dests(ir).len() { "," } else { "" });
        p.newline();
    }
    p.char(b']');
    p.op_attrs(*op, &[SwitchOp::CASE_VALUES, SwitchOp::CASE_OPERAND_SEGMENTS]);
}

fn verify_return(op: ReturnOp, ir: &Scope<'_>) -> Result {
    let mut around = ir.owner_header().into_iter().chain(ir.ancestors(*op));
    let Some((func, outer)) = around.find_map(|parent| Some((parent.op.cast::<FuncOp>(parent.ir)?, parent.ir))) else {
        return Ok(());
    };
    let own = op.arg(ir).map(|arg| arg.ty(ir));
    let declared = func.function_type(outer).result;
    if own == declared {
        return Ok(());
    }
    let own = ir.type_list_text(own.as_slice());
    let declared = ir.type_list_text(declared.as_slice());
    Err(op.error(ir, format_args!("returns {own}, but @{} returns {declared}", func.sym_name(outer).text(ir))))
}

pub(super) fn check_weights(op: Op, ir: &Body, weights: Option<&[i32]>) -> Result {
    let count = weights.map_or(0, <[_]>::len);
    let successors = op.successors(ir).len();
    if count > 0 && weights.is_some_and(|weights| weights.iter().all(|&weight| weight == 0)) {
        return Err(op.error(ir, "needs a weight that is not zero"));
    }
    if count == 0 || count == successors {
        return Ok(());
    }
    Err(op.error(ir, format_args!("needs a weight for each of its {successors} successors, but has {count}")))
}

fn verify_cond_br(op: CondBrOp, ir: &Scope<'_>) -> Result {
    check_weights(*op, ir, op.branch_weights(ir))
}

fn parse_indirect(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let address = p.operand()?;
    let ty = p.colon_type()?;
    let mut sizes = Vec::new();
    p.add_operands(op, &[address], ty)?;
    p.expect(TokenKind::Comma)?;
    p.list(TokenKind::LSquare, TokenKind::RSquare, |p| {
        p.successor_with_operands(op).map(|count| sizes.push(count as i32))
    })?;
    op.set(IndirectBrOp::INDBR_OPERAND_SEGMENTS, Attr::i32_array(p, &sizes));
    p.op_attrs(op)
}

fn print_indirect(op: IndirectBrOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    p.value(op.addr(ir));
    p.str(" : ");
    p.ty(op.addr(ir).ty(ir));
    p.str(", [");
    let mut operands = op.dest_operands(ir);
    for (index, (block, &size)) in op.dests(ir).zip(op.indbr_operand_segments(ir)).enumerate() {
        p.str(if index > 0 { "," } else { "" });
        p.newline();
        p.successor_with_operands(block, operands.slice(..size as usize));
        operands = operands.slice(size as usize..);
    }
    if op.dests(ir).len() > 0 {
        p.newline();
    }
    p.char(b']');
    p.op_attrs(*op, &[IndirectBrOp::INDBR_OPERAND_SEGMENTS]);
}

fn verify_indirect(op: IndirectBrOp, ir: &Scope<'_>) -> Result {
    check_sizes(
        *op,
        ir,
        "indbr_operand_segments",
        op.indbr_operand_segments(ir),
        op.dests(ir).len(),
        op.dest_operands(ir).len(),
    )
}

/// The block tags of each function that a block address has named.
#[derive(Default)]
struct Tags(HashMap<Op, HashSet<Attr>>);

fn verify_block_address(op: BlockAddressOp, ir: &Scope<'_>) -> Result {
    let address = op.block_addr(ir);
    let found = address
        .function(ir)
        .and_then(|name| ir.lookup(*op, Attr::symbol(name)))
        .filter(|found| found.op.is::<FuncOp>(found.ir));
    let is_tagged = found.zip(address.tag(ir)).is_some_and(|(func, tag)| {
        let body = func.op.body(func.ir);
        let tags = || {
            body.walk().filter(|op| op.is::<BlockTagOp>(body)).filter_map(|op| op.prop(body, BlockTagOp::TAG)).collect()
        };
        ir.cached(|known: &mut Tags| known.0.entry(func.op).or_insert_with(tags).contains(&tag.attr()))
    });
    if is_tagged {
        Ok(())
    } else {
        Err(op.error(ir, "must name an 'llvm.func' that has an 'llvm.blocktag' with this tag"))
    }
}
