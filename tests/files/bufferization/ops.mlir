// RUN: tessir-opt | tessir-opt --mlir-print-op-generic | tessir-opt --emit-bytecode | tessir-opt
func.func @ops(%t: tensor<?xf32> {bufferization.writable = true, bufferization.access = "read"},
               %u: tensor<?xf32> {bufferization.buffer_layout = affine_map<(i) -> (i)>}, %n: index, %c: i1) -> i1 {
  %new = bufferization.alloc_tensor(%n) size_hint=%n {memory_space = 1} : tensor<?xf32>
  %copy = bufferization.alloc_tensor() copy(%t) : tensor<?xf32>
  %placed = bufferization.materialize_in_destination %t in %u : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %m = bufferization.to_buffer %t read_only : tensor<?xf32> to memref<?xf32>
  %clone = bufferization.clone %m {bufferization.manual_deallocation} : memref<?xf32> to memref<?xf32>
  bufferization.materialize_in_destination %u in restrict writable %clone : (tensor<?xf32>, memref<?xf32>) -> ()
  %back = bufferization.to_tensor %clone restrict writable : memref<?xf32> to tensor<?xf32>
  bufferization.dealloc_tensor %new : tensor<?xf32>
  bufferization.dealloc
  %owned = bufferization.dealloc (%clone : memref<?xf32>) if (%c) retain (%m : memref<?xf32>)
  return %owned : i1
}
