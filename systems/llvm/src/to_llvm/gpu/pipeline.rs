//! `--gpu-lower-to-nvvm-pipeline`.

use tessir_engine::pass::AnyOption;
use tessir_engine::pass::{PassOption, PipelineError};
use tessir_engine::*;
use tessir_gpu_dialects::gpu;

use super::super::passes::ROLLBACK;
use super::{CONVERT_GPU_TO_NVVM, CONVERT_NVVM_TO_LLVM, GPU_TO_LLVM};
use crate::NVVM_ATTACH_TARGET;
use tessir_core_systems::transforms::{CANONICALIZE, CSE, RECONCILE_UNREALIZED_CASTS};
use tessir_gpu_systems::{GPU_KERNEL_OUTLINING, GPU_MODULE_TO_BINARY};

/// The choices for the pipeline that takes a program with `gpu.launch` to the `llvm` dialect and binaries for NVIDIA.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NvvmPipeline {
    /// LLVM's target triple.
    pub triple: String,
    /// The chip, such as `sm_80`.
    pub chip: String,
    /// LLVM's target features.
    pub features: String,
    /// The format of `--gpu-module-to-binary`: `llvm`, `isa`, `bin` or `fatbin`.
    pub format: String,
    /// The optimization level, from 0 to 3.
    pub level: u32,
    /// A command line for `ptxas`.
    pub ptxas_options: String,
    /// The width of `index` in kernels. The host passes 64 bits.
    pub index_width: u32,
    /// Whether kernels take a memref as a pointer to its data.
    pub bare_kernel_pointers: bool,
    /// Whether the host's functions do.
    pub bare_host_pointers: bool,
}

impl Default for NvvmPipeline {
    fn default() -> Self {
        Self {
            triple: TRIPLE.default_text().into(),
            chip: CHIP.default_text().into(),
            features: FEATURES.default_text().into(),
            format: FORMAT.default_text().into(),
            level: 2,
            ptxas_options: String::new(),
            index_width: 64,
            bare_kernel_pointers: false,
            bare_host_pointers: false,
        }
    }
}

impl NvvmPipeline {
    /// The pipeline, for a `builtin.module`.
    ///
    /// # Errors
    /// If one of its passes refuses a choice.
    pub fn build(&self) -> Result<Pipeline, PipelineError> {
        let Self {
            triple,
            chip,
            features,
            format,
            level,
            ptxas_options,
            index_width,
            bare_kernel_pointers,
            bare_host_pointers,
        } = self;
        let target = format!(
            "triple={{{triple}}} chip={{{chip}}} features={{{features}}} O={level} \
             ptxas-cmd-options={{{ptxas_options}}}"
        );
        let kernels = format!("index-bitwidth={index_width} use-bare-ptr-memref-call-conv={bare_kernel_pointers}");
        let host = format!(
            "use-bare-pointers-for-host={bare_host_pointers} use-bare-pointers-for-kernels={bare_kernel_pointers}"
        );
        let clean =
            |pipeline: &mut Pipeline| _ = pipeline.add(&CANONICALIZE).add(&CSE).add(&RECONCILE_UNREALIZED_CASTS);
        let mut pipeline = Pipeline::on(builtin::ModuleOp::DEF.name());
        let mut device = Pipeline::on(gpu::ModuleOp::DEF.name());
        clean(device.add(Pass::with_options(&CONVERT_GPU_TO_NVVM, &kernels)?));
        pipeline
            .add(&GPU_KERNEL_OUTLINING)
            .add(&tessir_core_systems::memref::EXPAND_STRIDED_METADATA)
            .add(&tessir_core_systems::affine::LOWER_AFFINE);
        pipeline
            .add(&crate::CONVERT_SCF_TO_CF)
            .add(&tessir_core_systems::arith::ARITH_EXPAND)
            .add(&CONVERT_NVVM_TO_LLVM);
        pipeline
            .add(Pass::with_options(&NVVM_ATTACH_TARGET, &target)?)
            .nest(device)
            .add(Pass::with_options(&GPU_TO_LLVM, &host)?);
        clean(pipeline.add(Pass::with_options(&GPU_MODULE_TO_BINARY, &format!("format={{{format}}}"))?));
        Ok(pipeline)
    }
}

static TRIPLE: PassOption<String> = PassOption::new("cubin-triple", "nvptx64-nvidia-cuda", "The target triple");
static CHIP: PassOption<String> = PassOption::new("cubin-chip", "sm_50", "The chip");
static FEATURES: PassOption<String> = PassOption::new("cubin-features", "", "LLVM's target features");
static FORMAT: PassOption<String> =
    PassOption::new("cubin-format", "fatbin", "How far to compile: llvm, isa, bin or fatbin");
static LEVEL: PassOption<u32> = PassOption::new("opt-level", "2", "The optimization level");
static PTXAS: PassOption<String> = PassOption::new("ptxas-cmd-options", "", "A command line for `ptxas`");
static INDEX_WIDTH: PassOption<u32> = PassOption::new("index-bitwidth", "64", "The width of `index` in kernels");
static BARE_KERNELS: PassOption<bool> =
    PassOption::new("kernel-bare-ptr-calling-convention", "false", "Pass a memref to a kernel as a pointer");
static BARE_HOST: PassOption<bool> =
    PassOption::new("host-bare-ptr-calling-convention", "false", "Pass a memref to a host function as a pointer");

/// Runs an [`NvvmPipeline`].
pub static GPU_LOWER_TO_NVVM_PIPELINE: PassDef = PassDef::new(
    "gpu-lower-to-nvvm-pipeline",
    "Lower a program with launches to the llvm dialect and binaries for NVIDIA",
    |pass| {
        let [triple, chip, features, format, ptxas_options] =
            [&TRIPLE, &CHIP, &FEATURES, &FORMAT, &PTXAS].map(|option| pass.option(option).clone());
        let [level, index_width] = [&LEVEL, &INDEX_WIDTH].map(|option| *pass.option(option));
        let [bare_kernel_pointers, bare_host_pointers] = [&BARE_KERNELS, &BARE_HOST].map(|option| *pass.option(option));
        let choices = NvvmPipeline {
            triple,
            chip,
            features,
            format,
            level,
            ptxas_options,
            index_width,
            bare_kernel_pointers,
            bare_host_pointers,
        };
        let pipeline =
            choices.build().map_err(|error| Diagnostic::error(pass.op.location(pass.ir), error.to_string()))?;
        pass.run_pipeline(&pipeline)
    },
)
.on(builtin::ModuleOp::DEF)
.options(&[&TRIPLE, &CHIP, &FEATURES, &FORMAT, &LEVEL, &PTXAS, &INDEX_WIDTH, &BARE_KERNELS, &BARE_HOST, &ROLLBACK]);
