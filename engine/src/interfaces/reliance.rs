//! How far a pass may rely on the body of a function. Every pass that looks across calls asks here.

use crate::{Body, Op, interface};

bitflags::bitflags! {
    /// What holds of a function and the calls of it.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Reliance: u8 {
        /// A call gets what this very body returns: no linker puts another in its place.
        const RESULTS = 1;
        /// The body gets the very operands of a call, and only what its visibility allows can call it.
        const ARGUMENTS = 1 << 1;
        /// A copy of the body does what a call does.
        const COPIES = 1 << 2;
        /// A call returns at most once, unlike one of `setjmp`.
        const SINGLE_RETURN = 1 << 3;
    }
}

/// For a [`Function`](crate::Function) whose linkage or attributes can limit what holds of it.
pub struct BodyReliance(pub fn(&Body, Op) -> Reliance);

interface!(BodyReliance);

impl Op {
    /// What holds of the function that the op defines or declares.
    pub fn reliance(self, ir: &Body) -> Reliance {
        self.interface::<BodyReliance>(ir).map_or(Reliance::all(), |reliance| reliance.0(ir, self))
    }
}
