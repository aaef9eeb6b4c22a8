//! Reading a whole file into a module.

use rayon::prelude::*;

use super::OpParser;
use super::defer::{Deferrer, Gaps, Workers};
use crate::text::{FileState, Parser, Resources, Source, TokenKind};
use crate::{Body, Context, Diagnostic, Ident, Location, Module, Result, View};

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
    let name = Ident::new(cx, &options.file_name);
    let source = |file| Source { text, name, first_line: options.first_line, file };
    let parallel_state = FileState::default();
    if text.len() >= SHORTEST_PARALLEL {
        match read_in_parallel(cx, source(&parallel_state)) {
            Some(outline) => return finish(cx, source(&parallel_state), outline, options),
            None => parallel_state.retract_type_bodies(cx),
        }
    }
    let state = FileState::default();
    let mut outline = read_outline(cx, source(&state), None).inspect_err(|_| state.retract_type_bodies(cx))?;
    outline.top.set_view(&outline.view);
    finish(cx, source(&state), outline, options)
}

fn finish(cx: &Context, source: Source<'_>, mut outline: Outline, options: &ParseOptions) -> Result<Module> {
    if outline.has_pending_locations {
        resolve_locations(&mut outline.top, &Parser::new(cx, source, outline.view)).map_err(|first| first.1)?;
    }
    Module::from_top_level(outline.top, outline.resources, options, outline.end)
}

/// A file, but for the bodies that are left to workers.
struct Outline {
    top: Box<Body>,
    gaps: Gaps,
    view: View,
    resources: Resources,
    has_pending_locations: bool,
    end: Location,
}

/// `None` after any error, which only a serial reading finds in its place.
fn read_in_parallel(cx: &Context, source: Source<'_>) -> Option<Outline> {
    let workers = Workers::new(cx, source);
    let mut outline = rayon::in_place_scope(|scope| {
        let start = |batch| scope.spawn(|_| workers.read(batch));
        read_outline(cx, source, Some(Deferrer::new(&start))).inspect_err(|_| workers.give_up()).ok()
    })?;
    outline.has_pending_locations |=
        workers.finish(&mut outline.top, std::mem::take(&mut outline.gaps), &mut outline.view)?;
    Some(outline)
}

fn read_outline<'s>(cx: &'s Context, source: Source<'s>, deferrer: Option<Deferrer<'s>>) -> Result<Outline> {
    let (top, block) = Body::holder(cx, cx.base_view());
    let mut p = OpParser::new(Parser::new(cx, source, cx.base_view()), Box::new(top));
    p.deferrer = deferrer;
    let mut resources = Resources::default();
    let outer = p.scope.names.open_region();
    loop {
        match p.kind() {
            TokenKind::Eof => break,
            TokenKind::HashIdent | TokenKind::ExclamationIdent => p.alias_definition()?,
            TokenKind::FileMetadataBegin => p.file_metadata(&mut resources)?,
            _ if p.repeat_op(block)? => {}
            _ => p.parse_op(block)?,
        }
    }
    p.deferrer.iter_mut().for_each(|deferrer| deferrer.flush(&p.text.view));
    p.check_forward_uses()?;
    p.close_region(outer)?;
    if p.must_read_serially {
        return Err(p.error("an op has more regions than it declares"));
    }
    let end = p.location();
    let has_pending_locations = p.has_pending_locations;
    Ok(Outline { top: p.scope.ir, gaps: p.scope.gaps, view: p.text.view, resources, has_pending_locations, end })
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
        if let Some(location) = resolve(op.location(ir))? {
            ir.set_location(op, location);
        }
    }
    for arg in ir.live_values().filter(|value| value.defining_op(ir).is_none()).collect::<Vec<_>>() {
        if let Some(location) = resolve(arg.location(ir))? {
            ir.set_arg_location(arg, location);
        }
    }
    let children: Vec<&mut Body> = ir.children_mut().collect();
    let errors = children.into_par_iter().filter_map(|child| crate::recurse(|| resolve_locations(child, parser)).err());
    errors.min_by_key(|error| error.0).map_or(Ok(()), Err)
}
