//! Tessir's translation to LLVM IR, its GPU targets and its JIT.

mod bf16;
mod contain;
mod crashes;
pub mod jit;
pub mod native;
mod startup;
mod target;
mod translate;

pub use inkwell;
pub use target::gpu_targets;
pub use translate::{
    TargetLayout, TranslateAttribute, TranslateOffloading, TranslateToLlvmIr, Translated, Translator, all_translations,
    base_translations, gpu_translations, translate, translate_op, write_text,
};
