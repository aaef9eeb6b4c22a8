//! Text from the input, made safe to show on a terminal.

use std::fmt::{self, Write};

/// Displays `text` with escapes for the characters that would control a terminal. Tabs and line breaks stay.
pub fn printable(text: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|letter| match controls_terminal(letter) {
            true => write!(f, "{}", letter.escape_default()),
            false => f.write_char(letter),
        })
    })
}

/// Whether [`printable`] escapes `letter`. That includes the characters which change the direction of text.
pub fn controls_terminal(letter: char) -> bool {
    letter.is_control() && !matches!(letter, '\t' | '\n')
        || matches!(letter, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}
