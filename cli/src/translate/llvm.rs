//! `--mlir-to-llvmir`, and what LLVM makes of its result.

use std::mem::ManuallyDrop;

use clap::ValueEnum;
use tessir::llvm::inkwell::context::Context;
use tessir::llvm::jit::OptLevel;
use tessir::llvm::native::{Format, Machine};

use crate::common::Failure;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Emit {
    /// The text of LLVM IR
    Llvm,
    /// LLVM's bitcode
    Bc,
    /// Assembly code
    Asm,
    /// An object file
    Obj,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output of --mlir-to-llvmir")]
pub(super) struct NativeFlags {
    /// Translate a module of the llvm dialect to LLVM IR
    #[arg(long, group = "translation", help_heading = "Translations")]
    pub(super) mlir_to_llvmir: bool,
    /// What to write
    #[arg(long, value_enum, default_value = "llvm")]
    emit: Emit,
    /// The target triple [default: the module's `llvm.target_triple`, or else this machine's]
    #[arg(long, alias = "mtriple")]
    triple: Option<String>,
    /// The CPU, or `native` [default: the triple's most general]
    #[arg(long, alias = "mcpu")]
    cpu: Option<String>,
    /// The CPU's features to switch on or off, as in `+avx2,-fma`
    #[arg(long, alias = "mattr", allow_hyphen_values = true)]
    features: Option<String>,
    /// How hard LLVM optimises, from 0 to 3 [default: 0]
    #[arg(long, value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(..=3))]
    opt_level: Option<u8>,
}

impl NativeFlags {
    pub(super) fn write(&self, module: &tessir::Module, sink: &mut dyn std::io::Write) -> Result<(), Failure> {
        let names = [&self.triple, &self.cpu, &self.features].map(Option::as_deref);
        let format = match self.emit {
            Emit::Llvm | Emit::Bc if names == [None; 3] && self.opt_level.is_none() => {
                return self.write_portable(module, sink);
            }
            Emit::Llvm => Format::Text,
            Emit::Bc => Format::Bitcode,
            Emit::Asm => Format::Assembly,
            Emit::Obj => Format::Object,
        };
        let ir = module.ir();
        let own = module.op().attr(ir, "llvm.target_triple").and_then(|triple| Some(triple.as_string(ir)?.text(ir)));
        let [triple, cpu, features] = [names[0].or(own.as_deref()), names[1], names[2]].map(Option::unwrap_or_default);
        let level = [OptLevel::O0, OptLevel::O1, OptLevel::O2, OptLevel::O3][usize::from(self.opt_level.unwrap_or(0))];
        let machine = Machine::new(triple, cpu, features, level).map_err(|error| Failure::Usage(error.to_string()))?;
        Ok(sink.write_all(&machine.compile(module, format)?)?)
    }

    /// Writes LLVM IR for the target that the module names, if any.
    fn write_portable(&self, module: &tessir::Module, sink: &mut dyn std::io::Write) -> Result<(), Failure> {
        // Freeing a large module is slow, and the process is about to end.
        let context = ManuallyDrop::new(Context::create());
        let translated = ManuallyDrop::new(tessir::llvm::translate(module, &context)?);
        Ok(match self.emit {
            Emit::Bc => sink.write_all(&tessir::llvm::native::bitcode_of(&translated)),
            _ => tessir::llvm::write_text(&translated, sink),
        }?)
    }
}
