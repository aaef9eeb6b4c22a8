//! What an op does besides computing its results.

use crate::def::EffectTarget;
use crate::interfaces::MemoryEffects;
use crate::{Body, Op, Traits, Value};

/// One kind of effect on memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum EffectKind {
    /// Allocates memory.
    Allocate,
    /// Frees memory.
    Free,
    /// Reads memory.
    Read,
    /// Writes memory, or does anything else that can be observed.
    Write,
}

/// An effect, and the value whose memory it acts on if that is known.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Effect {
    /// What is done.
    pub kind: EffectKind,
    /// To what.
    pub value: Option<Value>,
}

impl Op {
    /// Reports the op's effects, without those of the ops in its regions. Returns false if they are unknown.
    #[inline]
    pub fn own_effects(self, ir: &Body, report: &mut dyn FnMut(Effect)) -> bool {
        let def = self.def(ir);
        if def.traits.contains(Traits::NO_EFFECTS) {
            return true;
        }
        let Some(effects) = def.effects else {
            let computed = self.interface::<MemoryEffects>(ir).map(|effects| effects.0(ir, self, report));
            return computed.is_some() || def.traits.contains(Traits::RECURSIVE_EFFECTS);
        };
        for &(kind, target) in effects {
            let values = match target {
                EffectTarget::Operands(group) => self.operand_group(ir, group.into()),
                EffectTarget::Results(group) => self.result_group(ir, group.into()),
                EffectTarget::Anything => {
                    report(Effect { kind, value: None });
                    continue;
                }
            };
            values.for_each(|value| report(Effect { kind, value: Some(value) }));
        }
        true
    }

    /// Whether `holds` is true of the op and, where one has the trait `recursive`, of the ops in its regions.
    #[inline]
    pub(crate) fn holds_deeply(self, ir: &Body, recursive: Traits, holds: &mut dyn FnMut(&Body, Op) -> bool) -> bool {
        if !holds(ir, self) {
            return false;
        }
        let body = self.body(ir);
        !self.has(ir, recursive)
            || crate::recurse(|| {
                self.regions(ir).flat_map(|region| region.ops(body)).all(|op| op.holds_deeply(body, recursive, holds))
            })
    }

    /// Whether all effects of the op and of those in its regions are known, and `accept` is true of each.
    pub fn all_effects(self, ir: &Body, mut accept: impl FnMut(&Body, Op, Effect) -> bool) -> bool {
        self.holds_deeply(ir, Traits::RECURSIVE_EFFECTS, &mut |ir, op| {
            let mut accepted = true;
            op.own_effects(ir, &mut |effect| accepted &= accept(ir, op, effect)) && accepted
        })
    }

    /// Whether the op is known to have no effects.
    #[inline]
    pub fn has_no_effects(self, ir: &Body) -> bool {
        self.has(ir, Traits::NO_EFFECTS) || self.all_effects(ir, |_, _, _| false)
    }

    /// Whether the op could be erased if its results were unused: it only reads, or allocates its own results.
    #[inline]
    pub fn is_removable(self, ir: &Body) -> bool {
        let traits = self.def(ir).traits;
        if traits.intersects(Traits::TERMINATOR | Traits::SYMBOL) {
            return false;
        }
        traits.contains(Traits::NO_EFFECTS)
            || self.all_effects(ir, |ir, op, effect| match effect.kind {
                EffectKind::Read => true,
                EffectKind::Allocate => effect.value.is_some_and(|value| value.defining_op(ir) == Some(op)),
                EffectKind::Free | EffectKind::Write => false,
            })
    }

    /// Whether the op's results are unused and it is [removable](Self::is_removable).
    #[inline]
    pub fn is_dead(self, ir: &Body) -> bool {
        self.is_unused(ir) && self.is_removable(ir)
    }
}
