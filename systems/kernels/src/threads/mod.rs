//! `--parallel-loops-to-threads`: runs the outermost parallel loops on buffers through the run time.
//!
//! | Module | Job |
//! |---|---|
//! | `conduct` | whether code does the same on any threads, and fits their stacks |
//! | `work` | about how many operations an iteration takes |
//! | `reduction` | the reductions whose result does not depend on their order |
//! | `outline` | builds the functions that run a loop |

mod conduct;
mod outline;
mod reduction;
mod work;

use tessir_core_dialects::func::FuncOp;
use tessir_core_dialects::scf::{self, ForallOp, ParallelOp};
use tessir_core_dialects::{affine, arith, func, memref};
use tessir_core_systems::affine::LOWER_AFFINE;
use tessir_core_systems::scf::loop_forms::forall_to_parallel;
use tessir_engine::*;
use tessir_llvm_dialects::llvm;

use self::conduct::Callees;
use self::outline::Plan;
use crate::emit::Runtime;

/// Replaces each outermost `scf.parallel`, `scf.forall` and `affine.parallel` on buffers by a call of Tessir's run
/// time, unless threads could change what the program does, or would not pay.
pub static PARALLEL_LOOPS_TO_THREADS: PassDef =
    PassDef::new("parallel-loops-to-threads", "Run parallel loops on the threads of the run time", run)
        .on(builtin::ModuleOp::DEF);

fn has_parallel_loops(pass: &mut PassContext<'_>) -> Result<bool> {
    pass.fold_bodies(|body, inner: Vec<bool>| {
        let ir = &*body.ir;
        let is_parallel = |op: Op| op.is::<ParallelOp>(ir) || op.is::<ForallOp>(ir) || op.is::<affine::ParallelOp>(ir);
        Ok(inner.contains(&true) || ir.live_ops().any(is_parallel))
    })
}

fn run(pass: &mut PassContext<'_>) -> Result {
    if !has_parallel_loops(pass)? {
        return Ok(());
    }
    pass.run_pipeline(Pipeline::new().add(&LOWER_AFFINE))?;
    let mut registry = Registry::new();
    for dialect in [&arith::DIALECT, &func::DIALECT, &llvm::DIALECT, &scf::DIALECT] {
        registry.add_dialect(dialect);
    }
    pass.append(&registry)?;

    let cx = pass.cx();
    let ir = pass.body_mut();
    let Some(block) = ir.entry() else { return Ok(()) };
    let symbols: HashMap<Ident, Op> = block.ops(ir).filter_map(|op| Some((op.symbol_name(ir)?, op))).collect();
    let launch = symbols.get(&Runtime::Launch.name(cx));
    let is_run_time = |op: Op| {
        op.is::<llvm::FuncOp>(ir)
            && op.body(ir).entry().is_none()
            && op.prop(ir, llvm::FuncOp::FUNCTION_TYPE) == Some(Runtime::Launch.ty(cx).into())
    };
    if launch.is_some_and(|&op| !is_run_time(op)) {
        return Ok(());
    }
    let functions: Vec<FuncOp> = block.ops(ir).filter_map(|op| op.cast(ir)).collect();
    for function in &functions {
        convert_foralls(cx, function.body_mut(ir))?;
    }
    let plans = choose(ir, &functions, &symbols);

    if !plans.is_empty() && launch.is_none() {
        let b = &mut Builder::new(cx, ir, Position::End(block), Location::UNKNOWN);
        llvm::FuncOp::declare(b, Runtime::Launch.name(cx), Runtime::Launch.ty(cx));
    }
    let mut names = (0..)
        .map(|number| ["loop", "range"].map(|stem| Ident::new(cx, format!("tessir.{stem}.{number}"))))
        .filter(|names| !names.iter().any(|name| symbols.contains_key(name)));
    let build = |(function, plan): &(FuncOp, Plan)| {
        let location = plan.op.location(function.body(ir));
        let b = &mut Builder::new(cx, ir, Position::End(block), location);
        plan.build_call(b, *function, names.next().expect("numbers do not run out"))
    };
    // One plan may name the results of another's loop, so all loops stay until the end.
    let calls: Vec<Op> = plans.iter().map(build).collect();
    for ((function, plan), call) in plans.iter().zip(calls) {
        function.body_mut(ir).replace_op_with(*plan.op, call);
    }
    Ok(())
}

/// Makes an `scf.parallel` of each `scf.forall` on buffers that is not mapped to a device.
fn convert_foralls(cx: &Context, ir: &mut Body) -> Result {
    let loops = ir.walk().filter_map(|op| op.cast::<ForallOp>(ir));
    let loops: Vec<ForallOp> = loops.filter(|&op| op.outputs(ir).is_empty() && !is_mapped(ir, *op)).collect();
    loops.into_iter().try_for_each(|op| forall_to_parallel(op, &mut Builder::before(cx, ir, *op)).map(drop))
}

/// Whether `op` is a loop that is meant for the processors of a device.
fn is_mapped(ir: &Body, op: Op) -> bool {
    match op.cast::<ForallOp>(ir) {
        Some(forall) => forall.mapping(ir).is_some_and(|mapping| !mapping.is_empty()),
        None => op.is::<ParallelOp>(ir) && op.attr(ir, "mapping").is_some(),
    }
}

/// The loops to run on threads, in the order of the text.
fn choose(ir: &Body, functions: &[FuncOp], symbols: &HashMap<Ident, Op>) -> Vec<(FuncOp, Plan)> {
    let mut callees = Callees::new(ir, symbols);
    let mut plans = Vec::new();
    for &function in functions {
        let body = function.body(ir);
        let mut pending: Vec<Op> = function.body_region(ir).ops(body).collect();
        pending.reverse();
        while let Some(op) = pending.pop() {
            let is_on_host = op.def(body).dialect() == &scf::DIALECT || op.is::<memref::AllocaScopeOp>(body);
            if !is_on_host || is_mapped(body, op) {
                continue;
            }
            if let Some(plan) = op.cast(body).and_then(|op| Plan::of(body, op, &mut callees)) {
                plans.push((function, plan));
                continue;
            }
            let first = pending.len();
            pending.extend(op.local_regions(body).flat_map(|region| region.ops(body)));
            pending[first..].reverse();
        }
    }
    // A thread that waits for a launch takes on other work, so launches within launches would pile up on its stack.
    let called = callees.reached_from(plans.iter().flat_map(|(_, plan)| plan.callees.iter().copied()));
    plans.retain(|(function, _)| !called.contains(&function.sym_name(ir)));
    plans
}
