//! How the passes over buffers know ops. [`RegionFlow`](tessir_engine::RegionFlow), [`Branch`](tessir_engine::Branch)
//! and [`Call`](tessir_engine::Call) tell them the rest.

use tessir_engine::arena::ValueList;
use tessir_engine::interfaces::BuildBranch;
use tessir_engine::{Body, Builder, Op, Value, interface};

/// Which buffer a memref views.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Origin {
    /// That of this memref.
    View(Value),
    /// That of one of these memrefs, or else one that the op allocates.
    OneOf(ValueList),
    /// One that the function did not allocate, such as a global.
    External,
}

/// For an op with memref results: the [`Origin`] of the one at a position. Without it, a result that the op does not
/// allocate may view any of its operands, or anything external. A dialect promises it by
/// [`HasViewFlow`](tessir_core_dialects::promises::HasViewFlow).
#[derive(Clone, Copy)]
pub struct ViewFlow(pub fn(&Body, Op, usize) -> Origin);

/// For an op whose first result is a buffer that it allocates. A dialect promises it by
/// [`HasAllocation`](tessir_core_dialects::promises::HasAllocation).
#[derive(Clone, Copy)]
pub struct Allocation {
    /// Whether `memref.dealloc` frees the buffer. Deallocation leaves any other alone.
    pub is_on_heap: bool,
    /// Whether the buffer's contents start undefined, so that one can serve all iterations of a loop.
    pub leaves_loops: bool,
    /// Whether the op may also run where the program would not have run it.
    pub leaves_branches: bool,
    /// Builds an allocation of the same type on the stack.
    pub build_on_stack: Option<fn(&mut Builder<'_>, Op) -> Value>,
}

/// What deallocation needs to know of an op. A dialect promises it by
/// [`Deallocates`](tessir_core_dialects::promises::Deallocates).
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Deallocation {
    /// It is a terminator after which the buffers of its block are not used, though it is not like a return.
    Exit,
    /// It has several successors. Buffers are freed on the way to each in a new block, which this function ends.
    Branch(BuildBranch),
    /// Its result is one of two memrefs. The function gives an `i1`, the memref if that is true, and the other.
    Choice(fn(&Body, Op) -> [Value; 3]),
}

interface!(ViewFlow);
interface!(Allocation);
interface!(Deallocation);
