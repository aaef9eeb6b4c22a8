//! Transfers that permute or broadcast, as plain ones with a transpose and a broadcast.

use smallvec::SmallVec;
use tessir_core_dialects::mixed::StaticList;
use tessir_engine::math::AffineMap;
use tessir_engine::{Builder, Patterns, Type, Value};
use tessir_vector_dialects::vector::shapes::{Dim, Dims, dims_of, inverse, permuted, sorting_order, vector_type};
use tessir_vector_dialects::vector::{Transfer, TransferReadOp, TransferWriteOp, build};

/// Adds the patterns after which each transfer runs along dimensions of its base in their order.
pub fn add(patterns: &mut Patterns) {
    patterns.add(|op, b| read(op, b, in_vector_order)).add(write);
}

/// As [`add`], but a read is broadcast before it is transposed. A contraction can take over both steps.
pub fn add_broadcasting_first(patterns: &mut Patterns) {
    patterns.add(|op, b| read(op, b, broadcast_and_transpose)).add(write);
}

/// Makes the vector of a read, of the given type, from the plain one.
type Arrange = fn(&mut Builder<'_>, Value, &[Option<usize>], Type) -> Value;

fn broadcast_and_transpose(b: &mut Builder<'_>, plain: Value, base_dims: &[Option<usize>], ty: Type) -> Value {
    let order = sorting_order(base_dims);
    let wide = vector_type(b, &permuted(&dims_of(b, ty), &order), ty.element_or_self(b));
    let wide = build::broadcast(b, wide, plain);
    build::transpose(b, wide, &inverse(&order))
}

/// Whether the dimensions of the vector run along distinct ones of the base, in order.
pub(super) fn is_in_order(base_dims: &[Option<usize>]) -> bool {
    base_dims.is_sorted() && !base_dims.contains(&None)
}

/// Turns `plain`, whose dimensions are those of a transfer's mask, into a vector of `ty`, with those of its vector.
pub(super) fn in_vector_order(b: &mut Builder<'_>, plain: Value, base_dims: &[Option<usize>], ty: Type) -> Value {
    if base_dims.iter().all(Option::is_none) {
        let position = StaticList::from_elem(0, dims_of(b, plain.ty(b)).len());
        let element = build::extract(b, plain, &position);
        return build::broadcast(b, ty, element);
    }
    // Transposing before the broadcast moves the fewest elements.
    let along: SmallVec<[usize; 4]> = base_dims.iter().flatten().copied().collect();
    let transposed = build::transpose(b, plain, &inverse(&sorting_order(&along)));
    let leading = base_dims.iter().take_while(|along| along.is_none()).count();
    let sizes = base_dims.iter().zip(dims_of(b, ty)).skip(leading);
    let narrow: Dims = sizes.map(|(along, dim)| if along.is_some() { dim } else { Dim::UNIT }).collect();
    let narrow = build::shape_cast(b, vector_type(b, &narrow, ty.element_or_self(b)), transposed);
    build::broadcast(b, ty, narrow)
}

/// Whether the transfer has this pattern's work to do, and its elements are numbers.
fn needs_ordering(b: &Builder<'_>, transfer: Transfer) -> bool {
    !is_in_order(&transfer.base_dims(b))
        && transfer.masking_op(b).is_none()
        && transfer.base(b).ty(b).element(b) == Some(transfer.vector_type(b).element)
}

fn read(op: TransferReadOp, b: &mut Builder<'_>, arrange: Arrange) -> Option<()> {
    let transfer = Some(Transfer::from(op)).filter(|&transfer| needs_ordering(b, transfer))?;
    let base_dims = transfer.base_dims(b);
    let ty = op.vector(b).ty(b);
    let indices = op.indices(b).to_list();
    let mut order = sorting_order(&base_dims);
    order.retain(|&mut dim| base_dims[dim as usize].is_some());
    let mut along: SmallVec<[u32; 4]> = permuted(&base_dims, &order).iter().flatten().map(|&dim| dim as u32).collect();
    let mut dims = permuted(&dims_of(b, ty), &order);
    let mut in_bounds = permuted(&op.in_bounds(b), &order);
    let mut mask = op.mask(b);
    let mut only_lane = None;
    if order.is_empty() && mask.is_some() {
        // The mask has one lane. It guards the read, unless the base has no dimension and so cannot be left.
        if let Some(last) = indices.len().checked_sub(1) {
            along.push(last as u32);
            dims.push(Dim::UNIT);
            in_bounds.push(true);
        } else {
            only_lane = mask.take().map(|mask| build::extract(b, mask, &[0]));
        }
    }
    let map = AffineMap::projection(indices.len() as u32, along);
    let plain = vector_type(b, &dims, ty.element_or_self(b));
    let padding = op.padding(b);
    let mut plain = TransferReadOp::emit(b, plain, op.base(b), &indices, padding, mask, &map, in_bounds[..].into());
    if only_lane.is_some() {
        let padding = build::broadcast(b, plain.ty(b), padding);
        plain = build::select(b, only_lane, plain, padding);
    }
    let result = arrange(b, plain, &base_dims, ty);
    build::finish_with(b, op, result)
}

fn write(op: TransferWriteOp, b: &mut Builder<'_>) -> Option<()> {
    let transfer = Some(Transfer::from(op)).filter(|&transfer| needs_ordering(b, transfer))?;
    let base_dims = transfer.base_dims(b);
    let order = sorting_order(&base_dims);
    let along = permuted(&base_dims, &order).into_iter().flatten().map(|dim| dim as u32);
    let map = AffineMap::projection(op.indices(b).len() as u32, along);
    let in_bounds = permuted(&op.in_bounds(b), &order);
    let value = build::transpose(b, op.value_to_store(b), &order);
    b.set_operand(*op, TransferWriteOp::VALUE_TO_STORE, value);
    op.set_permutation_map(b, &map).set_in_bounds(b, in_bounds[..].into());
    Some(())
}
