//! Runs LLVM IR through the JIT.
//!
//! Programs print through C's streams, which a test harness cannot capture. So this binary also serves as a runner:
//! `jit --run-file FILE LIBRARY...` runs one program, and tests of output start it as a child.
#![allow(unsafe_code)]

mod errors;
mod helpers;
mod programs;

use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::{env, fs};

use libtest_mimic::{Arguments, Trial};
use tessir_llvm::inkwell::context::Context;
use tessir_llvm::inkwell::memory_buffer::MemoryBuffer;
use tessir_llvm::jit::{Error, OptLevel, Program, Value};

const LEVELS: [OptLevel; 4] = [OptLevel::O0, OptLevel::O1, OptLevel::O2, OptLevel::O3];

type Test = (&'static str, fn());

macro_rules! tests {
    ($($name:ident),* $(,)?) => {
        pub const TESTS: &[$crate::Test] = &[$((stringify!($name), $name)),*];
    };
}
use tests;

fn main() -> ExitCode {
    if let [_, flag, file, libraries @ ..] = &env::args_os().map(PathBuf::from).collect::<Vec<_>>()[..]
        && flag == "--run-file"
    {
        let outcome = run_at(&fs::read_to_string(file).unwrap(), OptLevel::O0, libraries);
        return outcome.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |_| ExitCode::SUCCESS);
    }
    let trials = [errors::TESTS, helpers::TESTS, programs::TESTS].concat().into_iter().map(|(name, test)| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn compile(text: &str, entry: &str, level: OptLevel) -> Result<Program, Error> {
    let context = Context::create();
    let buffer = MemoryBuffer::create_from_memory_range_copy(text.as_bytes(), "test");
    let module = context.create_module_from_ir(buffer).unwrap_or_else(|message| panic!("{}", message.to_string()));
    Program::compile(&module, entry, level)
}

fn run_at(text: &str, level: OptLevel, libraries: &[PathBuf]) -> Result<Value, Error> {
    // SAFETY: The tests' programs have defined behaviour.
    unsafe { compile(text, "main", level)?.run(libraries) }
}

fn run(text: &str) -> Result<Value, Error> {
    run_at(text, OptLevel::O0, &[])
}

/// Returns the exit status, standard output and standard error of a child, without the addresses of memrefs.
fn run_in_child(text: &str, libraries: &[PathBuf]) -> (Option<i32>, String, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    let mut child = Command::new(env::current_exe().unwrap());
    let done = child.arg("--run-file").arg(file.path()).args(libraries).output().unwrap();
    let tidy = |bytes: Vec<u8>| {
        let text = String::from_utf8(bytes).unwrap();
        let mut parts = text.split("base@ = 0x");
        let first = parts.next().unwrap().to_owned();
        parts.fold(first, |all, part| all + "base@" + part.trim_start_matches(|c: char| c.is_ascii_hexdigit()))
    };
    (done.status.code(), tidy(done.stdout), tidy(done.stderr))
}

/// Finds one of MLIR's own run-time libraries.
fn mlir_library(name: &str) -> PathBuf {
    let folder = Command::new("llvm-config-22").arg("--libdir").output().expect("`./x setup` installs LLVM").stdout;
    PathBuf::from(String::from_utf8(folder).unwrap().trim()).join(format!("libmlir_{name}.so.22.1"))
}
