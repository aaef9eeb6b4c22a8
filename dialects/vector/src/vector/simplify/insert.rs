//! Simplifying `vector.insert`.

use std::ops::Range;

use tessir_core_dialects::mixed;
use tessir_core_dialects::ub::PoisonAttr;
use tessir_engine::interned::element_count;
use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Attr, Body, Builder, Folded, Folder, Value};

use super::{MOST_ELEMENTS_COPIED, MOST_ELEMENTS_EXPANDED, constant_of, elements_at, fold_position, splat_source};
use crate::vector::shapes::{fixed_count, vector_of};
use crate::vector::{BroadcastOp, FromElementsOp, InsertOp, POISON_INDEX, ToElementsOp, build};

pub fn fold(op: InsertOp, f: &mut Folder<'_>) -> Option<Folded> {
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
pub fn fold_earlier_inserts(op: InsertOp, b: &mut Builder<'_>) -> Option<()> {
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

/// A vector that replaces all of another only gains dimensions of size 1.
pub fn fill_to_broadcast(op: InsertOp, b: &mut Builder<'_>) -> Option<()> {
    let value = op.value_to_store(b);
    let dest = vector_of(b, op.dest(b));
    let depth = op.static_position(b).len();
    value.ty(b).as_vector(b)?;
    (dest.shape[..depth].iter().all(|&size| size == 1) && !dest.scalable[..depth].contains(&true)).then_some(())?;
    let ty = op.dest(b).ty(b);
    let whole = BroadcastOp::emit(b, ty, value);
    build::finish_with(b, op, whole)
}

/// Inserting a number where every lane has it changes nothing.
pub fn keep_splat(op: InsertOp, b: &mut Builder<'_>) -> Option<()> {
    let dest = op.dest(b);
    let number = splat_source(b, op.value_to_store(b)).filter(|&number| splat_source(b, dest) == Some(number))?;
    let ty = dest.ty(b);
    let splat = BroadcastOp::emit(b, ty, number);
    build::finish_with(b, op, splat)
}

/// The insertions, latest first, that end in `last` and together set every element.
fn covering_chain(ir: &Body, last: InsertOp, count: usize) -> Option<Vec<(Value, Range<usize>)>> {
    let mut parts = Vec::new();
    let mut covered = tessir_engine::HashSet::default();
    let mut insert = last;
    loop {
        let range = elements_at(ir, insert.dest(ir), insert.static_position(ir))?;
        covered.extend(range.clone());
        parts.push((insert.value_to_store(ir), range));
        if covered.len() == count {
            return Some(parts);
        }
        insert.dest(ir).single_use(ir)?;
        insert = insert.dest(ir).defined_by::<InsertOp>(ir).filter(|&earlier| earlier != last)?;
    }
}

/// A chain of insertions that sets every element becomes `vector.from_elements`.
pub fn chain_to_elements(op: InsertOp, b: &mut Builder<'_>) -> Option<()> {
    let result = op.result(b);
    let ty = result.ty(b);
    let goes_on = result.uses(b).any(|next| next.op.is::<InsertOp>(b) && next.index == InsertOp::DEST);
    let count = fixed_count(b, ty).filter(|&count| count <= MOST_ELEMENTS_EXPANDED && !goes_on)? as usize;
    let parts = covering_chain(b, op, count)?;
    let mut elements = vec![result; count];
    for (value, range) in parts.into_iter().rev() {
        if value.ty(b).as_vector(b).is_some() {
            let parts = ToElementsOp::build(b, value).elements(b).to_list();
            elements[range].copy_from_slice(&parts);
        } else {
            elements[range.start] = value;
        }
    }
    let whole = FromElementsOp::emit(b, ty, &elements);
    build::finish_with(b, op, whole)
}
