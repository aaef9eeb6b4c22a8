//! The translations of `rocdl`. Most ops call the intrinsic that they are named after.

use inkwell::attributes::AttributeLoc;
use inkwell::llvm_sys::{LLVMAtomicOrdering, LLVMOpcode};
use inkwell::values::AsValueRef;
use tessir_engine::interned::NamedAttr;
use tessir_engine::*;
use tessir_llvm_dialects::llvm::{self, ConstantRange, TranslatesToLlvmIr};
use tessir_llvm_dialects::rocdl::*;

use super::super::raw::{self, Val};
use super::super::{List, TranslateAttribute, TranslateToLlvmIr, Translated, Translator};
use super::{AMD_KERNEL, function_with, wrong_value};

const FLAT_SIZE: &str = "amdgpu-flat-work-group-size";
const UNIFORM_SIZE: &str = "uniform-work-group-size";

type Translate = fn(Op, &mut Translator<'_, '_>) -> Result;

pub(super) fn extension() -> Extension {
    Extension::new(TRANSLATION).needs(&[&DIALECT]).run(|changes| {
        changes.attach(&DIALECT, TranslatesToLlvmIr).attach(&DIALECT, TranslateAttribute(translate_attribute));
        let families: [(&[&OpDef], Translate); 8] = [
            (BLOCK_DIM, |op, t| size(op, t, BLOCK_DIM, "__ockl_get_local_size")),
            (GRID_DIM, |op, t| size(op, t, GRID_DIM, "__ockl_get_num_groups")),
            (BARRIER, barrier),
            (BUFFER_ATOMICS, update),
            (&RAW_BUFFER_UPDATES[1..], update),
            (WMMA_F16, float_product),
            (WMMA_BF16, float_product),
            (WMMA_I32, integer_product),
        ];
        for subject in DIALECT.definitions() {
            if let Subject::Op(def) = subject {
                let own = families.iter().find(|family| family.0.contains(&def));
                changes.attach(def, TranslateToLlvmIr(own.map_or(namesake, |family| family.1)));
            }
        }
        Ok(())
    })
}

fn intrinsic_name(def: &OpDef) -> String {
    format!("llvm.amdgcn.{}", def.name()["rocdl.".len()..].replace('_', "."))
}

fn call(op: Op, t: &mut Translator<'_, '_>, arguments: &[Val]) -> Result {
    t.device_op(op, &intrinsic_name(op.def(t.ir)), arguments).map(|call| t.finish(op, call))
}

fn namesake(op: Op, t: &mut Translator<'_, '_>) -> Result {
    let arguments = t.operands_and_numbers(op)?;
    call(op, t, &arguments)
}

/// An atomic update, whose intrinsic gives the old value although the op does not.
fn update(op: Op, t: &mut Translator<'_, '_>) -> Result {
    let arguments = t.get_all(op.operands(t.ir))?;
    let call = t.device_call(op, &intrinsic_name(op.def(t.ir)), &arguments, raw::type_of(arguments[0]))?;
    t.decorate(op, call).map(drop)
}

/// The properties of a product, which are all bits that are clear by default.
fn bits(op: Op, t: &Translator<'_, '_>) -> List {
    let is_set = |slot| op.prop(t.ir, slot).and_then(Attr::as_bool).unwrap_or(false);
    (0..op.def(t.ir).props.len()).map(|slot| t.int(1, is_set(slot).into())).collect()
}

fn float_product(op: Op, t: &mut Translator<'_, '_>) -> Result {
    let [a, b, sum] = t.operands(op)?;
    let takes_upper = bits(op, t)[0];
    call(op, t, &[a, b, sum, takes_upper])
}

fn integer_product(op: Op, t: &mut Translator<'_, '_>) -> Result {
    let [a, b, sum] = t.operands(op)?;
    let bits = bits(op, t);
    call(op, t, &[bits[0], a, bits[1], b, sum, bits[2]])
}

fn barrier(op: Op, t: &mut Translator<'_, '_>) -> Result {
    let b = t.b();
    let cx = t.cx();
    let fence = |ordering| raw::set_sync_scope(cx, raw::fence(b, ordering), b"workgroup");
    t.check_placed(op)?;
    fence(LLVMAtomicOrdering::LLVMAtomicOrderingRelease);
    t.device_op(op, "llvm.amdgcn.s.barrier", &[])?;
    fence(LLVMAtomicOrdering::LLVMAtomicOrderingAcquire);
    Ok(())
}

/// As in MLIR, a size is a call of ROCm's library. The target defines these two functions itself.
fn size(op: Op, t: &mut Translator<'_, '_>, axes: &[&OpDef], function: &str) -> Result {
    let ir = t.ir;
    let result = op.result_at(t.ir, 0);
    let wide = raw::int_type(t.cx(), 64);
    let width = result.ty(ir).width().filter(|_| result.ty(ir).is_integer());
    let width = width.ok_or_else(|| op.error(ir, "must give an integer"))?;
    let axis = axes.iter().position(|&def| def == op.def(ir)).unwrap_or(0);
    let call = t.library_call(op, function, wide, &[t.word(axis as i32)])?;
    let range = op.prop(ir, 0).and_then(|range| ConstantRange::of(ir, range));
    let bounds = range.map(|range| [range.lower(ir), range.upper(ir)].map(|bound| bound?.as_i64(ir)));
    if let Some([Some(lower @ 0..), Some(upper)]) = bounds
        && lower < upper
    {
        raw::add_call_attribute(call, raw::RESULT, raw::range_attribute(t.cx(), 64, &[lower as u64], &[upper as u64]));
    }
    // Where the size is only widened again, the extension takes the call's value as it is.
    let widens = |user: Op| user.is::<llvm::SExtOp>(ir) && user.result_at(ir, 0).ty(ir) == Type::I64;
    let value = match width {
        32 if result.uses(ir).all(|used| widens(used.op)) => call,
        ..=64 => raw::cast(t.b(), LLVMOpcode::LLVMTrunc, call, t.type_of(result)?),
        _ => raw::cast(t.b(), LLVMOpcode::LLVMZExt, call, t.type_of(result)?),
    };
    t.finish(op, value);
    Ok(())
}

fn translate_attribute<'ctx>(
    op: Op,
    entry: NamedAttr,
    translated: Translated<'_, 'ctx>,
    t: &mut Translator<'_, 'ctx>,
) -> Result {
    let ir = t.ir;
    let value = entry.value;
    let function = || function_with(ir, op, entry, translated);
    let wrong = |needed| wrong_value(ir, op, entry, needed);
    let number = || value.as_i64(ir).ok_or_else(|| wrong("an integer"));
    let truth = || value.as_bool().ok_or_else(|| wrong("true or false"));
    let mark = |kind| {
        let Translated::Instructions(added) = translated else { return Ok(()) };
        if value != Attr::UNIT {
            return Err(wrong("a unit attribute"));
        }
        added.iter().for_each(|instruction| t.set_metadata(instruction.as_value_ref(), kind, t.tuple(&[])));
        Ok(())
    };
    let (key, text) = match &*entry.name.text(ir) {
        _ if matches!(translated, Translated::Parameter(..)) => return Ok(()),
        KERNEL => return function().map(|function| make_kernel(t, function)),
        REQUIRED_WORKGROUP_SIZE => {
            let sizes = value.as_i32_array(ir).filter(|sizes| sizes.len() == 3);
            let sizes = sizes.ok_or_else(|| wrong("an array<i32> of three sizes"))?;
            let sizes: Vec<_> = sizes.iter().map(|&size| t.number_node(32, (size as u32).into())).collect();
            raw::add_global_metadata(t.cx(), function()?, "reqd_work_group_size", t.tuple(&sizes));
            return Ok(());
        }
        FLAT_WORKGROUP_SIZE => (FLAT_SIZE, value.as_string(ir).ok_or_else(|| wrong("a string"))?.text(ir).into_owned()),
        "rocdl.max_flat_work_group_size" => (FLAT_SIZE, format!("1,{}", number()?)),
        "rocdl.waves_per_eu" => ("amdgpu-waves-per-eu", number()?.to_string()),
        "rocdl.uniform_work_group_size" => (UNIFORM_SIZE, truth()?.to_string()),
        "rocdl.unsafe_fp_atomics" => ("amdgpu-unsafe-fp-atomics", truth()?.to_string()),
        "rocdl.last_use" => return mark("amdgpu.last.use"),
        "rocdl.no_remote_memory" => return mark("amdgpu.no.remote.memory"),
        "rocdl.no_fine_grained_memory" => return mark("amdgpu.no.fine.grained.memory"),
        "rocdl.ignore_denormal_mode" => return mark("amdgpu.ignore.denormal.mode"),
        _ => return Ok(()),
    };
    function().map(|function| t.set_text_attribute(function, raw::FUNCTION, key, &text))
}

/// The defaults yield to the function's other attributes, whichever comes first.
fn make_kernel(t: &Translator<'_, '_>, function: Val) {
    raw::set_convention(function, AMD_KERNEL);
    for (key, default) in [(FLAT_SIZE, "1,256"), (UNIFORM_SIZE, "true")] {
        let own = raw::wrap_function(function).and_then(|own| own.get_string_attribute(AttributeLoc::Function, key));
        if own.is_none() {
            t.set_text_attribute(function, raw::FUNCTION, key, default);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_op_is_named_after_an_intrinsic() {
        for subject in DIALECT.definitions() {
            if let Subject::Op(def) = subject
                && ![BLOCK_DIM, GRID_DIM, BARRIER].concat().contains(&def)
            {
                assert_ne!(raw::intrinsic_id(intrinsic_name(def).as_bytes()), 0, "{}", def.name());
            }
        }
    }
}
