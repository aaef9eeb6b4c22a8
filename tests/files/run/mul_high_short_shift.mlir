// RUN: tessir-opt --canonicalize | tessir-run
// A widened product shifted by less than the narrow width is not the high half.
func.func @fixed_point(%a: i16, %b: i16) -> i16 {
  %c12 = arith.constant 12 : i32
  %x = arith.extsi %a : i16 to i32
  %y = arith.extsi %b : i16 to i32
  %p = arith.muli %x, %y : i32
  %s = arith.shrui %p, %c12 : i32
  %r = arith.trunci %s : i32 to i16
  return %r : i16
}
func.func @main() {
  %a = arith.constant 6144 : i16
  %b = arith.constant -10240 : i16
  %r = func.call @fixed_point(%a, %b) : (i16, i16) -> i16
  vector.print %r : i16
  return
}
