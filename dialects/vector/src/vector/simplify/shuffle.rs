//! Simplifying `vector.shuffle`.

use tessir_core_dialects::ub::PoisonAttr;
use tessir_engine::{Builder, Folded, Folder};

use super::{constant_of, is_poison, splat_source};
use crate::vector::shapes::vector_of;
use crate::vector::{BroadcastOp, InterleaveOp, POISON_INDEX, ShuffleOp, build};

pub fn fold(op: ShuffleOp, f: &mut Folder<'_>) -> Option<Folded> {
    let operands = [op.v1(f), op.v2(f)];
    let ty = op.vector(f).ty(f);
    let mask = op.mask(f);
    let first_len = *vector_of(f, operands[0]).shape.first()?;
    for (operand, start) in operands.into_iter().zip([0, first_len]) {
        if operand.ty(f) == ty && mask.iter().zip(0..).all(|(&index, place)| index - start == place) {
            return Some(operand.into());
        }
    }
    let [first, second] = [f.constant(operands[0])?, f.constant(operands[1])?];
    if operands.iter().all(|&operand| is_poison(f, operand)) {
        return Some(PoisonAttr::get(f).into());
    }
    let is_known = |constant: tessir_engine::Attr| constant.as_dense(f).is_some() || PoisonAttr::is(f, constant);
    (ty.shape(f)?.len() == 1 && is_known(first) && is_known(second)).then_some(())?;
    // Any element will do for poison.
    let filler = first.as_dense(f).or(second.as_dense(f))?.get(f, 0);
    let element = |&index: &i64| {
        let (source, lane) = if index < first_len { (first, index) } else { (second, index - first_len) };
        source.as_dense(f).filter(|_| index != POISON_INDEX).map_or(filler, |dense| dense.get(f, lane as usize))
    };
    constant_of(f, ty, mask.iter().map(element)).map(Folded::from)
}

/// Lanes of two splats of one number, or one lane of rank 0, are a broadcast.
pub fn to_broadcast(op: ShuffleOp, b: &mut Builder<'_>) -> Option<()> {
    let same_number = splat_source(b, op.v1(b)).filter(|&number| splat_source(b, op.v2(b)) == Some(number));
    let source = same_number.or_else(|| match (vector_of(b, op.v1(b)).shape, op.mask(b)) {
        ([], [0]) => Some(op.v1(b)),
        ([], [_]) => Some(op.v2(b)),
        _ => None,
    })?;
    let ty = op.vector(b).ty(b);
    let splat = BroadcastOp::emit(b, ty, source);
    build::finish_with(b, op, splat)
}

/// Taking lanes from both rows in turn is `vector.interleave`.
pub fn to_interleave(op: ShuffleOp, b: &mut Builder<'_>) -> Option<()> {
    let [first, second] = [op.v1(b), op.v2(b)];
    let ty = op.vector(b).ty(b);
    let &[count] = ty.shape(b)? else { return None };
    let len = *vector_of(b, first).shape.first().unwrap_or(&1);
    let alternates = || op.mask(b).iter().zip(0..).all(|(&index, lane)| index == lane / 2 + lane % 2 * len);
    (first.ty(b) == second.ty(b) && len.checked_mul(2) == Some(count) && alternates()).then_some(())?;
    let interleaved = InterleaveOp::emit(b, ty, first, second);
    build::finish_with(b, op, interleaved)
}
