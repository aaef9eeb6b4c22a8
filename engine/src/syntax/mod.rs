//! The text of ops, regions and files, and what a dialect needs to give an op a syntax of its own.

mod format;
pub mod function;
mod parse;
mod print;

pub use format::{Directive, Format, Part, Parts, Step};
pub(crate) use parse::parse_file;
pub use parse::{Argument, ArgumentList, OpParser, Operand, OperandList, ParseOptions, ParsedOp};
pub(crate) use print::write_op;
pub use print::{Printer, RegionStyle, ValueNames};
