//! Fits a converted `spirv.module` to its device, so that it computes what the kernel does on other GPUs.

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

fn let_buffers_overlap(ir: &mut Body, op: Op) {
    if let Some(variable) = op.cast::<spirv::GlobalVariableOp>(ir)
        && spirv::storage_class(ir, variable.r#type(ir)) == Some(StorageClass::StorageBuffer)
    {
        ir.set_attr(op, "aliased", Some(Attr::UNIT));
    }
}
