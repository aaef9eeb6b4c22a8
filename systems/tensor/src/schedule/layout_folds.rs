//! Folds pads, slices and transposes into the packs and unpacks next to them.

use tessir_core_dialects::mixed::StaticList;
use tessir_engine::*;
use tessir_tensor_dialects::linalg::*;
use tessir_tensor_dialects::tensor::{EmptyOp, ExtractSliceOp, PadOp, cast_to};

use super::pack::reordered;
use super::permuted;
use crate::linalg::{packed_destination, padding_before};

/// Adds the patterns that fold a pad, a slice or a transpose into a pack or an unpack.
pub fn add_layout_folds(patterns: &mut Patterns) {
    patterns.add(absorb_pad).add(absorb_slice).add(pack_untransposed).add(unpack_untransposed);
    for def in [TransposeOp::DEF, GenericOp::DEF] {
        patterns.add_for(def, 1, absorb_later_transpose);
    }
}

/// The source of `op` and, for each dimension of the result, that of the source, if it only transposes a tensor.
fn as_transpose(ir: &Body, op: Op) -> Option<(Value, StaticList)> {
    let op = LinalgOp::of(ir, op).filter(|op| op.results(ir).len() == 1 && op.num_inputs(ir) == 1)?;
    let end = op.yield_op(ir);
    let maps = op.maps(ir);
    let only_moves = op.payload(ir).first(ir) == Some(*end) && end.operand(ir, 0) == op.element(ir, 0);
    (only_moves && maps.iter().all(|map| map.is_permutation())).then_some(())?;
    let axis = |index| maps[0].results().iter().position(|own| own == index).map(|axis| axis as i64);
    Some((op.operand(ir, 0), maps[1].results().iter().map(axis).collect::<Option<_>>()?))
}

/// Whether `shape` is known to need just as many tiles as the static `packed` has.
fn fills_tiles(ir: &Body, tiling: &Tiling, shape: &[i64], packed: &[i64]) -> bool {
    !packed.contains(&DYNAMIC) && tiling.packed_shape(ir, shape)[..] == *packed
}

fn absorb_pad(pack: PackOp, b: &mut Builder<'_>) -> Option<()> {
    let pad = pack.source(b).defined_by::<PadOp>(b).filter(|pad| !pad.nofold(b))?;
    pad.mixed_low(b).iter().all(|low| low.as_i64(b) == Some(0)).then_some(())?;
    let value = pad.constant_padding(b)?;
    let is_same = |own: Value| own == value || own.constant(b).is_some() && own.constant(b) == value.constant(b);
    let source = pad.source(b);
    let tiling = Relayout::Pack(pack).tiling(b);
    let fits = fills_tiles(b, &tiling, shape_of(b, source), shape_of(b, pack.dest(b)));
    (fits && pack.padding_value(b).is_none_or(is_same)).then_some(())?;
    let value = padding_before(b, pad)?;
    b.set_operand(*pack, PackOp::SOURCE, source);
    b.set_operand_group(*pack, PackOp::PADDING_VALUE, &[value]);
    Some(())
}

fn absorb_slice(op: ExtractSliceOp, b: &mut Builder<'_>) -> Option<()> {
    let unpack = op.source(b).defined_by::<UnPackOp>(b)?;
    let slice = op.slice(b);
    let tiling = Relayout::UnPack(unpack).tiling(b);
    let source = unpack.source(b);
    let is_corner = slice.has_zero_offsets(b) && slice.has_unit_strides(b) && !op.dropped_dims(b).contains(&true);
    (is_corner && fills_tiles(b, &tiling, shape_of(b, op.result(b)), shape_of(b, source))).then_some(())?;
    let ty = op.result(b).ty(b);
    let dest = EmptyOp::with_sizes(b, &slice.sizes, ty);
    let new = UnPackOp::with_tiling(b, source, dest, &tiling);
    b.replace_op_with(*op, *new);
    Some(())
}

/// `tiling` for an unpacked tensor in which the dimension `i` has become `places[i]`.
fn renamed(tiling: &Tiling, places: &[i64]) -> Tiling {
    Tiling {
        outer_dims_perm: (0..places.len()).map(|outer| places[tiling.unpacked_dim(outer)]).collect(),
        inner_dims_pos: permuted(places, &tiling.inner_dims_pos),
        tiles: tiling.tiles.clone(),
    }
}

/// `tiling` with its packed dimensions in `order`, if that keeps the outer ones apart from the tiles.
fn repacked(tiling: &Tiling, order: &[i64]) -> Option<Tiling> {
    let rank = order.len() - tiling.tiles.len();
    let inner: StaticList = order[rank..].iter().map(|&dim| dim - rank as i64).collect();
    inner.iter().all(|&dim| dim >= 0).then(|| reordered(tiling, rank, &order[..rank], &inner))
}

fn pack_untransposed(pack: PackOp, b: &mut Builder<'_>) -> Option<()> {
    let (source, order) = as_transpose(b, pack.source(b).defining_op(b)?)?;
    let tiling = renamed(&Relayout::Pack(pack).tiling(b), &order);
    let dest = pack.dest(b);
    let padding = pack.padding_value(b);
    let new = PackOp::with_tiling(b, source, dest, padding, &tiling);
    b.replace_op_with(*pack, *new);
    Some(())
}

fn unpack_untransposed(unpack: UnPackOp, b: &mut Builder<'_>) -> Option<()> {
    let transposed = unpack.source(b);
    let (source, order) = as_transpose(b, transposed.defining_op(b)?)?;
    (permuted::<_, StaticList>(shape_of(b, source), &order)[..] == *shape_of(b, transposed)).then_some(())?;
    let tiling = repacked(&Relayout::UnPack(unpack).tiling(b), &inverse(&order))?;
    let dest = unpack.dest(b);
    let new = UnPackOp::with_tiling(b, source, dest, &tiling);
    b.replace_op_with(*unpack, *new);
    Some(())
}

fn absorb_later_transpose(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let (moved, order) = as_transpose(b, op)?;
    let relayout = Relayout::of(b, moved.defining_op(b)?)?;
    let source = relayout.operand(b, PackOp::SOURCE);
    let init = op.operand(b, 1);
    let result = match relayout {
        Relayout::Pack(pack) => {
            let tiling = repacked(&relayout.tiling(b), &order)?;
            let dest = packed_destination(b, source, &tiling);
            let padding = pack.padding_value(b);
            PackOp::with_tiling(b, source, dest, padding, &tiling).result(b)
        }
        Relayout::UnPack(_) => {
            let tiling = renamed(&relayout.tiling(b), &inverse(&order));
            UnPackOp::with_tiling(b, source, init, &tiling).result(b)
        }
    };
    let ty = init.ty(b);
    let result = cast_to(b, result, ty);
    b.replace_op(op, &[result]);
    Some(())
}
