//! The checks of the ops.

use tessir_engine::arena::Values;
use tessir_engine::interned::{MemRefType, TypeKind, VectorType};
use tessir_engine::{Body, DYNAMIC, Op, Result, Scope, Type, Value};

use super::{ExtractOp, InsertOp, LoadOp, POISON_INDEX, PrintOp, PrintPunctuation, StoreOp};
use tessir_core_dialects::{memref, mixed};

/// The type of a value that its op's declaration makes a vector.
#[track_caller]
pub(super) fn vector_of(ir: &Body, value: Value) -> VectorType<'_> {
    value.ty(ir).as_vector(ir).expect("the op declares a vector")
}

/// Whether the last stride is known to be 1.
pub(super) fn has_dense_rows(ir: &Body, buffer: MemRefType<'_>) -> bool {
    buffer.layout.is_none()
        || buffer.strides_and_offset(ir).is_some_and(|(strides, _)| strides.last().is_none_or(|&stride| stride == 1))
}

pub(super) fn print(op: PrintOp, ir: &Scope<'_>) -> Result {
    if op.string_literal(ir).is_some() && (op.source(ir).is_some() || op.punctuation(ir) != PrintPunctuation::NewLine) {
        return Err(op.error(ir, "prints a string, so it cannot have an operand or punctuation"));
    }
    Ok(())
}

pub(super) fn load(op: LoadOp, ir: &Scope<'_>) -> Result {
    check_access(ir, *op, op.result(ir), op.base(ir), &op.indices(ir))
}

pub(super) fn store(op: StoreOp, ir: &Scope<'_>) -> Result {
    check_access(ir, *op, op.value_to_store(ir), op.base(ir), &op.indices(ir))
}

fn check_access(ir: &Body, op: Op, value: Value, base: Value, indices: &Values<'_>) -> Result {
    memref::check_indices(ir, op, base, indices)?;
    let vector = vector_of(ir, value);
    let buffer = base.ty(ir).as_memref(ir).expect("the op declares a ranked memref");
    let is_single = vector.shape.iter().all(|&size| size == 1) && !vector.scalable.contains(&true);
    let problem = if !is_single && !has_dense_rows(ir, buffer) {
        "whose last stride is not 1"
    } else if buffer.shape.len() < vector.shape.len() {
        "whose rank is lower"
    } else if buffer.element != vector.element && buffer.element != value.ty(ir) {
        "whose elements are neither that vector nor its elements"
    } else {
        return Ok(());
    };
    Err(op.error(
        ir,
        format_args!("cannot access '{}' in '{}', {problem}", value.ty(ir).display(ir), base.ty(ir).display(ir)),
    ))
}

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

pub(super) fn extract(op: ExtractOp, ir: &Scope<'_>) -> Result {
    let expected =
        check_position(ir, *op, vector_of(ir, op.source(ir)), op.static_position(ir), op.dynamic_position(ir).len())?;
    // MLIR lets a vector of one element stand for that element, and the other way round.
    let wraps = |outer: Type, inner: Type| {
        outer.as_vector(ir).is_some_and(|vector| vector.shape == [1] && vector.element == inner)
    };
    let found = op.result(ir).ty(ir);
    if wraps(found, expected) || wraps(expected, found) { Ok(()) } else { check_part(ir, *op, expected, op.result(ir)) }
}

pub(super) fn insert(op: InsertOp, ir: &Scope<'_>) -> Result {
    let expected =
        check_position(ir, *op, vector_of(ir, op.dest(ir)), op.static_position(ir), op.dynamic_position(ir).len())?;
    check_part(ir, *op, expected, op.value_to_store(ir))
}
