//! Compiles the ops on tensors to fused kernels for a processor or a GPU.
//!
//! | Module | Job |
//! |---|---|
//! | `formula` | a tensor as the formula for its element at any position |
//! | `island` | finds runs of ops that have formulas, and fuses them by substitution |
//! | `plan` | chooses layouts, lanes and register tiles, and places all buffers in one arena |
//! | `emit` | builds the kernels, and the functions that start them |
//! | `threads` | starts the parallel loops of any program in the same way |
//!
//! What has no formula stays as it is, for `--lower-tensors`.

mod emit;
mod formula;
mod island;
mod offload;
mod passes;
mod plan;
mod threads;

pub use emit::KERNEL_MARK;
pub use offload::COMPILE_TENSORS_FOR_GPU;
pub use passes::{COMPILE_TENSORS, PASSES, TENSORS_TO_KERNELS};
pub use threads::PARALLEL_LOOPS_TO_THREADS;
