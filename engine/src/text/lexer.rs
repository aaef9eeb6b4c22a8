//! Splits borrowed bytes into tokens, and keeps count of lines so that a token's position costs nothing.

use std::borrow::Cow;

use super::{hex, scan};

/// A token: its kind and its range of bytes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    /// The offset of its first byte.
    pub start: usize,
    /// The offset after its last byte.
    pub end: usize,
}

macro_rules! token_kinds {
    ($($kind:ident $description:literal,)*) => {
        /// What a token is. Keywords and types such as `i32` are bare identifiers.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[non_exhaustive]
        pub enum TokenKind {
            $(#[doc = concat!("Stands for ", $description, ".")] $kind,)*
        }

        impl TokenKind {
            /// How a message names this kind of token.
            pub const fn description(self) -> &'static str {
                match self {
                    $(Self::$kind => $description,)*
                }
            }
        }
    };
}

token_kinds! {
    Eof "the end of the input",
    Error "text that is no token",
    BareIdent "an identifier",
    PercentIdent "a value such as `%x`",
    CaretIdent "a block such as `^bb1`",
    AtIdent "a symbol such as `@name`",
    HashIdent "a name that starts with `#`",
    ExclamationIdent "a name that starts with `!`",
    Integer "an integer",
    Float "a float",
    String "a string",
    LParen "`(`",
    RParen "`)`",
    LBrace "`{`",
    RBrace "`}`",
    LSquare "`[`",
    RSquare "`]`",
    Less "`<`",
    Greater "`>`",
    Comma "`,`",
    Colon "`:`",
    Equal "`=`",
    Arrow "`->`",
    Plus "`+`",
    Minus "`-`",
    Star "`*`",
    Question "`?`",
    Slash "`/`",
    VerticalBar "`|`",
    Ellipsis "`...`",
    FileMetadataBegin "`{-#`",
    FileMetadataEnd "`#-}`",
}

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

// Classes of bytes.
const DIGIT: u8 = 1;
const HEX_DIGIT: u8 = 2;
/// May start a bare identifier.
const LETTER: u8 = 4;
/// May continue a bare identifier.
const BARE: u8 = 8;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'0'..=b'9' => DIGIT | HEX_DIGIT | BARE,
            b'a'..=b'f' | b'A'..=b'F' => HEX_DIGIT | LETTER | BARE,
            b'g'..=b'z' | b'G'..=b'Z' | b'_' => LETTER | BARE,
            b'$' | b'.' => BARE,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn is(byte: u8, class: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

/// Whether `text` can be written without quotes.
#[inline]
pub(crate) fn is_bare_ident(text: &[u8]) -> bool {
    text.first().is_some_and(|&first| is(first, LETTER)) && text.iter().all(|&byte| is(byte, BARE))
}

/// The bytes that a well-formed string token, with its quotes, stands for.
pub(super) fn unescape(token: &[u8]) -> Cow<'_, [u8]> {
    let mut rest = &token[1..token.len() - 1];
    let mut bytes = Vec::new();
    while let Some(at) = memchr::memchr(b'\\', rest) {
        let (byte, len) = match rest[at + 1] {
            b'n' => (b'\n', 2),
            b't' => (b'\t', 2),
            byte @ (b'"' | b'\\') => (byte, 2),
            high => (hex::decode_pair([high, rest[at + 2]]), 3),
        };
        bytes.extend_from_slice(&rest[..at]);
        bytes.push(byte);
        rest = &rest[at + len..];
    }
    if bytes.is_empty() {
        return Cow::Borrowed(rest);
    }
    bytes.extend_from_slice(rest);
    Cow::Owned(bytes)
}

/// A place in a text, with the token there. A copy is a checkpoint.
#[derive(Clone, Copy)]
pub(super) struct Lexer<'s> {
    pub(super) text: &'s [u8],
    pub(super) token: Token,
    /// Where the token before this one ends.
    pub(super) previous_end: usize,
    /// The line of the token, none of which spans two.
    pub(super) line: u32,
    line_start: usize,
}

impl<'s> Lexer<'s> {
    /// Starts at `offset`, which is on line `line`.
    pub(super) fn new(text: &'s [u8], offset: usize, line: u32) -> Self {
        let offset = if offset == 0 && text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { offset };
        let token = Token { kind: TokenKind::Eof, start: offset, end: offset };
        let mut lexer = Self { text, token, previous_end: offset, line, line_start: line_start(text, offset) };
        lexer.advance();
        lexer
    }

    #[inline]
    pub(super) fn column(&self) -> u32 {
        self.column_at(self.token.start)
    }

    /// The column of `offset`, which is on the line of the token.
    #[inline]
    pub(super) fn column_at(&self, offset: usize) -> u32 {
        (offset - self.line_start + 1) as u32
    }

    /// The line and column of `offset`, in time proportional to its distance from the token.
    pub(super) fn position(&self, offset: usize) -> (u32, u32) {
        let offset = offset.min(self.text.len());
        let here = self.token.start;
        if (self.line_start..=here).contains(&offset) {
            return (self.line, (offset - self.line_start + 1) as u32);
        }
        let lines = count_lines(&self.text[offset.min(here)..offset.max(here)]);
        let line = if offset < here { self.line.wrapping_sub(lines) } else { self.line.wrapping_add(lines) };
        (line, (offset - line_start(self.text, offset) + 1) as u32)
    }

    #[inline]
    pub(super) fn advance(&mut self) {
        self.resume_at(self.token.end);
    }

    /// Goes on from `offset`, which may be on a later line.
    pub(super) fn skip_to(&mut self, offset: usize) {
        let skipped = &self.text[self.token.start..offset];
        if let Some(last) = memchr::memrchr(b'\n', skipped) {
            self.line = self.line.wrapping_add(count_lines(skipped));
            self.line_start = self.token.start + last + 1;
        }
        self.resume_at(offset);
    }

    /// Goes on from `offset`, which is on the line of the token.
    pub(super) fn resume_at(&mut self, offset: usize) {
        self.previous_end = offset;
        // Whether one space comes first cannot be predicted, so it takes no branch.
        let mut start = offset + usize::from(self.byte(offset) == b' ');
        let (kind, end) = loop {
            let Some(&byte) = self.text.get(start) else { break (TokenKind::Eof, start) };
            let next = start + 1;
            let kind = match byte {
                b' ' | b'\t' | b'\r' | 0 => {
                    start = next;
                    continue;
                }
                b'\n' => {
                    self.line = self.line.wrapping_add(1);
                    self.line_start = next;
                    start = scan::skip_spaces(self.text, next);
                    continue;
                }
                b'/' if self.byte(next) == b'/' => {
                    start = memchr::memchr2(b'\n', b'\r', &self.text[next..]).map_or(self.text.len(), |at| next + at);
                    continue;
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => break (TokenKind::BareIdent, scan::bare_end(self.text, next)),
                b'0'..=b'9' => break self.number(start),
                b'"' => break self.string(TokenKind::String, next),
                b'%' => break self.suffix(TokenKind::PercentIdent, next),
                b'^' => break self.suffix(TokenKind::CaretIdent, next),
                b'!' => break self.suffix(TokenKind::ExclamationIdent, next),
                b'#' if self.text[next..].starts_with(b"-}") => break (TokenKind::FileMetadataEnd, next + 2),
                b'#' => break self.suffix(TokenKind::HashIdent, next),
                b'@' if self.byte(next) == b'"' => break self.string(TokenKind::AtIdent, next + 1),
                b'@' if is(self.byte(next), LETTER) => break (TokenKind::AtIdent, scan::bare_end(self.text, next)),
                b'{' if self.text[next..].starts_with(b"-#") => break (TokenKind::FileMetadataBegin, next + 2),
                b'-' if self.byte(next) == b'>' => break (TokenKind::Arrow, next + 1),
                b'.' if self.text[next..].starts_with(b"..") => break (TokenKind::Ellipsis, next + 2),
                b'(' => TokenKind::LParen,
                b')' => TokenKind::RParen,
                b'{' => TokenKind::LBrace,
                b'}' => TokenKind::RBrace,
                b'[' => TokenKind::LSquare,
                b']' => TokenKind::RSquare,
                b'<' => TokenKind::Less,
                b'>' => TokenKind::Greater,
                b',' => TokenKind::Comma,
                b':' => TokenKind::Colon,
                b'=' => TokenKind::Equal,
                b'+' => TokenKind::Plus,
                b'-' => TokenKind::Minus,
                b'*' => TokenKind::Star,
                b'?' => TokenKind::Question,
                b'/' => TokenKind::Slash,
                b'|' => TokenKind::VerticalBar,
                _ => TokenKind::Error,
            };
            break (kind, next);
        };
        self.token = Token { kind, start, end };
    }

    /// The byte at `offset`, or 0 past the end.
    #[inline]
    pub(super) fn byte(&self, offset: usize) -> u8 {
        self.text.get(offset).copied().unwrap_or(0)
    }

    #[inline]
    fn skip(&self, mut offset: usize, class: u8) -> usize {
        while self.text.get(offset).is_some_and(|&byte| is(byte, class)) {
            offset += 1;
        }
        offset
    }

    #[inline]
    fn suffix(&self, kind: TokenKind, start: usize) -> (TokenKind, usize) {
        let end = scan::suffix_end(self.text, start);
        (if end == start { TokenKind::Error } else { kind }, end)
    }

    #[inline]
    fn number(&self, start: usize) -> (TokenKind, usize) {
        if self.text[start..].starts_with(b"0x") && is(self.byte(start + 2), HEX_DIGIT) {
            return (TokenKind::Integer, self.skip(start + 2, HEX_DIGIT));
        }
        let end = self.skip(start + 1, DIGIT);
        if self.byte(end) != b'.' {
            return (TokenKind::Integer, end);
        }
        let end = self.skip(end + 1, DIGIT);
        let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
        let has_exponent = matches!(self.byte(end), b'e' | b'E') && is(self.byte(exponent), DIGIT);
        (TokenKind::Float, if has_exponent { self.skip(exponent, DIGIT) } else { end })
    }

    /// Reads from after an opening quote. A malformed string is an error token that ends at the fault.
    pub(super) fn string(&self, kind: TokenKind, mut offset: usize) -> (TokenKind, usize) {
        while let Some(at) = memchr::memchr3(b'"', b'\\', b'\n', &self.text[offset..]) {
            offset += at;
            offset += match self.text[offset..] {
                [b'"', ..] => return (kind, offset + 1),
                [b'\\', b'"' | b'\\' | b'n' | b't', ..] => 2,
                [b'\\', high, low, ..] if is(high, HEX_DIGIT) && is(low, HEX_DIGIT) => 3,
                _ => return (TokenKind::Error, offset),
            };
        }
        (TokenKind::Error, self.text.len())
    }

    /// Where the fault of an error token is, and what it is.
    pub(super) fn fault(&self) -> (usize, String) {
        let Token { start, end, .. } = self.token;
        match self.text[start..] {
            [b'"', ..] | [b'@', b'"', ..] if self.byte(end) == b'\\' => {
                (end, r#"expected `\"`, `\\`, `\n`, `\t` or `\` and two hexadecimal digits as an escape"#.into())
            }
            [b'"', ..] | [b'@', b'"', ..] => (end, "expected `\"` to close the string on its line".into()),
            [b'@', ..] => (start, "expected a letter, `_` or a string after `@`".into()),
            [sigil @ (b'%' | b'^' | b'#' | b'!'), ..] => {
                (start, format!("expected a name after `{}`", char::from(sigil)))
            }
            _ => {
                let rest = &self.text[start..self.text.len().min(start + 4)];
                match rest.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next()) {
                    Some(found) => (start, format!("unexpected character `{}`", found.escape_debug())),
                    None => (start, format!("unexpected byte 0x{:02X}", self.byte(start))),
                }
            }
        }
    }
}

fn count_lines(text: &[u8]) -> u32 {
    memchr::memchr_iter(b'\n', text).count() as u32
}

fn line_start(text: &[u8], offset: usize) -> usize {
    let before = &text[..offset];
    let first = if before.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    memchr::memrchr(b'\n', before).map_or(first, |newline| newline + 1)
}
