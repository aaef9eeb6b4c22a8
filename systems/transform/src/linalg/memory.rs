//! The ops that say where operands and results are kept.

use tessir_engine::def::prop::Array;
use tessir_engine::interfaces::{EffectKind, MemoryEffects};
use tessir_engine::{Effect, Type};
use tessir_tensor_dialects::linalg::GenericOp;
use tessir_tensor_systems::schedule::{self, Allocation, Copying, Promotion};
use tessir_transform_dialects::transform::{AnyOpType, AnyValueType};

use super::pad::MATERIALIZE;
use super::structured;
use super::syntax::ONE_TO_ONE;
use super::tile::{Mapping, verify_mapping};
use crate::prelude::*;

ops! { DIALECT = "transform";
    shape Rewriting(target: OP_HANDLE) -> (transformed: OP_HANDLE)
        "$target attr-dict `:` functional-type(operands, results)", effects = [Free(target), Write];

    /// Rewrites each `from_elements`, `generate` and `pad` as ops that write to an empty tensor.
    "structured.rewrite_in_destination_passing_style" DestinationStyleOp: Rewriting,
        implements = [apply!(to_destination_style)];

    /// Has each insertion of a slice take its source from a `linalg.copy`, and lists the copies.
    "structured.insert_slice_to_copy" InsertSliceToCopyOp: Rewriting, implements = [apply!(insertion_to_copy)];

    /// Makes each `linalg.copy` between memrefs a `memref.copy`.
    "structured.linalg_copy_to_memref" CopyToMemrefOp: Rewriting, implements = [apply!(copy_to_memref)];

    /// Computes the inputs of generic ops inside each op in the inits that those overwrite, not in empty tensors.
    "structured.eliminate_empty_tensors" EliminateEmptyTensorsOp(target: OP_HANDLE)
        "$target attr-dict `:` type($target)", effects = [Write], implements = [apply!(eliminate_empty_tensors)];

    /// Has each structured op work on dense copies of the subviews that it takes.
    "structured.promote" PromoteOp(target: OP_HANDLE) {
        operands_to_promote: Integers = Vec::new(), use_full_tile_buffers: Array = &[][..],
        use_full_tiles_by_default: Flag, use_original_subview_size: Flag, use_alloca: Flag, memory_space?: Attr,
        mapping?: Mapping, alignment?: i64,
    } -> (transformed: OP_HANDLE) "$target attr-dict `:` custom<OneToOne>(type($target), type($transformed))",
        verify = verify_promote, effects = [Free(target), Write], implements = [apply!(promote)];

    /// Has each tensor copied to one that bufferization allocates in a memory space.
    "structured.promote_tensor" PromoteTensorOp<T: VALUE_HANDLE>(tensor: T) {memory_space?: Attr} -> (promoted: T)
        "(`to` $memory_space^)? $tensor attr-dict `:` type($tensor)",
        effects = [Write], implements = [apply!(promote_tensor)];

    /// Gives the tensor of each op a new buffer, and lists the buffers and the new ops.
    "structured.bufferize_to_allocation" BufferizeToAllocationOp(target: OP_HANDLE) {
        memory_space?: Attr, memcpy_op: Ident = Ident::new(cx, MATERIALIZE),
        alloc_op: Ident = Ident::new(cx, "memref.alloc"), bufferize_destination_only: Flag, emit_dealloc: Flag,
    } -> (allocated_buffer: any_value(), new_ops: any_op()) "$target attr-dict `:` type($target)",
        verify = verify_allocation, names = declared_names, implements = [CONSUMES_UNLESS_KEPT, apply!(allocate)];
}

fn any_value(cx: &tessir_engine::Context) -> Type {
    AnyValueType::build(cx).ty()
}

fn any_op(cx: &tessir_engine::Context) -> Type {
    AnyOpType::build(cx).ty()
}

const CONSUMES_UNLESS_KEPT: MemoryEffects = MemoryEffects(|ir, op, report| {
    let op = BufferizeToAllocationOp::wrap(op);
    if !op.bufferize_destination_only(ir) {
        report(Effect { kind: EffectKind::Free, value: Some(op.target(ir)) });
    }
    report(Effect { kind: EffectKind::Write, value: None });
});

fn to_destination_style(op: DestinationStyleOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| schedule::to_destination_style(b, target))
}

fn insertion_to_copy(op: InsertSliceToCopyOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each(op.target(script), op.results(script), |target, b| schedule::insertion_to_copy(b, target))
}

fn copy_to_memref(op: CopyToMemrefOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each_of(op.target(script), op.results(script), |target, b| schedule::copy_to_memref(b, target))
}

fn eliminate_empty_tensors(op: EliminateEmptyTensorsOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    t.each_address(op.target(script), |t, target| {
        // From the last op back, so that a chain of them comes to share one init.
        for inner in t.walk(target)?.into_iter().rev() {
            let (ir, found) = t.get(inner)?;
            if let Some(generic) = found.cast::<GenericOp>(ir) {
                schedule::reuse_unread_init(t.get_mut(inner)?.0, generic);
            }
        }
        Ok(())
    })
}

fn verify_promote(op: PromoteOp, ir: &Scope<'_>) -> Result {
    if op.use_full_tile_buffers(ir).iter().any(|flag| flag.as_bool().is_none()) {
        return Err(op.error(ir, "needs each of `use_full_tile_buffers` to be true or false"));
    }
    verify_mapping(ir, *op, op.mapping(ir))
}

fn promote(op: PromoteOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let plain = Promotion {
        operands: op.operands_to_promote(script).into_iter().map(|position| position as usize).collect(),
        has_exact_sizes: op.use_original_subview_size(script),
        is_on_stack: op.use_alloca(script),
        memory_space: op.memory_space(script),
        alignment: op.alignment(script),
        ..Promotion::default()
    };
    let mapped = match op.mapping(script).unwrap_or_default() {
        [] => Some(plain),
        #[cfg(feature = "gpu")]
        &[space] => super::gpu::promotion_to(t.cx(), space, plain),
        _ => None,
    };
    let mut promotion =
        mapped.ok_or_else(|| t.fail("can map only to a GPU's workgroup memory or its private memory"))?;
    t.each(op.target(script), op.results(script), |target, b| {
        let target = structured(b, target)?;
        let chosen = |position: usize| op.use_full_tile_buffers(script).get(position)?.as_bool();
        let is_full = |position| chosen(position).unwrap_or(op.use_full_tiles_by_default(script));
        promotion.full_tiles = (0..target.operands(b).len()).map(is_full).collect();
        schedule::promote(b, target, &promotion).map(|()| *target)
    })
}

fn promote_tensor(op: PromoteTensorOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let cx = t.cx();
    for address in t.values(op.tensor(script)) {
        let (ir, tensor) = t.get_mut(address)?;
        let promoted = schedule::promote_tensor(cx, ir, tensor, op.memory_space(script)).map(|new| ir.address(new));
        let promoted = promoted.map_err(|why| t.refuse(format_args!("cannot promote a value: {why}")))?;
        t.push(op.promoted(script), promoted);
    }
    Ok(())
}

fn allocation(op: BufferizeToAllocationOp, ir: &Body) -> Result<Allocation> {
    let copies =
        [(MATERIALIZE, Copying::Materialize), ("memref.copy", Copying::MemRef), ("linalg.copy", Copying::Linalg)];
    let Some((_, copying)) = copies.into_iter().find(|(name, _)| op.memcpy_op(ir).is(ir, name)) else {
        return Err(op.error(ir, format_args!("needs `memcpy_op` to be {MATERIALIZE}, memref.copy or linalg.copy")));
    };
    let is_on_stack = op.alloc_op(ir).is(ir, "memref.alloca");
    if !is_on_stack && !op.alloc_op(ir).is(ir, "memref.alloc") {
        return Err(op.error(ir, "needs `alloc_op` to be memref.alloc or memref.alloca"));
    }
    Ok(Allocation { memory_space: op.memory_space(ir), copying, is_on_stack, is_freed: op.emit_dealloc(ir) })
}

fn verify_allocation(op: BufferizeToAllocationOp, ir: &Scope<'_>) -> Result {
    allocation(op, ir).map(drop)
}

fn allocate(op: BufferizeToAllocationOp, script: &Body, t: &mut Interpreter<'_>) -> Applied {
    let allocation = allocation(op, script)?;
    t.each(op.target(script), op.results(script), |target, b| {
        let allocated = schedule::allocate_destination(b, target, &allocation)?;
        let ops = allocated.ops.into_iter().map(|new| Item::Op(b.address(new))).collect();
        Ok([vec![Item::Value(b.address(allocated.buffer))], ops])
    })
}
