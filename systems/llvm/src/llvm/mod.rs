//! The extensions that let the generic passes work on the `llvm` dialect, and the passes that prepare its export.

mod export;
mod inline;
mod slots;

pub use export::{LLVM_LEGALIZE_FOR_EXPORT, LLVM_REQUEST_C_WRAPPERS};
pub use inline::inliner_extension;
pub use slots::memory_slot_extension;
