//! The folds.

use tessir_core_dialects::mixed::{self, count_dynamic};
use tessir_engine::arena::Values;
use tessir_engine::interned::{AttrKind, DenseElements};
use tessir_engine::{Attr, Body, Context, DYNAMIC, Folded, Folder, Op, Type, Value};

use super::ops::*;
use super::{SliceOp, shape_of, sharper};

/// A constant of more bytes keeps its shape, since reshaping it would copy it. A reshape of its buffer is free.
const MOST_BYTES_RESHAPED: usize = 1 << 16;

/// Replaces each operand that is a cast which only forgets by the source of that cast.
pub fn fold_operand_casts(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    let mut folded = None;
    for index in 0..op.operands(f).len() {
        if let Some(source) = sharper(f, op.operand(f, index)) {
            f.set_operand(op, index, source);
            folded = Some(Folded::InPlace);
        }
    }
    folded
}

/// The type of the result of `op`, if it is ranked and static.
fn static_result(ir: &Body, op: Op) -> Option<Type> {
    Some(op.result_at(ir, 0).ty(ir)).filter(|ty| ty.shape(ir).is_some_and(|shape| !shape.contains(&DYNAMIC)))
}

/// The first operand of an op that does not change its type.
fn same_type(ir: &Body, op: Op) -> Option<Value> {
    Some(op.operand(ir, 0)).filter(|source| source.ty(ir) == op.result_at(ir, 0).ty(ir))
}

/// The constant first operand of `op` in the shape of its result, if `accept` is true of it.
fn reshaped_constant(op: Op, f: &Folder<'_>, accept: impl Fn(DenseElements<'_>) -> bool) -> Option<Folded> {
    let dense = f.constant(op.operand(f, 0))?.as_dense(f)?;
    let ty = static_result(f, op).filter(|_| accept(dense))?;
    let data = if ty.shape(f)?.contains(&0) { &[] } else { dense.data };
    Some(Attr::new(f, AttrKind::Dense(DenseElements { ty, data })).into())
}

/// Any elements that are picked from a constant whose elements are all equal.
pub(super) fn reshaped_splat(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    reshaped_constant(op, f, |dense| dense.is_splat(f))
}

/// Appends the bytes that dense elements of type `element` store for `scalar`, if it is a constant of that type.
fn write_element(cx: &Context, element: Type, scalar: Attr, data: &mut Vec<u8>) -> Option<()> {
    let is_of = |ty: Type, part: &Attr| {
        matches!(part.kind(cx), AttrKind::Int(_) | AttrKind::Float(_)) && part.ty(cx) == Some(ty)
    };
    let fits = match element.as_complex(cx) {
        Some(ty) => scalar.as_array(cx).is_some_and(|parts| parts.len() == 2 && parts.iter().all(|p| is_of(ty, p))),
        None => is_of(element, &scalar),
    };
    fits.then_some(())?;
    data.extend_from_slice(Attr::splat(cx, Type::tensor(cx, &[], element), scalar).as_dense(cx)?.data);
    Some(())
}

/// The constant whose elements are the operands of `op`.
fn of_elements(op: Op, f: &Folder<'_>) -> Option<Folded> {
    let ty = static_result(f, op)?;
    let element = ty.element(f)?;
    op.operands(f).try_for_each(|operand| f.constant(operand).map(drop))?;
    DenseElements::element_size(f, element)?;
    let mut data = Vec::new();
    op.operands(f).try_for_each(|operand| write_element(f, element, f.constant(operand)?, &mut data))?;
    let data = if ty.shape(f)?.contains(&0) { &[] } else { &data[..] };
    Some(Attr::new(f, AttrKind::Dense(DenseElements { ty, data })).into())
}

pub(super) fn from_elements(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    of_elements(op, f)
}

pub(super) fn splat(op: SplatOp, f: &mut Folder<'_>) -> Option<Folded> {
    op.input(f).ty(f).is_number().then(|| of_elements(*op, f))?
}

pub(super) fn rank(op: RankOp, f: &mut Folder<'_>) -> Option<Folded> {
    Some(mixed::index(f, op.tensor(f).ty(f).shape(f)?.len() as i64).into())
}

pub(super) fn dim(op: DimOp, f: &mut Folder<'_>) -> Option<Folded> {
    let source = op.source(f);
    let dim = usize::try_from(f.constant_i64(op.index(f))?).ok()?;
    let shape = source.ty(f).shape(f)?;
    if *shape.get(dim)? != DYNAMIC {
        return Some(mixed::index(f, shape[dim]).into());
    }
    let dynamic = count_dynamic(&shape[..dim]);
    let keeps_rank = |slice: &ExtractSliceOp| slice.static_sizes(f).len() == shape.len();
    if let Some(generate) = source.defined_by::<GenerateOp>(f) {
        Some(generate.dynamic_extents(f).at(dynamic).into())
    } else if let Some(slice) = source.defined_by(f).filter(keeps_rank) {
        Some(slice.sizes(f).at(dynamic).into())
    } else {
        fold_operand_casts(*op, f)
    }
}

/// The row-major position that constant `indices` name in a static `shape`, if they are in bounds.
fn flat_position(f: &Folder<'_>, shape: &[i64], indices: Values<'_>) -> Option<usize> {
    let step = |position: i64, (&size, index): (&i64, Value)| {
        let index = f.constant_i64(index).filter(|index| (0..size).contains(index))?;
        position.checked_mul(size)?.checked_add(index)
    };
    shape.iter().zip(indices).try_fold(0, step)?.try_into().ok()
}

/// The element of `sparse<coordinates, values>` at `indices`, which are constants.
fn sparse_element(f: &Folder<'_>, coordinates: Attr, values: Attr, indices: Values<'_>) -> Option<Attr> {
    let wanted: Vec<Option<i64>> = indices.map(|index| f.constant_i64(index)).collect();
    let coordinates = coordinates.as_dense(f)?;
    let values = values.as_dense(f)?;
    let rows = if coordinates.is_splat(f) { values.len(f).min(1) } else { values.len(f) };
    let coordinate = |row: usize, dim: usize| coordinates.get(f, row * wanted.len() + dim)?.as_i64(f);
    match (0..rows).find(|&row| wanted.iter().enumerate().all(|(dim, &index)| coordinate(row, dim) == index)) {
        Some(row) => values.get(f, row),
        None => Attr::zero(f, Type::tensor(f, &[], values.ty.element(f)?))?.as_dense(f)?.get(f, 0),
    }
}

pub(super) fn extract(op: ExtractOp, f: &mut Folder<'_>) -> Option<Folded> {
    let tensor = op.tensor(f);
    let position = || flat_position(f, shape_of(f, tensor), op.indices(f));
    if let Some(constant) = f.constant(tensor) {
        let element = match constant.kind(f) {
            AttrKind::Dense(dense) => dense.splat_value(f).or_else(|| dense.get(f, position()?)),
            AttrKind::Sparse { indices, values, .. } => {
                position().and_then(|_| sparse_element(f, indices, values, op.indices(f)))
            }
            _ => None,
        };
        return element.map(Folded::from);
    }
    let maker = tensor.defining_op(f)?;
    if maker.is::<FromElementsOp>(f) {
        Some(maker.operand(f, position()?).into())
    } else if let Some(splat) = maker.cast::<SplatOp>(f) {
        Some(splat.input(f).into())
    } else {
        let insert: InsertOp = maker.cast(f)?;
        let is_same = insert.indices(f).zip(op.indices(f)).all(|(a, b)| mixed::is_same(f, a.into(), b.into()));
        is_same.then(|| insert.scalar(f).into())
    }
}

pub(super) fn insert(op: InsertOp, f: &mut Folder<'_>) -> Option<Folded> {
    let dest = f.constant(op.dest(f))?;
    (dest.as_dense(f)?.splat_value(f)? == f.constant(op.scalar(f))?).then(|| dest.into())
}

/// Whether the part is all of a static whole.
fn is_whole(ir: &Body, op: SliceOp) -> bool {
    let ty = op.whole(ir).ty(ir);
    ty == op.part(ir).ty(ir) && !shape_of(ir, op.whole(ir)).contains(&DYNAMIC) && {
        let slice = op.slice(ir);
        slice.has_zero_offsets(ir) && slice.has_unit_strides(ir)
    }
}

/// The insertion that made `whole`, if it replaced the very part that `op` names.
fn same_insertion(ir: &Body, op: SliceOp) -> Option<InsertSliceOp> {
    let earlier: InsertSliceOp = op.whole(ir).defined_by(ir)?;
    (*earlier != *op && earlier.source(ir).ty(ir) == op.part(ir).ty(ir) && op.has_same_slice(ir, earlier.into()))
        .then_some(earlier)
}

pub(super) fn extract_slice(op: SliceOp, f: &mut Folder<'_>) -> Option<Folded> {
    if let Some(splat) = reshaped_splat(*op, f) {
        return Some(splat);
    }
    if is_whole(f, op) { Some(op.whole(f).into()) } else { Some(same_insertion(f, op)?.source(f).into()) }
}

pub(super) fn insert_slice(op: SliceOp, f: &mut Folder<'_>) -> Option<Folded> {
    let source = op.part(f);
    let dest = op.whole(f);
    if is_whole(f, op) {
        return Some(source.into());
    }
    if let Some(overwritten) = same_insertion(f, op) {
        let dest = overwritten.dest(f);
        f.set_operand(*op, InsertSliceOp::DEST, dest);
        return Some(Folded::InPlace);
    }
    let puts_back = |taken: ExtractSliceOp| taken.source(f) == dest && op.has_same_slice(f, taken.into());
    let [_, mut sizes, _] = op.dynamics(f);
    let is_empty = op.statics(f)[1].contains(&0) || sizes.any(|size| f.constant_i64(size) == Some(0));
    (is_empty || source.defined_by(f).is_some_and(puts_back)).then(|| dest.into())
}

/// Padding that adds nothing to a static size, unless it is known to cut one end and extend the other.
pub(super) fn pad(op: PadOp, f: &mut Folder<'_>) -> Option<Folded> {
    static_result(f, *op)?;
    let source = same_type(f, *op).filter(|_| !op.nofold(f))?;
    let mut paddings = op.mixed_low(f).into_iter().chain(op.mixed_high(f));
    paddings.all(|padding| padding.as_i64(f).is_none_or(|padding| padding == 0)).then(|| source.into())
}

pub(super) fn reshape(op: ReshapeOp, f: &mut Folder<'_>) -> Option<Folded> {
    if let Some(splat) = reshaped_splat(*op, f) {
        return Some(splat);
    }
    if let Some(inner) = op.source(f).defined_by::<ReshapeOp>(f).filter(|&inner| inner != op) {
        let source = inner.source(f);
        let counts =
            [source, op.result(f)].map(|value| value.ty(f).shape(f).and_then(tessir_engine::interned::element_count));
        counts[0].zip(counts[1]).is_none_or(|(from, to)| from == to).then_some(())?;
        f.set_operand(*op, ReshapeOp::SOURCE, source);
        return Some(Folded::InPlace);
    }
    let source = same_type(f, *op)?;
    let shape = source.ty(f).shape(f)?;
    let is_own_size = |(dim, size): (usize, Value)| match size.defined_by::<DimOp>(f) {
        Some(read) => read.source(f) == source && read.index(f).constant_i64(f) == Some(dim as i64),
        None => size.constant_i64(f) == Some(shape[dim]),
    };
    let lists_own_sizes = |list: FromElementsOp| list.elements(f).enumerate().all(is_own_size);
    (shape.len() <= 1 || op.shape(f).defined_by(f).is_some_and(lists_own_sizes)).then(|| source.into())
}

/// What `expand_shape` and `collapse_shape` fold to, where `undone` is the source of an opposite op that they undo.
fn regrouped(op: Op, f: &Folder<'_>, undone: Option<Value>) -> Option<Folded> {
    let is_cheap = |dense: DenseElements<'_>| dense.data.len() <= MOST_BYTES_RESHAPED;
    let undone = undone.filter(|source| source.ty(f) == op.result_at(f, 0).ty(f));
    same_type(f, op).or(undone).map(Folded::from).or_else(|| reshaped_constant(op, f, is_cheap))
}

/// With one dynamic size, in all or in each group, the number of elements leaves no choice for it.
pub(super) fn expand(op: ExpandShapeOp, f: &mut Folder<'_>) -> Option<Folded> {
    let shape = shape_of(f, op.result(f));
    let is_undone = |inner: &CollapseShapeOp| {
        let groups = op.reassociation(f);
        count_dynamic(shape) < 2
            || groups == inner.reassociation(f) && groups.iter().all(|group| count_dynamic(&shape[group.clone()]) < 2)
    };
    regrouped(*op, f, op.src(f).defined_by(f).filter(is_undone).map(|inner| inner.src(f)))
}

pub(super) fn collapse(op: CollapseShapeOp, f: &mut Folder<'_>) -> Option<Folded> {
    let is_undone = |inner: &ExpandShapeOp| {
        count_dynamic(shape_of(f, op.result(f))) < 2 || op.reassociation(f) == inner.reassociation(f)
    };
    regrouped(*op, f, op.src(f).defined_by(f).filter(is_undone).map(|inner| inner.src(f)))
}
