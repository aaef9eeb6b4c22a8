//! Follows a tensor that loops carry, and proves that their slices of it reach each element exactly once.

use tessir_core_dialects::affine::{ApplyOp, MaxOp, MinOp};
use tessir_core_dialects::scf::{ForOp, ForallOp};
use tessir_core_systems::bounds::{Facts, Linear, Quantity, Side};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_tensor_dialects::tensor::{ExtractSliceOp, SliceOp};

use super::Tile;
use super::index::counted_by;
use super::whole::spans;

/// How many operands and arguments of the loop `op` come before those that it carries.
fn carried_from(ir: &Body, op: Op) -> Option<[usize; 2]> {
    match op.cast::<ForallOp>(ir) {
        Some(forall) => Some([op.operand_range(ir, ForallOp::OUTPUTS).start, forall.rank(ir)]),
        None => op.is::<ForOp>(ir).then_some([ForOp::INITS, 1]),
    }
}

/// The argument that carries the operand `used` of a loop.
pub(super) fn carrier(ir: &Body, used: Use) -> Option<Value> {
    let [operands, arguments] = carried_from(ir, used.op)?;
    used.op.region(ir, 0).args(ir).get(arguments + used.index.checked_sub(operands)?)
}

/// The operand of a loop that `argument` carries.
pub(super) fn carried(ir: &Body, argument: Value) -> Option<Use> {
    let op = argument.owner_block(ir)?.parent(ir)?;
    let [operands, arguments] = carried_from(ir, op)?;
    Some(Use { op, index: operands + argument.position(ir).checked_sub(arguments)? })
}

/// A tensor that a perfect nest of loops updates by one insertion.
pub(super) struct Update {
    /// The loops, outermost first.
    pub loops: Vec<Op>,
    /// The insertion.
    pub insertion: SliceOp,
    /// The only other use of the tensor, if there is one: it takes the part that is replaced.
    pub extraction: Option<ExtractSliceOp>,
}

impl Update {
    /// That of the operand `used` of a loop.
    pub fn of(ir: &Body, mut used: Use) -> Option<Self> {
        let mut loops = Vec::new();
        loop {
            let argument = carrier(ir, used)?;
            loops.push(used.op);
            let block = argument.owner_block(ir)?;
            let is_yielded = |value: Value| match used.op.cast::<ForOp>(ir) {
                Some(op) => op.yield_op(ir).operand(ir, used.index - ForOp::INITS) == value,
                None => false,
            };
            if let Some(inner) = argument.single_use(ir).filter(|inner| inner.op.is::<ForOp>(ir)) {
                is_yielded(inner.op.result_at(ir, inner.index - ForOp::INITS)).then_some(())?;
                used = inner;
                continue;
            }
            let mut slices = argument.users(ir).map(|user| SliceOp::of(ir, user)).collect::<Option<Vec<_>>>()?;
            slices.sort_by_key(|slice| slice.is_insertion());
            let insertion = slices.pop().filter(|last| last.is_insertion() && last.whole(ir) == argument)?;
            let is_kept = match insertion.results(ir).get(0) {
                Some(result) => is_yielded(result) && result.single_use(ir).is_some(),
                None => true,
            };
            let extraction = match slices[..] {
                [] => None,
                [only] if only.has_same_slice(ir, insertion) && only.block(ir) == Some(block) => Some(only.cast(ir)?),
                _ => return None,
            };
            return is_kept.then_some(Self { loops, insertion, extraction });
        }
    }

    /// Whether the insertions are known to write each element of `whole`, the tensor's first value, exactly once.
    pub fn covers(&self, ir: &Body, whole: Value) -> bool {
        let Some(tile) = Tile::of_slice(ir, self.insertion.slice(ir)) else { return false };
        let rank = |op: &Op| op.cast::<ForallOp>(ir).map_or(1, |forall| forall.rank(ir));
        let counters = self.loops.iter().flat_map(|op| op.region(ir, 0).args(ir).take(rank(op)));
        let mut counters: Vec<Value> = counters.collect();
        for dim in (0..tile.sizes.len()).filter(|&dim| !spans(ir, &tile, dim, whole)) {
            let size = Quantity::Dim(whole, dim);
            let walks = |&counter: &Value| walks(ir, counter, tile.offsets[dim], tile.sizes[dim], size).is_some();
            let Some(found) = counters.iter().position(walks) else { return false };
            counters.swap_remove(found);
        }
        counters.into_iter().all(|counter| runs_once(ir, counter).is_some())
    }
}

fn runs_once(ir: &Body, counter: Value) -> Option<()> {
    let [start, end, step] = counted_by(ir, counter)?.1.map(|bound| bound.as_i64(ir));
    (1..=step?).contains(&end?.checked_sub(start?)?).then_some(())
}

/// Checks that the ranges at `offset` of length `size`, for all values of `counter`, make up `extent`.
fn walks(ir: &Body, counter: Value, offset: FoldResult, size: FoldResult, extent: Quantity) -> Option<()> {
    let (_, [start, end, step]) = counted_by(ir, counter)?;
    let FoldResult::Value(offset) = offset else { return None };
    let scale = match offset.defined_by::<ApplyOp>(ir) {
        Some(apply) => apply.map(ir).results()[0].evaluate(&|_| Some(1))?,
        None => 1,
    };
    let stride = step.as_i64(ir)?.checked_mul(scale).filter(|&stride| stride > 0 && start.as_i64(ir) == Some(0))?;
    let mut facts = Facts::new(ir);
    let error = facts.of(offset) - facts.of(counter) * scale;
    let reach = facts.entry(end) * scale;
    let extent = facts.of(extent);
    let left = extent.clone() - facts.of(offset);
    let length = facts.entry(size);
    (facts.constant(Side::Exact, &error) == Some(0)
        && facts.proves_at_most(extent, reach)
        && facts.proves_at_most(length, stride)
        && reaches_either(ir, &mut facts, size, &[stride.into(), left]))
    .then_some(())
}

/// Whether `size` is known to be at least the lesser of `limits`.
fn reaches_either(ir: &Body, facts: &mut Facts<'_>, size: FoldResult, limits: &[Linear; 2]) -> bool {
    let mut value = if let FoldResult::Value(value) = size { Some(value) } else { None };
    // A size that is kept from falling below 0 is at least what it was before.
    if let Some(max) = value.and_then(|value| value.defined_by::<MaxOp>(ir)) {
        let map = max.map(ir);
        value = map.results().iter().find_map(|result| Some(max.operand(ir, map.input_position(result.as_var()?))));
    }
    let candidates = match value.and_then(|value| value.defined_by::<MinOp>(ir)) {
        Some(min) => facts.results(min.map(ir), min.operands(ir)),
        None => vec![facts.entry(size)],
    };
    candidates.iter().all(|candidate| limits.iter().any(|limit| facts.proves_at_most(limit, candidate)))
}
