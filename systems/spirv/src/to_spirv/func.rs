//! The lowerings of `func.func` and `gpu.func`. A function's arguments are lowered with its body, and its header later
//! with its module.

use tessir_core_dialects::func;
use tessir_engine::arena::TypeList;
use tessir_engine::interned::NamedAttr;
use tessir_engine::{Attr, Body, Function, Op, OpKind, Position, Traits, Type};
use tessir_gpu_dialects::gpu;
use tessir_spirv_dialects::spirv::spec::{FunctionControl, StorageClass};
use tessir_spirv_dialects::spirv::*;

use super::numbers::Upper;
use super::{Lowering, Table, lowerings};

pub(super) const FUNC: Table = lowerings! {
    func::FuncOp => |op, c| header(*op, c),
    func::ReturnOp => |op, c| lower_return(*op, c),
    func::CallOp => |op, c| {
        c.require(op.results(c).len() <= 1, "a function of SPIR-V has at most one result")?;
        c.require(c.is_in_function(), "it is not inside a function")?;
        let props: Vec<_> = op.props_for(c, FunctionCallOp::DEF).collect();
        c.morph(*op, FunctionCallOp::DEF, &props);
        Some(())
    },
};

fn is_kernel(ir: &Body, op: Op) -> bool {
    op.cast::<gpu::FuncOp>(ir).is_some_and(|func| func.is_kernel(ir))
}

fn declared_type(ir: &Body, op: Op) -> Option<Type> {
    let signature = (op.interface::<Function>(ir)?.signature)(ir, op);
    Some(Type::function(ir, signature.inputs, signature.results))
}

/// The converted types of the parameters and the result of a function of the type `ty`.
fn signature(c: &mut Lowering<'_>, ty: Type, is_kernel: bool) -> Option<[TypeList; 2]> {
    let ty = ty.as_function(c.cx())?;
    c.require_types(ty.inputs).and_then(|()| c.require_types(ty.results))?;
    c.require(ty.results.len() <= 1, "a function of SPIR-V has at most one result")?;
    let [mut inputs, results] = c.target.signature(c, ty)?;
    // No buffer can hold a truth value.
    inputs.iter_mut().filter(|ty| is_kernel && **ty == Type::I1).for_each(|ty| *ty = Type::I32);
    Some([inputs, results])
}

/// The signature of the function whose body is being lowered.
fn own_signature(c: &mut Lowering<'_>) -> Option<[TypeList; 2]> {
    let outer = c.outer;
    let owner = c.owner;
    let ty = owner.cast::<gpu::FuncOp>(outer).map(|func| func.function_type(outer));
    let ty = ty.map(|ty| Type::function(outer, ty.inputs, ty.results)).or_else(|| declared_type(outer, owner))?;
    let is_in_module = outer.parent(owner).is_some_and(|parent| parent.op.has(parent.ir, Traits::SYMBOL_TABLE));
    c.require(is_in_module, "it is not directly inside a module")?;
    signature(c, ty, is_kernel(outer, owner))
}

/// Gives the first block of a function's body the converted arguments, and builds the buffers of a `gpu.func`.
pub(super) fn lower_arguments(c: &mut Lowering<'_>) -> Option<()> {
    let outer = c.outer;
    let entry = c.entry()?;
    if !c.owner.is::<func::FuncOp>(outer) && !c.owner.is::<gpu::FuncOp>(outer) {
        return Some(());
    }
    let [inputs, _] = own_signature(c)?;
    let args = entry.args(c).to_list();
    let shared = c.owner.cast::<gpu::FuncOp>(outer).map_or(0, |func| func.workgroup_count(outer));
    c.position = Position::start(c, entry);
    c.location = c.owner.location(outer);
    for (index, &buffer) in args[inputs.len()..].iter().enumerate() {
        let pointer =
            c.allocate(buffer, if index < shared { StorageClass::Workgroup } else { StorageClass::Function })?;
        c.replace_value(buffer, pointer);
    }
    c.erase_args(entry, |index| index >= inputs.len());
    for (index, &ty) in inputs.iter().enumerate().filter(|input| *input.1 != Type::I1) {
        if args[index].ty(c) == Type::I1 {
            let location = args[index].location(c);
            let word = c.insert_arg(entry, index, ty, location);
            let truth = c.resize(word, Type::I1, Upper::Any);
            c.replace_uses(args[index], truth);
            c.erase_args(entry, |at| at == index + 1);
        }
    }
    c.convert_block(entry);
    Some(())
}

pub(super) fn lower_return(op: Op, c: &mut Lowering<'_>) -> Option<()> {
    c.require(op.operands(c).len() <= 1, "a function of SPIR-V has at most one result")?;
    let def = if op.operands(c).is_empty() { ReturnOp::DEF } else { ReturnValueOp::DEF };
    c.morph(op, def, &[]);
    Some(())
}

/// The ABI of a kernel: its own, completed with the size of a block if that is known.
pub(super) fn entry_point_abi(ir: &Body, func: gpu::FuncOp) -> Option<EntryPointAbi> {
    let own = func.attr(ir, EntryPointAbi::NAME).and_then(|attr| EntryPointAbi::of(ir, attr));
    let Some(size) = func.known_block_size(ir) else { return own };
    let mut abi = own.unwrap_or_default();
    abi.workgroup_size.get_or_insert_with(|| size.to_vec());
    Some(abi)
}

/// The attributes of the arguments of a shader's kernel. Unless they say where they are bound, the argument `n` has the
/// binding `n` of the descriptor set 0.
fn bound_arguments(c: &mut Lowering<'_>, func: gpu::FuncOp) -> Option<Attr> {
    let cx = c.cx();
    let inputs = func.function_type(c).inputs.to_vec();
    let own: Vec<Attr> = func.arg_attrs(c).map_or_else(|| vec![Attr::dict(cx, &[]); inputs.len()], <[Attr]>::to_vec);
    let bound = own.iter().filter(|dict| dict.get(cx, InterfaceVarAbi::NAME).is_some()).count();
    c.require(bound == 0 || bound == own.len(), "all of its arguments need a 'spirv.interface_var_abi', or none")?;
    let bind = |(binding, (dict, ty)): (u32, (&Attr, Type))| {
        let storage_class = ty.is_number().then_some(StorageClass::StorageBuffer);
        let abi = NamedAttr::new(
            cx,
            InterfaceVarAbi::NAME,
            InterfaceVarAbi { descriptor_set: 0, binding, storage_class }.attr(cx),
        );
        if bound == 0 { Attr::dict(cx, &[dict.as_dict(cx).unwrap_or_default(), &[abi]].concat()) } else { *dict }
    };
    Some(Attr::array(cx, &(0..).zip(own.iter().zip(inputs)).map(bind).collect::<Vec<_>>()))
}

pub(super) fn header(op: Op, c: &mut Lowering<'_>) -> Option<()> {
    let cx = c.cx();
    let device = op.cast::<gpu::FuncOp>(c);
    let ty = device.map(|func| Type::function(cx, func.function_type(c).inputs, func.function_type(c).results));
    let ty = ty.or_else(|| declared_type(c, op))?;
    let kernel = device.filter(|func| func.is_kernel(c));
    let is_in_module = op.parent(c).map_or(c.owner.has(c.outer, Traits::SYMBOL_TABLE), |_| false);
    c.require(is_in_module, "it is not directly inside a module")?;
    let [inputs, results] = signature(c, ty, kernel.is_some())?;
    let is_importable = op.body(c).entry().is_some() || !c.target.options.is_device_module;
    c.require(is_importable, "it has no body, and SPIR-V has no library to find it in")?;
    let mut props: Vec<_> = op.props_for(c, FuncOp::DEF).collect();
    props[FuncOp::FUNCTION_TYPE] = Some(Type::function(cx, &inputs, &results).into());
    props[FuncOp::SYM_NAME] = op.symbol_name(c).map(Attr::from);
    props[FuncOp::FUNCTION_CONTROL] = Some(FunctionControl::NONE.attr(cx));
    if let Some(kernel) = kernel {
        let Some(abi) = entry_point_abi(c, kernel).or_else(|| c.target.is_kernel().then(EntryPointAbi::default)) else {
            return c.refuse(
                "a kernel needs the size of its workgroups, from 'spirv.entry_point_abi' or 'known_block_size'",
            );
        };
        if !c.target.is_kernel() && !inputs.is_empty() {
            props[FuncOp::ARG_ATTRS] = Some(bound_arguments(c, kernel)?);
        }
        c.set_attr(op, EntryPointAbi::NAME, Some(abi.attr(cx)));
    }
    if let Some(visibility) = op.cast::<func::FuncOp>(c).and_then(|func| func.prop(c, func::FuncOp::SYM_VISIBILITY)) {
        c.set_attr(op, Op::SYMBOL_VISIBILITY, Some(visibility));
    }
    c.set_attr(op, Op::SYMBOL_NAME, None);
    c.set_attr(op, gpu::KERNEL, None);
    Body::morph(c, op, FuncOp::DEF, &props);
    Some(())
}
