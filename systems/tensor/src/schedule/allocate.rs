//! Gives a tensor a buffer of its own ahead of bufferization, so that a schedule can choose its memory.

use tessir_core_dialects::destination::inits;
use tessir_core_dialects::memref::{self, AllocOp, AllocaOp, DeallocOp};
use tessir_core_dialects::mixed::{self, MixedList};
use tessir_core_dialects::scf::{ForOp, ForallOp};
use tessir_engine::*;
use tessir_tensor_dialects::bufferization::{AllocTensorOp, MaterializeInDestinationOp, ToBufferOp, ToTensorOp};
use tessir_tensor_dialects::linalg::{CopyOp, FillOp, LinalgOp, build_named};
use tessir_tensor_dialects::tensor::{self, EmptyOp, InsertSliceOp, PadOp, ParallelInsertSliceOp, Slice};
use tessir_vector_dialects::vector::MaskOp;

use super::destination::fill_from_indices;
use super::require;
use crate::linalg::padding_before;
use crate::tensor::result_sizes;
use crate::tiling::{Refusable, Rollback, take_part};

/// The op that copies a tensor into a buffer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Copying {
    /// `bufferization.materialize_in_destination`.
    Materialize,
    /// `memref.copy`.
    MemRef,
    /// `linalg.copy`.
    Linalg,
}

/// What buffer a tensor gets.
#[derive(Clone, Copy, Debug)]
pub struct Allocation {
    /// Its memory space.
    pub memory_space: Option<Attr>,
    /// How it gets its first contents.
    pub copying: Copying,
    /// Whether it is on the stack.
    pub is_on_stack: bool,
    /// Whether it is freed at the end of its block. One that the tensor may outlive there is not.
    pub is_freed: bool,
}

/// What [`allocate_destination`] has built.
#[derive(Clone, Debug)]
pub struct Allocated {
    /// The buffer.
    pub buffer: Value,
    /// All new ops, in order.
    pub ops: Vec<Op>,
}

/// Whether `tensor`, or one that may share its buffer, can be in use after the last op of `block`.
fn escapes(ir: &Body, tensor: Value, block: Block) -> bool {
    let mut seen = HashSet::default();
    let mut pending = vec![tensor];
    while let Some(value) = pending.pop() {
        for Use { op, index } in value.uses(ir) {
            let is_inside = std::iter::once(op).chain(op.ancestors(ir)).any(|around| around.block(ir) == Some(block));
            if !is_inside || block.terminator(ir) == Some(op) {
                return true;
            }
            let is_source =
                index == 0 && [ParallelInsertSliceOp::DEF, InsertSliceOp::DEF, PadOp::DEF].contains(&op.def(ir));
            if is_source || inits(ir, op).is_some_and(|inits| !inits.contains(&index)) {
                continue;
            }
            let holder = if op.has(ir, Traits::TERMINATOR) { op.parent(ir).unwrap_or(op) } else { op };
            let arguments = holder.local_regions(ir).flat_map(|region| region.args(ir));
            let is_shaped = |value: &Value| value.ty(ir).is_tensor(ir) || value.ty(ir).is_memref(ir);
            pending.extend(holder.results(ir).chain(arguments).filter(is_shaped).filter(|&alias| seen.insert(alias)));
        }
    }
    false
}

/// The one operand of `op`, or of the op that it masks, in whose buffer its tensor is computed.
fn destination(ir: &Body, op: Op) -> Option<Use> {
    let op = if op.is::<MaskOp>(ir) { op.region(ir, 0).ops(ir).next()? } else { op };
    let carried = match op.def(ir) {
        def if def == ForallOp::DEF => op.operand_range(ir, ForallOp::OUTPUTS),
        def if def == ForOp::DEF => op.operand_range(ir, ForOp::INITS),
        _ => inits(ir, op)?,
    };
    let mut tensors = carried.filter(|&index| op.operand(ir, index).ty(ir).is_tensor(ir));
    tensors.next().filter(|_| tensors.next().is_none()).map(|index| Use { op, index })
}

fn is_undefined(ir: &Body, tensor: Value) -> bool {
    tensor.defined_by::<EmptyOp>(ir).is_some()
        || tensor.defined_by::<AllocTensorOp>(ir).is_some_and(|op| op.copy(ir).is_none())
}

impl Allocation {
    fn allocate(&self, b: &mut Builder<'_>, ty: Type, sizes: &MixedList) -> Value {
        let shape = ty.shape(b.cx()).unwrap_or_default();
        let dynamic: MixedList = sizes.iter().zip(shape).filter(|it| *it.1 == DYNAMIC).map(|it| *it.0).collect();
        let values = mixed::to_values(b, &dynamic);
        let ty = Type::memref(b, shape, ty.element_or_self(b), None, self.memory_space);
        if self.is_on_stack { AllocaOp::emit(b, ty, &values, &[]) } else { AllocOp::emit(b, ty, &values, &[]) }
    }

    fn copy(&self, b: &mut Builder<'_>, tensor: Value, buffer: Value) {
        if self.copying == Copying::Materialize {
            let op = MaterializeInDestinationOp::build(b, None, tensor, buffer);
            return b.set_prop(*op, MaterializeInDestinationOp::WRITABLE, Some(Attr::UNIT));
        }
        let shape = tensor::shape_of(b, tensor);
        let layout =
            Attr::new(b, interned::AttrKind::Strided { strides: &vec![DYNAMIC; shape.len()], offset: DYNAMIC });
        let ty = Type::memref(b, shape, tensor.ty(b).element_or_self(b), Some(layout), None);
        let source = ToBufferOp::build(b, ty, tensor);
        b.set_prop(*source, ToBufferOp::READ_ONLY, Some(Attr::UNIT));
        let source = source.buffer(b);
        if self.copying == Copying::MemRef || build_named(b, CopyOp::DEF, &[source], buffer, &[]).is_err() {
            memref::CopyOp::build(b, source, buffer);
        }
    }

    fn fill_padded(&self, b: &mut Builder<'_>, pad: PadOp, buffer: Value) {
        let low = pad.mixed_low(b);
        if low.iter().chain(&pad.mixed_high(b)).any(|amount| amount.as_i64(b) != Some(0)) {
            match padding_before(b, pad) {
                Some(value) => _ = FillOp::with_body(b, value, buffer),
                None => _ = fill_from_indices(b, *pad, buffer),
            }
        }
        let source = pad.source(b);
        let sizes = tensor::mixed_sizes(b, source);
        let slice = Slice { offsets: low, ..Slice::whole(b, sizes) };
        let part = take_part(b, buffer, &slice).expect("a new buffer has strides");
        self.copy(b, source, part);
    }
}

/// Gives the tensor that `op` computes a new buffer. A pad or a `bufferization.alloc_tensor` is replaced. Any other op
/// gets that buffer as its destination, and bufferization then computes it there.
///
/// # Errors
/// Unless it has one tensor and one destination, or if a buffer on the stack would be used after its block.
pub fn allocate_destination(b: &mut Builder<'_>, op: Op, allocation: &Allocation) -> Refusable<Allocated> {
    let tensors: Vec<Value> = op.results(b).filter(|result| result.ty(b).is_tensor(b)).collect();
    let &[result] = &tensors[..] else { return Err("it does not give exactly one tensor".into()) };
    let ty = result.ty(b);
    require(ty.as_tensor(b).is_some_and(|tensor| tensor.encoding.is_none()), "its tensor has no plain ranked type")?;
    let is_replaced = op.is::<PadOp>(b) || op.is::<AllocTensorOp>(b);
    let used = destination(b, op);
    require(is_replaced || used.is_some(), "it has no one destination")?;
    let block = b.position.block(b);
    let outlives = escapes(b, result, block);
    require(!(outlives && allocation.is_on_stack), "its tensor may be used after a buffer on the stack has gone")?;
    let start = Rollback::at(b);
    let first = match used {
        Some(used) => Some(used.op.operand(b, used.index)),
        None => op.cast::<AllocTensorOp>(b).and_then(|op| op.copy(b)),
    };
    let sizes = match first {
        Some(first) if first.defined_by::<EmptyOp>(b).is_none() => Some(tensor::mixed_sizes(b, first)),
        _ => result_sizes(b, first.unwrap_or(result)).map_err(|unkept| unkept.message().to_owned())?,
    };
    let buffer = allocation.allocate(b, ty, &sizes.ok_or("the sizes of its tensor are unknown")?);
    if let Some(pad) = op.cast(b) {
        allocation.fill_padded(b, pad, buffer);
    } else if let Some(first) = first.filter(|&first| !is_undefined(b, first)) {
        allocation.copy(b, first, buffer);
    }
    let view = ToTensorOp::build(b, ty, buffer);
    [ToTensorOp::RESTRICT, ToTensorOp::WRITABLE].into_iter().for_each(|slot| b.set_prop(*view, slot, Some(Attr::UNIT)));
    let mut ops = start.built(b);
    ops.reverse();
    if allocation.is_freed && !allocation.is_on_stack && !outlives {
        let end = block.terminator(b).map_or(Position::End(block), Position::Before);
        ops.push(*DeallocOp::build(&mut b.at(end), buffer));
    }
    let view = view.result(b);
    match used {
        Some(used) => b.set_operand(used.op, used.index, view),
        None => b.replace_op(op, &[view]),
    }
    Ok(Allocated { buffer, ops })
}

/// Has all uses of `tensor` take a copy of it that bufferization allocates in `memory_space`, and returns that.
///
/// # Errors
/// If it is no ranked tensor.
pub fn promote_tensor(cx: &Context, ir: &mut Body, tensor: Value, memory_space: Option<Attr>) -> Refusable<Value> {
    let ty = tensor.ty(ir);
    let block = tensor.parent_block(ir).filter(|_| ty.as_tensor(cx).is_some()).ok_or("it is no ranked tensor")?;
    let uses: Vec<Use> = tensor.uses(ir).collect();
    let is_overwritten = |used: &Use| {
        LinalgOp::of(ir, used.op)
            .is_some_and(|op| used.index >= op.num_inputs(ir) && !op.depends_on_init(ir, used.index))
    };
    let is_read = !uses.iter().all(is_overwritten);
    let position = tensor.defining_op(ir).map_or(Position::start(ir, block), |op| Position::after(ir, op));
    let location = tensor.location(ir);
    let b = &mut Builder::new(cx, ir, position, location);
    let sizes = tensor::dynamic_sizes(b, tensor);
    let allocation = AllocTensorOp::build(b, ty, &sizes, None, None).set_memory_space(b, memory_space);
    let mut promoted = allocation.result(b);
    if is_read {
        promoted = MaterializeInDestinationOp::build(b, Some(ty), tensor, promoted).result_at(b, 0);
    }
    uses.into_iter().for_each(|used| b.set_operand(used.op, used.index, promoted));
    Ok(promoted)
}
