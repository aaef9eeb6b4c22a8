//! The function through which a program starts.
//!
//! It calls the global constructors, the entry point and the global destructors, and stores the result through its
//! one argument. So the host calls one signature, whatever the entry point's linkage and calling convention.
#![allow(unsafe_code)]

use std::error::Error;
use std::ffi::CStr;

use inkwell::AddressSpace;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::llvm_sys::core::{LLVMGetAggregateElement, LLVMGetFunctionCallConv, LLVMIsAFunction};
use inkwell::module::Module;
use inkwell::values::{AsValueRef, BasicValueEnum, FunctionValue, PointerValue};

pub(super) const NAME: &CStr = c"tessir.jit.start";

/// The type of the function called [`NAME`].
pub(super) type Start = unsafe extern "C" fn(result: *mut u64);

/// Adds the function to a verified module that defines `entry`.
pub(super) fn add(module: &Module<'_>, entry: &str) -> Result<(), String> {
    let entry = module.get_function(entry).ok_or("the entry point is missing")?;
    build(module, entry).map_err(|error| error.to_string())
}

fn build<'ctx>(module: &Module<'ctx>, entry: FunctionValue<'ctx>) -> Result<(), Box<dyn Error>> {
    let context = module.get_context();
    let start_type = context.void_type().fn_type(&[context.ptr_type(AddressSpace::default()).into()], false);
    let start = module.add_function(NAME.to_str()?, start_type, None);
    if start.get_name() != NAME {
        return Err(format!("the name {NAME:?} is reserved; rename that symbol").into());
    }
    let builder = context.create_builder();
    builder.position_at_end(context.append_basic_block(start, ""));
    let call_hook = |hook: PointerValue<'ctx>| {
        let call = builder.build_indirect_call(context.void_type().fn_type(&[], false), hook, &[], "");
        call.map(|call| call.set_call_convention(calling_convention(hook)))
    };

    take_hooks(module, "llvm.global_ctors").into_iter().try_for_each(call_hook)?;
    let call = builder.build_call(entry, &[], "")?;
    call.set_call_convention(entry.get_call_conventions());
    // Inlining would compile an exported entry point twice.
    let no_inline = context.create_enum_attribute(Attribute::get_named_enum_kind_id("noinline"), 0);
    call.add_attribute(AttributeLoc::Function, no_inline);
    if let (Some(result), Some(slot)) = (call.try_as_basic_value().basic(), start.get_first_param()) {
        builder.build_store(slot.into_pointer_value(), result)?;
    }
    take_hooks(module, "llvm.global_dtors").into_iter().rev().try_for_each(call_hook)?;
    builder.build_return(None)?;
    Ok(())
}

/// Removes a table of `{ priority, function, data }` and returns its functions by rising priority.
fn take_hooks<'ctx>(module: &Module<'ctx>, name: &str) -> Vec<PointerValue<'ctx>> {
    let Some(table) = module.get_global(name) else { return Vec::new() };
    let Some(rows) = table.get_initializer() else { return Vec::new() };
    let mut hooks: Vec<(u64, PointerValue<'ctx>)> = (0..)
        .map_while(|index| element(rows, index))
        .filter_map(|row| match (element(row, 0)?, element(row, 1)?) {
            (BasicValueEnum::IntValue(priority), BasicValueEnum::PointerValue(hook)) if !hook.is_null() => {
                Some((priority.get_zero_extended_constant()?, hook))
            }
            _ => None,
        })
        .collect();
    hooks.sort_by_key(|&(priority, _)| priority);
    // SAFETY: The verifier allows no use of these tables, and `table` is not used again.
    unsafe { table.delete() };
    hooks.into_iter().map(|(_, hook)| hook).collect()
}

fn element(constant: BasicValueEnum<'_>, index: u32) -> Option<BasicValueEnum<'_>> {
    if !constant.is_array_value() && !constant.is_struct_value() {
        return None;
    }
    // SAFETY: `constant` is a constant aggregate. LLVM returns null past its end, and else a constant of its context.
    unsafe {
        let element = LLVMGetAggregateElement(constant.as_value_ref(), index);
        (!element.is_null()).then(|| BasicValueEnum::new(element))
    }
}

/// A callee that is not a function, such as an alias, has C's convention, which is number zero.
fn calling_convention(callee: PointerValue<'_>) -> u32 {
    // SAFETY: The value is live, and is asked for its convention only if it is a function.
    unsafe {
        let function = LLVMIsAFunction(callee.as_value_ref());
        if function.is_null() { 0 } else { LLVMGetFunctionCallConv(function) }
    }
}
