//! Tessir's translation to LLVM IR, its GPU targets and its JIT.

mod bf16;
mod child;
mod contain;
pub mod jit;
pub mod native;
mod stack;
mod target;
mod translate;

pub use inkwell;
pub use target::{gpu_targets, has_libdevice};
pub use translate::{
    TargetLayout, TranslateAttribute, TranslateOffloading, TranslateToLlvmIr, Translated, Translator, all_translations,
    base_translations, gpu_translations, translate, translate_op, write_text,
};
