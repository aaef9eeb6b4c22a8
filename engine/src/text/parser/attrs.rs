//! Attributes.

use smallvec::SmallVec;

use super::{Parser, TokenKind, quoted};
use crate::interned::{AttrKind, NamedAttr};
use crate::{Attr, HashSet, Ident, Result, Type};

/// A dictionary with more entries than this finds repeated names by hash.
const FEW_ENTRIES: usize = 16;

impl Parser<'_> {
    /// Reads an attribute.
    #[inline]
    pub fn attr(&mut self) -> Result<Attr> {
        self.any_attr(None)
    }

    /// Reads an attribute whose type is known, so that no `: type` follows it.
    #[inline]
    pub fn attr_of_type(&mut self, ty: Type) -> Result<Attr> {
        self.any_attr(Some(ty))
    }

    /// Whether an attribute starts at the current token.
    pub fn at_attr(&self) -> bool {
        use TokenKind::{AtIdent, BareIdent, Float, HashIdent, Integer, LBrace, LSquare, Minus, String};
        match (self.kind(), self.text()) {
            (AtIdent | Float | HashIdent | Integer | LBrace | LSquare | Minus | String, _)
            | (BareIdent, b"true" | b"false" | b"unit" | b"loc" | b"distinct" | b"strided")
            | (BareIdent, b"affine_map" | b"affine_set" | b"array" | b"dense" | b"dense_resource" | b"sparse") => true,
            _ => self.at_type(),
        }
    }

    /// Reads `{name = value, ...}` and appends its entries, whose names must be new.
    pub fn attr_dict(&mut self, entries: &mut Vec<NamedAttr>) -> Result {
        let mut later_names = HashSet::default();
        later_names.extend(entries.iter().skip(FEW_ENTRIES).map(|entry| entry.name));
        self.list(TokenKind::LBrace, TokenKind::RBrace, |parser| {
            let start = parser.offset();
            let text = parser.keyword_or_string("the name of an attribute")?;
            if text.is_empty() {
                return Err(parser.error_at(start, "the name of an attribute cannot be empty"));
            }
            let name = Ident::new(parser.cx, &text);
            if entries.iter().take(FEW_ENTRIES).any(|entry| entry.name == name)
                || (entries.len() >= FEW_ENTRIES && !later_names.insert(name))
            {
                return Err(parser.error_at(start, format!("the attribute {} is given twice", quoted(&text))));
            }
            // The dialect that a name belongs to verifies the value.
            if let Some(dot) = text.iter().position(|&byte| byte == b'.') {
                parser.load_dialect(start, &text[..dot])?;
            }
            let value = if parser.eat(TokenKind::Equal) { parser.attr()? } else { Attr::UNIT };
            entries.push(NamedAttr { name, value });
            Ok(())
        })
    }

    fn any_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        match self.kind() {
            TokenKind::Integer | TokenKind::Float | TokenKind::Minus => self.number_attr(ty),
            TokenKind::String => {
                let text = self.string()?;
                Ok(Attr::new(self.cx, AttrKind::String(text, self.trailing_type(ty)?)))
            }
            TokenKind::AtIdent => self.symbol_ref(),
            TokenKind::LSquare => self.nested(Self::array),
            TokenKind::LBrace => self.nested(|parser| {
                let mut entries = Vec::new();
                parser.attr_dict(&mut entries)?;
                Ok(Attr::dict(parser.cx, &entries))
            }),
            TokenKind::HashIdent if self.at_alias() => self.alias_use(),
            TokenKind::HashIdent => self.dialect_attr(ty),
            TokenKind::BareIdent => self.keyword_attr(ty),
            _ => self.type_attr(),
        }
    }

    fn keyword_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let attr = match self.text() {
            b"true" => Attr::bool(true),
            b"false" => Attr::bool(false),
            b"unit" => Attr::UNIT,
            b"array" => return self.cached(|parser| parser.angled(Self::dense_array_body)),
            b"affine_map" => return self.cached(|parser| parser.angled(Self::affine_map_body)),
            b"affine_set" => return self.cached(|parser| parser.angled(Self::integer_set_body)),
            b"strided" => return self.angled(Self::strided_body),
            b"dense" => return self.nested(|parser| parser.dense(ty)),
            b"sparse" => return self.nested(|parser| parser.sparse(ty)),
            b"dense_resource" => return self.nested(|parser| parser.dense_resource(ty)),
            b"distinct" => return self.nested(Self::distinct),
            b"loc" => {
                self.advance();
                return Ok(Attr::new(self.cx, AttrKind::Location(self.parenthesized_location()?)));
            }
            _ => return self.type_attr(),
        };
        self.advance();
        Ok(attr)
    }

    fn type_attr(&mut self) -> Result<Attr> {
        if self.at_type() { self.ty().map(Attr::from) } else { Err(self.expected("an attribute")) }
    }

    fn array(&mut self) -> Result<Attr> {
        let mut items = SmallVec::<[Attr; 8]>::new();
        self.list(TokenKind::LSquare, TokenKind::RSquare, |parser| parser.attr().map(|item| items.push(item)))?;
        Ok(Attr::array(self.cx, &items))
    }

    fn symbol_ref(&mut self) -> Result<Attr> {
        let root = self.symbol_name()?;
        let mut nested = SmallVec::<[Ident; 4]>::new();
        while self.at(TokenKind::Colon) {
            let before = self.lexer;
            self.advance();
            if !self.eat(TokenKind::Colon) {
                self.lexer = before;
                break;
            }
            nested.push(self.symbol_name()?);
        }
        Ok(Attr::new(self.cx, AttrKind::SymbolRef(root, &nested)))
    }

    fn distinct(&mut self) -> Result<Attr> {
        let start = self.offset();
        self.advance();
        self.expect(TokenKind::LSquare)?;
        let id = self.digits("an id that fits 64 bits", Some)?;
        self.expect(TokenKind::RSquare)?;
        self.expect(TokenKind::Less)?;
        let carried = if self.at(TokenKind::Greater) { Attr::UNIT } else { self.attr()? };
        self.expect(TokenKind::Greater)?;
        self.source.file.distinct(self.cx, id, carried).map_err(|first| {
            let first = first.display(self.cx);
            let carried = carried.display(self.cx);
            self.error_at(start, format!("expected `distinct[{id}]` to carry `{first}` as before, found `{carried}`"))
        })
    }
}
