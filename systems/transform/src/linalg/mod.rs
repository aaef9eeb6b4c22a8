//! The extension `transform-linalg`: the ops that match and transform structured ops.

mod find;
mod forms;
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

const OPS: &[&[&tessir_engine::OpDef]] = &[find::OPS, forms::OPS, sizes::OPS, tile::OPS];

fn structured(ir: &Body, op: Op) -> Refusable<LinalgOp> {
    LinalgOp::of(ir, op).ok_or_else(|| "it is no structured op".into())
}
