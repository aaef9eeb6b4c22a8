//! The extension `memref-memory-slot`: `memref.alloca` with its loads and stores, for `--mem2reg` and `--sroa`.

use tessir_core_dialects::memref::{self, AllocaOp, LoadOp, StoreOp};
use tessir_core_dialects::ub;
use tessir_engine::arena::Values;
use tessir_engine::interfaces::{MemorySlot, SlotUse};
use tessir_engine::interned::element_count;
use tessir_engine::*;

/// A buffer with more elements is not split.
const MOST_PARTS: i64 = 16;

/// The extension `memref-memory-slot`.
pub fn memory_slot_extension() -> Extension {
    Extension::new("memref-memory-slot").needs(&[&memref::DIALECT]).generates(&[&ub::DIALECT]).run(|changes| {
        changes.attach(AllocaOp::DEF, PromotableSlot { slot, undefined });
        changes.attach(AllocaOp::DEF, SplittableSlot { pointer, allocate_part });
        changes.attach(LoadOp::DEF, SlotAccess(|_, _, _| Some(SlotUse::Load)));
        changes.attach(
            StoreOp::DEF,
            SlotAccess(|ir, op, slot| (op.operand(ir, 0) != slot.pointer).then_some(SlotUse::Store(0))),
        );
        changes.attach(
            LoadOp::DEF,
            PartAccess {
                part: |ir, op, whole| element_number(ir, whole, LoadOp::wrap(op).indices(ir)),
                redirect: |ir, op, part| ir.set_operands(op, &[part]),
            },
        );
        changes.attach(
            StoreOp::DEF,
            PartAccess {
                part: |ir, op, whole| {
                    let store = StoreOp::wrap(op);
                    element_number(ir, whole, store.indices(ir)).filter(|_| store.value(ir) != whole)
                },
                redirect: |ir, op, part| ir.set_operands(op, &[op.operand(ir, 0), part]),
            },
        );
        Ok(())
    })
}

/// The buffer of an `alloca` with a static shape, and its number of elements.
fn buffer(ir: &Body, op: Op) -> Option<(Value, i64)> {
    let buffer = op.result_at(ir, 0);
    let shape = buffer.ty(ir).shape(ir).filter(|shape| !shape.contains(&DYNAMIC))?;
    Some((buffer, element_count(shape)?))
}

fn slot(ir: &Body, op: Op) -> Option<MemorySlot> {
    let (pointer, _) = buffer(ir, op).filter(|buffer| buffer.1 == 1)?;
    Some(MemorySlot { pointer, content: pointer.ty(ir).element(ir)? })
}

fn undefined(b: &mut Builder<'_>, ty: Type) -> Value {
    ub::PoisonOp::emit(b, ty)
}

/// Under a layout, two indices may name one element.
fn pointer(ir: &Body, op: Op) -> Option<Value> {
    let (pointer, _) = buffer(ir, op).filter(|buffer| (2..=MOST_PARTS).contains(&buffer.1))?;
    pointer.ty(ir).as_memref(ir)?.layout.is_none().then_some(pointer)
}

fn allocate_part(b: &mut Builder<'_>, op: Op, _: usize) -> Value {
    let whole = op.result_at(b, 0).ty(b);
    let ty = Type::memref(b, &[], whole.element_or_self(b), None, whole.memory_space(b));
    AllocaOp::emit(b, ty, &[], &[])
}

/// The position in row-major order, if the indices are constants within the bounds.
fn element_number(ir: &Body, buffer: Value, indices: Values<'_>) -> Option<usize> {
    indices.zip(buffer.ty(ir).shape(ir)?).try_fold(0, |number, (index, &size)| {
        let index = index.constant_i64(ir).filter(|index| (0..size).contains(index))?;
        Some(number * size as usize + index as usize)
    })
}
