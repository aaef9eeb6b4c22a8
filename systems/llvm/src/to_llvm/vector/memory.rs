//! The lowerings of the ops that access memory.

use tessir_engine::arena::ValueList;
use tessir_engine::interned::NamedAttr;
use tessir_engine::*;
use tessir_llvm_dialects::llvm::{self, GepIndex};
use tessir_vector_dialects::vector;
use tessir_vector_dialects::vector::shapes::{has_dense_rows, rank_of};

use super::MOST_LANES;
use crate::to_llvm::allocation::natural_alignment;
use crate::to_llvm::descriptor::{ALIGNED, ALLOCATED, Fields, STRIDES};
use crate::to_llvm::memref::copy_hints;
use crate::to_llvm::{Lowering, Table, lowerings};

pub(in crate::to_llvm) const ACCESSES: Table = lowerings! {
    vector::LoadOp => load,
    vector::StoreOp => store,
    vector::MaskedLoadOp => masked_load,
    vector::MaskedStoreOp => masked_store,
    vector::ExpandLoadOp => |op, c| {
        let access = consecutive(c, op.base(c), op.indices(c).to_list(), op.result(c))?;
        let mask = c.adapt(op, vector::ExpandLoadOp::mask);
        let others = c.adapt(op, vector::ExpandLoadOp::pass_thru);
        let ty = others.ty(c);
        let load = llvm::MaskedExpandLoadOp::build(c, ty, access.address, mask, others);
        let hints = aligned_argument(c, 0, op.alignment(c));
        c.set_prop(*load, llvm::MaskedExpandLoadOp::ARG_ATTRS, hints);
        c.finish_with(*op, load.res(c))
    },
    vector::CompressStoreOp => |op, c| {
        let access = consecutive(c, op.base(c), op.indices(c).to_list(), op.value_to_store(c))?;
        let mask = c.adapt(op, vector::CompressStoreOp::mask);
        let value = c.adapt(op, vector::CompressStoreOp::value_to_store);
        let store = llvm::MaskedCompressStoreOp::build(c, value, access.address, mask);
        let hints = aligned_argument(c, 1, op.alignment(c));
        c.set_prop(*store, llvm::MaskedCompressStoreOp::ARG_ATTRS, hints);
        c.erase(*op);
        Some(())
    },
    vector::GatherOp => |op, c| {
        let access = lanes(c, op.base(c), op.offsets(c).to_list(), op.result(c))?;
        let addresses = access.spread(c, op.base(c), Some(op.indices(c)), op.result(c));
        let alignment = access.promised(c, op.alignment(c));
        let mask = c.adapt(op, vector::GatherOp::mask);
        let others = c.adapt(op, vector::GatherOp::pass_thru);
        let ty = others.ty(c);
        let gathered = llvm::MaskedGatherOp::emit(c, ty, addresses, mask, &[others], alignment);
        c.finish_with(*op, gathered)
    },
    vector::ScatterOp => |op, c| {
        let access = lanes(c, op.base(c), op.offsets(c).to_list(), op.value_to_store(c))?;
        let addresses = access.spread(c, op.base(c), Some(op.indices(c)), op.value_to_store(c));
        let alignment = access.promised(c, op.alignment(c));
        let mask = c.adapt(op, vector::ScatterOp::mask);
        let value = c.adapt(op, vector::ScatterOp::value_to_store);
        llvm::MaskedScatterOp::build(c, value, addresses, mask, alignment);
        c.erase(*op);
        Some(())
    },
    vector::TypeCastOp => type_cast,
};

/// How a vector lies in a memref. LLVM packs the bits of a vector's lanes, but a memref pads each element.
#[derive(Clone, Copy)]
enum Packing {
    /// As the vector does.
    Whole,
    /// As a vector of bytes does, which has this type.
    Bytes(Type),
    /// As this many elements, whose padding depends on the machine.
    Lanes(i64),
}

/// Where and how a vector of at most one dimension, or one element of a memref of vectors, is in memory.
struct Access {
    address: Value,
    alignment: i64,
    element: Type,
    packing: Packing,
}

fn access(c: &mut Lowering<'_>, base: Value, indices: &[Value], vector: Type) -> Option<Access> {
    let element = base
        .ty(c)
        .element(c)
        .filter(|&element| element == vector || vector.shape(c).is_some_and(|shape| shape.len() <= 1))?;
    let element = c.ty(element)?;
    let vector = c.ty(vector)?;
    let packing = match element.width() {
        Some(..8) => Packing::Bytes(vector.with_element(c, Type::I8)),
        Some(width) if !width.is_power_of_two() => {
            let fixed = vector.as_vector(c).filter(|vector| vector.scalable == [false])?;
            Packing::Lanes(Some(fixed.shape[0]).filter(|&lanes| lanes <= MOST_LANES)?)
        }
        _ => Packing::Whole,
    };
    let is_whole = c.options.vector_alignment && matches!(packing, Packing::Whole);
    let alignment = natural_alignment(c.cx(), if is_whole { vector } else { element });
    Some(Access { address: c.address(base, indices, false)?, alignment, element, packing })
}

impl Access {
    /// The address of the element for a lane, and the lane's number.
    fn lane(&self, c: &mut Lowering<'_>, lane: i64) -> (Value, Value) {
        let number = c.int(Type::I64, lane);
        (c.element_address(self.element, self.address, GepIndex::Value(number)), number)
    }
}

fn load(op: vector::LoadOp, c: &mut Lowering<'_>) -> Option<()> {
    let ty = c.result_type(*op, 0)?;
    let access = access(c, op.base(c), &op.indices(c).to_list(), op.result(c).ty(c))?;
    let load_whole = |c: &mut Lowering<'_>, ty: Type| {
        let load = llvm::LoadOp::build(c, ty, access.address);
        copy_hints(c, *load, op.nontemporal(c), op.alignment(c).or(Some(access.alignment)));
        load.res(c)
    };
    let value = match access.packing {
        Packing::Whole => load_whole(c, ty),
        Packing::Bytes(bytes) => {
            let bytes = load_whole(c, bytes);
            llvm::TruncOp::emit(c, ty, bytes)
        }
        Packing::Lanes(lanes) => (0..lanes).fold(llvm::PoisonOp::emit(c, ty), |vector, lane| {
            let (address, lane) = access.lane(c, lane);
            let element = llvm::LoadOp::emit(c, access.element, address);
            llvm::InsertElementOp::emit(c, vector, element, lane)
        }),
    };
    c.finish_with(*op, value)
}

fn store(op: vector::StoreOp, c: &mut Lowering<'_>) -> Option<()> {
    let access = access(c, op.base(c), &op.indices(c).to_list(), op.value_to_store(c).ty(c))?;
    let value = c.adapt(op, vector::StoreOp::value_to_store);
    let store_whole = |c: &mut Lowering<'_>, value: Value| {
        let store = llvm::StoreOp::build(c, value, access.address);
        copy_hints(c, *store, op.nontemporal(c), op.alignment(c).or(Some(access.alignment)));
    };
    match access.packing {
        Packing::Whole => store_whole(c, value),
        Packing::Bytes(bytes) => {
            let bytes = llvm::ZExtOp::emit(c, bytes, value);
            store_whole(c, bytes);
        }
        Packing::Lanes(lanes) => {
            for lane in 0..lanes {
                let (address, lane) = access.lane(c, lane);
                let element = llvm::ExtractElementOp::emit(c, value, lane);
                llvm::StoreOp::build(c, element, address);
            }
        }
    }
    c.erase(*op);
    Some(())
}

/// The access of a row from which single lanes are taken.
fn lanes(c: &mut Lowering<'_>, base: Value, indices: ValueList, row: Value) -> Option<Access> {
    let ty = Some(row.ty(c)).filter(|&ty| rank_of(c, ty) == 1)?;
    access(c, base, &indices, ty)
}

fn is_dense(ir: &Body, base: Value) -> bool {
    base.ty(ir).as_memref(ir).is_some_and(|memref| has_dense_rows(ir, memref))
}

fn consecutive(c: &mut Lowering<'_>, base: Value, indices: ValueList, row: Value) -> Option<Access> {
    is_dense(c, base).then_some(())?;
    lanes(c, base, indices, row)
}

/// The attributes of three arguments, of which the one at `position` is a pointer with this alignment.
fn aligned_argument(cx: &Context, position: usize, alignment: Option<i64>) -> Option<Attr> {
    let mut arguments = [Attr::dict(cx, &[]); 3];
    arguments[position] = Attr::dict(cx, &[NamedAttr::new(cx, "llvm.align", Attr::int(cx, Type::I64, alignment?))]);
    Some(Attr::array(cx, &arguments))
}

impl Access {
    /// The alignment of a single lane, unless the op promises one.
    fn promised(&self, cx: &Context, alignment: Option<i64>) -> i32 {
        alignment.unwrap_or_else(|| natural_alignment(cx, self.element)).min(1 << 30) as i32
    }

    /// The address of each lane of `row`, which is `distances`, or else its own number, along the last dimension.
    fn spread(&self, c: &mut Lowering<'_>, base: Value, distances: Option<Value>, row: Value) -> Value {
        let wide = row.ty(c).with_element(c, c.index_type());
        let is_unsigned = |ty: Type| ty.element_or_self(c).signedness() == Some(interned::Signedness::Unsigned);
        let extend = distances.filter(|distances| is_unsigned(distances.ty(c))).map(|_| llvm::ZExtOp::DEF);
        let mut distances = match distances {
            Some(distances) => c.value(distances),
            None => super::build::steps(c, wide),
        };
        if extend.is_some() || !is_dense(c, base) {
            distances = c.resize(distances, wide, extend.unwrap_or(llvm::SExtOp::DEF));
        }
        if !is_dense(c, base) {
            let last = rank_of(c, base.ty(c)) as i64 - 1;
            let descriptor = c.value(base);
            let stride = c.field(descriptor, &[STRIDES, last]);
            let stride = super::build::splat(c, wide, stride);
            distances = llvm::MulOp::emit(c, distances, stride);
        }
        let addresses = llvm::GepOp::at(c, self.element, self.address, &[GepIndex::Value(distances)]).res(c);
        let ty = wide.with_element(c, self.address.ty(c));
        c.set_type(addresses, ty);
        addresses
    }

    /// Whether one of LLVM's masked accesses reaches the right bytes, for a row in `base`.
    fn is_whole(&self, ir: &Body, base: Value) -> bool {
        matches!(self.packing, Packing::Whole) && is_dense(ir, base)
    }
}

fn masked_load(op: vector::MaskedLoadOp, c: &mut Lowering<'_>) -> Option<()> {
    let access = lanes(c, op.base(c), op.indices(c).to_list(), op.result(c))?;
    let mask = c.adapt(op, vector::MaskedLoadOp::mask);
    let others = c.adapt(op, vector::MaskedLoadOp::pass_thru);
    let ty = others.ty(c);
    let loaded = if access.is_whole(c, op.base(c)) {
        let alignment = access.promised(c, op.alignment(c).or(Some(access.alignment)));
        llvm::MaskedLoadOp::emit(c, ty, access.address, mask, Some(others), alignment)
    } else {
        let addresses = access.spread(c, op.base(c), None, op.result(c));
        let alignment = access.promised(c, None);
        llvm::MaskedGatherOp::emit(c, ty, addresses, mask, &[others], alignment)
    };
    c.finish_with(*op, loaded)
}

fn masked_store(op: vector::MaskedStoreOp, c: &mut Lowering<'_>) -> Option<()> {
    let access = lanes(c, op.base(c), op.indices(c).to_list(), op.value_to_store(c))?;
    let mask = c.adapt(op, vector::MaskedStoreOp::mask);
    let value = c.adapt(op, vector::MaskedStoreOp::value_to_store);
    if access.is_whole(c, op.base(c)) {
        let alignment = access.promised(c, op.alignment(c).or(Some(access.alignment)));
        llvm::MaskedStoreOp::build(c, value, access.address, mask, alignment);
    } else {
        let addresses = access.spread(c, op.base(c), None, op.value_to_store(c));
        let alignment = access.promised(c, None);
        llvm::MaskedScatterOp::build(c, value, addresses, mask, alignment);
    }
    c.erase(*op);
    Some(())
}

/// Whether numbers lie in `ty` as they do in a memref. LLVM packs the bits of a row, and pads it to a power of two.
fn lies_as_numbers(cx: &Context, ty: Type) -> bool {
    let Some(memref) = ty.as_memref(cx) else { return false };
    let Some(vector) = memref.element.as_vector(cx) else { return true };
    let (&len, outer) = vector.shape.split_last().unwrap_or((&1, &[]));
    let is_only_row = memref.shape.iter().chain(outer).all(|&size| size == 1);
    vector.element.constant_width().is_some_and(|width| width >= 8 && width.is_power_of_two())
        && (is_only_row || len.count_ones() == 1)
}

fn type_cast(op: vector::TypeCastOp, c: &mut Lowering<'_>) -> Option<()> {
    let cx = c.cx();
    let types = [op.memref(c), op.result(c)].map(|value| value.ty(c));
    let has_rows = |ty: &Type| rank_of(cx, ty.element_or_self(cx)) > 0;
    let is_same_memory = types.iter().all(has_rows) || types.iter().all(|&ty| lies_as_numbers(cx, ty));
    c.require(is_same_memory, "a row of the vector is padded or packed in memory, unlike the numbers of the memref")?;
    let memref = types[1].as_memref(cx)?;
    let (strides, _) = memref.strides_and_offset(cx)?;
    let ty = c.result_type(*op, 0)?;
    let source = c.adapt(op, vector::TypeCastOp::memref);
    let [allocated, aligned] = [ALLOCATED, ALIGNED].map(|field| c.field(source, &[field]));
    let offset = c.index(0);
    let [sizes, strides] = [memref.shape, &strides].map(|numbers| numbers.iter().map(|&size| c.index(size)).collect());
    let view = c.descriptor(ty, &Fields { allocated, aligned, offset, sizes, strides });
    c.finish_with(*op, view)
}
