// RUN: tessir-opt --tensors-to-kernels
// Where control never gets to, an op may use its own result. It has no formula, and stays.

func.func @f(%x: tensor<4xf32>) {
  return
^never:
  %own = linalg.add ins(%own, %x : tensor<4xf32>, tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return
}
