//! `--gpu`: what runs a program's kernels.

use std::ffi::c_void;

use clap::ValueEnum;
use tessir::dialects::gpu;
use tessir::{Diagnostic, Module, PassManager, Report};

/// Functions that the lowered program may call, under their C names.
pub(super) type Symbols = Vec<(&'static str, *const c_void)>;

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Gpu {
    /// An NVIDIA card, through the CUDA driver
    Cuda,
}

/// Lowers `module` to the `llvm` dialect, with its kernels compiled for `gpu`.
pub(super) fn lower(gpu: Option<Gpu>, module: &mut Module, report: &mut Report) -> Result<Symbols, Diagnostic> {
    match gpu {
        Some(Gpu::Cuda) => super::cuda::lower(module, report),
        None => {
            refuse_launches(module)?;
            PassManager::new(tessir::passes::to_llvm::full_pipeline())
                .run_reporting(module, report)
                .map(|()| Vec::new())
        }
    }
}

/// A launch from a `gpu.binary` needs no flag, since a shared library may run it.
fn refuse_launches(module: &Module) -> Result<(), Diagnostic> {
    let (mut launch, mut has_binary) = (None, false);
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
