//! Tessir's translation to LLVM IR and its JIT.

mod contain;
pub mod jit;
mod translate;

pub use inkwell;
pub use translate::{TranslateToLlvmIr, Translator, all_translations, translate};
