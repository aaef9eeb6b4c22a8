//! `tessir-translate`: writes IR in another system's format.

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use tessir::Registry;
use tessir::llvm::inkwell::context::Context;

use crate::common::{self, CommonFlags, Failure, FileFlags, Work};

/// Translates MLIR to LLVM IR
#[derive(Parser)]
#[command(args_override_self = true)]
struct Flags {
    /// Translate a module of the llvm dialect to LLVM IR
    #[arg(long, required_unless_present_any = ["list_extensions", "show_dialects"], help_heading = "Translations")]
    mlir_to_llvmir: bool,
    #[command(flatten)]
    common: CommonFlags,
    #[command(flatten)]
    files: FileFlags,
}

/// Runs a `translate` tool called `name` on the process's arguments, with the given dialects and translations.
pub fn translate_main(name: &'static str, registry: &Registry) -> ExitCode {
    common::main(Flags::command().name(name), |matches| {
        let flags = Flags::from_arg_matches(matches).map_err(|error| Failure::Usage(error.to_string()))?;
        flags.common.process(&flags.files, registry, &mut |Work { module, sink, .. }| {
            let context = Context::create();
            let text = tessir::llvm::translate(module, &context)?.print_to_string();
            Ok(sink.write_all(text.to_bytes())?)
        })
    })
}
