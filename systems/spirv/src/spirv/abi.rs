//! `--spirv-lower-abi-attrs`.

use tessir_engine::{
    Attr, Body, Builder, FunctionType, HashMap, HashSet, Ident, OpKind, PassContext, PassDef, Position, Result, Type,
    Value,
};
use tessir_spirv_dialects::spirv::spec::{
    Capability, ExecutionMode, ExecutionModel, MemoryModel, MemorySemantics, StorageClass,
};
use tessir_spirv_dialects::spirv::*;

use super::with_layout;

/// Turns each function that has `spirv.entry_point_abi` into an entry point, and its arguments into global variables.
pub static SPIRV_LOWER_ABI_ATTRS: PassDef =
    PassDef::new("spirv-lower-abi-attrs", "Make SPIR-V entry points of the functions that have ABI attributes", lower)
        .on(ModuleOp::DEF);

fn lower(pass: &mut PassContext<'_>) -> Result {
    let is_glsl = ModuleOp::wrap(pass.op).memory_model(pass.ir) == MemoryModel::GLSL450;
    let cx = pass.cx();
    let env = super::vce::target_of(pass)?;
    let ir = pass.body_mut();
    let Some(block) = ir.entry() else { return Ok(()) };
    let mut taken: HashSet<Ident> = block.ops(ir).filter_map(|op| op.symbol_name(ir)).collect();
    let functions: HashMap<Ident, FuncOp> =
        block.ops(ir).filter_map(|op| Some((op.symbol_name(ir)?, op.cast(ir)?))).collect();
    let entries: Vec<_> = block
        .ops(ir)
        .filter_map(|op| Some((op.cast::<FuncOp>(ir)?, EntryPointAbi::of(cx, op.attr(ir, EntryPointAbi::NAME)?)?)))
        .collect();
    let listed: HashSet<Ident> =
        block.ops(ir).filter_map(|op| Some(op.cast::<EntryPointOp>(ir)?.function(ir))).collect();
    let shares_buffers = is_glsl && orders_buffers(ir);
    for (func, mut abi) in entries {
        let name = func.sym_name(ir);
        let b = &mut Builder::before(cx, ir, *func);
        lower_arguments(b, func, &mut taken, shares_buffers)?;
        let model = env.vce().implied_capabilities().into_iter().find_map(|capability| match capability {
            Capability::Kernel => Some(ExecutionModel::Kernel),
            Capability::Shader => Some(ExecutionModel::GLCompute),
            _ => None,
        });
        let model =
            model.ok_or_else(|| func.error(b, "needs a 'spirv.target_env' with the capability Shader or Kernel"))?;
        let variables = interface(b, func, &functions, env.vce().version);
        b.position = Position::End(block);
        if !listed.contains(&name) {
            EntryPointOp::build(b, model, name, variables);
        }
        let modes = [
            (ExecutionMode::LocalSize, abi.workgroup_size.take()),
            (
                ExecutionMode::SubgroupSize,
                abi.subgroup_size
                    .take_if(|_| env.allows_capability(Capability::SubgroupDispatch))
                    .map(|size| vec![size]),
            ),
            (
                ExecutionMode::SignedZeroInfNanPreserve,
                abi.target_width
                    .take_if(|_| env.allows_capability(Capability::SignedZeroInfNanPreserve))
                    .map(|width| vec![width]),
            ),
        ];
        for (mode, values) in modes {
            if let Some(values) = values {
                ExecutionModeOp::build(b, name, mode, values);
            }
        }
        b.set_attr(*func, EntryPointAbi::NAME, (abi != EntryPointAbi::default()).then(|| abi.attr(cx)));
    }
    Ok(())
}

/// Whether a barrier in `module` orders accesses to buffers. In GLSL's memory model it does so only for `Coherent`
/// ones.
fn orders_buffers(module: &Body) -> bool {
    let mut found = false;
    module.walk_nested(&mut |ir, op| {
        let control = op.cast::<ControlBarrierOp>(ir).map(|barrier| barrier.memory_semantics(ir));
        let memory = op.cast::<MemoryBarrierOp>(ir).map(|barrier| barrier.memory_semantics(ir));
        found |= control.or(memory).is_some_and(|semantics| semantics.contains(MemorySemantics::UNIFORM_MEMORY));
    });
    found
}

/// The variables that `func` and its callees use. Before SPIR-V 1.4 an interface has only inputs and outputs.
fn interface(ir: &Body, func: FuncOp, functions: &HashMap<Ident, FuncOp>, version: Version) -> Vec<Ident> {
    let mut pending = vec![func];
    let mut seen = HashSet::default();
    let mut variables = Vec::new();
    while let Some(body) = pending.pop().map(|func| func.body(ir)) {
        for op in body.walk() {
            let callee = op.cast::<FunctionCallOp>(body).map(|call| call.callee(body));
            pending.extend(callee.filter(|&name| seen.insert(name)).and_then(|name| functions.get(&name)));
            let Some(address) = op.cast::<AddressOfOp>(body) else { continue };
            let is_listed = version >= Version::V1_4
                || matches!(
                    storage_class(ir, address.pointer(body).ty(body)),
                    Some(StorageClass::Input | StorageClass::Output)
                );
            variables.extend(Some(address.variable(body)).filter(|&name| is_listed && seen.insert(name)));
        }
    }
    variables
}

/// The type of the variable for an argument: a pointer to a struct with a layout, which a scalar is wrapped in.
fn variable_type(ir: &Body, ty: Type, abi: InterfaceVarAbi) -> Result<Type, &'static str> {
    let (held, class) = match SpirvType::of(ir, ty) {
        Some(SpirvType::Pointer(held, class)) => (held, class),
        Some(_) => return Err("must be a scalar, a vector or a pointer"),
        None => (
            StructType::plain(&[ty]).literal(ir),
            abi.storage_class.ok_or("needs a storage class in its 'spirv.interface_var_abi'")?,
        ),
    };
    if matches!(class, StorageClass::Function | StorageClass::Generic) {
        return Err("is in a storage class that no global variable can have");
    }
    let has_layout = StructType::of(ir, held).is_some();
    Ok(pointer(
        ir,
        if has_layout { with_layout(ir, held).ok_or("holds a type that has no layout in a buffer")? } else { held },
        class,
    ))
}

fn lower_arguments(b: &mut Builder<'_>, func: FuncOp, taken: &mut HashSet<Ident>, shares_buffers: bool) -> Result {
    let inputs = func.function_type(b).inputs.to_vec();
    let abis: Vec<_> = (0..inputs.len())
        .map(|index| InterfaceVarAbi::of(b, func.arg_attr(b, index, InterfaceVarAbi::NAME)?))
        .collect();
    let Some(entry) = func.body(b).entry().filter(|_| abis.iter().any(Option::is_some)) else { return Ok(()) };
    let start = Position::start(func.body(b), entry);
    for (index, (ty, abi)) in inputs.into_iter().zip(abis).enumerate() {
        let wrong = |why: &str| func.error(b, format_args!("cannot become an entry point: argument #{index} {why}"));
        let abi = abi.ok_or_else(|| wrong("needs a 'spirv.interface_var_abi', as the others have"))?;
        let variable = variable_type(b, ty, abi).map_err(wrong)?;
        let mut name = format!("{}_arg_{index}", func.sym_name(b).text(b));
        while !taken.insert(Ident::new(b, &name)) {
            name.push('_');
        }
        let name = Ident::new(b, name);
        let global = GlobalVariableOp::build(b, variable, name)
            .set_descriptor_set(b, Some(abi.descriptor_set as i32))
            .set_binding(b, Some(abi.binding as i32));
        if shares_buffers && storage_class(b, ty) == Some(StorageClass::StorageBuffer) {
            b.set_attr(*global, "coherent", Some(Attr::UNIT));
        }
        let b = &mut b.inside(*func, entry);
        b.position = start;
        let mut value = AddressOfOp::emit(b, variable, name);
        if pointee(b, ty).is_none() {
            let first = ConstantOp::int(b, Type::I32, 0);
            let ty = pointer(b, ty, abi.storage_class.unwrap_or(StorageClass::StorageBuffer));
            value = AccessChainOp::emit(b, ty, value, &[first]);
            value = LoadOp::emit(b, value);
        }
        let arg = entry.arg(b, index);
        b.replace_uses(arg, value);
        retype_users(b, value, ty);
    }
    func.body_mut(b).erase_args(entry, |_| true);
    let results = func.function_type(b).results.to_vec();
    func.set_function_type(b, FunctionType { inputs: &[], results: &results }).set_arg_attrs(b, None);
    Ok(())
}

/// Mends the users of a pointer that had the type `old` before it got a layout. Access chains take the layout on;
/// any other user gets the pointer cast back.
fn retype_users(b: &mut Builder<'_>, value: Value, old: Type) {
    let mut pending = vec![(value, old)];
    while let Some((value, old)) = pending.pop() {
        for user in value.uses(b).filter(|_| value.ty(b) != old).collect::<Vec<_>>() {
            let chain = user.op.cast::<AccessChainOp>(b);
            if let Some(ty) = chain.and_then(|chain| AccessChainOp::result_type(b, value.ty(b), chain.indices(b)).ok())
            {
                let result = user.op.result_at(b, 0);
                pending.push((result, result.ty(b)));
                b.set_type(result, ty);
            } else {
                let cast = BitcastOp::emit(&mut b.at(Position::Before(user.op)), old, value);
                b.set_operand(user.op, user.index, cast);
            }
        }
    }
}
