//! The kernel that packs a factor of a [product](super::product) into panels.

use tessir_engine::{Type, Value};

use super::code::{Code, Int};
use super::evaluate::{Lanes, Point};
use crate::formula::Axis;
use crate::plan::Kernel;

/// `address`, moved on by `count` for each point that comes before `point` in a box of `sizes`.
pub(super) fn advanced(
    code: &mut Code<'_>,
    address: Value,
    (element, count): (Type, i64),
    point: &[Int],
    sizes: &[Int],
) -> Value {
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
