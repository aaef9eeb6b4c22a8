//! `tessir-opt`: reads IR, runs passes on it, and prints it.

mod inspect;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, CommandFactory, FromArgMatches, Parser};
use tessir::bytecode::{BytecodeOptions, NEWEST_VERSION};
use tessir::pass::{PipelineError, Report};
use tessir::text::{ParseOptions, PrintOptions};
use tessir::{Diagnostic, Module, Pass, PassDef, PassManager, Pipeline, Registry};

use crate::common::{self, CommonFlags, Failure, FileFlags, Work};
use crate::output::Output;

/// Reads MLIR, runs passes on it, and prints it
#[derive(Parser)]
#[command(args_override_self = true)]
struct Flags {
    #[command(flatten)]
    common: CommonFlags,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    print: PrintFlags,
    /// The passes to run, as in `builtin.module(func.func(canonicalize,cse))`
    #[arg(long, short = 'p', value_name = "PIPELINE", help_heading = "Pipeline")]
    pass_pipeline: Option<String>,
    /// Verify the IR after each pass
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_value = "true",
        default_missing_value = "true",
        value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true, action = ArgAction::Set,
        help_heading = "Pipeline")]
    verify_each: bool,
    /// Let passes take a function's memref arguments to overlap neither one another nor a global
    #[arg(long, help_heading = "Pipeline")]
    assume_distinct_arguments: bool,
    /// A file that defines further dialects, in the `irdl` dialect
    #[arg(long, value_name = "FILE", help_heading = "Registry")]
    irdl_file: Option<std::path::PathBuf>,
    /// Print the pipeline to standard error before running it
    #[arg(long, help_heading = "Pipeline")]
    dump_pass_pipeline: bool,
    /// List the passes with their options, and stop
    #[arg(long, help_heading = "Pipeline")]
    list_passes: bool,
    /// List the canonicalization patterns of each op, and stop
    #[arg(long, help_heading = "Pipeline")]
    list_patterns: bool,
    /// Check that the input reads back the same from both its custom and its generic form
    #[arg(long, help_heading = "Pipeline")]
    verify_roundtrip: bool,
    /// If a pass fails, write the input with the pipeline to this file
    #[arg(long, value_name = "FILE", help_heading = "Pipeline")]
    mlir_pass_pipeline_crash_reproducer: Option<PathBuf>,
    /// Run the pipeline that the input carries, as a reproducer does
    #[arg(long, help_heading = "Pipeline")]
    run_reproducer: bool,
    #[command(flatten)]
    inspect: inspect::InspectFlags,
}

#[derive(Args)]
#[command(about = None, long_about = None, next_help_heading = "Output")]
struct PrintFlags {
    /// Print every op in the generic form
    #[arg(long)]
    mlir_print_op_generic: bool,
    /// Print locations
    #[arg(long)]
    mlir_print_debuginfo: bool,
    /// Print types and attributes in place, without aliases
    #[arg(long)]
    mlir_print_local_scope: bool,
    /// Name values after their name locations
    #[arg(long)]
    mlir_use_nameloc_as_prefix: bool,
    /// Leave out the contents of constants that have more than N elements
    #[arg(long, value_name = "N")]
    mlir_elide_elementsattrs_if_larger: Option<usize>,
    /// Write bytecode instead of text
    #[arg(long)]
    emit_bytecode: bool,
    /// The version of the bytecode [default: the newest]
    #[arg(long, value_name = "N", requires = "emit_bytecode",
        value_parser = clap::value_parser!(u64).range(..=NEWEST_VERSION))]
    emit_bytecode_version: Option<u64>,
}

impl PrintFlags {
    fn options(&self) -> PrintOptions {
        let mut options = PrintOptions::default();
        options.generic = self.mlir_print_op_generic;
        options.debug_info = self.mlir_print_debuginfo;
        options.local_scope = self.mlir_print_local_scope;
        options.name_loc_as_prefix = self.mlir_use_nameloc_as_prefix;
        options.elide_elements_above = self.mlir_elide_elementsattrs_if_larger;
        options
    }
}

/// Runs an `opt` tool called `name` on the process's arguments, with the given dialects, extensions and passes.
pub fn opt_main(name: &'static str, registry: &Registry, passes: &[&PassDef]) -> ExitCode {
    common::main(command(name, passes), |matches| {
        let flags = Flags::from_arg_matches(matches).map_err(|error| Failure::Usage(error.to_string()))?;
        if flags.list_passes {
            return list_passes(passes);
        }
        let extended = flags.irdl_file.as_deref().map(|path| with_definitions(registry, path)).transpose()?;
        let registry = extended.as_ref().unwrap_or(registry);
        if flags.list_patterns {
            return list_patterns(registry);
        }
        let mut manager = PassManager::new(pipeline(&flags, matches, passes)?);
        manager.named_passes = passes.iter().map(|&&pass| pass).collect();
        let options = flags.print.options();
        manager.verify_each = flags.verify_each;
        manager.timing = flags.inspect.mlir_timing;
        manager.dumps = flags.inspect.dumps(&options);
        manager.statistics = flags.inspect.mlir_pass_statistics;
        manager.assume_distinct_arguments = flags.assume_distinct_arguments;
        for name in flags.inspect.named_passes() {
            Pipeline::parse(&format!("any({name})"), passes).map_err(explain)?;
        }
        flags.common.process(&flags.files, registry, &mut |work| {
            let mut manager = manager.clone();
            if flags.run_reproducer && !manager.adopt_reproducer(work.module, passes).map_err(explain)? {
                return Err(Failure::Usage(
                    "--run-reproducer needs an input with an `mlir_reproducer` resource".into(),
                ));
            }
            optimise(&flags, &manager, &options, work)
        })
    })
}

/// `registry` with the dialects that the file at `path` defines.
fn with_definitions(registry: &Registry, path: &std::path::Path) -> Result<Registry, Failure> {
    let text = std::fs::read(path).map_err(|error| Failure::Read(path.into(), error))?;
    let mut extended = registry.clone();
    let cx = tessir::Context::try_new(extended.add_dialect(&tessir::dialects::irdl::DIALECT))?;
    let mut options = tessir::text::ParseOptions::default();
    options.file_name = path.display().to_string();
    let loaded =
        Module::parse_with(&cx, &text, &options).and_then(|module| tessir::passes::transform::irdl::load(&module));
    let defined = loaded.map_err(|error| {
        _ = write!(std::io::stderr(), "{}", tessir::render(&cx, &error).with_source(&options.file_name, &text));
        Failure::Reported
    })?;
    extended.append(&defined).check()?;
    Ok(extended)
}

fn optimise(flags: &Flags, manager: &PassManager, options: &PrintOptions, work: Work<'_>) -> Result<(), Failure> {
    let Work { module, reading_time, diagnostics, sink, .. } = work;
    let mut log = std::io::stderr();
    if flags.verify_roundtrip {
        verify_roundtrip(module)?;
    }
    if flags.dump_pass_pipeline {
        writeln!(log, "{}", manager.pipeline)?;
    }
    let reproducer = flags.mlir_pass_pipeline_crash_reproducer.as_ref().map(|path| (path, manager.reproducer(module)));
    let mut report = Report::default();
    let start = Instant::now();
    let status = if manager.pipeline.is_empty() { Ok(()) } else { manager.run_reporting(module, &mut report) };
    let pipeline_time = start.elapsed();
    diagnostics.append(&mut report.diagnostics);
    log.write_all(&report.dumps)?;
    if let (Err(error), Some((path, reproducer))) = (&status, reproducer) {
        let mut output = Output::open(path)?;
        let mut options = PrintOptions::default();
        options.debug_info = true;
        reproducer.write(&options, output.sink())?;
        output.commit()?;
        let note = format!("`--run-reproducer {}` repeats this", path.display());
        return Err(error.clone().with_note(error.location(), note).into());
    }
    status?;
    if flags.print.emit_bytecode {
        let mut options = BytecodeOptions::default();
        options.version = flags.print.emit_bytecode_version.unwrap_or(options.version);
        module.write_bytecode(&options, sink)?;
    } else {
        module.write(options, sink)?;
        sink.write_all(b"\n")?;
    }
    if flags.inspect.mlir_pass_statistics {
        write!(log, "{}", inspect::statistics(&report))?;
    }
    if flags.inspect.mlir_timing {
        write!(log, "{}", inspect::timing([reading_time, pipeline_time, start.elapsed() - pipeline_time], &report))?;
    }
    Ok(())
}

fn verify_roundtrip(module: &Module) -> Result<(), Failure> {
    let print = |module: &Module, generic| {
        let mut options = PrintOptions::default();
        let mut text = Vec::new();
        options.generic = generic;
        module.write(&options, &mut text).map(|()| text)
    };
    let expected = print(module, true)?;
    let mut options = ParseOptions::default();
    options.implicit_module = false;
    for (generic, form) in [(false, "custom"), (true, "generic")] {
        let fault = match Module::parse_with(module.ir(), &print(module, generic)?, &options) {
            Ok(reread) if print(&reread, true)? == expected => continue,
            Ok(_) => "reads back as other IR".into(),
            Err(error) => format!("does not read back: {error}"),
        };
        return Err(Diagnostic::error(
            module.op().location(module.ir()),
            format!("the {form} form of the input {fault}"),
        )
        .into());
    }
    Ok(())
}

/// The error for a pass that the tool lacks, if MLIR has it.
pub(crate) fn missing_mlir_pass(name: &str) -> Option<Failure> {
    let name = name.split('=').next()?;
    include_str!("mlir_passes.txt").split_whitespace().any(|known| known == name).then(|| {
        Failure::Usage(format!(
            "'{name}' is a pass of MLIR that this tool does not have; --list-passes shows those that it has"
        ))
    })
}

fn explain(error: PipelineError) -> Failure {
    let missing = if let PipelineError::UnknownPass { name, .. } = &error { missing_mlir_pass(name) } else { None };
    missing.unwrap_or_else(|| error.into())
}

fn command(name: &'static str, passes: &[&PassDef]) -> Command {
    let mut sorted = passes.to_vec();
    sorted.sort_by_key(|pass| pass.name());
    Flags::command().name(name).args(sorted.into_iter().map(|pass| {
        let flag =
            Arg::new(pass.name()).long(pass.name()).help(pass.summary()).help_heading("Passes").value_name("OPTIONS");
        flag.action(ArgAction::Append).num_args(0..=1).require_equals(true).default_missing_value("")
    }))
}

/// The pipeline that `--pass-pipeline` spells out, or that the passes' flags make in their order.
fn pipeline(flags: &Flags, matches: &ArgMatches, passes: &[&PassDef]) -> Result<Pipeline, Failure> {
    let mut given = Vec::new();
    for &pass in passes {
        let positions = matches.indices_of(pass.name());
        let options = matches.get_many::<String>(pass.name());
        given.extend(
            positions
                .into_iter()
                .flatten()
                .zip(options.into_iter().flatten())
                .map(|(position, options)| (position, pass, options)),
        );
    }
    given.sort_by_key(|flag| flag.0);
    match &flags.pass_pipeline {
        Some(_) if !given.is_empty() => {
            Err(Failure::Usage("give passes either as flags or in --pass-pipeline, not both".into()))
        }
        Some(text) => Ok(Pipeline::parse(text, passes).map_err(explain)?),
        None => {
            let mut pipeline = flags.common.top_level_op().map_or_else(Pipeline::new, Pipeline::on);
            for (_, pass, options) in given {
                pipeline.add(Pass::with_options_among(pass, options, passes)?);
            }
            Ok(pipeline)
        }
    }
}

fn list_patterns(registry: &Registry) -> Result<(), Failure> {
    let refuse = |error: tessir::RegistryError| Failure::Usage(error.to_string());
    let cx = tessir::Context::try_new(registry).map_err(refuse)?;
    registry.dialects().into_iter().try_for_each(|dialect| cx.load(dialect)).map_err(refuse)?;
    let view = cx.base_view();
    let mut ops: Vec<_> = view.ops().collect();
    ops.sort_by_key(|op| op.name());
    let mut out = std::io::stdout().lock();
    for op in ops {
        let names: Vec<_> = view.pattern_names(op).collect();
        if !names.is_empty() {
            writeln!(out, "{}: {}", op.name(), names.join(", "))?;
        }
    }
    Ok(())
}

fn list_passes(passes: &[&PassDef]) -> Result<(), Failure> {
    let mut out = std::io::stdout().lock();
    let mut sorted = passes.to_vec();
    sorted.sort_by_key(|pass| pass.name());
    for pass in sorted {
        writeln!(out, "--{:<40} {}", pass.name(), pass.summary())?;
        for option in pass.declared_options() {
            writeln!(out, "    {:<38} {}", format!("{}={}", option.name(), option.default_text()), option.help())?;
        }
    }
    Ok(())
}
