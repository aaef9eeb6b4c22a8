//! What the loop transformations share: trip counts, and replacing a loop that runs once by its body.

use tessir_core_dialects::affine::{ApplyOp, ForOp, ParallelOp, ValueMap, is_valid_symbol};
use tessir_core_dialects::arith;
use tessir_core_dialects::regions::replace_by_block;
use tessir_engine::arena::{OpRef, ValueList};
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::*;

/// Whether the pass is on a function or the like. As in MLIR, loops directly in a module are left alone.
pub fn is_on_code(pass: &BodyContext<'_>) -> bool {
    let OpRef { ir, op } = pass.owner();
    !op.has(ir, Traits::SYMBOL_TABLE) && !op.has(ir, Traits::GRAPH)
}

/// The lower and the upper bound.
pub fn bounds(op: ForOp, ir: &Body) -> [ValueMap; 2] {
    op.bounds(ir).map(|(map, operands)| ValueMap::new(map, operands))
}

/// The value that counts the iterations.
pub fn counter(op: ForOp, ir: &Body) -> Value {
    op.body_block(ir).arg(ir, 0)
}

/// The loops from `root` on that each hold only the next.
pub fn perfect_nest(ir: &Body, root: ForOp) -> impl Iterator<Item = ForOp> {
    std::iter::successors(Some(root), |op| {
        let body = op.body_block(ir);
        body.first(ir).filter(|first| first.next(ir) == body.last(ir))?.cast(ir)
    })
}

/// Reports that `op` is left as it is.
pub(crate) fn decline(pass: &mut BodyContext<'_>, op: Op, message: impl std::fmt::Display) {
    let remark = op.remark(pass.ir, message);
    pass.report(remark);
}

/// `value + offset`.
pub fn shifted(value: Value, offset: i64) -> ValueMap {
    ValueMap::new(&AffineMap::new(1, 0, [AffineExpr::dim(0) + offset]), [value])
}

/// The simplest form of `map` for an op next to `op`.
pub fn simplified(map: &ValueMap, ir: &Body, op: Op) -> ValueMap {
    map.simplified(ir, op.block(ir).expect("a loop is in a block"))
}

/// Whether the constants of `map` are far enough from the ends of `index` to take part in further sums.
pub fn has_headroom(map: &AffineMap) -> bool {
    let mut fits = true;
    let mut visit = |expr: &AffineExpr| fits &= expr.as_constant().is_none_or(|value| value.unsigned_abs() < 1 << 62);
    map.results().iter().for_each(|result| result.walk(&mut visit));
    fits
}

/// The number of iterations of a loop: the least result of a map, or none if that is negative.
pub struct Trips(pub ValueMap);

impl Trips {
    /// Why [`Self::of`] gives none, for a remark.
    pub const UNKNOWN: &str = "it has several lower bounds, or its number of iterations could overflow";

    /// `None` if the loop has several lower bounds, or if computing the number could overflow.
    pub fn of(op: ForOp, ir: &Body) -> Option<Self> {
        let step = Some(op.step(ir)).filter(|&step| step > 0)?;
        if let [Some(lower), Some(upper)] = op.constant_bounds(ir) {
            let count = upper.max(lower).checked_sub(lower)?.unsigned_abs().div_ceil(step.unsigned_abs());
            return Some(Self(ValueMap::new(&AffineMap::constant(count as i64), [])));
        }
        let [lower, upper] = bounds(op, ir);
        (lower.map.num_results() == 1).then_some(())?;
        let both = upper.concat(&lower);
        has_headroom(&simplified(&both, ir, *op).map).then_some(())?;
        let (start, ends) = both.map.results().split_last()?;
        let spans = simplified(&both.with_results(ends.iter().map(|end| end - start)), ir, *op);
        Some(Self(spans.with_results(spans.map.results().iter().map(|span| span.ceil_div(step)))))
    }

    /// The number, if it is always the same.
    pub fn constant(&self) -> Option<i64> {
        let least = |least: i64, count: &AffineExpr| Some(least.min(count.as_constant()?.max(0)));
        self.0.map.results().iter().try_fold(i64::MAX, least)
    }

    /// Whether `factor` is known to divide the number.
    pub fn is_multiple_of(&self, factor: i64) -> bool {
        self.0.map.results().iter().all(|count| count.is_multiple_of(factor))
    }
}

/// The number of iterations, if it is always the same.
pub fn constant_trips(op: ForOp, ir: &Body) -> Option<i64> {
    Trips::of(op, ir)?.constant()
}

/// Replaces the loop by its body if it runs exactly once, and says whether it did.
pub fn promote_single_iteration(op: ForOp, cx: &Context, ir: &mut Body) -> bool {
    if constant_trips(op, ir) != Some(1) {
        return false;
    }
    let [lower, _] = bounds(op, ir);
    let mut first = counter(op, ir);
    let b = &mut Builder::before(cx, ir, *op);
    if !first.is_unused(b) {
        first = match (lower.map.as_constant(), lower.map.results()[0].as_dim()) {
            (Some(start), _) => {
                b.position = Position::start(b, b.entry().expect("a body with a loop has a block"));
                if !b.position.block(b).region(b).is_some_and(|root| is_within(b, *op, root)) {
                    b.position = Position::Before(*op);
                }
                b.materialize(&arith::DIALECT, Attr::int(cx, Type::INDEX, start), Type::INDEX)
                    .expect("an index is a constant of `arith`")
            }
            (_, Some(dim)) => lower.operands[dim as usize],
            _ => ApplyOp::emit(b, &lower.operands, &lower.map),
        };
    }
    let (body, args): (_, ValueList) = (op.body_block(b), std::iter::once(first).chain(op.inits(b)).collect());
    replace_by_block(b, *op, body, &args);
    true
}

fn is_within(ir: &Body, op: Op, root: Region) -> bool {
    ir.roots().len() == 1 || op.parent_region(ir).is_some_and(|region| root.contains(ir, region))
}

/// Whether `value` may have to be a dimension in the maps of ops next to `op`. Then it cannot be a divisor, nor a
/// factor of another dimension.
pub fn may_be_dimension(ir: &Body, op: Op, value: Value) -> bool {
    op.block(ir).is_some_and(|block| !is_valid_symbol(ir, block, value))
        && op.ancestors(ir).any(|outer| outer.is::<ForOp>(ir) || outer.is::<ParallelOp>(ir))
}
