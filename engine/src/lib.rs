//! Tessir's engine: IR storage, the context and registry, text, the verifier, and the drivers of passes and rewrites.
//! It knows no dialect but `builtin`.

mod analysis;
mod batches;
pub mod builtin;
pub mod bytecode;
mod checks;
mod context;
mod def;
mod diagnostic;
mod dominance;
mod effects;
mod flow;
mod inlining;
mod interfaces;
mod ir;
mod module;
mod pass;
mod registry;
mod reliance;
mod reuse;
mod rewrite;
mod scoped;
mod slots;
mod speculation;
mod spelling;
mod store;
mod symbols;
pub mod syntax;
pub mod text;
mod verify;

pub use analysis::{Analysis, CallGraph, Cycles, Liveness, SymbolUse, SymbolUses};
pub use checks::{CheckMessage, RuntimeChecks};
pub use context::Context;
pub use def::*;
pub use diagnostic::{Diagnostic, Result, Severity};
pub use dominance::Dominance;
pub use effects::{Effect, EffectKind};
pub use flow::*;
pub use inlining::{BuildBranch, CallSite, Inline};
pub use interfaces::*;
pub use ir::*;
pub use module::Module;
pub use pass::*;
pub use registry::*;
pub use reliance::{BodyReliance, Reliance};
pub use rewrite::*;
pub use slots::*;
pub use speculation::{Defined, Precondition, Speculation};
pub use store::*;
pub use symbols::Visibility;
#[doc(hidden)]
pub use tessir_macros::{declare_ops, declare_types};
pub use tessir_math as math;

/// A fast hash map. Its order is arbitrary, so no output may follow it.
pub type HashMap<K, V> = std::collections::HashMap<K, V, std::hash::BuildHasherDefault<ahash::AHasher>>;

/// A fast hash set. Its order is arbitrary, so no output may follow it.
pub type HashSet<T> = std::collections::HashSet<T, std::hash::BuildHasherDefault<ahash::AHasher>>;

/// How deeply regions, types, attributes and expressions may nest in the input.
pub const MAX_NESTING: usize = 2048;

/// How long a chain of types, attributes and locations may be in which each holds the next through an alias. The debug
/// info of a C program has chains of thousands.
pub const MAX_CHAIN: usize = 1 << 18;

/// Runs one level of a recursion whose depth the input decides, on a new stack segment if this one is nearly full.
#[inline]
pub fn recurse<R>(level: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(128 << 10, 2 << 20, level)
}
