//! `--drop-equivalent-buffer-results`: a private function does not return a buffer that it was given.

use tessir_core_dialects::func::{CallOp, FuncOp};
use tessir_core_dialects::memref::{self, CastOp};
use tessir_core_dialects::regions::with_results;
use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::*;

use super::functions::{changeable, for_each_call, returns, select_attrs};

/// `--drop-equivalent-buffer-results`.
pub static DROP_EQUIVALENT_BUFFER_RESULTS: PassDef =
    PassDef::new("drop-equivalent-buffer-results", "Drop the results of private functions that are arguments", run)
        .on(builtin::ModuleOp::DEF)
        .builds(&[&memref::DIALECT]);

/// For each result of a function, the position of the argument that it always is.
type Equivalents = Vec<Option<usize>>;

fn run(pass: &mut PassContext<'_>) -> Result {
    let cx = pass.cx();
    let ir = pass.body_mut();
    let candidates: HashSet<Op> = changeable(ir, false).into_iter().map(|function| *function).collect();
    let graph = ir.analysis::<analysis::CallGraph>();
    let mut dropped = HashMap::<Ident, Equivalents>::default();
    // With callees first, a result that only passes through a call is found too.
    for function in graph.components().into_iter().flatten().map(|index| graph.functions()[index]) {
        let Some(function) = function.cast::<FuncOp>(ir).filter(|function| candidates.contains(function)) else {
            continue;
        };
        update_calls(cx, function.body_mut(ir), &dropped)?;
        if let Some(equivalents) = equivalents(ir, function) {
            drop_results(ir, function, &equivalents);
            dropped.insert(function.sym_name(ir), equivalents);
        }
    }
    if dropped.is_empty() { Ok(()) } else { update_calls(cx, ir, &dropped) }
}

/// The argument of the function whose body is `ir` that `value` is, or is a cast of.
fn as_argument(ir: &Body, value: Value) -> Option<usize> {
    /// Casts in code that never runs may form a cycle.
    const LONGEST_CHAIN: usize = 64;
    let chain = std::iter::successors(Some(value), |value| Some(value.defined_by::<CastOp>(ir)?.source(ir)));
    let source = chain.take(LONGEST_CHAIN).last().filter(|source| source.owner_block(ir) == ir.entry())?;
    let [from, to] = [source, value].map(|memref| memref.ty(ir));
    (to.is_memref(ir) && (from == to || CastOp::is_valid(ir, from, to))).then(|| source.position(ir))
}

fn equivalents(ir: &Body, function: FuncOp) -> Option<Equivalents> {
    let body = function.body(ir);
    let returns = returns(body);
    let first = returns.first()?;
    let common = |(position, value): (usize, Value)| {
        let argument = as_argument(body, value)?;
        returns.iter().all(|end| as_argument(body, end.operand(body, position)) == Some(argument)).then_some(argument)
    };
    Some(first.values(body).enumerate().map(common).collect::<Equivalents>())
        .filter(|all| all.iter().any(Option::is_some))
}

fn kept(equivalents: &[Option<usize>]) -> impl Iterator<Item = usize> {
    (0..equivalents.len()).filter(|&position| equivalents[position].is_none())
}

fn drop_results(ir: &mut Body, function: FuncOp, equivalents: &[Option<usize>]) {
    let signature = function.function_type(ir);
    let inputs = TypeList::from_slice(signature.inputs);
    let results: TypeList = kept(equivalents).map(|position| signature.results[position]).collect();
    function.set_function_type(ir, FunctionType { inputs: &inputs, results: &results });
    select_attrs(ir, *function, FuncOp::RES_ATTRS, kept(equivalents));
    let body = function.body_mut(ir);
    for end in returns(body) {
        let values: ValueList = kept(equivalents).map(|position| end.operand(body, position)).collect();
        body.set_operands(*end, &values);
    }
}

/// Updates the calls in `ir` that still have the results which their callees have `dropped`.
fn update_calls(cx: &Context, ir: &mut Body, dropped: &HashMap<Ident, Equivalents>) -> Result {
    for_each_call(ir, &mut |ir, call| {
        let equivalents = dropped.get(&call.callee(ir)).filter(|all| all.len() == call.results(ir).len());
        let Some(equivalents) = equivalents else { return Ok(()) };
        let b = &mut Builder::before(cx, ir, *call);
        let old = call.results(b).type_list();
        let types: TypeList = kept(equivalents).map(|position| old[position]).collect();
        let new = with_results(b, *call, &types);
        select_attrs(b, new, CallOp::RES_ATTRS, kept(equivalents));
        let mut remaining = new.results(b).to_list().into_iter();
        let result = |(equivalent, ty): (&Option<usize>, Type)| {
            let Some(argument) = equivalent.map(|position| new.operand(b, position)) else { return remaining.next() };
            Some(if argument.ty(b) == ty { argument } else { CastOp::emit(b, ty, argument) })
        };
        let results: ValueList = equivalents.iter().zip(old).filter_map(result).collect();
        b.replace_op(*call, &results);
        Ok(())
    })
}
