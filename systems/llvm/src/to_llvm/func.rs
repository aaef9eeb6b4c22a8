//! The lowerings of `func`, and the wrappers that `llvm.emit_c_interface` asks for.
//!
//! A function's arguments are lowered with its body, and its header later with its module.

use tessir_core_dialects::func;
use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::interned::TypeKind;
use tessir_engine::*;
use tessir_llvm_dialects::llvm::{self, attr_names};

use super::descriptor::{ALIGNED, Fields, RANK, RANKED};
use super::stack::Home;
use super::types::Options;
use super::{Lowering, Table, lowerings};

/// The attribute of a `func.func` that makes it variadic once it is lowered.
const VARIADIC: &str = "func.varargs";

pub(super) const FUNC: Table = lowerings! {
    func::FuncOp => header,
    func::ReturnOp => lower_return,
    func::CallOp => |op, c| {
        let name = op.callee(c);
        let from = c.outer;
        let callee = from.lookup(c.owner, Attr::symbol(name));
        call(*op, c, Some(name), callee.map_or(c.options, |callee| options_of(c.options, callee.ir, callee.op)))
    },
    func::CallIndirectOp => |op, c| call(*op, c, None, c.options),
    func::ConstantOp => |op, c| {
        let name = Attr::symbol(op.value(c));
        c.morph(*op, llvm::AddressOfOp::DEF, &[Some(name)]);
        Some(())
    },
};

/// The options for one function, which can ask for bare pointers itself.
pub(super) fn options_of<'a>(options: Options<'a>, ir: &Body, func: Op) -> Options<'a> {
    Options {
        bare_pointers: options.bare_pointers
            || func.attr_dict(ir).is_some_and(|dict| dict.get(ir, attr_names::BARE_POINTERS).is_some()),
        ..options
    }
}

/// The options of the function whose body is being lowered, if its signature can be.
fn own_options<'a>(c: &Lowering<'a>) -> Option<Options<'a>> {
    let options = options_of(c.options, c.outer, c.owner);
    options.signature(c, c.owner.cast::<func::FuncOp>(c.outer)?.function_type(c.outer)).map(|_| options)
}

/// The value of type `ty` that the parameters `params` stand for.
fn assemble(c: &mut Lowering<'_>, options: Options<'_>, ty: Type, params: &[Value]) -> Option<Value> {
    match ty.kind(c) {
        TypeKind::MemRef(_) if options.bare_pointers => c.static_descriptor(ty, params[0]),
        TypeKind::MemRef(_) => c.ty(ty).map(|ty| c.descriptor(ty, &Fields::from_list(params))),
        TypeKind::UnrankedMemRef(..) => Some(c.unranked(params[0], params[1])),
        _ => Some(params[0]),
    }
}

/// Adds the parameters that stand for `value`, the converted form of a value of type `ty`.
pub(super) fn disassemble(c: &mut Lowering<'_>, options: Options<'_>, ty: Type, value: Value, params: &mut ValueList) {
    match ty.kind(c.cx()) {
        TypeKind::MemRef(_) if options.bare_pointers => params.push(c.field(value, &[ALIGNED])),
        TypeKind::MemRef(memref) => params.extend(c.fields(value, memref.shape.len()).into_list()),
        TypeKind::UnrankedMemRef(..) => params.extend([RANK, RANKED].map(|field| c.field(value, &[field]))),
        _ => params.push(value),
    }
}

/// Gives the first block of a function's body the lowered parameters.
pub(super) fn lower_arguments(c: &mut Lowering<'_>) -> Option<()> {
    lower_entry(c, own_options(c)?)
}

pub(super) fn lower_entry(c: &mut Lowering<'_>, options: Options<'_>) -> Option<()> {
    let entry = c.entry()?;
    let old = entry.args(c).to_list();
    if !entry.args(c).types().any(|ty| ty.is_memref(c)) {
        c.convert_block(entry);
        return Some(());
    }
    c.position = Position::start(c, entry);
    for &arg in &old {
        let ty = arg.ty(c);
        let location = arg.location(c);
        let mut types = TypeList::new();
        options.add_params(c, ty, &mut types)?;
        c.location = location;
        let params: ValueList = types.iter().map(|&ty| c.add_arg(entry, ty, location)).collect();
        let value = assemble(c, options, ty, &params)?;
        c.replace_value(arg, value);
    }
    c.erase_args(entry, |position| position < old.len());
    Some(())
}

pub(super) fn lower_return(op: func::ReturnOp, c: &mut Lowering<'_>) -> Option<()> {
    // As in MLIR, a return is lowered also in a function whose arguments cannot be.
    let options = options_of(c.options, c.outer, c.owner);
    let types = op.values(c).type_list();
    let packed = options.packed_results(c, &types)?;
    let mut values = c.operands(*op);
    for (value, ty) in values.iter_mut().zip(&types) {
        match ty.kind(c) {
            TypeKind::MemRef(_) if options.bare_pointers => *value = c.field(*value, &[super::descriptor::ALLOCATED]),
            // The ranked descriptor goes to the heap, from where the caller takes it.
            TypeKind::UnrankedMemRef(..) => *value = c.copy_descriptor(*value, Lowering::malloc, |_, _| {}),
            _ => {}
        }
    }
    let value = packed.map(|ty| if values.len() > 1 { c.pack(ty, &values) } else { values[0] });
    c.set_operands(*op, value.as_slice());
    c.morph(*op, llvm::ReturnOp::DEF, &[]);
    Some(())
}

fn call(op: Op, c: &mut Lowering<'_>, name: Option<Ident>, options: Options<'_>) -> Option<()> {
    let inputs = op.operands(c).type_list();
    let results = op.results(c).type_list();
    let (_, packed) = options.signature(c, FunctionType { inputs: &inputs, results: &results })?;
    let mut params = ValueList::new();
    for (value, &ty) in c.operands(op).into_iter().zip(&inputs) {
        disassemble(c, options, ty, value, &mut params);
    }
    let call = llvm::CallOp::build(c, packed, &params, &[], &[]).set_callee(c, name);
    let attrs = op.attr_dict(c);
    c.set_attr_dict(*call, attrs);
    let mut values = ValueList::new();
    for (&ty, field) in results.iter().zip(0..) {
        let returned = call.result(c)?;
        let value = if results.len() > 1 { c.field(returned, &[field]) } else { returned };
        values.push(match ty.kind(c) {
            TypeKind::MemRef(_) if options.bare_pointers => c.static_descriptor(ty, value)?,
            TypeKind::UnrankedMemRef(..) => {
                let home = c.descriptor_home(op);
                c.copy_descriptor(value, |c, bytes| c.descriptor_room(bytes, home), Lowering::free)
            }
            _ => value,
        });
    }
    c.replace(op, &values);
    Some(())
}

/// The dictionaries of the lowered parameters. Those of an argument that becomes several are empty.
fn param_attrs(c: &Lowering<'_>, options: Options<'_>, op: func::FuncOp) -> Option<Attr> {
    let mut dicts = Vec::new();
    for (&dict, &ty) in op.arg_attrs(c)?.iter().zip(op.function_type(c).inputs) {
        let mut params = TypeList::new();
        options.add_params(c, ty, &mut params)?;
        dicts.extend(std::iter::repeat_n(if params.len() == 1 { dict } else { Attr::dict(c, &[]) }, params.len()));
    }
    dicts.iter().any(|dict| dict.as_dict(c).is_some_and(|entries| !entries.is_empty())).then(|| Attr::array(c, &dicts))
}

pub(super) fn header(op: func::FuncOp, c: &mut Lowering<'_>) -> Option<()> {
    let cx = c.cx();
    let options = options_of(c.options, c, *op);
    let signature = op.prop(c, func::FuncOp::FUNCTION_TYPE)?.as_type()?.as_function(cx)?;
    let (params, result) = options.signature(cx, signature)?;
    let variadic = op.attr(c, VARIADIC) == Some(Attr::bool(true));
    let mut props: Vec<Option<Attr>> = op.props_for(c, llvm::FuncOp::DEF).collect();
    props[llvm::FuncOp::FUNCTION_TYPE] = Some(llvm::function(cx, result, &params, variadic).into());
    props[llvm::FuncOp::ARG_ATTRS] = param_attrs(c, options, op);
    props[llvm::FuncOp::RES_ATTRS].take_if(|_| signature.results.len() != 1);
    props[llvm::FuncOp::LINKAGE] = op.attr(c, attr_names::LINKAGE);
    let attrs = op.attr_dict(c).and_then(|dict| dict.as_dict(cx)).unwrap_or_default();
    c.morph(*op, llvm::FuncOp::DEF, &props);
    c.set_attr_dict(*op, None);
    for entry in attrs.iter().filter(|entry| !entry.name.is(cx, VARIADIC) && !entry.name.is(cx, attr_names::LINKAGE)) {
        c.set_attr(*op, &entry.name.text(cx), Some(entry.value));
    }
    if op.attr(c, attr_names::EMIT_C_INTERFACE).is_some() && !options.bare_pointers && !variadic {
        add_c_interface(c, llvm::FuncOp::wrap(*op), signature, &params, result);
    }
    Some(())
}

/// Adds `_mlir_ciface_NAME`, which passes descriptors by address and returns a struct through a first parameter. It
/// calls a function that has a body; a declaration gets a body that calls it.
fn add_c_interface(
    c: &mut Lowering<'_>,
    op: llvm::FuncOp,
    signature: FunctionType<'_>,
    params: &[Type],
    result: Option<Type>,
) -> Option<()> {
    let cx = c.cx();
    let options = c.options;
    let pointer = llvm::pointer(c, 0);
    let by_address = result.filter(|&ty| matches!(llvm::LlvmType::of(cx, ty), Some(llvm::LlvmType::Struct(_))));
    let c_result = result.filter(|_| by_address.is_none());
    let inputs =
        signature.inputs.iter().map(|&ty| if ty.is_memref(cx) { Some(pointer) } else { options.convert(cx, ty) });
    let c_params: TypeList = by_address.map(|_| Some(pointer)).into_iter().chain(inputs).collect::<Option<_>>()?;
    let name = op.sym_name(c);
    let attrs = op.attr_dict(c);
    let visibility = op.sym_visibility(c);
    let c_name = Ident::new(cx, [b"_mlir_ciface_", name.bytes(cx)].concat());
    c.position = Position::after(c, *op);
    let wrapper = llvm::FuncOp::declare(c, c_name, llvm::function(cx, c_result, &c_params, false))
        .set_sym_visibility(c, visibility);
    c.set_attr_dict(*wrapper, attrs);

    let is_external = op.body(c).entry().is_none();
    let (caller, caller_params) =
        if is_external { (op.set_linkage(c, llvm::Linkage::Private), params) } else { (wrapper, &c_params[..]) };
    let location = c.location;
    let outer = c.outer;
    let owner = c.owner;
    let region = caller.body_region(c);
    let target = c.target;
    let body = caller.body_mut(c);
    let entry = body.append_block(region, caller_params);
    let types = move |cx: &Context, ty| options.convert(cx, ty);
    let c = &mut Lowering::new(Converter::new(cx, body, &types, |_, _| false)?, target, options, outer, owner);
    c.location = location;
    let mut args = &entry.args(c).to_list()[..];
    let mut passed = ValueList::new();
    let returned = if is_external {
        let slot = by_address.map(|ty| c.stack_slot(ty));
        passed.extend(slot);
        for &ty in signature.inputs {
            let mut own = TypeList::new();
            options.add_params(cx, ty, &mut own)?;
            let value = assemble(c, options, ty, args.split_off(..own.len())?)?;
            passed.push(if ty.is_memref(cx) { c.spill(value, Home::Fresh) } else { value });
        }
        let returned = llvm::CallOp::direct(c, c_result, c_name, &passed).result(c);
        by_address.zip(slot).map(|(ty, slot)| llvm::LoadOp::emit(c, ty, slot)).or(returned)
    } else {
        let slot = by_address.and_then(|_| args.split_off_first().copied());
        for (&ty, &arg) in signature.inputs.iter().zip(args) {
            let value = if ty.is_memref(cx) { llvm::LoadOp::emit(c, options.convert(cx, ty)?, arg) } else { arg };
            disassemble(c, options, ty, value, &mut passed);
        }
        let returned = llvm::CallOp::direct(c, result, name, &passed).result(c);
        returned.filter(|&value| slot.map(|slot| llvm::StoreOp::build(c, value, slot)).is_none())
    };
    llvm::ReturnOp::build(c, returned);
    Some(())
}
