//! Remembers types and attributes by their text, since a file repeats few of them many times.

use super::Parser;
use crate::{Attr, HashMap, Result};

/// Longer text is seldom repeated, and looking for its end at every level would be quadratic.
const LONGEST: usize = 256;
const MOST_ENTRIES: usize = 1 << 14;

/// What each text stands for, and an offset from which on all the aliases in it are defined.
pub(super) type Cache<'s> = HashMap<&'s [u8], (Attr, usize)>;

impl<'s> Parser<'s> {
    /// What `parse` gives for the current token and the `<...>` that touches it.
    #[inline]
    pub(super) fn cached(&mut self, parse: fn(&mut Self) -> Result<Attr>) -> Result<Attr> {
        let start = self.offset();
        let Some(text) = self.guess_text().filter(|_| self.cycles.is_empty()) else { return parse(self) };
        if let Some(&(attr, valid_from)) = self.cache.get(text)
            && valid_from <= start
        {
            self.lexer.resume_at(start + text.len());
            return Ok(attr);
        }
        let expansion = self.expansion;
        let attr = parse(self)?;
        // A hit counts no aliases, so text that stands for much more than itself is read each time.
        if self.lexer.previous_end == start + text.len() && self.expansion.wrapping_sub(expansion) <= LONGEST {
            if self.cache.len() == MOST_ENTRIES {
                self.cache.clear();
            }
            self.cache.insert(text, (attr, start));
        }
        Ok(attr)
    }

    /// A wrong guess does no harm: only text that a parse has consumed exactly is remembered.
    #[inline]
    fn guess_text(&self) -> Option<&'s [u8]> {
        let (text, token) = (self.lexer.text, self.token());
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
