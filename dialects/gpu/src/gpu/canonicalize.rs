//! The dialect's canonicalizations.

use tessir_engine::arena::ValueList;
use tessir_engine::interfaces::EffectKind;
use tessir_engine::*;

use super::{AllocOp, BarrierOp, LaunchOp, MemcpyOp, WaitOp};
use tessir_core_dialects::{arith, memref};

/// Along an axis of size 1, the ID is 0.
pub(super) fn fix_ids(op: LaunchOp, b: &mut Builder<'_>) -> Option<()> {
    let entry = op.body_region(b).entry(b)?;
    let sizes = [op.grid_size(b), op.block_size(b)].concat();
    let is_fixed = |&(id, size): &(Value, Value)| size.constant_i64(b) == Some(1) && !id.is_unused(b);
    let ids: ValueList = entry.args(b).zip(sizes).filter(is_fixed).map(|(id, _)| id).collect();
    let start = ids.first().map(|_| Position::start(b, entry))?;
    let zero = arith::ConstantOp::index(&mut b.at(start), 0);
    for id in ids {
        b.replace_uses(id, zero);
    }
    Some(())
}

pub(super) fn merge_barriers(op: BarrierOp, b: &mut Builder<'_>) -> Option<()> {
    op.next(b)?.is::<BarrierOp>(b).then(|| b.erase(*op))
}

/// The token of a `gpu.wait` that waits for nothing is ready at once.
pub(super) fn drop_ready_tokens(op: WaitOp, b: &mut Builder<'_>) -> Option<()> {
    let is_ready = |token: Value| token.defined_by::<WaitOp>(b).is_some_and(|wait| wait.operands(b).is_empty());
    let kept: ValueList = op.dependencies(b).filter(|&token| !is_ready(token)).collect();
    (kept.len() < op.dependencies(b).len()).then(|| b.set_operands(*op, &kept))
}

pub(super) fn remove_wait(op: WaitOp, b: &mut Builder<'_>) -> Option<()> {
    match (&op.dependencies(b).to_list()[..], op.async_token(b)) {
        ([], None) => b.erase(*op),
        (&[only], Some(token)) if only != token => b.replace_op(*op, &[only]),
        (_, Some(token)) if token.is_unused(b) => b.erase(*op),
        _ => return None,
    }
    Some(())
}

/// A dynamic dimension of new memory is the size that was asked for.
pub(super) fn forward_sizes(op: AllocOp, b: &mut Builder<'_>) -> Option<()> {
    let shape = op.memref(b).ty(b).shape(b.cx())?;
    let size_of = |user: Op| {
        let index = usize::try_from(user.cast::<memref::DimOp>(b)?.operand(b, 1).constant_i64(b)?).ok()?;
        let position =
            (*shape.get(index)? == DYNAMIC).then(|| shape[..index].iter().filter(|&&size| size == DYNAMIC).count())?;
        Some((user, op.dynamic_sizes(b).get(position)?))
    };
    let known: Vec<(Op, Value)> = op.memref(b).users(b).filter_map(size_of).collect();
    known.iter().for_each(|&(dim, size)| b.replace_op(dim, &[size]));
    known.first().map(drop)
}

/// Whether all that `op` does is the effect `kind` on `value`.
fn only_does(ir: &Body, op: Op, kind: EffectKind, value: Value) -> bool {
    let mut found = false;
    let is_it = |_: &Body, _, effect: Effect| {
        found = true;
        effect.kind == kind && effect.value == Some(value)
    };
    op.all_effects(ir, is_it) && found
}

/// A copy to new memory that is only freed afterwards does nothing.
pub(super) fn remove_unread_copy(op: MemcpyOp, b: &mut Builder<'_>) -> Option<()> {
    let target = op.dst(b);
    let tokens = op.dependencies(b).to_list();
    let is_unread = only_does(b, target.defining_op(b)?, EffectKind::Allocate, target)
        && target.users(b).all(|user| user == *op || only_does(b, user, EffectKind::Free, target));
    (is_unread && tokens.len() == op.results(b).len()).then(|| b.replace_op(*op, &tokens))
}
