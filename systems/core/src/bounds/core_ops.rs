//! The value bounds of `affine`, `arith` and `memref` ops.

use tessir_core_dialects::promises::HasValueBounds;
use tessir_core_dialects::{affine, arith, memref, mixed};
use tessir_engine::*;
use tessir_presburger::Linear;

use super::{Facts, Quantity, Side, ValueBounds};

pub(super) fn affine_extension() -> Extension {
    Extension::new("affine-value-bounds").needs(&[&affine::DIALECT]).run(|changes| {
        changes.attach(&affine::DIALECT, HasValueBounds);
        changes.attach(affine::ApplyOp::DEF, ValueBounds::of_values(apply));
        changes.attach_all([affine::MinOp::DEF, affine::MaxOp::DEF], ValueBounds::of_values(affine_extremum));
        changes.attach(affine::DelinearizeIndexOp::DEF, ValueBounds::of_values(digit));
        changes.attach(affine::LinearizeIndexOp::DEF, ValueBounds::of_values(joined_digits));
        changes.attach(affine::ForOp::DEF, ValueBounds::of_values(counter));
        changes.attach(affine::ParallelOp::DEF, ValueBounds::of_values(parallel_counter));
        Ok(())
    })
}

pub(super) fn arith_extension() -> Extension {
    Extension::new("arith-value-bounds").needs(&[&arith::DIALECT]).run(|changes| {
        changes.attach(&arith::DIALECT, HasValueBounds);
        changes.attach(arith::AddIOp::DEF, binary!(|_, lhs, rhs| Some(lhs + rhs)));
        changes.attach(arith::SubIOp::DEF, binary!(|_, lhs, rhs| Some(lhs - rhs)));
        changes.attach(arith::MulIOp::DEF, binary!(|_, lhs, rhs| Facts::product(lhs, rhs)));
        changes.attach(arith::FloorDivSIOp::DEF, binary!(|facts, lhs, rhs| facts.floor_div(lhs, rhs)));
        changes.attach(arith::CeilDivSIOp::DEF, binary!(|facts, lhs, rhs| Some(-facts.floor_div(&-lhs, rhs)?)));
        changes.attach_all([arith::MinSIOp::DEF, arith::MaxSIOp::DEF], ValueBounds::of_values(arith_extremum));
        changes.attach(arith::SelectOp::DEF, SELECT);
        Ok(())
    })
}

pub(super) fn memref_extension() -> Extension {
    Extension::new("memref-value-bounds").needs(&[&memref::DIALECT]).run(|changes| {
        changes.attach(&memref::DIALECT, HasValueBounds);
        changes.attach_all([memref::AllocOp::DEF, memref::AllocaOp::DEF], ValueBounds::of_dims(allocated));
        let casts = [memref::CastOp::DEF, memref::MemorySpaceCastOp::DEF, memref::AssumeAlignmentOp::DEF];
        changes.attach_all(casts, ValueBounds::of_dims(same_size));
        changes.attach(memref::DimOp::DEF, ValueBounds::of_values(dim_of_operand));
        changes.attach(memref::RankOp::DEF, ValueBounds::of_values(rank_of_operand));
        changes.attach(memref::SubViewOp::DEF, ValueBounds::of_dims(subview));
        changes.attach(memref::ExpandShapeOp::DEF, ValueBounds::of_dims(expanded));
        changes.attach(memref::CollapseShapeOp::DEF, ValueBounds::of_dims(collapsed));
        Ok(())
    })
}

/// The bounds of an op whose result is what a function makes of its two operands.
macro_rules! binary {
    ($compute:expr) => {
        ValueBounds::of_values(|facts, op, result| define_binary(facts, op, result, $compute))
    };
}
use binary;

fn define_binary(
    facts: &mut Facts<'_>,
    op: Op,
    result: Value,
    compute: fn(&mut Facts<'_>, &Linear, &Linear) -> Option<Linear>,
) {
    let [lhs, rhs] = [0, 1].map(|index| facts.of(op.operand(facts.ir, index)));
    if let Some(sum) = compute(facts, &lhs, &rhs) {
        facts.define(result, sum);
    }
}

fn apply(facts: &mut Facts<'_>, op: Op, result: Value) {
    let sums = facts.results(affine::ApplyOp::wrap(op).map(facts.ir), op.operands(facts.ir));
    facts.define(result, &sums[0]);
}

fn affine_extremum(facts: &mut Facts<'_>, op: Op, result: Value) {
    let ir = facts.ir;
    let Some(map) = op.prop(ir, affine::MinOp::MAP).and_then(|map| map.as_affine_map(ir)) else { return };
    extremum(facts, result, op.is::<affine::MinOp>(ir), &|facts| facts.results(map, op.operands(ir)));
}

fn arith_extremum(facts: &mut Facts<'_>, op: Op, result: Value) {
    let ir = facts.ir;
    let choices = |facts: &mut Facts<'_>| op.operands(ir).map(|operand| facts.of(operand)).collect();
    extremum(facts, result, op.is::<arith::MinSIOp>(ir), &choices);
}

/// A minimum is at most each choice, and at least any constant that all of them reach.
fn extremum(facts: &mut Facts<'_>, result: Value, is_min: bool, choices: &dyn Fn(&mut Facts<'_>) -> Vec<Linear>) {
    let sign = if is_min { 1 } else { -1 };
    let own = facts.of(result) * sign;
    for choice in choices(facts) {
        facts.at_most(&own, choice * sign);
    }
    let Some(mut inner) = facts.glance() else { return };
    let inner_choices = choices(&mut inner);
    let least = |least: i64, choice: &Linear| Some(least.min(inner.constant(Side::Lower, &(choice * sign))?));
    if let Some(least) = inner_choices.iter().try_fold(i64::MAX, least) {
        facts.at_most(least, own);
    }
}

fn digit(facts: &mut Facts<'_>, op: Op, result: Value) {
    let ir = facts.ir;
    let op = affine::DelinearizeIndexOp::wrap(op);
    let basis = mixed::join(ir, op.static_basis(ir), op.dynamic_basis(ir));
    let later = op.results(ir).len() - 1 - result.position(ir);
    let (own_basis, later_basis) = basis.split_at(basis.len() - later);
    let stride = later_basis.iter().try_fold(1_i64, |stride, size| stride.checked_mul(size.as_i64(ir)?));
    let index = facts.of(op.linear_index(ir));
    let quotient = stride.and_then(|stride| facts.floor_div(&index, &stride.into()));
    match own_basis.last().filter(|_| result.position(ir) > 0) {
        Some(&size) => {
            let size = facts.entry(size);
            facts.within(result, 0, &size);
            if let Some(quotient) = quotient
                && let Some(carried) = facts.floor_div(&quotient, &size).and_then(|high| Facts::product(&high, &size))
            {
                facts.define(result, quotient - carried);
            }
        }
        None => quotient.into_iter().for_each(|quotient| facts.define(result, quotient)),
    }
}

fn joined_digits(facts: &mut Facts<'_>, op: Op, result: Value) {
    let ir = facts.ir;
    let op = affine::LinearizeIndexOp::wrap(op);
    let basis = mixed::join(ir, op.static_basis(ir), op.dynamic_basis(ir));
    let mut sizes = basis.iter().rev();
    let mut stride = Some(Linear::from(1));
    let mut sum = Some(Linear::default());
    for digit in op.multi_index(ir).rev() {
        let digit = facts.of(digit);
        sum = sum.zip(stride.as_ref()).and_then(|(sum, stride)| Some(sum + Facts::product(&digit, stride)?));
        stride = stride.zip(sizes.next()).and_then(|(stride, &size)| Facts::product(&stride, &facts.entry(size)));
    }
    if let Some(sum) = sum {
        facts.define(result, sum);
    }
    if let Some(total) = stride.filter(|_| op.disjoint(ir)) {
        facts.within(result, 0, total);
    }
}

fn counter(facts: &mut Facts<'_>, op: Op, value: Value) {
    let ir = facts.ir;
    let op = affine::ForOp::wrap(op);
    if value != op.body_block(ir).arg(ir, 0) {
        return;
    }
    let [starts, ends] = op.bounds(ir).map(|(map, operands)| facts.results(map, operands));
    counted(facts, value, &starts, &ends, op.step(ir));
}

fn parallel_counter(facts: &mut Facts<'_>, op: Op, value: Value) {
    let ir = facts.ir;
    let op = affine::ParallelOp::wrap(op);
    if value.defining_op(ir).is_some() {
        return;
    }
    let index = value.position(ir);
    let [starts, ends] = op.bounds(ir).map(|(map, operands)| facts.results(map, operands));
    let starts = affine::grouped(&starts, &op.lower_bounds_groups(ir)).nth(index).unwrap_or_default();
    let ends = affine::grouped(&ends, &op.upper_bounds_groups(ir)).nth(index).unwrap_or_default();
    counted(facts, value, starts, ends, op.steps(ir)[index]);
}

fn counted(facts: &mut Facts<'_>, value: Value, starts: &[Linear], ends: &[Linear], step: i64) {
    let own = facts.of(value);
    starts.iter().for_each(|start| facts.at_most(start, &own));
    ends.iter().for_each(|end| facts.at_most(&own + 1, end));
    if let ([start], 2..) = (starts, step) {
        let steps = facts.fresh();
        facts.define(value, start + steps * step);
    }
}

const SELECT: ValueBounds = ValueBounds {
    value: |facts, op, result| {
        let choices = [1, 2].map(|index| op.operand(facts.ir, index).into());
        facts.one_of(op, result.into(), &choices);
    },
    dim: |facts, op, result, dim| {
        let choices = [1, 2].map(|index| Quantity::Dim(op.operand(facts.ir, index), dim));
        facts.one_of(op, Quantity::Dim(result, dim), &choices);
    },
};

fn allocated(facts: &mut Facts<'_>, op: Op, result: Value, dim: usize) {
    let shape = result.ty(facts.ir).shape(facts.ir).unwrap_or_default();
    let size = facts.of(op.operand(facts.ir, mixed::count_dynamic(&shape[..dim])));
    facts.define(Quantity::Dim(result, dim), size);
}

/// The facts of an op whose result has the shape of its first operand.
pub fn same_size(facts: &mut Facts<'_>, op: Op, result: Value, dim: usize) {
    let size = facts.dim(op.operand(facts.ir, 0), dim);
    facts.define(Quantity::Dim(result, dim), size);
}

/// The facts of an op that gives the size of its first operand in the dimension that its second names.
pub fn dim_of_operand(facts: &mut Facts<'_>, op: Op, result: Value) {
    let ir = facts.ir;
    let size = match op.operand(ir, 1).constant_i64(ir).and_then(|dim| usize::try_from(dim).ok()) {
        Some(dim) => facts.dim(op.operand(ir, 0), dim),
        None => facts.fresh(),
    };
    facts.at_most(0, &size);
    facts.define(result, size);
}

/// The facts of an op that gives the rank of its operand.
pub fn rank_of_operand(facts: &mut Facts<'_>, op: Op, result: Value) {
    if let Some(shape) = op.operand(facts.ir, 0).ty(facts.ir).shape(facts.ir) {
        facts.define(result, shape.len() as i64);
    }
}

fn subview(facts: &mut Facts<'_>, op: Op, result: Value, dim: usize) {
    let op = memref::SubViewOp::wrap(op);
    let sizes = op.slice(facts.ir).sizes.into_iter().zip(op.dropped_dims(facts.ir));
    if let Some((size, _)) = sizes.filter(|size| !size.1).nth(dim) {
        let size = facts.entry(size);
        facts.define(Quantity::Dim(result, dim), size);
    }
}

fn expanded(facts: &mut Facts<'_>, op: Op, result: Value, dim: usize) {
    let size = facts.entry(memref::ExpandShapeOp::wrap(op).mixed_output_shape(facts.ir)[dim]);
    facts.define(Quantity::Dim(result, dim), size);
}

fn collapsed(facts: &mut Facts<'_>, op: Op, result: Value, dim: usize) {
    let ir = facts.ir;
    let mut group = memref::CollapseShapeOp::wrap(op).reassociation(ir)[dim].clone();
    let size = group.try_fold(Linear::from(1), |size, part| Facts::product(&size, &facts.dim(op.operand(ir, 0), part)));
    if let Some(size) = size {
        facts.define(Quantity::Dim(result, dim), size);
    }
}
