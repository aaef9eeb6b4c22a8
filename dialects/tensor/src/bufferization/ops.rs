//! The declarations of the ops, and their verifiers.

use tessir_core_dialects::destination::DestinationStyle;
use tessir_core_dialects::memref::{check_count, check_result, check_same_element, may_match};
use tessir_core_dialects::mixed::count_dynamic;
use tessir_engine::arena::TypeList;
use tessir_engine::constraint::ANY_MEMREF;
use tessir_engine::def::prop::Flag;
use tessir_engine::def::{OpInputs, TypeConstraint};
use tessir_engine::interfaces::{EffectKind, MemoryEffects};
use tessir_engine::{Attr, Body, Diagnostic, Effect, Op, Result, Scope, Type, Value, ops};

use super::{DIALECT, canonicalize, dealloc};
use crate::tensor::ANY_TENSOR;

const DESTINATION: TypeConstraint =
    TypeConstraint::new("a tensor or a memref", |cx, ty| ty.is_tensor(cx) || ty.is_memref(cx));

const INTO_DEST: DestinationStyle = DestinationStyle { inits: |_, _| 1..2 };

const WRITES_BUFFER: MemoryEffects = MemoryEffects(|ir, op, report| {
    let dest = op.operand(ir, MaterializeInDestinationOp::DEST);
    if dest.ty(ir).is_memref(ir) {
        report(Effect { kind: EffectKind::Write, value: Some(dest) });
    }
});

ops! { DIALECT = "bufferization";
    /// A tensor that will get a buffer of its own, with undefined contents or those of `copy`.
    "alloc_tensor" AllocTensorOp<T: ANY_TENSOR>(dynamic_sizes: [Type::INDEX], copy?: T, size_hint?: Type::INDEX)
        {memory_space?: Attr} -> (result: T)
        "`(` $dynamic_sizes `)` (`copy` `(` $copy^ `)`)? (`size_hint` `` `=` `` $size_hint^)? attr-dict `:`
         type($result)",
        verify = verify_alloc_tensor, canonicalize = [canonicalize::make_sizes_static];

    /// Frees the buffer of a tensor.
    "dealloc_tensor" DeallocTensorOp(tensor: ANY_TENSOR) "$tensor attr-dict `:` type($tensor)";

    /// A copy of `source` that is sure to end in the buffer of `dest`.
    "materialize_in_destination" MaterializeInDestinationOp(source: ANY_TENSOR, dest: DESTINATION)
        {restrict: Flag, writable: Flag} -> (result?: ANY_TENSOR)
        "$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest attr-dict `:`
         functional-type(operands, results)",
        verify = verify_materialize, implements = [INTO_DEST, WRITES_BUFFER],
        canonicalize = [canonicalize::materialize_before_casts];

    /// The contents of a buffer. With `restrict`, no other such op gives a tensor of the same memory.
    "to_tensor" ToTensorOp(buffer: ANY_MEMREF) {restrict: Flag, writable: Flag} -> (result: ANY_TENSOR)
        "$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict `:` type($buffer) `to` type($result)",
        verify = verify_conversion, effects = [Read(buffer)], fold = canonicalize::fold_to_tensor;

    /// The buffer that will hold a tensor.
    "to_buffer" ToBufferOp(tensor: ANY_TENSOR) {read_only: Flag} -> (buffer: ANY_MEMREF)
        "$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)" : Pure,
        verify = verify_conversion, fold = canonicalize::fold_to_buffer,
        canonicalize = [canonicalize::buffer_before_cast, canonicalize::reuse_buffer];

    /// A buffer to free separately, with the contents of another. It may be that same one, so neither may be written.
    "clone" CloneOp(input: ANY_MEMREF) -> (output: ANY_MEMREF) "$input attr-dict `:` type($input) `to` type($output)",
        effects = [Read(input), Write(output), Allocate(output)], fold = canonicalize::fold_clone,
        canonicalize = [canonicalize::remove_clone];

    /// Frees, once, each buffer of `memrefs` whose condition holds and that no memref of `retained` views. It gives,
    /// for each of those, whether it views such a buffer.
    "dealloc" DeallocOp(memrefs: [ANY_MEMREF], conditions: [Type::I1], retained: [ANY_MEMREF])
        -> (updated_conditions: [Type::I1])
        "(` ` `(` $memrefs^ `:` type($memrefs) `)` `if` ` ` `(` $conditions `)`)?
         (`retain` ` ` `(` $retained^ `:` type($retained) `)`)? attr-dict",
        infer = infer_dealloc, verify = verify_dealloc,
        canonicalize = [
            dealloc::merge_freed, dealloc::merge_retained, dealloc::erase_empty, dealloc::drop_never_freed,
            dealloc::free_allocations, dealloc::drop_unused_allocation,
        ];
}

fn verify_alloc_tensor(op: AllocTensorOp, ir: &Scope<'_>) -> Result {
    let expected = match (op.copy(ir), op.result(ir).ty(ir).shape(ir)) {
        (Some(_), _) => 0,
        (None, Some(shape)) => count_dynamic(shape),
        (None, None) => return Err(op.error(ir, "needs a ranked result, or a tensor to copy")),
    };
    check_count(ir, *op, "dynamic sizes", expected, op.dynamic_sizes(ir).len())
}

fn different_shapes(ir: &Body, op: Op, a: Value, b: Value) -> Diagnostic {
    let [a, b] = [a, b].map(|value| value.ty(ir));
    op.error(ir, format_args!("needs '{}' and '{}' to have the same shape", a.display(ir), b.display(ir)))
}

fn verify_materialize(op: MaterializeInDestinationOp, ir: &Scope<'_>) -> Result {
    let source = op.source(ir);
    let dest = op.dest(ir);
    check_same_element(ir, *op, source, dest)?;
    let is_tensor = dest.ty(ir).is_tensor(ir);
    check_count(ir, *op, "results for this destination", is_tensor.into(), op.results(ir).len())?;
    if is_tensor {
        check_result(ir, *op, dest.ty(ir))?;
        if op.restrict(ir) || op.writable(ir) {
            return Err(op.error(ir, "can be `restrict` or `writable` only if its destination is a memref"));
        }
    } else if !op.writable(ir) {
        return Err(op.error(ir, "must be `writable`, since its destination is a memref"));
    }
    match (source.ty(ir).shape(ir), dest.ty(ir).shape(ir)) {
        (None, None) => Ok(()),
        (Some(from), Some(to)) if may_match(from, to) => Ok(()),
        _ => Err(different_shapes(ir, *op, source, dest)),
    }
}

fn verify_conversion(op: Op, ir: &Scope<'_>) -> Result {
    let from = op.operand(ir, 0);
    let to = op.result_at(ir, 0);
    check_same_element(ir, op, from, to)?;
    if from.ty(ir).shape(ir) == to.ty(ir).shape(ir) { Ok(()) } else { Err(different_shapes(ir, op, from, to)) }
}

fn infer_dealloc(inputs: &OpInputs<'_>) -> Result<TypeList, String> {
    Ok(TypeList::from_elem(Type::I1, inputs.operands(DeallocOp::RETAINED).len()))
}

fn verify_dealloc(op: DeallocOp, ir: &Scope<'_>) -> Result {
    check_count(ir, *op, "conditions, one for each memref", op.memrefs(ir).len(), op.conditions(ir).len())
}
