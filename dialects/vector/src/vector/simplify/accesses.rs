//! Simplifying loads, stores, gathers and scatters.

use tessir_core_dialects::memref;
use tessir_engine::{Body, Builder, Folded, Folder, Op, Value};

use crate::vector::shapes::{has_dense_rows, rank_of};
use crate::vector::{GatherOp, LoadOp, MaskFormat, MaskedLoadOp, MaskedStoreOp, ScatterOp, StepOp, StoreOp};
use crate::vector::{build, mask_around};

fn is_dense(ir: &Body, base: Value) -> bool {
    base.ty(ir).as_memref(ir).is_some_and(|buffer| has_dense_rows(ir, buffer))
}

pub fn fold(op: Op, f: &mut Folder<'_>) -> Option<Folded> {
    memref::fold_casts_if(op, f, |ir, _, source| is_dense(ir, source))
}

/// The last two operands of a masked access: its mask and its vector.
fn mask_and_vector(ir: &Body, op: Op) -> [Value; 2] {
    let operands = op.operands(ir);
    [2, 1].map(|back| operands.at(operands.len() - back))
}

/// An access whose mask is all off touches no memory.
pub fn drop_empty_access(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let [mask, vector] = mask_and_vector(b, op);
    (MaskFormat::of(b, mask) == MaskFormat::AllFalse && mask_around(b, op).is_none()).then_some(())?;
    let result = op.results(b).get(0).map(|_| if op.is::<ScatterOp>(b) { op.operand(b, 0) } else { vector });
    b.replace_op(op, result.as_slice());
    Some(())
}

/// An access of consecutive elements whose mask is all on is a plain load or store.
pub fn drop_full_access_mask(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let [mask, vector] = mask_and_vector(b, op);
    let base = op.operand(b, 0);
    let ty = vector.ty(b);
    let is_plain = is_dense(b, base) && rank_of(b, ty) <= rank_of(b, base.ty(b));
    (is_plain && MaskFormat::of(b, mask) == MaskFormat::AllTrue).then_some(())?;
    let indices = op.operand_group(b, 1).to_list();
    let plain: Op = match op.results(b).is_empty() {
        true => StoreOp::build(b, vector, base, &indices).into(),
        false => LoadOp::build(b, ty, base, &indices).into(),
    };
    b.replace_op_with(op, plain);
    Some(())
}

/// Whether `indices` is the row 0, 1, 2 and so on, into a memref whose rows have no gaps.
fn is_consecutive(ir: &Body, base: Value, indices: Value) -> bool {
    let counts_up = || {
        let lanes = indices.constant(ir)?.as_dense(ir)?.ints(ir)?;
        Some(lanes.zip(0..).all(|(lane, number)| lane.to_i64() == Some(number)))
    };
    is_dense(ir, base)
        && indices.ty(ir).as_vector(ir).is_some_and(|row| row.shape.len() == 1)
        && (indices.defined_by::<StepOp>(ir).is_some()
            || !crate::vector::shapes::is_scalable(ir, indices.ty(ir)) && counts_up() == Some(true))
}

/// A gather of consecutive elements is a masked load.
pub fn gather_to_load(op: GatherOp, b: &mut Builder<'_>) -> Option<()> {
    let base = op.base(b);
    (is_consecutive(b, base, op.indices(b)) && mask_around(b, *op).is_none()).then_some(())?;
    let [mask, others] = mask_and_vector(b, *op);
    let offsets = op.offsets(b).to_list();
    let loaded = MaskedLoadOp::emit(b, base, &offsets, mask, others);
    build::finish_with(b, op, loaded)
}

/// A scatter to consecutive elements is a masked store.
pub fn scatter_to_store(op: ScatterOp, b: &mut Builder<'_>) -> Option<()> {
    let base = op.base(b);
    is_consecutive(b, base, op.indices(b)).then_some(())?;
    let [mask, value] = mask_and_vector(b, *op);
    let offsets = op.offsets(b).to_list();
    MaskedStoreOp::build(b, base, &offsets, mask, value);
    b.erase(*op);
    Some(())
}
