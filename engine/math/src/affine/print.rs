//! The text of expressions, maps and sets, without the `affine_map<...>` or `affine_set<...>` around it.

use std::fmt::{self, Display, Formatter, Write};

use super::AffineBinaryOp::{self, Add, Mul};
use super::{AffineExpr, AffineExprKind, AffineMap, AffineVar, Constraint, IntegerSet};

impl AffineBinaryOp {
    /// The operator as it is written.
    pub fn name(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Mul => "*",
            Self::Mod => "mod",
            Self::FloorDiv => "floordiv",
            Self::CeilDiv => "ceildiv",
        }
    }
}

impl AffineExpr {
    /// Writes this expression, with `name` writing each dimension and symbol, as in `%i + symbol(%n)`.
    pub fn write_with<W: Write>(
        &self,
        out: &mut W,
        name: &mut dyn FnMut(&mut W, AffineVar) -> fmt::Result,
    ) -> fmt::Result {
        Writer { out, name }.expr(self)
    }
}

struct Writer<'a, W> {
    out: &'a mut W,
    name: &'a mut dyn FnMut(&mut W, AffineVar) -> fmt::Result,
}

impl<W: Write> Writer<'_, W> {
    fn expr(&mut self, expr: &AffineExpr) -> fmt::Result {
        match expr.kind() {
            AffineExprKind::Dim(position) => (self.name)(self.out, AffineVar::Dim(position)),
            AffineExprKind::Symbol(position) => (self.name)(self.out, AffineVar::Symbol(position)),
            AffineExprKind::Constant(value) => self.out.write_str(itoa::Buffer::new().format(value)),
            AffineExprKind::Binary(op, lhs, rhs) => expr.descend(|| self.binary(op, lhs, rhs)),
        }
    }

    fn binary(&mut self, op: AffineBinaryOp, lhs: &AffineExpr, rhs: &AffineExpr) -> fmt::Result {
        if op == Add {
            self.expr(lhs)?;
            return self.addend(rhs);
        }
        if op == Mul && rhs.as_constant() == Some(-1) {
            self.out.write_char('-')?;
            return self.operand(lhs);
        }
        self.operand(lhs)?;
        [" ", op.name(), " "].iter().try_for_each(|text| self.out.write_str(text))?;
        self.operand(rhs)
    }

    /// Writes a negative term as a subtraction, unless its negation would overflow.
    fn addend(&mut self, term: &AffineExpr) -> fmt::Result {
        let negated = |value: i64| value.checked_neg().filter(|&negated| negated > 0);
        if let Some(value) = term.as_constant().and_then(negated) {
            return write!(self.out, " - {value}");
        }
        let (base, factor) = term.as_scaled();
        let factor = negated(factor);
        self.out.write_str(if factor.is_some() { " - " } else { " + " })?;
        match factor {
            None => self.expr(term),
            Some(1) if base.as_binary(Add).is_none() => self.expr(base),
            Some(1) => self.operand(base),
            Some(factor) => self.binary(Mul, base, &factor.into()),
        }
    }

    fn operand(&mut self, expr: &AffineExpr) -> fmt::Result {
        if expr.depth() == 0 {
            return self.expr(expr);
        }
        self.out.write_char('(')?;
        self.expr(expr)?;
        self.out.write_char(')')
    }
}

impl Display for AffineVar {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (letter, position) = match *self {
            Self::Dim(position) => ('d', position),
            Self::Symbol(position) => ('s', position),
        };
        out.write_char(letter)?;
        out.write_str(itoa::Buffer::new().format(position))
    }
}

impl Display for AffineExpr {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.write_with(out, &mut |out, var| var.fmt(out))
    }
}

impl fmt::Debug for AffineExpr {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, out)
    }
}

impl Display for AffineMap {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write_inputs(out, self.num_dims(), self.num_symbols())?;
        write_list(out, " -> (", self.results(), ")")
    }
}

impl Display for Constraint {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} 0", self.expr, if self.is_equality { "==" } else { ">=" })
    }
}

impl Display for IntegerSet {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write_inputs(out, self.num_dims(), self.num_symbols())?;
        write_list(out, " : (", self.constraints(), ")")
    }
}

fn write_inputs(out: &mut Formatter<'_>, dims: u32, symbols: u32) -> fmt::Result {
    write_list(out, "(", (0..dims).map(AffineVar::Dim), ")")?;
    if symbols == 0 { Ok(()) } else { write_list(out, "[", (0..symbols).map(AffineVar::Symbol), "]") }
}

fn write_list(
    out: &mut Formatter<'_>,
    open: &str,
    items: impl IntoIterator<Item: Display>,
    close: &str,
) -> fmt::Result {
    out.write_str(open)?;
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.write_str(", ")?;
        }
        item.fmt(out)?;
    }
    out.write_str(close)
}
