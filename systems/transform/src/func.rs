//! The extension `transform-func`: calls, and the signatures of functions.

use tessir_core_dialects::func::{self, CallOp, FuncOp};
use tessir_core_systems::signatures;
use tessir_engine::arena::ValueList;
use tessir_engine::def::prop::{I32Array, SymbolPath};
use tessir_engine::{Context, Traits};
use tessir_transform_dialects::transform::ConversionPart;

use crate::conversion::{CastSource, ConversionSource};
use crate::prelude::*;

/// The extension `transform-func`.
pub fn extension() -> Extension {
    crate::extension("transform-func", &[OPS], &[&func::DIALECT])
}

ops! { DIALECT = "transform";
    /// The conversions of the `func` dialect to the `llvm` dialect.
    "apply_conversion_patterns.func.func_to_llvm" FuncToLlvmOp "attr-dict",
        implements = [ConversionPart::Patterns, TO_LLVM];

    /// Calls a function with `inputs`, and uses its results in place of `outputs`. Its region says how to cast them.
    "func.cast_and_call" CastAndCallOp(
        insertion_point: OP_HANDLE, inputs?: VALUE_HANDLE, outputs?: VALUE_HANDLE, function?: OP_HANDLE,
    ) {insert_after: Flag, function_name?: SymbolPath} -> (result: OP_HANDLE) regions(conversions: AtMostOneBlock)
        "($function_name^)? ($function^)? (`(` $inputs^ `)`)? (`->` $outputs^)? (`after` $insert_after^):(`before`)? \
         $insertion_point ($conversions^)? attr-dict `:` functional-type(operands, results)"
        : SingleBlock + NoTerminator + Graph, verify = verify_call,
        effects = [Write], implements = [ReachesOut, apply!(call)];

    /// Reorders the arguments and results of a function, and of its calls.
    "func.replace_func_signature" ReplaceSignatureOp(module: OP_HANDLE) {
        function_name: SymbolPath, args_interchange: I32Array, results_interchange: I32Array, adjust_func_calls: Flag,
    } -> (transformed_module: OP_HANDLE, transformed_function: OP_HANDLE)
        "$function_name `args_interchange` `=` $args_interchange `results_interchange` `=` $results_interchange `at` \
         $module attr-dict `:` functional-type(operands, results)",
        effects = [Free(module), Write], names = declared_names, implements = [ReachesOut, apply!(replace_signature)];

    /// Merges the arguments of a function that get the same value in its one call.
    "func.deduplicate_func_args" DeduplicateArgsOp(module: OP_HANDLE) {function_name: SymbolPath}
        -> (transformed_module: OP_HANDLE, transformed_function: OP_HANDLE)
        "$function_name `at` $module attr-dict `:` functional-type(operands, results)",
        effects = [Free(module), Write], names = declared_names, implements = [ReachesOut, apply!(deduplicate)];
}

const TO_LLVM: ConversionSource = ConversionSource(|_, _, conversions| {
    conversions.to_llvm.push(&func::DIALECT);
    Ok(())
});

fn verify_call(op: CastAndCallOp, ir: &Scope<'_>) -> Result {
    if let Some(other) = op.conversions(ir).ops(ir).find(|held| held.interface::<CastSource>(ir).is_none()) {
        return Err(op.error(ir, "may hold only ops that convert types").with_note(other.location(ir), "this is none"));
    }
    if op.function(ir).is_some() == op.function_name(ir).is_some() {
        return Err(op.error(ir, "needs either a function's name or a handle to it"));
    }
    Ok(())
}

/// The function called `name` among the ops of the symbol table `table`.
fn find_function(table: &Body, name: Attr) -> Option<FuncOp> {
    let name = name.as_symbol()?;
    table.walk().filter_map(|op| op.cast::<FuncOp>(table)).find(|function| function.sym_name(table) == name)
}

fn call(op: CastAndCallOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let cx = t.cx();
    let [place] = t.ops(op.insertion_point(script))[..] else { return Err(t.refuse("needs exactly one place")) };
    let (table, _) = t.get(t.top_level_op(place)?)?;
    let function = match op.function(script).map(|handle| t.ops(handle)).as_deref() {
        Some(&[function]) => {
            t.get(function).map(|(ir, function)| function.cast(ir).filter(|_| ir.key() == table.key()))?
        }
        Some(_) => None,
        None => op.function_name(script).and_then(|name| find_function(table, name)),
    };
    let function: FuncOp = function.ok_or_else(|| t.refuse("needs one 'func.func' of the module around its place"))?;
    let name = function.sym_name(table);
    let signature = function.function_type(table);
    let parameters = signature.inputs.to_vec();
    let results = signature.results.to_vec();
    let [inputs, outputs] =
        [op.inputs(script), op.outputs(script)].map(|it| it.map(|it| t.values(it)).unwrap_or_default());
    if inputs.len() != parameters.len() || outputs.len() != results.len() {
        let counts = format!("{} inputs and {} outputs", inputs.len(), outputs.len());
        return Err(t.refuse(format_args!("has {counts}, which do not fit the signature of @{}", name.text(cx))));
    }
    if inputs.iter().chain(&outputs).any(|value| value.body() != place.body()) {
        return Err(t.refuse_at(place, "needs values of the function that its place is in"));
    }
    let view = t.payload().view();
    let casts: Vec<_> = op
        .conversions(script)
        .ops(script)
        .filter_map(|held| Some((held, view.interface::<CastSource>(held.def(script))?.0)))
        .collect();
    let convert = |b: &mut Builder<'_>, value: Value, ty: Type| match value.ty(b) == ty {
        true => Some(value),
        false => casts.iter().find_map(|(held, cast)| cast(*held, script, b, value, ty)),
    };

    let (mut b, anchor) = t.builder(place)?;
    if op.insert_after(script) {
        b.position = Position::after(&b, anchor);
    }
    // All is built in a block of its own first, so that a refusal leaves nothing behind.
    let scratch = b.create_block();
    let draft = &mut b.at(Position::End(scratch));
    let arguments: Option<ValueList> =
        inputs.iter().zip(parameters).map(|(it, ty)| convert(draft, it.handle(), ty)).collect();
    let built = arguments.and_then(|arguments| {
        let call = CallOp::build(draft, &results, &arguments, name);
        let pairs = call.results(draft).to_list().into_iter().zip(&outputs);
        let values: Option<ValueList> = pairs.map(|(new, old)| convert(draft, new, old.handle().ty(draft))).collect();
        Some((call, values?))
    });
    let Some((call, values)) = built else {
        b.erase_blocks(&[scratch]);
        return Err(t.refuse_at(place, "has no conversion between the type of a value and that of the function"));
    };
    for (old, new) in outputs.iter().zip(values) {
        b.replace_uses_if(old.handle(), new, |ir, found| found.op.block(ir) != Some(scratch));
    }
    let position = b.position;
    b.inline_block(scratch, position, &[]);
    let call = b.address(*call);
    t.push(op.result(script), call);
    Ok(t.pass_state().verify().map_err(|error| error.with_note(op.location(script), "after this op put its call"))?)
}

/// Runs `change` on the function `name` of the module that `op` takes, and gives the module and the function.
fn change_function(
    op: Op,
    name: Attr,
    script: &Body,
    t: &mut Interpreter<'_>,
    change: impl Fn(&Context, &mut Body, FuncOp) -> Result<(), &'static str>,
) -> Applied {
    t.single_op(op.operand(script, 0))?;
    t.each(op.operand(script, 0), op.results(script), |module, b| {
        let cx = b.cx();
        let address = b.address(module);
        let is_table = module.has(b, Traits::SYMBOL_TABLE | Traits::ISOLATED);
        let table = module.body_mut(b);
        let function = find_function(table, name).filter(|_| is_table);
        let function = function.ok_or_else(|| format!("it is no module with a function {}", name.display(cx)))?;
        change(cx, table, function).map_err(|reason| format!("{} cannot change, as {reason}", name.display(cx)))?;
        Ok([Item::Op(address), Item::Op(table.address(*function))])
    })
}

/// Calls are adjusted also without `adjust_func_calls`, or they would pass the wrong values.
fn replace_signature(op: ReplaceSignatureOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    change_function(*op, op.function_name(script), script, t, |cx, table, function| {
        signatures::permute(cx, table, function, op.args_interchange(script), op.results_interchange(script))
    })
}

fn deduplicate(op: DeduplicateArgsOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    change_function(*op, op.function_name(script), script, t, signatures::merge_equal_arguments)
}
