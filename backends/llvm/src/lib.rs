//! Tessir's translation to LLVM IR and its JIT.

mod contain;
pub mod jit;

pub use inkwell;
