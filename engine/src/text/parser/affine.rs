//! Affine expressions, maps and integer sets.

use smallvec::SmallVec;
use tessir_math::{AffineBinaryOp, AffineExpr, AffineMap, Constraint, IntegerSet};

use super::{Parser, TokenKind, numbers, quoted};
use crate::{Attr, HashMap, Result};

/// Reads a dimension or a symbol.
type Variable<'a, 's> = dyn FnMut(&mut Parser<'s>) -> Result<AffineExpr> + 'a;

/// The `(dimensions)[symbols]` of a map or set.
#[derive(Default)]
struct Inputs<'s> {
    by_name: HashMap<&'s [u8], AffineExpr>,
    dims: u32,
    symbols: u32,
}

impl<'s> Inputs<'s> {
    fn parse(parser: &mut Parser<'s>) -> Result<Self> {
        let mut inputs = Self::default();
        inputs.dims = inputs.declare(parser, TokenKind::LParen, TokenKind::RParen, AffineExpr::dim)?;
        if parser.at(TokenKind::LSquare) {
            inputs.symbols = inputs.declare(parser, TokenKind::LSquare, TokenKind::RSquare, AffineExpr::symbol)?;
        }
        Ok(inputs)
    }

    fn declare(
        &mut self,
        parser: &mut Parser<'s>,
        open: TokenKind,
        close: TokenKind,
        make: fn(u32) -> AffineExpr,
    ) -> Result<u32> {
        let mut count = 0;
        parser.list(open, close, |parser| {
            if self.by_name.insert(parser.text(), make(count)).is_some() {
                return Err(parser.error(format!("{} is declared twice", quoted(parser.text()))));
            }
            count += 1;
            parser.expect(TokenKind::BareIdent)
        })?;
        Ok(count)
    }

    fn expr(&self, parser: &mut Parser<'s>) -> Result<AffineExpr> {
        parser.affine_sum(&mut |parser| match self.by_name.get(parser.text()) {
            Some(variable) => {
                parser.advance();
                Ok(variable.clone())
            }
            None if parser.at(TokenKind::BareIdent) => {
                Err(parser.error(format!("{} is not declared as a dimension or symbol", quoted(parser.text()))))
            }
            None => Err(parser.expected("an affine expression")),
        })
    }

    fn constraint(&self, parser: &mut Parser<'s>) -> Result<Constraint> {
        let lhs = self.expr(parser)?;
        let comparison = parser.kind();
        if !matches!(comparison, TokenKind::Less | TokenKind::Greater | TokenKind::Equal) {
            return Err(parser.expected("`>=`, `<=` or `==`"));
        }
        parser.advance();
        parser.expect(TokenKind::Equal)?;
        let rhs = self.expr(parser)?;
        let expr = if comparison == TokenKind::Less { rhs - lhs } else { lhs - rhs };
        Ok(Constraint { expr, is_equality: comparison == TokenKind::Equal })
    }
}

impl<'s> Parser<'s> {
    /// Reads an affine expression of values, such as `%i + symbol(%n)`.
    ///
    /// `operand` is called at each value, and told whether that is a symbol. It reads the value, and returns the
    /// dimension or symbol that stands for it.
    pub fn affine_expr_of(
        &mut self,
        operand: &mut dyn FnMut(&mut Parser<'s>, bool) -> Result<AffineExpr>,
    ) -> Result<AffineExpr> {
        self.affine_sum(&mut |parser| {
            let is_symbol = parser.eat_keyword("symbol");
            if is_symbol {
                parser.expect(TokenKind::LParen)?;
            }
            if !parser.at(TokenKind::PercentIdent) {
                return Err(parser.expected(if is_symbol { "a value" } else { "an affine expression of values" }));
            }
            let variable = operand(parser, is_symbol)?;
            if is_symbol {
                parser.expect(TokenKind::RParen)?;
            }
            Ok(variable)
        })
    }

    /// Reads `(d0)[s0] -> (...)`, an affine map without its keyword and brackets.
    pub fn affine_map_body(&mut self) -> Result<Attr> {
        let inputs = Inputs::parse(self)?;
        self.expect(TokenKind::Arrow)?;
        let mut results = SmallVec::<[AffineExpr; 4]>::new();
        self.list(TokenKind::LParen, TokenKind::RParen, |parser| inputs.expr(parser).map(|expr| results.push(expr)))?;
        Ok(Attr::affine_map(self.cx, &AffineMap::new(inputs.dims, inputs.symbols, results)))
    }

    pub(super) fn integer_set_body(&mut self) -> Result<Attr> {
        let inputs = Inputs::parse(self)?;
        self.expect(TokenKind::Colon)?;
        let mut all = Vec::new();
        self.list(TokenKind::LParen, TokenKind::RParen, |parser| inputs.constraint(parser).map(|one| all.push(one)))?;
        Ok(Attr::integer_set(self.cx, &IntegerSet::new(inputs.dims, inputs.symbols, all)))
    }

    fn affine_sum(&mut self, variable: &mut Variable<'_, 's>) -> Result<AffineExpr> {
        let mut sum = self.affine_product(variable)?;
        loop {
            if self.eat(TokenKind::Plus) {
                sum = sum + self.affine_product(variable)?;
            } else if self.eat(TokenKind::Minus) {
                sum = sum - self.affine_product(variable)?;
            } else {
                return Ok(sum);
            }
        }
    }

    fn affine_product(&mut self, variable: &mut Variable<'_, 's>) -> Result<AffineExpr> {
        let mut lhs = self.affine_operand(variable)?;
        loop {
            let op = match self.text() {
                b"*" => AffineBinaryOp::Mul,
                b"mod" => AffineBinaryOp::Mod,
                b"floordiv" => AffineBinaryOp::FloorDiv,
                b"ceildiv" => AffineBinaryOp::CeilDiv,
                _ => return Ok(lhs),
            };
            let start = self.offset();
            self.advance();
            let rhs = self.affine_operand(variable)?;
            let commutes = op == AffineBinaryOp::Mul;
            if !(rhs.is_symbolic_or_constant() || commutes && lhs.is_symbolic_or_constant()) {
                let which = if commutes { "one operand" } else { "the right operand" };
                let message = format!("this is not affine: {which} of `{}` must be free of dimensions", op.name());
                return Err(self.error_at(start, message));
            }
            lhs = AffineExpr::binary(op, lhs, rhs);
        }
    }

    fn affine_operand(&mut self, variable: &mut Variable<'_, 's>) -> Result<AffineExpr> {
        match self.kind() {
            TokenKind::Integer => self.signed(false).map(AffineExpr::constant),
            _ if self.eat(TokenKind::Minus) => {
                if self.at(TokenKind::Integer) && numbers::unsigned(self.text()) == Some(i64::MIN.unsigned_abs()) {
                    return self.signed(true).map(AffineExpr::constant);
                }
                Ok(-self.nested(|parser| parser.affine_operand(variable))?)
            }
            _ if self.eat(TokenKind::LParen) => {
                let expr = self.nested(|parser| parser.affine_sum(variable))?;
                self.expect(TokenKind::RParen)?;
                Ok(expr)
            }
            _ => variable(self),
        }
    }
}
