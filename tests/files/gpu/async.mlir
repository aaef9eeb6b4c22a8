// RUN: tessir-opt --gpu-kernel-outlining --gpu-async-region
memref.global "private" @table : memref<4xf32> = dense<1.0>
func.func @lookup(%i: index) -> f32 {
  %table = memref.get_global @table : memref<4xf32>
  %v = memref.load %table[%i] : memref<4xf32>
  return %v : f32
}
func.func @main(%m: memref<?xf32>, %host: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %n = memref.dim %m, %c0 : memref<?xf32>
  gpu.memcpy %m, %host : memref<?xf32>, memref<?xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %v = func.call @lookup(%tx) : (index) -> f32
    %last = arith.subi %n, %c1 : index
    memref.store %v, %m[%last] : memref<?xf32>
    gpu.terminator
  }
  %first = memref.load %host[%c0] : memref<?xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) {
    memref.store %first, %m[%tx] : memref<?xf32>
    gpu.terminator
  }
  return
}
