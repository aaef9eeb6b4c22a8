//! Simplifying `vector.broadcast`, `vector.shape_cast` and `vector.bitcast`.

use smallvec::SmallVec;
use tessir_core_dialects::mixed::StaticList;
use tessir_engine::interned::{AttrKind, DenseElements};
use tessir_engine::math::{ApInt, Float};
use tessir_engine::{Attr, Builder, Context, Folded, Folder, Type};

use super::masks::Bounds;
use super::transpose::keeps_order;
use super::{fold_uniform, producer, set_source};
use crate::vector::shapes::{Dim, dims_of, is_broadcastable};
use crate::vector::{BitCastOp, BroadcastOp, ShapeCastOp, TransposeOp, build};

pub fn fold_broadcast(op: BroadcastOp, f: &mut Folder<'_>) -> Option<Folded> {
    let source = op.source(f);
    let ty = op.vector(f).ty(f);
    if source.ty(f) == ty {
        return Some(source.into());
    }
    if let Some(input) = source.defined_by::<ShapeCastOp>(f).map(|cast| cast.source(f)) {
        let [from, to] = [input, source].map(|value| dims_of(f, value.ty(f)));
        if (from.ends_with(&to) || to.ends_with(&from)) && is_broadcastable(f, input.ty(f), ty) {
            return set_source(f, op, input);
        }
    }
    fold_uniform(f, source, ty)
}

/// Two broadcasts in a row are one.
pub fn join_broadcasts(op: BroadcastOp, b: &mut Builder<'_>) -> Option<()> {
    let input = producer::<BroadcastOp>(b, op, op.source(b))?.source(b);
    let ty = op.vector(b).ty(b);
    let both = BroadcastOp::emit(b, ty, input);
    build::finish_with(b, op, both)
}

pub fn fold_shape_cast(op: ShapeCastOp, f: &mut Folder<'_>) -> Option<Folded> {
    let source = op.source(f);
    let ty = op.result(f).ty(f);
    if source.ty(f) == ty {
        return Some(source.into());
    }
    if let Some(inner) = source.defined_by::<ShapeCastOp>(f) {
        return set_source(f, op, inner.source(f));
    }
    if let Some(input) =
        source.defined_by::<BroadcastOp>(f).map(|inner| inner.source(f)).filter(|input| input.ty(f) == ty)
    {
        return Some(input.into());
    }
    if let Some(transpose) = source.defined_by::<TransposeOp>(f).filter(|&transpose| keeps_order(f, transpose)) {
        return set_source(f, op, transpose.vector(f));
    }
    fold_uniform(f, source, ty).or_else(|| {
        let dense = f.constant(source)?.as_dense(f)?;
        Some(Attr::new(f, AttrKind::Dense(DenseElements { ty, ..dense })).into())
    })
}

/// Dropping the last dimensions of a mask, where they have size 1 and are on, gives a mask of the other bounds.
pub fn trim_mask(op: ShapeCastOp, b: &mut Builder<'_>) -> Option<()> {
    let bounds = Bounds::of(b, op.source(b))?;
    let ty = op.result(b).ty(b);
    let from = dims_of(b, op.source(b).ty(b));
    let kept = from.iter().rposition(|&dim| dim != Dim::UNIT).map_or(1, |last| last + 1);
    let is_on = |dim: usize| bounds.known(b, dim) == Some(1);
    (*from.get(..kept)? == *dims_of(b, ty) && (kept..from.len()).all(is_on)).then_some(())?;
    let mask = bounds.build(b, ty, &(0..kept as i64).collect::<StaticList>());
    build::finish_with(b, op, mask)
}

/// For each dimension of `input` that `repeated` does not stretch: its stride there, and its power of `vscale`.
fn strides_of_kept(cx: &Context, input: Type, repeated: Type) -> SmallVec<[(i64, u32); 4]> {
    let mut stride = (1, 0);
    let mut strides = SmallVec::new();
    for (&own, &dim) in dims_of(cx, input).iter().rev().zip(dims_of(cx, repeated).iter().rev()) {
        strides.extend((own != Dim::UNIT).then_some(stride));
        stride = (stride.0 * dim.size, stride.1 + u32::from(dim.scalable));
    }
    strides
}

/// A shape cast skips a broadcast that repeats nothing, and joins one that can put each element in the same places.
pub fn reshape_broadcast(op: ShapeCastOp, b: &mut Builder<'_>) -> Option<()> {
    let input = producer::<BroadcastOp>(b, op, op.source(b))?.source(b);
    let ty = op.result(b).ty(b);
    let sized = |ty: Type| dims_of(b, ty).into_iter().filter(|&dim| dim != Dim::UNIT);
    if input.ty(b).as_vector(b).is_some() && sized(input.ty(b)).eq(sized(op.source(b).ty(b))) {
        b.set_operand(*op, ShapeCastOp::SOURCE, input);
        return Some(());
    }
    let [before, after] = [op.source(b).ty(b), ty].map(|repeated| strides_of_kept(b, input.ty(b), repeated));
    (is_broadcastable(b, input.ty(b), ty) && before == after).then_some(())?;
    let direct = BroadcastOp::emit(b, ty, input);
    build::finish_with(b, op, direct)
}

pub fn fold_bitcast(op: BitCastOp, f: &mut Folder<'_>) -> Option<Folded> {
    let source = op.source(f);
    let ty = op.result(f).ty(f);
    if source.ty(f) == ty {
        return Some(source.into());
    }
    if let Some(input) = source.defined_by::<BitCastOp>(f).map(|inner| inner.source(f)) {
        return if input.ty(f) == ty { Some(input.into()) } else { set_source(f, op, input) };
    }
    // A wider element of a splat holds several copies, whatever the order of bytes.
    let lane = f.constant(source)?.as_dense(f)?.splat_value(f)?;
    let element = ty.element(f)?;
    let [narrow, wide] = [source.ty(f).element(f)?.width()?, element.width()?];
    (narrow > 0 && narrow < wide && wide <= 128 && wide % narrow == 0).then_some(())?;
    let repeat = |bits: u128| (0..wide / narrow).fold(0, |all, copy| all | bits << (copy * narrow));
    let lane = match (lane.as_float(f), element.as_float()) {
        (Some(lane), Some(kind)) => Attr::float(f, Float::from_bits(kind, repeat(lane.bits()))),
        (None, None) => Attr::ap_int(f, element, &ApInt::from_u128(wide, repeat(lane.as_int(f)?.value().to_u128()?))),
        _ => return None,
    };
    Some(Attr::splat(f, ty, lane).into())
}
