//! Passes that shape GPU programs: from loops to launches, from launches to kernels, and from modules to binaries.

mod async_region;
pub mod attach;
pub mod barriers;
mod binary;
mod bounds;
pub mod expand;
pub mod map_forall;
mod map_loops;
mod outline;
mod parallel;
mod shared_globals;
mod sink;

pub use async_region::GPU_ASYNC_REGION;
pub use binary::{GPU_MODULE_TO_BINARY, modules_to_binaries};
pub use bounds::value_bounds_extension;
pub use map_loops::GPU_MAP_PARALLEL_LOOPS;
pub use outline::GPU_KERNEL_OUTLINING;
pub use parallel::CONVERT_PARALLEL_LOOPS_TO_GPU;
pub use sink::GPU_LAUNCH_SINK_INDEX_COMPUTATIONS;

use tessir_engine::{Body, HashSet, PassDef, Region, Value};

/// The passes of this crate.
#[rustfmt::skip]
pub static PASSES: &[&PassDef] = &[
    &CONVERT_PARALLEL_LOOPS_TO_GPU,
    &GPU_ASYNC_REGION,
    &GPU_KERNEL_OUTLINING,
    &GPU_LAUNCH_SINK_INDEX_COMPUTATIONS,
    &GPU_MAP_PARALLEL_LOOPS,
    &GPU_MODULE_TO_BINARY,
];

/// The values from outside `region` that it uses, in the order in which MLIR meets them.
fn captured(ir: &Body, region: Region) -> Vec<Value> {
    let inner: HashSet<Region> = region.walk(ir).flat_map(|op| op.local_regions(ir)).chain([region]).collect();
    let mut seen = HashSet::default();
    let operands = region.walk_post_order(ir).flat_map(|op| op.operands(ir));
    operands
        .filter(|&value| value.parent_region(ir).is_some_and(|home| !inner.contains(&home)) && seen.insert(value))
        .collect()
}
