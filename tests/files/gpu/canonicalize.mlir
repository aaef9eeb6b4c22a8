// RUN: tessir-opt --canonicalize
func.func @f(%n: index, %m: memref<4xf32>, %v: f32) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ready = gpu.wait async
  gpu.wait [%ready]
  %d = gpu.alloc (%n) : memref<?xf32>
  %size = memref.dim %d, %c0 : memref<?xf32>
  %unread = gpu.alloc () : memref<4xf32>
  gpu.memcpy %unread, %m : memref<4xf32>, memref<4xf32>
  gpu.dealloc %unread : memref<4xf32>
  %cast = memref.cast %m : memref<4xf32> to memref<?xf32>
  gpu.memset %cast, %v : memref<?xf32>, f32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) {
    gpu.barrier
    gpu.barrier
    %sum = gpu.all_reduce add %v {} : (f32) -> f32
    %own = gpu.subgroup_reduce add %sum cluster(size = 1) : (f32) -> f32
    memref.store %own, %m[%bx] : memref<4xf32>
    gpu.terminator
  }
  return %size : index
}
