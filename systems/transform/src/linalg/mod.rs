//! The extension `transform-linalg`: the ops that match and transform structured ops.

mod find;
mod forms;
#[cfg(feature = "gpu")]
mod gpu;
mod matchers;
mod memory;
mod pack;
mod pad;
mod patterns;
mod sizes;
mod syntax;
mod tile;

use tessir_core_dialects::{affine, arith, cf, memref, scf, ub};
use tessir_tensor_dialects::linalg::{self, LinalgOp};
use tessir_tensor_dialects::{bufferization, tensor};
use tessir_tensor_systems::tiling::Refusable;
use tessir_vector_dialects::vector;

use crate::prelude::*;

/// A registry of this module's extensions.
pub fn extensions() -> Registry {
    let generated = [
        &affine::DIALECT,
        &arith::DIALECT,
        &bufferization::DIALECT,
        &cf::DIALECT,
        #[cfg(feature = "gpu")]
        &tessir_gpu_dialects::gpu::DIALECT,
        &linalg::DIALECT,
        &memref::DIALECT,
        &scf::DIALECT,
        &tensor::DIALECT,
        &ub::DIALECT,
        &vector::DIALECT,
    ];
    let mut registry = Registry::new();
    registry.add_extension(extension("transform-linalg", OPS, &generated));
    registry
}

const OPS: &[&[&tessir_engine::OpDef]] = &[
    find::OPS,
    forms::OPS,
    #[cfg(feature = "gpu")]
    gpu::OPS,
    matchers::OPS,
    memory::OPS,
    pack::OPS,
    pad::OPS,
    patterns::OPS,
    sizes::OPS,
    tile::OPS,
];

fn structured(ir: &Body, op: Op) -> Refusable<LinalgOp> {
    LinalgOp::of(ir, op).ok_or_else(|| "it is no structured op".into())
}
