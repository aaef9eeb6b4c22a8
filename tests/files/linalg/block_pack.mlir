// RUN: tessir-opt '--linalg-block-pack-matmul=block-factors=2,4,8 lhs-transpose-inner-blocks' --canonicalize --mlir-print-local-scope
func.func @f(%a: tensor<3x4x16xf32>, %b: tensor<3x16x7xf32>, %c: tensor<3x4x7xf32>) -> tensor<3x4x7xf32> {
  %0 = linalg.batch_matmul ins(%a, %b : tensor<3x4x16xf32>, tensor<3x16x7xf32>) outs(%c : tensor<3x4x7xf32>) -> tensor<3x4x7xf32>
  return %0 : tensor<3x4x7xf32>
}
