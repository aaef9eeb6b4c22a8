//! `affine.for`, `affine.parallel` and `affine.if`: their properties, bounds, folds and patterns.

use smallvec::SmallVec;
use tessir_engine::arena::{TypeList, Values};
use tessir_engine::math::{AffineMap, ApInt};
use tessir_engine::*;

use super::fold::constants;
use super::min_max::extremum;
use super::validity::Roles;
use super::{ApplyOp, ForOp, IfOp, ParallelOp, ValueMap};
use crate::arith::AtomicRMWKind;
use crate::regions::{is_trivial, only_block, replace_by_block, yielded};

/// How each result of `affine.parallel` combines the iterations' values.
pub enum Reductions {}
/// How many results of a map of `affine.parallel` bound each counter.
pub enum Groups {}
/// The step of each counter of `affine.parallel`.
pub enum Steps {}

pub(super) fn for_arguments(op: ForOp, ir: &Body, _: usize) -> TypeList {
    std::iter::once(Type::INDEX).chain(op.inits(ir).types()).collect()
}

fn read_array<P: Property>(cx: &Context, attr: Attr) -> Option<SmallVec<[P::Value<'_>; 4]>> {
    attr.as_array(cx)?.iter().map(|&item| P::get(cx, item)).collect()
}

fn make_array<P: Property>(cx: &Context, items: SmallVec<[P::Value<'_>; 4]>) -> Attr {
    Attr::array(cx, &items.into_iter().map(|item| P::make(cx, item)).collect::<SmallVec<[Attr; 4]>>())
}

/// More groups than this are refused, as one short attribute could otherwise stand for billions.
const MAX_GROUPS: usize = 1 << 16;

property!(Reductions => SmallVec<[AtomicRMWKind; 4]>, "an array of reduction kinds", read_array::<AtomicRMWKind>,
    make_array::<AtomicRMWKind>);
property!(Steps => SmallVec<[i64; 4]>, "an array of i64", read_array::<i64>, make_array::<i64>);
property!(Groups => SmallVec<[i32; 4]>, "dense elements of type i32",
|cx, attr| {
    let dense = attr.as_dense(cx)
        .filter(|dense| dense.ty.element(cx) == Some(Type::I32) && dense.len(cx) <= MAX_GROUPS)?;
    dense.ints(cx)?.map(|size| size.to_i64()?.try_into().ok()).collect()
},
|cx, sizes| {
    let ty = Type::tensor(cx, &[sizes.len() as i64], Type::I32);
    Attr::dense_ints(cx, ty, sizes.into_iter().map(|size| ApInt::from_i64(32, size.into())))
});

/// Cuts `items` into runs of these `sizes`.
pub fn grouped<'a, T>(mut items: &'a [T], sizes: &[i32]) -> impl Iterator<Item = &'a [T]> {
    sizes.iter().map_while(move |&size| items.split_off(..size as usize))
}

impl ForOp {
    /// The loop's body, whose arguments are the counter and then the carried values.
    pub fn body_block(self, ir: &Body) -> Block {
        only_block(ir, self.body_region(ir))
    }

    /// The map and operands of the lower bound and of the upper bound.
    pub fn bounds(self, ir: &Body) -> [(&AffineMap, Values<'_>); 2] {
        [
            (self.lower_bound_map(ir), self.lower_bound_operands(ir)),
            (self.upper_bound_map(ir), self.upper_bound_operands(ir)),
        ]
    }

    /// The lower and the upper bound, where they are written as constants.
    pub fn constant_bounds(self, ir: &Body) -> [Option<i64>; 2] {
        [self.lower_bound_map(ir).as_constant(), self.upper_bound_map(ir).as_constant()]
    }

    /// The number of iterations, if the bounds are constants.
    pub fn trip_count(self, ir: &Body) -> Option<u64> {
        let ([Some(lower), Some(upper)], step @ 1..) = (self.constant_bounds(ir), self.step(ir)) else { return None };
        Some(upper.max(lower).abs_diff(lower).div_ceil(step.unsigned_abs()))
    }

    /// Sets the lower bound, or with `is_upper` the upper one.
    pub fn set_bound(self, ir: &mut Body, is_upper: bool, bound: &ValueMap) {
        ir.set_operand_group(*self, usize::from(is_upper), &bound.operands);
        if is_upper {
            self.set_upper_bound_map(ir, &bound.map)
        } else {
            self.set_lower_bound_map(ir, &bound.map)
        };
    }
}

impl ParallelOp {
    /// The map and operands of the lower bounds and of the upper bounds.
    pub fn bounds(self, ir: &Body) -> [(&AffineMap, Values<'_>); 2] {
        let lower = self.lower_bounds_map(ir);
        let inputs = self.inputs(ir);
        [(lower, inputs.slice(..lower.num_inputs())), (self.upper_bounds_map(ir), inputs.slice(lower.num_inputs()..))]
    }
}

/// A simpler form of one bound of `op`.
fn simpler_bound(op: ForOp, f: &Folder<'_>, is_upper: bool) -> Option<ValueMap> {
    let (map, operands) = &op.bounds(f)[usize::from(is_upper)];
    if map.as_constant().is_some() && operands.is_empty() {
        return None;
    }
    if let Some(constant) = extremum(&map.partial_fold(&constants(f, operands.clone())), is_upper) {
        return Some(ValueMap::new(&AffineMap::constant(constant), []));
    }
    let mut bound = ValueMap::new(map, operands.clone());
    let roles = Roles::in_block(f, op.block(f));
    if is_upper {
        bound.map = bound.without_dominated(f, false);
    }
    bound = bound.composed(f, roles).canonical(f, roles);
    if !is_upper {
        bound.map = bound.without_dominated(f, true);
    }
    let mut results = bound.map.results().to_vec();
    results.dedup();
    bound.map = bound.map.with_results(results);
    (bound.map != **map || !operands.clone().eq(bound.operands.iter().copied())).then_some(bound)
}

pub fn fold_for(op: ForOp, f: &mut Folder<'_>) -> Option<Folded> {
    let mut changed = None;
    for is_upper in [false, true] {
        if let Some(bound) = simpler_bound(op, f, is_upper) {
            op.set_bound(f, is_upper, &bound);
            changed = Some(Folded::InPlace);
        }
    }
    known_results(op, f).or(changed)
}

/// The results of a loop that never runs, or whose body only yields.
fn known_results(op: ForOp, ir: &Body) -> Option<Folded> {
    let body = op.body_block(ir);
    let inits = Some(op.inits(ir)).filter(|inits| !inits.is_empty())?;
    let count = op.trip_count(ir);
    if count == Some(0) {
        return Some(inits.collect());
    }
    is_trivial(ir, body).then_some(())?;
    let result = |(index, value): (usize, Value)| match value.owner_block(ir) == Some(body) {
        true => value
            .position(ir)
            .checked_sub(1)
            .filter(|&from| from == index || count == Some(1))
            .map(|from| inits.at(from)),
        false => count.map(|_| value),
    };
    yielded(ir, body).enumerate().map(result).collect()
}

pub fn fold_parallel(op: ParallelOp, f: &mut Folder<'_>) -> Option<Folded> {
    let old = op.bounds(f).map(|(map, operands)| ValueMap::new(map, operands));
    let roles = Roles::in_block(f, op.block(f));
    let [lower, upper] = Some(old.each_ref().map(|bounds| bounds.composed(f, roles))).filter(|new| *new != old)?;
    f.set_operands(*op, &[lower.operands, upper.operands].concat());
    op.set_lower_bounds_map(f, &lower.map).set_upper_bounds_map(f, &upper.map);
    Some(Folded::InPlace)
}

pub fn fold_if(op: IfOp, f: &mut Folder<'_>) -> Option<Folded> {
    let old = ValueMap::new(&op.condition(f).to_map(), op.inputs(f));
    let roles = Roles::in_block(f, op.block(f));
    let composes = op.inputs(f).any(|input| input.defined_by::<ApplyOp>(f).is_some());
    let new = if composes { old.composed(f, roles).canonical(f, roles) } else { old.canonical(f, roles) };
    (new != old).then(|| {
        let set = op.condition(f).with_map(&new.map);
        f.set_operands(*op, &new.operands);
        op.set_condition(f, &set);
        Folded::InPlace
    })
}

pub fn inline_taken_branch(op: IfOp, b: &mut Builder<'_>) -> Option<()> {
    let [only] = op.condition(b).constraints() else { return None };
    let holds = match only.expr.as_constant().filter(|_| only.is_equality)? {
        value @ (0 | 1) => only.holds_for(value),
        _ => return None,
    };
    match op.region(b, usize::from(!holds)).entry(b) {
        Some(block) => replace_by_block(b, *op, block, &[]),
        None => b.erase(*op),
    }
    Some(())
}
