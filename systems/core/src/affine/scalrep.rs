//! `--affine-scalrep`.
//!
//! One walk keeps a short list of the elements whose values are known. A write takes out those that it may change.

use tessir_core_dialects::affine::{self, Access, ValueMap};
use tessir_core_dialects::memref::{AllocOp, AllocaOp, DeallocOp};
use tessir_core_dialects::scf;
use tessir_engine::*;

use super::access::{is_scalar_access, is_vector_access, subscripts};
use super::alias::Arguments;
use super::dependence::{Meeting, Nest};
use super::loops::is_on_code;
use super::parallelize::MAX_DEPTH;
use super::touch::{Aliasing, Touch, touches};

/// Forwards affine stores and loads to later loads of the same element, and erases stores that nothing reads.
pub static AFFINE_SCALREP: PassDef =
    PassDef::per_body("affine-scalrep", "Replace affine loads by the values that were stored or loaded before", run)
        .brings(crate::bounds::extensions);

/// No more elements than this are remembered.
const MAX_KNOWN: usize = 32;
/// An op with more touches is taken to touch all that is known.
const MAX_TOUCHES: usize = 256;

#[derive(Clone)]
struct Known {
    touch: Touch,
    subscripts: ValueMap,
    value: Value,
    /// Whether it is a store of this block that nothing may have read yet.
    is_unread: bool,
}

fn run(pass: &mut BodyContext<'_>) -> Result {
    if !is_on_code(pass) {
        return Ok(());
    }
    let aliasing = Aliasing::new(Arguments::of(pass));
    let ir = &mut *pass.ir;
    let blocks = ir.roots().flat_map(|region| region.blocks(ir));
    let mut pending: Vec<(Block, Vec<Known>, usize)> = blocks.map(|block| (block, Vec::new(), 0)).collect();
    let mut dead = Vec::new();
    while let Some((block, mut known, depth)) = pending.pop() {
        for op in block.ops(ir).collect::<Vec<_>>() {
            if is_scalar_access(ir, op) || is_vector_access(ir, op) {
                access(ir, op, &mut known, &mut dead, &aliasing);
                continue;
            }
            if !known.is_empty() {
                forget(ir, op, &touches(ir, op), &mut known, &aliasing);
            }
            let runs_in_place =
                [affine::ForOp::DEF, affine::IfOp::DEF, scf::ForOp::DEF, scf::IfOp::DEF].contains(&op.def(ir));
            let inherited =
                known.iter().filter(|_| runs_in_place).map(|known| Known { is_unread: false, ..known.clone() });
            let inner = op.local_regions(ir).filter(|_| depth < MAX_DEPTH).flat_map(|region| region.blocks(ir));
            pending.extend(inner.map(|inner| (inner, inherited.clone().collect(), depth + 1)));
        }
    }
    ir.erase_ops(&dead);
    erase_unread_buffers(ir);
    Ok(())
}

fn access(ir: &mut Body, op: Op, known: &mut Vec<Known>, dead: &mut Vec<Op>, aliasing: &Aliasing) {
    let Some(touch) = touches(ir, op).pop() else { return };
    let subscripts = subscripts(ir, op);
    let value = if touch.writes { op.operand(ir, 0) } else { op.result_at(ir, 0) };
    let same = known.iter().position(|known| {
        known.touch.memref == touch.memref && known.subscripts == subscripts && known.value.ty(ir) == value.ty(ir)
    });
    match same {
        Some(same) if !touch.writes => {
            ir.replace_uses(value, known[same].value);
            dead.push(op);
            return;
        }
        Some(same) => dead.extend(Some(known.remove(same)).filter(|old| old.is_unread).map(|old| old.touch.op)),
        None => {}
    }
    forget(ir, op, std::slice::from_ref(&touch), known, aliasing);
    if known.len() == MAX_KNOWN {
        known.remove(0);
    }
    known.push(Known { is_unread: touch.writes, touch, subscripts, value });
}

/// Accounts for `all`, the touches of `op`.
fn forget(ir: &Body, op: Op, all: &[Touch], known: &mut Vec<Known>, aliasing: &Aliasing) {
    known.retain_mut(|known| {
        let meets = |touch: &Touch| {
            let nests = [known.touch.op, op].map(|root| Nest { root, counters: &[], touches: &[] });
            aliasing.conflict(ir, &known.touch, touch)
                && (touch.memref.is_none()
                    || Meeting::of(ir, nests, [&known.touch, touch]).system.is_empty() != Some(true))
        };
        let is_small = all.len() <= MAX_TOUCHES;
        known.is_unread = known.is_unread && is_small && !all.iter().filter(|touch| !touch.writes).any(meets);
        is_small && !all.iter().filter(|touch| touch.writes).any(meets)
    });
}

fn erase_unread_buffers(ir: &mut Body) {
    let buffers = ir.walk().filter(|op| op.is::<AllocOp>(ir) || op.is::<AllocaOp>(ir));
    for alloc in buffers.collect::<Vec<_>>() {
        let buffer = alloc.result_at(ir, 0);
        let only_writes = |user: Op| {
            let is_store = user.is::<affine::StoreOp>(ir) || user.is::<affine::VectorStoreOp>(ir);
            user.is::<DeallocOp>(ir) || is_store && Access::of(ir, user).memref == buffer
        };
        if !buffer.is_unused(ir) && buffer.users(ir).all(only_writes) {
            let all: Vec<Op> = buffer.users(ir).chain([alloc]).collect();
            ir.erase_ops(&all);
        }
    }
}
