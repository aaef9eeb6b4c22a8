//! Skipping the bodies of isolated ops, which workers read while the outline goes on.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use super::region::Implied;
use super::skim::closing_brace;
use super::{Argument, OpParser, ParsedOp};
use crate::support::batches::{self, Pool};
use crate::text::{Parser, Source, TokenKind};
use crate::{Body, Context, Op, Result, Traits, View};

/// A symbol table longer than this is entered instead, so that what it holds can be shared out.
const LONGEST_SKIPPED_TABLE: usize = 64 << 10;
/// A longer body gets its tables at once, rather than by doubling them.
const LONGEST_UNRESERVED: usize = 1 << 20;
/// A low guess at the text of one op, to size a body's tables.
const BYTES_PER_OP: usize = 36;
const MOST_RESERVED: usize = 1 << 22;

/// A region that has been skipped.
struct Skipped {
    arguments: Box<[Argument]>,
    implied: Implied,
    default_dialect: &'static str,
    depth: usize,
    line: u32,
    /// The offsets of its braces.
    open: usize,
    close: usize,
}

/// Consecutive skipped regions.
pub(super) struct Batch {
    /// How many come before them in the file.
    first: usize,
    regions: Vec<Skipped>,
    /// The outline's view at their end.
    view: View,
}

/// The outline's side of the work.
pub(super) struct Deferrer<'s> {
    /// Whether a body has lacked its closing brace.
    has_given_up: bool,
    start: &'s (dyn Fn(Batch) + Sync),
    regions: Vec<Skipped>,
    bytes: usize,
    count: usize,
}

/// The ops of one body that still lack theirs.
#[derive(Default)]
pub(super) struct Gaps {
    /// Each with the number of its region in the file.
    pub(super) skipped: Vec<(Op, usize)>,
    /// The ops whose bodies have gaps.
    pub(super) entered: Vec<(Op, Gaps)>,
}

impl Gaps {
    pub(super) fn is_empty(&self) -> bool {
        self.skipped.is_empty() && self.entered.is_empty()
    }

    fn fill(self, ir: &mut Body, bodies: &mut [Option<(usize, Box<Body>)>]) {
        for (op, number) in self.skipped {
            if let Some((weight, body)) = bodies[number].take() {
                ir.put_weighed_child(op, body, weight);
            }
        }
        for (op, gaps) in self.entered {
            let Some(mut body) = ir.take_child(op) else { continue };
            crate::recurse(|| gaps.fill(&mut body, bodies));
            ir.put_child(op, body);
        }
    }
}

impl<'s> Deferrer<'s> {
    pub(super) fn new(start: &'s (dyn Fn(Batch) + Sync)) -> Self {
        Self { has_given_up: false, start, regions: Vec::new(), bytes: 0, count: 0 }
    }

    /// Hands the regions that have been skipped since the last time to a worker.
    pub(super) fn flush(&mut self, view: &View) {
        if !self.regions.is_empty() {
            let first = self.count - self.regions.len();
            let regions = std::mem::take(&mut self.regions);
            self.bytes = 0;
            (self.start)(Batch { first, regions, view: view.clone() });
        }
    }
}

impl OpParser<'_> {
    /// Skips the region at the current token and notes it in `op`, if it can be left to a worker.
    pub(super) fn try_defer(&mut self, op: &mut ParsedOp, arguments: &[Argument], implied: Implied) -> bool {
        let text = self.source().text;
        let open = self.offset();
        let line = self.line();
        let at_brace = self.at(TokenKind::LBrace);
        let is_only_region = op.deferred.is_none() && matches!(op.def.regions, [only] if !only.variadic);
        let Some(deferrer) = self.deferrer.as_mut().filter(|_| at_brace && is_only_region) else { return false };
        let is_table = op.def.traits.contains(Traits::SYMBOL_TABLE);
        let limit = if is_table { text.len().min(open + LONGEST_SKIPPED_TABLE) } else { text.len() };
        let Some((close, lines)) = (!deferrer.has_given_up).then(|| closing_brace(&text[..limit], open)).flatten()
        else {
            // Without this, each of many unclosed bodies would be skimmed to the end of the file.
            deferrer.has_given_up |= !is_table;
            return false;
        };
        let default_dialect = self.default_dialect;
        let depth = self.text.depth;
        let arguments = arguments.into();
        deferrer.regions.push(Skipped { arguments, implied, default_dialect, depth, line, open, close });
        op.deferred = Some(deferrer.count);
        (deferrer.count, deferrer.bytes) = (deferrer.count + 1, deferrer.bytes + close - open);
        if deferrer.bytes >= batches::size(text.len()) {
            if deferrer.count == deferrer.regions.len() {
                // Doubling the outline's tables would be serial work. Room that stays unused is never touched.
                let expected = 2 * deferrer.count * (text.len() / close);
                self.scope.ir.reserve_isolated(expected.min(MOST_RESERVED));
            }
            deferrer.flush(&self.text.view);
        }
        self.seek(close, line.saturating_add(lines));
        self.advance();
        true
    }

    fn read_skipped(&mut self, skipped: &Skipped) -> Result<Box<Body>> {
        let mut body = self.new_body();
        let region = body.add_root();
        self.seek(skipped.open, skipped.line);
        self.default_dialect = skipped.default_dialect;
        self.depth = skipped.depth;
        if skipped.close - skipped.open > LONGEST_UNRESERVED {
            body.reserve(((skipped.close - skipped.open) / BYTES_PER_OP).min(MOST_RESERVED));
        }
        let body = self.fill_isolated(body, &mut Gaps::default(), region, &skipped.arguments, skipped.implied)?;
        let is_whole = self.previous_end() == skipped.close + 1;
        if is_whole { Ok(body) } else { Err(self.error("the region does not end where its braces do")) }
    }
}

/// What a batch has come to.
struct Read {
    first: usize,
    /// Each with its weight.
    bodies: Vec<(usize, Box<Body>)>,
    /// What its text has loaded.
    view: View,
    /// The view that its bodies have been given.
    guess: View,
    has_pending_locations: bool,
}

/// The workers' side of the work.
pub(super) struct Workers<'s> {
    cx: &'s Context,
    source: Source<'s>,
    parsers: Pool<Box<OpParser<'s>>>,
    /// All that any batch has loaded so far. Bodies get it as a guess at the file's view, and the parsers never read
    /// it.
    guess: Mutex<View>,
    read: Mutex<Vec<Read>>,
    has_failed: AtomicBool,
}

impl<'s> Workers<'s> {
    pub(super) fn new(cx: &'s Context, source: Source<'s>) -> Self {
        let (parsers, read, has_failed) = Default::default();
        Self { cx, source, parsers, guess: Mutex::new(cx.base_view()), read, has_failed }
    }

    pub(super) fn give_up(&self) {
        self.has_failed.store(true, Ordering::Relaxed);
    }

    pub(super) fn read(&self, Batch { first, regions, view }: Batch) {
        if self.has_failed.load(Ordering::Relaxed) {
            return;
        }
        let shared_guess = || self.guess.lock().unwrap_or_else(PoisonError::into_inner);
        let cx = self.cx;
        let guess = shared_guess().clone();
        let new = || {
            Box::new(OpParser::new(Parser::new(cx, self.source, view.clone()), Box::new(Body::new(cx, view.clone()))))
        };
        let mut parser = self.parsers.take().unwrap_or_else(new);
        parser.start_part(view);
        parser.body_view = guess.clone();
        let bodies = regions.iter().map(|skipped| parser.read_skipped(skipped).map(|body| (body.weight(), body)));
        let Ok(bodies) = bodies.collect() else { return self.give_up() };
        let view = parser.view.clone();
        let has_pending_locations = parser.has_pending_locations;
        self.parsers.put(parser);
        // Merging may run extensions, so no lock is held. If another worker's guess is lost, later batches restore it.
        let mut better = shared_guess().clone();
        if better.merge(cx, &view).is_ok() {
            *shared_guess() = better;
        }
        self.read.lock().unwrap_or_else(PoisonError::into_inner).push(Read {
            first,
            bodies,
            view,
            guess,
            has_pending_locations,
        });
    }

    /// Puts the bodies into the gaps of `top`, adds what they have loaded to `view`, and gives all bodies that view.
    /// Returns whether any has pending locations, or `None` if anything has failed.
    pub(super) fn finish(self, top: &mut Body, gaps: Gaps, view: &mut View) -> Option<bool> {
        let mut all = Some(self.read.into_inner().ok()?).filter(|_| !self.has_failed.into_inner())?;
        all.sort_unstable_by_key(|read| read.first);
        all.iter().try_for_each(|read| view.merge(self.cx, &read.view)).ok()?;
        // The last guess holds nothing that the file does not load, so this changes only which equal view is used.
        let mut guess = self.guess.into_inner().ok()?;
        guess.merge(self.cx, view).ok()?;
        *view = guess;
        top.set_view(view);
        let has_pending_locations = all.iter().any(|read| read.has_pending_locations);
        let mut bodies = Vec::new();
        for mut read in all {
            if !read.guess.is_same(view) {
                read.bodies.iter_mut().for_each(|body| body.1.set_view(view));
            }
            bodies.extend(read.bodies.into_iter().map(Some));
        }
        gaps.fill(top, &mut bodies);
        Some(has_pending_locations)
    }
}
