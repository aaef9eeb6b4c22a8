//! Shows diagnostics as compilers do: `file:line:column: error: message`, the line, and a caret.

use std::fmt::Write;

use tessir::bytecode::is_bytecode;
use tessir::{Context, Diagnostic};

use crate::input::Input;

/// How much of a long line is shown on each side of the caret.
const CONTEXT_BYTES: usize = 120;

pub(crate) fn render(cx: &Context, input: &Input, diagnostic: &Diagnostic) -> String {
    let mut text = String::new();
    let mut shown = None;
    for part in std::iter::once(diagnostic).chain(diagnostic.notes()) {
        let Some(place) = part.location().first_file(cx) else {
            _ = writeln!(text, "<unknown>:0: {}: {}", part.severity(), part.message());
            continue;
        };
        _ = writeln!(
            text,
            "{}:{}:{}: {}: {}",
            place.file.text(cx),
            place.line,
            place.column,
            part.severity(),
            part.message()
        );
        if place.file.is(cx, &input.name) && !is_bytecode(input.text()) && shown.replace(place) != Some(place) {
            text.extend(excerpt(input.text(), place.line, place.column));
        }
    }
    text
}

fn excerpt(text: &[u8], line: u32, column: u32) -> Option<String> {
    let start = match line.checked_sub(2) {
        Some(breaks) => memchr::memchr_iter(b'\n', text).nth(breaks as usize)? + 1,
        None => (line == 1).then_some(0)?,
    };
    let line =
        text[start..memchr::memchr(b'\n', &text[start..]).map_or(text.len(), |end| start + end)].trim_ascii_end();
    let (before, after) = line.split_at((column.saturating_sub(1) as usize).min(line.len()));
    let printable = |bytes: &[u8]| {
        String::from_utf8_lossy(bytes).replace(|letter: char| letter.is_control() && letter != '\t', " ")
    };
    let dots = |part: &[u8]| if part.len() > CONTEXT_BYTES { "..." } else { "" };
    let head = format!("{}{}", dots(before), printable(&before[before.len().saturating_sub(CONTEXT_BYTES)..]));
    let padding: String = head.chars().map(|letter| if letter == '\t' { '\t' } else { ' ' }).collect();
    Some(format!("{head}{}{}\n{padding}^\n", printable(&after[..after.len().min(CONTEXT_BYTES)]), dots(after)))
}
