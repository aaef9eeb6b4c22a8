//! `--tensors-to-kernels`, and the pipeline around it.

use tessir_core_dialects::func::FuncOp;
use tessir_core_dialects::{arith, cf, math, memref, scf};
use tessir_engine::pass::{AnyOption, OptionValue, PassOption};
use tessir_engine::*;
use tessir_llvm_dialects::llvm;
use tessir_tensor_dialects::{bufferization, linalg, tensor};
use tessir_tensor_systems::linalg::{CONVERT_ELEMENTWISE_TO_LINALG, LINALG_DECOMPOSE_OPS};
use tessir_tensor_systems::lower::LOWER_TENSORS;
use tessir_vector_dialects::vector;

use crate::emit::Definitions;
use crate::island;
use crate::plan::{Processor, Target};

/// The passes of this crate.
pub static PASSES: &[&PassDef] =
    &[&COMPILE_TENSORS, &crate::COMPILE_TENSORS_FOR_GPU, &crate::PARALLEL_LOOPS_TO_THREADS, &TENSORS_TO_KERNELS];

/// Replaces the structured ops on tensors by calls of fused kernels. The result calls Tessir's run time.
pub static TENSORS_TO_KERNELS: PassDef =
    PassDef::new("tensors-to-kernels", "Fuse the ops on tensors into vectorized, parallel kernels", to_kernels)
        .on(builtin::ModuleOp::DEF)
        .options(OPTIONS);

/// As [`LOWER_TENSORS`], with kernels in place of plain loops wherever there can be one.
pub static COMPILE_TENSORS: PassDef =
    PassDef::new("compile-tensors", "Lower any tensor program to fast code on buffers", compile)
        .on(builtin::ModuleOp::DEF)
        .options(OPTIONS);

static OPTIONS: &[&dyn AnyOption] = &[&VECTORS, &PROFILE];
static VECTORS: PassOption<Processor> =
    PassOption::new("vectors", "host", "The vector registers to plan for: host, sse, avx2, avx512 or neon");
static PROFILE: PassOption<bool> = PassOption::new("profile", "false", "Have the run time measure each kernel");

static BUILT: &[&DialectDef] = &[
    &arith::DIALECT,
    &bufferization::DIALECT,
    &cf::DIALECT,
    &llvm::DIALECT,
    &math::DIALECT,
    &memref::DIALECT,
    &scf::DIALECT,
    &tensor::DIALECT,
    &vector::DIALECT,
];

impl OptionValue for Processor {
    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "host" => Ok(Self::host()),
            "sse" => Ok(Self::SSE),
            "avx2" => Ok(Self::AVX2),
            "avx512" => Ok(Self::AVX512),
            "neon" => Ok(Self::NEON),
            _ => Err("one of host, sse, avx2, avx512, neon".into()),
        }
    }
}

fn has_tensor_ops(pass: &mut PassContext<'_>) -> Result<bool> {
    pass.fold_bodies(|body, inner: Vec<bool>| {
        let ir = &*body.ir;
        let is_on_tensors = |op: Op| {
            [&linalg::DIALECT, &tensor::DIALECT].contains(&op.def(ir).dialect())
                || op.has(ir, Traits::ELEMENTWISE) && op.results(ir).types().any(|ty| ty.is_tensor(ir))
        };
        Ok(inner.contains(&true) || ir.live_ops().any(is_on_tensors))
    })
}

fn compile(pass: &mut PassContext<'_>) -> Result {
    to_kernels(pass)?;
    pass.run_pipeline(Pipeline::new().add(&LOWER_TENSORS))
}

/// Gets the module ready for finding islands, and tells whether it may have any.
pub(crate) fn prepare(pass: &mut PassContext<'_>) -> Result<bool> {
    if !has_tensor_ops(pass)? {
        return Ok(false);
    }
    pass.run_pipeline(Pipeline::new().add(&LINALG_DECOMPOSE_OPS).add(&CONVERT_ELEMENTWISE_TO_LINALG))?;
    let mut registry = Registry::new();
    BUILT.iter().for_each(|dialect| _ = registry.add_dialect(dialect));
    pass.append(&registry)?;
    Ok(true)
}

fn to_kernels(pass: &mut PassContext<'_>) -> Result {
    if !prepare(pass)? {
        return Ok(());
    }
    let cx = pass.cx();
    let target = Target::Processor(*pass.option(&VECTORS));
    let is_profiled = *pass.option(&PROFILE);
    let ir = pass.body_mut();
    let Some(block) = ir.entry() else { return Ok(()) };
    let functions: Vec<FuncOp> = block.ops(ir).filter_map(|op| op.cast(ir)).collect();
    let mut definitions = Definitions::new(cx, ir, block, is_profiled);
    for function in functions {
        let mut programs = Vec::new();
        island::replace_all(cx, function.body_mut(ir), target, &mut |program, _| {
            let name = definitions.fresh_name("tessir.run");
            programs.push((name, program));
            name
        });
        for (name, program) in programs {
            definitions.define(ir, name, &program);
        }
    }
    definitions.finish(ir);
    Ok(())
}
