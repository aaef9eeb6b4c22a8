// RUN: tessir-opt --inline | tessir-run -O0
// The callee's stack slot must be released on every trip.
func.func private @via_scratch(%i: index) -> i64 {
  %n = arith.constant 512 : index
  %slot = arith.remui %i, %n : index
  %buf = memref.alloca() : memref<512xi64>
  %v = arith.index_cast %slot : index to i64
  memref.store %v, %buf[%slot] : memref<512xi64>
  %r = memref.load %buf[%slot] : memref<512xi64>
  return %r : i64
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %trips = arith.constant 51200 : index
  %zero = arith.constant 0 : i64
  %sum = scf.for %i = %c0 to %trips step %c1 iter_args(%acc = %zero) -> i64 {
    %v = func.call @via_scratch(%i) : (index) -> i64
    %next = arith.addi %acc, %v : i64
    scf.yield %next : i64
  }
  vector.print %sum : i64
  return
}
