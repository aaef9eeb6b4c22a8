//! The text of pipelines and of their passes' options.

use super::pipeline::Step;
use super::{Pass, PassDef, Pipeline};

/// How deeply pipelines may nest.
const MAX_DEPTH: usize = 64;

/// Why a pipeline or a pass's options could not be read.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum PipelineError {
    #[error("in the pass pipeline, expected {expected}, found `{found}`")]
    Syntax { expected: &'static str, found: String },
    #[error("there is no pass '{name}'{}", did_you_mean(*hint))]
    UnknownPass { name: String, hint: Option<&'static str> },
    #[error("the pass '{pass}' has no option '{option}'{}", did_you_mean(*hint))]
    UnknownOption { pass: &'static str, option: String, hint: Option<&'static str> },
    #[error("the option '{option}' of the pass '{pass}' must be {expected}, but is `{found}`")]
    BadOption { pass: &'static str, option: &'static str, expected: String, found: String },
    #[error("the pass '{pass}' runs on '{needed}', not on '{anchor}'; write `{needed}({pass})`")]
    WrongAnchor { pass: &'static str, needed: &'static str, anchor: String },
}

fn did_you_mean(hint: Option<&str>) -> String {
    hint.map(|hint| format!("; did you mean '{hint}'?")).unwrap_or_default()
}

/// Each letter's offset, the letter, and whether it is outside all brackets and quotes. Brackets count as inside.
fn scan(text: &str) -> impl Iterator<Item = (usize, char, bool)> {
    let mut depth = 0usize;
    let mut quote = None;
    text.char_indices().map(move |(offset, letter)| {
        let was_outside = depth == 0 && quote.is_none();
        match letter {
            _ if quote.is_some() => _ = quote.take_if(|quote| *quote == letter),
            '"' | '\'' => quote = Some(letter),
            '{' | '(' | '[' => depth += 1,
            '}' | ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        (offset, letter, was_outside && depth == 0 && quote.is_none())
    })
}

/// The trimmed pieces of `text` between separators that are outside brackets and quotes. None is empty.
pub(super) fn split_outside_brackets(text: &str, is_separator: fn(char) -> bool) -> impl Iterator<Item = &str> {
    let cuts = scan(text).filter(move |&(_, letter, outside)| outside && is_separator(letter));
    let mut start = 0;
    cuts.map(|(offset, letter, _)| (offset, letter.len_utf8()))
        .chain([(text.len(), 0)])
        .map(move |(offset, width)| text[std::mem::replace(&mut start, offset + width)..offset].trim())
        .filter(|piece| !piece.is_empty())
}

/// An option's value without the braces or quotes around all of it.
pub(super) fn unwrap_value(text: &str) -> &str {
    let inner = [('{', '}'), ('"', '"'), ('\'', '\'')]
        .iter()
        .find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close));
    inner.filter(|_| scan(text).all(|step| !step.2)).unwrap_or(text)
}

/// An opening bracket, and the text up to the closing one.
type Bracketed<'a> = (char, &'a str);

/// Splits `name(inner)` or `name{inner}` at its opening bracket.
fn split_element(text: &str) -> Result<(&str, Option<Bracketed<'_>>), PipelineError> {
    let Some(open) = text.find(['(', '{']) else { return Ok((text, None)) };
    let (bracket, close, expected) = if text[open..].starts_with('(') {
        ('(', ')', "a closing `)` at its end")
    } else {
        ('{', '}', "a closing `}` at its end")
    };
    let inner =
        text[open + 1..].strip_suffix(close).ok_or_else(|| PipelineError::Syntax { expected, found: text.into() })?;
    Ok((text[..open].trim(), Some((bracket, inner))))
}

pub(super) fn parse(text: &str, passes: &[&PassDef]) -> Result<Pipeline, PipelineError> {
    match split_element(text.trim())? {
        (anchor, Some(('(', inner))) if split_outside_brackets(text, |letter| letter == ',').count() == 1 => {
            parse_nested(anchor, inner, passes, 0)
        }
        _ => Err(PipelineError::Syntax {
            expected: "the op that it runs on around it, as in `builtin.module(...)`",
            found: text.into(),
        }),
    }
}

fn parse_nested(anchor: &str, text: &str, passes: &[&PassDef], depth: usize) -> Result<Pipeline, PipelineError> {
    if depth > MAX_DEPTH || anchor.is_empty() {
        return Err(PipelineError::Syntax { expected: "an op's name, at most 64 levels deep", found: anchor.into() });
    }
    let mut pipeline = if anchor == "any" { Pipeline::new() } else { Pipeline::on(anchor) };
    for element in split_outside_brackets(text, |letter| letter == ',') {
        let (name, options) = match split_element(element)? {
            (name, Some(('(', inner))) => {
                pipeline.nest(parse_nested(name, inner, passes, depth + 1)?);
                continue;
            }
            (name, options) => (name, options.map_or("", |options| options.1)),
        };
        let Some(def) = passes.iter().find(|def| def.name() == name) else {
            return Err(PipelineError::UnknownPass {
                name: name.into(),
                hint: crate::support::spelling::nearest(name, passes.iter().map(|def| def.name())),
            });
        };
        if let Some(needed) = def.anchor.filter(|needed| anchor != "any" && needed.name() != anchor) {
            return Err(PipelineError::WrongAnchor { pass: def.name(), needed: needed.name(), anchor: anchor.into() });
        }
        pipeline.steps.push(Step::Pass(Pass::with_options_among(def, options, passes)?));
    }
    Ok(pipeline)
}
