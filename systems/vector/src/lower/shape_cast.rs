//! Shape casts, as rows that are cut up and joined.

use tessir_core_dialects::mixed::StaticList;
use tessir_core_dialects::ub::PoisonOp;
use tessir_engine::{Builder, Patterns, Type, Value};
use tessir_vector_dialects::vector::shapes::{Dim, delinearize, dims_of, linearize, vector_of, vector_type};
use tessir_vector_dialects::vector::{ScalableExtractOp, ScalableInsertOp, ShapeCastOp, ShuffleOp, build};

use super::rows::{rearrange, row_type, unrollable};
use super::slices::{LONGEST_SHUFFLE, part_of_row};

/// Adds the pattern for `vector.shape_cast`.
pub fn add(patterns: &mut Patterns) {
    patterns.add(lower);
}

/// The rows one after the other. Joining them in pairs keeps the masks short.
fn concatenate(b: &mut Builder<'_>, mut rows: Vec<Value>) -> Value {
    while rows.len() > 1 {
        let join = |pair: &[Value]| match *pair {
            [first, second] => {
                let len = vector_of(b, first).shape[0] + vector_of(b, second).shape[0];
                ShuffleOp::emit(b, first, second, &Vec::from_iter(0..len))
            }
            _ => pair[0],
        };
        rows = rows.chunks(2).map(join).collect();
    }
    rows[0]
}

/// The source of a cast, as a sequence of elements.
struct Elements {
    source: Value,
    outer: StaticList,
    row_len: i64,
}

impl Elements {
    fn row(&self, b: &mut Builder<'_>, element: i64) -> Value {
        build::extract(b, self.source, &delinearize(&self.outer, element / self.row_len))
    }

    fn fixed_run(&self, b: &mut Builder<'_>, mut start: i64, end: i64) -> Value {
        let mut parts = Vec::new();
        while start < end {
            let lane = start % self.row_len;
            let len = (self.row_len - lane).min(end - start);
            let row = self.row(b, start);
            parts.push(part_of_row(b, row, lane, len));
            start += len;
        }
        concatenate(b, parts)
    }

    /// The longer of the two kinds of row is a whole number of the shorter.
    fn scalable_run(&self, b: &mut Builder<'_>, start: i64, len: i64, ty: Type) -> Value {
        if len <= self.row_len {
            let row = self.row(b, start);
            return if len == self.row_len { row } else { ScalableExtractOp::emit(b, ty, row, start % self.row_len) };
        }
        (0..len).step_by(self.row_len as usize).fold(PoisonOp::emit(b, ty), |run, lane| {
            let row = self.row(b, start + lane);
            ScalableInsertOp::emit(b, row, run, lane)
        })
    }
}

fn lower(op: ShapeCastOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.source(b);
    let ty = op.result(b).ty(b);
    let from = dims_of(b, source.ty(b));
    let to = dims_of(b, ty);
    let (Some((from_row, from_outer)), Some((to_row, to_outer))) = (from.split_last(), to.split_last()) else {
        let element = build::extract(b, source, &StaticList::from_elem(0, from.len()));
        let single = build::broadcast(b, ty, element);
        return build::finish_with(b, op, single);
    };
    let elements = Elements { source, outer: unrollable(from_outer)?, row_len: from_row.size };
    let outer = unrollable(to_outer)?;
    let len = to_row.size;
    let fits = match to_row.scalable {
        true => len % from_row.size == 0 || from_row.size % len == 0,
        false => from_row == to_row || len * outer.iter().product::<i64>() <= LONGEST_SHUFFLE,
    };
    fits.then_some(())?;
    let row = row_type(b, ty);
    let cast = rearrange(b, ty, &outer, |b, position| {
        let start = linearize(&outer, position) * len;
        if to_row.scalable {
            elements.scalable_run(b, start, len, row)
        } else {
            elements.fixed_run(b, start, start + len)
        }
    });
    build::finish_with(b, op, cast)
}

/// `value` as a vector of one dimension, if at most its last one is scalable and the length fits.
pub fn flatten(b: &mut Builder<'_>, value: Value) -> Option<Value> {
    let vector = value.ty(b).as_vector(b.cx())?;
    let scalable =
        vector.scalable.split_last().map_or(Some(false), |(&last, rest)| (!rest.contains(&true)).then_some(last))?;
    let size = tessir_engine::interned::element_count(vector.shape)?;
    let flat = vector_type(b, &[Dim { size, scalable }], vector.element);
    Some(build::shape_cast(b, flat, value))
}
