//! Integer ranges: a data-flow analysis, and the passes that use it.
//!
//! Unlike [value bounds](crate::bounds), it follows integers of each width through branches and calls, and allows for
//! overflow. It runs twice, so that the ranges of the bounds of a loop give that of its counter.

mod passes;
mod range;
mod transfer;

pub use passes::{ARITH_INT_RANGE_NARROWING, ARITH_UNSIGNED_WHEN_EQUIVALENT, INT_RANGE_OPTIMIZATIONS};
pub use range::{Interval, Range};
use tessir_core_dialects::affine::{self, ValueMap};
use tessir_core_dialects::scf;
use tessir_engine::flow::{Facts, Transfer};
use tessir_engine::*;

/// After it has grown this often, a range grows as far as it can.
const MAX_GROWTH: u8 = 8;
/// A counter's bound may be another counter, and so on for this many loops.
const MAX_LOOPS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
struct Known {
    range: Range,
    ty: Type,
    growth: u8,
}

/// The ranges of the values of one body.
pub struct Ranges {
    facts: Facts<Option<Known>>,
}

impl Ranges {
    /// The ranges of each body that the op of `pass` holds, by its number in `sites`.
    ///
    /// # Errors
    /// If the solver fails.
    pub fn of_bodies(pass: &mut PassContext<'_>, sites: &DirectCalls) -> Result<Vec<Self>> {
        let cx = pass.cx();
        let mut solve = |earlier: &[Self]| {
            Ok(pass.solve(&Analysis { cx, sites, earlier }, sites)?.into_iter().map(|facts| Self { facts }).collect())
        };
        let first: Result<Vec<Self>> = solve(&[]);
        solve(&first?)
    }

    /// The range of `value`, unless it is never computed or its type has none.
    pub fn get(&self, ir: &Body, value: Value) -> Option<Range> {
        self.nested(ir, value, MAX_LOOPS)
    }

    fn nested(&self, ir: &Body, value: Value, depth: usize) -> Option<Range> {
        let known = self.facts.get(value)?.map(|known| known.range);
        known
            .or_else(|| self.of_counter(ir, value, depth))
            .or_else(|| transfer::width(ir, value.ty(ir)).map(Range::full))
    }

    fn of_counter(&self, ir: &Body, value: Value, depth: usize) -> Option<Range> {
        let width = transfer::width(ir, value.ty(ir))?;
        let op = value.owner_block(ir)?.parent(ir)?;
        let index = value.position(ir);
        let depth = depth.checked_sub(1)?;
        let (bounds, is_signed) = if let Some(op) = op.cast::<scf::ForOp>(ir).filter(|_| index == 0) {
            ([op.lower_bound(ir), op.upper_bound(ir), op.step(ir)], !op.unsigned_cmp(ir))
        } else if let Some(op) = op.cast::<scf::ParallelOp>(ir) {
            ([op.lower_bounds(ir), op.upper_bounds(ir), op.steps(ir)].map(|list| list.at(index)), true)
        } else {
            op.cast::<affine::ForOp>(ir).filter(|_| index == 0)?;
            let own: ValueMap = crate::affine::access::identity(&[value]);
            let [least, most] = own.ranges(ir).next()?;
            let ends = [least.unwrap_or(i64::MIN), most.unwrap_or(i64::MAX)].map(i128::from);
            return (ends[0] <= ends[1]).then(|| Range::wrapping(width, Some(ends)));
        };
        let [start, end, step] = bounds.map(|bound| Some(self.nested(ir, bound, depth)?.read(is_signed)));
        let ([first, latest_start], mut last, step) = (start?, end?[1] - 1, step?);
        if first == latest_start && step[0] == step[1] && step[0] > 0 {
            last -= (last - first).rem_euclid(step[0]);
        }
        // A counter that steps past the greatest integer may come round again.
        let may_wrap = last + step[1] > Range::full(width).read(is_signed)[1];
        (first <= last && !may_wrap).then(|| Range::wrapping(width, Some([first, last])))
    }
}

struct Analysis<'a> {
    cx: &'a Context,
    sites: &'a DirectCalls,
    /// What the first run has found, in the second.
    earlier: &'a [Ranges],
}

impl DataFlow for Analysis<'_> {
    type Fact = Option<Known>;

    const UNKNOWN: Self::Fact = None;

    fn join(&self, old: Self::Fact, new: Self::Fact) -> Self::Fact {
        let (old, new) = old.zip(new).filter(|(old, new)| old.ty == new.ty)?;
        let range = old.range.join(new.range, old.growth >= MAX_GROWTH);
        Some(Known { range, growth: old.growth + u8::from(range != old.range), ..old })
    }

    fn constant(&self, fact: Self::Fact) -> Option<Attr> {
        let Known { range, ty, .. } = fact.filter(|known| known.ty.is_int_or_index())?;
        Some(Attr::int(self.cx, ty, range.constant()?))
    }

    fn transfer(&self, ir: Folder<'_>, op: Op, facts: &[Self::Fact], results: &mut Vec<Transfer<Self::Fact>>) {
        let ir: &Body = &ir;
        let range_of = |value: Value| {
            let known = facts[op.operands(ir).position(|operand| operand == value)?].map(|known| known.range);
            let of_counter = || self.earlier.get(self.sites.index_of(ir))?.of_counter(ir, value, MAX_LOOPS);
            known.or_else(of_counter).or_else(|| transfer::width(ir, value.ty(ir)).map(Range::full))
        };
        results.extend(op.results(ir).map(|result| {
            let range = transfer::result_range(ir, op, result, &range_of);
            Transfer::Fact(range.map(|range| Known { range, ty: result.ty(ir), growth: 0 }))
        }));
    }
}
