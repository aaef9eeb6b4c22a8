//! Reading a whole file into a module.

use rayon::prelude::*;

use super::OpParser;
use super::defer::Skimmer;
use crate::text::{FileState, Parser, Resources, Source, TokenKind};
use crate::{Body, Context, Diagnostic, Ident, Location, Module, Result};

/// A shorter file is read sooner than threads are woken.
pub(crate) const SHORTEST_PARALLEL: usize = 16 << 10;

/// How a file is read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ParseOptions {
    /// The name that locations carry.
    pub file_name: String,
    /// The number of the text's first line, for a piece of a larger file.
    pub first_line: u32,
    /// Whether a file that is not exactly one `builtin.module` is put inside one. If not, it must be exactly one op.
    pub implicit_module: bool,
}

impl Default for ParseOptions {
    fn default() -> Self {
        Self { file_name: "<string>".into(), first_line: 1, implicit_module: true }
    }
}

/// Reads `text`, without verifying it.
pub(crate) fn parse_file(cx: &Context, text: &[u8], options: &ParseOptions) -> Result<Module> {
    if text.len() >= SHORTEST_PARALLEL
        && let Ok(module) = read(cx, text, options, Some(Skimmer::default()))
    {
        return Ok(module);
    }
    read(cx, text, options, None)
}

fn read(cx: &Context, text: &[u8], options: &ParseOptions, skimmer: Option<Skimmer>) -> Result<Module> {
    let (file, name) = (FileState::default(), Ident::new(cx, &options.file_name));
    let source = Source { text, name, first_line: options.first_line, file: &file };
    let (top, block) = Body::holder(cx, cx.base_view());
    let mut p = OpParser::new(Parser::new(cx, source, cx.base_view()), Box::new(top));
    p.skimmer = skimmer;
    let mut resources = Resources::default();
    let outer = p.scope.names.open_region();
    loop {
        match p.kind() {
            TokenKind::Eof => break,
            TokenKind::HashIdent | TokenKind::ExclamationIdent => p.alias_definition()?,
            TokenKind::FileMetadataBegin => p.file_metadata(&mut resources)?,
            _ => p.parse_op(block)?,
        }
    }
    p.check_forward_uses()?;
    p.close_region(outer)?;
    p.run_jobs()?;
    let mut top = p.scope.ir;
    if p.has_pending_locations {
        resolve_locations(&mut top, &p.text).map_err(|first| first.1)?;
    }
    Module::from_top_level(top, &p.text.view, resources, options, p.text.location())
}

/// Replaces the locations that name later aliases. An error comes with its offset, so that the first can be picked.
fn resolve_locations(ir: &mut Body, parser: &Parser<'_>) -> Result<(), (usize, Diagnostic)> {
    let resolve = |location: Location| {
        location
            .pending_offset()
            .map(|offset| parser.resolve_pending(location).map_err(|error| (offset, error)))
            .transpose()
    };
    for op in ir.walk().collect::<Vec<_>>() {
        resolve(op.location(ir))?.into_iter().for_each(|location| ir.set_location(op, location));
    }
    for arg in ir.live_values().filter(|value| value.defining_op(ir).is_none()).collect::<Vec<_>>() {
        resolve(arg.location(ir))?.into_iter().for_each(|location| ir.set_arg_location(arg, location));
    }
    let children: Vec<&mut Body> = ir.children_mut().collect();
    let errors = children.into_par_iter().filter_map(|child| crate::recurse(|| resolve_locations(child, parser)).err());
    errors.min_by_key(|error| error.0).map_or(Ok(()), Err)
}
