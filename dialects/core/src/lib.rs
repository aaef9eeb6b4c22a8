//! The dialects for functions, numbers, loops and buffers, and what other dialects are built from.

pub mod affine;
pub mod arith;
pub mod cf;
pub mod complex;
pub mod destination;
pub mod func;
pub mod index;
mod loop_syntax;
pub mod lowering;
pub mod math;
pub mod memref;
pub mod mixed;
pub mod promises;
pub mod regions;
pub mod scf;
pub mod schema;
pub mod segments;
pub mod ub;

/// The dialects of this crate.
pub static DIALECTS: &[&tessir_engine::DialectDef] = &[
    &affine::DIALECT,
    &arith::DIALECT,
    &cf::DIALECT,
    &complex::DIALECT,
    &func::DIALECT,
    &index::DIALECT,
    &math::DIALECT,
    &memref::DIALECT,
    &scf::DIALECT,
    &ub::DIALECT,
];
