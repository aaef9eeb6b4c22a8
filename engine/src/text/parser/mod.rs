//! The parser's tokens, errors and lists. Its submodules add one part of the grammar each.

mod affine;
mod attrs;
mod cache;
mod dialect;
mod elements;
mod file;
mod location;
mod numbers;
mod shaped;
mod types;

use std::borrow::Cow;

pub(crate) use cache::Validity;
pub(crate) use file::{FileState, Source, most_expansion};

use super::lexer::{self, Lexer, Token, TokenKind};
use crate::{Context, Diagnostic, Ident, Location, MAX_NESTING, Result, Type, View};

/// Reads types, attributes and locations, with one token of look-ahead.
pub struct Parser<'s> {
    cx: &'s Context,
    source: Source<'s>,
    lexer: Lexer<'s>,
    pub(crate) view: View,
    /// How many levels are open.
    pub(crate) depth: usize,
    /// How many may be.
    pub(crate) most_depth: usize,
    cache: cache::Cache<'s>,
    /// The named types whose contents are being read.
    cycles: Vec<Type>,
    /// The type or attribute of a dialect whose parser is running.
    definition: Option<crate::Subject>,
    /// The bytes that the aliases used by the current alias definition stand for.
    expansion: usize,
}

impl std::ops::Deref for Parser<'_> {
    type Target = Context;

    fn deref(&self) -> &Context {
        self.cx
    }
}

impl<'s> Parser<'s> {
    /// The dialects and extensions that the text has loaded so far.
    pub fn view(&self) -> &View {
        &self.view
    }

    pub(crate) fn new(cx: &'s Context, source: Source<'s>, view: View) -> Self {
        let lexer = Lexer::new(source.text, 0, source.first_line);
        Self {
            cx,
            source,
            lexer,
            view,
            depth: 0,
            most_depth: MAX_NESTING,
            cache: cache::Cache::default(),
            cycles: Vec::new(),
            definition: None,
            expansion: 0,
        }
    }

    pub(crate) fn source(&self) -> Source<'s> {
        self.source
    }

    /// Goes on from `offset`, which is on line `line`.
    pub(crate) fn seek(&mut self, offset: usize, line: u32) {
        self.lexer = Lexer::new(self.source.text, offset, line);
    }

    /// Goes on from `offset`, which is on the current line, if `accepts` the kind and text of the token there.
    #[inline]
    pub(crate) fn skip_on_line(&mut self, offset: usize, accepts: impl FnOnce(TokenKind, &[u8]) -> bool) -> bool {
        let before = self.lexer;
        self.lexer.resume_at(offset);
        let is_accepted = accepts(self.kind(), self.text());
        if !is_accepted {
            self.lexer = before;
        }
        is_accepted
    }

    /// The location of a byte of the current line.
    #[inline]
    pub(crate) fn location_on_line(&self, offset: usize) -> Location {
        Location::file(self.cx, self.source.name, self.lexer.line, self.lexer.column_at(offset))
    }

    /// Where the token before the current one ends.
    #[inline]
    pub(crate) fn previous_end(&self) -> usize {
        self.lexer.previous_end
    }

    /// The line of the current token.
    #[inline]
    pub(crate) fn line(&self) -> u32 {
        self.lexer.line
    }

    /// The context, borrowed for longer than the parser is.
    #[inline]
    pub fn cx(&self) -> &'s Context {
        self.cx
    }

    /// The current token.
    #[inline]
    pub fn token(&self) -> Token {
        self.lexer.token
    }

    /// The kind of the current token.
    #[inline]
    pub fn kind(&self) -> TokenKind {
        self.lexer.token.kind
    }

    /// The text of the current token.
    #[inline]
    pub fn text(&self) -> &'s [u8] {
        self.text_of(self.lexer.token)
    }

    #[inline]
    fn text_of(&self, token: Token) -> &'s [u8] {
        &self.lexer.text[token.start..token.end]
    }

    /// Where the current token starts.
    #[inline]
    pub fn offset(&self) -> usize {
        self.lexer.token.start
    }

    /// Moves to the next token.
    #[inline]
    pub fn advance(&mut self) {
        self.lexer.advance();
    }

    /// Whether the current token is of this kind.
    #[inline]
    pub fn at(&self, kind: TokenKind) -> bool {
        self.kind() == kind
    }

    /// Whether the token after the current one is of this kind.
    pub fn next_is(&self, kind: TokenKind) -> bool {
        let mut lexer = self.lexer;
        lexer.advance();
        lexer.token.kind == kind
    }

    /// The kinds of the current token and of all after it, without end.
    pub(crate) fn kinds_ahead(&self) -> impl Iterator<Item = TokenKind> {
        let mut lexer = self.lexer;
        std::iter::repeat_with(move || {
            let kind = lexer.token.kind;
            lexer.advance();
            kind
        })
    }

    /// Moves past the current token if it is of this kind.
    #[inline]
    pub fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    /// Moves past the current token, which must be of this kind.
    #[inline]
    pub fn expect(&mut self, kind: TokenKind) -> Result {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(kind.description())) }
    }

    /// Whether the current token is this keyword.
    #[inline]
    pub fn at_keyword(&self, keyword: &str) -> bool {
        self.at(TokenKind::BareIdent) && self.text() == keyword.as_bytes()
    }

    /// Moves past the current token if it is this keyword.
    #[inline]
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.at_keyword(keyword) && self.eat(TokenKind::BareIdent)
    }

    /// Moves past the current token, which must be this keyword.
    #[inline]
    pub fn expect_keyword(&mut self, keyword: &str) -> Result {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.expected(&format!("`{keyword}`"))) }
    }

    /// Reads any bare identifier.
    pub fn keyword(&mut self) -> Result<&'s str> {
        let text = self.text();
        if self.eat(TokenKind::BareIdent) { Ok(ascii(text)) } else { Err(self.expected("a keyword")) }
    }

    /// Reads a quoted string.
    pub fn string(&mut self) -> Result<Ident> {
        Ok(Ident::new(self.cx, self.string_bytes()?))
    }

    fn string_bytes(&mut self) -> Result<Cow<'s, [u8]>> {
        let text = self.text();
        self.expect(TokenKind::String)?;
        Ok(lexer::unescape(text))
    }

    /// Reads a bare identifier or a quoted string. `what` names it in the error.
    fn keyword_or_string(&mut self, what: &str) -> Result<Cow<'s, [u8]>> {
        let text = self.text();
        match self.kind() {
            TokenKind::String => self.string_bytes(),
            _ if self.eat(TokenKind::BareIdent) => Ok(Cow::Borrowed(text)),
            _ => Err(self.expected(what)),
        }
    }

    /// Reads `@name` or `@"name"`.
    pub fn symbol_name(&mut self) -> Result<Ident> {
        let text = self.text();
        self.expect(TokenKind::AtIdent)?;
        let name = &text[1..];
        Ok(Ident::new(self.cx, if name[0] == b'"' { lexer::unescape(name) } else { Cow::Borrowed(name) }))
    }

    /// Reads `open`, any number of items with commas between them, and `close`.
    #[inline]
    pub fn list(&mut self, open: TokenKind, close: TokenKind, mut item: impl FnMut(&mut Self) -> Result) -> Result {
        self.expect(open)?;
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(TokenKind::Comma) {
                return if self.eat(close) { Ok(()) } else { Err(self.expected_comma_or(close)) };
            }
        }
    }

    #[cold]
    fn expected_comma_or(&self, close: TokenKind) -> Diagnostic {
        self.expected(&format!("`,` or {}", close.description()))
    }

    /// Reads a keyword, then `<`, what `body` reads, and `>`, as one level of nesting.
    fn angled<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.advance();
        self.expect(TokenKind::Less)?;
        let parsed = self.nested(body)?;
        self.expect(TokenKind::Greater)?;
        Ok(parsed)
    }

    /// Runs one level of a recursive grammar, within [`MAX_NESTING`] and on a stack with room for it.
    pub fn nested<T>(&mut self, level: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.enter()?;
        let parsed = crate::recurse(|| level(self));
        self.leave();
        parsed
    }

    #[inline]
    pub(crate) fn enter(&mut self) -> Result {
        if self.depth >= self.most_depth {
            return Err(self.too_deep());
        }
        self.depth += 1;
        Ok(())
    }

    #[inline]
    pub(crate) fn leave(&mut self) {
        self.depth -= 1;
    }

    #[cold]
    fn too_deep(&self) -> Diagnostic {
        self.error(format!("the input nests more than {} levels deep", self.most_depth))
    }

    /// Starts to read the contents of a named type. False, with nothing started, if they are being read already.
    pub fn enter_cycle(&mut self, ty: Type) -> bool {
        let is_new = !self.cycles.contains(&ty);
        self.cycles.extend(is_new.then_some(ty));
        is_new
    }

    /// Ends what the last successful [`Self::enter_cycle`] started.
    pub fn leave_cycle(&mut self) {
        self.cycles.pop();
    }

    /// The location of the current token.
    #[inline]
    pub fn location(&self) -> Location {
        self.cache.note_position_use();
        self.own_location()
    }

    /// As [`Self::location`], for the engine's own use, which does not keep the text from being remembered.
    #[inline]
    pub(crate) fn own_location(&self) -> Location {
        Location::file(self.cx, self.source.name, self.lexer.line, self.lexer.column())
    }

    /// The location of a byte, in time proportional to its distance from the current token.
    pub fn location_at(&self, offset: usize) -> Location {
        self.cache.note_position_use();
        let (line, column) = self.lexer.position(offset);
        Location::file(self.cx, self.source.name, line, column)
    }

    /// An error at the current token.
    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.location(), message)
    }

    /// An error at a byte.
    #[cold]
    pub fn error_at(&self, offset: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.location_at(offset), message)
    }

    /// The error "expected `what`, found" the current token. If that starts a line, something is more likely missing
    /// from the line before, so the error points there.
    #[cold]
    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.kind() {
            TokenKind::Error => {
                let (offset, message) = self.lexer.fault();
                return self.error_at(offset, message);
            }
            TokenKind::Eof => TokenKind::Eof.description().into(),
            _ => quoted(self.text()),
        };
        let error = self.error(format!("expected {what}, found {found}"));
        let previous_end = self.lexer.previous_end;
        if previous_end == 0 || !self.lexer.text[previous_end..self.offset()].contains(&b'\n') {
            return error;
        }
        let error = error.at(self.location_at(previous_end));
        if self.at(TokenKind::Eof) { error } else { error.with_note(self.location(), format!("{found} is here")) }
    }
}

/// The text of a token that the lexer has found to be ASCII.
#[inline]
fn ascii(text: &[u8]) -> &str {
    str::from_utf8(text).unwrap_or_default()
}

/// Input for a message, cut off if it is long.
fn quoted(text: &[u8]) -> String {
    const LONGEST: usize = 60;
    let more = if text.len() > LONGEST { "..." } else { "" };
    format!("`{}{more}`", String::from_utf8_lossy(&text[..text.len().min(LONGEST)]))
}
