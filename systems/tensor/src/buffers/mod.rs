//! Passes that place and free buffers, and the interfaces through which they know ops.

mod aliases;
mod equivalent_results;
mod extensions;
mod functions;
mod hoist;
mod interfaces;
mod liveness;
mod lower;
mod lower_helper;
mod out_params;
mod ownership;
mod pipeline;
mod promote;
mod reach;
mod simplify;

pub use equivalent_results::DROP_EQUIVALENT_BUFFER_RESULTS;
pub use hoist::{BUFFER_HOISTING, BUFFER_LOOP_HOISTING};
pub use interfaces::{Allocation, Deallocation, Origin, ViewFlow};
pub use liveness::OPTIMIZE_ALLOCATION_LIVENESS;
pub use lower::{BUFFERIZATION_LOWER_DEALLOCATIONS, CONVERT_BUFFERIZATION_TO_MEMREF};
pub use out_params::BUFFER_RESULTS_TO_OUT_PARAMS;
pub use ownership::OWNERSHIP_BASED_BUFFER_DEALLOCATION;
pub use pipeline::BUFFER_DEALLOCATION_PIPELINE;
pub use promote::PROMOTE_BUFFERS_TO_STACK;
pub use simplify::BUFFER_DEALLOCATION_SIMPLIFICATION;
use tessir_engine::PassDef;

pub(crate) use self::extensions::extensions;

/// The passes of this module.
pub static PASSES: &[&PassDef] = &[
    &BUFFER_DEALLOCATION_PIPELINE,
    &BUFFER_DEALLOCATION_SIMPLIFICATION,
    &BUFFER_HOISTING,
    &BUFFER_LOOP_HOISTING,
    &BUFFER_RESULTS_TO_OUT_PARAMS,
    &BUFFERIZATION_LOWER_DEALLOCATIONS,
    &CONVERT_BUFFERIZATION_TO_MEMREF,
    &DROP_EQUIVALENT_BUFFER_RESULTS,
    &OPTIMIZE_ALLOCATION_LIVENESS,
    &OWNERSHIP_BASED_BUFFER_DEALLOCATION,
    &PROMOTE_BUFFERS_TO_STACK,
];
