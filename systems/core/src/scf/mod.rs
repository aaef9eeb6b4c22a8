//! Passes over the `scf` dialect.

pub mod loop_forms;
pub mod peel;

pub use loop_forms::{SCF_FOR_TO_WHILE, SCF_FORALL_TO_FOR, SCF_FORALL_TO_PARALLEL};
pub use peel::SCF_FOR_LOOP_PEELING;
