//! MLIR 22's own tools, as the source of right answers. `./x setup` installs them.

use std::process::Command;

use crate::tool;

/// The program that `tessir-opt` is held against.
pub const OPT: &str = "mlir-opt-22";

/// Passes that lower a generated program to the LLVM dialect, in MLIR and in Tessir.
pub const LOWER: &[&str] = &[
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--arith-expand",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
];

/// Returns what `mlir-opt` makes of `text`.
pub fn opt(text: &str, flags: &[&str]) -> Result<String, String> {
    tool::output(Command::new(OPT).args(flags), text)
}

/// Returns what `@main` of a module in the LLVM dialect prints, without addresses. `flags` go to `mlir-runner`.
pub fn run_lowered(text: &str, flags: &[&str]) -> Result<String, String> {
    let folder = tool::output(Command::new("llvm-config-22").arg("--libdir"), "")?;
    let libraries = ["c_runner", "runner"].map(|name| format!("{}/libmlir_{name}_utils.so.22.1", folder.trim()));
    let mut runner = Command::new("mlir-runner-22");
    runner.args(flags).arg("--entry-point-result=void").arg(format!("--shared-libs={}", libraries.join(",")));
    tool::output(&mut runner, text).map(|printed| tool::without_addresses(&printed))
}

/// Returns what `@main` prints once MLIR has lowered it, without addresses.
pub fn run(text: &str) -> Result<String, String> {
    run_lowered(&opt(text, LOWER)?, &[])
}
