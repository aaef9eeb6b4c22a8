//! `--flatten-memref`.

use std::sync::LazyLock;

use tessir_core_dialects::affine::{self, composed_folded_max};
use tessir_core_dialects::memref::{self, AllocOp, AllocaOp, ExtractStridedMetadataOp, ReinterpretCastOp, Slice};
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::*;
use tessir_vector_dialects::vector;

use super::{apply, symbol};
use crate::affine::loops::may_be_dimension;

/// Makes allocations, loads and stores work on memrefs of rank 1.
pub static FLATTEN_MEMREF: PassDef =
    PassDef::per_body("flatten-memref", "Allocate, load and store through memrefs of rank 1", |pass| {
        super::rewrite_views(pass, &PATTERNS);
        Ok(())
    })
    .builds(&[&affine::DIALECT, &memref::DIALECT]);

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let mut patterns = Patterns::new();
    patterns
        .add(|op: memref::LoadOp, b| access(*op, b, memref::LoadOp::MEMREF, None))
        .add(|op: memref::StoreOp, b| access(*op, b, memref::StoreOp::MEMREF, None))
        .add(|op: vector::LoadOp, b| access(*op, b, vector::LoadOp::BASE, Some(op.result(b))))
        .add(|op: vector::StoreOp, b| access(*op, b, vector::StoreOp::BASE, Some(op.value_to_store(b))))
        .add(|op: vector::MaskedLoadOp, b| access(*op, b, 0, Some(op.result(b))))
        .add(|op: vector::MaskedStoreOp, b| access(*op, b, 0, Some(op.value_to_store(b))))
        .add(|op: vector::TransferReadOp, b| transfer(op.into(), b, op.result_at(b, 0)))
        .add(|op: vector::TransferWriteOp, b| transfer(op.into(), b, op.operand(b, 0)))
        .add(|op: AllocOp, b| allocation(*op, b))
        .add(|op: AllocaOp, b| allocation(*op, b));
    patterns
});

/// The strides of a memref type that has several dimensions, none of which runs backwards.
fn strides(cx: &Context, ty: Type) -> Option<(mixed::StaticList, i64)> {
    let (strides, offset) = ty.as_memref(cx).filter(|memref| memref.shape.len() > 1)?.strides_and_offset(cx)?;
    strides.iter().all(|&stride| stride >= 0 || stride == DYNAMIC).then_some((strides, offset))
}

/// The number of places from the first element to past the last.
fn extent(b: &mut Builder<'_>, slice: &Slice) -> FoldResult {
    let rank = slice.sizes.len();
    let operands: MixedList =
        slice.strides.iter().zip(&slice.sizes).flat_map(|(&stride, &size)| [stride, size]).collect();
    let mut reaches: Vec<AffineExpr> = (0..rank).map(|dim| symbol(2 * dim) * symbol(2 * dim + 1)).collect();
    // Where rows overlap, the last element lies beyond the reach of each single dimension.
    reaches.push((0..rank).fold(1.into(), |sum: AffineExpr, dim| sum + symbol(2 * dim) * (symbol(2 * dim + 1) - 1)));
    composed_folded_max(b, &AffineMap::new(0, 2 * rank as u32, reaches), &operands)
}

fn flat_slice(b: &mut Builder<'_>, slice: &Slice) -> Slice {
    let sizes = MixedList::from_elem(extent(b, slice), 1);
    Slice { offsets: slice.offsets.clone(), ..Slice::whole(b, sizes) }
}

/// Rewrites an access whose operand at `position` is a memref, and whose next operands are its indices.
fn access(op: Op, b: &mut Builder<'_>, position: usize, moved: Option<Value>) -> Option<()> {
    let source = op.operand(b, position);
    let (known, _) = strides(b, source.ty(b))?;
    let is_row = |moved: Value| moved.ty(b).shape(b).is_some_and(|shape| shape.len() <= 1) && known.last() == Some(&1);
    moved.is_none_or(|moved| source.ty(b).element(b) == Some(moved.ty(b)) || is_row(moved)).then_some(())?;
    let slice = ExtractStridedMetadataOp::build(b, source).known_slice(b);
    let indices = op.operand_group(b, position + 1).map(FoldResult::from);
    let operands: MixedList = indices.zip(&slice.strides).flat_map(|(index, &stride)| [index, stride]).collect();
    let sum = (0..known.len()).fold(0.into(), |sum: AffineExpr, dim| sum + symbol(2 * dim) * symbol(2 * dim + 1));
    let index = apply(b, sum, &operands);
    let index = mixed::to_value(b, index);
    let flat = flat_slice(b, &slice);
    let ty = ReinterpretCastOp::infer_type(b, source.ty(b), &flat);
    let view = ReinterpretCastOp::with_slice(b, ty, source, &flat).result(b);
    b.set_operand(op, position, view);
    b.set_operand_group(op, position + 1, &[index]);
    Some(())
}

/// Rewrites a transfer along the last dimension that stays in its row.
fn transfer(op: vector::Transfer, b: &mut Builder<'_>, moved: Value) -> Option<()> {
    let map = op.permutation_map(b);
    let is_masked = op.parent(b).is_some_and(|parent| parent.is::<vector::MaskOp>(b));
    (map.is_minor_identity() && map.num_results() == 1 && !op.may_leave_bounds(b) && !is_masked).then_some(())?;
    access(*op, b, op.base_position(), Some(moved))?;
    let map = Attr::affine_map(b, &AffineMap::identity(1));
    b.set_prop(*op, vector::TransferReadOp::PERMUTATION_MAP, Some(map));
    Some(())
}

fn allocation(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let buffer = op.result_at(b, 0);
    let ty = buffer.ty(b);
    let memref = ty.as_memref(b.cx())?;
    let (known, offset) = strides(b, ty)?;
    (offset == 0 && (memref.layout.is_none() || !known.contains(&DYNAMIC))).then_some(())?;
    (!op.operands(b).any(|size| may_be_dimension(b, op, size))).then_some(())?;
    let sizes = mixed::join(b, memref.shape, op.operand_group(b, AllocOp::DYNAMIC_SIZES));
    let mut strides = MixedList::from_elem(mixed::index(b, 1), sizes.len());
    for dim in (0..sizes.len()).rev() {
        strides[dim] = match known[dim] {
            DYNAMIC => {
                let stride = apply(b, symbol(0) * symbol(1), &[strides[dim + 1], sizes[dim + 1]]);
                mixed::to_value(b, stride).into()
            }
            stride => mixed::index(b, stride),
        };
    }
    let slice = Slice { offsets: MixedList::from_elem(mixed::index(b, 0), 1), sizes, strides };
    let flat = flat_slice(b, &slice);
    let (_, dynamic) = mixed::split(b, &flat.sizes);
    let position = b.position;
    let new = b.clone_op(op, position, &mut Mapping::default());
    let storage = new.result_at(b, 0);
    let flat_type = ReinterpretCastOp::infer_type(b, ty, &flat);
    b.set_operand_group(new, AllocOp::DYNAMIC_SIZES, &dynamic);
    b.set_type(storage, flat_type);
    let view = ReinterpretCastOp::with_slice(b, ty, storage, &slice).result(b);
    b.replace_op(op, &[view]);
    Some(())
}
