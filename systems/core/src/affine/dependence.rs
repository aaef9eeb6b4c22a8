//! Whether the loops of a perfect nest may be interchanged freely, which is what tiling needs.
//!
//! They may unless two iterations touch the same memory, one of them to write, and one is ahead of the other in some
//! loop but behind it in another. Subscripts that are linear in the counters give equations over the distance between
//! two such iterations, and interval reasoning shows that those have no solution of mixed signs. Any other subscript
//! gives no equation, so what is not understood can only forbid the interchange.

use smallvec::SmallVec;
use tessir_core_dialects::affine::{Access, ForOp, LoadOp, StoreOp, ValueMap};
use tessir_engine::interfaces::EffectKind;
use tessir_engine::math::AffineBinaryOp::{Add, Mul};
use tessir_engine::math::{AffineExpr, AffineExprKind, AffineVar};
use tessir_engine::*;

use super::alias::{Arguments, Origin, has_distinct_elements};
use super::loops::{constant_trips, counter, simplified};

/// The check gives up on a nest whose pairs of accesses times pairs of loops come to more than this.
const MAX_WORK: usize = 1 << 20;
/// How often the equations narrow each other's intervals.
const ROUNDS: usize = 3;

/// A number for each loop of the nest.
type PerLoop<T> = SmallVec<[T; 4]>;

/// A sum of multiples of the loops' iteration numbers, and of a part that is the same in all iterations.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Subscript {
    factors: PerLoop<i64>,
    fixed: AffineExpr,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Touch {
    writes: bool,
    origin: Origin,
    /// The memref, if it is the same in all iterations and its subscripts tell its elements apart.
    element: Option<(Value, Vec<Option<Subscript>>)>,
}

/// Why the order of the loops may matter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    UnknownEffects,
    TooManyAccesses,
    /// It would not if arguments were [distinct](Arguments::Distinct).
    OverlappingArguments,
    Dependence,
}

/// Checks that any order of the loops gives the same result. Their bounds must not depend on each other.
pub fn check_permutable(ir: &Body, nest: &[ForOp], arguments: Arguments) -> Result<(), Obstacle> {
    let touches = Collector { ir, nest, fixed: HashMap::default() }.touches().ok_or(Obstacle::UnknownEffects)?;
    let writes = touches.iter().filter(|touch| touch.writes);
    if (writes.clone().count() * touches.len()).saturating_mul(nest.len().pow(2)) > MAX_WORK {
        return Err(Obstacle::TooManyAccesses);
    }
    let reach = |&op: &ForOp| constant_trips(op, ir).map_or(u64::MAX.into(), |count| i128::from(count.max(1)) - 1);
    let reach: PerLoop<i128> = nest.iter().map(reach).collect();
    let has_conflict = |arguments: Arguments| {
        let conflict = |write: &Touch, other: &Touch| {
            write.origin.may_overlap(other.origin, arguments) && has_mixed_solution(&equations(write, other), &reach)
        };
        writes.clone().any(|write| touches.iter().any(|other| conflict(write, other)))
    };
    if !has_conflict(arguments) {
        Ok(())
    } else if has_conflict(Arguments::Distinct) {
        Err(Obstacle::Dependence)
    } else {
        Err(Obstacle::OverlappingArguments)
    }
}

struct Collector<'a> {
    ir: &'a Body,
    nest: &'a [ForOp],
    /// The symbol that stands for each value from outside the nest.
    fixed: HashMap<Value, u32>,
}

impl Collector<'_> {
    /// What the nest does to memory that outlives an iteration, each once. `None` if an op's effects are unknown.
    fn touches(mut self) -> Option<Vec<Touch>> {
        let ir = self.ir;
        let mut touches = HashSet::default();
        let is_known = self.nest.last()?.all_effects(ir, |body, op, effect| {
            // The values of a nested body mean nothing in this one.
            let memref = effect.value.filter(|_| std::ptr::eq(body, ir));
            let origin = memref.map_or(Origin::Unknown, |memref| Origin::of(ir, memref));
            if !matches!(origin, Origin::Allocation(value) if self.is_inside(value)) {
                let element = memref.and_then(|_| self.element(op));
                let origin = match origin {
                    // Its promise may hold for other memrefs in each iteration.
                    Origin::Distinct(_, value) if self.is_inside(value) => Origin::Unknown,
                    _ => origin,
                };
                touches.insert(Touch { writes: effect.kind != EffectKind::Read, origin, element });
            }
            true
        });
        is_known.then(|| touches.into_iter().collect())
    }

    fn is_inside(&self, value: Value) -> bool {
        value.parent_region(self.ir).is_some_and(|region| self.nest[0].body_region(self.ir).contains(self.ir, region))
    }

    fn element(&mut self, op: Op) -> Option<(Value, Vec<Option<Subscript>>)> {
        let ir = self.ir;
        let Access { memref, map, inputs } =
            (op.is::<LoadOp>(ir) || op.is::<StoreOp>(ir)).then(|| Access::of(ir, op))?;
        (!self.is_inside(memref) && has_distinct_elements(ir, memref.ty(ir))).then_some(())?;
        let ValueMap { map, operands } = simplified(&ValueMap::new(map, inputs), ir, op);
        let vars: Vec<AffineVar> = operands.iter().map(|&value| self.var(value)).collect();
        let subscript = |result: &AffineExpr| {
            let expr = result.map_vars(|var| vars[map.input_position(var)].into());
            let mut factors = PerLoop::from_elem(0, self.nest.len());
            add_factors(&expr, 1, &mut factors)?;
            let scaled = factors.iter().zip(self.nest).map(|(factor, op)| factor.checked_mul(op.step(ir)));
            let fixed = expr.map_vars(|var| if matches!(var, AffineVar::Dim(_)) { 0.into() } else { var.into() });
            Some(Subscript { factors: scaled.collect::<Option<_>>()?, fixed })
        };
        Some((memref, map.results().iter().map(subscript).collect()))
    }

    /// A dimension for each counter, one more for all else that changes in the nest, and a symbol for what does not.
    fn var(&mut self, value: Value) -> AffineVar {
        if self.is_inside(value) {
            let depth = self.nest.iter().position(|&op| counter(op, self.ir) == value);
            return AffineVar::Dim(depth.unwrap_or(self.nest.len()) as u32);
        }
        let next = self.fixed.len() as u32;
        AffineVar::Symbol(*self.fixed.entry(value).or_insert(next))
    }
}

/// Adds the factor of each dimension in `expr * scale`. `None` unless it is linear in those that `factors` has.
fn add_factors(expr: &AffineExpr, scale: i64, factors: &mut [i64]) -> Option<()> {
    match expr.kind() {
        AffineExprKind::Dim(position) => {
            let factor = factors.get_mut(position as usize)?;
            *factor = factor.checked_add(scale)?;
            Some(())
        }
        _ if expr.is_symbolic_or_constant() => Some(()),
        AffineExprKind::Binary(Add, lhs, rhs) => {
            expr.descend(|| add_factors(lhs, scale, factors).and_then(|()| add_factors(rhs, scale, factors)))
        }
        AffineExprKind::Binary(Mul, lhs, rhs) => {
            expr.descend(|| add_factors(lhs, scale.checked_mul(rhs.as_constant()?)?, factors))
        }
        _ => None,
    }
}

/// The distances between two iterations, times `factors`, add up to `sum`.
struct Equation<'a> {
    factors: &'a [i64],
    sum: i64,
}

/// What holds whenever `first` and `second` touch the same element.
fn equations<'a>(first: &'a Touch, second: &Touch) -> Vec<Equation<'a>> {
    let equation = |(left, right): (&'a Option<Subscript>, &Option<Subscript>)| {
        let (left, right) = left.as_ref().zip(right.as_ref()).filter(|(left, right)| left.factors == right.factors)?;
        Some(Equation { factors: &left.factors, sum: (&right.fixed - &left.fixed).simplify().as_constant()? })
    };
    match (&first.element, &second.element) {
        (Some((memref, left)), Some((other, right))) if memref == other => {
            left.iter().zip(right).filter_map(equation).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether there may be a solution with a positive and a negative distance, none larger than its loop's `reach`.
fn has_mixed_solution(equations: &[Equation<'_>], reach: &[i128]) -> bool {
    let mut pairs = (0..reach.len()).flat_map(|ahead| (0..reach.len()).map(move |behind| (ahead, behind)));
    pairs.any(|(ahead, behind)| {
        let mut ranges: PerLoop<[i128; 2]> = reach.iter().map(|&reach| [-reach, reach]).collect();
        ranges[ahead][0] = 1;
        ranges[behind][1] = -1;
        !is_empty(&ranges) && (0..ROUNDS).all(|_| equations.iter().all(|equation| equation.narrow(&mut ranges)))
    })
}

fn is_empty(ranges: &[[i128; 2]]) -> bool {
    ranges.iter().any(|[least, greatest]| least > greatest)
}

impl Equation<'_> {
    /// Takes distances out of `ranges` that are part of no solution, and says whether a solution may be left.
    fn narrow(&self, ranges: &mut [[i128; 2]]) -> bool {
        let mut terms = self.factors.iter().enumerate().filter(|term| *term.1 != 0).peekable();
        if terms.peek().is_none() {
            return self.sum == 0;
        }
        terms.all(|(index, &factor)| {
            if let Some([least, greatest]) = self.term_range(index, ranges) {
                let [least, greatest] = if factor < 0 { [-greatest, -least] } else { [least, greatest] };
                let size = i128::from(factor).abs();
                let [low, high] = ranges[index];
                ranges[index] = [low.max(-(-least).div_euclid(size)), high.min(greatest.div_euclid(size))];
            }
            !is_empty(ranges)
        })
    }

    /// What the other terms leave of the sum for the one at `index`. `None` if that is too large to be of use.
    fn term_range(&self, index: usize, ranges: &[[i128; 2]]) -> Option<[i128; 2]> {
        let mut others = self.factors.iter().zip(ranges).enumerate().filter(|term| term.0 != index);
        others.try_fold([self.sum.into(); 2], |[least, greatest]: [i128; 2], (_, (&factor, range))| {
            let [low, high] =
                range.map(|end| end.checked_mul(factor.into()).filter(|end| end.unsigned_abs() < 1 << 96));
            Some([least - low?.max(high?), greatest - low?.min(high?)])
        })
    }
}
