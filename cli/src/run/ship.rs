//! `--emit-library`: writes a shared library and its C header, and runs nothing.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use tessir::Module;
use tessir::jit::{OptLevel, SharedLibrary};
use tessir::llvm::native::Machine;

use super::progress::{Progress, Stage};
use super::{Flags, locate};
use crate::common::Failure;
use crate::output::Output;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct ShipFlags {
    /// Do not run; write a shared library, and a C header beside it, for the function of -e or else each public one
    #[arg(long, value_name = "FILE", help_heading = "Shipping",
        conflicts_with_all = ["inputs", "outputs", "benchmark", "profile", "shared_libs", "gpu", "entry_point_result"])]
    pub(super) emit_library: Option<PathBuf>,
    /// What the library's C names start with [default: `model` for `libmodel.so`]
    #[arg(long, value_name = "NAME", requires = "emit_library", help_heading = "Shipping")]
    prefix: Option<String>,
    /// The CPU that the library is for, such as `x86-64-v3` [default: this machine's]
    #[arg(long, alias = "mcpu", requires = "emit_library", help_heading = "Shipping")]
    cpu: Option<String>,
}

/// Compiles `module` to the library at `path`.
pub(super) fn write(flags: &Flags, path: &Path, module: &mut Module, start: Instant) -> Result<(), Failure> {
    let file_name = path.file_name().unwrap_or_default();
    let name = file_name.to_string_lossy();
    // The linker would take such a name for an option, or for a file of options.
    let is_plain = !name.starts_with(['-', '@']);
    let Some((stem, _)) = name.rsplit_once(".so").filter(|(_, version)| is_plain && is_version(version)) else {
        return Err(Failure::Usage(format!(
            "'{}' is no name for a library; use one like 'libmodel.so'",
            path.display()
        )));
    };
    let prefix = flags.ship.prefix.as_deref().unwrap_or(stem.strip_prefix("lib").unwrap_or(stem));
    if !SharedLibrary::is_prefix(prefix) {
        return Err(Failure::Usage(format!(
            "C names cannot start with '{prefix}'; give --prefix a letter and then letters, digits and '_'"
        )));
    }
    let level = [OptLevel::O0, OptLevel::O1, OptLevel::O2, OptLevel::O3][usize::from(flags.level.unwrap_or(2))];
    let machine = Machine::new("", flags.ship.cpu.as_deref().unwrap_or("native"), "", level);
    let machine = machine.map_err(|error| Failure::Usage(error.to_string()))?;
    let mut library_output = Output::open(path)?;
    let mut header_output = Output::open(&path.with_file_name(format!("{stem}.h")))?;

    let progress = Progress::start(start);
    progress.enter(Stage::Generating);
    let function = flags.names_entry_point.then_some(&*flags.entry_point);
    let library = SharedLibrary { prefix, file_name, function, machine: &machine };
    let (header, mut file) = library.compile(module, |module, error| locate(module, &error))?;
    io::copy(&mut file, library_output.sink())?;
    header_output.sink().write_all(header.as_bytes())?;
    library_output.commit()?;
    Ok(header_output.commit()?)
}

/// Whether `text` is empty, or like the `.1.2` after `.so`.
fn is_version(text: &str) -> bool {
    text.is_empty() || text.starts_with('.') && text.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit())
}
