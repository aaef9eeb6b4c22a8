// A launch of the program's own between two ops on tensors.
// PRINTS: ( 121, 196, 361, 676 )

func.func @square(%x: tensor<4xf32>) -> tensor<4xf32> {
  %squares = arith.mulf %x, %x : tensor<4xf32>
  return %squares : tensor<4xf32>
}

func.func @main() {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %4 = arith.constant 4 : index
  %ten = arith.constant 10.0 : f32
  %x = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %squares = call @square(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %host = memref.alloc() : memref<4xf32>
  bufferization.materialize_in_destination %squares in writable %host : (tensor<4xf32>, memref<4xf32>) -> ()
  %device = gpu.alloc() : memref<4xf32>
  gpu.memcpy %device, %host : memref<4xf32>, memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %1, %gy = %1, %gz = %1)
             threads(%tx, %ty, %tz) in (%sx = %4, %sy = %1, %sz = %1) {
    %old = memref.load %device[%tx] : memref<4xf32>
    %new = arith.addf %old, %ten : f32
    memref.store %new, %device[%tx] : memref<4xf32>
    gpu.terminator
  }
  gpu.memcpy %host, %device : memref<4xf32>, memref<4xf32>
  gpu.dealloc %device : memref<4xf32>
  %sums = bufferization.to_tensor %host restrict : memref<4xf32> to tensor<4xf32>
  %result = call @square(%sums) : (tensor<4xf32>) -> tensor<4xf32>
  %numbers = vector.transfer_read %result[%0], %ten : tensor<4xf32>, vector<4xf32>
  vector.print %numbers : vector<4xf32>
  memref.dealloc %host : memref<4xf32>
  return
}
