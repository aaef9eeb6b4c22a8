//! `--one-shot-bufferize`.
//!
//! Each symbol table is done by itself, callees before callers. The functions of one level of the call graph are
//! analysed and rewritten in parallel.

use tessir_core_dialects::func::FuncOp;
use tessir_core_dialects::promises::Bufferizes;
use tessir_core_dialects::{arith, memref};
use tessir_engine::analysis::CallGraph;
use tessir_engine::arena::OpRef;
use tessir_engine::*;
use tessir_tensor_dialects::bufferization;

use super::calls::{Callee, Callees, Effects, writable_arguments};
use super::globals::{self, Constant};
use super::options::{self, Layout, Options};
use super::{Rewriter, analysis, explain, rewrite, survey};
use crate::tensor::check_promise;

/// Replaces tensors by memrefs, and copies one only where an op would overwrite elements that are still needed.
pub static ONE_SHOT_BUFFERIZE: PassDef = PassDef::new("one-shot-bufferize", "Replace tensors by buffers", run)
    .builds(&[&arith::DIALECT, &bufferization::DIALECT, &memref::DIALECT])
    .options(options::ALL);

fn run(pass: &mut PassContext<'_>) -> Result {
    if !pass.op.has(pass.ir, Traits::SYMBOL_TABLE) {
        return Err(pass
            .op
            .error(pass.ir, "cannot hold the globals of constants; run --one-shot-bufferize on a module"));
    }
    let dialects = options::chosen_dialects(pass)?;
    let options = &Options::of(pass, &dialects)?;
    let name = pass.option(&options::ONLY_FUNCTION);
    if !name.is_empty() {
        return bufferize_one(pass, name, options);
    }
    let root = pass.fold_bodies(|body, inner: Vec<Vec<Constant>>| {
        let OpRef { ir: outer, op: owner } = body.owner();
        let mut constants = inner.concat();
        if !owner.has(outer, Traits::SYMBOL_TABLE) {
            // A function waits for its callees.
            if !owner.is::<FuncOp>(outer) {
                constants.extend(bufferize_body(body, options, &Callees::default(), None)?.constants);
            }
            return Ok(constants);
        }
        let callees = bufferize_functions(body, options, &mut constants)?;
        constants.extend(bufferize_body(body, options, &callees, None)?.constants);
        globals::define(body.cx(), body.ir, &constants, options.alignment);
        Ok(Vec::new())
    });
    root.map(drop)
}

fn bufferize_one(pass: &mut PassContext<'_>, name: &str, options: &Options<'_>) -> Result {
    let table = pass.body();
    let is_chosen =
        |op: &Op| op.has(table, Traits::ISOLATED) && op.symbol_name(table).is_some_and(|own| own.is(table, name));
    let Some(function) = table.walk().find(is_chosen).filter(|_| !options.function_boundaries) else {
        let message = format!("needs a function @{name}, and no bufferize-function-boundaries, for only-function");
        return Err(pass.op.error(pass.ir, message));
    };
    let constants = pass.map_isolated(table.key(), &[function], |_, inner| {
        inner.map_bodies(|body| Ok(bufferize_body(body, options, &Callees::default(), None)?.constants))
    })?;
    globals::define(pass.cx(), pass.body_mut(), &constants.concat().concat(), options.alignment);
    Ok(())
}

/// Bufferizes the functions of a symbol table, and returns what their callers need to know.
fn bufferize_functions(
    table: &mut BodyContext<'_>,
    options: &Options<'_>,
    constants: &mut Vec<Constant>,
) -> Result<Callees> {
    let ir = &*table.ir;
    let all: Vec<FuncOp> = ir.walk().filter_map(|op| op.cast::<FuncOp>(ir)).collect();
    let mut callees = Callees::default();
    for &func in all.iter().filter(|func| !options.excludes(ir, ***func)) {
        let signature = func.function_type(ir);
        if signature.inputs.iter().chain(signature.results).any(|ty| ty.is_tensor(ir)) {
            check_promise::<Bufferizes>(ir, *func)?;
            callees.insert(func.sym_name(ir), Callee::assumed(ir, func, options)?);
        }
    }

    let graph = table.analysis::<CallGraph>();
    let called = (0..graph.functions().len()).flat_map(|caller| graph.callees(caller));
    let called: HashSet<Op> = called.map(|&callee| graph.functions()[callee]).collect();
    for mut level in graph.levels() {
        level.sort_unstable();
        let is_recursive = |index: usize| graph.callees(index).iter().any(|callee| level.binary_search(callee).is_ok());
        let recursive: HashSet<Op> =
            level.iter().filter(|&&index| is_recursive(index)).map(|&index| graph.functions()[index]).collect();
        let functions = level.iter().map(|&index| graph.functions()[index]);
        let functions: Vec<Op> = functions.filter(|op| op.is::<FuncOp>(table.ir)).collect();
        let outcomes = table.map_children(&functions, |body| {
            let OpRef { ir, op } = body.owner();
            let func = FuncOp::wrap(op);
            let name = func.sym_name(ir);
            let always_copies = options.always_copying.iter().any(|chosen| name.is(ir, chosen));
            let mut options = *options;
            options.copies_before_write |= always_copies;
            let infers = options.boundary_layout == Layout::Inferred && !recursive.contains(&op);
            let boundary =
                callees.get(&name).map(|own| Boundary { func, own, infers, is_called: called.contains(&op) });
            bufferize_body(body, &options, &callees, boundary)
        })?;
        for (op, outcome) in functions.into_iter().zip(outcomes) {
            constants.extend(outcome.constants);
            if let Some(callee) = callees.get_mut(&FuncOp::wrap(op).sym_name(table.ir)) {
                callee.effects = outcome.effects;
                callee.results = outcome.results.unwrap_or_else(|| std::mem::take(&mut callee.results));
            }
        }
    }

    for func in all.into_iter().filter(|_| !options.analysis_only) {
        if let Some(callee) = callees.get(&func.sym_name(table.ir)) {
            func.set_function_type(table.ir, FunctionType { inputs: &callee.inputs, results: &callee.results });
            remove_argument_hints(table.ir, func);
        }
    }
    Ok(callees)
}

/// Removes the attributes that speak of arguments as tensors.
fn remove_argument_hints(ir: &mut Body, func: FuncOp) {
    let Some(dicts) = func.arg_attrs(ir) else { return };
    let is_hint =
        |name: Ident| [bufferization::WRITABLE, bufferization::BUFFER_LAYOUT].iter().any(|own| name.is(ir, own));
    let strip = |dict: &Attr| {
        let entries = dict.as_dict(ir).unwrap_or_default().iter().copied();
        Attr::dict(ir, &entries.filter(|entry| !is_hint(entry.name)).collect::<Vec<_>>())
    };
    let dicts: Vec<Attr> = dicts.iter().map(strip).collect();
    let list = dicts.iter().any(|&dict| dict != Attr::dict(ir, &[])).then(|| Attr::array(ir, &dicts));
    ir.set_prop(*func, FuncOp::ARG_ATTRS, list);
}

/// A function that gets memrefs in its signature.
#[derive(Clone, Copy)]
struct Boundary<'a> {
    func: FuncOp,
    own: &'a Callee,
    /// Whether its results get the types of what it returns.
    infers: bool,
    is_called: bool,
}

#[derive(Default)]
struct Outcome {
    effects: Effects,
    results: Option<Vec<Type>>,
    constants: Vec<Constant>,
}

fn bufferize_body(
    body: &mut BodyContext<'_>,
    options: &Options<'_>,
    callees: &Callees,
    boundary: Option<Boundary<'_>>,
) -> Result<Outcome> {
    let outer = body.owner().ir;
    let writable = boundary.map_or_else(Vec::new, |boundary| writable_arguments(outer, boundary.func));
    let program = survey::survey(body.ir, options, callees, &writable)?;
    let Some(entry) = body.ir.entry().filter(|_| !program.steps.is_empty()) else { return Ok(Outcome::default()) };
    let plan = analysis::analyse(body.ir, &program, options, boundary.is_some_and(|boundary| boundary.is_called))?;
    if options.explains {
        explain::remarks(body.ir, &program, &plan).into_iter().for_each(|remark| body.report(remark));
    }
    body.count("copies", plan.copies.iter().flatten().filter(|copy| copy.is_filled).count());
    if options.analysis_only {
        explain::annotate(body.ir, &program, &plan);
        return Ok(Outcome { effects: plan.effects, ..Outcome::default() });
    }

    let r = &mut Rewriter {
        b: Builder::new(body.cx(), body.ir, Position::End(entry), Location::UNKNOWN),
        options,
        callees,
        kept: program.has_kept_ops.then_some(&program.kept),
        is_idle: false,
        removable: Vec::new(),
        constants: Vec::new(),
        returns: Vec::new(),
    };
    rewrite::rewrite(r, &program, &plan, boundary.map(|boundary| boundary.own))?;
    let results = boundary.map(|Boundary { func, own, infers, .. }| {
        rewrite::unify_returns(r, func.function_type(outer).results, &own.results, infers)
    });
    let results = results.transpose()?;
    rewrite::erase_unused(r);
    let constants = r.constants.iter().filter(|(op, _)| op.is_live(r)).map(|&(op, value)| (r.address(op), value));
    Ok(Outcome { effects: plan.effects, results, constants: constants.collect() })
}
