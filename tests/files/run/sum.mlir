// RUN: tessir-run
func.func @main() -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %end = arith.constant 5 : i64
  %total = scf.for %i = %one to %end step %one iter_args(%sum = %zero) -> i64 : i64 {
    vector.print %sum : i64
    %next = arith.addi %sum, %i : i64
    scf.yield %next : i64
  }
  return %total : i64
}
