//! Simplifying `vector.extract_strided_slice` and `vector.insert_strided_slice`.

use tessir_core_dialects::arith;
use tessir_core_dialects::mixed::StaticList;
use tessir_engine::{Attr, Body, Builder, Folded, Folder, Value};

use super::masks::{Bounds, constant_mask};
use super::{MOST_ELEMENTS_COPIED, MOST_ELEMENTS_EXPANDED, MOST_STEPS, constant_of, fold_uniform};
use super::{set_source, splat_source};
use crate::vector::shapes::*;
use crate::vector::{BroadcastOp, CreateMaskOp, ExtractStridedSliceOp, InsertStridedSliceOp, build};

/// The offset in every dimension, also in those that the op leaves out.
fn all_offsets(ir: &Body, op: ExtractStridedSliceOp) -> StaticList {
    let mut offsets = op.offsets(ir);
    offsets.resize(rank_of(ir, op.source(ir).ty(ir)), 0);
    offsets
}

/// The row-major numbers, in a vector of the shape `whole`, of a box that may leave out leading dimensions.
fn numbers_in_box<'a>(whole: &'a [i64], offsets: &'a [i64], part: &'a [i64]) -> impl Iterator<Item = usize> + 'a {
    let start = linearize(whole, offsets);
    let inner = &whole[whole.len() - part.len()..];
    positions(part).map(move |position| (start + linearize(inner, &position)) as usize)
}

fn take(b: &mut Builder<'_>, source: Value, offsets: &[i64], sizes: &[i64]) -> Value {
    let mut dims = dims_of(b, source.ty(b));
    dims.iter_mut().zip(sizes).for_each(|(dim, &size)| dim.size = size);
    let ty = vector_type(b, &dims, source.ty(b).element_or_self(b));
    ExtractStridedSliceOp::emit(b, ty, source, offsets.into(), sizes.into(), StaticList::from_elem(1, sizes.len()))
}

pub fn fold_extract(op: ExtractStridedSliceOp, f: &mut Folder<'_>) -> Option<Folded> {
    let source = op.source(f);
    let ty = op.result(f).ty(f);
    if source.ty(f) == ty {
        return Some(source.into());
    }
    through_inserts(op, f).or_else(|| fold_uniform(f, source, ty)).or_else(|| {
        let dense = f.constant(source)?.as_dense(f)?;
        let offsets = all_offsets(f, op);
        let numbers = numbers_in_box(vector_of(f, source).shape, &offsets, ty.shape(f)?);
        constant_of(f, ty, numbers.map(|number| dense.get(f, number))).map(Folded::from)
    })
}

/// Takes the slice from an inserted vector that holds all of it, past insertions that hold none of it.
fn through_inserts(op: ExtractStridedSliceOp, f: &mut Folder<'_>) -> Option<Folded> {
    let mut source = op.source(f);
    source.defined_by::<InsertStridedSliceOp>(f)?;
    let offsets = all_offsets(f, op);
    let sizes = vector_of(f, op.result(f)).shape;
    for _ in 0..MOST_STEPS {
        let insert = source.defined_by::<InsertStridedSliceOp>(f)?;
        let value = insert.value_to_store(f);
        let shape = Some(vector_of(f, value).shape).filter(|shape| shape.len() == sizes.len())?;
        let mut starts: StaticList = offsets.iter().zip(insert.offsets(f)).map(|(own, other)| own - other).collect();
        let mut spans = starts.iter().zip(sizes).zip(shape);
        if spans.clone().all(|((&start, &size), &held)| start >= 0 && start + size <= held) {
            starts.truncate(op.sizes(f).len());
            set_source(f, op, value)?;
            op.set_offsets(f, starts);
            return Some(Folded::InPlace);
        }
        spans.any(|((&start, &size), &held)| start + size <= 0 || start >= held).then_some(())?;
        source = insert.dest(f);
    }
    None
}

/// A slice of a mask is a mask whose bounds are less by the offsets.
pub fn slice_mask(op: ExtractStridedSliceOp, b: &mut Builder<'_>) -> Option<()> {
    let ty = op.result(b).ty(b);
    let mask = match Bounds::of(b, op.source(b))? {
        Bounds::Constant(mut bounds) => {
            for ((bound, offset), size) in bounds.iter_mut().zip(op.offsets(b)).zip(op.sizes(b)) {
                *bound = (*bound - offset).clamp(0, size);
            }
            constant_mask(b, ty, bounds)
        }
        Bounds::Created(mut bounds) => {
            for (bound, offset) in bounds.iter_mut().zip(op.offsets(b)) {
                let offset = arith::ConstantOp::index(b, offset);
                *bound = arith::SubIOp::emit(b, *bound, offset);
            }
            CreateMaskOp::emit(b, ty, &bounds)
        }
    };
    build::finish_with(b, op, mask)
}

/// A slice of a broadcast is a broadcast of a slice.
pub fn slice_broadcast(op: ExtractStridedSliceOp, b: &mut Builder<'_>) -> Option<()> {
    let mut input = op.source(b).defined_by::<BroadcastOp>(b)?.source(b);
    let ty = op.result(b).ty(b);
    if !is_broadcastable(b, input.ty(b), ty) {
        let own = dims_of(b, input.ty(b));
        let added = rank_of(b, ty) - own.len();
        let mut offsets: StaticList = all_offsets(b, op)[added..].into();
        let mut sizes: StaticList = ty.shape(b)?[added..].into();
        for ((offset, size), _) in offsets.iter_mut().zip(&mut sizes).zip(own).filter(|entry| entry.1 == Dim::UNIT) {
            *offset = 0;
            *size = 1;
        }
        input = take(b, input, &offsets, &sizes);
    }
    let repeated = BroadcastOp::emit(b, ty, input);
    build::finish_with(b, op, repeated)
}

/// A slice with one index in its first dimensions and all of the others is a `vector.extract`.
pub fn slice_to_extract(op: ExtractStridedSliceOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.source(b);
    let ty = Some(op.result(b).ty(b)).filter(|&ty| !is_scalable(b, ty))?;
    let sizes = op.sizes(b);
    let whole = vector_of(b, source).shape;
    let mut depth = 1 + sizes.iter().zip(whole).rposition(|(size, whole)| size != whole)?;
    (depth < whole.len() && sizes[..depth].iter().all(|&size| size == 1)).then_some(())?;
    while depth + 1 < sizes.len() && sizes[depth] == 1 {
        depth += 1;
    }
    let part = build::extract(b, source, &op.offsets(b)[..depth]);
    let cast = build::shape_cast(b, ty, part);
    build::finish_with(b, op, cast)
}

pub fn fold_insert(op: InsertStridedSliceOp, f: &mut Folder<'_>) -> Option<Folded> {
    Some(op.value_to_store(f)).filter(|value| value.ty(f) == op.dest(f).ty(f)).map(Folded::from)
}

/// Inserting what is there already changes nothing.
pub fn drop_needless_insert(op: InsertStridedSliceOp, b: &mut Builder<'_>) -> Option<()> {
    let value = op.value_to_store(b);
    let dest = Some(op.dest(b)).filter(|&dest| dest != op.result(b))?;
    let is_same_number = splat_source(b, value).is_some_and(|number| splat_source(b, dest) == Some(number));
    let is_put_back = |slice: ExtractStridedSliceOp| slice.source(b) == dest && all_offsets(b, slice) == op.offsets(b);
    (is_same_number || value.defined_by(b).is_some_and(is_put_back)).then_some(())?;
    build::finish_with(b, op, dest)
}

/// A constant in a constant is a constant. A large one is copied only if nothing else uses it.
pub fn insert_constant_slice(op: InsertStridedSliceOp, b: &mut Builder<'_>) -> Option<()> {
    let dest = op.dest(b);
    let value = op.value_to_store(b);
    let [old, new] = [dest.constant(b)?.as_dense(b)?, value.constant(b)?.as_dense(b)?];
    let most = if dest.single_use(b).is_some() { MOST_ELEMENTS_EXPANDED } else { MOST_ELEMENTS_COPIED };
    let count = fixed_count(b, dest.ty(b)).filter(|&count| count <= most)?;
    let mut elements: Vec<Option<Attr>> = (0..count as usize).map(|number| old.get(b, number)).collect();
    let offsets = op.offsets(b);
    for (own, number) in numbers_in_box(vector_of(b, dest).shape, &offsets, vector_of(b, value).shape).enumerate() {
        elements[number] = new.get(b, own);
    }
    let constant = constant_of(b, dest.ty(b), elements.into_iter())?;
    let constant = arith::ConstantOp::emit(b, constant);
    build::finish_with(b, op, constant)
}
