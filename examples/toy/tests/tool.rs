//! Runs `toy-opt` on the example program.

use std::process::Command;

fn toy_opt(flags: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_toy-opt")).arg("program.mlir").args(flags).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn the_program_is_inlined_simplified_and_lowered() {
    let expected = "module {
  func.func @run(%arg0: i64) -> i64 {
    %c6_i64 = arith.constant 6 : i64
    %0 = arith.muli %arg0, %c6_i64 : i64
    %1 = arith.maxsi %arg0, %0 : i64
    return %1 : i64
  }
}";
    assert_eq!(toy_opt(&["--inline", "--canonicalize", "--lower-toy"]).trim_end(), expected);
}

#[test]
fn a_pass_asks_the_interface() {
    assert!(toy_opt(&["--toy-cost"]).contains("program.mlir:6:1: remark: takes 4 cycles"));
}
