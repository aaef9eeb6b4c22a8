//! Passes over the `tensor` dialect, and the interfaces that tell the shapes of results and the parts that ops touch.

mod bounds;
mod checks;
pub mod constants;
mod fold_subsets;
mod foreign_patterns;
mod hoist_subsets;
pub mod independent;
mod linear;
mod loop_sizes;
pub mod reshaped_slices;
mod resolve_dims;
mod shapes;
pub mod slices;
mod subsets;
mod transfers;

pub use fold_subsets::{FOLD_TENSOR_SUBSET_OPS, add_subset_patterns, add_transfers_of_slices};
pub use foreign_patterns::run_once;
pub use hoist_subsets::{LOOP_INVARIANT_SUBSET_HOISTING, hoist_invariant_subsets};
pub use loop_sizes::{SCF_FOR_LOOP_CANONICALIZATION, add_loop_size_patterns};
pub use resolve_dims::{
    REIFY_RESULT_SHAPES, RESOLVE_RANKED_SHAPED_TYPE_RESULT_DIMS, RESOLVE_SHAPED_TYPE_RESULT_DIMS, add_dim_patterns,
    resolve_shared_dims,
};
pub use shapes::{ResultShapes, result_size, result_sizes};
pub use subsets::{Extent, SubsetExtraction, SubsetInsertion};
use tessir_engine::{Body, Interface, Op, PassDef, Registry, Result};

/// The passes of this module.
pub static PASSES: &[&PassDef] = &[
    &FOLD_TENSOR_SUBSET_OPS,
    &LOOP_INVARIANT_SUBSET_HOISTING,
    &REIFY_RESULT_SHAPES,
    &RESOLVE_RANKED_SHAPED_TYPE_RESULT_DIMS,
    &RESOLVE_SHAPED_TYPE_RESULT_DIMS,
    &SCF_FOR_LOOP_CANONICALIZATION,
];

pub(crate) fn extensions() -> Registry {
    let mut registry = Registry::new();
    registry.add_extension(bounds::linalg_extension());
    registry.add_extension(bounds::tensor_extension());
    registry.add_extension(checks::extension());
    registry.add_extension(foreign_patterns::memref_extension());
    registry.add_extension(foreign_patterns::scf_extension());
    registry.add_extension(shapes::bufferization_extension());
    registry.add_extension(shapes::tensor_extension());
    registry.add_extension(subsets::bufferization_extension());
    registry.add_extension(subsets::tensor_extension());
    registry.add_extension(transfers::patterns_extension());
    registry.add_extension(transfers::sizes_extension());
    registry.add_extension(transfers::subsets_extension());
    registry
}

/// The interface `I` of `op`, whose dialect may promise it by the [marker](tessir_core_dialects::promises) `M`.
///
/// # Errors
/// If the op lacks the interface, and the extension that was promised has not run.
pub fn promised<I: Interface, M: Interface>(ir: &Body, op: Op) -> Result<Option<&I>> {
    let found = op.interface::<I>(ir);
    if found.is_none() {
        check_promise::<M>(ir, op)?;
    }
    Ok(found)
}

/// Checks that, if the dialect of `op` promises the marker `M`, the extension has run.
///
/// # Errors
/// If it has not.
pub fn check_promise<M: Interface>(ir: &Body, op: Op) -> Result {
    match op.is_registered(ir).then(|| ir.view().promised_interface::<M>(op.def(ir).dialect())) {
        Some(Err(unkept)) => Err(op.error(ir, format_args!("cannot be transformed: {unkept}"))),
        _ => Ok(()),
    }
}
