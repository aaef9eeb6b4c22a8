//! Types.

use smallvec::SmallVec;
use tessir_math::FloatKind;

use super::{Parser, TokenKind, ascii, numbers};
use crate::interned::rules::Holder;
use crate::interned::{Signedness, TypeKind};
use crate::{Attr, Result, Type};

type Types = SmallVec<[Type; 8]>;

/// The signedness and the digits of a name such as `si32`.
fn integer_name(name: &[u8]) -> Option<(Signedness, &[u8])> {
    let (signedness, digits) = match name {
        [b'i', digits @ ..] => (Signedness::Signless, digits),
        [b's', b'i', digits @ ..] => (Signedness::Signed, digits),
        [b'u', b'i', digits @ ..] => (Signedness::Unsigned, digits),
        _ => return None,
    };
    (!digits.is_empty() && digits.iter().all(u8::is_ascii_digit)).then_some((signedness, digits))
}

impl Parser<'_> {
    /// Reads a type.
    pub fn ty(&mut self) -> Result<Type> {
        let ty = match self.kind() {
            TokenKind::BareIdent => match self.text() {
                b"i1" => Type::I1,
                b"i32" => Type::I32,
                b"i64" => Type::I64,
                b"f32" => Type::F32,
                b"f64" => Type::F64,
                b"index" => Type::INDEX,
                b"none" => Type::NONE,
                b"memref" => return self.cached_type(|parser| parser.angled(Self::memref_body).map(Attr::from)),
                b"tensor" => return self.cached_type(|parser| parser.angled(Self::tensor_body).map(Attr::from)),
                b"vector" => return self.cached_type(|parser| parser.angled(Self::vector_body).map(Attr::from)),
                b"complex" => return self.angled(Self::complex_body),
                b"tuple" => return self.angled(Self::tuple_body),
                name => self.number_type(name)?,
            },
            TokenKind::ExclamationIdent if self.at_alias() => return self.alias_use().map(held_type),
            TokenKind::ExclamationIdent => return self.cached_type(|parser| parser.dialect_type().map(Attr::from)),
            TokenKind::LParen => return self.nested(Self::function_type),
            _ => return Err(self.expected("a type")),
        };
        self.advance();
        Ok(ty)
    }

    /// Whether a type starts at the current token.
    pub fn at_type(&self) -> bool {
        match self.kind() {
            TokenKind::LParen | TokenKind::ExclamationIdent => true,
            TokenKind::BareIdent => match self.text() {
                b"index" | b"none" | b"memref" | b"tensor" | b"vector" | b"complex" | b"tuple" => true,
                name => integer_name(name).is_some() || FloatKind::from_name(ascii(name)).is_some(),
            },
            _ => false,
        }
    }

    /// Reads one or more types with commas between them.
    pub fn type_list(&mut self, types: &mut impl Extend<Type>) -> Result {
        loop {
            types.extend([self.ty()?]);
            if !self.eat(TokenKind::Comma) {
                return Ok(());
            }
        }
    }

    /// Reads what follows `->`: one type that is not a function type, or a list in parentheses.
    pub fn result_types(&mut self, types: &mut impl Extend<Type>) -> Result {
        let mut item = |parser: &mut Self| parser.ty().map(|ty| types.extend([ty]));
        if self.at(TokenKind::LParen) { self.list(TokenKind::LParen, TokenKind::RParen, item) } else { item(self) }
    }

    /// The given type, or else the one after a `:`, if that comes next.
    #[inline]
    pub(super) fn trailing_type(&mut self, given: Option<Type>) -> Result<Option<Type>> {
        if given.is_none() && self.eat(TokenKind::Colon) { self.ty().map(Some) } else { Ok(given) }
    }

    #[inline]
    fn cached_type(&mut self, parse: fn(&mut Self) -> Result<Attr>) -> Result<Type> {
        self.cached(parse).map(held_type)
    }

    fn number_type(&self, name: &[u8]) -> Result<Type> {
        let Some((signedness, digits)) = integer_name(name) else {
            return FloatKind::from_name(ascii(name)).map(Type::float).ok_or_else(|| self.expected("a type"));
        };
        match numbers::unsigned(digits) {
            Some(width) if width <= Type::MAX_INT_WIDTH.into() => Ok(Type::integer(width as u32, signedness)),
            _ => Err(self.error(format!("an integer type has at most {} bits", Type::MAX_INT_WIDTH))),
        }
    }

    fn function_type(&mut self) -> Result<Type> {
        let mut inputs = Types::new();
        let mut results = Types::new();
        self.result_types(&mut inputs)?;
        self.expect(TokenKind::Arrow)?;
        self.result_types(&mut results)?;
        Ok(Type::function(self.cx, &inputs, &results))
    }

    fn complex_body(&mut self) -> Result<Type> {
        let part = self.element_type(Holder::Complex)?;
        Ok(Type::new(self.cx, TypeKind::Complex(part)))
    }

    fn tuple_body(&mut self) -> Result<Type> {
        let mut types = Types::new();
        if !self.at(TokenKind::Greater) {
            self.type_list(&mut types)?;
        }
        Ok(Type::new(self.cx, TypeKind::Tuple(&types)))
    }
}

fn held_type(attr: Attr) -> Type {
    attr.as_type().expect("text that starts as a type stands for a type")
}
