// RUN: tessir-opt --apply-pdl=file=patterns.txt

func.func @f(%x: i32, %y: i32, %z: i64) -> (i32, i32, i32, i32) {
  %sum = arith.addi %x, %y {shared} : i32
  %either = arith.ori %x, %y : i32
  %other = arith.ori %y, %sum : i32
  %none = arith.subi %other, %other : i32
  return %sum, %either, %other, %none : i32, i32, i32, i32
}
