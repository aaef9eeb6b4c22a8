//! Software pipelining of `scf.for`.
//!
//! Each op gets a *stage*. At the time `t` it works on the iteration `t - stage`. The times at which all stages work
//! make the new loop, and those before and after it are written out.

use tessir_core_dialects::arith::SubIOp;
use tessir_core_dialects::scf::{ForOp, YieldOp};
use tessir_engine::arena::ValueList;
use tessir_engine::*;

use super::accesses::{accesses, may_conflict, may_conflict_across};
use super::unroll::constant;
use crate::affine::alias::Arguments;

/// The most ops that are written out, and the most pairs of ops that are compared.
const MOST_OPS: usize = 1 << 20;

/// Gives each op of the body the first cycle at which its operands are ready, and starts an iteration every `interval`
/// cycles. Returns the ops in the order in which the new loop has them, each with its stage.
pub fn schedule(ir: &Body, op: ForOp, interval: i64, latency: impl Fn(Op) -> i64) -> Vec<(Op, i64)> {
    let mut cycles: HashMap<Op, i64> = HashMap::default();
    let mut ops: Vec<Op> = op.body_block(ir).ops(ir).collect();
    ops.pop();
    for &inner in &ops {
        let definers = inner.walk(ir).flat_map(|op| op.operands(ir)).filter_map(|value| value.defining_op(ir));
        let ready = definers.filter_map(|definer| Some(cycles.get(&definer)?.saturating_add(latency(definer).max(0))));
        let cycle = ready.max().unwrap_or(0);
        cycles.insert(inner, cycle);
    }
    ops.sort_by_key(|inner| cycles[inner] % interval.max(1));
    ops.into_iter().map(|inner| (inner, cycles[&inner] / interval.max(1))).collect()
}

struct Pipeliner<'a> {
    op: ForOp,
    order: &'a [(Op, i64)],
    /// The stage that computes each value of the body. A carried one is computed with what is yielded for it, for the
    /// iteration before.
    stages: HashMap<Value, i64>,
    /// What stands for each of those values, by the time at which it is computed.
    versions: HashMap<(Value, i64), Value>,
}

/// Pipelines `op`. `order` has each op of its body but the terminator, with its stage. Returns the new loop.
///
/// # Errors
/// Unless the loop has more iterations than stages, by constant bounds, and no value or memory is needed too early.
pub fn pipeline(
    cx: &Context,
    ir: &mut Body,
    op: ForOp,
    order: &[(Op, i64)],
    arguments: Arguments,
) -> Result<ForOp, &'static str> {
    let unknown = "its bounds and its step must be constants";
    let count = op.trip_count(ir).and_then(|count| i64::try_from(count).ok()).ok_or(unknown)?;
    let lower = op.lower_bound(ir).constant_i64(ir).ok_or(unknown)?;
    let step = op.step(ir).constant_i64(ir).ok_or(unknown)?;
    let last = order.iter().map(|entry| entry.1).max().ok_or("its body is empty")?;
    if count <= last {
        return Err("it has fewer iterations than stages");
    }
    if (last as usize).max(order.len()).saturating_mul(op.walk(ir).count()) > MOST_OPS {
        return Err("it has too many ops or stages");
    }
    let mut pipeliner = Pipeliner { op, order, stages: HashMap::default(), versions: HashMap::default() };
    let slots = pipeliner.plan(ir)?;
    pipeliner.check_memory(ir, arguments)?;

    let b = &mut Builder::before(cx, ir, *op);
    let ty = op.step(b).ty(b);
    let counter_of =
        |b: &mut Builder<'_>, iteration: i64| constant(b, ty, lower.wrapping_add(iteration.wrapping_mul(step)));
    for (argument, init) in op.iter_args(b).zip(op.inits(b)) {
        pipeliner.versions.insert((argument, pipeliner.stages[&argument]), init);
    }
    for time in 0..last {
        pipeliner.emit(b, time, 0..=time, |b, stage| counter_of(b, time - stage));
    }

    // The new loop stands for all the times from `last` on at which stage 0 works, so the next is `last + 1`.
    let inits = pipeliner.recall(&slots, last);
    let start = counter_of(b, last);
    let kernel = ForOp::with_body(b, start, op.upper_bound(b), op.step(b), &inits);
    let attrs = op.attr_dict(b);
    let unsigned = op.prop(b, ForOp::UNSIGNED_CMP);
    b.set_attr_dict(*kernel, attrs);
    b.set_prop(*kernel, ForOp::UNSIGNED_CMP, unsigned);
    pipeliner.bind(&slots, last, kernel.iter_args(b));
    let counter = kernel.induction_var(b);
    let end = Position::End(kernel.body_block(b));
    let inside = &mut b.at(end);
    pipeliner.emit(inside, last, 0..=last, |b, stage| match stage {
        0 => counter,
        _ => {
            let delay = constant(b, ty, stage.wrapping_mul(step));
            SubIOp::emit(b, counter, delay)
        }
    });
    YieldOp::build(inside, &pipeliner.recall(&slots, last + 1));
    pipeliner.bind(&slots, last + 1, kernel.results(b));

    for extra in 1..=last {
        pipeliner.emit(b, last + extra, extra..=last, |b, stage| counter_of(b, count - 1 + extra - stage));
    }
    let final_version = |argument| pipeliner.versions[&(argument, last + 1 + pipeliner.stages[&argument])];
    let results: ValueList = op.iter_args(b).map(final_version).collect();
    b.replace_op(*op, &results);
    Ok(kernel)
}

impl Pipeliner<'_> {
    /// Finds the stage of each value, and returns what the new loop must carry: values, each with an age.
    fn plan(&mut self, ir: &Body) -> Result<Vec<(Value, i64)>, &'static str> {
        let mut positions: HashMap<Value, usize> = HashMap::default();
        for (position, &(op, stage)) in self.order.iter().enumerate() {
            self.stages.extend(op.results(ir).map(|result| (result, stage)));
            positions.extend(op.results(ir).map(|result| (result, position)));
        }
        let mut slots = Vec::new();
        for (argument, yielded) in self.op.iter_args(ir).zip(self.op.yield_op(ir).values(ir)) {
            let stage = self.stages.get(&yielded).filter(|_| yielded.defining_op(ir).is_some());
            let stage = *stage.ok_or("it yields a value that no op of its body computes")?;
            self.stages.insert(argument, stage - 1);
            positions.insert(argument, positions[&yielded]);
            if stage == 0 {
                slots.push((argument, 1));
            }
        }
        let mut known: HashSet<(Value, i64)> = slots.iter().copied().collect();
        for (position, &(op, stage)) in self.order.iter().enumerate() {
            for value in op.walk(ir).flat_map(|inner| inner.operands(ir)) {
                let Some(age) = self.stages.get(&value).map(|computed| stage - computed) else { continue };
                if age < 0 || age == 0 && positions[&value] >= position {
                    return Err("an iteration would need a value before the one ahead of it has computed that");
                }
                slots.extend((1..=age).map(|age| (value, age)).filter(|&slot| known.insert(slot)));
            }
        }
        Ok(slots)
    }

    fn check_memory(&self, ir: &Body, arguments: Arguments) -> Result<(), &'static str> {
        let counters = [self.op.induction_var(ir); 2];
        let touching = self.order.iter().enumerate().map(|(at, &(op, stage))| (op, stage, at, accesses(ir, [op])));
        let touching: Vec<_> = touching.filter(|entry| !entry.3.is_empty()).collect();
        for (first, first_stage, first_position, of_first) in &touching {
            for (_, stage, position, of_second) in touching.iter().filter(|other| first.is_before(ir, other.0)) {
                let swaps = (stage, position) < (first_stage, first_position);
                let is_overtaken = (stage - 1, position) > (*first_stage, first_position);
                if swaps && may_conflict(ir, of_first, of_second, arguments)
                    || is_overtaken && may_conflict_across(ir, of_first, of_second, counters, arguments)
                {
                    return Err("two ops that may touch the same memory would change their order");
                }
            }
        }
        Ok(())
    }

    fn recall(&self, slots: &[(Value, i64)], time: i64) -> ValueList {
        slots.iter().map(|&(value, age)| self.versions[&(value, time - age)]).collect()
    }

    fn bind(&mut self, slots: &[(Value, i64)], time: i64, values: impl Iterator<Item = Value>) {
        self.versions.extend(slots.iter().map(|&(value, age)| (value, time - age)).zip(values));
    }

    /// Copies the ops of `stages` for one `time`. `counter_of` builds the counter that a stage sees.
    fn emit(
        &mut self,
        b: &mut Builder<'_>,
        time: i64,
        stages: std::ops::RangeInclusive<i64>,
        mut counter_of: impl FnMut(&mut Builder<'_>, i64) -> Value,
    ) {
        let counter = self.op.induction_var(b);
        let end = *self.op.yield_op(b);
        let mut counters: HashMap<i64, Value> = HashMap::default();
        for &(op, stage) in self.order.iter().filter(|entry| stages.contains(&entry.1)) {
            let mut mapping = Mapping::default();
            let used: ValueList = op.walk(b).flat_map(|inner| inner.operands(b)).collect();
            for value in used {
                if value == counter {
                    mapping.map(value, *counters.entry(stage).or_insert_with(|| counter_of(b, stage)));
                } else if let Some(computed) = self.stages.get(&value) {
                    mapping.map(value, self.versions[&(value, time - stage + computed)]);
                }
            }
            let position = b.position;
            let copy = b.clone_op(op, position, &mut mapping);
            for (result, version) in op.results(b).zip(copy.results(b)) {
                let carriers = result.uses(b).filter(|found| found.op == end);
                let carriers = carriers.map(|found| self.op.iter_args(b).at(found.index));
                self.versions.extend(carriers.chain([result]).map(|value| ((value, time), version)));
            }
        }
    }
}
