//! The function through which a program starts.
//!
//! It calls the global constructors, the entry point and the global destructors, and stores the result through its
//! one argument. So the host calls one signature, whatever the entry point's linkage and calling convention.
#![allow(unsafe_code)]

use std::error::Error;
use std::ffi::CStr;

use inkwell::AddressSpace;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::builder::{Builder, BuilderError};
use inkwell::llvm_sys::core::{LLVMGetAggregateElement, LLVMGetFunctionCallConv, LLVMIsAFunction};
use inkwell::module::Module;
use inkwell::values::{AsValueRef, BasicMetadataValueEnum, BasicValueEnum, FunctionValue, PointerValue};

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
    Hooks::Constructors.call(module, &builder)?;
    if let (Some(result), Some(slot)) = (call(&builder, entry, &[])?, start.get_first_param()) {
        builder.build_store(slot.into_pointer_value(), result)?;
    }
    Hooks::Destructors.call(module, &builder)?;
    builder.build_return(None)?;
    Ok(())
}

/// Builds a call of `function` in its own convention.
pub(super) fn call<'ctx>(
    builder: &Builder<'ctx>,
    function: FunctionValue<'ctx>,
    arguments: &[BasicMetadataValueEnum<'ctx>],
) -> Result<Option<BasicValueEnum<'ctx>>, BuilderError> {
    let call = builder.build_call(function, arguments, "")?;
    call.set_call_convention(function.get_call_conventions());
    // Inlining would compile an exported function twice.
    let no_inline =
        function.get_type().get_context().create_enum_attribute(Attribute::get_named_enum_kind_id("noinline"), 0);
    call.add_attribute(AttributeLoc::Function, no_inline);
    Ok(call.try_as_basic_value().basic())
}

/// The functions that run before or after all others.
#[derive(Clone, Copy)]
pub(super) enum Hooks {
    Constructors,
    Destructors,
}

impl Hooks {
    /// Builds a call of each, and removes their table.
    pub(super) fn call<'ctx>(self, module: &Module<'ctx>, builder: &Builder<'ctx>) -> Result<(), BuilderError> {
        let hooks = match self {
            Self::Constructors => take_hooks(module, "llvm.global_ctors"),
            Self::Destructors => take_hooks(module, "llvm.global_dtors").into_iter().rev().collect(),
        };
        let ty = module.get_context().void_type().fn_type(&[], false);
        for hook in hooks {
            builder.build_indirect_call(ty, hook, &[], "")?.set_call_convention(calling_convention(hook));
        }
        Ok(())
    }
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
