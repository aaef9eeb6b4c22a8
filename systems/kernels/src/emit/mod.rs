//! Adds to a module the functions and globals of its programs.

mod approximate;
mod code;
mod device;
mod evaluate;
mod host;
mod kernel;
mod loops;
mod pack;
mod product;
mod runtime;

use tessir_core_dialects::memref;
use tessir_engine::interfaces::Visibility;
use tessir_engine::*;
use tessir_llvm_dialects::llvm::{self, Linkage};

pub(crate) use self::approximate::is_approximated;
use self::code::{Code, Int};
pub(crate) use self::device::DeviceDefinitions;
use self::host::{Host, Named};
use self::product::Product;
pub(crate) use self::runtime::Runtime;
use crate::formula::Buffer;
use crate::plan::{Kernel, Launch, Program, Schedule, Storage};

/// The LLVM attribute of a function that is vectorized already, needs few passes, and can be compiled on its own.
pub const KERNEL_MARK: &str = "tessir-kernel";

/// The lowest priority that is not reserved for the system. Such a constructor runs first, and a destructor last.
const FIRST_PRIORITY: i64 = 101;

/// What has been added to a module.
pub(crate) struct Definitions<'a> {
    cx: &'a Context,
    block: Block,
    is_profiled: bool,
    taken: HashSet<Ident>,
    next_suffixes: HashMap<&'static str, usize>,
    kernels: HashMap<(Kernel, Vec<Type>), Ident>,
    constants: HashMap<(Attr, Type), Ident>,
    /// The globals that hold arenas. The first is for those of calls, and each other for prepared constants.
    keepers: Vec<Ident>,
    preparations: Vec<Ident>,
}

impl<'a> Definitions<'a> {
    pub(crate) fn new(cx: &'a Context, ir: &Body, block: Block, is_profiled: bool) -> Self {
        Self {
            cx,
            block,
            is_profiled,
            taken: block.ops(ir).filter_map(|op| op.symbol_name(ir)).collect(),
            next_suffixes: HashMap::default(),
            kernels: HashMap::default(),
            constants: HashMap::default(),
            keepers: Vec::new(),
            preparations: Vec::new(),
        }
    }

    pub(crate) fn fresh_name(&mut self, stem: &'static str) -> Ident {
        let suffix = self.next_suffixes.entry(stem).or_default();
        loop {
            let name = Ident::new(self.cx, format!("{stem}.{suffix}"));
            *suffix += 1;
            if self.taken.insert(name) {
                return name;
            }
        }
    }

    fn at_end<'b>(&self, ir: &'b mut Body, location: Location) -> Builder<'b>
    where
        'a: 'b,
    {
        Builder::new(self.cx, ir, Position::End(self.block), location)
    }

    fn function(
        &self,
        b: &mut Builder<'_>,
        name: Ident,
        parameters: &[Type],
        build: impl FnOnce(&mut Code<'_>, &[Value]),
    ) -> llvm::FuncOp {
        let ty = llvm::function(self.cx, None, parameters, false);
        let function = llvm::FuncOp::declare(b, name, ty).set_linkage(b, Linkage::Internal).set_no_inline(b, true);
        let location = b.location;
        let region = function.body_region(b);
        let body = function.body_mut(b);
        let block = body.append_block(region, parameters);
        let parameters = block.args(body).to_list();
        let mut code =
            Code { b: Builder::new(self.cx, body, Position::End(block), location), symbols: Vec::new(), thread: None };
        build(&mut code, &parameters);
        llvm::ReturnOp::build(&mut code.b, None);
        function
    }

    /// A function that runs so few instructions that optimising it would not pay.
    fn host(
        &self,
        b: &mut Builder<'_>,
        name: Ident,
        parameters: &[Type],
        build: impl FnOnce(&mut Host<'_, '_>, &[Value]),
    ) {
        self.function(b, name, parameters, |code, values| build(&mut Host::new(code), values))
            .set_optimize_none(b, true);
    }

    /// The function for the kernel of `launch`, which `define` adds under a given name unless there is one.
    fn shared(
        &mut self,
        b: &mut Builder<'_>,
        launch: &Launch,
        symbols: &[Type],
        define: impl FnOnce(&mut Self, &mut Builder<'_>, Ident, &[Type]) -> llvm::FuncOp,
    ) -> Ident {
        let key = (launch.kernel.clone(), launch.symbols.iter().map(|symbol| symbols[symbol.0]).collect::<Vec<_>>());
        if let Some(&known) = self.kernels.get(&key) {
            return known;
        }
        let name = self.fresh_name("tessir.kernel");
        let marks = [Attr::from(Ident::new(self.cx, KERNEL_MARK))];
        define(self, b, name, &key.1).set_no_unwind(b, true).set_passthrough(b, Some(&marks));
        self.kernels.insert(key, name);
        name
    }

    fn kernel(&mut self, b: &mut Builder<'_>, launch: &Launch, symbols: &[Type]) -> Ident {
        b.location = launch.location;
        self.shared(b, launch, symbols, |this, b, name, symbols| {
            let sums = launch.kernel.sums();
            let sums = sums.as_ref().map(|sums| (this.sums(b, sums, symbols), sums));
            this.function(b, name, &[llvm::pointer(this.cx, 0), Type::I64, Type::I64], |code, parameters| {
                kernel::build(code, parameters, &launch.kernel, (launch.addresses.len(), symbols), sums);
            })
        })
    }

    fn sums(&mut self, b: &mut Builder<'_>, launch: &Launch, symbols: &[Type]) -> Ident {
        let Schedule::Product(tile) = launch.kernel.schedule else { unreachable!("only products have sums") };
        let product = Product { kernel: &launch.kernel, tile };
        self.shared(b, launch, symbols, |this, b, name, symbols| {
            let pointers = vec![llvm::pointer(this.cx, 0); launch.addresses.len()];
            let types = [&pointers[..], symbols, &vec![Type::I64; product.sums_integers()]].concat();
            this.function(b, name, &types, |code, parameters| {
                let (addresses, others) = parameters.split_at(pointers.len());
                let (values, integers) = others.split_at(symbols.len());
                code.symbols = values.to_vec();
                product.sums(code, addresses, &integers.iter().copied().map(Int::Value).collect::<Vec<_>>());
            })
        })
    }

    /// The text that a profile shows for `launch`: what it does, a tab, and where it comes from.
    fn label(&mut self, b: &mut Builder<'_>, launch: &Launch) -> Ident {
        let place = launch.location.first_file(self.cx);
        let place = place.map(|at| format!("{}:{}:{}", at.file.text(self.cx), at.line, at.column)).unwrap_or_default();
        let text = format!("{}\t{place}\0", kernel::describe(&launch.kernel));
        let name = self.fresh_name("tessir.label");
        let ty = llvm::array(self.cx, text.len() as u64, Type::I8);
        let global = llvm::GlobalOp::build(b, name, ty, Linkage::Internal).set_constant(b, true);
        global.set_value(b, Some(Ident::new(self.cx, text).into()));
        name
    }

    fn keeper(&mut self, b: &mut Builder<'_>) -> Ident {
        let name = self.fresh_name("tessir.arena");
        let global = llvm::GlobalOp::build(b, name, Type::I64, Linkage::Internal).set_alignment(b, Some(8));
        global.set_value(b, Some(Attr::int(self.cx, Type::I64, 0)));
        self.keepers.push(name);
        name
    }

    /// The constants that `launches` read, each with the name and the type of its global.
    fn constants(&mut self, b: &mut Builder<'_>, program: &Program, launches: &[Launch]) -> Vec<(Buffer, Ident, Type)> {
        let mut buffers: Vec<Buffer> = launches.iter().flat_map(Launch::buffers).collect();
        buffers.sort_unstable();
        buffers.dedup();
        let mut constants = Vec::new();
        for buffer in buffers {
            let Storage::Constant(data, tensor) = program.storage(buffer) else { continue };
            let ty = Type::memref(
                self.cx,
                tensor.shape(self.cx).unwrap_or_default(),
                tensor.element_or_self(self.cx),
                None,
                None,
            );
            let name = self.constants.get(&(data, ty)).copied().unwrap_or_else(|| {
                let name = self.fresh_name("tessir.constant");
                let global =
                    memref::GlobalOp::build(b, name, ty).set_initial_value(b, Some(data)).set_constant(b, true);
                b.set_visibility(*global, Visibility::Private);
                name
            });
            self.constants.insert((data, ty), name);
            constants.push((buffer, name, ty));
        }
        constants
    }

    /// Defines the function `name`, which runs the steps of `program`, and all that it needs.
    pub(crate) fn define(&mut self, ir: &mut Body, name: Ident, program: &Program) {
        let b = &mut self.at_end(ir, program.steps[0].location);
        let spare = self.keepers.first().copied().unwrap_or_else(|| self.keeper(b));
        let prepared = program.prepared_arena();
        let keeper = (!prepared.places.is_empty()).then(|| self.define_preparation(b, program, spare));

        let constants = self.constants(b, program, &program.steps);
        let named = |launch| {
            let label = self.is_profiled.then(|| self.label(b, launch));
            Named { launch, kernel: self.kernel(b, launch, &program.symbols), label }
        };
        let steps: Vec<Named<'_>> = program.steps.iter().map(named).collect();
        let parameters = [vec![Type::I64; program.parameters.len()], program.symbols.clone()].concat();
        self.host(b, name, &parameters, |host, values| {
            let (addresses, symbols) = values.split_at(program.parameters.len());
            host.code.symbols = symbols.to_vec();
            program.parameters.iter().zip(addresses).for_each(|(&buffer, &word)| host.place_at(buffer, word));
            constants.into_iter().for_each(|(buffer, global, ty)| host.place_in_global(buffer, global, ty));
            if let Some(keeper) = keeper {
                let keeper = host.address_of(keeper);
                let start = host.code.load(keeper, llvm::pointer(self.cx, 0), 1);
                host.place_in_arena(&prepared, start);
            }
            host.with_arena(&program.call_arena(), spare, |host| host.launch_all(&steps));
        });
    }

    /// Gives the global that will hold what has been prepared.
    fn define_preparation(&mut self, b: &mut Builder<'_>, program: &Program, spare: Ident) -> Ident {
        let keeper = self.keeper(b);
        let constants = self.constants(b, program, &program.preparation);
        let named = |launch| Named { launch, kernel: self.kernel(b, launch, &[]), label: None };
        let launches: Vec<Named<'_>> = program.preparation.iter().map(named).collect();
        let name = self.fresh_name("tessir.prepare");
        self.host(b, name, &[], |host, _| {
            constants.into_iter().for_each(|(buffer, global, ty)| host.place_in_global(buffer, global, ty));
            host.with_arena(&program.prepared_arena(), keeper, |host| {
                host.with_arena(&program.preparation_arena(), spare, |host| host.launch_all(&launches));
            });
        });
        self.preparations.push(name);
        keeper
    }

    /// Declares the run time, and has the constants prepared when the code is loaded and the arenas freed at its end.
    pub(crate) fn finish(mut self, ir: &mut Body) {
        if self.keepers.is_empty() {
            return;
        }
        let cx = self.cx;
        let b = &mut self.at_end(ir, Location::UNKNOWN);
        let launch =
            if self.is_profiled { &[Runtime::Launch, Runtime::LaunchProfiled][..] } else { &[Runtime::Launch] };
        for function in launch.iter().chain(&[Runtime::TakeArena, Runtime::KeepArena]) {
            if self.taken.insert(function.name(cx)) {
                llvm::FuncOp::declare(b, function.name(cx), function.ty(cx));
            }
        }
        let release = self.fresh_name("tessir.release");
        self.host(b, release, &[], |host, _| {
            for &keeper in &self.keepers {
                let keeper = host.address_of(keeper);
                let nothing = llvm::ZeroOp::emit(&mut host.code.b, llvm::pointer(cx, 0));
                Runtime::KeepArena.call(&mut host.code.b, &[keeper, nothing]);
            }
        });
        // The program's own constructors and destructors may call kernels, so these go before and after them.
        let lists = |names: &[Ident]| {
            let symbols: Vec<Attr> = names.iter().map(|&name| Attr::symbol(name)).collect();
            (
                symbols,
                vec![Attr::int(cx, Type::I32, FIRST_PRIORITY); names.len()],
                vec![llvm::ZeroAttr::new(cx, &[]).attr(); names.len()],
            )
        };
        if !self.preparations.is_empty() {
            let (symbols, priorities, data) = lists(&self.preparations);
            llvm::GlobalCtorsOp::build(b, &symbols, &priorities, &data);
        }
        let (symbols, priorities, data) = lists(&[release]);
        llvm::GlobalDtorsOp::build(b, &symbols, &priorities, &data);
    }
}
