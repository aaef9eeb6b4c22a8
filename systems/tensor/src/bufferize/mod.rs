//! One-shot bufferization, which replaces tensors by memrefs in time near linear in the size of the IR.
//!
//! A body is surveyed into a list of steps. The analysis decides from those which operands need a buffer of their own,
//! and then each op's [`Bufferizable`] model rewrites it. Nothing is freed here; that is for
//! [the passes on buffers](crate::buffers).

mod analysis;
mod calls;
mod empty;
mod explain;
mod globals;
mod interface;
mod layout;
mod models;
mod options;
mod pass;
mod program;
mod rewrite;
mod rewriter;
mod survey;

pub use empty::{ELIMINATE_EMPTY_TENSORS, EMPTY_TENSOR_TO_ALLOC_TENSOR, allocate_empty};
pub use interface::{Behaviour, Bufferizable};
pub(crate) use models::extensions;
pub use pass::ONE_SHOT_BUFFERIZE;
pub use rewriter::Rewriter;
use tessir_engine::PassDef;

/// The passes of this module.
pub static PASSES: &[&PassDef] = &[&ELIMINATE_EMPTY_TENSORS, &EMPTY_TENSOR_TO_ALLOC_TENSOR, &ONE_SHOT_BUFFERIZE];
