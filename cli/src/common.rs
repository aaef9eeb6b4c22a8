//! What the three tools share: flags for input, output, threads and the registry, and the loop over the input.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgMatches, Args, Command};
use clap_complete::Shell;
use tessir::pass::PipelineError;
use tessir::text::ParseOptions;
use tessir::{Context, Diagnostic, Module, Registry, RegistryError};

use crate::input::Input;
use crate::output::Output;

/// Later remarks and warnings do not quote their line, as finding one takes a pass over the input.
const MOST_QUOTED: usize = 100;

const SPLIT_MARKER: &str = "// -----";

/// Why a tool ends with status 1.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("cannot read '{}': {}", .0.display(), .1)]
    Read(PathBuf, io::Error),
    #[error("{0}:1:1: {1}")]
    Foreign(String, &'static str),
    #[error("cannot write the output: {0}")]
    Write(#[from] io::Error),
    #[error(transparent)]
    Registry(#[from] RegistryError),
    #[error(transparent)]
    Pipeline(#[from] PipelineError),
    #[error("{0}")]
    Usage(String),
    /// An error in the IR, to be shown with its line.
    #[error(transparent)]
    Diagnostic(#[from] Diagnostic),
    /// The errors have been shown already.
    #[error("the input has errors")]
    Reported,
}

/// The flags of all tools.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub(crate) struct CommonFlags {
    /// The file to read; `-` is standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// Let the ops, types and attributes of unknown dialects pass through in generic form
    #[arg(long, help_heading = "Input")]
    allow_unregistered_dialect: bool,
    /// Read the file as exactly one op, with no module put around it
    #[arg(long, help_heading = "Input")]
    no_implicit_module: bool,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "Threads")]
    threads: Option<u16>,
    /// Use one thread
    #[arg(long, help_heading = "Threads")]
    mlir_disable_threading: bool,
    /// At the end, print to standard error which dialects loaded and why, and what each extension attached
    #[arg(long, help_heading = "Registry")]
    explain_registry: bool,
    /// List the extensions, with what they need and attach, and stop
    #[arg(long, help_heading = "Registry")]
    list_extensions: bool,
    /// List the dialects, and stop
    #[arg(long, help_heading = "Registry")]
    show_dialects: bool,
    /// Leave out the extension with this ID
    #[arg(long, value_name = "ID", value_delimiter = ',', help_heading = "Registry")]
    without_extension: Vec<String>,
}

/// The flags of the tools that write a file.
#[derive(Args, Default)]
#[command(about = None, long_about = None)]
pub(crate) struct FileFlags {
    /// The file to write; `-` is standard output
    #[arg(short = 'o', value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// Handle each part of the input between `// -----` lines on its own
    #[arg(long, value_name = "MARKER", num_args = 0..=1, require_equals = true, default_missing_value = SPLIT_MARKER,
        help_heading = "Input")]
    split_input_file: Option<String>,
    /// The line between the outputs of two parts [default: `// -----`]
    #[arg(long, value_name = "MARKER", help_heading = "Output")]
    output_split_marker: Option<String>,
    /// Succeed if the diagnostics are those that `expected-error` comments and their kin announce
    #[arg(long, help_heading = "Input")]
    verify_diagnostics: bool,
}

/// The arguments, with LLVM's spellings made clap's: one dash for a long flag, and `=true` or `=false` on a switch.
fn normalized_args(command: &Command) -> Vec<OsString> {
    let mut takes_value = false;
    let normalize = |(index, arg): (usize, OsString)| {
        let flag = arg
            .to_str()
            .filter(|_| index > 0 && !std::mem::take(&mut takes_value))
            .and_then(|arg| arg.strip_prefix('-'));
        let Some(flag) = flag.map(|flag| flag.strip_prefix('-').unwrap_or(flag)).filter(|flag| !flag.is_empty()) else {
            return Some(arg);
        };
        let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        let known = command.get_arguments().find(|known| {
            known.get_long() == Some(name) || known.get_short().is_some_and(|short| name.chars().eq([short]))
        });
        let is_switch = known.is_some_and(|known| !known.get_action().takes_values());
        takes_value = value.is_none() && !is_switch && known.is_some_and(|known| !known.is_require_equals_set());
        let is_short = name.len() == 1 || known.is_none() && name.len() == 2 && name.starts_with('O');
        match value {
            Some("false" | "0") if is_switch => None,
            Some("true" | "1") if is_switch => Some(format!("--{name}").into()),
            _ => Some(format!("{}{flag}", if is_short { "-" } else { "--" }).into()),
        }
    };
    std::env::args_os().enumerate().filter_map(normalize).collect()
}

fn completions_flag() -> Arg {
    Arg::new("completions")
        .long("completions")
        .value_name("SHELL")
        .value_parser(clap::value_parser!(Shell))
        .help("Print the script that completes this tool's flags in a shell, and stop")
        .help_heading(None::<&str>)
}

/// Reads the command line and runs `tool`, turning every way in which it can fail into a message and status 1.
pub(crate) fn main(command: Command, tool: impl FnOnce(&ArgMatches) -> Result<(), Failure>) -> ExitCode {
    let name = command.get_name().to_owned();
    let args = normalized_args(&command);
    crate::signals::report_file_size_limit();
    crate::memory::fit_address_limit();
    let command = command.arg(completions_flag());
    let has_passes = command.get_arguments().any(|flag| flag.get_long() == Some("pass-pipeline"));
    let mut command = command.version(env!("CARGO_PKG_VERSION"));
    // The flag stands alone, without the flags that a tool otherwise requires.
    let matches = match args.get(1).is_some_and(|arg| arg.as_encoded_bytes().starts_with(b"--completions")) {
        true => Command::new(&name).arg(completions_flag()).try_get_matches_from(args),
        false => command.try_get_matches_from_mut(args),
    };
    let matches = match matches {
        Ok(matches) => matches,
        Err(error) => {
            let unknown = error.get(ContextKind::InvalidArg).filter(|_| error.kind() == ErrorKind::UnknownArgument);
            match unknown
                .and_then(|flag| crate::opt::missing_mlir_pass(flag.to_string().trim_start_matches('-')))
                .filter(|_| has_passes)
            {
                Some(failure) => _ = writeln!(io::stderr(), "{name}: error: {failure}"),
                None => _ = error.print(),
            }
            return if error.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
        }
    };
    let run = || match matches.get_one::<Shell>("completions") {
        Some(&shell) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command, &name, &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
        None => tool(&matches).and_then(|()| Ok(io::stdout().flush()?)),
    };
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(Failure::Reported)) => {}
        Ok(Err(Failure::Write(error))) if error.kind() == io::ErrorKind::BrokenPipe => {}
        Ok(Err(failure)) => {
            // Standard error has no buffer, and would get one character at a time.
            let message = format!("{name}: error: {}\n", tessir::printable(&failure.to_string()));
            _ = io::stderr().write_all(message.as_bytes());
        }
        Err(_) => {
            _ = writeln!(io::stderr(), "{name}: error: this is a fault in {name}; please report it with the input")
        }
    }
    ExitCode::FAILURE
}

/// One part of the input, read and verified.
pub(crate) struct Work<'a> {
    pub(crate) module: &'a mut Module,
    pub(crate) reading_time: Duration,
    /// For warnings and remarks.
    pub(crate) diagnostics: &'a mut Vec<Diagnostic>,
    pub(crate) sink: &'a mut (dyn Write + Send),
    /// Shows an error and ends the process, for a running program, which cannot return one.
    #[cfg(feature = "llvm")]
    pub(crate) fail: &'a Fail<'a>,
}

#[cfg(feature = "llvm")]
pub(crate) type Fail<'a> = dyn Fn(Diagnostic) -> std::convert::Infallible + Sync + 'a;

/// Reads an input that is not MLIR.
type Reader = fn(&Context, &Input) -> Result<Module, Failure>;

type Job<'a> = dyn FnMut(Work<'_>) -> Result<(), Failure> + 'a;

impl CommonFlags {
    /// Starts the threads, with this one among them. A program that has set up rayon itself keeps its pool.
    pub(crate) fn join_pool(&self) {
        let threads = if self.mlir_disable_threading { 1 } else { self.threads.map_or(0, usize::from) };
        _ = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global();
    }

    /// The name of the ops that the top-level pipeline runs on, if that is known before reading.
    pub(crate) fn top_level_op(&self) -> Option<&'static str> {
        (!self.no_implicit_module).then_some("builtin.module")
    }

    /// The registry to work with, or `None` if a flag asked only for a list.
    fn registry(&self, registered: &Registry) -> Result<Option<Registry>, Failure> {
        let mut registry = registered.clone();
        for id in &self.without_extension {
            if registered.extension(id).is_err() {
                crate::shipped_extensions().extension(id)?;
            }
            registry.without_extension(id);
        }
        let mut out = io::stdout();
        if self.show_dialects {
            registry.add_dialect(&tessir::builtin::DIALECT);
            writeln!(
                out,
                "Available Dialects: {}",
                registry.dialects().iter().map(|dialect| dialect.name()).collect::<Vec<_>>().join(",")
            )?;
        }
        if self.list_extensions {
            registry.describe_extensions().iter().try_for_each(|report| write!(out, "{report}"))?;
        }
        Ok((!self.show_dialects && !self.list_extensions).then_some(registry))
    }

    /// Reads each part of the input, runs `job` on it, and shows or checks the diagnostics.
    pub(crate) fn process(&self, files: &FileFlags, registry: &Registry, job: &mut Job<'_>) -> Result<(), Failure> {
        self.process_from(None, files, registry, job)
    }

    /// As [`Self::process`], with `reader` in place of the parser.
    pub(crate) fn process_from(
        &self,
        reader: Option<Reader>,
        files: &FileFlags,
        registry: &Registry,
        job: &mut Job<'_>,
    ) -> Result<(), Failure> {
        let Some(registry) = self.registry(registry)? else { return Ok(()) };
        if self.mlir_disable_threading || self.threads.is_some() {
            self.join_pool();
        }
        let mut input = Input::read(&self.input).map_err(|error| Failure::Read(self.input.clone(), error))?;
        let mut output = Output::open(files.output.as_deref().unwrap_or(Path::new("-")))?;
        let spans = input.spans(files.split_input_file.as_deref());
        let mut failed = false;
        for (index, span) in spans.iter().enumerate() {
            let chunk = input.chunk(span);
            if index > 0 {
                writeln!(output.sink(), "{}", files.output_split_marker.as_deref().unwrap_or(SPLIT_MARKER))?;
            }
            let cx = Context::try_new(&registry)?;
            cx.allow_unregistered_dialects(self.allow_unregistered_dialect);
            let mut options = ParseOptions::default();
            options.file_name = input.name.clone();
            options.first_line = chunk.first_line;
            options.implicit_module = !self.no_implicit_module;
            let mut diagnostics = Vec::new();
            let start = Instant::now();
            let explain = |error| match crate::foreign::explain(input.text()).filter(|_| !files.verify_diagnostics) {
                Some(cause) => Failure::Foreign(input.name.clone(), cause),
                None => Failure::Diagnostic(error),
            };
            let parse = || Module::parse_with(&cx, chunk.text, &options).map_err(explain);
            let parsed = reader.map_or_else(parse, |read| read(&cx, &input));
            if parsed.is_ok() && index + 1 == spans.len() && !files.verify_diagnostics {
                input.release();
            }
            let render = |diagnostic: &Diagnostic| {
                tessir::render(&cx, diagnostic).with_source(&input.name, input.text()).to_string()
            };
            let show = |diagnostic: &Diagnostic| _ = io::stderr().write_all(render(diagnostic).as_bytes());
            let status = parsed.and_then(|mut module| {
                let status = job(Work {
                    module: &mut module,
                    reading_time: start.elapsed(),
                    diagnostics: &mut diagnostics,
                    sink: output.sink(),
                    #[cfg(feature = "llvm")]
                    fail: &|error| {
                        show(&error);
                        std::process::exit(1)
                    },
                });
                if index + 1 == spans.len() {
                    // The process is about to end, which frees the memory far sooner.
                    std::mem::forget(module);
                }
                status
            });
            match status {
                Err(Failure::Diagnostic(error)) => diagnostics.push(error),
                other => other?,
            }
            if files.verify_diagnostics {
                diagnostics = crate::expect::mismatches(&cx, &input.name, input.chunk(span), &diagnostics);
            }
            failed |= diagnostics.iter().any(|diagnostic| diagnostic.severity() == tessir::Severity::Error);
            for (position, diagnostic) in diagnostics.iter().enumerate() {
                if position < MOST_QUOTED || diagnostic.severity() == tessir::Severity::Error {
                    show(diagnostic);
                } else {
                    _ = io::stderr().write_all(tessir::render(&cx, diagnostic).to_string().as_bytes());
                }
            }
            if self.explain_registry {
                _ = write!(io::stderr(), "{}", cx.explain());
            }
        }
        if failed { Err(Failure::Reported) } else { Ok(output.commit()?) }
    }
}
