//! Patterns that read a size from where it came from.

use tessir_core_dialects::arith::IndexCastOp;
use tessir_core_dialects::mixed::count_dynamic;
use tessir_core_dialects::scf::ForallOp;
use tessir_core_dialects::{destination, memref};
use tessir_engine::{Body, Builder, DYNAMIC, Type, Value};

use crate::bufferization::{AllocTensorOp, ToTensorOp};
use crate::tensor::{CastOp, DimOp, EmptyOp, ExtractOp, ReshapeOp};

/// A size stays where it is read if it is this many destinations away, or a long chain would take quadratic time.
const FARTHEST_DESTINATION: usize = 256;

/// A cast keeps the sizes.
pub fn of_cast(op: DimOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.source(b).defined_by::<CastOp>(b)?.source(b);
    (source != op.source(b) && source.ty(b).shape(b) != Some(&[])).then(|| b.set_operand(*op, DimOp::SOURCE, source))
}

/// The operand that `result` has its shape from, as a destination or a shared output.
fn destination_of(ir: &Body, result: Value) -> Option<Value> {
    let shared = || Some(result.defined_by::<ForallOp>(ir)?.outputs(ir).at(result.position(ir)));
    destination::tied_init(ir, result).or_else(shared)
}

/// A result has the sizes of its destination.
pub fn of_destination(op: DimOp, b: &mut Builder<'_>) -> Option<()> {
    let chain = std::iter::successors(destination_of(b, op.source(b)), |&tensor| destination_of(b, tensor));
    let (distance, first) = chain.enumerate().take(FARTHEST_DESTINATION + 1).last()?;
    (distance < FARTHEST_DESTINATION).then(|| b.set_operand(*op, DimOp::SOURCE, first))
}

/// A size of a `tensor.reshape` is an element of its shape.
pub fn of_reshape(op: DimOp, b: &mut Builder<'_>) -> Option<()> {
    let shape = op.source(b).defined_by::<ReshapeOp>(b)?.shape(b);
    let index = op.index(b);
    let size = ExtractOp::emit(b, shape, &[index]);
    let size = if size.ty(b).is_index() { size } else { IndexCastOp::emit(b, Type::INDEX, size) };
    b.replace_op(*op, &[size]);
    Some(())
}

/// A new tensor has the sizes that it was made with.
pub fn of_allocation(op: DimOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.source(b);
    let maker = source.defining_op(b).filter(|maker| maker.is::<EmptyOp>(b) || maker.is::<AllocTensorOp>(b))?;
    if let Some(copy) = maker.cast::<AllocTensorOp>(b).and_then(|alloc| alloc.copy(b)) {
        return (copy != source).then(|| b.set_operand(*op, DimOp::SOURCE, copy));
    }
    let shape = source.ty(b).shape(b)?;
    let dim = usize::try_from(op.index(b).constant_i64(b)?).ok().filter(|&dim| shape.get(dim) == Some(&DYNAMIC))?;
    let size = maker.operand(b, count_dynamic(&shape[..dim]));
    (size != op.result(b)).then(|| b.replace_op(*op, &[size]))
}

/// The contents of a buffer have its sizes.
pub fn of_buffer(op: DimOp, b: &mut Builder<'_>) -> Option<()> {
    let buffer = op.source(b).defined_by::<ToTensorOp>(b)?.buffer(b);
    let index = op.index(b);
    let size = memref::DimOp::emit(b, buffer, index);
    b.replace_op(*op, &[size]);
    Some(())
}
