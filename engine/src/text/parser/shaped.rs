//! Vector, tensor and memref types.

use smallvec::SmallVec;

use super::{Parser, TokenKind, numbers};
use crate::interned::rules::{self, Holder};
use crate::interned::{AttrKind, TensorType, TypeKind, VectorType};
use crate::{Attr, DYNAMIC, Result, Type};

impl Parser<'_> {
    /// Reads any number of sizes, each with its `x`, as in `4x?x`.
    pub fn dimension_list(&mut self, allow_dynamic: bool) -> Result<SmallVec<[i64; 4]>> {
        let mut shape = SmallVec::new();
        loop {
            let (size, end) = match self.kind() {
                TokenKind::Integer => self.static_size()?,
                TokenKind::Question if allow_dynamic => (DYNAMIC, self.token().end),
                TokenKind::Question => return Err(self.expected("a static size")),
                _ => return Ok(shape),
            };
            shape.push(size);
            self.times_after(end)?;
        }
    }

    /// The size at an integer token, and where it ends: the lexer takes the `0xf32` of `tensor<0xf32>` for one number.
    fn static_size(&self) -> Result<(i64, usize)> {
        let digits = if self.text().starts_with(b"0x") { b"0" } else { self.text() };
        let size = numbers::unsigned(digits).and_then(|size| i64::try_from(size).ok());
        Ok((size.ok_or_else(|| self.expected("a size that fits 64 signed bits"))?, self.offset() + digits.len()))
    }

    /// Moves past the `x` that follows offset `end`, which the lexer would take for the start of an identifier.
    fn times_after(&mut self, mut end: usize) -> Result {
        if self.lexer.byte(end) != b'x' {
            self.lexer.resume_at(end);
            end = self.offset();
            if self.lexer.byte(end) != b'x' {
                return Err(self.expected("`x` after the size"));
            }
        }
        self.lexer.resume_at(end + 1);
        Ok(())
    }

    /// Reads the sizes of a ranked type, or the `*x` of an unranked one.
    fn optional_shape(&mut self) -> Result<Option<SmallVec<[i64; 4]>>> {
        if self.at(TokenKind::Star) {
            return self.times_after(self.token().end).map(|()| None);
        }
        self.dimension_list(true).map(Some)
    }

    pub(super) fn element_type(&mut self, holder: Holder) -> Result<Type> {
        let start = self.offset();
        let ty = self.ty()?;
        holder.admit(self.cx, ty).map_err(|why| self.error_at(start, why))
    }

    pub(super) fn vector_body(&mut self) -> Result<Type> {
        let mut shape = SmallVec::<[i64; 4]>::new();
        let mut scalable = SmallVec::<[bool; 16]>::new();
        while matches!(self.kind(), TokenKind::Integer | TokenKind::LSquare | TokenKind::Question) {
            let is_scalable = self.eat(TokenKind::LSquare);
            if !self.at(TokenKind::Integer) {
                return Err(self.expected("a static size in a vector type"));
            }
            let (size, mut end) = self.static_size()?;
            if size == 0 {
                return Err(self.error("expected a positive size in a vector type, found 0"));
            }
            if is_scalable {
                self.lexer.resume_at(end);
                if !self.at(TokenKind::RSquare) {
                    return Err(self.expected("`]` after the scalable size"));
                }
                end = self.token().end;
            }
            shape.push(size);
            scalable.push(is_scalable);
            self.times_after(end)?;
        }
        let element = self.element_type(Holder::Vector)?;
        Ok(Type::new(self.cx, TypeKind::Vector(VectorType { shape: &shape, scalable: &scalable, element })))
    }

    pub(super) fn tensor_body(&mut self) -> Result<Type> {
        let shape = self.optional_shape()?;
        let element = self.element_type(Holder::Tensor)?;
        let has_encoding = self.eat(TokenKind::Comma) && !self.at(TokenKind::Greater);
        let Some(shape) = shape else {
            if has_encoding {
                return Err(self.error("an unranked tensor cannot have an encoding"));
            }
            return Ok(Type::new(self.cx, TypeKind::UnrankedTensor(element)));
        };
        let encoding = has_encoding.then(|| self.attr()).transpose()?;
        Ok(Type::new(self.cx, TypeKind::Tensor(TensorType { shape: &shape, element, encoding })))
    }

    pub(super) fn memref_body(&mut self) -> Result<Type> {
        let shape = self.optional_shape()?;
        let element = self.element_type(Holder::MemRef)?;
        let mut layout = None;
        let mut space = None;
        while self.eat(TokenKind::Comma) {
            let start = self.offset();
            let attr = self.attr()?;
            let rank = shape.as_ref().map(|shape| shape.len());
            let layout_rank = match attr.kind(self.cx) {
                _ if space.is_some() => return Err(self.error_at(start, "nothing may follow a memref's memory space")),
                _ if let Some(rank) = rules::layout_rank(self.cx, attr) => rank,
                AttrKind::Opaque(..) if layout.is_none() && self.at(TokenKind::Comma) => rank.unwrap_or(0),
                _ => {
                    space = Some(self.checked_memory_space(start, attr)?);
                    continue;
                }
            };
            match rank {
                Some(rank) if rank == layout_rank => layout = Some(attr),
                Some(rank) => {
                    let message =
                        format!("expected a layout of the memref's rank {rank}, found one of rank {layout_rank}");
                    return Err(self.error_at(start, message));
                }
                None => return Err(self.error_at(start, "an unranked memref cannot have a layout")),
            }
        }
        Ok(match shape {
            Some(shape) => Type::memref(self.cx, &shape, element, layout, space),
            None => Type::new(self.cx, TypeKind::UnrankedMemRef(element, space)),
        })
    }

    fn checked_memory_space(&self, start: usize, attr: Attr) -> Result<Attr> {
        if rules::is_memory_space(self.cx, attr) {
            return Ok(attr);
        }
        let wanted = "a layout, or an integer, string, dictionary or dialect attribute as the memory space";
        Err(self.error_at(start, format!("expected {wanted}, found `{}`", attr.display(self.cx))))
    }

    pub(super) fn strided_body(&mut self) -> Result<Attr> {
        let mut strides = SmallVec::<[i64; 4]>::new();
        self.list(TokenKind::LSquare, TokenKind::RSquare, |parser| parser.stride().map(|stride| strides.push(stride)))?;
        let mut offset = 0;
        if self.eat(TokenKind::Comma) {
            self.expect_keyword("offset")?;
            self.expect(TokenKind::Colon)?;
            offset = self.stride()?;
        }
        Ok(Attr::new(self.cx, AttrKind::Strided { strides: &strides, offset }))
    }

    fn stride(&mut self) -> Result<i64> {
        if self.eat(TokenKind::Question) {
            return Ok(DYNAMIC);
        }
        let sign = if self.eat(TokenKind::Minus) { -1 } else { 1 };
        self.digits("`?` or an integer that fits 64 signed bits", |value| Some(sign * i64::try_from(value).ok()?))
    }
}
