// RUN: tessir-opt --inline | tessir-run
// A helper's buffer is on the stack only during its call, so it must not join each frame of a recursive caller.
func.func private @scratch(%i: index) -> i64 {
  %c7 = arith.constant 7 : index
  %one = arith.constant 1 : i64
  %buffer = memref.alloca() : memref<16384xi64>
  %at = arith.andi %i, %c7 : index
  memref.store %one, %buffer[%at] : memref<16384xi64>
  %r = memref.load %buffer[%at] : memref<16384xi64>
  return %r : i64
}
func.func @walk(%depth: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %own = func.call @scratch(%depth) : (index) -> i64
  %done = arith.cmpi eq, %depth, %c0 : index
  %r = scf.if %done -> i64 {
    scf.yield %own : i64
  } else {
    %less = arith.subi %depth, %c1 : index
    %rest = func.call @walk(%less) : (index) -> i64
    %sum = arith.addi %own, %rest : i64
    scf.yield %sum : i64
  }
  return %r : i64
}
func.func @main() {
  %depth = arith.constant 9999 : index
  %r = func.call @walk(%depth) : (index) -> i64
  vector.print %r : i64
  return
}
