//! `--convert-scf-to-cf`, which is here because it frees a loop's stack memory with ops of `llvm`.

mod stack;
mod to_cf;

pub use to_cf::CONVERT_SCF_TO_CF;
