//! The lowerings of host ops to calls of the `mgpu` functions.
//!
//! A token is the stream that its op ran on, and an op that waits for one token goes on the same stream. An op that
//! joins tokens gets an event for each instead, which is recorded just after the op that gave the token.

use tessir_dialects::gpu::{self, Async};
use tessir_dialects::llvm::{self, GepIndex};
use tessir_engine::*;

use super::super::allocation::shape;
use super::super::descriptor::{ALIGNED, ALLOCATED, RANK, RANKED, SIZES};
use super::super::func::disassemble;
use super::super::types::Options;
use super::super::{Lowering, Table, lowerings};
use super::Side;

const NEW_STREAM: &str = "mgpuStreamCreate";

pub(super) const HOST: Table = lowerings! {
    gpu::WaitOp => wait,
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
        let (to, from) = (op.dst(c), op.src(c));
        let element = contiguous_element(c, to).and(contiguous_element(c, from))?;
        c.on_stream(*op, &mut |c, stream| {
            let count = element_total(c, from);
            let (bytes, from, to) = (c.size_in_bytes(element, GepIndex::Value(count)), c.data(from, ALIGNED), c.data(to, ALIGNED));
            c.runtime("mgpuMemcpy", None, &[to, from, bytes, stream])
        })
    },
    gpu::MemsetOp => |op, c| {
        let (memref, value) = (op.dst(c), op.value(c));
        let width = contiguous_element(c, memref).and(value.ty(c).width()).filter(|width| [16, 32].contains(width))?;
        c.on_stream(*op, &mut |c, stream| {
            let (count, value) = (element_total(c, memref), c.value(value));
            let (bits, data) = (c.bits_as(value, Type::int(width)), c.data(memref, ALIGNED));
            c.runtime(&format!("mgpuMemset{width}"), None, &[data, bits, count, stream])
        })
    },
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
        let (name, params) =
            (Ident::new(self, name), arguments.iter().map(|argument| argument.ty(self)).collect::<TypeList>());
        self.declare(name, llvm::function(self, result, &params, false), true);
        llvm::CallOp::direct(self, result, name, arguments).results(self).to_list()
    }

    fn new_handle(&mut self, name: &str) -> Value {
        self.runtime(name, Some(llvm::pointer(self, 0)), &[])[0]
    }

    /// A pointer field of the ranked memref `memref`, as a generic pointer.
    pub(super) fn data(&mut self, memref: Value, field: i64) -> Value {
        let descriptor = self.value(memref);
        let pointer = self.field(descriptor, &[field]);
        self.in_space(pointer, llvm::pointer(self, 0))
    }

    fn is_stream(&self, token: Value) -> bool {
        token
            .defined_by::<llvm::CallOp>(self)
            .and_then(|call| call.callee(self))
            .is_some_and(|name| name.is(self, NEW_STREAM))
    }

    fn event_on(&mut self, stream: Value) -> Value {
        let event = self.new_handle("mgpuEventCreate");
        self.runtime("mgpuEventRecord", None, &[event, stream]);
        event
    }

    /// The stream for `op`, on which its dependencies are done, and whether it is new.
    fn stream_for(&mut self, op: Op) -> (Value, bool) {
        let tokens: ValueList =
            op.operand_group(self, 0).to_list().into_iter().map(|token| self.value(token)).collect();
        if !joins(self, op) && !tokens.is_empty() {
            return (tokens[0], false);
        }
        let stream = self.new_handle(NEW_STREAM);
        let events: ValueList =
            tokens.into_iter().map(|token| if self.is_stream(token) { self.event_on(token) } else { token }).collect();
        events.iter().for_each(|&event| _ = self.runtime("mgpuStreamWaitEvent", None, &[stream, event]));
        events.iter().for_each(|&event| _ = self.runtime("mgpuEventDestroy", None, &[event]));
        (stream, true)
    }

    /// Replaces `op` by what `work` puts on its stream, which gives the results other than the token. If the op is not
    /// asynchronous, the host then waits.
    pub(super) fn on_stream(&mut self, op: Op, work: &mut dyn FnMut(&mut Self, Value) -> ValueList) -> Option<()> {
        let (token, (stream, is_new)) = (Async::token(self, op), self.stream_for(op));
        let mut results = work(self, stream);
        if let Some(token) = token {
            let (ty, mut joining) =
                (token.ty(self), token.uses(self).filter(|used| joins(self, used.op)).collect::<Vec<_>>());
            joining.retain(|used| {
                used.op.block(self) == op.block(self) && used.op.operand_range(self, 0).contains(&used.index)
            });
            for used in joining {
                let event = self.event_on(stream);
                let stand_in = builtin::UnrealizedConversionCastOp::build(self, &[ty], &[event]);
                let value = stand_in.result_at(self, 0);
                self.set_operand(used.op, used.index, value);
                self.replace(*stand_in, &[event]);
            }
            results.push(stream);
        } else {
            self.runtime("mgpuStreamSynchronize", None, &[stream]);
            is_new.then(|| self.runtime("mgpuStreamDestroy", None, &[stream]));
        }
        self.replace(op, &results);
        Some(())
    }
}

/// Whether `op` starts a new stream that waits for its dependencies.
fn joins(ir: &Body, op: Op) -> bool {
    match op.cast::<gpu::WaitOp>(ir) {
        Some(wait) => wait.async_token(ir).is_some(),
        None => op.interface::<Async>(ir).is_some() && op.operand_group(ir, 0).len() > 1,
    }
}

fn wait(op: gpu::WaitOp, c: &mut Lowering<'_>) -> Option<()> {
    if op.async_token(c).is_some() {
        return c.on_stream(*op, &mut |_, _| ValueList::new());
    }
    let mut seen = HashSet::default();
    for token in c.operands(*op).into_iter().filter(|&token| seen.insert(token)) {
        let names = if c.is_stream(token) {
            ["mgpuStreamSynchronize", "mgpuStreamDestroy"]
        } else {
            ["mgpuEventSynchronize", "mgpuEventDestroy"]
        };
        names.into_iter().for_each(|name| _ = c.runtime(name, None, &[token]));
    }
    c.erase(*op);
    Some(())
}

/// The converted element of a memref that has no gaps.
fn contiguous_element(c: &mut Lowering<'_>, memref: Value) -> Option<Type> {
    let parts = memref.ty(c).as_memref(c.cx()).filter(|parts| parts.has_identity_layout(c))?;
    c.ty(parts.element)
}

fn element_total(c: &mut Lowering<'_>, memref: Value) -> Value {
    let (shape, descriptor) = (memref.ty(c).shape(c.cx()).unwrap_or_default(), c.value(memref));
    if let Some(count) = element_count(shape).filter(|_| !shape.contains(&DYNAMIC)) {
        return c.index(count);
    }
    let sizes: ValueList =
        shape.iter().zip(0..).map(|(&size, dimension)| c.known_field(descriptor, &[SIZES, dimension], size)).collect();
    sizes[1..].iter().fold(sizes[0], |count, &size| llvm::MulOp::emit(c, count, size))
}

fn alloc(op: gpu::AllocOp, c: &mut Lowering<'_>) -> Option<()> {
    let (memref, is_shared, sizes) = (op.memref(c), op.host_shared(c), op.dynamic_sizes(c).to_list());
    let ty = contiguous_element(c, memref).and(c.result_type(*op, 0))?;
    let sizes: ValueList = sizes.into_iter().map(|size| c.value(size)).collect();
    let allocate = |c: &mut Lowering<'_>, stream: Option<Value>| {
        let shape = shape(memref.ty(c), &sizes, c).expect("the type has been converted, and has no layout");
        let bytes = c.size_in_bytes(shape.element, GepIndex::Value(shape.count));
        let pointer = llvm::pointer(c, 0);
        let (stream, is_shared) = (stream.unwrap_or(llvm::ZeroOp::emit(c, pointer)), c.int(Type::I8, is_shared.into()));
        let data = c.runtime("mgpuMemAlloc", Some(pointer), &[bytes, stream, is_shared])[0];
        let data = c.in_space(data, shape.pointer);
        let (pointers, offset) = (c.pack(ty, &[data, data]), c.index(0));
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
    let (element, descriptor) = (c.ty(element)?, c.operand(op, 0));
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
    let (cx, options, values) =
        (c.cx(), Options { bare_pointers: bare_kernel_pointers, ..c.options }, op.kernel_operands(c).to_list());
    let is_passable =
        |ty: Type| options.passed_whole(cx, ty).is_some() && (!passes_sizes || static_bytes(cx, ty).is_some());
    values.iter().all(|value| is_passable(value.ty(c))).then_some(())?;
    let build = |c: &mut Lowering<'_>, stream: Option<Value>| {
        let mut arguments = ValueList::new();
        for &value in &values {
            let (ty, value) = (value.ty(c), c.value(value));
            disassemble(c, options, ty, value, &mut arguments);
            arguments.extend(static_bytes(cx, ty).filter(|_| passes_sizes).map(|bytes| c.index(bytes)));
        }
        let (grid, block, cluster) = (op.grid_size(c), op.block_size(c), op.cluster_size(c));
        let [[gx, gy, gz], [bx, by, bz]] = [grid, block].map(|sizes| sizes.map(|size| c.value(size)));
        let [x, y, z] = cluster.map_or([None; 3], |sizes| sizes.map(|size| Some(c.value(size))));
        let (shared, kernel, attrs) = (op.dynamic_shared_memory_size(c), op.kernel(c), op.attr_dict(c));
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
