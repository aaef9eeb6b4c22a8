// RUN: tessir-opt --drop-equivalent-buffer-results "--buffer-results-to-out-params=hoist-static-allocs hoist-dynamic-allocs add-result-attr"
func.func private @same(%m: memref<4xf32>) -> memref<?xf32> {
  %view = memref.cast %m : memref<4xf32> to memref<?xf32>
  return %view : memref<?xf32>
}

func.func private @make(%n: index) -> (memref<?xf32>, index, memref<4xf32>, memref<4xf32>) {
  %sized = memref.alloc(%n) : memref<?xf32>
  %twice = memref.alloc() {alignment = 64} : memref<4xf32>
  return %sized, %n, %twice, %twice : memref<?xf32>, index, memref<4xf32>, memref<4xf32>
}

func.func private @referenced(%m: memref<4xf32>) -> memref<4xf32> {
  return %m : memref<4xf32>
}

func.func @public(%m: memref<4xf32>, %n: index) -> (memref<?xf32>, memref<?xf32>, index) {
  %f = func.constant @referenced : (memref<4xf32>) -> memref<4xf32>
  %a = call @same(%m) : (memref<4xf32>) -> memref<?xf32>
  %b:4 = call @make(%n) : (index) -> (memref<?xf32>, index, memref<4xf32>, memref<4xf32>)
  return %a, %b#0, %b#1 : memref<?xf32>, memref<?xf32>, index
}
