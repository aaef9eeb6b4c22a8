//! Skimming over the bodies of isolated ops, and reading them in parallel afterwards.

use super::region::Implied;
use super::{Argument, OpParser, ParsedOp};
use crate::text::{Parser, TokenKind};
use crate::{Body, Diagnostic, Op, Result, Traits, batches};

/// A symbol table longer than this is entered instead, so that what it holds can be shared out.
const LONGEST_SKIPPED_TABLE: usize = 64 << 10;
/// A longer body gets its tables at once, rather than by doubling them.
const LONGEST_UNRESERVED: usize = 1 << 20;
/// A low guess at the text of one op, to size a body's tables.
const BYTES_PER_OP: usize = 36;

/// A region that has been skimmed over.
pub(super) struct Skipped {
    arguments: Box<[Argument]>,
    implied: Implied,
    default_dialect: &'static str,
    depth: usize,
    line: u32,
    /// The offsets of its braces.
    open: usize,
    close: usize,
}

pub(super) type Job = (Op, Skipped);

/// Finds matching braces, minding strings and comments only.
#[derive(Default)]
pub(super) struct Skimmer {
    /// A range that is known to hold no `/`.
    no_slash: std::ops::Range<usize>,
}

impl Skimmer {
    fn next_slash(&mut self, text: &[u8], from: usize) -> usize {
        if !(self.no_slash.start..=self.no_slash.end).contains(&from) || from == 0 {
            self.no_slash = from..memchr::memchr(b'/', &text[from..]).map_or(text.len(), |at| from + at);
        }
        self.no_slash.end
    }

    /// The brace that closes the one at `open`, if it is before `limit`.
    fn closing_brace(&mut self, text: &[u8], open: usize, limit: usize) -> Option<usize> {
        let (mut at, mut depth) = (open, 0usize);
        loop {
            let slash = self.next_slash(text, at).min(limit);
            let found = memchr::memchr3(b'{', b'}', b'"', text.get(at..slash)?).map_or(slash, |found| at + found);
            at = found + 1;
            match text[..limit].get(found)? {
                b'{' => depth += 1,
                b'}' if depth == 1 => return Some(found),
                b'}' => depth -= 1,
                b'"' => loop {
                    at += memchr::memchr2(b'"', b'\\', text.get(at..limit)?)? + 1;
                    if text[at - 1] == b'"' {
                        break;
                    }
                    at += 1;
                },
                _ if text.get(at) == Some(&b'/') => at += memchr::memchr2(b'\n', b'\r', text.get(at..limit)?)?,
                _ => {}
            }
        }
    }
}

impl OpParser<'_> {
    /// Skips the region at the current token and notes it in `op`, if it can be left for later.
    pub(super) fn try_defer(&mut self, op: &mut ParsedOp, arguments: &[Argument], implied: Implied) -> bool {
        let (text, open, line, at_brace) = (self.source().text, self.offset(), self.line(), self.at(TokenKind::LBrace));
        let is_only_region = op.deferred.is_none() && matches!(op.def.regions, [only] if !only.variadic);
        let Some(skimmer) = self.skimmer.as_mut().filter(|_| at_brace && is_only_region) else { return false };
        let is_table = op.def.traits.contains(Traits::SYMBOL_TABLE);
        let limit = if is_table { text.len().min(open + LONGEST_SKIPPED_TABLE) } else { text.len() };
        let Some(close) = skimmer.closing_brace(text, open, limit) else {
            // Without this, each of many unclosed bodies would be skimmed to the end of the file.
            self.skimmer.take_if(|_| !is_table);
            return false;
        };
        let (default_dialect, depth, arguments) = (self.default_dialect, self.depth, arguments.into());
        op.deferred = Some(Box::new(Skipped { arguments, implied, default_dialect, depth, line, open, close }));
        self.seek(close, line.saturating_add(memchr::memchr_iter(b'\n', &text[open..close]).count() as u32));
        self.advance();
        true
    }

    /// Reads the regions that the current body has skipped.
    pub(super) fn run_jobs(&mut self) -> Result {
        if self.scope.jobs.is_empty() {
            return Ok(());
        }
        if self.must_read_serially {
            return Err(self.error("an op has more regions than it declares"));
        }
        let jobs = std::mem::take(&mut self.scope.jobs);
        let (cx, source, view) = (self.cx(), self.source(), &self.text.view);
        let read_batch = |batch: &[Job]| {
            let mut parser =
                OpParser::new(Parser::new(cx, source, view.clone()), Box::new(Body::new(cx, view.clone())));
            let bodies =
                batch.iter().map(|(op, skipped)| parser.read_skipped(skipped).map(|body| (*op, body.weight(), body)));
            Ok((bodies.collect::<Result<Vec<_>>>()?, parser.text.view, parser.has_pending_locations))
        };
        for (bodies, view, has_pending_locations) in batches::map(&jobs, |job| job.1.close - job.1.open, read_batch)? {
            bodies.into_iter().for_each(|(op, weight, body)| self.scope.ir.put_weighed_child(op, body, weight));
            self.view.merge(cx, &view).map_err(|error| Diagnostic::error(self.location(), error.to_string()))?;
            self.has_pending_locations |= has_pending_locations;
        }
        Ok(())
    }

    fn read_skipped(&mut self, skipped: &Skipped) -> Result<Box<Body>> {
        let mut body = Box::new(Body::new(self.cx(), self.view.clone()));
        let region = body.add_root();
        self.seek(skipped.open, skipped.line);
        (self.default_dialect, self.depth) = (skipped.default_dialect, skipped.depth);
        if skipped.close - skipped.open > LONGEST_UNRESERVED {
            body.reserve(((skipped.close - skipped.open) / BYTES_PER_OP).min(1 << 22));
        }
        let body = self.fill_isolated(body, region, &skipped.arguments, skipped.implied)?;
        let end = self.offset();
        self.seek(skipped.close, skipped.line);
        self.advance();
        if self.offset() == end { Ok(body) } else { Err(self.error("the region does not end where its braces do")) }
    }
}
