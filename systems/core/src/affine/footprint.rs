//! The box of a memref that some affine loads and stores stay in.

use tessir_core_dialects::affine::{Access, ForOp, ValueMap};
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::*;
use tessir_presburger::{Linear, System};

use super::access::{constants, inputs_of, is_linear, subscripts};
use super::linear::flatten;
use super::loops::{bounds, constant_trips, counter};
use super::tile_sizes::element_bytes;
use crate::bounds::{Facts, Quantity, Side};

/// Ops of one block, from `first` to `last`.
#[derive(Clone, Copy)]
pub struct Span {
    pub first: Op,
    pub last: Op,
}

impl Span {
    pub fn of(op: Op) -> Self {
        Self { first: op, last: op }
    }

    pub fn ops(self, ir: &Body) -> impl Iterator<Item = Op> {
        std::iter::successors(Some(self.first), move |&op| op.next(ir).filter(|_| op != self.last))
    }

    /// The op of the span's block that is or holds `op`.
    pub fn holder(self, ir: &Body, op: Op) -> Option<Op> {
        std::iter::once(op).chain(op.ancestors(ir)).find(|op| op.block(ir) == self.first.block(ir))
    }

    /// Whether `value`, which an op in the span can use, is there before it.
    pub fn is_given(self, ir: &Body, value: Value) -> bool {
        let definer = value.defining_op(ir).or_else(|| value.owner_block(ir)?.parent(ir));
        definer.and_then(|op| self.holder(ir, op)).is_none_or(|op| op.is_before(ir, self.first))
    }

    /// The ops around `op` in the span, from the inside out.
    fn around(self, ir: &Body, op: Op) -> impl Iterator<Item = Op> {
        let end = self.first.parent(ir);
        op.ancestors(ir).take_while(move |&outer| Some(outer) != end)
    }
}

/// A box of constant size, whose place may depend on values from before a span.
pub struct Footprint {
    /// The subscripts of its first element.
    pub start: ValueMap,
    pub sizes: Vec<i64>,
}

impl Footprint {
    /// The box around `accesses` of one memref, for one run of `span`.
    pub fn of(ir: &Body, span: Span, accesses: &[Op]) -> Option<Self> {
        let shape = Access::of(ir, *accesses.first()?).memref.ty(ir).shape(ir)?;
        let mut start = constants([]);
        let mut sizes = Vec::new();
        for (dim, &whole) in shape.iter().enumerate() {
            let fitted = fit(ir, span, accesses, dim).filter(|fitted| whole == DYNAMIC || fitted.1 <= whole);
            let (first, size) = fitted.or_else(|| (whole > 0).then(|| (constants([0]), whole)))?;
            start = start.concat(&first);
            sizes.push(size);
        }
        Some(Self { start: start.simplified(ir, span.first.block(ir)?), sizes })
    }

    /// The number of elements, if it fits.
    pub fn count(&self) -> Option<i64> {
        self.sizes.iter().try_fold(1_i64, |count, &size| count.checked_mul(size))
    }

    pub fn bytes(&self, cx: &Context, element: Type) -> Option<u64> {
        element_bytes(cx, element)?.checked_mul(self.count()?.unsigned_abs())
    }

    /// Whether the box is known to lie inside `memref` in a dimension.
    pub fn is_inside(&self, ir: &Body, span: Span, accesses: &[Op], memref: Value, dim: usize) -> bool {
        let mut facts = Facts::new(ir);
        let first = facts.results(&self.start.map, self.start.operands.iter().copied()).swap_remove(dim);
        let size = facts.dim(memref, dim);
        let is_whole = first.as_i64() == Some(0) && size.as_i64() == Some(self.sizes[dim]);
        is_whole
            || accesses.iter().all(|&op| is_regular(ir, span, op, dim)) && fit(ir, span, accesses, dim).is_some()
            || facts.proves_at_most(0, &first) && facts.proves_at_most(first + self.sizes[dim], size)
    }

    /// Whether `access` is sure to touch every element of the box.
    pub fn is_covered_by(&self, ir: &Body, span: Span, access: Op) -> bool {
        self.check_cover(ir, span, access).is_some()
    }

    fn check_cover(&self, ir: &Body, span: Span, access: Op) -> Option<()> {
        // Variable `k` is the number of the iteration of loop `k`. What is given does not change what is covered.
        let mut system = System::default();
        let mut sums = HashMap::<Value, Linear>::default();
        let mut trips = Vec::new();
        let results = |system: &mut System, sums: &HashMap<Value, Linear>, all: &ValueMap| {
            let input = |value| sums.get(value).cloned().or_else(|| span.is_given(ir, *value).then(Linear::default));
            let inputs: Vec<Linear> = all.operands.iter().map(input).collect::<Option<_>>()?;
            let result = |result| is_linear(result).then(|| flatten(system, &all.map, result, &inputs));
            all.map.results().iter().map(result).collect::<Option<Vec<Linear>>>()
        };
        for outer in span.around(ir, access).collect::<Vec<_>>().into_iter().rev() {
            let op: ForOp = outer.cast(ir)?;
            trips.push(constant_trips(op, ir).filter(|&trips| trips > 0)?);
            let start = results(&mut system, &sums, &bounds(op, ir)[0])?.pop()?;
            sums.insert(counter(op, ir), start + system.fresh() * op.step(ir));
        }
        let mut used = HashSet::default();
        for (sum, &size) in results(&mut system, &sums, &subscripts(ir, access))?.iter().zip(&self.sizes) {
            let mut terms = sum.terms().to_vec();
            terms.sort_by_key(|term| term.1.abs());
            let mut covered = 1_i64;
            for (var, factor) in terms {
                let stride = factor.abs().to_i64().filter(|&stride| stride <= covered && used.insert(var))?;
                covered = covered.checked_add(stride.checked_mul(trips.get(var as usize)? - 1)?)?;
            }
            (covered == size).then_some(())?;
        }
        Some(())
    }
}

/// Whether `op` is a loop that runs a constant number of times, and not never, between linear bounds.
fn has_fixed_range(ir: &Body, span: Span, op: Op) -> bool {
    let is_plain = |bound: &ValueMap| {
        let is_allowed = |&value: &Value| span.is_given(ir, value) || is_counter(ir, value);
        bound.map.results().iter().all(is_linear) && bound.operands.iter().all(is_allowed)
    };
    op.cast(ir).is_some_and(|op| constant_trips(op, ir) > Some(0) && bounds(op, ir).iter().all(is_plain))
}

fn is_counter(ir: &Body, value: Value) -> bool {
    let owner = value.owner_block(ir).and_then(|body| body.parent(ir)?.cast::<ForOp>(ir));
    owner.is_some_and(|op| counter(op, ir) == value)
}

/// Whether a subscript reaches both of its bounds in each run of the span.
fn is_regular(ir: &Body, span: Span, access: Op, dim: usize) -> bool {
    let subscripts = subscripts(ir, access);
    let result = &subscripts.map.results()[dim];
    is_linear(result)
        && inputs_of(&subscripts, result).into_iter().all(|input| span.is_given(ir, input) || is_counter(ir, input))
        && span.around(ir, access).all(|outer| has_fixed_range(ir, span, outer))
}

/// The start and the size of the least range that is found to hold one subscript of all accesses.
fn fit(ir: &Body, span: Span, accesses: &[Op], dim: usize) -> Option<(ValueMap, i64)> {
    let is_given = |quantity| matches!(quantity, Quantity::Value(value) if span.is_given(ir, value));
    let subscript = |access: Op| {
        let mut facts = Facts::until(ir, &is_given);
        let ValueMap { map, operands } = subscripts(ir, access);
        let sum = facts.results(&map.with_results([map.results()[dim].clone()]), operands).swap_remove(0);
        (facts, sum)
    };
    let mut anchors = vec![constants([0])];
    let (mut facts, sum) = subscript(accesses[0]);
    if let Some(bound) = facts.bound_of_sum(Side::Lower, &sum) {
        let operands: Vec<Value> = bound.operands.iter().filter_map(|operand| operand.value()).collect();
        let dims: Vec<AffineExpr> = (0..operands.len() as u32).map(AffineExpr::dim).collect();
        let as_dims = |result: &AffineExpr| AffineMap::new(dims.len() as u32, 0, [result.substitute(&[], &dims)]);
        anchors.extend(bound.map.results().iter().map(|result| ValueMap::new(&as_dims(result), operands.clone())));
    }
    let range = |anchor: ValueMap| {
        let mut least = i64::MAX;
        let mut greatest = i64::MIN;
        for &access in accesses {
            let (mut facts, sum) = subscript(access);
            let offset = sum - &facts.results(&anchor.map, anchor.operands.iter().copied())[0];
            least = least.min(facts.constant(Side::Lower, &offset)?);
            greatest = greatest.max(facts.constant(Side::Upper, &offset)?);
        }
        let size = greatest.checked_sub(least)?.checked_add(1)?;
        Some((anchor.with_results([&anchor.map.results()[0] + least]), size))
    };
    anchors.into_iter().filter_map(range).min_by_key(|range| range.1)
}
