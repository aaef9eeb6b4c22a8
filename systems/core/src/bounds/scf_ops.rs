//! The value bounds of `scf` ops.

use tessir_core_dialects::promises::HasValueBounds;
use tessir_core_dialects::regions::yielded;
use tessir_core_dialects::scf::{self, ForOp, ForallOp, IfOp, IndexSwitchOp, ParallelOp};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;

use super::{Facts, Quantity, Side, ValueBounds};

pub(super) fn extension() -> Extension {
    Extension::new("scf-value-bounds").needs(&[&scf::DIALECT]).run(|changes| {
        changes.attach(&scf::DIALECT, HasValueBounds);
        changes.attach(ForOp::DEF, FOR);
        changes.attach(ForallOp::DEF, ValueBounds { value: forall_counter, dim: forall_output });
        changes.attach(ParallelOp::DEF, ValueBounds::of_values(parallel_counter));
        changes.attach_all([IfOp::DEF, IndexSwitchOp::DEF], CHOICE);
        Ok(())
    })
}

const FOR: ValueBounds = ValueBounds {
    value: |facts, op, value| {
        let ir = facts.ir;
        let op = ForOp::wrap(op);
        if value != op.induction_var(ir) {
            carried(facts, op, value, &Quantity::Value);
        } else if !op.unsigned_cmp(ir) {
            counter(facts, value, [op.lower_bound(ir), op.upper_bound(ir), op.step(ir)].map(Into::into));
        }
    },
    dim: |facts, op, value, dim| carried(facts, ForOp::wrap(op), value, &|shaped| Quantity::Dim(shaped, dim)),
};

const CHOICE: ValueBounds = ValueBounds {
    value: |facts, op, result| chosen(facts, op, result, &Quantity::Value),
    dim: |facts, op, result, dim| chosen(facts, op, result, &|shaped| Quantity::Dim(shaped, dim)),
};

fn counter(facts: &mut Facts<'_>, value: Value, bounds: [FoldResult; 3]) {
    let start = facts.entry(bounds[0]);
    let end = facts.entry(bounds[1]);
    facts.within(value, &start, end);
    if let Some(step @ 2..) = bounds[2].as_i64(facts.ir) {
        let steps = facts.fresh();
        facts.define(value, start + steps * step);
    }
}

/// A result or a carried argument follows from its first value if each iteration adds the same constant.
fn carried(facts: &mut Facts<'_>, op: ForOp, value: Value, measure: &dyn Fn(Value) -> Quantity) {
    let ir = facts.ir;
    let is_result = value.defining_op(ir).is_some();
    let index = value.position(ir) - usize::from(!is_result);
    let body = op.body_block(ir);
    let is_given = |quantity: Quantity| {
        quantity.is_outside(ir, *op) || quantity.value().is_some_and(|value| value.owner_block(ir) == Some(body))
    };
    let mut inside = facts.nested(&is_given);
    let growth = inside.of(measure(yielded(ir, body).at(index))) - inside.of(measure(op.iter_args(ir).at(index)));
    let Some(growth) = inside.constant(Side::Exact, &growth) else { return };
    let trips = op.trip_count(ir).and_then(|count| i64::try_from(count).ok()).filter(|_| is_result);
    let trips = trips.map_or_else(|| facts.fresh(), Into::into);
    facts.at_most(0, &trips);
    let first = facts.of(measure(op.inits(ir).at(index)));
    facts.define(measure(value), first + trips * growth);
}

fn chosen(facts: &mut Facts<'_>, op: Op, result: Value, measure: &dyn Fn(Value) -> Quantity) {
    let ir = facts.ir;
    let blocks = op.regions(ir).filter_map(|region| region.entry(ir));
    let choices: Vec<Quantity> = blocks.map(|block| measure(yielded(ir, block).at(result.position(ir)))).collect();
    facts.one_of(op, measure(result), &choices);
}

fn forall_counter(facts: &mut Facts<'_>, op: Op, value: Value) {
    let index = value.position(facts.ir);
    counter(facts, value, ForallOp::wrap(op).bounds(facts.ir).map(|list| list[index]));
}

fn forall_output(facts: &mut Facts<'_>, op: Op, value: Value, dim: usize) {
    let ir = facts.ir;
    let op = ForallOp::wrap(op);
    let first = if value.defining_op(ir).is_some() { 0 } else { op.rank(ir) };
    let size = facts.dim(op.outputs(ir).at(value.position(ir) - first), dim);
    facts.define(Quantity::Dim(value, dim), size);
}

fn parallel_counter(facts: &mut Facts<'_>, op: Op, value: Value) {
    let ir = facts.ir;
    let op = ParallelOp::wrap(op);
    if value.defining_op(ir).is_none() {
        let lists = [op.lower_bounds(ir), op.upper_bounds(ir), op.steps(ir)];
        counter(facts, value, lists.map(|list| list.at(value.position(ir)).into()));
    }
}
