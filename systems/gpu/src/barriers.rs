//! Erasing the barriers that order nothing.

use tessir_core_systems::affine::alias::Arguments;
use tessir_core_systems::scf::accesses::{Access, accesses, may_conflict};
use tessir_engine::interfaces::Loop;
use tessir_engine::{Block, Body, Builder, Op};
use tessir_gpu_dialects::gpu::{BarrierOp, LaunchOp};

#[derive(Clone, Copy)]
enum Direction {
    Back,
    Forward,
}

impl Direction {
    fn step(self, ir: &Body, op: Op) -> Option<Op> {
        match self {
            Self::Back => op.prev(ir),
            Self::Forward => op.next(ir),
        }
    }

    /// The op that control meets first when it goes round the loop whose body is `block`.
    fn restart(self, ir: &Body, block: Block) -> Option<Op> {
        match self {
            Self::Back => block.last(ir),
            Self::Forward => block.first(ir),
        }
    }
}

/// Adds the accesses from `start` up to a barrier of the same block, and says whether there is one.
fn scan(ir: &Body, start: Option<Op>, direction: Direction, found: &mut Vec<Access>) -> bool {
    for op in std::iter::successors(start, |&op| direction.step(ir, op)) {
        if op.is::<BarrierOp>(ir) {
            return true;
        }
        found.extend(accesses(ir, [op]).into_iter().filter(|access| !access.op.is::<BarrierOp>(ir)));
    }
    false
}

/// The accesses that may happen between `barrier` and the next one, or the end of its launch. `None` if not known.
fn reach(ir: &Body, barrier: Op, direction: Direction) -> Option<Vec<Access>> {
    let mut found = Vec::new();
    let mut op = barrier;
    while !scan(ir, direction.step(ir, op), direction, &mut found) {
        let block = op.parent_region(ir)?.single_block(ir)?;
        op = op.parent(ir)?;
        if op.is::<LaunchOp>(ir) {
            break;
        }
        let is_loop = op.interface::<Loop>(ir).is_some();
        if is_loop && op.regions(ir).len() == 1 {
            scan(ir, direction.restart(ir, block), direction, &mut found);
        } else if !op.is::<tessir_core_dialects::scf::IfOp>(ir) {
            found.extend(accesses(ir, [op]).into_iter().filter(|access| !access.op.is::<BarrierOp>(ir)));
        }
    }
    Some(found)
}

/// Erases a barrier if nothing between it and the one before can conflict with anything between it and the next.
pub fn erase_idle_barrier(op: BarrierOp, b: &mut Builder<'_>) -> Option<()> {
    let [before, after] = [Direction::Back, Direction::Forward].map(|direction| reach(b, *op, direction));
    let is_idle = match (before, after) {
        (Some(before), Some(after)) => !may_conflict(b, &before, &after, Arguments::MayOverlap),
        (before, after) => before.or(after)?.is_empty(),
    };
    is_idle.then(|| b.erase(*op))
}
