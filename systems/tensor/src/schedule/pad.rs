//! Pads the operands of a structured op, so that its loops have static or round sizes.

use tessir_core_dialects::affine::composed_folded_apply;
use tessir_core_dialects::mixed::{self, MixedList, StaticList};
use tessir_core_systems::bounds::{self, Quantity, Side};
use tessir_engine::arena::ValueList;
use tessir_engine::math::{AffineExpr, AffineMap, AffineVar};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_tensor_dialects::bufferization::MaterializeInDestinationOp;
use tessir_tensor_dialects::linalg::{CopyOp, LinalgOp, build_named, shape_of};
use tessir_tensor_dialects::tensor::{self, ExtractSliceOp, PadOp, Slice, cast_to};

use super::neutral::{axis_of, check_padding, constant, zeros};
use super::{require, require_tensors};
use crate::tiling::{Refusable, attempt, clone_onto, compute, is_monotonic};

/// How many iterations a loop should get.
#[derive(Clone, Copy, Debug)]
pub enum PadTarget {
    /// This many. It must not have more.
    Exactly(FoldResult),
    /// The next multiple of this.
    MultipleOf(FoldResult),
    /// The next multiple of this from the most that it can have, if that is known.
    Bounded(FoldResult),
}

/// The op that brings each result back into the op's own init.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum CopyBack {
    /// None.
    #[default]
    Nothing,
    /// `bufferization.materialize_in_destination`.
    Materialize,
    /// `linalg.copy`.
    Copy,
}

/// How to pad an op. Each list may be shorter than it could be.
#[derive(Clone, Default, Debug)]
pub struct Padding {
    /// For each loop, its new size, unless it stays.
    pub targets: Vec<Option<PadTarget>>,
    /// For each operand, what it is padded with. The default is zero.
    pub values: Vec<Attr>,
    /// For each operand, whether it gets a pad that never folds, even if that adds nothing.
    pub nofold: Vec<bool>,
    /// What follows each result.
    pub copy_back: CopyBack,
}

/// What has taken the place of an op.
#[derive(Clone, Debug)]
pub struct Padded {
    /// The op on padded operands.
    pub op: LinalgOp,
    /// The pads that give its operands.
    pub pads: Vec<Op>,
    /// The ops of [`CopyBack`].
    pub copies: Vec<Op>,
}

/// The sizes of a loop.
#[derive(Clone, Copy)]
struct Growth {
    old: FoldResult,
    new: FoldResult,
}

/// Replaces `op` by one on padded operands, and slices of its results.
///
/// # Errors
/// If the padding would reach a result or make the body fail, or a loop is known to be too long.
pub fn pad(b: &mut Builder<'_>, op: LinalgOp, padding: &Padding) -> Refusable<Padded> {
    require_tensors(b, op)?;
    require(padding.targets.len() <= op.num_loops(b), "it has fewer loops than there are to pad")?;
    let mut values = zeros(b, op);
    values.iter_mut().zip(&padding.values).for_each(|(value, &given)| *value = Some(given));
    attempt(b, |b| {
        let mut loops = Vec::new();
        for counter in 0..op.num_loops(b) {
            let target = padding.targets.get(counter).copied().flatten();
            loops.push(target.map(|target| grow(b, op, counter, target)).transpose()?);
        }
        let grows: Vec<bool> = loops.iter().map(|growth| growth.is_some_and(|it| it.old != it.new)).collect();
        check_padding(b, op, &grows, &values)?;
        let maps = op.maps_in(b.cx(), b);
        let mut operands = op.operands(b).to_list();
        for (position, operand) in operands.iter_mut().enumerate() {
            if operand.ty(b).is_tensor(b) {
                let nofold = padding.nofold.get(position) == Some(&true);
                *operand = pad_operand(b, *operand, maps[position], &loops, values[position], nofold)?;
            }
        }
        let padded = LinalgOp::wrap(clone_onto(b, *op, &operands));
        let mut results = ValueList::new();
        let mut copies = Vec::new();
        for (result, position) in op.init_range(b).enumerate() {
            let init = op.operand(b, position);
            let whole = padded.result_at(b, result);
            let mut part = cut_back(b, whole, init, maps[position], &loops);
            if padding.copy_back != CopyBack::Nothing {
                let ty = init.ty(b);
                let copy = match padding.copy_back {
                    CopyBack::Copy => build_named(b, CopyOp::DEF, &[part], init, &[]).map_err(|_| "it has no copy")?,
                    _ => *MaterializeInDestinationOp::build(b, Some(ty), part, init),
                };
                part = copy.result_at(b, 0);
                copies.push(copy);
            }
            results.push(part);
        }
        b.replace_op(*op, &results);
        let pads = operands.iter().filter_map(|operand| operand.defined_by::<PadOp>(b)).map(|pad| *pad);
        Ok(Padded { op: padded, pads: pads.collect(), copies })
    })
}

fn grow(b: &mut Builder<'_>, op: LinalgOp, counter: usize, target: PadTarget) -> Refusable<Growth> {
    let indexed = op.operands(b).zip(op.maps(b)).filter_map(|(operand, map)| Some((operand, axis_of(map, counter)?)));
    let sources: Vec<(Value, usize)> = indexed.collect();
    let upper = |&(operand, dim): &(Value, usize)| bounds::constant(b, Side::Upper, Quantity::Dim(operand, dim));
    let most = sources.iter().filter_map(upper).min();
    let (operand, dim) =
        *sources.iter().find(|(operand, dim)| shape_of(b, *operand)[*dim] != DYNAMIC).unwrap_or(&sources[0]);
    let old = tensor::dim(b, operand, dim);
    let (PadTarget::Exactly(amount) | PadTarget::MultipleOf(amount) | PadTarget::Bounded(amount)) = target;
    require(amount.as_i64(b).is_none_or(|amount| amount > 0), "it needs sizes above 0 to pad to")?;
    let round_up = |b: &mut Builder<'_>, size| compute(b, [size, amount], |[size, step]| size.ceil_div(&step) * step);
    let new = match (target, most) {
        (PadTarget::Exactly(size), Some(most)) if size.as_i64(b).is_some_and(|size| size < most) => {
            return Err(format!("its loop {counter} may have {most} iterations, more than it should be padded to"));
        }
        (PadTarget::Exactly(size), _) => size,
        (PadTarget::Bounded(_), Some(most)) => {
            let most = mixed::index(b, most.max(0));
            round_up(b, most)
        }
        _ => round_up(b, old),
    };
    Ok(Growth { old, new: if mixed::is_same(b, old, new) { old } else { new } })
}

/// Builds how much further `index` reaches once the loops have grown.
fn excess(b: &mut Builder<'_>, index: &AffineExpr, loops: &[Option<Growth>]) -> Refusable<FoldResult> {
    let zero = mixed::index(b, 0);
    let grows = |dim: usize| loops[dim].is_some_and(|it| it.old != it.new) && index.uses(AffineVar::Dim(dim as u32));
    if !(0..loops.len()).any(grows) {
        return Ok(zero);
    }
    let mut is_linear = is_monotonic(index);
    index.walk(&mut |part| {
        use math::AffineBinaryOp::{CeilDiv, FloorDiv};
        is_linear &= part.as_binary(FloorDiv).is_none() && part.as_binary(CeilDiv).is_none();
    });
    if !is_linear {
        return Err(format!("its index `{index}` is no sum of multiples of counters"));
    }
    let count = loops.len() as u32;
    let difference = index - index.shift(count, 0);
    let news = loops.iter().map(|growth| growth.map_or(zero, |it| it.new));
    let sizes: MixedList = news.chain(loops.iter().map(|growth| growth.map_or(zero, |it| it.old))).collect();
    Ok(composed_folded_apply(b, &AffineMap::new(2 * count, 0, [difference]), &sizes))
}

fn pad_operand(
    b: &mut Builder<'_>,
    operand: Value,
    map: &AffineMap,
    loops: &[Option<Growth>],
    value: Option<Attr>,
    nofold: bool,
) -> Refusable<Value> {
    let high = map.results().iter().map(|index| excess(b, index, loops)).collect::<Refusable<MixedList>>()?;
    if !nofold && high.iter().all(|amount| amount.as_i64(b) == Some(0)) {
        return Ok(operand);
    }
    let low = MixedList::from_elem(mixed::index(b, 0), high.len());
    let inferred = PadOp::infer_shape(shape_of(b, operand), &mixed::statics(b, &low), &mixed::statics(b, &high));
    let mut shape: StaticList = inferred.ok_or("its padded size is too large")?;
    for (dim, index) in map.results().iter().enumerate() {
        let new_size = || match index.as_dim() {
            Some(counter) => loops[counter as usize]?.new.as_i64(b),
            None => {
                let mut facts = bounds::Facts::new(b);
                let size = facts.dim(operand, dim) + facts.entry(high[dim]);
                facts.constant(Side::Exact, &size)
            }
        };
        if shape[dim] == DYNAMIC {
            shape[dim] = new_size().unwrap_or(DYNAMIC);
        }
    }
    let ty = tensor::with_shape(b, operand.ty(b), &shape);
    let element = ty.element_or_self(b);
    let value = constant(b, value, element)?;
    let pad = PadOp::with_value(b, Some(ty), operand, &low, &high, value);
    b.set_prop(*pad, PadOp::NOFOLD, nofold.then_some(Attr::UNIT));
    Ok(pad.result(b))
}

/// Builds the part of `whole` that has the sizes and the type of `init`.
fn cut_back(b: &mut Builder<'_>, whole: Value, init: Value, map: &AffineMap, loops: &[Option<Growth>]) -> Value {
    let size = |(dim, index): (usize, &AffineExpr)| match index.as_dim().and_then(|counter| loops[counter as usize]) {
        Some(growth) => growth.old,
        None => tensor::dim(b, init, dim),
    };
    let sizes = map.results().iter().enumerate().map(size).collect();
    let slice = Slice::whole(b, sizes);
    let part = ExtractSliceOp::take(b, whole, &slice, &[]);
    let ty = init.ty(b);
    cast_to(b, part, ty)
}
