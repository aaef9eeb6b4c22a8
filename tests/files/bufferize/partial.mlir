// RUN: tessir-opt --empty-tensor-to-alloc-tensor --one-shot-bufferize=allow-unknown-ops --allow-unregistered-dialect
// What stays on tensors meets the rest through conversions, and its tensors are never written.
func.func @f(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = tensor.insert %x into %t[%i] : tensor<4xf32>
  %1 = "other.change"(%0) : (tensor<4xf32>) -> tensor<4xf32>
  %2 = tensor.empty() : tensor<4xf32>
  %3 = linalg.copy ins(%1 : tensor<4xf32>) outs(%2 : tensor<4xf32>) -> tensor<4xf32>
  return %0, %3 : tensor<4xf32>, tensor<4xf32>
}
