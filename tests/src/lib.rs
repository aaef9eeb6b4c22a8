//! What Tessir's file tests, differential tests and benchmarks share.
//!
//! The tests in `tools/` start the command-line tools. They are targets of the `tessir-cli` package, because Cargo
//! builds a package's binaries before its tests.

pub mod file_test;
pub mod follower;
pub mod generate;
pub mod gpu;
pub mod mlir;
pub mod store;
pub mod tool;

/// Succeeds if two texts are equal, and else returns the start of their difference.
pub fn compare(what: &str, expected: &str, found: &str) -> Result<(), String> {
    if expected == found {
        return Ok(());
    }
    let diff = similar::TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(expected, found);
    let diff = diff.unified_diff().header("expected", "found").to_string();
    Err(format!("{what} differs:\n{}", diff.split_inclusive('\n').take(60).collect::<String>()))
}
