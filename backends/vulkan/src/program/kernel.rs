//! From a `gpu.func` to a SPIR-V binary for a device.

use tessir_core_dialects::func;
use tessir_core_systems::{affine, arith, memref, scf, transforms};
use tessir_engine::interned::AttrKind;
use tessir_engine::*;
use tessir_gpu_dialects::gpu;
use tessir_spirv_dialects::spirv::spec::Capability;
use tessir_spirv_dialects::spirv::{self, EntryPointAbi, TargetEnv};
use tessir_spirv_systems::spirv::{SPIRV_LOWER_ABI_ATTRS, SPIRV_UPDATE_VCE};
use tessir_spirv_systems::to_spirv;

use super::faults::{self, FaultSlot};
use super::signature::Parameter;
use super::{flatten, for_each_op, lavapipe, limits, pipeline, run_passes, shader};
use crate::Device;

/// What leaves only views that [`flatten`] knows, and ops that SPIR-V has.
static SIMPLIFYING: &[&PassDef] = &[
    &transforms::INLINE,
    &affine::LOWER_AFFINE,
    &memref::EXPAND_STRIDED_METADATA,
    &scf::SCF_FORALL_TO_FOR,
    &affine::LOWER_AFFINE,
    &arith::ARITH_EXPAND,
    &transforms::CANONICALIZE,
];

/// A kernel that lacks only the size of its blocks. That is a constant of a shader, so each size gets its own.
pub(super) struct Kernel {
    /// It holds one `gpu.module`, with the flattened kernel as its only function.
    module: Module,
    pub(super) entry_point: String,
    pub(super) parameters: Vec<Parameter>,
}

impl Kernel {
    /// Compiles what `launch`, an op of `ir`, names among the symbols of `top`.
    pub(super) fn compile(top: &Body, ir: &Body, launch: gpu::LaunchFuncOp, device: &Device) -> Result<Self> {
        let cx = top.context();
        let AttrKind::SymbolRef(container, &[name]) = launch.kernel(ir).kind(cx) else {
            return Err(launch.error(ir, "must name a kernel of a 'gpu.module'"));
        };
        let mut symbols = top.entry().into_iter().flat_map(|block| block.ops(top));
        let container = symbols.find(|op| op.is::<gpu::ModuleOp>(top) && op.symbol_name(top) == Some(container));
        let container = container
            .ok_or_else(|| launch.error(ir, "needs its kernel in a 'gpu.module' of the top module to run on Vulkan"))?;
        if !device.target_env().allows_capability(Capability::Int64) {
            let name = device.name();
            return Err(
                launch.error(ir, format_args!("cannot run on {name}, which lacks the 64-bit integers of `index`"))
            );
        }
        let parameter = |ty| {
            let kinds = "an index, i1, an integer of 8 to 64 bits, f16, f32, f64, \
                or a ranked and strided memref of these or of vectors of 2 or 4";
            Parameter::of(cx, ty).ok_or_else(|| {
                Diagnostic::error(
                    launch.location(ir),
                    format!("a Vulkan kernel cannot take a value of type {}; it takes {kinds}", ty.display(cx)),
                )
            })
        };
        let parameters = launch.kernel_operands(ir).types().map(parameter).collect::<Result<Vec<_>>>()?;
        let memref_count = parameters.iter().filter(|parameter| matches!(parameter, Parameter::Memref { .. })).count();
        device.check_bindings(1 + memref_count).map_err(|error| {
            Diagnostic::error(
                launch.location(ir),
                format!("this kernel {error}; each memref is one, and all scalars together another"),
            )
        })?;

        let mut module = Module::new(cx);
        let block = module.body().entry().expect("a module has a block");
        let mut mapping = Mapping::default();
        Snapshot::of_ops(top, [container]).insert_at(module.body_mut(), Position::End(block), &mut mapping);
        let kernel =
            simplify(&mut module, mapping.op(container).expect("it has been copied"), name, device).and_then(|()| {
                let kernel = Self { module, entry_point: name.text(cx).into(), parameters };
                // A kernel that the device cannot run is reported before the program starts.
                kernel.binary(device, [1; 3]).map(|_| kernel)
            });
        kernel.map_err(|error| {
            error.with_note(launch.location(ir), format!("in this kernel, for the Vulkan device {}", device.name()))
        })
    }

    pub(super) fn binary(&self, device: &Device, block_size: [u32; 3]) -> Result<Vec<u32>> {
        let cx = self.module.ir().context();
        let mut module = self.module.clone();
        let mut abi = EntryPointAbi::default();
        abi.workgroup_size = Some(block_size.map(|size| size as i32).into());
        for_each_op(module.body_mut(), &mut |ir, op| {
            if op.is::<gpu::FuncOp>(ir) {
                ir.set_attr(op, EntryPointAbi::NAME, Some(abi.attr(cx)));
            }
        });
        let conversion = Pass::with_options(&to_spirv::CONVERT_GPU_TO_SPIRV, "use-64bit-index");
        let mut passes = Pipeline::on("builtin.module");
        passes.add(conversion.expect("the pass has this option"));
        passes.nest(pipeline(spirv::ModuleOp::DEF.name(), &[&SPIRV_LOWER_ABI_ATTRS, &SPIRV_UPDATE_VCE]));
        PassManager::new(passes).run(&mut module)?;
        limits::check(module.body(), device.target_env(), device.has_extended_subgroup_types())?;
        shader::fit(cx, module.body_mut(), device);
        tessir_spirv::serialize(&module, &Default::default())
    }
}

fn simplify(module: &mut Module, container: Op, name: Ident, device: &Device) -> Result {
    let cx = module.ir().context().clone();
    let top = module.op();
    let target = Some(device.target_env().attr(&cx));
    module.ir_mut().set_attr(top, TargetEnv::NAME, target);
    module.body_mut().set_attr(container, TargetEnv::NAME, target);
    module.body_mut().set_prop(container, gpu::ModuleOp::TARGETS, None);
    run_passes(module, SIMPLIFYING)?;

    let location = container.location(module.body());
    let ir = container.body_mut(module.body_mut());
    let functions = ir.walk().filter(|op| op.is::<gpu::FuncOp>(ir) || op.is::<func::FuncOp>(ir));
    let (kernels, others): (Vec<_>, Vec<_>) = functions.partition(|op| op.symbol_name(ir) == Some(name));
    let kernel = kernels.first().and_then(|op| op.cast::<gpu::FuncOp>(ir));
    let kernel = kernel.ok_or_else(|| Diagnostic::error(location, "a kernel must be a 'gpu.func' to run on Vulkan"))?;
    let body = kernel.body(ir);
    if let Some(call) = body.walk().find(|op| op.is::<func::CallOp>(body)) {
        return Err(call.error(
            body,
            "cannot be inlined, which a call in a Vulkan kernel must be; \
            its callee needs a body of one block, and neither recursion nor `no_inline`",
        ));
    }
    ir.erase_ops(&others);
    ir.set_prop(*kernel, gpu::FuncOp::KNOWN_BLOCK_SIZE, None);
    let slot_count = flatten::flatten(&cx, ir, kernel, device.target_env())?;
    let body = kernel.body_mut(ir);
    let slots = body.entry().expect("a kernel has a block").arg(body, 0);
    let slot = FaultSlot { slots, position: slot_count };
    faults::check_shuffles(&cx, body, slot, device.target_env().limits.subgroup_size);
    if device.is_lavapipe() {
        lavapipe::add_probe(&cx, body, slot);
    }
    run_passes(module, &[&transforms::CANONICALIZE, &transforms::CSE])
}
