//! The interfaces through which the engine and generic passes know the ops of any dialect.

mod checks;
pub(crate) mod effects;
mod inlining;
mod ops;
mod reliance;
mod slots;
mod speculation;
pub(crate) mod symbols;

pub use checks::{CheckMessage, RuntimeChecks};
pub use effects::{Effect, EffectKind};
pub use inlining::{BuildBranch, CallSite, Inline};
pub use ops::*;
pub use reliance::{BodyReliance, Reliance};
pub use slots::*;
pub use speculation::{Defined, Precondition, Speculation};
pub use symbols::Visibility;
