//! The GPU target behind `#spirv.target_env`.

use tessir_engine::{Extension, Ident, Result};
use tessir_gpu_dialects::gpu::{self, Object, Serialization};
use tessir_spirv_dialects::spirv::{self, ModuleOp, TargetEnv};

use crate::{SerializeOptions, serialize_op};

/// The extension `spirv-target`, with which `--gpu-module-to-binary` writes SPIR-V for a `#spirv.target_env`.
///
/// It writes the `spirv.module` that `--convert-gpu-to-spirv` has put into the `gpu.module`, or beside it.
pub fn target_extension() -> Extension {
    Extension::new(spirv::TARGET).needs(&[&spirv::DIALECT]).run(|changes| {
        changes.attach(TargetEnv::ATTR, gpu::Target(compile));
        Ok(())
    })
}

fn compile(job: &Serialization<'_>) -> Result<Object> {
    let module = job.module;
    let scope = job.scope;
    let body = module.body(scope);
    let mut inner = body.walk().filter_map(|op| Some((body, op.cast::<ModuleOp>(body)?)));
    let beside = || {
        let name = Ident::new(scope, [b"__spv__", module.sym_name(scope).bytes(scope)].concat());
        let found = module.block(scope)?.ops(scope).find(|op| op.symbol_name(scope) == Some(name))?;
        Some((scope.body(), found.cast::<ModuleOp>(scope)?))
    };
    let Some((ir, converted)) = inner.next().or_else(beside) else {
        let passes = "--convert-gpu-to-spirv, --spirv-lower-abi-attrs and --spirv-update-vce";
        return Err(module.error(scope, format_args!("has no 'spirv.module' to write; run {passes} first")));
    };
    if inner.next().is_some() {
        return Err(module.error(scope, "holds several 'spirv.module's, but an object is made of one"));
    }
    let words = serialize_op(ir, converted, &SerializeOptions::default())?;
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    Ok(Object::new(scope, job.target, job.options.format, &bytes))
}
