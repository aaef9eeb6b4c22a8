//! The lowerings of the `memref` ops that read and write memory.

use tessir_core_dialects::arith::AtomicRMWKind;
use tessir_core_dialects::memref;
use tessir_engine::arena::OpState;
use tessir_engine::interned::{MemRefType, element_count};
use tessir_engine::*;
use tessir_llvm_dialects::llvm::{self, AtomicOp, AtomicOrdering, GepIndex};

use super::descriptor::{ALIGNED, OFFSET, SIZES};
use super::stack::Home;
use super::{Lowering, Table, lowerings};

pub(super) const ACCESSES: Table = lowerings! {
    memref::LoadOp => |op, c| {
        let ty = c.result_type(*op, 0)?;
        let address = c.address(op.memref(c), &op.indices(c).to_list(), true)?;
        let load = llvm::LoadOp::build(c, ty, address);
        copy_hints(c, *load, op.nontemporal(c), op.alignment(c));
        c.finish_with(*op, load.res(c))
    },
    memref::StoreOp => |op, c| {
        let address = c.address(op.memref(c), &op.indices(c).to_list(), true)?;
        let value = c.adapt(op, memref::StoreOp::value);
        let store = llvm::StoreOp::build(c, value, address);
        copy_hints(c, *store, op.nontemporal(c), op.alignment(c));
        c.erase(*op);
        Some(())
    },
    memref::PrefetchOp => |op, c| {
        let address = c.address(op.memref(c), &op.indices(c).to_list(), false)?;
        let is_write = op.is_write(c);
        let locality = op.locality_hint(c);
        let is_data = op.is_data_cache(c);
        llvm::PrefetchOp::build(c, address, is_write.into(), locality, is_data.into());
        c.erase(*op);
        Some(())
    },
    memref::AtomicRMWOp => atomic,
    memref::GenericAtomicRMWOp[splits_block] => generic_atomic,
    memref::CopyOp => copy,
    memref::AssumeAlignmentOp => |op, c| {
        let address = c.address(op.memref(c), &[], false)?;
        let alignment = op.alignment(c);
        let alignment = c.index(alignment.into());
        assume(c, "align", [address, alignment]);
        c.replace_op_by_operands(*op);
        Some(())
    },
    memref::DistinctObjectsOp => |op, c| {
        let pointers: Vec<Value> =
            op.inputs(c).to_list().into_iter().map(|memref| c.address(memref, &[], false)).collect::<Option<_>>()?;
        for (index, &first) in pointers.iter().enumerate() {
            pointers[index + 1..].iter().for_each(|&second| assume(c, "separate_storage", [first, second]));
        }
        c.replace_op_by_operands(*op);
        Some(())
    },
};

impl Lowering<'_> {
    /// Replaces an op whose results are its operands, once they are converted.
    pub(super) fn replace_op_by_operands(&mut self, op: Op) {
        let operands = self.operands(op);
        self.replace(op, &operands);
    }
}

/// Gives an `llvm.load` or `llvm.store` its hints.
pub(super) fn copy_hints(c: &mut Lowering<'_>, access: Op, nontemporal: bool, alignment: Option<i64>) {
    if !nontemporal && alignment.is_none() {
        return;
    }
    if let Some(load) = access.cast::<llvm::LoadOp>(c) {
        load.set_nontemporal(c, nontemporal).set_alignment(c, alignment);
    } else if let Some(store) = access.cast::<llvm::StoreOp>(c) {
        store.set_nontemporal(c, nontemporal).set_alignment(c, alignment);
    }
}

fn assume(c: &mut Lowering<'_>, tag: &str, values: [Value; 2]) {
    let always = c.int(Type::I1, 1);
    let tag = Attr::string(c, tag);
    llvm::AssumeOp::build(c, always, &values, &[2]).set_op_bundle_tags(c, Some(&[tag]));
}

/// Whether LLVM can work atomically on the elements of `memref`.
fn has_atomic_width(ir: &Body, memref: Value) -> bool {
    memref.ty(ir).element_or_self(ir).constant_width().is_some_and(|width| width >= 8 && width.is_power_of_two())
}

fn atomic(op: memref::AtomicRMWOp, c: &mut Lowering<'_>) -> Option<()> {
    let kind = match op.kind(c) {
        _ if !has_atomic_width(c, op.memref(c)) => return None,
        // LLVM can make no code for these.
        AtomicRMWKind::MaximumF | AtomicRMWKind::MinimumF if op.value(c).ty(c).width() > Some(64) => return None,
        AtomicRMWKind::AddF => AtomicOp::FAdd,
        AtomicRMWKind::AddI => AtomicOp::Add,
        AtomicRMWKind::AndI => AtomicOp::And,
        AtomicRMWKind::Assign => AtomicOp::Xchg,
        AtomicRMWKind::MaximumF => AtomicOp::FMaximum,
        AtomicRMWKind::MaxNumF => AtomicOp::FMax,
        AtomicRMWKind::MaxS => AtomicOp::Max,
        AtomicRMWKind::MaxU => AtomicOp::UMax,
        AtomicRMWKind::MinimumF => AtomicOp::FMinimum,
        AtomicRMWKind::MinNumF => AtomicOp::FMin,
        AtomicRMWKind::MinS => AtomicOp::Min,
        AtomicRMWKind::MinU => AtomicOp::UMin,
        AtomicRMWKind::OrI => AtomicOp::Or,
        AtomicRMWKind::XOrI => AtomicOp::Xor,
        AtomicRMWKind::MulF => return atomic_product(op, c, llvm::FMulOp::DEF),
        AtomicRMWKind::MulI => return atomic_product(op, c, llvm::MulOp::DEF),
        _ => return None,
    };
    c.native_floats(*op)?;
    let address = c.address(op.memref(c), &op.indices(c).to_list(), false)?;
    let value = c.adapt(op, memref::AtomicRMWOp::value);
    let old = llvm::AtomicRmwOp::emit(c, address, value, kind, AtomicOrdering::AcqRel);
    c.finish_with(*op, old)
}

/// No processor multiplies atomically, so this becomes a `memref.generic_atomic_rmw`, which is lowered in turn.
fn atomic_product(op: memref::AtomicRMWOp, c: &mut Lowering<'_>, multiply: &'static OpDef) -> Option<()> {
    c.native_floats(*op)?;
    let factor = op.value(c);
    let ty = factor.ty(c);
    let place = op.operands(c).slice(1..).to_list();
    let generic = c.build(&OpState::new(memref::GenericAtomicRMWOp::DEF).operands(&place).results(&[ty]).regions(1));
    let region = generic.region(c, 0);
    let body = c.append_block(region, &[ty]);
    c.position = Position::End(body);
    let product = c.emit(multiply, ty, &[body.arg(c, 0), factor], &[]);
    memref::AtomicYieldOp::build(c, product);
    c.replace_op_with(*op, generic);
    c.visit_next(generic);
    Some(())
}

/// A loop that computes the new value until a compare-and-exchange succeeds. Floats are exchanged as their bits.
fn generic_atomic(op: memref::GenericAtomicRMWOp, c: &mut Lowering<'_>) -> Option<()> {
    let ty = c.result_type(*op, 0)?;
    let head = op.block(c)?;
    let body = op.atomic_body(c).entry(c)?;
    let bits = Type::int(ty.width().filter(|_| has_atomic_width(c, op.memref(c)))?);
    let cast = |c: &mut Lowering<'_>, value: Value, ty: Type| {
        if value.ty(c) == ty { value } else { llvm::BitcastOp::emit(c, ty, value) }
    };
    let address = c.address(op.memref(c), &op.indices(c).to_list(), false)?;
    let first = llvm::LoadOp::emit(c, ty, address);
    let rest = c.split_block(Position::Before(*op));
    let end = body.last(c)?;
    c.move_block_before(body, rest);
    c.convert_block(body);
    c.position = Position::End(head);
    llvm::BrOp::build(c, &[first], body);
    c.position = Position::Before(end);
    let [old, new] = [body.arg(c, 0), c.operand(end, 0)].map(|value| cast(c, value, bits));
    let outcome = llvm::AtomicCmpXchgOp::emit(c, address, old, new, AtomicOrdering::AcqRel, AtomicOrdering::Monotonic);
    let [found, is_done] = [0, 1].map(|field| c.field(outcome, &[field]));
    let found = cast(c, found, ty);
    llvm::CondBrOp::build(c, is_done, &[], &[found], rest, body);
    c.erase(end);
    c.finish_with(*op, found)
}

/// Whether the elements of a memref of type `ty` lie side by side in row-major order.
fn is_contiguous(cx: &Context, ty: Type) -> bool {
    let dense = |memref: MemRefType<'_>| {
        let (strides, _) = memref.strides_and_offset(cx)?;
        element_count(memref.shape).filter(|&count| count > 0)?;
        memref
            .shape
            .iter()
            .zip(&strides)
            .rev()
            .try_fold(1, |step, (&size, &stride)| (stride == step || size == 1).then_some(step * size))
    };
    ty.as_memref(cx).is_some_and(|memref| memref.has_identity_layout(cx) || dense(memref).is_some())
}

fn copy(op: memref::CopyOp, c: &mut Lowering<'_>) -> Option<()> {
    let cx = c.cx();
    let memrefs = [op.source(c), op.target(c)];
    let types = memrefs.map(|memref| memref.ty(c));
    let descriptors = memrefs.map(|memref| c.value(memref));
    let element = c.ty(types[0].element(cx)?)?;
    if types.iter().all(|&ty| is_contiguous(cx, ty)) {
        let mut count = c.index(1);
        for dimension in 0..types[0].shape(cx)?.len() as i64 {
            let size = c.field(descriptors[0], &[SIZES, dimension]);
            count = llvm::MulOp::emit(c, count, size);
        }
        let each = c.size_in_bytes(element, GepIndex::Constant(1));
        let bytes = llvm::MulOp::emit(c, count, each);
        let [source, target] = descriptors.map(|descriptor| {
            let base = c.field(descriptor, &[ALIGNED]);
            let offset = c.field(descriptor, &[OFFSET]);
            c.element_address(element, base, GepIndex::Value(offset))
        });
        llvm::MemcpyOp::build(c, target, source, bytes, false);
    } else {
        let saved = llvm::StackSaveOp::emit(c, llvm::pointer(cx, 0));
        let unranked = [0, 1].map(|side| {
            types[side]
                .shape(cx)
                .map_or(descriptors[side], |shape| c.erase_rank(descriptors[side], shape.len(), Home::Fresh))
        });
        let [source, target] = unranked.map(|descriptor| c.spill(descriptor, Home::Fresh));
        let each = c.size_in_bytes(element, GepIndex::Constant(1));
        c.call("memrefCopy", None, &[each, source, target]);
        llvm::StackRestoreOp::build(c, saved);
    }
    c.erase(*op);
    Some(())
}
