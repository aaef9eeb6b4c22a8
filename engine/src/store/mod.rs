//! The mutable side of the IR: ops, blocks, regions and values as rows of arena tables.
//!
//! Each op that is isolated from above owns a [`Body`], the tables for all that its regions hold; the op itself is a
//! row of its parent's body. Handles are `Copy`, and are read through the body that they belong to: `op.operands(ir)`.
//! A handle to something erased, or from another body, is caught and panics: it is a fault in the calling program,
//! which no input can cause.

mod block;
mod body;
mod builder;
mod create;
mod edit;
mod erase;
mod handle;
mod op;
mod order;
mod prefetch;
mod rows;
mod scope;
mod scratch;
mod signature;
mod snapshot;
mod table;
mod use_order;
mod value;
mod walk;

pub use body::Body;
pub(crate) use body::{Event, Journal, Verdict};
pub use builder::Builder;
pub use create::OpState;
pub use edit::Position;
pub use handle::{Block, Op, Region, SideTable, Value};
pub(crate) use scope::Link;
pub use scope::{OpRef, Scope};
pub(crate) use scratch::Scratch;
pub(crate) use signature::{Signature, SignatureCache};
pub use snapshot::{Mapping, Snapshot};
pub(crate) use use_order::UseOrderCheck;
pub use value::{TypeList, Use, ValueList, Values};
