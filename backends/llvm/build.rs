//! Compiles the C++ shim, and links LLVM 22 statically: the JIT, the optimiser, and the host, NVPTX and AMDGPU targets.
//!
//! `llvm-sys` can link LLVM too, but it copies every archive of every target into its own library, and needs Polly.
//! Here the linker reads the archives where they are installed.

use std::env;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

/// Names the folder that holds `bin/llvm-config`, as it does for `llvm-sys`.
const PREFIX: &str = "LLVM_SYS_221_PREFIX";
const SHIM: &str = "src/translate/shim.cpp";
const COMPONENTS: &[&str] = &["orcjit", "passes", "irreader", "bitwriter", "linker", "native", "nvptx", "amdgpu"];

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed={SHIM}");
    println!("cargo::rerun-if-env-changed={PREFIX}");
    match link() {
        Ok(()) => ExitCode::SUCCESS,
        Err(problem) => {
            eprintln!("error: {problem}");
            eprintln!(
                "Install LLVM 22 and a C++ compiler; on Debian and Ubuntu: apt install llvm-22-dev g++ libzstd-dev \
                 zlib1g-dev"
            );
            eprintln!("If LLVM 22 is installed elsewhere, set {PREFIX} to the folder that holds its `bin`.");
            eprintln!("To build the tools without the LLVM back end, add --no-default-features.");
            ExitCode::FAILURE
        }
    }
}

fn link() -> Result<(), String> {
    let candidates = match env::var_os(PREFIX) {
        Some(prefix) => vec![PathBuf::from(prefix).join("bin/llvm-config")],
        None => vec!["llvm-config-22".into(), "llvm-config".into()],
    };
    let config = candidates
        .iter()
        .find(|config| output(Command::new(config).arg("--version")).is_ok_and(|version| version.starts_with("22.")))
        .ok_or("found no llvm-config of LLVM 22")?;
    let ask = |flag: &str| output(Command::new(config).args(["--link-static", flag]).args(COMPONENTS));

    let mut shim = cc::Build::new();
    for flag in output(Command::new(config).arg("--cxxflags"))?.split_whitespace() {
        shim.flag(flag);
    }
    shim.cpp(true).cpp_link_stdlib(None).warnings(false).define("NDEBUG", None).file(SHIM);
    shim.try_compile("tessir_shim").map_err(|error| format!("cannot compile {SHIM}: {error}"))?;

    println!("cargo::rustc-link-search=native={}", output(Command::new(config).arg("--libdir"))?);
    // As `dylib`, an archive follows all Rust crates on the link line, where GNU ld needs it for `inkwell`'s calls.
    for archive in ask("--libnames")?.split_whitespace() {
        println!("cargo::rustc-link-lib=dylib:+verbatim={archive}");
    }
    // Z3, the only library that is listed by path, serves a part of LLVM that Tessir does not call.
    let system = output(Command::new(config).args(["--link-static", "--system-libs"]))?;
    for library in system.split_whitespace().filter_map(|flag| flag.strip_prefix("-l")).chain(["stdc++"]) {
        println!("cargo::rustc-link-lib=dylib={library}");
    }
    Ok(())
}

fn output(command: &mut Command) -> Result<String, String> {
    let done = command.output().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if !done.status.success() {
        return Err(format!("{command:?} failed: {}", String::from_utf8_lossy(&done.stderr)));
    }
    Ok(String::from_utf8_lossy(&done.stdout).trim().to_owned())
}
