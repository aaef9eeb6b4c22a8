//! Sums of products: matrix products, convolutions and all other contractions.
//!
//! One factor is packed into *panels*. A panel has a few vectors of columns for each step of the sum, one after
//! another. The other factor is read where it lies, one element at a time, so its rows may be any points of a box, and
//! a convolution needs no copy of its input. A *tile* of rows and columns stays in registers for the whole sum.

use std::ops::RangeInclusive;

use tessir_core_dialects::arith::ConstantOp;
use tessir_engine::{Ident, Type, Value};
use tessir_llvm_dialects::llvm;
use tessir_vector_dialects::vector::CombiningKind;

use super::code::{Code, Int};
use super::evaluate::Point;
use super::loops::sweep;
use super::pack::advanced;
use crate::formula::{Node, Reduction, bytes_of};
use crate::plan::{Kernel, Launch, Tile};

/// How many tiles are summed before the rest of the formula is applied to them. Their sums fit the first cache.
const TILES_PER_GROUP: i64 = 16;
/// With fewer tiles for each panel the processor sees one stream and fetches ahead itself. With more, the wait for a
/// panel hardly counts.
const TILES_TO_PREFETCH: RangeInclusive<i64> = 2..=48;
/// LLVM's name for a prefetch into the second cache.
const SECOND_CACHE: i32 = 2;

/// The sizes of a product.
struct Sizes {
    outer: Vec<Int>,
    rows: Vec<Int>,
    all_rows: Int,
    columns: Int,
    depth: Vec<Int>,
}

/// A kernel that multiplies by panels. A unit of work is a block of tiles, with one panel.
///
/// Its sums are a function of their own. So they have all registers, and layers that end differently share them.
pub(super) struct Product<'k> {
    pub(super) kernel: &'k Kernel,
    pub(super) tile: Tile,
}

impl Product<'_> {
    fn element(&self) -> Type {
        let formula = &self.kernel.tensor.formula;
        formula.ty(formula.fold().expect("a product is a fold").0)
    }

    fn sizes(&self, code: &mut Code<'_>) -> Sizes {
        let mut outer = code.sizes(&self.kernel.tensor.shape);
        let columns = outer.pop().expect("a product has columns");
        let rows = outer.split_off(self.tile.outer);
        let depth = code.sizes(self.kernel.tensor.formula.reduced_sizes());
        Sizes { outer, all_rows: code.product(&rows), rows, columns, depth }
    }

    pub(super) fn units(&self, code: &mut Code<'_>) -> Vec<Int> {
        let sizes = self.sizes(code);
        let blocks = code.ceil_div(sizes.all_rows, self.tile.rows * self.tile.tiles_per_block);
        [sizes.outer, vec![blocks, code.ceil_div(sizes.columns, self.tile.columns)]].concat()
    }

    /// Room for the sums of one group of tiles.
    pub(super) fn scratch(&self, code: &mut Code<'_>) -> Value {
        let tiles = TILES_PER_GROUP.min(self.tile.tiles_per_block);
        code.stack(self.element(), tiles * self.tile.rows * self.tile.columns)
    }

    /// `sums` is the function for [`Kernel::sums`], and its launch.
    pub(super) fn run(
        &self,
        code: &mut Code<'_>,
        addresses: &[Value],
        (sums, launch): (Ident, &Launch),
        scratch: Value,
        unit: &[Int],
    ) {
        let tile = self.tile;
        let sizes = self.sizes(code);
        let [ref outer @ .., block, panel] = *unit else { unreachable!("a unit is a block and a panel") };
        let first_row = code.mul(block, tile.rows * tile.tiles_per_block);
        let end = code.add(first_row, tile.rows * tile.tiles_per_block);
        let end = code.min(end, sizes.all_rows);
        let group = tile.rows * TILES_PER_GROUP;
        let run_group = |code: &mut Code<'_>, start: Int| {
            let group_end = code.add(start, group);
            let rows = [start, code.min(group_end, end)];
            let mut arguments = vec![scratch];
            arguments.extend(launch.buffers().skip(1).map(|buffer| addresses[buffer.0]));
            arguments.extend(launch.symbols.iter().map(|symbol| code.symbols[symbol.0]));
            arguments.extend([outer, &[panel, first_row], &rows].concat().into_iter().map(|int| code.value(int)));
            llvm::CallOp::direct(&mut code.b, None, sums, &arguments);
            self.finish(code, addresses, &sizes, (outer, panel, rows), scratch);
        };
        if tile.tiles_per_block <= TILES_PER_GROUP {
            run_group(code, first_row);
        } else {
            code.each([first_row, end], group, run_group);
        }
    }

    /// Builds the rest of the formula for each row of the sums in `scratch`.
    fn finish(
        &self,
        code: &mut Code<'_>,
        addresses: &[Value],
        sizes: &Sizes,
        (outer, panel, rows): (&[Int], Int, [Int; 2]),
        scratch: Value,
    ) {
        let tile = self.tile;
        let formula = &self.kernel.tensor.formula;
        let element = self.element();
        let (id, fold) = formula.fold().expect("a product is a fold");
        let first_column = code.mul(panel, tile.columns);
        let end = code.add(first_column, tile.columns);
        let is_whole = matches!(sizes.columns, Int::Known(columns) if columns % tile.columns == 0);
        let end = if is_whole { end } else { code.min(end, sizes.columns) };
        code.repeat(rows, 1, &[scratch], |code, row, sums| {
            let position = [outer, &code.point(row, &sizes.rows)].concat();
            let mut visit = |code: &mut Code<'_>, column: Int, lanes: i64| {
                let mut point = Point::new(formula, addresses, [&position[..], &[column]].concat()).along_last(lanes);
                let offset = code.sub(column, first_column);
                let address = code.offset(sums[0], element, offset);
                let sum = code.load(address, element, lanes);
                let init = point.vector(code, fold.inits[0]);
                point.set(id, CombiningKind::Add.combine(&mut code.b, init, sum));
                point.store_result(code, &self.kernel.target);
            };
            if is_whole && tile.finishing_lanes == tile.columns {
                visit(code, first_column, tile.columns);
            } else {
                sweep(code, [first_column, end], sizes.columns, tile.finishing_lanes, &mut visit);
            }
            vec![code.offset(sums[0], element, tile.columns)]
        });
    }

    /// The number of integers that the function of the sums takes after its addresses and symbols.
    pub(super) fn sums_integers(&self) -> usize {
        self.tile.outer + 4
    }

    /// Builds the function of the sums, whose kernel this is. `integers` are the outer position, the panel, the first
    /// row of the block, and the range of rows.
    pub(super) fn sums(&self, code: &mut Code<'_>, addresses: &[Value], integers: &[Int]) {
        let tile = self.tile;
        let formula = &self.kernel.tensor.formula;
        let element = self.element();
        let sizes = self.sizes(code);
        let [ref outer @ .., panel, block_start, start, end] = *integers else { unreachable!("there are four more") };
        let factors = Reduction::of(formula).and_then(|it| it.factors).expect("it is a sum of products");
        let Node::Load { access: panels, .. } = &formula.nodes()[factors[1]] else {
            unreachable!("the second factor is packed")
        };
        let steps = code.product(&sizes.depth);
        let panel_box = [&sizes.outer[..], &[code.ceil_div(sizes.columns, tile.columns), steps]].concat();
        let position = [outer, &[panel, 0.into()]].concat();
        let this_panel = advanced(code, addresses[panels.buffer.0], (element, tile.columns), &position, &panel_box);
        let panel_len = code.mul(steps, tile.columns);
        let next_panel = code.offset(this_panel, element, panel_len);
        // Each tile of a block fetches its share of the next panel.
        let share = (tile.columns * bytes_of(element) - 1) / tile.tiles_per_block + 1;
        let first_column = code.mul(panel, tile.columns);

        code.repeat([start, end], tile.rows, &[addresses[self.kernel.target.buffer.0]], |code, first_row, scratch| {
            let rows_before = code.sub(first_row, block_start);
            let tiles_before = code.div(rows_before, tile.rows);
            let ahead = advanced(code, next_panel, (Type::I8, share), &[tiles_before, 0.into()], &[0.into(), steps]);
            let points = self.points(code, addresses, &sizes, (outer, first_row, first_column));
            let zero = CombiningKind::Add.neutral(&code.b, element).expect("numbers have a zero");
            let zero = ConstantOp::emit(&mut code.b, zero);
            let zeros = vec![code.spread(zero, tile.lanes); points.len()];
            let sums = code.repeat_nested(&sizes.depth, &zeros, &mut |code, step, sums| {
                if TILES_TO_PREFETCH.contains(&tile.tiles_per_block) {
                    let address = advanced(code, ahead, (Type::I8, share), step, &sizes.depth);
                    llvm::PrefetchOp::build(&mut code.b, address, 0, SECOND_CACHE, 1);
                }
                let address = advanced(code, this_panel, (element, tile.columns), step, &sizes.depth);
                let load = |vector: i64| {
                    let address = code.offset(address, element, vector * tile.lanes);
                    code.load(address, element, tile.lanes)
                };
                let columns: Vec<Value> = (0..tile.columns / tile.lanes).map(load).collect();
                // LLVM merges the loads of a row that are the same for all its columns.
                let add = |((point, &column), &sum): ((&Point<'_>, &Value), &Value)| {
                    let factor = point.in_fold(step, &[]).vector(code, factors[0]);
                    code.multiply_add(factor, column, sum)
                };
                points.iter().zip(columns.iter().cycle()).zip(sums).map(add).collect()
            });
            for (position, sum) in (0..).zip(sums) {
                let address = code.offset(scratch[0], element, position * tile.lanes);
                code.store(sum, address);
            }
            vec![code.offset(scratch[0], element, tile.rows * tile.columns)]
        });
    }

    /// The point of each register of a tile. A row past the end repeats the last.
    fn points<'a>(
        &'a self,
        code: &mut Code<'_>,
        addresses: &'a [Value],
        sizes: &Sizes,
        (outer, first_row, first_column): (&[Int], Int, Int),
    ) -> Vec<Point<'a>> {
        let tile = self.tile;
        let is_whole = matches!(sizes.all_rows, Int::Known(rows) if rows % tile.rows == 0);
        let last_row = code.sub(sizes.all_rows, 1);
        let mut points = Vec::new();
        for row in 0..tile.rows {
            let row = code.add(first_row, row);
            let row = if is_whole { row } else { code.min(row, last_row) };
            let position = code.point(row, &sizes.rows);
            for vector in 0..tile.columns / tile.lanes {
                let position = [outer, &position, &[code.add(first_column, vector * tile.lanes)]].concat();
                points.push(Point::new(&self.kernel.tensor.formula, addresses, position).along_last(tile.lanes));
            }
        }
        points
    }
}
