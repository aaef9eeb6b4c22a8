//! `--gpu`: what runs a program's kernels.

use std::ffi::c_void;

use clap::ValueEnum;
use tessir::dialects::gpu;
use tessir::pass::Report;
use tessir::vulkan::{Device, Runtime};
use tessir::{Diagnostic, Module, PassManager};

use crate::common::Fail;

/// Functions that the lowered program may call, under their C names.
pub(super) type Symbols = Vec<(&'static str, *const c_void)>;

/// What the lowered program needs while it runs.
#[derive(Default)]
pub(super) struct Support<'a> {
    pub(super) symbols: Symbols,
    _vulkan: Option<Runtime<'a>>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Gpu {
    /// An NVIDIA card, through the CUDA driver
    Cuda,
    /// Any device with a Vulkan driver
    Vulkan,
}

/// Lowers `module` to the `llvm` dialect, with its kernels compiled for `gpu`.
pub(super) fn lower<'a>(
    gpu: Option<Gpu>,
    module: &mut Module,
    report: &mut Report,
    fail: &'a Fail<'a>,
) -> Result<Support<'a>, Diagnostic> {
    let mut support = Support::default();
    match gpu {
        Some(Gpu::Cuda) => return Ok(Support { symbols: super::cuda::lower(module, report)?, ..support }),
        Some(Gpu::Vulkan) => {
            let device = Device::open()
                .map_err(|error| Diagnostic::error(module.op().location(module.ir()), error.to_string()))?;
            support._vulkan = Some(Runtime::attach(module, &device, fail)?);
        }
        None => refuse_launches(module)?,
    }
    PassManager::new(tessir::passes::to_llvm::full_pipeline()).run_reporting(module, report)?;
    Ok(support)
}

/// A launch from a `gpu.binary` needs no flag, since a shared library may run it.
fn refuse_launches(module: &Module) -> Result<(), Diagnostic> {
    let mut launch = None;
    let mut has_binary = false;
    if module.ir().view().has(&gpu::DIALECT) {
        module.body().walk_nested(&mut |ir, op| {
            has_binary |= op.is::<gpu::BinaryOp>(ir);
            if launch.is_none() && (op.is::<gpu::LaunchOp>(ir) || op.is::<gpu::LaunchFuncOp>(ir)) {
                launch = Some(op.error(ir, "needs a GPU to run on; choose one with --gpu"));
            }
        });
    }
    launch.filter(|_| !has_binary).map_or(Ok(()), Err)
}
