// RUN: tessir-opt --scf-for-to-while
func.func @sum(%from: i32, %to: i32, %step: i32) -> i32 {
  %0 = scf.for %i = %from to %to step %step iter_args(%sum = %from) -> i32 : i32 {
    %1 = arith.addi %sum, %i : i32
    scf.yield %1 : i32
  }
  return %0 : i32
}
