//! Frees the stack memory of loops and scopes, which as plain blocks would keep it until the function returns.

use tessir_core_dialects::memref::{self, AllocaScopeOp};
use tessir_core_dialects::regions::{only_block, terminator_of};
use tessir_core_dialects::scf;
use tessir_engine::interfaces::Loop;
use tessir_engine::*;
use tessir_llvm_dialects::llvm;

use crate::escape::{Escapes, can_hold_address, is_small_allocation};

/// Prepares the loops of `ir` to become branches. A small allocation moves before them, and for any other the
/// stack is reset after each iteration.
pub(super) fn reclaim(cx: &Context, ir: &mut Body) {
    let is_relevant = |op: &Op| is_allocation(ir, *op) || op.is::<AllocaScopeOp>(ir);
    if !ir.live_ops().any(|op| is_relevant(&op)) {
        return;
    }
    let ops: Vec<Op> = ir.walk().filter(is_relevant).collect();
    let (scopes, allocations): (Vec<Op>, Vec<Op>) = ops.into_iter().partition(|op| op.is::<AllocaScopeOp>(ir));
    let mut growing = Vec::new();
    let mut outlived = HashSet::default();
    for op in allocations {
        let regions = loop_regions(ir, op);
        let (Some(&innermost), Some(outermost)) = (regions.first(), regions.last().and_then(|last| last.op(ir))) else {
            continue;
        };
        let escapes = Escapes::of(ir, op, &|ty| can_hold_address(ir, ty));
        let is_scoped = innermost.op(ir).is_some_and(|owner| owner.has(ir, Traits::ALLOCATION_SCOPE));
        // Any function may keep a plain pointer, and a lowered one may be a descriptor's, which no scope frees.
        let may_be_kept = match op.is::<llvm::AllocaOp>(ir) {
            true => escapes.is_hidden || !is_scoped,
            false => escapes.is_hidden && !is_scoped,
        };
        if escapes.is_yielded || may_be_kept {
            outlived.extend(regions);
        } else if is_small_allocation(ir, op) && escapes.arguments.is_empty() {
            ir.move_op(op, Position::Before(outermost));
        } else {
            growing.push(innermost);
        }
    }
    for region in growing {
        if outlived.insert(region) {
            reset_after(cx, ir, only_block(ir, region));
        }
    }
    // Dissolving an inner scope puts its ops in the outer one.
    for scope in scopes.into_iter().rev().map(AllocaScopeOp::wrap) {
        if scope.body_region(ir).ops(ir).any(|op| is_structured(ir, op)) {
            dissolve(cx, ir, scope);
        }
    }
}

fn is_allocation(ir: &Body, op: Op) -> bool {
    op.is::<memref::AllocaOp>(ir) || op.is::<llvm::AllocaOp>(ir)
}

fn is_structured(ir: &Body, op: Op) -> bool {
    op.def(ir).dialect() == &scf::DIALECT
}

/// The regions of the loops around `op`, innermost first, up to the first op of another dialect.
fn loop_regions(ir: &Body, op: Op) -> Vec<Region> {
    std::iter::successors(op.parent_region(ir), |region| region.parent(ir))
        .map_while(|region| Some((region, region.op(ir).filter(|&owner| is_structured(ir, owner))?)))
        .filter(|(_, owner)| owner.interface::<Loop>(ir).is_some())
        .map(|(region, _)| region)
        .collect()
}

/// Frees at the end of `block` what it has allocated.
fn reset_after(cx: &Context, ir: &mut Body, block: Block) {
    let end = terminator_of(ir, block);
    let start = Position::start(ir, block);
    let b = &mut Builder::before(cx, ir, end);
    let saved = llvm::StackSaveOp::emit(&mut b.at(start), llvm::pointer(cx, 0));
    llvm::StackRestoreOp::build(b, saved);
}

/// Replaces a scope, which can have only one block, by its ops.
fn dissolve(cx: &Context, ir: &mut Body, scope: AllocaScopeOp) {
    let block = only_block(ir, scope.body_region(ir));
    // The descriptor of an unranked memref may be on the stack, and must outlast the scope.
    if !scope.results(ir).types().any(|ty| ty.is_memref(ir) && ty.shape(ir).is_none()) {
        reset_after(cx, ir, block);
    }
    let end = terminator_of(ir, block);
    let results = end.operands(ir).to_list();
    ir.erase(end);
    ir.inline_block(block, Position::Before(*scope), &[]);
    ir.replace_op(*scope, &results);
}
