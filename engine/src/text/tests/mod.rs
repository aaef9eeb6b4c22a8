//! The expected text of builtin types and attributes is what `mlir-opt` 22 prints, except where a case says otherwise.

mod builtin;
mod dense;
mod dialect;
mod files;
mod properties;

use super::{Aliases, AttrPrinter, FileState, Parser, PrintOptions, Resources, Source, TokenKind, parse_attr};
use crate::{Context, Diagnostic, Ident, Registry, Result};

fn context() -> Context {
    let mut registry = Registry::new();
    registry.add_dialect(&dialect::TOY);
    registry.add_dialect(&dialect::PART);
    let cx = Context::new(&registry);
    cx.allow_unregistered_dialects(true);
    cx
}

/// Checks lines of `input` or `input ==> output`, and that the output reads back as the same attribute.
#[track_caller]
fn check(cases: &str) {
    let cx = context();
    for case in cases.trim().lines().map(str::trim) {
        let (input, output) = case.split_once(" ==> ").unwrap_or((case, case));
        let attr = parse_attr(&cx, input).unwrap_or_else(|error| panic!("{input}: {error}"));
        assert_eq!(attr.display(&cx).to_string(), output);
        assert_eq!(parse_attr(&cx, output), Ok(attr), "{output}");
    }
}

/// Checks lines of `input ==> part of the error`.
#[track_caller]
fn check_errors(cases: &str) {
    let cx = context();
    for case in cases.trim().lines().map(str::trim) {
        let (input, part) = case.split_once(" ==> ").unwrap();
        let error = located(&cx, &parse_attr(&cx, input).expect_err(input));
        assert!(error.contains(part), "{input}: {error}");
    }
}

fn located(cx: &Context, error: &Diagnostic) -> String {
    let place = error.location().first_file(cx).unwrap();
    format!("{}:{}: {error}", place.line, place.column)
}

/// Reads and prints a file in which `op attribute loc(...)` stands for an op.
fn reprint(text: &[u8], options: &PrintOptions) -> Result<String, String> {
    let cx = context();
    let file = FileState::default();
    let source = Source { text, name: Ident::new(&cx, "in"), first_line: 1, file: &file };
    let mut parser = Parser::new(&cx, source, cx.base_view());
    let mut ops = Vec::new();
    let mut resources = Resources::default();
    let mut parse = || -> Result {
        while !parser.at(TokenKind::Eof) {
            match parser.kind() {
                TokenKind::HashIdent | TokenKind::ExclamationIdent => parser.alias_definition()?,
                TokenKind::FileMetadataBegin => parser.file_metadata(&mut resources)?,
                _ => {
                    let location = parser.location();
                    parser.expect_keyword("op")?;
                    ops.push((parser.attr()?, parser.trailing_location()?.unwrap_or(location)));
                }
            }
        }
        ops.iter_mut().try_for_each(|(_, location)| parser.resolve_pending(*location).map(|found| *location = found))
    };
    parse().map_err(|error| located(&cx, &error))?;

    let print_ops = |printer: &mut AttrPrinter| {
        for &(attr, location) in &ops {
            printer.str("op ");
            printer.attr(attr);
            if options.debug_info {
                printer.trailing_location(location, true);
            }
            printer.char(b'\n');
        }
    };
    let mut collector = AttrPrinter::collector(&cx, options);
    print_ops(&mut collector);
    let aliases = Aliases::build(&cx, options, collector.take_uses());
    let mut printer = AttrPrinter::new(&cx, &aliases, options);
    printer.print_leading_aliases();
    print_ops(&mut printer);
    printer.print_trailing_aliases();
    printer.print_resources(&resources, &mut |_| {});
    Ok(String::from_utf8(printer.out).unwrap())
}
