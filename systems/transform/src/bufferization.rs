//! The extension `transform-bufferization`: from tensors to buffers.

use tessir_core_dialects::memref::{self, CopyOp};
use tessir_engine::def::TypeConstraint;
use tessir_engine::{HashSet, Pass, PassDef, Pipeline, Traits, enumeration};
use tessir_tensor_dialects::tensor::EmptyOp;
use tessir_tensor_dialects::{bufferization, linalg};
use tessir_tensor_systems::bufferize::{ELIMINATE_EMPTY_TENSORS, ONE_SHOT_BUFFERIZE, allocate_empty};
use tessir_tensor_systems::buffers::BUFFER_LOOP_HOISTING;

use crate::prelude::*;

/// The extension `transform-bufferization`.
pub fn extension() -> Extension {
    crate::extension("transform-bufferization", &[OPS], &[&bufferization::DIALECT, &linalg::DIALECT, &memref::DIALECT])
}

enumeration! {
    /// The layout of the memrefs that a function takes and gives.
    pub enum Layout as Type::I32 {
        Inferred = 0 "InferLayoutMap", Identity = 1 "IdentityLayoutMap", FullyDynamic = 2 "FullyDynamicLayoutMap",
    }
}

const EMPTY: TypeConstraint = handle_to!("tensor.empty");
const ALLOC_TENSOR: TypeConstraint = handle_to!("bufferization.alloc_tensor");
const MEMREF_COPY: &str = "memref.copy";
const LINALG_COPY: &str = "linalg.copy";

ops! { DIALECT = "transform";
    shape Inside(target: OP_HANDLE) "$target attr-dict `:` type($target)", effects = [Write];

    /// Moves allocations out of the loops in functions.
    "bufferization.buffer_loop_hoisting" BufferLoopHoistingOp: Inside, implements = [apply!(hoist)];
    /// Computes tensors in the places where they are inserted.
    "bufferization.eliminate_empty_tensors" EliminateEmptyTensorsOp: Inside, implements = [apply!(eliminate)];

    /// Replaces the tensors in modules or functions by buffers.
    "bufferization.one_shot_bufferize" OneShotBufferizeOp(target: OP_HANDLE) {
        function_boundary_type_conversion?: Layout, allow_return_allocs_from_loops: bool = false,
        allow_unknown_ops: bool = false, bufferize_function_boundaries: bool = false, dump_alias_sets: bool = false,
        test_analysis_only: bool = false, print_conflicts: bool = false, check_parallel_regions: bool = true,
        memcpy_op: Ident = Ident::new(cx, MEMREF_COPY),
    } -> (transformed: OP_HANDLE)
        "(`layout` `{` $function_boundary_type_conversion^ `}`)? $target attr-dict `:` \
         functional-type($target, results)",
        verify = verify_bufferize, effects = [Free(target), Write], implements = [ReachesOut, apply!(bufferize)];

    /// Makes each empty tensor an allocation of its own.
    "bufferization.empty_tensor_to_alloc_tensor" EmptyToAllocOp(target: EMPTY) -> (transformed: ALLOC_TENSOR)
        "$target attr-dict `:` functional-type(operands, results)",
        effects = [Free(target), Write], implements = [apply!(allocate)];
}

fn verify_bufferize(op: OneShotBufferizeOp, ir: &Scope<'_>) -> Result {
    if ![MEMREF_COPY, LINALG_COPY].iter().any(|name| op.memcpy_op(ir).is(ir, name)) {
        return Err(op.error(ir, format_args!("can copy only with \"{MEMREF_COPY}\" or \"{LINALG_COPY}\"")));
    }
    if (op.print_conflicts(ir) || op.dump_alias_sets(ir)) && !op.test_analysis_only(ir) {
        return Err(op.error(ir, "needs `test_analysis_only` for `print_conflicts` or `dump_alias_sets`"));
    }
    Ok(())
}

/// Runs `pass` on each target, or on the function around one that is not isolated.
fn run_on_each(t: &mut Interpreter<'_>, handle: Value, pass: &PassDef) -> Applied {
    t.each_address(handle, |t, target| {
        let is_isolated = t.get(target).map(|(ir, target)| target.has(ir, Traits::ISOLATED))?;
        let scope = if is_isolated { target } else { t.owner(target.body()).unwrap_or(target) };
        t.run_pipeline(scope, Pipeline::new().add(pass))
    })
}

fn hoist(op: BufferLoopHoistingOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    run_on_each(t, op.target(script), &BUFFER_LOOP_HOISTING)
}

fn eliminate(op: EliminateEmptyTensorsOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    run_on_each(t, op.target(script), &ELIMINATE_EMPTY_TENSORS)
}

fn allocate(op: EmptyToAllocOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each_of(op.target(script), op.results(script), |target: EmptyOp, b| Ok(*allocate_empty(target, b)))
}

fn options_of(op: OneShotBufferizeOp, script: &Body) -> String {
    let layout = match op.function_boundary_type_conversion(script) {
        Some(Layout::Identity) => "identity-layout-map",
        Some(Layout::FullyDynamic) => "fully-dynamic-layout-map",
        _ => "infer-layout-map",
    };
    let switches = [
        ("allow-return-allocs-from-loops", op.allow_return_allocs_from_loops(script)),
        ("allow-unknown-ops", op.allow_unknown_ops(script)),
        ("bufferize-function-boundaries", op.bufferize_function_boundaries(script)),
        ("test-analysis-only", op.test_analysis_only(script)),
        ("print-conflicts", op.print_conflicts(script)),
        ("check-parallel-regions", op.check_parallel_regions(script)),
    ];
    let switches = switches.map(|(name, is_on)| format!("{name}={is_on}"));
    format!("function-boundary-type-conversion={layout} {}", switches.join(" "))
}

fn copies_in(t: &Interpreter<'_>, target: Address) -> Applied<Vec<Address>> {
    let is_copy = |&inner: &Address| t.get(inner).is_ok_and(|(ir, inner)| inner.is::<CopyOp>(ir));
    Ok(t.walk(target)?.into_iter().filter(is_copy).collect())
}

fn bufferize(op: OneShotBufferizeOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let options = options_of(op, script);
    let uses_linalg = op.memcpy_op(script).is(script, LINALG_COPY);
    t.each_address(op.target(script), |t, target| {
        let (ir, found) = t.get(target)?;
        let is_module = found.has(ir, Traits::SYMBOL_TABLE);
        let is_function = found.interface::<tessir_engine::Function>(ir).is_some();
        if !is_module && (!is_function || op.bufferize_function_boundaries(script)) {
            return Err(t.refuse_at(target, "needs a module, or a function if that keeps its signature"));
        }
        let old_copies: HashSet<Address> =
            if uses_linalg { copies_in(t, target)? } else { Vec::new() }.into_iter().collect();
        // The globals of a function's constants go in its module.
        let module = if is_module { Some(target) } else { t.top_level_op(target).map(|top| t.parent(top))? };
        let chosen = (!is_module).then(|| found.symbol_name(ir)).flatten();
        let options = chosen.map_or(options.clone(), |name| format!("{options} only-function={{{}}}", name.text(ir)));
        let pass = Pass::with_options(&ONE_SHOT_BUFFERIZE, &options).map_err(|error| t.fail(error))?;
        t.run_pipeline(module.expect("a top-level op is in a module"), Pipeline::new().add(pass))?;
        for copy in if uses_linalg { copies_in(t, target)? } else { Vec::new() } {
            let (mut b, found) = t.builder(copy)?;
            let [source, destination] = [0, 1].map(|position| found.operand(&b, position));
            if !old_copies.contains(&copy) && source.ty(&b).as_memref(&b).is_some() {
                linalg::build_named(&mut b, linalg::CopyOp::DEF, &[source], destination, &[])?;
                b.erase(found);
            }
        }
        t.push(op.transformed(script), target);
        Ok(())
    })
}
