// RUN: tessir-run --schedule schedule.txt
// The schedule vouches for the wrong branch, which shows that it is applied. The script in this file is not.

func.func @main() {
  %true = arith.constant true
  %taken = scf.if %true -> i32 {
    %one = arith.constant 1 : i32
    scf.yield %one : i32
  } else {
    %two = arith.constant 2 : i32
    scf.yield %two : i32
  }
  vector.print %taken : i32
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.match.operation_empty %root : !transform.any_op
    transform.yield
  }
}
