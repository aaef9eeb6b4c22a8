//! Finding the end of a region without reading it.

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
    pub(super) fn closing_brace(&mut self, text: &[u8], open: usize, limit: usize) -> Option<usize> {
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
