//! Strided slices, as shuffles of rows.

use tessir_core_dialects::mixed::StaticList;
use tessir_engine::{Builder, Patterns, Value};
use tessir_vector_dialects::vector::shapes::{dims_of, positions, vector_of};
use tessir_vector_dialects::vector::{ExtractStridedSliceOp, InsertStridedSliceOp, ShuffleOp, build};

use super::rows::{assemble, unrollable};

/// The longest row that is shuffled.
pub(super) const LONGEST_SHUFFLE: i64 = 1 << 20;

/// Adds the patterns for `vector.extract_strided_slice` and `vector.insert_strided_slice`.
pub fn add(patterns: &mut Patterns) {
    patterns.add(extract).add(insert);
}

/// The `len` elements of `row` from `start` on.
pub(super) fn part_of_row(b: &mut Builder<'_>, row: Value, start: i64, len: i64) -> Value {
    if vector_of(b, row).shape == [len] {
        return row;
    }
    ShuffleOp::emit(b, row, row, &Vec::from_iter(start..start + len))
}

fn moved(position: &[i64], offsets: &[i64]) -> StaticList {
    position.iter().zip(offsets).map(|(index, offset)| index + offset).collect()
}

fn extract(op: ExtractStridedSliceOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.source(b);
    let ty = op.result(b).ty(b);
    let from = dims_of(b, source.ty(b));
    let to = dims_of(b, ty);
    let offsets = op.offsets(b);
    let whole_dims = from.iter().rev().zip(to.iter().rev()).take_while(|(from, to)| from == to).count();
    let outer = unrollable(&to[..to.len() - whole_dims.max(1)])?;
    let len = to.last()?.size;
    (whole_dims > 0 || len <= LONGEST_SHUFFLE / outer.iter().product::<i64>()).then_some(())?;
    let slice = assemble(b, ty, &outer, |b, position| {
        let part = build::extract(b, source, &moved(position, &offsets));
        if whole_dims > 0 { part } else { part_of_row(b, part, offsets[outer.len()], len) }
    });
    build::finish_with(b, op, slice)
}

fn insert(op: InsertStridedSliceOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.value_to_store(b);
    let mut dest = op.dest(b);
    let from = dims_of(b, source.ty(b));
    let to = dims_of(b, dest.ty(b));
    let offsets = op.offsets(b);
    let (leading, offsets) = offsets.split_at(to.len() - from.len());
    let whole_dims = from.iter().rev().zip(to.iter().rev()).take_while(|(from, to)| from == to).count();
    let outer = unrollable(&from[..from.len() - whole_dims.max(1)])?;
    let start = *offsets.last()?;
    let replaced = start..start + from.last()?.size;
    let len = to.last()?.size;
    (whole_dims > 0 || len <= LONGEST_SHUFFLE / outer.iter().product::<i64>()).then_some(())?;
    for position in positions(&outer) {
        let place = [leading, &moved(&position, offsets)].concat();
        let mut part = build::extract(b, source, &position);
        if whole_dims == 0 {
            let old = build::extract(b, dest, &place);
            let widening = (0..len).map(|lane| if lane < replaced.end - start { lane } else { 0 });
            let wide = ShuffleOp::emit(b, part, part, &Vec::from_iter(widening));
            let merging = (0..len).map(|lane| if replaced.contains(&lane) { lane - start } else { len + lane });
            part = ShuffleOp::emit(b, wide, old, &Vec::from_iter(merging));
        }
        dest = build::insert(b, part, dest, &place);
    }
    build::finish_with(b, op, dest)
}
