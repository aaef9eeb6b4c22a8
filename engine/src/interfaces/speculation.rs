//! Whether an op may run where the program would not have run it.
//!
//! MLIR calls some ops pure that trap, branch on poison or make a promise. They stay [pure](Op::is_pure) here, because
//! that decides which IR is valid, and a [`Precondition`] keeps them from running too early.

use crate::interfaces::EffectKind;
use crate::{Body, Op, Traits, Value, interface};

/// For an op that is speculatable only in some cases, such as a division by a constant: whether this is one.
pub struct Speculation(pub fn(&Body, Op) -> bool);

/// For a pure op that is undefined on some operands, or makes a promise: whether it is known to be harmless anywhere.
pub struct Precondition(pub fn(&Body, Op, &Defined<'_>) -> bool);

/// Says whether a value is known not to be poison.
pub type Defined<'a> = dyn Fn(Value) -> bool + 'a;

impl Precondition {
    /// For an op that is known to be harmless only where the program has it.
    pub const UNPROVEN: Self = Self(|_, _, _| false);
}

interface!(Speculation);
interface!(Precondition);

fn claims_speculation(ir: &Body, op: Op) -> bool {
    match op.interface::<Speculation>(ir) {
        Some(speculation) => speculation.0(ir, op),
        None => op.def(ir).traits.intersects(Traits::SPECULATABLE | Traits::RECURSIVELY_SPECULATABLE),
    }
}

fn meets_precondition(ir: &Body, op: Op, defined: &Defined<'_>) -> bool {
    match op.interface::<Precondition>(ir) {
        Some(precondition) => precondition.0(ir, op, &|value| value.constant_i64(ir).is_some() || defined(value)),
        None => !op.has(ir, Traits::CONVERGENT),
    }
}

impl Op {
    /// Whether the op has no effects, always ends, and gives results that follow from its operands. It may still have
    /// a [`Precondition`], so it can run earlier only if it is sure to run, or is
    /// [speculatable](Self::is_speculatable).
    pub fn is_pure(self, ir: &Body) -> bool {
        self.has_no_effects(ir) && self.holds_deeply(ir, Traits::RECURSIVELY_SPECULATABLE, &mut claims_speculation)
    }

    /// Whether running the op when the program would not have cannot fail or hang. Its effects are a separate matter.
    pub fn is_speculatable(self, ir: &Body) -> bool {
        self.is_speculatable_given(ir, &|_| false)
    }

    /// As [`Self::is_speculatable`], where more values than constants are known not to be poison.
    pub fn is_speculatable_given(self, ir: &Body, defined: &Defined<'_>) -> bool {
        self.holds_deeply(ir, Traits::RECURSIVELY_SPECULATABLE, &mut |ir, op| {
            claims_speculation(ir, op) && meets_precondition(ir, op, defined)
        })
    }

    /// Whether the next op is sure to run after this one, unlike after a call, an assertion or an endless loop.
    pub fn always_continues(self, ir: &Body) -> bool {
        if self.regions(ir).len() > 0 {
            return self.is_pure(ir);
        }
        self.all_effects(ir, |_, _, effect| effect.kind != EffectKind::Write || effect.value.is_some())
    }
}
