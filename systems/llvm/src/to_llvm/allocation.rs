//! The lowerings of the `memref` ops that make and free memory.

use tessir_core_dialects::memref;
use tessir_engine::arena::ValueList;
use tessir_engine::interfaces::Visibility;
use tessir_engine::interned::element_count;
use tessir_engine::*;
use tessir_llvm_dialects::llvm::{self, GepIndex};

use super::descriptor::ALLOCATED;
use super::{Lowering, Table, lowerings};

/// The allocated pointer of a global, so that freeing it fails at once.
const NOT_ALLOCATED: i64 = 0xdead_beef;
/// What `malloc` aligns to.
const MALLOC_ALIGNMENT: i64 = 16;

pub(super) const ALLOCATIONS: Table = lowerings! {
    memref::AllocOp => alloc,
    memref::AllocaOp => alloca,
    memref::DeallocOp => |op, c| {
        let pointer = c.pointer_field(op.memref(c), ALLOCATED)?;
        c.free(pointer);
        c.erase(*op);
        Some(())
    },
    memref::GlobalOp => global,
    memref::GetGlobalOp => get_global,
    memref::AllocaScopeOp => alloca_scope,
};

impl Lowering<'_> {
    fn allocate(&mut self, plain: &str, generic: &str, arguments: &[Value]) -> Value {
        let name = if self.options.generic_allocators { generic } else { plain };
        let pointer = llvm::pointer(self, 0);
        self.call(name, Some(pointer), arguments).expect("the call has a result")
    }

    pub(super) fn malloc(&mut self, bytes: Value) -> Value {
        self.allocate("malloc", "_mlir_memref_to_llvm_alloc", &[bytes])
    }

    pub(super) fn free(&mut self, pointer: Value) {
        let pointer = self.in_space(pointer, llvm::pointer(self, 0));
        self.call(if self.options.generic_allocators { "_mlir_memref_to_llvm_free" } else { "free" }, None, &[pointer]);
    }

    /// `pointer` as a pointer of type `ty`.
    pub(super) fn in_space(&mut self, pointer: Value, ty: Type) -> Value {
        if pointer.ty(self) == ty { pointer } else { llvm::AddrSpaceCastOp::emit(self, ty, pointer) }
    }

    /// The least multiple of `alignment` that is at least `number`.
    fn round_up(&mut self, number: Value, alignment: Value) -> Value {
        let one = self.index(1);
        let slack = llvm::SubOp::emit(self, alignment, one);
        let bumped = llvm::AddOp::emit(self, number, slack);
        let excess = llvm::URemOp::emit(self, bumped, alignment);
        llvm::SubOp::emit(self, bumped, excess)
    }
}

/// The sizes, strides and number of elements of a new memref with no layout.
pub(super) struct Shape {
    pub(super) sizes: ValueList,
    pub(super) strides: ValueList,
    pub(super) count: Value,
    pub(super) element: Type,
    pub(super) pointer: Type,
}

fn result_shape(op: Op, c: &mut Lowering<'_>) -> Option<Shape> {
    let dynamic_sizes = c.operands(op);
    shape(op.result_at(c, 0).ty(c), &dynamic_sizes, c)
}

pub(super) fn shape(ty: Type, dynamic_sizes: &[Value], c: &mut Lowering<'_>) -> Option<Shape> {
    let memref = ty.as_memref(c.cx()).filter(|memref| memref.has_identity_layout(c))?;
    let element = c.ty(memref.element)?;
    let pointer = c.options.data_pointer(c, ty)?;
    let mut dynamic = dynamic_sizes.iter().copied();
    let sizes: ValueList = memref
        .shape
        .iter()
        .filter_map(|&size| if size == DYNAMIC { dynamic.next() } else { Some(c.index(size)) })
        .collect();
    let mut strides = sizes.clone();
    let mut count = c.index(1);
    let mut known = Some(1i64);
    for (dimension, &size) in memref.shape.iter().enumerate().rev() {
        strides[dimension] = count;
        let is_first = known == Some(1);
        known = known.filter(|_| size != DYNAMIC).and_then(|known| known.checked_mul(size));
        count = match known {
            _ if is_first => sizes[dimension],
            Some(known) => c.index(known),
            None => llvm::MulOp::emit(c, count, sizes[dimension]),
        };
    }
    Some(Shape { sizes, strides, count, element, pointer })
}

fn finish(op: Op, c: &mut Lowering<'_>, shape: Shape, allocated: Value, aligned: Value) -> Option<()> {
    let ty = c.result_type(op, 0)?;
    let pointers = c.pack(ty, &[allocated, aligned]);
    let offset = c.index(0);
    let descriptor = c.complete_descriptor(pointers, offset, &shape.sizes, &shape.strides);
    c.finish_with(op, descriptor)
}

/// The bytes that LLVM aligns a value of the converted type `ty` to.
pub(super) fn natural_alignment(cx: &Context, mut ty: Type) -> i64 {
    loop {
        ty = match llvm::LlvmType::of(cx, ty) {
            Some(llvm::LlvmType::Array(_, element)) => element,
            // The first field of a complex number or a descriptor is as wide as any.
            Some(llvm::LlvmType::Struct(_)) if let Some(field) = llvm::element_at(cx, ty, &[0]) => field,
            _ => break,
        };
    }
    let bits = i64::from(ty.element_or_self(cx).width().unwrap_or(64))
        .saturating_mul(ty.shape(cx).and_then(element_count).unwrap_or(1));
    (bits as u64).div_ceil(8).next_power_of_two() as i64
}

/// The alignment `asked`, or that of `element` if that is more than both this and what the memory is sure to have.
fn sufficient_alignment(cx: &Context, asked: i64, element: Type, assured: i64) -> i64 {
    let needed = natural_alignment(cx, element);
    if needed > asked.max(assured) { needed } else { asked }
}

fn alloc(op: memref::AllocOp, c: &mut Lowering<'_>) -> Option<()> {
    let shape = result_shape(*op, c)?;
    let asked = op.alignment(c).map(|asked| sufficient_alignment(c, asked, shape.element, MALLOC_ALIGNMENT));
    let bytes = c.size_in_bytes(shape.element, GepIndex::Value(shape.count));
    if c.options.aligned_alloc {
        let alignment = c.index(asked.unwrap_or(natural_alignment(c, shape.element).max(MALLOC_ALIGNMENT)));
        let bytes = c.round_up(bytes, alignment);
        let allocated = c.allocate("aligned_alloc", "_mlir_memref_to_llvm_aligned_alloc", &[alignment, bytes]);
        let allocated = c.in_space(allocated, shape.pointer);
        return finish(*op, c, shape, allocated, allocated);
    }
    let alignment = match asked {
        Some(alignment) => Some(c.index(alignment)),
        None => (!shape.element.is_number()).then(|| c.size_in_bytes(shape.element, GepIndex::Constant(1))),
    };
    let bytes = alignment.map_or(bytes, |alignment| llvm::AddOp::emit(c, bytes, alignment));
    let allocated = c.malloc(bytes);
    let index = c.index_type();
    let allocated = c.in_space(allocated, shape.pointer);
    let aligned = alignment.map_or(allocated, |alignment| {
        let address = llvm::PtrToIntOp::emit(c, index, allocated);
        let address = c.round_up(address, alignment);
        llvm::IntToPtrOp::emit(c, shape.pointer, address)
    });
    finish(*op, c, shape, allocated, aligned)
}

fn alloca(op: memref::AllocaOp, c: &mut Lowering<'_>) -> Option<()> {
    let start = c.shared_allocation_start(*op);
    let allocate = |c: &mut Lowering<'_>| {
        let shape = result_shape(*op, c)?;
        let alignment = op.alignment(c).map(|asked| sufficient_alignment(c, asked, shape.element, 1));
        let slot = llvm::AllocaOp::build(c, shape.pointer, shape.count, shape.element).set_alignment(c, alignment);
        Some((shape, slot.res(c)))
    };
    let (shape, pointer) = match start {
        Some(start) => c.at_start(start, allocate)?,
        None => allocate(c)?,
    };
    finish(*op, c, shape, pointer, pointer)
}

/// Nested arrays for the elements of a static memref.
fn global_type(c: &mut Lowering<'_>, memref: Type) -> Option<Type> {
    let parts =
        memref.as_memref(c.cx()).filter(|parts| parts.has_identity_layout(c) && parts.shape.len() < MAX_NESTING)?;
    Some(parts.shape.iter().rev().fold(c.ty(parts.element)?, |inner, &size| llvm::array(c, size as u64, inner)))
}

fn global(op: memref::GlobalOp, c: &mut Lowering<'_>) -> Option<()> {
    let cx = c.cx();
    let memref = op.ty(c);
    let initial = op.initial_value(c);
    let ty = global_type(c, memref)?;
    let space = llvm::address_space(cx, c.options.data_pointer(cx, memref)?)?;
    let scalar =
        initial.filter(|_| memref.shape(cx) == Some(&[])).and_then(|value| value.as_dense(cx)?.splat_value(cx));
    let is_exported = op.visibility(c) == Visibility::Public;
    let name = op.sym_name(c);
    let constant = op.constant(c);
    let alignment = op.alignment(c).map(|asked| sufficient_alignment(cx, asked, ty, 1));
    let global =
        llvm::GlobalOp::build(c, name, ty, if is_exported { llvm::Linkage::External } else { llvm::Linkage::Private });
    global.set_constant(c, constant).set_alignment(c, alignment).set_addr_space(c, space as i32);
    global.set_value(c, scalar.or(initial).filter(|&value| value != Attr::UNIT));
    if initial == Some(Attr::UNIT) {
        let region = global.initializer(c);
        let block = global.body_mut(c).append_block(region, &[]);
        let b = &mut c.inside(*global, block);
        let undefined = llvm::UndefOp::emit(b, ty);
        llvm::ReturnOp::build(b, Some(undefined));
    }
    c.erase(*op);
    Some(())
}

fn get_global(op: memref::GetGlobalOp, c: &mut Lowering<'_>) -> Option<()> {
    let memref = op.result(c).ty(c);
    let name = op.global(c);
    let ty = global_type(c, memref)?;
    let shape = result_shape(*op, c)?;
    let address = llvm::AddressOfOp::emit(c, shape.pointer, name);
    let first = llvm::GepOp::at(c, ty, address, &vec![GepIndex::Constant(0); shape.sizes.len() + 1]).res(c);
    let marker = c.index(NOT_ALLOCATED);
    let allocated = llvm::IntToPtrOp::emit(c, shape.pointer, marker);
    finish(*op, c, shape, allocated, first)
}

/// The scope's one block goes between a save and a restore of the stack.
fn alloca_scope(op: memref::AllocaScopeOp, c: &mut Lowering<'_>) -> Option<()> {
    let block = op.body_region(c).entry(c)?;
    let pointer = llvm::pointer(c, 0);
    let end = block.last(c)?;
    let saved = llvm::StackSaveOp::emit(c, pointer);
    let values = end.operands(c).to_list();
    let gives_unranked = op.results(c).types().any(|ty| ty.is_memref(c) && ty.shape(c).is_none());
    c.frame.has_early_release |= gives_unranked;
    c.erase(end);
    c.inline_block(block, Position::Before(*op), &[]);
    llvm::StackRestoreOp::build(c, saved);
    c.replace_op(*op, &values);
    Some(())
}
