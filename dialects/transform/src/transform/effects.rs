//! Which handles an op consumes.

use tessir_engine::interfaces::{EffectKind, MemoryEffects};
use tessir_engine::{Block, Body, Effect, Op, OpKind, Result, Scope, Traits, Value};

use super::{ApplyConversionPatternsOp, ConversionPart, DIALECT, IncludeOp, NamedSequenceOp, PatternSource};

/// For an op whose region gets its operands: it consumes those whose arguments are consumed there.
pub(super) const FOLLOWS_REGION: MemoryEffects = MemoryEffects(|ir, op, report| {
    let arguments = op.region(ir, 0).args(ir);
    for (operand, argument) in op.operands(ir).zip(arguments) {
        if argument.users(ir).any(|user| tessir_engine::recurse(|| frees(ir, user, argument))) {
            report(Effect { kind: EffectKind::Free, value: Some(operand) });
        }
    }
});

pub(super) const CONSUMES_UNLESS_PRESERVED: MemoryEffects = MemoryEffects(|ir, op, report| {
    let op = ApplyConversionPatternsOp::wrap(op);
    if !op.preserve_handles(ir) {
        report(Effect { kind: EffectKind::Free, value: Some(op.target(ir)) });
    }
    report(Effect { kind: EffectKind::Write, value: None });
});

fn frees(ir: &Body, op: Op, handle: Value) -> bool {
    let mut is_freed = false;
    op.own_effects(ir, &mut |effect| is_freed |= effect == Effect { kind: EffectKind::Free, value: Some(handle) });
    is_freed
}

/// The handles that `op` says it consumes. For `transform.include`, the sequence that it names says so instead.
pub fn consumed_operands(ir: &Body, op: Op) -> Vec<Value> {
    let mut consumed = Vec::new();
    op.own_effects(ir, &mut |effect| consumed.extend(effect.value.filter(|_| effect.kind == EffectKind::Free)));
    consumed
}

/// The ops that consume `handle`, in no particular order.
pub fn consumers(ir: &Scope<'_>, handle: Value) -> Vec<Op> {
    let is_consuming = |user: Op, position: usize| match user.cast::<IncludeOp>(ir) {
        Some(include) => ir.lookup(user, include.target(ir)).is_some_and(|found| {
            found.op.cast::<NamedSequenceOp>(found.ir).is_some_and(|callee| callee.consumes(found.ir, position))
        }),
        None => frees(ir, user, handle),
    };
    handle.uses(ir).filter(|found| is_consuming(found.op, found.index)).map(|found| found.op).collect()
}

/// Checks that no argument of `block`, and no result of its ops, is consumed twice. `owner` makes the error about an
/// argument.
pub fn check_single_consumers(ir: &Scope<'_>, block: Block, owner: Op) -> Result {
    let arguments = block.args(ir).map(|argument| (owner, "argument", argument));
    let results = block.ops(ir).flat_map(|op| op.results(ir).map(move |result| (op, "result", result)));
    for (op, role, handle) in arguments.chain(results) {
        if let [.., second, first] = consumers(ir, handle)[..] {
            let error = op.error(ir, format_args!("has its {role} #{} consumed twice", handle.position(ir)));
            return Err(error.with_note(first.location(ir), "here").with_note(second.location(ir), "and here"));
        }
    }
    Ok(())
}

/// Whether `op` can be a step of a sequence.
pub fn is_transform_op(ir: &Body, op: Op) -> bool {
    op.def(ir).dialect() == &DIALECT
        && !op.has(ir, Traits::TERMINATOR)
        && op.interface::<PatternSource>(ir).is_none()
        && op.interface::<ConversionPart>(ir).is_none()
}
