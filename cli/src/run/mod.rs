//! `tessir-run`: lowers a program, compiles it and runs it.

mod benchmark;
mod call;
mod cuda;
mod gpu;
mod npy;
mod profile;
mod progress;
mod ship;
mod show;
mod watch;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches, Parser, ValueEnum};
use tessir::jit::{Entries, Executable, Imports, Weights};
use tessir::llvm::inkwell::context::Context;
use tessir::llvm::jit::{self, OptLevel, Program, ResultType};
use tessir::pass::Report;
use tessir::passes::{kernels, tensor_programs, transform};
use tessir::{Attr, Diagnostic, FunctionType, Ident, Location, Module, Pass, PassManager, Pipeline, Registry, Type};

use self::call::{Call, Callee};
use self::progress::{Progress, Stage};
use crate::common::{self, CommonFlags, Failure, FileFlags, Work};

/// Lowers an MLIR program, compiles it and runs it
#[derive(Parser)]
#[command(args_override_self = true)]
struct Flags {
    #[command(flatten)]
    common: CommonFlags,
    /// The function to run
    #[arg(short = 'e', value_name = "NAME", default_value = "main", help_heading = "Running")]
    entry_point: String,
    /// What that function must return [default: whatever it does]
    #[arg(long, value_name = "TYPE", help_heading = "Running")]
    entry_point_result: Option<Returned>,
    /// A .npy file with the next argument
    #[arg(long = "input", value_name = "FILE", help_heading = "Running")]
    inputs: Vec<PathBuf>,
    /// A .npy file for the next result [default: print them]
    #[arg(long = "output", value_name = "FILE", help_heading = "Running")]
    outputs: Vec<PathBuf>,
    /// Call the function N times, and print the time to compile and the median time of a call
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Running")]
    benchmark: Option<u32>,
    /// Print the time, the GFLOP/s and the source location of each kernel
    #[arg(long, conflicts_with = "gpu", help_heading = "Running")]
    profile: bool,
    /// How much to optimise: -O0 keeps plain loops on one thread, and -O1 to -O3 set LLVM's level [default: tensor ops
    /// become kernels, and other code has level 2 in a function of tensors and otherwise 0]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(0..=3),
        help_heading = "Running")]
    level: Option<u8>,
    /// Libraries in which to look for the functions that the program calls
    #[arg(long, value_name = "FILES", value_delimiter = ',', help_heading = "Running")]
    shared_libs: Vec<PathBuf>,
    /// A transform script to apply to the program first
    #[arg(long, value_name = "FILE", help_heading = "Running")]
    schedule: Option<PathBuf>,
    /// What runs the program's GPU kernels
    #[arg(long, value_name = "API", help_heading = "Running")]
    gpu: Option<gpu::Gpu>,
    #[command(flatten)]
    ship: ship::ShipFlags,
    /// Whether the command line has `-e`.
    #[arg(skip)]
    names_entry_point: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Returned {
    Void,
    I32,
    I64,
    F32,
    F64,
}

impl From<Returned> for ResultType {
    fn from(returned: Returned) -> Self {
        match returned {
            Returned::Void => Self::Void,
            Returned::I32 => Self::I32,
            Returned::I64 => Self::I64,
            Returned::F32 => Self::F32,
            Returned::F64 => Self::F64,
        }
    }
}

/// Runs a `run` tool called `name` on the process's arguments, with the given dialects, lowerings and translations.
pub fn run_main(name: &'static str, registry: &Registry) -> ExitCode {
    common::main(Flags::command().name(name), |matches| {
        let mut flags = Flags::from_arg_matches(matches).map_err(|error| Failure::Usage(error.to_string()))?;
        flags.names_entry_point = matches.value_source("entry_point") == Some(ValueSource::CommandLine);
        if flags.profile && flags.level == Some(0) {
            return Err(Failure::Usage("--profile measures kernels, and -O0 makes none; drop one of them".into()));
        }
        let start = Instant::now();
        // The thread that calls a kernel takes a share of it.
        flags.common.join_pool();
        flags
            .common
            .process(&FileFlags::default(), registry, &mut |work| Run { tool: name, flags: &flags, start }.run(work))
    })
}

struct Run<'a> {
    tool: &'static str,
    flags: &'a Flags,
    start: Instant,
}

impl Run<'_> {
    fn run(&self, Work { module, diagnostics, sink, fail, .. }: Work<'_>) -> Result<(), Failure> {
        let flags = self.flags;
        let name = &flags.entry_point;
        let cx = module.ir().context().clone();
        transform::erase_scripts(module.body_mut());
        if let Some(path) = &flags.schedule {
            let mut report = Report::default();
            let applied = PassManager::new(Pipeline::new().add(transform::schedule(path)).clone())
                .run_reporting(module, &mut report);
            diagnostics.append(&mut report.diagnostics);
            std::io::stderr().write_all(&report.dumps)?;
            applied?;
        }
        if let Some(path) = &flags.ship.emit_library {
            return ship::write(flags, path, module, self.start);
        }
        let entries = Entries::select(module, |own| own == name);
        let signature = entries.signature(name);
        let has_files = !flags.inputs.is_empty() || !flags.outputs.is_empty();
        let call = match signature.filter(|&signature| has_files || !is_program(&cx, signature)) {
            Some(signature) => {
                let callee = Callee { name, signature, location: definition(module, name) };
                Some(Call::prepare(&cx, &entries, &callee, &flags.inputs, &flags.outputs)?)
            }
            None if has_files => return Err(missing_function(module, name).into()),
            None => None,
        };
        let mut types = signature.into_iter().flat_map(|signature| signature.inputs.iter().chain(signature.results));
        let level = flags.level.unwrap_or(if types.any(|ty| ty.is_tensor(&cx)) { 2 } else { 0 });
        let level = [OptLevel::O0, OptLevel::O1, OptLevel::O2, OptLevel::O3][usize::from(level)];

        let progress = Progress::start(self.start);
        let mut report = Report::default();
        let lowered = lower(flags, module, &mut report, fail);
        diagnostics.append(&mut report.diagnostics);
        let (weights, support) = lowered?;
        progress.enter(Stage::Generating);
        let Some(call) = call else {
            return self.run_program(module, level, (&weights, &support.symbols), progress, sink);
        };

        let imports = Imports { weights, shared_libraries: &flags.shared_libs, symbols: &support.symbols };
        // SAFETY: Running the user's program, with all the power of native code, is what this tool is asked to do.
        #[allow(unsafe_code)]
        let results = unsafe {
            let executable = Executable::link(module, entries, level, imports, |error| locate(module, &error))?;
            self.watch(module);
            executable.prepare();
            drop(progress);
            benchmark::repeat(flags.benchmark, self.start, || Ok(executable.call_any(name, &call.arguments)?))?
        };
        profile::print(flags.profile, flags.benchmark)?;
        call.deliver(&cx, &results, sink)
    }

    /// Runs an entry point that takes nothing, and prints its result as `mlir-runner` does.
    fn run_program(
        &self,
        module: &Module,
        level: OptLevel,
        (weights, symbols): (&Weights, &gpu::Symbols),
        progress: Progress,
        sink: &mut dyn Write,
    ) -> Result<(), Failure> {
        let flags = self.flags;
        let name = &flags.entry_point;
        let context = Context::create();
        let translated = tessir::llvm::native::Machine::host(Default::default()).translate(module, &context)?;
        let program = Program::compile(&translated, name, level).map_err(|error| locate(module, &error))?;
        let found = program.result_type();
        if let Some(expected) = flags.entry_point_result.map(ResultType::from).filter(|&expected| expected != found) {
            let message = format!("@{name} returns {found}, but --entry-point-result says {expected}");
            return Err(Diagnostic::error(definition(module, name), message).into());
        }
        drop(progress);
        self.watch(module);
        let symbols: Vec<_> = symbols.iter().copied().chain(weights.symbols()).collect();
        // SAFETY: Running the user's program, with all the power of native code, is what this tool is asked to do.
        #[allow(unsafe_code)]
        let run =
            || Ok(unsafe { program.run_with(&flags.shared_libs, &symbols) }.map_err(|error| locate(module, &error))?);
        let result = benchmark::repeat(flags.benchmark, self.start, run)?;
        profile::print(flags.profile, flags.benchmark)?;
        match result {
            jit::Value::Void => Ok(()),
            value => Ok(writeln!(sink, "{value}")?),
        }
    }

    fn watch(&self, module: &Module) {
        let place = Diagnostic::error(definition(module, &self.flags.entry_point), "");
        watch::start(self.tool, tessir::render(module.ir(), &place).to_string().trim_end_matches('\n').to_owned());
    }
}

/// Whether a function of this type can be the entry point of a plain program.
fn is_program(cx: &tessir::Context, signature: FunctionType<'_>) -> bool {
    signature.inputs.is_empty() && !signature.results.iter().any(|ty: &Type| ty.is_tensor(cx))
}

fn missing_function(module: &Module, name: &str) -> Diagnostic {
    let ir = module.body();
    let functions = ir.walk().filter_map(|op| op.cast::<tessir::dialects::func::FuncOp>(ir));
    let defined = functions.filter(|func| !func.is_declaration(ir)).take(8);
    let names: Vec<String> = defined.map(|func| format!("@{}", func.sym_name(ir).text(ir))).collect();
    let advice = if names.is_empty() { String::new() } else { format!("; choose among {} with -e", names.join(", ")) };
    let message =
        format!("--input and --output need a 'func.func', and the module defines none called @{name}{advice}");
    Diagnostic::error(definition(module, name), message)
}

/// Lowers `module` to the `llvm` dialect, and gives what it needs while it runs.
fn lower<'a>(
    flags: &Flags,
    module: &mut Module,
    report: &mut Report,
    fail: &'a common::Fail<'a>,
) -> Result<(Weights, gpu::Support<'a>), Diagnostic> {
    let gpu = flags.gpu.map(|gpu| gpu.open(module)).transpose()?;
    let mut pipeline = Pipeline::new();
    if flags.level == Some(0) {
        pipeline.add(&tensor_programs::LOWER_TENSORS);
    } else if let Some(gpu) = &gpu {
        pipeline.add(gpu.tensor_lowering());
    } else {
        let options = format!("profile={}", flags.profile);
        pipeline.add(Pass::with_options(&kernels::COMPILE_TENSORS, &options).expect("the pass has this option"));
        pipeline.add(&kernels::PARALLEL_LOOPS_TO_THREADS);
    }
    PassManager::new(pipeline).run_reporting(module, report)?;
    let lowered = gpu::lower(gpu, module, report, fail)?;
    Weights::flatten_rest(module);
    Ok(lowered)
}

/// Where the symbol `name` is defined, or else the module.
fn definition(module: &Module, name: &str) -> Location {
    let ir = module.body();
    let found = ir.walk().find(|op| op.symbol_name(ir).is_some_and(|own| own.is(ir, name)));
    found.map_or(module.op().location(module.ir()), |op| op.location(ir))
}

fn first_use(module: &Module, name: &str) -> Option<Location> {
    let reference = Some(Attr::symbol(Ident::new(module.ir(), name)));
    let mut found = None;
    module
        .body()
        .walk_nested(&mut |ir, op| found = found.or(op.props(ir).contains(&reference).then(|| op.location(ir))));
    found
}

fn locate(module: &Module, error: &jit::Error) -> Diagnostic {
    let location = match error {
        jit::Error::UnresolvedSymbols(names)
        | jit::Error::NotInLibrary(names)
        | jit::Error::UnavailableIntrinsics(names) => names.iter().find_map(|name| first_use(module, name)),
        jit::Error::EntryPointType { name, .. } | jit::Error::ThreadLocal(name) => Some(definition(module, name)),
        _ => None,
    };
    Diagnostic::error(location.unwrap_or(module.op().location(module.ir())), error.to_string())
}
