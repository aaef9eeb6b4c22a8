//! The lowerings of host ops to calls of the `mgpu` functions.

use tessir_engine::arena::{TypeList, ValueList};
use tessir_engine::interned::element_count;
use tessir_engine::*;
use tessir_gpu_dialects::gpu;
use tessir_llvm_dialects::llvm::{self, GepIndex};

use super::super::allocation::shape;
use super::super::descriptor::{ALIGNED, ALLOCATED, RANK, RANKED, SIZES};
use super::super::func::disassemble;
use super::super::types::Options;
use super::super::{Lowering, Table, lowerings};
use super::{Side, fill, streams};

pub(super) const HOST: Table = lowerings! {
    gpu::WaitOp => streams::wait,
    gpu::LaunchFuncOp => launch,
    gpu::AllocOp => alloc,
    gpu::DeallocOp => |op, c| {
        let memref = op.memref(c);
        c.on_stream(*op, &mut |c, stream| {
            let pointer = c.data(memref, ALLOCATED);
            c.runtime("mgpuMemFree", None, &[pointer, stream])
        })
    },
    gpu::MemcpyOp => |op, c| {
        let to = op.dst(c);
        let from = op.src(c);
        let element = contiguous_element(c, to).and(contiguous_element(c, from))?;
        c.on_stream(*op, &mut |c, stream| {
            let count = element_total(c, from);
            let bytes = c.size_in_bytes(element, GepIndex::Value(count));
            let from = c.data(from, ALIGNED);
            let to = c.data(to, ALIGNED);
            c.runtime("mgpuMemcpy", None, &[to, from, bytes, stream])
        })
    },
    gpu::MemsetOp => fill::lower,
    gpu::HostRegisterOp => |op, c| register(*op, c, "mgpuMemHostRegisterMemRef"),
    gpu::HostUnregisterOp => |op, c| register(*op, c, "mgpuMemHostUnregisterMemRef"),
    gpu::SetDefaultDeviceOp => |op, c| {
        let device = op.dev_index(c);
        c.runtime("mgpuSetDefaultDevice", None, &[device]);
        c.erase(*op);
        Some(())
    },
};

impl Lowering<'_> {
    /// Builds a call of a function of the run-time library, and gives its results.
    pub(super) fn runtime(&mut self, name: &str, result: Option<Type>, arguments: &[Value]) -> ValueList {
        let name = Ident::new(self, name);
        let params = arguments.iter().map(|argument| argument.ty(self)).collect::<TypeList>();
        self.declare(name, llvm::function(self, result, &params, false), true);
        llvm::CallOp::direct(self, result, name, arguments).results(self).to_list()
    }

    /// A pointer field of the ranked memref `memref`, as a generic pointer.
    pub(super) fn data(&mut self, memref: Value, field: i64) -> Value {
        let descriptor = self.value(memref);
        let pointer = self.field(descriptor, &[field]);
        self.in_space(pointer, llvm::pointer(self, 0))
    }
}

/// The converted element of a memref that has no gaps.
pub(super) fn contiguous_element(c: &mut Lowering<'_>, memref: Value) -> Option<Type> {
    let parts = memref.ty(c).as_memref(c.cx()).filter(|parts| parts.has_identity_layout(c))?;
    c.ty(parts.element)
}

pub(super) fn element_total(c: &mut Lowering<'_>, memref: Value) -> Value {
    let shape = memref.ty(c).shape(c.cx()).unwrap_or_default();
    let descriptor = c.value(memref);
    if let Some(count) = element_count(shape).filter(|_| !shape.contains(&DYNAMIC)) {
        return c.index(count);
    }
    let sizes: ValueList =
        shape.iter().zip(0..).map(|(&size, dimension)| c.known_field(descriptor, &[SIZES, dimension], size)).collect();
    sizes[1..].iter().fold(sizes[0], |count, &size| llvm::MulOp::emit(c, count, size))
}

fn alloc(op: gpu::AllocOp, c: &mut Lowering<'_>) -> Option<()> {
    let memref = op.memref(c);
    let is_shared = op.host_shared(c);
    let sizes = op.dynamic_sizes(c).to_list();
    let ty = contiguous_element(c, memref).and(c.result_type(*op, 0))?;
    let sizes: ValueList = sizes.into_iter().map(|size| c.value(size)).collect();
    let allocate = |c: &mut Lowering<'_>, stream: Option<Value>| {
        let shape = shape(memref.ty(c), &sizes, c).expect("the type has been converted, and has no layout");
        let bytes = c.size_in_bytes(shape.element, GepIndex::Value(shape.count));
        let pointer = llvm::pointer(c, 0);
        let stream = stream.unwrap_or(llvm::ZeroOp::emit(c, pointer));
        let is_shared = c.int(Type::I8, is_shared.into());
        let data = c.runtime("mgpuMemAlloc", Some(pointer), &[bytes, stream, is_shared])[0];
        let data = c.in_space(data, shape.pointer);
        let pointers = c.pack(ty, &[data, data]);
        let offset = c.index(0);
        c.complete_descriptor(pointers, offset, &shape.sizes, &shape.strides)
    };
    if op.async_token(c).is_none() && op.dependencies(c).is_empty() {
        let descriptor = allocate(c, None);
        return c.finish_with(*op, descriptor);
    }
    c.on_stream(*op, &mut |c, stream| ValueList::from_slice(&[allocate(c, Some(stream))]))
}

fn register(op: Op, c: &mut Lowering<'_>, name: &str) -> Option<()> {
    let element = op.operand(c, 0).ty(c).element(c)?;
    let element = c.ty(element)?;
    let descriptor = c.operand(op, 0);
    let bytes = c.size_in_bytes(element, GepIndex::Constant(1));
    let [rank, ranked] = [RANK, RANKED].map(|field| c.field(descriptor, &[field]));
    c.runtime(name, None, &[rank, ranked, bytes]);
    c.erase(op);
    Some(())
}

/// The bytes of a memref of a static shape.
fn static_bytes(cx: &Context, ty: Type) -> Option<i64> {
    let width = ty.element(cx)?.width().filter(|width| width % 8 == 0)?;
    element_count(ty.shape(cx)?)?.checked_mul((width / 8).into())
}

fn launch(op: gpu::LaunchFuncOp, c: &mut Lowering<'_>) -> Option<()> {
    let Some(Side::Host { bare_kernel_pointers, passes_sizes }) = c.options.gpu else { return None };
    let cx = c.cx();
    let options = Options { bare_pointers: bare_kernel_pointers, ..c.options };
    let values = op.kernel_operands(c).to_list();
    let is_passable =
        |ty: Type| options.passed_whole(cx, ty).is_some() && (!passes_sizes || static_bytes(cx, ty).is_some());
    values.iter().all(|value| is_passable(value.ty(c))).then_some(())?;
    let build = |c: &mut Lowering<'_>, stream: Option<Value>| {
        let mut arguments = ValueList::new();
        for &value in &values {
            let ty = value.ty(c);
            let value = c.value(value);
            disassemble(c, options, ty, value, &mut arguments);
            arguments.extend(static_bytes(cx, ty).filter(|_| passes_sizes).map(|bytes| c.index(bytes)));
        }
        let grid = op.grid_size(c);
        let block = op.block_size(c);
        let cluster = op.cluster_size(c);
        let [[gx, gy, gz], [bx, by, bz]] = [grid, block].map(|sizes| sizes.map(|size| c.value(size)));
        let [x, y, z] = cluster.map_or([None; 3], |sizes| sizes.map(|size| Some(c.value(size))));
        let shared = op.dynamic_shared_memory_size(c);
        let kernel = op.kernel(c);
        let attrs = op.attr_dict(c);
        let new =
            gpu::LaunchFuncOp::build(c, None, &[], gx, gy, gz, bx, by, bz, x, y, z, shared, &arguments, stream, kernel);
        c.set_attr_dict(*new, attrs);
        ValueList::new()
    };
    if op.async_token(c).is_some() || !op.dependencies(c).is_empty() {
        return c.on_stream(*op, &mut |c, stream| build(c, Some(stream)));
    }
    let stream = op.async_object(c).map(|stream| c.value(stream));
    build(c, stream);
    c.erase(*op);
    Some(())
}
