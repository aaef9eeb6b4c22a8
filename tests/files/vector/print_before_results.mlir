// RUN: tessir-opt
// The names after a print with no operand are the results of the next op.
func.func @f(%x: i32) {
  vector.print
  %a = arith.addi %x, %x : i32
  vector.print
  %b:2 = arith.mului_extended %a, %a : i32
  vector.print
  %c, %d = arith.mului_extended %b#0, %a : i32
  vector.print
    %c : i32
  return
}
