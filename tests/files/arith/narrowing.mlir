// RUN: tessir-opt --arith-unsigned-when-equivalent --arith-int-range-narrowing=int-bitwidths-supported=8,16
func.func @bytes(%a: i8, %b: i8, %c: i64) -> (i64, i64) {
  %x = arith.extui %a : i8 to i64
  %y = arith.extui %b : i8 to i64
  %sum = arith.addi %x, %y : i64
  %quotient = arith.divsi %sum, %y : i64
  %signed = arith.divsi %c, %y : i64
  return %quotient, %signed : i64, i64
}
