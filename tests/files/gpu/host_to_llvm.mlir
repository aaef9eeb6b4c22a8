// RUN: tessir-opt --gpu-kernel-outlining --convert-gpu-to-nvvm --gpu-to-llvm
func.func @joins(%a: memref<8xf32>, %b: memref<8xf32>, %v: f32) {
  %c1 = arith.constant 1 : index
  %s0 = gpu.wait async
  %s1 = gpu.wait async
  %d, %t0 = gpu.alloc async [%s0] () : memref<8xf32>
  %t1 = gpu.memset async [%s1] %a, %v : memref<8xf32>, f32
  %t2 = gpu.memcpy async [%t0, %t1] %d, %a : memref<8xf32>, memref<8xf32>
  %t3 = gpu.launch async [%t2] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %v, %d[%tx] : memref<8xf32>
    gpu.terminator
  }
  gpu.wait [%t3]
  gpu.memcpy %b, %d : memref<8xf32>, memref<8xf32>
  gpu.dealloc %d : memref<8xf32>
  return
}
