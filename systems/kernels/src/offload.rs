//! `--compile-tensors-for-gpu`.

use tessir_core_dialects::func::{self, FuncOp};
use tessir_engine::interfaces::Visibility;
use tessir_engine::pass::{OptionValue, PassOption};
use tessir_engine::*;
use tessir_gpu_dialects::gpu;

use crate::emit::{Definitions, DeviceDefinitions};
use crate::plan::{Device, Program, Target};
use crate::{COMPILE_TENSORS, island, passes};

/// As [`COMPILE_TENSORS`], with kernels of the `gpu` dialect for all that the device can compute. Functions still take
/// and give memory of the host.
pub static COMPILE_TENSORS_FOR_GPU: PassDef =
    PassDef::new("compile-tensors-for-gpu", "Lower any tensor program to fused kernels for a GPU", run)
        .on(builtin::ModuleOp::DEF)
        .options(&[&FLOATS, &FUNCTIONS, &HOST_OPS]);

static FLOATS: PassOption<Floats> =
    PassOption::new("floats", "f16,bf16,f32,f64", "The floats that the device has; ops on others stay on the host");
static FUNCTIONS: PassOption<Floats> =
    PassOption::new("functions", "f16,bf16,f32,f64", "The floats for which it has functions such as log");
static HOST_OPS: PassOption<Vec<String>> =
    PassOption::new("host-ops", "", "Ops such as math.sin; what is or holds one stays on the host");

struct Floats(Vec<Type>);

impl OptionValue for Floats {
    fn parse(text: &str) -> Result<Self, String> {
        let float = |name: &str| match name.trim() {
            "f16" => Ok(Type::F16),
            "bf16" => Ok(Type::BF16),
            "f32" => Ok(Type::F32),
            "f64" => Ok(Type::F64),
            _ => Err("a list of f16, bf16, f32 and f64".to_owned()),
        };
        text.split_terminator(',').map(float).collect::<Result<_, _>>().map(Self)
    }
}

fn run(pass: &mut PassContext<'_>) -> Result {
    let programs = if passes::prepare(pass)? && !changes_device(pass)? { replace_islands(pass)? } else { Vec::new() };
    pass.run_pipeline(Pipeline::new().add(&COMPILE_TENSORS))?;
    if programs.is_empty() {
        return Ok(());
    }
    // The functions get their bodies only now, so that the passes which free buffers leave the device's alone.
    let cx = pass.cx();
    pass.ir.set_attr(pass.op, gpu::CONTAINER_MODULE, Some(Attr::UNIT));
    let ir = pass.body_mut();
    let block = ir.entry().expect("it has functions");
    let functions: HashMap<Ident, FuncOp> =
        block.ops(ir).filter_map(|op| op.cast::<FuncOp>(ir)).map(|it| (it.sym_name(ir), it)).collect();
    let mut definitions = DeviceDefinitions::new(cx, ir, block);
    for (name, program) in &programs {
        definitions.define(ir, functions[name], program);
    }
    definitions.finish(ir);
    Ok(())
}

/// Whether the program may leave the device that its constants would be on.
fn changes_device(pass: &mut PassContext<'_>) -> Result<bool> {
    pass.fold_bodies(|body, inner: Vec<bool>| {
        let ir = &*body.ir;
        let mut choices = ir.live_ops().filter_map(|op| op.cast::<gpu::SetDefaultDeviceOp>(ir));
        Ok(inner.contains(&true) || choices.any(|choice| choice.dev_index(ir).constant_i64(ir) != Some(0)))
    })
}

/// Replaces each island by a call of a function that is only declared, and gives their names and programs.
fn replace_islands(pass: &mut PassContext<'_>) -> Result<Vec<(Ident, Program)>> {
    pass.append(Registry::new().add_dialect(&gpu::DIALECT).add_dialect(&func::DIALECT))?;
    let cx = pass.cx();
    let [floats, functions] = [&FLOATS, &FUNCTIONS].map(|option| pass.option(option).0.clone());
    let host_ops = pass.option(&HOST_OPS).clone();
    let target = Target::Device(Device { floats: &floats, functions: &functions, host_ops: &host_ops });
    let ir = pass.body_mut();
    let Some(block) = ir.entry() else { return Ok(Vec::new()) };
    let mut names = Definitions::new(cx, ir, block, false);
    let mut found = Vec::new();
    for function in block.ops(ir).filter_map(|op| op.cast(ir)).collect::<Vec<FuncOp>>() {
        island::replace_all(cx, function.body_mut(ir), target, &mut |program, inputs| {
            let name = names.fresh_name("tessir.offload");
            found.push((name, program, inputs.to_vec()));
            name
        });
    }
    let declare = |(name, program, inputs): (Ident, Program, Vec<Type>)| {
        let b = &mut Builder::new(cx, ir, Position::End(block), program.steps[0].location);
        let function = FuncOp::declare(b, name, FunctionType { inputs: &inputs, results: &[] });
        b.set_visibility(*function, Visibility::Private);
        (name, program)
    };
    Ok(found.into_iter().map(declare).collect())
}
