//! Plans for a GPU: which thread computes which elements, and where on the device each buffer lies.
//!
//! Layouts are chosen as for a processor, since neighbouring threads want their elements side by side as lanes do.

use indexmap::IndexSet;
use tessir_engine::{HashMap, HashSet, Type};

use super::lanes::Strategy;
use super::nest::{Nest, factor};
use super::{Arena, Launch, Planner, Processor, Program, Schedule, Storage};
use crate::formula::{Access, Axis, Buffer, Reduction, Size, Tensor};

/// A kernel with fewer threads than this leaves much of a device idle.
const ENOUGH_THREADS: i64 = 1 << 14;
/// The rows and columns that a thread of a product may sum at once, the best first.
const TILES: [[i64; 2]; 5] = [[4, 4], [4, 2], [2, 2], [4, 1], [2, 1]];
/// The fewest and the most threads of a team, and the fewest terms that each should have.
const TEAMS: [i64; 2] = [32, 256];
const TERMS_PER_THREAD: i64 = 4;
/// With few results, a reduction of this many terms gets a team whatever its layout.
const FEW_RESULTS: i64 = 1 << 11;
const LONG_REDUCTION: i64 = 1 << 10;
/// One of this many terms always does.
const LONGEST_REDUCTION: i64 = 1 << 14;
/// The bytes of one buffer that every Vulkan device can bind.
const CHUNK_BYTES: i64 = 1 << 27;

/// What kernels are planned for.
#[derive(Clone, Copy)]
pub(crate) enum Target<'a> {
    Processor(Processor),
    Device(Device<'a>),
}

/// What a GPU can compute.
#[derive(Clone, Copy)]
pub(crate) struct Device<'a> {
    /// The floats that it has arithmetic for.
    pub(crate) floats: &'a [Type],
    /// Those that it also has functions such as `log` for.
    pub(crate) functions: &'a [Type],
    /// The names of the ops that it lacks, or computes too roughly.
    pub(crate) host_ops: &'a [String],
}

/// How the threads of a GPU share a kernel.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Threads {
    /// Each thread computes this many elements along each of the last two dimensions.
    Tile { rows: i64, columns: i64 },
    /// A block of this many threads, a power of two, shares the reduction of one element.
    Team(i64),
}

impl Threads {
    const SINGLE: Self = Self::Tile { rows: 1, columns: 1 };

    fn team(tensor: &Tensor, strategy: Strategy) -> Option<Self> {
        Reduction::of(&tensor.formula)?;
        let [least, most] = TEAMS;
        let terms = Size::product(tensor.formula.reduced_sizes());
        let results = Size::product(&tensor.shape);
        let is_few = results.known().is_some_and(|results| results < FEW_RESULTS);
        let terms = terms.known().unwrap_or(if is_few { LONGEST_REDUCTION } else { terms.estimate() });
        let needed = match strategy {
            Strategy::Across(_) => 2 * least,
            _ if is_few => LONG_REDUCTION,
            _ => LONGEST_REDUCTION,
        };
        (terms >= needed).then(|| Self::Team(1 << (terms / TERMS_PER_THREAD).clamp(least, most).ilog2()))
    }

    /// The largest tile of the arranged product `tensor` that leaves enough threads.
    fn tile(tensor: &Tensor, packed: usize) -> Option<Self> {
        let [.., all_rows, all_columns] = &tensor.shape[..] else { return None };
        if factor(&tensor.formula, packed).depends_on(Axis::Parallel(tensor.shape.len() - 2)) {
            return None;
        }
        let results = Size::product(&tensor.shape).estimate();
        let fits = |&[rows, columns]: &[i64; 2]| {
            rows <= all_rows.estimate()
                && (columns == 1 || columns * TEAMS[0] <= all_columns.estimate())
                && results / (rows * columns) >= ENOUGH_THREADS
        };
        TILES.into_iter().find(fits).map(|[rows, columns]| Self::Tile { rows, columns })
    }
}

impl Planner {
    /// Adds the one kernel that computes `tensor` into `target` on a GPU.
    pub(super) fn write_on_device(&mut self, tensor: &Tensor, target: &Access) {
        let strategy = self.strategy(tensor, Some(target));
        let team = Threads::team(tensor, strategy);
        let mut nest = Nest { tensor: tensor.clone(), target: target.clone() };
        if let Some(dim) = strategy.last_dim()
            && team.is_none()
            && self.program.storage(target.buffer) != Storage::Prepared
        {
            nest.tensor.formula = self.with_constants_along(tensor, Axis::Parallel(dim));
        }
        let nest = nest.arranged(strategy);
        let tile = match strategy {
            Strategy::Product { packed, .. } => Threads::tile(&nest.tensor, packed),
            _ => None,
        };
        self.launch(&nest, Schedule::Device(team.or(tile).unwrap_or(Threads::SINGLE)));
    }
}

/// One allocation on the device. A kernel takes whole pools, so it binds few buffers however many tensors it reads.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Pool {
    /// The arguments, results and temporaries of a call.
    Call,
    /// This one of the chunks.
    Chunk(usize),
}

/// A pool of constants, and of what is prepared from them.
pub(crate) struct Chunk {
    pub(crate) bytes: i64,
    /// Whether calls read it. Otherwise only the preparation does.
    pub(crate) is_kept: bool,
}

/// Where all buffers of a program lie on the device.
pub(crate) struct Pools {
    pub(crate) call: Arena,
    pub(crate) chunks: Vec<Chunk>,
    /// The chunk of each buffer that has one, and its offset in bytes.
    pub(crate) places: HashMap<Buffer, (usize, i64)>,
}

impl Pools {
    pub(crate) fn of(program: &Program) -> Self {
        let is_fixed = |buffer| matches!(program.storage(buffer), Storage::Constant(..) | Storage::Prepared);
        let call = Arena::new(program, &program.steps, |buffer| !is_fixed(buffer), false);
        let mut pools = Self { call, chunks: Vec::new(), places: HashMap::default() };
        let kept: HashSet<Buffer> = program.steps.iter().flat_map(Launch::buffers).collect();
        let all: IndexSet<Buffer> =
            program.steps.iter().chain(&program.preparation).flat_map(Launch::buffers).collect();
        for buffer in all.into_iter().filter(|&buffer| is_fixed(buffer)) {
            pools.place(buffer, Arena::rounded(program.bytes(buffer).constant_part()), kept.contains(&buffer));
        }
        pools
    }

    fn place(&mut self, buffer: Buffer, bytes: i64, is_kept: bool) {
        if self.chunks.last().is_none_or(|last| last.is_kept != is_kept || bytes > CHUNK_BYTES - last.bytes) {
            self.chunks.push(Chunk { bytes: 0, is_kept });
        }
        let last = self.chunks.len() - 1;
        self.places.insert(buffer, (last, self.chunks[last].bytes));
        self.chunks[last].bytes += bytes;
    }

    pub(crate) fn pool(&self, buffer: Buffer) -> Pool {
        self.places.get(&buffer).map_or(Pool::Call, |&(chunk, _)| Pool::Chunk(chunk))
    }
}
