//! Broadcasts of vectors, as broadcasts of numbers and copies of rows.

use tessir_core_dialects::mixed::StaticList;
use tessir_engine::{Builder, HashMap, Patterns};
use tessir_vector_dialects::vector::shapes::{dims_of, part_type};
use tessir_vector_dialects::vector::{BroadcastOp, build};

use super::rows::{rearrange, unrollable};

/// Adds the pattern for `vector.broadcast`.
pub fn add(patterns: &mut Patterns) {
    patterns.add(lower);
}

fn lower(op: BroadcastOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.source(b);
    source.ty(b).as_vector(b)?;
    let ty = op.vector(b).ty(b);
    let from = dims_of(b, source.ty(b));
    let to = dims_of(b, ty);
    if from.iter().all(|dim| dim.size == 1 && !dim.scalable) {
        let element = build::extract(b, source, &StaticList::from_elem(0, from.len()));
        let splat = build::broadcast(b, ty, element);
        return build::finish_with(b, op, splat);
    }
    // The last dimensions that both have are copied as a whole; without any, each row is a splat.
    let common = from.iter().rev().zip(to.iter().rev()).take_while(|(from, to)| from == to).count();
    let outer = unrollable(&to[..to.len() - common.max(1)])?;
    let part = part_type(b, ty, outer.len());
    let added = to.len() - from.len();
    let mut parts = HashMap::default();
    let whole = rearrange(b, ty, &outer, |b, position| {
        let indices = position[added..].iter().chain([&0]).zip(&from[..from.len() - common]);
        let origin: StaticList = indices.map(|(&index, dim)| index % dim.size).collect();
        *parts.entry(origin).or_insert_with_key(|origin| {
            let value = build::extract(b, source, origin);
            build::broadcast(b, part, value)
        })
    });
    build::finish_with(b, op, whole)
}
