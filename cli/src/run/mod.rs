//! `tessir-run`: lowers a program, compiles it and runs it.

mod cuda;
mod gpu;
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, ValueEnum};
use tessir::llvm::inkwell::context::Context;
use tessir::llvm::jit::{self, OptLevel, Program, ResultType};
use tessir::pass::Report;
use tessir::{Attr, Diagnostic, Ident, Location, Module, Registry};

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
    /// How much LLVM optimises, from -O0 to -O3
    #[arg(short = 'O', value_name = "LEVEL", default_value = "0", value_parser = clap::value_parser!(u8).range(0..=3),
        help_heading = "Running")]
    level: u8,
    /// Libraries in which to look for the functions that the program calls
    #[arg(long, value_name = "FILES", value_delimiter = ',', help_heading = "Running")]
    shared_libs: Vec<PathBuf>,
    /// What runs the program's GPU kernels
    #[arg(long, value_name = "API", help_heading = "Running")]
    gpu: Option<gpu::Gpu>,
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
        let flags = Flags::from_arg_matches(matches).map_err(|error| Failure::Usage(error.to_string()))?;
        flags.common.process(
            &FileFlags::default(),
            registry,
            &mut |Work { module, diagnostics, sink, fail, .. }| {
                let mut report = Report::default();
                let support = gpu::lower(flags.gpu, module, &mut report, fail);
                diagnostics.append(&mut report.diagnostics);
                match execute(name, &flags, module, &support?.symbols)? {
                    jit::Value::Void => Ok(()),
                    value => Ok(writeln!(sink, "{value}")?),
                }
            },
        )
    })
}

fn execute(
    tool: &'static str,
    flags: &Flags,
    module: &Module,
    symbols: &gpu::Symbols,
) -> Result<jit::Value, Diagnostic> {
    let context = Context::create();
    let translated = tessir::llvm::native::Machine::host(Default::default()).translate(module, &context)?;
    let level = [OptLevel::O0, OptLevel::O1, OptLevel::O2, OptLevel::O3][usize::from(flags.level)];
    let program = Program::compile(&translated, &flags.entry_point, level).map_err(|error| locate(module, &error))?;
    if let Some(expected) =
        flags.entry_point_result.map(ResultType::from).filter(|&expected| expected != program.result_type())
    {
        let message = format!(
            "@{} returns {}, but --entry-point-result says {expected}",
            flags.entry_point,
            program.result_type()
        );
        return Err(Diagnostic::error(definition(module, &flags.entry_point), message));
    }
    let place = Diagnostic::error(definition(module, &flags.entry_point), "");
    watch::start(tool, tessir::render(module.ir(), &place).to_string().trim_end_matches('\n').to_owned());
    // SAFETY: running the user's program, with all the power of native code, is what this tool is asked to do.
    #[allow(unsafe_code)]
    unsafe { program.run_with(&flags.shared_libs, symbols) }.map_err(|error| locate(module, &error))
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
        jit::Error::UnresolvedSymbols(names) | jit::Error::UnavailableIntrinsics(names) => {
            names.iter().find_map(|name| first_use(module, name))
        }
        jit::Error::EntryPointType { name, .. } | jit::Error::ThreadLocal(name) => Some(definition(module, name)),
        _ => None,
    };
    Diagnostic::error(location.unwrap_or(module.op().location(module.ir())), error.to_string())
}
