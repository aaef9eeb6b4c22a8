//! Patterns of `pack` and `unpack`.

use tessir_core_dialects::destination::tied_init;
use tessir_core_dialects::mixed::{self, StaticList};
use tessir_engine::*;

use super::moves::replace_by_fill;
use crate::linalg::verify_whole::are_compatible;
use crate::linalg::{FillOp, PackOp, Relayout, Tiling, UnPackOp, shape_of};
use crate::tensor::{self, ExtractSliceOp, cast_to, sharper};

fn view(ir: &Body, op: Op) -> Relayout {
    Relayout::of(ir, op).expect("the op packs or unpacks")
}

/// Replaces `op` by one of the same kind on other operands, with a cast to its old type.
fn rebuild(b: &mut Builder<'_>, op: Relayout, source: Value, dest: Value, tiling: &Tiling) {
    let padding = op.padding(b);
    let new = match op {
        Relayout::Pack(_) => *PackOp::with_tiling(b, source, dest, padding, tiling),
        Relayout::UnPack(_) => *UnPackOp::with_tiling(b, source, dest, tiling),
    };
    let attrs = op.attr_dict(b);
    b.set_attr_dict(new, attrs);
    let sharp = new.result_at(b, 0);
    let ty = op.result_at(b, 0).ty(b);
    let cast = cast_to(b, sharp, ty);
    b.replace_op(*op, &[cast]);
}

/// Takes each operand from before a cast that only forgets. A tile whose size that tells becomes static.
pub fn absorb_casts(op: Op, b: &mut Builder<'_>) -> Option<()> {
    op.operands(b).take(2).find_map(|operand| sharper(b, operand))?;
    let op = view(b, op);
    let sharpest = |operand: Value| sharper(b, operand).unwrap_or(operand);
    let [unpacked, packed] = [op.unpacked(b), op.packed(b)].map(|operand| shape_of(b, sharpest(operand)));
    let mut tiling = op.tiling(b);
    for (tile, &size) in tiling.tiles.iter_mut().zip(&packed[unpacked.len()..]).filter(|entry| *entry.1 != DYNAMIC) {
        (size > 0 && tile.as_i64(b).is_none_or(|known| known == size)).then_some(())?;
        *tile = mixed::index(b, size);
    }
    let lacks_padding = matches!(op, Relayout::Pack(_)) && op.padding(b).is_none();
    let fits = are_compatible(&tiling.packed_shape(b, unpacked), packed)
        && !(lacks_padding && tiling.needs_padding(b, unpacked, packed));
    let [source, dest] = [0, 1].map(|position| sharpest(op.operand(b, position)));
    fits.then(|| rebuild(b, op, source, dest, &tiling))
}

/// Replaces a pack of an unpack, or the reverse, by what that was made from.
pub fn cancel_inverse(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let outer = view(b, op);
    let inner = Relayout::of(b, op.operand(b, 0).defining_op(b)?).filter(|inner| inner.def(b) != op.def(b))?;
    let source = inner.operand(b, 0);
    let [first, second] = [inner, outer].map(|op| op.tiling(b));
    let rank = shape_of(b, outer.unpacked(b)).len();
    let cancels = source.ty(b) == op.result_at(b, 0).ty(b)
        && inner.padding(b).or(outer.padding(b)).is_none()
        && first.inner_dims_pos == second.inner_dims_pos
        && (0..rank).all(|dim| first.unpacked_dim(dim) == second.unpacked_dim(dim))
        && mixed::are_same(b, &first.tiles, &second.tiles);
    cancels.then(|| b.replace_op(op, &[source]))
}

/// A pack of a fill is a fill, unless it pads with something else.
pub fn fill_packed(op: PackOp, b: &mut Builder<'_>) -> Option<()> {
    let fill: FillOp = op.source(b).defined_by(b)?;
    op.padding_value(b).is_none_or(|padding| fill.fills_with(b, padding)).then_some(())?;
    let dest = op.dest(b);
    dest.single_use(b)?;
    replace_by_fill(b, *op, fill, dest)
}

/// Drops the padding of a pack whose tiles divide its source.
pub fn drop_padding(op: PackOp, b: &mut Builder<'_>) -> Option<()> {
    op.padding_value(b)?;
    let shape = shape_of(b, op.source(b));
    let mut tiles = op.inner_dims_pos(b).iter().zip(op.static_inner_tiles(b));
    let divides = tiles.all(|(&dim, &tile)| tile > 0 && shape[dim as usize] >= 0 && shape[dim as usize] % tile == 0);
    divides.then(|| b.set_operand_group(*op, PackOp::PADDING_VALUE, &[]))
}

/// Casts each operand to the static sizes that the other has in the dimensions that are not tiled.
pub fn share_static_sizes(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let op = view(b, op);
    let tiling = op.tiling(b);
    let old = [op.unpacked(b), op.packed(b)].map(|operand| shape_of(b, operand));
    let [mut unpacked, mut packed] = old.map(StaticList::from_slice);
    for outer in 0..unpacked.len() {
        let dim = tiling.unpacked_dim(outer);
        if tiling.tile_of(dim).is_none() {
            unpacked[dim] = unpacked[dim].max(packed[outer]);
            packed[outer] = unpacked[dim];
        }
    }
    (old != [&unpacked[..], &packed[..]]).then_some(())?;
    let shapes = if matches!(op, Relayout::Pack(_)) { [unpacked, packed] } else { [packed, unpacked] };
    let [source, dest] = [0, 1].map(|position| {
        let operand = op.operand(b, position);
        let ty = tensor::with_shape(b, operand.ty(b), &shapes[position]);
        cast_to(b, operand, ty)
    });
    rebuild(b, op, source, dest, &tiling);
    Some(())
}

/// An unpack overwrites all of its destination, so what wrote that before does not matter.
pub fn skip_overwritten(op: UnPackOp, b: &mut Builder<'_>) -> Option<()> {
    let dest = op.dest(b);
    let init = tied_init(b, dest).filter(|&init| init != dest && init.ty(b) == dest.ty(b))?;
    b.set_operand(*op, UnPackOp::DEST, init);
    Some(())
}

/// Unpacks only as much as the one user takes, if that needs all the tiles.
pub fn unpack_slice(op: UnPackOp, b: &mut Builder<'_>) -> Option<()> {
    let user: ExtractSliceOp = op.result(b).single_use(b)?.op.cast(b)?;
    let mut slice = user.slice(b);
    let ty = user.result(b).ty(b);
    let shape = shape_of(b, user.result(b));
    let needed = Relayout::UnPack(op).tiling(b).packed_shape(b, shape.get(..slice.sizes.len())?);
    let takes_all_tiles = !needed.contains(&DYNAMIC) && *needed == *shape_of(b, op.source(b));
    (takes_all_tiles && slice.has_zero_offsets(b) && slice.has_unit_strides(b)).then_some(())?;
    slice = tensor::Slice::whole(b, mixed::join(b, shape, []));
    let dest = op.dest(b);
    let smaller = ExtractSliceOp::with_slice(b, ty, dest, &slice).result(b);
    b.set_operand(*op, UnPackOp::DEST, smaller);
    let result = op.result(b);
    b.set_type(result, ty);
    b.replace_op(*user, &[result]);
    Some(())
}
