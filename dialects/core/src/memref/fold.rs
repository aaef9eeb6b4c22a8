//! The folds.

use tessir_engine::{Attr, Body, DYNAMIC, Folded, Folder, Op, Type, Value};

use super::layout::{can_cast, may_match, only_forgets, ranked, strides_of};
use super::ops::*;
use crate::mixed::{self, count_dynamic};

/// Replaces each operand that is a cast of a ranked memref by that memref, if `accept` is true of the operand's
/// position and the memref.
pub fn fold_casts_if(op: Op, f: &mut Folder<'_>, accept: impl Fn(&Body, usize, Value) -> bool) -> Option<Folded> {
    let mut folded = None;
    for index in 0..op.operands(f).len() {
        let Some(source) = op.operand(f, index).defined_by::<CastOp>(f).map(|cast| cast.source(f)) else { continue };
        if source.ty(f).as_memref(f).is_some() && source != op.operand(f, index) && accept(f, index, source) {
            f.set_operand(op, index, source);
            folded = Some(Folded::InPlace);
        }
    }
    folded
}

/// What `value` was cast from, if the cast only forgot what was known.
pub(super) fn sharper(ir: &Body, value: Value) -> Option<Value> {
    Some(value.defined_by::<CastOp>(ir)?.source(ir)).filter(|source| only_forgets(ir, source.ty(ir), value.ty(ir)))
}

fn set_source(op: Op, f: &mut Folder<'_>, source: Value) -> Option<Folded> {
    (source != op.operand(f, 0)).then(|| f.set_operand(op, 0, source)).map(|()| Folded::InPlace)
}

/// The operand of an op that does not change its type.
fn same_type(op: Op, ir: &Body) -> Option<Value> {
    Some(op.operand(ir, 0)).filter(|source| source.ty(ir) == op.result_at(ir, 0).ty(ir))
}

/// Whether the type of a strided memref gives its sizes, its strides and its offset.
fn is_static(ir: &Body, memref: Value) -> bool {
    let memref = ranked(ir, memref);
    let (strides, offset) = strides_of(ir, memref);
    !memref.shape.contains(&DYNAMIC) && !strides.contains(&DYNAMIC) && offset != DYNAMIC
}

pub(crate) fn fold_operand_casts(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    fold_casts_if(op, f, |_, _, _| true)
}

pub(crate) fn store(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    fold_casts_if(op, f, |_, index, _| index == StoreOp::MEMREF)
}

pub(super) fn cast(op: CastOp, f: &mut Folder<'_>) -> Option<Folded> {
    fold_casts_if(*op, f, |ir, _, source| can_cast(ir, source.ty(ir), op.dest(ir).ty(ir)))
}

pub(super) fn copy(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    fold_casts_if(op, f, |ir, index, source| {
        let other = op.operand(ir, 1 - index).ty(ir).shape(ir);
        sharper(ir, op.operand(ir, index)).is_some()
            && other.is_none_or(|other| may_match(other, ranked(ir, source).shape))
    })
}

pub(super) fn space_cast(op: MemorySpaceCastOp, f: &mut Folder<'_>) -> Option<Folded> {
    let source = op.source(f).defined_by::<MemorySpaceCastOp>(f)?.source(f);
    set_source(*op, f, source)
}

pub(super) fn assume_alignment(op: AssumeAlignmentOp, f: &mut Folder<'_>) -> Option<Folded> {
    (op.memref(f).defined_by::<AssumeAlignmentOp>(f)?.alignment(f) == op.alignment(f)).then(|| op.memref(f).into())
}

pub(super) fn rank(op: RankOp, f: &mut Folder<'_>) -> Option<Folded> {
    Some(Attr::int(f, Type::INDEX, op.memref(f).ty(f).shape(f)?.len() as i64).into())
}

pub(super) fn dim(op: DimOp, f: &mut Folder<'_>) -> Option<Folded> {
    let source = op.source(f);
    let dim = usize::try_from(f.constant_i64(op.index(f))?).ok()?;
    let shape = source.ty(f).shape(f)?;
    if *shape.get(dim)? != DYNAMIC {
        return Some(mixed::index(f, shape[dim]).into());
    }
    let maker = source.defining_op(f)?;
    let dynamic = count_dynamic(&shape[..dim]);
    if maker.is::<AllocOp>(f) || maker.is::<AllocaOp>(f) {
        Some(maker.operand(f, dynamic).into())
    } else if let Some(view) = maker.cast::<ViewOp>(f) {
        Some(view.sizes(f).at(dynamic).into())
    } else if let Some(subview) = maker.cast::<SubViewOp>(f) {
        Some(subview.sizes(f).at(dynamic).into())
    } else {
        fold_operand_casts(*op, f)
    }
}

/// Looks through a cast, once nothing is lost by it.
pub(super) fn metadata(op: ExtractStridedMetadataOp, f: &mut Folder<'_>) -> Option<Folded> {
    let source = op.uncast_source(f).filter(|_| op.needless_results(f).next().is_none())?;
    set_source(*op, f, source)
}

/// Only the buffer of the source matters, so views of it are skipped.
pub(super) fn reinterpret(op: ReinterpretCastOp, f: &mut Folder<'_>) -> Option<Folded> {
    let starts_at_zero = |subview: SubViewOp| subview.slice(f).offsets.iter().all(|offset| offset.as_i64(f) == Some(0));
    let is_skipped = |maker: &Op| {
        maker.is::<ReinterpretCastOp>(f) || maker.is::<CastOp>(f) || maker.cast(f).is_some_and(starts_at_zero)
    };
    match op.source(f).defining_op(f).filter(is_skipped).map(|maker| maker.operand(f, 0)) {
        Some(source) => set_source(*op, f, source),
        None => {
            same_type(*op, f).filter(|&source| op.static_offsets(f) == [0] && is_static(f, source)).map(Folded::from)
        }
    }
}

pub(super) fn subview(op: SubViewOp, f: &mut Folder<'_>) -> Option<Folded> {
    let source = same_type(*op, f)?;
    let repeats = |inner: SubViewOp| {
        let slice = op.slice(f);
        slice.offsets.iter().all(|offset| offset.as_i64(f) == Some(0))
            && slice.strides.iter().all(|stride| stride.as_i64(f) == Some(1))
            && slice.sizes == inner.slice(f).sizes
    };
    (is_static(f, source) || source.defined_by(f).is_some_and(repeats)).then(|| source.into())
}

pub(super) fn view(op: ViewOp, f: &mut Folder<'_>) -> Option<Folded> {
    same_type(*op, f)
        .filter(|_| op.sizes(f).is_empty() && f.constant_i64(op.byte_shift(f)) == Some(0))
        .map(Folded::from)
}

pub(super) fn transpose(op: TransposeOp, f: &mut Folder<'_>) -> Option<Folded> {
    if let Some(source) = same_type(*op, f).filter(|_| op.permutation(f).is_identity()) {
        return Some(source.into());
    }
    let inner = op.source(f).defined_by::<TransposeOp>(f).filter(|&inner| inner != op)?;
    let source = inner.source(f);
    let both = op.permutation(f).compose(inner.permutation(f))?;
    op.set_permutation(f, &both);
    f.set_operand(*op, 0, source);
    Some(Folded::InPlace)
}

/// With one dynamic size, in all or in each group, the number of elements leaves no choice for it.
pub(super) fn expand(op: ExpandShapeOp, f: &mut Folder<'_>) -> Option<Folded> {
    let undone = || {
        let inner =
            op.src(f).defined_by::<CollapseShapeOp>(f).filter(|inner| inner.src(f).ty(f) == op.result(f).ty(f))?;
        let shape = ranked(f, op.result(f)).shape;
        let groups = op.reassociation(f);
        let each_is_fixed =
            || groups == inner.reassociation(f) && groups.iter().all(|group| count_dynamic(&shape[group.clone()]) < 2);
        (count_dynamic(shape) < 2 || each_is_fixed()).then(|| inner.src(f))
    };
    same_type(*op, f).or_else(undone).map(Folded::from)
}

pub(super) fn collapse(op: CollapseShapeOp, f: &mut Folder<'_>) -> Option<Folded> {
    let undone = || {
        let inner =
            op.src(f).defined_by::<ExpandShapeOp>(f).filter(|inner| inner.src(f).ty(f) == op.result(f).ty(f))?;
        (count_dynamic(ranked(f, op.result(f)).shape) < 2 || op.reassociation(f) == inner.reassociation(f))
            .then(|| inner.src(f))
    };
    same_type(*op, f).or_else(undone).map(Folded::from)
}
