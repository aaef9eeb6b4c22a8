//! The text of ops, regions and files, and what a dialect needs to give an op a syntax of its own.

mod format;
pub mod function;
pub(crate) mod parse;
mod print;

pub use format::{Directive, Format, Part, Parts, Step};
pub use parse::{Argument, ArgumentList, OpParser, Operand, OperandList, ParsedOp};
pub(crate) use parse::{SHORTEST_PARALLEL, parse_file, passes_through, unknown_op};
pub use print::{Printer, RegionStyle, ValueNames};
pub(crate) use print::{is_plain_op, is_plain_type, write_op};
