//! `tessir-opt`, `tessir-translate` and `tessir-run`, as functions that a tool with dialects of its own can call.

mod common;
mod expect;
mod foreign;
mod input;
mod opt;
mod output;
#[cfg(feature = "llvm")]
mod run;
mod translate;

pub use opt::opt_main;
#[cfg(feature = "llvm")]
pub use run::run_main;
pub use translate::translate_main;

/// Every extension that Tessir ships, whether or not a tool registers it. Translations are named without their code,
/// which would link LLVM into every tool.
fn shipped_extensions() -> tessir::Registry {
    let mut registry = tessir::all_extensions();
    for &id in tessir::dialects::llvm::TRANSLATION_IDS {
        registry.add_extension(tessir::Extension::new(id));
    }
    registry
}
