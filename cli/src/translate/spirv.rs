//! `--serialize-spirv` and `--deserialize-spirv`.

use std::io::Write;

use tessir::spirv::SerializeOptions;
use tessir::text::PrintOptions;
use tessir::{Context, Module};

use crate::common::Failure;
use crate::input::Input;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct SpirvFlags {
    /// Write a `spirv.module` as a SPIR-V binary
    #[arg(long, group = "translation", help_heading = "Translations")]
    pub(super) serialize_spirv: bool,
    /// Read a SPIR-V binary, and print it as a `spirv.module`
    #[arg(long, group = "translation", conflicts_with = "split_input_file", help_heading = "Translations")]
    pub(super) deserialize_spirv: bool,
    /// Leave out `OpName`
    #[arg(long, help_heading = "Output of --serialize-spirv")]
    spirv_omit_names: bool,
    /// Add `OpLine`, with the location of each op
    #[arg(long, help_heading = "Output of --serialize-spirv")]
    spirv_emit_lines: bool,
    /// Print locations: what `OpLine` says, and the offset of each instruction
    #[arg(long, help_heading = "Output of --deserialize-spirv")]
    mlir_print_debuginfo: bool,
    /// Print every op in generic form
    #[arg(long, help_heading = "Output of --deserialize-spirv")]
    mlir_print_op_generic: bool,
}

pub(super) fn read(cx: &Context, input: &Input) -> Result<Module, Failure> {
    tessir::spirv::deserialize(cx, input.text()).map_err(|error| Failure::Usage(format!("{}: {error}", input.name)))
}

impl SpirvFlags {
    pub(super) fn write(&self, module: &Module, sink: &mut dyn Write) -> Result<(), Failure> {
        let mut options = SerializeOptions::default();
        options.names = !self.spirv_omit_names;
        options.lines = self.spirv_emit_lines;
        let words = tessir::spirv::serialize(module, &options)?;
        Ok(sink.write_all(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?)
    }

    pub(super) fn print(&self, module: &Module, sink: &mut (dyn Write + Send)) -> Result<(), Failure> {
        let mut options = PrintOptions::default();
        options.debug_info = self.mlir_print_debuginfo;
        options.generic = self.mlir_print_op_generic;
        Ok(module.write(&options, sink)?)
    }
}
