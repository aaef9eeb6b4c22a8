//! Tessir's dialects: their ops, types and attributes, with syntax, verifiers and folds. Passes are elsewhere.

pub mod affine;
pub mod arith;
pub mod cf;
pub mod complex;
pub mod dlti;
pub mod func;
pub mod gpu;
pub mod index;
mod intrinsic;
pub mod llvm;
mod loop_syntax;
pub mod math;
pub mod memref;
pub mod mixed;
pub mod nvvm;
pub mod regions;
pub mod rocdl;
pub mod scf;
pub mod schema;
mod segments;
pub mod spirv;
pub mod ub;
pub mod vector;

use tessir_engine::{DialectDef, Registry};

static ALL: &[&DialectDef] = &[
    &affine::DIALECT,
    &arith::DIALECT,
    &cf::DIALECT,
    &complex::DIALECT,
    &dlti::DIALECT,
    &func::DIALECT,
    &gpu::DIALECT,
    &index::DIALECT,
    &llvm::DIALECT,
    &math::DIALECT,
    &memref::DIALECT,
    &nvvm::DIALECT,
    &rocdl::DIALECT,
    &scf::DIALECT,
    &spirv::DIALECT,
    &ub::DIALECT,
    &vector::DIALECT,
];

/// A registry of every dialect, and of no extension.
pub fn all_dialects() -> Registry {
    let mut registry = Registry::new();
    ALL.iter().for_each(|dialect| _ = registry.add_dialect(dialect));
    registry
}
