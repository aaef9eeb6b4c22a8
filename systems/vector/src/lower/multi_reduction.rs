//! Reductions of several dimensions.

use tessir_core_dialects::arith::ConstantOp;
use tessir_core_dialects::mixed::StaticList;
use tessir_engine::interned::element_count;
use tessir_engine::{Builder, Patterns, Value};
use tessir_vector_dialects::vector::shapes::{Dim, Dims, dims_of, permuted, positions, vector_type};
use tessir_vector_dialects::vector::{Masking, MultiDimReductionOp, ReductionOp, build};

use super::rows::unrollable;

super::choice! {
    /// Which dimensions go last, and so are the lanes of the ops that are built.
    pub enum Strategy {
        /// Those that stay: whole vectors are combined by `arith` ops.
        #[default]
        InnerParallel = "inner-parallel",
        /// Those that are reduced: each element of the result is a `vector.reduction`.
        InnerReduction = "inner-reduction",
    }
}

/// Adds the pattern for `vector.multi_reduction`, and one for `vector.reduction` of floats that machines lack.
pub fn add(patterns: &mut Patterns, strategy: Strategy) {
    patterns.add(move |op, b| lower(op, b, strategy)).add(reduce_small_floats);
}

fn lower(op: MultiDimReductionOp, b: &mut Builder<'_>, strategy: Strategy) -> Option<()> {
    let dims = dims_of(b, op.source(b).ty(b));
    let (reduced, kept): (StaticList, StaticList) =
        (0..dims.len() as i64).partition(|dim| op.reduction_dims(b).contains(dim));
    let masking = Masking::enter(b, *op);
    let by_vectors = |b: &mut Builder<'_>| combine_vectors(op, b, masking.mask, &reduced, &kept);
    let by_rows = |b: &mut Builder<'_>| reduce_rows(op, b, masking.mask, &reduced, &kept);
    let result = match strategy == Strategy::InnerReduction || kept.is_empty() {
        true => by_rows(b).or_else(|| by_vectors(b)),
        false => by_vectors(b).or_else(|| by_rows(b)),
    };
    masking.finish_with(b, result?)
}

fn combine_vectors(
    op: MultiDimReductionOp,
    b: &mut Builder<'_>,
    mask: Option<Value>,
    reduced: &[i64],
    kept: &[i64],
) -> Option<Value> {
    let source = op.source(b);
    let kind = Some(op.kind(b)).filter(|kind| kind.has_arith_op(source.ty(b).element_or_self(b)))?;
    let outer = unrollable(&permuted(&dims_of(b, source.ty(b)), reduced))?;
    let order = [reduced, kept].concat();
    let mask = mask.map(|mask| build::transpose(b, mask, &order));
    let source = build::transpose(b, source, &order);
    Some(positions(&outer).fold(op.acc(b), |acc, position| {
        let part = build::extract(b, source, &position);
        let mask = mask.map(|mask| build::extract(b, mask, &position));
        let combined = kind.combine(b, part, acc);
        build::select(b, mask, combined, acc)
    }))
}

fn reduce_rows(
    op: MultiDimReductionOp,
    b: &mut Builder<'_>,
    mask: Option<Value>,
    reduced: &[i64],
    kept: &[i64],
) -> Option<Value> {
    let source = op.source(b);
    let element = source.ty(b).element_or_self(b);
    let kind = Some(op.kind(b)).filter(|kind| kind.accepts(element) && !reduced.is_empty())?;
    let dims = dims_of(b, source.ty(b));
    let mut rows: Dims = permuted(&dims, kept);
    let outer = unrollable(&rows)?;
    let inner = permuted(&dims, reduced);
    let scalable = inner.iter().filter(|dim| dim.scalable).count();
    let size = element_count(&inner.iter().map(|dim| dim.size).collect::<StaticList>()).filter(|_| scalable <= 1)?;
    rows.push(Dim { size, scalable: scalable == 1 });
    let order = [kept, reduced].concat();
    let mut arrange = |value: Value| {
        let ty = vector_type(b, &rows, value.ty(b).element_or_self(b));
        let transposed = build::transpose(b, value, &order);
        build::shape_cast(b, ty, transposed)
    };
    let mask = mask.map(&mut arrange);
    let source = arrange(source);
    let acc = op.acc(b);
    let start = build::zero(b, acc.ty(b));
    Some(positions(&outer).fold(start, |result, position| {
        let row = build::extract(b, source, &position);
        let acc = build::extract(b, acc, &position);
        let mask = mask.map(|mask| build::extract(b, mask, &position));
        let reduction = ReductionOp::build(b, element, row, Some(acc), kind);
        let reduced = build::masked(b, reduction, mask);
        build::insert(b, reduced, result, &position)
    }))
}

fn reduce_small_floats(op: ReductionOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.vector(b);
    let element = Some(op.dest(b).ty(b)).filter(|&element| super::products::is_small_float(element))?;
    let shape = unrollable(&dims_of(b, source.ty(b)))?;
    let kind = op.kind(b);
    let masking = Masking::enter(b, *op);
    let mut acc = op.acc(b);
    if acc.is_none() && masking.mask.is_some() {
        let neutral = kind.neutral(b, element)?;
        acc = Some(ConstantOp::emit(b, neutral));
    }
    for position in positions(&shape) {
        let lane = build::extract(b, source, &position);
        acc = Some(acc.map_or(lane, |acc| {
            let mask = masking.mask.map(|mask| build::extract(b, mask, &position));
            let combined = kind.combine(b, acc, lane);
            build::select(b, mask, combined, acc)
        }));
    }
    masking.finish_with(b, acc?)
}
