//! Adds to a module the kernels of its programs for a GPU, and the functions of the host that run them.
//!
//! Constants go to the device when the code is loaded. A call copies its arguments there and its results back, and all
//! between stays on the device.

mod kernel;
mod memory;
mod stream;
mod thread;

use indexmap::IndexSet;
use tessir_core_dialects::arith::{self, CmpIPredicate, ConstantOp};
use tessir_core_dialects::{cf, func, memref};
use tessir_engine::interned::AttrKind;
use tessir_engine::*;
use tessir_gpu_dialects::gpu;
use tessir_llvm_dialects::llvm;

use self::kernel::{DeviceKernel, flat, messages};
use self::memory::{Cell, Spare};
use self::stream::{CallOffsets, Step, Stream};
pub(super) use self::thread::Thread;
use super::Definitions;
use super::code::{Code, stored_type};
use crate::formula::Buffer;
use crate::plan::{Launch, Pool, Pools, Program, Storage};

/// Just after that of the constructors which load a `gpu.binary`, since the preparation launches kernels.
const PRIORITY: i64 = 124;

/// What has been added to a module for a GPU.
pub(crate) struct DeviceDefinitions<'a> {
    module: Definitions<'a>,
    kernels: HashMap<DeviceKernel, Attr>,
    spare: Spare,
    /// The globals that hold memory of the device.
    keepers: Vec<Cell>,
    constructors: Vec<Ident>,
}

impl<'a> DeviceDefinitions<'a> {
    pub(crate) fn new(cx: &'a Context, ir: &mut Body, block: Block) -> Self {
        let mut module = Definitions::new(cx, ir, block, false);
        let b = &mut module.at_end(ir, Location::UNKNOWN);
        let memory = Cell::define(b, module.fresh_name("tessir.pool"), flat(cx, Type::I8));
        let spare = Spare { memory, is_taken: Cell::define(b, module.fresh_name("tessir.is_taken"), Type::I32) };
        let start = module.fresh_name("tessir.start");
        module.host(b, start, &[], |host, _| spare.initialize(&mut host.code.b));
        Self { module, kernels: HashMap::default(), spare, keepers: vec![memory], constructors: vec![start] }
    }

    /// Gives a body to `function`, which takes the parameters of `program` as memrefs, and then its symbols.
    pub(crate) fn define(&mut self, ir: &mut Body, function: func::FuncOp, program: &Program) {
        let b = &mut self.module.at_end(ir, program.steps[0].location);
        let pools = Pools::of(program);
        let kept = self.define_preparation(b, program, &pools);
        let steps = self.steps(b, &program.steps, program, &pools);

        let block = function.add_entry_block(b);
        let b = b.inside(*function, block);
        let mut memrefs = block.args(&b).to_list().to_vec();
        let symbols = memrefs.split_off(program.parameters.len());
        let code = &mut Code { b, symbols, thread: None };
        let has_status = steps.iter().any(|step| step.kernel.has_status);
        let status_type = Type::memref(&code.b, &[1], Type::I32, None, None);
        let status = has_status.then(|| memref::AllocaOp::emit(&mut code.b, status_type, &[], &[]));
        let offsets = CallOffsets::new(code, &pools.call);
        let bytes = memory::index(code, offsets.end);
        let lease = self.spare.take(&mut code.b, bytes);
        let chunks = kept.into_iter().map(|(pool, keeper)| (pool, keeper.get(&mut code.b)));
        let memory = chunks.chain([(Pool::Call, lease.memory)]).collect();

        let mut stream = Stream::start(code, &pools, Some(offsets), memory);
        status.into_iter().for_each(|status| stream.clear_status(status));
        run_steps(&mut stream, &steps, program, &memrefs);
        status.into_iter().for_each(|status| stream.download_status(status));
        stream.finish();
        self.spare.give_back(&mut code.b, &lease);
        status.into_iter().for_each(|status| check_status(&mut code.b, status, &steps));
        func::ReturnOp::build(&mut code.b, &[]);
    }

    /// Defines the function that fills the chunks, and gives the globals that will hold those that calls read.
    fn define_preparation(&mut self, b: &mut Builder<'_>, program: &Program, pools: &Pools) -> Vec<(Pool, Cell)> {
        if pools.chunks.is_empty() {
            return Vec::new();
        }
        let cx = self.module.cx;
        let mut constants = self.module.constants(b, program, &program.preparation);
        constants.extend(self.module.constants(b, program, &program.steps));
        constants.sort_by_key(|&(buffer, ..)| buffer);
        constants.dedup();
        let steps = self.steps(b, &program.preparation, program, pools);
        let mut keeper = || Cell::define(b, self.module.fresh_name("tessir.pool"), flat(cx, Type::I8));
        let keepers: Vec<Option<Cell>> = pools.chunks.iter().map(|chunk| chunk.is_kept.then(&mut keeper)).collect();

        let name = self.module.fresh_name("tessir.upload");
        self.module.host(b, name, &[], |host, _| {
            let b = &mut host.code.b;
            let mut chunks = Vec::new();
            for chunk in &pools.chunks {
                let bytes = ConstantOp::index(b, chunk.bytes);
                chunks.push(memory::allocate(b, bytes));
            }
            let globals: Vec<(Buffer, Value)> =
                constants.iter().map(|&(buffer, name, ty)| (buffer, memref::GetGlobalOp::emit(b, ty, name))).collect();
            let memory = (0..).map(Pool::Chunk).zip(chunks.iter().copied()).collect();
            let mut stream = Stream::start(host.code, pools, None, memory);
            globals.into_iter().for_each(|(buffer, global)| stream.upload(buffer, global));
            steps.iter().for_each(|step| stream.launch(step));
            stream.finish();
            for (keeper, chunk) in keepers.iter().zip(chunks) {
                match keeper {
                    Some(keeper) => keeper.set(&mut host.code.b, chunk),
                    None => memory::free(&mut host.code.b, chunk),
                }
            }
        });
        self.constructors.push(name);
        self.keepers.extend(keepers.iter().flatten());
        (0..).map(Pool::Chunk).zip(keepers).filter_map(|(pool, keeper)| Some((pool, keeper?))).collect()
    }

    /// Defines the kernels of `launches`. From the first that has an assertion on, each has the status.
    fn steps<'p>(
        &mut self,
        b: &mut Builder<'_>,
        launches: &'p [Launch],
        program: &Program,
        pools: &Pools,
    ) -> Vec<Step<'p>> {
        let mut steps = Vec::new();
        let mut assertions = 0;
        for launch in launches {
            let first_assertion = assertions;
            assertions += messages(&launch.kernel).len() as i64;
            let has_status = assertions > 0;
            let mut places: Vec<(Pool, Type)> = launch.buffers().map(|it| (pools.pool(it), Type::I8)).collect();
            for access in launch.kernel.tensor.formula.loads().chain([&launch.kernel.target]) {
                places[access.buffer.0].1 = stored_type(access.element);
            }
            places.extend(has_status.then_some((Pool::Call, Type::I32)));
            let mut distinct = IndexSet::<(Pool, Type)>::default();
            let homes = places.into_iter().map(|place| distinct.insert_full(place).0).collect();
            let (pools, memrefs) = distinct.into_iter().unzip();
            let symbols = launch.symbols.iter().map(|symbol| program.symbols[symbol.0]).collect();
            let kernel = DeviceKernel { kernel: launch.kernel.clone(), memrefs, homes, symbols, has_status };
            let path = self.kernel(b, &kernel, launch.location);
            steps.push(Step { launch, kernel, path, pools, first_assertion });
        }
        steps
    }

    /// The symbol of `kernel`. Each has a `gpu.module` of its own, so that they compile in parallel.
    fn kernel(&mut self, b: &mut Builder<'_>, kernel: &DeviceKernel, location: Location) -> Attr {
        if let Some(&known) = self.kernels.get(kernel) {
            return known;
        }
        let name = self.module.fresh_name("tessir.kernel");
        b.location = location;
        let (module, block) = gpu::ModuleOp::empty(b, name);
        kernel.define(&mut b.inside(*module, block), name);
        let path = Attr::new(b, AttrKind::SymbolRef(name, &[name]));
        self.kernels.insert(kernel.clone(), path);
        path
    }

    /// Has the constants go to the device when the code is loaded, and all memory there freed at its end.
    pub(crate) fn finish(mut self, ir: &mut Body) {
        let cx = self.module.cx;
        let b = &mut self.module.at_end(ir, Location::UNKNOWN);
        let release = self.module.fresh_name("tessir.release");
        self.module.host(b, release, &[], |host, _| {
            for keeper in &self.keepers {
                let memory = keeper.get(&mut host.code.b);
                memory::free(&mut host.code.b, memory);
            }
        });
        let constructors: Vec<Attr> = self.constructors.iter().map(|&name| Attr::symbol(name)).collect();
        let priorities = vec![Attr::int(cx, Type::I32, PRIORITY); constructors.len()];
        let data = vec![llvm::ZeroAttr::new(cx, &[]).attr(); constructors.len()];
        llvm::GlobalCtorsOp::build(b, &constructors, &priorities, &data);
        llvm::GlobalDtorsOp::build(b, &[Attr::symbol(release)], &priorities[..1], &data[..1]);
    }
}

/// A parameter has its place on the device only from its first use to its last, so it is copied at one of those.
fn run_steps(stream: &mut Stream<'_, '_>, steps: &[Step<'_>], program: &Program, memrefs: &[Value]) {
    let mut waiting: HashMap<Buffer, Value> = program.parameters.iter().copied().zip(memrefs.iter().copied()).collect();
    let mut last_uses = HashMap::<Buffer, usize>::default();
    for (position, step) in steps.iter().enumerate() {
        last_uses.extend(step.launch.buffers().map(|buffer| (buffer, position)));
    }
    for (position, step) in steps.iter().enumerate() {
        for buffer in step.launch.buffers().filter(|&buffer| program.storage(buffer) == Storage::Argument) {
            if let Some(host) = waiting.remove(&buffer) {
                stream.upload(buffer, host);
            }
        }
        stream.launch(step);
        for buffer in step.launch.buffers().filter(|buffer| last_uses[buffer] == position) {
            if let Some(host) = waiting.remove(&buffer) {
                stream.download(buffer, host);
            }
        }
    }
}

/// Repeats on the host the assertion whose number is in `status`.
fn check_status(b: &mut Builder<'_>, status: Value, steps: &[Step<'_>]) {
    let first = ConstantOp::index(b, 0);
    let failed = memref::LoadOp::emit(b, status, &[first]);
    for step in steps {
        b.location = step.launch.location;
        for (number, message) in (step.first_assertion..).zip(messages(&step.launch.kernel)) {
            let number = ConstantOp::int(b, Type::I32, number);
            let holds = arith::CmpIOp::emit(b, failed, number, CmpIPredicate::Ne);
            cf::AssertOp::build(b, holds, message);
        }
    }
}
