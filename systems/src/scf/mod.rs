//! Passes over the `scf` dialect.

mod loop_forms;
mod stack;
mod to_cf;

pub use loop_forms::{SCF_FOR_TO_WHILE, SCF_FORALL_TO_FOR, SCF_FORALL_TO_PARALLEL};
pub use to_cf::CONVERT_SCF_TO_CF;
