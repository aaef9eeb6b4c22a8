//! `--fold-memref-alias-ops`: loads and stores through a view go to the view's source instead.

use std::sync::LazyLock;

use tessir_core_dialects::affine::{self, DelinearizeIndexOp, LinearizeIndexOp};
use tessir_core_dialects::arith::ConstantOp;
use tessir_core_dialects::memref::{
    self, CastOp, CollapseShapeOp, ExpandShapeOp, ExtractStridedMetadataOp, Slice, SubViewOp,
};
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_engine::arena::ValueList;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Attr, Body, Builder, DYNAMIC, Op, OpKind, PassDef, Patterns, Type, Value};
use tessir_vector_dialects::vector;

use super::{apply, symbol};
use crate::affine::access::memref_position;
use crate::affine::raise::is_affine_index;

/// `--fold-memref-alias-ops`.
pub static FOLD_MEMREF_ALIAS_OPS: PassDef =
    PassDef::per_body("fold-memref-alias-ops", "Load from and store to the sources of memref views", |pass| {
        super::rewrite_views(pass, &PATTERNS);
        Ok(())
    })
    .builds(&[&affine::DIALECT, &memref::DIALECT]);

/// `--affine-fold-memref-alias-ops`.
pub static AFFINE_FOLD_MEMREF_ALIAS_OPS: PassDef = PassDef::per_body(
    "affine-fold-memref-alias-ops",
    "Make affine loads and stores access the sources of views",
    |pass| {
        let mut patterns = Patterns::new();
        patterns.add(|op: affine::LoadOp, b| affine_source(*op, b)).add(|op: affine::StoreOp, b| affine_source(*op, b));
        super::rewrite_views(pass, &patterns);
        Ok(())
    },
)
.builds(&[&affine::DIALECT, &memref::DIALECT]);

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let mut patterns = Patterns::new();
    add_alias_patterns(&mut patterns);
    patterns
});

/// Adds the patterns of [`FOLD_MEMREF_ALIAS_OPS`].
pub fn add_alias_patterns(patterns: &mut Patterns) {
    patterns
        .add(|op: memref::LoadOp, b| access_source(*op, b, memref::LoadOp::MEMREF, None))
        .add(|op: memref::StoreOp, b| access_source(*op, b, memref::StoreOp::MEMREF, None))
        .add(|op: vector::LoadOp, b| access_source(*op, b, vector::LoadOp::BASE, Some(op.result(b).ty(b))))
        .add(|op: vector::StoreOp, b| access_source(*op, b, vector::StoreOp::BASE, Some(op.value_to_store(b).ty(b))))
        .add(|op: vector::MaskedLoadOp, b| access_source(*op, b, 0, Some(op.result(b).ty(b))))
        .add(|op: vector::MaskedStoreOp, b| access_source(*op, b, 0, Some(op.value_to_store(b).ty(b))))
        .add(|op: vector::TransferReadOp, b| transfer_source(op.into(), b))
        .add(|op: vector::TransferWriteOp, b| transfer_source(op.into(), b))
        .add(join_subviews)
        .add_canonicalizations(ExtractStridedMetadataOp::DEF);
}

/// Rewrites an access whose operand at `position` is a memref, and whose next operands are its indices.
fn access_source(op: Op, b: &mut Builder<'_>, position: usize, vector: Option<Type>) -> Option<()> {
    let view = op.operand(b, position).defining_op(b)?;
    let indices = op.operand_group(b, position + 1).to_list();
    let source = view.operands(b).get(0).filter(|&source| source != op.operand(b, position))?;
    // Each access would get index arithmetic for each link.
    if super::ends_long_chain(b, source) {
        return None;
    }
    if vector.is_some_and(|vector| keeps_vector(b, view, vector) != Some(true)) {
        return None;
    }
    let indices = through_view(view, b, &indices, vector.is_none())?;
    b.set_operand(op, position, source);
    b.set_operand_group(op, position + 1, &indices);
    Some(())
}

fn through_view(view: Op, b: &mut Builder<'_>, indices: &[Value], in_bounds: bool) -> Option<ValueList> {
    Some(if let Some(view) = view.cast::<SubViewOp>(b) {
        let indices = through_subview(view, b, indices.iter().map(|&index| index.into()));
        mixed::to_values(b, &indices)
    } else if let Some(view) = view.cast(b) {
        through_expand(view, b, indices, in_bounds)
    } else {
        through_collapse(view.cast(b)?, b, indices)
    })
}

/// Rewrites an affine load or store, if the view's offsets, strides and sizes can stand in its map.
fn affine_source(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let affine::Access { memref, map, inputs } = affine::Access::of(b, op);
    let map = map.clone();
    let inputs: MixedList = inputs.map(Into::into).collect();
    let block = op.block(b)?;
    let view = memref.defining_op(b)?;
    let source = view.operands(b).get(0).filter(|&source| source != memref && source.ty(b).is_memref(b))?;
    let is_symbol = |value| affine::is_valid_symbol(b, block, value);
    let is_affine = if let Some(view) = view.cast::<SubViewOp>(b) {
        view.offsets(b).all(|offset| is_affine_index(b, block, offset)) && view.strides(b).all(is_symbol)
    } else if view.is::<ExpandShapeOp>(b) {
        view.operands(b).skip(1).all(is_symbol)
    } else {
        let is_top_level = source.parent_block(b).is_some_and(|block| block.parent(b).is_none());
        view.is::<CollapseShapeOp>(b) && (is_top_level || !source.ty(b).shape(b)?.contains(&DYNAMIC))
    };
    (is_affine && !super::ends_long_chain(b, source)).then_some(())?;
    let index = |result: &AffineExpr| affine::composed_folded_apply(b, &map.with_results([result.clone()]), &inputs);
    let indices: MixedList = map.results().iter().map(index).collect();
    let indices = mixed::to_values(b, &indices);
    let indices = through_view(view, b, &indices, true)?;
    let position = memref_position(b, op);
    let map = Attr::affine_map(b, &AffineMap::identity(indices.len() as u32));
    b.set_operand(op, position, source);
    b.set_operand_group(op, position + 1, &indices);
    b.set_prop(op, affine::LoadOp::MAP, Some(map));
    Some(())
}

/// Rewrites a transfer that stays inside a subview with strides of 1. Beyond that, the source has other elements.
fn transfer_source(transfer: vector::Transfer, b: &mut Builder<'_>) -> Option<()> {
    let view = transfer.base(b).defined_by::<SubViewOp>(b).filter(|view| view.slice(b).has_unit_strides(b))?;
    let source =
        Some(view.source(b)).filter(|&source| source != transfer.base(b) && !super::ends_long_chain(b, source))?;
    (!transfer.may_leave_bounds(b)).then_some(())?;
    let dropped = view.dropped_dims(b);
    let kept = (0..dropped.len() as u32).filter(|&dim| !dropped[dim as usize]);
    let map = transfer.permutation_map(b).compose(&AffineMap::projection(dropped.len() as u32, kept))?;
    let map = Attr::affine_map(b, &map);
    let indices = transfer.indices(b).to_list();
    vector::Masking::enter(b, *transfer);
    let indices = through_subview(view, b, indices.iter().map(|&index| index.into()));
    let indices = mixed::to_values(b, &indices);
    b.set_operand(*transfer, transfer.base_position(), source);
    b.set_operand_group(*transfer, transfer.base_position() + 1, &indices);
    b.set_prop(*transfer, vector::TransferReadOp::PERMUTATION_MAP, Some(map));
    Some(())
}

/// Whether an access of the type `vector` covers the same elements in `view` as in its source.
fn keeps_vector(ir: &Body, view: Op, vector: Type) -> Option<bool> {
    let source = view.operand(ir, 0).ty(ir).as_memref(ir)?;
    let vector = vector.as_vector(ir)?;
    let rank = vector.shape.len();
    if rank > source.shape.len() {
        return Some(false);
    }
    if vector.shape.iter().all(|&size| size == 1) && !vector.scalable.contains(&true) {
        return Some(true);
    }
    let is_same = if let Some(view) = view.cast::<SubViewOp>(ir) {
        let mut steps = view.static_strides(ir).iter().zip(view.dropped_dims(ir)).rev().take(rank);
        steps.all(|(&step, dropped)| step == 1 && !dropped)
    } else {
        let groups = view.cast::<ExpandShapeOp>(ir).map(|view| view.reassociation(ir));
        let groups = groups.or_else(|| Some(view.cast::<CollapseShapeOp>(ir)?.reassociation(ir)))?;
        groups.iter().rev().take(rank - 1).all(|group| group.len() == 1)
    };
    Some(is_same && source.strides_and_offset(ir)?.0.last() == Some(&1))
}

/// The indices in the source of `view` for `indices` in its result.
fn through_subview(view: SubViewOp, b: &mut Builder<'_>, mut indices: impl Iterator<Item = FoldResult>) -> MixedList {
    let slice = view.slice(b);
    let dropped = view.dropped_dims(b);
    let zero = mixed::index(b, 0);
    let resolve = |dim: usize| {
        let index = if dropped[dim] { None } else { indices.next() };
        apply(b, symbol(0) + symbol(1) * symbol(2), &[slice.offsets[dim], index.unwrap_or(zero), slice.strides[dim]])
    };
    (0..dropped.len()).map(resolve).collect()
}

fn through_expand(view: ExpandShapeOp, b: &mut Builder<'_>, indices: &[Value], in_bounds: bool) -> ValueList {
    let sizes = view.mixed_output_shape(b);
    let groups = view.reassociation(b);
    let linearize = |group: std::ops::Range<usize>| match indices[group.clone()] {
        [only] => only,
        ref indices => {
            let (statics, values) = mixed::split(b, &sizes[group]);
            LinearizeIndexOp::build(b, indices, &values, &statics).set_disjoint(b, in_bounds).result_at(b, 0)
        }
    };
    groups.into_iter().map(linearize).collect()
}

fn through_collapse(view: CollapseShapeOp, b: &mut Builder<'_>, indices: &[Value]) -> ValueList {
    let source = view.src(b);
    let groups = view.reassociation(b);
    let shape = source.ty(b).shape(b.cx()).unwrap_or_default();
    if groups.is_empty() {
        return shape.iter().map(|_| ConstantOp::index(b, 0)).collect();
    }
    let sizes = match shape.contains(&DYNAMIC) {
        true => ExtractStridedMetadataOp::build(b, source).known_slice(b).sizes,
        false => mixed::join(b, shape, []),
    };
    let mut resolved = ValueList::new();
    for (group, &index) in groups.into_iter().zip(indices) {
        if group.len() == 1 {
            resolved.push(index);
        } else {
            let (statics, values) = mixed::split(b, &sizes[group]);
            let parts = DelinearizeIndexOp::build(b, &vec![Type::INDEX; statics.len()], index, &values, &statics);
            resolved.extend(parts.results(b));
        }
    }
    resolved
}

/// Two subviews in a row, both with strides of 1, become one.
fn join_subviews(op: SubViewOp, b: &mut Builder<'_>) -> Option<()> {
    let outer = op.source(b).defined_by::<SubViewOp>(b).filter(|&outer| outer != op)?;
    let inner = op.slice(b);
    let mut slice = outer.slice(b);
    if inner.strides.iter().chain(&slice.strides).any(|stride| stride.as_i64(b) != Some(1)) {
        return None;
    }
    let mut dropped = outer.dropped_dims(b);
    let mut own = inner.sizes.iter().zip(op.dropped_dims(b));
    for (size, dropped) in slice.sizes.iter_mut().zip(&mut dropped).filter(|entry| !*entry.1) {
        (*size, *dropped) = own.next().map(|(&size, dropped)| (size, dropped))?;
    }
    let source = outer.source(b);
    let old = op.result(b).ty(b);
    let memref = source.ty(b).as_memref(b.cx())?;
    let first_new = op.prev(b);
    let slice = Slice { offsets: through_subview(outer, b, inner.offsets.iter().copied()), ..slice };
    let Some(ty) = SubViewOp::infer_type(b, memref, &slice, &dropped).filter(|&ty| CastOp::is_valid(b, ty, old)) else {
        while let Some(unused) = op.prev(b).filter(|&prev| Some(prev) != first_new) {
            b.erase(unused);
        }
        return None;
    };
    let strides = |ty: Type| ty.as_memref(b).and_then(|memref| memref.strides_and_offset(b));
    let ty = if strides(ty) == strides(old) { old } else { ty };
    let new = SubViewOp::with_slice(b, ty, source, &slice).result(b);
    let new = if ty == old { new } else { CastOp::emit(b, old, new) };
    b.replace_op(*op, &[new]);
    Some(())
}
