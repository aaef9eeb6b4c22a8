//! `--gpu-map-parallel-loops`.

use tessir_core_dialects::scf::ParallelOp;
use tessir_engine::math::AffineMap;
use tessir_engine::pass::{OptionValue, PassOption};
use tessir_engine::*;
use tessir_gpu_dialects::gpu::{self, LoopMapping, Processor};

/// The attribute of an `scf.parallel` with a `#gpu.loop_dim_map` for each dimension.
pub(super) const MAPPING: &str = "mapping";

#[derive(Clone, Copy, PartialEq)]
enum Policy {
    OutermostFirst,
    InnermostFirst,
}

impl OptionValue for Policy {
    fn parse(text: &str) -> Result<Self, String> {
        match text.trim().to_ascii_lowercase().as_str() {
            "outermost-first" => Ok(Self::OutermostFirst),
            "innermost-first" => Ok(Self::InnermostFirst),
            _ => Err("outermost-first or innermost-first".into()),
        }
    }
}

static POLICY: PassOption<Policy> = PassOption::new(
    "mapping-policy",
    "outermost-first",
    "Which dimension gets the axis x: outermost-first or innermost-first",
);

/// Maps outermost parallel loops to blocks, the loops directly inside them to threads, and the rest to neither.
pub static GPU_MAP_PARALLEL_LOOPS: PassDef =
    PassDef::per_body("gpu-map-parallel-loops", "Map parallel loops to blocks and threads", run)
        .builds(&[&gpu::DIALECT])
        .options(&[&POLICY]);

const LEVELS: [[Processor; 3]; 2] = [
    [Processor::BlockX, Processor::BlockY, Processor::BlockZ],
    [Processor::ThreadX, Processor::ThreadY, Processor::ThreadZ],
];

/// The parallel loops that no other holds.
pub(super) fn outermost_loops(ir: &Body) -> Vec<ParallelOp> {
    let mut inner = HashSet::default();
    let mut outermost = Vec::new();
    for op in ir.walk().filter_map(|op| op.cast::<ParallelOp>(ir)) {
        if !inner.contains(&*op) {
            inner.extend(op.walk(ir).filter(|op| op.is::<ParallelOp>(ir)));
            outermost.push(op);
        }
    }
    outermost
}

fn run(body: &mut BodyContext<'_>) -> Result {
    let policy = *body.option(&POLICY);
    let ir = &mut *body.ir;
    let identity = AffineMap::identity(1);
    let mut pending: Vec<(ParallelOp, usize)> = outermost_loops(ir).into_iter().map(|op| (op, 0)).collect();
    while let Some((op, level)) = pending.pop() {
        if op.attr(ir, MAPPING).is_some() {
            continue;
        }
        let rank = op.steps(ir).len();
        let mapping = (0..rank).map(|dimension| {
            let axis =
                if policy == Policy::InnermostFirst && dimension < 3 { rank.min(3) - 1 - dimension } else { dimension };
            let processor = LEVELS.get(level).and_then(|axes| axes.get(axis)).copied().unwrap_or(Processor::Sequential);
            LoopMapping::make(ir, LoopMapping { processor, map: &identity, bound: &identity })
        });
        let mapping = Attr::array(ir, &mapping.collect::<Vec<_>>());
        ir.set_attr(*op, MAPPING, Some(mapping));
        pending.extend(op.body_block(ir).ops(ir).filter_map(|inner| Some((inner.cast(ir)?, level + 1))));
    }
    Ok(())
}
