//! `--gpu-launch-sink-index-computations`.

use tessir_core_dialects::{arith, memref};
use tessir_engine::*;
use tessir_gpu_dialects::gpu;

/// Copies constants and cheap computations into the launches that use them, so that kernels take fewer arguments.
pub static GPU_LAUNCH_SINK_INDEX_COMPUTATIONS: PassDef = PassDef::per_body(
    "gpu-launch-sink-index-computations",
    "Copy index computations into the launches that use them",
    |body| {
        let launches: Vec<gpu::LaunchOp> = body.ir.walk_post_order().filter_map(|op| op.cast(body.ir)).collect();
        for launch in launches {
            sink(body.ir, launch);
        }
        Ok(())
    },
);

/// The ops to copy, each after those that it uses.
struct Choice {
    captured: HashSet<Value>,
    verdicts: HashMap<Op, bool>,
    chosen: Vec<Op>,
}

impl Choice {
    /// An op is copied if that brings no new value into the launch.
    fn consider(&mut self, ir: &Body, value: Value) -> bool {
        let Some(op) = value.defining_op(ir) else { return false };
        if let Some(&verdict) = self.verdicts.get(&op) {
            return verdict;
        }
        self.verdicts.insert(op, false);
        let is_cheap = op.has(ir, Traits::CONSTANT)
            || op.is::<memref::DimOp>(ir)
            || op.is::<arith::SelectOp>(ir)
            || op.is::<arith::CmpIOp>(ir);
        let verdict = is_cheap
            && op
                .operands(ir)
                .all(|operand| recurse(|| self.consider(ir, operand)) || self.captured.contains(&operand));
        self.verdicts.insert(op, verdict);
        self.chosen.extend(verdict.then_some(op));
        verdict
    }
}

fn sink(ir: &mut Body, launch: gpu::LaunchOp) -> Option<()> {
    let region = launch.body_region(ir);
    let mut mapping = Mapping::default();
    let captured = super::captured(ir, region);
    let start = Position::start(ir, region.entry(ir)?);
    let mut choice =
        Choice { captured: captured.iter().copied().collect(), verdicts: HashMap::default(), chosen: Vec::new() };
    for value in captured {
        choice.consider(ir, value);
    }
    let users: Vec<Op> = region.walk(ir).collect();
    Snapshot::of_ops(ir, choice.chosen).insert_at(ir, start, &mut mapping);
    for user in users {
        for (index, old) in
            user.operands(ir).to_list().into_iter().enumerate().filter(|&(_, old)| mapping.value(old) != old)
        {
            ir.set_operand(user, index, mapping.value(old));
        }
    }
    Some(())
}
