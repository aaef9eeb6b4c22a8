//! `--affine-loop-unroll`.
//!
//! Unrolling keeps the order of all ops, so it is legal whenever the new bounds can be written down. A budget for each
//! body bounds its growth, whatever the trip counts and options are.

use tessir_core_dialects::affine::{self, ApplyOp, ForOp, ValueMap};
use tessir_core_dialects::memref;
use tessir_core_dialects::regions::{is_trivial, terminator_of};
use tessir_engine::arena::{Component, SideTable};
use tessir_engine::pass::{OptionValue, PassOption};
use tessir_engine::*;

use super::loops::{Trips, bounds, constant_trips, counter, is_on_code, promote_single_iteration, shifted, simplified};

/// Unrolls the innermost `affine.for` loops by a factor, or fully.
pub static AFFINE_LOOP_UNROLL: PassDef = PassDef::per_body("affine-loop-unroll", "Unroll affine loops", run)
    .options(&[&CLEANUP, &FACTOR, &THRESHOLD, &REPETITIONS, &UP_TO_FACTOR])
    .builds(&[&affine::DIALECT]);

static CLEANUP: PassOption<bool> =
    PassOption::new("cleanup-unroll", "false", "Unroll a loop fully if the factor would leave iterations over");
static FACTOR: PassOption<Factor> =
    PassOption::new("unroll-factor", "4", "The number of copies of a loop's body; -1 to unroll fully");
static THRESHOLD: PassOption<Threshold> = PassOption::new(
    "unroll-full-threshold",
    "",
    "With a factor of -1, unroll the loops at any depth that run at most this often",
);
static REPETITIONS: PassOption<u32> =
    PassOption::new("unroll-num-reps", "1", "How many times to unroll the innermost loops");
static UP_TO_FACTOR: PassOption<bool> =
    PassOption::new("unroll-up-to-factor", "false", "Fully unroll a loop that runs less often than the factor");

/// A body may grow by this many ops, and by [`GROWTH_PER_OP`] for each that it has.
const GROWTH: usize = 1 << 18;
const GROWTH_PER_OP: usize = 64;

#[derive(Clone, Copy)]
enum Factor {
    Full,
    By(i64),
}

impl OptionValue for Factor {
    fn parse(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(-1) => Ok(Self::Full),
            Ok(factor @ 1..) => Ok(Self::By(factor)),
            _ => Err("a positive whole number, or -1 to unroll fully".into()),
        }
    }
}

struct Threshold(Option<u32>);

impl OptionValue for Threshold {
    fn parse(text: &str) -> Result<Self, String> {
        (!text.is_empty()).then(|| u32::parse(text)).transpose().map(Self)
    }
}

fn run(pass: &mut BodyContext<'_>) -> Result {
    if !is_on_code(pass) {
        return Ok(());
    }
    let factor = *pass.option(&FACTOR);
    let cleanup = *pass.option(&CLEANUP);
    let up_to = *pass.option(&UP_TO_FACTOR);
    let threshold = pass.option(&THRESHOLD).0;
    let repetitions = *pass.option(&REPETITIONS);
    let budget = GROWTH + GROWTH_PER_OP * pass.ir.live_ops().count();
    let mut unroller = Unroller { cx: pass.cx(), ir: pass.ir, budget, remarks: Vec::new() };
    if let (Factor::Full, Some(threshold)) = (factor, threshold) {
        let ir = &*unroller.ir;
        let is_short = |&op: &ForOp| constant_trips(op, ir).is_some_and(|count| count <= threshold.into());
        for op in ir.walk_post_order().filter_map(|op| op.cast(ir)).filter(is_short).collect::<Vec<_>>() {
            let outcome = unroller.fully(op);
            unroller.note(op, outcome);
        }
    } else {
        for _ in 0..repetitions {
            let mut has_changed = false;
            for op in innermost_loops(unroller.ir) {
                let outcome = match factor {
                    Factor::Full => unroller.fully(op),
                    Factor::By(factor) => match constant_trips(op, unroller.ir) {
                        Some(count) if count < factor && (up_to || cleanup) => unroller.fully(op),
                        _ => unroller.by_factor(op, factor, cleanup && !up_to),
                    },
                };
                has_changed |= unroller.note(op, outcome);
            }
            if !has_changed {
                break;
            }
        }
    }
    let remarks = unroller.remarks;
    for remark in remarks {
        pass.report(remark);
    }
    Ok(())
}

/// Puts `factor` copies of the body in `op`, and runs the iterations that are left over in a loop after it.
///
/// # Errors
/// Why it cannot.
pub fn unroll_by(cx: &Context, ir: &mut Body, op: ForOp, factor: i64) -> Result<(), &'static str> {
    let budget = GROWTH + GROWTH_PER_OP * op.walk(ir).count();
    Unroller { cx, ir, budget, remarks: Vec::new() }.by_factor(op, factor.max(1), false).map(drop)
}

fn innermost_loops(ir: &Body) -> Vec<ForOp> {
    let mut holds_loop = SideTable::<Op, ()>::default();
    let is_innermost = |&op: &Op| {
        let is_loop = op.is::<ForOp>(ir);
        let is_outer = holds_loop.contains(op);
        if let Some(parent) = op.parent(ir).filter(|_| is_loop || is_outer) {
            holds_loop.insert(parent, ());
        }
        is_loop && !is_outer
    };
    ir.walk_post_order().filter(is_innermost).map(ForOp::wrap).collect()
}

/// Whether a loop has changed, or why it could not.
type Unrolled = Result<bool, &'static str>;

struct Unroller<'a> {
    cx: &'a Context,
    ir: &'a mut Body,
    /// How many more ops may be built.
    budget: usize,
    remarks: Vec<Diagnostic>,
}

/// Marks a loop that has had its remark.
struct Refused;

impl Component for Refused {
    type On = Op;
    const IS_SCRATCH: bool = true;
}

impl Unroller<'_> {
    /// Explains a refusal, and says whether the loop has changed.
    fn note(&mut self, op: ForOp, outcome: Unrolled) -> bool {
        if let Err(reason) = outcome
            && self.ir.set_component(*op, Refused).is_none()
        {
            self.remarks.push(op.remark(self.ir, format_args!("is not unrolled: {reason}")));
        }
        outcome == Ok(true)
    }

    fn fully(&mut self, op: ForOp) -> Unrolled {
        match constant_trips(op, self.ir).ok_or("its number of iterations is not a constant")? {
            0 => Ok(false),
            count => self.by_factor(op, count, false),
        }
    }

    fn by_factor(&mut self, op: ForOp, factor: i64, avoids_remainder: bool) -> Unrolled {
        if factor == 1 {
            return Ok(promote_single_iteration(op, self.cx, self.ir));
        }
        if is_trivial(self.ir, op.body_block(self.ir)) {
            return Ok(false);
        }
        let trips = Trips::of(op, self.ir).ok_or(Trips::UNKNOWN)?;
        if trips.constant().is_some_and(|count| count < factor) {
            return Err("it runs less often than the factor; see the option 'unroll-up-to-factor'");
        }
        let step = op.step(self.ir);
        let long_step = step.checked_mul(factor).ok_or("its step would overflow")?;
        let has_remainder = !trips.is_multiple_of(factor);
        if has_remainder && trips.0.map.num_results() != 1 {
            return Err("it has several upper bounds, and the factor may leave iterations over");
        }
        if has_remainder && avoids_remainder {
            return self.fully(op);
        }
        self.spend(op, factor).ok_or("its function would grow past the limit")?;
        if has_remainder {
            split_off_remainder(self.cx, self.ir, op, &trips, factor);
        }
        op.set_step(self.ir, long_step);
        self.repeat_body(op, factor, step);
        promote_single_iteration(op, self.cx, self.ir);
        Ok(true)
    }

    /// Takes `copies` of the loop from the budget, if it has that much left.
    fn spend(&mut self, op: ForOp, copies: i64) -> Option<()> {
        let copies = usize::try_from(copies).ok()?;
        let mut size = 0;
        for inner in op.walk(self.ir) {
            size += 1;
            if inner.has(self.ir, Traits::ISOLATED) {
                inner.body(self.ir).walk_nested(&mut |_, _| size += 1);
            }
            if size > self.budget / copies {
                // Counting is paid for too, or each loop of a deep nest would count the same ops again.
                self.budget = self.budget.saturating_sub(size);
                return None;
            }
        }
        self.budget -= size * copies;
        Some(())
    }

    /// Appends copies of the body to it until there are `factor`, each for a counter that is `step` further on.
    fn repeat_body(&mut self, op: ForOp, factor: i64, step: i64) {
        let body = op.body_block(self.ir);
        let counter = counter(op, self.ir);
        let end = terminator_of(self.ir, body);
        let uses_counter = !counter.is_unused(self.ir);
        let original = Snapshot::of_ops(self.ir, body.ops(self.ir).filter(|&inner| inner != end));
        let yielded = end.operands(self.ir).to_list();
        let mut carried = yielded.clone();
        let location = op.location(self.ir);
        let b = &mut Builder::new(self.cx, self.ir, Position::Before(end), location);
        for copy in 1..factor {
            let mut mapping = Mapping::default();
            body.args(b).skip(1).zip(carried).for_each(|(arg, value)| mapping.map(arg, value));
            if uses_counter {
                let ValueMap { map, operands } = shifted(counter, copy * step);
                mapping.map(counter, ApplyOp::emit(b, &operands, &map));
            }
            original.insert_at(b, Position::Before(end), &mut mapping);
            carried = yielded.iter().map(|&value| mapping.value(value)).collect();
        }
        b.set_operands(end, &carried);
    }
}

/// Ends `op` after a multiple of `factor` iterations, and runs the others in a copy that follows it.
pub(super) fn split_off_remainder(cx: &Context, ir: &mut Body, op: ForOp, trips: &Trips, factor: i64) {
    let [lower, upper] = bounds(op, ir);
    let both = lower.concat(&trips.0);
    let start = &both.map.results()[0];
    let count = &both.map.results()[1];
    let split = simplified(&both.with_results([start + (count - count.modulo(factor)) * op.step(ir)]), ir, *op);
    // With an upper bound below the lower one, the split lies below both, and the copy must not start there.
    let is_ordered = trips.constant().is_some() || is_ordered(ir, &lower, &upper);
    let resume = if is_ordered { split.clone() } else { simplified(&split.concat(&lower), ir, *op) };
    let rest = ForOp::wrap(ir.clone_op(*op, Position::after(ir, *op), &mut Mapping::default()));
    let results = op.results(ir).to_list();
    for (index, &result) in results.iter().enumerate() {
        ir.replace_uses(result, rest.result_at(ir, index));
    }
    ir.set_operand_group(*rest, ForOp::INITS, &results);
    rest.set_bound(ir, false, &resume);
    op.set_bound(ir, true, &split);
    promote_single_iteration(rest, cx, ir);
}

/// Whether the one upper bound is known not to be below the one lower bound.
fn is_ordered(ir: &Body, lower: &ValueMap, upper: &ValueMap) -> bool {
    let both = upper.concat(lower);
    let span = both.with_results([&both.map.results()[0] - &both.map.results()[1]]);
    let is_size = |var| span.operands[span.map.input_position(var)].defined_by::<memref::DimOp>(ir).is_some();
    span.map.results()[0].as_var().is_some_and(is_size) || matches!(span.ranges(ir).next(), Some([Some(0..), _]))
}
