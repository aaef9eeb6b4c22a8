//! About how many operations a region takes. It decides only how finely a loop is cut, and never changes a result.

use tessir_core_dialects::arith::{self, ConstantOp};
use tessir_core_dialects::func::CallOp;
use tessir_core_dialects::scf::{ForOp, ParallelOp};
use tessir_core_dialects::{math, memref};
use tessir_engine::interfaces::Loop;
use tessir_engine::*;

use super::conduct::{Callees, bytes_of};

/// The iterations of a loop, or the bytes of a copy, of which nothing is known beforehand.
const GUESSED_COUNT: f64 = 64.0;
/// What an op of `math` costs.
const FUNCTION_COST: f64 = 10.0;
/// So large that any loop is worth cutting into single iterations, and so small that sums stay finite.
const MOST_FACTOR: f64 = 1e12;

/// A bound or a step of a loop that is known before the region runs.
#[derive(Clone, Copy)]
enum Bound {
    Constant(i64),
    Captured(Value),
}

/// The body of a loop whose count is known only when the program runs.
struct Level {
    outer: usize,
    bounds: [Bound; 3],
    /// For one iteration, without those of inner levels.
    operations: f64,
}

/// The levels of a region, outer ones first. The first is the region itself.
pub(super) struct Work(Vec<Level>);

impl Work {
    /// The conduct of `region` is known, and `captured` are the values that are known before it runs.
    pub(super) fn of(ir: &Body, region: Region, captured: &HashSet<Value>, callees: &Callees<'_>) -> Self {
        let mut levels = vec![Level { outer: 0, bounds: [0, 1, 1].map(Bound::Constant), operations: 0.0 }];
        // For each op with regions, the level of its contents, and how often they run in one iteration of that.
        let mut contents: HashMap<Op, (usize, f64)> = HashMap::default();
        let bound = |value: Value| match value.constant_i64(ir) {
            Some(constant) => Some(Bound::Constant(constant)),
            None => (captured.contains(&value) && value.ty(ir).is_index()).then_some(Bound::Captured(value)),
        };
        for op in region.walk(ir) {
            let around = op.parent(ir).and_then(|parent| contents.get(&parent));
            let (mut level, mut factor) = around.copied().unwrap_or((0, 1.0));
            levels[level].operations += factor * cost(ir, op, callees).min(MOST_FACTOR);
            let dimensions = dimensions(ir, op);
            if dimensions.is_empty() && op.interface::<Loop>(ir).is_some() {
                factor *= GUESSED_COUNT;
            }
            for values in dimensions {
                match (known_count(ir, values), values.map(bound)) {
                    (Some(count), _) => factor = MOST_FACTOR.min(factor * count as f64),
                    (None, [Some(lower), Some(upper), Some(step)]) => {
                        levels.push(Level { outer: level, bounds: [lower, upper, step], operations: 0.0 });
                        level = levels.len() - 1;
                    }
                    _ => factor *= GUESSED_COUNT,
                }
            }
            if op.regions(ir).next().is_some() {
                contents.insert(op, (level, factor.min(MOST_FACTOR)));
            }
        }
        Self(levels)
    }

    pub(super) fn is_fixed(&self) -> bool {
        self.0.len() == 1
    }

    /// The operations that depend on no captured value.
    pub(super) fn fixed(&self) -> f64 {
        self.0[0].operations
    }

    /// Builds the number as an `f64`, which cannot overflow. `mapping` has the captured values.
    pub(super) fn emit(&self, b: &mut Builder<'_>, mapping: &Mapping) -> Value {
        let mut totals: Vec<Value> =
            self.0.iter().map(|level| ConstantOp::float(b, Type::F64, level.operations)).collect();
        for (position, level) in self.0.iter().enumerate().skip(1).rev() {
            let bounds = level.bounds.map(|bound| match bound {
                Bound::Constant(constant) => ConstantOp::index(b, constant),
                Bound::Captured(value) => mapping.value(value),
            });
            let count = emit_count(b, bounds);
            let count = as_float(b, count);
            let all = arith::MulFOp::emit(b, count, totals[position]);
            totals[level.outer] = arith::AddFOp::emit(b, totals[level.outer], all);
        }
        totals[0]
    }
}

fn cost(ir: &Body, op: Op, callees: &Callees<'_>) -> f64 {
    if let Some(call) = op.cast::<CallOp>(ir) {
        callees.operations(call.callee(ir))
    } else if let Some(copy) = op.cast::<memref::CopyOp>(ir) {
        bytes_of(ir, copy.source(ir).ty(ir)).map_or(GUESSED_COUNT, |bytes| bytes as f64)
    } else if op.def(ir).dialect() == &math::DIALECT {
        FUNCTION_COST
    } else {
        let vectors = op.results(ir).types().filter(|ty| ty.as_vector(ir).is_some());
        1.0 + vectors.filter_map(|ty| bytes_of(ir, ty)).map(|bytes| bytes as f64 / 16.0).sum::<f64>()
    }
}

/// The lower bound, the upper bound and the step of each counter of `op`.
pub(super) fn dimensions(ir: &Body, op: Op) -> Vec<[Value; 3]> {
    if let Some(op) = op.cast::<ParallelOp>(ir) {
        let lists = [op.lower_bounds(ir), op.upper_bounds(ir), op.steps(ir)];
        return (0..op.steps(ir).len()).map(|counter| lists.each_ref().map(|list| list.at(counter))).collect();
    }
    op.cast::<ForOp>(ir).map(|op| [op.lower_bound(ir), op.upper_bound(ir), op.step(ir)]).into_iter().collect()
}

/// What [`emit_count`] gives, if the bounds are constants.
pub(super) fn known_count(ir: &Body, bounds: [Value; 3]) -> Option<u64> {
    let [lower, upper, step] = bounds.map(|bound| bound.constant_i64(ir));
    Some(upper?.max(lower?).abs_diff(lower?).div_ceil(step?.max(1).unsigned_abs()))
}

/// Builds the number of iterations for bounds of type `index`. It is defined for any bounds.
pub(super) fn emit_count(b: &mut Builder<'_>, [lower, upper, step]: [Value; 3]) -> Value {
    let one = ConstantOp::index(b, 1);
    let end = arith::MaxSIOp::emit(b, lower, upper);
    let span = arith::SubIOp::emit(b, end, lower);
    let step = arith::MaxSIOp::emit(b, step, one);
    arith::CeilDivUIOp::emit(b, span, step)
}

pub(super) fn as_float(b: &mut Builder<'_>, count: Value) -> Value {
    let word = arith::IndexCastOp::emit(b, Type::I64, count);
    arith::UIToFPOp::emit(b, Type::F64, word)
}
