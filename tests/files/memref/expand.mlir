// RUN: tessir-opt --expand-realloc --memref-expand

func.func @realloc(%m: memref<?xf32>, %n: index, %k: memref<2xf32>) -> (memref<?xf32>, memref<4xf32>, memref<1xf32>) {
  %0 = memref.realloc %m(%n) {alignment = 8} : memref<?xf32> to memref<?xf32>
  %1 = memref.realloc %k : memref<2xf32> to memref<4xf32>
  %2 = memref.realloc %1 : memref<4xf32> to memref<1xf32>
  return %0, %1, %2 : memref<?xf32>, memref<4xf32>, memref<1xf32>
}

func.func @reshape(%m: memref<*xf32>, %shape: memref<3xi32>) -> memref<3x?x8xf32> {
  %0 = memref.reshape %m(%shape) : (memref<*xf32>, memref<3xi32>) -> memref<3x?x8xf32>
  return %0 : memref<3x?x8xf32>
}
