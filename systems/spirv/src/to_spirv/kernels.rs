//! `--convert-gpu-to-spirv`.

use tessir_core_dialects::func;
use tessir_engine::rewrite::{ConversionTarget, Legality};
use tessir_engine::*;
use tessir_gpu_dialects::gpu;
use tessir_spirv_dialects::spirv::spec::{AddressingModel, Capability, MemoryModel};
use tessir_spirv_dialects::spirv::{self, Enumerant, TargetEnv};

use super::globals::Globals;
use super::lowering::lower_body;
use super::passes::{WIDE_INDEX, extensions, target_around, with_index};
use super::types::{Options, Target};

/// Makes a `spirv.module` of each `gpu.module`: beside it for Vulkan, and inside it for OpenCL.
pub static CONVERT_GPU_TO_SPIRV: PassDef =
    PassDef::new("convert-gpu-to-spirv", "Make a SPIR-V module of each GPU module", |pass| {
        let options = Options { is_device_module: true, ..with_index(pass) };
        let inlining = Pipeline::new().add(&tessir_core_systems::transforms::INLINE).clone();
        pass.load_pipeline(&inlining)?;
        pass.map_bodies(|body| convert_modules(body, options, &inlining)).map(drop)
    })
    .builds(&[&spirv::DIALECT, &func::DIALECT])
    .brings(extensions)
    .options(&[&WIDE_INDEX]);

/// The attribute that `module` has for its target, itself or among its targets.
pub(super) fn own_target(ir: &Body, module: Op) -> Option<Attr> {
    let listed = module.cast::<gpu::ModuleOp>(ir).and_then(|module| module.targets(ir)).unwrap_or_default();
    listed
        .iter()
        .copied()
        .chain(module.attr(ir, TargetEnv::NAME))
        .find(|attr| attr.params(ir, TargetEnv::ATTR).is_some())
}

fn target_for(body: &BodyContext<'_>, options: Options) -> Target {
    let mut target = Target::new(target_around(body), options, body.ir.view().clone());
    let mut needs_words = false;
    body.ir.walk_nested(&mut |ir, op| needs_words |= super::atomic::needs_words(&target.env, ir, op));
    let kernels =
        body.ir.walk().filter_map(|op| op.cast::<gpu::FuncOp>(body.ir)).filter(|func| func.is_kernel(body.ir));
    let sizes: Vec<_> = kernels.map(|func| super::gpu::workgroup_size(body.ir, func)).collect();
    target.workgroup_size =
        sizes.first().copied().flatten().filter(|&first| sizes.iter().all(|&own| own == Some(first)));
    target.options.floats_as_bits = needs_words;
    target
}

fn lower_module(body: &mut BodyContext<'_>, options: Options) -> Result<TargetEnv> {
    let target = target_for(body, options);
    let earlier: Vec<Op> = body.ir.walk().filter(|op| op.is::<spirv::ModuleOp>(body.ir)).collect();
    if let Some(op) = earlier.first() {
        return Err(op.error(body.ir, "shows that its 'gpu.module' has been converted already"));
    }
    let is_function = |op: &Op| op.is::<gpu::FuncOp>(body.ir) || op.is::<func::FuncOp>(body.ir);
    let functions: Vec<Op> = body.ir.walk().filter(is_function).collect();
    let legality = ConversionTarget::new().others(Legality::Illegal).dialect(&spirv::DIALECT, Legality::Legal);
    let globals = body.map_children(&functions, |body| lower_body(body, &target, &legality, Globals::default()))?;
    lower_body(body, &target, &legality, globals.into_iter().collect())?;
    Ok(target.env)
}

/// Whether a call in a module takes or gives a memref, which a shader cannot do.
fn passes_memrefs(module: &Body) -> bool {
    let mut found = false;
    module.walk_nested(&mut |ir, op| {
        found |=
            op.is::<func::CallOp>(ir) && op.operands(ir).chain(op.results(ir)).any(|value| value.ty(ir).is_memref(ir));
    });
    found
}

/// Converts the GPU modules that are directly in `body`.
fn convert_modules(body: &mut BodyContext<'_>, options: Options, inlining: &Pipeline) -> Result {
    let cx = body.cx();
    let ir = &mut *body.ir;
    let modules: Vec<gpu::ModuleOp> = ir.walk().filter_map(|op| op.cast(ir)).collect();
    if modules.is_empty() {
        return Ok(());
    }
    let mut taken: HashSet<Ident> = ir.walk().filter_map(|op| op.symbol_name(ir)).collect();
    let copies: Vec<Op> = modules
        .iter()
        .map(|&module| ir.clone_op(*module, Position::Before(*module), &mut Mapping::default()))
        .collect();
    let with_pointers: Vec<Op> = copies.iter().copied().filter(|&copy| passes_memrefs(copy.body(ir))).collect();
    body.run_pipeline_on(&with_pointers, inlining)?;
    let envs =
        body.map_children(&copies, |body| lower_module(body, options)).inspect_err(|_| body.ir.erase_ops(&copies))?;
    for ((module, copy), env) in modules.into_iter().zip(copies).zip(envs) {
        let ir = &mut *body.ir;
        let allows = |capability| env.allows_capability(capability);
        let name = Ident::new(cx, [b"__spv__", module.sym_name(ir).bytes(cx)].concat());
        if !allows(Capability::Kernel) && !taken.insert(name) {
            return Err(module.error(ir, format_args!("cannot become @{}, for that name is taken", name.text(cx))));
        }
        let (addressing, memory) = match allows(Capability::Kernel) {
            true if options.index == Type::I64 => (AddressingModel::Physical64, MemoryModel::OpenCL),
            true => (AddressingModel::Physical32, MemoryModel::OpenCL),
            false if !allows(Capability::Shader) => {
                return Err(module.error(ir, "needs a 'spirv.target_env' with the capability Shader or Kernel"));
            }
            false if allows(Capability::PhysicalStorageBufferAddresses) => {
                (AddressingModel::PhysicalStorageBuffer64, MemoryModel::GLSL450)
            }
            false => (AddressingModel::Logical, MemoryModel::GLSL450),
        };
        ir.morph(
            copy,
            spirv::ModuleOp::DEF,
            &[Some(addressing.attr(cx)), Some(memory.attr(cx)), None, Some(name.into())],
        );
        ir.set_attr_dict(copy, None);
        ir.set_attr(copy, TargetEnv::NAME, own_target(ir, *module));
        if allows(Capability::Kernel) {
            nest(cx, ir, module, copy);
        }
    }
    Ok(())
}

/// Moves `converted` into `module`, where empty functions stay for the launches of its kernels to refer to.
fn nest(cx: &Context, ir: &mut Body, module: gpu::ModuleOp, converted: Op) {
    let copy = Snapshot::of_ops(ir, [converted]);
    ir.erase(converted);
    let ir = module.body_mut(ir);
    let Some(block) = ir.entry() else { return };
    for kernel in
        block.ops(ir).filter_map(|op| op.cast::<gpu::FuncOp>(ir)).filter(|func| func.is_kernel(ir)).collect::<Vec<_>>()
    {
        let (Some(name), inputs) = (kernel.symbol_name(ir), kernel.function_type(ir).inputs.to_vec()) else { continue };
        let b = &mut Builder::before(cx, ir, *kernel);
        let stub = func::FuncOp::declare(b, name, FunctionType { inputs: &inputs, results: &[] });
        b.set_prop(*stub, func::FuncOp::SYM_VISIBILITY, None);
        b.set_attr(*stub, gpu::KERNEL, Some(Attr::UNIT));
        let entry = stub.add_entry_block(b);
        func::ReturnOp::build(&mut b.inside(*stub, entry), &[]);
        b.erase(*kernel);
    }
    copy.insert_at(ir, Position::start(ir, block), &mut Mapping::default());
}
