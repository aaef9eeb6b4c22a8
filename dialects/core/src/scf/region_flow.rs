//! How control and values flow through the ops with regions.

use tessir_engine::flow::RegionEdge;
use tessir_engine::{OpKind, RegionFlow};

use super::{ForOp, IndexSwitchOp};
use crate::regions::{all_operands, choice_edges, loop_edges};

pub const FOR: RegionFlow = RegionFlow::new(|ir, op, from, _, report| {
    loop_edges(ir, op, from, ForOp::INITS, None, report);
});

pub const IF: RegionFlow = RegionFlow::new(|ir, op, from, constants, report| {
    let taken = constants(op.operand(ir, 0)).and_then(|condition| condition.as_bool());
    choice_edges(ir, op, from, taken.map(|holds| usize::from(!holds)), report);
})
.choice();

pub const INDEX_SWITCH: RegionFlow = RegionFlow::new(|ir, op, from, constants, report| {
    let selector = constants(op.operand(ir, 0)).filter(|_| from.is_none()).and_then(|selector| selector.as_i64(ir));
    let cases = IndexSwitchOp::wrap(op).cases(ir);
    let region = |selector| cases.iter().position(|&case| case == selector).map_or(0, |case| case + 1);
    choice_edges(ir, op, from, selector.map(region), report);
})
.choice();

pub const WHILE: RegionFlow = RegionFlow::new(|ir, op, from, constants, report| {
    let Some(condition) = from.filter(|from| from.parent_region(ir) == Some(op.region(ir, 0))) else {
        return report(RegionEdge::enter(0).passing(all_operands(ir, from.unwrap_or(op)), 0));
    };
    let holds = constants(condition.operand(ir, 0)).and_then(|holds| holds.as_bool());
    for (edge, ruled_out) in [(RegionEdge::enter(1), false), (RegionEdge::EXIT, true)] {
        if holds != Some(ruled_out) {
            report(edge.passing(1..condition.operands(ir).len(), 0));
        }
    }
});

/// The op combines what the runs of its body give, so no value passes through unchanged.
pub const PARALLEL: RegionFlow = RegionFlow::new(|_, _, _, _, report| {
    report(RegionEdge::enter(0));
    report(RegionEdge::EXIT);
});
