//! What inlining does to the stack. A callee gives its stack memory back when it returns, and a copy of it does not.

use tessir_engine::analysis::Cycles;
use tessir_engine::interfaces::Loop;
use tessir_engine::{Block, Body, Call, Inline, Op, Traits};

/// The most bytes that a frame may have after a callee's allocations have joined it.
pub(super) const LARGEST_FRAME: u64 = 256 << 10;
/// So few bytes may join any frame, as they are no more than the spills of the callee's code.
const NEGLIGIBLE: u64 = 256;
/// What allocations of an unknown size count as, so that those of two functions never share a frame.
const UNKNOWN_SIZE: u64 = LARGEST_FRAME / 4 * 3;

/// The stack memory that a function holds until it returns.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    pub(super) is_used: bool,
    /// Whether it can differ between calls: not all is allocated in the first block, from constant operands.
    pub(super) varies: bool,
    known_bytes: u64,
    has_unknown_size: bool,
}

impl Frame {
    /// The frame of the function with the body `ir`.
    pub(super) fn of(ir: &Body) -> Self {
        let mut frame = Self::default();
        for op in ir.walk().filter(|op| op.is_registered(ir)) {
            if let Some(rules) = ir.view().interface(op.def(ir).dialect()) {
                frame.add(ir, op, rules);
            }
        }
        frame
    }

    /// Counts `op`, whose dialect has `rules`.
    pub(super) fn add(&mut self, ir: &Body, op: Op, rules: &Inline) {
        if !(rules.allocates_stack)(ir, op) || op.ancestors(ir).any(|outer| frees_stack(ir, outer)) {
            return;
        }
        self.is_used = true;
        self.varies |= op.block(ir) != ir.entry()
            || op.interface::<Call>(ir).is_some()
            || op.operands(ir).any(|size| size.constant(ir).is_none());
        match (rules.stack_bytes)(ir, op) {
            Some(bytes) => self.known_bytes = self.known_bytes.saturating_add(bytes),
            None => self.has_unknown_size = true,
        }
    }

    fn bytes(self) -> u64 {
        self.known_bytes.saturating_add(if self.has_unknown_size { UNKNOWN_SIZE } else { 0 })
    }

    /// Adds the memory of `callee` if there is room for it, and says whether there was.
    pub(super) fn take_in(&mut self, callee: Self) -> bool {
        let has_room = callee.bytes() <= NEGLIGIBLE || self.bytes().saturating_add(callee.bytes()) <= LARGEST_FRAME;
        if has_room {
            self.known_bytes = self.known_bytes.saturating_add(callee.known_bytes);
            self.has_unknown_size |= callee.has_unknown_size;
        }
        has_room
    }
}

/// Whether stack memory is given back when control leaves `op`. Loops are allocation scopes, but not every
/// lowering frees there.
fn frees_stack(ir: &Body, op: Op) -> bool {
    op.has(ir, Traits::ALLOCATION_SCOPE) && op.interface::<Loop>(ir).is_none()
}

/// Where a call is within the region whose stack memory it would share.
pub(super) enum Place {
    Once,
    /// In a loop. The region starts with this block.
    Repeated(Block),
    /// In a loop whose iterations cannot share memory.
    Parallel,
}

impl Place {
    pub(super) fn of(ir: &Body, call: Op, cycles: &Cycles) -> Self {
        let mut outermost = call;
        let mut repeats = false;
        loop {
            repeats |= outermost.block(ir).is_some_and(|block| cycles.contains(block));
            let Some(parent) = outermost.parent(ir).filter(|&parent| !frees_stack(ir, parent)) else { break };
            if let Some(repeater) = parent.interface::<Loop>(ir) {
                if repeater.is_parallel {
                    return Self::Parallel;
                }
                repeats = true;
            }
            outermost = parent;
        }
        let start = outermost.parent_region(ir).and_then(|region| region.entry(ir));
        start.filter(|_| repeats).map_or(Self::Once, Self::Repeated)
    }
}
