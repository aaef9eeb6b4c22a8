// RUN: tessir-opt --inline | tessir-run
// A cast to an unranked memref takes stack until its function returns, so it must not pile up in the caller's loop.
func.func private @rank(%any: memref<*xf32>) -> index attributes {no_inline} {
  %r = memref.rank %any : memref<*xf32>
  return %r : index
}
func.func private @step(%buffer: memref<2x2xf32>) -> index {
  %any = memref.cast %buffer : memref<2x2xf32> to memref<*xf32>
  %r = func.call @rank(%any) : (memref<*xf32>) -> index
  return %r : index
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 20000000 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %c0) -> index {
    %buffer = memref.alloc() : memref<2x2xf32>
    %rank = func.call @step(%buffer) : (memref<2x2xf32>) -> index
    memref.dealloc %buffer : memref<2x2xf32>
    %next = arith.addi %acc, %rank : index
    scf.yield %next : index
  }
  vector.print %r : index
  return
}
