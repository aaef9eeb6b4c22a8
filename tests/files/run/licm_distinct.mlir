// RUN: tessir-opt --loop-invariant-code-motion | tessir-run -O2
// Prints 2, also after hoisting and at -O2: the promise of a loop that never runs is false in front of it.
func.func @f(%a: memref<4xi32>, %b: memref<4xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  scf.for %i = %c0 to %n step %c1 {
    %x, %y = memref.distinct_objects %a, %b : memref<4xi32>, memref<4xi32>
    %v = memref.load %x[%i] : memref<4xi32>
    memref.store %v, %y[%i] : memref<4xi32>
  }
  memref.store %one, %a[%c0] : memref<4xi32>
  memref.store %two, %b[%c0] : memref<4xi32>
  %r = memref.load %a[%c0] : memref<4xi32>
  return %r : i32
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<4xi32>
  %r = func.call @f(%m, %m, %c0) : (memref<4xi32>, memref<4xi32>, index) -> i32
  vector.print %r : i32
  return
}
