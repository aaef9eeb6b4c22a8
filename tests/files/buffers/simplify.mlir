// RUN: tessir-opt --buffer-deallocation-simplification --bufferization-lower-deallocations
func.func @known(%given: memref<4xf32>, %c: i1) -> (i1, i1) {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  memref.copy %b, %a : memref<4xf32> to memref<4xf32>
  %view = memref.cast %a : memref<4xf32> to memref<?xf32>
  %0:2 = bufferization.dealloc (%a, %b : memref<4xf32>, memref<4xf32>) if (%c, %c)
    retain (%view, %given : memref<?xf32>, memref<4xf32>)
  return %0#0, %0#1 : i1, i1
}

func.func @unknown(%given: memref<4xf32>, %kept: memref<4xf32>, %c: i1) -> i1 {
  %0 = bufferization.dealloc (%given : memref<4xf32>) if (%c) retain (%kept : memref<4xf32>)
  return %0 : i1
}
