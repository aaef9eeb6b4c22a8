//! The copies and launches of a function of the host. Each waits for the one before, and the host only for the last.

use tessir_core_dialects::arith::ConstantOp;
use tessir_core_dialects::memref;
use tessir_engine::*;
use tessir_gpu_dialects::gpu::{self, Async};

use super::kernel::{DeviceKernel, flat};
use super::memory::index;
use crate::emit::code::{Code, Int};
use crate::emit::host::Host;
use crate::formula::{Buffer, bytes_of};
use crate::plan::{Arena, Launch, Place, Pool, Pools};

/// A launch with its kernel.
pub(super) struct Step<'p> {
    pub(super) launch: &'p Launch,
    pub(super) kernel: DeviceKernel,
    /// The symbol of that.
    pub(super) path: Attr,
    /// The pool of each of its memrefs.
    pub(super) pools: Vec<Pool>,
    /// The number of its first assertion, if it has a status.
    pub(super) first_assertion: i64,
}

/// The offsets in bytes within the pool of a call.
pub(super) struct CallOffsets {
    slots: Vec<Int>,
    status: Int,
    pub(super) end: Int,
}

impl CallOffsets {
    pub(super) fn new(code: &mut Code<'_>, arena: &Arena) -> Self {
        let mut slots = Host::new(code).offsets(arena);
        let status = slots.pop().expect("an arena has an end");
        Self { slots, status, end: code.add(status, Arena::ALIGNMENT) }
    }
}

pub(super) struct Stream<'s, 'a> {
    code: &'s mut Code<'a>,
    pools: &'s Pools,
    call: Option<CallOffsets>,
    /// The bytes of each pool.
    memory: HashMap<Pool, Value>,
    /// Each pool as a memref of some element.
    views: HashMap<(Pool, Type), Value>,
    token: Value,
}

impl<'s, 'a> Stream<'s, 'a> {
    pub(super) fn start(
        code: &'s mut Code<'a>,
        pools: &'s Pools,
        call: Option<CallOffsets>,
        memory: HashMap<Pool, Value>,
    ) -> Self {
        let ty = gpu::token(&code.b);
        let token = gpu::WaitOp::build(&mut code.b, Some(ty), &[]).result_at(&code.b, 0);
        Self { code, pools, call, memory, views: HashMap::default(), token }
    }

    /// Has the host wait for all of it.
    pub(super) fn finish(self) {
        gpu::WaitOp::build(&mut self.code.b, None, &[self.token]);
    }

    /// Adds the op that `build` makes from the type of a token and the tokens to wait for.
    fn push(&mut self, build: impl FnOnce(&mut Builder<'_>, Option<Type>, &[Value]) -> Op) {
        let ty = gpu::token(&self.code.b);
        let op = build(&mut self.code.b, Some(ty), &[self.token]);
        self.token = Async::token(&self.code.b, op).expect("it has been given one");
    }

    fn call(&self) -> &CallOffsets {
        self.call.as_ref().expect("the preparation uses only chunks")
    }

    /// The offset of `buffer` in its pool, in bytes.
    fn offset(&self, buffer: Buffer) -> Int {
        match self.pools.call.places.get(&buffer) {
            Some(&Place::Fixed(offset)) => offset.into(),
            Some(&Place::Slot(slot)) => self.call().slots[slot],
            None => self.pools.places[&buffer].1.into(),
        }
    }

    /// A memref like `host` that starts at `offset` in `pool`.
    fn view_like(&mut self, host: Value, pool: Pool, offset: Int) -> Value {
        let offset = index(self.code, offset);
        let b = &mut self.code.b;
        let ty = host.ty(b);
        let dynamic = (0..).zip(ty.shape(b.cx()).unwrap_or_default()).filter(|&(_, &size)| size == DYNAMIC);
        let size = |(dim, _)| {
            let dim = ConstantOp::index(b, dim);
            memref::DimOp::emit(b, host, dim)
        };
        let sizes: Vec<Value> = dynamic.map(size).collect();
        memref::ViewOp::emit(b, ty, self.memory[&pool], offset, &sizes)
    }

    pub(super) fn upload(&mut self, buffer: Buffer, host: Value) {
        let device = self.view_like(host, self.pools.pool(buffer), self.offset(buffer));
        self.push(|b, ty, tokens| *gpu::MemcpyOp::build(b, ty, tokens, device, host));
    }

    pub(super) fn download(&mut self, buffer: Buffer, host: Value) {
        let device = self.view_like(host, self.pools.pool(buffer), self.offset(buffer));
        self.push(|b, ty, tokens| *gpu::MemcpyOp::build(b, ty, tokens, host, device));
    }

    /// Sets the status to that of no failure. `host` is a memref of one `i32`.
    pub(super) fn clear_status(&mut self, host: Value) {
        let device = self.view_like(host, Pool::Call, self.call().status);
        let none = ConstantOp::int(&mut self.code.b, Type::I32, i32::MAX.into());
        self.push(|b, ty, tokens| *gpu::MemsetOp::build(b, ty, tokens, device, none));
    }

    pub(super) fn download_status(&mut self, host: Value) {
        let device = self.view_like(host, Pool::Call, self.call().status);
        self.push(|b, ty, tokens| *gpu::MemcpyOp::build(b, ty, tokens, host, device));
    }

    /// All of `pool` as a memref of `element`.
    fn whole(&mut self, pool: Pool, element: Type) -> Value {
        if let Some(&known) = self.views.get(&(pool, element)) {
            return known;
        }
        let bytes = match pool {
            Pool::Call => self.call().end,
            Pool::Chunk(chunk) => self.pools.chunks[chunk].bytes.into(),
        };
        let count = self.code.div(bytes, bytes_of(element));
        let [start, count] = [0.into(), count].map(|number| index(self.code, number));
        let ty = flat(&self.code.b, element);
        let view = memref::ViewOp::emit(&mut self.code.b, ty, self.memory[&pool], start, &[count]);
        self.views.insert((pool, element), view);
        view
    }

    pub(super) fn launch(&mut self, step: &Step<'_>) {
        let Step { launch, kernel, .. } = step;
        self.code.b.location = launch.location;
        let memrefs = step.pools.iter().zip(&kernel.memrefs);
        let mut arguments: Vec<Value> = memrefs.map(|(&pool, &element)| self.whole(pool, element)).collect();
        let mut places: Vec<(Int, i64)> =
            launch.addresses.iter().map(|&(buffer, within)| (self.offset(buffer), within)).collect();
        places.extend(kernel.has_status.then(|| (self.call().status, 0)));
        for ((start, within), &home) in places.into_iter().zip(&kernel.homes) {
            let bytes = bytes_of(kernel.memrefs[home]);
            let start = self.code.div(start, bytes);
            let position = self.code.add(start, within / bytes);
            arguments.push(self.code.value(position));
        }
        let symbols: Vec<Value> = launch.symbols.iter().map(|symbol| self.code.symbols[symbol.0]).collect();
        arguments.extend(&symbols);
        arguments.extend(kernel.has_status.then(|| self.code.value(step.first_assertion)));

        let all_symbols = std::mem::replace(&mut self.code.symbols, symbols);
        let [x, y] = kernel.grid(self.code);
        self.code.symbols = all_symbols;
        let [x, y, threads, one] = [x, y, kernel.block_threads().into(), 1.into()].map(|size| index(self.code, size));
        self.push(|b, ty, tokens| {
            *gpu::LaunchFuncOp::build(
                b, ty, tokens, x, y, one, threads, one, one, None, None, None, None, &arguments, None, step.path,
            )
        });
    }
}
