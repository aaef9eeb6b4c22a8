//! `--gpu`: what runs a program's kernels.

use std::ffi::c_void;

use clap::ValueEnum;
use tessir::dialects::gpu;
use tessir::dialects::spirv::spec::Capability;
use tessir::jit::Weights;
use tessir::pass::Report;
use tessir::passes::kernels::COMPILE_TENSORS_FOR_GPU;
use tessir::passes::to_llvm;
use tessir::vulkan::{Device, Runtime};
use tessir::{Diagnostic, Module, Pass, PassManager};
use tessir_cuda::Driver;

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

/// A GPU that has been found.
pub(super) enum OpenGpu {
    Cuda(Driver),
    Vulkan(Device),
}

/// Vulkan lacks `erfc` and `ipowi`, and lets a device lose most digits of the others.
const ROUGH_ON_VULKAN: &str =
    "arith.remf,math.acos,math.asin,math.atan,math.atan2,math.cos,math.erfc,math.ipowi,math.sin,math.tan";

impl Gpu {
    pub(super) fn open(self, module: &Module) -> Result<OpenGpu, Diagnostic> {
        let opened = match self {
            Self::Cuda => Driver::open().map(OpenGpu::Cuda).map_err(|error| error.to_string()),
            Self::Vulkan => Device::open().map(OpenGpu::Vulkan).map_err(|error| error.to_string()),
        };
        opened.map_err(|message| Diagnostic::error(module.op().location(module.ir()), message))
    }
}

impl OpenGpu {
    /// The pass that makes kernels of the ops on tensors that it can compute.
    pub(super) fn tensor_lowering(&self) -> Pass {
        let options = match self {
            Self::Cuda(_) if tessir::llvm::has_libdevice() => String::new(),
            Self::Cuda(_) => "functions={} host-ops=arith.remf".into(),
            Self::Vulkan(device) => {
                let floats = [("f16", Capability::Float16), ("f32", Capability::Shader), ("f64", Capability::Float64)];
                let offered = floats.into_iter().filter(|&(_, needed)| device.target_env().allows_capability(needed));
                let floats = offered.map(|(name, _)| name).collect::<Vec<_>>().join(",");
                format!("floats={floats} functions=f16,f32 host-ops={ROUGH_ON_VULKAN}")
            }
        };
        Pass::with_options(&COMPILE_TENSORS_FOR_GPU, &options).expect("the pass has these options")
    }
}

/// Lowers `module` to the `llvm` dialect, with its kernels compiled for `gpu`.
pub(super) fn lower<'a>(
    gpu: Option<OpenGpu>,
    module: &mut Module,
    report: &mut Report,
    fail: &'a Fail<'a>,
) -> Result<(Weights, Support<'a>), Diagnostic> {
    let mut support = Support::default();
    let mut host = to_llvm::full_pipeline();
    match gpu {
        Some(OpenGpu::Cuda(driver)) => {
            super::cuda::compile(&driver, module, report)?;
            support.symbols = driver.symbols();
            host = to_llvm::gpu_host_pipeline();
        }
        Some(OpenGpu::Vulkan(device)) => support._vulkan = Some(Runtime::attach(module, &device, fail)?),
        None => refuse_launches(module)?,
    }
    // By now each kernel has its own copy of the constants that it names.
    let weights = Weights::take(module);
    PassManager::new(host).run_reporting(module, report)?;
    Ok((weights, support))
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
