//! Shrinking a temporary buffer to what one iteration uses of it.

use tessir_core_dialects::affine::{ForOp, StoreOp};
use tessir_core_dialects::memref::{AllocOp, AllocaOp, DeallocOp};
use tessir_engine::*;

use crate::affine::access::{is_scalar_access, memref_position, minus, redirect, subscripts};
use crate::affine::alias::Arguments;
use crate::affine::dependence::{Meeting, Nest, check_pairs};
use crate::affine::footprint::{Footprint, Span};
use crate::affine::loops::counter;
use crate::affine::touch::{Aliasing, Touch, touches};

/// A buffer with more loads and stores keeps its size.
const MAX_ACCESSES: usize = 64;

/// Where small buffers go.
pub struct Fast {
    pub space: u32,
    pub bytes: u64,
}

pub fn shrink(cx: &Context, ir: &mut Body, buffer: Value, fast: &Fast) -> Option<()> {
    buffer.is_live(ir).then_some(())?;
    let alloc = buffer.defining_op(ir).filter(|op| op.is::<AllocOp>(ir) || op.is::<AllocaOp>(ir))?;
    let old = buffer.ty(ir).as_memref(cx).filter(|memref| memref.layout.is_none())?;
    let accesses: Vec<Op> = buffer.users(ir).filter(|user| !user.is::<DeallocOp>(ir)).take(MAX_ACCESSES + 1).collect();
    let is_access = |&op: &Op| is_scalar_access(ir, op) && op.operand(ir, memref_position(ir, op)) == buffer;
    (accesses.len() <= MAX_ACCESSES && accesses.iter().all(is_access)).then_some(())?;
    let mut around: Vec<Op> = accesses.first()?.ancestors(ir).take_while(|&op| Some(op) != alloc.parent(ir)).collect();
    around.reverse();
    (around.first()?.block(ir) == alloc.block(ir)).then_some(())?;
    let is_common = |op: &&Op| accesses.iter().all(|&access| op.contains(ir, access));
    let loops: Vec<ForOp> = around.iter().take_while(is_common).map_while(|op| op.cast(ir)).collect();
    let depth = (1..=loops.len()).rev().find(|&depth| carries_nothing(ir, &loops[..depth], buffer, &accesses))?;
    let body = loops[depth - 1].body_block(ir);
    let footprint = Footprint::of(ir, Span { first: body.first(ir)?, last: body.last(ir)? }, &accesses)?;
    (footprint.sizes != old.shape).then_some(())?;
    let is_small = fast.space != 0 && footprint.bytes(cx, old.element).is_some_and(|bytes| bytes <= fast.bytes);
    let space = if is_small { Some(Attr::int(cx, Type::I64, fast.space.into())) } else { old.memory_space };
    for access in accesses {
        redirect(ir, access, buffer, &minus(&subscripts(ir, access), &footprint.start));
    }
    ir.set_operand_group(alloc, AllocOp::DYNAMIC_SIZES, &[]);
    ir.set_type(buffer, Type::memref(cx, &footprint.sizes, old.element, None, space));
    Some(())
}

/// Whether no iteration of `loops` loads what another has stored.
fn carries_nothing(ir: &Body, loops: &[ForOp], buffer: Value, accesses: &[Op]) -> bool {
    let root = *loops[0];
    let own: Vec<Touch> = touches(ir, root).into_iter().filter(|touch| touch.memref == Some(buffer)).collect();
    let innermost = Some(*loops[loops.len() - 1]);
    let is_stored_first = |load: &Touch| {
        let covers = |store: &Touch| {
            store.op.is::<StoreOp>(ir)
                && store.op.parent(ir) == innermost
                && store.is_like(load)
                && Span::of(store.op).holder(ir, load.op).is_some_and(|holder| store.op.is_before(ir, holder))
        };
        load.writes || own.iter().any(covers)
    };
    let counters: Vec<Value> = loops.iter().map(|&op| counter(op, ir)).collect();
    let nest = Nest { root, counters: &counters, touches: &own };
    let aliasing = Aliasing::new(Arguments::MayOverlap);
    own.len() == accesses.len()
        && (own.iter().all(is_stored_first)
            || check_pairs(
                ir,
                [nest; 2],
                &aliasing,
                |first, second| !first.writes || second.writes,
                Meeting::may_differ,
            )
            .is_ok())
}
