//! Integer and float literals, whose type is often known only after they have been read.

use tessir_math::{ApInt, Float, FloatKind};

use super::{Parser, Token, TokenKind, ascii, quoted};
use crate::interned::Signedness;
use crate::{Attr, Diagnostic, Result, Type};

/// An integer or float token, and whether a minus stands before it.
#[derive(Clone, Copy)]
pub(super) struct Number {
    pub(super) negative: bool,
    token: Token,
}

/// The value of an integer token, if it fits.
#[inline]
pub(super) fn unsigned(text: &[u8]) -> Option<u64> {
    match text {
        [b'0', b'x', digits @ ..] => u64::from_str_radix(ascii(digits), 16).ok(),
        _ if text.len() < 20 => Some(text.iter().fold(0, |value, digit| value * 10 + u64::from(digit - b'0'))),
        _ => ascii(text).parse().ok(),
    }
}

impl Parser<'_> {
    /// Reads an integer, with an optional minus, that fits 64 signed bits.
    pub fn integer(&mut self) -> Result<i64> {
        let negative = self.eat(TokenKind::Minus);
        self.signed(negative)
    }

    /// Reads an integer if one, or a minus, comes next.
    pub fn optional_integer(&mut self) -> Result<Option<i64>> {
        matches!(self.kind(), TokenKind::Integer | TokenKind::Minus).then(|| self.integer()).transpose()
    }

    /// Reads a float in decimal, or its bits in hexadecimal.
    pub fn float(&mut self, kind: FloatKind) -> Result<Float> {
        let number = self.number()?;
        self.float_value(number, kind)
    }

    /// Reads the digits of an integer whose sign is known.
    pub(super) fn signed(&mut self, negative: bool) -> Result<i64> {
        self.digits("an integer that fits 64 signed bits", |magnitude| {
            if negative { 0i64.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() }
        })
    }

    /// Reads an integer with no sign, which `convert` must accept.
    #[inline]
    pub(super) fn digits<T>(&mut self, what: &str, convert: impl FnOnce(u64) -> Option<T>) -> Result<T> {
        if !self.at(TokenKind::Integer) {
            return Err(self.expected(what));
        }
        let value = unsigned(self.text()).and_then(convert);
        let value = value.ok_or_else(|| self.error(format!("expected {what}, found {}", quoted(self.text()))))?;
        self.advance();
        Ok(value)
    }

    #[inline]
    pub(super) fn number(&mut self) -> Result<Number> {
        let negative = self.eat(TokenKind::Minus);
        let token = self.token();
        if !matches!(token.kind, TokenKind::Integer | TokenKind::Float) {
            return Err(self.expected("a number"));
        }
        self.advance();
        Ok(Number { negative, token })
    }

    /// Reads a number, and its `: type` unless the type is given.
    pub(super) fn number_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let number = self.number()?;
        let default = if number.token.kind == TokenKind::Float { Type::F64 } else { Type::I64 };
        let ty = self.trailing_type(ty)?.unwrap_or(default);
        if let Some(kind) = ty.as_float() {
            return Ok(Attr::float(self.cx, self.float_value(number, kind)?));
        }
        Ok(Attr::ap_int(self.cx, ty, &self.int_value(number, ty)?))
    }

    /// A signless type takes both the signed and the unsigned range.
    #[inline]
    pub(super) fn int_value(&self, number: Number, ty: Type) -> Result<ApInt> {
        let width = ty.constant_width().filter(|_| ty.is_int_or_index() && number.token.kind == TokenKind::Integer);
        let Some(width) = width else { return Err(self.bad_number(number, "is not a value of type", ty)) };
        let text = self.text_of(number.token);
        let magnitude = match unsigned(text) {
            Some(value) => (value.unbounded_shr(width) == 0).then(|| ApInt::from_u64(width, value)),
            None => ApInt::parse(width, ascii(text)).ok(),
        };
        let value = match (magnitude, number.negative, ty.signedness()) {
            (None, ..) | (_, true, Some(Signedness::Unsigned)) => None,
            (Some(value), true, _) => Some(value.wrapping_neg()).filter(ApInt::is_negative),
            (Some(value), false, Some(Signedness::Signed) | None) => Some(value).filter(|value| !value.is_negative()),
            (value, false, _) => value,
        };
        value.ok_or_else(|| self.bad_number(number, "is out of range for", ty))
    }

    #[inline]
    pub(super) fn float_value(&self, number: Number, kind: FloatKind) -> Result<Float> {
        let text = ascii(self.text_of(number.token));
        let fault = match (number.token.kind, number.negative) {
            (TokenKind::Float, true) if !kind.has_sign() => "is out of range for",
            (TokenKind::Float, negative) => match Float::parse(kind, text) {
                Some(value) => return Ok(if negative { -value } else { value }),
                None => "is not a value of type",
            },
            _ if !text.starts_with("0x") => "needs a decimal point to be a value of type",
            (_, true) => "is a bit pattern, which takes no minus, for",
            (_, false) => match ApInt::parse(kind.width(), text).ok().and_then(|bits| bits.to_u128()) {
                Some(bits) => return Ok(Float::from_bits(kind, bits)),
                None => "has too many bits for",
            },
        };
        Err(self.bad_number(number, fault, Type::float(kind)))
    }

    #[cold]
    fn bad_number(&self, number: Number, fault: &str, ty: Type) -> Diagnostic {
        let text = quoted(&[if number.negative { &b"-"[..] } else { b"" }, self.text_of(number.token)].concat());
        self.error_at(number.token.start, format!("{text} {fault} `{}`", ty.display(self.cx)))
    }
}
