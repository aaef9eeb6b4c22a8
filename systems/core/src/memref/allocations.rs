//! Moving allocations to other kinds of memory, and erasing those that nothing reads.

use tessir_core_dialects::memref::{AllocOp, AllocaOp, CollapseShapeOp, DeallocOp, ExpandShapeOp, SubViewOp};
use tessir_engine::interfaces::{EffectKind, Loop};
use tessir_engine::interned::element_count;
use tessir_engine::*;
use tessir_vector_dialects::vector::{Transfer, TransferReadOp, TransferWriteOp};

use crate::affine::alias::Arguments;
use crate::scf::accesses::{accesses, may_conflict};

/// How many ops before a read are searched for the write that it sees.
const MOST_STEPS: usize = 128;

/// Makes `op` allocate on the stack, if its block frees it and it has fewer than `limit` bytes, where there is a limit.
pub fn move_to_stack(op: AllocOp, b: &mut Builder<'_>, limit: Option<i64>) -> Option<()> {
    let memref = op.memref(b);
    let ty = memref.ty(b).as_memref(b.cx())?;
    if let Some(limit) = limit {
        let bytes = interned::DenseElements::element_size(b, ty.element.element_or_self(b))?;
        let lanes = ty.element.shape(b).map_or(Some(1), element_count)?;
        element_count(ty.shape)?.checked_mul(lanes)?.checked_mul(bytes as i64).filter(|&size| size < limit)?;
    }
    let release = memref.users(b).find(|user| user.is::<DeallocOp>(b) && user.block(b) == op.block(b))?;
    let props: Vec<_> = op.props_for(b, AllocaOp::DEF).collect();
    b.erase(release);
    b.morph(*op, AllocaOp::DEF, &props);
    Some(())
}

/// Checks that one global can stand for all the buffers that `op` makes. `function` is the one that it is in.
///
/// # Errors
/// If its shape is not static, or two of its buffers that are read may be in use at once.
pub fn check_can_be_global(ir: &Body, op: AllocaOp, function: Option<Ident>) -> Result<(), &'static str> {
    let memref = op.memref(ir);
    if !op.operands(ir).is_empty() {
        return Err("its shape is not static");
    }
    // In another memory space, each group of a GPU's threads has its own global.
    let is_parallel = op.ancestors(ir).any(|outer| outer.interface::<Loop>(ir).is_some_and(|rules| rules.is_parallel));
    let is_shared = is_parallel && memref.ty(ir).memory_space(ir).is_none();
    let callee = function.map(|name| interfaces::Callee::Symbol(Attr::symbol(name)));
    let is_recursive =
        || ir.walk().any(|op| op.interface::<Call>(ir).is_some_and(|call| Some((call.callee)(ir, op)) == callee));
    if (is_shared || is_recursive()) && unread_users(ir, memref).is_none() {
        return Err("it is in a parallel loop or a recursive function, so several of its buffers exist at once");
    }
    Ok(())
}

/// All ops that use `memref` or a view of it, if they do nothing but write or free it.
fn unread_users(ir: &Body, memref: Value) -> Option<Vec<Op>> {
    let mut views = vec![memref];
    let mut users = Vec::new();
    let mut seen = HashSet::default();
    while let Some(view) = views.pop() {
        for user in view.users(ir) {
            let is_view = user.is::<SubViewOp>(ir) || user.is::<ExpandShapeOp>(ir) || user.is::<CollapseShapeOp>(ir);
            let only_writes = || {
                let is_harmless =
                    |_: &Body, _, effect: Effect| (effect.kind == EffectKind::Read) != (effect.value == Some(view));
                user.results(ir).is_empty()
                    && user.block(ir).and_then(|block| block.terminator(ir)) != Some(user)
                    && user.all_effects(ir, |ir, op, effect| effect.value.is_some() && is_harmless(ir, op, effect))
            };
            (is_view || only_writes()).then_some(())?;
            if seen.insert(user) {
                users.push(user);
                views.extend(user.results(ir));
            }
        }
    }
    users.retain(|user| user.ancestors(ir).all(|outer| !seen.contains(&outer)));
    Some(users)
}

/// The vector that an earlier write of the same block has put just where `read` looks.
fn written_vector(ir: &Body, read: Op) -> Option<Value> {
    let is_plain = |transfer: &Transfer| {
        !transfer.is_on_tensor(ir)
            && !transfer.is_masked(ir)
            && transfer.mask(ir).is_none()
            && !transfer.may_leave_bounds(ir)
    };
    let wanted = Transfer::of(ir, read).filter(is_plain)?;
    let reading = accesses(ir, [read]);
    let earlier = std::iter::successors(read.prev(ir), |op| op.prev(ir)).take(MOST_STEPS);
    let mut writers = earlier.filter(|&op| may_conflict(ir, &reading, &accesses(ir, [op]), Arguments::MayOverlap));
    let write = Transfer::of(ir, *writers.next()?.cast::<TransferWriteOp>(ir)?).filter(is_plain)?;
    let is_same = write.base(ir) == wanted.base(ir)
        && write.indices(ir).eq(wanted.indices(ir))
        && write.permutation_map(ir) == wanted.permutation_map(ir)
        && write.vector(ir).ty(ir) == wanted.vector(ir).ty(ir);
    is_same.then(|| write.vector(ir))
}

/// Replaces the transfers among `ops` that read what was just written, and then erases the allocations among them that
/// nothing reads, with their stores.
pub fn erase_dead_allocations(ir: &mut Body, ops: &[Op]) {
    for &op in ops {
        if let Some(vector) = op.is::<TransferReadOp>(ir).then(|| written_vector(ir, op)).flatten() {
            ir.replace_op(op, &[vector]);
        }
    }
    for &op in ops.iter().rev() {
        if op.is_live(ir)
            && (op.is::<AllocOp>(ir) || op.is::<AllocaOp>(ir))
            && let Some(mut users) = unread_users(ir, op.result_at(ir, 0))
        {
            users.push(op);
            ir.erase_ops(&users);
        }
    }
}
