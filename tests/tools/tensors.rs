//! Generated tensor programs print the right answer however they are bufferized, and free what they allocate.
//!
//! `TESSIR_SEEDS=N` tries more. `cargo run -p tessir-tests --bin generate -- --tensors SEED 4 12` prints a program.

use std::env;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use tessir_tests::generate::{TensorProgram, tensor_program};
use tessir_tests::{compare, tool};

const STATEMENTS: usize = 12;

/// What comes before `tessir-run`, which lowers whatever is left.
const PIPELINES: [&[&str]; 5] = [
    &["--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops"],
    &["--inline", "--canonicalize", "--cse", "--loop-invariant-code-motion", "--loop-invariant-subset-hoisting"],
    &["--eliminate-empty-tensors", "--linalg-generalize-named-ops", "--linalg-fuse-elementwise-ops"],
    &["--one-shot-bufferize=bufferize-function-boundaries copy-before-write"],
    &["--fold-tensor-subset-ops", "--canonicalize", "--one-shot-bufferize=allow-return-allocs-from-loops"],
];

/// Counts the buffers that are alive, in place of the allocator that `use-generic-functions` calls.
const COUNTER: &str = r#"
  llvm.mlir.global internal @alive(0 : i64) : i64
  llvm.func @malloc(i64) -> !llvm.ptr
  llvm.func @free(!llvm.ptr)
  llvm.func @count(%change: i64) -> i64 {
    %place = llvm.mlir.addressof @alive : !llvm.ptr
    %old = llvm.load %place : !llvm.ptr -> i64
    %new = llvm.add %old, %change : i64
    llvm.store %new, %place : i64, !llvm.ptr
    llvm.return %new : i64
  }
  llvm.func @_mlir_memref_to_llvm_alloc(%size: i64) -> !llvm.ptr {
    %one = llvm.mlir.constant(1) : i64
    %0 = llvm.call @count(%one) : (i64) -> i64
    %1 = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
    llvm.return %1 : !llvm.ptr
  }
  llvm.func @_mlir_memref_to_llvm_free(%memory: !llvm.ptr) {
    %less = llvm.mlir.constant(-1) : i64
    %0 = llvm.call @count(%less) : (i64) -> i64
    llvm.call @free(%memory) : (!llvm.ptr) -> ()
    llvm.return
  }
  func.func @counted() -> i64 {
    call @main() : () -> ()
    %none = llvm.mlir.constant(0) : i64
    %0 = llvm.call @count(%none) : (i64) -> i64
    return %0 : i64
  }
"#;

fn main() -> ExitCode {
    let seeds = env::var("TESSIR_SEEDS").map_or(15, |count| count.parse().expect("TESSIR_SEEDS is a number"));
    let mut trials = Vec::new();
    for (seed, flags) in (0..seeds).zip(PIPELINES.into_iter().cycle()) {
        let program = move || tensor_program(seed, STATEMENTS);
        trials.push(Trial::test(format!("frees_all {seed}"), move || Ok(frees_all(&program())?)));
        trials.push(Trial::test(format!("after_passes {seed}"), move || Ok(after_passes(&program(), flags)?)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn opt(text: &str, flags: &[&str]) -> Result<String, String> {
    tool::output(tool::tessir("tessir-opt").args(flags), text)
}

fn frees_all(program: &TensorProgram) -> Result<(), String> {
    let lower = ["--lower-tensors", "--lower-vector", "--expand-strided-metadata"];
    let flags = [&lower[..], &["--finalize-memref-to-llvm=use-generic-functions", "--mlir-print-op-generic"]].concat();
    let counted = opt(&[&program.text, COUNTER].concat(), &flags)?;
    let printed = tool::output(tool::tessir("tessir-run").args(["-e", "counted"]), &counted)?;
    compare("the output, and then the buffers that are left", &format!("{}0\n", program.printed), &printed)
}

fn after_passes(program: &TensorProgram, flags: &[&str]) -> Result<(), String> {
    let printed = tool::output(&mut tool::tessir("tessir-run"), &opt(&program.text, flags)?)?;
    compare(&format!("the output after {flags:?}"), &program.printed, &printed)
}
