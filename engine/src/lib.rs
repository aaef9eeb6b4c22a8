//! Tessir's engine: IR storage, the context and registry, text, the verifier, and the drivers of passes and rewrites.
//! It knows no dialect but `builtin`. The names that most programs need are also at the root.

pub mod analysis;
pub mod arena;
pub mod builtin;
pub mod bytecode;
mod context;
pub mod def;
mod diagnostic;
pub mod flow;
pub mod interfaces;
pub mod interned;
mod module;
pub mod pass;
pub mod registry;
pub mod rewrite;
mod support;
pub mod text;
mod verify;

pub use analysis::{Analysis, Dominance};
pub use arena::{Block, Body, Builder, Mapping, Op, Position, Region, Scope, Snapshot, Use, Value};
pub use context::Context;
pub use def::{
    AttrDef, DialectDef, Implementation, Interface, OpDef, OpKind, Promise, Property, Subject, Traits, TypeDef,
    constraint,
};
pub use diagnostic::{Diagnostic, Result, Severity};
pub use flow::{DataFlow, DirectCalls, RegionFlow};
pub use interfaces::{
    Branch, Call, Constants, Effect, Function, Inline, PartAccess, PromotableSlot, RuntimeChecks, SetArguments,
    SetSignature, SlotAccess, SplittableSlot,
};
pub use interned::{Attr, DYNAMIC, FunctionType, Ident, Location, Type};
pub use module::Module;
pub use pass::{BodyContext, Pass, PassContext, PassDef, PassManager, Pipeline};
pub use registry::{Changes, Extension, Registry, RegistryError, View};
pub use rewrite::{Converter, Folded, Folder, Patterns};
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
