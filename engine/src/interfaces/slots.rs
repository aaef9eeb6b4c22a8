//! Memory slots: allocations that only known loads and stores touch, which can become values or smaller allocations.

use crate::{Body, Builder, Op, Type, Value, interface};

/// Memory that holds one value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct MemorySlot {
    /// The value through which it is reached.
    pub pointer: Value,
    /// The type of what it holds.
    pub content: Type,
}

/// For an op that does nothing but allocate, where `--mem2reg` may replace the memory by values.
pub struct PromotableSlot {
    /// The slot that the op allocates, if it is one.
    pub slot: fn(&Body, Op) -> Option<MemorySlot>,
    /// Builds what a slot of a type holds before the first store.
    pub undefined: fn(&mut Builder<'_>, Type) -> Value,
}

/// What an op does with a slot.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum SlotUse {
    /// Its one result is what the slot holds.
    Load,
    /// It has no results, and the slot then holds the operand at this position.
    Store(usize),
    /// It only says something about the slot, and goes with it. Only other such ops use its results.
    Marker,
}

/// For an op that uses a [`PromotableSlot`]: what it does with it, if that is all that it does.
pub struct SlotAccess(pub fn(&Body, Op, MemorySlot) -> Option<SlotUse>);

/// For an op that does nothing but allocate, where `--sroa` may allocate each part by itself.
pub struct SplittableSlot {
    /// The pointer to the whole, if it is worth splitting.
    pub pointer: fn(&Body, Op) -> Option<Value>,
    /// Builds an allocation of the part with a number, and returns the pointer to it.
    pub allocate_part: fn(&mut Builder<'_>, Op, usize) -> Value,
}

/// For an op that uses a [`SplittableSlot`].
pub struct PartAccess {
    /// The number of the one part that the op touches through a pointer, if it does nothing else with the pointer.
    pub part: fn(&Body, Op, Value) -> Option<usize>,
    /// Makes the op use a pointer to just that part.
    pub redirect: fn(&mut Body, Op, Value),
}

interface!(PromotableSlot);
interface!(SlotAccess);
interface!(SplittableSlot);
interface!(PartAccess);
