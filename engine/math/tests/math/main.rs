//! Tests of integers, floats and affine expressions, against the host, exact arithmetic and `mlir-opt-22`.

mod affine;
mod float;
mod int;

use std::io::Write;
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

/// The same values on every run.
fn samples<S: Strategy>(strategy: S, count: usize) -> Vec<S::Value> {
    let mut runner = TestRunner::deterministic();
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

/// What MLIR prints for each attribute, after the passes in `flags`.
fn printed_by_mlir(attributes: impl IntoIterator<Item = String>, flags: &[&str]) -> Vec<String> {
    let ops: String = attributes.into_iter().map(|text| format!("\"t.op\"() {{a = {text}}} : () -> ()\n")).collect();
    let mut child = Command::new("mlir-opt-22")
        .args(["--allow-unregistered-dialect", "--mlir-print-local-scope"])
        .args(flags)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("mlir-opt-22 is installed");
    child.stdin.take().unwrap().write_all(format!("func.func @f() {{\n{ops}return\n}}").as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    let text = String::from_utf8(output.stdout).unwrap();
    let printed: Vec<_> =
        text.lines().filter_map(|line| Some(line.split_once("{a = ")?.1.split_once('}')?.0.into())).collect();
    assert_eq!(printed.len(), ops.lines().count());
    printed
}

/// Fails with the shortest of the `(input, ours, theirs)` that differ.
fn assert_all_agree(cases: impl Iterator<Item = (String, String, String)>) {
    let mut different: Vec<_> = cases.filter(|(_, ours, theirs)| ours != theirs).collect();
    different.sort_by_key(|(input, ..)| input.len());
    assert!(different.is_empty(), "{} differ: {:#?}", different.len(), &different[..different.len().min(8)]);
}
