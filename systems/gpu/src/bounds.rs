//! The value bounds of `gpu` ops.

use tessir_core_dialects::promises::HasValueBounds;
use tessir_core_systems::bounds::{Facts, ValueBounds};
use tessir_engine::*;
use tessir_gpu_dialects::gpu::{self, *};

/// The extension `gpu-value-bounds`.
pub fn value_bounds_extension() -> Extension {
    Extension::new("gpu-value-bounds").needs(&[&gpu::DIALECT]).run(|changes| {
        changes.attach(&gpu::DIALECT, HasValueBounds);
        let places = [ThreadIdOp::DEF, BlockIdOp::DEF, GlobalIdOp::DEF, ClusterIdOp::DEF, ClusterBlockIdOp::DEF];
        changes.attach_all(places, ValueBounds::of_values(axis::<0>));
        let sizes = [BlockDimOp::DEF, GridDimOp::DEF, ClusterDimOp::DEF, ClusterDimBlocksOp::DEF];
        changes.attach_all(sizes, ValueBounds::of_values(axis::<1>));
        changes.attach_all([LaneIdOp::DEF, SubgroupIdOp::DEF], ValueBounds::of_values(count::<0>));
        changes.attach_all([NumSubgroupsOp::DEF, SubgroupSizeOp::DEF], ValueBounds::of_values(count::<1>));
        changes.attach(LaunchOp::DEF, ValueBounds::of_values(launch_argument));
        Ok(())
    })
}

/// Places count from 0 to before their bound, and sizes from 1 up to it.
fn ranged(facts: &mut Facts<'_>, op: Op, result: Value, least: i64, bound_slot: usize) {
    let bound = op.prop(facts.ir, bound_slot).and_then(|bound| bound.as_i64(facts.ir));
    facts.within(result, least, bound.unwrap_or(u32::MAX.into()).saturating_add(least));
}

fn count<const LEAST: i64>(facts: &mut Facts<'_>, op: Op, result: Value) {
    ranged(facts, op, result, LEAST, LaneIdOp::UPPER_BOUND);
}

fn axis<const LEAST: i64>(facts: &mut Facts<'_>, op: Op, result: Value) {
    let ir = facts.ir;
    ranged(facts, op, result, LEAST, ThreadIdOp::UPPER_BOUND);
    let Some(launch) = op.ancestors(ir).find_map(|outer| outer.cast::<LaunchOp>(ir)) else { return };
    let sizes = match op.def(ir) {
        def if def == ThreadIdOp::DEF || def == BlockDimOp::DEF => launch.block_size(ir),
        def if def == BlockIdOp::DEF || def == GridDimOp::DEF => launch.grid_size(ir),
        _ => return,
    };
    let size = facts.of(sizes[ThreadIdOp::wrap(op).dimension(ir) as usize]);
    if LEAST == 0 { facts.within(result, 0, size) } else { facts.define(result, size) }
}

/// The arguments are the places of the block and of the thread, and then the sizes of the grid and of the block.
fn launch_argument(facts: &mut Facts<'_>, op: Op, argument: Value) {
    let ir = facts.ir;
    let launch = LaunchOp::wrap(op);
    let sizes = [launch.grid_size(ir), launch.block_size(ir)].concat();
    let position = argument.position(ir);
    let size = facts.of(sizes[position % sizes.len()]);
    match position / sizes.len() {
        0 => facts.within(argument, 0, size),
        1 => {
            facts.at_most(1, &size);
            facts.define(argument, size);
        }
        _ => {}
    }
}
