//! The value bounds of `tensor` and `linalg` ops. A result with a destination has that one's shape, and needs none.

use tessir_core_dialects::promises::HasValueBounds;
use tessir_core_systems::bounds::{Facts, Linear, Quantity, ValueBounds, dim_of_operand, rank_of_operand, same_size};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{self, IndexOp, LinalgOp};
use tessir_tensor_dialects::tensor::{self, *};

pub(super) fn tensor_extension() -> Extension {
    Extension::new("tensor-value-bounds").needs(&[&tensor::DIALECT]).run(|changes| {
        changes.attach(&tensor::DIALECT, HasValueBounds);
        changes.attach(CastOp::DEF, ValueBounds::of_dims(same_size));
        changes.attach(DimOp::DEF, ValueBounds::of_values(dim_of_operand));
        changes.attach(RankOp::DEF, ValueBounds::of_values(rank_of_operand));
        changes.attach(EmptyOp::DEF, ValueBounds::of_dims(empty));
        changes.attach(ExtractSliceOp::DEF, ValueBounds::of_dims(sliced));
        changes.attach(ExpandShapeOp::DEF, ValueBounds::of_dims(expanded));
        changes.attach(CollapseShapeOp::DEF, ValueBounds::of_dims(collapsed));
        changes.attach(PadOp::DEF, ValueBounds::of_dims(padded));
        Ok(())
    })
}

pub(super) fn linalg_extension() -> Extension {
    Extension::new("linalg-value-bounds").needs(&[&linalg::DIALECT]).run(|changes| {
        changes.attach(&linalg::DIALECT, HasValueBounds);
        changes.attach(IndexOp::DEF, ValueBounds::of_values(loop_index));
        Ok(())
    })
}

fn define_size(facts: &mut Facts<'_>, result: Value, dim: usize, size: FoldResult) {
    let size = facts.entry(size);
    facts.define(Quantity::Dim(result, dim), size);
}

fn empty(facts: &mut Facts<'_>, op: Op, result: Value, dim: usize) {
    define_size(facts, result, dim, EmptyOp::wrap(op).mixed_sizes(facts.ir)[dim]);
}

fn sliced(facts: &mut Facts<'_>, op: Op, result: Value, dim: usize) {
    if let Some(slice) = SliceOp::of(facts.ir, op) {
        define_size(facts, result, dim, slice.part_sizes(facts.ir)[dim]);
    }
}

fn expanded(facts: &mut Facts<'_>, op: Op, result: Value, dim: usize) {
    define_size(facts, result, dim, ExpandShapeOp::wrap(op).mixed_output_shape(facts.ir)[dim]);
}

fn collapsed(facts: &mut Facts<'_>, op: Op, result: Value, dim: usize) {
    let ir = facts.ir;
    let mut group = CollapseShapeOp::wrap(op).reassociation(ir)[dim].clone();
    let size = group.try_fold(Linear::from(1), |size, part| Facts::product(&size, &facts.dim(op.operand(ir, 0), part)));
    if let Some(size) = size {
        facts.define(Quantity::Dim(result, dim), size);
    }
}

fn padded(facts: &mut Facts<'_>, op: Op, result: Value, dim: usize) {
    let ir = facts.ir;
    let op = PadOp::wrap(op);
    let padding = facts.entry(op.mixed_low(ir)[dim]) + facts.entry(op.mixed_high(ir)[dim]);
    let size = facts.dim(op.source(ir), dim) + padding;
    facts.define(Quantity::Dim(result, dim), size);
}

fn loop_index(facts: &mut Facts<'_>, op: Op, result: Value) {
    let ir = facts.ir;
    let Some(parent) = op.parent(ir).and_then(|parent| LinalgOp::of(ir, parent)) else { return };
    if let Some(&(operand, dim)) = parent.loop_sources(ir).get(IndexOp::wrap(op).dim(ir) as usize) {
        let size = facts.dim(parent.operand(ir, operand), dim);
        facts.within(result, 0, size);
    }
}
