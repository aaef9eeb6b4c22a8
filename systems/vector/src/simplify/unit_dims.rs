//! Removes dimensions of size 1 from the vectors of ops, and from the memrefs of transfers.

use tessir_core_dialects::memref::{self, Slice, SubViewOp};
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::{Builder, DYNAMIC, Op, Patterns, Traits, Type, Value};
use tessir_vector_dialects::vector::shapes::*;
use tessir_vector_dialects::vector::*;

use crate::lower::rows::rebuild;

/// Which dimensions of size 1 go.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Which {
    /// Those before the first other one.
    Leading,
    /// Those after the last other one.
    Trailing,
    /// All.
    All,
}

impl Which {
    /// For each dimension, whether it goes, given whether it could. One stays if `keeps_one`.
    fn choose(self, could_go: impl Iterator<Item = bool>, keeps_one: bool) -> Flags {
        let mut goes: Flags = could_go.collect();
        let stays = |goes: &bool| !goes;
        let kept = match self {
            Self::Leading => goes.iter().position(stays).unwrap_or(goes.len())..goes.len(),
            Self::Trailing => 0..goes.iter().rposition(stays).map_or(0, |last| last + 1),
            Self::All => 0..0,
        };
        goes[kept].fill(false);
        if keeps_one && !goes.is_empty() && !goes.contains(&false) {
            let position = if self == Self::Trailing { 0 } else { goes.len() - 1 };
            goes[position] = false;
        }
        goes
    }
}

fn kept<T: Clone, List: FromIterator<T>>(items: &[T], goes: &[bool]) -> List {
    items.iter().zip(goes).filter(|entry| !entry.1).map(|entry| entry.0.clone()).collect()
}

/// The vector type `ty` without the dimensions that go.
fn narrowed(b: &Builder<'_>, ty: Type, goes: &[bool]) -> Type {
    vector_type(b, &kept::<_, Dims>(&dims_of(b, ty), goes), ty.element_or_self(b))
}

/// Adds the patterns for elementwise ops and transposes, with shape casts around them.
pub fn add_arithmetic(patterns: &mut Patterns, which: Which) {
    patterns.add_for_any(1, move |op, b| elementwise(op, b, which)).add(move |op, b| transpose(op, b, which));
}

/// Adds the patterns for the vectors of transfers.
pub fn add_transfers(patterns: &mut Patterns, which: Which) {
    patterns.add(move |op: TransferReadOp, b| narrow_vector(op.into(), b, which));
    patterns.add(move |op: TransferWriteOp, b| narrow_vector(op.into(), b, which));
}

/// Adds the patterns that let transfers work on a `memref.subview` of lower rank.
pub fn add_subviews(patterns: &mut Patterns, which: Which) {
    patterns.add(move |op: TransferReadOp, b| narrow_base(op.into(), b, which));
    patterns.add(move |op: TransferWriteOp, b| narrow_base(op.into(), b, which));
}

fn elementwise(op: Op, b: &mut Builder<'_>, which: Which) -> Option<()> {
    let is_plain = op.has(b, Traits::ELEMENTWISE) && op.regions(b).len() == 0 && mask_around(b, op).is_none();
    let dims = dims_of(b, op.results(b).get(0).filter(|_| is_plain)?.ty(b));
    let goes = which.choose(dims.iter().map(|&dim| dim == Dim::UNIT), true);
    goes.contains(&true).then_some(())?;
    let narrow = |b: &mut Builder<'_>, value: Value| match value.ty(b).as_vector(b) {
        Some(_) => build::shape_cast(b, narrowed(b, value.ty(b), &goes), value),
        None => value,
    };
    let operands: ValueList = op.operands(b).to_list().into_iter().map(|operand| narrow(b, operand)).collect();
    let old = op.results(b).type_list();
    let types: TypeList = old.iter().map(|&ty| narrowed(b, ty, &goes)).collect();
    let new = rebuild(b, op, &operands, &types).results(b).to_list();
    let results: ValueList = old.iter().zip(new).map(|(&ty, result)| build::shape_cast(b, ty, result)).collect();
    b.replace_op(op, &results);
    Some(())
}

fn transpose(op: TransposeOp, b: &mut Builder<'_>, which: Which) -> Option<()> {
    let source = op.vector(b);
    let goes = which.choose(dims_of(b, source.ty(b)).iter().map(|&dim| dim == Dim::UNIT), true);
    (which == Which::All && goes.contains(&true)).then_some(())?;
    let order: Vec<i64> = op.permutation(b).iter().copied().filter(|&dim| !goes[dim as usize]).collect();
    let narrow = build::shape_cast(b, narrowed(b, source.ty(b), &goes), source);
    let turned = build::transpose(b, narrow, &inverse(&sorting_order(&order)));
    let result = build::shape_cast(b, op.result(b).ty(b), turned);
    build::finish_with(b, op, result)
}

/// Whether the elements of the base are those of the vector, and no `vector.mask` holds the transfer.
fn is_plain(b: &Builder<'_>, transfer: Transfer) -> bool {
    transfer.base(b).ty(b).element(b).is_some_and(Type::is_number) && transfer.masking_op(b).is_none()
}

/// For each dimension of the vector, whether it has one lane, which is inside the base.
fn single_lanes(b: &Builder<'_>, transfer: Transfer) -> Flags {
    let dims = dims_of(b, transfer.vector(b).ty(b)).into_iter().zip(transfer.in_bounds(b)).enumerate();
    dims.map(|(along, (dim, is_inside))| dim == Dim::UNIT && (is_inside || transfer.fits(b, along))).collect()
}

fn narrow_vector(transfer: Transfer, b: &mut Builder<'_>, which: Which) -> Option<()> {
    is_plain(b, transfer).then_some(())?;
    let goes = which.choose(single_lanes(b, transfer).into_iter(), true);
    goes.contains(&true).then_some(())?;
    let map = transfer.permutation_map(b);
    let map = map.with_results(kept::<_, Vec<_>>(map.results(), &goes));
    let start = (transfer.base(b), transfer.indices(b).to_list());
    replace(transfer, b, start, &map, &goes)
}

fn narrow_base(transfer: Transfer, b: &mut Builder<'_>, which: Which) -> Option<()> {
    let base = transfer.base(b);
    let memref = base.ty(b).as_memref(b.cx()).filter(|memref| memref.strides_and_offset(b).is_some())?;
    is_plain(b, transfer).then_some(())?;
    let base_dims = transfer.base_dims(b);
    let is_single = single_lanes(b, transfer);
    let lane_of = |dim: usize| base_dims.iter().position(|&own| own == Some(dim));
    let could_go =
        (0..memref.shape.len()).map(|dim| memref.shape[dim] == 1 && lane_of(dim).is_none_or(|at| is_single[at]));
    let dropped = which.choose(could_go, which != Which::All || transfer.mask(b).is_some());
    dropped.contains(&true).then_some(())?;
    let goes: Flags = base_dims.iter().map(|dim| dim.is_some_and(|dim| dropped[dim])).collect();
    (transfer.mask(b).is_none() || goes.contains(&false)).then_some(())?;
    // As in MLIR, a transfer with a mask changes only if that can be made anew with fewer dimensions.
    let is_cheap = |mask: Value| goes.contains(&true) && bounds_without_unit_dims(b, mask).is_some();
    (which != Which::All || transfer.mask(b).is_none_or(is_cheap)).then_some(())?;

    let size = |b: &mut Builder<'_>, dim: usize| match memref.shape[dim] {
        DYNAMIC => {
            let position = tessir_core_dialects::arith::ConstantOp::index(b, dim as i64);
            memref::DimOp::emit(b, base, position).into()
        }
        size => mixed::index(b, size),
    };
    let sizes: MixedList = (0..memref.shape.len()).map(|dim| size(b, dim)).collect();
    let slice = Slice::whole(b, sizes);
    let ty = SubViewOp::infer_type(b, memref, &slice, &dropped).expect("the slice is all of the memref");
    let view = SubViewOp::with_slice(b, ty, base, &slice).result(b);
    let indices: ValueList = kept(&transfer.indices(b).to_list(), &dropped);
    let renumbered =
        |dim: usize| AffineExpr::dim(dropped[..dim].iter().filter(|&&is_dropped| !is_dropped).count() as u32);
    let results =
        kept::<_, Vec<_>>(&base_dims, &goes).into_iter().map(|dim| dim.map_or(AffineExpr::constant(0), renumbered));
    let map = AffineMap::new(indices.len() as u32, 0, results);
    replace(transfer, b, (view, indices), &map, &goes)
}

/// The other bounds of a `vector.create_mask` that is known to be on along each dimension of size 1.
fn bounds_without_unit_dims(b: &Builder<'_>, mask: Value) -> Option<ValueList> {
    let bounds = mask.defined_by::<CreateMaskOp>(b)?.bounds(b).zip(dims_of(b, mask.ty(b)));
    let (units, others): (Vec<_>, Vec<_>) = bounds.partition(|&(_, dim)| dim == Dim::UNIT);
    let are_on = units.iter().all(|(bound, _)| bound.constant_i64(b) >= Some(1));
    (are_on && !others.is_empty()).then(|| others.into_iter().map(|(bound, _)| bound).collect())
}

/// Replaces `transfer` by one of `map` from `start`, whose vector lacks the dimensions that go.
fn replace(
    transfer: Transfer,
    b: &mut Builder<'_>,
    start: (Value, ValueList),
    map: &AffineMap,
    goes: &[bool],
) -> Option<()> {
    let (base, indices) = start;
    let vector = transfer.vector(b);
    let ty = narrowed(b, vector.ty(b), goes);
    let in_bounds: Flags = kept(&transfer.in_bounds(b), goes);
    let mask = transfer.mask(b).map(|mask| {
        let narrow = transfer_mask_type(b, ty, map);
        let has_no_unit_dim = !dims_of(b, narrow).contains(&Dim::UNIT);
        match bounds_without_unit_dims(b, mask).filter(|_| has_no_unit_dim) {
            Some(bounds) => CreateMaskOp::emit(b, narrow, &bounds),
            None => build::shape_cast(b, narrow, mask),
        }
    });
    if let Some(padding) = transfer.padding(b) {
        let read = TransferReadOp::emit(b, ty, base, &indices, padding, mask, map, in_bounds);
        let result = build::shape_cast(b, vector.ty(b), read);
        return build::finish_with(b, *transfer, result);
    }
    let narrow = build::shape_cast(b, ty, vector);
    let write = TransferWriteOp::create(b, narrow, base, &indices, mask, map, in_bounds);
    b.replace_op_with(*transfer, *write);
    Some(())
}
