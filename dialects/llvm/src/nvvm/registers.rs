//! Reading special registers. A list of three is for the axes x, y and z.

use crate::intrinsic::families;

#[allow(dead_code)]
mod patterns {
    use tessir_engine::*;

    use super::super::{Chips, DIALECT};
    use crate::intrinsic::{HAS_NO_RANGE, Range, VALUE};

    ops! { DIALECT = "nvvm";
        shape Ranged {range?: Range} -> (res: VALUE) "(`range` $range^)? attr-dict `:` type($res)" : Pure,
            verify = verify_range,
            implements = [HAS_NO_RANGE];
        shape Plain -> (res: VALUE) "attr-dict `:` type($res)";

        "index" Index: Ranged;
        "cluster_index" ClusterIndex: Ranged, implements = [Chips::From(90), HAS_NO_RANGE];
        "fixed" Fixed: Plain + Pure;
        "cluster_fixed" ClusterFixed: Plain + Pure, implements = [Chips::From(90)];
        "changing" Changing: Plain;
    }

    fn verify_range(op: Op, ir: &Scope<'_>) -> Result {
        let bounds = op.prop(ir, 0).and_then(|range| range.params(ir, crate::llvm::ConstantRange::ATTR));
        let is_void = matches!(bounds,
            Some(&[Some(lower), Some(upper)]) if lower == upper && !matches!(lower.as_i64(ir), Some(0 | -1)));
        tessir_gpu_dialects::gpu::require(
            ir,
            op,
            !is_void,
            "has a range whose two ends are the same, so they must be the least or the greatest number",
        )
    }
}

families! { "nvvm.read.ptx.sreg.";
    /// The thread's place in its block.
    THREAD_ID: Index = "tid.x" "tid.y" "tid.z";
    /// The number of threads in a block.
    BLOCK_DIM: Index = "ntid.x" "ntid.y" "ntid.z";
    /// The block's place in the grid.
    BLOCK_ID: Index = "ctaid.x" "ctaid.y" "ctaid.z";
    /// The number of blocks in the grid.
    GRID_DIM: Index = "nctaid.x" "nctaid.y" "nctaid.z";
    /// The cluster's place in the grid.
    CLUSTER_ID: ClusterIndex = "clusterid.x" "clusterid.y" "clusterid.z";
    /// The number of clusters in the grid.
    CLUSTER_DIM: Index = "nclusterid.x" "nclusterid.y" "nclusterid.z";
    /// The block's place in its cluster.
    CLUSTER_BLOCK_ID: ClusterIndex = "cluster.ctaid.x" "cluster.ctaid.y" "cluster.ctaid.z";
    /// The number of blocks in a cluster.
    CLUSTER_DIM_BLOCKS: ClusterIndex = "cluster.nctaid.x" "cluster.nctaid.y" "cluster.nctaid.z";
    /// The block's number in its cluster.
    CLUSTER_RANK: ClusterIndex = "cluster.ctarank";
    /// The thread's place in its warp.
    LANE_ID: Index = "laneid";
    /// The number of threads in a warp.
    WARP_SIZE: Index = "warpsize";
    /// The numbers of the warp, the multiprocessor and the grid, and how many warps, multiprocessors and blocks of a
    /// cluster there are.
    PLACEMENT: Index = "warpid" "nwarpid" "smid" "nsmid" "gridid" "cluster.nctarank";
    /// The lanes that compare in one way to this one, as bits.
    LANE_MASKS: Fixed = "lanemask.eq" "lanemask.le" "lanemask.lt" "lanemask.ge" "lanemask.gt";
    /// The bytes of a block's shared memory.
    SHARED_SIZES: Fixed = "dynamic.smem.size" "total.smem.size";
    /// The bytes of a block's shared memory, with what the system reserves.
    AGGREGATE_SHARED_SIZE: ClusterFixed = "aggr.smem.size";
    /// What the driver has set for the launch.
    ENVIRONMENT: Fixed = "envreg0" "envreg1" "envreg2" "envreg3" "envreg4" "envreg5" "envreg6" "envreg7" "envreg8"
        "envreg9" "envreg10"
        "envreg11" "envreg12" "envreg13" "envreg14" "envreg15" "envreg16" "envreg17" "envreg18" "envreg19" "envreg20"
            "envreg21"
        "envreg22" "envreg23" "envreg24" "envreg25" "envreg26" "envreg27" "envreg28" "envreg29" "envreg30" "envreg31";
    /// Counters of cycles and of nanoseconds.
    CLOCKS: Changing = "clock" "clock64" "globaltimer" "globaltimer.lo";
}
