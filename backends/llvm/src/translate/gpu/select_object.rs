//! The handler `#gpu.select_object`: one object becomes a constant, which a constructor loads and launches refer to,
//! all through the `mgpu` functions.

use inkwell::llvm_sys::{
    LLVMGEPFlagInBounds, LLVMGEPFlagNUSW, LLVMGEPFlagNUW, LLVMLinkage, LLVMOpcode, LLVMUnnamedAddr,
};
use tessir_engine::interned::AttrKind;
use tessir_engine::*;
use tessir_gpu_dialects::gpu::{self, BinaryOp, LaunchFuncOp, ObjectFormat};
use tessir_llvm_dialects::nvvm;

use super::super::raw::{self, Ty, Val};
use super::super::types::c_string;
use super::super::{List, Translator};
use super::TranslateOffloading;
use crate::target::ptx_names::ptx_name;

/// Binaries load before the constructors that a program has by default, so those may launch kernels.
const PRIORITY: i32 = 123;

pub(super) fn extension() -> Extension {
    Extension::new(gpu::SELECT_OBJECT_TRANSLATION).needs(&[&gpu::DIALECT]).run(|changes| {
        changes.attach(&gpu::SELECT_OBJECT, TranslateOffloading { embed, launch });
        Ok(())
    })
}

/// If the name is taken, LLVM adds a number to it.
fn add_global(t: &Translator<'_, '_>, name: &[&[u8]], value: Val, linkage: LLVMLinkage) -> Val {
    let global = raw::global(t.raw_module(), raw::type_of(value), 0);
    raw::set_name(global, &c_string(&name.join(&b'_')).into_bytes());
    raw::set_initializer(global, value);
    raw::set_linkage(global, linkage);
    global
}

fn add_bytes(t: &Translator<'_, '_>, name: &[&[u8]], bytes: &[u8], linkage: LLVMLinkage, alignment: u32) -> Val {
    let global = add_global(t, name, raw::data_array(raw::int_type(t.cx(), 8), bytes), linkage);
    raw::set_constant(global, true);
    raw::set_alignment(global, alignment);
    global
}

/// Adds a constructor or a destructor, whose code `fill` builds.
fn add_hook(
    t: &mut Translator<'_, '_>,
    binary: &[u8],
    at_exit: bool,
    fill: impl FnOnce(&mut Translator<'_, '_>) -> Result<Val>,
) -> Result {
    let function = raw::function(t.raw_module(), b"", raw::function_type(raw::void_type(t.cx()), &[], false));
    raw::set_name(function, c_string(&[binary, if at_exit { b"_unload" } else { b"_load" }].concat()).as_bytes());
    raw::set_linkage(function, LLVMLinkage::LLVMInternalLinkage);
    raw::set_section(function, c".text.startup");
    t.builders.place(raw::append_named_block(t.cx(), function, c"entry"));
    fill(t)?;
    raw::ret(t.b(), None);
    t.add_structors(at_exit, [(function, PRIORITY, None)]);
    Ok(())
}

fn embed(op: BinaryOp, t: &mut Translator<'_, '_>) -> Result {
    let ir = t.ir;
    let address = raw::pointer_type(t.cx(), 0);
    let void = raw::void_type(t.cx());
    let object = op.selected_object(ir)?;
    let name = op.sym_name(ir).bytes(ir);
    let property = |key| object.properties.and_then(|properties| properties.get(ir, key));
    // A driver reads assembly code up to a zero byte.
    let is_text = object.format == ObjectFormat::Assembly;
    let bytes = [object.bytes.bytes(ir), if is_text { &[0] } else { &[] }].concat();
    let code = add_bytes(t, &[name, b"binary"], &bytes, LLVMLinkage::LLVMInternalLinkage, 8);
    if let Some(section) = property("section").and_then(|section| section.as_string(ir)) {
        raw::set_section(code, &c_string(section.bytes(ir)));
    }
    let handle = add_global(t, &[name, b"module"], raw::zero(address), LLVMLinkage::LLVMInternalLinkage);
    t.symbols.insert(op.sym_name(ir), handle);
    let (loader, detail) = match is_text {
        true => ("mgpuModuleLoadJIT", t.word(property("O").and_then(|level| level.as_i64(ir)).unwrap_or(0) as i32)),
        false => ("mgpuModuleLoad", t.int(64, bytes.len() as i64)),
    };
    add_hook(t, name, false, |t| {
        Ok(raw::store(t.b(), t.library_call(*op, loader, address, &[code, detail])?, handle))
    })?;
    add_hook(t, name, true, |t| t.library_call(*op, "mgpuModuleUnload", void, &[raw::load(t.b(), address, handle)]))
}

/// Room on the stack. It is made in the entry block, so that a launch in a loop does not grow the stack.
fn stack_slot(t: &Translator<'_, '_>, element: Ty, count: Val) -> Val {
    let slot = raw::alloca(t.b(), element, 0, count, false);
    let here = raw::current_block(t.b());
    let entry = raw::first_block(raw::function_of(here));
    if entry != here {
        raw::move_to_start(slot, entry);
    }
    slot
}

/// An array with the address of each argument.
fn pack(t: &Translator<'_, '_>, arguments: &[Val]) -> Val {
    const FIELD: u32 = LLVMGEPFlagInBounds | LLVMGEPFlagNUSW | LLVMGEPFlagNUW;
    let b = t.b();
    let address = raw::pointer_type(t.cx(), 0);
    let record = raw::named_struct_type(t.cx(), c"");
    raw::set_fields(record, &arguments.iter().map(|&value| raw::type_of(value)).collect::<Vec<_>>(), false);
    let values = stack_slot(t, record, t.word(1));
    let addresses = stack_slot(t, address, t.int(64, arguments.len() as i64));
    for (&argument, position) in arguments.iter().zip(0..) {
        let field = raw::address(b, record, values, &[t.word(0), t.word(position)], FIELD);
        raw::store(b, argument, field);
        raw::store(b, field, raw::address(b, address, addresses, &[t.word(position)], 0));
    }
    addresses
}

/// The name that the kernel has in an object for `target`, as a C string.
fn kernel_name(t: &mut Translator<'_, '_>, path: Attr, target: Attr) -> Val {
    let ir = t.ir;
    let known = t.kernel_names.get(&path).copied();
    known.unwrap_or_else(|| {
        let AttrKind::SymbolRef(binary, nested) = path.kind(ir) else { unreachable!("the verifier has checked it") };
        let kernel = nested.last().unwrap_or(&binary).bytes(ir);
        let is_ptx = nvvm::Target::of(ir, target).is_some();
        let mut text = if is_ptx { ptx_name(kernel).into_bytes() } else { kernel.to_vec() };
        text.push(0);
        let global = add_bytes(t, &[binary.bytes(ir), kernel, b"name"], &text, LLVMLinkage::LLVMPrivateLinkage, 1);
        raw::set_unnamed_address(global, LLVMUnnamedAddr::LLVMGlobalUnnamedAddr);
        *t.kernel_names.entry(path).or_insert(global)
    })
}

fn launch(op: LaunchFuncOp, binary: BinaryOp, top: &Body, t: &mut Translator<'_, '_>) -> Result {
    let ir = t.ir;
    let b = t.b();
    let address = raw::pointer_type(t.cx(), 0);
    let void = raw::void_type(t.cx());
    let cluster = op.cluster_size(ir);
    let handle = t.raw_symbol(*op, binary.sym_name(top))?;
    let sizes = t.get_all(cluster.into_iter().chain([op.grid_size(ir), op.block_size(ir)]).flatten())?;
    let widen = |size| raw::cast(b, LLVMOpcode::LLVMZExt, size, raw::int_type(t.cx(), 64));
    let sizes: List = sizes.into_iter().map(widen).collect();
    let shared_bytes = t.word_or(op.dynamic_shared_memory_size(ir), 0)?;
    let arguments = t.get_all(op.kernel_operands(ir))?;
    let given_stream = op.async_object(ir).map(|stream| t.get(stream)).transpose()?;
    if given_stream.is_some_and(|stream| raw::type_of(stream) != address) {
        return Err(op.error(ir, "needs its stream to be an !llvm.ptr"));
    }
    if !arguments.iter().map(|&value| raw::type_of(value)).all(|ty| raw::is_sized(ty) && !raw::is_scalable(ty)) {
        return Err(op.error(ir, "can pass only values of a fixed size"));
    }
    let addresses = pack(t, &arguments);
    let lookup = [raw::load(b, address, handle), kernel_name(t, op.kernel(ir), binary.selected_object(top)?.target)];
    let function = t.library_call(*op, "mgpuModuleGetFunction", address, &lookup)?;
    let stream = given_stream.map_or_else(|| t.library_call(*op, "mgpuStreamCreate", address, &[]), Ok)?;
    let mut all = [&[function], &sizes[..], &[shared_bytes, stream, addresses, raw::zero(address)]].concat();
    all.extend(cluster.is_none().then(|| t.int(64, arguments.len() as i64)));
    t.library_call(*op, if cluster.is_some() { "mgpuLaunchClusterKernel" } else { "mgpuLaunchKernel" }, void, &all)?;
    if given_stream.is_none() {
        t.library_call(*op, "mgpuStreamSynchronize", void, &[stream])?;
        t.library_call(*op, "mgpuStreamDestroy", void, &[stream])?;
    }
    Ok(())
}
