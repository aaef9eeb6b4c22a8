//! What the verifier has found of a body, and how edits take that back.

use std::sync::atomic::Ordering;

use super::{Body, Event, Op};

bitflags::bitflags! {
    /// What the verifier has found of some ops since their last edit.
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Verdict: u8 {
        /// They are valid, apart from their references to symbols.
        const VERIFIED = 1;
        /// Nothing in them is printed through an alias or depends on the rest of the file.
        const PLAIN = 2;
        /// None has references to symbols to check.
        const NO_SYMBOL_USES = 4;
        /// The ops around them, which may look into their body, have been checked since.
        const SUITS_OWNER = 8;
        /// They have passed the verifier. Unlike `VERIFIED`, this stays if that verdict may not be reused.
        const HAS_PASSED = 128;
    }
}

impl Body {
    /// What is known of the body's own ops.
    #[inline]
    pub(crate) fn verdict(&self) -> Verdict {
        Verdict::from_bits_retain(self.verdict.load(Ordering::Relaxed))
    }

    pub(crate) fn set_verdict(&self, verdict: Verdict) {
        self.verdict.store(verdict.bits(), Ordering::Relaxed);
    }

    /// What is known of the ops of this body and of all those inside it.
    pub(crate) fn tree_verdict(&self) -> Verdict {
        let nested = self.holders().iter().filter(|control| control.is_isolated);
        nested.fold(self.verdict(), |all, control| {
            all & Verdict::from_bits_retain(control.verdict.load(Ordering::Relaxed))
        })
    }

    /// The [`Self::tree_verdict`] of the body of `op`, without reading that body. An edit through `op` clears it.
    #[inline]
    pub(crate) fn verdict_of(&self, op: Op) -> Verdict {
        Verdict::from_bits_retain(self.control(op).map_or(0, |control| control.verdict.load(Ordering::Relaxed)))
    }

    pub(crate) fn set_verdict_of(&self, op: Op, verdict: Verdict) {
        if let Some(control) = self.control(op) {
            control.verdict.store(verdict.bits(), Ordering::Relaxed);
        }
    }

    /// Whether the body has been edited since it was last verified.
    #[inline]
    pub(crate) fn is_changed(&self) -> bool {
        !self.verdict().contains(Verdict::VERIFIED)
    }

    #[inline]
    pub(super) fn mark_changed(&mut self) {
        self.edits = self.edits.wrapping_add(1);
        *self.verdict.get_mut() = 0;
    }

    /// Notes that the op in the row `op` has changed in place.
    #[inline]
    pub(super) fn touch(&mut self, op: u32) {
        self.mark_changed();
        self.record(|ir| Event::Changed(Op(ir.ops.key(op))));
    }

    /// As [`Self::touch`], for a change to what the ops inside `op` are verified against.
    #[inline]
    pub(super) fn touch_header(&mut self, op: Op) {
        self.touch(op.0.index);
        if let Some(Some(child)) = self.child_slot(op) {
            child.mark_changed();
        }
    }
}
