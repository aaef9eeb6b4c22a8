//! The ops that only move elements: pads, packs, unpacks and insertions.

use tessir_core_dialects::memref::CopyOp;
use tessir_core_dialects::mixed::{self, StaticList};
use tessir_engine::{Builder, DYNAMIC, Op, Position, Type, Value};
use tessir_tensor_dialects::linalg::{PackOp, Relayout, Tiling};
use tessir_tensor_dialects::tensor::{EmptyOp, InsertSliceOp, PadOp, cast_to, shape_of};
use tessir_vector_dialects::vector::build;
use tessir_vector_dialects::vector::shapes::{Dim, Dims, inverse, permuted};

use super::Vectorization;
use super::space::{Axes, Space, check_element};
use crate::tensor::result_sizes;

/// The space of all dimensions of `shaped`, with vectors of `sizes`.
fn space_of(b: &Builder<'_>, shaped: Value, sizes: Dims, how: &Vectorization) -> Result<Space, String> {
    check_element(b, shaped.ty(b).element_or_self(b))?;
    let sources: Vec<_> = (0..shape_of(b, shaped).len()).map(|dim| (shaped, dim)).collect();
    Space::new(b, &sources, &Vectorization { sizes, ..how.clone() })
}

fn in_order(space: &Space) -> Axes {
    space.all_axes().into_iter().map(Some).collect()
}

fn read_all(b: &mut Builder<'_>, space: &mut Space, shaped: Value, padding: Option<Value>) -> Value {
    space.read(b, shaped, &in_order(space), &space.all_axes(), padding)
}

fn write_all(b: &mut Builder<'_>, space: &mut Space, vector: Value, tensor: Value) -> Value {
    space.write(b, (vector, &space.all_axes()), (tensor, &in_order(space)), None).expect("a tensor is written")
}

/// Moves the constant that `op` pads with out of its region.
pub(super) fn hoist_padding(b: &mut Builder<'_>, op: PadOp, value: Value) {
    if let Some(constant) = value.defining_op(b).filter(|constant| op.contains(b, *constant)) {
        b.move_op(constant, Position::Before(*op));
    }
}

pub(super) fn copy(b: &mut Builder<'_>, op: CopyOp) -> Result<(), String> {
    let source = op.source(b);
    let target = op.target(b);
    if source.ty(b).shape(b).is_none() || source.ty(b).shape(b) != target.ty(b).shape(b) {
        return Err("has no static sizes".into());
    }
    let space = &mut space_of(b, source, Dims::new(), &Vectorization::default())?;
    let vector = read_all(b, space, source, None);
    space.write(b, (vector, &space.all_axes()), (target, &in_order(space)), None);
    b.erase(*op);
    Ok(())
}

pub(super) fn pad(b: &mut Builder<'_>, op: PadOp, how: &Vectorization) -> Result<(), String> {
    let value = op.constant_padding(b).ok_or("has a padding that differs from element to element")?;
    if op.mixed_low(b).iter().any(|low| low.as_i64(b) != Some(0)) {
        return Err("pads before its source; decompose it first".into());
    }
    let result = op.result(b);
    let sizes = space_of(b, result, how.sizes.clone(), how)?.dims;
    // The source is smaller than the vectors even where the result is not.
    let source_space = &mut space_of(b, op.source(b), sizes.clone(), &Vectorization::default())?;
    let result_sizes =
        result_sizes(b, result).map_err(|error| error.message().to_owned())?.ok_or("has no known sizes")?;
    hoist_padding(b, op, value);
    let vector = read_all(b, source_space, op.source(b), Some(value));
    let empty = EmptyOp::with_sizes(b, &result_sizes, result.ty(b));
    let empty = cast_to(b, empty, result.ty(b));
    let padded = write_all(b, &mut space_of(b, empty, sizes, how)?, vector, empty);
    b.replace_op(*op, &[padded]);
    Ok(())
}

pub(super) fn insertion(b: &mut Builder<'_>, op: InsertSliceOp, how: &Vectorization) -> Result<(), String> {
    let slice = op.slice(b);
    if !slice.has_unit_strides(b) {
        return Err("has a stride other than 1".into());
    }
    let space = &mut space_of(b, op.source(b), how.sizes.clone(), how)?;
    let mut axes = 0..;
    let own: Axes = op.dropped_dims(b).iter().map(|&is_dropped| if is_dropped { None } else { axes.next() }).collect();
    let vector = read_all(b, space, op.source(b), None);
    let start = mixed::to_values(b, &slice.offsets);
    let result = space.write(b, (vector, &space.all_axes()), (op.dest(b), &own), Some(&start));
    b.replace_op(*op, result.as_slice());
    Ok(())
}

/// The dimensions of a packed tensor in the order in which each tile follows the dimension that counts it.
fn interleaved(tiling: &Tiling, rank: usize) -> StaticList {
    let outer: StaticList = (0..rank).map(|outer| tiling.unpacked_dim(outer) as i64).collect();
    let pair =
        |(dim, outer): (usize, i64)| std::iter::once(outer).chain(tiling.tile_of(dim).map(|tile| (rank + tile) as i64));
    inverse(&outer).into_iter().enumerate().flat_map(pair).collect()
}

/// The given sizes are those of the packed tensor. For a pack they may leave out the tiles.
pub(super) fn relayout(b: &mut Builder<'_>, op: Op, relayout: Relayout, how: &Vectorization) -> Result<(), String> {
    let tiling = relayout.tiling(b);
    let packed = relayout.packed(b);
    let unpacked = relayout.unpacked(b);
    let rank = shape_of(b, unpacked).len();
    let tiles: StaticList = tiling.tiles.iter().map(|tile| tile.as_i64(b).unwrap_or(DYNAMIC)).collect();
    let mut sizes = how.sizes.clone();
    if sizes.len() == rank {
        sizes.extend(tiles.iter().map(|&tile| Dim::fixed(tile)));
    }
    let are_tiles = |given: &[Dim]| given.iter().copied().eq(tiles.iter().map(|&tile| Dim::fixed(tile)));
    if tiles.contains(&DYNAMIC)
        || sizes.iter().any(|dim| dim.scalable)
        || sizes.get(rank..).is_some_and(|own| !sizes.is_empty() && !are_tiles(own))
    {
        return Err("needs constant tiles, and fixed vector sizes that end with them".into());
    }
    let packed_space = &mut space_of(b, packed, sizes, how)?;
    let shape: StaticList = packed_space.dims.iter().map(|dim| dim.size).collect();
    let order = interleaved(&tiling, rank);
    let mut flat = Dims::from_elem(Dim::UNIT, rank);
    for outer in 0..rank {
        let dim = tiling.unpacked_dim(outer);
        flat[dim] = Dim::fixed(shape[outer] * tiling.tile_of(dim).map_or(1, |tile| tiles[tile]));
    }
    let flat_space = &mut space_of(b, unpacked, flat, &Vectorization::default())?;
    let element = packed.ty(b).element_or_self(b);

    let result = if op.is::<PackOp>(b) {
        let vector = read_all(b, flat_space, unpacked, relayout.padding(b));
        let split = build::shape_cast(b, Type::vector(b, &permuted(&shape, &order), element), vector);
        let vector = build::transpose(b, split, &inverse(&order));
        write_all(b, packed_space, vector, packed)
    } else {
        let vector = read_all(b, packed_space, packed, None);
        let split = build::transpose(b, vector, &order);
        let vector = build::shape_cast(b, flat_space.ty(b, &flat_space.all_axes(), element), split);
        write_all(b, flat_space, vector, unpacked)
    };
    b.replace_op(op, &[result]);
    Ok(())
}
