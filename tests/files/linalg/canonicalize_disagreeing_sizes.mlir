// RUN: tessir-opt --canonicalize
// Sizes may disagree in code that never runs. Its casts stay, so that it is still valid.
func.func @f(%a: tensor<2xf32>, %b: tensor<3xf32>, %c: memref<2xf32>, %d: memref<3xf32>) -> tensor<?xf32> {
  %x = tensor.cast %a : tensor<2xf32> to tensor<?xf32>
  %y = tensor.cast %b : tensor<3xf32> to tensor<?xf32>
  %0 = linalg.exp ins(%x : tensor<?xf32>) outs(%y : tensor<?xf32>) -> tensor<?xf32>
  %z = memref.cast %c : memref<2xf32> to memref<?xf32>
  linalg.copy ins(%z : memref<?xf32>) outs(%d : memref<3xf32>)
  return %0 : tensor<?xf32>
}
