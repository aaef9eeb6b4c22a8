//! The lowerings of the ops that say where a thread is.

use tessir_engine::interned::NamedAttr;
use tessir_engine::*;
use tessir_gpu_dialects::gpu::{self, Dimension};
use tessir_llvm_dialects::{llvm, nvvm, rocdl};

use super::super::{Lowering, Table, lowerings};

/// A special register for each axis.
pub(super) struct Register {
    nvidia: &'static &'static [&'static OpDef],
    amd: Option<&'static &'static [&'static OpDef]>,
    /// The property of a `gpu.func` and the attribute of any function that bound it.
    known: Option<(usize, &'static str)>,
    /// 0 for a place, and 1 for a size.
    least: i64,
}

const BLOCK: Option<(usize, &str)> = Some((gpu::FuncOp::KNOWN_BLOCK_SIZE, gpu::KNOWN_BLOCK_SIZE));
const GRID: Option<(usize, &str)> = Some((gpu::FuncOp::KNOWN_GRID_SIZE, gpu::KNOWN_GRID_SIZE));
const CLUSTER: Option<(usize, &str)> = Some((gpu::FuncOp::KNOWN_CLUSTER_SIZE, gpu::KNOWN_CLUSTER_SIZE));

static THREAD_ID: Register =
    Register { nvidia: &nvvm::THREAD_ID, amd: Some(&rocdl::THREAD_ID), known: BLOCK, least: 0 };
static BLOCK_DIM: Register =
    Register { nvidia: &nvvm::BLOCK_DIM, amd: Some(&rocdl::BLOCK_DIM), known: BLOCK, least: 1 };
static BLOCK_ID: Register = Register { nvidia: &nvvm::BLOCK_ID, amd: Some(&rocdl::BLOCK_ID), known: GRID, least: 0 };
static GRID_DIM: Register = Register { nvidia: &nvvm::GRID_DIM, amd: Some(&rocdl::GRID_DIM), known: GRID, least: 1 };
static CLUSTER_ID: Register =
    Register { nvidia: &nvvm::CLUSTER_ID, amd: Some(&rocdl::CLUSTER_ID), known: None, least: 0 };
static CLUSTER_DIM: Register = Register { nvidia: &nvvm::CLUSTER_DIM, amd: None, known: None, least: 1 };
static CLUSTER_BLOCK_ID: Register = Register { nvidia: &nvvm::CLUSTER_BLOCK_ID, amd: None, known: CLUSTER, least: 0 };
static CLUSTER_DIM_BLOCKS: Register =
    Register { nvidia: &nvvm::CLUSTER_DIM_BLOCKS, amd: None, known: CLUSTER, least: 1 };

pub(super) const INDICES: Table = lowerings! {
    gpu::ThreadIdOp => |op, c| along_axis(*op, c, &THREAD_ID),
    gpu::BlockDimOp => |op, c| along_axis(*op, c, &BLOCK_DIM),
    gpu::BlockIdOp => |op, c| along_axis(*op, c, &BLOCK_ID),
    gpu::GridDimOp => |op, c| along_axis(*op, c, &GRID_DIM),
    gpu::ClusterIdOp => |op, c| along_axis(*op, c, &CLUSTER_ID),
    gpu::ClusterDimOp => |op, c| along_axis(*op, c, &CLUSTER_DIM),
    gpu::ClusterBlockIdOp => |op, c| along_axis(*op, c, &CLUSTER_BLOCK_ID),
    gpu::ClusterDimBlocksOp => |op, c| along_axis(*op, c, &CLUSTER_DIM_BLOCKS),
    gpu::GlobalIdOp => |op, c| {
        let axis = op.dimension(c);
        let read = |c: &mut Lowering<'_>, register| c.register(register, axis, None).map(|word| c.word_to_index(word));
        let block = read(c, &BLOCK_ID)?;
        let size = read(c, &BLOCK_DIM)?;
        let start = llvm::MulOp::emit(c, block, size);
        let thread = read(c, &THREAD_ID)?;
        let id = llvm::AddOp::emit(c, thread, start);
        c.finish_with(*op, id)
    },
    gpu::LaneIdOp => |op, c| {
        let bound = op.upper_bound(c);
        finish(*op, c.lane_id(bound), c)
    },
    gpu::SubgroupSizeOp => |op, c| finish(*op, c.subgroup_size(), c),
    gpu::SubgroupIdOp => |op, c| {
        let [thread, _] = c.place_in_block()?;
        let size = c.subgroup_size();
        finish(*op, llvm::UDivOp::emit(c, thread, size), c)
    },
    gpu::NumSubgroupsOp => |op, c| {
        let [_, threads] = c.place_in_block()?;
        let size = c.subgroup_size();
        finish(*op, c.groups_of(threads, size), c)
    },
};

fn finish(op: Op, word: Value, c: &mut Lowering<'_>) -> Option<()> {
    let index = c.word_to_index(word);
    c.finish_with(op, index)
}

fn along_axis(op: Op, c: &mut Lowering<'_>, register: &Register) -> Option<()> {
    let axis = gpu::ThreadIdOp::wrap(op).dimension(c);
    let bound = gpu::ThreadIdOp::wrap(op).upper_bound(c);
    finish(op, c.register(register, axis, bound)?, c)
}

fn range(cx: &Context, lower: i64, upper: i64) -> Option<Attr> {
    (lower < upper)
        .then(|| llvm::ConstantRange::between(cx, Type::I32, lower, upper).attr())
        .filter(|_| upper <= i32::MAX.into())
}

impl Lowering<'_> {
    fn word_to_index(&mut self, word: Value) -> Value {
        self.resize(word, self.index_type(), llvm::SExtOp::DEF)
    }

    fn register(&mut self, register: &Register, axis: Dimension, bound: Option<i64>) -> Option<Value> {
        let def = if self.is_amd() { register.amd? } else { register.nvidia }[axis as usize];
        let outer = self.outer.body();
        let known = register.known.and_then(|(slot, name)| {
            let sizes = self
                .owner
                .cast::<gpu::FuncOp>(outer)
                .and_then(|func| func.prop(outer, slot))
                .or(self.owner.attr(outer, name))?;
            Some(i64::from(*sizes.as_i32_array(outer)?.get(axis as usize)?))
        });
        let range = bound.or(known).and_then(|bound| range(self, register.least, bound.saturating_add(register.least)));
        Some(self.emit(def, Type::I32, &[], &[range]))
    }

    pub(super) fn lane_id(&mut self, bound: Option<i64>) -> Value {
        let cx = self.cx();
        if !self.is_amd() {
            return self.emit(nvvm::LANE_ID[0], Type::I32, &[], &[range(cx, 0, bound.unwrap_or(32))]);
        }
        let zero = self.word(0);
        let all = self.word(-1);
        [(rocdl::MbcntLoOp::DEF, 32), (rocdl::MbcntHiOp::DEF, 64)].into_iter().fold(zero, |below, (def, lanes)| {
            // In a wavefront of 64, the first count is 32 in all of the upper half.
            let facts = [
                Some(NamedAttr::new(cx, llvm::attr_names::NO_UNDEF, Attr::UNIT)),
                range(cx, 0, 64.min(lanes + 1)).map(|range| NamedAttr::new(cx, llvm::attr_names::RANGE, range)),
            ];
            let facts = Attr::array(cx, &[Attr::dict(cx, &facts.into_iter().flatten().collect::<Vec<_>>())]);
            self.emit(def, Type::I32, &[all, below], &[None, Some(facts)])
        })
    }

    pub(super) fn subgroup_size(&mut self) -> Value {
        let def = if self.is_amd() { rocdl::WAVEFRONT_SIZE[0] } else { nvvm::WARP_SIZE[0] };
        self.emit(def, Type::I32, &[], &[])
    }

    /// The thread's number in its block, and how many threads that has.
    pub(super) fn place_in_block(&mut self) -> Option<[Value; 2]> {
        let mut read = |axis| {
            let id = self.register(&THREAD_ID, axis, None)?;
            let mut size = self.register(&BLOCK_DIM, axis, None)?;
            if self.is_amd() {
                // MLIR's translation makes this register 64 bits wide whatever its type, and only an extension hides
                // that.
                let wide = llvm::SExtOp::emit(self, Type::I64, size);
                size = llvm::TruncOp::emit(self, Type::I32, wide);
            }
            Some((id, size))
        };
        let (mut number, mut count) = read(Dimension::Z)?;
        let inner = [read(Dimension::Y)?, read(Dimension::X)?];
        for (id, size) in inner {
            let start = llvm::MulOp::emit(self, number, size);
            number = llvm::AddOp::emit(self, start, id);
            count = llvm::MulOp::emit(self, count, size);
        }
        Some([number, count])
    }

    /// How many groups of `size` it takes to hold `count`.
    pub(super) fn groups_of(&mut self, count: Value, size: Value) -> Value {
        let sum = llvm::AddOp::emit(self, count, size);
        let one = self.word(1);
        let padded = llvm::SubOp::emit(self, sum, one);
        llvm::UDivOp::emit(self, padded, size)
    }
}
