//! `--gpu=cuda`: kernels become PTX for the card at hand, which its driver compiles.

use tessir::dialects::{gpu, nvvm};
use tessir::llvm::native::Machine;
use tessir::pass::{PassOption, PipelineError, Report};
use tessir::passes::{self, to_llvm};
use tessir::{Attr, Diagnostic, Ident, Module, OpKind, Pass, PassContext, PassDef, PassManager, Pipeline};
use tessir_cuda::Driver;

/// Compiles the kernels of `module`, and leaves the host's code as it is.
pub(super) fn compile(driver: &Driver, module: &mut Module, report: &mut Report) -> Result<(), Diagnostic> {
    let location = module.op().location(module.ir());
    let capability = driver.capability();
    let chip = chip_for(capability).ok_or_else(|| {
        Diagnostic::error(location, format!("LLVM has no chip as old as this card's sm_{capability}"))
    })?;
    let kernels = kernel_pipeline(&chip).map_err(|error| Diagnostic::error(location, error.to_string()))?;
    PassManager::new(kernels).run_reporting(module, report)
}

/// The latest chip that LLVM knows and the card can stand for. A driver compiles the PTX of any earlier chip.
fn chip_for(capability: u32) -> Option<String> {
    let is_known = |chip: &String| Machine::new("nvptx64-nvidia-cuda", chip, "", Default::default()).is_ok();
    (0..=capability.min(999)).rev().map(|version| format!("sm_{version}")).find(is_known)
}

/// Takes each launch's body to a `gpu.binary`, and leaves the host's code as it is.
fn kernel_pipeline(chip: &str) -> Result<Pipeline, PipelineError> {
    let mut pipeline = Pipeline::on("builtin.module");
    let mut device = Pipeline::on(gpu::ModuleOp::DEF.name());
    // NVIDIA's library has only the powers of floats whose exponents fit in 32 bits.
    device.add(Pass::with_options(&passes::math::CONVERT_MATH_TO_FUNCS, "min-width-of-fpowi-exponent=33")?);
    for pass in [
        &passes::memref::EXPAND_STRIDED_METADATA,
        &passes::affine::LOWER_AFFINE,
        &passes::scf::CONVERT_SCF_TO_CF,
        &passes::arith::ARITH_EXPAND,
        &to_llvm::CONVERT_GPU_TO_NVVM,
        &to_llvm::CONVERT_NVVM_TO_LLVM,
        &passes::transforms::RECONCILE_UNREALIZED_CASTS,
    ] {
        device.add(pass);
    }
    pipeline.add(&passes::gpu::GPU_LAUNCH_SINK_INDEX_COMPUTATIONS).add(&passes::gpu::GPU_KERNEL_OUTLINING).nest(device);
    pipeline.add(Pass::with_options(&CHOOSE_TARGETS, &format!("chip={chip}"))?);
    pipeline.add(Pass::with_options(&passes::gpu::GPU_MODULE_TO_BINARY, "format=isa")?);
    Ok(pipeline)
}

static CHIP: PassOption<String> = PassOption::new("chip", "sm_50", "The card's chip");

static CHOOSE_TARGETS: PassDef = PassDef::new("choose-cuda-targets", "Give each GPU module one target", choose_targets)
    .builds(&[&nvvm::DIALECT])
    .options(&[&CHIP]);

/// A module keeps its first `#nvvm.target`, or else gets the card's.
fn choose_targets(pass: &mut PassContext<'_>) -> tessir::Result {
    let cx = pass.cx();
    let mut card = nvvm::Target::new(pass.cx());
    card.chip = Ident::new(cx, pass.option(&CHIP));
    let ir = pass.body_mut();
    for module in ir.walk().filter_map(|op| op.cast::<gpu::ModuleOp>(ir)).collect::<Vec<_>>() {
        let own = module.targets(ir).unwrap_or_default().iter().find_map(|&target| nvvm::Target::of(cx, target));
        ir.set_prop(*module, gpu::ModuleOp::TARGETS, Some(Attr::array(cx, &[own.unwrap_or(card).attr(cx)])));
        ir.set_prop(*module, gpu::ModuleOp::OFFLOADING_HANDLER, None);
    }
    Ok(())
}
