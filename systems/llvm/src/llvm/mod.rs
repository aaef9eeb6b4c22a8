//! The extensions that let the generic passes work on the `llvm` dialect.

mod inline;
mod slots;

pub use inline::inliner_extension;
pub use slots::memory_slot_extension;
