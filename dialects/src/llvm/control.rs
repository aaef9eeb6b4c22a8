//! Branches, calls and returns.

use std::ops::Range;

use smallvec::SmallVec;
use tessir_engine::constraint::{ANY, SIGNLESS_INT};
use tessir_engine::math::ApInt;
use tessir_engine::prop::{Array, DictArray, Flag, I32Array, Symbol};
use tessir_engine::syntax::{OpParser, ParsedOp, Printer, function};
use tessir_engine::text::TokenKind;
use tessir_engine::*;

use super::types::VALUE;
use super::{AssumeOp, CallingConvention, DIALECT, FastMath, FuncOp, TailCallKind};

ops! { DIALECT = "llvm";
    /// Branches to a block.
    "br" BrOp(dest_operands: [VALUE]) {loop_annotation?: Attr} successors(dest)
        "$dest (`(` $dest_operands^ `:` type($dest_operands) `)`)? attr-dict" : Terminator + Pure, implements = [BR];

    /// Branches to one of two blocks.
    "cond_br" CondBrOp(condition: Type::I1, true_operands: [VALUE], false_operands: [VALUE])
        {branch_weights?: I32Array, loop_annotation?: Attr} successors(true_dest, false_dest)
        "$condition (`weights` `(` $branch_weights^ `)`)? `,` $true_dest (`(` $true_operands^ `:` type($true_operands) `)`)? `,` \
         $false_dest (`(` $false_operands^ `:` type($false_operands) `)`)? attr-dict" : Terminator + Pure, implements = [COND_BR];

    /// Branches to the block of the case that equals a value.
    "switch" SwitchOp(value: SIGNLESS_INT, default_operands: [ANY], case_operands: [ANY])
        {case_values?: Attr, case_operand_segments: I32Array, branch_weights?: I32Array} successors(default_dest, case_dests: [Any])
        : Terminator + Pure, parse = parse_switch, print = print_switch, verify = verify_switch, implements = [SWITCH];

    /// Returns from the function.
    "return" ReturnOp(arg?: VALUE) "attr-dict ($arg^ `:` type($arg))?" : Terminator + ReturnLike + Pure, verify = verify_return;

    /// Says that control never gets here.
    "unreachable" UnreachableOp "attr-dict" : Terminator + Pure;

    /// Calls a function by name or, with no name, through the pointer that is its first operand.
    "call" CallOp(callee_operands: [VALUE], op_bundle_operands: [VALUE]) {
        callee?: Symbol, op_bundle_sizes: I32Array, op_bundle_tags?: Array, var_callee_type?: Type,
        fastmathFlags: FastMath = FastMath::NONE, convention "CConv": CallingConvention = CallingConvention::C,
        tail_call "TailCallKind": TailCallKind = TailCallKind::None, memory_effects?: Attr, convergent: Flag, no_unwind: Flag,
        will_return: Flag, arg_attrs?: DictArray, res_attrs?: DictArray, no_inline: Flag, always_inline: Flag, inline_hint: Flag,
        access_groups?: Array, alias_scopes?: Array, noalias_scopes?: Array, tbaa?: Array,
    } -> (result?: VALUE), parse = parse_call, print = print_call, verify = verify_call, verify_symbols = verify_callee, implements = [CALL];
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
        let (switch, start) = (SwitchOp::wrap(op), op.operand_range(ir, SwitchOp::CASE_OPERANDS).start);
        let (range, mut all, mut sizes) = (
            switch.operands_for(ir, successor),
            switch.case_operands(ir).collect::<Vec<_>>(),
            switch.case_operand_segments(ir).to_vec(),
        );
        all.splice(range.start - start..range.end - start, values.iter().copied());
        sizes[case] = values.len() as i32;
        ir.set_operand_group(op, SwitchOp::CASE_OPERANDS, &all);
        switch.set_case_operand_segments(ir, &sizes);
    },
    taken: |_, _, _| None,
};

const CALL: Call = Call {
    callee: |ir, op| op.prop(ir, CallOp::CALLEE).map_or_else(|| Callee::Value(op.operand(ir, 0)), Callee::Symbol),
    arguments: |ir, op| usize::from(op.prop(ir, CallOp::CALLEE).is_none())..CallOp::wrap(op).callee_operands(ir).len(),
};

impl SwitchOp {
    /// The positions of the operands for a successor; the default is successor 0.
    pub fn operands_for(self, ir: &Body, successor: usize) -> Range<usize> {
        let Some(case) = successor.checked_sub(1) else { return self.operand_range(ir, Self::DEFAULT_OPERANDS) };
        let sizes = self.case_operand_segments(ir);
        let start = self.operand_range(ir, Self::CASE_OPERANDS).start
            + sizes[..case].iter().map(|&size| size as usize).sum::<usize>();
        start..start + sizes[case] as usize
    }

    /// The value of each case.
    pub fn cases(self, ir: &Body) -> impl Iterator<Item = ApInt> {
        self.case_values(ir).and_then(|values| values.as_dense(ir)?.ints(ir)).into_iter().flatten()
    }
}

impl CallOp {
    /// Builds a call of the function called `name`.
    pub fn direct(b: &mut Builder<'_>, result: Option<Type>, name: Ident, arguments: &[Value]) -> Self {
        Self::build(b, result, arguments, &[], &[]).set_callee(b, Some(name))
    }

    /// The operands that the function gets.
    pub fn arguments(self, ir: &Body) -> Values<'_> {
        self.operands(ir).slice((CALL.arguments)(ir, *self))
    }
}

/// Checks that `sizes` has `groups` numbers that add up to `total`.
fn check_sizes(op: Op, ir: &Body, name: &str, sizes: &[i32], groups: usize, total: usize) -> Result {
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
    Ok(())
}

fn parse_switch(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let (value, ty) = (p.operand()?, p.colon_type()?);
    if !ty.is_signless_integer() {
        return Err(p.error_at(value.offset(), "expected a signless integer to switch on"));
    }
    p.add_operands(op, &[value], ty)?;
    p.expect(TokenKind::Comma)?;
    let (defaults, mut values, mut sizes) = (p.successor_with_operands(op)?, Vec::new(), Vec::new());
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
    let Some((func, outer)) =
        ir.ancestors(*op).find_map(|parent| Some((parent.op.cast::<FuncOp>(parent.ir)?, parent.ir)))
    else {
        return Ok(());
    };
    let (own, declared) = (op.arg(ir).map(|arg| arg.ty(ir)), func.function_type(outer).result);
    if own == declared {
        return Ok(());
    }
    let (own, declared) = (ir.type_list_text(own.as_slice()), ir.type_list_text(declared.as_slice()));
    Err(op.error(ir, format_args!("returns {own}, but @{} returns {declared}", func.sym_name(outer).text(ir))))
}

/// Reads `["tag"(%a : t), ...]`, if it is there, into the op's operands and the properties `sizes` and `tags`.
fn parse_bundles(p: &mut OpParser<'_>, op: &mut ParsedOp, sizes: usize, tags: usize) -> Result {
    let (mut counts, mut names) = (SmallVec::<[i32; 2]>::new(), Vec::new());
    if p.at(TokenKind::LSquare) {
        p.list(TokenKind::LSquare, TokenKind::RSquare, |p| {
            names.push(p.string()?.into());
            p.expect(TokenKind::LParen)?;
            let (operands, mut types) = (p.operand_list()?, TypeList::new());
            if p.eat(TokenKind::Colon) {
                p.type_list(&mut types)?;
            }
            counts.push(operands.len() as i32);
            p.add_typed_operands(op, &operands, &types)?;
            p.expect(TokenKind::RParen)
        })?;
    }
    op.set(sizes, Attr::i32_array(p, &counts));
    if !names.is_empty() {
        op.set(tags, Attr::array(p, &names));
    }
    Ok(())
}

fn print_bundles(p: &mut Printer<'_>, mut operands: Values<'_>, sizes: &[i32], tags: Option<&[Attr]>) {
    if sizes.is_empty() {
        return;
    }
    p.str(" [");
    p.list(tags.unwrap_or_default().iter().zip(sizes), |p, (&tag, &size)| {
        let own = operands.slice(..size as usize);
        operands = operands.slice(size as usize..);
        p.attr(tag);
        p.char(b'(');
        p.values(own.clone());
        p.str(if size > 0 { " : " } else { "" });
        p.types(own.types());
        p.char(b')');
    });
    p.char(b']');
}

pub(super) fn parse_assume(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let condition = p.operand()?;
    p.add_operands(op, &[condition], Type::I1)?;
    parse_bundles(p, op, AssumeOp::OP_BUNDLE_SIZES, AssumeOp::OP_BUNDLE_TAGS)?;
    p.expect(TokenKind::Colon)?;
    p.expect_keyword("i1")?;
    p.op_attrs(op)
}

pub(super) fn print_assume(op: AssumeOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    p.value(op.cond(ir));
    print_bundles(p, op.op_bundle_operands(ir), op.op_bundle_sizes(ir), op.op_bundle_tags(ir));
    p.str(" : i1");
    p.op_attrs(*op, &[AssumeOp::OP_BUNDLE_SIZES, AssumeOp::OP_BUNDLE_TAGS]);
}

pub(super) fn verify_assume(op: AssumeOp, ir: &Scope<'_>) -> Result {
    check_sizes(
        *op,
        ir,
        "op_bundle_sizes",
        op.op_bundle_sizes(ir),
        op.op_bundle_tags(ir).map_or(0, <[_]>::len),
        op.op_bundle_operands(ir).len(),
    )
}

fn parse_call(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    if CallingConvention::starts(p) {
        op.set(CallOp::CONVENTION, CallingConvention::parse(p)?.attr(p));
    }
    if TailCallKind::starts(p) {
        op.set(CallOp::TAIL_CALL, TailCallKind::parse(p)?.attr(p));
    }
    let pointer = if p.at_operand() { Some(p.operand()?) } else { None };
    if pointer.is_none() {
        op.set(CallOp::CALLEE, Attr::symbol(p.symbol_name()?));
    }
    let arguments = p.operands_in(TokenKind::LParen, TokenKind::RParen)?;
    if p.eat_keyword("vararg") {
        p.expect(TokenKind::LParen)?;
        op.set(CallOp::VAR_CALLEE_TYPE, p.ty()?.into());
        p.expect(TokenKind::RParen)?;
    }
    parse_bundles(p, op, CallOp::OP_BUNDLE_SIZES, CallOp::OP_BUNDLE_TAGS)?;
    let bundled = std::mem::take(&mut op.operands);
    p.op_attrs(op)?;
    p.expect(TokenKind::Colon)?;
    if let Some(pointer) = pointer {
        let ty = p.ty()?;
        p.add_operands(op, &[pointer], ty)?;
        p.expect(TokenKind::Comma)?;
    }
    let signature = function::parse_signature(p, false)?;
    p.add_typed_operands(op, &arguments, &signature.inputs)?;
    op.results = signature.results;
    signature.arg_attrs.into_iter().for_each(|dicts| op.set(CallOp::ARG_ATTRS, dicts));
    signature.res_attrs.into_iter().for_each(|dicts| op.set(CallOp::RES_ATTRS, dicts));
    op.set_segments(p, &[op.operands.len(), bundled.len()]);
    op.operands.extend(bundled);
    Ok(())
}

fn print_call(op: CallOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    let keywords = [(op.convention(ir).keyword(), CallOp::CONVENTION), (op.tail_call(ir).keyword(), CallOp::TAIL_CALL)];
    for (keyword, _) in keywords.into_iter().filter(|&(_, slot)| op.prop(ir, slot).is_some()) {
        p.char(b' ');
        p.str(keyword);
    }
    p.char(b' ');
    match op.callee(ir) {
        Some(name) => p.symbol_name(name),
        None => p.value(op.operand(ir, 0)),
    }
    p.char(b'(');
    p.values(op.arguments(ir));
    p.char(b')');
    if let Some(ty) = op.var_callee_type(ir) {
        p.str(" vararg(");
        p.ty(ty);
        p.char(b')');
    }
    print_bundles(p, op.op_bundle_operands(ir), op.op_bundle_sizes(ir), op.op_bundle_tags(ir));
    const ELIDED: [usize; 8] = [
        CallOp::CALLEE,
        CallOp::CONVENTION,
        CallOp::TAIL_CALL,
        CallOp::VAR_CALLEE_TYPE,
        CallOp::OP_BUNDLE_SIZES,
        CallOp::OP_BUNDLE_TAGS,
        CallOp::ARG_ATTRS,
        CallOp::RES_ATTRS,
    ];
    p.op_attrs(*op, &ELIDED);
    p.str(" : ");
    if op.callee(ir).is_none() {
        p.ty(op.operand(ir, 0).ty(ir));
        p.str(", ");
    }
    function::print_signature(*op, p, &op.arguments(ir).type_list(), &op.results(ir).type_list(), false);
    p.str(if op.result(ir).is_none() { " -> ()" } else { "" });
}

fn verify_call(op: CallOp, ir: &Scope<'_>) -> Result {
    if op.callee(ir).is_none()
        && op.callee_operands(ir).get(0).is_none_or(|callee| super::address_space(ir, callee.ty(ir)).is_none())
    {
        return Err(op.error(ir, "needs a 'callee', or a pointer as its first operand"));
    }
    if let Some(ty) = op.var_callee_type(ir) {
        check_signature(op, ir, ty)?;
    }
    check_sizes(
        *op,
        ir,
        "op_bundle_sizes",
        op.op_bundle_sizes(ir),
        op.op_bundle_tags(ir).map_or(0, <[_]>::len),
        op.op_bundle_operands(ir).len(),
    )
}

fn check_signature(op: CallOp, ir: &Body, callee: Type) -> Result {
    let (arguments, result) = (op.arguments(ir), op.result(ir).map(|result| result.ty(ir)));
    let fits = |signature: super::Signature<'_>| {
        let fixed =
            if signature.variadic { arguments.slice(..signature.params.iter().len()) } else { arguments.clone() };
        fixed.types().eq(signature.params.iter())
            && result == signature.result
            && signature.variadic == op.var_callee_type(ir).is_some()
    };
    if super::signature(ir, callee).is_some_and(fits) {
        return Ok(());
    }
    let used = Type::function(ir, &arguments.type_list(), result.as_slice());
    Err(op.error(ir, format_args!("uses its callee as {}, but it is '{}'", used.display(ir), callee.display(ir))))
}

fn verify_callee(op: CallOp, ir: &Scope<'_>) -> Result {
    let Some(name) = op.callee(ir) else { return Ok(()) };
    match ir.lookup(*op, Attr::symbol(name)) {
        Some(found) if !found.op.is_registered(found.ir) => Ok(()),
        Some(found) if found.op.is::<FuncOp>(found.ir) => check_signature(
            op,
            ir,
            found.op.prop(found.ir, FuncOp::FUNCTION_TYPE).and_then(Attr::as_type).unwrap_or(Type::NONE),
        ),
        _ => {
            Err(op.error(ir, format_args!("calls @{}, but the nearest module has no such 'llvm.func'", name.text(ir))))
        }
    }
}
