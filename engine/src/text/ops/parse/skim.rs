//! Finding the end of a region without reading it.

use crate::text::scan;

/// The brace that closes the one at `open`, if it is in `text`, and the number of line feeds between the two. Only
/// strings and comments are minded.
pub(super) fn closing_brace(text: &[u8], open: usize) -> Option<(usize, u32)> {
    let mut at = open;
    let mut depth = 0usize;
    let mut lines = 0u32;
    'text: while at < text.len() {
        let start = at;
        let (mut marks, line_feeds) = scan::marks_and_line_feeds(text, at);
        while marks != 0 {
            let position = marks.trailing_zeros();
            let lines_before = || lines.saturating_add((line_feeds & !(u64::MAX << position)).count_ones());
            marks &= marks - 1;
            at = start + position as usize;
            let end = match text[at] {
                b'{' => {
                    depth += 1;
                    continue;
                }
                b'}' if depth == 1 => return Some((at, lines_before())),
                b'}' => {
                    depth -= 1;
                    continue;
                }
                // A string with a line feed in it is an error, which the parser reports.
                b'"' => string_end(text, at + 1)?,
                _ if text.get(at + 1) == Some(&b'/') => at + memchr::memchr2(b'\n', b'\r', &text[at..])?,
                _ => continue,
            };
            at = end;
            lines = lines_before();
            continue 'text;
        }
        at = start + u64::BITS as usize;
        lines = lines.saturating_add(line_feeds.count_ones());
    }
    None
}

/// The offset after the quote that ends the string which goes on at `at`.
fn string_end(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr2(b'"', b'\\', text.get(at..)?)? + 1;
        if text[at - 1] == b'"' {
            return Some(at);
        }
        at += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::closing_brace;

    #[test]
    fn strings_and_comments_hide_braces_at_any_offset() {
        for padding in 0..130 {
            let text = format!("{{{}\n{{\"}}\\\"}}\" / // }} \"\n}}\n}}\n}}", " ".repeat(padding));
            assert_eq!(closing_brace(text.as_bytes(), 0), Some((text.len() - 3, 3)));
            assert_eq!(closing_brace(&text.as_bytes()[..text.len() - 3], 0), None);
        }
    }
}
