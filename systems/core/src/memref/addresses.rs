//! Patterns that make the address of an access a view of its own, which later passes can hoist or simplify.

use tessir_core_dialects::memref::{ExtractStridedMetadataOp, LoadOp, Slice, StoreOp, SubViewOp};
use tessir_core_dialects::{arith, mixed};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Builder, Op, OpKind, Patterns};
use tessir_vector_dialects::vector::{Transfer, TransferReadOp, TransferWriteOp};

use super::{apply, symbol};

/// Adds the patterns that make loads, stores and transfers go to the start of a `memref.subview`.
pub fn add_address_patterns(patterns: &mut Patterns) {
    patterns.add_for(LoadOp::DEF, 1, |op, b| split_off_address(op, b, LoadOp::MEMREF, true));
    patterns.add_for(StoreOp::DEF, 1, |op, b| split_off_address(op, b, StoreOp::MEMREF, true));
    for def in [TransferReadOp::DEF, TransferWriteOp::DEF] {
        patterns.add_for(def, 1, |op, b| {
            // A view cannot start past the end, and a `vector.mask` holds one op.
            let transfer = Transfer::of(b, op).filter(|transfer| transfer.masking_op(b).is_none())?;
            split_off_address(op, b, transfer.base_position(), false)
        });
    }
}

/// The operand of `op` at `position` is a memref, and its indices follow it.
fn split_off_address(op: Op, b: &mut Builder<'_>, position: usize, is_scalar: bool) -> Option<()> {
    let cx = b.cx();
    let base = op.operand(b, position);
    let ty = base.ty(b).as_memref(cx)?;
    let rank = ty.shape.len();
    let indices = op.operands(b).slice(position + 1..position + 1 + rank);
    let offsets: mixed::MixedList = indices.map(|index| FoldResult::of(b, index)).collect();
    let ones: mixed::MixedList = (0..rank).map(|_| mixed::index(cx, 1)).collect();
    let is_inside =
        |(offset, &size): (&FoldResult, &i64)| offset.as_i64(b).is_none_or(|at| at >= 0 && (size < 0 || at < size));
    (offsets.iter().any(|offset| offset.as_i64(b) != Some(0)) && offsets.iter().zip(ty.shape).all(is_inside))
        .then_some(())?;
    let mut slice = Slice { offsets, sizes: ones.clone(), strides: ones };
    SubViewOp::infer_type(cx, ty, &slice, &vec![false; rank])?;
    if !is_scalar {
        let metadata = ExtractStridedMetadataOp::build(b, base);
        for (dim, size) in metadata.sizes(b).to_list().into_iter().enumerate() {
            let size = if ty.shape[dim] < 0 { size.into() } else { mixed::index(cx, ty.shape[dim]) };
            slice.sizes[dim] = apply(b, symbol(0) - symbol(1), &[size, slice.offsets[dim]]);
        }
    }
    let view_type = SubViewOp::infer_type(cx, ty, &slice, &vec![false; rank]).expect("sizes do not decide that");
    let view = SubViewOp::with_slice(b, view_type, base, &slice).result(b);
    let zero = arith::ConstantOp::index(b, 0);
    b.set_operand(op, position, view);
    (1..=rank).for_each(|dim| b.set_operand(op, position + dim, zero));
    Some(())
}
