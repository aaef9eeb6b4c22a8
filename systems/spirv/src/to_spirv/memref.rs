//! The lowerings of `memref`.

use tessir_core_dialects::memref;
use tessir_engine::{Attr, Body, Op, OpKind, Type, Value};
use tessir_spirv_dialects::spirv::spec::{MemoryAccess, StorageClass};
use tessir_spirv_dialects::spirv::*;

use super::access::{Place, viewed};
use super::{Lowering, Table, atomic, lowerings};

pub(super) const MEMREF: Table = lowerings! {
    memref::AllocOp => |op, c| {
        let class = c.target.class_of(c, op.memref(c).ty(c).as_memref(c)?);
        c.require(
            class == Some(StorageClass::Workgroup),
            "only workgroup memory can be allocated; use 'memref.alloca'",
        )?;
        allocation(*op, c, StorageClass::Workgroup)
    },
    memref::AllocaOp => |op, c| match c.target.class_of(c, op.memref(c).ty(c).as_memref(c)?)? {
        StorageClass::Workgroup => allocation(*op, c, StorageClass::Workgroup),
        _ => allocation(*op, c, StorageClass::Function),
    },
    memref::DeallocOp => |op, c| {
        let class = c.target.class_of(c, op.memref(c).ty(c).as_memref(c)?);
        c.require(class == Some(StorageClass::Workgroup), "only workgroup memory can be freed")?;
        c.erase(*op);
        Some(())
    },
    memref::GlobalOp => global,
    memref::GetGlobalOp => get_global,
    memref::LoadOp => |op, c| {
        let place = c.place(op.memref(c), &op.indices(c).to_list())?;
        let load = LoadOp::build(c, place.pointer);
        describe(c, *load, place, op.nontemporal(c), op.prop(c, memref::LoadOp::ALIGNMENT));
        let value = c.unpack(place, load.value(c));
        c.finish_with(*op, value)
    },
    memref::StoreOp => |op, c| {
        let place = c.place(op.memref(c), &op.indices(c).to_list())?;
        let value = c.adapt(op, memref::StoreOp::value);
        if let Some(store) = c.write(place, value) {
            describe(c, *store, place, op.nontemporal(c), op.prop(c, memref::StoreOp::ALIGNMENT));
        }
        c.erase(*op);
        Some(())
    },
    memref::AtomicRMWOp => atomic::update,
    memref::GenericAtomicRMWOp => atomic::generic_update,
    memref::CastOp => |op, c| view(*op, c),
    memref::ReinterpretCastOp => |op, c| view(*op, c),
    memref::SubViewOp => |op, c| view(*op, c),
    memref::CollapseShapeOp => |op, c| view(*op, c),
    memref::ExpandShapeOp => |op, c| view(*op, c),
    memref::TransposeOp => |op, c| view(*op, c),
    memref::AssumeAlignmentOp => |op, c| view(*op, c),
    memref::MemorySpaceCastOp => space_cast,
    memref::DimOp => |_, c| c.refuse("a buffer does not know its dynamic sizes; pass them as arguments"),
    memref::ExtractAlignedPointerAsIndexOp => |op, c| {
        c.require_op(ConvertPtrToUOp::DEF)?;
        c.morph(*op, ConvertPtrToUOp::DEF, &[]);
        Some(())
    },
};

/// Gives a load or a store its hints. A physical pointer always needs an alignment.
fn describe(c: &mut Lowering<'_>, access: Op, place: Place, is_nontemporal: bool, alignment: Option<Attr>) {
    let natural = (place.class == StorageClass::PhysicalStorageBuffer).then(|| i64::from(c.bits(place.cell) / 8));
    let given = alignment.and_then(|bytes| bytes.as_i64(c)).filter(|&bytes| place.shift.is_none() && bytes < 1 << 31);
    let alignment = given.or(natural).map(|bytes| Attr::int(c, Type::I32, bytes));
    let mut flags = MemoryAccess::NONE;
    flags.set(MemoryAccess::NONTEMPORAL, is_nontemporal);
    flags.set(MemoryAccess::ALIGNED, alignment.is_some());
    let flags = (!flags.is_empty()).then(|| flags.attr(c));
    c.set_prop(access, LoadOp::MEMORY_ACCESS, flags);
    c.set_prop(access, LoadOp::ALIGNMENT, alignment);
}

/// Whether `memref` and its views are only read and written, so that its pointer may have any type.
fn is_only_accessed(ir: &Body, memref: Value) -> bool {
    let accesses = [
        memref::LoadOp::DEF,
        memref::StoreOp::DEF,
        memref::AtomicRMWOp::DEF,
        memref::GenericAtomicRMWOp::DEF,
        memref::DimOp::DEF,
    ];
    let mut pending = vec![memref];
    while let Some(memref) = pending.pop() {
        for user in memref.users(ir) {
            match viewed(ir, user) {
                Some(_) => pending.push(user.result_at(ir, 0)),
                None if accesses.contains(&user.def(ir)) => {}
                None => return false,
            }
        }
    }
    true
}

impl Lowering<'_> {
    /// Builds a variable in `class` for the buffer `memref`.
    pub(super) fn allocate(&mut self, memref: Value, class: StorageClass) -> Option<Value> {
        let cx = self.cx();
        let source = memref.ty(self);
        let parts = source.as_memref(cx)?;
        self.require_types(&[source])?;
        let is_sized = parts.shape.iter().all(|&size| size > 0) && parts.has_identity_layout(cx);
        self.require(is_sized && self.is_in_function(), "it needs a static shape with elements, inside a function")?;
        let ty = self.target.buffer(cx, parts, class)?;
        let fits = self.ty(source) == Some(ty) || is_only_accessed(self, memref);
        self.require(fits, "to be passed on, its memref needs the memory space of the storage class Function")?;
        Some(match class {
            StorageClass::Workgroup => self.workgroup_memory(ty),
            _ => VariableOp::emit(self, ty, None, class),
        })
    }
}

fn allocation(op: Op, c: &mut Lowering<'_>, class: StorageClass) -> Option<()> {
    let pointer = c.allocate(op.result_at(c, 0), class)?;
    c.finish_with(op, pointer)
}

/// A view that has the pointer of its source, and whose type tells all about it, is that pointer. Any other stays for
/// its accesses to look through.
fn view(op: Op, c: &mut Lowering<'_>) -> Option<()> {
    let source = op.operand(c, 0);
    let result = op.result_at(c, 0);
    if is_only_accessed(c, result) {
        c.views.push(op);
        return c.refuse("an access of it cannot be");
    }
    let is_direct = source.defining_op(c).is_none_or(|earlier| viewed(c, earlier).is_none());
    let is_same = is_direct && c.ty(source.ty(c)) == c.result_type(op);
    let is_plain = result.ty(c).as_memref(c).is_some_and(|memref| memref.has_identity_layout(c));
    c.require(is_same && is_plain, "a view of a buffer can only be read and written, not passed on")?;
    let pointer = c.value(source);
    c.finish_with(op, pointer)
}

fn space_cast(op: memref::MemorySpaceCastOp, c: &mut Lowering<'_>) -> Option<()> {
    let from = c.ty(op.source(c).ty(c))?;
    let to = c.result_type(*op)?;
    let is_possible = |ty| {
        use StorageClass::{CrossWorkgroup, Function, Generic, Workgroup};
        matches!(storage_class(c, ty), Some(Generic | Workgroup | CrossWorkgroup | Function))
    };
    let is_possible =
        c.target.is_kernel() && is_possible(from) && is_possible(to) && pointee(c, from) == pointee(c, to);
    c.require(from == to || is_possible, "only an OpenCL kernel has generic pointers")?;
    let generic = pointer(c, pointee(c, from)?, StorageClass::Generic);
    let mut value = c.adapt(op, memref::MemorySpaceCastOp::source);
    if from != to && from != generic {
        value = PtrCastToGenericOp::emit(c, generic, value);
    }
    if from != to && to != generic {
        value = GenericCastToPtrOp::emit(c, to, value);
    }
    c.finish_with(*op, value)
}

/// The elements of a global that is a table of constants.
fn table(ir: &Body, global: memref::GlobalOp) -> Option<Attr> {
    global.initial_value(ir).filter(|value| global.constant(ir) && value.as_dense(ir).is_some())
}

/// Lowers a global of a device's module: workgroup memory, or constants, which their users copy.
fn global(op: memref::GlobalOp, c: &mut Lowering<'_>) -> Option<()> {
    c.target.options.is_device_module.then_some(())?;
    if table(c, op).is_none() {
        c.require_types(&[op.ty(c)])?;
        let ty = c.ty(op.ty(c))?;
        let name = op.sym_name(c);
        let is_scratch = storage_class(c, ty) == Some(StorageClass::Workgroup)
            && op.initial_value(c).is_none_or(|own| own == Attr::UNIT);
        c.require(is_scratch, "a global must be constant, or workgroup memory with no initial value")?;
        GlobalVariableOp::build(c, ty, name);
    }
    c.erase(*op);
    Some(())
}

fn get_global(op: memref::GetGlobalOp, c: &mut Lowering<'_>) -> Option<()> {
    let cx = c.cx();
    let outer = c.outer;
    let name = op.global(c);
    let found = outer.lookup(c.owner, Attr::symbol(name)).filter(|_| c.target.options.is_device_module)?;
    let Some(elements) = table(found.ir, found.op.cast(found.ir)?) else {
        let ty = c.result_type(*op)?;
        let address = AddressOfOp::emit(c, ty, name);
        return c.finish_with(*op, address);
    };
    let source = op.result(c).ty(c).as_memref(cx)?;
    let is_plain =
        source.has_identity_layout(cx) && c.ty(source.element)?.width() == c.target.stored_bits(source.element);
    let why = "a constant global needs elements that the target has, and cannot be passed on";
    c.require(is_plain && is_only_accessed(c, op.result(c)), why)?;
    let array = c.ty(elements.ty(cx)?)?;
    let contents = c.constant(elements, array)?;
    let variable =
        VariableOp::emit(c, pointer(cx, array, StorageClass::Function), Some(contents), StorageClass::Function);
    c.finish_with(*op, variable)
}
