//! Patterns for allocations and their scopes.

use smallvec::SmallVec;
use tessir_engine::arena::{OpState, ValueList};
use tessir_engine::{Attr, Body, Builder, Op, Position, Region, RegionFlow, Traits};

use super::{replace_as, with_constant_sizes};
use crate::memref::{AllocOp, AllocaOp, AllocaScopeOp, DeallocOp, ReallocOp, StoreOp, takes_stack};

/// Moves the constant sizes of an `alloc` or `alloca` into its type.
pub fn fold_sizes(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let (ty, sizes) = with_constant_sizes(b, op.result_at(b, 0), op.operand_group(b, AllocOp::DYNAMIC_SIZES))?;
    let (operands, props): (ValueList, SmallVec<[Option<Attr>; 2]>) = (op.operands(b).to_list(), op.props(b).into());
    replace_as(op, b, ty, |b| {
        let new = b.build(&OpState::new(op.def(b)).operands(&operands).results(&[ty]).props(&props));
        b.set_operand_group(new, AllocOp::DYNAMIC_SIZES, &sizes);
        new.result_at(b, 0)
    })
}

/// Erases a buffer that is only written and freed. Of a `realloc`, the freeing of its source remains.
pub fn erase_unread(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let buffer = op.result_at(b, 0);
    let ignores =
        |user: Op| user.is::<DeallocOp>(b) || user.cast::<StoreOp>(b).is_some_and(|store| store.value(b) != buffer);
    if !buffer.users(b).all(ignores) {
        return None;
    }
    let dead: SmallVec<[Op; 8]> = buffer.users(b).chain([op]).collect();
    if let Some(realloc) = op.cast::<ReallocOp>(b) {
        let source = realloc.source(b);
        DeallocOp::build(b, source);
    }
    for op in dead {
        b.erase(op);
    }
    Some(())
}

/// Whether an op of `region` may allocate on the stack of the scope around it.
fn may_allocate(ir: &Body, region: Region) -> bool {
    region.ops(ir).any(|op| {
        takes_stack(ir, op)
            || !op.own_effects(ir, &mut |_| {})
            || !frees_stack(ir, Some(op))
                && tessir_engine::recurse(|| op.local_regions(ir).any(|inner| may_allocate(ir, inner)))
    })
}

/// Whether leaving the regions of `owner`, which is `None` for the function, gives stack memory back. Loops count as
/// allocation scopes, but their lowering frees nothing.
fn frees_stack(ir: &Body, owner: Option<Op>) -> bool {
    owner.is_none_or(|owner| owner.is::<AllocaScopeOp>(ir))
}

/// Whether only the terminator of its region comes after `op`.
fn is_last(ir: &Body, op: Op) -> bool {
    let ends = |next: Op| next.next(ir).is_none() && (next.has(ir, Traits::TERMINATOR) || !next.is_registered(ir));
    op.next(ir).is_some_and(ends) && op.parent_region(ir).is_some_and(|region| region.single_block(ir).is_some())
}

/// Dissolves a scope that allocates nothing, or that ends when the one around it does.
pub fn inline_scope(op: AllocaScopeOp, b: &mut Builder<'_>) -> Option<()> {
    let region = op.body_region(b);
    if !(frees_stack(b, op.parent(b)) && is_last(b, *op)) && may_allocate(b, region) {
        return None;
    }
    let block = region.entry(b)?;
    let terminator = block.last(b)?;
    let results = terminator.operands(b).to_list();
    b.erase(terminator);
    b.inline_block(block, Position::Before(*op), &[]);
    b.replace_op(*op, &results);
    Some(())
}

/// Moves allocations out to the next scope, if nothing runs between the ends of the two. They stay under a
/// condition, which may be what keeps them small or rare.
pub fn hoist_from_scope(op: AllocaScopeOp, b: &mut Builder<'_>) -> Option<()> {
    let mut inner = *op;
    let mut outer = *op;
    while let Some(parent) = outer.parent(b).filter(|parent| !parent.has(b, Traits::ALLOCATION_SCOPE)) {
        if parent.interface::<RegionFlow>(b).is_some_and(|flow| flow.edges(b, parent, parent, &|_| None).count() > 1) {
            return None;
        }
        inner = Some(outer).filter(|&outer| is_last(b, outer))?;
        outer = parent;
    }
    if outer == *op || !is_last(b, outer) || !frees_stack(b, outer.parent(b)) {
        return None;
    }
    let left = inner.parent_region(b)?;
    let is_free = |alloca: &Op| {
        !alloca.operands(b).any(|size| size.parent_region(b).is_some_and(|region| left.contains(b, region)))
    };
    let allocas: SmallVec<[Op; 4]> =
        op.body_region(b).ops(b).filter(|inner| inner.is::<AllocaOp>(b)).filter(is_free).collect();
    allocas.iter().for_each(|&alloca| b.move_op(alloca, Position::Before(outer)));
    allocas.first().map(drop)
}
