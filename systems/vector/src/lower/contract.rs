//! Contractions. One loop becomes the lanes of rows, and the others are unrolled.

use smallvec::SmallVec;
use tessir_core_dialects::arith;
use tessir_core_dialects::mixed::StaticList;
use tessir_engine::{Body, Builder, HashMap, Patterns, Type, Value};
use tessir_vector_dialects::vector::shapes::{Dims, dims_of, inverse, positions, vector_type};
use tessir_vector_dialects::vector::{CombiningKind, ContractionOp, Extent, Masking, OuterProductOp};
use tessir_vector_dialects::vector::{ReductionOp, build};

use super::products::multiply_into;
use super::rows::{assemble, unrollable};

super::choice! {
    /// How a contraction is computed. One that a strategy does not fit is computed as dot products.
    pub enum Strategy {
        /// Each element of the result is a `vector.reduction` of products.
        #[default]
        Dot = "dot",
        /// As that, for what the lowering to LLVM's matrix intrinsic has left.
        Intrinsic = "llvmintr",
        /// A product of matrices and vectors is a chain of `vector.outerproduct`.
        OuterProduct = "outerproduct",
        /// Rows of the result are multiplied and added whole, if each reduction has one step.
        ParallelArith = "parallelarith",
    }
}

/// Adds the pattern for `vector.contract`.
pub fn add(patterns: &mut Patterns, strategy: Strategy) {
    patterns.add(move |op, b| lower(op, b, strategy));
}

const LHS: usize = 0;
const RHS: usize = 1;
const ACC: usize = 2;

struct Contraction {
    extents: SmallVec<[Extent; 4]>,
    operands: [Value; 3],
    mask: Option<Value>,
    kind: CombiningKind,
    element: Type,
}

/// An operand whose dimensions are in a new order of the loops.
struct Arranged {
    value: Value,
    /// For each of its dimensions that is unrolled, the loop's place in that order.
    places: SmallVec<[usize; 4]>,
    rows: HashMap<StaticList, Value>,
}

impl Arranged {
    fn position(&self, counters: &[i64]) -> StaticList {
        self.places.iter().map(|&place| counters[place]).collect()
    }

    /// Its row for these values of the unrolled loops, of the type `row`.
    fn row(&mut self, b: &mut Builder<'_>, counters: &[i64], row: Type) -> Value {
        let value = self.value;
        *self.rows.entry(self.position(counters)).or_insert_with_key(|position| {
            let part = build::extract(b, value, position);
            build::broadcast(b, row, part)
        })
    }
}

/// Whether factors of the type `from` can be widened to `to`.
fn can_promote(from: Type, to: Type) -> bool {
    let is_same_kind = from.is_float() && to.is_float() || from.is_signless_integer() && to.is_signless_integer();
    from == to || is_same_kind && from.width() < to.width()
}

fn promote(b: &mut Builder<'_>, value: Value, element: Type) -> Value {
    match value.ty(b).with_element(b, element) {
        ty if ty == value.ty(b) => value,
        ty if element.is_float() => arith::ExtFOp::emit(b, ty, value),
        ty => arith::ExtSIOp::emit(b, ty, value),
    }
}

impl Contraction {
    /// The loops that index the result, in its order, and the others.
    fn kept_and_reduced(&self) -> (StaticList, StaticList) {
        let place = |&number: &i64| self.extents[number as usize].positions[ACC];
        let (mut kept, reduced): (StaticList, StaticList) =
            (0..self.extents.len() as i64).partition(|number| place(number).is_some());
        kept.sort_by_key(place);
        (kept, reduced)
    }

    fn dims(&self, loops: &[i64]) -> Dims {
        loops.iter().map(|&number| self.extents[number as usize].dim).collect()
    }

    /// The dimensions of an operand, in the order in which `loops` has them.
    fn permutation(&self, operand: usize, loops: &[i64]) -> StaticList {
        loops.iter().filter_map(|&number| Some(self.extents[number as usize].positions[operand]? as i64)).collect()
    }

    /// The last of `loops` is not unrolled.
    fn arrange(&self, b: &mut Builder<'_>, operand: usize, loops: &[i64]) -> Arranged {
        let value = promote(b, self.operands[operand], self.element);
        let value = build::transpose(b, value, &self.permutation(operand, loops));
        let has = |&place: &usize| self.extents[loops[place] as usize].positions[operand].is_some();
        Arranged { value, places: (0..loops.len() - 1).filter(has).collect(), rows: HashMap::default() }
    }

    fn dot_products(&self, b: &mut Builder<'_>) -> Option<Value> {
        let (kept, mut reduced) = self.kept_and_reduced();
        reduced.sort_by_key(|&number| self.extents[number as usize].dim.scalable);
        let (&inner, unrolled) = reduced.split_last()?;
        let loops = [&kept[..], &reduced].concat();
        let shape = unrollable(&self.dims(&loops[..loops.len() - 1]))?;
        let (outer, steps) = shape.split_at(shape.len() - unrolled.len());
        let row = vector_type(b, &self.dims(&[inner]), self.element);
        let mut factors = [LHS, RHS].map(|operand| self.arrange(b, operand, &loops));
        let mask = self.mask.map(|mask| build::transpose(b, mask, &loops));
        let acc = self.operands[ACC];
        let threads_acc = kept.is_empty() || mask.is_some();
        let sums = assemble(b, acc.ty(b), outer, |b, position| {
            let start = threads_acc.then(|| build::extract(b, acc, position));
            let sum = positions(steps).fold(start, |sum, step| {
                let counters = [position, &step].concat();
                let [lhs, rhs] = factors.each_mut().map(|factor| factor.row(b, &counters, row));
                let products = build::multiply(b, lhs, rhs);
                let mask = mask.map(|mask| build::extract(b, mask, &counters));
                let reduction = ReductionOp::build(b, self.element, products, sum, self.kind);
                Some(build::masked(b, reduction, mask))
            });
            sum.expect("every dimension has an element")
        });
        Some(if threads_acc { sums } else { self.kind.combine(b, sums, acc) })
    }

    fn whole_rows(&self, b: &mut Builder<'_>) -> Option<Value> {
        let (mut kept, reduced) = self.kept_and_reduced();
        kept.sort_by_key(|&number| self.extents[number as usize].dim.scalable);
        let (&inner, unrolled) = kept.split_last()?;
        let loops = [unrolled, &reduced, &[inner]].concat();
        let shape = unrollable(&self.dims(&loops[..loops.len() - 1]))?;
        let (outer, steps) = shape.split_at(unrolled.len());
        let row = vector_type(b, &self.dims(&[inner]), self.element);
        let [mut lhs, mut rhs, acc] = [LHS, RHS, ACC].map(|operand| self.arrange(b, operand, &loops));
        let mask = self.mask.map(|mask| build::transpose(b, mask, &loops));
        let result = assemble(b, acc.value.ty(b), outer, |b, position| {
            positions(steps).fold(build::extract(b, acc.value, position), |sum, step| {
                let counters = [position, &step].concat();
                let operands = [lhs.row(b, &counters, row), rhs.row(b, &counters, row), sum];
                let mask = mask.map(|mask| build::extract(b, mask, &counters));
                multiply_into(b, self.kind, operands, mask)
            })
        });
        Some(build::transpose(b, result, &inverse(&self.permutation(ACC, &loops))))
    }

    fn outer_products(&self, b: &mut Builder<'_>) -> Option<Value> {
        let (kept, reduced) = self.kept_and_reduced();
        let owner = |number: i64| match self.extents[number as usize].positions {
            [Some(_), None, _] => Some(LHS),
            [None, Some(_), _] => Some(RHS),
            _ => None,
        };
        let &[step] = &reduced[..] else { return None };
        let first = owner(*kept.first()?).filter(|_| owner(step).is_none())?;
        let second = LHS + RHS - first;
        let dims = self.dims(&kept);
        let is_product = match kept[1..] {
            [] => true,
            [last] => owner(last) == Some(second) && (dims[1].scalable || !dims[0].scalable),
            _ => false,
        };
        let steps = unrollable(&self.dims(&[step])).filter(|_| is_product)?;
        let loops = [&[step], &kept[..]].concat();
        let factors = [first, second].map(|operand| self.arrange(b, operand, &loops).value);
        let mask = self.mask.map(|mask| build::transpose(b, mask, &loops));
        Some(positions(&steps).fold(self.operands[ACC], |sum, step| {
            let [lhs, rhs] = factors.map(|factor| build::extract(b, factor, &step));
            let mask = mask.map(|mask| build::extract(b, mask, &step));
            let product = OuterProductOp::build(b, sum.ty(b), lhs, rhs, Some(sum)).set_kind(b, self.kind);
            build::masked(b, product, mask)
        }))
    }

    /// Whether the operands agree on which loops are scalable, which the verifier does not ask for.
    fn is_consistent(&self, ir: &Body) -> bool {
        self.operands.iter().enumerate().all(|(operand, value)| {
            let dims = dims_of(ir, value.ty(ir));
            self.extents.iter().all(|extent| extent.positions[operand].is_none_or(|at| dims[at] == extent.dim))
        })
    }
}

fn lower(op: ContractionOp, b: &mut Builder<'_>, strategy: Strategy) -> Option<()> {
    let masking = Masking::enter(b, *op);
    let contraction = Contraction {
        extents: op.extents(b),
        operands: [op.lhs(b), op.rhs(b), op.acc(b)],
        mask: masking.mask,
        kind: op.kind(b),
        element: op.result(b).ty(b).element_or_self(b),
    };
    let can_compute = contraction.kind.has_arith_op(contraction.element)
        && can_promote(op.lhs(b).ty(b).element_or_self(b), contraction.element);
    (can_compute && contraction.is_consistent(b)).then_some(())?;
    let has_one_step = contraction.extents.iter().all(|extent| !extent.reduces || extent.dim.size == 1);
    let chosen = match strategy {
        Strategy::OuterProduct => contraction.outer_products(b),
        Strategy::ParallelArith if has_one_step => contraction.whole_rows(b),
        _ => None,
    };
    let result = chosen.or_else(|| contraction.dot_products(b)).or_else(|| contraction.whole_rows(b))?;
    masking.finish_with(b, result)
}
