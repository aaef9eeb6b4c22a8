//! Passes over the `scf` dialect.

pub mod accesses;
pub mod coalesce;
pub mod loop_forms;
pub mod outline;
mod parallel_fusion;
mod parallel_tiling;
pub mod peel;
pub mod pipeline;
mod ranges;
pub mod siblings;
pub mod unroll;

pub use loop_forms::SCF_PARALLEL_FOR_TO_NESTED_FORS;
pub use loop_forms::{SCF_FOR_TO_WHILE, SCF_FORALL_TO_FOR, SCF_FORALL_TO_PARALLEL};
pub use parallel_fusion::SCF_PARALLEL_LOOP_FUSION;
pub use parallel_tiling::SCF_PARALLEL_LOOP_TILING;
pub use peel::SCF_FOR_LOOP_PEELING;
pub use ranges::SCF_FOR_LOOP_RANGE_FOLDING;
pub use ranges::SCF_FOR_LOOP_SPECIALIZATION;
pub use ranges::SCF_PARALLEL_LOOP_SPECIALIZATION;
