//! The passes that work on any dialect or on the core dialects, and the extensions that attach interfaces to those.

pub mod affine;
pub mod arith;
pub mod bounds;
pub mod func;
pub mod math;
pub mod memref;
pub mod scf;
pub mod signatures;
pub mod transforms;

use tessir_engine::{PassDef, Registry, builtin};

/// The passes of this crate.
#[rustfmt::skip]
pub static PASSES: &[&PassDef] = &[
    &affine::AFFINE_DATA_COPY_GENERATE,
    &affine::AFFINE_EXPAND_INDEX_OPS,
    &affine::AFFINE_EXPAND_INDEX_OPS_AS_AFFINE,
    &affine::AFFINE_LOOP_COALESCING,
    &affine::AFFINE_LOOP_FUSION,
    &affine::AFFINE_LOOP_INVARIANT_CODE_MOTION,
    &affine::AFFINE_LOOP_NORMALIZE,
    &affine::AFFINE_LOOP_TILE,
    &affine::AFFINE_LOOP_UNROLL,
    &affine::AFFINE_LOOP_UNROLL_JAM,
    &affine::AFFINE_PARALLELIZE,
    &affine::AFFINE_PIPELINE_DATA_TRANSFER,
    &affine::AFFINE_RAISE_FROM_MEMREF,
    &affine::AFFINE_SCALREP,
    &affine::AFFINE_SIMPLIFY_MIN_MAX,
    &affine::AFFINE_SIMPLIFY_STRUCTURES,
    &affine::AFFINE_SUPER_VECTORIZE,
    &affine::LOWER_AFFINE,
    &arith::ARITH_EMULATE_UNSUPPORTED_FLOATS,
    &arith::ARITH_EMULATE_WIDE_INT,
    &arith::ARITH_EXPAND,
    &arith::ARITH_INT_RANGE_NARROWING,
    &arith::ARITH_UNSIGNED_WHEN_EQUIVALENT,
    &arith::INT_RANGE_OPTIMIZATIONS,
    &arith::MEMREF_EMULATE_WIDE_INT,
    &math::CONVERT_MATH_TO_LIBM,
    &math::MATH_EXPAND_OPS,
    &memref::AFFINE_FOLD_MEMREF_ALIAS_OPS,
    &memref::EXPAND_REALLOC,
    &memref::EXPAND_STRIDED_METADATA,
    &memref::FLATTEN_MEMREF,
    &memref::FOLD_MEMREF_ALIAS_OPS,
    &memref::MEMREF_EXPAND,
    &memref::NORMALIZE_MEMREFS,
    &scf::SCF_FORALL_TO_FOR,
    &scf::SCF_FORALL_TO_PARALLEL,
    &scf::SCF_FOR_LOOP_PEELING,
    &scf::SCF_FOR_LOOP_RANGE_FOLDING,
    &scf::SCF_FOR_LOOP_SPECIALIZATION,
    &scf::SCF_FOR_TO_WHILE,
    &scf::SCF_PARALLEL_FOR_TO_NESTED_FORS,
    &scf::SCF_PARALLEL_LOOP_FUSION,
    &scf::SCF_PARALLEL_LOOP_SPECIALIZATION,
    &scf::SCF_PARALLEL_LOOP_TILING,
    &transforms::CANONICALIZE,
    &transforms::CONTROL_FLOW_SINK,
    &transforms::CSE,
    &transforms::GENERATE_RUNTIME_VERIFICATION,
    &transforms::INLINE,
    &transforms::LOOP_INVARIANT_CODE_MOTION,
    &transforms::MEM2REG,
    &transforms::RECONCILE_UNREALIZED_CASTS,
    &transforms::REMOVE_DEAD_VALUES,
    &transforms::SCCP,
    &transforms::SROA,
    &transforms::STRIP_DEBUGINFO,
    &transforms::SYMBOL_DCE,
    &transforms::SYMBOL_PRIVATIZE,
];

/// A registry of this crate's extensions, and of no dialect.
pub fn extensions() -> Registry {
    let mut registry = Registry::new();
    registry.append(&bounds::extensions());
    registry.add_extension(builtin::casts_extension());
    registry.add_extension(func::inliner_extension());
    registry.add_extension(memref::memory_slot_extension());
    registry.add_extension(memref::runtime_verification_extension());
    registry
}
