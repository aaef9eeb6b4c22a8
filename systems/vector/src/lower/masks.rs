//! The ops that make masks, as constants and masks of one dimension.

use tessir_core_dialects::arith::{self, CmpIPredicate};
use tessir_core_dialects::mixed::StaticList;
use tessir_engine::math::ApInt;
use tessir_engine::{Attr, Builder, Patterns, Value};
use tessir_vector_dialects::vector::shapes::{dims_of, part_type, positions};
use tessir_vector_dialects::vector::{ConstantMaskOp, CreateMaskOp, StepOp, build};

use super::rows::{assemble, outer_shape, row_type, unrollable};
use super::slices::LONGEST_SHUFFLE;

/// Adds the patterns for `vector.create_mask`, `vector.constant_mask` and `vector.step`.
pub fn add(patterns: &mut Patterns) {
    patterns.add(create).add(constant);
    add_steps(patterns);
}

/// Adds the pattern that turns a `vector.step` of a fixed size into a constant.
pub fn add_steps(patterns: &mut Patterns) {
    patterns.add(step);
}

fn step(op: StepOp, b: &mut Builder<'_>) -> Option<()> {
    let ty = op.result(b).ty(b);
    let len = unrollable(&dims_of(b, ty))?[0];
    let numbers = Attr::dense_ints(b, ty, (0..len).map(|lane| ApInt::from_i64(64, lane)));
    let numbers = arith::ConstantOp::emit(b, numbers);
    build::finish_with(b, op, numbers)
}

/// Takes off the first dimension.
fn create(op: CreateMaskOp, b: &mut Builder<'_>) -> Option<()> {
    let ty = op.result(b).ty(b);
    let size = *outer_shape(b, ty)?.first()?;
    let bounds = op.bounds(b).to_list();
    let part = part_type(b, ty, 1);
    let on = CreateMaskOp::emit(b, part, &bounds[1..]);
    let off = build::zero(b, part);
    let mask = assemble(b, ty, &[size], |b, position| {
        let index = arith::ConstantOp::index(b, position[0]);
        let is_on = arith::CmpIOp::emit(b, index, bounds[0], CmpIPredicate::Slt);
        arith::SelectOp::emit(b, is_on, on, off)
    });
    build::finish_with(b, op, mask)
}

fn constant(op: ConstantMaskOp, b: &mut Builder<'_>) -> Option<()> {
    let ty = op.result(b).ty(b);
    let sizes: StaticList = op.mask_dim_sizes(b).into();
    let (&len, outer_sizes) = sizes.split_last()?;
    let dims = dims_of(b, ty);
    if len == 0 || dims.iter().zip(&sizes).all(|(dim, &size)| dim.size == size) {
        let uniform = arith::ConstantOp::int(b, ty, i64::from(len != 0));
        return build::finish_with(b, op, uniform);
    }
    outer_shape(b, ty)?;
    let row_len = Some(dims.last()?.size).filter(|&row_len| row_len == len || row_len <= LONGEST_SHUFFLE)?;
    let lanes = (0..if row_len == len { 1 } else { row_len }).map(|lane| ApInt::from_bool(lane < len));
    let row = Attr::dense_ints(b, row_type(b, ty), lanes);
    let row = arith::ConstantOp::emit(b, row);
    let off = build::zero(b, ty);
    let mask: Value = positions(outer_sizes).fold(off, |mask, position| build::insert(b, row, mask, &position));
    build::finish_with(b, op, mask)
}
