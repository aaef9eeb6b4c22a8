//! Reading and rewriting the subscripts of affine loads and stores.

use tessir_core_dialects::affine::*;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::*;

use super::loops::simplified;

/// Whether `op` is an `affine.load` or an `affine.store`.
pub fn is_scalar_access(ir: &Body, op: Op) -> bool {
    op.is::<LoadOp>(ir) || op.is::<StoreOp>(ir)
}

/// Whether `op` is an `affine.vector_load` or an `affine.vector_store`.
pub fn is_vector_access(ir: &Body, op: Op) -> bool {
    op.is::<VectorLoadOp>(ir) || op.is::<VectorStoreOp>(ir)
}

/// The position of the memref among the operands of an affine load, store or prefetch.
pub fn memref_position(ir: &Body, op: Op) -> usize {
    usize::from(op.is::<StoreOp>(ir) || op.is::<VectorStoreOp>(ir))
}

/// The subscripts of an affine load, store or prefetch, in their simplest form.
pub fn subscripts(ir: &Body, op: Op) -> ValueMap {
    let Access { map, inputs, .. } = Access::of(ir, op);
    simplified(&ValueMap::new(map, inputs), ir, op)
}

/// Makes an affine load, store or prefetch name another element.
pub fn redirect(ir: &mut Body, op: Op, memref: Value, subscripts: &ValueMap) {
    let ValueMap { map, operands } = simplified(subscripts, ir, op);
    let stored = op.operands(ir).take(memref_position(ir, op));
    let all: Vec<Value> = stored.chain([memref]).chain(operands).collect();
    ir.set_operands(op, &all);
    let map = Attr::affine_map(ir, &map);
    ir.set_prop(op, LoadOp::MAP, Some(map));
}

/// The map that gives `values` as they are.
pub fn identity(values: &[Value]) -> ValueMap {
    ValueMap::new(&AffineMap::identity(values.len() as u32), values.iter().copied())
}

/// The map that gives `values`, which are constants.
pub fn constants(values: impl IntoIterator<Item = i64>) -> ValueMap {
    ValueMap::new(&AffineMap::new(0, 0, values.into_iter().map(AffineExpr::constant)), [])
}

/// Each result of `lhs` less that of `rhs`.
pub fn minus(lhs: &ValueMap, rhs: &ValueMap) -> ValueMap {
    let both = lhs.concat(rhs);
    let (left, right) = both.map.results().split_at(lhs.map.num_results());
    both.with_results(left.iter().zip(right).map(|(left, right)| left - right))
}

/// The values that `expr`, a result of `map`, depends on.
pub fn inputs_of(map: &ValueMap, expr: &AffineExpr) -> Vec<Value> {
    let mut inputs = Vec::new();
    expr.walk(&mut |part| inputs.extend(part.as_var().map(|var| map.operands[map.map.input_position(var)])));
    inputs.dedup();
    inputs
}

/// Whether `expr` only adds, and multiplies by constants.
pub fn is_linear(expr: &AffineExpr) -> bool {
    use tessir_engine::math::AffineBinaryOp::{Add, Mul};
    use tessir_engine::math::AffineExprKind::Binary;
    let mut is_linear = true;
    expr.walk(&mut |part| {
        if let Binary(op, _, rhs) = part.kind() {
            is_linear &= op == Add || op == Mul && rhs.as_constant().is_some();
        }
    });
    is_linear
}
