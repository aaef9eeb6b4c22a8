//! Tile sizes that cover a loop with no partial tile.

use tessir_core_dialects::arith::{self, CmpIPredicate};
use tessir_core_dialects::cf;
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::LinalgOp;

use super::index::{attempt, compute};
use super::{Refusable, tileable};

/// Two tile sizes: tiles of `low` up to `split_point`, and tiles of `high` from there on.
#[derive(Clone, Copy, Debug)]
pub struct MultiSizes {
    /// The smaller size.
    pub low: FoldResult,
    /// The larger size.
    pub high: FoldResult,
    /// The number of iterations in tiles of the smaller size.
    pub split_point: FoldResult,
}

/// Falling tile sizes, and how many iterations go in tiles of each.
#[derive(Clone, Default, Debug)]
pub struct ContinuousSizes {
    /// The sizes.
    pub sizes: MixedList,
    /// A multiple of each size. Together they are the whole loop.
    pub chunks: MixedList,
}

/// The number of iterations of the loop `dim` of `op`, if it is structured and its types tell that.
pub fn static_extent(ir: &Body, op: Op, dim: usize) -> Option<i64> {
    LinalgOp::of(ir, op)?.static_ranges(ir).get(dim).copied().filter(|&extent| extent != DYNAMIC)
}

fn extent(b: &mut Builder<'_>, op: Op, dim: usize) -> Refusable<FoldResult> {
    if let Some(extent) = static_extent(b, op, dim) {
        return Ok(mixed::index(b, extent));
    }
    let how = tileable(b, op)?;
    attempt(b, |b| (how.extents)(b, op).get(dim).copied().ok_or_else(|| format!("it has no loop {dim}")))
}

/// Builds two multiples of `divisor`, near `target`, whose tiles make up the loop `dim` of `op`. Where its extent is
/// dynamic, the program asserts that they do.
///
/// # Errors
/// If there is no such loop, or `divisor` is known not to divide it.
pub fn multi_sizes(b: &mut Builder<'_>, op: Op, dim: usize, target: i64, divisor: i64) -> Refusable<MultiSizes> {
    let units = target.checked_add(divisor).filter(|_| target > 0 && divisor > 0).map(|sum| (sum - 1) / divisor);
    let units = units.ok_or("the target size and the divisor must be above 0")?;
    let extent = extent(b, op, dim)?;
    if extent.as_i64(b).is_some_and(|extent| extent == 0 || extent % divisor != 0) {
        return Err(format!("its loop {dim} is empty or no multiple of {divisor}"));
    }
    let whole = compute(b, [extent], |[extent]| extent.floor_div(divisor));
    let mut count = compute(b, [whole], |[whole]| whole.ceil_div(units));
    if count.as_i64(b).is_none() {
        let at_least_one = AffineMap::new(0, 1, [AffineExpr::symbol(0), 1.into()]);
        count = tessir_core_dialects::affine::composed_folded_max(b, &at_least_one, &[count]);
    }
    let low = compute(b, [whole, count], |[whole, count]| whole.floor_div(count) * divisor);
    let high = compute(b, [low], |[low]| low + divisor);
    let high_count = compute(b, [whole, count], |[whole, count]| whole.modulo(count));
    let split_point = compute(b, [low, count, high_count], |[low, count, high_count]| low * (count - high_count));
    if extent.as_i64(b).is_none() && divisor > 1 {
        let covered = compute(b, [whole], |[whole]| whole * divisor);
        let [covered, extent] = [covered, extent].map(|size| mixed::to_value(b, size));
        let is_exact = arith::CmpIOp::emit(b, covered, extent, CmpIPredicate::Eq);
        let fault = Ident::new(b.cx(), "the divisor of the tile sizes does not divide the loop");
        cf::AssertOp::build(b, is_exact, fault);
    }
    Ok(MultiSizes { low, high, split_point })
}

/// Builds `target` and then falling powers of two as sizes for the loop `dim` of `op`. Where its extent is static,
/// those with no iterations are left out.
///
/// # Errors
/// If there is no such loop.
pub fn continuous_sizes(b: &mut Builder<'_>, op: Op, dim: usize, target: i64) -> Refusable<ContinuousSizes> {
    if target <= 0 {
        return Err("the target size must be above 0".into());
    }
    let mut left = extent(b, op, dim)?;
    let mut all = ContinuousSizes::default();
    for size in std::iter::successors(Some(target), |&size| (size > 1).then(|| 1 << (size - 1).ilog2())) {
        let chunk = compute(b, [left], |[left]| left.floor_div(size) * size);
        if chunk.as_i64(b) != Some(0) {
            all.sizes.push(mixed::index(b, size));
            all.chunks.push(chunk);
        }
        left = compute(b, [left], |[left]| left.modulo(size));
    }
    Ok(all)
}
