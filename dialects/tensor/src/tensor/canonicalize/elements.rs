//! Patterns for the ops that make a tensor from nothing, and for reading one element.

use tessir_core_dialects::arith::IndexCastOp;
use tessir_core_dialects::mixed::{self, StaticList};
use tessir_core_dialects::regions::yielded;
use tessir_engine::{Builder, Mapping, Op, Position, Snapshot};

use super::retype;
use crate::tensor::{CastOp, ExtractOp, GenerateOp, with_shape};

/// For an op whose first operands are the dynamic sizes of its result: moves those that are constants into the type.
pub fn make_sizes_static(op: Op, b: &mut Builder<'_>) -> Option<()> {
    op.operand_group(b, 0).find_map(|size| size.constant(b))?;
    let ty = op.result_at(b, 0).ty(b);
    let mut sizes = mixed::join(b, ty.shape(b)?, op.operand_group(b, 0));
    mixed::fold_constants(b, &mut sizes, |size| size >= 0).then_some(())?;
    let (shape, values): (StaticList, _) = mixed::split(b, &sizes);
    b.set_operand_group(op, 0, &values);
    let ty = with_shape(b, ty, &shape);
    retype(op, b, ty);
    Some(())
}

/// A cast keeps the elements.
pub fn extract_before_cast(op: ExtractOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.tensor(b).defined_by::<CastOp>(b)?.source(b);
    (source != op.tensor(b) && source.ty(b).as_tensor(b).is_some())
        .then(|| b.set_operand(*op, ExtractOp::TENSOR, source))
}

/// Computes the one element that is read of a `tensor.generate`. One that reads memory stays, as that may change.
pub fn extract_generated(op: ExtractOp, b: &mut Builder<'_>) -> Option<()> {
    let generate: GenerateOp = op.tensor(b).defined_by(b)?;
    // Without a limit, a chain in which each reads the one before it twice would double at each link.
    const MOST_COPIED: usize = 256;
    let is_small = generate.walk(b).nth(MOST_COPIED).is_none();
    (is_small && generate.has_no_effects(b) && !generate.contains(b, *op)).then_some(())?;
    let block = generate.body_block(b);
    let mut mapping = Mapping::default();
    block.args(b).zip(op.indices(b)).for_each(|(arg, index)| mapping.map(arg, index));
    let computation = Snapshot::of_ops(b, block.ops(b).filter(|&inner| Some(inner) != block.last(b)));
    computation.insert_at(b, Position::Before(*op), &mut mapping);
    let element = mapping.value(yielded(b, block).at(0));
    b.replace_op(*op, &[element]);
    Some(())
}

/// Converts the one element that is read, and not the whole tensor.
pub fn extract_before_index_cast(op: ExtractOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.tensor(b).defined_by::<IndexCastOp>(b)?.operand(b, 0);
    source.ty(b).as_tensor(b)?;
    let indices = op.indices(b).to_list();
    let element = ExtractOp::emit(b, source, &indices);
    let ty = op.result(b).ty(b);
    let converted = IndexCastOp::emit(b, ty, element);
    b.replace_op(*op, &[converted]);
    Some(())
}
