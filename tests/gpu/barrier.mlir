// Threads read what others of their block have written to a buffer before a barrier.
// PRINTS: 127
func.func @main() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %n = arith.constant 128 : index
  %last = arith.constant 127 : index
  %list = gpu.alloc host_shared () : memref<128xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %n, %sy = %one, %sz = %one) {
    memref.store %tx, %list[%tx] : memref<128xindex>
    gpu.barrier
    %mirror = arith.subi %last, %tx : index
    %other = memref.load %list[%mirror] : memref<128xindex>
    gpu.barrier
    memref.store %other, %list[%tx] : memref<128xindex>
    gpu.terminator
  }
  %first = memref.load %list[%zero] : memref<128xindex>
  vector.print %first : index
  gpu.dealloc %list : memref<128xindex>
  return
}
