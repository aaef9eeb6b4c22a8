// RUN: tessir-opt --split-input-file --verify-diagnostics --convert-bufferization-to-memref

func.func @f(%m: memref<4xf32>) {
  // expected-error@+1 {{run --one-shot-bufferize first}}
  %0 = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error@+1 {{cannot allocate its copy as 'memref<5xf32>'}}
  %0 = bufferization.clone %m : memref<4xf32> to memref<5xf32>
  return
}
