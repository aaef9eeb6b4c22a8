//! The mutable side of the IR: ops, blocks, regions and values as rows of arena tables.
//!
//! Each op that is isolated from above owns a [`Body`], the tables for all that its regions hold; the op itself is a
//! row of its parent's body. Handles are `Copy`, and are read through the body that they belong to: `op.operands(ir)`.
//! A handle to something erased, or from another body, is caught and panics: it is a fault in the calling program,
//! which no input can cause. An [`Address`] names a row from outside its body, and reports an erased one as an error.

mod address;
mod block;
mod body;
mod builder;
mod columns;
mod component;
mod create;
mod edit;
mod erase;
mod fragment;
mod handle;
mod journal;
mod named;
mod nested;
mod op;
mod order;
mod query;
mod regions;
mod rows;
mod scope;
mod scratch;
mod signature;
mod snapshot;
mod spare;
mod table;
mod transfer;
mod use_order;
mod value;
mod verdict;
mod walk;

pub(crate) use address::Directory;
pub use address::{Address, AddressError, BodyKey};
pub use body::Body;
pub use builder::Builder;
pub use component::{Carrier, Column, Component};
pub use create::OpState;
pub use edit::Position;
pub use fragment::Fragment;
pub use handle::{Block, Handle, Op, Region, SideTable, Value};
pub(crate) use journal::Interest;
pub use journal::{Event, Observer};
pub(crate) use scope::Link;
pub use scope::{OpRef, Scope};
pub(crate) use scratch::Scratch;
pub(crate) use signature::{Signature, SignatureCache};
pub use snapshot::{Mapping, Snapshot};
pub(crate) use use_order::UseOrderCheck;
pub use value::{TypeList, Use, ValueList, Values};
pub(crate) use verdict::Verdict;
