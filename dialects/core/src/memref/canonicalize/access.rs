//! Patterns for the ops that read and write.

use tessir_engine::{Body, Builder, Position, Type};

use crate::arith::IndexCastOp;
use crate::memref::{CopyOp, DimOp, LoadOp, ReshapeOp};

/// Erases a copy of nothing, or of a buffer to itself.
pub fn erase_idle_copy(op: CopyOp, b: &mut Builder<'_>) -> Option<()> {
    let is_empty = op.operands(b).types().any(|ty| ty.shape(b).is_some_and(|shape| shape.contains(&0)));
    (is_empty || op.source(b) == op.target(b)).then(|| b.erase(*op))
}

/// Whether the index of `op` is within the shape already at `reshape`, and not just after a test in between.
fn can_load_early(ir: &Body, op: DimOp, reshape: ReshapeOp) -> bool {
    const FARTHEST: usize = 64;
    let length = reshape.shape(ir).ty(ir).shape(ir).map_or(0, |shape| shape[0]);
    let following = std::iter::successors(reshape.next(ir), |between| between.next(ir));
    op.index(ir).constant_i64(ir).is_some_and(|index| (0..length).contains(&index))
        || following.take(FARTHEST).take_while(|between| between.always_continues(ir)).any(|between| between == *op)
}

/// Reads a size of a `reshape` from its shape. The load comes right after it, since the shape may change later.
pub fn load_reshaped_dim(op: DimOp, b: &mut Builder<'_>) -> Option<()> {
    let reshape = op.source(b).defined_by::<ReshapeOp>(b)?;
    let index = op.index(b);
    let is_available = if index.parent_block(b) == reshape.block(b) {
        index.defining_op(b).is_none_or(|maker| maker.is_before(b, *reshape))
    } else {
        let outer = index.parent_region(b)?;
        let inner = reshape.parent_region(b)?;
        op.block(b) == reshape.block(b) || outer != inner && outer.contains(b, inner)
    };
    if !is_available || !can_load_early(b, op, reshape) {
        return None;
    }
    let shape = reshape.shape(b);
    let position = Position::after(b, *reshape);
    let b = &mut b.at(position);
    let size = LoadOp::emit(b, shape, &[index]);
    let size = if size.ty(b).is_index() { size } else { IndexCastOp::emit(b, Type::INDEX, size) };
    b.replace_op(*op, &[size]);
    Some(())
}
