//! The folds and canonicalization patterns, by the op that they start at.
//!
//! An op inside a `vector.mask` is rewritten only by code that takes the mask into account.

pub(super) mod accesses;
pub(super) mod casts;
pub(super) mod elements;
pub(super) mod extract;
pub(super) mod insert;
pub(super) mod masks;
pub(super) mod reductions;
pub(super) mod shuffle;
pub(super) mod slices;
pub(super) mod transfers;
pub(super) mod transpose;

use std::ops::Range;

use tessir_core_dialects::mixed::StaticList;
use tessir_core_dialects::ub::PoisonAttr;
use tessir_engine::arena::ValueList;
use tessir_engine::interned::element_count;
use tessir_engine::{Attr, Body, DYNAMIC, Folded, Folder, Op, OpKind, Type, Value};

use super::shapes::vector_of;
use super::{BroadcastOp, POISON_INDEX};

/// Bounds a walk back through a chain, which each of many ops repeats, and which is a cycle in some graph regions.
const MOST_STEPS: usize = 1024;
/// A constant with more elements is copied only if nothing else uses it, and only once for a chain of insertions.
const MOST_ELEMENTS_COPIED: i64 = 256;
/// A splat with more elements is never written out.
const MOST_ELEMENTS_EXPANDED: i64 = 1 << 16;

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

/// The `T` that defines `value`, an operand of `op`. In a graph region that could be `op` itself, which is left out.
fn producer<T: OpKind>(ir: &Body, op: impl Into<Op>, value: Value) -> Option<T> {
    let op = op.into();
    value.defining_op(ir).filter(|&other| other != op)?.cast(ir)
}

/// The number that a `vector.broadcast` puts in every lane of `vector`.
fn splat_source(ir: &Body, vector: Value) -> Option<Value> {
    Some(vector.defined_by::<BroadcastOp>(ir)?.source(ir)).filter(|source| source.ty(ir).as_vector(ir).is_none())
}

fn is_poison(f: &Folder<'_>, value: Value) -> bool {
    f.constant(value).is_some_and(|constant| PoisonAttr::is(f, constant))
}

/// The fold of an op that only rearranges `source` into a `ty`, if that is poison or the same in every lane.
fn fold_uniform(f: &Folder<'_>, source: Value, ty: Type) -> Option<Folded> {
    let constant = f.constant(source)?;
    if PoisonAttr::is(f, constant) {
        return Some(constant.into());
    }
    let element = constant.as_dense(f).map_or(Some(constant), |dense| dense.splat_value(f))?;
    let is_number = element.as_int(f).is_some() || element.as_float(f).is_some();
    (is_number && element.ty(f) == Some(ty.element_or_self(f))).then_some(())?;
    Some(if ty.as_vector(f).is_some() { Attr::splat(f, ty, element) } else { element }.into())
}

/// Makes `source` the first operand of `op`, as a fold's last step.
fn set_source(f: &mut Folder<'_>, op: impl Into<Op>, source: Value) -> Option<Folded> {
    let op = op.into();
    (op.operand(f, 0) != source).then(|| f.set_operand(op, 0, source))?;
    Some(Folded::InPlace)
}
