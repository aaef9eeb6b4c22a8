//! The verifiers of the ops that hold sequences, or name them.

use tessir_engine::interfaces::Visibility;
use tessir_engine::{Attr, Block, Body, FunctionType, HashMap, Ident, Op, Result, Scope, Traits, Type};

use super::effects::consumers;
use super::*;

impl NamedSequenceOp {
    /// Whether it has no body.
    pub fn is_declaration(self, ir: &Body) -> bool {
        self.body(ir).entry().is_none()
    }

    /// Whether it says that it consumes the argument at `position`.
    pub fn consumes(self, ir: &Body, position: usize) -> bool {
        self.marks(ir, position, CONSUMED)
    }

    fn marks(self, ir: &Body, position: usize, name: &str) -> bool {
        self.arg_attrs(ir).and_then(|dicts| dicts.get(position)?.get(ir, name)).is_some()
    }

    /// Checks that each argument says whether it is consumed.
    fn check_marked(self, ir: &Body) -> Result {
        let count = self.function_type(ir).inputs.len();
        match (0..count).find(|&position| !self.consumes(ir, position) && !self.marks(ir, position, READ_ONLY)) {
            Some(position) => Err(self.error(
                ir,
                format_args!("is declared or called, so its argument #{position} needs `{READ_ONLY}` or `{CONSUMED}`"),
            )),
            None => Ok(()),
        }
    }
}

/// Whether each type of `first` lists what the type of `second` at its position does.
fn have_same_kinds(ir: &Body, first: &[Type], second: &[Type]) -> bool {
    first.iter().map(|&ty| HandleKind::of(ir, ty)).eq(second.iter().map(|&ty| HandleKind::of(ir, ty)))
}

fn mismatch(ir: &Body, op: Op, what: &str, found: &[Type], wanted: &[Type]) -> tessir_engine::Diagnostic {
    op.error(ir, format_args!("has {} as {what}, but needs {}", ir.type_list_text(found), ir.type_list_text(wanted)))
}

/// Checks an op that gets the payload's root if it has no operands: its first block takes a handle to ops, and then
/// any handles.
pub fn check_entry_point(op: Op, ir: &Scope<'_>) -> Result {
    let body = op.body(ir);
    let arguments = op.regions(ir).next().map(|region| region.args(body).type_list()).unwrap_or_default();
    if arguments.first().is_none_or(|&ty| !OP_HANDLE.accepts(ir, ty)) {
        return Err(op.error(ir, "needs a block whose first argument is a handle to ops"));
    }
    if arguments.iter().any(|&ty| !ANY_HANDLE.accepts(ir, ty)) {
        return Err(op.error(ir, "needs a block whose arguments are all handles or parameters"));
    }
    let operands = op.operands(ir).type_list();
    if operands.first().is_some_and(|&root| root != arguments[0]) {
        return Err(mismatch(ir, op, "its block's arguments", &arguments, &operands));
    }
    let is_entry_point = |outer: &tessir_engine::arena::OpRef<'_>| {
        outer.op.is::<SequenceOp>(outer.ir) || outer.op.is::<AlternativesOp>(outer.ir)
    };
    match ir.ancestors(op).find(is_entry_point) {
        Some(outer) if operands.len() != arguments.len() => Err(op
            .error(ir, "is nested, so it needs an operand for each argument of its block")
            .with_note(outer.op.location(outer.ir), "it is inside this op")),
        _ => Ok(()),
    }
}

/// Checks that `block`, a block of `op`, yields the types of the op's results.
pub fn check_yielded(ir: &Body, op: Op, block: Block) -> Result {
    let body = op.body(ir);
    let Some(end) = block.last(body) else { return Ok(()) };
    let yielded = end.operands(body).type_list();
    let wanted = op.results(ir).type_list();
    if yielded == wanted {
        return Ok(());
    }
    Err(mismatch(ir, op, "what it yields", &yielded, &wanted).with_note(end.location(body), "it yields here"))
}

fn check_steps(ir: &Body, op: Op, block: Block) -> Result {
    let body = op.body(ir);
    match block.ops(body).find(|&step| Some(step) != block.last(body) && !is_transform_op(body, step)) {
        Some(step) => Err(op.error(ir, "may hold only transform ops").with_note(step.location(body), "this is none")),
        None => Ok(()),
    }
}

pub(super) fn verify_sequence(op: SequenceOp, ir: &Scope<'_>) -> Result {
    check_entry_point(*op, ir)?;
    let block = op.body_region(ir).entry(ir).expect("the op declares one block");
    if op.root(ir).is_none() && !op.extra_bindings(ir).is_empty() {
        return Err(op.error(ir, "has further operands, so it needs a root"));
    }
    check_steps(ir, *op, block)?;
    check_single_consumers(ir, block, *op)?;
    check_yielded(ir, *op, block)
}

pub(super) fn verify_alternatives(op: AlternativesOp, ir: &Scope<'_>) -> Result {
    check_entry_point(*op, ir)?;
    let body = op.body(ir);
    op.regions(ir).filter_map(|region| region.entry(body)).try_for_each(|block| check_yielded(ir, *op, block))
}

pub(super) fn verify_foreach(op: ForeachOp, ir: &Scope<'_>) -> Result {
    let block = op.body_region(ir).entry(ir).expect("the op declares one block");
    let arguments = block.args(ir).type_list();
    let targets = op.targets(ir).type_list();
    if arguments != targets {
        return Err(mismatch(ir, *op, "its block's arguments", &arguments, &targets));
    }
    check_yielded(ir, *op, block)
}

pub(super) fn verify_named_sequence(op: NamedSequenceOp, ir: &Scope<'_>) -> Result {
    let table = ir.ancestors(*op).find(|outer| outer.op.has(outer.ir, Traits::SYMBOL_TABLE));
    if let Some(table) = table.filter(|table| table.op.attr(table.ir, WITH_NAMED_SEQUENCE).is_none()) {
        let error = op.error(ir, format_args!("needs the attribute `{WITH_NAMED_SEQUENCE}` on its module"));
        return Err(error.with_note(table.op.location(table.ir), "the module is here"));
    }
    if let Some(outer) = ir.ancestors(*op).find(|outer| is_transform_op(outer.ir, outer.op)) {
        let error = op.error(ir, "cannot be inside another transform op");
        return Err(error.with_note(outer.op.location(outer.ir), "it is inside this one"));
    }
    let count = op.function_type(ir).inputs.len();
    if let Some(position) = (0..count).find(|&at| op.consumes(ir, at) && op.marks(ir, at, READ_ONLY)) {
        return Err(op.error(ir, format_args!("marks its argument #{position} as both read-only and consumed")));
    }
    if op.is_declaration(ir) && op.visibility(ir) == Visibility::Public {
        return Err(op.error(ir, "has no body, so it cannot be public; write `transform.named_sequence private`"));
    }
    if op.is_declaration(ir) { op.check_marked(ir) } else { Ok(()) }
}

pub(super) fn verify_named_sequence_body(op: NamedSequenceOp, ir: &Scope<'_>) -> Result {
    let body = op.body(ir);
    let Some(block) = body.entry() else { return Ok(()) };
    let Some(end) = block.last(body).and_then(|last| last.cast::<YieldOp>(body)) else {
        return Err(op.error(ir, "must end in 'transform.yield'"));
    };
    let yielded = end.handles(body).type_list();
    if *yielded != *op.function_type(ir).results {
        return Err(mismatch(body, *end, "its operands", &yielded, op.function_type(ir).results));
    }
    let inside = ir.enter(*op, body);
    for (position, argument) in block.args(body).enumerate().filter(|&(at, _)| op.marks(ir, at, READ_ONLY)) {
        if let Some(consumer) = consumers(&inside, argument).last() {
            let error = op.error(ir, format_args!("consumes its argument #{position}, so mark that `{CONSUMED}`"));
            return Err(error.with_note(consumer.location(body), "this consumes it"));
        }
    }
    Ok(())
}

/// The named sequence that `user` names with `symbol`. Its arguments must say whether they are consumed.
fn callee<'a>(ir: &Scope<'a>, user: Op, symbol: Attr) -> Result<(&'a Body, NamedSequenceOp, FunctionType<'a>)> {
    let found = ir.lookup(user, symbol).and_then(|found| Some((found.ir, found.op.cast::<NamedSequenceOp>(found.ir)?)));
    let Some((outer, sequence)) = found else {
        return Err(user.error(ir, format_args!("refers to {}, which is no named sequence", symbol.display(ir))));
    };
    sequence.check_marked(outer)?;
    Ok((outer, sequence, sequence.function_type(outer)))
}

fn matcher<'a>(ir: &Scope<'a>, user: Op, symbol: Attr) -> Result<FunctionType<'a>> {
    let (outer, sequence, signature) = callee(ir, user, symbol)?;
    if (0..signature.inputs.len()).any(|position| sequence.consumes(outer, position)) {
        let error =
            user.error(ir, format_args!("uses {} as a matcher, which must consume nothing", symbol.display(ir)));
        return Err(error.with_note(sequence.location(outer), "the matcher is here"));
    }
    Ok(signature)
}

fn check_kinds(ir: &Body, op: Op, what: std::fmt::Arguments<'_>, found: &[Type], wanted: &[Type]) -> Result {
    if have_same_kinds(ir, found, wanted) { Ok(()) } else { Err(mismatch(ir, op, &what.to_string(), found, wanted)) }
}

pub(super) fn verify_include(op: IncludeOp, ir: &Scope<'_>) -> Result {
    let (_, _, signature) = callee(ir, *op, op.target(ir))?;
    let arguments = op.arguments(ir).type_list();
    if *arguments != *signature.inputs {
        return Err(mismatch(ir, *op, "its operands", &arguments, signature.inputs));
    }
    check_kinds(ir, *op, format_args!("its results"), &op.yielded(ir).type_list(), signature.results)
}

pub(super) fn verify_collect_matching(op: CollectMatchingOp, ir: &Scope<'_>) -> Result {
    let signature = matcher(ir, *op, op.matcher(ir))?;
    check_kinds(ir, *op, format_args!("its matcher's arguments"), signature.inputs, &[op.root(ir).ty(ir)])?;
    check_kinds(ir, *op, format_args!("its results"), &op.collected(ir).type_list(), signature.results)
}

pub(super) fn verify_foreach_match(op: ForeachMatchOp, ir: &Scope<'_>) -> Result {
    if op.matchers(ir).len() != op.actions(ir).len() || op.matchers(ir).is_empty() {
        return Err(op.error(ir, "needs at least one matcher, and one action for each"));
    }
    Ok(())
}

pub(super) fn verify_matcher_pairs(op: ForeachMatchOp, ir: &Scope<'_>) -> Result {
    let operands = op.operands(ir).type_list();
    let outputs = op.forwarded_outputs(ir).type_list();
    for (&matcher_name, &action_name) in op.matchers(ir).iter().zip(op.actions(ir)) {
        let matcher = matcher(ir, *op, matcher_name)?;
        let (_, _, action) = callee(ir, *op, action_name)?;
        let matcher_name = matcher_name.display(ir);
        let action_name = action_name.display(ir);
        check_kinds(ir, *op, format_args!("the arguments of {matcher_name}"), matcher.inputs, &operands)?;
        check_kinds(ir, *op, format_args!("the arguments of {action_name}"), action.inputs, matcher.results)?;
        check_kinds(ir, *op, format_args!("the results of {action_name}"), action.results, &outputs)?;
    }
    Ok(())
}

/// Checks that no named sequence of the symbol table `table` includes itself, directly or not.
pub(super) fn check_no_recursion(table: Op, ir: &Scope<'_>) -> Result {
    let ir = table.body(ir);
    let sequences: Vec<NamedSequenceOp> = ir.walk().filter_map(|op| op.cast(ir)).collect();
    let positions: HashMap<Ident, usize> = sequences.iter().map(|op| op.sym_name(ir)).zip(0..).collect();
    let mut callees = vec![Vec::new(); sequences.len()];
    for (sequence, callees) in sequences.iter().zip(&mut callees) {
        sequence.body(ir).walk_nested(&mut |body, op| {
            let name = op.cast::<IncludeOp>(body).and_then(|include| include.target(body).as_symbol());
            callees.extend(name.and_then(|name| positions.get(&name).copied()));
        });
    }
    // A search in depth, which takes each edge off its list as it follows it.
    let mut is_open = vec![false; sequences.len()];
    for start in 0..sequences.len() {
        let mut path = vec![start];
        while let Some(&caller) = path.last() {
            is_open[caller] = true;
            match callees[caller].pop() {
                Some(callee) if is_open[callee] => {
                    let error = sequences[callee].error(ir, "includes itself, which a named sequence may not");
                    return Err(error.with_note(sequences[caller].location(ir), "through this sequence"));
                }
                Some(callee) => path.push(callee),
                None => {
                    is_open[caller] = false;
                    path.pop();
                }
            }
        }
    }
    Ok(())
}
