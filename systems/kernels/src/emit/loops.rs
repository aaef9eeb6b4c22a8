//! The kernels that visit their points in plain loops of vectors.

use tessir_core_dialects::arith::ConstantOp;
use tessir_engine::Value;

use super::code::{Code, Int};
use super::evaluate::{Lanes, Point, combine_lanes};
use crate::formula::{Axis, Fold, Reduction, Size};
use crate::plan::Kernel;

/// About how many points one unit of work has at most, unless its fold has more.
const UNIT_POINTS: i64 = 4096;

/// Visits `range` of an axis of `size` in whole vectors, and then what is left. The range starts at a multiple of
/// `lanes`, and ends at one or at the end of the axis. `visit` gets a start and a number of lanes.
pub(super) fn sweep(
    code: &mut Code<'_>,
    [start, end]: [Int; 2],
    size: Int,
    lanes: i64,
    visit: &mut dyn FnMut(&mut Code<'_>, Int, i64),
) {
    let vectors = code.div(size, lanes);
    let whole = code.mul(vectors, lanes);
    let left = code.sub(size, whole);
    let middle = if left == Int::Known(0) { end } else { code.min(end, whole) };
    if whole != Int::Known(0) {
        code.each([start, middle], lanes, |code, at| visit(code, at, lanes));
    }
    match left {
        Int::Known(0) => {}
        Int::Known(left) => code.branch_if_less(whole, end, |code, has_rest| {
            if has_rest {
                visit(code, whole, left);
            }
        }),
        Int::Value(_) => code.each([middle, end], 1, |code, at| visit(code, at, 1)),
    }
}

/// `partial` with the term of `reduction` at `point`.
pub(super) fn accumulate(code: &mut Code<'_>, point: &mut Point<'_>, reduction: Reduction, partial: Value) -> Value {
    if let Some(factors) = reduction.factors {
        let [lhs, rhs] = factors.map(|factor| point.vector(code, factor));
        return code.multiply_add(lhs, rhs, partial);
    }
    let term = point.vector(code, reduction.term);
    reduction.kind.combine(&mut code.b, partial, term)
}

/// A kernel whose lanes run along its last dimension. A unit of work is a piece of that.
pub(super) struct Map<'k> {
    pub(super) kernel: &'k Kernel,
    pub(super) lanes: i64,
}

impl Map<'_> {
    /// The length of a piece.
    fn piece(&self) -> i64 {
        let depth = Size::product(self.kernel.tensor.formula.reduced_sizes()).estimate();
        (UNIT_POINTS / depth.max(1) / self.lanes).max(1) * self.lanes
    }

    pub(super) fn units(&self, code: &mut Code<'_>) -> Vec<Int> {
        let mut units = code.sizes(&self.kernel.tensor.shape);
        if let Some(last) = units.last_mut() {
            *last = code.ceil_div(*last, self.piece());
        }
        units
    }

    pub(super) fn run(&self, code: &mut Code<'_>, addresses: &[Value], unit: &[Int]) {
        let tensor = &self.kernel.tensor;
        let Some((size, (&piece, outer))) = tensor.shape.last().zip(unit.split_last()) else {
            return self.visit(code, Point::new(&tensor.formula, addresses, Vec::new()));
        };
        let size = code.size(size);
        let start = code.mul(piece, self.piece());
        let end = code.add(start, self.piece());
        let end = code.min(end, size);
        sweep(code, [start, end], size, self.lanes, &mut |code, at, lanes| {
            self.visit(code, Point::new(&tensor.formula, addresses, [outer, &[at]].concat()).along_last(lanes));
        });
    }

    fn visit(&self, code: &mut Code<'_>, mut point: Point<'_>) {
        if let Some((id, fold)) = self.kernel.tensor.formula.fold() {
            let value = self.fold(code, &mut point, fold);
            point.set(id, value);
        }
        point.store_result(code, &self.kernel.target);
    }

    fn fold(&self, code: &mut Code<'_>, point: &mut Point<'_>, fold: &Fold) -> Value {
        let reduction = Reduction::of(&self.kernel.tensor.formula);
        let inits: Vec<Value> = fold.inits.iter().map(|&init| point.vector(code, init)).collect();
        let sizes = code.sizes(&fold.sizes);
        code.repeat_nested(&sizes, &inits, &mut |code, reduced, partials| {
            let inner = &mut point.in_fold(reduced, partials);
            match reduction {
                Some(reduction) => vec![accumulate(code, inner, reduction, partials[0])],
                None => fold.updates.iter().map(|&update| inner.vector(code, update)).collect(),
            }
        })[0]
    }
}

/// A kernel whose lanes run along the last loop of its reduction. A unit of work is one element.
pub(super) struct Reduce<'k> {
    pub(super) kernel: &'k Kernel,
    pub(super) lanes: i64,
}

impl Reduce<'_> {
    pub(super) fn run(&self, code: &mut Code<'_>, addresses: &[Value], unit: &[Int]) {
        let formula = &self.kernel.tensor.formula;
        let reduction = Reduction::of(formula).expect("other folds keep their order");
        let (id, fold) = formula.fold().expect("a reduction is a fold");
        let mut point = Point::new(formula, addresses, unit.to_vec());
        let sizes = code.sizes(&fold.sizes);
        let (&size, outer) = sizes.split_last().expect("a reduction has loops");
        let vectors = code.div(size, self.lanes);
        let whole = code.mul(vectors, self.lanes);

        let init = point.value(code, fold.inits[0]);
        let neutral = reduction.kind.neutral(&code.b, formula.ty(id)).expect("each type of a kernel has one");
        let neutral = ConstantOp::emit(&mut code.b, neutral);
        let neutral = code.spread(neutral, self.lanes);
        let partials = code.repeat_nested(outer, &[neutral, init], &mut |code, outer, partials| {
            let parts = [([0.into(), whole], self.lanes, partials[0]), ([whole, size], 1, partials[1])];
            let run = |(range, count, partial): ([Int; 2], i64, Value)| {
                code.repeat(range, count, &[partial], |code, at, partial| {
                    let lanes = Lanes { axis: Axis::Reduced(outer.len()), count, last: None };
                    let inner = &mut point.in_fold(&[outer, &[at]].concat(), &[]).in_lanes(lanes);
                    vec![accumulate(code, inner, reduction, partial[0])]
                })[0]
            };
            parts.into_iter().map(run).collect()
        });
        let of_vectors = combine_lanes(code, reduction.kind, partials[0]);
        point.set(id, reduction.kind.combine(&mut code.b, partials[1], of_vectors));
        point.store_result(code, &self.kernel.target);
    }
}
