//! Remembers types and attributes by their text, since a file repeats few of them many times.
//!
//! A parser may go on to another part of the file, with the view that all parts start from. Which parts it gets depends
//! on timing, so what it remembers must give the same results as parsing, and load the same dialects.
//!
//! The parser of a type or attribute sees only tokens, the view and its position. What has asked for its position is
//! not remembered.

use std::sync::atomic::{AtomicU32, Ordering};

use super::Parser;
use crate::{Attr, HashMap, Result, View};

/// Longer text is seldom repeated, and looking for its end at every level would be quadratic.
const LONGEST: usize = 256;
const MOST_ENTRIES: usize = 1 << 14;

/// Where text that has been parsed means the same again.
#[derive(Clone, Copy)]
pub(crate) struct Validity {
    /// An offset from which on all the aliases in it are defined.
    from: usize,
    /// The first epoch in which it does not.
    until: u32,
}

#[derive(Default)]
pub(super) struct Cache<'s> {
    entries: HashMap<&'s [u8], (Attr, Validity)>,
    /// Where the last of the aliases used so far is defined.
    pub(super) latest_alias: usize,
    /// Counts the times that text has named a registered dialect, whose loading a hit in another part would skip.
    dialect_uses: u32,
    /// Counts the times that a location has been asked for. Only the parser's own thread adds to it.
    position_uses: AtomicU32,
    /// Grows with each new part, and when a name may come to mean something else.
    epoch: u32,
    /// Whether a dialect has been registered, so that no name is known to be unregistered.
    is_unsettled: bool,
}

/// The counts of a [`Cache`] before some text is parsed.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    dialect_uses: u32,
    position_uses: u32,
}

impl Cache<'_> {
    #[inline]
    pub(super) fn note_position_use(&self) {
        self.position_uses.store(self.position_uses.load(Ordering::Relaxed).wrapping_add(1), Ordering::Relaxed);
    }
}

impl<'s> Parser<'s> {
    /// Makes the parser ready for another part of the file.
    pub(crate) fn start_part(&mut self, view: View) {
        self.view = view;
        self.cache.epoch += 1;
        self.cache.is_unsettled = false;
    }

    /// Notes that the meaning of the text being parsed depends on the view.
    #[inline]
    pub(crate) fn note_dialect_use(&mut self) {
        self.cache.dialect_uses = self.cache.dialect_uses.wrapping_add(1);
    }

    /// Notes that an extension has registered further dialects.
    pub(super) fn unsettle(&mut self) {
        self.cache.epoch += 1;
        self.cache.is_unsettled = true;
    }

    /// A mark for [`Self::validity_since`].
    #[inline]
    pub(crate) fn mark(&self) -> Mark {
        Mark { dialect_uses: self.cache.dialect_uses, position_uses: self.cache.position_uses.load(Ordering::Relaxed) }
    }

    /// Where the text that has been parsed since `mark` means the same again, if anywhere.
    pub(crate) fn validity_since(&self, mark: Mark) -> Option<Validity> {
        let now = self.mark();
        let is_lasting = mark.dialect_uses == now.dialect_uses && !self.cache.is_unsettled;
        let until = if is_lasting { u32::MAX } else { self.cache.epoch + 1 };
        let may_keep = mark.position_uses == now.position_uses && self.cx.uses_caches();
        may_keep.then_some(Validity { from: self.cache.latest_alias, until })
    }

    /// Whether text with `validity` may be taken as known at `offset`.
    #[inline]
    pub(crate) fn is_valid(&mut self, validity: Validity, offset: usize) -> bool {
        let is_lasting = validity.until == u32::MAX;
        if !is_lasting {
            self.note_dialect_use();
        }
        validity.from <= offset && self.cache.epoch < validity.until && !(is_lasting && self.cache.is_unsettled)
    }

    /// What `parse` gives for the current token and the `<...>` that touches it.
    #[inline]
    pub(super) fn cached(&mut self, parse: fn(&mut Self) -> Result<Attr>) -> Result<Attr> {
        let start = self.offset();
        let Some(text) = self.guess_text().filter(|_| self.cycles.is_empty()) else { return parse(self) };
        if let Some(&(attr, validity)) = self.cache.entries.get(text)
            && self.is_valid(validity, start)
        {
            self.lexer.resume_at(start + text.len());
            return Ok(attr);
        }
        let expansion = self.expansion;
        let mark = self.mark();
        let attr = parse(self)?;
        // A hit counts no aliases, so text that stands for much more than itself is read each time.
        if self.lexer.previous_end == start + text.len()
            && self.expansion.wrapping_sub(expansion) <= LONGEST
            && let Some(validity) = self.validity_since(mark)
        {
            if self.cache.entries.len() == MOST_ENTRIES {
                self.cache.entries.clear();
            }
            self.cache.entries.insert(text, (attr, validity));
        }
        Ok(attr)
    }

    /// A wrong guess does no harm: only text that a parse has consumed exactly is remembered.
    #[inline]
    fn guess_text(&self) -> Option<&'s [u8]> {
        let text = self.lexer.text;
        let token = self.token();
        if self.lexer.byte(token.end) != b'<' {
            return Some(self.text());
        }
        let mut open = 0;
        for at in token.end..text.len().min(token.start + LONGEST) {
            match text[at] {
                b'<' => open += 1,
                b'>' if text[at - 1] == b'-' => {}
                b'>' if open == 1 => return Some(&text[token.start..=at]),
                b'>' => open -= 1,
                b'\n' => break,
                _ => {}
            }
        }
        None
    }
}
