//! Tessir's passes, and the extensions that attach interfaces to dialects.

pub mod affine;
pub mod arith;
mod escape;
pub mod func;
pub mod gpu;
pub mod llvm;
pub mod math;
pub mod memref;
pub mod scf;
pub mod spirv;
pub mod to_llvm;
pub mod to_spirv;
pub mod transforms;

use tessir_engine::{PassDef, Registry, builtin};

/// Every pass.
#[rustfmt::skip]
pub static PASSES: &[&PassDef] = &[
    &affine::AFFINE_EXPAND_INDEX_OPS,
    &affine::AFFINE_LOOP_NORMALIZE,
    &affine::AFFINE_LOOP_TILE,
    &affine::AFFINE_LOOP_UNROLL,
    &affine::LOWER_AFFINE,
    &arith::ARITH_EXPAND,
    &gpu::CONVERT_PARALLEL_LOOPS_TO_GPU,
    &gpu::GPU_ASYNC_REGION,
    &gpu::GPU_KERNEL_OUTLINING,
    &gpu::GPU_LAUNCH_SINK_INDEX_COMPUTATIONS,
    &gpu::GPU_MAP_PARALLEL_LOOPS,
    &gpu::GPU_MODULE_TO_BINARY,
    &gpu::NVVM_ATTACH_TARGET,
    &gpu::ROCDL_ATTACH_TARGET,
    &gpu::SPIRV_ATTACH_TARGET,
    &math::CONVERT_MATH_TO_FUNCS,
    &math::CONVERT_MATH_TO_LIBM,
    &math::MATH_EXPAND_OPS,
    &memref::EXPAND_REALLOC,
    &memref::EXPAND_STRIDED_METADATA,
    &memref::FOLD_MEMREF_ALIAS_OPS,
    &memref::MEMREF_EXPAND,
    &scf::CONVERT_SCF_TO_CF,
    &scf::SCF_FORALL_TO_FOR,
    &scf::SCF_FORALL_TO_PARALLEL,
    &scf::SCF_FOR_TO_WHILE,
    &spirv::SPIRV_LOWER_ABI_ATTRS,
    &spirv::SPIRV_UPDATE_VCE,
    &to_llvm::CONVERT_ARITH_TO_LLVM,
    &to_llvm::CONVERT_CF_TO_LLVM,
    &to_llvm::CONVERT_COMPLEX_TO_LLVM,
    &to_llvm::CONVERT_FUNC_TO_LLVM,
    &to_llvm::CONVERT_GPU_TO_NVVM,
    &to_llvm::CONVERT_GPU_TO_ROCDL,
    &to_llvm::CONVERT_NVVM_TO_LLVM,
    &to_llvm::GPU_LOWER_TO_NVVM_PIPELINE,
    &to_llvm::GPU_TO_LLVM,
    &to_llvm::CONVERT_INDEX_TO_LLVM,
    &to_llvm::CONVERT_MATH_TO_LLVM,
    &to_llvm::CONVERT_TO_LLVM,
    &to_llvm::CONVERT_UB_TO_LLVM,
    &to_llvm::CONVERT_VECTOR_TO_LLVM,
    &to_llvm::FINALIZE_MEMREF_TO_LLVM,
    &to_spirv::CONVERT_ARITH_TO_SPIRV,
    &to_spirv::CONVERT_CF_TO_SPIRV,
    &to_spirv::CONVERT_FUNC_TO_SPIRV,
    &to_spirv::CONVERT_GPU_TO_SPIRV,
    &to_spirv::CONVERT_INDEX_TO_SPIRV,
    &to_spirv::CONVERT_MATH_TO_SPIRV,
    &to_spirv::CONVERT_MEMREF_TO_SPIRV,
    &to_spirv::CONVERT_SCF_TO_SPIRV,
    &to_spirv::CONVERT_UB_TO_SPIRV,
    &to_spirv::MAP_MEMREF_SPIRV_STORAGE_CLASS,
    &transforms::CANONICALIZE,
    &transforms::CONTROL_FLOW_SINK,
    &transforms::CSE,
    &transforms::GENERATE_RUNTIME_VERIFICATION,
    &transforms::INLINE,
    &transforms::LOOP_INVARIANT_CODE_MOTION,
    &transforms::MEM2REG,
    &transforms::RECONCILE_UNREALIZED_CASTS,
    &transforms::REMOVE_DEAD_VALUES,
    &transforms::SCCP,
    &transforms::SROA,
    &transforms::STRIP_DEBUGINFO,
    &transforms::SYMBOL_DCE,
    &transforms::SYMBOL_PRIVATIZE,
];

/// A registry of every extension but the translations to LLVM IR, and of no dialect.
pub fn all_extensions() -> Registry {
    let mut registry = Registry::new();
    registry.add_extension(builtin::casts_extension());
    registry.add_extension(func::inliner_extension());
    registry.add_extension(llvm::inliner_extension());
    registry.add_extension(llvm::memory_slot_extension());
    registry.add_extension(memref::memory_slot_extension());
    registry.add_extension(memref::runtime_verification_extension());
    registry.append(&to_llvm::extensions());
    registry
}
