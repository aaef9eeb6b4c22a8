//! The extension `llvm-memory-slot`: `llvm.alloca` and its accesses, for `--mem2reg` and `--sroa`.
//!
//! An access must have exactly the type of what it reaches, so nothing here depends on the data layout.

use tessir_engine::interfaces::{MemorySlot, SlotUse};
use tessir_engine::*;
use tessir_llvm_dialects::llvm::*;

/// A longer array is not split.
const MOST_PARTS: u64 = 16;

/// The extension `llvm-memory-slot`.
pub fn memory_slot_extension() -> Extension {
    Extension::new("llvm-memory-slot").needs(&[&DIALECT]).run(|changes| {
        changes.attach(AllocaOp::DEF, PromotableSlot { slot, undefined: UndefOp::emit });
        changes.attach(AllocaOp::DEF, SplittableSlot { pointer, allocate_part });
        for def in [
            LoadOp::DEF,
            StoreOp::DEF,
            LifetimeStartOp::DEF,
            LifetimeEndOp::DEF,
            InvariantStartOp::DEF,
            InvariantEndOp::DEF,
        ] {
            changes.attach(def, SlotAccess(slot_use));
        }
        for def in [LoadOp::DEF, StoreOp::DEF, GepOp::DEF, LifetimeStartOp::DEF, LifetimeEndOp::DEF] {
            changes.attach(def, PartAccess { part, redirect });
        }
        Ok(())
    })
}

/// Only the first element is ever reached, so the count does not matter.
fn slot(ir: &Body, op: Op) -> Option<MemorySlot> {
    let op = op.cast::<AllocaOp>(ir).filter(|op| !op.inalloca(ir))?;
    Some(MemorySlot { pointer: op.res(ir), content: op.elem_type(ir) })
}

/// The type and the alignment of a load or store through `pointer` that is not volatile and does not store `pointer`
/// itself.
fn access(ir: &Body, op: Op, pointer: Value) -> Option<(Type, Option<i64>)> {
    let is_plain = |is_volatile: bool, order| {
        !is_volatile && matches!(order, AtomicOrdering::NotAtomic | AtomicOrdering::Unordered)
    };
    if let Some(load) = op.cast::<LoadOp>(ir) {
        return is_plain(load.volatile(ir), load.ordering(ir)).then(|| (load.res(ir).ty(ir), load.alignment(ir)));
    }
    let store = op.cast::<StoreOp>(ir).filter(|store| store.value(ir) != pointer)?;
    is_plain(store.volatile(ir), store.ordering(ir)).then(|| (store.value(ir).ty(ir), store.alignment(ir)))
}

fn is_lifetime(ir: &Body, op: Op) -> bool {
    op.is::<LifetimeStartOp>(ir) || op.is::<LifetimeEndOp>(ir)
}

fn slot_use(ir: &Body, op: Op, slot: MemorySlot) -> Option<SlotUse> {
    let is_end = |op: Op| {
        op.cast::<InvariantEndOp>(ir).is_some_and(|end| end.ptr(ir) == slot.pointer && end.start(ir) != slot.pointer)
    };
    if is_lifetime(ir, op)
        || is_end(op)
        || op.cast::<InvariantStartOp>(ir).is_some_and(|start| start.res(ir).users(ir).all(is_end))
    {
        return Some(SlotUse::Marker);
    }
    access(ir, op, slot.pointer).filter(|access| access.0 == slot.content)?;
    Some(if op.is::<LoadOp>(ir) { SlotUse::Load } else { SlotUse::Store(0) })
}

fn pointer(ir: &Body, op: Op) -> Option<Value> {
    let slot = slot(ir, op)?;
    let is_small = !matches!(LlvmType::of(ir, slot.content), Some(LlvmType::Array(len, _)) if len > MOST_PARTS);
    (is_small && inner(ir, slot.content, 0).is_some()).then_some(slot.pointer)
}

/// The part of `whole` at `index`, unless it may be out of alignment.
fn inner(cx: &Context, whole: Type, index: i64) -> Option<Type> {
    element_at(cx, whole, &[index])
        .filter(|_| !matches!(LlvmType::of(cx, whole), Some(LlvmType::Struct(parts)) if parts.packed))
}

/// The indices of an address inside one `ty`, after the first, and the type that they reach.
fn path(ir: &Body, op: GepOp, ty: Type) -> Option<(Vec<i32>, Type)> {
    let constant = |index| match index {
        GepIndex::Constant(number) => Some(number),
        GepIndex::Value(_) => None,
    };
    let indices: Vec<i32> = op.indices(ir).map(constant).collect::<Option<_>>()?;
    let (0, rest) =
        indices.split_first().filter(|_| op.elem_type(ir) == ty && op.res(ir).ty(ir) == op.base(ir).ty(ir))?
    else {
        return None;
    };
    Some((rest.to_vec(), rest.iter().try_fold(ty, |ty, &index| inner(ir, ty, index.into()))?))
}

/// Whether `user` touches only the `ty` that `pointer` points at, and expects no more alignment than that has by
/// itself.
fn stays_inside(ir: &Body, user: Op, pointer: Value, ty: Type) -> bool {
    if let Some(address) = user.cast::<GepOp>(ir) {
        let result = address.res(ir);
        let reached = path(ir, address, ty).filter(|(rest, _)| !rest.is_empty());
        return reached
            .is_some_and(|(_, part)| recurse(|| result.users(ir).all(|user| stays_inside(ir, user, result, part))));
    }
    access(ir, user, pointer).is_some_and(|(accessed, alignment)| {
        let bytes = address_space(ir, accessed).map_or(accessed.width().unwrap_or(8) / 8, |_| 8);
        alignment.is_none_or(|alignment| alignment <= i64::from(bytes.clamp(1, 8)))
            && std::iter::successors(Some(ty), |&ty| inner(ir, ty, 0)).take(MAX_NESTING).any(|first| first == accessed)
    })
}

fn part(ir: &Body, op: Op, whole: Value) -> Option<usize> {
    let ty = slot(ir, whole.defining_op(ir)?)?.content;
    match op.cast::<GepOp>(ir) {
        Some(address) => Some(*path(ir, address, ty)?.0.first()? as usize).filter(|_| stays_inside(ir, op, whole, ty)),
        None => (is_lifetime(ir, op) || stays_inside(ir, op, whole, inner(ir, ty, 0)?)).then_some(0),
    }
}

fn allocate_part(b: &mut Builder<'_>, op: Op, number: usize) -> Value {
    let op = AllocaOp::wrap(op);
    let element = element_at(b, op.elem_type(b), &[number as i64]).expect("an access has named this part");
    let ty = op.res(b).ty(b);
    let count = op.array_size(b);
    let count = if count.constant_i64(b) == Some(1) { count } else { ConstantOp::int(b, Type::I32, 1) };
    AllocaOp::emit(b, ty, count, element)
}

fn redirect(ir: &mut Body, op: Op, part: Value) {
    if is_lifetime(ir, op) {
        return ir.erase(op);
    }
    let Some(address) = op.cast::<GepOp>(ir) else { return ir.set_operand(op, op.operands(ir).len() - 1, part) };
    let indices: Vec<GepIndex> = [GepIndex::Constant(0)].into_iter().chain(address.indices(ir).skip(2)).collect();
    match part.defined_by::<AllocaOp>(ir).map(|allocation| allocation.elem_type(ir)) {
        Some(element) if indices.len() > 1 => {
            ir.set_operand(op, 0, part);
            address.set_elem_type(ir, element).set_indices(ir, &indices);
        }
        _ => ir.replace_op(op, &[part]),
    }
}
