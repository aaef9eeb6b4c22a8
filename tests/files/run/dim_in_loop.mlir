// RUN: tessir-run
// Asking for a size by a varying index takes no memory, so a long loop of such `memref.dim` must not fill the stack.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %n = arith.constant 5000000 : index
  %m = memref.alloc(%c3, %c1) : memref<?x?xi32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %c0) -> index {
    %axis = arith.andi %i, %c1 : index
    %size = memref.dim %m, %axis : memref<?x?xi32>
    %next = arith.addi %acc, %size : index
    scf.yield %next : index
  }
  vector.print %r : index
  memref.dealloc %m : memref<?x?xi32>
  return
}
