// RUN: tessir-opt --inline
func.func private @ext(i32) -> i32
func.func private @unused() {
  return
}
func.func private @forever(%x: i32) -> i32 {
  %0 = call @forever(%x) : (i32) -> i32
  return %0 : i32
}
func.func private @kept(%x: i32) -> i32 attributes {no_inline} {
  return %x : i32
}
func.func private @twice(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}
func.func private @branches(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^yes, ^no
^yes:
  %0 = call @ext(%x) : (i32) -> i32
  return %0 : i32
^no:
  %1 = call @twice(%x) : (i32) -> i32
  return %1 : i32
}
func.func @main(%c: i1, %x: i32) -> i32 {
  %0 = call @forever(%x) : (i32) -> i32
  %1 = call @branches(%c, %0) : (i1, i32) -> i32
  %2 = call @kept(%1) : (i32) -> i32
  %3 = call @branches(%c, %2) : (i1, i32) -> i32
  %f = constant @twice : (i32) -> i32
  %4 = call_indirect %f(%3) : (i32) -> i32
  return %4 : i32
}
