//! Fits a converted `spirv.module` to its device, so that it computes what the kernel does on other GPUs.

use tessir_engine::arena::OpState;
use tessir_engine::*;
use tessir_spirv_dialects::spirv::spec::StorageClass;
use tessir_spirv_dialects::spirv::{self, Vce};

use super::{for_each_op, lavapipe};
use crate::Device;

/// Changes the shaders that are directly in `module`.
pub(super) fn fit(cx: &Context, module: &mut Body, device: &Device) {
    let shaders: Vec<spirv::ModuleOp> = module.walk().filter_map(|op| op.cast(module)).collect();
    for shader in shaders {
        let Some(Vce { mut capabilities, .. }) = shader.vce_triple(module) else { continue };
        let ir = shader.body_mut(module);
        for_each_op(ir, &mut let_buffers_overlap);
        for_each_op(ir, &mut |ir, op| disguise_extension(cx, ir, op));
        if device.is_lavapipe() {
            for_each_op(ir, &mut lavapipe::relax_atomic);
        }
        let entries: Vec<spirv::EntryPointOp> = ir.walk().filter_map(|op| op.cast(ir)).collect();
        for entry in entries {
            let function = entry.function(ir);
            let position = Position::after(ir, *entry);
            let b = &mut Builder::before(cx, ir, *entry);
            b.position = position;
            for float in device.float_modes() {
                spirv::ExecutionModeOp::build(b, function, float.mode, vec![float.width]);
                capabilities.push(float.capability);
            }
        }
        // The device's version has all its extensions built in, and Vulkan knows some of them in no other way.
        let version = device.target_env().vce().version;
        shader.set_vce_triple(module, Some(Vce { version, capabilities, extensions: Vec::new() }));
    }
}

/// Mesa 22 compares a sign-extended `i32` with a constant wrongly: it takes none to be less than 0. So such a number is
/// extended with zeros, and then has its sign restored.
fn disguise_extension(cx: &Context, ir: &mut Body, op: Op) {
    if !op.is::<spirv::SConvertOp>(ir) {
        return;
    }
    let narrow = op.operand(ir, 0);
    let ty = op.result_at(ir, 0).ty(ir);
    if narrow.ty(ir).element_or_self(cx) != Type::I32 || ty.element_or_self(cx) != Type::I64 {
        return;
    }
    let b = &mut Builder::before(cx, ir, op);
    let sign = spirv::ConstantOp::int(b, ty, 1 << 31);
    let mut emit =
        |def, operands: &[Value]| b.build(&OpState::new(def).operands(operands).results(&[ty])).result_at(b, 0);
    let wide = emit(spirv::UConvertOp::DEF, &[narrow]);
    let biased = emit(spirv::BitwiseXorOp::DEF, &[wide, sign]);
    let signed = emit(spirv::ISubOp::DEF, &[biased, sign]);
    b.replace_op(op, &[signed]);
}

fn let_buffers_overlap(ir: &mut Body, op: Op) {
    if let Some(variable) = op.cast::<spirv::GlobalVariableOp>(ir)
        && spirv::storage_class(ir, variable.r#type(ir)) == Some(StorageClass::StorageBuffer)
    {
        ir.set_attr(op, "aliased", Some(Attr::UNIT));
    }
}
