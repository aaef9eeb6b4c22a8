//! Building and reading memref descriptors.
//!
//! A ranked one is `(allocated, aligned, offset, sizes, strides)`. An unranked one is `(rank, pointer)`, where the
//! pointer leads to a ranked one in memory.

use smallvec::SmallVec;
use tessir_engine::arena::ValueList;
use tessir_engine::{DYNAMIC, Type, Value};
use tessir_llvm_dialects::llvm::{self, GepIndex};

use super::Lowering;
use super::stack::Home;

pub(super) const ALLOCATED: i64 = 0;
pub(super) const ALIGNED: i64 = 1;
pub(super) const OFFSET: i64 = 2;
pub(super) const SIZES: i64 = 3;
pub(super) const STRIDES: i64 = 4;

pub(super) const RANK: i64 = 0;
pub(super) const RANKED: i64 = 1;

/// The fields of a ranked descriptor, in the order in which a function gets them.
pub(super) struct Fields {
    pub(super) allocated: Value,
    pub(super) aligned: Value,
    pub(super) offset: Value,
    pub(super) sizes: ValueList,
    pub(super) strides: ValueList,
}

impl Fields {
    pub(super) fn from_list(values: &[Value]) -> Self {
        let (sizes, strides) = values[3..].split_at((values.len() - 3) / 2);
        Self {
            allocated: values[0],
            aligned: values[1],
            offset: values[2],
            sizes: sizes.into(),
            strides: strides.into(),
        }
    }

    pub(super) fn into_list(self) -> impl Iterator<Item = Value> {
        [self.allocated, self.aligned, self.offset].into_iter().chain(self.sizes).chain(self.strides)
    }
}

impl Lowering<'_> {
    pub(super) fn field(&mut self, descriptor: Value, position: &[i64]) -> Value {
        llvm::ExtractValueOp::emit(self, descriptor, position)
    }

    /// A field that the memref's type may give as the number `known`.
    pub(super) fn known_field(&mut self, descriptor: Value, position: &[i64], known: i64) -> Value {
        if known == DYNAMIC { self.field(descriptor, position) } else { self.index(known) }
    }

    /// Builds a struct of type `ty` from the values of its fields.
    pub(super) fn pack(&mut self, ty: Type, values: &[Value]) -> Value {
        let empty = llvm::PoisonOp::emit(self, ty);
        values.iter().zip(0..).fold(empty, |all, (&value, field)| llvm::InsertValueOp::emit(self, all, value, &[field]))
    }

    /// Builds a ranked descriptor of the converted type `ty`.
    pub(super) fn descriptor(&mut self, ty: Type, fields: &Fields) -> Value {
        let mut descriptor = self.pack(ty, &[fields.allocated, fields.aligned, fields.offset]);
        for ((&size, &stride), dimension) in fields.sizes.iter().zip(&fields.strides).zip(0..) {
            descriptor = llvm::InsertValueOp::emit(self, descriptor, size, &[SIZES, dimension]);
            descriptor = llvm::InsertValueOp::emit(self, descriptor, stride, &[STRIDES, dimension]);
        }
        descriptor
    }

    /// Fills in the rest of a new memref's descriptor, which has its two pointers. The order is MLIR's for this case.
    pub(super) fn complete_descriptor(
        &mut self,
        pointers: Value,
        offset: Value,
        sizes: &[Value],
        strides: &[Value],
    ) -> Value {
        let mut descriptor = llvm::InsertValueOp::emit(self, pointers, offset, &[OFFSET]);
        for (list, values) in [(SIZES, sizes), (STRIDES, strides)] {
            for (&value, dimension) in values.iter().zip(0..) {
                descriptor = llvm::InsertValueOp::emit(self, descriptor, value, &[list, dimension]);
            }
        }
        descriptor
    }

    pub(super) fn fields(&mut self, descriptor: Value, rank: usize) -> Fields {
        let [allocated, aligned, offset] = [ALLOCATED, ALIGNED, OFFSET].map(|field| self.field(descriptor, &[field]));
        let [sizes, strides] = [SIZES, STRIDES]
            .map(|list| (0..rank as i64).map(|dimension| self.field(descriptor, &[list, dimension])).collect());
        Fields { allocated, aligned, offset, sizes, strides }
    }

    /// The descriptor of a memref of the fully static type `memref` whose data is at `pointer`.
    pub(super) fn static_descriptor(&mut self, memref: Type, pointer: Value) -> Option<Value> {
        let ty = self.ty(memref)?;
        let parts = memref.as_memref(self.cx())?;
        let (strides, offset) = parts.strides_and_offset(self)?;
        let offset = self.index(offset);
        let [sizes, strides] =
            [parts.shape, &strides].map(|numbers| numbers.iter().map(|&number| self.index(number)).collect());
        Some(self.descriptor(ty, &Fields { allocated: pointer, aligned: pointer, offset, sizes, strides }))
    }

    /// The address of the element of `memref` at `indices`. With `in_bounds`, LLVM may assume that it is one.
    pub(super) fn address(&mut self, memref: Value, indices: &[Value], in_bounds: bool) -> Option<Value> {
        let parts = memref.ty(self).as_memref(self.cx())?;
        let (strides, offset) = parts.strides_and_offset(self)?;
        let element = self.ty(parts.element)?;
        let descriptor = self.value(memref);
        let mut base = self.field(descriptor, &[ALIGNED]);
        if offset != 0 {
            let offset = self.known_field(descriptor, &[OFFSET], offset);
            base = self.element_address(element, base, GepIndex::Value(offset));
        }
        // Only the type can tell that no stride is negative, and a negative one wraps as an unsigned number.
        let (overflow, no_wrap) = match in_bounds {
            true if strides.iter().all(|&stride| stride >= 0) => {
                (llvm::Overflow::NSW | llvm::Overflow::NUW, llvm::NoWrap::INBOUNDS | llvm::NoWrap::NUW)
            }
            true => (llvm::Overflow::NSW, llvm::NoWrap::INBOUNDS),
            false => (llvm::Overflow::NONE, llvm::NoWrap::NONE),
        };
        let mut sum = None;
        for ((&index, &stride), dimension) in indices.iter().zip(&strides).zip(0..) {
            let mut term = self.value(index);
            if stride != 1 {
                let stride = self.known_field(descriptor, &[STRIDES, dimension], stride);
                term = llvm::MulOp::build(self, term, stride).set_overflow_flags(self, overflow).res(self);
            }
            sum =
                Some(sum.map_or(term, |sum| {
                    llvm::AddOp::build(self, sum, term).set_overflow_flags(self, overflow).res(self)
                }));
        }
        Some(sum.map_or(base, |sum| {
            llvm::GepOp::at(self, element, base, &[GepIndex::Value(sum)]).set_no_wrap_flags(self, no_wrap).res(self)
        }))
    }

    /// The number of bytes that `count` values of the converted type `element` take.
    pub(super) fn size_in_bytes(&mut self, element: Type, count: GepIndex) -> Value {
        let pointer = llvm::pointer(self, 0);
        let index = self.index_type();
        let null = llvm::ZeroOp::emit(self, pointer);
        let end = self.element_address(element, null, count);
        llvm::PtrToIntOp::emit(self, index, end)
    }

    /// The unranked descriptor for the ranked one `descriptor`, which goes on the stack.
    pub(super) fn erase_rank(&mut self, descriptor: Value, rank: usize, home: Home) -> Value {
        let address = self.spill(descriptor, home);
        let rank = self.index(rank as i64);
        self.unranked(rank, address)
    }

    pub(super) fn unranked(&mut self, rank: Value, address: Value) -> Value {
        self.pack(llvm::structure(self, &[rank.ty(self), address.ty(self)]), &[rank, address])
    }

    /// The address of a field of the ranked descriptor at `ranked`, for a memref of type `memref`. The strides follow
    /// the sizes.
    pub(super) fn field_address(&mut self, memref: Type, ranked: Value, field: i64) -> Option<Value> {
        let pointer = self.options.data_pointer(self, memref)?;
        let index = self.index_type();
        let head = llvm::structure(self, &[pointer, pointer, index, index]);
        Some(llvm::GepOp::at(self, head, ranked, &[GepIndex::Constant(0), GepIndex::Constant(field as i32)]).res(self))
    }

    /// The pointer field `ALLOCATED` or `ALIGNED` of a ranked or unranked memref.
    pub(super) fn pointer_field(&mut self, memref: Value, field: i64) -> Option<Value> {
        let ty = memref.ty(self);
        let descriptor = self.value(memref);
        if ty.as_memref(self).is_some() {
            return Some(self.field(descriptor, &[field]));
        }
        let pointer = self.options.data_pointer(self, ty)?;
        let ranked = self.field(descriptor, &[RANKED]);
        let address = self.field_address(ty, ranked, field)?;
        Some(llvm::LoadOp::emit(self, pointer, address))
    }

    /// The bytes of a ranked descriptor of rank `rank`, where a pointer has 8.
    pub(super) fn descriptor_bytes(&mut self, rank: Value) -> Value {
        let index_bytes = i64::from(self.index_type().width().unwrap_or(64).div_ceil(8));
        let numbers: SmallVec<[Value; 4]> = [1, 2, index_bytes, 8].map(|number| self.index(number)).into();
        let pointers = llvm::MulOp::emit(self, numbers[1], numbers[3]);
        let lists = llvm::MulOp::emit(self, numbers[1], rank);
        let count = llvm::AddOp::emit(self, lists, numbers[0]);
        let indices = llvm::MulOp::emit(self, count, numbers[2]);
        llvm::AddOp::emit(self, pointers, indices)
    }
}
