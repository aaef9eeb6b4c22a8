// RUN-FAIL: tessir-opt --without-extension=tensor-result-shapes --resolve-shaped-type-result-dims
func.func @size(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %t = tensor.empty(%n) : tensor<?xf32>
  %size = tensor.dim %t, %c0 : tensor<?xf32>
  return %size : index
}
