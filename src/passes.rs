//! The passes and extensions of the families that are enabled, by the dialect that each starts from.

use tessir_core_dialects::schema::{count, join};
pub use tessir_core_systems::{affine, arith, bounds, func, memref, transforms};
use tessir_engine::{PassDef, Registry};
#[cfg(feature = "kernels")]
pub use tessir_kernel_systems as kernels;
#[cfg(feature = "llvm-dialects")]
pub use tessir_llvm_systems::llvm;
#[cfg(feature = "spirv-dialects")]
pub use tessir_spirv_systems::{spirv, to_spirv};
#[cfg(feature = "tensor-dialects")]
pub use tessir_tensor_systems::{bufferize, buffers, linalg, lower as tensor_programs, tensor};
#[cfg(feature = "transform-dialects")]
pub use tessir_transform_systems as transform;
pub use tessir_vector_systems as vector;

/// Passes that shape GPU programs, and give their modules targets.
#[cfg(feature = "gpu-dialects")]
pub mod gpu {
    pub use tessir_gpu_systems::*;
    #[cfg(feature = "llvm-dialects")]
    pub use tessir_llvm_systems::{NVVM_ATTACH_TARGET, ROCDL_ATTACH_TARGET};
    #[cfg(feature = "spirv-dialects")]
    pub use tessir_spirv_systems::SPIRV_ATTACH_TARGET;
}

/// The lowerings to the `llvm` dialect.
#[cfg(feature = "llvm-dialects")]
pub mod to_llvm {
    pub use tessir_llvm_systems::to_llvm::*;

    /// The pipeline that lowers a module of any of Tessir's dialects to the `llvm` dialect, as `tessir-run` does.
    pub fn full_pipeline() -> tessir_engine::Pipeline {
        let mut pipeline = tessir_engine::Pipeline::on("builtin.module");
        #[cfg(feature = "tensor-dialects")]
        pipeline.add(&super::tensor_programs::LOWER_TENSORS);
        add_lowerings(&mut pipeline, &CONVERT_TO_LLVM);
        pipeline
    }
}

/// Passes over the `math` dialect.
pub mod math {
    pub use tessir_core_systems::math::*;
    #[cfg(feature = "llvm-dialects")]
    pub use tessir_llvm_systems::CONVERT_MATH_TO_FUNCS;
}

/// Passes over the `scf` dialect.
pub mod scf {
    pub use tessir_core_systems::scf::*;
    #[cfg(feature = "llvm-dialects")]
    pub use tessir_llvm_systems::CONVERT_SCF_TO_CF;
}

const FAMILIES: &[&[&PassDef]] = &[
    tessir_core_systems::PASSES,
    tessir_vector_systems::PASSES,
    #[cfg(feature = "tensor-dialects")]
    bufferize::PASSES,
    #[cfg(feature = "tensor-dialects")]
    buffers::PASSES,
    #[cfg(feature = "tensor-dialects")]
    linalg::PASSES,
    #[cfg(feature = "tensor-dialects")]
    tensor::PASSES,
    #[cfg(feature = "tensor-dialects")]
    tensor_programs::PASSES,
    #[cfg(feature = "kernels")]
    kernels::PASSES,
    #[cfg(feature = "gpu-dialects")]
    tessir_gpu_systems::PASSES,
    #[cfg(feature = "llvm-dialects")]
    tessir_llvm_systems::PASSES,
    #[cfg(feature = "spirv-dialects")]
    tessir_spirv_systems::PASSES,
    #[cfg(feature = "transform-dialects")]
    transform::PASSES,
];

/// Every pass.
pub static PASSES: &[&PassDef] = &join::<{ count(FAMILIES) }, _>(FAMILIES);

/// A registry of every extension but the translations to LLVM IR and the GPU targets, and of no dialect.
pub fn all_extensions() -> Registry {
    let mut registry = Registry::new();
    registry.append(&tessir_core_systems::extensions());
    registry.add_extension(tessir_vector_systems::value_bounds_extension());
    #[cfg(feature = "gpu-dialects")]
    registry.add_extension(tessir_gpu_systems::value_bounds_extension());
    #[cfg(feature = "tensor-dialects")]
    registry.append(&tessir_tensor_systems::extensions());
    #[cfg(all(feature = "tensor-dialects", feature = "gpu-dialects"))]
    registry.add_extension(gpu_deallocation());
    #[cfg(feature = "llvm-dialects")]
    registry.append(&tessir_llvm_systems::extensions());
    #[cfg(feature = "transform-dialects")]
    registry.append(&transform::extensions()).add_extension(transform::stock_passes(PASSES));
    registry
}

/// Neither family knows the other, so the extension that joins them is here.
#[cfg(all(feature = "tensor-dialects", feature = "gpu-dialects"))]
fn gpu_deallocation() -> tessir_engine::Extension {
    use tessir_engine::OpKind;
    use tessir_gpu_dialects::gpu::{DEALLOCATION, DIALECT, TerminatorOp};

    tessir_engine::Extension::new(DEALLOCATION).needs(&[&DIALECT]).run(|changes| {
        changes.attach(&DIALECT, tessir_core_dialects::promises::Deallocates);
        changes.attach(TerminatorOp::DEF, buffers::Deallocation::Exit);
        Ok(())
    })
}
