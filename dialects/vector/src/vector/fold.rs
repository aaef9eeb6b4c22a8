//! The folds.

use std::ops::Range;

use tessir_engine::arena::ValueList;
use tessir_engine::interned::element_count;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Attr, Body, Builder, DYNAMIC, Folded, Folder, Op, Type, Value};

use super::shapes::{has_dense_rows, vector_of};
use super::{ExtractOp, InsertOp, POISON_INDEX};
use tessir_core_dialects::mixed::{self, StaticList};
use tessir_core_dialects::{memref, ub::PoisonAttr};

/// A constant with more elements is copied only if nothing else uses it, and only once for a chain of insertions.
const MOST_ELEMENTS_COPIED: i64 = 256;
/// A splat with more elements is never written out.
const MOST_ELEMENTS_EXPANDED: i64 = 1 << 16;

pub(super) fn access(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    memref::fold_casts_if(op, f, |ir, _, source| {
        source.ty(ir).as_memref(ir).is_some_and(|buffer| has_dense_rows(ir, buffer))
    })
}

/// Moves the constants of `group`, the dynamic indices into `vector`, to the property in `slot`, if they are in range.
fn fold_position(op: Op, f: &mut Folder<'_>, vector: Value, group: usize, slot: usize) -> Option<Folded> {
    let mut values = op.operand_group(f, group);
    let mut kept = ValueList::new();
    let mut position: StaticList = op.prop(f, slot)?.as_i64_array(f)?.into();
    for (index, &size) in position.iter_mut().zip(vector_of(f, vector).shape).filter(|entry| *entry.0 == DYNAMIC) {
        let value = values.next()?;
        match f.constant_i64(value).filter(|constant| (POISON_INDEX..size).contains(constant)) {
            Some(constant) => *index = constant,
            None => kept.push(value),
        }
    }
    if kept.len() == op.operand_group(f, group).len() {
        return None;
    }
    let position = Attr::i64_array(f, &position);
    f.set_operand_group(op, group, &kept);
    f.set_prop(op, slot, Some(position));
    Some(Folded::InPlace)
}

fn is_static(position: &[i64]) -> bool {
    position.iter().all(|&index| index >= 0)
}

/// The elements, in row-major order, at a static position of a vector of fixed size.
fn elements_at(ir: &Body, vector: Value, position: &[i64]) -> Option<Range<usize>> {
    let vector =
        Some(vector_of(ir, vector)).filter(|vector| is_static(position) && !vector.scalable.contains(&true))?;
    element_count(vector.shape)?;
    let len = element_count(&vector.shape[position.len()..])? as usize;
    let start = position.iter().zip(vector.shape).fold(0, |start, (&index, &size)| start * size + index) as usize * len;
    Some(start..start + len)
}

/// The constant of type `ty`, a number or a vector, with these elements.
fn constant_of(ir: &Body, ty: Type, mut elements: impl Iterator<Item = Option<Attr>>) -> Option<Attr> {
    match ty.element(ir) {
        None => elements.next()?,
        Some(element) if element.is_float() => {
            Some(Attr::dense_floats(ir, ty, elements.map(|element| element?.as_float(ir)).collect::<Option<Vec<_>>>()?))
        }
        Some(_) => Some(Attr::dense_ints(
            ir,
            ty,
            elements.map(|element| Some(element?.as_int(ir)?.value())).collect::<Option<Vec<_>>>()?,
        )),
    }
}

pub(super) fn extract(op: ExtractOp, f: &mut Folder<'_>) -> Option<Folded> {
    let source = op.source(f);
    let ty = op.result(f).ty(f);
    let position = op.static_position(f);
    if position.is_empty() && source.ty(f) == ty {
        return Some(source.into());
    }
    let constant = f.constant(source);
    if position.contains(&POISON_INDEX) || constant.is_some_and(|constant| PoisonAttr::is(f, constant)) {
        return Some(PoisonAttr::get(f).into());
    }
    if let Some(dense) = constant.and_then(|constant| constant.as_dense(f)) {
        if let Some(element) = dense.splat_value(f) {
            return Some(if ty.as_vector(f).is_some() { Attr::splat(f, ty, element) } else { element }.into());
        }
        if let Some(range) = elements_at(f, source, position) {
            return constant_of(f, ty, range.map(|index| dense.get(f, index))).map(Folded::from);
        }
    }
    fold_position(*op, f, source, ExtractOp::DYNAMIC_POSITION, ExtractOp::STATIC_POSITION)
        .or_else(|| trace_extract(op, f))
}

/// Follows a static position back through the extractions and insertions that made the source.
fn trace_extract(op: ExtractOp, f: &mut Folder<'_>) -> Option<Folded> {
    /// Bounds the walk, which each of many extractions repeats, and which is a cycle in some graph regions.
    const MOST_STEPS: usize = 1024;
    let (mut source, mut position): (_, StaticList) =
        (op.source(f), Some(op.static_position(f)).filter(|position| is_static(position))?.into());
    for step in 0.. {
        if step == MOST_STEPS {
            return None;
        }
        if let Some(inner) = source.defined_by::<ExtractOp>(f).filter(|&inner| inner != op) {
            let outer = inner.static_position(f);
            let whole = inner.source(f);
            if !is_static(outer) || vector_of(f, whole).shape.len() != outer.len() + vector_of(f, source).shape.len() {
                break;
            }
            position.insert_from_slice(0, outer);
            source = whole;
            continue;
        }
        let Some(insert) = source.defined_by::<InsertOp>(f).filter(|insert| is_static(insert.static_position(f)))
        else {
            break;
        };
        let place = insert.static_position(f);
        let value = insert.value_to_store(f);
        if place.iter().zip(&position).any(|(a, b)| a != b) {
            source = insert.dest(f);
        } else if *place == *position && value.ty(f) == op.result(f).ty(f) {
            return Some(value.into());
        } else if place.len() < position.len() {
            source = value;
            position = position[place.len()..].into();
        } else {
            break;
        }
    }
    if source == op.source(f) {
        return None;
    }
    f.set_operand(*op, ExtractOp::SOURCE, source);
    op.set_static_position(f, &position);
    Some(Folded::InPlace)
}

pub(super) fn insert(op: InsertOp, f: &mut Folder<'_>) -> Option<Folded> {
    let value = op.value_to_store(f);
    let dest = op.dest(f);
    let position = op.static_position(f);
    if value.ty(f) == dest.ty(f) {
        return Some(value.into());
    }
    if position.contains(&POISON_INDEX) {
        return Some(PoisonAttr::get(f).into());
    }
    let place = |insert: InsertOp| mixed::join(f, insert.static_position(f), insert.dynamic_position(f));
    let overwritten =
        dest.defined_by::<InsertOp>(f).filter(|&inner| inner.dest(f) != dest && place(inner) == place(op));
    if let Some(earlier) = overwritten.map(|inner| inner.dest(f)) {
        f.set_operand(*op, InsertOp::DEST, earlier);
        return Some(Folded::InPlace);
    }
    let constant = insert_constant(op, f).map(FoldResult::Attr).map(Folded::from);
    constant.or_else(|| fold_position(*op, f, dest, InsertOp::DYNAMIC_POSITION, InsertOp::STATIC_POSITION))
}

/// The constant that `op` inserts, and the elements that it replaces.
fn constant_part(op: InsertOp, f: &Folder<'_>) -> Option<(Attr, Range<usize>)> {
    f.constant(op.value_to_store(f)).zip(elements_at(f, op.dest(f), op.static_position(f)))
}

fn is_large(ir: &Body, vector: Value) -> bool {
    element_count(vector_of(ir, vector).shape).is_none_or(|count| count > MOST_ELEMENTS_COPIED)
}

fn insert_constant(op: InsertOp, f: &Folder<'_>) -> Option<Attr> {
    let result = op.result(f);
    let goes_on = result.single_use(f).is_some_and(|next| next.op.is::<InsertOp>(f) && next.index == InsertOp::DEST);
    if goes_on && is_large(f, result) { None } else { chain_constant(op, f) }
}

/// The constant that a chain of insertions of constants into a constant comes to.
fn chain_constant(last: InsertOp, f: &Folder<'_>) -> Option<Attr> {
    let mut dest = last.dest(f);
    let mut parts = vec![constant_part(last, f)?];
    let count = element_count(vector_of(f, dest).shape).filter(|&count| count <= MOST_ELEMENTS_EXPANDED)?;
    if is_large(f, dest) {
        dest.single_use(f)?;
        while let Some(earlier) = dest.defined_by::<InsertOp>(f).filter(|&earlier| earlier != last) {
            parts.push(constant_part(earlier, f)?);
            dest = earlier.dest(f);
            dest.single_use(f)?;
        }
    }
    let old = f.constant(dest)?.as_dense(f)?;
    let mut elements: Vec<Option<Attr>> = (0..count as usize).map(|index| old.get(f, index)).collect();
    for (value, range) in parts.into_iter().rev() {
        let dense = value.as_dense(f);
        for (index, element) in elements[range].iter_mut().enumerate() {
            *element = dense.map_or(Some(value), |dense| dense.get(f, index));
        }
    }
    constant_of(f, dest.ty(f), elements.into_iter())
}

/// Folds the chain of insertions of constants that leads up to an insertion of something else.
pub(super) fn fold_earlier_inserts(op: InsertOp, b: &mut Builder<'_>) -> Option<()> {
    let earlier = op.dest(b).defined_by::<InsertOp>(b).filter(|earlier| is_large(b, earlier.dest(b)))?;
    let folder = Folder::new(b.cx(), b);
    if constant_part(op, &folder).is_some() {
        return None;
    }
    let constant = chain_constant(earlier, &folder)?;
    let constant = tessir_core_dialects::arith::ConstantOp::emit(b, constant);
    b.set_operand(*op, InsertOp::DEST, constant);
    Some(())
}
