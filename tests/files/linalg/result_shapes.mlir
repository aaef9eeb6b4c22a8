// RUN: tessir-opt --resolve-shaped-type-result-dims
!m = tensor<?x?xf32>
func.func @f(%a: !m, %b: !m, %c: !m, %line: tensor<?xf32>) -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m) -> !m
  %1 = linalg.softmax dimension(0) ins(%0 : !m) outs(%c : !m) -> !m
  %2 = linalg.unpack %1 inner_dims_pos = [0] inner_tiles = [%c1] into %line : !m -> tensor<?xf32>
  %rows = tensor.dim %0, %c0 : !m
  %columns = tensor.dim %1, %c1 : !m
  %length = tensor.dim %2, %c0 : tensor<?xf32>
  return %rows, %columns, %length : index, index, index
}
