//! Branches, calls and returns, and the regions that stand for SPIR-V's structured constructs.

use tessir_engine::arena::{ValueList, Values};
use tessir_engine::constraint::ANY;
use tessir_engine::def::prop::{DictArray, I32Array, Symbol};
use tessir_engine::interfaces::Callee;
use tessir_engine::math::ApInt;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{OpParser, ParsedOp, Printer, RegionStyle};
use tessir_engine::*;

use super::constraints::{INT, VALUE, in_function};
use super::enums::{parse_case, print_case};
use super::spec::{LoopControl, SelectionControl};
use super::type_syntax::parse_u32;
use super::{Case, DIALECT, Enumerant, FuncOp, Literals, VariableOp};
use tessir_core_dialects::cf;

ops! { DIALECT = "spirv";
    /// Goes to a block.
    "Branch" BranchOp(target_operands: [VALUE]) successors(target)
        "$target (`(` $target_operands^ `:` type($target_operands) `)`)? attr-dict" : Pure + Terminator,
        verify = in_function, implements = [cf::BRANCH];
    /// Goes to one of two blocks.
    "BranchConditional" BranchConditionalOp(
        condition: Type::I1, true_target_operands: [VALUE], false_target_operands: [VALUE],
    ) {branch_weights?: Literals} successors(true_target, false_target) : Pure + Terminator, parse = parse_conditional,
        print = print_conditional, verify = verify_conditional, implements = [cf::COND_BRANCH];
    /// Goes to the block of the case that equals the selector, or else to the default one. It is laid out as
    /// `cf.switch` is.
    "Switch" SwitchOp(selector: INT, default_operands: [ANY], target_operands: [ANY])
        {literals?: Attr, case_operand_segments: I32Array} successors(default_target, targets: [Any])
        : Pure + Terminator, parse = cf::switch::parse, print = print_switch, verify = verify_switch,
        implements = [cf::switch::BRANCH, cf::switch::SET_ALL];

    /// Calls a function.
    "FunctionCall" FunctionCallOp(arguments: [VALUE]) {callee: Symbol, arg_attrs?: DictArray, res_attrs?: DictArray}
        -> (return_value?: VALUE)
        "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)",
        verify = in_function, verify_symbols = verify_call, implements = [CALL];
    /// Returns from the function, also from inside a selection or loop.
    "Return" ReturnOp "attr-dict" : Pure + Terminator + ReturnLike, verify = verify_return;
    /// Returns a value from the function, also from inside a selection or loop.
    "ReturnValue" ReturnValueOp(value: VALUE)
        "$value attr-dict `:` type($value)"
        : Pure + Terminator + ReturnLike, verify = verify_return;
    /// Ends a block that control never reaches.
    "Unreachable" UnreachableOp "attr-dict" : Terminator, verify = verify_unreachable;
    /// Ends the invocation, and drops its fragment.
    "Kill" KillOp "attr-dict" : Terminator;

    /// A choice: its first block branches, and its last, the merge block, is where the paths meet.
    "mlir.selection" SelectionOp {selection_control: Case<SelectionControl>} -> (outputs: [ANY]) regions(body_region),
        parse = parse_construct::<SelectionControl>, print = print_construct::<SelectionControl>, verify = in_function,
        verify_regions = verify_selection;
    /// A loop. Its blocks are an entry that only branches, the header, any others, the continue block and the merge
    /// block.
    "mlir.loop" LoopOp {loop_control: Case<LoopControl>} -> (outputs: [ANY]) regions(body_region),
        parse = parse_construct::<LoopControl>, print = print_construct::<LoopControl>, verify = in_function,
        verify_regions = verify_loop;
    /// The only op of a merge block. Its operands are the results of the selection or loop.
    "mlir.merge" MergeOp(values: [ANY])
        "attr-dict ($values^ `:` type($values))?"
        : Pure + Terminator + ReturnLike, parent = [SelectionOp, LoopOp];
}

const CALL: Call = Call {
    callee: |ir, op| Callee::Symbol(Attr::symbol(FunctionCallOp::wrap(op).callee(ir))),
    arguments: |ir, op| 0..op.operands(ir).len(),
};

fn is_return(ir: &Body, op: Op) -> bool {
    op.is::<ReturnOp>(ir) || op.is::<ReturnValueOp>(ir)
}

/// Only a callee of one block that returns at its end is inlined, since any other would break the caller's structure.
pub(super) const INLINE: Inline = Inline {
    replaces_call: |site| site.is_straight(),
    copies: |site, op| {
        let ir = site.callee_body();
        if !op.is_live(ir) {
            return false;
        }
        if op.parent(ir).is_some() { !is_return(ir, op) } else { is_return(ir, op) || !op.has(ir, Traits::TERMINATOR) }
    },
    allocates_stack: |ir, op| op.is::<VariableOp>(ir),
    ..Inline::ALWAYS
};

impl SwitchOp {
    /// Builds a switch from its default edge and its cases, whose values are as wide as `selector`.
    pub fn with_cases(
        b: &mut Builder<'_>,
        selector: Value,
        default: (Block, &[Value]),
        cases: &[(ApInt, Block, ValueList)],
    ) -> Self {
        let operands: Vec<_> = cases.iter().flat_map(|case| case.2.iter().copied()).collect();
        let (sizes, blocks): (Vec<_>, Vec<_>) = cases.iter().map(|case| (case.2.len() as i32, case.1)).unzip();
        let literals = cf::switch::case_values(b, selector.ty(b), cases.iter().map(|case| case.0.clone()));
        Self::build(b, selector, default.1, &operands, &sizes, default.0, &blocks).set_literals(b, literals)
    }

    /// The value, the block and the operands of each case.
    pub fn cases(self, ir: &Body) -> impl Iterator<Item = (ApInt, Block, Values<'_>)> {
        cf::SwitchOp::wrap(*self).cases(ir)
    }
}

fn print_switch(op: Op, p: &mut Printer<'_>) {
    cf::switch::print(cf::SwitchOp::wrap(op), p);
}

fn verify_switch(op: Op, ir: &Scope<'_>) -> Result {
    cf::switch::verify(cf::SwitchOp::wrap(op), ir)?;
    in_function(op, ir)
}

fn parse_conditional(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let condition = p.operand()?;
    p.add_operands(op, &[condition], Type::I1)?;
    if p.at(TokenKind::LSquare) {
        let mut weights = Vec::new();
        p.list(TokenKind::LSquare, TokenKind::RSquare, |p| parse_u32(p).map(|weight| weights.push(weight as i32)))?;
        op.set(BranchConditionalOp::BRANCH_WEIGHTS, Literals::make(p, weights));
    }
    let mut sizes = [1; 3];
    for size in &mut sizes[1..] {
        p.expect(TokenKind::Comma)?;
        *size = p.successor_with_operands(op)?;
    }
    op.set_segments(p, &sizes);
    Ok(())
}

fn print_conditional(op: BranchConditionalOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    p.value(op.condition(ir));
    if let Some(weights) = op.branch_weights(ir) {
        p.str(" [");
        p.list(weights, |p, weight| p.uint((weight as u32).into()));
        p.char(b']');
    }
    p.str(", ");
    p.successor_with_operands(op.true_target(ir), op.true_target_operands(ir));
    p.str(", ");
    p.successor_with_operands(op.false_target(ir), op.false_target_operands(ir));
}

fn verify_conditional(op: BranchConditionalOp, ir: &Scope<'_>) -> Result {
    let weights = op.branch_weights(ir);
    ensure!(
        op,
        ir,
        weights.is_none_or(|weights| weights.len() == 2 && weights != [0, 0]),
        "needs two weights, not both zero"
    );
    in_function(*op, ir)
}

fn verify_call(op: FunctionCallOp, ir: &Scope<'_>) -> Result {
    let name = op.callee(ir).text(ir);
    let found = ir.lookup(*op, Attr::symbol(op.callee(ir)));
    let Some(declared) = found.and_then(|found| Some(found.op.cast::<FuncOp>(found.ir)?.function_type(found.ir)))
    else {
        return Err(op.error(ir, format_args!("calls @{name}, but the nearest module has no such 'spirv.func'")));
    };
    let used = Type::function(ir, &op.arguments(ir).type_list(), &op.results(ir).type_list());
    let declared = Type::function(ir, declared.inputs, declared.results);
    ensure!(op, ir, used == declared, "uses @{name} as {}, but it is {}", used.display(ir), declared.display(ir));
    Ok(())
}

fn verify_return(op: Op, ir: &Scope<'_>) -> Result {
    in_function(op, ir)?;
    let signature = ir.ancestors(op).find_map(|outer| Some(outer.op.cast::<FuncOp>(outer.ir)?.function_type(outer.ir)));
    let own = op.operands(ir).type_list();
    if let Some(declared) = signature.map(|signature| signature.results) {
        ensure!(
            op,
            ir,
            *own == *declared,
            "returns {}, but its function returns {}",
            ir.type_list_text(&own),
            ir.type_list_text(declared)
        );
    }
    Ok(())
}

fn verify_unreachable(op: Op, ir: &Scope<'_>) -> Result {
    ensure!(
        op,
        ir,
        !op.block(ir).is_some_and(|block| block.is_entry(ir)),
        "cannot end the first block, which is always reached"
    );
    in_function(op, ir)
}

fn parse_construct<T: Enumerant>(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let mut control = T::from_word(0);
    if p.eat_keyword("control") {
        p.expect(TokenKind::LParen)?;
        control = Some(parse_case(p)?);
        p.expect(TokenKind::RParen)?;
    }
    if let Some(control) = control {
        op.set(0, control.attr(p));
    }
    if p.eat(TokenKind::Arrow) {
        p.type_list(&mut op.results)?;
    }
    p.bare_region(op, &[])
}

fn print_construct<T: Enumerant>(op: Op, p: &mut Printer<'_>) {
    let ir = p.ir();
    if let Some(control) = op.prop(ir, 0).and_then(|attr| T::of(ir, attr)).filter(|control| control.word() != 0) {
        p.str(" control(");
        print_case(p, control);
        p.char(b')');
    }
    if !op.results(ir).is_empty() {
        p.str(" -> ");
        p.types(op.results(ir).types());
    }
    p.char(b' ');
    p.region(op, op.region(ir, 0), RegionStyle::NO_ARGUMENTS);
}

/// Checks the merge block of a selection or loop, and returns the blocks before it; `None` if the region is empty.
fn check_merge(op: Op, ir: &Scope<'_>) -> Result<Option<Vec<Block>>> {
    let mut blocks: Vec<_> = op.region(ir, 0).blocks(ir).collect();
    let Some(last) = blocks.pop() else { return Ok(None) };
    let Some(merge) = last.first(ir).and_then(|first| first.cast::<MergeOp>(ir)) else {
        return Err(op.error(ir, "needs a last block that holds only 'spirv.mlir.merge'"));
    };
    let merges_early = blocks.iter().any(|block| block.last(ir).is_some_and(|last| last.is::<MergeOp>(ir)));
    ensure!(op, ir, !merges_early, "can have 'spirv.mlir.merge' only in its last block; branch there instead");
    let given = merge.values(ir).type_list();
    let results = op.results(ir).type_list();
    ensure!(
        op,
        ir,
        given == results,
        "gives {}, but its merge block passes {}",
        ir.type_list_text(&results),
        ir.type_list_text(&given)
    );
    Ok(Some(blocks))
}

fn verify_selection(op: Op, ir: &Scope<'_>) -> Result {
    ensure!(
        op,
        ir,
        check_merge(op, ir)?.is_none_or(|blocks| !blocks.is_empty()),
        "needs a header block before its merge block"
    );
    Ok(())
}

fn verify_loop(op: Op, ir: &Scope<'_>) -> Result {
    let Some(blocks) = check_merge(op, ir)? else { return Ok(()) };
    let &[entry, header, ref others @ .., latch] = &blocks[..] else {
        return Err(op.error(ir, "needs an entry, a header and a continue block before its merge block"));
    };
    let enters =
        entry.first(ir).and_then(|first| first.cast::<BranchOp>(ir)).is_some_and(|branch| branch.target(ir) == header);
    let repeats = |block: &Block| block.successors(ir).any(|next| next == header);
    ensure!(op, ir, enters, "needs a first block that holds only a 'spirv.Branch' to the second, the header");
    ensure!(op, ir, repeats(&latch), "needs its last block but one, the continue block, to branch to the header");
    ensure!(op, ir, !others.iter().any(repeats), "can branch to its header only from the entry and the continue block");
    Ok(())
}
