//! Lowering to the `spirv` dialect, for the device that `spirv.target_env` describes.
//!
//! Each op's lowering is the interface [`LowerToSpirv`], which an extension such as `arith-to-spirv` attaches.
//! Functions are lowered in parallel; the global variables that they need are added to their modules afterwards, in
//! source order. The lowering of another dialect's type is the interface [`LowerTypeToSpirv`].
//!
//! An integer that the device lacks lives in the low bits of a wider one. The other bits mean nothing, so an op that
//! would see them extends its operands first. A float that it lacks lives in an `f32`, and is rounded after each op.

mod access;
mod arith;
mod atomic;
mod casts;
mod control;
mod exponentials;
mod func;
mod globals;
mod gpu;
mod kernels;
mod lowering;
mod math;
mod matrix;
mod memref;
mod numbers;
mod passes;
mod reduce;
mod storage_class;
mod types;
mod vector;

pub use kernels::CONVERT_GPU_TO_SPIRV;
pub use lowering::{LowerToSpirv, Lowering};
pub use passes::*;
pub use storage_class::MAP_MEMREF_SPIRV_STORAGE_CLASS;
pub use types::LowerTypeToSpirv;

use tessir_engine::OpDef;

/// A table of lowerings: `OpType => |op, c| ...`, where `op` has that type.
macro_rules! lowerings {
    ($($op:ty => $lower:expr),* $(,)?) => {
        &[$((
            <$op as tessir_engine::OpKind>::DEF,
            $crate::to_spirv::LowerToSpirv::new(|op, c| {
                let lower: fn($op, &mut $crate::to_spirv::Lowering<'_>) -> Option<()> = $lower;
                lower(<$op as tessir_engine::OpKind>::wrap(op), c)
            }),
        )),*]
    };
}

use lowerings;

type Table = &'static [(&'static OpDef, LowerToSpirv)];
