//! The passes that lower device and host code.

use tessir_core_dialects::func;
use tessir_engine::pass::{OptionValue, PassOption};
use tessir_engine::rewrite::{ConversionTarget, Greedy, Legality};
use tessir_engine::*;
use tessir_gpu_dialects::gpu;
use tessir_llvm_dialects::llvm::{self, attr_names};
use tessir_llvm_dialects::{nvvm, rocdl};

use super::super::passes::{BARE_POINTERS, INDEX_BITWIDTH, ROLLBACK, with_index_width};
use super::super::types::Options;
use super::super::{extensions, lowering};
use super::{Runtime, Side};

/// AMD's data layout, as LLVM 22 has it.
const AMD_LAYOUT: &str = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-\
    p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-\
    v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9";

impl OptionValue for Runtime {
    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "unknown" => Ok(Self::Unknown),
            "HIP" => Ok(Self::Hip),
            "OpenCL" => Ok(Self::OpenCl),
            _ => Err("unknown, HIP or OpenCL".into()),
        }
    }
}

/// The name of an AMD chip. All chips get the same ops, so it is only checked.
struct Chipset;

impl OptionValue for Chipset {
    fn parse(text: &str) -> Result<Self, String> {
        let version = text
            .strip_prefix("gfx")
            .filter(|version| version.len() >= 3 && version.bytes().all(|digit| digit.is_ascii_hexdigit()));
        version.map(|_| Self).ok_or_else(|| "a chip such as gfx90a".into())
    }
}

static ALLOWED: PassOption<Vec<String>> =
    PassOption::new("allowed-dialects", "", "Lower only these dialects, besides gpu");
static HAS_REDUX: PassOption<bool> =
    PassOption::new("has-redux", "false", "Use the reduction instruction of sm_80 and later chips");
static CHIPSET: PassOption<Chipset> = PassOption::new("chipset", "gfx000", "The chip that the code will run on");
static RUNTIME: PassOption<Runtime> =
    PassOption::new("runtime", "unknown", "What implements `gpu.printf`: HIP or OpenCL");
static BARE_HOST: PassOption<bool> =
    PassOption::new("use-bare-pointers-for-host", "false", "Pass a memref to a function as a pointer to its data");
static BARE_KERNELS: PassOption<bool> =
    PassOption::new("use-bare-pointers-for-kernels", "false", "Pass a memref to a kernel as a pointer to its data");
static SIZES: PassOption<bool> = PassOption::new(
    "intersperse-sizes-for-kernels",
    "false",
    "With bare pointers, pass each memref's size in bytes after it",
);

/// Lowers all of a `gpu.module` to the `llvm` and `nvvm` dialects.
pub static CONVERT_GPU_TO_NVVM: PassDef =
    PassDef::new("convert-gpu-to-nvvm", "Lower device code to the llvm and nvvm dialects", |pass| {
        lower_device(pass, Side::Nvidia { has_redux: *pass.option(&HAS_REDUX) })
    })
    .on(gpu::ModuleOp::DEF)
    .builds(&[&llvm::DIALECT, &nvvm::DIALECT])
    .brings(extensions)
    .options(&[&INDEX_BITWIDTH, &HAS_REDUX, &BARE_POINTERS, &ALLOWED, &ROLLBACK]);

/// Lowers all of a `gpu.module` to the `llvm` and `rocdl` dialects.
pub static CONVERT_GPU_TO_ROCDL: PassDef =
    PassDef::new("convert-gpu-to-rocdl", "Lower device code to the llvm and rocdl dialects", |pass| {
        if pass.op.attr(pass.ir, attr_names::DATA_LAYOUT).is_none() {
            let layout = Attr::string(pass.cx(), AMD_LAYOUT);
            pass.ir.set_attr(pass.op, attr_names::DATA_LAYOUT, Some(layout));
        }
        lower_device(pass, Side::Amd { runtime: *pass.option(&RUNTIME) })
    })
    .on(gpu::ModuleOp::DEF)
    .builds(&[&llvm::DIALECT, &rocdl::DIALECT])
    .brings(extensions)
    .options(&[&CHIPSET, &INDEX_BITWIDTH, &BARE_POINTERS, &RUNTIME, &ALLOWED]);

/// Lowers all but the `gpu.module`s to the `llvm` dialect, with calls of the `mgpu` functions. `gpu.launch_func` stays,
/// with lowered operands, for the handler of its binary to translate.
pub static GPU_TO_LLVM: PassDef =
    PassDef::new("gpu-to-llvm", "Lower host code to the llvm dialect and calls of a GPU runtime", |pass| {
        let side = Side::Host { bare_kernel_pointers: *pass.option(&BARE_KERNELS), passes_sizes: *pass.option(&SIZES) };
        simplify(pass)?;
        let options = Options { gpu: Some(side), bare_pointers: *pass.option(&BARE_HOST), ..Options::default() };
        lowering::run(pass, options, &lowering::target_for(&[]).op_by(gpu::LaunchFuncOp::DEF, launch_legality))
    })
    .on(builtin::ModuleOp::DEF)
    .builds(&[&llvm::DIALECT])
    .brings(extensions)
    .options(&[&BARE_HOST, &BARE_KERNELS, &SIZES]);

/// As in MLIR, these passes start by folding ops and erasing dead ones.
fn simplify(pass: &mut PassContext<'_>) -> Result {
    let patterns = Patterns::new();
    pass.map_bodies(|body| Ok(Greedy::new(&patterns).run(body.cx(), body.ir))).map(drop)
}

fn lower_device(pass: &mut PassContext<'_>, side: Side) -> Result {
    let allowed = lowering::dialects_named(pass, &ALLOWED)?;
    simplify(pass)?;
    let ir = pass.body_mut();
    for function in ir.walk().filter(|op| op.is::<func::FuncOp>(ir)).collect::<Vec<_>>() {
        ir.set_attr(function, attr_names::EMIT_C_INTERFACE, Some(Attr::UNIT));
    }
    let options = Options { gpu: Some(side), bare_pointers: *pass.option(&BARE_POINTERS), ..with_index_width(pass)? };
    let intrinsic_legality =
        move |ir: &Body, op: Op| if side.lowering(op.def(ir)).is_some() { Legality::Optional } else { Legality::Legal };
    let mut target = lowering::target_for(&allowed).dialect_by(&gpu::DIALECT, device_legality);
    if allowed.is_empty() || allowed.contains(&&llvm::DIALECT) {
        target = target.dialect_by(&llvm::DIALECT, intrinsic_legality);
    }
    lowering::run(pass, options, &target)?;
    // The first sweep has built intrinsics that a device lacks.
    lowering::run(pass, options, &ConversionTarget::new().dialect_by(&llvm::DIALECT, intrinsic_legality))
}

/// A launch stays, but its operands must be lowered.
fn launch_legality(ir: &Body, launch: Op) -> Legality {
    if launch.operands(ir).types().all(|ty| llvm::is_compatible(ir, ty)) {
        return Legality::Optional;
    }
    Legality::IllegalBecause(
        "each argument needs a type that LLVM has, or is a ranked memref with a numbered address space, \
         static for bare pointers",
    )
}

/// The legality of an op of `gpu` on a device.
fn device_legality(ir: &Body, op: Op) -> Legality {
    if op.is::<gpu::YieldOp>(ir) || op.is::<gpu::ReturnOp>(ir) || op.is::<gpu::ModuleOp>(ir) {
        return Legality::Optional;
    }
    Legality::IllegalBecause(if op.is::<gpu::FuncOp>(ir) {
        "its arguments need types that LLVM has; bare pointers, and workgroup and private memory, need static shapes"
    } else if op.is::<gpu::AllReduceOp>(ir) || op.is::<gpu::SubgroupReduceOp>(ir) {
        "mark it `uniform`, if all threads reach it together; a region must be one block, and clusters must fit in a \
         subgroup"
    } else if op.is::<gpu::PrintfOp>(ir) {
        "for AMD chips, give the option runtime=HIP or runtime=OpenCL; arguments have at most 64 bits"
    } else {
        "this target has no instruction for it on these types"
    })
}
