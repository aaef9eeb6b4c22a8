//! `array<...>`, `dense<...>`, `sparse<...>` and `dense_resource<...>`.
//!
//! The type of a literal follows it. The parser skips to the type and comes back, so that the elements go straight
//! into their bytes.

use smallvec::SmallVec;

use super::{Parser, TokenKind};
use crate::interned::dense::write_float;
use crate::interned::rules::{self, Holder};
use crate::interned::{AttrKind, DenseArray, DenseElements, Signedness};
use crate::text::hex;
use crate::{Attr, DYNAMIC, Ident, Result, Type};

/// The most bytes that the elements of one literal may take, beyond what the length of the file accounts for.
/// A very wide type would otherwise turn a short text into gigabytes.
const MOST_BYTES: usize = 1 << 28;

/// Elements as they are read.
struct Literal {
    element: Type,
    /// The bytes of one element, or `None` if the elements are strings.
    size: Option<usize>,
    /// The type of the parts, if the elements are complex.
    part: Option<Type>,
    /// The lengths of the nested lists. Empty for one element that stands for all, and for hexadecimal data.
    shape: SmallVec<[i64; 4]>,
    /// How many lists enclose an element, once that is known.
    rank: Option<usize>,
    data: Vec<u8>,
    strings: Vec<Ident>,
    /// Whether `data` came from a hexadecimal string, and is not yet checked.
    is_raw: bool,
}

impl Parser<'_> {
    pub(super) fn dense_array_body(&mut self) -> Result<Attr> {
        let element = self.element_type(Holder::Array)?;
        let mut data = Vec::new();
        let mut len = 0;
        let mut separator = TokenKind::Colon;
        while self.eat(separator) {
            if element.width() == Some(1) && self.at(TokenKind::Integer) {
                return Err(self.expected("`true` or `false`"));
            }
            // MLIR lets a negative number wrap around in an unsigned array.
            let wraps = element.signedness() == Some(Signedness::Unsigned);
            self.scalar(element.width().filter(|_| wraps).map_or(element, Type::int), &mut data)?;
            len += 1;
            separator = TokenKind::Comma;
        }
        Ok(Attr::new(self.cx, AttrKind::DenseArray(DenseArray { element, len, data: &data })))
    }

    pub(super) fn dense(&mut self, ty: Option<Type>) -> Result<Attr> {
        let start = self.offset();
        self.with_type_first(ty, |parser, ty, shape| {
            let mut literal = parser.empty_literal(ty.element_or_self(parser.cx));
            if !parser.at(TokenKind::Greater) {
                parser.literal(&mut literal)?;
            } else if !shape.contains(&0) {
                return Err(parser.expected(&format!("the elements of `{}`", ty.display(parser.cx))));
            }
            parser.literal_attr(start, literal, ty)
        })
    }

    pub(super) fn sparse(&mut self, ty: Option<Type>) -> Result<Attr> {
        let cx = self.cx;
        let start = self.offset();
        self.with_type_first(ty, |parser, ty, shape| {
            let element = ty.element_or_self(cx);
            let rank = shape.len() as i64;
            let mut indices = parser.empty_literal(Type::I64);
            let mut values = parser.empty_literal(element);
            let is_empty = parser.at(TokenKind::Greater);
            if !is_empty {
                if parser.at(TokenKind::String) {
                    return Err(parser.expected("indices"));
                }
                parser.literal(&mut indices)?;
                parser.expect(TokenKind::Comma)?;
                parser.literal(&mut values)?;
            }
            let (count, indices_type) = match *indices.shape {
                [] => (i64::from(!is_empty), Type::tensor(cx, &[i64::from(!is_empty), rank], Type::I64)),
                [count] if rank == 1 => (count, Type::tensor(cx, &[count], Type::I64)),
                [count, columns] if columns == rank => (count, Type::tensor(cx, &[count, rank], Type::I64)),
                _ => {
                    return Err(
                        parser.error_at(start, format!("expected a list of indices with {rank} numbers in each"))
                    );
                }
            };
            rules::check_sparse_indices(&indices.data, count as usize, shape)
                .map_err(|why| parser.error_at(start, why))?;
            let indices = parser.literal_attr(start, indices, indices_type)?;
            let values = parser.literal_attr(start, values, Type::tensor(cx, &[count], element))?;
            Ok(Attr::new(cx, AttrKind::Sparse { ty, indices, values }))
        })
    }

    pub(super) fn dense_resource(&mut self, ty: Option<Type>) -> Result<Attr> {
        let name = Ident::new(self.cx, self.angled(|parser| parser.keyword_or_string("the name of a resource"))?);
        let (start, ty) = self.required_type(ty)?;
        if ty.element(self.cx).is_none() {
            return Err(self.error_at(start, format!("expected a shaped type, found `{}`", ty.display(self.cx))));
        }
        Ok(Attr::new(self.cx, AttrKind::DenseResource(ty, name)))
    }

    /// The given type or else the one after a `:`, and where an error about it belongs.
    fn required_type(&mut self, given: Option<Type>) -> Result<(usize, Type)> {
        if let Some(ty) = given {
            return Ok((self.lexer.previous_end, ty));
        }
        self.expect(TokenKind::Colon)?;
        Ok((self.offset(), self.ty()?))
    }

    /// Reads `keyword<...> : type`, and gives `body` the type and its static shape.
    fn with_type_first(
        &mut self,
        given: Option<Type>,
        body: impl FnOnce(&mut Self, Type, &[i64]) -> Result<Attr>,
    ) -> Result<Attr> {
        self.advance();
        self.expect(TokenKind::Less)?;
        let inside = self.lexer;
        let rest = &self.lexer.text[self.offset()..];
        match memchr::memchr3(b'>', b'"', b'/', rest) {
            Some(at) if rest[at] == b'>' => self.lexer.skip_to(self.offset() + at + 1),
            _ => self.skip_literal()?,
        }
        let (type_start, ty) = self.required_type(given).map_err(|error| {
            self.lexer = inside;
            self.skip_literal().err().unwrap_or(error)
        })?;
        let Some(shape) = ty.shape(self.cx).filter(|shape| !shape.contains(&DYNAMIC)) else {
            let message = format!("expected a type with a static shape, found `{}`", ty.display(self.cx));
            return Err(self.error_at(type_start, message));
        };
        let after = std::mem::replace(&mut self.lexer, inside);
        let attr = body(self, ty, shape)?;
        if !self.at(TokenKind::Greater) {
            return Err(self.expected("`>`"));
        }
        self.lexer = after;
        Ok(attr)
    }

    /// Moves past the `>` that ends a literal, token by token.
    fn skip_literal(&mut self) -> Result {
        use TokenKind::{Comma, Float, Integer, LParen, LSquare, Minus, RParen, RSquare, String};
        while matches!(self.kind(), Comma | Float | Integer | LParen | LSquare | Minus | RParen | RSquare | String)
            || matches!(self.text(), b"true" | b"false")
        {
            self.advance();
        }
        if self.eat(TokenKind::Greater) { Ok(()) } else { Err(self.expected("an element or `>`")) }
    }

    fn empty_literal(&self, element: Type) -> Literal {
        Literal {
            element,
            size: DenseElements::element_size(self.cx, element),
            part: element.as_complex(self.cx),
            shape: SmallVec::new(),
            rank: None,
            data: Vec::new(),
            strings: Vec::new(),
            is_raw: false,
        }
    }

    fn literal(&mut self, literal: &mut Literal) -> Result {
        if literal.size.is_none() || !self.at(TokenKind::String) {
            return self.literal_level(literal, 0);
        }
        let text = self.text();
        let data = hex::decode(&text[1..text.len() - 1]);
        literal.data = data.ok_or_else(|| self.expected("numbers, or `0x` and pairs of hexadecimal digits"))?;
        literal.is_raw = true;
        self.advance();
        Ok(())
    }

    /// Reads an element or a list, inside `depth` lists.
    fn literal_level(&mut self, literal: &mut Literal, depth: usize) -> Result {
        const RAGGED: &str = "the lists of a literal must all have the same length and depth";
        if !self.at(TokenKind::LSquare) {
            if *literal.rank.get_or_insert(depth) != depth {
                return Err(self.error(RAGGED));
            }
            return self.literal_element(literal);
        }
        if literal.shape.len() == depth {
            literal.shape.push(DYNAMIC);
        }
        let start = self.offset();
        let mut len = 0;
        self.nested(|parser| {
            parser.list(TokenKind::LSquare, TokenKind::RSquare, |parser| {
                len += 1;
                parser.literal_level(literal, depth + 1)
            })
        })?;
        let first_len = std::mem::replace(&mut literal.shape[depth], len);
        if ![DYNAMIC, len].contains(&first_len) || (len == 0 && *literal.rank.get_or_insert(depth + 1) != depth + 1) {
            return Err(self.error_at(start, RAGGED));
        }
        Ok(())
    }

    #[inline]
    fn literal_element(&mut self, literal: &mut Literal) -> Result {
        match (literal.size, literal.part) {
            (None, _) => self.string().map(|text| literal.strings.push(text)),
            (_, None) => self.scalar(literal.element, &mut literal.data),
            (_, Some(part)) => {
                self.expect(TokenKind::LParen)?;
                self.scalar(part, &mut literal.data)?;
                self.expect(TokenKind::Comma)?;
                self.scalar(part, &mut literal.data)?;
                self.expect(TokenKind::RParen)
            }
        }
    }

    /// Reads a number of type `ty`, and appends its bytes.
    fn scalar(&mut self, ty: Type, data: &mut Vec<u8>) -> Result {
        if let Some(kind) = ty.as_float() {
            write_float(self.float(kind)?, data);
        } else if ty.width() == Some(1) && matches!(self.text(), b"true" | b"false") {
            data.push(self.at_keyword("true").into());
            self.advance();
        } else if data.len() > MOST_BYTES + 8 * self.lexer.text.len() {
            return Err(self.error(format!("this literal takes more than {} MiB", MOST_BYTES >> 20)));
        } else {
            let number = self.number()?;
            self.int_value(number, ty)?.write_le_bytes(data);
        }
        Ok(())
    }

    fn literal_attr(&self, start: usize, literal: Literal, ty: Type) -> Result<Attr> {
        let shape = ty.shape(self.cx).unwrap_or_default();
        if !literal.shape.is_empty() && *literal.shape != *shape {
            let found = Type::tensor(self.cx, &literal.shape, literal.element);
            let wanted = ty.display(self.cx);
            let found = found.display(self.cx);
            return Err(self.error_at(start, format!("expected elements in the shape of `{wanted}`, found `{found}`")));
        }
        if literal.size.is_none() {
            return Ok(Attr::new(self.cx, AttrKind::DenseStrings(ty, &literal.strings)));
        }
        let found = literal.data.len();
        let data = literal.data.into();
        let Some(data) = (if literal.is_raw { rules::unpack(self.cx, ty, data) } else { Some(data) }) else {
            let message =
                format!("expected the bytes of one or all elements of `{}`, found {found}", ty.display(self.cx));
            return Err(self.error_at(start, message));
        };
        Ok(Attr::dense_from_vec(self.cx, ty, data.into_owned()))
    }
}
