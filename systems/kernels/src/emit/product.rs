//! Sums of products: matrix products, convolutions and all other contractions.
//!
//! One factor is packed into *panels*. A panel has a few vectors of columns for each step of the sum, one after
//! another. The other factor is read where it lies, one element at a time, so its rows may be any points of a box, and
//! a convolution needs no copy of its input. A *tile* of rows and columns stays in registers for the whole sum.

use tessir_core_dialects::arith::ConstantOp;
use tessir_engine::{Type, Value};
use tessir_llvm_dialects::llvm;
use tessir_vector_dialects::vector::CombiningKind;

use super::code::{Code, Int};
use super::evaluate::{Lanes, Point};
use super::loops::sweep;
use crate::formula::{Axis, Node, Reduction, bytes_of};
use crate::plan::{Kernel, Tile};

/// With more tiles than this for each panel, the wait for it hardly counts.
const MOST_TILES_TO_PREFETCH: i64 = 48;
/// LLVM's name for a prefetch into the second cache.
const SECOND_CACHE: i32 = 2;

/// The position of `point` in the row-major order of a box of `sizes`.
fn number_of(code: &mut Code<'_>, point: &[Int], sizes: &[Int]) -> Int {
    point.iter().zip(sizes).fold(Int::Known(0), |outer, (&at, &size)| {
        let before = code.mul(outer, size);
        code.add(before, at)
    })
}

/// `address`, moved on by `count` for each point that comes before `point` in a box of `sizes`.
fn advanced(code: &mut Code<'_>, address: Value, (element, count): (Type, i64), point: &[Int], sizes: &[Int]) -> Value {
    (0..point.len()).fold(address, |address, dim| {
        let inner = code.product(&sizes[dim + 1..]);
        let step = code.mul(inner, count);
        let offset = code.mul(point[dim], step);
        code.offset(address, element, offset)
    })
}

/// A kernel that writes panels. A unit of work is one of them.
pub(super) struct Pack<'k> {
    pub(super) kernel: &'k Kernel,
    pub(super) outer: usize,
    pub(super) columns: i64,
    pub(super) lanes: i64,
}

impl Pack<'_> {
    pub(super) fn units(&self, code: &mut Code<'_>) -> Vec<Int> {
        let sizes = code.sizes(&self.kernel.tensor.shape);
        [&sizes[..self.outer], &[code.ceil_div(sizes[sizes.len() - 1], self.columns)]].concat()
    }

    pub(super) fn run(&self, code: &mut Code<'_>, addresses: &[Value], unit: &[Int]) {
        let formula = &self.kernel.tensor.formula;
        let sizes = code.sizes(&self.kernel.tensor.shape);
        let (&all_columns, depth) = sizes[self.outer..].split_last().expect("a panel has columns");
        let (&panel, outer) = unit.split_last().expect("a unit is a panel");
        let box_sizes = [&self.units(code), depth].concat();
        let first = code.mul(panel, self.columns);
        let left = code.sub(all_columns, first);
        let element = formula.element();
        let copy = |code: &mut Code<'_>, is_partial: bool| {
            code.repeat_nested(depth, &[], &mut |code, step, _| {
                let start = addresses[self.kernel.target.buffer.0];
                let row = advanced(code, start, (element, self.columns), &[unit, step].concat(), &box_sizes);
                code.each([0.into(), self.columns.into()], self.lanes, |code, offset| {
                    let column = code.add(first, offset);
                    let last_column = code.sub(all_columns, 1);
                    let last = is_partial.then(|| code.sub(last_column, column));
                    let lanes = Lanes { axis: Axis::Parallel(sizes.len() - 1), count: self.lanes, last };
                    let mut point = Point::new(formula, addresses, [outer, step, &[column]].concat()).in_lanes(lanes);
                    let vector = point.vector(code, formula.root());
                    let address = code.offset(row, element, offset);
                    code.store(vector, address);
                });
                Vec::new()
            });
        };
        match all_columns {
            Int::Known(count) if count % self.columns == 0 => copy(code, false),
            _ => code.branch_if_less(left, self.columns.into(), copy),
        }
    }
}

/// A kernel that multiplies by panels. A unit of work is a block of tiles, with one panel.
pub(super) struct Product<'k> {
    pub(super) kernel: &'k Kernel,
    pub(super) tile: Tile,
}

/// What the tiles of a unit share.
struct Unit<'a> {
    addresses: &'a [Value],
    outer: &'a [Int],
    row_sizes: &'a [Int],
    all_rows: Int,
    all_columns: Int,
    first_column: Int,
    depth: Vec<Int>,
    panel: Value,
}

impl Product<'_> {
    fn element(&self) -> Type {
        let formula = &self.kernel.tensor.formula;
        formula.ty(formula.fold().expect("a product is a fold").0)
    }

    fn factors(&self) -> [usize; 2] {
        Reduction::of(&self.kernel.tensor.formula).and_then(|it| it.factors).expect("it is a sum of products")
    }

    pub(super) fn units(&self, code: &mut Code<'_>) -> Vec<Int> {
        let sizes = code.sizes(&self.kernel.tensor.shape);
        let (&columns, others) = sizes.split_last().expect("a product has columns");
        let rows = code.product(&others[self.tile.outer..]);
        let blocks = code.ceil_div(rows, self.tile.rows * self.tile.tiles_per_block);
        [&others[..self.tile.outer], &[blocks, code.ceil_div(columns, self.tile.columns)]].concat()
    }

    /// Room for the sums of one tile.
    pub(super) fn scratch(&self, code: &mut Code<'_>) -> Value {
        code.stack(self.element(), self.tile.rows * self.tile.columns)
    }

    pub(super) fn run(&self, code: &mut Code<'_>, addresses: &[Value], scratch: Value, unit: &[Int]) {
        let tile = self.tile;
        let formula = &self.kernel.tensor.formula;
        let sizes = code.sizes(&self.kernel.tensor.shape);
        let (&all_columns, others) = sizes.split_last().expect("a product has columns");
        let (outer_sizes, row_sizes) = others.split_at(tile.outer);
        let [ref outer @ .., block, panel] = *unit else { unreachable!("a unit is a block and a panel") };
        let Node::Load { access: panels, .. } = &formula.nodes()[self.factors()[1]] else {
            unreachable!("the second factor is packed")
        };
        let depth = code.sizes(formula.reduced_sizes());
        let all_panels = code.ceil_div(all_columns, tile.columns);
        let number = number_of(code, &[outer, &[panel]].concat(), &[outer_sizes, &[all_panels]].concat());
        let panel_len = code.product(&[&depth[..], &[tile.columns.into()]].concat());
        let offset = code.mul(number, panel_len);
        let unit = Unit {
            addresses,
            outer,
            row_sizes,
            all_rows: code.product(row_sizes),
            all_columns,
            first_column: code.mul(panel, tile.columns),
            depth,
            panel: code.offset(addresses[panels.buffer.0], panels.element, offset),
        };

        let start = code.mul(block, tile.rows * tile.tiles_per_block);
        let end = code.add(start, tile.rows * tile.tiles_per_block);
        let end = code.min(end, unit.all_rows);
        let next_panel = code.offset(unit.panel, panels.element, panel_len);
        code.repeat([start, end], tile.rows, &[next_panel], |code, first_row, ahead| {
            let (sums, ahead) = self.sums(code, &unit, first_row, ahead[0]);
            for (position, sum) in (0..).zip(sums) {
                let address = code.offset(scratch, self.element(), position * tile.lanes);
                code.store(sum, address);
            }
            self.finish(code, &unit, first_row, scratch);
            vec![ahead]
        });
    }

    /// The sums of the tile at `first_row`. On the way it fetches its share of the next panel, from `ahead` to the
    /// address that it gives. A row past the end repeats the last.
    fn sums(&self, code: &mut Code<'_>, unit: &Unit<'_>, first_row: Int, ahead: Value) -> (Vec<Value>, Value) {
        let tile = self.tile;
        let formula = &self.kernel.tensor.formula;
        let element = self.element();
        let is_whole = matches!(unit.all_rows, Int::Known(rows) if rows % tile.rows == 0);
        let last_row = code.sub(unit.all_rows, 1);
        let row_point = |row: i64| {
            let row = code.add(first_row, row);
            let row = if is_whole { row } else { code.min(row, last_row) };
            Point::new(formula, unit.addresses, [unit.outer, &code.point(row, unit.row_sizes)].concat())
        };
        let rows: Vec<Point<'_>> = (0..tile.rows).map(row_point).collect();
        let vectors = tile.columns / tile.lanes;
        let share = (tile.columns * bytes_of(element) - 1) / tile.tiles_per_block + 1;

        let zero = CombiningKind::Add.neutral(&code.b, element);
        let zero = ConstantOp::emit(&mut code.b, zero.expect("numbers have a zero"));
        let zeros = vec![code.spread(zero, tile.lanes); rows.len() * vectors as usize];
        let sums = code.repeat_nested(&unit.depth, &zeros, &mut |code, step, sums| {
            if tile.tiles_per_block <= MOST_TILES_TO_PREFETCH {
                let address = advanced(code, ahead, (Type::I8, share), step, &unit.depth);
                llvm::PrefetchOp::build(&mut code.b, address, 0, SECOND_CACHE, 1);
            }
            let address = advanced(code, unit.panel, (element, tile.columns), step, &unit.depth);
            let load = |vector: i64| {
                let address = code.offset(address, element, vector * tile.lanes);
                code.load(address, element, tile.lanes)
            };
            let columns: Vec<Value> = (0..vectors).map(load).collect();
            let mut next = Vec::new();
            for (row, sums) in rows.iter().zip(sums.chunks(columns.len())) {
                let factor = row.in_fold(step, &[]).value(code, self.factors()[0]);
                let factor = code.spread(factor, tile.lanes);
                next.extend(columns.iter().zip(sums).map(|(&column, &sum)| code.multiply_add(factor, column, sum)));
            }
            next
        });
        let fetched = code.product(&[&unit.depth[..], &[share.into()]].concat());
        (sums, code.offset(ahead, Type::I8, fetched))
    }

    /// Builds the rest of the formula for each row of the sums in `scratch`.
    fn finish(&self, code: &mut Code<'_>, unit: &Unit<'_>, first_row: Int, scratch: Value) {
        let tile = self.tile;
        let formula = &self.kernel.tensor.formula;
        let element = self.element();
        let (id, fold) = formula.fold().expect("a product is a fold");
        let rows_left = code.sub(unit.all_rows, first_row);
        let rows = code.min(rows_left, tile.rows);
        let end = code.add(unit.first_column, tile.columns);
        let end = code.min(end, unit.all_columns);
        code.each([0.into(), rows], 1, |code, row| {
            let number = code.add(first_row, row);
            let position = [unit.outer, &code.point(number, unit.row_sizes)].concat();
            let offset = code.mul(row, tile.columns);
            let sums = code.offset(scratch, element, offset);
            sweep(
                code,
                [unit.first_column, end],
                unit.all_columns,
                tile.finishing_lanes,
                &mut |code, column, lanes| {
                    let mut point =
                        Point::new(formula, unit.addresses, [&position[..], &[column]].concat()).along_last(lanes);
                    let offset = code.sub(column, unit.first_column);
                    let address = code.offset(sums, element, offset);
                    let sum = code.load(address, element, lanes);
                    let init = point.vector(code, fold.inits[0]);
                    point.set(id, CombiningKind::Add.combine(&mut code.b, init, sum));
                    point.store_result(code, &self.kernel.target);
                },
            );
        });
    }
}
