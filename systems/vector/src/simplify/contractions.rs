//! Makes a contraction of a sum of products, and folds into it what prepares its operands.

use smallvec::SmallVec;
use tessir_core_dialects::arith;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::{Body, Builder, Op, Patterns, Value};
use tessir_vector_dialects::vector::shapes::*;
use tessir_vector_dialects::vector::*;

/// Adds the patterns for `multi_reduction` of products, and for broadcasts and transposes before a contraction.
pub fn add(patterns: &mut Patterns) {
    patterns.add(from_reduction).add(absorb_broadcasts).add(absorb_transposes).add(absorb_result_transposes);
}

/// Adds the pattern that leaves the widening of both factors to the contraction.
pub fn add_extensions(patterns: &mut Patterns) {
    patterns.add(absorb_extensions);
}

/// Adds the pattern that makes an outer product of the product of a repeated column and a repeated row.
pub fn add_outer_products(patterns: &mut Patterns) {
    patterns.add(|op: arith::MulFOp, b| to_outer_product(*op, b)).add(|op: arith::MulIOp, b| to_outer_product(*op, b));
}

fn to_outer_product(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let ty = op.result_at(b, 0).ty(b);
    let repeated_row = |value: Value| {
        let source = value.defined_by::<BroadcastOp>(b)?.source(b);
        (dims_of(b, source.ty(b))[..] == *dims_of(b, value.ty(b)).get(1..).filter(|row| row.len() == 1)?)
            .then_some(source)
    };
    let repeated_column = |value: Value| {
        repeated_row(value.defined_by::<TransposeOp>(b).filter(|own| own.permutation(b) == [1, 0])?.vector(b))
    };
    let split = |side: usize| repeated_column(op.operand(b, side)).zip(repeated_row(op.operand(b, 1 - side)));
    let (column, row) = split(0).or_else(|| split(1))?;
    let product = OuterProductOp::emit(b, ty, column, row, None);
    build::finish_with(b, op, product)
}

fn from_reduction(op: MultiDimReductionOp, b: &mut Builder<'_>) -> Option<()> {
    let product = op.source(b).defining_op(b)?;
    let is_product = product.is::<arith::MulIOp>(b) || product.is::<arith::MulFOp>(b);
    (is_product && op.kind(b) == CombiningKind::Add).then_some(())?;
    let rank = rank_of(b, op.source(b).ty(b)) as u32;
    let reduced = op.reduction_dims(b).to_vec();
    let is_reduced = |dim: u32| reduced.contains(&dim.into());
    (!reduced.is_empty()).then_some(())?;
    let all = AffineMap::identity(rank);
    let kept = AffineMap::projection(rank, (0..rank).filter(|&dim| !is_reduced(dim)));
    let kinds = (0..rank).map(|dim| if is_reduced(dim) { IteratorType::Reduction } else { IteratorType::Parallel });
    let [lhs, rhs] = [0, 1].map(|position| product.operand(b, position));
    let start = op.acc(b);
    // Under a mask, the new op takes the place of the old one there.
    let sum = ContractionOp::emit(b, lhs, rhs, start, [&all, &all, &kept], kinds.collect());
    b.replace_op(*op, &[sum]);
    Some(())
}

fn maps_of(ir: &Body, op: ContractionOp) -> [AffineMap; 3] {
    op.indexing_maps(ir).map(AffineMap::clone)
}

fn update(ir: &mut Body, op: ContractionOp, operands: &[Value], maps: &[AffineMap; 3]) {
    operands.iter().enumerate().for_each(|(position, &operand)| ir.set_operand(*op, position, operand));
    op.set_indexing_maps(ir, maps.each_ref());
}

fn absorb_transposes(op: ContractionOp, b: &mut Builder<'_>) -> Option<()> {
    let mut factors = [op.lhs(b), op.rhs(b)];
    factors.iter().find_map(|factor| factor.defined_by::<TransposeOp>(b))?;
    let mut maps = maps_of(b, op);
    for (factor, map) in factors.iter_mut().zip(&mut maps) {
        if let Some(transpose) = factor.defined_by::<TransposeOp>(b) {
            *map = reordered(map, &inverse(transpose.permutation(b)));
            *factor = transpose.vector(b);
        }
    }
    update(b, op, &factors, &maps);
    Some(())
}

fn reordered(map: &AffineMap, order: &[i64]) -> AffineMap {
    map.with_results(order.iter().map(|&position| map.results()[position as usize].clone()))
}

/// A transposed start whose sum is transposed back.
fn absorb_result_transposes(op: TransposeOp, b: &mut Builder<'_>) -> Option<()> {
    let sum = op.vector(b);
    let contraction = sum.defined_by::<ContractionOp>(b).filter(|_| sum.single_use(b).is_some())?;
    let before = contraction.acc(b).defined_by::<TransposeOp>(b)?;
    (inverse(before.permutation(b))[..] == *op.permutation(b)).then_some(())?;
    let mut maps = maps_of(b, contraction);
    maps[2] = reordered(&maps[2], op.permutation(b));
    let operands = [contraction.lhs(b), contraction.rhs(b), before.vector(b)];
    update(b, contraction, &operands, &maps);
    let ty = op.result(b).ty(b);
    b.set_type(sum, ty);
    b.replace_op(*op, &[sum]);
    Some(())
}

/// A factor that is only repeated along new parallel dimensions, which the other one still has.
fn absorb_broadcasts(op: ContractionOp, b: &mut Builder<'_>) -> Option<()> {
    let kinds = op.iterator_types(b);
    let mut factors = [op.lhs(b), op.rhs(b)];
    let mut maps = maps_of(b, op);
    let mut changed = false;
    for side in 0..2 {
        let Some(source) = factors[side].defined_by::<BroadcastOp>(b).map(|broadcast| broadcast.source(b)) else {
            continue;
        };
        let [own, all] = [source, factors[side]].map(|vector| dims_of(b, vector.ty(b)));
        let (dropped, kept) = maps[side].results().split_at(all.len() - own.len());
        let stays_spanned = |index: &AffineExpr| {
            index.as_dim().is_some_and(|dim| kinds[dim as usize] == IteratorType::Parallel)
                && maps[1 - side].results().contains(index)
        };
        if !own.is_empty() && !dropped.is_empty() && all.ends_with(&own) && dropped.iter().all(stays_spanned) {
            maps[side] = maps[side].with_results(kept.iter().cloned().collect::<SmallVec<[_; 4]>>());
            factors[side] = source;
            changed = true;
        }
    }
    changed.then(|| update(b, op, &factors, &maps))
}

fn absorb_extensions(op: ContractionOp, b: &mut Builder<'_>) -> Option<()> {
    let is_widening = |cast: &Op| cast.is::<arith::ExtFOp>(b) || cast.is::<arith::ExtSIOp>(b);
    let [lhs, rhs] =
        [op.lhs(b), op.rhs(b)].map(|factor| Some(factor.defining_op(b).filter(is_widening)?.operand(b, 0)));
    let factors = [lhs?, rhs?];
    let elements = factors.map(|factor| factor.ty(b).element_or_self(b));
    let is_sum_type = op.lhs(b).ty(b).element_or_self(b) == op.acc(b).ty(b).element_or_self(b);
    (elements[0] == elements[1] && is_sum_type).then_some(())?;
    let maps = maps_of(b, op);
    update(b, op, &factors, &maps);
    Some(())
}
