//! The lowerings to the `spirv` dialect, and the passes on it.

mod attach_target;
pub mod spirv;
pub mod to_spirv;

pub use attach_target::SPIRV_ATTACH_TARGET;
use tessir_engine::PassDef;

/// The passes of this crate.
#[rustfmt::skip]
pub static PASSES: &[&PassDef] = &[
    &SPIRV_ATTACH_TARGET,
    &spirv::SPIRV_LOWER_ABI_ATTRS,
    &spirv::SPIRV_UPDATE_VCE,
    &to_spirv::CONVERT_ARITH_TO_SPIRV,
    &to_spirv::CONVERT_CF_TO_SPIRV,
    &to_spirv::CONVERT_FUNC_TO_SPIRV,
    &to_spirv::CONVERT_GPU_TO_SPIRV,
    &to_spirv::CONVERT_INDEX_TO_SPIRV,
    &to_spirv::CONVERT_MATH_TO_SPIRV,
    &to_spirv::CONVERT_MEMREF_TO_SPIRV,
    &to_spirv::CONVERT_SCF_TO_SPIRV,
    &to_spirv::CONVERT_UB_TO_SPIRV,
    &to_spirv::CONVERT_VECTOR_TO_SPIRV,
    &to_spirv::MAP_MEMREF_SPIRV_STORAGE_CLASS,
];
