//! Splits a reduction into a parallel loop of shorter reductions, and a second op that merges them.

use tessir_core_dialects::arith::ConstantOp;
use tessir_core_dialects::mixed::{self, StaticList};
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::*;
use tessir_tensor_dialects::bufferization::AllocTensorOp;
use tessir_tensor_dialects::linalg::{FillOp, GenericOp, IteratorType, IteratorTypes, LinalgOp};
use tessir_tensor_dialects::tensor::{self, EmptyOp, ExpandShapeOp, Groups, cast_to};

use super::neutral::axis_of;
use super::{counter, replace_counters, require, require_tensors};
use crate::linalg::{Indexed, Parts, Reducer};
use crate::tiling::{Refusable, compute};

/// Which terms a partial result gets.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SplitStyle {
    /// There are as many results as the factor says, each of a run of terms.
    Outer,
    /// There are as many results as the factor says, which take turns.
    Inner,
    /// Each has a run of as many terms as the factor says. The inputs keep their shapes.
    Scaled,
}

/// How to split a reduction.
#[derive(Clone, Copy, Debug)]
pub struct ReductionSplit {
    /// It must divide the reduction.
    pub factor: i64,
    /// The position of the dimension that the partial results add.
    pub position: usize,
    /// Which terms each gets.
    pub style: SplitStyle,
    /// Whether they are in a `bufferization.alloc_tensor` rather than a `tensor.empty`.
    pub allocates: bool,
}

/// Builds `operand` with the dimension `axis` as two of the static `sizes`.
fn expand(b: &mut Builder<'_>, operand: Value, axis: usize, sizes: [i64; 2]) -> Value {
    let mut shape = StaticList::from_slice(tensor::shape_of(b, operand));
    shape[axis] = sizes[0] * sizes[1];
    let ty = tensor::with_shape(b, operand.ty(b), &shape);
    let operand = cast_to(b, operand, ty);
    let mut all = tensor::mixed_sizes(b, operand);
    all[axis] = mixed::index(b, sizes[1]);
    all.insert(axis, mixed::index(b, sizes[0]));
    let groups: Groups =
        (0..shape.len()).map(|dim| dim + usize::from(dim > axis)..dim + 1 + usize::from(dim >= axis)).collect();
    let ty = tensor::with_shape(b, ty, &mixed::statics(b, &all));
    ExpandShapeOp::with_sizes(b, ty, operand, groups, &all).result(b)
}

/// Replaces `op` by an empty tensor, its fill, an op for the partial results and one that merges them, and returns
/// those. Sums and products of floats are rounded in another order.
///
/// # Errors
/// Unless it has one init, and one reduction of a static size that is a sum, a product, an extremum or a bitwise op.
pub fn split_reduction(b: &mut Builder<'_>, op: LinalgOp, split: ReductionSplit) -> Refusable<[Op; 4]> {
    require_tensors(b, op)?;
    let old = Parts::of(b, op);
    let count = old.iterators.len();
    let reductions: Vec<usize> = (0..count).filter(|&dim| old.iterators[dim] == IteratorType::Reduction).collect();
    let (&[reduced], [init]) = (&reductions[..], &old.inits[..]) else {
        return Err("it needs one reduction and one init".into());
    };
    let extent = op.static_ranges(b)[reduced];
    require(split.factor > 1 && extent >= 0 && extent % split.factor == 0, "the factor must be above 1 and divide it")?;
    let rank = init.map.num_results();
    require(split.position <= rank, "its result has too few dimensions for that position")?;
    let reducer = Reducer::of(b, op, old.inputs.len())?;
    let uses =
        |map: &AffineMap| map.results().iter().filter(|it| it.uses(math::AffineVar::Dim(reduced as u32))).count();
    let is_plain = |input: &Indexed| uses(&input.map) == usize::from(axis_of(&input.map, reduced).is_some());
    let can_reshape = split.style == SplitStyle::Scaled || old.inputs.iter().all(is_plain);
    require(can_reshape && uses(&init.map) == 0, "its reduction is not simply one dimension of its inputs")?;

    // The old counter is `major * sizes[1] + minor`, and the new loop is the parallel one of those.
    let (sizes, added) = match split.style {
        SplitStyle::Outer => ([split.factor, extent / split.factor], split.position.min(count)),
        SplitStyle::Inner => ([extent / split.factor, split.factor], reduced + 1),
        SplitStyle::Scaled => ([extent / split.factor, split.factor], reduced),
    };
    let moved = |dim: usize| dim + usize::from(dim >= added);
    let is_inner = split.style == SplitStyle::Inner;
    let [major, minor] = if is_inner { [moved(reduced), added] } else { [added, moved(reduced)] };
    let index = |dim: usize| AffineExpr::dim(dim as u32);
    let mut counters: Vec<AffineExpr> = (0..count).map(|dim| index(moved(dim))).collect();
    counters[reduced] = index(major) * sizes[1] + index(minor);
    let mut parts = old.clone();
    parts.iterators.insert(added, IteratorType::Parallel);
    for operand in parts.operands_mut() {
        let axis = axis_of(&operand.map, reduced).filter(|_| split.style != SplitStyle::Scaled);
        let mut indices = operand.map.substitute(&counters, &[], count as u32 + 1, 0).results().to_vec();
        if let Some(axis) = axis {
            indices.splice(axis..=axis, [index(major), index(minor)]);
            operand.value = expand(b, operand.value, axis, sizes);
        }
        operand.map = AffineMap::new(count as u32 + 1, 0, indices);
    }

    let mut partial_sizes = tensor::mixed_sizes(b, init.value);
    partial_sizes.insert(split.position, mixed::index(b, sizes[usize::from(is_inner)]));
    let (shape, dynamic_sizes) = mixed::split(b, &partial_sizes);
    let ty = tensor::with_shape(b, init.value.ty(b), &shape);
    let empty = match split.allocates {
        true => *AllocTensorOp::build(b, ty, &dynamic_sizes, None, None),
        false => *EmptyOp::build(b, ty, &dynamic_sizes),
    };
    let neutral = ConstantOp::emit(b, reducer.neutral);
    let start = empty.result_at(b, 0);
    let fill = FillOp::with_body(b, neutral, start);
    let mut indices = parts.inits[0].map.results().to_vec();
    indices.insert(split.position, index(added));
    parts.inits[0] = Indexed { value: fill.result_at(b, 0), map: AffineMap::new(count as u32 + 1, 0, indices) };
    if split.style == SplitStyle::Scaled {
        // Nothing else bounds the inner loop.
        let ty = Type::tensor(b, &sizes, Type::I1);
        let map = AffineMap::new(count as u32 + 1, 0, [index(major), index(minor)]);
        parts.inputs.push(Indexed { value: EmptyOp::emit(b, ty, &[]), map });
        let payload = op.payload(b);
        let location = b.location;
        b.insert_arg(payload, old.inputs.len(), Type::I1, location);
    }
    let partial = parts.build_from(b, op);
    replace_counters(b, partial, |b, dim| {
        if dim != reduced {
            return counter(b, moved(dim));
        }
        let both = [major, minor].map(|dim| counter(b, dim));
        compute(b, both, |[major, minor]| major * sizes[1] + minor)
    });

    let all = rank as u32 + 1;
    let maps =
        [AffineMap::identity(all), AffineMap::projection(all, (0..all).filter(|&dim| dim as usize != split.position))];
    let mut kinds = IteratorTypes::from_elem(IteratorType::Parallel, rank + 1);
    kinds[split.position] = IteratorType::Reduction;
    let input = partial.result_at(b, 0);
    let merge =
        GenericOp::with_body(b, &[input], &[init.value], &maps, &kinds, |b, x| [reducer.combine(b, x[0], x[1])]);
    b.replace_op_with(*op, *merge);
    Ok([empty, *fill, *partial, *merge])
}
