//! Inlining that keeps dimensions and symbols valid.

use tessir_engine::interfaces::CallSite;
use tessir_engine::{Inline, Op, Traits, Value};

use super::validity::{Role, Roles, counted_loop};
use super::{
    ApplyOp, DIALECT, DelinearizeIndexOp, LinearizeIndexOp, LoadOp, StoreOp, VectorLoadOp, VectorStoreOp, YieldOp,
};

pub(super) const RULES: Inline = Inline { accepts, copies, ..Inline::ALWAYS };

/// An affine loop or conditional takes only affine accesses and ops without effects.
fn accepts(site: &CallSite<'_>) -> bool {
    let ir = site.callee_body();
    let is_access =
        |op: Op| op.is::<LoadOp>(ir) || op.is::<StoreOp>(ir) || op.is::<VectorLoadOp>(ir) || op.is::<VectorStoreOp>(ir);
    let is_plain = |op: Op| !op.has(ir, Traits::RECURSIVE_EFFECTS) && op.has_no_effects(ir);
    ir.roots().flat_map(|region| region.ops(ir)).all(|op| is_access(op) || is_plain(op))
}

/// The role that `value`, of the callee, is sure to have in the copy.
fn role_after(site: &CallSite<'_>, value: Value) -> Role {
    let ir = site.callee_body();
    let caller = site.call.ir;
    match value.defining_op(ir) {
        Some(op) if op.has(ir, Traits::CONSTANT) => Role::Symbol,
        // Its own operands are checked in their turn.
        Some(op) if op.is::<ApplyOp>(ir) => Role::Dim,
        None if value.owner_block(ir) == ir.entry() => {
            Roles::in_block(caller, site.call.op.block(caller)).estimate(caller, site.arguments.at(value.position(ir)))
        }
        None if counted_loop(ir, value).is_some() => Role::Dim,
        _ => Role::Neither,
    }
}

fn copies(site: &CallSite<'_>, op: Op) -> bool {
    let ir = site.callee_body();
    let parent = site.parent.op.def(site.parent.ir);
    if parent.traits.contains(Traits::AFFINE_SCOPE) {
        return true;
    }
    let takes_any = op.is::<YieldOp>(ir) || op.is::<LinearizeIndexOp>(ir) || op.is::<DelinearizeIndexOp>(ir);
    let stored = usize::from(op.is::<StoreOp>(ir));
    // The symbols of an op's one map are its last operands. Of other ops, any operand may be a symbol.
    let map = op.attr(ir, "map").and_then(|map| map.as_affine_map(ir));
    let first_symbol = map.map_or(0, |map| op.operands(ir).len().saturating_sub(map.num_symbols() as usize));
    let stays_valid = |(index, value): (usize, Value)| {
        !value.ty(ir).is_index()
            || role_after(site, value) >= if index < first_symbol { Role::Dim } else { Role::Symbol }
    };
    parent.dialect() == &DIALECT && (takes_any || op.operands(ir).enumerate().skip(stored).all(stays_valid))
}
