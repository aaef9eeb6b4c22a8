//! Small builders that the structured transformations share.

use tessir_core_dialects::affine::{composed_folded_apply, composed_folded_max, composed_folded_min};
use tessir_core_dialects::memref::SubViewOp;
use tessir_core_dialects::{affine, mixed, scf};
use tessir_engine::math::{AffineExpr, AffineMap, AffineVar};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_tensor_dialects::tensor::{ExtractSliceOp, Slice};

use super::Refusable;

/// A place in a block, to which what is built later can be taken back.
pub(crate) struct Rollback {
    last: Option<Op>,
    position: Position,
}

impl Rollback {
    pub(crate) fn at(b: &Builder<'_>) -> Self {
        Self { last: op_before(b, b.position), position: b.position }
    }

    /// The place of `op`, which is going to be replaced.
    pub(crate) fn replacing(ir: &Body, op: Op) -> Self {
        Self { last: op.prev(ir), position: Position::after(ir, op) }
    }

    /// The ops that have been built there since, last first.
    pub(crate) fn built(&self, ir: &Body) -> Vec<Op> {
        let earlier = std::iter::successors(op_before(ir, self.position), |op| op.prev(ir));
        earlier.take_while(|&op| Some(op) != self.last).collect()
    }

    /// Erases those ops. Nothing else may use them.
    pub(crate) fn undo(self, ir: &mut Body) {
        self.built(ir).into_iter().for_each(|op| ir.erase(op));
    }
}

fn op_before(ir: &Body, position: Position) -> Option<Op> {
    match position {
        Position::Before(op) => op.prev(ir),
        Position::End(block) => block.last(ir),
    }
}

/// Runs `work`, which until it succeeds only builds at the builder's position. If it fails, that is erased.
pub(crate) fn attempt<T>(b: &mut Builder<'_>, work: impl FnOnce(&mut Builder<'_>) -> Refusable<T>) -> Refusable<T> {
    let start = Rollback::at(b);
    work(&mut b.at(b.position)).inspect_err(|_| start.undo(b))
}

/// The first input is a dimension, and the others are symbols, so only those may be factors and divisors.
fn map_of<const N: usize, const R: usize>(results: impl FnOnce([AffineExpr; N]) -> [AffineExpr; R]) -> AffineMap {
    let input = |position: usize| (position as u32).checked_sub(1).map_or(AffineExpr::dim(0), AffineExpr::symbol);
    AffineMap::new(1, N as u32 - 1, results(std::array::from_fn(input)))
}

/// Builds `formula` of `operands`, folded.
pub(crate) fn compute<const N: usize>(
    b: &mut Builder<'_>,
    operands: [FoldResult; N],
    formula: impl FnOnce([AffineExpr; N]) -> AffineExpr,
) -> FoldResult {
    composed_folded_apply(b, &map_of(|inputs| [formula(inputs)]), &operands)
}

/// Builds the lesser of two formulas of `operands`, folded.
pub(super) fn least<const N: usize>(
    b: &mut Builder<'_>,
    operands: [FoldResult; N],
    formulas: impl FnOnce([AffineExpr; N]) -> [AffineExpr; 2],
) -> FoldResult {
    composed_folded_min(b, &map_of(formulas), &operands)
}

/// Builds the greater of 0 and `formula` of `operands`, folded.
pub(crate) fn clamped<const N: usize>(
    b: &mut Builder<'_>,
    operands: [FoldResult; N],
    formula: impl FnOnce([AffineExpr; N]) -> AffineExpr,
) -> FoldResult {
    composed_folded_max(b, &map_of(|inputs| [0.into(), formula(inputs)]), &operands)
}

pub(super) fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The loop whose counter `value` is, with its lower bound, its upper bound and its step.
pub(super) fn counted_by(ir: &Body, value: Value) -> Option<(Op, [FoldResult; 3])> {
    let owner = value.owner_block(ir)?.parent(ir)?;
    let position = value.position(ir);
    if let Some(forall) = owner.cast::<scf::ForallOp>(ir).filter(|forall| position < forall.rank(ir)) {
        return Some((owner, forall.bounds(ir).map(|list| list[position])));
    }
    (owner.is::<scf::ForOp>(ir) && position == 0).then(|| (owner, [0, 1, 2].map(|at| owner.operand(ir, at).into())))
}

/// A number that `offset` is known to be a multiple of. It is 0 only for the offset 0.
pub(super) fn known_divisor(ir: &Body, offset: FoldResult) -> u64 {
    let of_counter = |value: Value| {
        let (_, [lower, _, step]) = counted_by(ir, value)?;
        Some(gcd(lower.as_i64(ir)?.unsigned_abs(), step.as_i64(ir)?.unsigned_abs()))
    };
    let value = match (offset.as_i64(ir), offset) {
        (None, FoldResult::Value(value)) => value,
        (constant, _) => return constant.map_or(1, i64::unsigned_abs),
    };
    let Some(apply) = value.defined_by::<affine::ApplyOp>(ir) else { return of_counter(value).unwrap_or(1) };
    let map = apply.map(ir);
    let scale = |var: AffineVar| {
        let divisor = of_counter(apply.operand(ir, map.input_position(var))).unwrap_or(1);
        AffineExpr::from(var) * i64::try_from(divisor).unwrap_or(1)
    };
    map.results()[0].map_vars(scale).largest_known_divisor()
}

/// Whether `list` has each number below its length once.
pub fn is_permutation(list: &[i64]) -> bool {
    let mut sorted = mixed::StaticList::from_slice(list);
    sorted.sort_unstable();
    sorted.into_iter().eq(0..list.len() as i64)
}

/// Builds `slice` of a tensor or a memref.
pub(crate) fn take_part(b: &mut Builder<'_>, whole: Value, slice: &Slice) -> Refusable<Value> {
    let Some(memref) = whole.ty(b).as_memref(b.cx()) else { return Ok(ExtractSliceOp::take(b, whole, slice, &[])) };
    let ty = SubViewOp::infer_type(b, memref, slice, &[]).ok_or("it has a memref whose layout has no strides")?;
    Ok(SubViewOp::with_slice(b, ty, whole, slice).result(b))
}
