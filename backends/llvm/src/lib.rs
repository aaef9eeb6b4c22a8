//! Tessir's translation to LLVM IR and its JIT.

mod contain;
pub mod jit;
pub mod native;
mod translate;

pub use inkwell;
pub use translate::{
    TargetLayout, TranslateAttribute, TranslateToLlvmIr, Translated, Translator, all_translations, base_translations,
    translate, translate_op, write_text,
};
