// RUN: tessir-opt --split-input-file --verify-diagnostics --buffer-results-to-out-params

// expected-error@+1 {{a caller can allocate only the identity layout}}
func.func private @f(%m: memref<4xf32, strided<[2]>>) -> memref<4xf32, strided<[2]>> {
  return %m : memref<4xf32, strided<[2]>>
}

// -----

func.func private @same(%m: memref<?xf32>) -> memref<?xf32> {
  return %m : memref<?xf32>
}
func.func @f(%m: memref<?xf32>) {
  // expected-error@+1 {{cannot allocate its result 'memref<?xf32>'}}
  %0 = call @same(%m) : (memref<?xf32>) -> memref<?xf32>
  return
}
