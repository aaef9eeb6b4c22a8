//! The IR's text: its tokens, and the text of types, attributes and locations. [`ops`] has the text of ops.

mod aliases;
mod attr_printer;
mod hex;
mod lexer;
pub mod ops;
mod parser;
mod printable;
mod resources;
pub(crate) mod scan;
#[cfg(test)]
mod tests;

pub(crate) use aliases::{Aliases, Uses, has_alias};
pub use attr_printer::AttrPrinter;
pub(crate) use lexer::is_bare_ident;
pub use lexer::{Token, TokenKind};
pub use ops::parse::ParseOptions;
pub use parser::Parser;
pub(crate) use parser::{FileState, Source, Validity, most_expansion};
pub use printable::{controls_terminal, printable};
pub use resources::Resources;
pub(crate) use resources::{Blob, External};

use crate::{Attr, Context, Ident, Result, Type};

/// How the IR is printed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Prints every op in the generic form.
    pub generic: bool,
    /// Prints the locations of ops and block arguments.
    pub debug_info: bool,
    /// Prints types and attributes in place, without aliases.
    pub local_scope: bool,
    /// Names values after their name locations.
    pub name_loc_as_prefix: bool,
    /// Leaves out the contents of constants that have more elements than this, unless they are all equal.
    pub elide_elements_above: Option<usize>,
}

/// Reads `text`, which must be one type.
pub fn parse_type(cx: &Context, text: &str) -> Result<Type> {
    parse_all(cx, text, |parser| parser.ty())
}

/// Reads `text`, which must be one attribute.
pub fn parse_attr(cx: &Context, text: &str) -> Result<Attr> {
    parse_all(cx, text, |parser| parser.attr())
}

fn parse_all<T>(cx: &Context, text: &str, parse: fn(&mut Parser<'_>) -> Result<T>) -> Result<T> {
    let file = FileState::default();
    let source = Source { text: text.as_bytes(), name: Ident::new(cx, "<string>"), first_line: 1, file: &file };
    let mut parser = Parser::new(cx, source, cx.base_view());
    let parsed = parse(&mut parser).and_then(|parsed| parser.expect(TokenKind::Eof).map(|()| parsed));
    parsed.map_err(|error| error.with_places(cx))
}
