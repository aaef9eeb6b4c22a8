//! Shows diagnostics as compilers do: `file:line:column: error: message`, the line, and a caret.

use std::fmt;

use tessir_engine::bytecode::is_bytecode;
use tessir_engine::text::{controls_terminal, printable};
use tessir_engine::{Context, Diagnostic};

/// How much of a long line is shown on each side of the caret.
const CONTEXT_BYTES: usize = 120;

/// Shows `diagnostic` and its notes with their files, lines and columns, as the tools do. Control characters are
/// escaped.
///
/// ```
/// use tessir::text::ParseOptions;
/// use tessir::{Context, Module, Registry};
///
/// let cx = Context::new(&Registry::new());
/// let text = b"module { ? }";
/// let mut options = ParseOptions::default();
/// options.file_name = "input.mlir".into();
/// let error = Module::parse_with(&cx, text, &options).err().unwrap();
/// let shown = tessir::render(&cx, &error).with_source("input.mlir", text).to_string();
/// assert!(shown.starts_with("input.mlir:1:10: error: ") && shown.ends_with("module { ? }\n         ^\n"));
/// ```
pub fn render<'a>(cx: &'a Context, diagnostic: &'a Diagnostic) -> Rendered<'a> {
    Rendered { cx, diagnostic, sources: Vec::new() }
}

/// A diagnostic that displays with its places and notes. [`render()`] makes one.
#[must_use]
pub struct Rendered<'a> {
    cx: &'a Context,
    diagnostic: &'a Diagnostic,
    sources: Vec<(&'a str, &'a [u8])>,
}

impl<'a> Rendered<'a> {
    /// Also shows the line and a caret for places in the file called `name`, which holds `text`.
    pub fn with_source(mut self, name: &'a str, text: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        self.sources.push((name, text.as_ref()));
        self
    }
}

impl fmt::Display for Rendered<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cx = self.cx;
        let mut shown = None;
        for part in std::iter::once(self.diagnostic).chain(self.diagnostic.notes()) {
            let severity = part.severity();
            let message = printable(part.message());
            let Some(place) = part.location().first_file(cx) else {
                writeln!(f, "<unknown>:0: {severity}: {message}")?;
                continue;
            };
            let file = place.file.text(cx).replace('\n', "\\n");
            writeln!(f, "{}:{}:{}: {severity}: {message}", printable(&file), place.line, place.column)?;
            let source = self.sources.iter().find(|(name, text)| place.file.is(cx, name) && !is_bytecode(text));
            if let Some((_, text)) = source.filter(|_| shown.replace(place) != Some(place)) {
                f.write_str(&excerpt(text, place.line, place.column).unwrap_or_default())?;
            }
        }
        Ok(())
    }
}

fn excerpt(text: &[u8], line: u32, column: u32) -> Option<String> {
    let start = match line.checked_sub(2) {
        Some(breaks) => memchr::memchr_iter(b'\n', text).nth(breaks as usize)? + 1,
        None => (line == 1).then_some(0)?,
    };
    let line =
        text[start..memchr::memchr(b'\n', &text[start..]).map_or(text.len(), |end| start + end)].trim_ascii_end();
    let (before, after) = line.split_at((column.saturating_sub(1) as usize).min(line.len()));
    let blanked = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace(controls_terminal, " ");
    let dots = |part: &[u8]| if part.len() > CONTEXT_BYTES { "..." } else { "" };
    let head = format!("{}{}", dots(before), blanked(&before[before.len().saturating_sub(CONTEXT_BYTES)..]));
    let padding: String = head.chars().map(|letter| if letter == '\t' { '\t' } else { ' ' }).collect();
    Some(format!("{head}{}{}\n{padding}^\n", blanked(&after[..after.len().min(CONTEXT_BYTES)]), dots(after)))
}
