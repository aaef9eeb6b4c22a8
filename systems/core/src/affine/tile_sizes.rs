//! Chooses tile sizes from how much memory a nest touches.

use tessir_core_dialects::affine::{Access, ForOp, LoadOp, StoreOp, ValueMap, VectorLoadOp, VectorStoreOp};
use tessir_engine::*;

use super::loops::{constant_trips, simplified};

/// The size for a loop about which nothing better is known.
pub const DEFAULT_SIZE: i64 = 4;
/// Keeps the search for a divisor of a trip count short.
const MAX_SIZE: i64 = 1 << 16;

/// A size for each loop. As in MLIR, their product is about the number of times that the nest fills the cache, and
/// each divides its loop's trip count where that is known.
pub fn for_cache(ir: &Body, nest: &[ForOp], cache_bytes: u64) -> Vec<i64> {
    let mut sizes = match footprint(ir, nest[0]) {
        _ if cache_bytes == 0 => vec![1; nest.len()],
        Some(bytes) => factors(bytes.div_ceil(cache_bytes).max(1), nest.len() as u32),
        None => vec![DEFAULT_SIZE; nest.len()],
    };
    for (size, &op) in sizes.iter_mut().zip(nest) {
        if let Some(count) = constant_trips(op, ir) {
            let most = if count > 1 { (count / 2).min(*size) } else { *size };
            *size = (1..=most).rfind(|size| count % size == 0).unwrap_or(1);
        }
    }
    sizes
}

/// `count` numbers, all but the last equal, whose product is close to `product`.
fn factors(product: u64, count: u32) -> Vec<i64> {
    let fits = |root: &u64| root.checked_pow(count).is_some_and(|power| power <= product);
    let root = (1..=MAX_SIZE as u64).take_while(fits).last().unwrap_or(1);
    let last = (product / root.pow(count - 1)).min(MAX_SIZE as u64);
    (1..count).map(|_| root).chain([last]).map(|size| size as i64).collect()
}

/// The bytes in the boxes around what the affine loads and stores of `root` touch in each memref, if that is known.
fn footprint(ir: &Body, root: ForOp) -> Option<u64> {
    let kinds = [LoadOp::DEF, StoreOp::DEF, VectorLoadOp::DEF, VectorStoreOp::DEF];
    let mut boxes = HashMap::<Value, Vec<[i64; 2]>>::default();
    for op in root.walk(ir).filter(|op| kinds.contains(&op.def(ir))) {
        let Access { memref, map, inputs } = Access::of(ir, op);
        let shape = memref.ty(ir).shape(ir)?;
        let subscripts = simplified(&ValueMap::new(map, inputs), ir, op);
        let extents = boxes.entry(memref).or_insert_with(|| vec![[i64::MAX, 0]; shape.len()]);
        for ((extent, &size), [least, greatest]) in extents.iter_mut().zip(shape).zip(subscripts.ranges(ir)) {
            let last = greatest.into_iter().chain((size != DYNAMIC).then(|| size - 1)).min()?;
            *extent = [extent[0].min(least.unwrap_or(0).max(0)), extent[1].max(last)];
        }
    }
    boxes.into_iter().try_fold(0_u64, |total, (memref, extents)| {
        let lengths = extents.into_iter().map(|[first, last]| u64::try_from(last - first).map_or(0, |span| span + 1));
        Some(total.saturating_add(lengths.fold(element_bytes(ir, memref.ty(ir).element(ir)?)?, u64::saturating_mul)))
    })
}

pub fn element_bytes(cx: &Context, ty: Type) -> Option<u64> {
    let lanes = ty.as_vector(cx).map_or(&[][..], |vector| vector.shape).iter().map(|size| size.unsigned_abs());
    Some(lanes.fold(ty.element_or_self(cx).constant_width()?.into(), u64::saturating_mul).div_ceil(8))
}
