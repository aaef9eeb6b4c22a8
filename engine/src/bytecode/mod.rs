//! MLIR's bytecode, in versions 0 to 6.
//!
//! [`Module::parse`](crate::Module::parse) reads it where the input starts with the magic number, and
//! [`Module::write_bytecode`](crate::Module::write_bytecode) writes it. An op's properties are encoded as its
//! declaration implies. A dialect's types and attributes are stored as their text, unless it gives them an encoding.

mod foreign;
mod format;
mod read;
mod write;

pub use read::Reader;
pub(crate) use read::read_file;
pub use write::Writer;
pub(crate) use write::write_module;

use crate::{Attr, Result, Type, interface};

/// The newest version of the format.
pub const NEWEST_VERSION: u64 = 6;

/// Whether `input` starts as bytecode does.
pub fn is_bytecode(input: &[u8]) -> bool {
    input.starts_with(format::MAGIC)
}

/// How bytecode is written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BytecodeOptions {
    /// The version of the format. Before 3 it has no use-list order, and before 5 properties become attributes.
    pub version: u64,
}

impl Default for BytecodeOptions {
    fn default() -> Self {
        Self { version: NEWEST_VERSION }
    }
}

/// For a dialect, as an interface of its own: a binary encoding of some of its attributes.
pub struct AttrEncoding {
    /// Reads what `write` wrote.
    pub read: fn(&mut Reader<'_>) -> Result<Attr>,
    /// Writes the attribute, or returns `None` to have its text stored instead.
    pub write: fn(&mut Writer<'_>, Attr) -> Option<()>,
}

/// For a dialect, as an interface of its own: a binary encoding of some of its types.
pub struct TypeEncoding {
    /// Reads what `write` wrote.
    pub read: fn(&mut Reader<'_>) -> Result<Type>,
    /// Writes the type, or returns `None` to have its text stored instead.
    pub write: fn(&mut Writer<'_>, Type) -> Option<()>,
}

/// For an op, as an interface of its own: the slot of a property that MLIR does not keep as an attribute, and so
/// encodes in place, after the others.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum PlainProperty {
    /// A `unit`, or else absent or `false`.
    Flag(usize),
    /// An `i32`, which is 0 if absent.
    Number(usize),
}

interface!(AttrEncoding);
interface!(TypeEncoding);
interface!(PlainProperty);
