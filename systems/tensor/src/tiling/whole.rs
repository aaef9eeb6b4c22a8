//! Tiles of softmax and of the Winograd transforms, which need some of their axes whole.

use tessir_core_dialects::mixed::{self, MixedList};
use tessir_core_systems::bounds::{self, Quantity};
use tessir_engine::*;
use tessir_tensor_dialects::linalg::*;
use tessir_tensor_dialects::tensor;

use super::index::{compute, take_part};
use super::interface::clone_onto;
use super::structured::pick;
use super::{Refusable, Tile, Tileable, Tiled};

pub(super) const SOFTMAX: Tileable = Tileable {
    iterators: |ir, op| {
        let mut kinds = parallel::<0>(ir, op);
        kinds[SoftmaxOp::wrap(op).dimension(ir) as usize] = IteratorType::Reduction;
        kinds
    },
    extents: sizes_of::<0>,
    tile: tile_softmax,
    iterations_for: same,
};
pub(super) const WINOGRAD_FILTER: Tileable =
    Tileable { iterators: parallel::<0>, extents: sizes_of::<0>, tile: tile_filter, iterations_for: filter_part };
pub(super) const WINOGRAD_INPUT: Tileable =
    Tileable { iterators: parallel::<1>, extents: sizes_of::<1>, tile: tile_input, iterations_for: same };
pub(super) const WINOGRAD_OUTPUT: Tileable = Tileable {
    iterators: parallel::<0>,
    extents: sizes_of::<0>,
    tile: tile_output,
    iterations_for: |_, _, _, _| Err("a slice of its result need not be made of its tiles".into()),
};

fn parallel<const OPERAND: usize>(ir: &Body, op: Op) -> IteratorTypes {
    IteratorTypes::from_elem(IteratorType::Parallel, shape_of(ir, op.operand(ir, OPERAND)).len())
}

fn sizes_of<const OPERAND: usize>(b: &mut Builder<'_>, op: Op) -> MixedList {
    let operand = op.operand(b, OPERAND);
    tensor::mixed_sizes(b, operand)
}

fn same(_: &mut Builder<'_>, _: Op, _: usize, part: &Tile) -> Refusable<Tile> {
    Ok(part.clone())
}

/// Whether `tile` is known to have all of the dimension `dim` of `shaped`.
pub(super) fn spans(ir: &Body, tile: &Tile, dim: usize, shaped: Value) -> bool {
    tile.offsets[dim].as_i64(ir) == Some(0)
        && bounds::are_equal(ir, Quantity::of(ir, tile.sizes[dim]), Quantity::Dim(shaped, dim))
}

/// Builds `op`, which has one input and one init, on the parts `read` and `place` of those.
fn on_parts(b: &mut Builder<'_>, op: Op, read: &Tile, place: Tile, dests: &[Value]) -> Refusable<Tiled> {
    let input = op.operand(b, 0);
    let init = dests.first().copied().unwrap_or(op.operand(b, 1));
    if [input, init].iter().any(|operand| operand.ty(b).as_vector(b).is_some()) {
        return Err("it works on vectors".into());
    }
    let slices = [read, &place].map(|part| part.slice(b));
    let operands = [take_part(b, input, &slices[0])?, take_part(b, init, &slices[1])?];
    let copy = clone_onto(b, op, &operands);
    Ok(Tiled { op: copy, values: copy.results(b).to_list(), places: vec![place] })
}

fn tile_softmax(b: &mut Builder<'_>, op: Op, tile: &Tile, dests: &[Value]) -> Refusable<Tiled> {
    let axis = SoftmaxOp::wrap(op).dimension(b) as usize;
    if !op.operands(b).any(|operand| spans(b, tile, axis, operand)) {
        return Err(format!("it sums along all of its dimension {axis}, so that cannot be cut"));
    }
    on_parts(b, op, tile, tile.clone(), dests)
}

/// For each of the first two dimensions of `tiles`, whether it is transformed. `tile` must have all of both.
fn transformed_axes(ir: &Body, tile: &Tile, tiles: Value) -> Refusable<[bool; 2]> {
    match (0..2).all(|dim| spans(ir, tile, dim, tiles)) {
        true => Ok([0, 1].map(|dim| shape_of(ir, tiles)[dim] != 1)),
        false => Err("it transforms its first two loops as a whole, so those cannot be cut".into()),
    }
}

fn tile_filter(b: &mut Builder<'_>, op: Op, tile: &Tile, dests: &[Value]) -> Refusable<Tiled> {
    if !(1..3).all(|dim| spans(b, tile, dim, op.operand(b, 0))) {
        return Err("it transforms its window as a whole, so that cannot be cut".into());
    }
    let mut place = permuted(tile, &[1, 2, 3, 0]);
    let output = op.operand(b, 1);
    for dim in 0..2 {
        place.sizes[dim] = tensor::dim(b, output, dim);
    }
    on_parts(b, op, tile, place, dests)
}

fn filter_part(b: &mut Builder<'_>, op: Op, _: usize, part: &Tile) -> Refusable<Tile> {
    transformed_axes(b, part, op.operand(b, 1))?;
    let mut tile = permuted(part, &[3, 0, 1, 2]);
    for dim in 1..3 {
        tile.sizes[dim] = mixed::index(b, shape_of(b, op.operand(b, 0))[dim]);
    }
    Ok(tile)
}

fn permuted(tile: &Tile, dims: &[usize]) -> Tile {
    Tile { offsets: pick(&tile.offsets, dims), sizes: pick(&tile.sizes, dims), ..*tile }
}

/// Builds the bounds of the part of an image that `tile` of `tiles` stands for, with `halo` more rows and columns.
fn image_part(b: &mut Builder<'_>, tile: &Tile, tiles: Value, fmr: WinogradFmr, halo: i64) -> Refusable<Tile> {
    let axes = transformed_axes(b, tile, tiles)?;
    let mut part = permuted(tile, &[4, 2, 3, 5]);
    for dim in (1..3).filter(|dim| axes[dim - 1]) {
        part.offsets[dim] = compute(b, [part.offsets[dim]], |[offset]| offset * fmr.output_size());
        part.sizes[dim] = compute(b, [part.sizes[dim]], |[count]| count * fmr.output_size() + halo);
    }
    Ok(part)
}

fn tile_input(b: &mut Builder<'_>, op: Op, tile: &Tile, dests: &[Value]) -> Refusable<Tiled> {
    let input = WinogradInputTransformOp::wrap(op);
    let fmr = input.fmr(b);
    let tiles = input.output(b);
    let read = image_part(b, tile, tiles, fmr, fmr.filter_size() - 1)?;
    on_parts(b, op, &read, tile.clone(), dests)
}

fn tile_output(b: &mut Builder<'_>, op: Op, tile: &Tile, dests: &[Value]) -> Refusable<Tiled> {
    let output = WinogradOutputTransformOp::wrap(op);
    let fmr = output.fmr(b);
    let tiles = output.value(b);
    let place = image_part(b, tile, tiles, fmr, 0)?;
    on_parts(b, op, tile, place, dests)
}
