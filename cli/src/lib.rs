//! `tessir-opt`, `tessir-translate` and `tessir-run`, as functions that a tool with dialects of its own can call.

mod common;
mod expect;
mod foreign;
mod input;
mod memory;
mod opt;
mod output;
#[cfg(feature = "llvm")]
mod run;
mod signals;
mod staged;
mod translate;

pub use opt::opt_main;
#[cfg(feature = "llvm")]
pub use run::run_main;
pub use translate::translate_main;

/// Every extension that Tessir ships, whether or not a tool registers it. Translations and targets are named without
/// their code, which would link LLVM into every tool.
fn shipped_extensions() -> tessir::Registry {
    use tessir::dialects::{llvm, nvvm, rocdl};
    let mut registry = tessir::all_extensions();
    for &id in llvm::TRANSLATION_IDS.iter().chain(&[nvvm::TARGET_EXTENSION, rocdl::TARGET_EXTENSION]) {
        registry.add_extension(tessir::Extension::new(id));
    }
    registry
}
