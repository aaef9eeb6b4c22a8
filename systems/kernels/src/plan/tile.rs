//! The widths of vectors and the tiles of products that suit a processor.

use super::kernel::Tile;
use super::nest::{factor, outer_axes};
use crate::formula::{Axis, Formula, Size, Tensor, bytes_of};

/// Each row of a tile takes a register for its address.
const MOST_ROWS: i64 = 8;
const MOST_VECTORS: i64 = 4;
/// The cycles between two additions to one register.
const LATENCY: f64 = 4.0;
/// The bytes of rows that are multiplied by one panel before the next, so that they stay in the second cache.
const BLOCK_BYTES: i64 = 192 << 10;
/// The fewest tiles that share the cost of fetching a panel.
const LEAST_TILES: i64 = 16;
/// A sum of at most this many steps takes less time than fetching the lines of its result. If its panels stay in a
/// cache, its blocks have so few tiles that the processor can fetch ahead along each of their rows.
const SHALLOW: i64 = 128;
const CACHED_BYTES: i64 = 1 << 20;
const SHALLOW_TILES: i64 = 4;
/// A formula with more operations than this has enough to do at once in one register.
const SHORT_FORMULA: usize = 6;

/// The vector registers of a processor.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Processor {
    bytes: i64,
    registers: i64,
}

fn ceil_div(dividend: i64, divisor: i64) -> i64 {
    (dividend - 1) / divisor + 1
}

impl Processor {
    pub(crate) const SSE: Self = Self { bytes: 16, registers: 16 };
    pub(crate) const AVX2: Self = Self { bytes: 32, registers: 16 };
    pub(crate) const AVX512: Self = Self { bytes: 64, registers: 32 };
    pub(crate) const NEON: Self = Self { bytes: 16, registers: 32 };

    pub(crate) fn host() -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx512f") {
            return Self::AVX512;
        } else if is_x86_feature_detected!("avx") {
            return Self::AVX2;
        }
        if cfg!(target_arch = "aarch64") { Self::NEON } else { Self::SSE }
    }

    /// The lanes of one register, for the widest number that `tensor` computes with.
    fn lanes(self, tensor: &Tensor) -> i64 {
        let formula = &tensor.formula;
        let types = formula.operations().map(|operation| operation.ty).chain([formula.element()]);
        self.bytes / types.map(bytes_of).fold(4, i64::max)
    }

    /// The lanes for the last dimension of `tensor`. Several registers hide the latency of a fold.
    pub(super) fn map_lanes(self, tensor: &Tensor) -> i64 {
        let Some(size) = tensor.shape.last() else { return 1 };
        let lanes = self.lanes(tensor);
        let formula = &tensor.formula;
        let along = Axis::Parallel(tensor.shape.len() - 1);
        let gathers = formula.loads().any(|access| access.index.step(along).estimate() > 1);
        let most = match formula.fold() {
            _ if gathers => 1,
            Some(_) => MOST_VECTORS,
            None if formula.operations().count() <= SHORT_FORMULA => 2,
            None => 1,
        };
        let divides = |vectors: &i64| size.known().is_some_and(|size| size % (vectors * lanes) == 0);
        // LLVM would round any other count up.
        let mut counts = (0..=most.ilog2()).rev().map(|log| 1 << log);
        let vectors = counts.find(divides).unwrap_or(if size.is_known() { most } else { 1 });
        vectors * lanes
    }

    /// The lanes for the last loop of the reduction of `tensor`: a power of two.
    pub(super) fn reduction_lanes(self, tensor: &Tensor) -> i64 {
        let size = tensor.formula.reduced_sizes().last().expect("a reduction has loops");
        let lanes = self.lanes(tensor);
        let Some(size) = size.known() else { return 2 * lanes };
        // What is left over is added one element at a time.
        let steps = |lanes: &i64| size / lanes + size % lanes;
        (0..=(MOST_VECTORS * lanes).ilog2()).map(|log| 1 << log).min_by_key(steps).expect("there is a width")
    }

    /// The lanes of one register of a product that has `factor`.
    pub(super) fn product_lanes(self, factor: &Formula) -> i64 {
        self.bytes / bytes_of(factor.element()).max(4)
    }

    /// The tile of the arranged product `tensor` that takes the fewest cycles.
    pub(super) fn tile(self, tensor: &Tensor, packed: usize) -> Tile {
        let packed_factor = factor(&tensor.formula, packed);
        let bytes = bytes_of(packed_factor.element());
        let lanes = self.product_lanes(&packed_factor);
        let is_shared = factor(&tensor.formula, 1 - packed).depends_on(Axis::Parallel(tensor.shape.len() - 1));
        let outer = outer_axes(tensor, &packed_factor);
        let (columns, others) = tensor.shape.split_last().expect("a product has columns");
        let all_rows = Size::product(&others[outer..]).estimate();
        let cycles = |&(rows, vectors): &(i64, i64)| {
            let products = (rows * vectors) as f64;
            let loads = (if is_shared { rows * vectors } else { rows } + vectors) as f64;
            // Two of each can start in a cycle. A panel comes from the second cache, so its loads cost a little more.
            let step = (products / 2.0).max(loads / 2.0).max(LATENCY) + 0.05 * loads + 0.15 * vectors as f64;
            step * ceil_div(all_rows, rows) as f64 * ceil_div(columns.estimate(), vectors * lanes) as f64
        };
        let shapes = (1..=MOST_ROWS).flat_map(|rows| (1..=MOST_VECTORS).map(move |vectors| (rows, vectors)));
        let fitting = shapes.filter(|&(rows, vectors)| rows * vectors + vectors < self.registers);
        let fitting = fitting.filter(|&(_, vectors)| !is_shared || columns.estimate() % (vectors * lanes) == 0);
        let (rows, vectors) = fitting.min_by(|a, b| cycles(a).total_cmp(&cycles(b))).expect("one register fits");

        let depth = Size::product(tensor.formula.reduced_sizes()).estimate();
        let packed_bytes = depth.saturating_mul(columns.estimate()).saturating_mul(bytes);
        let most_tiles = if depth <= SHALLOW && packed_bytes <= CACHED_BYTES {
            SHALLOW_TILES
        } else {
            (BLOCK_BYTES / depth.saturating_mul(bytes * rows).max(1)).max(LEAST_TILES)
        };
        let tiles = ceil_div(all_rows, rows);
        let is_static = others[outer..].iter().all(Size::is_known);
        let tiles_per_block = if is_static { ceil_div(tiles, ceil_div(tiles, most_tiles)) } else { most_tiles };
        let columns = vectors * lanes;
        let is_short = tensor.formula.operations().count() <= 2 * SHORT_FORMULA;
        let finishing_lanes = if is_short && vectors % 2 == 0 { 2 * lanes } else { lanes };
        Tile { outer, rows, columns, lanes, finishing_lanes, tiles_per_block }
    }
}
