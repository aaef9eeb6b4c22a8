//! `--scf-for-loop-canonicalization`: sizes that a loop keeps, and the minima and maxima that its bounds decide.

use std::sync::LazyLock;

use tessir_core_dialects::affine::{self, MaxOp, MinOp, composed_folded_apply};
use tessir_core_dialects::memref;
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_core_dialects::scf::{ForOp, ForallOp, ParallelOp};
use tessir_engine::math::AffineMap;
use tessir_engine::rewrite::{FoldResult, Greedy};
use tessir_engine::{Body, Builder, Op, OpKind, PassDef, Patterns, Value};
use tessir_tensor_dialects::tensor::DimOp;

use super::foreign_patterns::preserves_shape;
use super::linear::Linear;

/// `--scf-for-loop-canonicalization`.
pub static SCF_FOR_LOOP_CANONICALIZATION: PassDef = PassDef::per_body(
    "scf-for-loop-canonicalization",
    "Simplify sizes, minima and maxima by the loops around",
    |pass| {
        Greedy::new(&PATTERNS).run(pass.cx(), pass.ir);
        Ok(())
    },
)
.builds(&[&affine::DIALECT]);

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let mut patterns = Patterns::new();
    add_loop_size_patterns(&mut patterns);
    patterns
});

/// Adds the patterns of [`SCF_FOR_LOOP_CANONICALIZATION`].
pub fn add_loop_size_patterns(patterns: &mut Patterns) {
    patterns
        .add_for(DimOp::DEF, 1, size_of_carried)
        .add_for(memref::DimOp::DEF, 1, size_of_carried)
        .add(|op: MinOp, b| choose_result(*op, op.map(b).clone(), 1, b))
        .add(|op: MaxOp, b| choose_result(*op, op.map(b).clone(), -1, b));
}

/// How many counters are replaced by their bounds for one comparison.
const MOST_COUNTERS: usize = 16;
/// Each result of a map is compared with the others, so one with more than this many is left alone.
const MOST_RESULTS: usize = 16;

fn size_of_carried(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let shaped = op.operand(b, DimOp::SOURCE);
    let (carrier, slot): (ForOp, _) = match shaped.owner_block(b) {
        Some(body) => (body.parent(b)?.cast(b)?, shaped.position(b) - 1),
        None => (shaped.defined_by(b)?, shaped.position(b)),
    };
    let init = carrier.inits(b).at(slot);
    preserves_shape(b, carrier, slot).then(|| b.set_operand(op, DimOp::SOURCE, init))
}

/// The bounds and the step of the loop that `counter` counts.
fn loop_bounds(ir: &Body, counter: Value) -> Option<[FoldResult; 3]> {
    let owner = counter.owner_block(ir)?.parent(ir)?;
    let dim = counter.position(ir);
    if let Some(op) = owner.cast::<ForOp>(ir) {
        (dim == 0 && !op.unsigned_cmp(ir))
            .then(|| [op.lower_bound(ir), op.upper_bound(ir), op.step(ir)].map(Into::into))
    } else if let Some(op) = owner.cast::<ParallelOp>(ir) {
        Some([op.lower_bounds(ir), op.upper_bounds(ir), op.steps(ir)].map(|list| list.at(dim).into()))
    } else {
        let op = owner.cast::<ForallOp>(ir).filter(|op| dim < op.rank(ir))?;
        Some(op.bounds(ir).map(|list| list[dim]))
    }
}

/// The first value of a counter, and one that it does not exceed.
fn counter_range(ir: &Body, counter: Value) -> Option<[Linear; 2]> {
    let [lower, upper, step] = loop_bounds(ir, counter)?.map(|bound| Linear::of(ir, bound));
    let step = step.as_constant().filter(|&step| step > 0)?;
    let length = upper.clone().plus(-1, &lower)?;
    // The last value is as far from the end as the constant part of the length leaves, if the rest is whole steps.
    let is_regular = length.terms().iter().all(|term| term.1 % step == 0);
    let gap = if is_regular { length.constant_term().checked_sub(1)?.rem_euclid(step) + 1 } else { 1 };
    Some([lower, upper.plus(-gap, &Linear::constant(1))?])
}

/// Whether `sum` is known not to be negative, by the bounds of its counters.
fn is_never_negative(ir: &Body, mut sum: Linear) -> Option<bool> {
    for _ in 0..MOST_COUNTERS {
        // An inner counter goes first, since its bounds may use outer ones.
        let counters = sum.terms().iter().filter_map(|&(value, times)| Some((value, times, counter_range(ir, value)?)));
        let depth =
            |value: Value| value.parent_block(ir).and_then(|body| body.parent(ir)).map(|op| op.ancestors(ir).count());
        let Some((counter, times, range)) = counters.max_by_key(|counter| depth(counter.0)) else { break };
        let worst = &range[usize::from(times < 0)];
        sum = sum.plus(times.checked_neg()?, &Linear::of(ir, counter.into()))?.plus(times, worst)?;
    }
    Some(sum.as_constant()? >= 0)
}

/// Replaces a minimum, or with the `sign` -1 a maximum, by the result of its `map` that it always is.
fn choose_result(op: Op, map: AffineMap, sign: i64, b: &mut Builder<'_>) -> Option<()> {
    (map.num_results() <= MOST_RESULTS).then_some(())?;
    let linear = |result| Linear::of_result(&map, result, |input| Linear::of(b, op.operand(b, input).into()));
    let results: Vec<Linear> = (0..map.num_results()).map(linear).collect::<Option<_>>()?;
    let beats =
        |own: &Linear, other: &Linear| is_never_negative(b, Linear::default().plus(sign, other)?.plus(-sign, own)?);
    let best = results.iter().position(|own| results.iter().all(|other| beats(own, other) == Some(true)))?;
    let operands: MixedList = op.operands(b).map(Into::into).collect();
    let chosen = composed_folded_apply(b, &map.with_results([map.results()[best].clone()]), &operands);
    let chosen = mixed::to_value(b, chosen);
    b.replace_op(op, &[chosen]);
    Some(())
}
