//! The checks of `arith` ops that their declarations cannot express.

use std::cmp::Ordering;

use tessir_engine::constraint::bool_like;
use tessir_engine::def::TypeConstraint;
use tessir_engine::interned::{AttrKind, TypeKind};
use tessir_engine::{Context, Diagnostic, Op, Result, Scope, Type};

use super::constant::element_width;
use super::{ConstantOp, SelectOp};

pub(super) const INTEGERS: TypeConstraint =
    TypeConstraint::new("a signless integer or an index, or a vector, tensor or ranked memref of them", |cx, ty| {
        castable_element(cx, ty).is_some_and(|element| element.is_signless_integer() || element.is_index())
    });

pub(super) const BIT_PATTERN: TypeConstraint =
    TypeConstraint::new("a signless integer or a float, or a vector, tensor or ranked memref of them", |cx, ty| {
        castable_element(cx, ty).is_some_and(|element| element.is_signless_integer() || element.is_float())
    });

fn castable_element(cx: &Context, ty: Type) -> Option<Type> {
    (!matches!(ty.kind(cx), TypeKind::UnrankedMemRef(..))).then(|| ty.element_or_self(cx))
}

pub(super) fn constant(op: ConstantOp, ir: &Scope<'_>) -> Result {
    let value = op.value(ir);
    let ty = op.result(ir).ty(ir);
    if ty.is_integer() && !ty.is_signless_integer() {
        return Err(op.error(ir, format_args!("needs a signless integer type, but has {}", ty.display(ir))));
    }
    let is_splat = match value.kind(ir) {
        AttrKind::Int(_) | AttrKind::Float(_) => return Ok(()),
        AttrKind::Dense(dense) => dense.is_splat(ir),
        AttrKind::DenseStrings(_, strings) => strings.len() == 1,
        AttrKind::DenseResource(..) | AttrKind::Sparse { .. } => false,
        _ => return Err(op.error(ir, format_args!("needs a number or elements, but has {}", value.display(ir)))),
    };
    if !is_splat && ty.as_vector(ir).is_some_and(|vector| vector.scalable.contains(&true)) {
        return Err(
            op.error(ir, "needs one value for all elements, because the length of a scalable vector is unknown")
        );
    }
    Ok(())
}

fn cast_types(op: Op, ir: &Scope<'_>) -> (Type, Type) {
    (op.operand(ir, 0).ty(ir), op.result_at(ir, 0).ty(ir))
}

fn bad_cast(op: Op, ir: &Scope<'_>, need: &str) -> Diagnostic {
    let (from, to) = cast_types(op, ir);
    op.error(ir, format_args!("needs {need}, but casts {} to {}", from.display(ir), to.display(ir)))
}

/// Checks that a cast changes only the element type.
pub(super) fn cast(op: Op, ir: &Scope<'_>) -> Result {
    let (from, to) = cast_types(op, ir);
    if from.is_number() && to.is_number() {
        return Ok(());
    }
    // Memrefs may also differ in layout, in memory space and in which sizes are known.
    if (from.is_memref(ir) && to.is_memref(ir)) || from.with_element(ir, to.element_or_self(ir)) == to {
        return Ok(());
    }
    Err(bad_cast(op, ir, "types that differ only in their elements"))
}

fn resizing_cast(op: Op, ir: &Scope<'_>, order: Ordering, need: &str) -> Result {
    let (from, to) = cast_types(op, ir);
    if element_width(ir, to).cmp(&element_width(ir, from)) == order {
        cast(op, ir)
    } else {
        Err(bad_cast(op, ir, need))
    }
}

pub(super) fn extension(op: Op, ir: &Scope<'_>) -> Result {
    resizing_cast(op, ir, Ordering::Greater, "a result that is wider than its operand")
}

pub(super) fn truncation(op: Op, ir: &Scope<'_>) -> Result {
    resizing_cast(op, ir, Ordering::Less, "a result that is narrower than its operand")
}

pub(super) fn bitcast(op: Op, ir: &Scope<'_>) -> Result {
    resizing_cast(op, ir, Ordering::Equal, "a result that is as wide as its operand")
}

pub(super) fn index_cast(op: Op, ir: &Scope<'_>) -> Result {
    let (from, to) = cast_types(op, ir);
    if from.element_or_self(ir).is_index() == to.element_or_self(ir).is_index() {
        return Err(bad_cast(op, ir, "an index on one side and an integer on the other"));
    }
    cast(op, ir)
}

pub(super) fn select(op: SelectOp, ir: &Scope<'_>) -> Result {
    let condition = op.condition(ir).ty(ir);
    let ty = op.result(ir).ty(ir);
    if condition == Type::I1 || Some(condition) == bool_like(ir, ty) {
        return Ok(());
    }
    let condition = condition.display(ir);
    let ty = ty.display(ir);
    Err(op.error(ir, format_args!("needs a condition that is i1 or has the shape of {ty}, but has {condition}")))
}
