//! The checks of the ops that access memory.

use tessir_core_dialects::memref;
use tessir_engine::arena::Values;
use tessir_engine::{Body, Op, Result, Scope, Type, Value};

use super::{expect_type, same_elements};
use crate::vector::shapes::{has_dense_rows, rank_of, vector_of};
use crate::vector::{GatherOp, LoadOp, ScatterOp, StoreOp, TypeCastOp};

pub fn load(op: LoadOp, ir: &Scope<'_>) -> Result {
    check_access(ir, *op, op.result(ir), op.base(ir), &op.indices(ir))
}

pub fn store(op: StoreOp, ir: &Scope<'_>) -> Result {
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

pub fn check_index_count(ir: &Body, op: Op, base: Type, count: usize) -> Result {
    match rank_of(ir, base) {
        rank if rank == count => Ok(()),
        rank => Err(op.error(ir, format_args!("needs {rank} indices for '{}', but has {count}", base.display(ir)))),
    }
}

/// Checks that a write to a tensor gives the new tensor, and one to a memref nothing.
pub fn check_updated(ir: &Body, op: Op, base: Value) -> Result {
    match (base.ty(ir).is_tensor(ir), op.results(ir).get(0)) {
        (true, Some(result)) => expect_type(ir, op, "result", base.ty(ir), result),
        (true, None) => Err(op.error(ir, "writes to a tensor, so it needs a result")),
        (false, Some(_)) => Err(op.error(ir, "writes to a memref, so it cannot have a result")),
        (false, None) => Ok(()),
    }
}

fn same_shape(ir: &Body, op: Op, name: &str, lanes: Value, vector: Value) -> Result {
    if vector_of(ir, lanes).shape == vector_of(ir, vector).shape {
        return Ok(());
    }
    let [lanes, vector] = [lanes, vector].map(|value| value.ty(ir).display(ir));
    Err(op.error(ir, format_args!("needs its {name} in the shape of '{vector}', but has '{lanes}'")))
}

/// For an op whose operands are the base, `extra` more than its indices, and of those a mask and a vector last.
fn check_masked(ir: &Body, op: Op, extra: usize) -> Result {
    let operands = op.operands(ir);
    let base = operands.at(0);
    let vector = operands.at(operands.len() - 1);
    let element = base.ty(ir).element_or_self(ir);
    if element.as_vector(ir).is_some() {
        return Err(op.error(ir, format_args!("cannot access single lanes of '{}'", element.display(ir))));
    }
    same_elements(ir, op, base, vector)?;
    check_index_count(ir, op, base.ty(ir), operands.len() - 1 - extra)?;
    same_shape(ir, op, "mask", operands.at(operands.len() - 2), vector)
}

pub fn masked(op: Op, ir: &Scope<'_>) -> Result {
    check_masked(ir, op, 2)
}

pub fn gather(op: GatherOp, ir: &Scope<'_>) -> Result {
    check_masked(ir, *op, 3)?;
    same_shape(ir, *op, "indices", op.indices(ir), op.result(ir))
}

pub fn scatter(op: ScatterOp, ir: &Scope<'_>) -> Result {
    check_masked(ir, *op, 3)?;
    same_shape(ir, *op, "indices", op.indices(ir), op.value_to_store(ir))?;
    check_updated(ir, *op, op.base(ir))
}

/// Whether the memref `ty` holds its elements in row-major order from the start of its buffer.
fn is_packed(ir: &Body, ty: Type) -> bool {
    let plain = Type::memref(ir, ty.shape(ir).unwrap_or_default(), Type::I8, None, None);
    let [own, plain] = [ty, plain].map(|ty| ty.as_memref(ir).and_then(|memref| memref.strides_and_offset(ir)));
    own == plain
}

pub fn type_cast(op: TypeCastOp, ir: &Scope<'_>) -> Result {
    let from = op.memref(ir).ty(ir);
    let to = op.result(ir).ty(ir);
    let sizes = |ty: Type| [ty, ty.element_or_self(ir)].into_iter().flat_map(|ty| ty.shape(ir).unwrap_or_default());
    let scalar = |ty: Type| ty.element_or_self(ir).element_or_self(ir);
    let problem = if !is_packed(ir, from) || !is_packed(ir, to) {
        "both need the identity layout"
    } else if from.memory_space(ir) != to.memory_space(ir) {
        "their memory spaces differ"
    } else if scalar(from) != scalar(to) {
        "they hold different numbers"
    } else if !sizes(from).eq(sizes(to)) {
        "their shapes, followed by those of their elements, differ"
    } else {
        return Ok(());
    };
    Err(op.error(ir, format_args!("cannot view '{}' as '{}': {problem}", from.display(ir), to.display(ir))))
}
