//! `--buffer-results-to-out-params`: the caller allocates the buffers that a function returned, and passes them.

use tessir_core_dialects::func::{CallOp, FuncOp};
use tessir_core_dialects::memref::{self, AllocOp, CastOp, CopyOp, DeallocOp};
use tessir_core_dialects::regions::with_results;
use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::interned::NamedAttr;
use tessir_engine::pass::PassOption;
use tessir_engine::*;

use super::functions::{attrs_at, changeable, for_each_call, returns, select_attrs, set_attrs};

/// `--buffer-results-to-out-params`.
pub static BUFFER_RESULTS_TO_OUT_PARAMS: PassDef =
    PassDef::new("buffer-results-to-out-params", "Turn the memref results of functions into arguments", run)
        .on(builtin::ModuleOp::DEF)
        .options(&[&ADD_RESULT_ATTR, &HOIST_DYNAMIC, &HOIST_STATIC, &MODIFY_PUBLIC])
        .builds(&[&memref::DIALECT]);

static ADD_RESULT_ATTR: PassOption<bool> =
    PassOption::new("add-result-attr", "false", "Mark the new arguments with 'bufferize.result'");
static HOIST_STATIC: PassOption<bool> =
    PassOption::new("hoist-static-allocs", "false", "Use the new argument in place of an allocation of static size");
static HOIST_DYNAMIC: PassOption<bool> = PassOption::new(
    "hoist-dynamic-allocs",
    "false",
    "Use the new argument in place of an allocation whose sizes are arguments",
);
static MODIFY_PUBLIC: PassOption<bool> =
    PassOption::new("modify-public-functions", "false", "Change public functions too");

/// A result that has become an argument.
struct OutParam {
    /// Its position among the old results.
    result: usize,
    /// The positions of the arguments that are its dynamic sizes, if those are known.
    sizes: Option<Vec<usize>>,
    /// The alignment that the function gave it.
    alignment: Option<Attr>,
}

fn run(pass: &mut PassContext<'_>) -> Result {
    let cx = pass.cx();
    let is_marked = *pass.option(&ADD_RESULT_ATTR);
    let hoists_static = *pass.option(&HOIST_STATIC);
    let hoists_dynamic = *pass.option(&HOIST_DYNAMIC);
    let even_public = *pass.option(&MODIFY_PUBLIC);
    let ir = pass.body_mut();
    let mut changed = HashMap::<Ident, Vec<OutParam>>::default();
    for function in changeable(ir, even_public) {
        let moved = change_signature(ir, function, is_marked)?;
        let hoists = |is_static| if is_static { hoists_static } else { hoists_dynamic };
        let location = function.location(ir);
        let params = change_body(cx, function.body_mut(ir), &moved, &hoists, location);
        changed.insert(function.sym_name(ir), params);
    }
    for_each_call(ir, &mut |ir, call| match changed.get(&call.callee(ir)) {
        Some(params) => change_call(&mut Builder::before(cx, ir, *call), call, params),
        None => Ok(()),
    })
}

/// Whether a plain allocation can be cast to `ty`, whatever its sizes.
fn accepts_allocation(cx: &Context, ty: Type) -> bool {
    let is_open = |(strides, offset): (tessir_core_dialects::mixed::StaticList, i64)| {
        offset == DYNAMIC && strides.iter().all(|&stride| stride == DYNAMIC)
    };
    ty.as_memref(cx).is_some_and(|ty| ty.has_identity_layout(cx) || ty.strides_and_offset(cx).is_some_and(is_open))
}

/// Moves the ranked memrefs among the results to the end of the arguments. Returns their old positions and types.
fn change_signature(ir: &mut Body, function: FuncOp, is_marked: bool) -> Result<Vec<(usize, Type)>> {
    let signature = function.function_type(ir);
    let (moved, kept): (Vec<_>, Vec<_>) =
        signature.results.iter().copied().enumerate().partition(|result| result.1.as_memref(ir).is_some());
    if let Some((_, ty)) = moved.iter().find(|result| !accepts_allocation(ir, result.1)) {
        let problem = "a caller can allocate only the identity layout, or one that is all dynamic";
        return Err(function.error(ir, format_args!("cannot take '{}' as an argument: {problem}", ty.display(ir))));
    }
    let inputs: TypeList = signature.inputs.iter().copied().chain(moved.iter().map(|result| result.1)).collect();
    let results: TypeList = kept.iter().map(|result| result.1).collect();
    let own = (0..signature.inputs.len()).map(|position| attrs_at(ir, *function, FuncOp::ARG_ATTRS, position));
    let inherited = moved.iter().map(|result| {
        let dict = attrs_at(ir, *function, FuncOp::RES_ATTRS, result.0);
        let mut entries = dict.as_dict(ir).unwrap_or_default().to_vec();
        let mark = NamedAttr::new(ir, "bufferize.result", Attr::UNIT);
        entries.extend(Some(mark).filter(|_| is_marked && entries.iter().all(|entry| entry.name != mark.name)));
        Attr::dict(ir, &entries)
    });
    let dicts: Vec<Attr> = own.chain(inherited).collect();
    set_attrs(ir, *function, FuncOp::ARG_ATTRS, &dicts);
    select_attrs(ir, *function, FuncOp::RES_ATTRS, kept.iter().map(|result| result.0));
    function.set_function_type(ir, FunctionType { inputs: &inputs, results: &results });
    Ok(moved)
}

/// The allocation that every return gives at `position`, if it runs once and nothing frees it.
fn returned_allocation(ir: &Body, ends: &[Op], position: usize) -> Option<AllocOp> {
    let buffer = ends.first()?.operand(ir, position);
    let alloc = buffer.defined_by::<AllocOp>(ir).filter(|alloc| alloc.block(ir) == ir.entry())?;
    let is_only = ends.iter().all(|end| end.operand(ir, position) == buffer);
    (is_only && !buffer.users(ir).any(|user| user.is::<DeallocOp>(ir))).then_some(alloc)
}

fn change_body(
    cx: &Context,
    ir: &mut Body,
    moved: &[(usize, Type)],
    hoists: &dyn Fn(bool) -> bool,
    location: Location,
) -> Vec<OutParam> {
    let entry = ir.entry().expect("the function has a body");
    let ends: Vec<Op> = returns(ir).into_iter().map(|end| *end).collect();
    let mut params = Vec::new();
    for &(result, ty) in moved {
        let param = ir.add_arg(entry, ty, location);
        let is_static = !ty.shape(ir).unwrap_or_default().contains(&DYNAMIC);
        let alloc = returned_allocation(ir, &ends, result).filter(|_| hoists(is_static));
        let as_argument = |size: Value| (size.owner_block(ir) == Some(entry)).then(|| size.position(ir));
        let sizes = alloc.and_then(|alloc| alloc.dynamic_sizes(ir).map(as_argument).collect());
        let alignment = alloc.and_then(|alloc| alloc.prop(ir, AllocOp::ALIGNMENT));
        params.push(OutParam { result, sizes: sizes.or(is_static.then(Vec::new)), alignment });
        match alloc {
            Some(alloc) => ir.replace_op(*alloc, &[param]),
            None => ends.iter().for_each(|&end| {
                let buffer = end.operand(ir, result);
                CopyOp::build(&mut Builder::before(cx, ir, end), buffer, param);
            }),
        }
    }
    for end in ends {
        let kept: ValueList = end.operands(ir).filter(|value| value.ty(ir).as_memref(ir).is_none()).collect();
        ir.set_operands(end, &kept);
    }
    params
}

fn change_call(b: &mut Builder<'_>, call: CallOp, params: &[OutParam]) -> Result {
    let cx = b.cx();
    let mut operands = call.arguments(b).to_list();
    let mut results = call.results(b).to_list();
    for param in params {
        let ty = results[param.result].ty(b);
        let Some((sizes, memref)) = param.sizes.as_ref().zip(ty.as_memref(cx)) else {
            let remedy = "with `hoist-dynamic-allocs`, the callee's allocation must take its sizes from arguments";
            return Err(call.error(b, format_args!("cannot allocate its result '{}'; {remedy}", ty.display(b))));
        };
        let plain = Type::memref(cx, memref.shape, memref.element, None, memref.memory_space);
        let sizes: ValueList = sizes.iter().map(|&position| operands[position]).collect();
        let alloc = AllocOp::build(b, plain, &sizes, &[]);
        b.set_prop(*alloc, AllocOp::ALIGNMENT, param.alignment);
        let buffer = alloc.memref(b);
        results[param.result] = if plain == ty { buffer } else { CastOp::emit(b, ty, buffer) };
        operands.push(results[param.result]);
    }
    b.set_operands(*call, &operands);
    let kept: Vec<usize> = (0..results.len()).filter(|&index| results[index].ty(b).as_memref(b).is_none()).collect();
    let types: TypeList = kept.iter().map(|&index| results[index].ty(b)).collect();
    let new = with_results(b, *call, &types);
    select_attrs(b, new, CallOp::ARG_ATTRS, 0..operands.len());
    select_attrs(b, new, CallOp::RES_ATTRS, kept.iter().copied());
    kept.into_iter().zip(new.results(b)).for_each(|(index, result)| results[index] = result);
    b.replace_op(*call, &results);
    Ok(())
}
