//! Lowers packs and unpacks, and tells which ops have taken their places.

use tessir_core_dialects::mixed::{self, MixedList};
use tessir_engine::*;
use tessir_tensor_dialects::linalg::{PackOp, Relayout, TransposeOp, UnPackOp};
use tessir_tensor_dialects::tensor::*;

use super::neutral::{constant, zero};
use super::require;
use crate::linalg::{decompose_pack, decompose_unpack};
use crate::tiling::{Refusable, Rollback, compute};

/// Whether `op` has one tile, with all dimensions in order, so that it only adds or drops padding.
fn is_one_tile(ir: &Body, op: Relayout) -> bool {
    let rank = shape_of(ir, op.unpacked(ir)).len();
    let outer = &shape_of(ir, op.packed(ir))[..rank];
    op.tiling(ir).inner_dims_pos.into_iter().eq(0..rank as i64) && outer.iter().all(|&count| count == 1)
}

fn check_elements(ir: &Body, op: Relayout) -> Refusable {
    require(op.packed(ir).ty(ir).element(ir) == op.unpacked(ir).ty(ir).element(ir), "it changes the element type")
}

/// Runs `lower`, which replaces `op`, and finds the op of each kind that it has built.
fn built_by<const N: usize>(
    b: &mut Builder<'_>,
    op: Op,
    kinds: [&'static OpDef; N],
    lower: impl FnOnce(&mut Builder<'_>) -> Refusable,
) -> Refusable<[Option<Op>; N]> {
    let start = Rollback::replacing(b, op);
    lower(b)?;
    let built = start.built(b);
    Ok(kinds.map(|kind| built.iter().copied().find(|op| op.def(b) == kind)))
}

/// Builds the source of `op` padded to whole tiles, even if it is that already.
fn whole_tiles(b: &mut Builder<'_>, op: PackOp) -> Refusable<Value> {
    let source = op.source(b);
    let dest = op.dest(b);
    let element = source.ty(b).element_or_self(b);
    let value = match op.padding_value(b) {
        Some(value) => value,
        None => constant(b, zero(b.cx(), element), element)?,
    };
    let tiling = Relayout::Pack(op).tiling(b);
    let low = MixedList::from_elem(mixed::index(b, 0), shape_of(b, source).len());
    let mut high = low.clone();
    for outer in 0..low.len() {
        let unpacked = tiling.unpacked_dim(outer);
        if let Some(tile) = tiling.tile_of(unpacked).filter(|_| op.padding_value(b).is_some()) {
            let operands = [dim(b, dest, outer), tiling.tiles[tile], dim(b, source, unpacked)];
            high[unpacked] = compute(b, operands, |[count, tile, size]| count * tile - size);
        }
    }
    Ok(PadOp::with_value(b, None, source, &low, &high, value).result(b))
}

/// Replaces `op` by a pad, an expansion and a transpose, and returns those. With `inserts`, a pack into one tile
/// becomes a pad and an insertion.
///
/// # Errors
/// If its operands have different element types.
pub fn lower_pack(b: &mut Builder<'_>, op: PackOp, inserts: bool) -> Refusable<[Option<Op>; 3]> {
    check_elements(b, Relayout::Pack(op))?;
    built_by(b, *op, [PadOp::DEF, ExpandShapeOp::DEF, TransposeOp::DEF], |b| {
        let padded = whole_tiles(b, op)?;
        if inserts && is_one_tile(b, Relayout::Pack(op)) {
            let dest = op.dest(b);
            let sizes = mixed_sizes(b, dest);
            let ty = with_shape(b, padded.ty(b), &mixed::statics(b, &sizes[sizes.len() / 2..]));
            let tile = cast_to(b, padded, ty);
            let slice = Slice::whole(b, sizes);
            let insertion = InsertSliceOp::with_slice(b, tile, dest, &slice);
            b.replace_op_with(*op, *insertion);
            return Ok(());
        }
        b.set_operand(*op, PackOp::SOURCE, padded);
        b.set_operand_group(*op, PackOp::PADDING_VALUE, &[]);
        decompose_pack(b, op).map_err(|error| error.message().into())
    })
}

/// Replaces `op` by an empty tensor, a transpose, a collapse, a slice and a copy, and returns the first four. With
/// `extracts`, an unpack of one tile becomes only a slice.
///
/// # Errors
/// If its operands have different element types.
pub fn lower_unpack(b: &mut Builder<'_>, op: UnPackOp, extracts: bool) -> Refusable<[Option<Op>; 4]> {
    check_elements(b, Relayout::UnPack(op))?;
    let is_slice = extracts && is_one_tile(b, Relayout::UnPack(op));
    let source = op.source(b);
    let dest = op.dest(b);
    let ty = dest.ty(b);
    let kinds = [EmptyOp::DEF, TransposeOp::DEF, CollapseShapeOp::DEF, ExtractSliceOp::DEF];
    let start = Rollback::replacing(b, *op);
    let mut built = built_by(b, *op, kinds, |b| {
        if !is_slice {
            return decompose_unpack(b, op).map_err(|error| error.message().into());
        }
        let mut sizes = mixed_sizes(b, dest);
        sizes.insert_many(0, vec![mixed::index(b, 1); sizes.len()]);
        let slice = Slice::whole(b, sizes);
        let part = ExtractSliceOp::with_slice(b, ty, source, &slice);
        b.replace_op_with(*op, *part);
        Ok(())
    })?;
    // A script can rely on the slice, also where it takes everything.
    if let (None, Some(&copy)) = (built[3], start.built(b).first()) {
        let b = &mut b.at(Position::Before(copy));
        let whole = copy.operand(b, 0);
        let sizes = mixed_sizes(b, whole);
        let slice = Slice::whole(b, sizes);
        let part = ExtractSliceOp::take(b, whole, &slice, &[]);
        b.set_operand(copy, 0, part);
        built[3] = part.defining_op(b);
    }
    Ok(built)
}
