//! The checks of the ops that rearrange elements.

use tessir_core_dialects::mixed;
use tessir_engine::arena::TypeList;
use tessir_engine::def::OpInputs;
use tessir_engine::def::prop::I64Array;
use tessir_engine::interned::{TypeKind, VectorType, element_count};
use tessir_engine::{Body, DYNAMIC, Op, Result, Scope, Type, Value};

use super::{expect_type, same_elements};
use crate::vector::shapes::{Dim, dims_of, is_broadcastable, permuted, sorting_order, vector_of, vector_type};
use crate::vector::*;

/// Checks a position in `whole`, and returns the type of what is there.
fn check_position(ir: &Body, op: Op, whole: VectorType<'_>, position: &[i64], operands: usize) -> Result<Type> {
    let depth = position.len();
    if depth > whole.shape.len() {
        return Err(op.error(ir, format_args!("has {depth} indices for a vector of rank {}", whole.shape.len())));
    }
    mixed::verify(ir, op, "indices", depth, position, operands)?;
    if let Some((index, size)) = position
        .iter()
        .zip(whole.shape)
        .find(|&(&index, &size)| index != DYNAMIC && !(POISON_INDEX..size).contains(&index))
    {
        return Err(op.error(ir, format_args!("needs an index below {size}, or -1 for poison, but has {index}")));
    }
    let part = VectorType { shape: &whole.shape[depth..], scalable: &whole.scalable[depth..], ..whole };
    Ok(if part.shape.is_empty() { whole.element } else { Type::new(ir, TypeKind::Vector(part)) })
}

fn check_part(ir: &Body, op: Op, expected: Type, part: Value) -> Result {
    match part.ty(ir) {
        found if found == expected => Ok(()),
        found => Err(op.error(
            ir,
            format_args!("has a position that holds '{}', not '{}'", expected.display(ir), found.display(ir)),
        )),
    }
}

pub fn extract(op: ExtractOp, ir: &Scope<'_>) -> Result {
    let expected =
        check_position(ir, *op, vector_of(ir, op.source(ir)), op.static_position(ir), op.dynamic_position(ir).len())?;
    // MLIR lets a vector of one element stand for that element, and the other way round.
    let wraps = |outer: Type, inner: Type| {
        outer.as_vector(ir).is_some_and(|vector| vector.shape == [1] && vector.element == inner)
    };
    let found = op.result(ir).ty(ir);
    if wraps(found, expected) || wraps(expected, found) { Ok(()) } else { check_part(ir, *op, expected, op.result(ir)) }
}

pub fn insert(op: InsertOp, ir: &Scope<'_>) -> Result {
    let expected =
        check_position(ir, *op, vector_of(ir, op.dest(ir)), op.static_position(ir), op.dynamic_position(ir).len())?;
    check_part(ir, *op, expected, op.value_to_store(ir))
}

fn check_unit_strides(ir: &Body, op: Op, strides: &[i64], count: usize) -> Result {
    if strides.len() == count && strides.iter().all(|&stride| stride == 1) {
        return Ok(());
    }
    Err(op.error(ir, format_args!("needs {count} strides of 1, but has {strides:?}")))
}

/// Checks that `part` lies in `whole` from `offset` on.
fn check_inside(ir: &Body, op: Op, whole: Dim, offset: i64, part: Dim) -> Result {
    if offset < 0 || part.size < 1 || offset > whole.size - part.size {
        let message =
            format!("cannot fit {} elements from offset {offset} in a dimension of {}", part.size, whole.size);
        return Err(op.error(ir, message));
    }
    if (whole.scalable || part.scalable) && whole != part {
        return Err(op.error(ir, "must take a scalable dimension whole"));
    }
    Ok(())
}

pub fn extract_slice(op: ExtractStridedSliceOp, ir: &Scope<'_>) -> Result {
    let source = op.source(ir).ty(ir);
    let mut dims = dims_of(ir, source);
    let offsets = op.offsets(ir);
    let sizes = op.sizes(ir);
    if offsets.len() != sizes.len() || offsets.len() > dims.len() {
        return Err(op.error(ir, format_args!("needs as many sizes as offsets, and at most {} of each", dims.len())));
    }
    check_unit_strides(ir, *op, &op.strides(ir), offsets.len())?;
    for ((dim, offset), size) in dims.iter_mut().zip(offsets).zip(sizes) {
        check_inside(ir, *op, *dim, offset, Dim { size, ..*dim })?;
        dim.size = size;
    }
    expect_type(ir, *op, "result", vector_type(ir, &dims, source.element_or_self(ir)), op.result(ir))
}

pub fn insert_slice(op: InsertStridedSliceOp, ir: &Scope<'_>) -> Result {
    same_elements(ir, *op, op.value_to_store(ir), op.dest(ir))?;
    let part = dims_of(ir, op.value_to_store(ir).ty(ir));
    let whole = dims_of(ir, op.dest(ir).ty(ir));
    let offsets = op.offsets(ir);
    let Some(leading) = whole.len().checked_sub(part.len()) else {
        return Err(op.error(ir, "cannot insert a vector into one of lower rank"));
    };
    if offsets.len() != whole.len() {
        return Err(op.error(ir, format_args!("needs {} offsets, but has {}", whole.len(), offsets.len())));
    }
    check_unit_strides(ir, *op, &op.strides(ir), part.len())?;
    offsets.iter().zip(whole).enumerate().try_for_each(|(index, (&offset, dim))| match index.checked_sub(leading) {
        Some(index) => check_inside(ir, *op, dim, offset, part[index]),
        None => check_inside(ir, *op, Dim::fixed(dim.size), offset, Dim::UNIT),
    })
}

fn check_scalable_part(ir: &Body, op: Op, whole: Value, part: Value, position: i64) -> Result {
    same_elements(ir, op, whole, part)?;
    match vector_of(ir, part).shape[0] {
        size if (position as u64).is_multiple_of(size as u64) => Ok(()),
        size => Err(op.error(ir, format_args!("needs a position that is a multiple of {size}, but has {position}"))),
    }
}

pub fn scalable_extract(op: ScalableExtractOp, ir: &Scope<'_>) -> Result {
    check_scalable_part(ir, *op, op.source(ir), op.result(ir), op.pos(ir))
}

pub fn scalable_insert(op: ScalableInsertOp, ir: &Scope<'_>) -> Result {
    check_scalable_part(ir, *op, op.dest(ir), op.value_to_store(ir), op.pos(ir))
}

pub fn infer_elements(inputs: &OpInputs<'_>) -> Result<TypeList, String> {
    let source = inputs.operand(ToElementsOp::SOURCE).as_vector(inputs).ok_or("needs a vector")?;
    let count = element_count(source.shape).filter(|&count| count <= MOST_ELEMENTS);
    let count = count.ok_or_else(|| format!("cannot give more than {MOST_ELEMENTS} elements"))?;
    Ok(smallvec::smallvec![source.element; count as usize])
}

pub fn from_elements(op: FromElementsOp, ir: &Scope<'_>) -> Result {
    let found = op.elements(ir).len();
    if element_count(vector_of(ir, op.dest(ir)).shape) == Some(found as i64) {
        return Ok(());
    }
    Err(op.error(ir, format_args!("cannot make '{}' of {found} elements", op.dest(ir).ty(ir).display(ir))))
}

/// The error that `op` cannot make its result's type of its operand's.
fn refuse_cast(ir: &Body, op: Op, why: &str) -> Result {
    let [from, to] = [op.operand(ir, 0), op.result_at(ir, 0)].map(|value| value.ty(ir).display(ir));
    Err(op.error(ir, format_args!("cannot make '{to}' of '{from}': {why}")))
}

pub fn broadcast(op: BroadcastOp, ir: &Scope<'_>) -> Result {
    same_elements(ir, *op, op.source(ir), op.vector(ir))?;
    if is_broadcastable(ir, op.source(ir).ty(ir), op.vector(ir).ty(ir)) {
        return Ok(());
    }
    refuse_cast(ir, *op, "it can only add leading dimensions, and stretch those of size 1")
}

pub fn infer_shuffle(inputs: &OpInputs<'_>) -> Result<TypeList, String> {
    let [Some(first), Some(second)] =
        [ShuffleOp::V1, ShuffleOp::V2].map(|group| inputs.operand(group).as_vector(inputs))
    else {
        return Err("needs two vectors".to_owned());
    };
    if first.element != second.element || first.shape.get(1..) != second.shape.get(1..) {
        return Err("needs two vectors that differ only in the size of their first dimension".to_owned());
    }
    let mask = inputs.prop::<I64Array>(ShuffleOp::MASK)?;
    if mask.is_empty() {
        return Err("needs at least one index".to_owned());
    }
    let count = first.shape.first().unwrap_or(&1).saturating_add(*second.shape.first().unwrap_or(&1));
    if let Some(index) = mask.iter().find(|index| !(POISON_INDEX..count).contains(index)) {
        return Err(format!("needs an index below {count}, or -1 for poison, but has {index}"));
    }
    let shape = [&[mask.len() as i64], first.shape.get(1..).unwrap_or_default()].concat();
    Ok(smallvec::smallvec![Type::vector(inputs, &shape, first.element)])
}

/// Checks that `whole` is `half` with twice as many elements in its last dimension.
fn check_doubled(ir: &Body, op: Op, half: Value, whole: Value) -> Result {
    same_elements(ir, op, half, whole)?;
    let mut dims = dims_of(ir, half.ty(ir));
    let last = dims.pop().unwrap_or(Dim::UNIT);
    dims.push(Dim { size: last.size.wrapping_mul(2), ..last });
    if dims == dims_of(ir, whole.ty(ir)) {
        return Ok(());
    }
    refuse_cast(ir, op, "the interleaved vector must be twice as long in its last dimension, and otherwise the same")
}

pub fn interleave(op: InterleaveOp, ir: &Scope<'_>) -> Result {
    check_doubled(ir, *op, op.lhs(ir), op.result(ir))
}

pub fn deinterleave(op: DeinterleaveOp, ir: &Scope<'_>) -> Result {
    check_doubled(ir, *op, op.res1(ir), op.source(ir))
}

pub fn shape_cast(op: ShapeCastOp, ir: &Scope<'_>) -> Result {
    same_elements(ir, *op, op.source(ir), op.result(ir))?;
    let [from, to] = [op.source(ir), op.result(ir)].map(|value| vector_of(ir, value));
    let scalable = |vector: VectorType<'_>| vector.scalable.iter().filter(|&&scalable| scalable).count();
    if element_count(from.shape).is_none_or(|count| Some(count) != element_count(to.shape)) {
        return refuse_cast(ir, *op, "their numbers of elements differ, or overflow");
    }
    if scalable(from) != scalable(to) {
        return refuse_cast(ir, *op, "their numbers of scalable dimensions differ");
    }
    Ok(())
}

pub fn bitcast(op: BitCastOp, ir: &Scope<'_>) -> Result {
    let [from, to] = [op.source(ir), op.result(ir)].map(|value| vector_of(ir, value));
    let leading = from.shape.len().saturating_sub(1);
    if from.shape.len() != to.shape.len() || from.shape[..leading] != to.shape[..leading] {
        return refuse_cast(ir, *op, "only the last dimension can change");
    }
    let row_bits = |vector: VectorType<'_>| {
        i128::from(vector.element.constant_width().unwrap_or(64)) * i128::from(*vector.shape.last().unwrap_or(&1))
    };
    if row_bits(from) != row_bits(to) {
        return refuse_cast(ir, *op, "their rows have different numbers of bits");
    }
    Ok(())
}

pub fn transpose(op: TransposeOp, ir: &Scope<'_>) -> Result {
    same_elements(ir, *op, op.vector(ir), op.result(ir))?;
    let source = vector_of(ir, op.vector(ir));
    let permutation = op.permutation(ir);
    if !permuted(permutation, &sorting_order(permutation)).into_iter().eq(0..source.shape.len() as i64) {
        let message = format!("needs a permutation of its {} dimensions, but has {permutation:?}", source.shape.len());
        return Err(op.error(ir, message));
    }
    if *permuted(source.shape, permutation) != *vector_of(ir, op.result(ir)).shape {
        return refuse_cast(ir, *op, "the permutation gives another shape");
    }
    Ok(())
}
