//! `tessir-translate`: writes IR in another system's format, or reads it from one.

#[cfg(feature = "llvm")]
mod llvm;
mod spirv;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use tessir::Registry;

use crate::common::{self, CommonFlags, Failure, FileFlags, Work};

/// Translates MLIR to LLVM IR, and to and from SPIR-V
#[derive(Parser)]
#[command(args_override_self = true)]
struct Flags {
    #[cfg(feature = "llvm")]
    #[command(flatten)]
    native: llvm::NativeFlags,
    #[command(flatten)]
    spirv: spirv::SpirvFlags,
    #[command(flatten)]
    common: CommonFlags,
    #[command(flatten)]
    files: FileFlags,
}

/// Runs a `translate` tool called `name` on the process's arguments, with the given dialects and translations.
pub fn translate_main(name: &'static str, registry: &Registry) -> ExitCode {
    common::main(Flags::command().name(name), |matches| {
        let flags = Flags::from_arg_matches(matches).map_err(|error| Failure::Usage(error.to_string()))?;
        let Flags { spirv, common, files, .. } = &flags;
        if spirv.deserialize_spirv {
            return common.process_from(Some(spirv::read), files, registry, &mut |Work { module, sink, .. }| {
                spirv.print(module, sink)
            });
        }
        #[cfg(feature = "llvm")]
        if flags.native.mlir_to_llvmir {
            return common.process(files, registry, &mut |Work { module, sink, .. }| flags.native.write(module, sink));
        }
        if !spirv.serialize_spirv && !matches.get_flag("list_extensions") && !matches.get_flag("show_dialects") {
            let llvm = if cfg!(feature = "llvm") { "--mlir-to-llvmir, " } else { "" };
            return Err(Failure::Usage(format!(
                "choose a translation: {llvm}--serialize-spirv or --deserialize-spirv"
            )));
        }
        common.process(files, registry, &mut |Work { module, sink, .. }| spirv.write(module, sink))
    })
}
