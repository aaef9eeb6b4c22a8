// RUN: tessir-opt --pass-pipeline='builtin.module(func.func(canonicalize{enable-patterns=arith,scf.if disable-patterns=arith.muli}))'
// The patterns of `arith.addi` and `scf.if` apply, and those of `arith.muli` and `cf` do not.
func.func @some(%x: i32) -> (i32, i32) {
  %two = arith.constant 2 : i32
  %true = arith.constant true
  %a = arith.addi %x, %two : i32
  %b = arith.addi %a, %two : i32
  %c = arith.muli %x, %two : i32
  %d = arith.muli %c, %two : i32
  %e = scf.if %true -> i32 {
    scf.yield %b : i32
  } else {
    scf.yield %x : i32
  }
  cf.br ^end
^end:
  return %e, %d : i32, i32
}
