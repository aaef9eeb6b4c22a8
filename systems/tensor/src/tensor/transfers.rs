//! What `vector` transfers on tensors get from this family: their subsets, and patterns with `tensor` ops.

use tessir_core_dialects::mixed::{self, MixedList};
use tessir_core_dialects::promises::HasSubsets;
use tessir_engine::{Attr, Body, Builder, Extension, Folder, Op, OpKind, Value};
use tessir_tensor_dialects::tensor::{self, ExtractSliceOp, InsertSliceOp, Slice, shape_of};
use tessir_vector_dialects::vector::{self, ScatterOp, Transfer, TransferReadOp, TransferWriteOp};

use super::{Extent, SubsetExtraction, SubsetInsertion};

/// The part of a write is a vector, so no tensor can be extracted to stand for it.
const WRITE: SubsetInsertion = SubsetInsertion {
    source: |_, _| TransferWriteOp::VALUE_TO_STORE,
    dest: |_, _| TransferWriteOp::BASE,
    extent,
    extraction_inputs: |_, _| None,
    build_extraction: |_, _| unreachable!("a transfer has no extraction inputs"),
};

pub(super) fn subsets_extension() -> Extension {
    Extension::new("vector-subsets").needs(&[&vector::DIALECT]).run(|changes| {
        changes.attach(&vector::DIALECT, HasSubsets);
        changes.attach(TransferReadOp::DEF, SubsetExtraction { source: |_, _| TransferReadOp::BASE, extent });
        changes.attach(TransferWriteOp::DEF, WRITE);
        Ok(())
    })
}

pub(super) fn patterns_extension() -> Extension {
    Extension::new("vector-tensor-patterns").needs(&[&vector::DIALECT, &tensor::DIALECT]).run(|changes| {
        changes.attach_pattern(TransferReadOp::DEF, "read_before_cast", read_before_cast);
        changes.attach_pattern(TransferWriteOp::DEF, "absorb_casts", absorb_casts);
        changes.attach_pattern(ScatterOp::DEF, "absorb_casts", absorb_casts);
        changes.attach_pattern(InsertSliceOp::DEF, "write_into_destination", write_into_destination);
        Ok(())
    })
}

/// Lets the lowerings of transfers check the bounds of a tensor, even where no `tensor` op has loaded that dialect.
pub(super) fn sizes_extension() -> Extension {
    Extension::new("vector-tensor-sizes").needs(&[&vector::DIALECT]).generates(&[&tensor::DIALECT]).run(|changes| {
        changes.attach(&vector::DIALECT, vector::BuildTensorSize(size_of));
        Ok(())
    })
}

fn size_of(b: &mut Builder<'_>, shaped: Value, dim: usize) -> Value {
    let size = tensor::dim(b, shaped, dim);
    mixed::to_value(b, size)
}

fn extent(ir: &Body, op: Op) -> Extent {
    let Some(transfer) = Transfer::of(ir, op) else { return Extent::Unknown };
    let chunk = transfer.chunk(ir);
    let has_plain_elements = transfer.base(ir).ty(ir).element(ir) == Some(transfer.vector_type(ir).element);
    if !has_plain_elements || chunk.iter().any(|dim| dim.scalable) {
        return Extent::Unknown;
    }
    let sizes: MixedList = chunk.iter().map(|dim| mixed::index(ir, dim.size)).collect();
    let slice = Slice { offsets: transfer.indices(ir).map(Into::into).collect(), ..Slice::whole(ir, sizes) };
    let mut ends = transfer.base_dims(ir).into_iter().zip(transfer.in_bounds(ir));
    let is_inside = ends.all(|(along, promised)| along.is_some_and(|along| promised || transfer.fits(ir, along)));
    match is_inside && !transfer.is_masked(ir) {
        true => Extent::Slice { slice, order: Some(Attr::affine_map(ir, transfer.permutation_map(ir))) },
        false => Extent::Within(slice),
    }
}

fn read_before_cast(op: Op, b: &mut Builder<'_>) -> Option<()> {
    tensor::fold_operand_casts(op, &mut Folder::new(b.cx(), b)).map(drop)
}

/// A `vector.mask` holds one op, so no cast can be built in it.
fn absorb_casts(op: Op, b: &mut Builder<'_>) -> Option<()> {
    vector::mask_around(b, op).is_none().then(|| tensor::absorb_casts(op, b))?
}

/// Where a vector fills a tensor whose start is inserted somewhere, writes the vector into that place, so that it needs
/// no buffer of its own.
fn write_into_destination(op: Op, b: &mut Builder<'_>) -> Option<()> {
    let insert = InsertSliceOp::wrap(op);
    let extract: ExtractSliceOp = insert.source(b).defined_by(b)?;
    let write: TransferWriteOp = extract.source(b).defined_by(b)?;
    extract.result(b).single_use(b).and(extract.source(b).single_use(b))?;
    let transfer = Transfer::from(write);
    let place = insert.slice(b);
    let start = extract.slice(b);
    let filled = shape_of(b, write.base(b));
    let fits = place.has_unit_strides(b)
        && start.has_unit_strides(b)
        && start.has_zero_offsets(b)
        && mixed::are_same(b, &place.sizes, &start.sizes)
        && shape_of(b, insert.source(b)).len() == filled.len()
        && write.permutation_map(b).num_results() == filled.len()
        && transfer.covers_base(b);
    fits.then_some(())?;
    let ty = insert.source(b).ty(b);
    let dest = insert.dest(b);
    let part = ExtractSliceOp::with_slice(b, ty, dest, &place).result(b);
    let value = write.value_to_store(b);
    let indices = write.indices(b).to_list();
    let map = write.permutation_map(b).clone();
    let checked = vector::Flags::from_elem(false, map.num_results());
    let written = TransferWriteOp::create(b, value, part, &indices, None, &map, checked).result_at(b, 0);
    b.set_operand(op, InsertSliceOp::SOURCE, written);
    Some(())
}
