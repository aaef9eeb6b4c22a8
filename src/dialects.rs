//! The dialects of the families that are enabled: their ops, types and attributes, with syntax, verifiers and folds.

pub use tessir_core_dialects::{
    affine, arith, cf, complex, destination, func, index, keyword_params, lowering, math, memref, mixed, params,
    promises, records, regions, scf, schema, ub,
};
use tessir_engine::{DialectDef, Registry};
#[cfg(feature = "gpu-dialects")]
pub use tessir_gpu_dialects::gpu;
#[cfg(feature = "llvm-dialects")]
pub use tessir_llvm_dialects::{dlti, llvm, nvvm, rocdl};
#[cfg(feature = "spirv-dialects")]
pub use tessir_spirv_dialects::spirv;
#[cfg(feature = "tensor-dialects")]
pub use tessir_tensor_dialects::{bufferization, linalg, tensor};
#[cfg(feature = "transform-dialects")]
pub use tessir_transform_dialects::{irdl, pdl, pdl_interp, transform};
pub use tessir_vector_dialects::vector;

static FAMILIES: &[&[&DialectDef]] = &[
    tessir_core_dialects::DIALECTS,
    tessir_vector_dialects::DIALECTS,
    #[cfg(feature = "tensor-dialects")]
    tessir_tensor_dialects::DIALECTS,
    #[cfg(feature = "gpu-dialects")]
    tessir_gpu_dialects::DIALECTS,
    #[cfg(feature = "llvm-dialects")]
    tessir_llvm_dialects::DIALECTS,
    #[cfg(feature = "spirv-dialects")]
    tessir_spirv_dialects::DIALECTS,
    #[cfg(feature = "transform-dialects")]
    tessir_transform_dialects::DIALECTS,
];

/// A registry of every dialect, and of no extension.
pub fn all_dialects() -> Registry {
    let mut registry = Registry::new();
    for dialect in FAMILIES.iter().copied().flatten() {
        registry.add_dialect(dialect);
    }
    registry
}
