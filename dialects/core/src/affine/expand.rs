//! Computing affine expressions with `arith` ops.

use tessir_engine::arena::ValueList;
use tessir_engine::math::{AffineBinaryOp, AffineExpr, AffineExprKind, AffineMap};
use tessir_engine::{Builder, Diagnostic, Result, Value};

use crate::arith::*;

/// Builds each result of `map`, whose dimensions and then symbols are `operands`.
///
/// # Errors
/// If a divisor is a constant that is not positive.
pub fn expand_map(b: &mut Builder<'_>, map: &AffineMap, operands: &[Value]) -> Result<ValueList> {
    let (dims, symbols) = operands.split_at(map.num_dims() as usize);
    map.results().iter().map(|result| expand_expr(b, result, dims, symbols)).collect()
}

/// Builds the value of `expr`. Divisors that are not constants are taken to be positive.
///
/// # Errors
/// If a divisor is a constant that is not positive.
pub fn expand_expr(b: &mut Builder<'_>, expr: &AffineExpr, dims: &[Value], symbols: &[Value]) -> Result<Value> {
    let (op, lhs, rhs) = match expr.kind() {
        AffineExprKind::Dim(position) => return Ok(dims[position as usize]),
        AffineExprKind::Symbol(position) => return Ok(symbols[position as usize]),
        AffineExprKind::Constant(value) => return Ok(ConstantOp::index(b, value)),
        AffineExprKind::Binary(op, lhs, rhs) => (op, lhs, rhs),
    };
    if let Some(divisor @ ..=0) = rhs.as_constant().filter(|_| !matches!(op, AffineBinaryOp::Add | AffineBinaryOp::Mul))
    {
        return Err(Diagnostic::error(
            b.location,
            format!("the divisor of `{}` must be positive, but is {divisor}", op.name()),
        ));
    }
    let lhs = expr.descend(|| expand_expr(b, lhs, dims, symbols))?;
    let rhs = expr.descend(|| expand_expr(b, rhs, dims, symbols))?;
    Ok(match op {
        AffineBinaryOp::Add => AddIOp::emit(b, lhs, rhs),
        AffineBinaryOp::Mul => MulIOp::build(b, lhs, rhs).set_overflow_flags(b, IntegerOverflowFlags::NSW).result(b),
        AffineBinaryOp::Mod => modulo(b, lhs, rhs),
        AffineBinaryOp::FloorDiv => floor_div(b, lhs, rhs),
        AffineBinaryOp::CeilDiv => ceil_div(b, lhs, rhs),
    })
}

fn modulo(b: &mut Builder<'_>, lhs: Value, rhs: Value) -> Value {
    let remainder = RemSIOp::emit(b, lhs, rhs);
    let zero = ConstantOp::index(b, 0);
    let is_negative = CmpIOp::emit(b, remainder, zero, CmpIPredicate::Slt);
    let raised = AddIOp::emit(b, remainder, rhs);
    SelectOp::emit(b, is_negative, raised, remainder)
}

/// For a negative `lhs` it is `-1 - (-1 - lhs) / rhs`, in which nothing can overflow.
fn floor_div(b: &mut Builder<'_>, lhs: Value, rhs: Value) -> Value {
    let zero = ConstantOp::index(b, 0);
    let minus_one = ConstantOp::index(b, -1);
    let is_negative = CmpIOp::emit(b, lhs, zero, CmpIPredicate::Slt);
    let flip_if_negative = |b: &mut Builder<'_>, value| {
        let flipped = SubIOp::emit(b, minus_one, value);
        SelectOp::emit(b, is_negative, flipped, value)
    };
    let dividend = flip_if_negative(b, lhs);
    let quotient = DivSIOp::emit(b, dividend, rhs);
    flip_if_negative(b, quotient)
}

/// For a positive `lhs` it is `(lhs - 1) / rhs + 1`. Any other rounds up as it is; negating it could overflow.
fn ceil_div(b: &mut Builder<'_>, lhs: Value, rhs: Value) -> Value {
    let zero = ConstantOp::index(b, 0);
    let one = ConstantOp::index(b, 1);
    let rounds_up = CmpIOp::emit(b, lhs, zero, CmpIPredicate::Sle);
    let lowered = SubIOp::emit(b, lhs, one);
    let dividend = SelectOp::emit(b, rounds_up, lhs, lowered);
    let quotient = DivSIOp::emit(b, dividend, rhs);
    let raised = AddIOp::emit(b, quotient, one);
    SelectOp::emit(b, rounds_up, quotient, raised)
}
