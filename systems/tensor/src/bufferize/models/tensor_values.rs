//! The `tensor` ops that compute all elements of a new buffer, and `tensor.scatter`.

use tessir_core_dialects::affine::composed_folded_apply;
use tessir_core_dialects::arith::{self, CmpIPredicate, ConstantOp};
use tessir_core_dialects::memref::{CopyOp, LoadOp, StoreOp};
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_core_dialects::regions::inline_yielding;
use tessir_core_dialects::scf;
use tessir_engine::arena::ValueList;
use tessir_engine::math::{AffineExpr, AffineMap};
use tessir_engine::rewrite::FoldResult;
use tessir_engine::{Block, Builder, DYNAMIC, Op, OpKind, Position, Result, Type, Value};
use tessir_tensor_dialects::tensor::*;

use super::Models;
use super::linalg::{fill, set_each_element};
use super::tensor::subview;
use crate::bufferize::{Behaviour, Bufferizable, Rewriter};

pub(super) static MODELS: Models = &[
    (EmptyOp::DEF, Bufferizable::new(|op, does| does.leaves_undefined(op.result_at(does, 0)), rewrite_empty)),
    (BitcastOp::DEF, Bufferizable::new(|_, _| {}, rewrite_bitcast)),
    (ConcatOp::DEF, Bufferizable::new(|_, _| {}, rewrite_concat)),
    (FromElementsOp::DEF, Bufferizable::new(|_, _| {}, rewrite_from_elements)),
    (GatherOp::DEF, Bufferizable::new(|_, _| {}, rewrite_gather)),
    (GenerateOp::DEF, Bufferizable::new(|_, _| {}, rewrite_generate)),
    (PadOp::DEF, Bufferizable::new(|_, _| {}, rewrite_pad)),
    (SplatOp::DEF, Bufferizable::new(|_, _| {}, rewrite_splat)),
    (ScatterOp::DEF, Bufferizable::new(describe_scatter, rewrite_scatter)),
];

/// A buffer for the result of `op`, whose operands from `first` on are its dynamic sizes.
fn allocate_result(op: Op, r: &mut Rewriter<'_>, first: usize) -> Result<Value> {
    let sizes = op.operands(r).slice(first..).to_list();
    r.allocate(op.result_at(r, 0).ty(r), &sizes)
}

/// A buffer for the result of `op`, in the memory space of `beside`. `size` gives each size that its type leaves open.
fn allocate_sized(
    op: Op,
    r: &mut Rewriter<'_>,
    beside: Value,
    mut size: impl FnMut(&mut Builder<'_>, usize) -> FoldResult,
) -> Result<Value> {
    let ty = op.result_at(r, 0).ty(r);
    let shape = ty.shape(r.cx()).ok_or_else(|| op.error(r, "cannot be bufferized without a rank; cast it to one"))?;
    let open = (0..shape.len()).filter(|&dim| shape[dim] == DYNAMIC);
    let sizes: MixedList = open.map(|dim| size(r, dim)).collect();
    let sizes = mixed::to_values(r, &sizes);
    Ok(r.allocate_in(ty, &sizes, beside.ty(r).memory_space(r)))
}

fn sum(b: &mut Builder<'_>, terms: &[FoldResult]) -> FoldResult {
    let count = terms.len() as u32;
    let total = (0..count).map(AffineExpr::symbol).fold(AffineExpr::constant(0), |total, term| total + term);
    composed_folded_apply(b, &AffineMap::new(0, count, [total]), terms)
}

/// Moves the ops of `block` to the builder, and gives what they yield for `indices`.
fn evaluate(b: &mut Builder<'_>, block: Block, indices: &[Value]) -> Value {
    let position = b.position;
    inline_yielding(b, block, position, indices)[0]
}

fn rewrite_empty(op: Op, r: &mut Rewriter<'_>) -> Result {
    let buffer = allocate_result(op, r, 0)?;
    r.replace(op, &[buffer]);
    Ok(())
}

fn rewrite_splat(op: Op, r: &mut Rewriter<'_>) -> Result {
    let buffer = allocate_result(op, r, 1)?;
    let value = op.operand(r, 0);
    fill(r, buffer, value);
    r.replace(op, &[buffer]);
    Ok(())
}

fn rewrite_from_elements(op: Op, r: &mut Rewriter<'_>) -> Result {
    let ty = op.result_at(r, 0).ty(r);
    let buffer = r.allocate(ty, &[])?;
    let shape = ty.shape(r.cx()).unwrap_or_default();
    let elements = op.operands(r).to_list();
    let longest = shape.iter().copied().max().filter(|_| !elements.is_empty()).unwrap_or(0);
    let numbers: Vec<Value> = (0..longest).map(|number| ConstantOp::index(r, number)).collect();
    for (mut position, element) in elements.into_iter().enumerate() {
        let mut indices = ValueList::new();
        for &size in shape.iter().rev() {
            indices.push(numbers[position % size as usize]);
            position /= size as usize;
        }
        indices.reverse();
        StoreOp::build(r, element, buffer, &indices);
    }
    r.replace(op, &[buffer]);
    Ok(())
}

fn rewrite_generate(op: Op, r: &mut Rewriter<'_>) -> Result {
    let buffer = allocate_result(op, r, 0)?;
    let block = GenerateOp::wrap(op).body_block(r);
    set_each_element(r, buffer, |b, indices| evaluate(b, block, indices));
    r.replace(op, &[buffer]);
    Ok(())
}

fn rewrite_pad(op: Op, r: &mut Rewriter<'_>) -> Result {
    let pad = PadOp::wrap(op);
    let source = pad.source(r);
    let low = pad.mixed_low(r);
    let high = pad.mixed_high(r);
    let sizes = mixed_sizes(r, source);
    let buffer = allocate_sized(op, r, source, |b, dim| sum(b, &[low[dim], sizes[dim], high[dim]]))?;
    let inside = Slice { offsets: low, ..Slice::whole(r, sizes) };

    let block = pad.body_block(r);
    if let Some(value) = pad.constant_padding(r) {
        if let Some(constant) = value.defining_op(r).filter(|inner| inner.block(r) == Some(block)) {
            r.move_op(constant, Position::Before(op));
        }
        fill(r, buffer, value);
    } else if block.ops(r).all(|inner| inner.next(r).is_none() || inner.is_speculatable(r)) {
        set_each_element(r, buffer, |b, indices| evaluate(b, block, indices));
    } else {
        // The body may read out of bounds if it gets the indices of an element of the source.
        set_each_element(r, buffer, |b, indices| {
            let is_inside = contains(b, &inside, indices);
            let ty = buffer.ty(b).element_or_self(b);
            let unchanged = |b: &mut Builder<'_>| [LoadOp::emit(b, buffer, indices)];
            let padding = |b: &mut Builder<'_>| [evaluate(b, block, indices)];
            scf::IfOp::with_branches(b, &[ty], is_inside, unchanged, padding).result_at(b, 0)
        });
    }
    let view = subview(r, op, buffer, &inside, &[])?;
    CopyOp::build(r, source, view);
    r.replace(op, &[buffer]);
    Ok(())
}

/// Whether `indices` are in `slice`, whose strides are 1.
fn contains(b: &mut Builder<'_>, slice: &Slice, indices: &[Value]) -> Value {
    let mut holds = ConstantOp::int(b, Type::I1, 1);
    for ((&index, &offset), &size) in indices.iter().zip(&slice.offsets).zip(&slice.sizes) {
        let [offset, size] = [offset, size].map(|entry| mixed::to_value(b, entry));
        let distance = arith::SubIOp::emit(b, index, offset);
        let is_within = arith::CmpIOp::emit(b, distance, size, CmpIPredicate::Ult);
        holds = arith::AndIOp::emit(b, holds, is_within);
    }
    holds
}

fn rewrite_concat(op: Op, r: &mut Rewriter<'_>) -> Result {
    let along = ConcatOp::wrap(op).dim(r) as usize;
    let inputs = op.operands(r).to_list();
    let sizes: Vec<MixedList> = inputs.iter().map(|&input| mixed_sizes(r, input)).collect();
    let mut offsets = vec![mixed::index(r, 0)];
    for own in &sizes {
        let next = sum(r, &[offsets[offsets.len() - 1], own[along]]);
        offsets.push(next);
    }
    let total = offsets[inputs.len()];
    let buffer = allocate_sized(op, r, inputs[0], |_, dim| if dim == along { total } else { sizes[0][dim] })?;
    for ((input, sizes), offset) in inputs.into_iter().zip(sizes).zip(offsets) {
        let mut slice = Slice::whole(r, sizes);
        slice.offsets[along] = offset;
        let view = subview(r, op, buffer, &slice, &[])?;
        CopyOp::build(r, input, view);
    }
    r.replace(op, &[buffer]);
    Ok(())
}

fn rewrite_bitcast(op: Op, r: &mut Rewriter<'_>) -> Result {
    let source = op.operand(r, 0);
    let elements = [source, op.result_at(r, 0)].map(|value| value.ty(r).element_or_self(r));
    if source.ty(r).shape(r).is_none() || elements.iter().any(|ty| ty.is_integer() && !ty.is_signless_integer()) {
        return Err(op.error(r, "can be bufferized only on ranked tensors of floats or signless integers"));
    }
    let buffer = allocate_sized(op, r, source, |b, position| dim(b, source, position))?;
    set_each_element(r, buffer, |b, indices| {
        let element = LoadOp::emit(b, source, indices);
        arith::BitcastOp::emit(b, elements[1], element)
    });
    r.replace(op, &[buffer]);
    Ok(())
}

/// How `tensor.gather` and `tensor.scatter` pair the elements of a list of parts with those of a whole tensor.
struct Parts<'a> {
    /// A memref whose last dimension has the coordinates of one part.
    coordinates: Value,
    /// The dimensions of the whole that coordinates are for.
    dims: &'a [i64],
    /// How many dimensions count the parts.
    outer: usize,
    /// For each further dimension of the list, that of the whole.
    inner: Vec<usize>,
}

impl<'a> Parts<'a> {
    fn new(b: &Builder<'_>, list: Value, whole: Value, coordinates: Value, dims: &'a [i64]) -> Self {
        let [list_rank, rank, outer] = [list, whole, coordinates].map(|value| shape_of(b, value).len());
        let outer = outer - 1;
        let keeps_all = list_rank == outer + rank;
        let inner = (0..rank).filter(|&dim| keeps_all || !dims.contains(&(dim as i64))).collect();
        Self { coordinates, dims, outer, inner }
    }

    /// The indices in the whole, of `rank`, of the element of the list at `indices`.
    fn locate(&self, b: &mut Builder<'_>, rank: usize, indices: &[Value]) -> ValueList {
        let mut located = vec![None; rank];
        for (&dim, &index) in self.inner.iter().zip(&indices[self.outer..]) {
            located[dim] = Some(index);
        }
        for (position, &dim) in self.dims.iter().enumerate() {
            let at = [&indices[..self.outer], &[ConstantOp::index(b, position as i64)]].concat();
            let mut index = LoadOp::emit(b, self.coordinates, &at);
            if !index.ty(b).is_index() {
                index = arith::IndexCastOp::emit(b, Type::INDEX, index);
            }
            located[dim as usize] = Some(index);
        }
        located.into_iter().flatten().collect()
    }
}

fn rewrite_gather(op: Op, r: &mut Rewriter<'_>) -> Result {
    let gather = GatherOp::wrap(op);
    let source = gather.source(r);
    let dims = gather.gather_dims(r).to_vec();
    let parts = Parts::new(r, gather.result(r), source, gather.indices(r), &dims);
    let buffer = allocate_sized(op, r, source, |b, position| match position.checked_sub(parts.outer) {
        Some(position) => dim(b, source, parts.inner[position]),
        None => dim(b, parts.coordinates, position),
    })?;
    let rank = shape_of(r, source).len();
    set_each_element(r, buffer, |b, indices| {
        let indices = parts.locate(b, rank, indices);
        LoadOp::emit(b, source, &indices)
    });
    r.replace(op, &[buffer]);
    Ok(())
}

fn describe_scatter(op: Op, does: &mut Behaviour<'_>) {
    does.updates(ScatterOp::DEST, op.result_at(does, 0));
}

fn rewrite_scatter(op: Op, r: &mut Rewriter<'_>) -> Result {
    let scatter = ScatterOp::wrap(op);
    let source = scatter.source(r);
    let dest = scatter.dest(r);
    let dims = scatter.scatter_dims(r).to_vec();
    let parts = Parts::new(r, source, dest, scatter.indices(r), &dims);
    let [zero, one] = [0, 1].map(|number| ConstantOp::index(r, number));
    let sizes = mixed_sizes(r, source);
    let sizes = mixed::to_values(r, &sizes);

    let b = &mut r.at(Position::Before(op));
    let mut indices = ValueList::new();
    for size in sizes {
        let counted = scf::ForOp::with_body(b, zero, size, one, &[]);
        indices.push(counted.induction_var(b));
        b.position = Position::End(counted.body_block(b));
        b.position = Position::Before(*scf::YieldOp::build(b, &[]));
    }
    let element = LoadOp::emit(b, source, &indices);
    let rank = shape_of(b, dest).len();
    let indices = parts.locate(b, rank, &indices);
    StoreOp::build(b, element, dest, &indices);
    r.replace(op, &[dest]);
    Ok(())
}
