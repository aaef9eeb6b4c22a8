// RUN: tessir-opt --canonicalize
func.func @round_trips(%t: tensor<4xf32>, %m: memref<4xf32>) -> (tensor<4xf32>, memref<4xf32, strided<[?]>>) {
  %buffer = bufferization.to_buffer %t : tensor<4xf32> to memref<4xf32>
  %same = bufferization.to_tensor %buffer : memref<4xf32> to tensor<4xf32>
  %contents = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  %loose = bufferization.to_buffer %contents : tensor<4xf32> to memref<4xf32, strided<[?]>>
  return %same, %loose : tensor<4xf32>, memref<4xf32, strided<[?]>>
}

func.func @layout_needs_copy(%m: memref<?xf32, strided<[?]>>) -> memref<?xf32> {
  %contents = bufferization.to_tensor %m : memref<?xf32, strided<[?]>> to tensor<?xf32>
  %dense = bufferization.to_buffer %contents : tensor<?xf32> to memref<?xf32>
  return %dense : memref<?xf32>
}

func.func @reads_of_buffer(%t: tensor<4x?xf32>, %i: index) -> (index, f32) {
  %vague = tensor.cast %t : tensor<4x?xf32> to tensor<?x?xf32>
  %m = bufferization.to_buffer %vague : tensor<?x?xf32> to memref<?x?xf32>
  %size = memref.dim %m, %i : memref<?x?xf32>
  %x = memref.load %m[%i, %i] : memref<?x?xf32>
  return %size, %x : index, f32
}

func.func @written_buffer_stays(%t: tensor<4xf32>, %i: index, %x: f32) -> f32 {
  %m = bufferization.to_buffer %t : tensor<4xf32> to memref<4xf32>
  memref.store %x, %m[%i] : memref<4xf32>
  %y = memref.load %m[%i] : memref<4xf32>
  return %y : f32
}

func.func @static_allocation(%n: index) -> (tensor<?x?xf32>, index) {
  %c1 = arith.constant 1 : index
  %t = bufferization.alloc_tensor(%c1, %n) {memory_space = 1} : tensor<?x?xf32>
  %size = tensor.dim %t, %c1 : tensor<?x?xf32>
  return %t, %size : tensor<?x?xf32>, index
}

func.func @clone_of_freed(%m: memref<4xf32>) -> memref<4xf32> {
  %clone = bufferization.clone %m : memref<4xf32> to memref<4xf32>
  memref.dealloc %m : memref<4xf32>
  return %clone : memref<4xf32>
}

func.func @dealloc(%m: memref<4xf32>, %kept: memref<4xf32>, %a: i1, %b: i1) -> (i1, i1, i1) {
  %no = arith.constant false
  %unused = memref.alloc() : memref<4xf32>
  %0:2 = bufferization.dealloc (%m, %m, %kept, %unused : memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>)
    if (%a, %b, %no, %a) retain (%kept, %kept : memref<4xf32>, memref<4xf32>)
  %1 = bufferization.dealloc retain (%kept : memref<4xf32>)
  return %0#0, %0#1, %1 : i1, i1, i1
}
