//! Locations.

use smallvec::SmallVec;

use super::{Parser, TokenKind, quoted};
use crate::interned::{AttrKind, FileRange, LocationKind};
use crate::text::lexer::Lexer;
use crate::{Attr, Ident, Location, Result};

impl Parser<'_> {
    /// Reads what stands between `loc(` and `)`.
    pub fn location_body(&mut self) -> Result<Location> {
        match self.kind() {
            TokenKind::HashIdent => {
                let start = self.offset();
                let attr = self.attr()?;
                self.as_location(start, attr)
            }
            TokenKind::String => {
                let name = self.string()?;
                if self.eat(TokenKind::Colon) {
                    return self.file_range(name);
                }
                let child = if self.at(TokenKind::LParen) { self.parenthesized_location()? } else { Location::UNKNOWN };
                Ok(Location::new(self.cx, LocationKind::Name(name, child)))
            }
            _ if self.eat_keyword("unknown") => Ok(Location::UNKNOWN),
            _ if self.eat_keyword("callsite") => self.nested(Self::call_site),
            _ if self.eat_keyword("fused") => self.nested(Self::fused),
            _ => Err(self.expected("a location")),
        }
    }

    /// Reads the `loc(...)` that may follow an op or a block argument. Only here may an alias be used before its
    /// definition, which gives a location for [`Self::resolve_pending`].
    #[inline]
    pub(crate) fn trailing_location(&mut self) -> Result<Option<Location>> {
        if self.eat_keyword("loc") { self.location_or_pending().map(Some) } else { Ok(None) }
    }

    /// The location that a pending one stands for, once the file's aliases are all defined. Any other is its own.
    pub(crate) fn resolve_pending(&self, location: Location) -> Result<Location> {
        let Some(start) = location.pending_offset() else { return Ok(location) };
        let rest = &self.lexer.text[start..];
        let name = &rest[..Lexer::new(rest, 0, 0).token.end];
        match self.source.file.alias(name) {
            Some(alias) => self.as_location(start, alias.value),
            None => Err(self.error_at(start, format!("the location alias {} is never defined", quoted(name)))),
        }
    }

    pub(super) fn parenthesized_location(&mut self) -> Result<Location> {
        self.expect(TokenKind::LParen)?;
        let location = self.nested(Self::location_body)?;
        self.expect(TokenKind::RParen)?;
        Ok(location)
    }

    fn location_or_pending(&mut self) -> Result<Location> {
        self.expect(TokenKind::LParen)?;
        let location = if self.at(TokenKind::HashIdent) && self.at_alias() {
            let start = self.offset();
            let alias = self.source.file.alias(self.text());
            self.advance();
            alias.map_or(Ok(Location::pending(start)), |alias| self.as_location(start, alias.value))?
        } else {
            self.location_body()?
        };
        self.expect(TokenKind::RParen)?;
        Ok(location)
    }

    fn as_location(&self, start: usize, attr: Attr) -> Result<Location> {
        match attr.kind(self.cx) {
            AttrKind::Location(location) => Ok(location),
            _ => Err(self.error_at(start, format!("expected a location, found `{}`", attr.display(self.cx)))),
        }
    }

    /// Reads `1`, `1:2`, `1:2 to :4` or `1:2 to 3:4`.
    fn file_range(&mut self, file: Ident) -> Result<Location> {
        let number = |parser: &mut Self| parser.digits("a line or column that fits 32 bits", |n| u32::try_from(n).ok());
        let line = number(self)?;
        if !self.eat(TokenKind::Colon) {
            return Ok(Location::file(self.cx, file, line, 0));
        }
        let column = number(self)?;
        if !self.eat_keyword("to") {
            return Ok(Location::file(self.cx, file, line, column));
        }
        let end_line = if self.at(TokenKind::Integer) { number(self)? } else { line };
        self.expect(TokenKind::Colon)?;
        let range = FileRange { file, line, column, end_line, end_column: number(self)? };
        Ok(Location::new(self.cx, LocationKind::File(range)))
    }

    fn call_site(&mut self) -> Result<Location> {
        self.expect(TokenKind::LParen)?;
        let callee = self.location_body()?;
        self.expect_keyword("at")?;
        let caller = self.location_body()?;
        self.expect(TokenKind::RParen)?;
        Ok(Location::new(self.cx, LocationKind::CallSite(callee, caller)))
    }

    fn fused(&mut self) -> Result<Location> {
        let mut metadata = None;
        if self.eat(TokenKind::Less) {
            metadata = Some(self.attr()?);
            self.expect(TokenKind::Greater)?;
        }
        let mut parts = SmallVec::<[Location; 4]>::new();
        self.list(TokenKind::LSquare, TokenKind::RSquare, |parser| {
            parser.location_body().map(|part| parts.push(part))
        })?;
        Ok(Location::fused(self.cx, &parts, metadata))
    }
}
