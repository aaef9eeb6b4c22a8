// RUN: tessir-opt --arith-emulate-wide-int --verify-diagnostics
func.func @sum(%a: i64, %b: i64) -> i64 {
  %sum = arith.addi %a, %b : i64
  // expected-remark @+1 {{keeps its wide integers}}
  vector.print %sum : i64
  return %sum : i64
}
