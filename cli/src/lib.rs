//! `tessir-opt`, `tessir-translate` and `tessir-run`, as functions that a tool with dialects of its own can call.

mod common;
mod expect;
mod input;
mod opt;
mod output;
mod render;

pub use opt::opt_main;

/// Every extension that Tessir ships, whether or not a tool registers it.
fn shipped_extensions() -> tessir::Registry {
    tessir::all_extensions()
}
