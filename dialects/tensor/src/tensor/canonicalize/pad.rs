//! Patterns of `tensor.pad`.

use tessir_core_dialects::affine::composed_folded_apply;
use tessir_core_dialects::mixed::{self, MixedList, StaticList};
use tessir_core_dialects::regions::with_results;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Body, Builder, DYNAMIC, Type, Value};

use super::{replace_as, retype};
use crate::tensor::{CastOp, ExtractSliceOp, PadOp, Slice, only_forgets, shape_of, sharper, with_shape};

fn is_zero(ir: &Body, entry: FoldResult) -> bool {
    entry.as_i64(ir) == Some(0)
}

fn are_zero(ir: &Body, list: &[FoldResult]) -> bool {
    list.iter().all(|&entry| is_zero(ir, entry))
}

/// Whether the op is known to cut elements off.
fn crops(ir: &Body, op: PadOp) -> bool {
    op.mixed_low(ir).iter().chain(&op.mixed_high(ir)).any(|padding| padding.as_i64(ir).is_some_and(|by| by < 0))
}

/// The type of `op` with the sizes added that follow from another source and paddings, unless they contradict it.
fn padded_type(ir: &Body, op: PadOp, source: Value, low: &[FoldResult], high: &[FoldResult]) -> Option<Type> {
    let inferred = PadOp::infer_shape(shape_of(ir, source), &mixed::statics(ir, low), &mixed::statics(ir, high))?;
    let meet = |(new, &old): (i64, &i64)| (new == old || new == DYNAMIC || old == DYNAMIC).then_some(new.max(old));
    let shape: StaticList = inferred.into_iter().zip(shape_of(ir, op.result(ir))).map(meet).collect::<Option<_>>()?;
    Some(with_shape(ir, op.result(ir).ty(ir), &shape))
}

/// Makes `op` pad `source` by `low` and `high`, with a result of type `ty`.
fn repad(op: PadOp, b: &mut Builder<'_>, ty: Type, source: Value, low: &[FoldResult], high: &[FoldResult]) {
    let (static_low, low) = mixed::split(b, low);
    let (static_high, high) = mixed::split(b, high);
    op.set_static_low(b, &static_low).set_static_high(b, &static_high);
    b.set_operand_group(*op, PadOp::LOW, &low);
    b.set_operand_group(*op, PadOp::HIGH, &high);
    b.set_operand(*op, PadOp::SOURCE, source);
    retype(*op, b, ty);
}

/// No padding leaves the source.
pub fn remove_zero_padding(op: PadOp, b: &mut Builder<'_>) -> Option<()> {
    (!op.nofold(b) && are_zero(b, &op.mixed_low(b)) && are_zero(b, &op.mixed_high(b))).then_some(())?;
    let source = op.source(b);
    replace_as(*op, b, source.ty(b), |_| source)
}

/// Moves a cast that forgets from the source to the result.
pub fn pad_before_cast(op: PadOp, b: &mut Builder<'_>) -> Option<()> {
    let source = sharper(b, op.source(b))?;
    let ty = padded_type(b, op, source, &op.mixed_low(b), &op.mixed_high(b))?;
    b.set_operand(*op, PadOp::SOURCE, source);
    retype(*op, b, ty);
    Some(())
}

/// Takes the sizes that the op's one user, a cast, claims.
pub fn take_cast_type(op: PadOp, b: &mut Builder<'_>) -> Option<()> {
    let cast: CastOp = op.result(b).single_use(b)?.op.cast(b)?;
    let ty = Some(cast.dest(b).ty(b)).filter(|&ty| only_forgets(b, ty, op.result(b).ty(b)))?;
    let new = with_results(b, *op, &[ty]);
    b.replace_op_with(*cast, new);
    b.erase(*op);
    Some(())
}

/// Makes constant paddings static, where that tells more of the result's sizes.
pub fn make_padding_static(op: PadOp, b: &mut Builder<'_>) -> Option<()> {
    op.operands(b).skip(1).find_map(|padding| padding.constant(b))?;
    let mut low = op.mixed_low(b);
    let mut high = op.mixed_high(b);
    mixed::fold_constants(b, &mut low, |_| true);
    mixed::fold_constants(b, &mut high, |_| true);
    let source = op.source(b);
    let ty = padded_type(b, op, source, &low, &high).filter(|&ty| ty != op.result(b).ty(b))?;
    repad(op, b, ty, source, &low, &high);
    Some(())
}

/// Two pads with one value become one.
pub fn join_consecutive(op: PadOp, b: &mut Builder<'_>) -> Option<()> {
    let inner = op.source(b).defined_by::<PadOp>(b).filter(|&inner| inner != op)?;
    let is_alike = op.constant_padding(b)? == inner.constant_padding(b)?;
    (is_alike && !op.nofold(b) && !inner.nofold(b) && !crops(b, inner)).then_some(())?;
    let source = inner.source(b);
    let highs = [op.mixed_high(b), inner.mixed_high(b)];
    let lows = [op.mixed_low(b), inner.mixed_low(b)];
    let known_sum = |[outer, inner]: &[MixedList; 2]| -> Option<MixedList> {
        let add = |(x, y): (&FoldResult, &FoldResult)| match x.as_i64(b).zip(y.as_i64(b)) {
            Some((x, y)) => x.checked_add(y).map(|sum| mixed::index(b, sum)),
            None => Some(source.into()),
        };
        outer.iter().zip(inner).map(add).collect()
    };
    let ty = padded_type(b, op, source, &known_sum(&lows)?, &known_sum(&highs)?)?;
    let sum = AffineMap::new(2, 0, [AffineExpr::dim(0) + AffineExpr::dim(1)]);
    let [high, low] = [highs, lows].map(|[outer, inner]| -> MixedList {
        outer.into_iter().zip(inner).map(|(x, y)| composed_folded_apply(b, &sum, &[x, y])).collect()
    });
    repad(op, b, ty, source, &low, &high);
    Some(())
}

/// The pad of a slice of the pad of a slice becomes one pad of one slice, if the two pad the ends of different
/// dimensions with one constant. Tiling a padded op twice gives such chains.
pub fn join_orthogonal(op: PadOp, b: &mut Builder<'_>) -> Option<()> {
    let second: ExtractSliceOp = op.source(b).defined_by(b)?;
    let earlier = second.source(b).defined_by::<PadOp>(b).filter(|earlier| !earlier.nofold(b) && *earlier != op)?;
    let first: ExtractSliceOp = earlier.source(b).defined_by(b)?;
    let source = first.source(b);
    let low = op.mixed_low(b);
    let outer = first.slice(b);
    let inner = second.slice(b);
    let fits = shape_of(b, source).len() == low.len()
        && outer.has_unit_strides(b)
        && inner.has_unit_strides(b)
        && are_zero(b, &low)
        && are_zero(b, &earlier.mixed_low(b))
        && op.constant_padding(b)?.constant(b)? == earlier.constant_padding(b)?.constant(b)?;
    fits.then_some(())?;
    let mut high = op.mixed_high(b);
    let mut slice: Slice = inner.clone();
    for (dim, earlier_high) in earlier.mixed_high(b).into_iter().enumerate() {
        let was_padded = !is_zero(b, earlier_high);
        if is_zero(b, high[dim]) && is_zero(b, inner.offsets[dim]) {
            slice.offsets[dim] = outer.offsets[dim];
        } else if was_padded || !is_zero(b, outer.offsets[dim]) {
            return None;
        }
        if was_padded {
            (inner.sizes[dim].as_i64(b)? == shape_of(b, earlier.result(b))[dim]).then_some(())?;
            slice.sizes[dim] = outer.sizes[dim];
            high[dim] = earlier_high;
        }
    }
    let ty = op.result(b).ty(b);
    let taken = ExtractSliceOp::take(b, source, &slice, &[]);
    repad(op, b, ty, taken, &low, &high);
    Some(())
}
