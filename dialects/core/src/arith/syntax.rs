//! The syntax of `arith.select`, and the names of results.

use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{OpParser, ParsedOp, Printer, ValueNames};
use tessir_engine::{Op, Result, Type, Value};

use super::{AddUIExtendedOp, ConstantOp, MulIOp, SelectOp};

pub(super) fn parse_select(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let condition = p.operand()?;
    p.expect(TokenKind::Comma)?;
    let true_value = p.operand()?;
    p.expect(TokenKind::Comma)?;
    let false_value = p.operand()?;
    p.op_attrs(op)?;
    let first = p.colon_type()?;
    let (condition_type, ty) = if p.eat(TokenKind::Comma) { (first, p.ty()?) } else { (Type::I1, first) };
    op.results.push(ty);
    p.add_typed_operands(op, &[condition, true_value, false_value], &[condition_type, ty, ty])
}

pub(super) fn print_select(op: SelectOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    p.values(op.operands(ir));
    p.op_attrs(*op, &[]);
    p.str(" : ");
    let condition_type = op.condition(ir).ty(ir);
    if condition_type != Type::I1 {
        p.ty(condition_type);
        p.str(", ");
    }
    p.ty(op.result(ir).ty(ir));
}

pub(super) fn name_constant(op: ConstantOp, names: &mut ValueNames<'_>) {
    let ir = names.ir();
    let result = op.result(ir);
    let Some(int) = op.value(ir).as_int(ir) else { return names.name_from_parts(result, ["cst"]) };
    let value = int.value();
    let mut digits = itoa::Buffer::new();
    let mut width_digits = itoa::Buffer::new();
    match (int.ty().width(), value.to_i64()) {
        (Some(1), _) => names.name_from_parts(result, [if value.is_zero() { "false" } else { "true" }]),
        (None, small) => names.name_from_parts(result, ["c", digits.format(small.unwrap_or_default())]),
        (Some(width), Some(small)) => {
            names.name_from_parts(result, ["c", digits.format(small), "_i", width_digits.format(width)]);
        }
        (Some(width), None) => names.name(result, format_args!("c{}_i{width}", value.display(true))),
    }
}

/// Names a constant multiple of `vector.vscale`.
pub(super) fn name_scaled(op: MulIOp, names: &mut ValueNames<'_>) {
    let ir = names.ir();
    let factor = |factor: Value, scale: Value| {
        scale.defining_op(ir).filter(|op| op.def(ir).name() == "vector.vscale")?;
        factor.constant_i64(ir)
    };
    if op.result(ir).ty(ir).is_index()
        && let Some(factor) = factor(op.lhs(ir), op.rhs(ir)).or_else(|| factor(op.rhs(ir), op.lhs(ir)))
    {
        names.name(op.result(ir), format_args!("c{factor}_vscale"));
    }
}

pub(super) fn name_sum(op: AddUIExtendedOp, names: &mut ValueNames<'_>) {
    names.name(op.sum(names.ir()), "sum");
    names.name(op.overflow(names.ir()), "overflow");
}

pub(super) fn name_halves(op: Op, names: &mut ValueNames<'_>) {
    names.name(op.result_at(names.ir(), 0), "low");
    names.name(op.result_at(names.ir(), 1), "high");
}
