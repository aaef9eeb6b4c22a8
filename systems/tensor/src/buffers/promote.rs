//! `--promote-buffers-to-stack`: small buffers that stay in their allocation scope, and are not freed, go on the stack.

use tessir_core_dialects::memref::{self, RankOp};
use tessir_engine::analysis::Cycles;
use tessir_engine::interfaces::Loop;
use tessir_engine::interned::element_count;
use tessir_engine::pass::PassOption;
use tessir_engine::*;

use super::Allocation;
use super::aliases::Aliases;
use super::reach::{Depths, allocations};

/// `--promote-buffers-to-stack`.
pub static PROMOTE_BUFFERS_TO_STACK: PassDef =
    PassDef::per_body("promote-buffers-to-stack", "Allocate small buffers on the stack", run)
        .options(&[&MAX_BYTES, &MAX_RANK])
        .builds(&[&memref::DIALECT]);

static MAX_BYTES: PassOption<u64> =
    PassOption::new("max-alloc-size-in-bytes", "1024", "The most bytes of a buffer of static size");
static MAX_RANK: PassOption<u64> =
    PassOption::new("max-rank-of-allocated-memref", "1", "The highest rank of a buffer whose sizes are ranks");

/// The bytes that a value of type `ty` takes in a buffer, if it is a number or is made of numbers.
fn bytes_of(cx: &Context, ty: Type) -> Option<u64> {
    if let Some(vector) = ty.as_vector(cx) {
        let lanes = element_count(vector.shape).filter(|_| !vector.scalable.contains(&true))?;
        return bytes_of(cx, vector.element)?.checked_mul(lanes as u64);
    }
    match ty.as_complex(cx) {
        Some(part) => Some(2 * bytes_of(cx, part)?),
        None => Some(ty.constant_width()?.div_ceil(8).into()),
    }
}

fn is_small(ir: &Body, op: Op, most_bytes: u64, highest_rank: u64) -> Option<bool> {
    let buffer = op.result_at(ir, 0).ty(ir).as_memref(ir)?;
    if buffer.shape.contains(&DYNAMIC) {
        let is_rank = |size: Value| size.defined_by::<RankOp>(ir).is_some();
        return Some(buffer.shape.len() as u64 <= highest_rank && op.operands(ir).all(is_rank));
    }
    Some(bytes_of(ir, buffer.element)?.checked_mul(element_count(buffer.shape)? as u64)? <= most_bytes)
}

/// The op directly in the allocation scope of `op` that is or holds it, if `op` runs at most once in that scope.
fn in_scope(ir: &Body, cycles: &Cycles, mut op: Op, body_is_scope: bool) -> Option<Op> {
    loop {
        op.block(ir).filter(|&block| !cycles.contains(block))?;
        let Some(parent) = op.parent(ir) else { return body_is_scope.then_some(op) };
        if parent.has(ir, Traits::ALLOCATION_SCOPE) {
            return Some(op);
        }
        parent.interface::<RegionFlow>(ir).filter(|_| parent.interface::<Loop>(ir).is_none())?;
        op = parent;
    }
}

fn run(pass: &mut BodyContext<'_>) -> Result {
    let most_bytes = *pass.option(&MAX_BYTES);
    let highest_rank = *pass.option(&MAX_RANK);
    let mut ops = allocations(pass.ir, |allocation| allocation.build_on_stack.is_some())?;
    ops.retain(|&op| is_small(pass.ir, op, most_bytes, highest_rank) == Some(true));
    if ops.is_empty() {
        return Ok(());
    }
    let owner = pass.owner();
    let body_is_scope = owner.op.has(owner.ir, Traits::ALLOCATION_SCOPE);
    let cycles = pass.analysis::<Cycles>();
    let ir = &*pass.ir;
    let aliases = Aliases::new(ir)?;
    let depths = Depths::new(ir);
    let exits = depths.exits(ir, &aliases);
    ops.retain(|&op| {
        let top = in_scope(ir, &cycles, op, body_is_scope);
        top.is_some_and(|top| exits.of(&aliases, op.result_at(ir, 0)) < depths.of_exit(ir, top))
    });
    for op in ops {
        if let Some(build) = op.interface::<Allocation>(pass.ir).and_then(|allocation| allocation.build_on_stack) {
            let b = &mut Builder::before(pass.cx(), pass.ir, op);
            let buffer = build(b, op);
            b.replace_op(op, &[buffer]);
        }
    }
    Ok(())
}
