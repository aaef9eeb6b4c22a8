//! Outer products, as one multiplication for each row.

use tessir_engine::{Builder, Patterns, Type, Value};
use tessir_vector_dialects::vector::{CombiningKind, FMAOp, Masking, OuterProductOp, build};

use super::rows::{assemble, outer_shape, row_type};

/// Adds the pattern for `vector.outerproduct`.
pub fn add(patterns: &mut Patterns) {
    patterns.add(lower);
}

/// Whether `ty` is a float of 8 bits or fewer, which only `arith` computes with.
pub(super) fn is_small_float(ty: Type) -> bool {
    ty.is_float() && ty.width() <= Some(8)
}

/// `acc` combined with the product of two vectors, in the lanes that the mask has on.
pub(super) fn multiply_into(
    b: &mut Builder<'_>,
    kind: CombiningKind,
    [lhs, rhs, acc]: [Value; 3],
    mask: Option<Value>,
) -> Value {
    let element = acc.ty(b).element_or_self(b);
    let result = if kind == CombiningKind::Add && element.is_float() && !is_small_float(element) {
        FMAOp::emit(b, lhs, rhs, acc)
    } else {
        let product = build::multiply(b, lhs, rhs);
        kind.combine(b, product, acc)
    };
    build::select(b, mask, result, acc)
}

fn lower(op: OuterProductOp, b: &mut Builder<'_>) -> Option<()> {
    let ty = op.result(b).ty(b);
    let kind = Some(op.kind(b)).filter(|kind| kind.has_arith_op(ty.element_or_self(b)))?;
    let outer = outer_shape(b, ty)?;
    let row = row_type(b, ty);
    let masking = Masking::enter(b, *op);
    let product = assemble(b, ty, &outer, |b, position| {
        let lhs = build::extract(b, op.lhs(b), position);
        let [lhs, rhs] = [lhs, op.rhs(b)].map(|factor| build::broadcast(b, row, factor));
        let Some(acc) = op.acc(b) else { return build::multiply(b, lhs, rhs) };
        let acc = build::extract(b, acc, position);
        let mask = masking.mask.map(|mask| build::extract(b, mask, position));
        multiply_into(b, kind, [lhs, rhs, acc], mask)
    });
    masking.finish_with(b, product)
}
