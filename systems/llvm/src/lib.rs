//! The passes that build ops or attributes of the `llvm`, `nvvm` and `rocdl` dialects, and the extensions for those.

mod attach_target;
mod escape;
pub mod llvm;
mod math_to_funcs;
mod scf;
pub mod to_llvm;

pub use attach_target::{NVVM_ATTACH_TARGET, ROCDL_ATTACH_TARGET};
pub use math_to_funcs::CONVERT_MATH_TO_FUNCS;
pub use scf::CONVERT_SCF_TO_CF;
use tessir_engine::{PassDef, Registry};

/// The passes of this crate.
#[rustfmt::skip]
pub static PASSES: &[&PassDef] = &[
    &NVVM_ATTACH_TARGET,
    &ROCDL_ATTACH_TARGET,
    &CONVERT_MATH_TO_FUNCS,
    &CONVERT_SCF_TO_CF,
    &llvm::LLVM_LEGALIZE_FOR_EXPORT,
    &llvm::LLVM_REQUEST_C_WRAPPERS,
    &to_llvm::CONVERT_ARITH_TO_LLVM,
    &to_llvm::CONVERT_CF_TO_LLVM,
    &to_llvm::CONVERT_COMPLEX_TO_LLVM,
    &to_llvm::CONVERT_COMPLEX_TO_STANDARD,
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
];

/// A registry of this crate's extensions, and of no dialect.
pub fn extensions() -> Registry {
    let mut registry = Registry::new();
    registry.add_extension(llvm::inliner_extension());
    registry.add_extension(llvm::memory_slot_extension());
    registry.append(&to_llvm::extensions());
    registry
}
