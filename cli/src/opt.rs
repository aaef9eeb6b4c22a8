//! `tessir-opt`: reads IR, runs passes on it, and prints it.

use std::io::Write;
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, CommandFactory, FromArgMatches, Parser};
use tessir::text::PrintOptions;
use tessir::{Pass, PassDef, PassManager, Pipeline, Registry, Report};

use crate::common::{self, CommonFlags, Failure, FileFlags};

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
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_value = "true", default_missing_value = "true",
        value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true, action = ArgAction::Set, help_heading = "Pipeline")]
    verify_each: bool,
    /// Print the pipeline to standard error before running it
    #[arg(long, help_heading = "Pipeline")]
    dump_pass_pipeline: bool,
    /// List the passes with their options, and stop
    #[arg(long, help_heading = "Pipeline")]
    list_passes: bool,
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
        let mut manager = PassManager::new(pipeline(&flags, matches, passes)?);
        manager.verify_each = flags.verify_each;
        if flags.dump_pass_pipeline {
            writeln!(std::io::stderr(), "{}", manager.pipeline)?;
        }
        let options = flags.print.options();
        flags.common.process(&flags.files, registry, &mut |module, diagnostics, sink| {
            if !manager.pipeline.is_empty() {
                let mut report = Report::default();
                let status = manager.run_reporting(module, &mut report);
                diagnostics.append(&mut report.diagnostics);
                status?;
            }
            module.write(&options, sink)?;
            Ok(sink.write_all(b"\n")?)
        })
    })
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
        let (positions, options) = (matches.indices_of(pass.name()), matches.get_many::<String>(pass.name()));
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
        Some(text) => Ok(Pipeline::parse(text, passes)?),
        None => {
            let mut pipeline = flags.common.top_level_op().map_or_else(Pipeline::new, Pipeline::on);
            for (_, pass, options) in given {
                pipeline.add(Pass::with_options(pass, options)?);
            }
            Ok(pipeline)
        }
    }
}

fn list_passes(passes: &[&PassDef]) -> Result<(), Failure> {
    let (mut out, mut sorted) = (std::io::stdout().lock(), passes.to_vec());
    sorted.sort_by_key(|pass| pass.name());
    for pass in sorted {
        writeln!(out, "--{:<40} {}", pass.name(), pass.summary())?;
        for option in pass.declared_options() {
            writeln!(out, "    {:<38} {}", format!("{}={}", option.name(), option.default_text()), option.help())?;
        }
    }
    Ok(())
}
