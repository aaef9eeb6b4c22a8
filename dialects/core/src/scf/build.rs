//! The blocks and arguments of ops with regions, and builders that make those blocks.

use smallvec::SmallVec;
use tessir_engine::arena::{TypeList, ValueList, Values};
use tessir_engine::*;

use super::{ConditionOp, ForOp, ForallOp, IfOp, ParallelOp, ReduceOp, WhileOp, YieldOp};
use crate::mixed;
use crate::regions::{only_block, terminator_of};

pub(super) fn for_arguments(op: ForOp, ir: &Body, _: usize) -> TypeList {
    std::iter::once(op.step(ir).ty(ir)).chain(op.inits(ir).types()).collect()
}

pub(super) fn while_arguments(op: WhileOp, ir: &Body, region: usize) -> TypeList {
    if region == 0 { op.inits(ir).type_list() } else { op.finals(ir).type_list() }
}

pub(super) fn parallel_arguments(op: ParallelOp, ir: &Body, _: usize) -> TypeList {
    op.steps(ir).type_list()
}

pub(super) fn reduce_arguments(op: ReduceOp, ir: &Body, region: usize) -> TypeList {
    smallvec::smallvec![op.operand(ir, region).ty(ir); 2]
}

impl ForOp {
    /// Builds a loop whose body has its arguments but no ops; the caller ends it with `scf.yield`.
    pub fn with_body(b: &mut Builder<'_>, lower: Value, upper: Value, step: Value, inits: &[Value]) -> Self {
        let types: TypeList = inits.iter().map(|value| value.ty(b)).collect();
        let op = Self::build(b, &types, lower, upper, step, inits);
        b.add_entry_block(*op, 0);
        op
    }

    /// The loop's body.
    pub fn body_block(self, ir: &Body) -> Block {
        only_block(ir, self.body_region(ir))
    }

    /// The counter.
    pub fn induction_var(self, ir: &Body) -> Value {
        self.body_block(ir).arg(ir, 0)
    }

    /// The body's arguments that carry values between iterations.
    pub fn iter_args(self, ir: &Body) -> Values<'_> {
        self.body_block(ir).args(ir).slice(1..)
    }

    /// The op that ends the body.
    pub fn yield_op(self, ir: &Body) -> YieldOp {
        YieldOp::wrap(terminator_of(ir, self.body_block(ir)))
    }
}

impl IfOp {
    /// Builds a conditional with no results and no `else`. `then` builds its ops, which need no `scf.yield`.
    pub fn with_then(b: &mut Builder<'_>, condition: Value, then: impl FnOnce(&mut Builder<'_>)) -> Self {
        let op = Self::build(b, &[], condition);
        op.build_then_region(b, |b, _| then(b));
        op
    }

    /// Builds a conditional with results of `types`. Each closure builds a branch, and returns the values to yield.
    pub fn with_branches<V: AsRef<[Value]>>(
        b: &mut Builder<'_>,
        types: &[Type],
        condition: Value,
        then: impl FnOnce(&mut Builder<'_>) -> V,
        otherwise: impl FnOnce(&mut Builder<'_>) -> V,
    ) -> Self {
        let op = Self::build(b, types, condition);
        op.build_then_region(b, |b, _| {
            let values = then(b);
            YieldOp::build(b, values.as_ref());
        });
        op.build_else_region(b, |b, _| {
            let values = otherwise(b);
            YieldOp::build(b, values.as_ref());
        });
        op
    }

    /// The block that runs if the condition holds.
    pub fn then_block(self, ir: &Body) -> Block {
        only_block(ir, self.then_region(ir))
    }

    /// The block that runs if it does not.
    pub fn else_block(self, ir: &Body) -> Option<Block> {
        self.else_region(ir).entry(ir)
    }
}

impl WhileOp {
    /// The block that computes the condition.
    pub fn before_block(self, ir: &Body) -> Block {
        only_block(ir, self.before(ir))
    }

    /// The block that runs while the condition holds.
    pub fn after_block(self, ir: &Body) -> Block {
        only_block(ir, self.after(ir))
    }

    /// The op that ends the first region.
    pub fn condition_op(self, ir: &Body) -> ConditionOp {
        ConditionOp::wrap(terminator_of(ir, self.before_block(ir)))
    }

    /// The op that ends the second region.
    pub fn yield_op(self, ir: &Body) -> YieldOp {
        YieldOp::wrap(terminator_of(ir, self.after_block(ir)))
    }
}

impl ParallelOp {
    /// The loop's body, whose arguments are the counters.
    pub fn body_block(self, ir: &Body) -> Block {
        only_block(ir, self.body_region(ir))
    }

    /// The op that ends the body.
    pub fn reduce_op(self, ir: &Body) -> ReduceOp {
        ReduceOp::wrap(terminator_of(ir, self.body_block(ir)))
    }
}

impl ReduceOp {
    /// Moves the regions' ops to the builder's position, to combine `partial` results with the op's values, and erases
    /// the op. Returns the new results.
    pub fn inline_into(self, b: &mut Builder<'_>, partial: &[Value]) -> ValueList {
        let (regions, position): (SmallVec<[Region; 4]>, _) = (self.reductions(b).collect(), b.position);
        let mut combined = ValueList::new();
        for (index, (region, &so_far)) in regions.into_iter().zip(partial).enumerate() {
            let block = only_block(b, region);
            let args = [so_far, self.operand(b, index)];
            combined.extend(crate::regions::inline_yielding(b, block, position, &args));
        }
        b.erase(*self);
        combined
    }
}

impl ForallOp {
    /// The number of counters.
    pub fn rank(self, ir: &Body) -> usize {
        self.static_lower_bound(ir).len()
    }

    /// The body, whose arguments are the counters and then the shared outputs.
    pub fn body_block(self, ir: &Body) -> Block {
        only_block(ir, self.body_region(ir))
    }

    /// The lower bounds, the upper bounds and the steps.
    pub fn bounds(self, ir: &Body) -> [mixed::MixedList; 3] {
        self.stored_bounds(ir).map(|(fixed, values)| mixed::join(ir, fixed, values))
    }

    /// Whether each counter is known to take exactly one value.
    pub fn runs_once(self, ir: &Body) -> bool {
        let [lower, upper, steps] = self.bounds(ir);
        let count = |dim: usize| super::trip_count::trip_count(ir, [lower[dim], upper[dim], steps[dim]], true);
        (0..steps.len()).all(|dim| count(dim) == Some(1))
    }

    pub(super) fn stored_bounds(self, ir: &Body) -> [(&[i64], Values<'_>); 3] {
        [
            (self.static_lower_bound(ir), self.dynamic_lower_bound(ir)),
            (self.static_upper_bound(ir), self.dynamic_upper_bound(ir)),
            (self.static_step(ir), self.dynamic_step(ir)),
        ]
    }

    /// Sets the lower bounds, the upper bounds and the steps.
    pub fn set_bounds(self, b: &mut Builder<'_>, bounds: &[mixed::MixedList; 3]) {
        let parts = [
            (Self::STATIC_LOWER_BOUND, Self::DYNAMIC_LOWER_BOUND),
            (Self::STATIC_UPPER_BOUND, Self::DYNAMIC_UPPER_BOUND),
            (Self::STATIC_STEP, Self::DYNAMIC_STEP),
        ];
        for ((slot, group), list) in parts.into_iter().zip(bounds) {
            let (fixed, values) = mixed::split(b, list);
            let fixed = Attr::i64_array(b, &fixed);
            b.set_prop(*self, slot, Some(fixed));
            b.set_operand_group(*self, group, &values);
        }
    }

    /// The ops that write the shared outputs.
    pub fn combining_ops(self, ir: &Body) -> impl Iterator<Item = Op> {
        terminator_of(ir, self.body_block(ir)).region(ir, 0).ops(ir)
    }
}
