//! Contractions and transposes as LLVM's matrix intrinsics.
//!
//! The intrinsics hold a matrix column by column, so to them a flattened vector is the transpose of what it holds.

use tessir_engine::{Body, Builder, Patterns, Type, Value};
use tessir_llvm_dialects::llvm;
use tessir_vector_dialects::vector::shapes::fixed_count;
use tessir_vector_dialects::vector::{CombiningKind, ContractionOp, TransposeOp, build, mask_around};
use tessir_vector_systems::lower::shape_cast::flatten;
use tessir_vector_systems::lower::{RowOptions, contract, transpose};

use super::MOST_LANES;

/// Adds the patterns that `choices` ask for. They come before the general ones.
pub(super) fn add(patterns: &mut Patterns, choices: RowOptions) {
    if choices.contraction == contract::Strategy::Intrinsic {
        patterns.add(multiply);
    }
    if choices.transposition == transpose::Strategy::Intrinsic {
        patterns.add(transpose);
    }
}

/// The rows and columns of a matrix whose elements LLVM has.
fn matrix_shape(ir: &Body, value: Value) -> Option<[i32; 2]> {
    let ty = value.ty(ir);
    let element = ty.element(ir)?;
    fixed_count(ir, ty).filter(|&count| count <= MOST_LANES)?;
    let &[rows, columns] = ty.shape(ir)? else { return None };
    (element.is_signless_integer() || llvm::is_float(ir, element)).then_some([rows as i32, columns as i32])
}

fn transpose(op: TransposeOp, b: &mut Builder<'_>) -> Option<()> {
    let [rows, columns] = matrix_shape(b, op.vector(b)).filter(|_| op.permutation(b) == [1, 0])?;
    let flat = flatten(b, op.vector(b))?;
    let transposed = llvm::MatrixTransposeOp::emit(b, flat.ty(b), flat, columns, rows);
    let result = build::shape_cast(b, op.result(b).ty(b), transposed);
    build::finish_with(b, op, result)
}

fn multiply(op: ContractionOp, b: &mut Builder<'_>) -> Option<()> {
    let acc = op.acc(b);
    let element = acc.ty(b).element_or_self(b);
    let is_plain = op.kind(b) == CombiningKind::Add && op.lhs(b).ty(b).element(b) == Some(element);
    let [rows, columns] = matrix_shape(b, acc).filter(|_| is_plain && mask_around(b, *op).is_none())?;
    let extents = Some(op.extents(b)).filter(|extents| extents.len() == 3)?;
    let along = |place: Option<usize>| extents.iter().find(|extent| extent.positions[2] == place);
    let step = along(None)?;
    // The operand that has the result's rows is the left factor.
    let left = usize::from(along(Some(0))?.positions[0].is_none());
    let right = 1 - left;
    let orders = [
        [along(Some(0))?.positions[left]?, step.positions[left]?],
        [step.positions[right]?, along(Some(1))?.positions[right]?],
    ];
    let factors = [left, right].map(|operand| op.operand(b, operand));
    factors.iter().try_for_each(|&factor| matrix_shape(b, factor).map(drop))?;
    let [left, right] = [0, 1].map(|side| {
        let ordered = build::transpose(b, factors[side], &orders[side].map(|dim| dim as i64));
        flatten(b, ordered)
    });
    let flat = Type::vector(b, &[i64::from(rows * columns)], element);
    let product = llvm::MatrixMultiplyOp::emit(b, flat, right?, left?, columns, step.dim.size as i32, rows);
    let product = build::shape_cast(b, acc.ty(b), product);
    let sum = CombiningKind::Add.combine(b, acc, product);
    build::finish_with(b, op, sum)
}
