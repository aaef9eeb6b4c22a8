//! Lowering to the `llvm` dialect.
//!
//! Each op's lowering is the interface [`LowerToLlvm`], which an extension such as `arith-to-llvm` attaches, and that
//! of another dialect's type is [`LowerTypeToLlvm`]. Bodies are lowered in parallel; the declarations that they need
//! are added to their modules afterwards, in source order.

mod allocation;
mod arith;
mod cf;
mod complex;
mod declarations;
mod descriptor;
mod func;
mod gpu;
mod lowering;
mod math;
mod memref;
mod part;
mod passes;
mod real;
mod small_floats;
mod stack;
mod standard;
mod types;
mod vector;
mod views;

pub use gpu::{
    CONVERT_GPU_TO_NVVM, CONVERT_GPU_TO_ROCDL, CONVERT_NVVM_TO_LLVM, GPU_LOWER_TO_NVVM_PIPELINE, GPU_TO_LLVM,
    NvvmPipeline,
};
pub use lowering::{LowerToLlvm, Lowering};
pub use part::{Conventions, lower_part};
pub use passes::*;
pub use types::{LowerTypeToLlvm, lowered_type};
pub use vector::CONVERT_VECTOR_TO_LLVM;

use tessir_engine::{DialectDef, Extension, OpDef, OpKind, Pipeline, Registry, builtin};
use tessir_llvm_dialects::llvm::{self, LowersToLlvm};

/// An extension with the ID `id` that attaches the `lowerings` of the ops of `dialect`.
pub fn lowering_extension(
    id: &str,
    dialect: &'static DialectDef,
    lowerings: &'static [&'static [(&'static OpDef, LowerToLlvm)]],
) -> Extension {
    Extension::new(id).needs(&[dialect]).generates(&[&llvm::DIALECT]).run(move |changes| {
        changes.attach(dialect, LowersToLlvm);
        for &(def, lowering) in lowerings.iter().copied().flatten() {
            changes.attach(def, lowering);
        }
        Ok(())
    })
}

/// The extensions that lower Tessir's dialects to the `llvm` dialect.
pub fn extensions() -> Registry {
    let mut registry = Registry::new();
    for part in [
        passes::arith,
        passes::cf,
        passes::complex,
        passes::func,
        passes::index,
        passes::math,
        passes::memref,
        gpu::nvvm_extension,
        passes::ub,
        passes::vector,
    ] {
        registry.append(&part());
    }
    registry
}

/// The pipeline that lowers a module on buffers which has the host ops of `gpu`, and its kernels in binaries already.
pub fn gpu_host_pipeline() -> Pipeline {
    let mut pipeline = Pipeline::on(builtin::ModuleOp::DEF.name());
    add_lowerings(&mut pipeline, &GPU_TO_LLVM);
    pipeline
}

/// Adds the passes that lower a program on buffers, with `conversion` as the main one.
pub fn add_lowerings(pipeline: &mut Pipeline, conversion: &'static tessir_engine::PassDef) {
    let passes = [
        &tessir_vector_systems::LOWER_VECTOR,
        &tessir_core_systems::memref::EXPAND_REALLOC,
        &tessir_core_systems::memref::EXPAND_STRIDED_METADATA,
        &tessir_core_systems::affine::LOWER_AFFINE,
        &crate::CONVERT_SCF_TO_CF,
        &tessir_core_systems::arith::ARITH_EXPAND,
        // What LLVM has no intrinsic for is a call of the C library, and what that lacks too is expanded.
        &CONVERT_MATH_TO_LLVM,
        &tessir_core_systems::math::CONVERT_MATH_TO_LIBM,
        &crate::CONVERT_MATH_TO_FUNCS,
        &tessir_core_systems::math::MATH_EXPAND_OPS,
        conversion,
        &tessir_core_systems::transforms::RECONCILE_UNREALIZED_CASTS,
    ];
    for pass in passes {
        pipeline.add(pass);
    }
}

/// A table of lowerings: `OpType => |op, c| ...`, where `op` has that type.
macro_rules! lowerings {
    ($($op:ty $([$when:ident])? => $lower:expr),* $(,)?) => {
        &[$((
            <$op as tessir_engine::OpKind>::DEF,
            $crate::to_llvm::LowerToLlvm::new(|op, c| {
                let lower: fn($op, &mut $crate::to_llvm::Lowering<'_>) -> Option<()> = $lower;
                lower(<$op as tessir_engine::OpKind>::wrap(op), c)
            })$(.$when())?,
        )),*]
    };
}

use lowerings;

type Table = &'static [(&'static OpDef, LowerToLlvm)];
