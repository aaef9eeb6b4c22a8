//! Keeps deallocation away from the memrefs that a program manages itself.

use tessir_core_dialects::memref::{AllocOp, CopyOp};
use tessir_engine::interfaces::EffectKind;
use tessir_engine::interned::NamedAttr;
use tessir_engine::*;
use tessir_tensor_dialects::bufferization::{DeallocTensorOp, MANUAL_DEALLOCATION, ToBufferOp};
use tessir_tensor_dialects::tensor::dynamic_sizes;

const RESULT_ATTRS: &str = "res_attrs";

/// Marks each allocation, release and returned memref as manual.
pub(super) fn mark(body: &mut BodyContext<'_>) -> Result {
    let ops: Vec<Op> = body.ir.walk().collect();
    for op in ops {
        if op.is::<DeallocTensorOp>(body.ir) {
            body.ir.erase(op);
        } else if let Some(conversion) = op.cast::<ToBufferOp>(body.ir) {
            give_own_copy(&mut Builder::before(body.cx(), body.ir, op), conversion);
        } else {
            set_marks(body.ir, op, true);
        }
    }
    Ok(())
}

pub(super) fn unmark(body: &mut BodyContext<'_>) -> Result {
    let ops: Vec<Op> = body.ir.live_ops().collect();
    ops.into_iter().for_each(|op| set_marks(body.ir, op, false));
    Ok(())
}

fn has_effect(ir: &Body, op: Op, kinds: &[EffectKind]) -> bool {
    let mut found = false;
    op.own_effects(ir, &mut |effect| found |= kinds.contains(&effect.kind));
    found
}

fn set_marks(ir: &mut Body, op: Op, is_manual: bool) {
    let results = match op.interface::<Function>(ir) {
        Some(function) => (function.signature)(ir, op).results.to_vec(),
        None if op.interface::<Call>(ir).is_some() => op.results(ir).types().collect(),
        None => {
            if has_effect(ir, op, &[EffectKind::Allocate, EffectKind::Free]) {
                ir.set_attr(op, MANUAL_DEALLOCATION, is_manual.then_some(Attr::UNIT));
            }
            return;
        }
    };
    if !results.iter().any(|ty| ty.is_memref(ir)) {
        return;
    }
    let old = op.attr(ir, RESULT_ATTRS).and_then(|list| list.as_array(ir)).unwrap_or_default();
    let dict = |(position, ty): (usize, &Type)| {
        let entries = old.get(position).and_then(|dict| dict.as_dict(ir)).unwrap_or_default().iter().copied();
        let mark = (is_manual && ty.is_memref(ir)).then(|| NamedAttr::new(ir, MANUAL_DEALLOCATION, Attr::UNIT));
        let entries: Vec<_> = entries.filter(|entry| !entry.name.is(ir, MANUAL_DEALLOCATION)).chain(mark).collect();
        Attr::dict(ir, &entries)
    };
    let dicts: Vec<Attr> = results.iter().enumerate().map(dict).collect();
    let list = dicts.iter().any(|&dict| dict != Attr::dict(ir, &[])).then(|| Attr::array(ir, &dicts));
    ir.set_attr(op, RESULT_ATTRS, list);
}

/// Whether the program frees `memref` or a view of it, or lets it outlive its block.
fn is_taken_over(ir: &Body, memref: Value) -> bool {
    let mut pending = vec![memref];
    let mut seen = HashSet::default();
    while let Some(view) = pending.pop() {
        for user in view.users(ir).filter(|&user| seen.insert(user)) {
            let holds_memrefs = |value: Value| value.ty(ir).element(ir).is_some_and(|ty| ty.is_memref(ir));
            if user.has(ir, Traits::TERMINATOR)
                || has_effect(ir, user, &[EffectKind::Free])
                || user.operands(ir).any(holds_memrefs)
            {
                return true;
            }
            let arguments = user.local_regions(ir).flat_map(|region| region.args(ir));
            pending.extend(user.results(ir).chain(arguments).filter(|value| value.ty(ir).is_memref(ir)));
        }
    }
    false
}

/// If the program takes over the buffer of a tensor, gives it a copy to manage.
fn give_own_copy(b: &mut Builder<'_>, op: ToBufferOp) {
    let buffer = op.buffer(b);
    let ty = buffer.ty(b);
    let Some(memref) = ty.as_memref(b.cx()).filter(|_| is_taken_over(b, buffer)) else { return };
    let uses: Vec<Use> = buffer.uses(b).collect();
    b.position = Position::after(b, *op);
    let has_symbols = AllocOp::symbol_count(b, memref) > 0;
    let own = if has_symbols { Type::memref(b, memref.shape, memref.element, None, memref.memory_space) } else { ty };
    let sizes = dynamic_sizes(b, buffer);
    let allocation = AllocOp::build(b, own, &sizes, &[]);
    b.set_attr(*allocation, MANUAL_DEALLOCATION, Some(Attr::UNIT));
    let mut copy = allocation.memref(b);
    CopyOp::build(b, buffer, copy);
    if has_symbols {
        copy = tessir_core_dialects::memref::CastOp::emit(b, ty, copy);
    }
    op.set_read_only(b, true);
    for used in uses {
        b.set_operand(used.op, used.index, copy);
    }
}
